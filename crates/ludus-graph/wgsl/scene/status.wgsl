// What a ray pass tells the host: its failures, and for one watched pixel its rays. Twin of `status.rs`.
#define_import_path scene::status
#import scene::launch::{Ray, RayQueryContext, work}
#import scene::switches::WATCHES

const EVENT_SURFACE: u32 = 0u;
const EVENT_VISIBILITY: u32 = 1u;
const EVENT_RASTER: u32 = 2u;
const EVENT_PRINT: u32 = 3u;
const EVENT_END: u32 = 4u;
const EVENT_LINE: u32 = 5u;
// Each sample's last event has a place of its own, so that it is never dropped.
const WATCHED_SAMPLES: u32 = 256u;

const FILM_ADDS: u32 = 1u;
const FILM_REPLAYS: u32 = 2u;

struct Event {
    origin: vec3f,
    min_distance: f32,
    direction: vec3f,
    max_distance: f32,
    kind: u32,
    sample: u32,
    // Within its invocation.
    place: u32,
    outcome: u32,
    distance: f32,
    triangle: u32,
    instance: u32,
    primitive: u32,
}

struct Status {
    // By reason: how many pixels, and one of them.
    counts: array<atomic<u32>, 64>,
    pixels: array<u32, 64>,
    event_count: u32,
    events: array<Event>,
}

// Kahan 1965, "Further Remarks on Reducing Truncation Errors".
struct FilmPixel {
    sum: vec3f,
    reason: u32,
    lost: vec3f,
    is_resolved: u32,
}

@group(1) @binding(9) var<storage, read_write> status: Status;
@group(1) @binding(10) var<storage, read_write> film: array<FilmPixel>;

var<private> is_watched: bool;
var<private> event_count: u32;
// The reason that stands for a buffer which was indexed past its end. `overrun.rs` adds the code that sets it.
var<private> overrun: u32;

fn watch(pixel: vec2u) {
    is_watched = WATCHES && all(pixel == work.launch.watched);
}

// `found` holds a triangle, an instance and a primitive.
fn note(kind: u32, ray: Ray, outcome: u32, distance: f32, found: vec3u) {
    if !WATCHES || !is_watched {
        return;
    }
    var place = work.launch.collected;
    if kind != EVENT_END {
        place = WATCHED_SAMPLES + status.event_count;
        status.event_count++;
    }
    if place < arrayLength(&status.events) {
        let sample = work.launch.sample_index;
        status.events[place] = Event(ray.origin_world, ray.min_distance_world, ray.direction_world, ray.max_distance_world, kind, sample, event_count, outcome, distance, found.x, found.y, found.z);
    }
    event_count++;
}

// Mesa 22's lavapipe ends all loops early once an invocation has run 65,535 iterations. Then this one ends early too.
fn loops_still_run() -> bool {
    var turns = 0u;
    for (var bits = 1u; bits < work.launch.two * work.launch.two; bits += bits + work.launch.two - 2u) {
        turns += bits;
    }
    return turns == 3u;
}

fn reason_of(queries: RayQueryContext, radiance: vec3f) -> u32 {
    if !loops_still_run() {
        return scene::launch::LUDUS_SCENE_FAILURE_LOOP_LIMIT;
    } else if overrun != 0u {
        return overrun;
    } else if queries.has_failed {
        let is_reserved = queries.failure_reason > scene::launch::LUDUS_SCENE_FAILURE_OPTICAL_REGIONS && queries.failure_reason < scene::launch::LUDUS_SCENE_FAILURE_AUTHORED_FIRST;
        return select(clamp(queries.failure_reason, 1u, 63u), 1u, is_reserved);
    }
    let is_sound = scene::launch::is_finite_vector(radiance) && all(radiance >= vec3(0.0));
    return select(scene::launch::LUDUS_SCENE_FAILURE_INVALID_RADIANCE, 0u, is_sound);
}

fn count_failure(reason: u32, pixel_index: u32) {
    if reason != 0u && atomicAdd(&status.counts[reason], 1u) == 0u {
        status.pixels[reason] = pixel_index;
    }
}

fn mean_of(pixel: FilmPixel, count: u32) -> vec4f {
    return vec4(pixel.sum / select(f32(count), 1.0, pixel.is_resolved != 0u), f32(pixel.reason));
}

fn replays() -> bool {
    return work.launch.film_mode == FILM_REPLAYS;
}

// The mean so far, and the reason if it has failed.
fn replay(pixel_index: u32) -> vec4f {
    return mean_of(film[pixel_index], work.launch.collected);
}

// The same, after one more sample. A failed sample is never added, and its pixel stays failed.
fn finish(queries: RayQueryContext, radiance: vec3f, pixel_index: u32) -> vec4f {
    let reason = reason_of(queries, radiance);
    note(EVENT_END, Ray(radiance, 0.0, vec3(0.0), 0.0), reason, 0.0, vec3(0u));
    if work.launch.film_mode != FILM_ADDS {
        count_failure(reason, pixel_index);
        return vec4(radiance, f32(reason));
    }
    var pixel = FilmPixel();
    if work.launch.collected > 0u {
        pixel = film[pixel_index];
    }
    if pixel.reason == 0u && reason != 0u {
        pixel.reason = reason;
        count_failure(reason, pixel_index);
    } else if reason == 0u && queries.ludus_is_resolved {
        pixel = FilmPixel(radiance, pixel.reason, vec3(0.0), 1u);
    } else if reason == 0u {
        let addend = radiance - pixel.lost;
        // The compiler cannot know that this changes no bit, so it cannot cancel the sums.
        let total = bitcast<vec3f>(bitcast<vec3u>(pixel.sum + addend) ^ vec3(work.launch.two - 2u));
        if scene::launch::is_finite_vector(total) {
            pixel = FilmPixel(total, pixel.reason, (total - pixel.sum) - addend, 0u);
        } else if pixel.reason == 0u {
            pixel.reason = scene::launch::LUDUS_SCENE_FAILURE_INVALID_RADIANCE;
            count_failure(pixel.reason, pixel_index);
        }
    }
    film[pixel_index] = pixel;
    return mean_of(pixel, work.launch.collected + 1u);
}
