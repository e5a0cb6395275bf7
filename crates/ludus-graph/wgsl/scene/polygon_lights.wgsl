// The end of the chapter in `polygon_light.wgsl`: what needs the scene.
#define_import_path scene::polygon_lights
#import ludus::polygon_light::{PolygonLightReceiver, make_receiver, reflection_of}
#import scene::geometry::SurfaceHit
#import scene::materials::MaterialSample

/// Looks up a material's lobe for a view, which points away from the surface.
fn make_polygon_light_receiver(surface: SurfaceHit, material: MaterialSample, view_world: vec3f) -> PolygonLightReceiver {
    let seen = ludus::path_vertex::seen_from(material.ludus_front, view_world);
    return make_receiver(surface.position_world, surface.position_error, seen.frame[2], seen.frame * seen.view, reflection_of(seen.bsdf));
}
