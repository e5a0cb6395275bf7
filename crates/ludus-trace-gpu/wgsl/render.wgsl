// Brings each pixel of a batch up to its sample count.
#import ludus::candidate::lacks_scene
#import ludus::film::{FilmPixel, add_sample, weighted_sum}
#import ludus::frame::{element_sum, is_finite}
#import ludus::path::{extend_path, path_is_sound, start_path}
#import ludus::path_state::Path
#import ludus::random::pixel_sampler
#import ludus::records::CameraRays
#import ludus::shadow::optical_fault

struct Dispatch {
    size: vec2u,
    // The rows that this page of the film holds.
    rows: vec2u,
    seed: vec2u,
    first_sample: u32,
    sample_count: u32,
    first_place: u32,
    band_stride: u32,
    band_count: u32,
    depth: u32,
    // Enough iterations for every path of the batch to reach the depth limit.
    max_steps: u32,
    zero: u32,
}

struct Status {
    // The pixel's two coordinates, the sample and the depth of one of the failures.
    bad_sample: vec4u,
    // The same for one of the samples that overflowed.
    overflowed_sample: vec4u,
    overflows: atomic<u32>,
    failures: atomic<u32>,
    finished_paths: atomic<u32>,
    // Of that failure.
    fault: u32,
}

@group(1) @binding(0) var<uniform> work: Dispatch;
@group(1) @binding(1) var<uniform> camera: CameraRays;
@group(1) @binding(2) var<storage, read_write> film: array<FilmPixel>;
@group(1) @binding(3) var<storage, read_write> status: Status;

// Adds a finished path to the film, as black if it overflows, or reports its fault. Returns whether it was added.
fn commit(path: Path, pixel: vec2u, index: u32) -> bool {
    let sums = add_sample(film[index], path.emission, path.direct, path.indirect, work.zero);
    let is_sound = path_is_sound(path) && is_finite(element_sum(weighted_sum(sums, vec3(1.0))));
    if is_sound {
        film[index] = sums;
    } else if optical_fault() == 0u {
        film[index].count++;
        film[index].overflows++;
        if atomicAdd(&status.overflows, 1u) == 0u {
            status.overflowed_sample = vec4(pixel, path.sample_number, path.events);
        }
    } else if atomicAdd(&status.failures, 1u) == 0u {
        status.bad_sample = vec4(pixel, path.sample_number, path.events);
        status.fault = optical_fault();
    }
    return optical_fault() == 0u;
}

// One loop traces all of a pixel's paths, so that a lane whose path ends starts its next without waiting for the rest.
//
// Novák, Havran and Dachsbacher 2010, "Path Regeneration for Interactive Path Tracing".
@compute @workgroup_size(8, 8)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) lane: vec3u) {
    let band = (work.first_place + group.y) * work.band_stride % work.band_count;
    let pixel = 8u * vec2(group.x, band) + lane.xy;
    if lacks_scene() || pixel.x >= work.size.x || pixel.y < work.rows.x || pixel.y >= work.rows.y {
        return;
    }
    let index = (pixel.y - work.rows.x) * work.size.x + pixel.x;
    let numbers = pixel_sampler(work.seed, pixel.y * work.size.x + pixel.x);
    let count_before = film[index].count;
    var count = count_before;
    var path = Path();
    var goes_on = false;
    for (var step = 0u; step < work.max_steps; step++) {
        // A path is committed in the iteration after its last. Some software drivers cut every loop short after
        // 65,535 iterations in all, and a path that they have spoiled never gets here.
        if !goes_on {
            if step > 0u {
                if !commit(path, pixel, index) {
                    break;
                }
                count++;
            }
            if count >= work.sample_count {
                break;
            }
            path = start_path(camera, pixel, numbers, work.first_sample + count);
        }
        goes_on = extend_path(&path, work.depth) && path_is_sound(path);
    }
    atomicAdd(&status.finished_paths, count - count_before);
}
