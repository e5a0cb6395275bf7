// A surface as a path that arrives at it sees it.
#define_import_path ludus::path_vertex
#import ludus::bsdf::{Bsdf, is_specular, with_clearcoat_normal}
#import ludus::features::CLIPS_NORMALS
#import ludus::frame::clip_frame
#import ludus::lobe::is_kind
#import ludus::material::{bsdf_at, choose_part}
#import ludus::program::material_at
#import ludus::records::SURFACE_PRINCIPLED
#import ludus::normal_map::{clearcoat_normal, shading_frame}
#import ludus::shading_view::shading_view
#import ludus::surface::SurfacePoint

// Reflection is two-sided, so the frame and the smooth normal point to the path's side.
struct Vertex {
    surface: SurfacePoint,
    // Interpolated, before any normal map.
    smooth_normal: vec3f,
    frame: mat3x3f,
    // Towards where the path came from, in the frame.
    view: vec3f,
    bsdf: Bsdf,
}

// `u_part` chooses among the parts of a mixed material.
fn vertex_at(surface: SurfacePoint, towards_viewer: vec3f, u_part: f32) -> Vertex {
    let at_front = dot(towards_viewer, surface.geometric_normal) >= 0.0;
    let side = select(-1.0, 1.0, at_front);
    let part = choose_part(surface, u_part);
    let material = material_at(part.material, surface.at);
    var frame = shading_frame(surface, material, side);
    var bsdf = bsdf_at(material, surface.at, at_front, part.u);
    if is_kind(bsdf.lobes.kind, SURFACE_PRINCIPLED) {
        bsdf = with_clearcoat_normal(bsdf, side * clearcoat_normal(surface, material) * frame);
    }
    if CLIPS_NORMALS && !is_specular(bsdf) {
        frame = clip_frame(frame, towards_viewer);
    }
    let smooth_normal = side * surface.shading_normal;
    return Vertex(surface, smooth_normal, frame, shading_view(frame, towards_viewer, smooth_normal, side * surface.geometric_normal), bsdf);
}

// Whether a direction is on the same side of the smooth surface as of the one that a normal map has tilted. Otherwise
// light would leak.
fn sides_agree(here: Vertex, local: vec3f, world: vec3f) -> bool {
    return local.z * dot(world, here.smooth_normal) > 0.0;
}
