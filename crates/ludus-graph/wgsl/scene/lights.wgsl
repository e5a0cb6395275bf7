//! Lights
//!
//! The catalog lists analytic lights, then emitters, and then the environment if there is one. An emitter is one
//! emitting slot of one instance. A light sample is made in two steps, and its probability is the product of theirs:
//! a source is selected, and then a point or a direction of it. Nothing here applies a BSDF, visibility or MIS.
#define_import_path scene::lights
#import ludus::distribution::{choose, pmf_of}
#import ludus::features::{HAS_ENVIRONMENT, HAS_MANY_SOURCES, HAS_MESH_LIGHTS}
#import ludus::random::{mix_bits, multiply_high}
#import ludus::records::NONE
#import ludus::storage::header
#import ludus::tables::load_light
#import scene::geometry::{SurfaceHit, SurfaceQuery}
#import scene::launch::{LUDUS_SCENE_FAILURE_RANDOM_EXHAUSTED, Ray, RayLaunch, RayQueryContext, SCENE_FAR_DISTANCE}
#import scene::launch::{SCENE_QUERY_MISS, fail_scene_query, get_scene_info, work}
#import scene::random::{RANDOM_MAX_DIMENSION, sample_scene_random_bits, sample_scene_random_bits_at}
#import scene::materials::{MaterialSample, evaluate_emission}

/// A light's `kind`.
const SCENE_LIGHT_POINT: u32 = 0u;
const SCENE_LIGHT_SPOT: u32 = 1u;
const SCENE_LIGHT_DIRECTIONAL: u32 = 2u;
const SCENE_LIGHT_MESH: u32 = 3u;
const SCENE_LIGHT_ENVIRONMENT: u32 = 4u;

/// How a source is selected: all alike; the same, but emitters divide their share by power; or as the reference tracer
/// does without its light tree, with equal shares for analytic lights, for emitters, by power, and for the environment.
/// For the tree, see `sample_light_for`.
const LIGHT_SELECTION_POLICY_UNIFORM: u32 = 0u;
const LIGHT_SELECTION_POLICY_MESH_POWER: u32 = 1u;
const LIGHT_SELECTION_POLICY_REFERENCE: u32 = 2u;

/// What a conditional probability is: a density for each steradian, or the mass of the only direction there is.
const INCIDENT_LIGHT_MEASURE_SOLID_ANGLE: u32 = 0u;
const INCIDENT_LIGHT_MEASURE_DISCRETE: u32 = 1u;

/// The dimensions to reserve for `sample_incident_light`.
const SCENE_INCIDENT_LIGHT_DIMENSION_COUNT: u32 = 3u;

/// One source. Fields that its kind lacks are zero.
struct LightInfo {
    is_valid: bool,
    kind: u32,
    position_world: vec3f,
    // The way that its light travels.
    direction_world: vec3f,
    // An intensity, an irradiance, or the environment's factor.
    strength: vec3f,
    range_world: f32,
    cos_inner: f32,
    cos_outer: f32,
    emitter_index: u32,
    area_world: f32,
}

/// A source, and the chance of selecting it.
struct LightSelection {
    has_sample: bool,
    light_index: u32,
    selection_pmf: f32,
}

/// Light from one source. Its estimate is `incident_coefficient / conditional_probability`.
struct IncidentLightSample {
    has_sample: bool,
    direction_world: vec3f,
    // `SCENE_FAR_DISTANCE` for a directional light or the environment.
    distance_world: f32,
    // A radiance; or for a discrete sample an irradiance, with its falloff.
    incident_coefficient: vec3f,
    conditional_probability: f32,
    measure: u32,
    // Where a shadow ray ends, just off the light, unless it is infinitely far.
    endpoint_world: vec3f,
}

/// Both steps.
struct SceneLightSample {
    selection: LightSelection,
    incident: IncidentLightSample,
}

/// The light that a ray ran into, and how `sample_light` would have found it. Both are zero if it never would.
struct LightAlongRay {
    radiance: vec3f,
    light_index: u32,
    selection_pmf: f32,
    conditional_pdf_solid_angle: f32,
}

/// A point as the light tree sees it.
struct LightReceiver {
    position_world: vec3f,
    // Zero if light from behind counts too.
    normal_world: vec3f,
}

/// One source of the catalog.
fn get_light_info(light_index: u32) -> LightInfo {
    if light_index >= get_scene_info().light_count {
        return LightInfo();
    }
    let light = load_light(light_index);
    let strength = select(light.strength, header.environment, light.kind == SCENE_LIGHT_ENVIRONMENT);
    let emitter = select(NONE, light_index - work.tables.first_emitter, light.kind == SCENE_LIGHT_MESH);
    return LightInfo(true, light.kind, light.position, light.direction, strength, light.range, light.cos_inner, light.cos_outer, emitter, light.area);
}

/// `SCENE_INVALID_INDEX` unless the surface is part of an emitter.
fn get_surface_light_index(surface: SurfaceHit) -> u32 {
    return select(NONE, work.tables.first_emitter + surface.emitter_index, surface.is_valid && surface.emitter_index != NONE);
}

/// `SCENE_INVALID_INDEX` if the environment is black.
fn get_environment_light_index() -> u32 {
    return select(NONE, work.tables.environment_light, get_scene_info().light_count > 0u);
}

/// The chance that a policy selects a source.
fn evaluate_light_selection_pmf_with(policy: u32, light_index: u32) -> f32 {
    let info = get_scene_info();
    if light_index >= info.light_count {
        return 0.0;
    }
    let emitter = light_index - work.tables.first_emitter;
    if HAS_MANY_SOURCES && policy == LIGHT_SELECTION_POLICY_REFERENCE {
        return pmf_of(header.selection, light_index);
    } else if policy == LIGHT_SELECTION_POLICY_MESH_POWER && emitter < info.emitter_count {
        return f32(info.emitter_count) / f32(info.light_count) * pmf_of(header.by_power, emitter);
    }
    return 1.0 / f32(info.light_count);
}

/// Selects a source by a policy, from 32 random bits.
fn select_light_with(policy: u32, bits: u32) -> LightSelection {
    let info = get_scene_info();
    if info.light_count == 0u {
        return LightSelection(false, NONE, 0.0);
    } else if policy == LIGHT_SELECTION_POLICY_REFERENCE {
        let choice = ludus::light::select_light(bits);
        return LightSelection(true, choice.index, choice.pmf);
    }
    var index = multiply_high(bits, info.light_count);
    if policy == LIGHT_SELECTION_POLICY_MESH_POWER && index - work.tables.first_emitter < info.emitter_count {
        index = work.tables.first_emitter + choose(header.by_power, mix_bits(bits)).index;
    }
    return LightSelection(true, index, evaluate_light_selection_pmf_with(policy, index));
}

/// Uniformly, from the automatic stream. With no sources, it takes no dimension.
fn select_light(queries: ptr<function, RayQueryContext>) -> LightSelection {
    if get_scene_info().light_count == 0u {
        return LightSelection(false, NONE, 0.0);
    }
    return select_light_with(LIGHT_SELECTION_POLICY_UNIFORM, sample_scene_random_bits(queries));
}

/// Uniformly, from one dimension.
fn select_light_at(launch: RayLaunch, dimension: u32) -> LightSelection {
    return select_light_with(LIGHT_SELECTION_POLICY_UNIFORM, sample_scene_random_bits_at(launch, dimension));
}

/// The chance of a uniform selection.
fn evaluate_light_selection_pmf(light_index: u32) -> f32 {
    return evaluate_light_selection_pmf_with(LIGHT_SELECTION_POLICY_UNIFORM, light_index);
}

/// With emitters by their power, from one dimension.
fn select_light_by_mesh_power(launch: RayLaunch, dimension: u32) -> LightSelection {
    return select_light_with(LIGHT_SELECTION_POLICY_MESH_POWER, sample_scene_random_bits_at(launch, dimension));
}

/// The chance of that.
fn evaluate_mesh_power_light_selection_pmf(light_index: u32) -> f32 {
    return evaluate_light_selection_pmf_with(LIGHT_SELECTION_POLICY_MESH_POWER, light_index);
}

// `record` is a source, or a leaf of the light tree.
fn incident_from(record: u32, receiver_world: vec3f, bits: vec2u) -> IncidentLightSample {
    let light = ludus::light::sample_incident(record, receiver_world, bits);
    let is_discrete = light.pdf_solid_angle == 0.0;
    let probability = select(light.pdf_solid_angle, 1.0, is_discrete);
    let reach = select(SCENE_FAR_DISTANCE, distance(light.endpoint, receiver_world), light.has_endpoint);
    return IncidentLightSample(any(light.weight != vec3(0.0)), light.direction, reach, light.weight * probability, probability, u32(is_discrete), light.endpoint);
}

/// Samples one source from two random words: an emitter evenly by area, and an environment map by its brightness.
fn sample_incident_light_from_bits(light_index: u32, receiver_world: vec3f, bits: vec2u) -> IncidentLightSample {
    if light_index >= get_scene_info().light_count {
        return IncidentLightSample();
    }
    return incident_from(light_index, receiver_world, bits);
}

/// The same, from two numbers from 0 to below 1.
fn sample_incident_light_from(light_index: u32, receiver: SurfaceHit, u: vec2f) -> IncidentLightSample {
    return sample_incident_light_from_bits(light_index, receiver.position_world, (vec2u(u * 16777216.0) << vec2(8u)) | vec2(0x80u));
}

/// The same, from dimensions that you have reserved.
fn sample_incident_light(light_index: u32, receiver: SurfaceHit, launch: RayLaunch, first_dimension: u32, queries: ptr<function, RayQueryContext>) -> IncidentLightSample {
    if first_dimension > RANDOM_MAX_DIMENSION - 2u {
        fail_scene_query(queries, LUDUS_SCENE_FAILURE_RANDOM_EXHAUSTED);
        return IncidentLightSample();
    }
    let bits = vec2(sample_scene_random_bits_at(launch, first_dimension), sample_scene_random_bits_at(launch, first_dimension + 1u));
    return sample_incident_light_from_bits(light_index, receiver.position_world, bits);
}

/// Both steps, from dimensions that you have reserved.
fn sample_light(receiver: SurfaceHit, launch: RayLaunch, selection_dimension: u32, first_incident_dimension: u32, policy: u32, queries: ptr<function, RayQueryContext>) -> SceneLightSample {
    let selection = select_light_with(policy, sample_scene_random_bits_at(launch, selection_dimension));
    return SceneLightSample(selection, sample_incident_light(selection.light_index, receiver, launch, first_incident_dimension, queries));
}

/// Both steps, from the next four dimensions of the automatic stream.
fn sample_next_light(queries: ptr<function, RayQueryContext>, receiver: SurfaceHit, policy: u32) -> SceneLightSample {
    let selection = select_light_with(policy, sample_scene_random_bits(queries));
    let first = sample_scene_random_bits(queries);
    let bits = vec2(first, sample_scene_random_bits(queries));
    _ = sample_scene_random_bits(queries);
    return SceneLightSample(selection, sample_incident_light_from_bits(selection.light_index, receiver.position_world, bits));
}

/// The radiance that arrives from infinitely far along a direction.
fn evaluate_environment(direction_world: vec3f) -> vec3f {
    if !HAS_ENVIRONMENT || get_environment_light_index() == NONE {
        return vec3(0.0);
    }
    return ludus::environment::evaluate_environment(direction_world).radiance;
}

/// The density of a direction, once the environment has been selected.
fn evaluate_incident_environment_pdf_solid_angle(direction_world: vec3f) -> f32 {
    if !HAS_ENVIRONMENT || get_environment_light_index() == NONE {
        return 0.0;
    }
    return ludus::environment::evaluate_environment(direction_world).pdf_solid_angle;
}

/// The density of the direction to a point of an emitter, once that has been selected.
fn evaluate_incident_light_pdf_solid_angle(receiver_world: vec3f, endpoint: SurfaceHit) -> f32 {
    let index = get_surface_light_index(endpoint);
    if !HAS_MESH_LIGHTS || index == NONE {
        return 0.0;
    }
    let direction = normalize(endpoint.position_world - receiver_world);
    return ludus::light::mesh_light_pdf(1.0 / load_light(index).area, receiver_world, endpoint.ludus_point, direction);
}

/// That density, times the chance of a uniform selection.
fn evaluate_light_pdf_solid_angle(receiver_world: vec3f, endpoint: SurfaceHit) -> f32 {
    return evaluate_light_selection_pmf(get_surface_light_index(endpoint)) * evaluate_incident_light_pdf_solid_angle(receiver_world, endpoint);
}

/// The same for the environment.
fn evaluate_environment_pdf_solid_angle(direction_world: vec3f) -> f32 {
    return evaluate_light_selection_pmf(get_environment_light_index()) * evaluate_incident_environment_pdf_solid_angle(direction_world);
}

/// What a traced ray found: a surface's emission, or the environment.
fn evaluate_light_along_ray(found: SurfaceQuery, ray: Ray, policy: u32) -> LightAlongRay {
    var light = LightAlongRay(vec3(0.0), NONE, 0.0, 0.0);
    if found.status == SCENE_QUERY_MISS {
        if HAS_ENVIRONMENT && get_environment_light_index() != NONE {
            let sky = ludus::environment::evaluate_environment(ray.direction_world);
            light = LightAlongRay(sky.radiance, get_environment_light_index(), 0.0, sky.pdf_solid_angle);
        }
    } else {
        light.radiance = evaluate_emission(found.hit, -ray.direction_world);
        if any(light.radiance != vec3(0.0)) {
            light.light_index = get_surface_light_index(found.hit);
            light.conditional_pdf_solid_angle = evaluate_incident_light_pdf_solid_angle(ray.origin_world, found.hit);
        }
    }
    light.selection_pmf = evaluate_light_selection_pmf_with(policy, light.light_index);
    return light;
}

/// The receiver for a surface that is seen along `view_world`.
fn make_light_receiver(material: MaterialSample, view_world: vec3f) -> LightReceiver {
    let receiver = ludus::light_selection::receiver_at(ludus::path_vertex::seen_from(material.ludus_front, view_world));
    return LightReceiver(receiver.position, receiver.normal);
}

/// Both steps as the reference tracer takes them, from two random words. Its light tree selects by how much light may
/// reach the receiver, so a scene with many lights has far less noise. It selects a part of an emitter, and both
/// probabilities are that part's.
fn sample_light_for(receiver: LightReceiver, bits: vec2u) -> SceneLightSample {
    if get_scene_info().light_count > 0u {
        let own = ludus::light_tree::Receiver(receiver.position_world, receiver.normal_world);
        let choice = ludus::light_selection::choose_source(own, bits, mix_bits(bits.x), 0u);
        if choice.pmf > 0.0 {
            let selection = LightSelection(true, load_light(choice.source).source, choice.pmf);
            return SceneLightSample(selection, incident_from(choice.source, receiver.position_world, choice.bits));
        }
    }
    return SceneLightSample(LightSelection(false, NONE, 0.0), IncidentLightSample());
}

/// As `evaluate_light_along_ray`, for a ray that left `receiver` and is weighed against `sample_light_for`. Only the
/// product of the two probabilities has a meaning.
fn evaluate_light_along_ray_for(receiver: LightReceiver, found: SurfaceQuery, ray: Ray) -> LightAlongRay {
    var light = evaluate_light_along_ray(found, ray, LIGHT_SELECTION_POLICY_REFERENCE);
    if found.status != SCENE_QUERY_MISS && light.light_index != NONE {
        let own = ludus::light_tree::Receiver(receiver.position_world, receiver.normal_world);
        light.selection_pmf = ludus::light_selection::emitter_pdf_area(own, found.hit.ludus_point) * load_light(light.light_index).area;
    }
    return light;
}
