//! Custom traversal
//!
//! The source that `traversal_source` names declares `fn trace_world(origin_world: vec3f, direction_world: vec3f, near:
//! f32, far: f32, is_visibility: bool) -> TraversalHit`. It sees the pass's buffers, and owns the interval and the masks.

/// For `TraversalHit`: the query could not finish.
const SCENE_FAILED_TRIANGLE: u32 = 0xfffffffeu;

/// The nearest hit, or any for a visibility query. `SCENE_INVALID_INDEX` is a miss.
struct TraversalHit {
    triangle_index: u32,
    distance_world: f32,
    barycentric: vec2f,
}

var<private> ludus_holes: ludus::ray::RayFilter;

/// Ludus's own test of every triangle, to start from or to compare with.
fn trace_triangle_loop(origin_world: vec3f, direction_world: vec3f, near: f32, far: f32, is_visibility: bool) -> TraversalHit {
    let hit = ludus::traversal::trace_closest(ludus::ray::Ray(origin_world + near * direction_world, direction_world, far - near), ludus_holes);
    if hit.triangle == ludus::records::NONE {
        return TraversalHit(hit.triangle, far, vec2(0.0));
    }
    return TraversalHit(scene::geometry::index_of(hit), hit.t + near, hit.barycentric);
}

fn ludus_trace(queries: Queries, ray: ludus::ray::Ray, holes: ludus::ray::RayFilter, is_shadow: bool) -> ludus::ray::Hit {
    ludus_holes = holes;
    let found: TraversalHit = trace_world(ray.origin, ray.direction, 0.0, ray.t_max, is_shadow);
    let place = scene::geometry::stored(found.triangle_index);
    if place.triangle == ludus::records::NONE && found.triangle_index != ludus::records::NONE {
        scene::launch::fail_scene_query(queries, scene::launch::LUDUS_SCENE_FAILURE_TRAVERSAL);
    }
    return ludus::ray::Hit(found.distance_world, place.triangle, place.instance, found.barycentric);
}
