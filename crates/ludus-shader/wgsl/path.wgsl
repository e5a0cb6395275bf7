// The path tracer: next-event estimation and BSDF sampling under multiple importance sampling. Twin of `path.rs`.
#define_import_path ludus::path
#import ludus::bsdf::{Bsdf, evaluate_bsdf, is_specular, sample_bsdf, transmits, with_clearcoat_normal}
#import ludus::camera::make_camera_ray
#import ludus::features::{CLIPS_NORMALS, DARK_KINDS, HAS_ENVIRONMENT, HAS_LUMINAIRES, HAS_PANES, HAS_SOURCES}
#import ludus::features::{ROULETTE_DEPTH, ROULETTE_GAIN, SAMPLED_LIGHTS_ONLY, SPECULAR_CHAIN, USES_LIGHT_TREE}
#import ludus::frame::{clip_frame, element_sum, is_finite, max_element}
#import ludus::light::{IncidentLight, mesh_light_pdf, sample_incident, select_light, sky_along}
#import ludus::light_tree::{Receiver, SourceChoice, choose_leaf, leaf_pmf_over_area}
#import ludus::lobe::{is_kind, power_heuristic}
#import ludus::luminaire::{load_luminaire, sample_luminaire}
#import ludus::material::{bsdf_at, choose_part, emission_at, medium_towards, transmittance}
#import ludus::pane::{MAX_PANES, is_pane}
#import ludus::program::material_at
#import ludus::random::{PixelSampler, hashed_seed, multiply_high, sample_bits, unit_floats}
#import ludus::ray::{Ray, RayFilter}
#import ludus::records::{CameraRays, LIGHT_DIRECTIONAL, LIGHT_ENVIRONMENT, LIGHT_MESH, NONE, SURFACE_FINISHED}
#import ludus::relief::{clearcoat_normal, shading_frame}
#import ludus::resampling::{Resampler, incident_by, make_resampler, resample, resampled_pdf_solid_angle, resamples}
#import ludus::shading_view::shading_view
#import ludus::shadow::{arriving_share, optical_fault}
#import ludus::storage::header
#import ludus::surface::{SurfacePoint, ended_at, spawn_ray, spawn_ray_through, surface_at}
#import ludus::tables::{load_light, load_material}
#import ludus::traversal::trace_closest

const PAIR_PIXEL: u32 = 0u;
const PAIR_LENS: u32 = 1u;
const FIRST_EVENT_PAIR: u32 = 2u;
const PAIRS_PER_EVENT: u32 = 5u;
const PAIR_INCIDENT: u32 = 0u;
const PAIR_BSDF: u32 = 1u;
const PAIR_CHOICES: u32 = 2u;
const PAIR_ROULETTE: u32 = 3u;
const PAIR_MATERIAL: u32 = 4u;
const FIRST_FURTHER_PAIR: u32 = 0x10000u;
const FURTHER_PAIRS_PER_EVENT: u32 = 64u;
const PAIR_BEAM: u32 = 2u;
const PAIR_PANEL: u32 = 3u;

struct Path {
    numbers: PixelSampler,
    sample_number: u32,
    ray: Ray,
    throughput: vec3f,
    absorption: vec3f,
    pdf_solid_angle: f32,
    eta_squared: f32,
    events: u32,
    free_events: u32,
    crossings: u32,
    // Of the last vertex, which is no pane.
    receiver_position: vec3f,
    receiver_normal: vec3f,
    resampler: Resampler,
    emission: vec3f,
    direct: vec3f,
    indirect: vec3f,
}

struct Vertex {
    surface: SurfacePoint,
    smooth_normal: vec3f,
    frame: mat3x3f,
    view: vec3f,
    bsdf: Bsdf,
}

fn start_path(camera: CameraRays, pixel: vec2u, numbers: PixelSampler, sample: u32) -> Path {
    var u_lens = vec2(0.0);
    if camera.lens_radius > 0.0 {
        u_lens = unit_floats(sample_bits(numbers, sample, PAIR_LENS));
    }
    let ray = make_camera_ray(camera, pixel, unit_floats(sample_bits(numbers, sample, PAIR_PIXEL)), u_lens);
    return Path(numbers, sample, ray, vec3(1.0), vec3(0.0), 0.0, 1.0, 0u, 0u, 0u, ray.origin, vec3(0.0), Resampler(), vec3(0.0), vec3(0.0), vec3(0.0));
}

// Follows the ray to its hit and scatters there. Returns whether the path goes on.
fn extend_path(path: ptr<function, Path>, depth: u32) -> bool {
    let ray = (*path).ray;
    let hit = trace_closest(ray, filter_for(*path, false));
    (*path).throughput *= transmittance((*path).absorption, hit.t);
    if hit.triangle == NONE {
        if HAS_ENVIRONMENT {
            let sky = sky_along(ray.direction);
            add_found_light(path, LIGHT_ENVIRONMENT, sky.radiance, sky.pdf_solid_angle);
        }
        return false;
    }
    let surface = surface_at(hit);
    let emitted = emission_at(surface, -ray.direction);
    if any(emitted != vec3(0.0)) {
        add_found_light(path, LIGHT_MESH, emitted, emitter_pdf(*path, surface));
    }
    let may_be_free = SPECULAR_CHAIN > 0u && (*path).events == (*path).free_events && (*path).free_events < SPECULAR_CHAIN;
    let is_past_depth = counted_events(*path) >= depth && !may_be_free;
    let may_cross = HAS_PANES && (*path).pdf_solid_angle > 0.0 && (*path).crossings < MAX_PANES;
    if is_past_depth && !may_cross {
        return false;
    }
    (*path).events++;
    let here = vertex_at(surface, -ray.direction, unit_floats(event_bits(*path, PAIR_MATERIAL)).x);
    if HAS_PANES && is_past_depth && !is_pane(here.bsdf) {
        return false;
    }
    let before = *path;
    var connection = Connection();
    (*path).crossings = 0u;
    (*path).resampler = Resampler();
    if may_be_free && is_specular(here.bsdf) {
        (*path).free_events++;
    } else if SPECULAR_CHAIN > 0u && depth == 0u {
        return false;
    } else if !is_specular(here.bsdf) {
        if HAS_SOURCES {
            connection = connect_to_light(path, here);
        }
        if HAS_LUMINAIRES && header.luminaire_count > 0u {
            add_luminaire(path, here);
        }
    }
    var goes_on = scatter(path, here) && survives_roulette(path);
    if may_cross && is_pane(here.bsdf) && all((*path).ray.direction == ray.direction) {
        (*path).pdf_solid_angle = before.pdf_solid_angle;
        (*path).receiver_position = before.receiver_position;
        (*path).resampler = before.resampler;
        (*path).crossings = before.crossings + 1u;
    } else if HAS_PANES && is_past_depth {
        goes_on = false;
    }
    // The shadow ray waits until the vertex is done with, so that the walk need not hold it in registers.
    add_if_visible(path, connection);
    return goes_on;
}

fn counted_events(path: Path) -> u32 {
    return path.events - select(0u, path.free_events, SPECULAR_CHAIN > 0u);
}

fn is_dark(kind: u32) -> bool {
    return DARK_KINDS != 0u && ((DARK_KINDS >> (max(kind, LIGHT_DIRECTIONAL) - LIGHT_DIRECTIONAL)) & 1u) != 0u;
}

fn first_further_pair(path: Path) -> u32 {
    return FIRST_FURTHER_PAIR + path.events * FURTHER_PAIRS_PER_EVENT;
}

fn path_is_sound(path: Path) -> bool {
    return optical_fault() == 0u && is_finite(element_sum(path.emission + path.direct + path.indirect + path.throughput + path.ray.direction));
}

fn event_bits(path: Path, pair: u32) -> vec2u {
    return sample_bits(path.numbers, path.sample_number, FIRST_EVENT_PAIR + (path.events - 1u) * PAIRS_PER_EVENT + pair);
}

fn emitter_pdf(path: Path, surface: SurfacePoint) -> f32 {
    let origin = select(path.ray.origin, path.receiver_position, HAS_PANES);
    var pdf_area = load_material(surface.material).pmf_over_area;
    if USES_LIGHT_TREE {
        pdf_area = leaf_pmf_over_area(Receiver(origin, path.receiver_normal), surface.at);
    } else if resamples(path.resampler) && pdf_area > 0.0 {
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

fn add(path: ptr<function, Path>, radiance: vec3f) {
    if (*path).events == 0u {
        (*path).emission += radiance;
    } else if (*path).events == 1u + select(0u, (*path).crossings, HAS_PANES) {
        (*path).direct += radiance;
    } else {
        (*path).indirect += radiance;
    }
}

fn add_found_light(path: ptr<function, Path>, kind: u32, radiance: vec3f, light_pdf: f32) {
    if (SAMPLED_LIGHTS_ONLY || is_dark(kind)) && counted_events(*path) > 0u {
        return;
    }
    add(path, (*path).throughput * (radiance * power_heuristic((*path).pdf_solid_angle, light_pdf)));
}

// Light that reaches the camera, unless something lies on the shadow ray.
struct Connection {
    radiance: vec3f,
    shadow_ray: Ray,
}

fn add_if_visible(path: ptr<function, Path>, connection: Connection) {
    if any(connection.radiance != vec3(0.0)) {
        let share = arriving_share(connection.shadow_ray, filter_for(*path, true));
        if any(share != vec3(0.0)) {
            add(path, share * connection.radiance);
        }
    }
}

// Of a resampled emitter's two samples, it adds both itself.
fn connect_to_light(path: ptr<function, Path>, here: Vertex) -> Connection {
    let choice = choose_source(path, here);
    let address = vec2((*path).sample_number, first_further_pair(*path));
    (*path).resampler = make_resampler(here.surface, here.frame, here.view, here.bsdf, (*path).numbers, address);
    if choice.pmf == 0.0 || is_dark(load_light(choice.source).kind) {
        return Connection();
    } else if resamples((*path).resampler) && load_light(choice.source).kind == LIGHT_MESH {
        let chosen = resample((*path).resampler);
        for (var technique = 0u; technique < 2u; technique++) {
            add_if_visible(path, connect(*path, here, header.emitter_share, incident_by((*path).resampler, chosen, technique)));
        }
        return Connection();
    }
    return connect(*path, here, choice.pmf, sample_incident(choice.source, here.surface.position, choice.bits));
}

fn add_luminaire(path: ptr<function, Path>, here: Vertex) {
    let choices = sample_bits((*path).numbers, (*path).sample_number, first_further_pair(*path) + PAIR_PANEL);
    let u = unit_floats(sample_bits((*path).numbers, (*path).sample_number, first_further_pair(*path) + PAIR_BEAM));
    let luminaire = load_luminaire(multiply_high(choices.x, header.luminaire_count));
    let incident = sample_luminaire(luminaire, here.surface.position, u, unit_floats(choices).y);
    add_if_visible(path, connect(*path, here, 1.0 / f32(header.luminaire_count), incident));
}

fn connect(path: Path, here: Vertex, pmf: f32, incident: IncidentLight) -> Connection {
    let light = incident.direction * here.frame;
    let scattered = evaluate_bsdf(here.bsdf, here.view, light, event_bits(path, PAIR_MATERIAL).y);
    let radiance = scattered.value * incident.weight;
    if all(radiance == vec3(0.0)) || !sides_agree(here, light, incident.direction) {
        return Connection();
    }
    let weight = select(power_heuristic(pmf * incident.pdf_solid_angle, scattered.pdf_solid_angle), 1.0, SAMPLED_LIGHTS_ONLY) / pmf;
    var shadow_ray = spawn_ray(here.surface, incident.direction);
    if incident.has_endpoint {
        shadow_ray = ended_at(shadow_ray, incident.endpoint);
    }
    let medium = medium_towards(here.surface, incident.direction, path.absorption);
    let passed = transmittance(medium, shadow_ray.t_max * length(shadow_ray.direction));
    return Connection(path.throughput * (radiance * passed * weight), shadow_ray);
}

fn scatter(path: ptr<function, Path>, here: Vertex) -> bool {
    let u_lobe = unit_floats(event_bits(*path, PAIR_CHOICES)).y;
    let u = unit_floats(event_bits(*path, PAIR_BSDF));
    let drawn = sample_bsdf(here.bsdf, here.view, u, u_lobe, event_bits(*path, PAIR_MATERIAL).y);
    let goes_straight = drawn.light.z < 0.0 && is_pane(here.bsdf);
    if goes_straight {
        (*path).ray = spawn_ray_through(here.surface, (*path).ray.direction);
    } else {
        (*path).ray = spawn_ray(here.surface, normalize(here.frame * drawn.light));
    }
    let direction = (*path).ray.direction;
    (*path).receiver_position = (*path).ray.origin;
    (*path).absorption = medium_towards(here.surface, direction, (*path).absorption);
    (*path).throughput *= drawn.weight;
    (*path).pdf_solid_angle = drawn.pdf_solid_angle;
    (*path).eta_squared *= drawn.eta * drawn.eta;
    return any((*path).throughput != vec3(0.0)) && (goes_straight || sides_agree(here, drawn.light, direction));
}

// Arvo and Kirk 1990, "Particle Transport and Image Synthesis".
fn survives_roulette(path: ptr<function, Path>) -> bool {
    let chance = max_element((*path).throughput) * (*path).eta_squared * ROULETTE_GAIN;
    if (*path).events < ROULETTE_DEPTH || chance >= 1.0 {
        return true;
    }
    let survives = unit_floats(event_bits(*path, PAIR_ROULETTE)).x < chance;
    if survives {
        (*path).throughput /= chance;
    }
    return survives;
}

fn vertex_at(surface: SurfacePoint, towards_viewer: vec3f, u_part: f32) -> Vertex {
    let at_front = dot(towards_viewer, surface.geometric_normal) >= 0.0;
    let side = select(-1.0, 1.0, at_front);
    let part = choose_part(surface, u_part);
    let material = material_at(part.material, surface.at);
    var frame = shading_frame(surface, material, side);
    var bsdf = bsdf_at(material, surface.at, at_front, part.u);
    if is_kind(bsdf.lobes.kind, SURFACE_FINISHED) {
        bsdf = with_clearcoat_normal(bsdf, side * clearcoat_normal(surface, material) * frame);
    }
    if CLIPS_NORMALS && !is_specular(bsdf) {
        frame = clip_frame(frame, towards_viewer);
    }
    let smooth_normal = side * surface.shading_normal;
    return Vertex(surface, smooth_normal, frame, shading_view(frame, towards_viewer, smooth_normal, side * surface.geometric_normal), bsdf);
}

fn sides_agree(here: Vertex, local: vec3f, world: vec3f) -> bool {
    return local.z * dot(world, here.smooth_normal) > 0.0;
}
