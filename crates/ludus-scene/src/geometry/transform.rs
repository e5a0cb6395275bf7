//! What makes a transform usable. Scenes keep transforms in `f64`, so that long chains round only once.

use crate::MeshData;
use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};
use ludus_core::{Error, Result};

/// The largest world coordinate. Its fourth power, which a squared area reaches, still fits in `f32`.
pub const MAX_COORDINATE: f64 = 1e9;

/// How much of space survives a transform that may scale some axes by zero. Only a transform that keeps all three
/// dimensions can place an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Point,
    Line,
    Plane,
    Space,
}

impl Extent {
    /// Refuses a transform that is not finite.
    pub fn of(transform: &DAffine3) -> Result<Self> {
        if !transform.is_finite() {
            let help = "replace its infinite or undefined numbers";
            return Err(Error::invalid_scene("the transform is not finite", help));
        }
        let linear @ DMat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
        let has_volume = linear.determinant().abs() > 1e-12 * (x.length() * y.length() * z.length());
        Ok(if has_volume && transform.inverse().as_affine3a().is_finite() {
            Self::Space
        } else if [(x, y), (y, z), (z, x)].iter().any(|(a, b)| a.cross(*b).length() > 1e-12 * a.length() * b.length()) {
            Self::Plane
        } else if linear != DMat3::ZERO {
            Self::Line
        } else {
            Self::Point
        })
    }
}

impl MeshData {
    /// The transform that places these positions, given the one that places the file's own coordinates.
    pub fn world_from_local(&self, world_from_file: DAffine3) -> DAffine3 {
        if self.local_origin == DVec3::ZERO {
            return world_from_file;
        }
        world_from_file * DAffine3::from_translation(self.local_origin)
    }

    /// Moves the vertices by a transform that has no inverse. Triangles keep their winding.
    ///
    /// Normals follow the cofactor matrix, as the cross product of two edges does. It is the inverse transpose times
    /// the determinant, so each normal becomes the plane's own, on the side that it leant to.
    pub fn flatten(&mut self, new_from_old: &DAffine3) {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = new_from_old.matrix3;
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        for position in &mut self.positions {
            *position = new_from_old.transform_point3(position.as_dvec3()).as_vec3();
        }
        for normal in &mut self.normals {
            *normal = (cofactors * normal.as_dvec3()).normalize_or_zero().as_vec3();
        }
        for tangent in &mut self.tangents {
            let moved = new_from_old.transform_vector3(tangent.truncate().as_dvec3()).try_normalize();
            *tangent = moved.map(|moved| moved.as_vec3().extend(tangent.w)).unwrap_or_default();
        }
    }
}

/// Refuses a transform that is not finite or has no inverse. Mirrors, shears and uneven scales pass.
pub fn check_transform(transform: &DAffine3) -> Result<()> {
    if Extent::of(transform)? != Extent::Space {
        return Err(Error::invalid_scene(
            "the transform is singular: it flattens space",
            "give every axis a scale other than zero, and keep the three axes independent",
        ));
    }
    Ok(())
}

/// The affine transform that a homogeneous matrix stands for.
pub fn affine_from_matrix(matrix: DMat4) -> Result<DAffine3> {
    // Exporters write a matrix of zeros for what is hidden.
    if matrix == DMat4::ZERO {
        return Ok(DAffine3::ZERO);
    }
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

    #[test]
    fn a_transform_leaves_as_many_dimensions_as_it_has_scales_however_it_is_turned() {
        let turn = DAffine3::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
        let extents = [[0.0; 3], [0.0, 2.0, 0.0], [3.0, 0.0, -1.0], [1.0, 1e-6, 1.0]]
            .map(|scale| Extent::of(&(turn * DAffine3::from_scale(scale.into()) * turn)).unwrap());
        assert_eq!(extents, [Extent::Point, Extent::Line, Extent::Plane, Extent::Space]);
    }
}
