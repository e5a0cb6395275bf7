// Light that two rough patches pass from one point to a plane of receivers, and slice sampling of its paths.
//
// Steinberg, "Slice Sampling: Importance Sampling with an Auxiliary Map", section 7. The fixture is our own, and the
// README defines it. Unfolded, the light, the patches and the receivers lie on parallel planes, one unit apart.

const HALF_SIDE = 0.5;
// The standard deviations of the change of slope.
const FIRST_ROUGHNESS = 0.03;
const SECOND_ROUGHNESS = 0.05;
const BRANCH_COUNT = 4u;

// Half of a patch. On average, it changes a slope by `tilt - curvature * point`.
struct Facet {
    tilt: vec2f,
    curvature: vec2f,
    tint: vec3f,
}

// Its points on the two patches.
struct RoughPath {
    has_path: bool,
    first: vec2f,
    second: vec2f,
}

// The first patch is split at X = 0, and the second at Y = 0. A branch has one bit for each.
fn first_facet(branch: u32) -> Facet {
    if (branch & 1u) == 0u {
        return Facet(vec2(0.16, 0.0), vec2(0.3, 0.3), vec3(1.0, 0.6, 0.3));
    }
    return Facet(vec2(-0.1, 0.0), vec2(0.5, 0.3), vec3(0.4, 0.7, 1.0));
}

fn second_facet(branch: u32) -> Facet {
    if (branch & 2u) == 0u {
        return Facet(vec2(0.0, 0.2), vec2(0.2, 0.1), vec3(1.0, 1.0, 0.8));
    }
    return Facet(vec2(0.0, -0.12), vec2(0.2, 0.4), vec3(0.8, 0.5, 1.0));
}

// `BRANCH_COUNT` for a path that misses a patch.
fn branch_of(path: RoughPath) -> u32 {
    let is_on_both = path.has_path && all(abs(vec4(path.first, path.second)) < vec4(HALF_SIDE));
    return select(BRANCH_COUNT, u32(path.first.x >= 0.0) + 2u * u32(path.second.y >= 0.0), is_on_both);
}

// The picture spans -1 to 1 each way, with Y up.
fn receiver_of(pixel: vec2u, extent: vec2u) -> vec2f {
    return (2.0 * (vec2f(pixel) + 0.5) / vec2f(extent) - 1.0) * vec2(1.0, -1.0);
}

// How far each change of slope lies from its mean. This is the path's seed.
fn deviations_of(path: RoughPath, receiver: vec2f) -> vec4f {
    let first = first_facet(branch_of(path));
    let second = second_facet(branch_of(path));
    let between = path.second - path.first;
    return vec4(between - path.first + first.curvature * path.first - first.tilt, receiver - path.second - between + second.curvature * path.second - second.tilt);
}

// The seed's volume for each unit of the paths', along each axis.
fn stretch_of(branch: u32) -> vec2f {
    return (2.0 - first_facet(branch).curvature) * (2.0 - second_facet(branch).curvature) - 1.0;
}

fn solve_branch(branch: u32, deviations: vec4f, receiver: vec2f) -> RoughPath {
    let turns = vec4(first_facet(branch).tilt, second_facet(branch).tilt) + deviations;
    let first = (receiver - turns.zw - (2.0 - second_facet(branch).curvature) * turns.xy) / stretch_of(branch);
    let second = (2.0 - first_facet(branch).curvature) * first + turns.xy;
    return RoughPath(branch_of(RoughPath(true, first, second)) == branch, first, second);
}

fn branch_weight(branch: u32) -> f32 {
    return 1.0 / abs(stretch_of(branch).x * stretch_of(branch).y);
}

fn compute_seed_weight(deviations: vec4f, receiver: vec2f) -> f32 {
    var sum = 0.0;
    for (var branch = 0u; branch < BRANCH_COUNT; branch++) {
        sum += f32(solve_branch(branch, deviations, receiver).has_path) * branch_weight(branch);
    }
    return sum;
}

// The integrand over both patches' areas, but for its tint.
fn evaluate_guide(path: RoughPath, receiver: vec2f) -> f32 {
    let normal = deviations_of(path, receiver) / vec4(vec2(FIRST_ROUGHNESS), vec2(SECOND_ROUGHNESS));
    let scale = 2.0 * PI * FIRST_ROUGHNESS * SECOND_ROUGHNESS;
    return exp(-0.5 * dot(normal, normal)) / (scale * scale);
}

fn tint_of(path: RoughPath) -> vec3f {
    return first_facet(branch_of(path)).tint * second_facet(branch_of(path)).tint * f32(path.has_path);
}

// The density with which a receiver draws a path, from its seed and that seed's other roots.
fn evaluate_slice_pdf(path: RoughPath, receiver: vec2f) -> f32 {
    let seed_weight = compute_seed_weight(deviations_of(path, receiver), receiver);
    return evaluate_guide(path, receiver) / max(seed_weight, branch_weight(branch_of(path)));
}

// It takes the first five dimensions. A seed with no root gives no path.
fn sample_slice(launch: RayLaunch) -> RoughPath {
    let receiver = receiver_of(launch.position_pixel, launch.extent_pixel);
    var deviations = vec4(vec2(FIRST_ROUGHNESS), vec2(SECOND_ROUGHNESS));
    for (var dimension = 0u; dimension < 4u; dimension++) {
        deviations[dimension] *= standard_normal_quantile(sample_scene_random_at(launch, dimension));
    }
    var remaining = sample_scene_random_at(launch, 4u) * compute_seed_weight(deviations, receiver);
    var chosen: RoughPath;
    for (var branch = 0u; branch < BRANCH_COUNT && remaining >= 0.0; branch++) {
        let root = solve_branch(branch, deviations, receiver);
        if root.has_path {
            chosen = root;
            remaining -= branch_weight(branch);
        }
    }
    return chosen;
}

// What a path adds to a receiver, if all strategies together draw it with the density `pdf`.
fn estimate_path(path: RoughPath, receiver: vec2f, pdf: f32) -> vec3f {
    return select(vec3(0.0), tint_of(path) * (evaluate_guide(path, receiver) / pdf), path.has_path && pdf > 0.0);
}
