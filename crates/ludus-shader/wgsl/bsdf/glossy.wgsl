// Reflection from GGX microfacets, which several kinds of surface share.
#define_import_path ludus::glossy
#import ludus::color::luminance
#import ludus::lobe::BsdfValue
#import ludus::microfacet::{ggx_distribution, ggx_reflection_pdf, ggx_visibility}
#import ludus::multiple_scattering::{GlossLayer, passed_share, single_albedo}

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
