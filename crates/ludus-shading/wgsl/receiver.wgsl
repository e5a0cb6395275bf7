// Paths that begin on a surface, for baking its light.
#define_import_path ludus::receiver
#import ludus::bsdf::uncoated
#import ludus::connection::{TO_SOURCE, add_if_visible, choose_for_path, connect_to_source, samples_sources}
#import ludus::diffuse::diffuse_lobes
#import ludus::effort::Advice
#import ludus::frame::frame_from_normal
#import ludus::path::scatter
#import ludus::path_state::Path
#import ludus::path_vertex::Vertex
#import ludus::records::LIGHT_MESH
#import ludus::surface::SurfacePoint
#import ludus::tables::load_light

// Scatters a new path as a white matte surface would, and returns whether it goes on. The direct light of analytic
// lights is left out, since raster adds that itself.
fn scatter_at_receiver(path: ptr<function, Path>, surface: SurfacePoint, at_front: bool) -> bool {
    let normal = select(-1.0, 1.0, at_front) * surface.shading_normal;
    let here = Vertex(surface, normal, frame_from_normal(normal), vec3(0.0, 0.0, 1.0), uncoated(diffuse_lobes(vec3(1.0))));
    (*path).events = 1u;
    if samples_sources() {
        let choice = choose_for_path(path, here, Advice());
        if choice.pmf > 0.0 && load_light(choice.source).kind >= LIGHT_MESH {
            add_if_visible(path, TO_SOURCE, connect_to_source(*path, here, choice));
        }
    }
    return scatter(path, here, Advice());
}
