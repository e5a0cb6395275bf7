// Surfaces that only reflect.
#define_import_path ludus::opaque
#import ludus::color::luminance
#import ludus::fresnel::{fresnel_conductor, fresnel_schlick}
#import ludus::lobe::{BsdfSample, BsdfValue, flip, is_kind, weigh}
#import ludus::microfacet::{SMOOTH_ALPHA, ggx_distribution, ggx_reflection_pdf, ggx_visibility, sample_ggx_visible_normal}
#import ludus::multiple_scattering::{GlossLayer, albedo_terms, gloss_layer, paint_lobe, passed_share, recovered_lobe, single_albedo}
#import ludus::records::{SURFACE_CONDUCTOR, SURFACE_DIFFUSE_CONDUCTOR_MIX, SURFACE_METALLIC_ROUGHNESS}
#import ludus::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere}

// All kinds of surface share these fields, to spare registers. That includes the kinds that let light through.
struct Lobes {
    kind: u32,
    // The albedo, the tint of glass, or a plain conductor's `k`.
    color: vec3f,
    // The index of refraction, the reflectance at normal incidence, a diffuse sheet's transmittance, or the weights of
    // the cosine powers.
    fresnel: vec3f,
    alpha: vec2f,
    // For the mix of a diffuse lobe and a conductor, which must be rough: the conductor's `k` and its weight.
    // `bsdf.wgsl` has this field's other uses.
    mixed: vec4f,
}

fn is_mirror(lobes: Lobes) -> bool {
    return is_kind(lobes.kind, SURFACE_CONDUCTOR) && max(lobes.alpha.x, lobes.alpha.y) < SMOOTH_ALPHA;
}

fn evaluate_opaque(lobes: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    if light.z <= 0.0 || is_mirror(lobes) {
        return BsdfValue();
    }
    let cosine_pdf = cosine_hemisphere_pdf(light.z);
    if is_kind(lobes.kind, SURFACE_CONDUCTOR) {
        return conductor_reflection(lobes, lobes.color, view, light);
    }
    if is_kind(lobes.kind, SURFACE_DIFFUSE_CONDUCTOR_MIX) {
        // The two lobes are sampled as a mixture: Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth
        // edition, section 2.2.3.
        let glossy = conductor_reflection(lobes, lobes.mixed.xyz, view, light);
        let weight = lobes.mixed.w;
        return BsdfValue(mix(lobes.color * cosine_pdf, glossy.value, weight), mix(cosine_pdf, glossy.pdf_solid_angle, weight));
    }
    // This is a diffuse base under an isotropic GGX layer, with all the light that bounces between and within them.
    if is_kind(lobes.kind, SURFACE_METALLIC_ROUGHNESS) {
        let halfway = normalize(view + light);
        let glossy = ggx_reflection(view, light, halfway, lobes.alpha, fresnel_schlick(dot(view, halfway), lobes.fresnel));
        let layer = gloss_layer(lobes.fresnel, 1.0, lobes.alpha.x);
        let of_view = albedo_terms(view.z, lobes.alpha.x);
        let of_light = albedo_terms(light.z, lobes.alpha.x);
        let broad = recovered_lobe(layer, of_view, of_light) + lobes.color * paint_lobe(layer, of_view, of_light);
        let chance = glossy_chance(lobes.color, layer, of_view, 0.0);
        return BsdfValue(
            glossy.value + broad * cosine_pdf,
            chance * glossy.pdf_solid_angle + (1.0 - chance) * cosine_pdf,
        );
    }
    return BsdfValue(lobes.color * cosine_pdf, cosine_pdf);
}

fn sample_opaque(lobes: Lobes, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    if is_mirror(lobes) {
        return BsdfSample(flip(-view), fresnel_conductor(view.z, lobes.fresnel, lobes.color), 0.0, 1.0);
    }
    var light = sample_cosine_hemisphere(u);
    if is_kind(lobes.kind, SURFACE_CONDUCTOR)
        || (is_kind(lobes.kind, SURFACE_DIFFUSE_CONDUCTOR_MIX) && u_lobe < lobes.mixed.w)
        || (is_kind(lobes.kind, SURFACE_METALLIC_ROUGHNESS) && u_lobe < glossy_chance(lobes.color, gloss_layer(lobes.fresnel, 1.0, lobes.alpha.x), albedo_terms(view.z, lobes.alpha.x), 0.0)) {
        light = reflect(-view, sample_ggx_visible_normal(view, lobes.alpha, u));
    }
    return weigh(light, evaluate_opaque(lobes, view, light));
}

fn conductor_reflection(lobes: Lobes, k: vec3f, view: vec3f, light: vec3f) -> BsdfValue {
    let halfway = normalize(view + light);
    return ggx_reflection(view, light, halfway, lobes.alpha, fresnel_conductor(dot(view, halfway), lobes.fresnel, k));
}

// Torrance and Sparrow 1967, "Theory for Off-Specular Reflection from Roughened Surfaces". Light that would bounce
// between microfacets is lost.
fn ggx_reflection(view: vec3f, light: vec3f, halfway: vec3f, alpha: vec2f, fresnel: vec3f) -> BsdfValue {
    return BsdfValue(
        fresnel * (ggx_distribution(halfway, alpha) * ggx_visibility(view, light, alpha) * light.z),
        ggx_reflection_pdf(view, halfway, alpha),
    );
}

// How often to sample the glossy lobe: by its share of the albedo, but often enough to find small highlights.
// `other_albedo` is that of any further lobe that is sampled by the cosine.
fn glossy_chance(albedo: vec3f, layer: GlossLayer, of_view: vec2f, other_albedo: f32) -> f32 {
    let broad = luminance(albedo * passed_share(layer, of_view) + layer.recovered * of_view.x) + other_albedo;
    return max(1.0 - broad / (broad + luminance(single_albedo(layer, of_view)) + 1e-9), 0.25);
}
