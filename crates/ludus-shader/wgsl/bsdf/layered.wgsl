// A clear coat over a diffuse surface or a conductor, as a random walk between the two.
//
// Guo, Hašan and Zhao 2018, "Position-Free Monte Carlo Simulation for Arbitrary Layered BSDFs", with the limits of
// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 14.3: the layer absorbs but
// does not scatter, and light that is still inside after ten events is lost. Within those limits, a value is an
// unbiased estimate. The density only guides multiple importance sampling, so it is a closed form that takes no walk.
#define_import_path ludus::layered
#import ludus::boundary::{Interface, cross_microfacet, evaluate_crossing, evaluate_dielectric}
#import ludus::boundary::{is_smooth, sample_dielectric, sample_microfacet}
#import ludus::conductor::SURFACE_CONDUCTOR
#import ludus::frame::max_element
#import ludus::fresnel::fresnel_dielectric
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes, flip, is_kind, null_sample, power_heuristic}
#import ludus::microfacet::{SMOOTH_ALPHA, ggx_reflection_pdf}
#import ludus::random::{next_float, next_pair}
#import ludus::warp::cosine_hemisphere_pdf

// Each round is one event at the base and one at the coat.
const ROUNDS: u32 = 5u;
// The rounds that Russian roulette leaves alone.
const SAFE_ROUNDS: u32 = 2u;

struct Coat {
    face: Interface,
    // The optical depth: light that crosses straight through keeps `exp(-thickness)`.
    thickness: f32,
}

fn evaluate_base(base: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    if is_kind(base.kind, SURFACE_CONDUCTOR) {
        return ludus::conductor::evaluate(base, view, light);
    }
    return ludus::diffuse::evaluate(base, view, light);
}

fn sample_base(base: Lobes, view: vec3f, u: vec2f) -> BsdfSample {
    if is_kind(base.kind, SURFACE_CONDUCTOR) {
        return ludus::conductor::sample(base, view, u, 0.0);
    }
    return ludus::diffuse::sample(base, view, u, 0.0);
}

// A metal's index is relative to the coat that it lies under.
fn under_coat(base: Lobes, coat: Coat) -> Lobes {
    var lobes = base;
    if is_kind(base.kind, SURFACE_CONDUCTOR) {
        lobes.fresnel /= coat.face.eta;
        lobes.color /= coat.face.eta;
    }
    return lobes;
}

fn underside(coat: Coat) -> Interface {
    return Interface(1.0 / coat.face.eta, coat.face.alpha);
}

fn layer_transmittance(coat: Coat, direction: vec3f) -> f32 {
    return exp(-coat.thickness / max(abs(direction.z), 1e-9));
}

// The factor that Russian roulette gives a walk after a round. Zero ends the walk.
fn roulette(coat: Coat, turn: u32, weight: vec3f, numbers: ptr<function, u32>) -> f32 {
    let chance = max_element(weight) * coat.face.eta * coat.face.eta;
    if chance > 0.0 && (turn + 1u < SAFE_ROUNDS || chance >= 0.25) {
        return 1.0;
    }
    return select(0.0, 1.0 / chance, next_float(numbers) < chance);
}

fn sample_layered(coat: Coat, base: Lobes, view: vec3f, u: vec2f, u_lobe: f32, seed: u32) -> BsdfSample {
    var numbers = seed;
    let entered = sample_dielectric(coat.face, view, u, u_lobe);
    var light = entered.light;
    var weight = entered.weight;
    var is_specular = entered.pdf_solid_angle == 0.0;
    for (var turn = 0u; turn < ROUNDS && light.z < 0.0 && any(weight != vec3(0.0)); turn++) {
        let bounced = sample_base(base, -light, next_pair(&numbers));
        if bounced.light.z <= 0.0 {
            return null_sample();
        }
        weight *= bounced.weight * (layer_transmittance(coat, light) * layer_transmittance(coat, bounced.light));
        is_specular = is_specular && bounced.pdf_solid_angle == 0.0;
        let u_facet = next_pair(&numbers);
        let left = sample_dielectric(underside(coat), flip(-bounced.light), u_facet, next_float(&numbers));
        light = flip(left.light);
        weight *= left.weight;
        if light.z < 0.0 {
            weight *= roulette(coat, turn, weight, &numbers);
        }
    }
    if light.z <= 0.0 || all(weight == vec3(0.0)) {
        return null_sample();
    }
    return BsdfSample(light, weight, select(layered_pdf(coat, base, view, light), 0.0, is_specular), 1.0);
}

// At each bounce on the base, two techniques lead to the light: the light's own refraction into the layer, and the
// base's sample, which a rough coat may bend towards the light.
fn evaluate_layered(coat: Coat, base: Lobes, view: vec3f, light: vec3f, seed: u32) -> BsdfValue {
    if light.z <= 0.0 {
        return BsdfValue();
    }
    var numbers = ~seed;
    let entered = cross_microfacet(coat.face, view, sample_microfacet(coat.face, view, next_pair(&numbers)), true);
    let lit = cross_microfacet(coat.face, light, sample_microfacet(coat.face, light, next_pair(&numbers)), true);
    // By reciprocity, leaving towards the light equals entering from it, times the squared index.
    let leaving = coat.face.eta * coat.face.eta * light.z;
    var lit_weight = lit.weight * lit.chance;
    if lit_weight != 0.0 {
        lit_weight *= layer_transmittance(coat, lit.light) * leaving / -lit.light.z;
    }
    var value = evaluate_dielectric(coat.face, view, light).value;
    var downwards = entered.light;
    var weight = vec3(entered.weight * entered.chance);
    for (var turn = 0u; turn < ROUNDS && any(weight != vec3(0.0)); turn++) {
        weight *= layer_transmittance(coat, downwards);
        let direct = evaluate_base(base, -downwards, -lit.light);
        value += weight * direct.value * (lit_weight * power_heuristic(lit.pdf_solid_angle, direct.pdf_solid_angle));

        let bounced = sample_base(base, -downwards, next_pair(&numbers));
        if bounced.light.z <= 0.0 {
            break;
        }
        weight *= bounced.weight * layer_transmittance(coat, bounced.light);
        let exit = evaluate_crossing(coat.face, light, -bounced.light);
        let share = power_heuristic(bounced.pdf_solid_angle, exit.pdf_solid_angle);
        value += weight * (exit.weight * exit.chance * exit.pdf_solid_angle * leaving / bounced.light.z * share);

        let inner_view = flip(-bounced.light);
        let halfway = sample_microfacet(underside(coat), inner_view, next_pair(&numbers));
        let kept = cross_microfacet(underside(coat), inner_view, halfway, false);
        downwards = flip(kept.light);
        weight *= kept.weight * kept.chance;
        weight *= roulette(coat, turn, weight, &numbers);
    }
    return BsdfValue(value, layered_pdf(coat, base, view, light));
}

// The density of the coat's own reflection, plus a guess at that of what comes back from the base. It is never zero
// above the surface.
fn layered_pdf(coat: Coat, base: Lobes, view: vec3f, light: vec3f) -> f32 {
    var base_pdf = cosine_hemisphere_pdf(light.z);
    if is_kind(base.kind, SURFACE_CONDUCTOR) {
        // Refraction widens the base's lobe, and a rough coat blurs it.
        let blur = select(0.5 * coat.face.alpha, vec2(0.0), is_smooth(coat.face));
        let alpha = max(max(coat.face.eta * base.alpha, blur), vec2(SMOOTH_ALPHA));
        base_pdf = 0.1 * base_pdf + 0.9 * ggx_reflection_pdf(view, normalize(view + light), alpha);
    }
    let entering = max(1.0 - fresnel_dielectric(view.z, coat.face.eta), 0.1);
    return evaluate_dielectric(coat.face, view, light).pdf_solid_angle + entering * base_pdf;
}
