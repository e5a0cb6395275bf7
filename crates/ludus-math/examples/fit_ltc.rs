//! Fits the table of linearly transformed cosines that mesh lights are shaded and sampled with.
//!
//! Heitz, Dupuy, Hill and Neubelt 2016, "Real-Time Polygonal-Light Shading with Linearly Transformed Cosines".
//!
//! The table has 64 columns of perceptual roughness, and two blocks of 64 rows of `sqrt(1 - cos_view)`, in RGBA halves.
//! The first block holds the inverse matrix: its corners, row by row, over its middle element. The second holds the
//! lobe's albedo and the part of it that Schlick's fifth power weighs.

use glam::{DMat3, DVec2, DVec3};
use std::f64::consts::{PI, TAU};

const SIDE: usize = 64;
const STRATA: usize = 32;
const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tables/ltc.bin");

/// GGX with height-correlated masking and no Fresnel term, times the cosine.
struct Lobe {
    view: DVec3,
    alpha: f64,
}

impl Lobe {
    /// The value and the density of [`Self::sample`].
    fn evaluate(&self, light: DVec3) -> (f64, f64) {
        let stretch = DVec3::new(self.alpha, self.alpha, 1.0);
        let half = (self.view + light).normalize();
        let distribution = 1.0 / (PI * (self.alpha * (half / stretch).length_squared()).powi(2));
        let [of_view, of_light] = [self.view, light].map(|direction| (direction * stretch).length());
        let value = 0.5 * distribution * light.z / (light.z * of_view + self.view.z * of_light);
        let pdf = 0.5 * distribution / (self.view.z + of_view);
        (if light.z > 0.0 { value } else { 0.0 }, if half.z > 0.0 { pdf } else { 0.0 })
    }

    /// Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps".
    fn sample(&self, u: DVec2) -> DVec3 {
        let stretch = DVec3::new(self.alpha, self.alpha, 1.0);
        let view = (self.view * stretch).normalize();
        let z = (1.0 - u.x) * (1.0 + view.z) - view.z;
        let on_cap = ((1.0 - z * z).sqrt() * DVec2::from_angle(TAU * u.y)).extend(z);
        (-self.view).reflect(((on_cap + view) * stretch).normalize())
    }
}

fn strata() -> impl Iterator<Item = DVec2> {
    (0..STRATA * STRATA).map(|k| (DVec2::new((k / STRATA) as f64, (k % STRATA) as f64) + 0.5) / STRATA as f64)
}

/// The cubed difference between the two lobes, by the balance heuristic over samples of both.
fn misfit(lobe: &Lobe, albedo: f64, of_lobe: &[DVec3], of_cosine: &[DVec3], matrix: DMat3) -> f64 {
    let (inverse, volume) = (matrix.inverse(), matrix.determinant().abs());
    let term = |light: DVec3| {
        let original = inverse * light;
        let fitted = original.z.max(0.0) / (PI * volume * original.length_squared().powi(2));
        let (value, pdf) = lobe.evaluate(light);
        (value - albedo * fitted).abs().powi(3) / (pdf + fitted).max(1e-30)
    };
    of_lobe.iter().copied().chain(of_cosine.iter().map(|&original| (matrix * original).normalize())).map(term).sum()
}

/// Nelder and Mead 1965, "A Simplex Method for Function Minimization".
fn minimise(start: DVec3, cost: impl Fn(DVec3) -> f64) -> DVec3 {
    let rated = |point: DVec3| (cost(point), point);
    let mut simplex = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z].map(|step| rated(start + 0.05 * step));
    for _ in 0..80 {
        simplex.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [best, second, third, worst] = simplex;
        let center = (best.1 + second.1 + third.1) / 3.0;
        let along = |distance: f64| rated(center + distance * (center - worst.1));
        let reflected = along(1.0);
        if reflected.0 < third.0 {
            let farther = (reflected.0 < best.0).then(|| along(2.0));
            simplex[3] = farther.filter(|farther| farther.0 < reflected.0).unwrap_or(reflected);
        } else if let Some(nearer) = Some(along(-0.5)).filter(|nearer| nearer.0 < worst.0) {
            simplex[3] = nearer;
        } else {
            simplex = simplex.map(|(_, point)| rated(point.midpoint(best.1)));
        }
    }
    simplex[0].1
}

fn main() -> std::io::Result<()> {
    let of_cosine = strata().map(|u| (u.x.sqrt() * DVec2::from_angle(TAU * u.y)).extend((1.0 - u.x).sqrt()));
    let (of_cosine, mut table) = (Vec::from_iter(of_cosine), vec![[0.0; 4]; 2 * SIDE * SIDE]);
    for column in 0..SIDE {
        let alpha = (column as f64 / (SIDE - 1) as f64).max(0.04).powi(2);
        // The logarithms of the two scales, and the skew. Each view starts from the fit of the one before.
        let mut shape = DVec2::splat((2.0 * alpha).min(1.0).ln()).extend(0.0);
        for row in 0..SIDE {
            let cosine = (1.0 - (row as f64 / (SIDE - 1) as f64).powi(2)).max(0.01);
            let lobe = Lobe { view: DVec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine), alpha };
            let of_lobe = Vec::from_iter(strata().map(|u| lobe.sample(u)));
            let (mut albedo, mut grazing, mut mean) = (0.0, 0.0, DVec3::ZERO);
            for &light in &of_lobe {
                let (value, pdf) = lobe.evaluate(light);
                let weight = value / (pdf * of_lobe.len() as f64);
                albedo += weight;
                grazing += weight * (1.0 - lobe.view.dot((lobe.view + light).normalize())).powi(5);
                mean += weight * light;
            }
            let axis = mean.with_y(0.0).normalize();
            let across = DVec3::Y.cross(axis);
            let matrix = |shape: DVec3| {
                // Seen from above, the lobe is round.
                let shape = if row == 0 { DVec3::new(shape.x, shape.x, 0.0) } else { shape };
                DMat3::from_cols(
                    across * shape.x.exp(),
                    DVec3::Y * shape.y.exp(),
                    axis + across * shape.z * shape.x.exp(),
                )
            };
            shape = minimise(shape, |shape| misfit(&lobe, albedo, &of_lobe, &of_cosine, matrix(shape)));
            let inverse = matrix(shape).inverse();
            let DMat3 { x_axis, z_axis, .. } = inverse / inverse.y_axis.y;
            table[row * SIDE + column] = [x_axis.x, z_axis.x, x_axis.z, z_axis.z];
            table[(SIDE + row) * SIDE + column] = [albedo, grazing, 0.0, 0.0];
            if row == 0 {
                shape = DVec3::new(shape.x, shape.x, 0.0);
            }
        }
    }
    let halves = table.as_flattened().iter().flat_map(|&value| half::f16::from_f64(value).to_le_bytes());
    std::fs::write(PATH, Vec::from_iter(halves))
}
