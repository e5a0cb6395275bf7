// Keeping a shading normal from turning light into the surface that it lies on.
#define_import_path ludus::shading_view
#import ludus::features::HAS_SHADING_NORMALS

// A mirrored ray is kept this far above the horizon, unless the view itself is grazing.
const LEAST_HEIGHT: f32 = 0.1;

fn above(view: vec3f) -> vec3f {
    return vec3(view.xy, max(abs(view.z), 1e-6));
}

fn folded(mirrored: vec3f, towards_viewer: vec3f, normal: vec3f) -> vec3f {
    let height = dot(mirrored, normal);
    return mirrored + (max(abs(height), min(0.5 * abs(dot(towards_viewer, normal)), LEAST_HEIGHT)) - height) * normal;
}

// The view in the shading frame, which is always above that frame's horizon. Both normals must be on the viewer's side.
//
// Where the shading normal would mirror the view into the surface, that ray is folded back out of it, and the BSDF is
// given the view that leads there. Keller et al. 2017, "The Iray Light Transport Simulation and Rendering System",
// appendix A.3, bend the normal to the same end. Moving the view instead leaves diffuse lobes as they are.
fn shading_view(frame: mat3x3f, towards_viewer: vec3f, smooth_normal: vec3f, geometric_normal: vec3f) -> vec3f {
    let view = above(towards_viewer * frame);
    if !HAS_SHADING_NORMALS || all(frame[2] == geometric_normal) {
        return view;
    }
    let mirrored = folded(frame * vec3(-view.xy, view.z), towards_viewer, smooth_normal);
    return above(-normalize(folded(mirrored, towards_viewer, geometric_normal)) * frame);
}
