//! Materials and scattering
//!
//! These run the reference tracer's own BSDFs. Directions have length one, and point away from the surface. Reflection
//! is two-sided, so the functions take a view from either side. A mixed material is one of its parts, and a coat one
//! walk through it. Both are drawn for each pixel, sample and point, the same in every pass, and are right on average.
#define_import_path scene::materials
#import ludus::bsdf::uncoated
#import ludus::diffuse::diffuse_lobes
#import ludus::inputs::{MaterialPoint, factors_alone}
#import ludus::lobe::{Summary, matte_summary}
#import ludus::path_vertex::{Front, evaluate_towards, front_at, scatter_from, seen_from, with_clipped_frame}
#import ludus::random::{mix_bits, unit_floats}
#import ludus::records::NONE
#import ludus::tables::{load_coat_record, load_emission_record, load_material}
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
    ludus_front: Front,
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

// Without the member `materials`, everything is a diffuse surface of this colour.
const NEUTRAL_GREY: vec3f = vec3(0.5);

fn described(model: u32, summary: Summary) -> MaterialSample {
    var material: MaterialSample;
    material.is_valid = has_scene_data(SCENE_DATA_MATERIALS) || has_scene_data(SCENE_DATA_LIGHTS);
    material.model = model;
    material.base_color = summary.color;
    material.metallic = select(summary.metallic, 0.0, is_dielectric_material(material));
    material.alpha_u = summary.alpha.x;
    material.alpha_v = summary.alpha.y;
    material.roughness = select(1.0, sqrt(sqrt(summary.alpha.x * summary.alpha.y)), summary.is_glossy);
    material.eta = summary.eta;
    material.k = summary.k;
    return material;
}

fn with_coat(base: MaterialSample, point: MaterialPoint) -> MaterialSample {
    var material = base;
    if point.material.coat != NONE {
        let coat = load_coat_record(point.material.coat);
        material.model = select(MATERIAL_MODEL_COATED_DIFFUSE, MATERIAL_MODEL_COATED_CONDUCTOR, base.model == MATERIAL_MODEL_CONDUCTOR);
        material.coating_eta = coat.eta;
        material.coating_thickness = coat.thickness;
    }
    return material;
}

/// A material's constant factors, with no texture. It has no point, so it cannot scatter.
fn get_material(material_index: u32) -> MaterialSample {
    if material_index >= work.tables.material_count {
        return MaterialSample();
    }
    let point = factors_alone(material_index);
    var material = described(MATERIAL_MODEL_DIFFUSE, matte_summary(NEUTRAL_GREY));
    if has_scene_data(SCENE_DATA_MATERIALS) && point.material.kind == MATERIAL_MODEL_MIX {
        material = described(MATERIAL_MODEL_MIX, Summary());
    } else if has_scene_data(SCENE_DATA_MATERIALS) {
        material = with_coat(described(point.material.kind, ludus::kinds::read_summary(point)), point);
    }
    if point.material.emission != NONE {
        material.emission = load_emission_record(point.material.emission).radiance.factor;
    }
    return material;
}

/// The radiance that a surface sends in a direction. Most emit only from their front.
fn evaluate_emission(surface: SurfaceHit, direction_world: vec3f) -> vec3f {
    if !surface.is_valid || !(has_scene_data(SCENE_DATA_MATERIALS) || has_scene_data(SCENE_DATA_LIGHTS)) {
        return vec3(0.0);
    }
    return ludus::emission::emission_at(surface.ludus_point, direction_world);
}

/// The material at a point, with its textures.
fn evaluate_material(surface: SurfaceHit) -> MaterialSample {
    let bits = bitcast<vec2u>(surface.barycentric);
    let seed = mix_bits(mix_bits(mix_bits(launch_seed + surface.triangle_index) ^ bits.x) + bits.y);
    var material = described(MATERIAL_MODEL_DIFFUSE, matte_summary(NEUTRAL_GREY));
    var front = Front(surface.ludus_point, ludus::frame::frame_from_normal(surface.ludus_point.shading_normal), uncoated(diffuse_lobes(NEUTRAL_GREY)));
    if has_scene_data(SCENE_DATA_MATERIALS) {
        let point = ludus::material::choose_part(surface.ludus_point, unit_floats(vec2(seed)).x);
        front = front_at(surface.ludus_point, point);
        var summary = ludus::kinds::read_summary(point);
        summary.alpha = max(front.bsdf.lobes.alpha, vec2(1e-4));
        let kind = front.bsdf.lobes.kind;
        material = with_coat(described(select(kind, point.material.kind, kind == ludus::principled::SURFACE_PRINCIPLED), summary), point);
    }
    material.is_valid &= surface.is_valid;
    material.coating_roughness = sqrt(sqrt(front.bsdf.coat.face.alpha.x * front.bsdf.coat.face.alpha.y));
    material.emission = evaluate_emission(surface, surface.geometric_normal_world);
    material.shading_normal_world = front.frame[2];
    material.ludus_front = front;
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
    return material.model == MATERIAL_MODEL_DIELECTRIC || material.model == MATERIAL_MODEL_THIN_DIELECTRIC || material.model == MATERIAL_MODEL_SHEET;
}

/// Whether light from behind may come through: glass, a diffuse sheet, or a user's BSDF that says so.
fn is_transmitting_material(material: MaterialSample) -> bool {
    return ludus::bsdf::transmits(material.ludus_front.bsdf);
}

/// Smooth glass, or a mirror: no light sample can add anything there.
fn is_specular_material(material: MaterialSample) -> bool {
    return ludus::bsdf::is_specular(material.ludus_front.bsdf);
}

/// Whether any material of the scene may be a pane. It is a constant, so a shader pays nothing where it is false.
fn has_panes() -> bool {
    return ludus::features::HAS_PANES;
}

/// A thin, smooth sheet of glass. What it transmits goes straight on.
fn is_pane_material(material: MaterialSample) -> bool {
    return ludus::bsdf::is_pane(material.ludus_front.bsdf);
}

/// The shading normal on the view's side.
fn get_facing_normal(material: MaterialSample, view_world: vec3f) -> vec3f {
    return seen_from(material.ludus_front, view_world).frame[2];
}

/// The material with that normal clipped as by `clip_shading_normal`, unless it is specular. Otherwise a view below its
/// horizon is moved above it. Declare `clipped_normals` in the integral.
fn with_clipped_normal(material: MaterialSample, view_world: vec3f) -> MaterialSample {
    var clipped = material;
    clipped.ludus_front = with_clipped_frame(material.ludus_front, view_world);
    clipped.shading_normal_world = clipped.ludus_front.frame[2];
    return clipped;
}

/// The BSDF with its cosine and its density, at the cost of one evaluation. Specular lobes give nothing.
fn evaluate_standard_bsdf_transport(material: MaterialSample, view_world: vec3f, light_world: vec3f) -> StandardBsdfValue {
    let here = seen_from(material.ludus_front, view_world);
    if ludus::bsdf::is_specular(here.bsdf) {
        return StandardBsdfValue();
    }
    let scattered = evaluate_towards(here, light_world, material.ludus_seed);
    return StandardBsdfValue(scattered.value, scattered.pdf_solid_angle);
}

/// The cosine that goes with `evaluate_standard_bsdf`. It is zero for a specular material.
fn compute_standard_bsdf_cosine(material: MaterialSample, light_world: vec3f) -> f32 {
    return select(abs(dot(light_world, material.ludus_front.frame[2])), 0.0, is_specular_material(material));
}

/// The BSDF alone, without a cosine.
fn evaluate_standard_bsdf(material: MaterialSample, view_world: vec3f, light_world: vec3f) -> vec3f {
    let cosine = max(compute_standard_bsdf_cosine(material, light_world), 1e-20);
    return evaluate_standard_bsdf_transport(material, view_world, light_world).value_times_cosine / cosine;
}

/// Draws a direction from three numbers: two for it, and one for its lobe.
fn sample_standard_bsdf_transport(material: MaterialSample, view_world: vec3f, u: vec3f) -> StandardBsdfSample {
    let scattering = scatter_from(seen_from(material.ludus_front, view_world), -view_world, u.xy, u.z, material.ludus_seed);
    let drawn = scattering.drawn;
    let has_sample = any(drawn.weight != vec3(0.0)) && !scattering.leaks;
    let is_delta = drawn.pdf_solid_angle == 0.0;
    let weight = select(vec3(0.0), drawn.weight, has_sample);
    return StandardBsdfSample(has_sample, scattering.direction, weight, select(drawn.pdf_solid_angle, 1.0, is_delta), is_delta, drawn.light.z < 0.0, drawn.eta);
}

/// The same function, under the name of its pair.
fn sample_standard_bsdf(material: MaterialSample, view_world: vec3f, u: vec3f) -> StandardBsdfSample {
    return sample_standard_bsdf_transport(material, view_world, u);
}

/// The absorption for each meter along a ray that leaves a surface. `current` is that of the ray that arrived.
fn get_absorption_towards(surface: SurfaceHit, direction_world: vec3f, current: vec3f) -> vec3f {
    return ludus::absorption::medium_towards(surface.ludus_point, direction_world, current);
}

/// The share of light that is left after a distance.
fn evaluate_transmittance(absorption: vec3f, distance_world: f32) -> vec3f {
    return ludus::absorption::transmittance(absorption, distance_world);
}

/// Fails the pixel unless every material of the scene meets a requirement. Returns whether they do.
fn require_scene_bsdf(queries: ptr<function, RayQueryContext>, requirement: u32) -> bool {
    let is_met = requirement == SCENE_BSDF_REQUIREMENT_TRANSPORT || work.tables.has_general_bsdfs == 0u;
    if !is_met {
        fail_scene_query(queries, LUDUS_SCENE_FAILURE_MATERIAL_PROFILE);
    }
    return is_met;
}
