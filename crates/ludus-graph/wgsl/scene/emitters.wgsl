//! Emitters
//!
//! For estimators that choose among emitting triangles themselves. Power counts a texture by its mean, and leaves out
//! masks and visibility, so evaluate those at the point that you draw.
#define_import_path scene::emitters
#import ludus::distribution::{choose, pmf_of}
#import ludus::random::{mix_bits, unit_floats}
#import ludus::ray::Hit
#import ludus::records::NONE
#import ludus::storage::{header, word}
#import ludus::surface::surface_at
#import ludus::tables::load_light
#import ludus::triangle::load_triangle
#import scene::geometry::{SurfaceHit, get_surface_hit, get_triangle, index_of, three_floats}
#import scene::launch::{RayLaunch, get_scene_info, work}
#import scene::random::{RANDOM_MAX_DIMENSION, sample_scene_random_bits_at}
#import scene::lights::IncidentLightSample

/// One emitting slot of one instance.
struct EmitterInfo {
    is_valid: bool,
    light_index: u32,
    instance_index: u32,
    material_slot: u32,
    material_index: u32,
    triangle_count: u32,
    area_world: f32,
    // Its part of the power of all emitters.
    power_share: f32,
}

/// A sphere around an emitter, and a cone around its front normals.
struct EmitterBounds {
    is_valid: bool,
    center_world: vec3f,
    radius_world: f32,
    axis_world: vec3f,
    cos_half_angle: f32,
    is_two_sided: bool,
}

/// A triangle, and the chance of choosing it among all that emit.
struct EmissiveTriangleSelection {
    has_sample: bool,
    triangle_index: u32,
    selection_pmf: f32,
}

/// One triangle of an emitter.
struct EmissiveTriangle {
    is_valid: bool,
    triangle_index: u32,
    emitter_index: u32,
    // Its corners are the columns.
    positions_world: mat3x3f,
    // Of its front.
    normal_world: vec3f,
    area_world: f32,
    is_two_sided: bool,
    // In proportion to its mean luminance, by a factor that is the same for the whole scene.
    relative_radiance: f32,
    // The chance of choosing it by power.
    selection_pmf: f32,
    ludus_stored: u32,
}

/// A point of one.
struct EmitterPoint {
    triangle: EmissiveTriangle,
    barycentric: vec2f,
}

fn first_word(emitter_index: u32) -> u32 {
    return work.tables.emitters + 12u * emitter_index;
}

/// One emitter.
fn get_emitter(emitter_index: u32) -> EmitterInfo {
    if emitter_index >= get_scene_info().emitter_count {
        return EmitterInfo();
    }
    let first = first_word(emitter_index);
    let light = work.tables.first_emitter + emitter_index;
    let share = pmf_of(header.by_power, emitter_index);
    return EmitterInfo(true, light, word(first), word(first + 1u), word(first + 2u), word(first + 3u), load_light(light).area, share);
}

/// The index of one of its triangles, or `SCENE_INVALID_INDEX`.
fn get_emitter_triangle(emitter_index: u32, place: u32) -> u32 {
    let emitter = get_emitter(emitter_index);
    if place >= emitter.triangle_count {
        return NONE;
    }
    return index_of(Hit(0.0, word(load_light(emitter.light_index).first_triangle + place), NONE, vec2(0.0)));
}

/// For weighing an emitter without a loop over its triangles.
fn get_emitter_bounds(emitter_index: u32) -> EmitterBounds {
    let emitter = get_emitter(emitter_index);
    if !emitter.is_valid {
        return EmitterBounds();
    }
    let first = first_word(emitter_index) + 4u;
    let is_two_sided = ludus::emission::emission_of(emitter.material_index).is_two_sided != 0u;
    return EmitterBounds(true, three_floats(first), bitcast<f32>(word(first + 3u)), three_floats(first + 4u), bitcast<f32>(word(first + 7u)), is_two_sided);
}

/// Chooses a triangle in proportion to its power, from one dimension.
fn select_emissive_triangle(launch: RayLaunch, dimension: u32) -> EmissiveTriangleSelection {
    if get_scene_info().emitter_count == 0u || dimension > RANDOM_MAX_DIMENSION {
        return EmissiveTriangleSelection(false, NONE, 0.0);
    }
    let chosen = sample_emissive_triangle(sample_scene_random_bits_at(launch, dimension));
    return EmissiveTriangleSelection(true, chosen.triangle_index, chosen.selection_pmf);
}

/// The chance of that choice. It is zero for a triangle that does not emit.
fn evaluate_emissive_triangle_selection_pmf(triangle_index: u32) -> f32 {
    let surface = get_surface_hit(triangle_index, vec2(0.25));
    let emitter = get_emitter(surface.emitter_index);
    if !surface.is_valid || !emitter.is_valid {
        return 0.0;
    }
    return emitter.power_share * get_triangle(triangle_index).area_world / emitter.area_world;
}

fn describe_emissive(emitter_index: u32, stored: u32) -> EmissiveTriangle {
    let place = Hit(0.0, stored, NONE, vec2(1.0 / 3.0));
    let middle = surface_at(place);
    let corners = load_triangle(stored).corners;
    let area = 0.5 * length(cross(corners[1] - corners[0], corners[2] - corners[0]));
    let emission = ludus::emission::emission_of(middle.material);
    let is_two_sided = emission.is_two_sided != 0u;
    let radiance = emission.pmf_over_area * select(1.0, 0.5, is_two_sided);
    let pmf = emission.pmf_over_area * area / header.emitter_share;
    return EmissiveTriangle(true, index_of(place), emitter_index, corners, middle.geometric_normal, area, is_two_sided, radiance, pmf, stored);
}

/// One of an emitter's triangles, by its place among them.
fn get_emissive_triangle(emitter_index: u32, place: u32) -> EmissiveTriangle {
    let emitter = get_emitter(emitter_index);
    if place >= emitter.triangle_count {
        return EmissiveTriangle();
    }
    return describe_emissive(emitter_index, word(load_light(emitter.light_index).first_triangle + place));
}

/// The one that a surface lies on, if it is part of an emitter.
fn get_surface_emissive_triangle(surface: SurfaceHit) -> EmissiveTriangle {
    if !surface.is_valid || surface.emitter_index == NONE {
        return EmissiveTriangle();
    }
    return describe_emissive(surface.emitter_index, surface.ludus_point.triangle);
}

/// The choice of `select_emissive_triangle`, from 32 random bits.
fn sample_emissive_triangle(bits: u32) -> EmissiveTriangle {
    if get_scene_info().emitter_count == 0u {
        return EmissiveTriangle();
    }
    let emitter = choose(header.by_power, bits);
    let within = choose(load_light(work.tables.first_emitter + emitter.index).by_area, mix_bits(bits));
    var chosen = get_emissive_triangle(emitter.index, within.index);
    chosen.selection_pmf = emitter.pmf * within.pmf;
    return chosen;
}

/// The point that `sample_incident_light_from_bits` draws on an emitter from the same words.
fn sample_emitter_point(emitter_index: u32, bits: vec2u) -> EmitterPoint {
    if emitter_index >= get_scene_info().emitter_count {
        return EmitterPoint();
    }
    let within = choose(load_light(work.tables.first_emitter + emitter_index).by_area, bits.x);
    let barycentric = ludus::warp::sample_uniform_triangle(vec2(within.remainder, unit_floats(bits).y));
    return EmitterPoint(get_emissive_triangle(emitter_index, within.index), barycentric);
}

/// Whether a point lies on a side that a triangle shines to.
fn is_facing_emitter(triangle: EmissiveTriangle, receiver_world: vec3f) -> bool {
    return triangle.is_valid && (triangle.is_two_sided || dot(triangle.normal_world, receiver_world - triangle.positions_world[0]) > 0.0);
}

/// The radiance from a point, with its textures and holes, and the density of drawing it evenly over its emitter.
/// The measure is discrete if the emitter is hidden from rays, so that no scattered ray finds it.
fn evaluate_emitter_point(point: EmitterPoint, receiver_world: vec3f) -> IncidentLightSample {
    if !point.triangle.is_valid {
        return IncidentLightSample();
    }
    let surface = surface_at(Hit(0.0, point.triangle.ludus_stored, NONE, point.barycentric));
    let light = ludus::light::incident_from_surface(surface, receiver_world, 0.0);
    let reach = distance(surface.position, receiver_world);
    let seen_area = abs(dot(light.direction, surface.geometric_normal)) * get_emitter(point.triangle.emitter_index).area_world;
    let pdf = reach * reach / max(seen_area, 1e-30);
    return IncidentLightSample(any(light.weight != vec3(0.0)), light.direction, reach, light.weight, pdf, u32(light.pdf_solid_angle == 0.0), light.endpoint);
}
