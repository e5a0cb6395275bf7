//! Cameras. glTF ignores their scale.

use super::Importer;
use super::document::{EXPORT_AGAIN, Place};
use glam::{DAffine3, DVec3};
use gltf::json;
use ludus_core::Result;
use ludus_scene::animation::GlobalPose;
use ludus_scene::{Camera, Projection};

impl Importer<'_> {
    /// The camera, and its transform in the space of its node if it needs one.
    pub fn camera(
        &mut self,
        source: &json::Camera,
        node: &GlobalPose,
        place: &Place,
    ) -> Result<(Camera, Option<DAffine3>)> {
        let (mut world_from_camera, mut node_from_camera) = (node.rig_from_camera(None)?, None);
        let (projection, aspect, near, far) = match (&source.perspective, &source.orthographic) {
            (Some(lens), _) => {
                let far = lens.zfar.unwrap_or(f32::INFINITY);
                (Projection::Perspective { fov_radians: lens.yfov }, lens.aspect_ratio, lens.znear.max(0.0), far)
            }
            (_, Some(view)) => {
                // A negative magnification mirrors the picture. A near plane behind the camera is one that stands there.
                let (signs, behind) =
                    (DVec3::new(view.xmag.into(), view.ymag.into(), 1.0).signum(), (-view.znear).max(0.0));
                if signs != DVec3::ONE || behind > 0.0 {
                    node_from_camera =
                        Some(DAffine3::from_translation(DVec3::Z * f64::from(behind)) * DAffine3::from_scale(signs));
                    world_from_camera = node.rig_from_camera(node_from_camera)?;
                }
                let projection = Projection::Orthographic { half_extent: view.ymag.abs() };
                (projection, Some((view.xmag / view.ymag).abs()), view.znear + behind, view.zfar + behind)
            }
            _ => return Err(place.error("its camera has no projection", EXPORT_AGAIN)),
        };
        if far <= near {
            self.report.note(place, "a camera's far plane is not beyond its near plane, and is left out");
        }
        let depth_range = [near, if far > near { far } else { f32::INFINITY }];
        let aspect = aspect.filter(|&it| it > 0.0);
        Ok((Camera { projection, aspect, depth_range, ..Camera::new(world_from_camera) }, node_from_camera))
    }
}
