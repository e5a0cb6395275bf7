// Paths that begin on a surface, for baking its light.
#define_import_path ludus::receiver
#import ludus::bsdf::Bsdf
#import ludus::features::HAS_SOURCES
#import ludus::frame::frame_from_normal
#import ludus::light::sample_incident
#import ludus::path::{Path, add_if_visible, choose_source, connect, scatter}
#import ludus::path_vertex::Vertex
#import ludus::records::{LIGHT_MESH, SURFACE_DIFFUSE}
#import ludus::surface::SurfacePoint
#import ludus::tables::load_light

// Scatters a new path as a white matte surface would, and returns whether it goes on. The direct light of analytic
// lights is left out, since raster adds that itself.
fn scatter_at_receiver(path: ptr<function, Path>, surface: SurfacePoint, at_front: bool) -> bool {
    let normal = select(-1.0, 1.0, at_front) * surface.shading_normal;
    var here = Vertex(surface, normal, frame_from_normal(normal), vec3(0.0, 0.0, 1.0), Bsdf());
    here.bsdf.lobes.kind = SURFACE_DIFFUSE;
    here.bsdf.lobes.color = vec3(1.0);
    (*path).events = 1u;
    if HAS_SOURCES {
        let choice = choose_source(path, here);
        if choice.pmf > 0.0 && load_light(choice.source).kind >= LIGHT_MESH {
            add_if_visible(path, connect(*path, here, choice.pmf, sample_incident(choice.source, surface.position, choice.bits)));
        }
    }
    return scatter(path, here);
}
