//! Emitters
//!
//! For estimators that choose among emitting triangles themselves. Power counts a texture by its mean, and leaves out
//! masks and visibility, so evaluate those at the point that you draw.
#define_import_path scene::emitters
#import ludus::distribution::{choose, pmf_of}
#import ludus::ray::Hit
#import ludus::records::NONE
#import ludus::storage::word
#import ludus::tables::{load_light, load_material}
#import scene::geometry::{get_surface_hit, get_triangle, index_of, three_floats}
#import scene::launch::{RANDOM_MAX_DIMENSION, RayLaunch, get_scene_info, sample_scene_random_bits_at, work}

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
    let share = pmf_of(work.tables.by_power, emitter_index);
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
    let is_two_sided = load_material(emitter.material_index).emitting_sides == ludus::records::EMITS_BOTH;
    return EmitterBounds(true, three_floats(first), bitcast<f32>(word(first + 3u)), three_floats(first + 4u), bitcast<f32>(word(first + 7u)), is_two_sided);
}

/// Chooses a triangle in proportion to its power, from one dimension.
fn select_emissive_triangle(launch: RayLaunch, dimension: u32) -> EmissiveTriangleSelection {
    if get_scene_info().emitter_count == 0u || dimension > RANDOM_MAX_DIMENSION {
        return EmissiveTriangleSelection(false, NONE, 0.0);
    }
    let bits = sample_scene_random_bits_at(launch, dimension);
    let emitter = choose(work.tables.by_power, bits);
    let triangle = choose(load_light(work.tables.first_emitter + emitter.index).by_area, ludus::random::mix_bits(bits));
    return EmissiveTriangleSelection(true, get_emitter_triangle(emitter.index, triangle.index), emitter.pmf * triangle.pmf);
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
