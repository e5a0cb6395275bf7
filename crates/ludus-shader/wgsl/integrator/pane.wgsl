// Light through panes: thin, smooth sheets of glass, which do not bend it.
//
// A shadow ray goes on through them. So does a scattered ray, which keeps the density that it was drawn with. MIS then
// weighs the two against each other as if the panes were not there, and each light counts once.
#define_import_path ludus::pane
#import ludus::features::HAS_PANES
#import ludus::kinds::read_pane_share
#import ludus::material::choose_part
#import ludus::random::{mix_bits, unit_floats}
#import ludus::ray::{FAR, Hit, Ray, RayFilter}
#import ludus::records::NONE
#import ludus::surface::{SurfacePoint, UNIT_ROUNDOFF, offset_position, surface_at}
#import ludus::traversal::{trace_any, traverse}

// The most panes that a light sample passes. Only scattered rays find the light behind more.
const MAX_PANES: u32 = 16u;

// The share of light that goes straight through a point. Where only a part of its material is a pane, `seed` decides
// whether this ray meets that part.
fn pane_transmittance(surface: SurfacePoint, direction: vec3f, seed: u32) -> vec3f {
    let bits = mix_bits(mix_bits(~seed ^ surface.at.instance) + surface.at.primitive);
    return read_pane_share(choose_part(surface, unit_floats(vec2(bits)).x), abs(dot(normalize(direction), surface.shading_normal)));
}

// The rest of a shadow ray, from the far side of a surface to the same end.
fn ray_beyond(surface: SurfacePoint, ray: Ray) -> Ray {
    let origin = offset_position(surface, ray.direction, surface.clearance);
    if ray.t_max >= FAR {
        return Ray(origin, ray.direction, ray.t_max);
    }
    let rest = ray.origin + ray.t_max * ray.direction - origin;
    let reach = length(rest);
    return Ray(origin, select(ray.direction, rest / reach, reach > 0.0), reach * (1.0 - 16.0 * UNIT_ROUNDOFF));
}

// A shadow ray on its way through panes. At step zero any hit will do, since most hits are opaque and end the walk. If
// that hit is a pane, the walk starts again and takes the hits in order.
struct PaneWalk {
    ray: Ray,
    share: vec3f,
    step: u32,
}

// Takes what the walk's ray has found. Returns whether there is another ray to trace; if not, the share is final.
fn pass_pane(walk: ptr<function, PaneWalk>, hit: Hit, seed: u32) -> bool {
    if hit.triangle == NONE {
        return false;
    } else if !HAS_PANES || (*walk).step > MAX_PANES {
        (*walk).share = vec3(0.0);
        return false;
    }
    let surface = surface_at(hit);
    let passed = (*walk).share * pane_transmittance(surface, (*walk).ray.direction, seed);
    let goes_on = any(passed != vec3(0.0));
    if (*walk).step > 0u || !goes_on {
        (*walk).share = passed;
        (*walk).ray = ray_beyond(surface, (*walk).ray);
    }
    (*walk).step++;
    return goes_on;
}

// The share of light that gets along a shadow ray.
fn trace_transmittance(ray: Ray, ray_filter: RayFilter) -> vec3f {
    if !HAS_PANES {
        return vec3(f32(!trace_any(ray, ray_filter)));
    }
    var walk = PaneWalk(ray, vec3(1.0), 0u);
    while pass_pane(&walk, traverse(walk.ray, ray_filter, walk.step == 0u), ray_filter.seed) {}
    return walk.share;
}
