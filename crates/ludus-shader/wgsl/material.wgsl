// From a material and a surface point to a BSDF and an emission. Twin of `material.rs`.
#define_import_path ludus::material
#import ludus::bsdf::Bsdf
#import ludus::dielectric::Interface
#import ludus::features::HAS_MEDIA
#import ludus::layered::Coat
#import ludus::lobe::is_kind
#import ludus::microfacet::SMOOTH_ALPHA
#import ludus::opaque::Lobes
#import ludus::records::{EMITS_BOTH, EMITS_FRONT, Material, SURFACE_CONDUCTOR, SURFACE_DIELECTRIC}
#import ludus::records::{SURFACE_DIFFUSE_CONDUCTOR_MIX, SURFACE_DIFFUSE_TRANSMISSION, SURFACE_METALLIC_ROUGHNESS}
#import ludus::records::{SURFACE_MIX, SURFACE_SHEET}
#import ludus::surface::SurfacePoint
#import ludus::tables::load_material
#import ludus::texture::{paint_at, scalar_at}
#import ludus::vertices::{MeshPoint, color_at}

const MIN_ROUGHNESS: f32 = 0.045;

struct Part {
    material: u32,
    u: f32,
}

// A mix holds only earlier materials, which bounds the loop.
fn choose_part(surface: SurfacePoint, u: f32) -> Part {
    var part = Part(surface.material, u);
    while is_kind(load_material(part.material).kind, SURFACE_MIX) {
        let material = load_material(part.material);
        let weight = min(scalar_at(material.weight, material.weight_map, surface.at), 1.0);
        let takes_second = part.u < weight;
        let share = select((part.u - weight) / (1.0 - weight), part.u / weight, takes_second);
        part = Part(select(material.parts.x, material.parts.y, takes_second), min(share, 0.99999988));
    }
    return part;
}

fn bsdf_at(material: Material, at: MeshPoint, at_front: bool, u: f32) -> Bsdf {
    let color = min(paint_at(material.color, material.color_map, at) * color_at(at).rgb, vec3(1.0));
    var lobes = Lobes(material.kind, color, material.eta, vec2(0.0), vec4(0.0));
    if is_kind(material.kind, SURFACE_METALLIC_ROUGHNESS) {
        lobes = metallic_roughness_at(material, at, color, u);
    } else if is_kind(material.kind, SURFACE_DIFFUSE_TRANSMISSION) {
        lobes.fresnel = min(paint_at(material.second_color, material.second_color_map, at), vec3(1.0));
    } else {
        lobes.alpha = alpha_at(material.roughness, material.roughness_maps, material.is_squared.x, at);
    }
    if is_kind(material.kind, SURFACE_CONDUCTOR) {
        lobes.color = extinction_at(material, at);
    } else if is_kind(material.kind, SURFACE_DIFFUSE_CONDUCTOR_MIX) {
        lobes.alpha = max(lobes.alpha, vec2(SMOOTH_ALPHA));
        lobes.mixed = vec4(extinction_at(material, at), min(scalar_at(material.weight, material.weight_map, at), 1.0));
    } else if is_kind(material.kind, SURFACE_DIELECTRIC) {
        lobes.color = vec3(1.0);
    }
    if is_kind(lobes.kind, SURFACE_DIELECTRIC) && !at_front {
        lobes.fresnel.x = 1.0 / lobes.fresnel.x;
    }
    if material.is_coated == 0u {
        return Bsdf(lobes, false, Coat());
    }
    if is_kind(material.kind, SURFACE_CONDUCTOR) {
        lobes.fresnel /= material.coat_eta;
        lobes.color /= material.coat_eta;
    }
    let alpha = alpha_at(material.coat_roughness, material.coat_roughness_maps, material.is_squared.y, at);
    return Bsdf(lobes, true, Coat(Interface(material.coat_eta, alpha), material.coat_thickness));
}

fn metallic_roughness_at(material: Material, at: MeshPoint, color: vec3f, u: f32) -> Lobes {
    var metallic = min(scalar_at(material.weight, material.weight_map, at), 1.0);
    let roughness = min(scalar_at(material.roughness.x, material.gltf_roughness_map, at), 1.0);
    if material.transmits != 0u {
        let glass = (1.0 - metallic) * min(scalar_at(material.transmission, material.transmission_map, at), 1.0);
        if u < glass {
            let is_solid = material.is_solid != 0u;
            let kind = select(SURFACE_SHEET, SURFACE_DIELECTRIC, is_solid);
            return Lobes(kind, select(color, sqrt(color), is_solid), material.eta, vec2(roughness * roughness), vec4(0.0));
        }
        metallic = min(metallic / (1.0 - glass), 1.0);
    }
    let contrast = (material.eta.x - 1.0) / (material.eta.x + 1.0);
    let floored = max(roughness, MIN_ROUGHNESS);
    let normal_reflectance = mix(vec3(contrast * contrast), color, metallic);
    return Lobes(material.kind, color * (1.0 - metallic), normal_reflectance, vec2(floored * floored), vec4(0.0));
}

fn alpha_at(factors: vec2f, maps: vec2u, is_squared: u32, at: MeshPoint) -> vec2f {
    let widths = vec2(scalar_at(factors.x, maps.x, at), scalar_at(factors.y, maps.y, at));
    return max(select(widths, sqrt(widths), is_squared != 0u), vec2(1e-4));
}

// A conductor's `k`. One that is given by its reflectance has an `eta` of one.
fn extinction_at(material: Material, at: MeshPoint) -> vec3f {
    if material.is_tinted == 0u {
        return material.second_color;
    }
    let reflectance = min(paint_at(material.second_color, material.second_color_map, at), vec3(0.9999));
    return 2.0 * sqrt(reflectance / (1.0 - reflectance));
}

fn emission_at(surface: SurfacePoint, direction: vec3f) -> vec3f {
    let material = load_material(surface.material);
    let needed = select(EMITS_BOTH, EMITS_FRONT, dot(direction, surface.geometric_normal) > 0.0);
    if material.emitting_sides < needed {
        return vec3(0.0);
    }
    let radiance = paint_at(material.emission, material.emission_map, surface.at);
    if material.is_unlit != 0u {
        return radiance * color_at(surface.at).rgb;
    }
    return radiance;
}

fn medium_towards(surface: SurfacePoint, direction: vec3f, current: vec3f) -> vec3f {
    let material = load_material(surface.material);
    let beside = select(material.behind, material.in_front, dot(direction, surface.geometric_normal) > 0.0);
    return select(current, beside, material.has_media != 0u);
}

fn transmittance(absorption: vec3f, span: f32) -> vec3f {
    if !HAS_MEDIA {
        return vec3(1.0);
    }
    return exp(-min(min(absorption, vec3(1e8)) * span, vec3(200.0)));
}
