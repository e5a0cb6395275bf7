//! Taking one pixel's sample to another. Twin of `reuse.wgsl`.
//!
//! The weights are those of Hedstrom, Kettunen, Lin, Wyman and Li 2026, "Stochastic Pairwise MIS for Unbiased
//! Large-Kernel Reuse in Real-Time". Each is `None` if an argument is negative or not finite, or if it would be.

use glam::Vec3;

/// The share of the draws that are even, so that a mass which rounding has lost can still be drawn.
const EVEN_SHARE: f32 = 0.05;

/// The running sums of the masses of a cell's pixels. It needs two or more.
#[derive(Clone, Copy, Debug)]
pub struct ReuseCell<'a> {
    pub prefixes: &'a [f32],
    pub canonical_slot: usize,
}

/// One neighbour's confidence, the sum over all of them, and the canonical sample's.
pub type Confidences = [f32; 3];

/// The factor on a contribution weight for each steradian, when a point that `source` found is joined to `destination`.
///
/// Ouyang, Liu, Kettunen, Pharr and Pantaleoni 2021, "ReSTIR GI: Path Resampling for Real-Time Path Tracing", eq. 11.
pub fn compute_reconnection_jacobian(source: Vec3, destination: Vec3, point: Vec3, normal: Vec3) -> f32 {
    let (old, joined) = (source - point, destination - point);
    let ratio = old.length_squared() / joined.length_squared();
    let jacobian = (joined.dot(normal) / old.dot(normal)).abs() * ratio * ratio.sqrt();
    if jacobian.is_finite() { jacobian } else { 0.0 }
}

fn checked(value: f32, arguments: &[f32]) -> Option<f32> {
    arguments.iter().chain([&value]).all(|it| it.is_finite() && *it >= 0.0).then_some(value)
}

fn share_of(part: f32, whole: f32) -> f32 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

/// A neighbour's target, in the measure of the pixel that its sample is shifted to.
pub fn try_compute_pairwise_shifted_target(source_target: f32, forward_jacobian: f32) -> Option<f32> {
    checked(share_of(source_target, forward_jacobian.abs()), &[source_target, forward_jacobian.abs()])
}

pub fn try_compute_pairwise_neighbor_mis([own, sum, canonical]: Confidences, proxy: f32, target: f32) -> Option<f32> {
    let weight = share_of(sum * proxy, sum * proxy + canonical * target) * share_of(own, sum + canonical);
    checked(weight, &[own, sum, canonical, proxy, target])
}

/// What one neighbour adds to the canonical sample's weight.
pub fn try_compute_pairwise_canonical_term([own, sum, canonical]: Confidences, proxy: f32, target: f32) -> Option<f32> {
    let weight = share_of(canonical * target, sum * proxy + canonical * target) * share_of(own, sum + canonical);
    checked(weight, &[own, sum, canonical, proxy, target])
}

/// The rest of that weight.
pub fn try_compute_pairwise_canonical_base(sum: f32, canonical: f32) -> Option<f32> {
    checked(share_of(canonical, sum + canonical), &[sum, canonical])
}

/// For a neighbour that is one of some draws with replacement.
pub fn try_compute_stochastic_mis_weight(mis: f32, selection_pmf: f32, draw_count: u32) -> Option<f32> {
    checked(mis / (draw_count as f32 * selection_pmf), &[mis, selection_pmf, 1.0 - selection_pmf])
}

pub fn try_compute_pairwise_resampling_weight(mis: f32, target: f32, weight: f32, jacobian: f32) -> Option<f32> {
    checked(mis * target * weight * jacobian.abs(), &[mis, target, weight, jacobian.abs()])
}

pub fn compute_reuse_cell_mass(cell: ReuseCell, slot: usize) -> f32 {
    let before = slot.checked_sub(1).map_or(0.0, |before| cell.prefixes[before]);
    if slot == cell.canonical_slot { 0.0 } else { (cell.prefixes[slot] - before).max(0.0) }
}

/// A slot other than the canonical one, and the chance of drawing it.
pub fn sample_reuse_cell_evenly(cell: ReuseCell, u: f32) -> (usize, f32) {
    let others = cell.prefixes.len() - 1;
    let place = ((u * others as f32) as usize).min(others - 1);
    (place + usize::from(place >= cell.canonical_slot), 1.0 / others as f32)
}

/// The same, mostly by mass.
pub fn sample_reuse_cell_neighbor(cell: ReuseCell, mass_sum: f32, u: Vec3) -> (usize, f32) {
    let ((mut drawn, even_pmf), mut passed) = (sample_reuse_cell_evenly(cell, u.z), 0.0);
    if mass_sum <= 0.0 {
        return (drawn, even_pmf);
    }
    for slot in 0..cell.prefixes.len() {
        let mass = compute_reuse_cell_mass(cell, slot);
        if u.x >= EVEN_SHARE && passed <= u.y * mass_sum && mass > 0.0 {
            drawn = slot;
        }
        passed += mass;
    }
    (drawn, EVEN_SHARE * even_pmf + (1.0 - EVEN_SHARE) * compute_reuse_cell_mass(cell, drawn) / mass_sum)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chi_square::compare_counts;
    use crate::random::Stream;

    #[test]
    fn a_reconnection_is_the_ratio_of_two_solid_angles_and_can_be_undone() {
        let (source, destination) = (Vec3::new(0.0, 0.0, 2.0), Vec3::new(3.0, 0.0, 4.0));
        let jacobian = |from, to| compute_reconnection_jacobian(from, to, Vec3::ZERO, Vec3::Z);
        assert!((jacobian(source, destination) - (0.8 / 25.0) / 0.25).abs() < 1e-7);
        assert!((jacobian(source, destination) * jacobian(destination, source) - 1.0).abs() < 1e-6);
        assert_eq!([jacobian(Vec3::X, source), jacobian(source, Vec3::X), jacobian(source, Vec3::ZERO)], [0.0; 3]);
    }

    #[test]
    fn pairwise_weights_sum_to_one_and_refuse_bad_arguments() {
        let weights = [(1.0, 0.0), (4.0, 0.3), (0.5, 7.0)].map(|(own, proxy)| {
            try_compute_pairwise_neighbor_mis([own, 5.5, 2.0], proxy, 0.8).unwrap()
                + try_compute_pairwise_canonical_term([own, 5.5, 2.0], proxy, 0.8).unwrap()
        });
        assert!(
            (weights.iter().sum::<f32>() + try_compute_pairwise_canonical_base(5.5, 2.0).unwrap() - 1.0).abs() < 1e-6
        );
        assert_eq!(try_compute_pairwise_neighbor_mis([1.0; 3], -1.0, 1.0), None);
        assert_eq!(try_compute_stochastic_mis_weight(0.5, 0.0, 3), None);
        assert_eq!(try_compute_pairwise_resampling_weight(1.0, 1e30, 1e30, 1.0), None);
    }

    #[test]
    fn a_cell_s_neighbours_are_drawn_with_their_stated_chances() {
        let cell = ReuseCell { prefixes: &[0.0, 2.0, 9.0, 9.0, 10.0, 10.0], canonical_slot: 2 };
        let (mut stream, mut counts, mut expected) = (Stream::new(3), [0.0; 6], [0.0; 6]);
        for _ in 0..20_000 {
            let (slot, pmf) = sample_reuse_cell_neighbor(cell, 3.0, stream.pair().extend(stream.pair().x));
            (counts[slot], expected[slot]) = (counts[slot] + 1.0, 20_000.0 * f64::from(pmf));
        }
        assert!(counts[2] == 0.0 && counts[5] > 0.0 && compare_counts(&counts, &expected).passes());
    }
}
