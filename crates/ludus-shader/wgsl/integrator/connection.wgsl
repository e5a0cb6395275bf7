// Next-event estimation: the light samples of a path's vertex, and their weights against the scattered ray.
#define_import_path ludus::connection
#import ludus::absorption::{medium_towards, transmittance}
#import ludus::caustic_query::Query
#import ludus::effort::{Advice, mean_of}
#import ludus::emission::emission_of
#import ludus::features::{HAS_ENVIRONMENT, HAS_ENVIRONMENT_MAP, HAS_LUMINAIRES, HAS_MANY_SOURCES, HAS_PANES, HAS_ROLES}
#import ludus::features::{HAS_LOBE_PASSES, HAS_SOURCES, HAS_SUNS, LIGHT_GROUPS, RESAMPLES, SAMPLED_LIGHTS_ONLY, USES_LIGHT_TREE}
#import ludus::features::{GUIDES, HAS_DISTANT_LEAVES, LEARNS}
#import ludus::guide_records::{LEAST_CHANCE, NOTE_LIGHT}
#import ludus::guide_storage::{guide_row, note}
#import ludus::light::{IncidentLight, mesh_light_pdf, sample_incident}
#import ludus::light_selection::{choose_source, receiver_at}
#import ludus::light_tree::{SourceChoice, Steering, avoiding_sky, guessed_pdf, leaf_at, steer_among_distant}
#import ludus::lobe::power_heuristic
#import ludus::luminaire::{load_luminaire, sample_luminaire}
#import ludus::matte::stays_clear
#import ludus::passes::{diffuse_share, tag_of}
#import ludus::path_log::{log_connection, log_shadow_ray, log_source}
#import ludus::path_state::{PAIR_BEAM, PAIR_CHOICES, PAIR_INCIDENT, PAIR_PANEL, Path, add_to, component_of, event_bits, filter_of_kind}
#import ludus::path_state::{PAIR_ROULETTE, first_further_pair, is_dark, walk_seed}
#import ludus::path_vertex::{Vertex, evaluate_towards}
#import ludus::random::{multiply_high, sample_bits, unit_floats}
#import ludus::ray::{RAY_CATCHER, RAY_DIFFUSE, RAY_KINDS, Ray}
#import ludus::records::{LIGHT_ENVIRONMENT, LIGHT_MESH, NONE, ROLE_SHINES_THROUGH}
#import ludus::resampling::{resample_incident, resampled_pdf_solid_angle, resampled_vertex, resamples}
#import ludus::shadow::arriving_share
#import ludus::storage::header
#import ludus::sun::sun_pdf
#import ludus::surface::{SurfacePoint, ended_at, spawn_ray}
#import ludus::tables::load_light
#import ludus::visibility::{finds, shines_on, traits_of_ray}

// Light that reaches the camera, unless something lies on the shadow ray.
struct Connection {
    radiance: vec3f,
    shadow_ray: Ray,
    // That of the ray.
    kind: u32,
    // The light passes that it belongs to.
    tag: vec4f,
}

// The places of a vertex's connections. Most estimators make only the first. A resampled emitter also gets the second,
// along the glossy lobe.
const TO_SOURCE: u32 = 0u;
const ALONG_LOBE: u32 = 1u;
const TO_LUMINAIRE: u32 = 2u;

struct Connections {
    to_source: Connection,
    along_lobe: Connection,
    to_luminaire: Connection,
    // The search that may find one more, through glass or off mirrors.
    caustic: Query,
}

// Whether only scattered rays find the environment. If it is the same in all directions, they already follow its light
// exactly, so its share of the light samples is better spent on other sources, or saved.
fn leaves_sky_out() -> bool {
    return USES_LIGHT_TREE & HAS_ENVIRONMENT & !HAS_ENVIRONMENT_MAP & !SAMPLED_LIGHTS_ONLY;
}

fn samples_sources() -> bool {
    return select(HAS_SOURCES, HAS_MANY_SOURCES, leaves_sky_out());
}

fn connect_to_lights(path: ptr<function, Path>, here: Vertex, advice: Advice) -> Connections {
    var made = Connections();
    if HAS_LUMINAIRES && header.luminaire_count > 0u {
        made.to_luminaire = connect_to_luminaire(*path, here);
    }
    if !samples_sources() {
        return made;
    }
    let choice = choose_for_path(path, here, advice);
    if RESAMPLES {
        (*path).resampled = resampled_vertex(here, first_further_pair(*path));
    }
    if choice.pmf == 0.0 || is_dark(load_light(choice.source).kind) {
        return made;
    } else if RESAMPLES && resamples((*path).resampled) && load_light(choice.source).kind == LIGHT_MESH {
        var incidents = resample_incident((*path).resampled, (*path).numbers, (*path).sample_number);
        // This is a loop so that the BSDF is compiled once.
        for (var place = TO_SOURCE; place <= ALONG_LOBE; place++) {
            made.to_source = made.along_lobe;
            let light_pdf = header.emitter_share * incidents[place].pdf_solid_angle;
            made.along_lobe = connect(*path, here, place, header.emitter_share, incidents[place], light_pdf, role_of(LIGHT_MESH, 0u), 0u);
        }
    } else {
        made.to_source = connect_to_source(*path, here, choice);
        if GUIDES || LEARNS {
            made.to_source.radiance = thinned(*path, made.to_source.radiance, choice, advice);
        }
    }
    return made;
}

// Drops faint connections at random, and those that are seldom unblocked, to save their shadow rays.
fn thinned(path: Path, radiance: vec3f, choice: SourceChoice, advice: Advice) -> vec3f {
    let light = mean_of(radiance) / choice.boost;
    var chance = 1.0;
    if GUIDES && advice.details != 0u {
        chance = clamp(light * advice.connection_gain, LEAST_CHANCE, 1.0);
    }
    if LEARNS {
        note(path.slot, NOTE_LIGHT, vec4(f32(choice.source - header.first_leaf), choice.boost, light, chance));
    }
    if chance < 1.0 && unit_floats(event_bits(path, PAIR_ROULETTE)).y >= chance {
        return vec3(0.0);
    }
    return radiance / (choice.boost * chance);
}

fn choose_for_path(path: ptr<function, Path>, here: Vertex, advice: Advice) -> SourceChoice {
    var source_bits = 0u;
    if !USES_LIGHT_TREE {
        source_bits = event_bits(*path, PAIR_CHOICES).x;
    }
    let bits = event_bits(*path, PAIR_INCIDENT);
    var steering = Steering(bits.x, 1.0, 0u);
    if GUIDES && advice.details != 0u {
        steering.entry = guide_row(advice.details).z;
    }
    if GUIDES && HAS_DISTANT_LEAVES && steering.entry != 0u {
        steering = steer_among_distant(bits.x, steering.entry, leaves_sky_out());
    } else if leaves_sky_out() {
        steering.bits = avoiding_sky(bits.x);
    }
    var choice = choose_source(receiver_at(here), vec2(steering.bits, bits.y), source_bits, steering.entry);
    choice.boost *= steering.boost;
    if leaves_sky_out() {
        choice.pmf /= 1.0 - header.environment_pmf;
    }
    (*path).outlook = choice.outlook;
    return choice;
}

fn connect_to_source(path: Path, here: Vertex, choice: SourceChoice) -> Connection {
    log_source(choice.source);
    let incident = sample_incident(choice.source, here.surface.position, choice.bits);
    var light_pdf = choice.pmf * incident.pdf_solid_angle;
    let light = load_light(choice.source);
    if USES_LIGHT_TREE && light.kind == LIGHT_MESH {
        light_pdf = guessed_pdf(choice.source, choice.outlook, incident.pdf_solid_angle);
    } else if HAS_SUNS && light.spread > 0.0 {
        // This leaves out the chance of the sun, as a ray that finds it does. MIS needs only that both agree.
        light_pdf = sun_pdf(light);
    }
    return connect(path, here, TO_SOURCE, choice.pmf, incident, light_pdf, role_of(light.kind, light.role), light.group);
}

// A blocked ray cannot tell which emitter it would have found, so a shadow catcher measures all lights but the
// environment by their samples alone.
fn role_of(kind: u32, own: u32) -> u32 {
    return own | select(RAY_CATCHER, 0u, kind == LIGHT_ENVIRONMENT);
}

// Luminaires are no part of the catalog of sources, so one of them gets a sample of its own.
fn connect_to_luminaire(path: Path, here: Vertex) -> Connection {
    let choices = sample_bits(path.numbers, path.sample_number, first_further_pair(path) + PAIR_PANEL);
    let u = unit_floats(sample_bits(path.numbers, path.sample_number, first_further_pair(path) + PAIR_BEAM));
    let luminaire = load_luminaire(multiply_high(choices.x, header.luminaire_count));
    let incident = sample_luminaire(luminaire, here.surface.position, u, unit_floats(choices).y);
    log_source(NONE);
    let pmf = 1.0 / f32(header.luminaire_count);
    return connect(path, here, TO_LUMINAIRE, pmf, incident, pmf * incident.pdf_solid_angle, 0u, max(LIGHT_GROUPS, 1u) - 1u);
}

// Weighs a sample of a source that had the chance `pmf`. MIS takes `light_pdf` for its density.
fn connect(path: Path, here: Vertex, place: u32, pmf: f32, incident: IncidentLight, light_pdf: f32, role: u32, group: u32) -> Connection {
    let scattered = evaluate_towards(here, incident.direction, walk_seed(path, here));
    let radiance = scattered.value * incident.weight;
    let pdfs = vec2(light_pdf, scattered.pdf_solid_angle);
    var mis_weight = select(power_heuristic(pdfs.x, pdfs.y), 1.0, SAMPLED_LIGHTS_ONLY);
    var traits = 0u;
    if HAS_ROLES {
        let density = max(pdfs.y, 1e-30);
        traits = traits_of_ray(path, here.surface.at.instance, density, true);
        let is_background = !incident.has_endpoint && stays_clear(path, here, incident.direction, density);
        mis_weight = select(0.0, select(1.0, mis_weight, finds(traits, role)), shines_on(traits, role) && !is_background);
    }
    log_connection(place, pmf, incident.direction, scattered.value, pdfs, mis_weight);
    if all(scattered.value == vec3(0.0)) | all(radiance == vec3(0.0)) {
        return Connection();
    }
    var shadow_ray = spawn_ray(here.surface, incident.direction);
    if incident.has_endpoint {
        shadow_ray = ended_at(shadow_ray, incident.endpoint);
    }
    let medium = medium_towards(here.surface, incident.direction, path.absorption);
    let passed = transmittance(medium, shadow_ray.t_max * length(shadow_ray.direction));
    // A glossy ray that could find the light can be blocked, so a glossy sample of it can be too.
    if HAS_ROLES && (role & ROLE_SHINES_THROUGH) != 0u && ((traits & RAY_DIFFUSE) != 0u || light_pdf == 0.0) {
        shadow_ray.t_max = 0.0;
    }
    var share = path.diffuse_share;
    if HAS_LOBE_PASSES && path.events == 1u {
        share = diffuse_share(here, incident.direction * here.frame, scattered.value);
    }
    return Connection(path.throughput * (radiance * passed * (mis_weight / pmf)), shadow_ray, traits & RAY_KINDS, tag_of(share, group));
}

// The density with which the last vertex's light sample would have found the emitter that the ray has hit.
fn emitter_pdf(path: Path, surface: SurfacePoint) -> f32 {
    let origin = select(path.ray.origin, path.receiver_position, HAS_PANES);
    if USES_LIGHT_TREE {
        let leaf = leaf_at(surface.at);
        if leaf == NONE {
            return 0.0;
        }
        return guessed_pdf(leaf, path.outlook, mesh_light_pdf(1.0 / load_light(leaf).area, origin, surface, path.ray.direction));
    }
    let pdf_area = emission_of(surface.material).pmf_over_area;
    if RESAMPLES && resamples(path.resampled) && pdf_area > 0.0 {
        return resampled_pdf_solid_angle(path.resampled, path.numbers, path.sample_number, surface.triangle, path.ray.direction);
    }
    return mesh_light_pdf(pdf_area, origin, surface, path.ray.direction);
}

fn add_if_visible(path: ptr<function, Path>, place: u32, connection: Connection) {
    if any(connection.radiance != vec3(0.0)) {
        let share = arriving_share(connection.shadow_ray, filter_of_kind(*path, true, connection.kind));
        log_shadow_ray(place, share, connection.radiance);
        if any(share != vec3(0.0)) {
            add_to(path, component_of(*path), share * connection.radiance, connection.tag);
        }
    }
}

// Traces the shadow rays of the connections other than the one to a source, in the order of their places.
fn add_further_visible(path: ptr<function, Path>, connections: Connections) {
    if RESAMPLES {
        add_if_visible(path, ALONG_LOBE, connections.along_lobe);
    }
    if HAS_LUMINAIRES {
        add_if_visible(path, TO_LUMINAIRE, connections.to_luminaire);
    }
}
