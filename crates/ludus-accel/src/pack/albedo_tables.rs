//! The albedos that BSDFs look up in order to conserve energy. They are integrated when a scene first needs them.

use glam::{Vec2, Vec3};
use ludus_shading::{
    Bindings, Features, GREATEST_CONTRAST, Interface, column_at, cross_microfacet, sample_microfacet, sheen_lobe,
};
use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

const SHEEN_SIDE: usize = ludus_shading::SHEEN_SIDE as usize;
const SIDE: usize = ludus_shading::LOST_SHARES_SIDE as usize;

/// The albedo of a white sheen, with rows by roughness and columns by the square root of the cosine. Some values exceed
/// one. An extra last row holds the cosine-weighted mean of each other row, taken with the values clamped to one.
pub static SHEEN_ALBEDOS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    const STEPS: u8 = 32;
    let direction = |cos: f32, azimuth: f32| ((1.0 - cos * cos).sqrt() * Vec2::from_angle(azimuth)).extend(cos);
    let middles = || (0..STEPS).map(|step| (f32::from(step) + 0.5) / f32::from(STEPS));
    let entry = |index: usize| {
        let [root, roughness] = [index % SHEEN_SIDE, index / SHEEN_SIDE].map(|it| it as f32 / (SHEEN_SIDE - 1) as f32);
        let view = direction((root * root).max(1e-6), 0.0);
        let ring =
            |t: f32| middles().map(move |turn| 2.0 * t * sheen_lobe(view, direction(t * t, PI * turn), roughness));
        middles().flat_map(ring).sum::<f32>() * TAU / f32::from(STEPS).powi(2)
    };
    let rows = Vec::from_iter((0..SHEEN_SIDE * SHEEN_SIDE).map(entry));
    let weighted = |(column, albedo): (usize, &f32)| column.pow(3) as f32 * albedo.min(1.0);
    let mean = |row: &[f32]| {
        let sum = |row: &[f32]| {
            row.iter().enumerate().map(weighted).sum::<f32>() - 0.5 * weighted((SHEEN_SIDE - 1, &row[SHEEN_SIDE - 1]))
        };
        sum(row) / sum(&[1.0; SHEEN_SIDE])
    };
    rows.iter().copied().chain(rows.chunks(SHEEN_SIDE).map(mean)).collect()
});

/// The share of light that single scattering loses. Layers are indexed by the signed square root of the contrast, rows
/// by roughness, and columns by the square root of the cosine.
pub static LOST_SHARES: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let row = |index: usize| {
        let [roughness, layer] = [index % SIDE, index / SIDE].map(|it| it as f32 / (SIDE - 1) as f32);
        let contrast = GREATEST_CONTRAST * (2.0 * layer - 1.0) * (2.0 * layer - 1.0).abs();
        let interface = Interface { eta: (1.0 + contrast) / (1.0 - contrast), alpha: Vec2::splat(roughness.powi(2)) };
        let root_of = |column: usize| column as f32 / (SIDE - 2) as f32;
        let mut row: [f32; SIDE] = std::array::from_fn(|it| integrate_lost(interface, root_of(it).powi(2).min(1.0)));
        let weighted = |step: u16| {
            let root = (f32::from(step) + 0.5) / 256.0;
            4.0 * root.powi(3) * between(&row, column_at(root * root)) / 256.0
        };
        row[SIDE - 1] = (0..256).map(weighted).sum();
        row
    };
    (0..SIDE * SIDE).flat_map(row).collect()
});

fn integrate_lost(interface: Interface, cos: f32) -> f32 {
    const COUNT: u16 = 377;
    let view = Vec3::new((1.0 - cos * cos).sqrt(), 0.0, cos.max(1e-3));
    let features = Features { has_rough_interfaces: true, ..Features::default() };
    let bindings = &Bindings::new(&features);
    let lost = |step: u16| {
        // The points crowd towards the steep microfacets, which lose the most.
        let rest = 1.0 - (f32::from(step) + 0.5) / f32::from(COUNT);
        let half = sample_microfacet(
            bindings,
            interface,
            view,
            Vec2::new(1.0 - rest * rest, (0.618_034 * f32::from(step)).fract()),
        );
        let [reflected, refracted] =
            [false, true].map(|refracts| cross_microfacet(bindings, interface, view, half, refracts));
        2.0 * rest
            * (1.0 - reflected.chance * reflected.weight - refracted.chance * refracted.weight * interface.eta.powi(2))
    };
    ((0..COUNT).map(lost).sum::<f32>() / f32::from(COUNT)).max(0.0)
}

fn between(row: &[f32], column: f32) -> f32 {
    row[column as usize] * (1.0 - column.fract()) + row[column.ceil() as usize] * column.fract()
}
