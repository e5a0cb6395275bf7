// The share of a light sample that arrives, in a kernel that has a wavelength.
#define_import_path ludus::shadow
#import ludus::features::WAVELENGTH
#import ludus::optical::optical_field
#import ludus::pane::trace_transmittance
#import ludus::ray::{FAR, Ray, RayFilter}
#import ludus::traversal::trace_any

var<private> fault: u32;

fn arriving_share(ray: Ray, ray_filter: RayFilter) -> vec3f {
    if ray.t_max == FAR {
        return trace_transmittance(ray, ray_filter);
    }
    let field = optical_field(ray, ray_filter, trace_any(ray, ray_filter), WAVELENGTH);
    fault = select(fault, field.fault, fault == 0u);
    return vec3(dot(field.value, field.value));
}

// The first fault of this invocation, or zero if it has had none.
fn optical_fault() -> u32 {
    return fault;
}
