//! Orthonormal frames. Scattering functions work in a frame whose Z axis is the shading normal.

use glam::Vec3;

/// A right-handed orthonormal basis.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub tangent: Vec3,
    pub bitangent: Vec3,
    pub normal: Vec3,
}

impl Frame {
    /// Any frame around a unit normal.
    ///
    /// Duff et al. 2017, "Building an Orthonormal Basis, Revisited". The paper switches hemispheres at `z = 0`, where
    /// every wall lies, so that rounding would pick the frame and two processors would disagree. We switch at -0.3.
    /// Twin of `frame_from_normal` in `frame.wgsl`.
    #[inline]
    pub fn from_normal(normal: Vec3) -> Self {
        let sign = if normal.z > -0.3 { 1.0 } else { -1.0 };
        let a = -1.0 / (sign + normal.z);
        let b = normal.x * normal.y * a;
        Self {
            tangent: Vec3::new(1.0 + sign * normal.x * normal.x * a, sign * b, -sign * normal.x),
            bitangent: Vec3::new(b, sign + normal.y * normal.y * a, -normal.y),
            normal,
        }
    }

    #[inline]
    pub fn to_local(&self, world: Vec3) -> Vec3 {
        Vec3::new(world.dot(self.tangent), world.dot(self.bitangent), world.dot(self.normal))
    }

    #[inline]
    pub fn to_world(&self, local: Vec3) -> Vec3 {
        self.tangent * local.x + self.bitangent * local.y + self.normal * local.z
    }
}

/// The least cosine between a clipped shading normal and the view, before it is made a unit vector again. A BSDF is
/// zero on the horizon itself.
pub const SHADING_NORMAL_MINIMUM_OUTGOING_COSINE: f32 = 0.01;

/// Leans a shading normal towards the view until the view lies above its horizon.
///
/// Peters 2021, "BRDF Importance Sampling for Polygonal Lights", section 6.1. Twin of the function in `frame.wgsl`.
pub fn clip_shading_normal(normal: Vec3, view: Vec3) -> Vec3 {
    let missing = SHADING_NORMAL_MINIMUM_OUTGOING_COSINE - normal.dot(view);
    if missing > 0.0 { (normal + missing * view).normalize() } else { normal }
}

/// A frame around the clipped normal, whose tangent stays as near as it can.
pub fn clip_frame(frame: Frame, view: Vec3) -> Frame {
    let normal = clip_shading_normal(frame.normal, view);
    let across = normal.cross(frame.tangent);
    if frame.normal.dot(view) >= SHADING_NORMAL_MINIMUM_OUTGOING_COSINE {
        frame
    } else if across.length_squared() < 1e-6 {
        Frame::from_normal(normal)
    } else {
        Frame { tangent: across.normalize().cross(normal), bitangent: across.normalize(), normal }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{random::Stream, warp::sample_uniform_sphere};

    #[test]
    fn a_clipped_normal_sees_the_view() {
        let facing = Vec3::new(0.6, 0.0, 0.8);
        assert_eq!(clip_shading_normal(facing, Vec3::Z), facing);
        assert!(clip_shading_normal(-Vec3::Z, Vec3::Z).abs_diff_eq(Vec3::Z, 1e-6));
        let grazing = clip_frame(Frame::from_normal(Vec3::X), Vec3::Z);
        assert!((grazing.normal.z - 0.01 / 1.0001f32.sqrt()).abs() < 1e-7);
        assert!(grazing.tangent.cross(grazing.bitangent).abs_diff_eq(grazing.normal, 1e-6));
    }

    #[test]
    fn frames_are_orthonormal_and_right_handed() {
        let mut stream = Stream::new(1);
        let random = (0..1000).map(|_| sample_uniform_sphere(stream.pair()));
        for normal in random.chain([Vec3::Z, -Vec3::Z, Vec3::X, -Vec3::Y]) {
            let frame = Frame::from_normal(normal);
            assert!(frame.tangent.cross(frame.bitangent).abs_diff_eq(normal, 1e-5));
            let local = Vec3::new(0.2, -0.5, 0.7);
            assert!(frame.to_local(frame.to_world(local)).abs_diff_eq(local, 1e-5));
        }
    }
}
