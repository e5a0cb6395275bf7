//! Keeping a shading normal from turning light into the surface that it lies on. Twin of `shading_view.wgsl`.

use crate::lobe::flip;
use glam::Vec3A;
use ludus_math::frame::Frame;

/// A mirrored ray is kept this far above the horizon, unless the view itself is low.
const LEAST_HEIGHT: f32 = 0.1;

/// The view in the shading frame, which is always above its horizon. `normals` are the interpolated and the geometric
/// one, on the view's side.
///
/// Where the shading normal would mirror the view into the surface, that ray is folded back out of it, and the BSDF is
/// given the view that leads there. Keller et al. 2017, "The Iray Light Transport Simulation and Rendering System",
/// appendix A.3, bend the normal to the same end. Moving the view instead leaves diffuse lobes as they are.
#[inline(always)]
pub fn shading_view(frame: &Frame, towards_viewer: Vec3A, normals: [Vec3A; 2]) -> Vec3A {
    let above = |view: Vec3A| view.with_z(view.z.abs().max(1e-6));
    let view = above(frame.to_local(towards_viewer));
    if frame.normal == normals[1] {
        return view;
    }
    let mut mirrored = frame.to_world(flip(-view));
    for normal in normals {
        let (height, least) = (mirrored.dot(normal), (0.5 * towards_viewer.dot(normal).abs()).min(LEAST_HEIGHT));
        mirrored += (height.abs().max(least) - height) * normal;
    }
    above(-frame.to_local(mirrored.normalize()))
}
