// What the camera sees in each pixel, in place of its light. The CPU has `appearance.rs`, `first_hit.rs` and `coverage.rs`.
//
// `sight.rs` adds the constant `SEES_THROUGH`. With it, the kernel makes a denoiser's guides: paths go on past mirrors and
// glass, and light that is seen counts.
#import ludus::candidate::lacks_scene
#import ludus::effort::Advice
#import ludus::path::{scatter, start_path, vertex_of_event}
#import ludus::path_state::filter_for
#import ludus::random::pixel_sampler
#import ludus::records::CameraRays
#import ludus::sighting::{Sighting, sighting_of}
#import ludus::surface::surface_at
#import ludus::traversal::trace_closest

const SEE_APPEARANCE: u32 = 0u;
const SEE_CENTERS: u32 = 1u;
const SEE_INSTANCES: u32 = 2u;
const SEE_MATERIALS: u32 = 3u;

const MAX_IDS: u32 = 64u;

struct Seeing {
    seed: vec2u,
    first_sample: u32,
    samples: u32,
    width: u32,
    first_pixel: u32,
    pixel_count: u32,
    subject: u32,
    // The most mirrors and panes that an appearance is followed through.
    specular_events: u32,
}

@group(1) @binding(0) var<uniform> work: Seeing;
@group(1) @binding(1) var<uniform> camera: CameraRays;
// The id of each instance or material, for a coverage.
@group(1) @binding(2) var<storage, read> ids: array<f32>;
// Three rows of four words for each pixel, which `sight.rs` reads; or else a `Guide` for each.
@group(1) @binding(3) var<storage, read_write> seen: array<u32>;

// Each id that the pixel has shown, and how many samples have shown it.
var<private> tally: array<vec2f, MAX_IDS>;
var<private> tally_length: u32;

fn count_id(id: f32) {
    var place = 0u;
    while place < tally_length && tally[place].x != id {
        place++;
    }
    tally[place] = vec2(id, tally[place].y + 1.0);
    tally_length = max(tally_length, place + 1u);
}

// Removes the id that most samples have shown, and returns it with its share.
fn take_rank() -> vec2u {
    var best = 0u;
    for (var place = 1u; place < tally_length; place++) {
        best = select(best, place, tally[place].y > tally[best].y);
    }
    let rank = tally[best];
    tally[best] = vec2(0.0);
    return bitcast<vec2u>(vec2(rank.x, rank.y / f32(work.samples)));
}

fn write_rows(place: u32, rows: array<vec4u, 3>) {
    for (var word = 0u; word < 12u; word++) {
        seen[12u * place + word] = rows[word / 4u][word % 4u];
    }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if lacks_scene() || thread.x >= work.pixel_count {
        return;
    }
    let pixel = work.first_pixel + thread.x;
    let numbers = pixel_sampler(work.seed, pixel);
    var sums = mat3x3f();
    var found = Sighting();
    for (var sample = 0u; sample < work.samples; sample++) {
        var path = start_path(camera, vec2(pixel % work.width, pixel / work.width), numbers, work.first_sample + sample);
        var look = mat3x3f();
        var tint = vec3(1.0);
        loop {
            let hit = trace_closest(path.ray, filter_for(path));
            found = sighting_of(path, hit);
            look[0] += select(vec3(0.0), tint * found.radiance, SEES_THROUGH);
            if found.is_hit == 0u || (SEES_THROUGH && path.events == work.specular_events) {
                break;
            }
            tint *= found.albedo;
            look = mat3x3(look[0], found.shading_normal, found.geometric_normal);
            if !SEES_THROUGH || found.is_specular == 0u {
                look[0] += tint;
                break;
            }
            path.events++;
            if !scatter(&path, vertex_of_event(path, surface_at(hit)), Advice()) {
                break;
            }
        }
        sums += mat3x3(min(look[0], vec3(1.0)), look[1], look[2]);
        if !SEES_THROUGH && work.subject >= SEE_INSTANCES && found.is_hit != 0u {
            count_id(ids[select(found.instance, found.material, work.subject == SEE_MATERIALS)]);
        }
    }
    if SEES_THROUGH {
        let means = sums * (1.0 / f32(work.samples));
        seen[3u * thread.x] = pack2x16snorm(means[0].xy);
        seen[3u * thread.x + 1u] = pack2x16snorm(vec2(means[0].z, means[1].x));
        seen[3u * thread.x + 2u] = pack2x16snorm(means[1].yz);
        return;
    }
    var rows: array<vec4u, 3>;
    for (var row = 0u; row < 3u; row++) {
        rows[row] = bitcast<vec4u>(vec4(sums[row] / f32(work.samples), 0.0));
        if work.subject >= SEE_INSTANCES {
            let first = take_rank();
            rows[row] = vec4(first, take_rank());
        }
    }
    if work.subject == SEE_CENTERS {
        let names = vec4(found.instance, found.primitive, found.material, 0u);
        rows = array(vec4(bitcast<vec3u>(found.position), found.is_hit), names, bitcast<vec4u>(found.barycentric));
    }
    write_rows(thread.x, rows);
}
