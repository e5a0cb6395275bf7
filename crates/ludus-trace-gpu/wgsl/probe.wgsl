// Evaluates or samples a BSDF at the middle of the first instance's first triangle. The CPU does so in its `probe.rs`.
#import ludus::bsdf::{evaluate_bsdf, sample_bsdf}
#import ludus::inputs::material_point
#import ludus::material::bsdf_at
#import ludus::random::mix_bits
#import ludus::vertices::MeshPoint

struct Probe {
    view: vec3f,
    material: u32,
    // A light to evaluate, or three numbers that a sample replaces by its light.
    light: vec3f,
    is_sample: u32,
    // The BSDF times the cosine, or the sample's weight without the change of radiance in a refraction.
    value: vec3f,
    pdf_solid_angle: f32,
}

@group(1) @binding(0) var<storage, read_write> probes: array<Probe>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= arrayLength(&probes) {
        return;
    }
    var probe = probes[thread.x];
    let at = MeshPoint(0u, 0u, vec2(1.0 / 3.0));
    let bsdf = bsdf_at(material_point(probe.material, at, 0.5), vec3(0.0, 0.0, 1.0));
    if probe.is_sample != 0u {
        let drawn = sample_bsdf(bsdf, probe.view, probe.light.xy, probe.light.z, mix_bits(thread.x));
        probe.light = drawn.light;
        probe.value = drawn.weight * drawn.eta * drawn.eta;
        probe.pdf_solid_angle = drawn.pdf_solid_angle;
    } else {
        let scattered = evaluate_bsdf(bsdf, probe.view, probe.light, mix_bits(thread.x));
        probe.value = scattered.value;
        probe.pdf_solid_angle = scattered.pdf_solid_angle;
    }
    probes[thread.x] = probe;
}
