//! Devices, and what runs on one.

use crate::arrays::values;
use crate::delivery::{self, Delivery};
use crate::failure::{Outcome, invalid};
use crate::image::Image;
use crate::options::Options;
use crate::scene::Scene;
use crate::sequence::{self, Shots};
use ludus::{Aov, CameraPath, Component, DenoiseQuality, Denoiser, DenoiserKind, Device, Ray};
use pyo3::prelude::*;
use serde_json::json;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone)]
struct Threads(Arc<rayon::ThreadPool>);

impl Threads {
    fn run<T: Send>(&self, py: Python, work: impl FnOnce() -> ludus::Result<T> + Send) -> Outcome<T> {
        Ok(py.detach(|| self.0.install(work))?)
    }
}

#[pyclass(frozen)]
pub struct Renderer(ludus::Renderer, Threads);

#[derive(FromPyObject)]
pub struct StudyOptions {
    entries: Vec<String>,
    seeds: u32,
    seconds: Option<f64>,
    reference_spp: u32,
    output: PathBuf,
}

#[pymethods]
impl Renderer {
    /// No threads are as many as there are cores.
    #[new]
    fn new(py: Python, device: &str, threads: usize) -> Outcome<Self> {
        let device = match device {
            "auto" => Device::Auto,
            "cpu" => Device::Cpu,
            "gpu" => Device::Gpu,
            "software" => Device::Software,
            name => Device::Named(name.into()),
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool =
            pool.map_err(|error| invalid(format!("cannot start {threads} threads: {error}"), "ask for fewer"))?;
        Ok(Self(py.detach(|| ludus::Renderer::new(device))?, Threads(pool.into())))
    }

    #[staticmethod]
    fn adapters(py: Python) -> Vec<String> {
        py.detach(ludus::adapters).into_iter().map(|it| it.name).collect()
    }

    fn start(&self, py: Python, scene: &Scene, options: Options) -> Outcome<Render> {
        let settings = options.with_noise(options.settings(scene)?, scene, &self.0);
        let render = self.1.run(py, || self.0.start(&scene.0.scene, &settings))?;
        let state = State { render, import: scene.0.clone(), notes: options.notes(scene, &settings) };
        Ok(Render(state.into(), self.1.clone(), self.0.clone()))
    }

    /// Its report, as JSON. An exception from `report`, or Ctrl-C, stops it and is raised.
    fn sequence(
        &self,
        py: Python,
        scene: &Scene,
        plan: (Options, Shots, Delivery),
        report: Py<PyAny>,
    ) -> PyResult<String> {
        let (options, shots, delivery) = plan;
        let shots = shots.over(scene.0.shots.clone()).map_err(crate::failure::Failure::from)?;
        let settings = match &shots.path {
            CameraPath::Listed(list) => {
                let mut it = options.settings_without_camera(&scene.0.settings)?;
                ([it.width, it.height], it.crop) = (options.size.unwrap_or(list.size(it.width.max(it.height))), None);
                it
            }
            _ => options.settings(scene)?,
        };
        let settings = options.with_noise(settings, scene, &self.0);
        let (shares, progress) = std::sync::mpsc::channel();
        let goes_on = move |share: f64| shares.send(share).is_ok();
        // Only the main thread sees signals, so it waits here while the pool renders.
        py.detach(move || {
            std::thread::scope(|scope| {
                let work = scope.spawn(|| {
                    self.1.0.install(|| sequence::render(&self.0, (scene, settings), (&shots, &delivery), goes_on))
                });
                let told = progress.into_iter().try_for_each(|share| {
                    Python::attach(|py| py.check_signals().and_then(|()| report.call1(py, (share,)).map(drop)))
                });
                let outcome = work.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                told.and(outcome.map_err(PyErr::from))
            })
        })
    }

    fn queries(&self, py: Python, scene: &Scene) -> Outcome<Queries> {
        Ok(Queries(self.1.run(py, || self.0.ray_queries(&scene.0.scene, Default::default()))?, self.1.clone()))
    }

    /// The verdict, the mean over the CPU tracer's, the bias, its standard error, and the picture.
    fn check(&self, py: Python, scene: &Scene, options: Options) -> Outcome<(String, f64, f64, f64, Image)> {
        let settings = options.settings(scene)?;
        let check = self.1.run(py, || self.0.check(&scene.0.scene, &settings))?;
        Ok((
            format!("{:?}", check.verdict),
            check.mean_ratio,
            check.whole.bias,
            check.whole.noise,
            Image(check.picture),
        ))
    }

    /// Its report, as JSON.
    fn study(&self, py: Python, scene: &Scene, options: Options, own: StudyOptions) -> Outcome<String> {
        let study = ludus_study::Study {
            renderer: &self.0,
            scene_name: "a scene from Python".into(),
            scene: &scene.0.scene,
            settings: options.settings(scene)?,
            seeds: own.seeds,
            lead_in: ludus_study::LeadIn { frames: 0, orbit_degrees: None, via: Vec::new() },
            seconds: own.seconds,
            reference_samples: own.reference_spp,
            cache: ludus_study::Report::paths(&own.output)[0].with_file_name("references"),
            region: None,
            keeps_lights: false,
        };
        self.1.run(py, || {
            ludus_study::Report::check_output(&own.output)?;
            let entries =
                own.entries.iter().map(|name| ludus_study::Entry::open(name)).collect::<ludus::Result<Vec<_>>>()?;
            let report = study.run(&entries, &|_| ())?;
            report.write(&own.output).map(|()| json!(report).to_string())
        })
    }
}

/// A render, with the snapshot that it shows. The Python scene may have been edited since.
struct State {
    render: ludus::Render,
    import: ludus::Import,
    notes: Vec<String>,
}

#[pyclass(frozen)]
pub struct Render(Mutex<State>, Threads, ludus::Renderer);

impl Render {
    fn with_state<T: Send>(&self, py: Python, work: impl FnOnce(&mut State) -> ludus::Result<T> + Send) -> Outcome<T> {
        self.1.run(py, || work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut ludus::Render) -> ludus::Result<T> + Send,
    ) -> Outcome<T> {
        self.with_state(py, |it| work(&mut it.render))
    }

    fn import(&self, py: Python) -> Outcome<ludus::Import> {
        self.with_state(py, |it| Ok(it.import.clone()))
    }
}

#[pymethods]
impl Render {
    fn update(&self, py: Python, scene: &Scene, options: Options) -> Outcome {
        let settings = options.with_noise(options.settings(scene)?, scene, &self.2);
        let rest = (scene.0.clone(), options.notes(scene, &settings));
        self.with_state(py, |it| it.render.update(&scene.0.scene, &settings).map(|()| (it.import, it.notes) = rest))
    }

    fn keep_guides(&self, py: Python) -> Outcome {
        self.with(py, |it| it.keep_guides(DenoiseQuality::Balanced))
    }

    /// One batch. Returns the share that is done.
    fn advance(&self, py: Python) -> Outcome<f64> {
        let progress = self.with(py, ludus::Render::advance)?;
        Ok(if progress.is_done() { 1.0 } else { (progress.paths as f64 / progress.total_paths as f64).min(0.999_999) })
    }

    fn image(&self, py: Python, denoiser: Option<PathBuf>) -> Outcome<Image> {
        let image = |it: &mut ludus::Render| match denoiser {
            Some(name) => Denoiser::open(&DenoiserKind::named(name))?.denoise(it, DenoiseQuality::Balanced),
            None => it.image(),
        };
        self.with(py, image).map(Image)
    }

    #[staticmethod]
    fn expand_aovs(names: Vec<String>) -> Outcome<Vec<&'static str>> {
        Ok(delivery::aovs(&names)?.into_iter().map(Aov::name).collect())
    }

    /// Fails if there would be no room to make these once the render ends.
    fn reserve_memory(&self, py: Python, names: Vec<String>, denoiser: Option<PathBuf>) -> Outcome {
        let mut aovs = delivery::aovs(&names)?;
        aovs.push(Aov::COLOR);
        let kind = denoiser.map(DenoiserKind::named);
        let denoise = kind.as_ref().map(|it| (it, DenoiseQuality::Balanced));
        self.with(py, |it| it.reserve_memory(ludus::Plans { aovs: &aovs, denoise, ..Default::default() }))
    }

    /// Each image with its name. The light groups are named as `light:NAME`.
    fn aovs(&self, py: Python, names: Vec<String>) -> Outcome<Vec<(String, Image)>> {
        let import = self.import(py)?;
        let groups = (0..)
            .zip(import.scene.light_groups())
            .map(|(number, name)| (format!("light:{name}"), Aov::Light(Component::Group(number))));
        let each = |(name, aov): (&String, Aov)| {
            if aov == Aov::LightGroups { groups.clone().collect() } else { vec![(name.clone(), aov)] }
        };
        let (names, aovs): (Vec<_>, Vec<_>) = names.iter().zip(delivery::aovs(&names)?).flat_map(each).unzip();
        Ok(names.into_iter().zip(self.with(py, |it| it.aovs(&aovs))?.into_iter().map(Image)).collect())
    }

    /// Returns the files.
    fn save(&self, py: Python, delivery: Delivery) -> Outcome<Vec<PathBuf>> {
        let import = self.import(py)?;
        let (outputs, look) =
            (delivery.over(import.outputs(&delivery.path))?, delivery.look.over(&import.settings.look)?);
        self.with(py, |it| it.set_look(look).and_then(|()| it.save(&outputs)).map(|()| outputs.paths()))
    }

    fn notes(&self, py: Python) -> Outcome<Vec<String>> {
        self.with_state(py, |it| {
            Ok(it.render.notes().iter().map(ToString::to_string).chain(it.notes.clone()).collect())
        })
    }
}

#[pyclass(frozen)]
pub struct Queries(ludus::RayQueries, Threads);

/// From eight floats each: the origin, the direction, and the two ends.
fn rays_of(bytes: &[u8]) -> Vec<Ray> {
    let ray = |[a, b, c, x, y, z, near, far]: [f32; 8]| Ray::new([a, b, c], [x, y, z]).with_range(near, far);
    values(bytes).into_iter().map(ray).collect()
}

#[pymethods]
impl Queries {
    /// As the records of `HIT` in `queries.py`.
    fn closest(&self, py: Python, rays: &[u8]) -> Outcome<Vec<u8>> {
        let words = |hit: Option<ludus::Hit>| {
            let Some(it) = hit else { return [&[f32::INFINITY.to_bits()][..], &[u32::MAX; 3], &[0; 13]].concat() };
            let floats = [&it.barycentric[..], &it.position, &it.geometric_normal, &it.shading_normal, &it.uv].concat();
            [&[it.t.to_bits(), it.instance.0, it.primitive, it.material.0], bytemuck::cast_slice(&floats)].concat()
        };
        self.1.run(py, || {
            Ok(self.0.closest_hits(&rays_of(rays))?.into_iter().flat_map(words).flat_map(u32::to_ne_bytes).collect())
        })
    }

    fn any(&self, py: Python, rays: &[u8]) -> Outcome<Vec<u8>> {
        self.1.run(py, || Ok(self.0.any_hits(&rays_of(rays))?.into_iter().map(u8::from).collect()))
    }
}
