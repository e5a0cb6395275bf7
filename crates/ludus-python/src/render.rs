//! Devices, and what runs on one.

use crate::arrays::values;
use crate::failure::{Outcome, invalid};
use crate::image::Image;
use crate::options::{Options, named};
use crate::scene::Scene;
use ludus::{Aov, Component, Device, Ray};
use pyo3::prelude::*;
use serde_json::json;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

const AOVS: [(&str, Aov); 10] = [
    ("emission", Aov::Light(Component::Emission)),
    ("direct", Aov::Light(Component::Direct)),
    ("indirect", Aov::Light(Component::Indirect)),
    ("albedo", Aov::Albedo),
    ("normal", Aov::ShadingNormal),
    ("geometric-normal", Aov::GeometricNormal),
    ("depth", Aov::Depth),
    ("position", Aov::Position),
    ("uv", Aov::Uv),
    ("ids", Aov::Ids),
];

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

    /// It must come before any driver.
    #[staticmethod]
    fn load_denoiser() -> Outcome {
        Ok(ludus::Denoiser::new().map(drop)?)
    }

    fn start(&self, py: Python, scene: &Scene, options: Options) -> Outcome<Render> {
        let settings = options.settings(scene)?;
        Ok(Render(self.1.run(py, || self.0.start(&scene.scene, &settings))?.into(), self.1.clone()))
    }

    fn queries(&self, py: Python, scene: &Scene) -> Outcome<Queries> {
        Ok(Queries(self.1.run(py, || self.0.ray_queries(&scene.scene, Default::default()))?, self.1.clone()))
    }

    /// The verdict, the mean over the CPU tracer's, the bias, its standard error, and the picture.
    fn check(&self, py: Python, scene: &Scene, options: Options) -> Outcome<(String, f64, f64, f64, Image)> {
        let settings = options.settings(scene)?;
        let check = self.1.run(py, || self.0.check(&scene.scene, &settings))?;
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
            scene: &scene.scene,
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

#[pyclass(frozen)]
pub struct Render(Mutex<ludus::Render>, Threads);

impl Render {
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut ludus::Render) -> ludus::Result<T> + Send,
    ) -> Outcome<T> {
        self.1.run(py, || work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

#[pymethods]
impl Render {
    fn update(&self, py: Python, scene: &Scene, options: Options) -> Outcome {
        let settings = options.settings(scene)?;
        self.with(py, |it| it.update(&scene.scene, &settings))
    }

    /// One batch. Returns the share that is done.
    fn advance(&self, py: Python) -> Outcome<f64> {
        let progress = self.with(py, ludus::Render::advance)?;
        Ok(if progress.is_done() { 1.0 } else { (progress.paths as f64 / progress.total_paths as f64).min(0.999_999) })
    }

    fn image(&self, py: Python, is_denoised: bool) -> Outcome<Image> {
        let denoised = |it: &ludus::Render| ludus::Denoiser::new()?.denoise(it, ludus::DenoiseQuality::Balanced);
        self.with(py, |it| if is_denoised { denoised(it) } else { it.image() }).map(Image)
    }

    #[staticmethod]
    fn check_aov(name: &str) -> Outcome {
        named("AOV", name, &AOVS).map(drop)
    }

    /// Fails if there would be no room to make these once the render ends.
    fn reserve_memory(&self, py: Python, names: Vec<String>, is_denoised: bool) -> Outcome {
        let mut aovs = names.iter().map(|name| named("AOV", name, &AOVS)).collect::<Outcome<Vec<_>>>()?;
        aovs.push(Aov::Light(Component::Total));
        let denoise = is_denoised.then_some(ludus::DenoiseQuality::Balanced);
        self.with(py, |it| it.reserve_memory(ludus::Plans { aovs: &aovs, denoise, ..Default::default() }))
    }

    fn aovs(&self, py: Python, names: Vec<String>) -> Outcome<Vec<Image>> {
        let aovs = names.iter().map(|name| named("AOV", name, &AOVS)).collect::<Outcome<Vec<_>>>()?;
        Ok(self.with(py, |it| it.aovs(&aovs))?.into_iter().map(Image).collect())
    }

    fn notes(&self, py: Python) -> Outcome<Vec<String>> {
        self.with(py, |it| Ok(it.notes().iter().map(ToString::to_string).collect()))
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
