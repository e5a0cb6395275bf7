//! Stored triangles and their watertight intersection. `triangle.wgsl` does the same test for a GPU's traversal.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};

/// The front is the side from which the corners run clockwise.
pub const FLIPPED: u32 = 1 << 31;
/// The vertex normals differ from the triangle's own, so shading must interpolate them.
pub const SMOOTH: u32 = 1 << 30;
/// The material may have holes, so a ray must test its opacity before it counts a hit.
pub const CUT_OUT: u32 = 1 << 29;
/// The triangle was flattened by a transform that mirrors.
pub const MIRRORED: u32 = 1 << 28;
pub const MATERIAL_MASK: u32 = MIRRORED - 1;

/// Three rows: the corners' X, Y and Z. A ray permutes the axes by choosing which row to load.
///
/// The fourth lanes hold integers: the instance, the primitive, and a tag. A triangle of a shared mesh has no instance
/// of its own, and its tag holds a material slot where the others hold a material.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Triangle {
    pub(crate) rows: [Vec4; 3],
}

impl Triangle {
    pub fn new([a, b, c]: [Vec3; 3], instance: u32, primitive: u32, tag: u32) -> Self {
        let row = |axis: usize, lane: u32| Vec4::new(a[axis], b[axis], c[axis], f32::from_bits(lane));
        Self { rows: [row(0, instance), row(1, primitive), row(2, tag)] }
    }

    #[inline]
    pub fn corners(&self) -> [Vec3; 3] {
        let [x, y, z] = self.rows;
        [Vec3::new(x.x, y.x, z.x), Vec3::new(x.y, y.y, z.y), Vec3::new(x.z, y.z, z.z)]
    }

    /// The corners, for vector arithmetic.
    #[inline]
    pub fn wide_corners(&self) -> [Vec3A; 3] {
        let rows = Mat3A::from_cols(self.coordinates(Axis::X), self.coordinates(Axis::Y), self.coordinates(Axis::Z))
            .transpose();
        [rows.x_axis, rows.y_axis, rows.z_axis]
    }

    #[inline]
    pub fn instance(&self) -> u32 {
        self.rows[0].w.to_bits()
    }

    #[inline]
    pub fn primitive(&self) -> u32 {
        self.rows[1].w.to_bits()
    }

    #[inline]
    pub fn tag(&self) -> u32 {
        self.rows[2].w.to_bits()
    }

    /// The normal on the side from which the corners run anticlockwise.
    pub fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners().map(|corner| corner.as_dvec3());
        (b - a).cross(c - a).normalize_or(glam::DVec3::Z).as_vec3()
    }

    pub fn area(&self) -> f64 {
        let [a, b, c] = self.corners().map(|corner| corner.as_dvec3());
        0.5 * (b - a).cross(c - a).length()
    }

    /// One row without its integer lane. Read as a float, that integer is subnormal and slows arithmetic down.
    #[inline]
    fn coordinates(&self, axis: Axis) -> Vec3A {
        Vec3A::from_vec4(glam::Vec4Swizzles::xyzz(self.rows[axis as usize]))
    }
}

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

/// The barycentric coordinates of the second and third corners, from the weights of all three.
#[inline(always)]
pub fn barycentric_of(weights: Vec3A) -> Vec2 {
    (weights.yz() / weights.element_sum()).abs()
}

/// The ray parameter, and the weights of the three corners times a common factor, if the ray hits before `t_max`.
///
/// Woop, Benthin and Wald 2013, "Watertight Ray/Triangle Intersection". We compare each edge's two products instead
/// of testing the sign of their difference. A compiler cannot fuse a comparison, so both triangles at an edge round
/// alike, and no fallback to double precision is needed.
#[inline]
pub fn intersect_triangle(triangle: &Triangle, ray: &ShearedRay, t_max: f32) -> Option<(f32, Vec3A)> {
    let z = triangle.coordinates(ray.axes[2]) - ray.origin.z;
    let x = (triangle.coordinates(ray.axes[0]) - ray.origin.x) - ray.shear.x * z;
    let y = (triangle.coordinates(ray.axes[1]) - ray.origin.y) - ray.shear.y * z;
    let (left, right) = (x.yzx() * y.zxy(), y.yzx() * x.zxy());
    if left.cmplt(right).any() & left.cmpgt(right).any() {
        return None;
    }
    let weights = (left - right).abs();
    // A ray in the triangle's plane gives zero over zero, which fails both comparisons.
    let t = weights.dot(z) * ray.shear.z / weights.element_sum();
    ((t > 0.0) & (t < t_max)).then_some((t, weights))
}
