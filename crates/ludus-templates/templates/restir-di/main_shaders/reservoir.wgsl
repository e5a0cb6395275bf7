// A reservoir of one light sample. The manifest declares its record.
//
// A sample is a light and the two random words that pick its point or direction. They name the same point for every
// receiver, so moving a sample changes no measure, and lights of all kinds are alike. `weight` stands for one over its
// density. A record with no `confidence` has no receiver.
//
// Bitterli, Wyman, Pharr, Shirley, Lefohn and Jarosz 2020, "Spatiotemporal Reservoir Resampling for Real-Time Ray
// Tracing with Dynamic Direct Lighting".
#import "receiver.wgsl"

alias Reservoir = RestirLightReservoir;

const INITIAL_SCOPE = 1u;
const TEMPORAL_SCOPE = 2u;
const SPATIAL_SCOPE = 3u;

// It has no sample yet.
fn make_reservoir(launch: RayLaunch, seen: SpecularChain) -> Reservoir {
    var made: Reservoir;
    made.stamp = launch.history_stamp;
    if seen.status == SCENE_QUERY_SURFACE {
        made.position = get_receiver_position(seen);
        made.surface = pack_surface(seen);
        made.material = seen.hit.material_index;
        made.confidence = f32(RESTIR_INITIAL_CANDIDATES);
    }
    return made;
}

fn get_receiver(record: Reservoir) -> Receiver {
    return unpack_receiver(record.position, record.surface);
}

fn with_sample(record: Reservoir, held: Reservoir) -> Reservoir {
    var changed = record;
    changed.light = held.light;
    changed.bits = held.bits;
    return changed;
}

// About the light that a sample brings to a receiver, with no shadow.
fn compute_light_target(receiver: Receiver, light: u32, bits: vec2u) -> f32 {
    let incident = sample_incident_light_from_bits(light, receiver.position, bits);
    if !incident.has_sample {
        return 0.0;
    }
    return luminance(incident.incident_coefficient) / incident.conditional_probability * approximate_reflection(receiver, incident.direction_world);
}

// The same, for the receiver of one record and the sample of another.
fn compute_target(record: Reservoir, held: Reservoir) -> f32 {
    if held.weight == 0.0 {
        return 0.0;
    }
    return compute_light_target(get_receiver(record), held.light, held.bits);
}

// With visibility reuse, a reservoir only ever holds a sample that its receiver sees, and a shadow is a shift that fails.
// Light from behind a surface that lets it through is left to the last shadow ray.
fn compute_shift(queries: Queries, source: Reservoir, destination: Reservoir) -> f32 {
    if !IS_RESTIR_VISIBILITY_ENABLED || source.weight == 0.0 {
        return 1.0;
    }
    let receiver = get_receiver(destination);
    let incident = sample_incident_light_from_bits(source.light, receiver.position, source.bits);
    if !incident.has_sample || receiver.transmitted * dot(incident.direction_world, receiver.normal) < 0.0 {
        return 1.0;
    }
    var ray = Ray(receiver.position, 0.0, incident.direction_world, incident.distance_world * 0.999998);
    if incident.distance_world < SCENE_FAR_DISTANCE {
        ray.direction_world = normalize(incident.endpoint_world - receiver.position);
    }
    return f32(any(trace_transmittance(queries, ray) > vec3(0.0)));
}
