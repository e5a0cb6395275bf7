//! The Python side's `Options`, as the library's settings.

use crate::failure::{Outcome, invalid};
use crate::scene::Scene;
use ludus::internal::defaults::{Sampling, choose_sampling};
use ludus::{Camera, Filter, GraphOptions, GraphRender, RasterSettings, Sampler, Settings, Shading, Up};
use pyo3::prelude::*;
use std::path::PathBuf;

pub const UP_AXES: [(&str, Up); 2] = [("y", Up::Y), ("z", Up::Z)];

pub fn named<T: Copy>(what: &str, name: &str, all: &[(&str, T)]) -> Outcome<T> {
    let help = || format!("use one of {}", Vec::from_iter(all.iter().map(|it| it.0)).join(", "));
    all.iter()
        .find(|it| it.0 == name)
        .map(|it| it.1)
        .ok_or_else(|| invalid(format!("there is no {what} \"{name}\""), help()))
}

#[pyclass(frozen)]
pub struct Graph(ludus::Graph);

fn graph_options(configuration: Option<String>, values: Vec<(String, String)>) -> GraphOptions {
    let mut options = GraphOptions::default();
    (options.configuration, options.values) = (configuration, values);
    options
}

#[pymethods]
impl Graph {
    #[staticmethod]
    fn template(py: Python, name: &str, configuration: Option<String>, values: Vec<(String, String)>) -> Outcome<Self> {
        Ok(Self(py.detach(|| ludus::Graph::template(name, &graph_options(configuration, values)))?))
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf, configuration: Option<String>, values: Vec<(String, String)>) -> Outcome<Self> {
        Ok(Self(py.detach(|| ludus::Graph::open(path, &graph_options(configuration, values)))?))
    }

    #[staticmethod]
    fn decode(py: Python, data: &[u8]) -> Outcome<Self> {
        Ok(Self(py.detach(|| ludus::Graph::from_bytes(data, &GraphOptions::default()))?))
    }

    fn encode(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn exports(&self) -> Vec<&str> {
        self.0.exports().collect()
    }
}

#[derive(FromPyObject)]
struct View {
    eye: [f64; 3],
    target: [f64; 3],
    matrix: Option<[[f64; 4]; 4]>,
    up: Option<String>,
    fov: f32,
    focal_length: Option<f32>,
    sensor_width: f32,
    intrinsics: Option<[[f64; 3]; 3]>,
    f_stop: Option<f32>,
    focus_distance: f32,
    shift: [f32; 2],
}

impl View {
    fn camera(&self, own_up: Up, size: [u32; 2]) -> Outcome<Camera> {
        let (camera, up) =
            (Camera::default(), self.up.as_ref().map_or(Ok(own_up), |it| named("up axis", it, &UP_AXES))?);
        let camera =
            self.matrix.map_or_else(|| camera.aimed_with_up(self.eye, self.target, up), |it| camera.with_pose(it))?;
        let camera = match (self.intrinsics, self.focal_length) {
            (Some(intrinsics), _) => camera.with_intrinsics(intrinsics, size),
            (_, Some(millimeters)) => camera.with_focal_length(millimeters, self.sensor_width),
            _ => camera.with_vertical_fov(self.fov),
        };
        let camera =
            self.f_stop.into_iter().fold(camera, |camera, f_stop| camera.with_f_stop(f_stop, self.focus_distance));
        Ok(camera.with_shift(self.shift[0], self.shift[1]))
    }
}

#[derive(FromPyObject)]
#[expect(clippy::large_enum_variant, reason = "there is one for a whole render")]
enum CameraChoice {
    #[pyo3(annotation = "str")]
    Named(String),
    #[pyo3(annotation = "Camera")]
    Placed(View),
}

#[derive(FromPyObject)]
struct Wrapped {
    #[pyo3(attribute("_native"))]
    graph: Py<Graph>,
}

#[derive(FromPyObject)]
pub struct Options {
    pub size: Option<[u32; 2]>,
    spp: Option<u32>,
    noise: Option<f32>,
    first_sample: u32,
    depth: Option<u32>,
    seed: Option<u64>,
    filter: Option<String>,
    sampler: String,
    light_sampling: String,
    guiding: String,
    caustics: bool,
    camera: Option<CameraChoice>,
    renderer: String,
    graph: Option<Wrapped>,
    export: Option<String>,
    transparent: Option<bool>,
    aov_center: Option<bool>,
    passes: Vec<String>,
}

impl Options {
    /// Over the scene's own.
    pub fn settings(&self, scene: &Scene) -> Outcome<Settings> {
        let mut settings = self.settings_without_camera(&scene.0.settings)?;
        settings.camera = Some(self.camera(scene, [settings.width, settings.height])?);
        Ok(settings)
    }

    /// Gives a path tracer's settings their noise, which is the default too. A range of samples is always taken whole.
    pub fn with_noise(&self, mut settings: Settings, scene: &Scene, renderer: &ludus::Renderer) -> Settings {
        let is_exact = self.first_sample > 0 || settings.raster.is_some() || settings.graph.is_some();
        let asked = Sampling { samples: self.spp.or(is_exact.then_some(settings.samples)), noise: self.noise };
        let on_hardware = renderer.adapter().is_some_and(|it| it.is_hardware);
        (settings.samples, settings.noise) = choose_sampling(&scene.0, &settings, asked, on_hardware);
        settings
    }

    /// What is said of the scene's own settings that these leave out.
    pub fn notes(&self, scene: &Scene, settings: &Settings) -> Vec<String> {
        let is_dropped = self.transparent.is_none() && scene.0.settings.transparent && !settings.transparent;
        Vec::from_iter(
            is_dropped
                .then(|| "note: only the path tracer has a transparent background, so the picture is opaque".into()),
        )
    }

    pub fn settings_without_camera(&self, own: &Settings) -> Outcome<Settings> {
        let mut settings = own.clone();
        [settings.width, settings.height] = self.size.unwrap_or([own.width, own.height]);
        (settings.samples, settings.first_sample) = (self.spp.unwrap_or(own.samples), self.first_sample);
        (settings.depth, settings.seed) = (self.depth.unwrap_or(own.depth), self.seed.unwrap_or(own.seed));
        let filters =
            [("box", Filter::BOX), ("tent", Filter::TENT), ("gaussian", Filter::GAUSSIAN), ("center", Filter::Center)];
        settings.filter = self.filter.as_ref().map_or(Ok(own.filter), |name| named("filter", name, &filters))?;
        settings.sampler = named("sampler", &self.sampler, &[("sobol", Sampler::Sobol), ("philox", Sampler::Philox)])?;
        settings.light_sampling = named("light sampling", &self.light_sampling, &ludus::LightSampling::NAMES)?;
        settings.guiding = named("guiding", &self.guiding, &ludus::Guiding::NAMES)?;
        settings.caustics = self.caustics;
        let renderers = [
            ("path", None),
            ("forward", Some(Shading::Forward)),
            ("clustered", Some(Shading::Clustered)),
            ("deferred", Some(Shading::Deferred)),
        ];
        settings.raster = named("renderer", &self.renderer, &renderers)?.map(|shading| {
            let mut raster = RasterSettings::default();
            raster.shading = shading;
            raster
        });
        settings.graph = self.graph.as_ref().map(|it| GraphRender::new(it.graph.get().0.clone()));
        settings.graph.iter_mut().for_each(|it| it.export = self.export.clone());
        // Only the path tracer has alpha, and a scene's own wish for it does not keep the others from drawing.
        settings.transparent =
            self.transparent.unwrap_or(own.transparent && settings.raster.is_none() && self.graph.is_none());
        settings.centers_aovs = self.aov_center.unwrap_or(own.centers_aovs);
        settings.keep(&crate::delivery::aovs(&self.passes)?);
        Ok(settings)
    }

    fn camera(&self, scene: &Scene, size: [u32; 2]) -> Outcome<Camera> {
        let cameras = || scene.0.scene.cameras().map(|it| it.1);
        Ok(match &self.camera {
            Some(CameraChoice::Placed(view)) => view.camera(scene.up_axis(), size)?,
            Some(CameraChoice::Named(name)) if name == "frame" => {
                Camera::framing_with_up(&scene.0.scene, scene.up_axis())?
            }
            other => {
                let name = if let Some(CameraChoice::Named(name)) = other { Some(name.as_str()) } else { None };
                cameras().find(|it| name.is_none_or(|name| it.name() == name)).ok_or_else(|| {
                    let names = String::from_iter(cameras().map(|it| format!("\"{}\", ", it.name())));
                    let message =
                        name.map_or("the scene has no camera".into(), |it| format!("the scene has no camera \"{it}\""));
                    invalid(message, format!("give camera= one of {names}\"frame\" or a ludus.Camera"))
                })?
            }
        })
    }
}
