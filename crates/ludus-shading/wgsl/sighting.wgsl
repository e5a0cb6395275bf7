// What a path's ray has found, as AOVs and a denoiser's guides show it.
#define_import_path ludus::sighting
#import ludus::bsdf::{albedo_of, is_specular}
#import ludus::emission::emission_at
#import ludus::features::HAS_ENVIRONMENT
#import ludus::light::sky_along
#import ludus::path::vertex_of_event
#import ludus::path_state::{Path, filter_for}
#import ludus::ray::Hit
#import ludus::records::NONE
#import ludus::surface::surface_at
#import ludus::traversal::trace_closest

// The normals are in world space, on the side from which the ray came. The fourth numbers fill whole rows.
struct Sighting {
    // The light of the sky or of an emitter.
    radiance: vec3f,
    is_hit: u32,
    albedo: vec3f,
    is_specular: u32,
    shading_normal: vec4f,
    geometric_normal: vec4f,
}

fn sighting_of(before: Path, hit: Hit) -> Sighting {
    var sighting = Sighting();
    if hit.triangle == NONE {
        if HAS_ENVIRONMENT {
            sighting.radiance = sky_along(before.ray.direction).radiance;
        }
        return sighting;
    }
    var path = before;
    path.events++;
    let surface = surface_at(hit);
    let here = vertex_of_event(path, surface);
    let side = sign(dot(here.smooth_normal, surface.shading_normal));
    let radiance = emission_at(surface, -path.ray.direction);
    return Sighting(radiance, 1u, albedo_of(here.bsdf), u32(is_specular(here.bsdf)), vec4(here.frame[2], 0.0), vec4(side * surface.geometric_normal, 0.0));
}

// The same for a path that is traced alone.
fn next_sighting(path: Path) -> Sighting {
    return sighting_of(path, trace_closest(path.ray, filter_for(path, false)));
}
