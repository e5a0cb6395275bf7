// A BRDF program of version 1: the sum of three cosine powers.
//
// Each lobe is that of Minnaert 1941, "The Reciprocity Principle in Lunar Photometry". They are sampled as a mixture:
// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 2.2.3.
#define_import_path ludus::cosine_power
#import ludus::frame::element_sum
#import ludus::lobe::{BsdfSample, BsdfValue, weigh}
#import ludus::warp::{PI, unit_circle}

struct CosinePower {
    color: vec3f,
    // These sum to one.
    weights: vec3f,
    exponents: vec3f,
}

fn evaluate_cosine_power(lobes: CosinePower, view: vec3f, light: vec3f) -> BsdfValue {
    if light.z <= 0.0 {
        return BsdfValue();
    }
    let logarithms = log(min(vec2(view.z, light.z), vec2(1.0)));
    let densities = lobes.weights * (lobes.exponents + 2.0) * exp(lobes.exponents * logarithms.y) * (light.z / (2.0 * PI));
    return BsdfValue(lobes.color * dot(densities, exp(lobes.exponents * logarithms.x)), element_sum(densities));
}

fn sample_cosine_power(lobes: CosinePower, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    let later = select(lobes.exponents.y, lobes.exponents.z, u_lobe >= lobes.weights.x + lobes.weights.y);
    let cosine = pow(1.0 - u.x, 1.0 / (select(lobes.exponents.x, later, u_lobe >= lobes.weights.x) + 2.0));
    let light = vec3(sqrt(max(1.0 - cosine * cosine, 0.0)) * unit_circle(u.y), cosine);
    return weigh(light, evaluate_cosine_power(lobes, view, light));
}
