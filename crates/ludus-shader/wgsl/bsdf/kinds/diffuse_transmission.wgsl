// A thin matte sheet, such as paper, that scatters to both sides.
//
// `Lobes.color` is its reflectance, and `fresnel` its transmittance.
#define_import_path ludus::diffuse_transmission
#import ludus::frame::max_element
#import ludus::inputs::{MaterialPoint, color_input, paint_input}
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes, Summary, Traits, flip, make_lobes, matte_summary, weigh}
#import ludus::records::Paint
#import ludus::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere}

const SURFACE_DIFFUSE_TRANSMISSION: u32 = 1u;

struct DiffuseTransmissionRecord {
    reflectance: Paint,
    transmittance: Paint,
}

fn read(record: DiffuseTransmissionRecord, point: MaterialPoint) -> Lobes {
    let transmittance = min(paint_input(point, record.transmittance, point.varied.second_color), vec3(1.0));
    return make_lobes(SURFACE_DIFFUSE_TRANSMISSION, Traits(false, true, true, false), color_input(point, record.reflectance), transmittance, vec2(0.0));
}

fn summary(record: DiffuseTransmissionRecord, point: MaterialPoint) -> Summary {
    return matte_summary(color_input(point, record.reflectance));
}

fn albedo(lobes: Lobes) -> vec3f {
    return min(lobes.color + lobes.fresnel, vec3(1.0));
}

fn reflection_chance(lobes: Lobes) -> f32 {
    return max_element(lobes.color) / max(max_element(lobes.color) + max_element(lobes.fresnel), 1e-20);
}

fn evaluate(lobes: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    let cosine_pdf = cosine_hemisphere_pdf(abs(light.z));
    let chance = select(1.0 - reflection_chance(lobes), reflection_chance(lobes), light.z > 0.0);
    return BsdfValue(select(lobes.fresnel, lobes.color, light.z > 0.0) * cosine_pdf, chance * cosine_pdf);
}

fn sample(lobes: Lobes, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    let above = sample_cosine_hemisphere(u);
    let light = select(flip(above), above, u_lobe < reflection_chance(lobes));
    return weigh(light, evaluate(lobes, view, light));
}
