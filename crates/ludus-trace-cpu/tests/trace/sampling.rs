//! Random numbers, warps, frames and reservoirs.

use glam::{UVec2, Vec2, Vec3};
use ludus_accel::pack::features::with_estimator;
use ludus_math::chi_square::{compare_counts, test_directions, test_square};
use ludus_math::random::{self, Sampler, Stream};
use ludus_math::warp::sample_uniform_sphere;
use ludus_shading::*;
use ludus_trace_cpu::single_path::key_of;
use std::f32::consts::{PI, TAU};

#[test]
fn shaders_draw_the_very_numbers_that_the_host_does() {
    let (mut stream, seed) = (Stream::new(1), 0x0123_4567_89ab_cdef);
    for sampler in [Sampler::Sobol, Sampler::Philox] {
        let features = with_estimator(Features::default(), (sampler, Default::default(), Default::default()));
        for _ in 0..1000 {
            let ([pixel, sample], pair) = (stream.bits(), stream.bits()[0] >> 14);
            let drawn = sample_bits(&Bindings::new(&features), pixel_sampler(key_of(seed), pixel), sample, pair);
            assert_eq!(drawn, UVec2::from(random::PixelSampler::new(sampler, seed, pixel).bits(sample, pair)));
        }
    }
}

#[test]
fn the_circle_is_exact_to_rounding() {
    for turns in (0..=1000).map(|step| step as f32 / 1000.0) {
        assert!(unit_circle(turns).abs_diff_eq(Vec2::from_angle(TAU * (turns - 0.5)), 1e-6));
    }
}

#[test]
fn warps_follow_their_densities_and_a_wrong_density_fails() {
    let follows = |pdf: fn(Vec3) -> f32| test_directions(|s| Some(sample_cosine_hemisphere(s.pair())), pdf).passes();
    assert!(follows(|w| w.z.max(0.0) / PI));
    assert!(!follows(|w| 2.1 / TAU * w.z.max(0.0).powf(1.1)));
    let disk = |p: Vec2| if (p - 0.5).length() < 0.5 { 4.0 / PI } else { 0.0 };
    assert!(test_square(|s| Some(0.5 * sample_uniform_disk(s.pair()) + 0.5), disk).passes());
}

#[test]
fn frames_are_orthonormal_and_right_handed() {
    let mut stream = Stream::new(1);
    for normal in (0..1000).map(|_| sample_uniform_sphere(stream.pair())).chain([Vec3::Z, -Vec3::Z, Vec3::X, -Vec3::Y])
    {
        let frame = frame_from_normal(normal);
        assert!(frame.x_axis.cross(frame.y_axis).abs_diff_eq(normal, 1e-5));
        assert!((frame.transpose() * frame).abs_diff_eq(glam::Mat3::IDENTITY, 1e-5));
    }
}

#[test]
fn a_clipped_normal_sees_the_view() {
    let facing = Vec3::new(0.6, 0.0, 0.8);
    assert_eq!(clip_shading_normal(facing, Vec3::Z), facing);
    assert!(clip_shading_normal(-Vec3::Z, Vec3::Z).abs_diff_eq(Vec3::Z, 1e-6));
    let grazing = clip_frame(frame_from_normal(Vec3::X), Vec3::Z);
    assert!((grazing.z_axis.z - 0.01 / 1.0001f32.sqrt()).abs() < 1e-7);
    assert!(grazing.x_axis.cross(grazing.y_axis).abs_diff_eq(grazing.z_axis, 1e-6));
}

#[test]
fn the_quantile_inverts_the_integrated_density() {
    for u in [1e-7, 1e-5, 1e-3, 0.01, 0.1, 0.3, 0.5, 0.8, 0.999] {
        let end = f64::from(standard_normal_quantile(u));
        let density = |step: u32| (-0.5 * (end - (f64::from(step) + 0.5) * 1e-3).powi(2)).exp();
        let chance = (0..14_000).map(density).sum::<f64>() * 1e-3 / std::f64::consts::TAU.sqrt();
        assert!((chance / f64::from(u) - 1.0).abs() < 3e-5, "{u}: {chance}");
    }
    assert_eq!(standard_normal_quantile(0.0), -standard_normal_quantile(1.0));
}

#[test]
fn candidates_are_kept_in_proportion_to_their_weights() {
    let (weights, mut stream, mut counts) = ([0.0, 3.0, 0.5, 0.0, 6.0, 0.5], Stream::new(2), [0.0; 6]);
    for _ in 0..20_000 {
        let mut reservoir = WeightedReservoir::default();
        let kept = (0..6)
            .fold(0, |kept, k| if update_reservoir(&mut reservoir, weights[k], stream.pair().x) { k } else { kept });
        counts[kept] += 1.0;
        assert_eq!(compute_reservoir_contribution_weight(reservoir, 2.0), 10.0 / 12.0);
    }
    assert!(
        counts[0] + counts[3] == 0.0 && compare_counts(&counts, &weights.map(|it| 2000.0 * f64::from(it))).passes()
    );
}
