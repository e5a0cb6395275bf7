//! Bounding boxes.

use glam::{BVec3, DAffine3, DVec3, Vec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    /// The box around a transformed box.
    pub fn of_transformed([min, max]: [Vec3; 2], transform: &DAffine3) -> Self {
        let corner = |bits: u8| Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), max, min);
        let point = |bits| transform.transform_point3(corner(bits).as_dvec3());
        (1..8).map(point).fold(Self { min: point(0), max: point(0) }, |all, p| all.union(Self { min: p, max: p }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}
