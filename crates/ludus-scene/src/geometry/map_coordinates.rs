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
pub fn local_origin(positions: impl IntoIterator<Item = DVec3>) -> DVec3 {
    let finite = positions.into_iter().filter(|position| position.is_finite());
    let [min, max] = finite.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[min, max], it| [min.min(it), max.max(it)]);
    let (size, reach) = ((max - min).max_element(), max.max(-min).max_element());
    let is_far = reach > size * if reach > MAP_REACH { FAR_ON_A_MAP } else { FAR_FOR_ANY_MODEL };
    if !(size.is_normal() && is_far) {
        return DVec3::ZERO;
    }
    // Unlike a logarithm, these loops give the same bits on every machine.
    let mut step = 1.0;
    while step * 10.0 <= size {
        step *= 10.0;
    }
    while step > size {
        step /= 10.0;
    }
    (min.midpoint(max) / step).round() * step + 0.0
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
        let origin = |corner: DVec3, size: f64| local_origin([corner, corner + size, DVec3::NAN]);
        let utm = DVec3::new(512_345.25, 5_412_346.5, 310.0);
        assert_eq!(origin(utm, 20.0), DVec3::new(512_360.0, 5_412_360.0, 320.0));
        assert_eq!(origin(utm, 5000.0), DVec3::new(515_000.0, 5_415_000.0, 3000.0));
        for (corner, size) in [(1000.0, 1.0), (-7e8, 1.4e9), (1e-10, 1e-10), (1e5, 5e3), (5e6, 0.0)] {
            assert_eq!(origin(DVec3::splat(corner), size), DVec3::ZERO);
        }
    }
}
