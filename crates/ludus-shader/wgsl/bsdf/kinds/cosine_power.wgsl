// A BRDF program of version 1: the sum of three cosine powers.
//
// Each lobe is that of Minnaert 1941, "The Reciprocity Principle in Lunar Photometry". They are sampled as a mixture:
// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 2.2.3.
//
// `Lobes.color` is the albedo, `fresnel` holds the weights, and `more` the exponents.
#define_import_path ludus::cosine_power
#import ludus::frame::element_sum
#import ludus::inputs::{MaterialPoint, color_input, share_input}
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes, Summary, matte_summary, several_lobes, weigh}
#import ludus::records::{Paint, Scalar}
#import ludus::warp::{PI, unit_circle}

const SURFACE_COSINE_POWER: u32 = 11u;

struct CosinePowerRecord {
    color: Paint,
    // These sum to one.
    weights: vec3f,
    powers: vec3f,
    roughness: Scalar,
}

fn read(record: CosinePowerRecord, point: MaterialPoint) -> Lobes {
    let exponents = (1.0 - share_input(point, record.roughness, point.varied.roughness.x)) * record.powers;
    return Lobes(SURFACE_COSINE_POWER, several_lobes(), color_input(point, record.color), record.weights, vec2(0.0), vec4(exponents, 0.0), mat4x4f());
}

fn summary(record: CosinePowerRecord, point: MaterialPoint) -> Summary {
    return matte_summary(color_input(point, record.color));
}

fn evaluate(lobes: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    if light.z <= 0.0 {
        return BsdfValue();
    }
    let exponents = lobes.more.xyz;
    let logarithms = log(min(vec2(view.z, light.z), vec2(1.0)));
    let densities = lobes.fresnel * (exponents + 2.0) * exp(exponents * logarithms.y) * (light.z / (2.0 * PI));
    return BsdfValue(lobes.color * dot(densities, exp(exponents * logarithms.x)), element_sum(densities));
}

fn sample(lobes: Lobes, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    let weights = lobes.fresnel;
    let later = select(lobes.more.y, lobes.more.z, u_lobe >= weights.x + weights.y);
    let cosine = pow(1.0 - u.x, 1.0 / (select(lobes.more.x, later, u_lobe >= weights.x) + 2.0));
    let light = vec3(sqrt(max(1.0 - cosine * cosine, 0.0)) * unit_circle(u.y), cosine);
    return weigh(light, evaluate(lobes, view, light));
}
