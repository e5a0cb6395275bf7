// A matte surface, which looks equally bright from every side.
//
// `Lobes.color` is its albedo.
#define_import_path ludus::diffuse
#import ludus::inputs::{MaterialPoint, color_input}
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes, Summary, Traits, make_lobes, matte_summary, weigh}
#import ludus::records::Paint
#import ludus::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere}

const SURFACE_DIFFUSE: u32 = 0u;

struct DiffuseRecord {
    reflectance: Paint,
}

fn diffuse_lobes(albedo: vec3f) -> Lobes {
    return make_lobes(SURFACE_DIFFUSE, Traits(), albedo, vec3(0.0), vec2(0.0));
}

fn read(record: DiffuseRecord, point: MaterialPoint) -> Lobes {
    return diffuse_lobes(color_input(point, record.reflectance));
}

fn summary(record: DiffuseRecord, point: MaterialPoint) -> Summary {
    return matte_summary(color_input(point, record.reflectance));
}

fn evaluate(lobes: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    let pdf_solid_angle = cosine_hemisphere_pdf(light.z);
    return BsdfValue(lobes.color * pdf_solid_angle, pdf_solid_angle);
}

fn sample(lobes: Lobes, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    let light = sample_cosine_hemisphere(u);
    return weigh(light, evaluate(lobes, view, light));
}
