//! The Python side's `Options`, as the library's settings.

use crate::failure::{Outcome, invalid};
use crate::scene::Scene;
use ludus::{Camera, Filter, GraphOptions, GraphRender, RasterSettings, Sampler, Settings, Shading};
use pyo3::prelude::*;
use std::path::PathBuf;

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
    fov: f32,
}

#[derive(FromPyObject)]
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
    size: Option<[u32; 2]>,
    spp: Option<u32>,
    first_sample: u32,
    depth: Option<u32>,
    seed: Option<u64>,
    filter: Option<String>,
    sampler: String,
    light_sampling: String,
    camera: Option<CameraChoice>,
    renderer: String,
    graph: Option<Wrapped>,
    export: Option<String>,
}

impl Options {
    /// Over the scene's own.
    pub fn settings(&self, Scene { scene, settings: own, .. }: &Scene) -> Outcome<Settings> {
        let mut settings = own.clone();
        [settings.width, settings.height] = self.size.unwrap_or([own.width, own.height]);
        (settings.samples, settings.first_sample) = (self.spp.unwrap_or(own.samples), self.first_sample);
        (settings.depth, settings.seed) = (self.depth.unwrap_or(own.depth), self.seed.unwrap_or(own.seed));
        let filters =
            [("box", Filter::BOX), ("tent", Filter::TENT), ("gaussian", Filter::GAUSSIAN), ("center", Filter::Center)];
        settings.filter = self.filter.as_ref().map_or(Ok(own.filter), |name| named("filter", name, &filters))?;
        settings.sampler = named("sampler", &self.sampler, &[("sobol", Sampler::Sobol), ("philox", Sampler::Philox)])?;
        settings.light_sampling = named("light sampling", &self.light_sampling, &ludus::LightSampling::NAMES)?;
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
        let cameras = || scene.cameras().map(|it| it.1);
        settings.camera = Some(match &self.camera {
            Some(CameraChoice::Placed(View { eye, target, fov })) => {
                Camera::default().aimed_precisely(*eye, *target)?.with_vertical_fov(*fov)
            }
            Some(CameraChoice::Named(name)) if name == "frame" => Camera::framing(scene)?,
            other => {
                let name = if let Some(CameraChoice::Named(name)) = other { Some(name.as_str()) } else { None };
                cameras().find(|it| name.is_none_or(|name| it.name() == name)).ok_or_else(|| {
                    let names = String::from_iter(cameras().map(|it| format!("\"{}\", ", it.name())));
                    let message =
                        name.map_or("the scene has no camera".into(), |it| format!("the scene has no camera \"{it}\""));
                    invalid(message, format!("give camera= one of {names}\"frame\" or a ludus.Camera"))
                })?
            }
        });
        Ok(settings)
    }
}
