// From a material and a surface point to a BSDF and an emission.
#define_import_path ludus::material
#import ludus::bsdf::{Bsdf, pack_principled}
#import ludus::dielectric::Interface
#import ludus::features::HAS_MEDIA
#import ludus::principled::Principled
#import ludus::frame::max_element
#import ludus::layered::Coat
#import ludus::lobe::is_kind
#import ludus::microfacet::SMOOTH_ALPHA
#import ludus::multiple_scattering::paint_albedo
#import ludus::opaque::Lobes
#import ludus::program::material_at
#import ludus::records::{EMITS_BOTH, EMITS_FRONT, Material, SURFACE_CONDUCTOR, SURFACE_DIELECTRIC}
#import ludus::records::{SURFACE_DIFFUSE_CONDUCTOR_MIX, SURFACE_DIFFUSE_TRANSMISSION, SURFACE_METALLIC_ROUGHNESS}
#import ludus::records::{NONE, SURFACE_COSINE_POWER, SURFACE_CUSTOM, SURFACE_MIX, SURFACE_SHEET}
#import ludus::surface::SurfacePoint
#import ludus::tables::load_material
#import ludus::texture::{look_up, paint_at, scalar_at}
#import ludus::vertices::{MeshPoint, color_at}

// The least perceptual roughness of the glTF model's opaque part, which has no smooth lobe. Its square is about twice
// `SMOOTH_ALPHA`.
const MIN_ROUGHNESS: f32 = 0.045;

struct Part {
    material: u32,
    u: f32,
}

// Whether each hit takes one of several BSDFs at random.
fn has_parts(material: Material) -> bool {
    return is_kind(material.kind, SURFACE_MIX) || (is_kind(material.kind, SURFACE_METALLIC_ROUGHNESS) && material.transmits != 0u);
}

// The material that shades this hit, with every mix decided, and what is left of the number that decided them. A mix
// holds only earlier materials, which bounds the loop.
fn choose_part(surface: SurfacePoint, u: f32) -> Part {
    var part = Part(surface.material, u);
    while is_kind(load_material(part.material).kind, SURFACE_MIX) {
        let material = material_at(part.material, surface.at);
        let weight = min(scalar_at(material.weight, material.weight_map, surface.at), 1.0);
        let takes_second = part.u < weight;
        let share = select((part.u - weight) / (1.0 - weight), part.u / weight, takes_second);
        part = Part(select(material.parts.x, material.parts.y, takes_second), min(share, 0.99999988));
    }
    return part;
}

fn color_of(material: Material, at: MeshPoint) -> vec3f {
    return min(paint_at(material.color, material.color_map, at) * color_at(at).rgb, vec3(1.0));
}

// The BSDF for a path that arrives at the front of the surface, or at its back. `material` is from `material_at`, and
// `u` from `choose_part`.
fn bsdf_at(material: Material, at: MeshPoint, at_front: bool, u: f32) -> Bsdf {
    let color = color_of(material, at);
    var lobes = Lobes(material.kind, color, material.eta, vec2(0.0), vec4(0.0));
    if is_kind(material.kind, SURFACE_METALLIC_ROUGHNESS) {
        lobes = metallic_roughness_at(material, at, color, u);
        if material.is_principled != 0u && lobes.kind == SURFACE_METALLIC_ROUGHNESS {
            return pack_principled(principled_at(material, at, color, lobes.mixed.xy, lobes.alpha.x));
        }
    } else if is_kind(material.kind, SURFACE_COSINE_POWER) {
        lobes.mixed = vec4((1.0 - min(material.roughness.x, 1.0)) * material.second_color, 0.0);
    } else if is_kind(material.kind, SURFACE_CUSTOM) {
        lobes.mixed = vec4(f32(material.own_bsdf), f32(material.transmits), 0.0, 0.0);
        return Bsdf(lobes, false, Coat(), material.inputs);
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
        return Bsdf(lobes, false, Coat(), mat4x4f());
    }
    if is_kind(material.kind, SURFACE_CONDUCTOR) {
        // The metal's index is relative to the coat that it lies under.
        lobes.fresnel /= material.coat_eta;
        lobes.color /= material.coat_eta;
    }
    let alpha = alpha_at(material.coat_roughness, material.coat_roughness_maps, material.is_squared.y, at);
    return Bsdf(lobes, true, Coat(Interface(material.coat_eta, alpha), material.coat_thickness), mat4x4f());
}

// `u` chooses between the material's glass and its opaque part.
fn metallic_roughness_at(material: Material, at: MeshPoint, color: vec3f, u: f32) -> Lobes {
    var metallic = min(scalar_at(material.weight, material.weight_map, at), 1.0);
    let roughness = min(scalar_at(material.roughness.x, material.gltf_roughness_map, at), 1.0);
    if material.transmits != 0u {
        let glass = (1.0 - metallic) * min(scalar_at(material.transmission, material.transmission_map, at), 1.0);
        if u < glass {
            let is_solid = material.is_solid != 0u;
            let kind = select(SURFACE_SHEET, SURFACE_DIELECTRIC, is_solid);
            // A path crosses a solid's boundary twice, so each crossing tints by the square root of the colour.
            return Lobes(kind, select(color, sqrt(color), is_solid), material.eta, vec2(roughness * roughness), vec4(1.0));
        }
        metallic = min(metallic / (1.0 - glass), 1.0);
    }
    let contrast = (material.eta.x - 1.0) / (material.eta.x + 1.0);
    let floored = max(roughness, MIN_ROUGHNESS);
    let normal_reflectance = mix(vec3(contrast * contrast), color, metallic);
    // `mixed` passes the metallic weight and the dielectric's reflectance on to `principled_at`.
    return Lobes(material.kind, paint_albedo(color, metallic, contrast * contrast), normal_reflectance, vec2(floored * floored), vec4(metallic, contrast * contrast, 0.0, 0.0));
}

// The clear coat's normal is left at that of the shading frame. `with_clearcoat_normal` replaces it.
fn principled_at(material: Material, at: MeshPoint, color: vec3f, metallic_and_head_on: vec2f, alpha: f32) -> Principled {
    let own = material.principled_maps;
    var maps = array(own.x, own.y, own.z, own.w, material.clearcoat_maps.x, material.clearcoat_maps.y, material.anisotropy_map);
    // Each holds a result of `look_up`. They are read in a loop, so that the lookup is compiled once.
    var texels: array<vec4f, 7>;
    for (var place = 0u; place < 7u; place++) {
        texels[place] = vec4(1.0);
        if maps[place] != NONE {
            texels[place] = look_up(maps[place], at);
        }
    }
    let metallic = metallic_and_head_on.x;
    let specular = min(material.specular * texels[1].a, 1.0);
    let tinted = min(metallic_and_head_on.y * material.specular_color * texels[0].rgb, vec3(1.0)) * specular;
    let anisotropy = min(material.anisotropy * texels[6].a, 1.0);
    let coat_roughness = clamp(material.clearcoat_roughness * texels[5].a, MIN_ROUGHNESS, 1.0);
    return Principled(
        paint_albedo(color, metallic, max_element(tinted)),
        mix(tinted, color, metallic),
        mix(vec3(max_element(tinted)), color, metallic),
        mix(specular, 1.0, metallic),
        vec2(mix(alpha, 1.0, anisotropy * anisotropy), alpha),
        min(material.sheen_color * texels[2].rgb, vec3(1.0)),
        min(material.sheen_roughness * texels[3].a, 1.0),
        min(material.clearcoat * texels[4].a, 1.0),
        coat_roughness * coat_roughness,
        vec3(0.0, 0.0, 1.0),
    );
}

// The GGX widths. Neither is zero, so that a surface may be smooth along one axis alone.
fn alpha_at(factors: vec2f, maps: vec2u, is_squared: u32, at: MeshPoint) -> vec2f {
    let widths = vec2(scalar_at(factors.x, maps.x, at), scalar_at(factors.y, maps.y, at));
    return max(select(widths, sqrt(widths), is_squared != 0u), vec2(1e-4));
}

// A conductor's `k`. One that is given by its reflectance has an `eta` of one, and gets the `k` that has this
// reflectance at normal incidence.
fn extinction_at(material: Material, at: MeshPoint) -> vec3f {
    if material.is_tinted == 0u {
        return material.second_color;
    }
    let reflectance = min(paint_at(material.second_color, material.second_color_map, at), vec3(0.9999));
    return 2.0 * sqrt(reflectance / (1.0 - reflectance));
}

// The radiance that leaves the surface along `direction`.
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

// The absorption along a ray that leaves the surface along `direction`, for a path that came through `current`.
fn medium_towards(surface: SurfacePoint, direction: vec3f, current: vec3f) -> vec3f {
    let material = load_material(surface.material);
    let beside = select(material.behind, material.in_front, dot(direction, surface.shading_normal) > 0.0);
    return select(current, beside, material.has_media != 0u);
}

// The share of light that crosses the distance `span`, by Beer's law.
fn transmittance(absorption: vec3f, span: f32) -> vec3f {
    if !HAS_MEDIA {
        return vec3(1.0);
    }
    return exp(-min(min(absorption, vec3(1e8)) * span, vec3(200.0)));
}
