//! A matte wall under a lamp, behind black slats, where the light is known exactly.

use super::*;
use glam::DVec3;
use ludus::{Mesh, Traversal};

const SIDE: usize = 16;
const SEEDS: u64 = 16;
const REFLECTANCE: f32 = 0.5;
const RADIANCE: f32 = 4.0;

/// Level, from its least X and Z to its greatest.
#[derive(Clone, Copy)]
struct Panel {
    height: f64,
    least: [f64; 2],
    most: [f64; 2],
}

const LAMP: Panel = Panel { height: 2.0, least: [-0.6, 0.4], most: [0.6, 1.6] };

impl Panel {
    /// It faces down.
    fn mesh(&self) -> Mesh {
        let [x, z, width, depth] =
            [self.least[0], self.least[1], self.most[0] - self.least[0], self.most[1] - self.least[1]]
                .map(|it| it as f32);
        Mesh::quad([x, self.height as f32, z], [width, 0.0, 0.0], [0.0, 0.0, depth])
    }

    /// The part of the lamp that it hides from a point of the wall, as a projected solid angle. Lambert 1760, "Photometria".
    fn hides(&self, [x, y]: [f64; 2]) -> f64 {
        let scale = (LAMP.height - y) / (self.height - y);
        let [least, most] = [self.least, self.most]
            .map(|it| [0, 1].map(|k| ([x, 0.0][k] + scale * (it[k] - [x, 0.0][k])).clamp(LAMP.least[k], LAMP.most[k])));
        if least[0] == most[0] || least[1] == most[1] {
            return 0.0;
        }
        let corners = [least, [most[0], least[1]], most, [least[0], most[1]]]
            .map(|it| DVec3::new(it[0] - x, LAMP.height - y, it[1]).normalize());
        let edge = |k: usize| {
            corners[k].angle_between(corners[(k + 1) % 4])
                * corners[k].cross(corners[(k + 1) % 4]).normalize_or_zero().z
        };
        0.5 * (0..4).map(edge).sum::<f64>().abs()
    }
}

/// The mean over a pixel of `points` squared.
fn exact(slats: &[Panel], pixel: usize, points: usize) -> f64 {
    let at = |k: usize| {
        let [x, y] = [(pixel % SIDE, k % points), (pixel / SIDE, k / points)]
            .map(|(whole, part)| (whole as f64 + (part as f64 + 0.5) / points as f64) * 2.0 / SIDE as f64);
        LAMP.hides([x - 1.0, 1.0 - y]) - slats.iter().map(|slat| slat.hides([x - 1.0, 1.0 - y])).sum::<f64>()
    };
    (0..points * points).map(at).sum::<f64>() / (points * points) as f64 * f64::from(REFLECTANCE * RADIANCE)
        / std::f64::consts::PI
}

fn assert_exact(slats: &[Panel], traversal: Traversal, has_umbra: bool) {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(2.0), Material::diffuse([REFLECTANCE; 3]), [0.0; 3]);
    add(&mut builder, LAMP.mesh(), Material::diffuse([0.0; 3]).with_emission([RADIANCE; 3]), [0.0; 3]);
    slats.iter().for_each(|slat| _ = add(&mut builder, slat.mesh(), Material::diffuse([0.0; 3]), [0.0; 3]));
    builder.add_camera(above()).unwrap();
    let (scene, pixels) = (builder.build(), 0..SIDE * SIDE);
    let [coarse, fine] = [16, 32].map(|points| Vec::from_iter(pixels.clone().map(|pixel| exact(slats, pixel, points))));
    let umbra = Vec::from_iter(pixels.clone().filter(|&pixel| fine[pixel] < 1e-12));
    assert_eq!(!umbra.is_empty(), has_umbra);
    let (lit, penumbra) = pixels
        .clone()
        .filter(|it| !umbra.contains(it))
        .partition::<Vec<_>, _>(|&pixel| fine[pixel] == exact(&[], pixel, 32));
    let tiles = (0..16).map(|tile| {
        (Vec::from_iter(pixels.clone().filter(|pixel| pixel / SIDE / 4 * 4 + pixel % SIDE / 4 == tile)), 5.0)
    });
    let regions = Vec::from_iter(tiles.chain([(lit, 4.0), (penumbra, 4.0)]));
    for export in ["output", "lightSamplingOutput", "bsdfSamplingOutput"] {
        let mut settings = with(&card_import(SIDE as u32, 64).settings, template("veach-guibas-mis", &[export]));
        settings.graph.as_mut().unwrap().traversal = Some(traversal);
        let mut render = RENDERERS[1].start(&scene, &settings).unwrap();
        let images = Vec::from_iter((1..=SEEDS).map(|seed| {
            settings.seed = seed;
            render.update(&scene, &settings).unwrap();
            render.finish().unwrap()
        }));
        assert!(images.iter().all(|image| umbra.iter().all(|&pixel| image.pixels()[pixel] == [0.0; 3])), "{export}");
        for (place, (region, errors)) in regions.iter().enumerate() {
            let sums = Vec::from_iter(images.iter().map(|image| {
                region.iter().map(|&pixel| f64::from(image.pixels()[pixel][0]) - fine[pixel]).sum::<f64>()
            }));
            let mean = sums.iter().sum::<f64>() / SEEDS as f64;
            let error =
                (sums.iter().map(|sum| (sum - mean).powi(2)).sum::<f64>() / (SEEDS * (SEEDS - 1)) as f64).sqrt();
            let quadrature: f64 = region.iter().map(|&pixel| (fine[pixel] - coarse[pixel]).abs()).sum();
            assert!(mean.abs() <= errors * error + quadrature + 1e-12, "{export}, region {place}: {mean} +- {error}");
        }
    }
}

fn under_the_lamp() -> Vec<Panel> {
    [-0.6, -0.2, 0.2].map(|x| Panel { height: 1.8, least: [x, 0.2], most: [x + 0.2, 1.8] }).into()
}

fn against_the_wall() -> Vec<Panel> {
    [-1.0, -0.125].map(|x| Panel { height: 1.01, least: [x, 0.0], most: [x + 0.5, 0.6] }).into()
}

#[test]
#[ignore = "long: cargo xtask full"]
fn every_strategy_gives_the_exact_light_behind_a_louvre() {
    assert_exact(&under_the_lamp(), Traversal::Bvh, false);
    assert_exact(&against_the_wall(), Traversal::Loop, true);
}
