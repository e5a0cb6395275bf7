// Brings each pixel of a batch up to its sample count.
//
// The lanes of a GPU run together, and rays, paths and pixels all differ in length. So no lane waits for the others to
// finish any of those. It takes a few steps of its ray's walk in each round, shades once the walk has ended, and starts its
// next path or pixel as soon as it needs one.
//
// Novák, Havran and Dachsbacher 2010, "Path Regeneration for Interactive Path Tracing"; Aila and Laine 2009,
// "Understanding the Efficiency of Ray Traversal on GPUs".
#import ludus::candidate::lacks_scene
#import ludus::caustic_search::{Search, component_found, connection_found, last_filter, search_filter, start_search, step_search}
#import ludus::connection::{Connections, TO_SOURCE, add_further_visible, add_if_visible}
#import ludus::effort::{branch_numbers, return_to}
#import ludus::features::{DIFFRACTS, GUIDES, HAS_CAUSTICS, HAS_PANES, PASS_LAYERS}
#import ludus::film::{FilmPixel, add_sample, weighted_sum}
#import ludus::forks::{forget_forks, has_forks, take_branch}
#import ludus::frame::{element_sum, is_finite}
#import ludus::pane::{PaneWalk, pass_pane}
#import ludus::pass_sums::take_pass
#import ludus::path::{path_is_sound, shade, start_path}
#import ludus::path_state::{Path, add_to, component_of, filter_for, filter_of_kind}
#import ludus::places::{REGION_PLACES, pixel_in}
#import ludus::random::{PixelSampler, pixel_sampler}
#import ludus::ray::{Hit, Ray, RayFilter}
#import ludus::records::{CameraRays, NONE}
#import ludus::shadow::optical_fault
#import ludus::walk::{Walk, found_by, has_ended, start_walk, step_walk, stop_walk}

// A lane whose shadow ray has ended starts its path's ray after at most this many steps.
const LAP_STEPS: u32 = 6u;
// The laps of a round. With fewer, too few lanes need shading at its end; with more, too many wait for it.
const LAPS: u32 = 5u;

struct Dispatch {
    size: vec2u,
    // The rows that this page of the film holds.
    rows: vec2u,
    seed: vec2u,
    first_sample: u32,
    sample_count: u32,
    // Where the batch starts among the status's regions.
    first_region: u32,
    depth: u32,
    // The batch's places, and how many of them one lane may take.
    place_count: u32,
    most_pixels: u32,
    zero: u32,
    // If this is not zero, each sample has a ticket and an entry of its own, and a place has two to this power of those. See
    // `spread.rs`.
    spread: u32,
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
    // How many tickets the lanes have taken.
    taken: atomic<u32>,
    // An alignment attribute would be lost when the module is written out again for a browser.
    padding: array<u32, 3>,
    // The schedule's group, which the host writes here to spare a binding.
    regions: array<u32>,
}

@group(1) @binding(0) var<uniform> work: Dispatch;
@group(1) @binding(1) var<uniform> camera: CameraRays;
@group(1) @binding(2) var<storage, read_write> film: array<FilmPixel>;
@group(1) @binding(3) var<storage, read_write> status: Status;

// A path that has ended, and that waits for its last shadow ray.
struct Ended {
    // The number of its entry in the film, or `NONE` if there is no such path.
    entry: u32,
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
    tag: vec4f,
}

// Whether the lane's path is under way, its pixel in two halves, and its entry. Until its first hit is shaded, a path holds
// the ended one's light.
var<private> has_path: bool;
var<private> packed_pixel: u32;
var<private> own_entry: u32;
// The scramble of its pixel's random numbers, which a branch replaces.
var<private> own_scramble: u32;
// Whether its path has ended one branch, and goes back to a fork once the last shadow ray is traced.
var<private> returns: bool;
// Its search for a caustic. This is an array so that it is kept in memory, and leaves the registers to the walk.
var<private> searches: array<Search, 2>;
var<private> is_searching: bool;
var<private> ended: Ended;
var<private> shadow: Shadow;
// How many places the lane has taken, or `NONE` once there are no more.
var<private> taken: u32;

fn pixel_at(place: u32) -> vec2u {
    return pixel_in(status.regions[work.first_region + place / REGION_PLACES], place);
}

// An entry's layers of light passes follow it.
fn film_index(entry: u32) -> u32 {
    return entry * (1u + PASS_LAYERS);
}

fn commit_passes(index: u32, is_sound: bool) {
    for (var layer = 0u; layer < PASS_LAYERS; layer++) {
        var sums = mat3x3(take_pass(3u * layer), take_pass(3u * layer + 1u), take_pass(3u * layer + 2u));
        if !is_sound {
            sums = mat3x3f();
        }
        film[index + 1u + layer] = add_sample(film[index + 1u + layer], sums[0], sums[1], sums[2], vec4(0.0), work.zero);
    }
}

// Adds the light that `path` holds to the ended path's pixel, as black if it overflows, or reports its fault.
fn commit(path: Path) {
    let index = film_index(ended.entry);
    let before = film[index];
    let sums = add_sample(before, path.emission, path.direct, path.indirect, path.matte, work.zero);
    let is_sound = ended.is_sound && is_finite(element_sum(weighted_sum(sums, vec3(1.0))) + sums.unshadowed + sums.caught);
    if is_sound || optical_fault() == 0u {
        commit_passes(index, is_sound);
    }
    if is_sound {
        film[index] = sums;
        return;
    }
    var pixel = vec2(ended.entry % work.size.x, work.rows.x + ended.entry / work.size.x);
    if work.spread > 0u {
        pixel = pixel_at(ended.entry >> work.spread);
    }
    let sample = work.first_sample + before.count + extractBits(ended.entry, 0u, work.spread);
    let address = vec4(pixel, sample, ended.events);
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

// Moves on to a pixel that lacks samples. Returns the first of those, or `NONE` if no pixel is left for this lane.
fn take_pixel() -> u32 {
    while taken < work.most_pixels {
        let ticket = atomicAdd(&status.taken, 1u);
        let place = ticket >> work.spread;
        taken = select(NONE, taken + 1u, place < work.place_count);
        let pixel = pixel_at(min(place, work.place_count - 1u));
        if taken != NONE && pixel.x < work.size.x && pixel.y >= work.rows.x && pixel.y < work.rows.y {
            packed_pixel = pixel.x | (pixel.y << 16u);
            own_entry = select((pixel.y - work.rows.x) * work.size.x + pixel.x, ticket, work.spread > 0u);
            let sample = film[film_index(own_entry)].count + extractBits(ticket, 0u, work.spread);
            if sample < work.sample_count {
                return sample;
            }
        }
    }
    return NONE;
}

// Starts the pixel's next sample, or else another pixel's, if there is one.
fn start_next_path(path: ptr<function, Path>) {
    let last = *path;
    var numbers = last.numbers;
    if GUIDES {
        numbers = PixelSampler(work.seed, (packed_pixel >> 16u) * work.size.x + (packed_pixel & 0xffffu), own_scramble);
    }
    var sample = last.sample_number + 1u;
    if !has_path || sample - work.first_sample >= work.sample_count || work.spread > 0u {
        let first = take_pixel();
        has_path = first != NONE;
        if has_path {
            numbers = pixel_sampler(work.seed, (packed_pixel >> 16u) * work.size.x + (packed_pixel & 0xffffu));
            own_scramble = numbers.scramble;
            sample = work.first_sample + first;
        }
    }
    *path = start_path(camera, vec2(packed_pixel & 0xffffu, packed_pixel >> 16u), numbers, sample);
    (*path).emission = last.emission;
    (*path).direct = last.direct;
    (*path).indirect = last.indirect;
    (*path).matte = last.matte;
}

// Shades a hit, and leaves its connection to a source in `shadow`. The rare other shadow rays are traced at once. Returns
// whether the path goes on.
fn shade_hit(path: ptr<function, Path>, found: Hit) -> bool {
    var hit = found;
    if GUIDES && returns {
        let kept = take_branch();
        return_to(path, kept.fork);
        (*path).numbers = branch_numbers(PixelSampler(work.seed, 0u, kept.scramble), kept.fork.events, kept.fork.further_branches);
        hit = kept.hit;
        hit.t = 0.0;
    }
    var connections = Connections();
    let scatters = shade(path, hit, work.depth, &connections);
    let connection = connections.to_source;
    if DIFFRACTS {
        add_if_visible(path, TO_SOURCE, connection);
    }
    add_further_visible(path, connections);
    let component = select(NONE, component_of(*path), !DIFFRACTS && any(connection.radiance != vec3(0.0)));
    let panes = PaneWalk(connection.shadow_ray, vec3(1.0), 0u);
    shadow = Shadow(component, connection.radiance, panes, filter_of_kind(*path, true, connection.kind), connection.tag);
    if HAS_CAUSTICS && connections.caustic.leaf != 0u {
        var search = Search();
        is_searching = start_search(&search, connections.caustic);
        searches[work.zero] = search;
    }
    let is_sound = path_is_sound(*path);
    if GUIDES {
        if !is_sound {
            forget_forks();
        }
        returns = !scatters && has_forks();
    }
    let goes_on = (scatters | (GUIDES && returns)) & is_sound;
    ended = Ended(select(own_entry, NONE, goes_on), (*path).events, is_sound);
    return goes_on;
}

// Once a search has ended, its last ray is a shadow ray like any other.
fn advance_search(hit: Hit) {
    var search = searches[work.zero];
    is_searching = step_search(&search, hit);
    searches[work.zero] = search;
    if !is_searching {
        let found = connection_found(search);
        let component = select(NONE, component_found(search), any(found.radiance != vec3(0.0)));
        shadow = Shadow(component, found.radiance, PaneWalk(found.shadow_ray, vec3(1.0), 0u), last_filter(search), found.tag);
    }
}

// A shadow ray comes first, then a search's rays, and then the path's own.
fn current_ray(path: Path) -> Ray {
    if shadow.component != NONE {
        return shadow.panes.ray;
    } else if HAS_CAUSTICS && is_searching {
        return searches[work.zero].chain.ray;
    }
    return path.ray;
}

fn next_walk(path: Path) -> Walk {
    var walk = start_walk(current_ray(path));
    if (!has_path | (GUIDES && returns)) & (shadow.component == NONE) & !(HAS_CAUSTICS && is_searching) {
        stop_walk(&walk);
    }
    return walk;
}

fn trace_lap(path: ptr<function, Path>, walk: ptr<function, Walk>) {
    let is_shadow = shadow.component != NONE;
    var ray_filter = filter_for(*path);
    if is_shadow {
        ray_filter = shadow.ray_filter;
    } else if HAS_CAUSTICS && is_searching {
        ray_filter = search_filter(searches[work.zero]);
    }
    for (var step = 0u; step < LAP_STEPS && !has_ended(*walk); step++) {
        step_walk(walk, current_ray(*path), ray_filter, is_shadow && (!HAS_PANES || shadow.panes.step == 0u));
    }
    if is_shadow && has_ended(*walk) {
        var panes = shadow.panes;
        if !pass_pane(&panes, found_by(*walk), ray_filter.seed) {
            if any(panes.share != vec3(0.0)) {
                add_to(path, shadow.component, panes.share * shadow.radiance, shadow.tag);
            }
            shadow.component = NONE;
        } else {
            shadow.panes = panes;
        }
        *walk = next_walk(*path);
    }
}

// Some software drivers cut every loop short after 65,535 iterations in all. A path is committed at the start of a round,
// so one that they have spoiled never is.
@compute @workgroup_size(64)
fn main() {
    if lacks_scene() {
        return;
    }
    ended.entry = NONE;
    shadow.component = NONE;
    var path = Path();
    var walk = next_walk(path);
    var finished_paths = 0u;
    loop {
        if HAS_CAUSTICS && is_searching && has_ended(walk) {
            advance_search(found_by(walk));
            walk = next_walk(path);
        } else if has_ended(walk) {
            if ended.entry != NONE {
                commit(path);
                if optical_fault() != 0u {
                    break;
                }
                finished_paths++;
                path.emission = vec3(0.0);
                path.direct = vec3(0.0);
                path.indirect = vec3(0.0);
                path.matte = vec4(0.0);
            }
            ended = Ended(NONE, 0u, true);
            shadow = Shadow(NONE, vec3(0.0), PaneWalk(), RayFilter(), vec4(0.0));
            if !has_path || !shade_hit(&path, found_by(walk)) {
                start_next_path(&path);
            }
            if !has_path && ended.entry == NONE {
                break;
            }
            walk = next_walk(path);
        }
        for (var lap = 0u; lap < LAPS && !has_ended(walk); lap++) {
            trace_lap(&path, &walk);
        }
    }
    atomicAdd(&status.finished_paths, finished_paths);
}
