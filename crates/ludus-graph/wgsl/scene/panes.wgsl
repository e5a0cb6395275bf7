//! Panes
//!
//! A pane is a thin, smooth sheet of glass, which does not bend light. A light behind one can be found by a light sample,
//! and by a scattered ray that goes straight through. To count it once, either let both pass and weigh them as if the pane
//! were not there, or let only the samples of point, spot and directional lights pass. A ray passes up to 16 panes.

/// The share of light that gets along a ray: zero if anything but panes lies on it. It is one visibility query.
fn trace_transmittance(queries: Queries, ray: scene::launch::Ray) -> vec3f {
    return ludus_transmittance(queries, ray, true);
}

/// The same for a light sample. Without `passes_panes`, they block it.
fn trace_light_transmittance(queries: Queries, receiver: scene::geometry::SurfaceHit, light: scene::lights::IncidentLightSample, passes_panes: bool) -> vec3f {
    return ludus_transmittance(queries, ludus_ray_to_light(receiver, light), passes_panes);
}

/// The nearest surface along a ray that is no pane, or that emits. It multiplies `transmittance` by the share of light
/// that the panes before it let through. It is one surface query.
fn trace_past_panes(queries: Queries, ray: scene::launch::Ray, transmittance: ptr<function, vec3f>) -> scene::geometry::SurfaceQuery {
    var rest = ray;
    var found: scene::geometry::SurfaceQuery;
    let key = ludus_query_key(queries) + 0x10000u;
    for (var panes = 0u; ; panes++) {
        found = ludus_trace_closest(queries, rest, key);
        if !ludus::features::HAS_PANES || found.status != scene::launch::SCENE_QUERY_SURFACE || panes == ludus::pane::MAX_PANES {
            break;
        }
        let passed = ludus::pane::pane_transmittance(found.hit.ludus_point, ray.direction_world, ludus_holes_for(key).seed);
        if all(passed == vec3(0.0)) || any(scene::materials::evaluate_emission(found.hit, -ray.direction_world) != vec3(0.0)) {
            break;
        }
        *transmittance *= passed;
        (*queries).surface_queries--;
        rest = scene::geometry::spawn_surface_ray(found.hit, ray.direction_world, max(rest.max_distance_world - found.hit.distance_world, 0.0));
    }
    if found.status == scene::launch::SCENE_QUERY_SURFACE && any(rest.origin_world != ray.origin_world) {
        found.hit = scene::geometry::with_incoming_ray(found.hit, ray, distance(found.hit.position_world, ray.origin_world));
    }
    return found;
}
