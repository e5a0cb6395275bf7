// A user's BSDF. A GPU runs the user's WGSL, and the CPU tracer calls the Rust version that the user supplies.
//
// `Lobes.color` is the albedo that the user states, `more.x` the BSDF's number, and `extra` holds its inputs.
#define_import_path ludus::custom
#import ludus::inputs::{MaterialPoint, color_input}
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes, Summary, Traits, matte_summary, null_sample, weigh}
#import ludus::own_bsdfs::{evaluate_own, sample_own}
#import ludus::program::UNSET
#import ludus::records::Paint

const SURFACE_CUSTOM: u32 = 12u;

struct CustomRecord {
    inputs: mat4x4f,
    color: Paint,
    // Which of the scene's user BSDFs this is.
    number: u32,
    transmits: u32,
}

fn varied_column(factors: vec4f, varied: vec4f) -> vec4f {
    return select(varied, factors, varied == vec4(UNSET));
}

fn read(record: CustomRecord, point: MaterialPoint) -> Lobes {
    let own = record.inputs;
    let varied = point.varied.inputs;
    let inputs = mat4x4(varied_column(own[0], varied[0]), varied_column(own[1], varied[1]), varied_column(own[2], varied[2]), varied_column(own[3], varied[3]));
    let traits = Traits(false, true, record.transmits != 0u, false);
    return Lobes(SURFACE_CUSTOM, traits, color_input(point, record.color), vec3(0.0), vec2(0.0), vec4(f32(record.number), 0.0, 0.0, 0.0), inputs);
}

fn summary(record: CustomRecord, point: MaterialPoint) -> Summary {
    return matte_summary(color_input(point, record.color));
}

fn evaluate(lobes: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    if !(light.z > 0.0 || (lobes.traits.transmits && light.z < 0.0)) {
        return BsdfValue();
    }
    let own = evaluate_own(u32(lobes.more.x), lobes.extra, view, light);
    return BsdfValue(own.rgb * abs(light.z), own.a);
}

fn sample(lobes: Lobes, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    let drawn = sample_own(u32(lobes.more.x), lobes.extra, view, vec3(u, u_lobe));
    if all(drawn == vec3(0.0)) {
        return null_sample();
    }
    return weigh(normalize(drawn), evaluate(lobes, view, normalize(drawn)));
}
