//! Luminaires
//!
//! The World's [panel luminaires](luminaires.md). They are no geometry and no part of the catalog, so they light only
//! a shader that reads them.
// Within a panel's frame, lengths are in half extents, and a direction is given by its slope: its X and Y over its Z.
#define_import_path ludus::luminaire
#import ludus::light::IncidentLight
#import ludus::normal::standard_normal_quantile
#import ludus::storage::{header, word}

const TILES: u32 = 9u;

/// One panel.
struct LuminaireInfo {
    is_valid: bool,
    center_world: vec3f,
    // Its columns are the tangent, the bitangent and the direction of emission.
    frame_world: mat3x3f,
    half_extent_world: f32,
    radiance_scale: f32,
    beam_width: f32,
    beam_steering: f32,
    beam_spread: f32,
    beam_twist: f32,
}

struct Tile {
    // Each coordinate is -1, 0 or 1.
    cell: vec2f,
    steering: vec2f,
    // The standard deviations of the beam's slope.
    widths: vec2f,
    strength: f32,
    tint: vec3f,
}

fn triple(index: u32, place: u32) -> vec3f {
    let first = header.luminaires + 18u * index + 3u * place;
    return bitcast<vec3f>(vec3(word(first), word(first + 1u), word(first + 2u)));
}

fn load_luminaire(index: u32) -> LuminaireInfo {
    let size = triple(index, 4u);
    let beam = triple(index, 5u);
    let frame = mat3x3(triple(index, 1u), triple(index, 2u), triple(index, 3u));
    return LuminaireInfo(true, triple(index, 0u), frame, size.x, size.y, size.z, beam.x, beam.y, beam.z);
}

fn tile_of(luminaire: LuminaireInfo, index: u32) -> Tile {
    let cell = vec2f(vec2(index % 3u, index / 3u)) - 1.0;
    let widths = luminaire.beam_width * (1.0 + vec2(0.2, -0.2) * cell);
    let tint = 1.0 + 0.35 * vec3(cell, -0.5 * (cell.x + cell.y));
    return Tile(cell, luminaire.beam_steering * vec2(-cell.y, cell.x), widths, 1.0 + cell.x * (0.25 * cell.y - 0.125), tint);
}

// Draws one deviation from the beams' axes, and takes one of the tiles that reach the receiver with it.
//
// Steinberg, "Slice Sampling: Importance Sampling with an Auxiliary Map", section 6.2.
fn sample_luminaire(luminaire: LuminaireInfo, receiver: vec3f, u: vec2f, u_tile: f32) -> IncidentLight {
    let local = (receiver - luminaire.center_world) * luminaire.frame_world / luminaire.half_extent_world;
    // This is how a beam's slope changes across the panel.
    let spread = mat2x2(luminaire.beam_spread, luminaire.beam_twist, -luminaire.beam_twist, luminaire.beam_spread);
    let growth = mat2x2(1.0, 0.0, 0.0, 1.0) + local.z * spread;
    let deviation = vec2(standard_normal_quantile(u.x), standard_normal_quantile(u.y));
    var incident: IncidentLight;
    var total = 0.0;
    var remaining = 0.0;
    // The loop passes over the tiles twice: once to sum them, and once to choose among them.
    for (var turn = 0u; local.z > 0.0 && turn < 2u * TILES && remaining >= 0.0; turn++) {
        let tile = tile_of(luminaire, turn % TILES);
        // The inverse of a scaled rotation is its transpose over its determinant.
        let slope = (spread * local.xy + tile.steering + tile.widths * deviation) * growth / determinant(growth);
        let point = local.xy - local.z * slope;
        if any(floor(1.5 * point + 0.5) != tile.cell) {
            continue;
        } else if turn < TILES {
            total += tile.strength;
            remaining = u_tile * total;
            continue;
        }
        let cosine = inverseSqrt(1.0 + dot(slope, slope));
        let weight = tile.tint * (luminaire.radiance_scale * total * cosine * cosine * cosine / determinant(growth));
        let endpoint = luminaire.center_world + luminaire.half_extent_world * (luminaire.frame_world * vec3(point, 0.0));
        incident = IncidentLight(-cosine * (luminaire.frame_world * vec3(slope, 1.0)), weight, 0.0, endpoint, true);
        remaining -= tile.strength;
    }
    return incident;
}
