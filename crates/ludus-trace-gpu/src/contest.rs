//! Decides between Ludus's BVH and an adapter's ray queries.
//!
//! Ray queries are several times faster on some adapters, and slower or faulty on others. So a render starts with the BVH.
//! If it is long enough, another thread builds the adapter's structure and a second kernel, and checks them on a small
//! picture. Ray queries then take a few of the render's own batches, and keep the rest if they were faster.

use crate::{GpuScene, GpuTracer, Kernel};
use ludus_core::Result;
use ludus_gpu::{ErrorScope, Gpu, RAY_QUERIES, is_hardware};
use ludus_scene::{Component, Integral, Traversal};
use std::sync::{Arc, OnceLock};

/// A render tries ray queries only if it has this many seconds left, beyond the time that their kernel will take to compile.
const LEAST_SECONDS_LEFT: f64 = 0.5;
/// Each side's speed is that of the best of this many batches. The first ones are short, and mostly measure overhead.
const TIMED_BATCHES: u32 = 3;
/// Ray queries must be this many times as fast, so that noise does not decide.
const LEAST_GAIN: f64 = 1.05;
/// The picture that checks them has about this many pixels, of which this share must agree. The others show edges and
/// coincident surfaces, where rounding decides what a ray hits.
const CHECKED_PIXELS: f64 = 16_384.0;
const AGREEING_SHARE: f64 = 0.99;

/// A scene and its kernel, for the native traversal.
pub type Challenger = (GpuScene, Kernel);

#[derive(Clone, Copy, Debug, Default)]
struct Speed {
    batches: u32,
    paths_a_second: f64,
}

#[derive(Debug)]
enum Stage {
    Unbegun,
    /// The other thread leaves `None` here if ray queries fail or disagree.
    Preparing(Arc<OnceLock<Option<Challenger>>>),
    Timing(Box<Challenger>, Speed),
    Won(Box<Challenger>),
    Over,
}

#[derive(Debug)]
pub struct Contest {
    stage: Stage,
    of_bvh: Speed,
}

impl Speed {
    fn add(&mut self, paths_a_second: f64) {
        *self = Self { batches: self.batches + 1, paths_a_second: self.paths_a_second.max(paths_a_second) };
    }

    /// Whether ray queries of this speed beat the BVH, or `None` if it is too early to say.
    fn beats(&self, bvh: &Self) -> Option<bool> {
        let gain = self.paths_a_second / bvh.paths_a_second;
        // The next batch would be larger, and at such a speed would come near a driver's watchdog.
        (gain < 0.25 || self.batches >= TIMED_BATCHES).then_some(gain > LEAST_GAIN)
    }
}

impl Contest {
    pub fn new(gpu: &Gpu, integral: &Integral) -> Self {
        let is_open = integral.traversal == Traversal::Auto
            && gpu.device.features().contains(RAY_QUERIES)
            && is_hardware(&gpu.info)
            && integral.rules.wavelength_nanometers.is_none();
        Self { stage: if is_open { Stage::Unbegun } else { Stage::Over }, of_bvh: Speed::default() }
    }

    /// What the next batch is to use, unless that is the BVH.
    pub fn challenger(&self) -> Option<&Challenger> {
        if let Stage::Timing(it, _) | Stage::Won(it) = &self.stage { Some(it) } else { None }
    }

    /// Forgets the speeds, which were those of another view.
    pub fn restart(&mut self) {
        self.of_bvh = Speed::default();
        self.stage = match std::mem::replace(&mut self.stage, Stage::Over) {
            Stage::Timing(challenger, _) => Stage::Preparing(Arc::new(Some(*challenger).into())),
            other => other,
        };
    }

    /// Takes the speed of a finished batch. Returns whether the next is the first with ray queries, and so must be short.
    pub fn observe(&mut self, paths_a_second: f64) -> bool {
        match &mut self.stage {
            Stage::Timing(challenger, speed) => {
                speed.add(paths_a_second);
                match speed.beats(&self.of_bvh) {
                    Some(true) => self.stage = Stage::Won(challenger.clone()),
                    Some(false) => self.stage = Stage::Over,
                    None => {}
                }
            }
            _ => self.of_bvh.add(paths_a_second),
        }
        let Stage::Preparing(slot) = &self.stage else { return false };
        let Some(prepared) = slot.get().filter(|_| self.of_bvh.batches >= TIMED_BATCHES) else { return false };
        self.stage = prepared.clone().map_or(Stage::Over, |it| Stage::Timing(it.into(), Speed::default()));
        matches!(self.stage, Stage::Timing(..))
    }

    /// Starts to prepare ray queries, if there are enough paths left for them to pay.
    pub fn consider(&mut self, gpu: &Gpu, (scene, kernel): (&GpuScene, &Kernel), integral: &Integral, paths_left: u64) {
        let seconds_left = paths_left as f64 / self.of_bvh.paths_a_second;
        let is_due = self.of_bvh.batches >= TIMED_BATCHES
            && seconds_left > LEAST_SECONDS_LEFT + kernel.compile_time.as_secs_f64();
        if is_due && matches!(self.stage, Stage::Unbegun) {
            self.begin(gpu, (scene, kernel), integral);
        }
    }

    fn begin(&mut self, gpu: &Gpu, (scene, kernel): (&GpuScene, &Kernel), integral: &Integral) {
        let (gpu, own, integral, slot) =
            (gpu.clone(), (scene.clone(), kernel.clone()), integral.clone(), Arc::new(OnceLock::new()));
        self.stage = Stage::Preparing(slot.clone());
        let work = move || {
            // A failure stays with this thread. It must not end the render, or reach a host's own handler.
            let scope = ErrorScope::new(&gpu.device);
            let prepared = prepare(&Gpu::borrowed(&gpu.device, &gpu.queue), own, &integral).ok().flatten();
            let failure = pollster::block_on(scope.end());
            slot.get_or_init(|| prepared.filter(|_| failure.is_none()));
        };
        // No browser has ray queries.
        #[cfg(target_family = "wasm")]
        drop(work);
        #[cfg(not(target_family = "wasm"))]
        std::thread::spawn(work);
    }
}

/// `None` means that ray queries give another picture than the BVH.
fn prepare(gpu: &Gpu, own: (GpuScene, Kernel), integral: &Integral) -> Result<Option<Challenger>> {
    let scene = own.0.with_ray_queries(gpu)?;
    let challenger = (scene.clone(), Kernel::new(gpu, &scene, integral.estimator())?);
    if own.1.has_begun_guided() {
        challenger.1.wait_for_guided(gpu, &scene)?;
    }
    let scale = (CHECKED_PIXELS / integral.pixel_count() as f64).sqrt();
    let [width, height] =
        [integral.width, integral.height].map(|side| ((f64::from(side) * scale) as u32).clamp(1, 4096));
    // Longer paths would magnify differences of rounding.
    let small = Integral { width, height, depth: integral.depth.min(2), traversal: Traversal::Bvh, ..integral.clone() };
    let [expected, found] = [own, challenger.clone()].map(|(scene, kernel)| {
        let mut tracer = GpuTracer::new(gpu, scene, kernel, &small)?;
        while tracer.schedule().complete_samples == 0 {
            tracer.submit(1);
            tracer.wait()?;
        }
        tracer.read(Component::Total).map(|image| image.0)
    });
    let agreeing = expected?.iter().zip(found?).filter(|(a, b)| a.abs_diff_eq(*b, 0.01 * a.max_element())).count();
    Ok((agreeing as f64 >= AGREEING_SHARE * small.pixel_count() as f64).then_some(challenger))
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{DAffine3, DVec3, Vec3};
    use ludus_accel::RayScene;
    use ludus_scene::geometry::shapes::{self, Sweep};
    use ludus_scene::{Camera, Emission, Filter, Instance, Material, Mesh, Opacity, SceneBuilder};

    /// A ball with holes, inside a glowing one.
    fn balls(radius: f64) -> RayScene {
        let mut builder = SceneBuilder::default();
        let glowing = Material { emission: Emission::new(Vec3::ONE, true), ..Material::diffuse(Vec3::splat(0.5)) };
        let holed =
            Material { opacity: Some(Opacity { alpha: 0.5.into(), cutoff: None }), ..Material::diffuse(Vec3::X) };
        for (material, scale) in [(glowing, 9.0), (holed, radius)] {
            let (material, ball) =
                (builder.add_material(material).unwrap(), shapes::sphere(1.0, [-1.0, 1.0], Sweep::full(8)));
            let ball = builder.add_mesh(Mesh::new(ball).unwrap().into(), vec![material]).unwrap();
            let placed = DAffine3::from_translation(-3.0 * DVec3::Z) * DAffine3::from_scale(DVec3::splat(scale));
            builder.add_instance(Instance::new(ball, placed)).unwrap();
        }
        RayScene::new(&builder.build()).unwrap()
    }

    #[test]
    fn native_queries_take_over_only_if_they_agree_and_are_faster() {
        let gpu = pollster::block_on(async { Gpu::new(&ludus_gpu::AdapterChoice::Any.find().await?).await }).unwrap();
        let integral = Integral::new(Camera::new(DAffine3::IDENTITY), [64, 48], 8, Filter::BOX);
        let scene = GpuScene::new(&gpu, &balls(1.0), Traversal::Auto).unwrap();
        let kernel = Kernel::new(&gpu, &scene, integral.estimator()).unwrap();
        let prepared = |scene: &GpuScene| {
            let mut contest =
                Contest { stage: Stage::Unbegun, of_bvh: Speed { batches: TIMED_BATCHES, paths_a_second: 100.0 } };
            contest.consider(&gpu, (scene, &kernel), &integral, 10);
            assert!(matches!(contest.stage, Stage::Unbegun), "a short render does not try them");
            contest.consider(&gpu, (scene, &kernel), &integral, 1 << 40);
            let Stage::Preparing(slot) = &contest.stage else { panic!("a long render tries them") };
            slot.wait().clone()
        };
        let challenger = prepared(&scene);
        assert!(gpu.check().is_ok(), "a failure to build them is no failure of the render");
        assert_eq!(challenger.is_some(), gpu.device.features().contains(RAY_QUERIES));
        let mut failed = Contest { stage: Stage::Preparing(Arc::new(None.into())), of_bvh: Speed::default() };
        assert!((0..=TIMED_BATCHES).all(|_| !failed.observe(100.0)) && matches!(failed.stage, Stage::Over));
        if challenger.is_none() {
            return;
        }
        assert!(prepared(&scene.with_geometry_of(&balls(1.3))).is_none(), "their picture differs");
        for (speed, batches, wins) in [(200.0, 3, true), (102.0, 3, false), (10.0, 1, false)] {
            let mut contest =
                Contest { stage: Stage::Preparing(Arc::new(challenger.clone().into())), of_bvh: Speed::default() };
            assert_eq!([20.0, 100.0, 90.0].map(|it| contest.observe(it)), [false, false, true]);
            for _ in 0..batches {
                assert!(matches!(contest.stage, Stage::Timing(..)) && !contest.observe(speed));
            }
            assert_eq!((matches!(contest.stage, Stage::Won(_)), contest.challenger().is_some()), (wins, wins));
        }
    }
}
