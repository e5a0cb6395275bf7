//! The light that arrives from infinitely far away.

use crate::check::check_color;
use crate::{Camera, Texture};
use glam::{Mat3, Vec3};
use ludus_core::{Error, Result};
use ludus_math::sphere_map::SphereMap;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// The radiance in every direction, or with a map, the factor that multiplies the map.
    pub radiance: Vec3,
    pub map: Option<EnvironmentMap>,
}

/// An image of the sphere of directions. Radiance is constant over each texel.
#[derive(Clone, Debug)]
pub struct EnvironmentMap {
    pub texture: Arc<Texture>,
    pub layout: SphereMap,
    /// A rotation, or a rotation and a mirror.
    pub world_from_map: Mat3,
}

impl From<Vec3> for Environment {
    fn from(radiance: Vec3) -> Self {
        Self { radiance, map: None }
    }
}

impl EnvironmentMap {
    /// Exchanges Y and Z, which are the poles of the two layouts.
    pub const SWAP_POLES: Mat3 = Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::Y);

    /// A map with +Y up. A square image has the equal-area layout, and any other has the latitude-longitude layout.
    pub fn upright(texture: Arc<Texture>) -> Self {
        match texture.size() {
            [width, height] if width == height => {
                Self { texture, layout: SphereMap::EqualArea, world_from_map: Self::SWAP_POLES }
            }
            _ => Self { texture, layout: SphereMap::LatLong, world_from_map: Mat3::IDENTITY },
        }
    }
}

impl Environment {
    /// Turned about +Y, counter-clockwise when seen from above.
    pub fn rotated(mut self, degrees: f32) -> Self {
        if let Some(map) = &mut self.map {
            map.world_from_map = Mat3::from_rotation_y(degrees.to_radians()) * map.world_from_map;
        }
        self
    }

    /// Mirrored for a camera that mirrors its picture, as pbrt's left-handed ones do, so that it is seen the right way
    /// round.
    pub fn seen_by(mut self, camera: &Camera) -> Self {
        let axes = camera.world_from_camera.matrix3;
        if let Some(map) = self.map.as_mut().filter(|_| axes.determinant() < 0.0) {
            let across = if axes.x_axis.x.abs() >= axes.x_axis.z.abs() { Vec3::X } else { Vec3::Z };
            map.world_from_map = Mat3::from_diagonal(1.0 - 2.0 * across) * map.world_from_map;
        }
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_rigid = |axes: Mat3| (axes.transpose() * axes).abs_diff_eq(Mat3::IDENTITY, 1e-3);
        if self.map.as_ref().is_some_and(|map| !is_rigid(map.world_from_map)) {
            let help = "use three axes of length one, at right angles";
            return Err(Error::invalid_scene("the environment's transform is no rotation", help));
        }
        check_color("environment's radiance", self.radiance)
    }
}
