//! Cameras. glTF ignores their scale.

use super::Importer;
use super::document::{EXPORT_AGAIN, Place};
use super::tree::Inherited;
use glam::{DAffine3, DVec3};
use gltf::json;
use ludus_core::Result;
use ludus_scene::{Camera, Projection};

impl Importer<'_> {
    pub fn camera(&mut self, source: &json::Camera, node: &Inherited, place: &Place) -> Result<Camera> {
        let turned = Camera::new(DAffine3::IDENTITY).aimed(DVec3::ZERO, -node.axes.z_axis, node.axes.y_axis)?;
        let mut world_from_camera =
            DAffine3::from_translation(node.world_from_node.translation) * turned.world_from_camera;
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
                    world_from_camera *=
                        DAffine3::from_translation(DVec3::Z * f64::from(behind)) * DAffine3::from_scale(signs);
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
        Ok(Camera { projection, aspect: aspect.filter(|&it| it > 0.0), depth_range, ..Camera::new(world_from_camera) })
    }
}
