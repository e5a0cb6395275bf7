// Draws suffixes, with no regard to any prefix.
#import "reservoir.wgsl"
#import "vertex.wgsl"

// Its coefficient only tells how bright the light is.
fn draw_light_suffix(queries: Queries) -> Reservoir {
    let selection = select_light_with(LIGHT_SELECTION_POLICY_REFERENCE, sample_scene_random_bits(queries));
    let light = get_light_info(selection.light_index);
    var drawn: Reservoir;
    drawn.identity = selection.light_index;
    drawn.bits = vec2(sample_scene_random_bits(queries), sample_scene_random_bits(queries));
    drawn.coefficient = light.strength;
    if light.kind == SCENE_LIGHT_MESH {
        drawn.coefficient = get_material(get_emitter(light.emitter_index).material_index).emission * light.area_world;
    }
    drawn.weight = select(0.0, 1.0 / selection.selection_pmf, selection.has_sample);
    drawn.confidence = 1.0;
    return drawn;
}

// Follows a suffix from its first point, and ends it with a light sample. A blocked one stays, with no light.
fn trace_suffix(launch: RayLaunch, queries: Queries, first: SurfaceHit, drawn: ptr<function, Reservoir>) {
    var seen: SpecularChain;
    seen.hit = first;
    var throughput = vec3(1.0);
    for (var event = 1u; event < (*drawn).length; event++) {
        var found: SurfaceQuery;
        if event == 1u {
            (*drawn).outgoing = sample_uniform_sphere(sample_scene_random_pair(queries));
            found = trace_closest(queries, spawn_surface_ray(first, (*drawn).outgoing, SCENE_FAR_DISTANCE));
            throughput = 4.0 * PI * passed(seen, (*drawn).outgoing, found.hit.distance_world);
        } else {
            let scattered = scatter_next_ray(launch, queries, seen);
            found = scattered.found;
            throughput *= scattered.weight;
        }
        if found.status != SCENE_QUERY_SURFACE {
            return;
        }
        seen = make_next_vertex(seen, found);
    }
    let light = sample_next_light(queries, seen.hit, LIGHT_SELECTION_POLICY_REFERENCE);
    let incident = light.incident;
    if !incident.has_sample {
        return;
    }
    let share = trace_light_transmittance(queries, seen.hit, incident, true);
    if all(share == vec3(0.0)) {
        return;
    } else if (*drawn).length == 1u {
        (*drawn).outgoing = incident.direction_world;
        throughput = incident.incident_coefficient * passed(seen, incident.direction_world, incident.distance_world);
    } else {
        throughput *= reflect_light(seen, incident).value_times_cosine;
    }
    (*drawn).coefficient = share * throughput / (light.selection.selection_pmf * incident.conditional_probability);
}

// Its first point is even among the triangles, and over the one that it falls on.
fn draw_scattering_suffix(launch: RayLaunch, queries: Queries, length: u32) -> Reservoir {
    var drawn: Reservoir;
    let count = get_scene_info().triangle_count;
    if count == 0u {
        return drawn;
    }
    let barycentric = sample_uniform_triangle(sample_scene_random_pair(queries));
    drawn.length = length;
    drawn.identity = sample_scene_random_integer(queries, 0u, count);
    drawn.bits = bitcast<vec2u>(barycentric);
    drawn.weight = f32(count) * get_triangle(drawn.identity).area_world;
    let first = get_surface_hit(drawn.identity, barycentric);
    if is_surface_covered(first) {
        drawn.point = first.position_world;
        drawn.point_normal = pack_direction(first.geometric_normal_world);
        trace_suffix(launch, queries, first, &drawn);
    }
    return drawn;
}
