// The boundary between two clear media, smooth or rough.
//
// Walter, Marschner, Li and Torrance 2007, "Microfacet Models for Refraction through Rough Surfaces", with
// height-correlated masking and sampling of visible normals. As in pbrt, a solid loses the light that would bounce
// between microfacets, unless `rough_solid.wgsl` gives that back.
#define_import_path ludus::boundary
#import ludus::features::HAS_ROUGH_INTERFACES
#import ludus::fresnel::{cos_refracted, fresnel_dielectric}
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes}
#import ludus::microfacet::{SMOOTH_ALPHA, ggx_reflection_pdf, ggx_unshadowed, sample_ggx_visible_normal}

struct Interface {
    // The index of refraction on the far side over that on the view's side.
    eta: f32,
    alpha: vec2f,
}

// Reflection alone, or refraction alone, between two directions.
struct Crossing {
    light: vec3f,
    // The Fresnel reflectance for a reflection, and one minus it for a refraction.
    chance: f32,
    // The value over the density, without the chance.
    weight: f32,
    // The density once reflection or refraction has been chosen. It is zero where the interface is smooth.
    pdf_solid_angle: f32,
}

// Between equal indices, microfacets bend nothing, so such an interface counts as smooth too.
fn is_smooth(face: Interface) -> bool {
    return !HAS_ROUGH_INTERFACES || max(face.alpha.x, face.alpha.y) < SMOOTH_ALPHA || abs(face.eta - 1.0) < 1e-3;
}

fn sample_microfacet(face: Interface, view: vec3f, u: vec2f) -> vec3f {
    if is_smooth(face) {
        return vec3(0.0, 0.0, 1.0);
    }
    return sample_ggx_visible_normal(view, face.alpha, u);
}

// Reflects or refracts the view at a microfacet. The weight is zero if that leads to the wrong side.
fn cross_microfacet(face: Interface, view: vec3f, halfway: vec3f, refracts: bool) -> Crossing {
    let cos_view = dot(view, halfway);
    var light = 2.0 * cos_view * halfway - view;
    if refracts {
        light = (cos_view / face.eta - cos_refracted(cos_view, face.eta)) * halfway - view / face.eta;
    }
    if select(light.z <= 0.0, light.z >= 0.0, refracts) {
        return Crossing(light, 0.0, 0.0, 0.0);
    }
    return crossing(face, view, light, halfway);
}

// The crossing between two given directions. A smooth interface has none.
fn evaluate_crossing(face: Interface, view: vec3f, light: vec3f) -> Crossing {
    let sum = view + light * select(1.0, face.eta, light.z < 0.0);
    let upwards = select(sum, -sum, sum.z < 0.0);
    if is_smooth(face) || dot(view, upwards) <= 0.0 || dot(light, upwards) * light.z <= 0.0 {
        return Crossing();
    }
    return crossing(face, view, light, normalize(upwards));
}

fn crossing(face: Interface, view: vec3f, light: vec3f, halfway: vec3f) -> Crossing {
    let cos_view = dot(view, halfway);
    let cos_light = dot(light, halfway);
    var result = Crossing(light, fresnel_dielectric(cos_view, face.eta), 1.0, 0.0);
    if !is_smooth(face) {
        // This is eq. 17 of Walter et al., over the Jacobian of reflection that the density already holds.
        let spread = cos_light + cos_view / face.eta;
        let jacobian = select(1.0, 4.0 * abs(cos_view * cos_light) / max(spread * spread, 1e-12), light.z < 0.0);
        result.weight = ggx_unshadowed(view, light, face.alpha);
        result.pdf_solid_angle = ggx_reflection_pdf(view, halfway, face.alpha) * jacobian;
    }
    if light.z < 0.0 {
        result.weight /= face.eta * face.eta;
        result.chance = 1.0 - result.chance;
    }
    return result;
}

// Reflects with the chance that the Fresnel term gives, and otherwise refracts.
fn sample_dielectric(face: Interface, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    let halfway = sample_microfacet(face, view, u);
    let refracts = u_lobe >= fresnel_dielectric(dot(view, halfway), face.eta);
    let crossed = cross_microfacet(face, view, halfway, refracts);
    let eta = select(1.0, face.eta, refracts);
    return BsdfSample(crossed.light, vec3(crossed.weight), crossed.chance * crossed.pdf_solid_angle, eta);
}

fn evaluate_dielectric(face: Interface, view: vec3f, light: vec3f) -> BsdfValue {
    let crossed = evaluate_crossing(face, view, light);
    let pdf_solid_angle = crossed.chance * crossed.pdf_solid_angle;
    return BsdfValue(vec3(crossed.weight * pdf_solid_angle), pdf_solid_angle);
}

// The interface of a kind that keeps its index in `Lobes.fresnel.x`.
fn interface_of(lobes: Lobes) -> Interface {
    return Interface(lobes.fresnel.x, lobes.alpha);
}

// A tint multiplies only the light that passes through.
fn tinted_value(scattered: BsdfValue, tint: vec3f, light: vec3f) -> BsdfValue {
    return BsdfValue(scattered.value * select(vec3(1.0), tint, light.z < 0.0), scattered.pdf_solid_angle);
}

fn tinted_sample(drawn: BsdfSample, tint: vec3f) -> BsdfSample {
    let weight = drawn.weight * select(vec3(1.0), tint, drawn.light.z < 0.0);
    return BsdfSample(drawn.light, weight, drawn.pdf_solid_angle, drawn.eta);
}
