//! The steps of a Markov chain, and the weights of its states. The oracle of `metropolis.wgsl`.

use glam::{Vec3, Vec4};
use ludus_math::random::Stream;

/// For the state that a chain is in.
///
/// Holl, Singh and Seidel 2026, "Rao-Blackwellized Markov chain Monte Carlo Light Transport", algorithm 5.2. It ends
/// the series at the first acceptance, which is a bias.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HoldingWeight {
    /// The chance that the chain would have refused every proposal so far.
    pub rejection_product: f32,
    /// The steps that it can be expected to have stayed.
    pub weight: f32,
}

/// The sums of `weight * radiance / target` and, in W, of `weight / target`.
#[derive(Clone, Copy, Debug, Default)]
pub struct WeightedSum {
    sum: Vec4,
    excess: Vec4,
}

/// For a symmetric proposal, and targets above zero.
///
/// Metropolis, Rosenbluth, Rosenbluth, Teller and Teller 1953, "Equation of State Calculations by Fast Computing
/// Machines".
pub fn compute_metropolis_acceptance(current_target: f32, proposed_target: f32) -> f32 {
    (proposed_target / current_target).min(1.0)
}

/// Moves a coordinate by up to `radius` either way, around the ends of the unit interval, in whole steps of 2^-24.
pub fn mutate_primary_sample(coordinate: f32, radius: f32, u: f32) -> f32 {
    const STEPS: f32 = 16_777_216.0;
    let step = (radius * ((u * STEPS) as i32 * 2 - 0xff_ffff) as f32) as i32;
    (((coordinate * STEPS) as i32 + step) & 0xff_ffff) as f32 / STEPS
}

pub fn make_holding_weight() -> HoldingWeight {
    HoldingWeight { rejection_product: 1.0, weight: 1.0 }
}

/// After one more proposal, whether it is accepted or not.
pub fn update_holding_weight(holding: HoldingWeight, acceptance: f32) -> HoldingWeight {
    let rejection_product = holding.rejection_product * (1.0 - acceptance);
    HoldingWeight { rejection_product, weight: holding.weight + rejection_product }
}

/// Kahan 1965, "Further Remarks on Reducing Truncation Errors".
pub fn add_weighted_state(sums: WeightedSum, radiance: Vec3, state_target: f32, weight: f32) -> WeightedSum {
    let addend = radiance.extend(1.0) * (weight / state_target) - sums.excess;
    let sum = sums.sum + addend;
    WeightedSum { sum, excess: (sum - sums.sum) - addend }
}

pub fn resolve_weighted_sum(WeightedSum { sum, .. }: WeightedSum) -> Vec3 {
    if sum.w > 0.0 { sum.truncate().max(Vec3::ZERO) / sum.w } else { Vec3::ZERO }
}

#[test]
fn a_holding_weight_sums_the_chances_of_staying() {
    let held = [0.5, 0.25, 1.0].into_iter().fold(make_holding_weight(), update_holding_weight);
    assert_eq!(held, HoldingWeight { rejection_product: 0.0, weight: 1.875 });
}

#[test]
fn a_step_wraps_and_can_be_taken_back() {
    let mut stream = Stream::new(4);
    for u in std::iter::repeat_with(|| stream.pair()).take(1000) {
        let moved = mutate_primary_sample(u.x, 0.3, u.y);
        assert!((0.0..1.0).contains(&moved) && ((moved - u.x + 1.5).fract() - 0.5).abs() <= 0.300_001);
        assert_eq!(mutate_primary_sample(moved, 0.3, 1.0 - f32::EPSILON / 2.0 - u.y), u.x);
    }
}

#[test]
fn a_chain_finds_a_polynomial_s_integral() {
    let (radiance, mut stream) = (|x: f32| Vec3::new(3.0 * x * x, 1.0, 0.0), Stream::new(1));
    let (target, mut state, mut sums) = (|x: f32| 0.5 + radiance(x).x, 0.5, WeightedSum::default());
    assert_eq!(resolve_weighted_sum(sums), Vec3::ZERO);
    for u in std::iter::repeat_with(|| stream.pair()).take(400_000) {
        sums = add_weighted_state(sums, radiance(state), target(state), 1.0);
        let proposed = mutate_primary_sample(state, 0.4, u.x);
        if u.y < compute_metropolis_acceptance(target(state), target(proposed)) {
            state = proposed;
        }
    }
    assert!(resolve_weighted_sum(sums).abs_diff_eq(Vec3::new(1.0, 1.0, 0.0), 0.01));
}
