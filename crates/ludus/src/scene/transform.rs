use crate::Result;
use glam::{DAffine3, DVec3, Mat4, Vec3};

/// An affine transform. Each method applies its step after the ones before it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transform(pub(crate) DAffine3);

pub(crate) fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self(DAffine3::IDENTITY);

    /// From the columns of a matrix, with the translation in the last. A projective matrix is refused.
    pub fn from_columns(columns: [[f32; 4]; 4]) -> Result<Self> {
        ludus_scene::affine_from_matrix(Mat4::from_cols_array_2d(&columns).as_dmat4()).map(Self)
    }

    /// The columns of the matrix, with the translation in the last.
    pub fn to_columns(self) -> [[f32; 4]; 4] {
        Mat4::from(self.0.as_affine3a()).to_cols_array_2d()
    }

    /// Then scales along each axis. A negative factor mirrors.
    pub fn scaled(self, factors: [f32; 3]) -> Self {
        Self(DAffine3::from_scale(wide(factors)) * self.0)
    }

    /// Then turns about an axis through the origin, counter-clockwise when seen from its tip.
    pub fn rotated(self, axis: [f32; 3], degrees: f32) -> Self {
        Self(DAffine3::from_axis_angle(wide(axis).normalize(), f64::from(degrees).to_radians()) * self.0)
    }

    /// Then moves.
    pub fn translated(self, offset: [f32; 3]) -> Self {
        Self(DAffine3::from_translation(wide(offset)) * self.0)
    }
}
