// Finding a hit by walking the BVH to the end.
#define_import_path ludus::traversal
#import ludus::ray::{Hit, Ray, RayFilter}
#import ludus::records::NONE
#import ludus::walk::{found_by, has_ended, start_walk, step_walk}

fn traverse(ray: Ray, ray_filter: RayFilter, stop_at_any: bool) -> Hit {
    var walk = start_walk(ray);
    while !has_ended(walk) {
        step_walk(&walk, ray, ray_filter, stop_at_any);
    }
    return found_by(walk);
}

fn trace_closest(ray: Ray, ray_filter: RayFilter) -> Hit {
    return traverse(ray, ray_filter, false);
}

fn trace_any(ray: Ray, ray_filter: RayFilter) -> bool {
    return traverse(ray, ray_filter, true).triangle != NONE;
}
