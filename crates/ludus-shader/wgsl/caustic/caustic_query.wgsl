// A path's side of caustics: which of its vertices ask for a search, and which light it leaves to those searches.
#define_import_path ludus::caustic_query
#import ludus::bend::can_bend
#import ludus::bsdf::{is_specular, transmits}
#import ludus::caustic_seeds::{MAX_BENDS, has_sought_caustics, leaf_around, search_chance}
#import ludus::effort::{fork_of, mean_of}
#import ludus::features::HAS_CAUSTICS
#import ludus::guide_records::Fork
#import ludus::path_state::{PAIR_SEARCH, Path, first_further_pair}
#import ludus::path_vertex::Vertex
#import ludus::random::{PixelSampler, sample_bits, unit_floats}
#import ludus::ray::Hit
#import ludus::surface::{SurfacePoint, surface_at}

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
fn query_at(path: Path, here: Vertex, hit: Hit, events_left: u32) -> Query {
    let leaf = leaf_around(here.surface.position);
    let chance = search_chance(leaf, here.surface.position) * min(1.25 * mean_of(path.throughput) * path.eta_squared, 1.0);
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

// A path's `chain` once it has scattered at a vertex.
fn chain_after(chain: u32, here: Vertex, pdf_solid_angle: f32, goes_straight: bool) -> u32 {
    if !is_specular(here.bsdf) {
        return u32(pdf_solid_angle > 0.0);
    }
    return select(select(0u, chain + 1u, chain > 0u && can_bend(here.bsdf)), chain, goes_straight);
}

// Whether the light of a source that the path's ray has run into is found by a search instead.
fn is_left_to_search(path: Path, source: u32) -> bool {
    return HAS_CAUSTICS && path.chain > 1u && path.chain <= MAX_BENDS + 1u && has_sought_caustics(source);
}
