// What every BSDF returns. Twin of `lobe.rs`.
#define_import_path ludus::lobe
#import ludus::features::SURFACE_KINDS

struct BsdfValue {
    value: vec3f,
    pdf_solid_angle: f32,
}

// A weight of zero marks a draw that carries no light.
struct BsdfSample {
    light: vec3f,
    weight: vec3f,
    pdf_solid_angle: f32,
    eta: f32,
}

// Constant false for a kind that the scene lacks, so that its code is compiled away.
fn is_kind(kind: u32, wanted: u32) -> bool {
    return ((SURFACE_KINDS >> wanted) & 1u) != 0u && kind == wanted;
}

fn null_sample() -> BsdfSample {
    return BsdfSample(vec3(0.0, 0.0, 1.0), vec3(0.0), 0.0, 1.0);
}

fn weigh(light: vec3f, scattered: BsdfValue) -> BsdfSample {
    let weight = select(scattered.value / scattered.pdf_solid_angle, vec3(0.0), scattered.pdf_solid_angle == 0.0);
    return BsdfSample(light, weight, scattered.pdf_solid_angle, 1.0);
}

fn flip(direction: vec3f) -> vec3f {
    return vec3(direction.xy, -direction.z);
}

// Veach and Guibas 1995, "Optimally Combining Sampling Techniques for Monte Carlo Rendering", eq. 14.
fn power_heuristic(used: f32, other: f32) -> f32 {
    let ratio = min(other / used, 1e18);
    return select(1.0 / (1.0 + ratio * ratio), 1.0, used == 0.0);
}
