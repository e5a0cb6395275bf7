// Keeping a shading normal from turning light into the surface that it lies on. Twin of `shading_view.rs`.
#define_import_path ludus::shading_view
#import ludus::features::HAS_SHADING_NORMALS

const LEAST_HEIGHT: f32 = 0.1;

fn above(view: vec3f) -> vec3f {
    return vec3(view.xy, max(abs(view.z), 1e-6));
}

fn folded(mirrored: vec3f, towards_viewer: vec3f, normal: vec3f) -> vec3f {
    let height = dot(mirrored, normal);
    return mirrored + (max(abs(height), min(0.5 * abs(dot(towards_viewer, normal)), LEAST_HEIGHT)) - height) * normal;
}

// After Keller et al. 2017, "The Iray Light Transport Simulation and Rendering System", appendix A.3, but the view moves
// in place of the normal.
fn shading_view(frame: mat3x3f, towards_viewer: vec3f, smooth_normal: vec3f, geometric_normal: vec3f) -> vec3f {
    let view = above(towards_viewer * frame);
    if !HAS_SHADING_NORMALS || all(frame[2] == geometric_normal) {
        return view;
    }
    let mirrored = folded(frame * vec3(-view.xy, view.z), towards_viewer, smooth_normal);
    return above(-normalize(folded(mirrored, towards_viewer, geometric_normal)) * frame);
}
