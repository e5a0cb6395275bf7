// The final gather of eq. 22: a new prefix, which had no part in choosing the suffix, is joined to it. What a join
// cannot carry, the prefix finds by going on as a plain path.
#import "camera.wgsl"
#import "history.wgsl"
#import "reservoir.wgsl"
#import "sharp_lobes.wgsl"
#import "vertex.wgsl"

// A join's weight grows without bound as it gets shorter, so those below this share of the camera's distance fade out.
const SHORT_JOIN = 0.2;

fn compute_long_part(seen: SpecularChain, reach: f32) -> f32 {
    return smoothstep(0.0, 1.0, reach / max(SHORT_JOIN * distance(seen.hit.position_world, get_camera().position_world), 1e-20));
}

// Both BSDFs of the join are evaluated for its own direction.
fn gather_scattering_suffix(queries: Queries, seen: SpecularChain, held: Reservoir) -> vec3f {
    let first = get_surface_hit(held.identity, bitcast<vec2f>(held.bits));
    let reach = distance(first.position_world, seen.hit.position_world);
    if reach == 0.0 || all(held.coefficient == vec3(0.0)) {
        return vec3(0.0);
    }
    let direction = (first.position_world - seen.hit.position_world) / reach;
    let next = make_next_vertex(seen, SurfaceQuery(SCENE_QUERY_SURFACE, with_incoming_ray(first, spawn_surface_ray(seen.hit, direction, reach), reach)));
    let here = evaluate_standard_bsdf_transport(seen.material, seen.view_direction_world, direction);
    let there = evaluate_standard_bsdf_transport(next.material, -direction, held.outgoing);
    var part = compute_shared_part(seen, direction, here.pdf) * compute_long_part(seen, reach);
    part *= select(1.0, compute_shared_part(next, held.outgoing, there.pdf), held.length > 1u);
    let joined = here.value_times_cosine * there.value_times_cosine * (part * abs(dot(direction, first.geometric_normal_world)) / (reach * reach));
    if all(joined == vec3(0.0)) || test_surface_visibility(queries, seen.hit, first) != SCENE_QUERY_MISS {
        return vec3(0.0);
    }
    return joined * passed(seen, direction, reach) * held.coefficient * held.weight;
}

// A light sample: the suffix's own at the gather's vertex, and a new one at any other.
fn reflect_light_sample(queries: Queries, seen: SpecularChain, held: Reservoir, is_gather: bool) -> vec3f {
    let selection = select_light_with(LIGHT_SELECTION_POLICY_REFERENCE, sample_scene_random_bits(queries));
    let bits = vec2(sample_scene_random_bits(queries), sample_scene_random_bits(queries));
    let incident = sample_incident_light_from_bits(select(selection.light_index, held.identity, is_gather), seen.hit.position_world, select(bits, held.bits, is_gather));
    if !incident.has_sample {
        return vec3(0.0);
    }
    let weight = select(1.0 / selection.selection_pmf, held.weight, is_gather);
    return reflect_visible_light(queries, seen, incident).value_times_cosine * (weight / incident.conditional_probability);
}

fn gather(launch: RayLaunch, queries: Queries) -> vec3f {
    let held = merged[launch.pixel_index];
    var seen = trace_camera(launch, queries);
    if !require_this_frame(launch, queries, held.stamp) || seen.status != SCENE_QUERY_SURFACE {
        return seen.radiance;
    }
    enter_scope(queries, SHADE_SCOPE);
    var throughput = seen.throughput;
    var radiance = seen.radiance + throughput * evaluate_emission(seen.hit, seen.view_direction_world);
    // Of this path's light, the part that suffixes bring.
    var joined = 0.0;
    for (var vertex = 0u; ; vertex++) {
        let is_gather = vertex == CRIS_PREFIX_BOUNCES;
        if is_gather && held.length > 0u {
            radiance += throughput * gather_scattering_suffix(queries, seen, held);
        } else if joined < 1.0 {
            radiance += throughput * (1.0 - joined) * reflect_light_sample(queries, seen, held, is_gather);
        }
        if vertex == CRIS_PREFIX_BOUNCES + CRIS_SUFFIX_BOUNCES {
            break;
        }
        let scattered = scatter_next_ray(launch, queries, seen);
        if is_gather {
            joined = compute_shared_part_of(seen, scattered.drawn) * compute_long_part(seen, scattered.found.hit.distance_world);
        } else if vertex == CRIS_PREFIX_BOUNCES + 1u {
            joined *= compute_shared_part_of(seen, scattered.drawn);
        }
        if scattered.found.status != SCENE_QUERY_SURFACE || (joined == 1.0 && !is_gather) {
            break;
        }
        throughput *= scattered.weight;
        seen = make_next_vertex(seen, scattered.found);
    }
    return radiance;
}
