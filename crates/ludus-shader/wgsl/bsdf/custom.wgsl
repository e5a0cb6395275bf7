// A user's BSDF. A GPU runs the user's WGSL, and the CPU tracer calls the Rust version that the user supplies.
#define_import_path ludus::custom
#import ludus::lobe::{BsdfSample, BsdfValue, null_sample, weigh}
#import ludus::own_bsdfs::{evaluate_own, sample_own}

struct Custom {
    // Which of the scene's user BSDFs this is.
    number: u32,
    inputs: mat4x4f,
    transmits: bool,
}

fn evaluate_custom(custom: Custom, view: vec3f, light: vec3f) -> BsdfValue {
    if !(light.z > 0.0 || (custom.transmits && light.z < 0.0)) {
        return BsdfValue();
    }
    let own = evaluate_own(custom.number, custom.inputs, view, light);
    return BsdfValue(own.rgb * abs(light.z), own.a);
}

fn sample_custom(custom: Custom, view: vec3f, u: vec3f) -> BsdfSample {
    let drawn = sample_own(custom.number, custom.inputs, view, u);
    if all(drawn == vec3(0.0)) {
        return null_sample();
    }
    return weigh(normalize(drawn), evaluate_custom(custom, view, normalize(drawn)));
}
