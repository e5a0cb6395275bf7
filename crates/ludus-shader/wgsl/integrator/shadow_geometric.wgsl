// The share of a light sample that arrives, in geometric optics.
#define_import_path ludus::shadow
#import ludus::pane::trace_transmittance
#import ludus::ray::{Ray, RayFilter}

fn arriving_share(ray: Ray, ray_filter: RayFilter) -> vec3f {
    return trace_transmittance(ray, ray_filter);
}

fn optical_fault() -> u32 {
    return 0u;
}
