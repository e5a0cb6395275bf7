//! Whether a graph converges to the integral that it declares.
//!
//! The graph and the CPU tracer each render several times with different seeds. The spread between those gives each region
//! a standard error, which holds even where a graph reuses samples between pixels and frames.

use super::reference::declared;
use crate::engine::graph::capture;
use crate::{GraphRender, Image, Renderer, Result, Scene, Settings};
use glam::{DVec3, Vec3};
use ludus_accel::RayScene;
use ludus_io::images::{Display, View};
use ludus_scene::{Component, Integral, RgbImage};
use ludus_trace_cpu::CpuTracer;
use std::sync::Arc;

const SEEDS: u64 = 16;
const GRID: u32 = 8;
/// A region, and the whole picture, is off if it is past both of its bounds: in standard errors, and as a share.
const REGION_BOUNDS: [f64; 2] = [5.5, 0.02];
const WHOLE_BOUNDS: [f64; 2] = [4.5, 0.005];
/// With a greater standard error of the whole, agreement says little.
const MAX_NOISE: f64 = 0.02;

/// What a check concludes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// No difference stands out from the noise.
    Agrees,
    /// One does.
    Biased,
    /// One does, and the graph declares that it is biased.
    BiasedAsDeclared,
    /// None does, but the noise could hide a large one.
    TooNoisy,
}

/// The difference between a graph and the CPU tracer over some pixels, in the channel where it is plainest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// Its least corner, and the one past its last pixel.
    pub bounds: [[u32; 2]; 2],
    /// As a share of the CPU tracer's light nearby. It is above zero where the graph is brighter.
    pub bias: f64,
    /// The standard error of that.
    pub noise: f64,
    /// Whether the difference is too large to be noise or rounding.
    pub is_off: bool,
}

/// A graph's picture against the CPU tracer's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// The conclusion.
    pub verdict: Verdict,
    /// The graph's mean radiance over the CPU tracer's.
    pub mean_ratio: f64,
    /// The whole picture.
    pub whole: Region,
    /// A grid of 8 x 8, in rows from the top.
    pub regions: Vec<Region>,
    /// The graph, the CPU tracer, and the regions that are off: red where the graph is brighter, and blue where darker.
    pub picture: Image,
}

impl Renderer {
    /// Renders `settings.graph` and the integral that its export declares, each 16 times with `settings.samples`.
    pub fn check(&self, scene: &Scene, settings: &Settings) -> Result<Check> {
        let request = settings.required_graph()?;
        let (integral, is_biased) = (settings.reference(scene)?.integral(scene)?, declared(request)?.biased);
        let mut graph =
            capture(self, scene, &GraphRender { is_raw: true, ..request.clone() }, &settings.integral(scene)?, None)?;
        let [width, height] = graph.mean.size;
        graph.picture.denoise = None;
        let rays = graph
            .runner
            .traced
            .as_ref()
            .map_or_else(|| RayScene::without_caustics(&scene.0).map(Arc::new), |it| Ok(it.rays.clone()))?;
        let mut runs = [Vec::new(), Vec::new()];
        for seed in (0..SEEDS).map(|run| settings.seed.wrapping_add(run)) {
            graph.restart(&Integral { seed, ..settings.integral(scene)? });
            graph.finish(settings.samples)?;
            runs[0].push(graph.read()?.0);
            let mut tracer =
                CpuTracer::new(rays.clone(), &Integral { width, height, seed: !seed, ..integral.clone() })?;
            while tracer.schedule().complete_samples < settings.samples {
                tracer.advance(settings.samples)?;
            }
            runs[1].push(tracer.read(Component::Total).0);
        }
        Ok(judge(&runs, [width, height], is_biased))
    }
}

/// The mean of some values, and its variance.
fn spread(values: impl Iterator<Item = DVec3> + Clone) -> (DVec3, DVec3) {
    let mean = values.clone().sum::<DVec3>() / SEEDS as f64;
    (mean, values.map(|value| (value - mean).powf(2.0)).sum::<DVec3>() / (SEEDS * (SEEDS - 1)) as f64)
}

fn judge(runs: &[Vec<Vec<Vec3>>; 2], [width, height]: [u32; 2], is_biased: bool) -> Check {
    let count = (width * height) as usize;
    let means = runs.each_ref().map(|runs| {
        Vec::from_iter((0..count).map(|pixel| runs.iter().map(|run| run[pixel]).sum::<Vec3>() / SEEDS as f32))
    });
    // Errors count against the light nearby, so that a lamp in view does not drown out the walls.
    let mut lit = Vec::from_iter(means[1].iter().map(|pixel| pixel.max_element()).filter(|&it| it > 0.0));
    lit.sort_by(f32::total_cmp);
    let floor = 0.1 * lit.get(lit.len() / 2).copied().unwrap_or(1e-3);
    let nearby = |pixel: usize| {
        let around = (0..25).map(|k| {
            [
                (pixel as u32 % width + k % 5).saturating_sub(2).min(width - 1),
                (pixel as u32 / width + k / 5).saturating_sub(2).min(height - 1),
            ]
        });
        // The pixel's own value is left out, since its noise would skew the ratio.
        let others = around.map(|[x, y]| (y * width + x) as usize).filter(|&other| other != pixel);
        (others.map(|other| means[0][other].midpoint(means[1][other])).sum::<Vec3>() / 24.0 + floor).as_dvec3()
    };
    let scales = Vec::from_iter((0..count).map(nearby));
    let region = |bounds @ [[left, top], [right, bottom]]: [[u32; 2]; 2], [errors, share]: [f64; 2]| {
        let pixels = (top..bottom).flat_map(move |y| (left..right).map(move |x| (y * width + x) as usize));
        let of_run = |run: &Vec<Vec3>| {
            pixels.clone().map(|pixel| run[pixel].as_dvec3() / scales[pixel]).sum::<DVec3>()
                / pixels.clone().count().max(1) as f64
        };
        let [(own, own_variance), (reference, variance)] =
            runs.each_ref().map(|runs| spread(Vec::from_iter(runs.iter().map(of_run)).into_iter()));
        let (bias, noise) = (own - reference, (own_variance + variance).powf(0.5));
        let excess = bias.abs() / (errors * noise).max(DVec3::splat(share));
        // The bias is a share of the reference alone, so that a black picture is off by -100%. The lower bound keeps
        // that share finite where the reference is black.
        let (channel, is_off) = (excess.max_position(), excess.max_element() > 1.0);
        let light = reference[channel].max(0.25);
        Region { bounds, bias: bias[channel] / light, noise: noise[channel] / light, is_off }
    };
    let corner = |x: u32, y: u32| [x * width / GRID, y * height / GRID];
    let regions = Vec::from_iter(
        (0..GRID * GRID)
            .map(|k| region([corner(k % GRID, k / GRID), corner(k % GRID + 1, k / GRID + 1)], REGION_BOUNDS)),
    );
    let whole = region([[0, 0], [width, height]], WHOLE_BOUNDS);
    let verdict = match (whole.is_off || regions.iter().any(|it| it.is_off), is_biased) {
        (true, true) => Verdict::BiasedAsDeclared,
        (true, false) => Verdict::Biased,
        _ if whole.noise > MAX_NOISE => Verdict::TooNoisy,
        _ => Verdict::Agrees,
    };
    let [own, reference] =
        means.each_ref().map(|mean| mean.iter().map(|pixel| f64::from(pixel.element_sum())).sum::<f64>());
    let picture = picture(&means, &regions, [width, height]);
    Check { verdict, mean_ratio: if own == reference { 1.0 } else { own / reference }, whole, regions, picture }
}

fn picture(means: &[Vec<Vec3>; 2], regions: &[Region], [width, height]: [u32; 2]) -> Image {
    let (display, zoom) = (Display::plain(View::Radiance), (256 / width.max(height)).max(1));
    let color = |index: u32| {
        let (column, y) = (index % (3 * width * zoom) / zoom, index / (3 * width * zoom) / zoom);
        let (panel, x) = (column / width, column % width);
        let shown = display.shown(means[panel.min(1) as usize][(y * width + x) as usize]);
        let holds = |it: &&Region| {
            (it.bounds[0][0]..it.bounds[1][0]).contains(&x) && (it.bounds[0][1]..it.bounds[1][1]).contains(&y)
        };
        match regions.iter().find(holds).filter(|it| it.is_off) {
            _ if panel < 2 => shown,
            Some(it) => {
                (if it.bias > 0.0 { Vec3::X } else { Vec3::Z }) * (0.3 + 2.0 * it.bias.abs() as f32).min(1.0)
                    + 0.1 * shown.max_element()
            }
            None => Vec3::splat(0.3 * shown.max_element()),
        }
    };
    let (width, height) = (3 * width * zoom, height * zoom);
    Image::new(RgbImage { width, height, pixels: (0..width * height).map(color).collect() }, None, View::Color)
}
