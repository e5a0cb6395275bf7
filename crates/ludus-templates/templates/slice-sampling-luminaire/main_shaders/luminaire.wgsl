// What a luminaire emits. The path tracers have the same tiles, so `ludus check` finds a difference once you edit these.
//
// Steinberg, "Slice Sampling: Importance Sampling with an Auxiliary Map", sections 6.2 and 6.4. The tiles' numbers are
// our own. Points are in half extents, in the panel's frame, and a direction is its slope: its X and Y over its Z.

const TILE_COUNT = 9u;

struct Tile {
    steering: vec2f,
    // The standard deviations of the slope.
    widths: vec2f,
    strength: f32,
    tint: vec3f,
}

// In rows of three. The beams turn around the middle like a pinwheel.
fn get_tile(luminaire: LuminaireInfo, index: u32) -> Tile {
    let x = f32(index % 3u) - 1.0;
    let y = f32(index / 3u) - 1.0;
    let widths = luminaire.beam_width * vec2(1.0 + 0.2 * x, 1.0 - 0.2 * y);
    return Tile(luminaire.beam_steering * vec2(-y, x), widths, 1.0 + 0.25 * x * y - 0.125 * x, 1.0 + 0.35 * vec3(x, y, -0.5 * (x + y)));
}

// `TILE_COUNT` off the panel.
fn tile_under(point: vec2f) -> u32 {
    let cell = floor(1.5 * (point + 1.0));
    return select(TILE_COUNT, u32(cell.x + 3.0 * cell.y), all(cell == clamp(cell, vec2(0.0), vec2(2.0))));
}

// How a beam's slope changes across the panel.
fn slope_from_point(luminaire: LuminaireInfo) -> mat2x2f {
    return mat2x2(luminaire.beam_spread, luminaire.beam_twist, -luminaire.beam_twist, luminaire.beam_spread);
}

// How far a slope lies from the axis of a point's beam, in standard deviations.
fn deviation_of(luminaire: LuminaireInfo, tile: Tile, point: vec2f, slope: vec2f) -> vec2f {
    return (slope - slope_from_point(luminaire) * point - tile.steering) / tile.widths;
}

// The radiance at such a deviation, but for the tint and the luminaire's scale.
fn evaluate_guide(tile: Tile, deviation: vec2f) -> f32 {
    return tile.strength * exp(-0.5 * dot(deviation, deviation)) / (2.0 * PI * tile.widths.x * tile.widths.y);
}
