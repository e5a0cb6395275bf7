// A path's side of caustics: which of its vertices ask for a search, and which light it leaves to those searches.
#define_import_path ludus::caustic_query
#import ludus::bend::{can_bend, is_polished}
#import ludus::bsdf::{is_specular, transmits}
#import ludus::caustic_seeds::{MAX_BENDS, MAX_SOURCE, is_sought, leaf_around, search_chance}
#import ludus::effort::{fork_of, mean_of}
#import ludus::features::HAS_CAUSTICS
#import ludus::guide_records::Fork
#import ludus::path_state::{PAIR_SEARCH, Path, first_further_pair}
#import ludus::path_vertex::Vertex
#import ludus::random::{PixelSampler, sample_bits, unit_floats}
#import ludus::ray::Hit
#import ludus::surface::{SurfacePoint, surface_at}

// The `chain` of a path that has just left a rough vertex. Its upper half holds the one of a family's name, and its lower half the bits below that.
const UNBENT: u32 = 0x10000u;

// A vertex whose caustic light is wanted.
struct Query {
    // The path as it arrives there, with its throughput divided by the chance of the search.
    arrival: Fork,
    // Zero if light from behind counts too.
    normal: vec3f,
    // The row of the vertex's seeds. It is zero if nothing is wanted.
    leaf: u32,
    // Those of its hit.
    barycentric: vec2f,
    triangle: u32,
    instance: u32,
    numbers: PixelSampler,
    sample_number: u32,
    // The number that chooses a family of seeds.
    u_family: f32,
    // The most events on the way to the light.
    events_left: u32,
}

// The vertex is not specular, and the path has counted its event.
//
// A guide sends many faint paths to a bright caustic, so it may know of a greater `worth` than the throughput shows.
fn query_at(path: Path, here: Vertex, hit: Hit, events_left: u32, worth: f32) -> Query {
    let leaf = leaf_around(here.surface.position);
    let chance = search_chance(leaf, here.surface.position) * min(max(1.25 * mean_of(path.throughput) * path.eta_squared, worth), 1.0);
    let u = unit_floats(sample_bits(path.numbers, path.sample_number, first_further_pair(path) + PAIR_SEARCH));
    if u.x >= chance {
        return Query();
    }
    var arrival = fork_of(path);
    arrival.throughput /= chance;
    let normal = select(here.smooth_normal, vec3(0.0), transmits(here.bsdf));
    return Query(arrival, normal, leaf, hit.barycentric, hit.triangle, hit.instance, path.numbers, path.sample_number, u.y, events_left);
}

fn surface_of(query: Query) -> SurfacePoint {
    return surface_at(Hit(0.0, query.triangle, query.instance, query.barycentric));
}

// A path's `chain` once it has scattered at a vertex, in a direction of the vertex's frame.
fn chain_after(chain: u32, here: Vertex, light: vec3f, pdf_solid_angle: f32, goes_straight: bool) -> u32 {
    if !is_specular(here.bsdf) {
        return select(0u, UNBENT, pdf_solid_angle > 0.0 && !is_polished(here.bsdf));
    }
    let next_bit = chain / UNBENT;
    let longer = chain + next_bit * (UNBENT + u32(light.z * here.view.z < 0.0));
    return select(select(0u, longer, next_bit < (1u << MAX_BENDS) && can_bend(here.bsdf)), chain, goes_straight);
}

fn has_bent(path: Path) -> bool {
    return HAS_CAUSTICS && path.chain > UNBENT;
}

// Whether the light of a source that the path's ray has run into is found by a search instead.
fn is_left_to_search(path: Path, source: u32) -> bool {
    return has_bent(path) && source <= MAX_SOURCE && is_sought((source << (MAX_BENDS + 1u)) | (path.chain / UNBENT) | (path.chain % UNBENT));
}
