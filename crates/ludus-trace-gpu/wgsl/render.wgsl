// Brings each pixel of a batch up to its sample count.
//
// The lanes of a GPU run together, and rays, paths and pixels all differ in length. So no lane waits for the others to
// finish any of those. It takes a few steps of its ray's walk in each round, shades once the walk has ended, and starts its
// next path or pixel as soon as it needs one.
//
// Novák, Havran and Dachsbacher 2010, "Path Regeneration for Interactive Path Tracing"; Aila and Laine 2009,
// "Understanding the Efficiency of Ray Traversal on GPUs".
#import ludus::candidate::lacks_scene
#import ludus::connection::{Connections, TO_SOURCE, add_further_visible, add_if_visible}
#import ludus::features::{DIFFRACTS, HAS_PANES}
#import ludus::film::{FilmPixel, add_sample, weighted_sum}
#import ludus::frame::{element_sum, is_finite}
#import ludus::pane::{PaneWalk, pass_pane}
#import ludus::path::{path_is_sound, shade, start_path}
#import ludus::path_state::{Path, add_to, component_of, filter_for}
#import ludus::random::pixel_sampler
#import ludus::ray::{Ray, RayFilter}
#import ludus::records::{CameraRays, NONE}
#import ludus::shadow::optical_fault
#import ludus::walk::{found_by, has_ended, start_walk, step_walk}

// A lane whose shadow ray has ended starts its path's ray after at most this many steps.
const LAP_STEPS: u32 = 6u;
// The laps of a round. With fewer, too few lanes need shading at its end; with more, too many wait for it.
const LAPS: u32 = 5u;
const TILE_SIDE: u32 = 8u;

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
    // The pixels of the batch's tiles, with those outside the picture, and how many of them one lane may take.
    place_count: u32,
    most_pixels: u32,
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
    // How many of the places the lanes have taken.
    taken: atomic<u32>,
}

@group(1) @binding(0) var<uniform> work: Dispatch;
@group(1) @binding(1) var<uniform> camera: CameraRays;
@group(1) @binding(2) var<storage, read_write> film: array<FilmPixel>;
@group(1) @binding(3) var<storage, read_write> status: Status;

// A path that has ended, and that waits for its last shadow ray.
struct Ended {
    // Its pixel's number in the picture, or `NONE` if there is no such path.
    pixel: u32,
    events: u32,
    is_sound: bool,
}

// A connection whose shadow ray is being traced.
struct Shadow {
    // Where its light belongs, or `NONE` if there is no such connection.
    component: u32,
    radiance: vec3f,
    panes: PaneWalk,
    ray_filter: RayFilter,
}

fn film_index(pixel: u32) -> u32 {
    return pixel - work.rows.x * work.size.x;
}

fn coordinates_of(pixel: u32) -> vec2u {
    return vec2(pixel % work.size.x, pixel / work.size.x);
}

// Adds the light that `path` holds to the ended path's pixel, as black if it overflows, or reports its fault.
fn commit(ended: Ended, path: Path) {
    let index = film_index(ended.pixel);
    let before = film[index];
    let sums = add_sample(before, path.emission, path.direct, path.indirect, work.zero);
    if ended.is_sound && is_finite(element_sum(weighted_sum(sums, vec3(1.0)))) {
        film[index] = sums;
        return;
    }
    let address = vec4(coordinates_of(ended.pixel), work.first_sample + before.count, ended.events);
    if optical_fault() == 0u {
        film[index].count++;
        film[index].overflows++;
        if atomicAdd(&status.overflows, 1u) == 0u {
            status.overflowed_sample = address;
        }
    } else if atomicAdd(&status.failures, 1u) == 0u {
        status.bad_sample = address;
        status.fault = optical_fault();
    }
}

// Takes a pixel that lacks samples, and returns its coordinates. They are `NONE` if there is none left for this lane.
fn take_pixel(taken: ptr<function, u32>) -> vec2u {
    let tiles_across = (work.size.x + TILE_SIDE - 1u) / TILE_SIDE;
    while *taken < work.most_pixels {
        let place = atomicAdd(&status.taken, 1u);
        *taken = select(NONE, *taken + 1u, place < work.place_count);
        let tile = place / (TILE_SIDE * TILE_SIDE);
        let band = (work.first_place + tile / tiles_across) * work.band_stride % work.band_count;
        let pixel = TILE_SIDE * vec2(tile % tiles_across, band) + vec2(place, place / TILE_SIDE) % TILE_SIDE;
        let is_in_page = place < work.place_count && pixel.x < work.size.x && pixel.y >= work.rows.x && pixel.y < work.rows.y;
        if is_in_page && film[film_index(pixel.y * work.size.x + pixel.x)].count < work.sample_count {
            return pixel;
        }
    }
    return vec2(NONE);
}

// Some software drivers cut every loop short after 65,535 iterations in all. A path is committed at the start of a round,
// so one that they have spoiled never is.
@compute @workgroup_size(64)
fn main() {
    if lacks_scene() {
        return;
    }
    var pixel = vec2(NONE);
    var taken = 0u;
    var finished_paths = 0u;
    // Until its first hit is shaded, a path holds the light of the ended one.
    var path = Path();
    var ended = Ended(NONE, 0u, true);
    var shadow = Shadow(NONE, vec3(0.0), PaneWalk(), RayFilter());
    var walk = start_walk(path.ray);
    var is_first = true;
    loop {
        if is_first || (has_ended(walk) && shadow.component == NONE) {
            if ended.pixel != NONE {
                commit(ended, path);
                if optical_fault() != 0u {
                    break;
                }
                finished_paths++;
                ended.pixel = NONE;
                path.emission = vec3(0.0);
                path.direct = vec3(0.0);
                path.indirect = vec3(0.0);
            }
            var goes_on = false;
            var connections = Connections();
            if !is_first {
                if pixel.x == NONE {
                    break;
                }
                goes_on = shade(&path, found_by(walk), work.depth, &connections);
                if DIFFRACTS {
                    add_if_visible(&path, TO_SOURCE, connections.to_source);
                }
                add_further_visible(&path, connections);
                goes_on = goes_on && path_is_sound(path);
                ended = Ended(select(path.numbers.pixel, NONE, goes_on), path.events, path_is_sound(path));
            }
            let connection = connections.to_source;
            let component = select(NONE, component_of(path), !DIFFRACTS && any(connection.radiance != vec3(0.0)));
            shadow = Shadow(component, connection.radiance, PaneWalk(connection.shadow_ray, vec3(1.0), 0u), filter_for(path, true));
            if !goes_on {
                var numbers = path.numbers;
                var sample = path.sample_number + 1u;
                if is_first || sample - work.first_sample >= work.sample_count {
                    pixel = take_pixel(&taken);
                    if pixel.x != NONE {
                        numbers = pixel_sampler(work.seed, pixel.y * work.size.x + pixel.x);
                        sample = work.first_sample + film[film_index(numbers.pixel)].count;
                    } else if is_first {
                        break;
                    }
                }
                let last = path;
                path = start_path(camera, pixel, numbers, sample);
                path.ray.t_max = select(path.ray.t_max, 0.0, pixel.x == NONE);
                path.emission = last.emission;
                path.direct = last.direct;
                path.indirect = last.indirect;
            }
            is_first = false;
            walk = start_walk(current_ray(path, shadow));
        }
        for (var lap = 0u; lap < LAPS && !has_ended(walk); lap++) {
            let is_shadow = shadow.component != NONE;
            var ray_filter = filter_for(path, false);
            if is_shadow {
                ray_filter = shadow.ray_filter;
            }
            for (var step = 0u; step < LAP_STEPS && !has_ended(walk); step++) {
                step_walk(&walk, current_ray(path, shadow), ray_filter, is_shadow && (!HAS_PANES || shadow.panes.step == 0u));
            }
            if is_shadow && has_ended(walk) {
                var panes = shadow.panes;
                let goes_on = pass_pane(&panes, found_by(walk), ray_filter.seed);
                shadow.panes = panes;
                if !goes_on {
                    if any(shadow.panes.share != vec3(0.0)) {
                        add_to(&path, shadow.component, shadow.panes.share * shadow.radiance);
                    }
                    shadow.component = NONE;
                }
                walk = start_walk(current_ray(path, shadow));
            }
        }
    }
    atomicAdd(&status.finished_paths, finished_paths);
}

fn current_ray(path: Path, shadow: Shadow) -> Ray {
    if shadow.component != NONE {
        return shadow.panes.ray;
    }
    return path.ray;
}
