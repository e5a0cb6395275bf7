// A wall of glass with no thickness, as in glTF's `KHR_materials_transmission`: what it does not reflect goes on as the
// reflection's mirror image. It loses no light between its microfacets.
//
// It is a part of a metallic-roughness surface, so it has no record. `Lobes.color` is its tint.
#define_import_path ludus::sheet
#import ludus::boundary::{Interface, evaluate_crossing, interface_of, is_smooth, sample_microfacet, tinted_sample, tinted_value}
#import ludus::fresnel::fresnel_dielectric
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes, Traits, flip, make_lobes, weigh}
#import ludus::multiple_scattering::{albedo_terms, mean_albedo_terms}
#import ludus::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere}

const SURFACE_SHEET: u32 = 6u;

fn sheet_lobes(face: Interface, tint: vec3f) -> Lobes {
    return make_lobes(SURFACE_SHEET, Traits(is_smooth(face), true, true, is_smooth(face)), tint, vec3(face.eta), face.alpha);
}

// The reflected share of the light that bounces between a sheet's microfacets: the Fresnel term at the mean angle.
fn recovered_reflectance(face: Interface) -> f32 {
    return fresnel_dielectric(0.5, face.eta);
}

fn evaluate_clear(face: Interface, view: vec3f, light: vec3f) -> BsdfValue {
    if is_smooth(face) {
        return BsdfValue();
    }
    let above = vec3(light.xy, abs(light.z));
    let crossed = evaluate_crossing(face, view, above);
    let reflectances = vec2(crossed.chance, recovered_reflectance(face));
    let on_this_side = select(1.0 - reflectances, reflectances, light.z > 0.0);
    let lost = albedo_terms(view.z, face.alpha.x).x;
    let single = on_this_side.x * crossed.pdf_solid_angle;
    let recovered = lost * on_this_side.y * cosine_hemisphere_pdf(above.z);
    let value = single * crossed.weight + recovered * albedo_terms(above.z, face.alpha.x).x / mean_albedo_terms(face.alpha.x).x;
    return BsdfValue(vec3(value), (1.0 - lost) * single + recovered);
}

fn sample_clear(face: Interface, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    let lost = select(albedo_terms(view.z, face.alpha.x).x, 0.0, is_smooth(face));
    let halfway = sample_microfacet(face, view, u);
    var above = reflect(-view, halfway);
    var reflects = u_lobe - lost < (1.0 - lost) * fresnel_dielectric(dot(view, halfway), face.eta);
    if u_lobe < lost {
        above = sample_cosine_hemisphere(u);
        reflects = u_lobe < lost * recovered_reflectance(face);
    }
    let light = select(flip(above), above, reflects);
    if is_smooth(face) {
        return BsdfSample(light, vec3(1.0), 0.0, 1.0);
    } else if above.z <= 0.0 {
        return weigh(light, BsdfValue());
    }
    return weigh(light, evaluate_clear(face, view, light));
}

fn evaluate(lobes: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    return tinted_value(evaluate_clear(interface_of(lobes), view, light), lobes.color, light);
}

fn sample(lobes: Lobes, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    return tinted_sample(sample_clear(interface_of(lobes), view, u, u_lobe), lobes.color);
}
