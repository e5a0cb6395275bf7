//! Axis-aligned boxes in single precision.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, Vec3A, Vec3Swizzles};
use ludus_scene::Bounds;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    /// A box that is inside out, so that its union with another is that other.
    pub const EMPTY: Self = Self { min: Vec3A::MAX, max: Vec3A::MIN };

    #[inline]
    pub fn new(min: Vec3A, max: Vec3A) -> Self {
        Self { min, max }
    }

    #[inline]
    pub fn around(points: impl Iterator<Item = glam::Vec3>) -> Self {
        points.fold(Self::EMPTY, |bounds, it| bounds.union(&Self::from_point(it.into())))
    }

    #[inline]
    pub fn from_point(point: Vec3A) -> Self {
        Self::new(point, point)
    }

    #[inline]
    pub fn from_points(points: &[Vec3A]) -> Self {
        points.iter().fold(Self::EMPTY, |all, &point| all.union(&Self::from_point(point)))
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    #[inline]
    pub fn intersection(&self, other: &Self) -> Self {
        Self::new(self.min.max(other.min), self.max.min(other.max))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    #[inline]
    pub fn diagonal(&self) -> Vec3A {
        self.max - self.min
    }

    #[inline]
    pub fn center(&self) -> Vec3A {
        0.5 * (self.min + self.max)
    }

    /// Half of the surface area. The chance that a random ray meets the box is proportional to it.
    #[inline]
    pub fn half_area(&self) -> f32 {
        let diagonal = self.diagonal();
        diagonal.dot(diagonal.yzx())
    }

    /// Grows the box by the largest rounding error that the slab test and the triangle test can make within `around`.
    #[inline]
    pub fn padded(&self, around: &Self) -> Self {
        let margin = 2.0 * f32::EPSILON * (around.min.abs().max(around.max.abs()) + around.diagonal().max_element());
        Self::new(self.min - margin, self.max + margin)
    }

    pub fn transformed(&self, transform: &DAffine3) -> Self {
        let Bounds { min, max } = Bounds::of_transformed([self.min.into(), self.max.into()], transform);
        Self::new(min.as_vec3a(), max.as_vec3a())
    }
}
