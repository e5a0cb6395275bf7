// A smooth sheet of glass with air on both sides, such as a window pane.
//
// `Lobes.fresnel` is its index of refraction.
#define_import_path ludus::thin_dielectric
#import ludus::fresnel::fresnel_dielectric
#import ludus::inputs::MaterialPoint
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes, Summary, Traits, flip, make_lobes}

const SURFACE_THIN_DIELECTRIC: u32 = 5u;

struct ThinDielectricRecord {
    eta: f32,
}

fn read(record: ThinDielectricRecord, point: MaterialPoint) -> Lobes {
    return make_lobes(SURFACE_THIN_DIELECTRIC, Traits(true, false, true, true), vec3(1.0), vec3(record.eta), vec2(0.0));
}

fn summary(record: ThinDielectricRecord, point: MaterialPoint) -> Summary {
    return Summary(vec3(1.0), 0.0, true, vec2(0.0), vec3(record.eta), vec3(0.0));
}

// The reflectance of both faces, summed over every bounce between them.
//
// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 9.5.1.
fn pane_reflectance(cos_view: f32, eta: f32) -> f32 {
    let single = fresnel_dielectric(cos_view, eta);
    return 2.0 * single / (1.0 + single);
}

fn pane_share(record: ThinDielectricRecord, point: MaterialPoint, cosine: f32) -> vec3f {
    return vec3(1.0 - pane_reflectance(cosine, record.eta));
}

fn evaluate(lobes: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    return BsdfValue();
}

fn sample(lobes: Lobes, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    return BsdfSample(select(-view, flip(-view), u.x < pane_reflectance(view.z, lobes.fresnel.x)), vec3(1.0), 0.0, 1.0);
}
