// From a material and a surface point to a BSDF and an emission. Twin of `material.rs`.
#define_import_path ludus::material
#import ludus::bsdf::{Bsdf, is_kind}
#import ludus::features::{HAS_EMISSION_MAPS, HAS_MESH_LIGHTS}
#import ludus::records::{EMITS_BOTH, EMITS_FRONT, NONE, SURFACE_CONDUCTOR, SURFACE_DIELECTRIC}
#import ludus::records::{SURFACE_METALLIC_ROUGHNESS, SURFACE_THIN_DIELECTRIC, SURFACE_TINTED_CONDUCTOR}
#import ludus::surface::SurfacePoint
#import ludus::tables::load_material
#import ludus::texture::{paint_at, scalar_at}

const MIN_ROUGHNESS: f32 = 0.045;

fn bsdf_at(surface: SurfacePoint, at_front: bool) -> Bsdf {
    let material = load_material(surface.material);
    let color = min(paint_at(material.color, material.color_map, surface), vec3(1.0));
    var bsdf = Bsdf(material.kind, color, vec3(1.0), vec2(0.0));
    if is_kind(material.kind, SURFACE_CONDUCTOR) {
        bsdf = Bsdf(SURFACE_CONDUCTOR, material.k, material.eta, vec2(material.roughness));
    } else if is_kind(material.kind, SURFACE_TINTED_CONDUCTOR) {
        bsdf = Bsdf(SURFACE_CONDUCTOR, extinction_for(color), vec3(1.0), vec2(material.roughness));
    } else if is_kind(material.kind, SURFACE_DIELECTRIC) {
        bsdf.fresnel.x = select(1.0 / material.eta.x, material.eta.x, at_front);
    } else if is_kind(material.kind, SURFACE_THIN_DIELECTRIC) {
        bsdf.fresnel.x = material.eta.x;
    } else if is_kind(material.kind, SURFACE_METALLIC_ROUGHNESS) {
        let metallic = min(scalar_at(material.metallic, material.metallic_map, surface), 1.0);
        let roughness = clamp(scalar_at(material.roughness, material.roughness_map, surface), MIN_ROUGHNESS, 1.0);
        bsdf.color = color * (1.0 - metallic);
        bsdf.fresnel = mix(vec3(0.04), color, metallic);
        bsdf.alpha = vec2(roughness * roughness);
    }
    return bsdf;
}

fn extinction_for(reflectance: vec3f) -> vec3f {
    let limited = min(reflectance, vec3(0.9999));
    return 2.0 * sqrt(limited / (1.0 - limited));
}

fn emission_at(surface: SurfacePoint, direction: vec3f) -> vec3f {
    let material = load_material(surface.material);
    let needed = select(EMITS_BOTH, EMITS_FRONT, dot(direction, surface.geometric_normal) > 0.0);
    if !HAS_MESH_LIGHTS || material.emitting_sides < needed {
        return vec3(0.0);
    }
    return paint_at(material.emission, select(NONE, material.emission_map, HAS_EMISSION_MAPS), surface);
}
