//! What makes a transform usable. Scenes keep transforms in `f64`, so that long chains round only once.

use crate::{Error, Result};
use glam::{DAffine3, DMat4, DVec4};

/// The largest world coordinate. Its fourth power, which a squared area reaches, still fits in `f32`.
pub const MAX_COORDINATE: f64 = 1e9;

/// Refuses a transform that is not finite or has no inverse. Mirrors, shears and uneven scales pass.
pub fn check_transform(transform: &DAffine3) -> Result<()> {
    if !transform.is_finite() {
        return Err(Error::invalid_scene("the transform is not finite", "replace its infinite or undefined numbers"));
    }
    let linear = transform.matrix3;
    let volume_if_orthogonal = linear.x_axis.length() * linear.y_axis.length() * linear.z_axis.length();
    if linear.determinant().abs() <= 1e-12 * volume_if_orthogonal || !transform.inverse().as_affine3a().is_finite() {
        return Err(Error::invalid_scene(
            "the transform is singular: it flattens space",
            "give every axis a scale other than zero, and keep the three axes independent",
        ));
    }
    Ok(())
}

/// The affine transform that a homogeneous matrix stands for.
pub fn affine_from_matrix(matrix: DMat4) -> Result<DAffine3> {
    let last_row = matrix.row(3);
    if matrix.is_finite() && (last_row.w == 0.0 || !(last_row / last_row.w).abs_diff_eq(DVec4::W, 1e-5)) {
        return Err(Error::invalid_scene(
            format!("the matrix is not affine: its last row is {last_row}"),
            "transpose it: the translation belongs in the last column, which is places 13 to 15 of a list",
        ));
    }
    Ok(DAffine3::from_mat4(matrix / last_row.w))
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::DVec3;

    #[test]
    fn only_flat_and_non_finite_transforms_are_refused() {
        for scale in [DVec3::splat(1e-6), DVec3::new(-1.0, 1e6, 1e-6)] {
            assert!(check_transform(&DAffine3::from_scale(scale)).is_ok());
        }
        for scale in [DVec3::new(1.0, 0.0, 1.0), DVec3::NAN] {
            assert!(check_transform(&DAffine3::from_scale(scale)).is_err());
        }
        assert!(check_transform(&DAffine3::from_cols(DVec3::X, DVec3::Y, DVec3::X + DVec3::Y, DVec3::ZERO)).is_err());
        assert!(affine_from_matrix(DMat4::from_translation(DVec3::ONE).transpose()).is_err());
    }
}
