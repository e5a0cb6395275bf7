//! A Gaussian beam's scalar field, through flat masks. The oracle of `diffraction.wgsl`.
//!
//! A beam of length `L` and wavenumber `k` starts at its waist, with the variance `L / k`. Depths here are shares of `L`,
//! and lengths across it are in units of `sqrt(L / k)`, so that neither appears again. A complex number is a `DVec2`.
//!
//! Goodman 2005, "Introduction to Fourier Optics", third edition, section 4.2.

use glam::DVec2;
use std::f64::consts::{PI, SQRT_2, TAU};

/// The lattice has this many cells a side. Cell 8 lies on the axis.
pub const SIDE: usize = 16;
pub const CELL: f64 = 6.0 * SQRT_2 / SIDE as f64;
/// Of a cylinder around all the samples of a [`Mask`].
pub const ENVELOPE_RADIUS: f64 = 8.25 * SQRT_2 * CELL;

/// Four samples for each cell, in rows of bits. A set bit is opaque.
pub type Mask = [u32; 2 * SIDE];

/// Of a complex number.
pub fn conjugate(number: DVec2) -> DVec2 {
    DVec2::new(number.x, -number.y)
}

/// From a position across the beam to a mask's column or row.
pub fn mask_coordinate(position: f64) -> f64 {
    2.0 * position / CELL + 16.5
}

/// With nothing in the way.
pub fn free_field(position: DVec2, depth: f64) -> DVec2 {
    let inverse = DVec2::new(1.0, -depth) / (1.0 + depth * depth);
    let exponent = -0.5 * position.length_squared() * inverse;
    exponent.x.exp() * inverse.rotate(DVec2::from_angle(exponent.y))
}

#[derive(Clone, Debug)]
pub struct Field {
    cells: [DVec2; SIDE * SIDE],
    depth: f64,
}

impl Field {
    pub fn free(depth: f64) -> Self {
        let position = |cell: usize| CELL * (DVec2::new((cell % SIDE) as f64, (cell / SIDE) as f64) - 8.0);
        Self { cells: std::array::from_fn(|cell| free_field(position(cell), depth)), depth }
    }

    pub fn apply(&mut self, mask: &Mask) {
        for (cell, value) in self.cells.iter_mut().enumerate() {
            let rows = &mask[2 * (cell / SIDE)..][..2];
            let opaque: u32 = rows.iter().map(|row| (row >> (2 * (cell % SIDE)) & 3).count_ones()).sum();
            *value *= 1.0 - 0.25 * f64::from(opaque);
        }
    }

    /// The paraxial angular spectrum, on a window that repeats. Its transfer function is separable, so it convolves
    /// each row and then each column with that function's transform. The shader does the same with FFTs.
    pub fn propagate(&mut self, depth: f64) {
        let kernel: [DVec2; SIDE] = std::array::from_fn(|offset| {
            let wavenumbers = (-8..8).map(|mode| TAU * f64::from(mode) / (SIDE as f64 * CELL));
            let phases = wavenumbers.map(|it| it * offset as f64 * CELL - 0.5 * (depth - self.depth) * it * it);
            phases.map(DVec2::from_angle).sum::<DVec2>() / SIDE as f64
        });
        // Each pass also transposes.
        for _ in 0..2 {
            self.cells = std::array::from_fn(|cell| {
                let row = &self.cells[cell % SIDE * SIDE..][..SIDE];
                row.iter().enumerate().map(|(from, it)| it.rotate(kernel[(cell / SIDE + SIDE - from) % SIDE])).sum()
            });
        }
        self.depth = depth;
    }

    /// The field on the axis at the beam's end, over the free one.
    pub fn arrive(mut self) -> DVec2 {
        self.propagate(1.0);
        self.cells[8 * SIDE + 8].rotate(DVec2::ONE)
    }
}

/// What [`Field::arrive`] approximates for one screen with rectangular openings, each from its least corner to its
/// greatest. It evaluates Fresnel's integral by Simpson's rule, with no lattice.
pub fn fresnel_apertures(depth: f64, openings: &[[DVec2; 2]]) -> DVec2 {
    const STEPS: u32 = 1 << 14;
    let rest = 1.0 - depth;
    let along = |first: f64, last: f64| {
        let [first, last] = [first, last].map(|it| it.clamp(-12.0, 12.0));
        let step = (last - first) / f64::from(STEPS);
        let term = |place: u32| {
            let x = first + step * f64::from(place);
            let weight = if place.is_multiple_of(STEPS) { 1.0 } else { f64::from(2 + 2 * (place % 2)) };
            weight * free_field(DVec2::X * x, depth).rotate(DVec2::from_angle(0.5 * x * x / rest))
        };
        (0..=STEPS).map(term).sum::<DVec2>() * step / 3.0
    };
    let sum: DVec2 = openings.iter().map(|[least, most]| along(least.x, most.x).rotate(along(least.y, most.y))).sum();
    // Both factors hold the beam's amplitude on the axis, which must count once.
    sum.rotate(DVec2::new(1.0, depth)).rotate(conjugate(DVec2::Y)).rotate(DVec2::ONE) / (2.0 * PI * rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slits(edges: &[[f64; 2]]) -> (Mask, Vec<[DVec2; 2]>) {
        let is_open =
            |bit: u32| edges.iter().any(|it| (mask_coordinate(it[0])..mask_coordinate(it[1])).contains(&bit.into()));
        let row = (0..32).filter(|&bit| !is_open(bit)).map(|bit| 1 << bit).sum();
        ([row; _], edges.iter().map(|it| [DVec2::new(it[0], -99.0), DVec2::new(it[1], 99.0)]).collect())
    }

    fn through(screens: &[(f64, Mask)]) -> DVec2 {
        let mut field = Field::free(screens[0].0);
        for (depth, mask) in screens {
            field.propagate(*depth);
            field.apply(mask);
        }
        field.arrive()
    }

    #[test]
    fn a_free_beam_gives_one_a_screen_nothing_and_a_half_plane_a_quarter() {
        for depth in [0.1, 0.5, 0.8] {
            for (edges, field) in [(&[[-99.0, 99.0]][..], 1.0), (&[], 0.0), (&[[0.0, 99.0]], 0.5)] {
                let (mask, openings) = slits(edges);
                assert!(fresnel_apertures(depth, &openings).abs_diff_eq(field * DVec2::X, 1e-6));
                let found = through(&[(depth, mask)]);
                assert!(found.abs_diff_eq(field * DVec2::X, 2e-3), "{depth} {edges:?} {found}");
            }
        }
    }

    #[test]
    fn two_slits_interfere_as_fresnels_integral_says() {
        let [left, right] = [[-1.5, -0.5], [0.5, 1.5]].map(|it| it.map(|cells| cells * CELL));
        let power = |edges: &[[f64; 2]]| {
            let (mask, openings) = slits(edges);
            let (found, exact) = (through(&[(0.5, mask)]), fresnel_apertures(0.5, &openings));
            // The lattice's spectrum ends abruptly, which puts a ripple of a tenth on the light of so narrow a slit.
            assert!(found.distance(exact) < 0.1 * exact.length(), "{edges:?} {found} {exact}");
            found.length_squared()
        };
        assert!((power(&[left, right]) / (power(&[left]) + power(&[right])) - 2.0).abs() < 1e-6);
    }

    #[test]
    fn light_bends_around_two_screens_that_together_hide_everything() {
        let [right, left] = [[0.0, 99.0], [-99.0, 0.0]].map(|it| slits(&[it]).0);
        assert!(through(&[(0.3, right), (0.6, [0; _])]).distance(through(&[(0.3, right)])) < 1e-12);
        // Two edges in line, at a third and two thirds of the way, pass a third of a point source's field if they
        // come from one side. So they pass a sixth if they do not, and a beam is nearly such a source.
        let [same, opposed] = [right, left].map(|second| through(&[(1.0 / 3.0, right), (2.0 / 3.0, second)]));
        assert!((same + opposed).abs_diff_eq(0.5 * DVec2::X, 2e-3));
        assert!((0.1..0.2).contains(&opposed.length()), "{opposed}");
    }
}
