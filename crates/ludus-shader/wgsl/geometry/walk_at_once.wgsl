// The walks of a traversal that cannot pause: the first step traces the whole ray.
#define_import_path ludus::walk
#import ludus::ray::{Hit, Ray, RayFilter}
#import ludus::traversal::traverse

struct Walk {
    hit: Hit,
    is_over: bool,
}

fn start_walk(ray: Ray) -> Walk {
    return Walk();
}

fn stop_walk(walk: ptr<function, Walk>) {
    (*walk).is_over = true;
}

fn has_ended(walk: Walk) -> bool {
    return walk.is_over;
}

fn found_by(walk: Walk) -> Hit {
    return walk.hit;
}

fn step_walk(walk: ptr<function, Walk>, ray: Ray, ray_filter: RayFilter, stop_at_any: bool) {
    *walk = Walk(traverse(ray, ray_filter, stop_at_any), true);
}
