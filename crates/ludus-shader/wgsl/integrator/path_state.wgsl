// What a path carries from one vertex to the next, and the addresses of its random numbers.
#define_import_path ludus::path_state
#import ludus::color::luminance
#import ludus::features::{DARK_KINDS, HAS_ALPHA, HAS_PANES, HAS_ROLES, PASS_LAYERS, SPECULAR_CHAIN}
#import ludus::guide_records::MAX_BRANCHES
#import ludus::light_tree::Outlook
#import ludus::passes::{add_to_passes, tag_of}
#import ludus::path_vertex::Vertex
#import ludus::random::{PixelSampler, hashed_seed, sample_bits, unit_floats}
#import ludus::ray::{RAY_CAMERA, RAY_KINDS, Ray, RayFilter}
#import ludus::records::LIGHT_DIRECTIONAL
#import ludus::resampling::ResampledVertex

// Random addresses, in pairs of dimensions. Each decision has its own, so skipping one moves no other.
const PAIR_PIXEL: u32 = 0u;
const PAIR_LENS: u32 = 1u;
const FIRST_EVENT_PAIR: u32 = 2u;
const PAIRS_PER_EVENT: u32 = 5u;
// Within an event: the point on the light; the scattered direction; the source and the lobe; the roulettes of the scattered ray
// and the shadow ray; and the part of a mixed material and the seed of a walk through a coat.
const PAIR_INCIDENT: u32 = 0u;
const PAIR_BSDF: u32 = 1u;
const PAIR_CHOICES: u32 = 2u;
const PAIR_ROULETTE: u32 = 3u;
const PAIR_MATERIAL: u32 = 4u;
// Resampling and luminaires have further pairs, far from those, so that using them moves no other number.
const FIRST_FURTHER_PAIR: u32 = 0x10000u;
const FURTHER_PAIRS_PER_EVENT: u32 = 64u;
// Within those: a luminaire's beam, and then the luminaire and its tile.
const PAIR_BEAM: u32 = 2u;
const PAIR_PANEL: u32 = 3u;
// The last two: whether to search for a caustic, and in which family; and the point on its light.
const PAIR_SEARCH: u32 = 62u;
const PAIR_SOUGHT: u32 = 63u;
// A path's time takes the first of the further pairs, which come before those of its first event.
const PAIR_TIME: u32 = FIRST_FURTHER_PAIR;

// A path's traits are the kind of its ray, the `unlit_by` of the instance that the ray left, and these two.
// It has passed through nothing but clear glass, so what it finds is seen in the picture.
const IS_CLEAR: u32 = 16u;
// It has left a shadow catcher, so its light only measures the shadow there.
const IS_CAUGHT: u32 = 32u;

// Where the light of such a path belongs.
const CAUGHT_LIGHT: u32 = 3u;

// One sample of one pixel, from the camera to its end.
struct Path {
    numbers: PixelSampler,
    sample_number: u32,
    ray: Ray,
    throughput: vec3f,
    // The absorption of the medium that the ray crosses.
    absorption: vec3f,
    // The density with which the ray was scattered, or zero if no light sample could have found it.
    pdf_solid_angle: f32,
    // Undoes refraction's scaling of the throughput, which says nothing about how much a path matters.
    eta_squared: f32,
    // The scattering events so far, and those of them that `SPECULAR_CHAIN` does not count.
    events: u32,
    free_events: u32,
    // The panes that the ray has crossed since a vertex that sampled a light.
    crossings: u32,
    traits: u32,
    // Where the ray left the last vertex that is no pane, and the light tree's outlook there.
    receiver_position: vec3f,
    outlook: Outlook,
    // That vertex, if it resampled the emitters. MIS needs it when the ray hits one.
    resampled: ResampledVertex,
    // The light found after no scattering event, after one, and after more.
    emission: vec3f,
    direct: vec3f,
    indirect: vec3f,
    // What it adds to the pixel's alpha. `matte.wgsl` explains these.
    matte: vec4f,
    // For the light passes: the diffuse share of its first event.
    diffuse_share: vec3f,
    // Its place in the CPU's queue.
    slot: u32,
    // For `effort.wgsl`: how much its pixel's noise matters, or zero until that is known, and into how many branches it may split.
    importance: f32,
    allowance: u32,
    // Whether it comes back to a vertex at which it has split, and whether it has just done so.
    is_branch: bool,
    has_forked: bool,
    // Its bends since a rough vertex, as `caustic_query.wgsl` keeps them. It is zero if it has had no such vertex, or another kind of event since.
    chain: u32,
}

fn path_along(ray: Ray, numbers: PixelSampler, sample: u32) -> Path {
    return Path(
        numbers, sample, ray, vec3(1.0), vec3(0.0), 0.0, 1.0, 0u, 0u, 0u, RAY_CAMERA | IS_CLEAR,
        ray.origin, Outlook(), ResampledVertex(), vec3(0.0), vec3(0.0), vec3(0.0), vec4(0.0), vec3(0.0), 0u,
        0.0, MAX_BRANCHES, false, false, 0u,
    );
}

// All the rays of a path have this time. It depends only on the path's address, so no path holds it.
fn time_of(path: Path) -> f32 {
    return unit_floats(sample_bits(path.numbers, path.sample_number, PAIR_TIME)).x;
}

// The filter of the path's own ray.
fn filter_for(path: Path) -> RayFilter {
    return filter_of_kind(path, false, select(select(0u, RAY_CAMERA, path.events == 0u), path.traits & RAY_KINDS, HAS_ROLES));
}

// The seed holds the kind too, because the CPU's queues have only one word for both.
fn filter_of_kind(path: Path, is_shadow: bool, kind: u32) -> RayFilter {
    let seed = hashed_seed(path.numbers, path.sample_number, 2u * path.events + u32(is_shadow));
    return RayFilter(select(seed, (seed & ~RAY_KINDS) | kind, HAS_ROLES), 0u, kind, time_of(path));
}

// Where light that is found now belongs: 0 for emission, 1 for direct light, 2 for indirect light, or `CAUGHT_LIGHT`.
fn component_of(path: Path) -> u32 {
    let own = min(path.events - select(0u, path.crossings, HAS_PANES), 2u);
    return select(own, CAUGHT_LIGHT, HAS_ALPHA && (path.traits & IS_CAUGHT) != 0u);
}

fn add_to(path: ptr<function, Path>, component: u32, radiance: vec3f, tag: vec4f) {
    if PASS_LAYERS > 0u && component != CAUGHT_LIGHT {
        add_to_passes(3u * PASS_LAYERS * (*path).slot, component > 0u, radiance, tag);
    }
    if component == 0u {
        (*path).emission += radiance;
    } else if component == 1u {
        (*path).direct += radiance;
    } else if HAS_ALPHA && component == CAUGHT_LIGHT {
        (*path).matte += vec4(0.0, 0.0, 0.0, luminance(radiance));
    } else {
        (*path).indirect += radiance;
    }
}

// Adds light that the path's own ray has found.
fn add(path: ptr<function, Path>, radiance: vec3f, group: u32) {
    add_to(path, component_of(*path), radiance, tag_of((*path).diffuse_share, group));
}

// The events that count towards the depth limit.
fn counted_events(path: Path) -> u32 {
    return path.events - select(0u, path.free_events, SPECULAR_CHAIN > 0u);
}

// Whether the integral leaves out the light that surfaces receive from this kind of source.
fn is_dark(kind: u32) -> bool {
    return DARK_KINDS != 0u && ((DARK_KINDS >> (max(kind, LIGHT_DIRECTIONAL) - LIGHT_DIRECTIONAL)) & 1u) != 0u;
}

fn first_further_pair(path: Path) -> u32 {
    return FIRST_FURTHER_PAIR + path.events * FURTHER_PAIRS_PER_EVENT;
}

fn event_bits(path: Path, pair: u32) -> vec2u {
    return sample_bits(path.numbers, path.sample_number, FIRST_EVENT_PAIR + (path.events - 1u) * PAIRS_PER_EVENT + pair);
}

// The seed of a random walk through a coat.
fn walk_seed(path: Path, here: Vertex) -> u32 {
    if !here.bsdf.is_coated {
        return 0u;
    }
    return event_bits(path, PAIR_MATERIAL).y;
}
