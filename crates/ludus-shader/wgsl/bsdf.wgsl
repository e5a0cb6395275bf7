// Scattering at one point, in the shading frame. Twin of `bsdf.rs`.
#define_import_path ludus::bsdf
#import ludus::features::BSDF_KINDS
#import ludus::fresnel::{cos_refracted, fresnel_conductor, fresnel_dielectric, fresnel_schlick}
#import ludus::microfacet::{SMOOTH_ALPHA, ggx_distribution, ggx_reflection_pdf, ggx_visibility, sample_ggx_visible_normal}
#import ludus::records::{SURFACE_CONDUCTOR, SURFACE_DIELECTRIC, SURFACE_METALLIC_ROUGHNESS, SURFACE_THIN_DIELECTRIC}
#import ludus::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere}

// The kinds share their fields, to spare registers.
struct Bsdf {
    kind: u32,
    // The albedo, or a conductor's `k`.
    color: vec3f,
    // The index of refraction, or the metallic-roughness model's reflectance at normal incidence.
    fresnel: vec3f,
    alpha: vec2f,
}

struct BsdfValue {
    value: vec3f,
    pdf_solid_angle: f32,
}

// A weight of zero marks a draw that carries no light.
struct BsdfSample {
    light: vec3f,
    weight: vec3f,
    pdf_solid_angle: f32,
    eta: f32,
}

// Constant false for a kind that the scene lacks, so that its code is compiled away.
fn is_kind(kind: u32, wanted: u32) -> bool {
    return ((BSDF_KINDS >> wanted) & 1u) != 0u && kind == wanted;
}

fn is_specular(bsdf: Bsdf) -> bool {
    return is_kind(bsdf.kind, SURFACE_DIELECTRIC) || is_kind(bsdf.kind, SURFACE_THIN_DIELECTRIC)
        || (is_kind(bsdf.kind, SURFACE_CONDUCTOR) && max(bsdf.alpha.x, bsdf.alpha.y) < SMOOTH_ALPHA);
}

fn evaluate_bsdf(bsdf: Bsdf, view: vec3f, light: vec3f) -> BsdfValue {
    if light.z <= 0.0 || is_specular(bsdf) {
        return BsdfValue();
    }
    let cosine_pdf = cosine_hemisphere_pdf(light.z);
    if is_kind(bsdf.kind, SURFACE_CONDUCTOR) {
        let halfway = normalize(view + light);
        let fresnel = fresnel_conductor(dot(view, halfway), bsdf.fresnel, bsdf.color);
        return ggx_reflection(view, light, halfway, bsdf.alpha, fresnel);
    }
    if is_kind(bsdf.kind, SURFACE_METALLIC_ROUGHNESS) {
        let halfway = normalize(view + light);
        let glossy = ggx_reflection(view, light, halfway, bsdf.alpha, fresnel_schlick(dot(view, halfway), bsdf.fresnel));
        let passed = (1.0 - fresnel_schlick(view.z, bsdf.fresnel)) * (1.0 - fresnel_schlick(light.z, bsdf.fresnel));
        let chance = glossy_chance(bsdf, view);
        return BsdfValue(
            glossy.value + bsdf.color * passed * cosine_pdf,
            chance * glossy.pdf_solid_angle + (1.0 - chance) * cosine_pdf,
        );
    }
    return BsdfValue(bsdf.color * cosine_pdf, cosine_pdf);
}

fn sample_bsdf(bsdf: Bsdf, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    if is_specular(bsdf) {
        return sample_specular(bsdf, view, u.x);
    }
    var light = sample_cosine_hemisphere(u);
    if is_kind(bsdf.kind, SURFACE_CONDUCTOR)
        || (is_kind(bsdf.kind, SURFACE_METALLIC_ROUGHNESS) && u_lobe < glossy_chance(bsdf, view)) {
        light = reflect(-view, sample_ggx_visible_normal(view, bsdf.alpha, u));
    }
    let scattered = evaluate_bsdf(bsdf, view, light);
    let weight = select(scattered.value / scattered.pdf_solid_angle, vec3(0.0), scattered.pdf_solid_angle == 0.0);
    return BsdfSample(light, weight, scattered.pdf_solid_angle, 1.0);
}

fn sample_specular(bsdf: Bsdf, view: vec3f, u: f32) -> BsdfSample {
    let mirrored = vec3(-view.xy, view.z);
    if is_kind(bsdf.kind, SURFACE_CONDUCTOR) {
        return BsdfSample(mirrored, fresnel_conductor(view.z, bsdf.fresnel, bsdf.color), 0.0, 1.0);
    }
    let eta = bsdf.fresnel.x;
    if is_kind(bsdf.kind, SURFACE_THIN_DIELECTRIC) {
        return BsdfSample(select(-view, mirrored, u < sheet_reflectance(view.z, eta)), vec3(1.0), 0.0, 1.0);
    }
    if u < fresnel_dielectric(view.z, eta) {
        return BsdfSample(mirrored, vec3(1.0), 0.0, 1.0);
    }
    return BsdfSample(vec3(-view.xy / eta, -cos_refracted(view.z, eta)), vec3(1.0 / (eta * eta)), 0.0, eta);
}

// Torrance and Sparrow 1967, "Theory for Off-Specular Reflection from Roughened Surfaces".
fn ggx_reflection(view: vec3f, light: vec3f, halfway: vec3f, alpha: vec2f, fresnel: vec3f) -> BsdfValue {
    return BsdfValue(
        fresnel * (ggx_distribution(halfway, alpha) * ggx_visibility(view, light, alpha) * light.z),
        ggx_reflection_pdf(view, halfway, alpha),
    );
}

fn luminance(rgb: vec3f) -> f32 {
    return dot(rgb, vec3(0.2126, 0.7152, 0.0722));
}

fn glossy_chance(bsdf: Bsdf, view: vec3f) -> f32 {
    let fresnel = fresnel_schlick(view.z, bsdf.fresnel);
    let diffuse = luminance(bsdf.color * (1.0 - fresnel));
    return max(1.0 - diffuse / (diffuse + luminance(fresnel) + 1e-9), 0.25);
}

// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 9.5.1.
fn sheet_reflectance(cos_view: f32, eta: f32) -> f32 {
    let single = fresnel_dielectric(cos_view, eta);
    return 2.0 * single / (1.0 + single);
}
