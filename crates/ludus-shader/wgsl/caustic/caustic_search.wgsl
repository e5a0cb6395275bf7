// Finds a chain of bends that leads from a vertex to a small light, in steps that trace no rays.
//
// From a seed, Newton's method turns the chain's first ray until its last one points at the light. A vertex may have many such
// chains, and the chance of finding this one is unknown. So further seeds are tried until one finds it again: their number is an
// unbiased estimate of one over that chance. That is Zeltner, Georgiev and Jakob 2020, "Specular Manifold Sampling for Rendering
// High-Frequency Caustics and Glints", section 4.2. We shoot from the receiver, so the only unknowns are two angles.
//
// Where there are many chains, that takes as many trials. So after a few, or at once, the rest of the estimate comes from an ellipse
// of directions about the chain: the first seed counts only if it lay within that, and further ones are drawn from it, as in Qin et
// al. 2015, "Unbiased Photon Gathering for Light Transport Simulation".
//
// A chain's light grows without bound towards a focus. There a sun with a size looks large, so the first seed often hits it with no
// step at all. Such a hit is a second kind of sample, and multiple importance sampling joins the two.
#define_import_path ludus::caustic_search
#import ludus::absorption::transmittance
#import ludus::caustic_query::{Query, surface_of}
#import ludus::caustic_seeds::{Family, MAX_BENDS, aim_pdfs, draw_aim, draw_family}
#import ludus::chain::{Chain, Miss, chain_from, follow, miss_of}
#import ludus::connection::Connection
#import ludus::effort::return_to
#import ludus::features::{HAS_ALPHA, HAS_LOBE_PASSES, HAS_ROLES, HAS_SUNS}
#import ludus::frame::{element_sum, frame_from_normal, is_finite}
#import ludus::light::{range_window, sample_incident}
#import ludus::matte::{catcher_bsdf, is_at_catcher}
#import ludus::passes::{diffuse_share, tag_of}
#import ludus::path::vertex_of_event
#import ludus::path_log::log_caustic
#import ludus::path_state::{CAUGHT_LIGHT, FIRST_FURTHER_PAIR, FURTHER_PAIRS_PER_EVENT, IS_CAUGHT, PAIR_SOUGHT, Path, add_to, path_along, walk_seed}
#import ludus::path_vertex::evaluate_towards
#import ludus::random::{hashed_seed, mix_bits, next_pair, sample_bits}
#import ludus::ray::{Hit, RAY_CATCHER, RAY_DIFFUSE, RAY_GLOSSY, RAY_KINDS, Ray, RayFilter}
#import ludus::records::{Light, NONE}
#import ludus::shadow::arriving_share
#import ludus::sun::{sun_holds, sun_pdf}
#import ludus::surface::ended_at
#import ludus::tables::{load_light, load_placement}
#import ludus::traversal::trace_closest
#import ludus::visibility::finds
#import ludus::warp::{PI, sample_uniform_disk}

// Hardly any search needs this many.
const MAX_SEARCH_RAYS: u32 = 512u;
// How often a chain is traced for one seed, and how many of those steps may fail.
const MAX_TRIES: u32 = 10u;
const MAX_SETBACKS: u32 = 2u;
// A chain has arrived once both its error and Newton's next step are below this many radians. Where rounding allows no such
// precision, as for a small glass far from the origin, the tolerance grows up to the second.
const TOLERANCE: f32 = 3e-4;
const MAX_TOLERANCE: f32 = 0.05;
// About how often Newton's method finds a given chain.
const FINDING_CHANCE: f32 = 0.25;
// The rays of a chain's ellipse miss the light by up to about this many radians.
const ELLIPSE_ERROR: f32 = 0.25;
// The trials with any seed, for a chain that most seeds seem to lead to.
const OPEN_TRIALS: u32 = 4u;

// Newton's method, from one seed.
struct Descent {
    start: vec3f,
    setbacks: u32,
    // The first ray's best direction so far, the error that it leaves, and the step from it that is being tried.
    aim: vec3f,
    error: f32,
    step: vec3f,
    tries: u32,
}

// The chain that the first seed has led to.
struct Solution {
    aim: vec3f,
    // The determinant of its derivative. Its sign tells apart the two chains that meet at the bright edge of a caustic.
    spreading: f32,
    // The irradiance that it brings to a surface that faces it, unless something lies on its last ray.
    light: vec3f,
    shadow_ray: Ray,
    // The axes of its ellipse, and what each trial within that counts for.
    ellipse: mat2x3f,
    ellipse_credit: f32,
    open_trials: u32,
    // How many seeds have been tried since, and what they count for. The first is zero until there is a solution.
    trials: u32,
    credit: f32,
}

struct Search {
    query: Query,
    family: Family,
    // As `miss_of` takes it.
    goal: vec4f,
    seed: u32,
    state: u32,
    rays: u32,
    chain: Chain,
    descent: Descent,
    solution: Solution,
}

fn source_of(search: Search) -> u32 {
    return search.family.name >> (MAX_BENDS + 1u);
}

// The random numbers of the point on the light.
fn light_bits(query: Query) -> vec2u {
    return sample_bits(query.numbers, query.sample_number, FIRST_FURTHER_PAIR + (query.arrival.events + 1u) * FURTHER_PAIRS_PER_EVENT + PAIR_SOUGHT);
}

// Partial coverage is decided once for all the tries of a search, so that they see one scene.
fn search_filter(search: Search) -> RayFilter {
    let first_kind = RAY_DIFFUSE | select(0u, RAY_CATCHER, is_at_catcher(search.query.arrival.traits));
    let kind = select(0u, select(RAY_GLOSSY, first_kind, search.chain.events == 0u), HAS_ROLES);
    return RayFilter((mix_bits(search.seed + search.chain.events) & ~RAY_KINDS) | kind, 0u, kind, 0.0);
}

// Returns whether the search has a ray to trace, here and below.
fn start_search(search: ptr<function, Search>, query: Query) -> bool {
    *search = Search();
    (*search).query = query;
    (*search).family = draw_family(query.leaf, query.u_family);
    (*search).seed = hashed_seed(query.numbers, query.sample_number, 0x40000000u + query.arrival.events);
    (*search).state = ~(*search).seed;
    let incident = sample_incident(source_of(*search), surface_of(query).position, light_bits(query));
    (*search).goal = select(vec4(incident.direction, 0.0), vec4(incident.endpoint, 1.0), incident.has_endpoint);
    let bends = ((*search).family.name & ((2u << MAX_BENDS) - 1u)) >> min(query.events_left, MAX_BENDS);
    return bends <= 1u && start_try(search, true);
}

// Starts the chain anew: from a new seed, or else a step further down.
fn start_try(search: ptr<function, Search>, takes_seed: bool) -> bool {
    let query = (*search).query;
    let surface = surface_of(query);
    if takes_seed {
        var state = (*search).state;
        let known = (*search).solution;
        var start = vec3(0.0);
        if known.trials > known.open_trials {
            start = normalize(known.aim + known.ellipse * sample_uniform_disk(next_pair(&state)));
        } else {
            start = draw_aim((*search).family, surface.position, &state);
        }
        (*search).descent = Descent(start, 0u, start, 1e30, vec3(0.0), 0u);
        (*search).state = state;
    }
    let aim = normalize((*search).descent.aim + (*search).descent.step);
    (*search).chain = chain_from(surface, aim, (*search).family.name & ((2u << MAX_BENDS) - 1u), query.arrival.absorption);
    // A ray that no light can come along hits nothing.
    (*search).chain.ray.t_max *= f32(dot(aim, query.normal) >= 0.0);
    return true;
}

// The share of a sun's light that one kind of sample stands for, over its density in units of the sun's.
fn shared_weight(sun: Light, spreading: f32, aim_pdf: f32, is_hit: bool) -> f32 {
    let pdfs = vec2(aim_pdf / sun_pdf(sun), FINDING_CHANCE * spreading);
    return select(FINDING_CHANCE * pdfs.y, pdfs.x, is_hit) / dot(pdfs, pdfs);
}

// `traced` is the first ray of the chain that has arrived, or else of the one that `is_hit` on a sun.
fn solution_of(search: Search, traced: vec3f, miss: Miss, is_hit: bool) -> Solution {
    let chain = search.chain;
    let light = load_light(source_of(search));
    var solution = Solution();
    solution.aim = select(normalize(traced + miss.step), traced, is_hit);
    solution.spreading = miss.spreading;
    let incident = sample_incident(source_of(search), chain.ray.origin, light_bits(search.query));
    solution.shadow_ray = Ray(chain.ray.origin, select(incident.direction, chain.ray.direction, is_hit), chain.ray.t_max);
    if incident.has_endpoint {
        solution.shadow_ray = ended_at(solution.shadow_ray, incident.endpoint);
    }
    let last_span = solution.shadow_ray.t_max * length(solution.shadow_ray.direction);
    let start = search.descent.start;
    let pdfs = aim_pdfs(search.family, surface_of(search.query).position, solution.aim, start);
    var gain = 1.0 / abs(miss.spreading);
    if HAS_SUNS && light.spread > 0.0 {
        gain = shared_weight(light, abs(miss.spreading), pdfs.x, is_hit);
    } else if light.range > 0.0 && incident.has_endpoint {
        let whole_span = chain.span + last_span;
        gain *= range_window(whole_span * whole_span, light.range) / max(range_window(last_span * last_span, light.range), 1e-20);
    }
    // As for a scattered ray, it is the last bend that a linked light must shine on.
    if !HAS_ROLES || finds(RAY_GLOSSY | load_placement(chain.instance).unlit_by, light.role) {
        solution.light = chain.weight * transmittance(chain.absorption, last_span) * incident.weight * gain;
    }

    let squares = vec3(dot(miss.slopes[0], miss.slopes[0]), dot(miss.slopes[1], miss.slopes[1]), dot(miss.slopes[0], miss.slopes[1]));
    let metric = squares / (ELLIPSE_ERROR * ELLIPSE_ERROR);
    let is_easy = pdfs.x * PI > 0.25 * (sqrt(max(metric.x * metric.y - metric.z * metric.z, 0.0)) + 0.25 * (metric.x + metric.y));
    solution.open_trials = select(0u, OPEN_TRIALS, is_easy);
    // At the edge of a caustic the ellipse would be endless, so it is kept to a width that holds about a tenth of the seeds.
    let narrowness = max(10.0 * PI * pdfs.x, 10.0);
    let first = sqrt(metric.x + narrowness);
    let shear = metric.z / first;
    let second = sqrt(max(metric.y - shear * shear, 0.0) + narrowness);
    let frame = frame_from_normal(traced);
    solution.ellipse = mat2x3(frame[0] / first, (frame[1] - frame[0] * (shear / first)) / second);
    let cosine = dot(start, solution.aim);
    let offset = ((start / cosine - solution.aim) * frame).xy;
    if cosine > 0.0 && length(vec2(first * offset.x + shear * offset.y, second * offset.y)) < 1.0 {
        solution.ellipse_credit = first * second / (PI * cosine * cosine * cosine * pdfs.y);
    }
    return solution;
}

// Takes what the search's ray has found.
fn step_search(search: ptr<function, Search>, hit: Hit) -> bool {
    (*search).rays++;
    if (*search).rays >= MAX_SEARCH_RAYS {
        return false;
    }
    var chain = (*search).chain;
    let is_sound = hit.triangle != NONE && chain.events < (*search).query.events_left && follow(&chain, hit, (*search).seed);
    (*search).chain = chain;
    if is_sound && chain.bends > 1u {
        return true;
    }
    var descent = (*search).descent;
    let aim = normalize(descent.aim + descent.step);
    let miss = miss_of(chain, aim, (*search).goal);
    let stride = length(miss.step);
    let improves = is_sound && miss.error < descent.error && stride < 1e6;
    let known = (*search).solution;
    let steepness = length(vec4(miss.slopes[0], miss.slopes[1]));
    let tolerance = min(TOLERANCE + 2.0 * chain.blur * max(steepness, 1.0), MAX_TOLERANCE);
    let gap = normalize(aim + miss.step) - known.aim;
    let is_near = max(length(gap), length(miss.slopes * (gap * frame_from_normal(aim)).xy)) < 4.0 * tolerance + 1e-6 * steepness;
    if known.trials > 0u && improves && miss.error < 30.0 * tolerance && miss.spreading * known.spreading > 0.0 && is_near {
        return false;
    }
    // Half of the first seeds that hit a sun count as such, and the others go on.
    var is_hit = false;
    if HAS_SUNS && is_sound && known.trials == 0u && descent.tries == 0u {
        let sun = load_light(source_of(*search));
        if sun.spread > 0.0 && sun_holds(sun, chain.ray.direction) {
            (*search).family.chance *= 0.5;
            is_hit = mix_bits((*search).state) < 0x80000000u;
        }
    }
    let has_arrived = improves && miss.error < tolerance && stride < tolerance;
    let gives_up = descent.tries + 1u >= MAX_TRIES || (!improves && (descent.tries == 0u || descent.setbacks == MAX_SETBACKS));
    if (has_arrived && known.trials == 0u) || is_hit {
        (*search).solution = solution_of(*search, aim, miss, is_hit);
    }
    if is_hit {
        (*search).solution.credit = 1.0;
        return false;
    }
    if improves {
        descent = Descent(descent.start, descent.setbacks, aim, miss.error, miss.step * min(0.5 / stride, 1.0), descent.tries);
    } else {
        descent.step *= 0.35;
        descent.setbacks++;
    }
    descent.tries++;
    (*search).descent = descent;
    if has_arrived || gives_up {
        (*search).solution.trials++;
        let solution = (*search).solution;
        let credit = select(1.0, solution.ellipse_credit, solution.trials > solution.open_trials);
        if all(solution.light == vec3(0.0)) || credit == 0.0 {
            return false;
        }
        (*search).solution.credit += credit;
    }
    return start_try(search, has_arrived || gives_up);
}

// Where the light of a search belongs.
fn component_found(search: Search) -> u32 {
    return select(2u, CAUGHT_LIGHT, HAS_ALPHA && (search.query.arrival.traits & IS_CAUGHT) != 0u);
}

// The light of a search that has ended.
fn connection_found(search: Search) -> Connection {
    let found = search.solution;
    if found.credit == 0.0 {
        return Connection();
    }
    var path = path_along(Ray(), search.query.numbers, search.query.sample_number);
    return_to(&path, search.query.arrival);
    path.events++;
    var here = vertex_of_event(path, surface_of(search.query));
    if is_at_catcher(path.traits) {
        here.bsdf = catcher_bsdf();
    }
    let scattered = evaluate_towards(here, found.aim, walk_seed(path, here)).value;
    let radiance = path.throughput * scattered * found.light * (found.credit / search.family.chance);
    if HAS_LOBE_PASSES && path.events == 1u {
        path.diffuse_share = diffuse_share(here, found.aim * here.frame, scattered);
    }
    let tag = tag_of(path.diffuse_share, load_light(source_of(search)).group);
    return Connection(select(vec3(0.0), radiance, is_finite(element_sum(radiance))), found.shadow_ray, RAY_GLOSSY, tag);
}

// The filter of that connection's shadow ray.
fn last_filter(search: Search) -> RayFilter {
    let kind = select(0u, RAY_GLOSSY, HAS_ROLES);
    return RayFilter((search.seed & ~RAY_KINDS) | kind, 0u, kind, 0.0);
}

// Takes a whole search, with its rays, and adds its light to a path.
fn add_caustic(path: ptr<function, Path>, query: Query) {
    var search = Search();
    var goes_on = start_search(&search, query);
    while goes_on {
        goes_on = step_search(&search, trace_closest(search.chain.ray, search_filter(search)));
    }
    let connection = connection_found(search);
    if any(connection.radiance != vec3(0.0)) {
        let added = connection.radiance * arriving_share(connection.shadow_ray, last_filter(search));
        log_caustic(source_of(search), search.solution.aim, search.solution.trials, added);
        add_to(path, component_found(search), added, connection.tag);
    }
}
