// The path tracer: next-event estimation and BSDF sampling, combined by multiple importance sampling.
//
// A path is cut into stages that trace no rays: `start_path`, and then at each hit `shade`, which arrives, connects to
// a light and scatters. A GPU loops over them with `extend_path`. The CPU runs each over a queue of paths.
//
// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 13.4. The only bias is the
// depth limit.
#define_import_path ludus::path
#import ludus::bsdf::{evaluate_bsdf, has_lobes, is_specular, sample_bsdf, transmits}
#import ludus::camera::make_camera_ray
#import ludus::features::{DARK_KINDS, HAS_ENVIRONMENT, HAS_LUMINAIRES, HAS_PANES, HAS_SOURCES, RESAMPLES}
#import ludus::features::{ROULETTE_DEPTH, ROULETTE_GAIN, SAMPLED_LIGHTS_ONLY, SPECULAR_CHAIN, USES_LIGHT_TREE}
#import ludus::frame::{element_sum, is_finite, max_element}
#import ludus::light::{IncidentLight, mesh_light_pdf, sample_incident, select_light, sky_along}
#import ludus::light_tree::{Receiver, SourceChoice, choose_leaf, leaf_pmf_over_area}
#import ludus::lobe::power_heuristic
#import ludus::luminaire::{load_luminaire, sample_luminaire}
#import ludus::material::{emission_at, has_parts, medium_towards, transmittance}
#import ludus::pane::{MAX_PANES, is_pane}
#import ludus::path_log::{log_connection, log_found_light, log_hit, log_miss, log_roulette, log_scattering}
#import ludus::path_log::{log_shadow_ray, log_source, log_vertex}
#import ludus::path_vertex::{Vertex, sides_agree, vertex_at}
#import ludus::random::{PixelSampler, hashed_seed, multiply_high, sample_bits, unit_floats}
#import ludus::ray::{Hit, Ray, RayFilter}
#import ludus::records::{CameraRays, LIGHT_DIRECTIONAL, LIGHT_ENVIRONMENT, LIGHT_MESH, NONE}
#import ludus::resampling::{Resampler, incident_by, make_resampler, resample, resampled_pdf_solid_angle, resamples}
#import ludus::shadow::{arriving_share, optical_fault}
#import ludus::storage::header
#import ludus::surface::{SurfacePoint, ended_at, spawn_ray, spawn_ray_through, surface_at}
#import ludus::tables::{load_light, load_material}
#import ludus::traversal::trace_closest

// Random addresses, in pairs of dimensions. Each decision has its own, so skipping one moves no other.
const PAIR_PIXEL: u32 = 0u;
const PAIR_LENS: u32 = 1u;
const FIRST_EVENT_PAIR: u32 = 2u;
const PAIRS_PER_EVENT: u32 = 5u;
// Within an event: the point on the light; the scattered direction; the source and the lobe; the roulette; and the part
// of a mixed material and the seed of a walk through a coat.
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
    // Where the ray left the last vertex that is no pane, and that vertex's normal as the light tree saw it.
    receiver_position: vec3f,
    receiver_normal: vec3f,
    // That vertex's resampler, if it resampled the emitters. MIS needs it when the ray hits one.
    resampler: Resampler,
    // The light found after no scattering event, after one, and after more.
    emission: vec3f,
    direct: vec3f,
    indirect: vec3f,
}

// Light that reaches the camera, unless something lies on the shadow ray.
struct Connection {
    radiance: vec3f,
    shadow_ray: Ray,
}

fn start_path(camera: CameraRays, pixel: vec2u, numbers: PixelSampler, sample: u32) -> Path {
    var u_lens = vec2(0.0);
    if camera.lens_radius > 0.0 {
        u_lens = unit_floats(sample_bits(numbers, sample, PAIR_LENS));
    }
    let ray = make_camera_ray(camera, pixel, unit_floats(sample_bits(numbers, sample, PAIR_PIXEL)), u_lens);
    return path_along(ray, numbers, sample);
}

fn path_along(ray: Ray, numbers: PixelSampler, sample: u32) -> Path {
    return Path(numbers, sample, ray, vec3(1.0), vec3(0.0), 0.0, 1.0, 0u, 0u, 0u, ray.origin, vec3(0.0), Resampler(), vec3(0.0), vec3(0.0), vec3(0.0));
}

// Follows the ray to its hit and scatters there. Returns whether the path goes on.
fn extend_path(path: ptr<function, Path>, depth: u32) -> bool {
    var connection = Connection();
    let goes_on = shade(path, trace_closest((*path).ray, filter_for(*path, false)), depth, &connection);
    // The shadow ray waits until the vertex is done with, so that the walk need not hold it in registers.
    add_if_visible(path, connection);
    return goes_on;
}

// Takes what the path's ray has found, and makes the next ray. Returns whether the path goes on. The caller traces the
// connection's shadow ray.
fn shade(path: ptr<function, Path>, hit: Hit, depth: u32, connection: ptr<function, Connection>) -> bool {
    let ray = (*path).ray;
    (*path).throughput *= transmittance((*path).absorption, hit.t);
    if hit.triangle == NONE {
        log_miss();
        if HAS_ENVIRONMENT {
            let sky = sky_along(ray.direction);
            add_found_light(path, LIGHT_ENVIRONMENT, sky.radiance, sky.pdf_solid_angle);
        }
        return false;
    }
    let surface = surface_at(hit);
    log_hit(surface, hit.t, (*path).throughput);
    let emitted = emission_at(surface, -ray.direction);
    if any(emitted != vec3(0.0)) {
        add_found_light(path, LIGHT_MESH, emitted, emitter_pdf(*path, surface));
    }
    let may_be_free = SPECULAR_CHAIN > 0u && (*path).events == (*path).free_events && (*path).free_events < SPECULAR_CHAIN;
    // Past the depth limit, the ray goes on only through panes, to the light that a shadow ray would have reached.
    let is_past_depth = counted_events(*path) >= depth && !may_be_free;
    let may_cross = HAS_PANES && (*path).pdf_solid_angle > 0.0 && (*path).crossings < MAX_PANES;
    if is_past_depth && !may_cross {
        return false;
    }
    (*path).events++;
    var u_part = 0.0;
    if has_parts(load_material(surface.material)) {
        u_part = unit_floats(event_bits(*path, PAIR_MATERIAL)).x;
    }
    let here = vertex_at(surface, -ray.direction, u_part);
    if HAS_PANES && is_past_depth && !is_pane(here.bsdf) {
        return false;
    }
    log_vertex(here);
    let before = *path;
    (*path).crossings = 0u;
    (*path).resampler = Resampler();
    if may_be_free && is_specular(here.bsdf) {
        (*path).free_events++;
    } else if SPECULAR_CHAIN > 0u && depth == 0u {
        return false;
    } else if !is_specular(here.bsdf) {
        if HAS_LUMINAIRES && header.luminaire_count > 0u {
            add_luminaire(path, here);
        }
        if HAS_SOURCES {
            *connection = connect_to_light(path, here);
        }
    }
    var goes_on = scatter(path, here) && survives_roulette(path);
    // A ray that went straight through a pane is weighed as if it still came from the vertex before.
    if may_cross && is_pane(here.bsdf) && all((*path).ray.direction == ray.direction) {
        (*path).pdf_solid_angle = before.pdf_solid_angle;
        (*path).receiver_position = before.receiver_position;
        (*path).resampler = before.resampler;
        (*path).crossings = before.crossings + 1u;
    } else if HAS_PANES && is_past_depth {
        goes_on = false;
    }
    return goes_on;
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

// Whether the path's numbers are finite, and none of its optical connections has failed.
fn path_is_sound(path: Path) -> bool {
    return optical_fault() == 0u && is_finite(element_sum(path.emission + path.direct + path.indirect + path.throughput + path.ray.direction));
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

// The density with which the last vertex's light sample would have found the emitter that the ray has hit.
fn emitter_pdf(path: Path, surface: SurfacePoint) -> f32 {
    let origin = select(path.ray.origin, path.receiver_position, HAS_PANES);
    var pdf_area = load_material(surface.material).pmf_over_area;
    if USES_LIGHT_TREE {
        pdf_area = leaf_pmf_over_area(Receiver(origin, path.receiver_normal), surface.at);
    } else if RESAMPLES && resamples(path.resampler) && pdf_area > 0.0 {
        return resampled_pdf_solid_angle(path.resampler, surface.triangle, path.ray.direction);
    }
    return mesh_light_pdf(pdf_area, origin, surface, path.ray.direction);
}

fn choose_source(path: ptr<function, Path>, here: Vertex) -> SourceChoice {
    let bits = event_bits(*path, PAIR_INCIDENT);
    if USES_LIGHT_TREE {
        (*path).receiver_normal = select(here.frame[2], vec3(0.0), transmits(here.bsdf));
        return choose_leaf(Receiver(here.surface.position, (*path).receiver_normal), bits);
    }
    let choice = select_light(event_bits(*path, PAIR_CHOICES).x);
    return SourceChoice(choice.index, choice.pmf, bits);
}

fn filter_for(path: Path, is_shadow: bool) -> RayFilter {
    return RayFilter(hashed_seed(path.numbers, path.sample_number, 2u * path.events + u32(is_shadow)), 0u, !is_shadow && path.events == 0u);
}

// Where light that is found now belongs: 0 for emission, 1 for direct light and 2 for indirect light.
fn component_of(path: Path) -> u32 {
    return min(path.events - select(0u, path.crossings, HAS_PANES), 2u);
}

fn add(path: ptr<function, Path>, radiance: vec3f) {
    if component_of(*path) == 0u {
        (*path).emission += radiance;
    } else if component_of(*path) == 1u {
        (*path).direct += radiance;
    } else {
        (*path).indirect += radiance;
    }
}

// Adds light that the ray ran into, and that a light sample would have found with the density `light_pdf`.
fn add_found_light(path: ptr<function, Path>, kind: u32, radiance: vec3f, light_pdf: f32) {
    if (SAMPLED_LIGHTS_ONLY || is_dark(kind)) && counted_events(*path) > 0u {
        return;
    }
    let mis_weight = power_heuristic((*path).pdf_solid_angle, light_pdf);
    let added = (*path).throughput * (radiance * mis_weight);
    log_found_light(radiance, vec2(light_pdf, (*path).pdf_solid_angle), mis_weight, added);
    add(path, added);
}

fn add_if_visible(path: ptr<function, Path>, connection: Connection) {
    if any(connection.radiance != vec3(0.0)) {
        let share = arriving_share(connection.shadow_ray, filter_for(*path, true));
        log_shadow_ray(share, connection.radiance);
        if any(share != vec3(0.0)) {
            add(path, share * connection.radiance);
        }
    }
}

// Next-event estimation, with one sample of one source. A resampled emitter gets two, which are traced and added here.
fn connect_to_light(path: ptr<function, Path>, here: Vertex) -> Connection {
    let choice = choose_source(path, here);
    if RESAMPLES {
        let address = vec2((*path).sample_number, first_further_pair(*path));
        (*path).resampler = make_resampler(here.surface, here.frame, here.view, here.bsdf, (*path).numbers, address);
    }
    if choice.pmf == 0.0 || is_dark(load_light(choice.source).kind) {
        return Connection();
    } else if RESAMPLES && resamples((*path).resampler) && load_light(choice.source).kind == LIGHT_MESH {
        let chosen = resample((*path).resampler);
        for (var technique = 0u; technique < 2u; technique++) {
            add_if_visible(path, connect(*path, here, header.emitter_share, incident_by((*path).resampler, chosen, technique)));
        }
        return Connection();
    }
    log_source(choice.source);
    return connect(*path, here, choice.pmf, sample_incident(choice.source, here.surface.position, choice.bits));
}

// Luminaires are no part of the catalog of sources, so one of them gets a sample of its own.
fn add_luminaire(path: ptr<function, Path>, here: Vertex) {
    let choices = sample_bits((*path).numbers, (*path).sample_number, first_further_pair(*path) + PAIR_PANEL);
    let u = unit_floats(sample_bits((*path).numbers, (*path).sample_number, first_further_pair(*path) + PAIR_BEAM));
    let luminaire = load_luminaire(multiply_high(choices.x, header.luminaire_count));
    let incident = sample_luminaire(luminaire, here.surface.position, u, unit_floats(choices).y);
    log_source(NONE);
    add_if_visible(path, connect(*path, here, 1.0 / f32(header.luminaire_count), incident));
}

// Weighs a sample of a source that had the chance `pmf`.
fn connect(path: Path, here: Vertex, pmf: f32, incident: IncidentLight) -> Connection {
    let light = incident.direction * here.frame;
    let scattered = evaluate_bsdf(here.bsdf, here.view, light, walk_seed(path, here));
    let radiance = scattered.value * incident.weight;
    let pdfs = vec2(pmf * incident.pdf_solid_angle, scattered.pdf_solid_angle);
    let mis_weight = select(power_heuristic(pdfs.x, pdfs.y), 1.0, SAMPLED_LIGHTS_ONLY);
    log_connection(pmf, incident.direction, scattered.value, pdfs, mis_weight);
    if all(radiance == vec3(0.0)) || !sides_agree(here, light, incident.direction) {
        return Connection();
    }
    var shadow_ray = spawn_ray(here.surface, incident.direction);
    if incident.has_endpoint {
        shadow_ray = ended_at(shadow_ray, incident.endpoint);
    }
    let medium = medium_towards(here.surface, incident.direction, path.absorption);
    let passed = transmittance(medium, shadow_ray.t_max * length(shadow_ray.direction));
    return Connection(path.throughput * (radiance * passed * (mis_weight / pmf)), shadow_ray);
}

// Replaces the ray with a scattered one. Returns whether that carries any light.
fn scatter(path: ptr<function, Path>, here: Vertex) -> bool {
    var u_lobe = 0.0;
    if has_lobes(here.bsdf) {
        u_lobe = unit_floats(event_bits(*path, PAIR_CHOICES)).y;
    }
    let u = unit_floats(event_bits(*path, PAIR_BSDF));
    let drawn = sample_bsdf(here.bsdf, here.view, u, u_lobe, walk_seed(*path, here));
    let goes_straight = drawn.light.z < 0.0 && is_pane(here.bsdf);
    if goes_straight {
        (*path).ray = spawn_ray_through(here.surface, (*path).ray.direction);
    } else {
        (*path).ray = spawn_ray(here.surface, normalize(here.frame * drawn.light));
    }
    let direction = (*path).ray.direction;
    log_scattering(direction, drawn);
    (*path).receiver_position = (*path).ray.origin;
    (*path).absorption = medium_towards(here.surface, direction, (*path).absorption);
    (*path).throughput *= drawn.weight;
    (*path).pdf_solid_angle = drawn.pdf_solid_angle;
    (*path).eta_squared *= drawn.eta * drawn.eta;
    return any((*path).throughput != vec3(0.0)) && (goes_straight || sides_agree(here, drawn.light, direction));
}

// Ends dim paths at random, and brightens the survivors to match.
//
// Arvo and Kirk 1990, "Particle Transport and Image Synthesis".
fn survives_roulette(path: ptr<function, Path>) -> bool {
    let chance = max_element((*path).throughput) * (*path).eta_squared * ROULETTE_GAIN;
    if (*path).events < ROULETTE_DEPTH || chance >= 1.0 {
        return true;
    }
    let survives = unit_floats(event_bits(*path, PAIR_ROULETTE)).x < chance;
    log_roulette(chance, survives);
    if survives {
        (*path).throughput /= chance;
    }
    return survives;
}
