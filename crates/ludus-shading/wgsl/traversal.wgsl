// The CPU's traversal is written in Rust.
#define_import_path ludus::traversal
#import ludus::ray::{Hit, Ray, RayFilter}
#import ludus::records::NONE

// Rust's `Host` replaces this body.
fn traverse(ray: Ray, ray_filter: RayFilter, stop_at_any: bool) -> Hit {
    return Hit();
}

fn trace_closest(ray: Ray, ray_filter: RayFilter) -> Hit {
    return traverse(ray, ray_filter, false);
}

fn trace_any(ray: Ray, ray_filter: RayFilter) -> bool {
    return traverse(ray, ray_filter, true).triangle != NONE;
}
