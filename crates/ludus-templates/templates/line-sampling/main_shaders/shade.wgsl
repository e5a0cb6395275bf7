// Direct light from one chord of one emitter. Both passes take the same chord.
#import "hit_record.wgsl"
#import "line_sampling.wgsl"
#import "reflection.wgsl"

const POSITION_DIMENSION = 6u;

// Other kinds of light take an ordinary sample.
fn estimate_by_line(launch: RayLaunch, queries: Queries, seen: SpecularChain) -> vec3f {
    let selection = select_light_at(launch, SELECTION_DIMENSION);
    let point = draw_emitter_point(launch, selection.light_index, INCIDENT_DIMENSION);
    var line = LineSample(point.barycentric, 1.0, 1.0, true);
    var incident: IncidentLightSample;
    if !point.triangle.is_valid {
        incident = sample_incident_light(selection.light_index, seen.hit, launch, INCIDENT_DIMENSION, queries);
    } else if is_facing_emitter(point.triangle, seen.hit.position_world) {
        line = sample_line(queries, seen.hit, point, LINE_U, sample_scene_random_at(launch, POSITION_DIMENSION));
        incident = evaluate_emitter_point(EmitterPoint(point.triangle, line.barycentric), seen.hit.position_world);
    }
    var reflected = reflect_light(seen, incident).value_times_cosine;
    if line.gain == 0.0 || all(reflected == vec3(0.0)) {
        return vec3(0.0);
    } else if line.needs_ray {
        reflected *= trace_light_transmittance(queries, seen.hit, incident, true);
    }
    return reflected / (selection.selection_pmf * incident.conditional_probability * line.gain);
}

fn shade_line_sampling(launch: RayLaunch, queries: Queries) -> vec3f {
    let seen = load_recorded_hit(launch, queries);
    if seen.status != SCENE_QUERY_SURFACE {
        return seen.radiance;
    }
    return seen.radiance + seen.throughput * (evaluate_emission(seen.hit, seen.view_direction_world) + estimate_by_line(launch, queries, seen));
}

// This is no radiance: it is one where the chord is in full view, and zero in the umbra and for other kinds of light.
fn shade_visible_fraction(launch: RayLaunch, queries: Queries) -> vec3f {
    let seen = load_recorded_hit(launch, queries);
    let point = draw_emitter_point(launch, select_light_at(launch, SELECTION_DIMENSION).light_index, INCIDENT_DIMENSION);
    if seen.status != SCENE_QUERY_SURFACE || !is_facing_emitter(point.triangle, seen.hit.position_world) {
        return vec3(0.0);
    }
    return vec3(sample_line(queries, seen.hit, point, LINE_U, KEEP_POINT).visible_share);
}
