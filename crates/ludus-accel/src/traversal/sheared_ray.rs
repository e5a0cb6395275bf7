//! The watertight intersection of one ray with a quad. `triangle.wgsl` does the same test for a GPU's traversal.

use crate::bvh::quad::Quad;
use glam::{Vec3, Vec3A, Vec3Swizzles, Vec4Swizzles};

/// A ray, stored as the shear that maps it onto the Z axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShearedRay {
    pub(crate) axes: [Axis; 3],
    pub(crate) origin: Vec3,
    pub(crate) shear: Vec3,
}

/// An axis, as an index that needs no bounds check.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Axis {
    #[default]
    X,
    Y,
    Z,
}

/// The axes in the order that puts a direction's longest last. The index is two if that is X, plus one if Y is longer than
/// Z. They are looked up, because a branch on a random direction is mispredicted half of the time.
pub(crate) const AXES: [[Axis; 3]; 4] = {
    use Axis::{X, Y, Z};
    [[X, Y, Z], [Z, X, Y], [Y, Z, X], [Y, Z, X]]
};

#[inline(always)]
pub fn shear_ray(origin: &[f32; 3], direction: &[f32; 3]) -> ShearedRay {
    let size = Vec3::from(*direction).abs();
    let axes = AXES[2 * usize::from((size.x > size.y) & (size.x > size.z)) + usize::from(size.y > size.z)];
    let permute = |vector: &[f32; 3]| Vec3::from(axes.map(|axis| vector[axis as usize]));
    let direction = permute(direction);
    ShearedRay { axes, origin: permute(origin), shear: direction.with_z(1.0) * direction.z.recip() }
}

impl ShearedRay {
    /// For each of a quad's triangles that the ray hits: the ray parameter, and the weights of the three corners in the
    /// quad's order, times a common factor.
    ///
    /// Woop, Benthin and Wald 2013, "Watertight Ray/Triangle Intersection". We compare each edge's two products instead
    /// of testing the sign of their difference. A compiler cannot fuse a comparison, so both triangles at an edge round
    /// alike, and no fallback to double precision is needed.
    #[inline]
    pub fn intersect(&self, quad: &Quad) -> [Option<(f32, Vec3A)>; 2] {
        let z = quad.rows[self.axes[2] as usize] - self.origin.z;
        let x = (quad.rows[self.axes[0] as usize] - self.origin.x) - self.shear.x * z;
        let y = (quad.rows[self.axes[1] as usize] - self.origin.y) - self.shear.y * z;
        let hit = |[x, y, z]: [Vec3A; 3]| {
            let (left, right) = (x.yzx() * y.zxy(), y.yzx() * x.zxy());
            if left.cmplt(right).any() == left.cmpgt(right).any() {
                return None;
            }
            let weights = (left - right).abs();
            let t = weights.dot(z) * self.shear.z / weights.element_sum();
            (t > 0.0).then_some((t, weights))
        };
        [hit([x, y, z].map(Vec3A::from_vec4)), hit([x, y, z].map(|it| Vec3A::from_vec4(it.xzww())))]
    }
}
