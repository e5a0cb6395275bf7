//! Polygons as triangles.

use super::diagonals;
use glam::Vec3;
use ludus_math::frame::Frame;

/// A polygon with more corners is cut into parts before its ears are clipped. Digests depend on this number.
const MOST_CLIPPED_WHOLE: usize = 1 << 14;

const CROSSING: &str =
    "a face crosses itself, so its triangles may not cover it; triangulate it in the program that made it";

/// The corners of faces that all have three, without a copy.
pub fn as_triangles(corners: Vec<u32>) -> Vec<[u32; 3]> {
    bytemuck::cast_slice_box(corners.into_boxed_slice()).into_vec()
}

/// Gives `emit` triangles that cover a polygon and keep its winding, as places in its list of corners. A convex one
/// becomes a fan. The outcome is a message for the user if the triangles have another area than the polygon.
pub fn triangulate(corners: &[Vec3], mut emit: impl FnMut([usize; 3])) -> Option<&'static str> {
    let fan = || (2..corners.len()).map(|last| [0, last - 1, last]);
    let twice_area = |[a, b, c]: [usize; 3]| (corners[b] - corners[a]).cross(corners[c] - corners[a]);
    if corners.len() <= 3 {
        fan().for_each(emit);
        return None;
    }
    let sum = fan().map(twice_area).sum::<Vec3>();
    // The squared area of a very small or very large polygon does not fit in `f32`.
    let normal = sum.try_normalize().unwrap_or_else(|| sum.as_dvec3().normalize_or_zero().as_vec3());
    if normal == Vec3::ZERO || fan().all(|triangle| twice_area(triangle).dot(normal) >= 0.0) {
        fan().for_each(emit);
        return (normal == Vec3::ZERO && fan().any(|it| twice_area(it) != Vec3::ZERO)).then_some(CROSSING);
    }
    let frame = Frame::from_normal(normal);
    let flat = corners.iter().map(|&corner| frame.to_local(corner - corners[0]).truncate().as_dvec2());
    let mut ears: Vec<usize> = Vec::new();
    let mut clipper = earcut::Earcut::new();
    if corners.len() <= MOST_CLIPPED_WHOLE {
        clipper.earcut(flat.map(|point| point.to_array()), &[], &mut ears);
    } else {
        let (flat, mut own) = (Vec::from_iter(flat), Vec::<usize>::new());
        for ring in diagonals::parts(&flat) {
            clipper.earcut(ring.iter().map(|&place| flat[place].to_array()), &[], &mut own);
            ears.extend(own.drain(..).map(|place| ring[place]));
        }
    }
    let mut covered = 0.0;
    for &[a, b, c] in ears.as_chunks().0 {
        let area = twice_area([a, b, c]).dot(normal);
        emit(if area < 0.0 { [a, c, b] } else { [a, b, c] });
        covered += f64::from(area.abs());
    }
    ((covered / f64::from(sum.dot(normal)) - 1.0).abs() > 0.01).then_some(CROSSING)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_polygon_with_very_many_corners_is_covered_once() {
        let count = MOST_CLIPPED_WHOLE + 2;
        let wavy = |place: usize| 1.0 + 0.3 * (place as f32 / 400.0).sin();
        let spiky = |place: usize| 1.0 + 0.3 * (place % 2) as f32;
        for radius in [&wavy as &dyn Fn(usize) -> f32, &spiky] {
            let direction = |place: usize| glam::Vec2::from_angle(std::f32::consts::TAU * place as f32 / count as f32);
            let corners = Vec::from_iter((0..count).map(|place| (radius(place) * direction(place)).extend(0.0)));
            let twice_area = |places: [usize; 3]| {
                let [a, b, c] = places.map(|place| corners[place].as_dvec3());
                (b - a).cross(c - a).z
            };
            let (whole, mut covered) = ((2..count).map(|last| twice_area([0, last - 1, last])).sum::<f64>(), 0.0);
            assert_eq!(triangulate(&corners, |triangle| covered += twice_area(triangle).abs()), None);
            assert!((covered / whole - 1.0).abs() < 1e-6, "{covered} of {whole}");
        }
    }

    #[test]
    fn a_face_that_crosses_itself_is_reported() {
        for height in [1.0, 3.0] {
            let corners = [[0.0, 0.0], [2.0, height], [2.0, 0.0], [0.0, 1.0]].map(|[x, y]| Vec3::new(x, y, 0.0));
            assert_eq!(triangulate(&corners, drop), Some(CROSSING));
        }
    }

    #[test]
    fn a_concave_polygon_is_covered_once_whichever_corner_comes_first() {
        let mut corners = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]]
            .map(|[x, y]| Vec3::new(x as f32, 5.0, y as f32));
        for _ in 0..corners.len() {
            corners.rotate_left(1);
            let mut triangles = Vec::new();
            assert_eq!(triangulate(&corners, |triangle| triangles.push(triangle)), None);
            let areas = triangles
                .into_iter()
                .map(|[a, b, c]| -0.5 * (corners[b] - corners[a]).cross(corners[c] - corners[a]).y);
            assert_eq!(areas.inspect(|&area| assert!(area >= 0.0)).sum::<f32>(), 7.0);
        }
    }
}
