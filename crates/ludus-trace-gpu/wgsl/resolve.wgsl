// Turns one page of the film into means and counts, which are a sixth of its size.
#import ludus::film::{FilmPixel, weighted_sum}

struct Resolved {
    mean: vec3f,
    count: u32,
}

@group(0) @binding(0) var<uniform> weights: vec3f;
@group(0) @binding(1) var<storage, read> film: array<FilmPixel>;
@group(0) @binding(2) var<storage, read_write> resolved: array<Resolved>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&resolved) {
        let pixel = film[id.x];
        resolved[id.x] = Resolved(weighted_sum(pixel, weights) / f32(max(pixel.count, 1u)), pixel.count);
    }
}
