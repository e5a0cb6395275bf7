// Points of a luminaire that shine on one receiver, from a sampler that only knows what each point emits.
//
// Steinberg, "Slice Sampling: Importance Sampling with an Auxiliary Map", algorithm 1 and section 6. A seed fixes how far
// a direction lies from its beam's axis. Each tile has at most one point that reaches the receiver with it: a root.
#import "luminaire.wgsl"

// A seed cannot deviate by more, since it has 24 bits.
const SEED_REACH = 5.3;

struct PanelReceiver {
    luminaire: LuminaireInfo,
    // In the panel's frame, in half extents. Its Z is above zero.
    position: vec3f,
}

struct Root {
    point: vec2f,
    // Zero if the point is not on its tile.
    weight: f32,
}

// A point of the panel, and its densities over the panel's area.
struct PanelSample {
    // Its radiance, times the solid angle of a unit of area. It is zero if a seed had no root.
    light: vec3f,
    point: vec2f,
    slice_pdf: f32,
}

fn make_panel_receiver(luminaire: LuminaireInfo, position_world: vec3f) -> PanelReceiver {
    return PanelReceiver(luminaire, (position_world - luminaire.center_world) * luminaire.frame_world / luminaire.half_extent_world);
}

fn growth_of(receiver: PanelReceiver) -> mat2x2f {
    return mat2x2(1.0, 0.0, 0.0, 1.0) + receiver.position.z * slope_from_point(receiver.luminaire);
}

// Equation 20, with the weight of equation 9.
fn solve_seed_equation(receiver: PanelReceiver, index: u32, deviation: vec2f) -> Root {
    let tile = get_tile(receiver.luminaire, index);
    let growth = growth_of(receiver);
    let inverse = mat2x2(growth[1].y, -growth[0].y, -growth[1].x, growth[0].x) * (1.0 / determinant(growth));
    let slope = inverse * (slope_from_point(receiver.luminaire) * receiver.position.xy + tile.steering + tile.widths * deviation);
    let point = receiver.position.xy - receiver.position.z * slope;
    return Root(point, select(0.0, tile.strength / abs(determinant(growth)), tile_under(point) == index));
}

fn compute_seed_weight(receiver: PanelReceiver, deviation: vec2f) -> f32 {
    var sum = 0.0;
    for (var index = 0u; index < TILE_COUNT; index++) {
        sum += solve_seed_equation(receiver, index, deviation).weight;
    }
    return sum;
}

// The density is that of equation 13, from slopes to area.
fn describe_point(receiver: PanelReceiver, point: vec2f, deviation: vec2f, seed_weight: f32) -> PanelSample {
    let tile = get_tile(receiver.luminaire, tile_under(point));
    let guide = evaluate_guide(tile, deviation);
    let offset = receiver.position - vec3(point, 0.0);
    let solid_angle = normalize(offset).z / dot(offset, offset);
    let pdf = select(0.0, guide / (seed_weight * offset.z * offset.z), all(abs(deviation) < vec2(SEED_REACH)));
    return PanelSample(receiver.luminaire.radiance_scale * tile.tint * (guide * solid_angle), point, pdf);
}

// A seed with no root is kept as a sample of no light. Drawing again would change the density.
fn sample_slice(receiver: PanelReceiver, seed: vec2f, u_root: f32) -> PanelSample {
    let deviation = vec2(standard_normal_quantile(seed.x), standard_normal_quantile(seed.y));
    let seed_weight = compute_seed_weight(receiver, deviation);
    var remaining = u_root * seed_weight;
    var chosen: Root;
    for (var index = 0u; index < TILE_COUNT && remaining >= 0.0; index++) {
        let root = solve_seed_equation(receiver, index, deviation);
        if root.weight > 0.0 {
            chosen = root;
            remaining -= root.weight;
        }
    }
    if chosen.weight == 0.0 {
        return PanelSample();
    }
    return describe_point(receiver, chosen.point, deviation, seed_weight);
}

// Any point, with the density that the slice gives it: its seed is found again, and then that seed's other roots.
fn replay_point(receiver: PanelReceiver, point: vec2f) -> PanelSample {
    if tile_under(point) == TILE_COUNT {
        return PanelSample();
    }
    let tile = get_tile(receiver.luminaire, tile_under(point));
    let deviation = deviation_of(receiver.luminaire, tile, point, (receiver.position.xy - point) / receiver.position.z);
    // The point is a root of its own seed, whatever rounding says.
    let own_weight = tile.strength / abs(determinant(growth_of(receiver)));
    return describe_point(receiver, point, deviation, max(compute_seed_weight(receiver, deviation), own_weight));
}

// Equation 15: a sample of the whole panel with the chance `fraction`, and else of the slice. Its light is divided by the
// mixture's density.
fn sample_mixture(receiver: PanelReceiver, fraction: f32, u_choice: f32, u_slice: vec3f, u_area: vec2f) -> PanelSample {
    var drawn: PanelSample;
    if u_choice < fraction {
        drawn = replay_point(receiver, 2.0 * u_area - 1.0);
    } else {
        drawn = sample_slice(receiver, u_slice.xy, u_slice.z);
    }
    drawn.light /= max((1.0 - fraction) * drawn.slice_pdf + 0.25 * fraction, 1e-30);
    return drawn;
}
