//! Materials and scattering
//!
//! These run the reference tracer's own BSDFs. Directions have length one, and point away from the surface. Reflection
//! is two-sided, so the functions take a view from either side. A mixed material is one of its parts, and a coat one
//! walk through it. Both are drawn for each pixel, sample and point, the same in every pass, and are right on average.
#define_import_path scene::materials
#import ludus::bsdf::{Bsdf, evaluate_bsdf, sample_bsdf, with_clearcoat_normal}
#import ludus::lobe::is_kind
#import ludus::random::{mix_bits, unit_floats}
#import ludus::records::{Material, SURFACE_CONDUCTOR, SURFACE_DIELECTRIC, SURFACE_DIFFUSE, SURFACE_DIFFUSE_CONDUCTOR_MIX}
#import ludus::records::{SURFACE_PRINCIPLED, SURFACE_METALLIC_ROUGHNESS, SURFACE_SHEET, SURFACE_THIN_DIELECTRIC}
#import ludus::tables::load_material
#import ludus::texture::scalar_at
#import scene::geometry::SurfaceHit
#import scene::launch::{LUDUS_SCENE_FAILURE_MATERIAL_PROFILE, RayQueryContext, SCENE_DATA_LIGHTS, SCENE_DATA_MATERIALS}
#import scene::launch::{fail_scene_query, has_scene_data, launch_seed, work}

/// A material's `model`. A sheet is glTF's thin-walled glass. Only `get_material` can give a mix.
const MATERIAL_MODEL_DIFFUSE: u32 = 0u;
const MATERIAL_MODEL_DIFFUSE_TRANSMISSION: u32 = 1u;
const MATERIAL_MODEL_CONDUCTOR: u32 = 2u;
const MATERIAL_MODEL_DIFFUSE_CONDUCTOR_MIX: u32 = 3u;
const MATERIAL_MODEL_DIELECTRIC: u32 = 4u;
const MATERIAL_MODEL_THIN_DIELECTRIC: u32 = 5u;
const MATERIAL_MODEL_SHEET: u32 = 6u;
const MATERIAL_MODEL_METALLIC_ROUGHNESS: u32 = 7u;
const MATERIAL_MODEL_MIX: u32 = 8u;
const MATERIAL_MODEL_COATED_DIFFUSE: u32 = 9u;
const MATERIAL_MODEL_COATED_CONDUCTOR: u32 = 10u;
const MATERIAL_MODEL_COSINE_POWER: u32 = 11u;
const MATERIAL_MODEL_CUSTOM: u32 = 12u;

/// For `require_scene_bsdf`: any material at all, or only those that reflect and are functions of three numbers.
const SCENE_BSDF_REQUIREMENT_TRANSPORT: u32 = 0u;
const SCENE_BSDF_REQUIREMENT_FIXED_DIMENSION_REFLECTION: u32 = 1u;

/// A material at a point. Its fields are there to read: changing them does not change how it scatters.
struct MaterialSample {
    is_valid: bool,
    model: u32,
    // For a conductor, its reflectance head on; for clear glass, white.
    base_color: vec3f,
    metallic: f32,
    // The square root of the GGX width, or one where there is none.
    roughness: f32,
    alpha_u: f32,
    alpha_v: f32,
    eta: vec3f,
    k: vec3f,
    coating_eta: f32,
    coating_thickness: f32,
    // As `roughness`. It is only known at a point.
    coating_roughness: f32,
    // As from the front.
    emission: vec3f,
    // The front's, after any normal or bump map.
    shading_normal_world: vec3f,
    ludus_bsdf: Bsdf,
    ludus_frame: mat3x3f,
    ludus_normal: vec3f,
    ludus_smooth_normal: vec3f,
    ludus_seed: u32,
}

/// The BSDF times the cosine towards the light, and the density for each steradian with which that would be drawn.
struct StandardBsdfValue {
    value_times_cosine: vec3f,
    pdf: f32,
}

/// A direction to go on in.
struct StandardBsdfSample {
    has_sample: bool,
    direction_world: vec3f,
    // The whole factor on the throughput: the BSDF times the cosine, over the density.
    weight: vec3f,
    // For weighing against a light's density. It is one for a specular sample, which takes the whole weight.
    pdf: f32,
    is_specular: bool,
    is_transmission: bool,
    // The relative index of a refraction, and otherwise one.
    eta: f32,
}

// Without the member `materials`, everything is a neutral grey.
fn record_of(material: Material) -> Material {
    var record = material;
    if !has_scene_data(SCENE_DATA_MATERIALS) {
        record.kind = SURFACE_DIFFUSE;
        record.color = vec3(0.5);
        record.color_map = ludus::records::NONE;
        record.is_coated = 0u;
        record.needs_tangents = 0u;
    }
    return record;
}

fn summary_of(record: Material, kind: u32, color: vec3f, k: vec3f, alpha: vec2f, weight: f32) -> MaterialSample {
    var material: MaterialSample;
    material.is_valid = has_scene_data(SCENE_DATA_MATERIALS) || has_scene_data(SCENE_DATA_LIGHTS);
    material.model = kind;
    material.base_color = color;
    material.metallic = select(0.0, weight, kind == SURFACE_METALLIC_ROUGHNESS || kind == SURFACE_DIFFUSE_CONDUCTOR_MIX);
    material.alpha_u = alpha.x;
    material.alpha_v = alpha.y;
    material.roughness = select(sqrt(sqrt(alpha.x * alpha.y)), 1.0, kind <= MATERIAL_MODEL_DIFFUSE_TRANSMISSION || kind >= MATERIAL_MODEL_COSINE_POWER);
    material.eta = record.eta;
    material.k = k;
    if kind == SURFACE_CONDUCTOR {
        material.base_color = ((record.eta - 1.0) * (record.eta - 1.0) + k * k) / ((record.eta + 1.0) * (record.eta + 1.0) + k * k);
        material.metallic = 1.0;
    } else if kind == SURFACE_THIN_DIELECTRIC || record.kind == SURFACE_DIELECTRIC {
        material.base_color = vec3(1.0);
    }
    if record.is_coated != 0u {
        material.model = select(MATERIAL_MODEL_COATED_DIFFUSE, MATERIAL_MODEL_COATED_CONDUCTOR, kind == SURFACE_CONDUCTOR);
        material.coating_eta = record.coat_eta;
        material.coating_thickness = record.coat_thickness;
    }
    return material;
}

/// A material's constant factors, with no texture. It has no point, so it cannot scatter.
fn get_material(material_index: u32) -> MaterialSample {
    if material_index >= work.tables.material_count {
        return MaterialSample();
    }
    let record = record_of(load_material(material_index));
    var alpha = select(record.roughness, sqrt(record.roughness), record.is_squared.x != 0u);
    alpha = select(alpha, vec2(record.roughness.x * record.roughness.x), record.kind == SURFACE_METALLIC_ROUGHNESS);
    let tint = min(record.second_color, vec3(0.9999));
    let k = select(record.second_color, 2.0 * sqrt(tint / (1.0 - tint)), record.is_tinted != 0u);
    var material = summary_of(record, record.kind, record.color, k, alpha, record.weight);
    material.emission = record.emission * f32(record.emitting_sides != 0u);
    return material;
}

/// The radiance that a surface sends in a direction. Most emit only from their front.
fn evaluate_emission(surface: SurfaceHit, direction_world: vec3f) -> vec3f {
    if !surface.is_valid || !(has_scene_data(SCENE_DATA_MATERIALS) || has_scene_data(SCENE_DATA_LIGHTS)) {
        return vec3(0.0);
    }
    return ludus::material::emission_at(surface.ludus_point, direction_world);
}

/// The material at a point, with its textures.
fn evaluate_material(surface: SurfaceHit) -> MaterialSample {
    let point = surface.ludus_point;
    let bits = bitcast<vec2u>(surface.barycentric);
    let seed = mix_bits(mix_bits(mix_bits(launch_seed + surface.triangle_index) ^ bits.x) + bits.y);
    let part = ludus::material::choose_part(point, unit_floats(vec2(seed)).x);
    let record = record_of(ludus::program::material_at(part.material, point.at));
    let bsdf = ludus::material::bsdf_at(record, point.at, true, part.u);
    let color = ludus::material::color_of(record, point.at);
    let weight = min(scalar_at(record.weight, record.weight_map, point.at), 1.0);
    let is_principled = is_kind(bsdf.lobes.kind, SURFACE_PRINCIPLED);
    let kind = select(bsdf.lobes.kind, SURFACE_METALLIC_ROUGHNESS, is_principled);
    var material = summary_of(record, kind, color, ludus::material::extinction_at(record, point.at), bsdf.lobes.alpha, weight);
    material.is_valid &= surface.is_valid;
    material.coating_roughness = sqrt(sqrt(bsdf.coat.face.alpha.x * bsdf.coat.face.alpha.y));
    material.emission = evaluate_emission(surface, surface.geometric_normal_world);
    material.ludus_frame = ludus::normal_map::shading_frame(point, record, 1.0);
    material.shading_normal_world = material.ludus_frame[2];
    material.ludus_bsdf = bsdf;
    if is_principled {
        material.ludus_bsdf = with_clearcoat_normal(bsdf, ludus::normal_map::clearcoat_normal(point, record) * material.ludus_frame);
    }
    material.ludus_normal = point.geometric_normal;
    material.ludus_smooth_normal = point.shading_normal;
    material.ludus_seed = mix_bits(seed ^ 0x68bc21ebu);
    return material;
}

/// Whether a point is no hole. A blended surface is there as often as its alpha says, as it is for rays.
fn is_surface_covered(surface: SurfaceHit) -> bool {
    let u = unit_floats(vec2(mix_bits(mix_bits(launch_seed ^ surface.triangle_index) + bitcast<u32>(surface.barycentric.x)))).x;
    return surface.is_valid && u < ludus::texture::coverage_at(load_material(surface.material_index), surface.ludus_point.at);
}

/// Glass of any kind, smooth or rough.
fn is_dielectric_material(material: MaterialSample) -> bool {
    return material.model == SURFACE_DIELECTRIC || material.model == SURFACE_THIN_DIELECTRIC || material.model == SURFACE_SHEET;
}

/// Whether light from behind may come through: glass, a diffuse sheet, or a user's BSDF that says so.
fn is_transmitting_material(material: MaterialSample) -> bool {
    return ludus::bsdf::transmits(material.ludus_bsdf);
}

/// Smooth glass, or a mirror: no light sample can add anything there.
fn is_specular_material(material: MaterialSample) -> bool {
    return ludus::bsdf::is_specular(material.ludus_bsdf);
}

/// Whether any material of the scene may be a pane. It is a constant, so a shader pays nothing where it is false.
fn has_panes() -> bool {
    return ludus::features::HAS_PANES;
}

/// A thin, smooth sheet of glass. What it transmits goes straight on.
fn is_pane_material(material: MaterialSample) -> bool {
    return ludus::pane::is_pane(material.ludus_bsdf);
}

// A material as it is for a view on either side.
struct Facing {
    bsdf: Bsdf,
    frame: mat3x3f,
    normal: vec3f,
    view: vec3f,
}

fn facing(material: MaterialSample, view_world: vec3f) -> Facing {
    let side = select(-1.0, 1.0, dot(view_world, material.ludus_normal) >= 0.0);
    let frame = mat3x3(material.ludus_frame[0], side * material.ludus_frame[1], side * material.ludus_frame[2]);
    var bsdf = material.ludus_bsdf;
    if is_kind(bsdf.lobes.kind, SURFACE_DIELECTRIC) && side < 0.0 {
        bsdf.lobes.fresnel.x = 1.0 / bsdf.lobes.fresnel.x;
    } else if is_kind(bsdf.lobes.kind, SURFACE_PRINCIPLED) {
        bsdf = with_clearcoat_normal(bsdf, bsdf.extra[0].xyz * vec3(side, 1.0, 1.0));
    }
    let smooth_normal = side * material.ludus_smooth_normal;
    return Facing(bsdf, frame, smooth_normal, ludus::shading_view::shading_view(frame, view_world, smooth_normal, side * material.ludus_normal));
}

/// The shading normal on the view's side.
fn get_facing_normal(material: MaterialSample, view_world: vec3f) -> vec3f {
    return facing(material, view_world).frame[2];
}

/// The material with that normal clipped as by `clip_shading_normal`, unless it is specular. Otherwise a view below its
/// horizon is moved above it. Declare `clipped_normals` in the integral.
fn with_clipped_normal(material: MaterialSample, view_world: vec3f) -> MaterialSample {
    var clipped = material;
    if !is_specular_material(material) {
        let side = select(-1.0, 1.0, dot(view_world, material.ludus_normal) >= 0.0);
        let frame = ludus::frame::clip_frame(facing(material, view_world).frame, view_world);
        clipped.ludus_frame = mat3x3(frame[0], side * frame[1], side * frame[2]);
        clipped.shading_normal_world = side * frame[2];
    }
    return clipped;
}

/// The BSDF with its cosine and its density, at the cost of one evaluation. Specular lobes give nothing.
fn evaluate_standard_bsdf_transport(material: MaterialSample, view_world: vec3f, light_world: vec3f) -> StandardBsdfValue {
    let seen = facing(material, view_world);
    let light = light_world * seen.frame;
    // Light must not leak where a normal map and the surface under it disagree about the side.
    if ludus::bsdf::is_specular(seen.bsdf) || !(light.z * dot(light_world, seen.normal) > 0.0) {
        return StandardBsdfValue();
    }
    let scattered = evaluate_bsdf(seen.bsdf, seen.view, light, material.ludus_seed);
    return StandardBsdfValue(scattered.value, scattered.pdf_solid_angle);
}

/// The cosine that goes with `evaluate_standard_bsdf`. It is zero for a specular material.
fn compute_standard_bsdf_cosine(material: MaterialSample, light_world: vec3f) -> f32 {
    return select(abs(dot(light_world, material.ludus_frame[2])), 0.0, is_specular_material(material));
}

/// The BSDF alone, without a cosine.
fn evaluate_standard_bsdf(material: MaterialSample, view_world: vec3f, light_world: vec3f) -> vec3f {
    let cosine = max(compute_standard_bsdf_cosine(material, light_world), 1e-20);
    return evaluate_standard_bsdf_transport(material, view_world, light_world).value_times_cosine / cosine;
}

/// Draws a direction from three numbers: two for it, and one for its lobe.
fn sample_standard_bsdf_transport(material: MaterialSample, view_world: vec3f, u: vec3f) -> StandardBsdfSample {
    let seen = facing(material, view_world);
    let drawn = sample_bsdf(seen.bsdf, seen.view, u.xy, u.z, material.ludus_seed);
    let goes_straight = drawn.light.z < 0.0 && is_pane_material(material);
    let direction = select(normalize(seen.frame * drawn.light), -view_world, goes_straight);
    let has_sample = any(drawn.weight != vec3(0.0)) && (goes_straight || drawn.light.z * dot(direction, seen.normal) > 0.0);
    let is_delta = drawn.pdf_solid_angle == 0.0;
    let weight = select(vec3(0.0), drawn.weight, has_sample);
    return StandardBsdfSample(has_sample, direction, weight, select(drawn.pdf_solid_angle, 1.0, is_delta), is_delta, drawn.light.z < 0.0, drawn.eta);
}

/// The same function, under the name of its pair.
fn sample_standard_bsdf(material: MaterialSample, view_world: vec3f, u: vec3f) -> StandardBsdfSample {
    return sample_standard_bsdf_transport(material, view_world, u);
}

/// The absorption for each meter along a ray that leaves a surface. `current` is that of the ray that arrived.
fn get_absorption_towards(surface: SurfaceHit, direction_world: vec3f, current: vec3f) -> vec3f {
    return ludus::material::medium_towards(surface.ludus_point, direction_world, current);
}

/// The share of light that is left after a distance.
fn evaluate_transmittance(absorption: vec3f, distance_world: f32) -> vec3f {
    return ludus::material::transmittance(absorption, distance_world);
}

/// Fails the pixel unless every material of the scene meets a requirement. Returns whether they do.
fn require_scene_bsdf(queries: ptr<function, RayQueryContext>, requirement: u32) -> bool {
    let is_met = requirement == SCENE_BSDF_REQUIREMENT_TRANSPORT || work.tables.has_general_bsdfs == 0u;
    if !is_met {
        fail_scene_query(queries, LUDUS_SCENE_FAILURE_MATERIAL_PROFILE);
    }
    return is_met;
}
