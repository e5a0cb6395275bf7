// The sum of a matte surface and a rough metal.
//
// The two lobes are sampled as a mixture: Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition,
// section 2.2.3. `Lobes.color` is the matte albedo, `fresnel` the metal's `eta`, and `more` its `k` and its weight.
#define_import_path ludus::diffuse_conductor_mix
#import ludus::conductor::{ConductorRecord, extinction_input, metal_reflection}
#import ludus::fresnel::fresnel_conductor
#import ludus::inputs::{MaterialPoint, alpha_input, color_input, share_input, widths_input}
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes, Summary, several_lobes, weigh}
#import ludus::microfacet::{SMOOTH_ALPHA, sample_ggx_visible_normal}
#import ludus::records::{Paint, Scalar}
#import ludus::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere}

const SURFACE_DIFFUSE_CONDUCTOR_MIX: u32 = 3u;

struct DiffuseConductorMixRecord {
    reflectance: Paint,
    metal: ConductorRecord,
    weight: Scalar,
}

fn read(record: DiffuseConductorMixRecord, point: MaterialPoint) -> Lobes {
    let alpha = max(alpha_input(point, record.metal.roughness, point.varied.roughness), vec2(SMOOTH_ALPHA));
    let metal = vec4(extinction_input(record.metal, point), share_input(point, record.weight, point.varied.weight));
    return Lobes(SURFACE_DIFFUSE_CONDUCTOR_MIX, several_lobes(), color_input(point, record.reflectance), record.metal.eta, alpha, metal, mat4x4f());
}

fn summary(record: DiffuseConductorMixRecord, point: MaterialPoint) -> Summary {
    let lobes = read(record, point);
    return Summary(lobes.color, lobes.more.w, true, widths_input(point, record.metal.roughness, point.varied.roughness), lobes.fresnel, lobes.more.xyz);
}

fn albedo(lobes: Lobes) -> vec3f {
    return mix(lobes.color, fresnel_conductor(1.0, lobes.fresnel, lobes.more.xyz), lobes.more.w);
}

fn evaluate(lobes: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    if light.z <= 0.0 {
        return BsdfValue();
    }
    let cosine_pdf = cosine_hemisphere_pdf(light.z);
    let metal = metal_reflection(lobes, lobes.more.xyz, view, light);
    return BsdfValue(mix(lobes.color * cosine_pdf, metal.value, lobes.more.w), mix(cosine_pdf, metal.pdf_solid_angle, lobes.more.w));
}

fn sample(lobes: Lobes, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    var light = sample_cosine_hemisphere(u);
    if u_lobe < lobes.more.w {
        light = reflect(-view, sample_ggx_visible_normal(view, lobes.alpha, u));
    }
    return weigh(light, evaluate(lobes, view, light));
}
