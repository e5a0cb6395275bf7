// Scattering at one point, for every kind of surface. `lobe.wgsl` gives the conventions.
#define_import_path ludus::bsdf
#import ludus::cosine_power::{CosinePower, evaluate_cosine_power, sample_cosine_power}
#import ludus::custom::{Custom, evaluate_custom, sample_custom}
#import ludus::dielectric::{Interface, evaluate_dielectric, evaluate_sheet, is_smooth, pane_reflectance}
#import ludus::dielectric::{sample_dielectric, sample_sheet}
#import ludus::features::HAS_ROUGH_SOLIDS
#import ludus::principled::{Principled, evaluate_principled, sample_principled}
#import ludus::frame::max_element
#import ludus::fresnel::fresnel_conductor
#import ludus::layered::{Coat, evaluate_layered, sample_layered}
#import ludus::lobe::{BsdfSample, BsdfValue, flip, is_kind, weigh}
#import ludus::opaque::{Lobes, evaluate_opaque, is_mirror, sample_opaque}
#import ludus::records::{SURFACE_DIELECTRIC, SURFACE_DIFFUSE_TRANSMISSION, SURFACE_SHEET, SURFACE_THIN_DIELECTRIC}
#import ludus::records::{SURFACE_COSINE_POWER, SURFACE_CUSTOM, SURFACE_PRINCIPLED}
#import ludus::records::{SURFACE_CONDUCTOR, SURFACE_DIFFUSE, SURFACE_DIFFUSE_CONDUCTOR_MIX, SURFACE_METALLIC_ROUGHNESS}
#import ludus::rough_solid::{evaluate_rough_solid, sample_rough_solid}
#import ludus::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere}

struct Bsdf {
    lobes: Lobes,
    is_coated: bool,
    coat: Coat,
    // The inputs of a user's BSDF, or the sheen and the clear coat of the principled lobes.
    extra: mat4x4f,
}

fn pack_principled(it: Principled) -> Bsdf {
    let lobes = Lobes(SURFACE_PRINCIPLED, it.albedo, it.normal_reflectance, it.alpha, vec4(it.untinted_reflectance, it.grazing_reflectance));
    let layers = mat4x4(vec4(it.clearcoat_normal, it.clearcoat), vec4(it.sheen_color, it.sheen_roughness), vec4(it.clearcoat_alpha), vec4(0.0));
    return Bsdf(lobes, false, Coat(), layers);
}

fn principled_of(bsdf: Bsdf) -> Principled {
    let lobes = bsdf.lobes;
    let layers = bsdf.extra;
    return Principled(lobes.color, lobes.fresnel, lobes.mixed.xyz, lobes.mixed.w, lobes.alpha, layers[1].xyz, layers[1].w, layers[0].w, layers[2].x, layers[0].xyz);
}

// `bsdf` must be principled, and `normal` in its shading frame.
fn with_clearcoat_normal(bsdf: Bsdf, normal: vec3f) -> Bsdf {
    var changed = bsdf;
    changed.extra[0] = vec4(normal, bsdf.extra[0].w);
    return changed;
}

fn cosine_power_of(lobes: Lobes) -> CosinePower {
    return CosinePower(lobes.color, lobes.fresnel, lobes.mixed.xyz);
}

fn custom_of(bsdf: Bsdf) -> Custom {
    return Custom(u32(bsdf.lobes.mixed.x), bsdf.extra, bsdf.lobes.mixed.y != 0.0);
}

fn interface_of(lobes: Lobes) -> Interface {
    return Interface(lobes.fresnel.x, lobes.alpha);
}

// `mixed.x` marks the glass of a metallic-roughness material. Only that glass gets multiple scattering.
fn is_rough_solid(lobes: Lobes) -> bool {
    return HAS_ROUGH_SOLIDS && lobes.kind == SURFACE_DIELECTRIC && lobes.mixed.x != 0.0 && !is_smooth(interface_of(lobes));
}

// Whether all of the scattering is perfectly specular, so that sampling a light is pointless.
fn is_specular(bsdf: Bsdf) -> bool {
    let lobes = bsdf.lobes;
    if is_kind(lobes.kind, SURFACE_DIELECTRIC) || is_kind(lobes.kind, SURFACE_SHEET) {
        return is_smooth(interface_of(lobes));
    }
    return is_kind(lobes.kind, SURFACE_THIN_DIELECTRIC) || (is_mirror(lobes) && (!bsdf.is_coated || is_smooth(bsdf.coat.face)));
}

// Whether `sample_bsdf` may use its number for choosing a lobe.
fn has_lobes(bsdf: Bsdf) -> bool {
    return bsdf.is_coated || !(is_kind(bsdf.lobes.kind, SURFACE_DIFFUSE) || is_kind(bsdf.lobes.kind, SURFACE_CONDUCTOR));
}

// Whether light from behind the surface may come through.
fn transmits(bsdf: Bsdf) -> bool {
    let kind = bsdf.lobes.kind;
    let is_glass = is_kind(kind, SURFACE_DIELECTRIC) || is_kind(kind, SURFACE_SHEET) || is_kind(kind, SURFACE_THIN_DIELECTRIC);
    return is_glass || is_kind(kind, SURFACE_DIFFUSE_TRANSMISSION) || (is_kind(kind, SURFACE_CUSTOM) && custom_of(bsdf).transmits);
}

// The surface's authored colour, which for a metal is its reflectance head on. A coat is left out.
fn albedo_of(bsdf: Bsdf) -> vec3f {
    let lobes = bsdf.lobes;
    switch lobes.kind {
        case SURFACE_CONDUCTOR: { return fresnel_conductor(1.0, lobes.fresnel, lobes.color); }
        case SURFACE_DIFFUSE_CONDUCTOR_MIX: { return mix(lobes.color, fresnel_conductor(1.0, lobes.fresnel, lobes.mixed.xyz), lobes.mixed.w); }
        case SURFACE_METALLIC_ROUGHNESS, SURFACE_PRINCIPLED: { return lobes.fresnel + lobes.color * (1.0 - lobes.fresnel); }
        case SURFACE_THIN_DIELECTRIC: { return vec3(1.0); }
        case SURFACE_DIFFUSE_TRANSMISSION: { return min(lobes.color + lobes.fresnel, vec3(1.0)); }
        default: { return lobes.color; }
    }
}

// Only a coated BSDF uses `seed`. Its value is an estimate, from a random walk.
fn evaluate_bsdf(bsdf: Bsdf, view: vec3f, light: vec3f, seed: u32) -> BsdfValue {
    let lobes = bsdf.lobes;
    if bsdf.is_coated {
        return evaluate_layered(bsdf.coat, lobes, view, light, seed);
    }
    if is_rough_solid(lobes) {
        return tinted_value(evaluate_rough_solid(interface_of(lobes), view, light), lobes.color, light);
    }
    if is_kind(lobes.kind, SURFACE_DIELECTRIC) {
        return tinted_value(evaluate_dielectric(interface_of(lobes), view, light), lobes.color, light);
    }
    if is_kind(lobes.kind, SURFACE_SHEET) {
        return tinted_value(evaluate_sheet(interface_of(lobes), view, light), lobes.color, light);
    }
    if is_kind(lobes.kind, SURFACE_THIN_DIELECTRIC) {
        return BsdfValue();
    }
    if is_kind(lobes.kind, SURFACE_DIFFUSE_TRANSMISSION) {
        return evaluate_translucent(lobes, light);
    }
    if is_kind(lobes.kind, SURFACE_PRINCIPLED) {
        return evaluate_principled(principled_of(bsdf), view, light);
    }
    if is_kind(lobes.kind, SURFACE_COSINE_POWER) {
        return evaluate_cosine_power(cosine_power_of(lobes), view, light);
    }
    if is_kind(lobes.kind, SURFACE_CUSTOM) {
        return evaluate_custom(custom_of(bsdf), view, light);
    }
    return evaluate_opaque(lobes, view, light);
}

// Draws a direction. `u_lobe` matters only if `has_lobes`, and `seed` only under a coat.
fn sample_bsdf(bsdf: Bsdf, view: vec3f, u: vec2f, u_lobe: f32, seed: u32) -> BsdfSample {
    let lobes = bsdf.lobes;
    if bsdf.is_coated {
        return sample_layered(bsdf.coat, lobes, view, u, u_lobe, seed);
    }
    if is_rough_solid(lobes) {
        return tinted_sample(sample_rough_solid(interface_of(lobes), view, u, u_lobe), lobes.color);
    }
    if is_kind(lobes.kind, SURFACE_DIELECTRIC) {
        let face = interface_of(lobes);
        return tinted_sample(sample_dielectric(face, view, u, select(u_lobe, u.x, is_smooth(face))), lobes.color);
    }
    if is_kind(lobes.kind, SURFACE_SHEET) {
        return tinted_sample(sample_sheet(interface_of(lobes), view, u, u_lobe), lobes.color);
    }
    if is_kind(lobes.kind, SURFACE_THIN_DIELECTRIC) {
        return BsdfSample(select(-view, flip(-view), u.x < pane_reflectance(view.z, lobes.fresnel.x)), vec3(1.0), 0.0, 1.0);
    }
    if is_kind(lobes.kind, SURFACE_DIFFUSE_TRANSMISSION) {
        let above = sample_cosine_hemisphere(u);
        let light = select(flip(above), above, u_lobe < reflection_chance(lobes));
        return weigh(light, evaluate_translucent(lobes, light));
    }
    if is_kind(lobes.kind, SURFACE_PRINCIPLED) {
        return sample_principled(principled_of(bsdf), view, u, u_lobe);
    }
    if is_kind(lobes.kind, SURFACE_COSINE_POWER) {
        return sample_cosine_power(cosine_power_of(lobes), view, u, u_lobe);
    }
    if is_kind(lobes.kind, SURFACE_CUSTOM) {
        return sample_custom(custom_of(bsdf), view, vec3(u, u_lobe));
    }
    return sample_opaque(lobes, view, u, u_lobe);
}

// A tint multiplies only the light that passes through.
fn tinted_value(scattered: BsdfValue, tint: vec3f, light: vec3f) -> BsdfValue {
    return BsdfValue(scattered.value * select(vec3(1.0), tint, light.z < 0.0), scattered.pdf_solid_angle);
}

fn tinted_sample(drawn: BsdfSample, tint: vec3f) -> BsdfSample {
    let weight = drawn.weight * select(vec3(1.0), tint, drawn.light.z < 0.0);
    return BsdfSample(drawn.light, weight, drawn.pdf_solid_angle, drawn.eta);
}

fn reflection_chance(lobes: Lobes) -> f32 {
    return max_element(lobes.color) / max(max_element(lobes.color) + max_element(lobes.fresnel), 1e-20);
}

fn evaluate_translucent(lobes: Lobes, light: vec3f) -> BsdfValue {
    let cosine_pdf = cosine_hemisphere_pdf(abs(light.z));
    let chance = select(1.0 - reflection_chance(lobes), reflection_chance(lobes), light.z > 0.0);
    return BsdfValue(select(lobes.fresnel, lobes.color, light.z > 0.0) * cosine_pdf, chance * cosine_pdf);
}
