// Finding a hit by testing every triangle. The CPU uses `test_all` in the `traversal` module of `ludus-accel` instead.
#define_import_path ludus::traversal
#import ludus::candidate::{accepts, is_hidden_back}
#import ludus::features::HAS_SHARED_MESHES
#import ludus::ray::{Hit, Ray, RayFilter}
#import ludus::records::NONE
#import ludus::storage::header
#import ludus::tables::load_placement
#import ludus::triangle::{ShearedRay, authored_barycentric, intersect_quad, shear_ray}

fn test_range(closest: Hit, range: vec2u, instance: u32, ray: ShearedRay, ray_filter: RayFilter) -> Hit {
    var hit = closest;
    var first = range.x;
    while first < range.y {
        let found = intersect_quad(first, ray);
        first = select((first | 1u) + 1u, first + 1u, found.has_more);
        let candidate = Hit(found.t, found.triangle, instance, authored_barycentric(found.triangle, found.weights));
        if found.t > 0.0 && found.t < hit.t && !is_hidden_back(candidate, found.is_clockwise, ray_filter) && accepts(candidate, ray_filter) {
            hit = candidate;
        }
    }
    return hit;
}

fn trace_closest(ray: Ray, ray_filter: RayFilter) -> Hit {
    let miss = Hit(ray.t_max, NONE, NONE, vec2(0.0));
    var hit = test_range(miss, vec2(0u, header.flattened_count), NONE, shear_ray(ray.origin, ray.direction), ray_filter);
    for (var instance = 0u; HAS_SHARED_MESHES && instance < header.placement_count; instance++) {
        let placement = load_placement(instance);
        let rows = placement.object_from_world;
        let sheared = shear_ray(vec4(ray.origin, 1.0) * rows, vec4(ray.direction, 0.0) * rows);
        hit = test_range(hit, placement.triangles, instance, sheared, ray_filter);
    }
    return hit;
}

fn traverse(ray: Ray, ray_filter: RayFilter, stop_at_any: bool) -> Hit {
    return trace_closest(ray, ray_filter);
}

fn trace_any(ray: Ray, ray_filter: RayFilter) -> bool {
    return trace_closest(ray, ray_filter).triangle != NONE;
}
