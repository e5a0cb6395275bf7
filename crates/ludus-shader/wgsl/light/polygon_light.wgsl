//! Polygonal lights
//!
//! Two directions towards one triangle: one by the cosine, and one by the glossy lobe, after Peters 2021, "BRDF
//! Importance Sampling for Polygonal Lights", section 4. Corners and directions are in the receiver's frame.
// A direction that rounding has put outside the triangle is given the light of a point on its edge. The paper drops it.
#define_import_path ludus::polygon_light
#import ludus::bsdf::Bsdf
#import ludus::conductor::SURFACE_CONDUCTOR
#import ludus::diffuse::SURFACE_DIFFUSE
#import ludus::diffuse_conductor_mix::SURFACE_DIFFUSE_CONDUCTOR_MIX
#import ludus::fresnel::fresnel_conductor
#import ludus::lobe::is_kind
#import ludus::ltc::{SpecularLtc, compute_specular_ltc_albedo, evaluate_ltc_density, lookup_specular_ltc}
#import ludus::ltc::{make_view_frame, project_ltc_polygon, transform_ltc_direction}
#import ludus::metallic_roughness::SURFACE_METALLIC_ROUGHNESS
#import ludus::multiple_scattering::gloss_layer
#import ludus::polygon::make_triangle_polygon
#import ludus::projected::{ProjectedPolygon, project_polygon, sample_projected_polygon}
#import ludus::warp::PI

/// The techniques, which are also places in a pair of densities.
const POLYGON_TECHNIQUE_COSINE: u32 = 0u;
const POLYGON_TECHNIQUE_LTC: u32 = 1u;

// The cosine technique must keep some weight, since the fitted lobe is zero in places where the true one is not.
const LEAST_ALBEDO: f32 = 0.01;
// Below this share of the cosine's integral, the glossy lobe's integral has few digits left, and too little light to be
// worth a sample.
const SLIVER: f32 = 1e-3;

// A BSDF as the two techniques see it.
struct Reflection {
    // This is false for a surface that lets light through, or has other lobes than those that the techniques cover.
    is_opaque: bool,
    albedo: vec3f,
    normal_reflectance: vec3f,
    roughness: f32,
}

/// A surface as the two techniques see it.
struct PolygonLightReceiver {
    // If not, light also arrives from below the horizon, where neither technique looks.
    is_opaque: bool,
    position: vec3f,
    // How far from its surface the position may lie.
    clearance: f32,
    frame: mat3x3f,
    ltc: SpecularLtc,
    // By technique. The first is at least 0.01.
    albedos: mat2x3f,
}

/// A triangle, ready for both techniques. One whose integral is zero has no directions.
struct PolygonLight {
    corners: mat3x3f,
    cosine: ProjectedPolygon,
    glossy: ProjectedPolygon,
}

fn reflection_of(bsdf: Bsdf) -> Reflection {
    let lobes = bsdf.lobes;
    let roughness = sqrt(sqrt(lobes.alpha.x * lobes.alpha.y));
    if is_kind(lobes.kind, SURFACE_DIFFUSE) && bsdf.is_coated {
        return Reflection(true, lobes.color, vec3(0.04), sqrt(sqrt(bsdf.coat.face.alpha.x * bsdf.coat.face.alpha.y)));
    } else if is_kind(lobes.kind, SURFACE_DIFFUSE) {
        return Reflection(true, lobes.color, vec3(0.0), 1.0);
    } else if is_kind(lobes.kind, SURFACE_CONDUCTOR) {
        return Reflection(true, vec3(0.0), fresnel_conductor(1.0, lobes.fresnel, lobes.color), roughness);
    } else if is_kind(lobes.kind, SURFACE_DIFFUSE_CONDUCTOR_MIX) {
        let head_on = fresnel_conductor(1.0, lobes.fresnel, lobes.more.xyz);
        return Reflection(true, lobes.color * (1.0 - lobes.more.w), head_on * lobes.more.w, roughness);
    }
    let layer = gloss_layer(lobes.fresnel, 1.0, lobes.alpha.x);
    let broad = lobes.color * (1.0 - lobes.fresnel) + layer.recovered * layer.mean_terms.x;
    return Reflection(is_kind(lobes.kind, SURFACE_METALLIC_ROUGHNESS), broad, lobes.fresnel, roughness);
}

fn make_receiver(position: vec3f, clearance: f32, normal: vec3f, view: vec3f, reflection: Reflection) -> PolygonLightReceiver {
    let ltc = lookup_specular_ltc(reflection.roughness, dot(normal, view));
    let albedos = mat2x3(max(reflection.albedo, vec3(LEAST_ALBEDO)), compute_specular_ltc_albedo(ltc, reflection.normal_reflectance));
    return PolygonLightReceiver(reflection.is_opaque, position, clearance, make_view_frame(normal, view), ltc, albedos);
}

/// From corners in world space. They are zeros if the receiver lies in their plane.
fn get_local_corners(receiver: PolygonLightReceiver, corners: mat3x3f) -> mat3x3f {
    let normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    let is_apart = abs(dot(corners[0] - receiver.position, normal)) > 2.0 * receiver.clearance * length(normal);
    return transpose(receiver.frame) * (corners - mat3x3(receiver.position, receiver.position, receiver.position)) * f32(is_apart);
}

/// From local corners.
fn prepare_polygon_light(receiver: PolygonLightReceiver, corners: mat3x3f) -> PolygonLight {
    var light = PolygonLight(corners, project_polygon(make_triangle_polygon(corners)), ProjectedPolygon());
    if light.cosine.integral <= 1e-20 {
        return PolygonLight();
    }
    light.glossy = project_ltc_polygon(receiver.ltc, make_triangle_polygon(corners));
    light.glossy.integral *= f32(light.glossy.integral > SLIVER * light.cosine.integral);
    return light;
}

/// A unit direction above the horizon, or else zero.
fn sample_polygon_light(receiver: PolygonLightReceiver, light: PolygonLight, technique: u32, u: vec2f) -> vec3f {
    var projection = light.glossy;
    if technique == POLYGON_TECHNIQUE_COSINE {
        projection = light.cosine;
    }
    if projection.integral == 0.0 {
        return vec3(0.0);
    }
    let drawn = sample_projected_polygon(projection, u);
    let direction = select(transform_ltc_direction(receiver.ltc, drawn), drawn, technique == POLYGON_TECHNIQUE_COSINE);
    return select(vec3(0.0), direction, direction.z > 0.0 && evaluate_polygon_light_densities(receiver, light, direction)[technique] > 0.0);
}

/// Both densities, for each steradian, of a direction that meets the triangle.
fn evaluate_polygon_light_densities(receiver: PolygonLightReceiver, light: PolygonLight, direction: vec3f) -> vec2f {
    let integrals = vec2(light.cosine.integral, light.glossy.integral);
    return select(vec2(0.0), vec2(max(direction.z, 0.0), PI * evaluate_ltc_density(receiver.ltc, direction)) / integrals, integrals > vec2(0.0));
}

/// The MIS weight of a sample. A `visibility` of one weighs each technique by its lobe's unshadowed light, and one of
/// zero gives the balance heuristic.
//
// This is the clamped optimal MIS of Peters 2021, section 4.3.
fn compute_clamped_optimal_weight(receiver: PolygonLightReceiver, light: PolygonLight, densities: vec2f, technique: u32, visibility: f32) -> vec3f {
    let lobes = densities * vec2(light.cosine.integral, light.glossy.integral);
    let own = vec2(f32(technique == POLYGON_TECHNIQUE_COSINE), f32(technique != POLYGON_TECHNIQUE_COSINE));
    let by_light = (receiver.albedos * (own * lobes)) / (receiver.albedos * lobes);
    return visibility * by_light + (1.0 - visibility) * dot(own, densities) / (densities.x + densities.y);
}

/// Where a direction meets a triangle. One that rounding has put outside gets a point of its edge.
fn get_barycentric_towards(corners: mat3x3f, direction: vec3f) -> vec2f {
    let across = cross(direction, corners[2] - corners[0]);
    let volume = dot(corners[1] - corners[0], across);
    let weights = vec2(-dot(corners[0], across), dot(corners[0], cross(direction, corners[1] - corners[0]))) / volume;
    let inside = select(vec2(0.25), saturate(weights), abs(volume) > 1e-30);
    return inside / max(inside.x + inside.y, 1.0);
}
