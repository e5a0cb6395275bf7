// Direct light by two lines and a scattered ray. A line sample is a point with a joint density, so the usual weights apply.
//
// Salesin and Jarosz 2019, "Combining Point and Line Samples for Direct Illumination", section 4.2.
#import "hit_record.wgsl"
#import "line_sampling.wgsl"
#import "multiple_importance.wgsl"
#import "scattering.wgsl"

// From `SELECTION_DIMENSION`, each light sample has its source, three for its point, and its place on the line.
const LIGHT_DIMENSIONS = 5u;
const POSITION_DIMENSION = 6u;
const BSDF_DIMENSION = 12u;

// A point, with the gain of each direction's line there.
struct LinePoint {
    barycentric: vec2f,
    gains: vec2f,
    needs_ray: bool,
}

// Moves a point along one direction's line, unless `u` is `KEEP_POINT`. It spends two line queries.
fn query_both_lines(queries: Queries, receiver: SurfaceHit, point: EmitterPoint, direction: u32, u: f32) -> LinePoint {
    var found = LinePoint(point.barycentric, vec2(0.0), false);
    for (var turn = 0u; turn < 2u; turn++) {
        let line = sample_line(queries, receiver, EmitterPoint(point.triangle, found.barycentric), direction ^ turn, select(KEEP_POINT, u, turn == 0u));
        found.gains[direction ^ turn] = line.gain;
        if turn == 0u && u != KEEP_POINT {
            found = LinePoint(line.barycentric, found.gains, line.needs_ray);
            if line.gain == 0.0 {
                break;
            }
        }
    }
    return found;
}

// With no lines, and for other kinds of light, each of the samples is an ordinary one.
fn estimate_by_light(launch: RayLaunch, queries: Queries, seen: SpecularChain, direction: u32, gains_of_points: vec2f, has_lines: bool, has_rival: bool) -> vec3f {
    let offset = direction * LIGHT_DIMENSIONS;
    let selection = select_light_at(launch, SELECTION_DIMENSION + offset);
    let point = draw_emitter_point(launch, selection.light_index, INCIDENT_DIMENSION + offset);
    var line = LinePoint(point.barycentric, gains_of_points, true);
    var incident: IncidentLightSample;
    if !has_lines || !point.triangle.is_valid {
        incident = sample_incident_light(selection.light_index, seen.hit, launch, INCIDENT_DIMENSION + offset, queries);
    } else if is_facing_emitter(point.triangle, seen.hit.position_world) {
        line = query_both_lines(queries, seen.hit, point, direction, sample_scene_random_at(launch, POSITION_DIMENSION + offset));
        incident = evaluate_emitter_point(EmitterPoint(point.triangle, line.barycentric), seen.hit.position_world);
    }
    var reflected = reflect_light(seen, incident);
    let pdfs = selection.selection_pmf * incident.conditional_probability * line.gains;
    if pdfs[direction] == 0.0 || all(reflected.value_times_cosine == vec3(0.0)) {
        return vec3(0.0);
    } else if line.needs_ray {
        reflected.value_times_cosine *= trace_light_transmittance(queries, seen.hit, incident, true);
    }
    return reflected.value_times_cosine * (compute_mis_weight(pdfs[direction], pdfs[direction ^ 1u], select(0.0, reflected.pdf, has_rival)) / pdfs[direction]);
}

fn estimate_by_bsdf(launch: RayLaunch, queries: Queries, seen: SpecularChain, gains_of_points: vec2f, has_lines: bool) -> vec3f {
    let scattered = scatter_ray_to_light(launch, queries, seen, BSDF_DIMENSION);
    if !scattered.drawn.has_sample {
        return vec3(0.0);
    }
    let emitted = evaluate_light_along_ray(scattered.found, scattered.ray, LIGHT_SELECTION_POLICY_UNIFORM);
    // No light sample can find a mirror's direction.
    var pdfs = select(emitted.selection_pmf * emitted.conditional_pdf_solid_angle, 0.0, scattered.drawn.is_specular) * gains_of_points;
    if has_lines && pdfs.x > 0.0 && scattered.found.status == SCENE_QUERY_SURFACE {
        let point = EmitterPoint(get_surface_emissive_triangle(scattered.found.hit), scattered.found.hit.barycentric);
        pdfs *= query_both_lines(queries, seen.hit, point, LINE_U, KEEP_POINT).gains;
    }
    return scattered.weight * emitted.radiance * compute_mis_weight(scattered.drawn.pdf, pdfs.x, pdfs.y);
}

fn shade(launch: RayLaunch, queries: Queries, has_lines: bool, samples_bsdf: bool) -> vec3f {
    let seen = load_recorded_hit(launch, queries);
    if seen.status != SCENE_QUERY_SURFACE {
        return seen.radiance;
    }
    let count = select(POINT_LINE_POINT_COUNT, 2u, has_lines);
    let gains_of_points = vec2(1.0, f32(count - 1u));
    var radiance = evaluate_emission(seen.hit, seen.view_direction_world);
    for (var direction = 0u; direction < count; direction++) {
        radiance += estimate_by_light(launch, queries, seen, direction, gains_of_points, has_lines, samples_bsdf);
    }
    if samples_bsdf {
        radiance += estimate_by_bsdf(launch, queries, seen, gains_of_points, has_lines);
    }
    return seen.radiance + seen.throughput * radiance;
}

fn shade_multiple_importance(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, true, true);
}

fn shade_line_sampling(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, true, false);
}

fn shade_point_sampling(launch: RayLaunch, queries: Queries) -> vec3f {
    return shade(launch, queries, false, true);
}
