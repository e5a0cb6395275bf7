//! Models that lie far from the origin, as scans in UTM or ECEF coordinates do.

use glam::DVec3;

/// An `f32` this many times a model's size has steps of about a pixel, in a picture of the whole model.
const FAR_FOR_ANY_MODEL: f64 = 4096.0;

/// From here on an `f32` has steps of 3 cm, which a large scan's detail shows, though its outline does not.
const MAP_REACH: f64 = 262_144.0;
const FAR_ON_A_MAP: f64 = 32.0;

/// The point to subtract from a model's positions before they become `f32`, and to put in its instances' transforms.
///
/// It is a round point near the model's centre, or zero if the positions keep their precision as they are. Give only
/// the positions that faces use.
pub fn local_origin(positions: impl Iterator<Item = DVec3> + Clone) -> DVec3 {
    let finite = positions.filter(|position| position.is_finite());
    let [min, max] =
        finite.clone().fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[min, max], it| [min.min(it), max.max(it)]);
    // A ground that reaches the horizon makes a model large, while its detail is still far from the origin.
    let of_detail = || {
        let is_on_a_map = min.is_finite() && min.max(-max).max_element() > MAP_REACH;
        is_on_a_map.then(|| middle_half(finite)).and_then(origin_if_far)
    };
    origin_if_far([min, max]).or_else(of_detail).unwrap_or_default()
}

/// The box from the lower quartile of each coordinate to the upper.
fn middle_half(positions: impl Iterator<Item = DVec3> + Clone) -> [DVec3; 2] {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let mut values = Vec::from_iter(positions.clone().map(|position| position[axis]));
        let places = [values.len() / 4, values.len() * 3 / 4];
        places.map(|place| *values.select_nth_unstable_by(place, f64::total_cmp).1)
    });
    [0, 1].map(|end| DVec3::new(x[end], y[end], z[end]))
}

/// A round point near a box's centre, if the box is far from the origin for its size.
fn origin_if_far([min, max]: [DVec3; 2]) -> Option<DVec3> {
    let (size, reach) = ((max - min).max_element(), max.max(-min).max_element());
    let is_far = reach > size * if reach > MAP_REACH { FAR_ON_A_MAP } else { FAR_FOR_ANY_MODEL };
    if !(size.is_normal() && is_far) {
        return None;
    }
    // Unlike a logarithm, these loops give the same bits on every machine.
    let mut step = 1.0;
    while step * 10.0 <= size {
        step *= 10.0;
    }
    while step > size {
        step /= 10.0;
    }
    Some((min.midpoint(max) / step).round() * step + 0.0)
}

/// Each of the positions that some corner names, once. A corner that is out of range names none.
pub fn used_positions<T: Copy>(
    positions: &[T],
    corners: impl IntoIterator<Item = u32>,
) -> impl Iterator<Item = T> + Clone {
    let mut is_used = vec![false; positions.len()];
    corners.into_iter().for_each(|corner| is_used.get_mut(corner as usize).into_iter().for_each(|it| *it = true));
    positions.iter().zip(is_used).filter_map(|(&position, is_used)| is_used.then_some(position))
}

/// Whether an `f32` would move a coordinate by over a thousandth of a unit.
///
/// Nearer than a map's coordinates, the shortest decimal of an `f32` is taken for that `f32`, as its writer meant it.
pub fn needs_double(coordinate: f64) -> bool {
    let single = coordinate as f32;
    (f64::from(single) - coordinate).abs() > 1e-3
        && (coordinate.abs() > MAP_REACH || single.to_string().parse() != Ok(coordinate))
}

/// [`local_origin`] for one mesh among the many of a scene. A small mesh is far for its size in any large scene, where it
/// shares its edges with its neighbours, so it is moved only if it must be.
pub fn local_origin_in_scene(positions: impl Iterator<Item = DVec3> + Clone) -> DVec3 {
    let is_moved = positions.clone().flat_map(|position| position.to_array()).any(needs_double);
    if is_moved { local_origin(positions) } else { DVec3::ZERO }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_model_that_is_far_for_its_size_gets_an_origin() {
        let origin = |corner: DVec3, size: f64| local_origin([corner, corner + size, DVec3::NAN].into_iter());
        let utm = DVec3::new(512_345.25, 5_412_346.5, 310.0);
        assert_eq!(origin(utm, 20.0), DVec3::new(512_360.0, 5_412_360.0, 320.0));
        assert_eq!(origin(utm, 5000.0), DVec3::new(515_000.0, 5_415_000.0, 3000.0));
        for (corner, size) in [(1000.0, 1.0), (-7e8, 1.4e9), (1e-10, 1e-10), (1e5, 5e3), (5e6, 0.0)] {
            assert_eq!(origin(DVec3::splat(corner), size), DVec3::ZERO);
        }
    }

    #[test]
    fn a_vast_ground_leaves_the_origin_at_the_detail() {
        let utm = DVec3::new(512_345.0, 0.0, 5_412_346.0);
        let ground = [(-1e5, -1e5), (1e5, -1e5), (1e5, 1e5), (-1e5, 1e5)].map(|(x, z)| DVec3::new(x, 0.0, z));
        let detail = (0..8).map(|step| DVec3::splat(0.03 * f64::from(step)));
        let origin = local_origin(ground.into_iter().chain(detail).map(|it| utm + it));
        assert!(origin.distance(utm) < 0.5, "{origin}");
    }
}
