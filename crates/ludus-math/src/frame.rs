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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{random::Stream, warp::sample_uniform_sphere};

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
