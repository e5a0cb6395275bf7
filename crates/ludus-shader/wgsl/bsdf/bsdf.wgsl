// Scattering at one point: the lobes of any kind of surface, with or without a coat. `lobe.wgsl` gives the conventions.
#define_import_path ludus::bsdf
#import ludus::boundary::is_smooth
#import ludus::features::HAS_PANES
#import ludus::kinds::{albedo_of_lobes, evaluate_lobes, sample_lobes}
#import ludus::layered::{Coat, evaluate_layered, sample_layered}
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes}

struct Bsdf {
    lobes: Lobes,
    is_coated: bool,
    coat: Coat,
}

fn uncoated(lobes: Lobes) -> Bsdf {
    return Bsdf(lobes, false, Coat());
}

// `Traits` says what these four mean.
fn is_specular(bsdf: Bsdf) -> bool {
    return bsdf.lobes.traits.is_specular & (!bsdf.is_coated | is_smooth(bsdf.coat.face));
}

fn chooses_lobe(bsdf: Bsdf) -> bool {
    return bsdf.is_coated | bsdf.lobes.traits.chooses_lobe;
}

fn transmits(bsdf: Bsdf) -> bool {
    return bsdf.lobes.traits.transmits;
}

fn is_pane(bsdf: Bsdf) -> bool {
    return HAS_PANES & bsdf.lobes.traits.is_pane;
}

// The surface's authored colour, which for a metal is its reflectance head on. A coat is left out.
fn albedo_of(bsdf: Bsdf) -> vec3f {
    return albedo_of_lobes(bsdf.lobes);
}

// Only a coated BSDF uses `seed`. Its value is an estimate, from a random walk.
fn evaluate_bsdf(bsdf: Bsdf, view: vec3f, light: vec3f, seed: u32) -> BsdfValue {
    if bsdf.is_coated {
        return evaluate_layered(bsdf.coat, bsdf.lobes, view, light, seed);
    }
    return evaluate_lobes(bsdf.lobes, view, light);
}

// Draws a direction. `u_lobe` matters only if `chooses_lobe`, and `seed` only under a coat.
fn sample_bsdf(bsdf: Bsdf, view: vec3f, u: vec2f, u_lobe: f32, seed: u32) -> BsdfSample {
    if bsdf.is_coated {
        return sample_layered(bsdf.coat, bsdf.lobes, view, u, u_lobe, seed);
    }
    return sample_lobes(bsdf.lobes, view, u, u_lobe);
}
