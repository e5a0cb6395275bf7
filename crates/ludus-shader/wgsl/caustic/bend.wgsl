// A bend: a perfectly specular reflection or refraction at solid glass or at a mirror, and how it moves nearby rays.
#define_import_path ludus::bend
#import ludus::boundary::{Interface, cross_microfacet}
#import ludus::bsdf::{Bsdf, is_specular}
#import ludus::conductor::SURFACE_CONDUCTOR
#import ludus::dielectric::SURFACE_DIELECTRIC
#import ludus::fresnel::{fresnel_conductor, fresnel_schlick}
#import ludus::lobe::{flip, is_kind}
#import ludus::metallic_roughness::SURFACE_METALLIC_ROUGHNESS
#import ludus::path_vertex::{Vertex, sides_agree}
#import ludus::surface::{SurfacePoint, world_edges}

struct Bend {
    direction: vec3f,
    // The share of radiance that goes this way. It is zero if none does.
    weight: vec3f,
}

// How a ray's origin and direction change with one angle of the first ray of its chain.
//
// Igehy 1999, "Tracing Ray Differentials".
struct Differential {
    position: vec3f,
    direction: vec3f,
}

// Whether it is a metallic-roughness metal of the least roughness. That keeps a light's highlight where the camera sees it. On the way
// from a rough surface it counts as a mirror, since no light sample could find its caustic.
fn is_polished(bsdf: Bsdf) -> bool {
    return !bsdf.is_coated && is_kind(bsdf.lobes.kind, SURFACE_METALLIC_ROUGHNESS) && bsdf.lobes.extra[3].y == 1.0;
}

fn can_bend(bsdf: Bsdf) -> bool {
    let is_solid = is_kind(bsdf.lobes.kind, SURFACE_DIELECTRIC) || is_kind(bsdf.lobes.kind, SURFACE_CONDUCTOR);
    return (is_specular(bsdf) && !bsdf.is_coated && is_solid) || is_polished(bsdf);
}

// The vertex must be one that `can_bend`.
fn bend_at(here: Vertex, refracts: bool) -> Bend {
    let lobes = here.bsdf.lobes;
    var light = flip(-here.view);
    var weight = vec3(0.0);
    if is_kind(lobes.kind, SURFACE_DIELECTRIC) {
        let crossed = cross_microfacet(Interface(lobes.fresnel.x, vec2(0.0)), here.view, vec3(0.0, 0.0, 1.0), refracts);
        light = crossed.light;
        weight = crossed.chance * crossed.weight * select(vec3(1.0), lobes.color, refracts);
    } else if !refracts && is_polished(here.bsdf) {
        weight = fresnel_schlick(here.view.z, lobes.fresnel);
    } else if !refracts {
        weight = fresnel_conductor(here.view.z, lobes.fresnel, lobes.color);
    }
    let direction = normalize(here.frame * light);
    return Bend(direction, select(vec3(0.0), weight, sides_agree(here, light, direction)));
}

// Carries a differential along its ray, to the plane of the triangle that the ray has hit after `span`.
fn carried_to(surface: SurfacePoint, direction: vec3f, span: f32, differential: Differential) -> Differential {
    let moved = differential.position + span * differential.direction;
    let normal = surface.geometric_normal;
    return Differential(moved - direction * (dot(moved, normal) / dot(direction, normal)), differential.direction);
}

// The change of barycentric coordinates for a move within a triangle's plane.
fn barycentric_move(surface: SurfacePoint, offset: vec3f) -> vec2f {
    let edges = world_edges(surface);
    let normal = surface.geometric_normal;
    let across = mat2x3(cross(edges[1], normal), cross(normal, edges[0]));
    return (offset * across) / dot(edges[0], across[0]);
}
