// The share of a light sample that arrives. Diffraction is computed in Rust, in double precision.
#define_import_path ludus::shadow
#import ludus::features::DIFFRACTS
#import ludus::pane::trace_transmittance
#import ludus::ray::{FAR, Ray, RayFilter}

// Rust's `Host` replaces this body. The share is NaN if the connection fails, and the host then knows why.
fn optical_share(ray: Ray, ray_filter: RayFilter) -> f32 {
    return 0.0;
}

fn arriving_share(ray: Ray, ray_filter: RayFilter) -> vec3f {
    if DIFFRACTS && ray.t_max != FAR {
        return vec3(optical_share(ray, ray_filter));
    }
    return trace_transmittance(ray, ray_filter);
}

fn optical_fault() -> u32 {
    return 0u;
}
