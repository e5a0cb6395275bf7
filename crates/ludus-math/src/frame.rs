//! Orthonormal frames. Scattering functions work in a frame whose Z axis is the shading normal.

use glam::{Mat3A, Vec3A};

/// A right-handed orthonormal basis.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub tangent: Vec3A,
    pub bitangent: Vec3A,
    pub normal: Vec3A,
}

impl Frame {
    /// Any frame around a unit normal.
    ///
    /// Duff et al. 2017, "Building an Orthonormal Basis, Revisited". The paper switches hemispheres at `z = 0`, where
    /// every wall lies, so that rounding would pick the frame and two processors would disagree. We switch at -0.3.
    #[inline]
    pub fn from_normal(normal: impl Into<Vec3A>) -> Self {
        let normal = normal.into();
        let sign = if normal.z > -0.3 { 1.0 } else { -1.0 };
        let a = -1.0 / (sign + normal.z);
        let b = normal.x * normal.y * a;
        Self {
            tangent: Vec3A::new(1.0 + sign * normal.x * normal.x * a, sign * b, -sign * normal.x),
            bitangent: Vec3A::new(b, sign + normal.y * normal.y * a, -normal.y),
            normal,
        }
    }

    #[inline]
    pub fn to_local<V: From<Vec3A> + Into<Vec3A>>(&self, world: V) -> V {
        (Mat3A::from_cols(self.tangent, self.bitangent, self.normal).transpose() * world.into()).into()
    }

    #[inline]
    pub fn to_world<V: From<Vec3A> + Into<Vec3A>>(&self, local: V) -> V {
        (Mat3A::from_cols(self.tangent, self.bitangent, self.normal) * local.into()).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;
    use crate::warp::sample_uniform_sphere;

    #[test]
    fn frames_are_orthonormal_and_right_handed() {
        let mut stream = Stream::new(1);
        let random = (0..1000).map(|_| sample_uniform_sphere(stream.pair()).to_vec3a());
        for normal in random.chain([Vec3A::Z, -Vec3A::Z, Vec3A::X, -Vec3A::Y]) {
            let frame = Frame::from_normal(normal);
            assert!(frame.tangent.cross(frame.bitangent).abs_diff_eq(normal, 1e-5));
            let local = Vec3A::new(0.2, -0.5, 0.7);
            assert!(frame.to_local(frame.to_world(local)).abs_diff_eq(local, 1e-5));
        }
    }
}
