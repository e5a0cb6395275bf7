//! Graphs with ray passes, and what their tests share.

mod api;
mod beams;
mod buffers;
mod captures;
#[cfg(feature = "internal")]
mod chains;
#[cfg(feature = "internal")]
mod cpu_paths;
mod estimators;
mod light_kernels;
mod light_sampling;
mod lines;
mod live;
mod louvre;
mod materials;
mod neural;
mod optics;
#[cfg(feature = "internal")]
mod optics_kernels;
#[cfg(feature = "internal")]
mod oracles;
mod photons;
mod reuse;
mod traversals;

use super::project::{MANIFEST, Project};
use crate::fixtures::RENDERERS;
use crate::raster::host::{HOST, above, add, square};
use ludus::embed::Stage;
use ludus::{Filter, Graph, GraphOptions, GraphRender, Image, Import, Material, Result, Scene, SceneBuilder, Settings};
use serde_json::{Value, json};

impl Project {
    /// A scene, a camera, the target `color` and an export, with no pass yet.
    fn bare() -> Self {
        let project = Self::of_template("simple-compute-ray-tracing");
        project.list("nodes", |nodes| nodes.retain(|it| it["id"] != "transport" && it["id"] != "tonemap"));
        project.list("edges", |edges| {
            edges.retain(|it| !it.to_string().contains("transport") && !it.to_string().contains("tonemap"))
        });
        project.set("color", "format", "RGBA32Float");
        project.change(MANIFEST, |manifest| {
            manifest["programs"] = json!([]);
            manifest["techniques"][0]["scene_interface"] = json!({"version": 1});
        });
        project
    }

    /// With one pass, `trace`, whose function has this body.
    fn kernel(body: &str) -> Self {
        let project = Self::bare();
        project.ray_pass("trace", &[], &["color"], body);
        project.wire("color.texture>trace.color trace.color>output.texture");
        project
    }

    /// Every port but `color` is a buffer.
    fn ray_pass(&self, id: &str, reads: &[&str], writes: &[&str], body: &str) {
        let kind = |id: &str| {
            if id == "color" { ["ColorTexture", "RGBA32Float", "Clear"] } else { ["Buffer", "Bytes", "Load"] }
        };
        let ports = reads.iter().chain(writes).map(|&id| (id, kind(id)[0]));
        let inputs = Vec::from_iter(
            [("scene", "Scene"), ("view", "View")]
                .into_iter()
                .chain(ports)
                .map(|(id, kind)| json!({"id": id, "type": kind, "required": true})),
        );
        let outputs = Vec::from_iter(writes.iter().map(|&id| json!({"id": id, "type": kind(id)[0], "target": id, "format": kind(id)[1], "load": kind(id)[2], "store": "Store"})));
        let shaders = json!([{"id": "compute", "stage": "compute", "program": id}]);
        self.add(json!({"id": id, "kind": "ComputePipeline", "inputs": inputs, "outputs": outputs, "shaders": shaders, "invocation": {"dimensions": "ColorTarget"}}));
        self.wire(&format!("scene.scene>{id}.scene camera.view>{id}.view"));
        self.program(
            id,
            ["compute", "RayLaunch", "Radiance"],
            &format!("fn run(launch: RayLaunch, queries: Queries) -> vec3f {{\n{body}\n}}"),
        );
    }

    /// Its function is `run`.
    fn program(&self, id: &str, [stage, input, output]: [&str; 3], wgsl: &str) {
        let program = json!({"id": id, "stage": stage, "source": format!("{id}.wgsl"), "function": "run", "input": input, "output": output, "bindings": []});
        self.change(MANIFEST, |manifest| manifest["programs"].as_array_mut().unwrap().push(program));
        self.write(&format!("{id}.wgsl"), wgsl);
    }

    /// A template whose main pass runs this body in place of its own, with all of its functions at hand.
    fn probe(template: &str, function: &str, body: &str) -> Self {
        let (project, head) =
            (Self::of_template(template), format!("fn {function}(launch: RayLaunch, queries: Queries) -> vec3f {{"));
        project.edit(
            "main_shaders/shade.wgsl",
            &head,
            &format!("{head}\n{body}\n}}\nfn replaced(launch: RayLaunch, queries: Queries) -> vec3f {{"),
        );
        project
    }

    fn budget(&self, name: &str, value: impl Into<Value>) {
        self.change(MANIFEST, |manifest| manifest["techniques"][0]["scene_interface"][name] = value.into());
    }

    fn request(&self) -> GraphRender {
        GraphRender::new(self.open().unwrap())
    }
}

/// `choices` are an export, `#Configuration`, or `NAME=VALUE`.
fn template(name: &str, choices: &[&str]) -> GraphRender {
    let mut options = GraphOptions::default();
    options.values =
        choices.iter().filter_map(|it| it.split_once('=')).map(|(name, value)| (name.into(), value.into())).collect();
    options.configuration = choices.iter().find_map(|it| it.strip_prefix('#')).map(String::from);
    let mut request = GraphRender::new(Graph::template(name, &options).unwrap());
    request.export = choices.iter().find(|it| !it.contains(['=', '#'])).map(|it| it.to_string());
    request
}

fn with(settings: &Settings, request: GraphRender) -> Settings {
    let mut settings = settings.clone();
    settings.graph = Some(request);
    settings
}

fn render(import: &Import, request: GraphRender) -> Result<Image> {
    RENDERERS[1].render(&import.scene, &with(&import.settings, request))
}

fn pixels_of(project: &Project, import: &Import) -> Vec<glam::Vec3> {
    render(import, project.request()).unwrap().pixels().iter().map(|&it| it.into()).collect()
}

/// The first pairs of a pixel's automatic stream.
fn drawn_pairs<const N: usize>(pixel: u32) -> [glam::Vec2; N] {
    let numbers = ludus_math::random::PixelSampler::new(ludus::Sampler::Philox, 0, pixel);
    std::array::from_fn(|pair| numbers.pair(0, pair as u32))
}

fn built_in(name: &str, side: u32, samples: u32) -> Import {
    let mut import = ludus::load(format!("builtin:{name}")).unwrap();
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.samples, settings.filter) = (side, side, samples, Filter::BOX);
    import
}

/// A red square that fills the middle half of what [`above`] sees, under a sky of one.
fn card() -> Scene {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(1.0), Material::diffuse([0.5, 0.25, 0.125]), [0.0; 3]);
    builder.set_environment([1.0; 3]).unwrap();
    builder.add_camera(above()).unwrap();
    builder.build()
}

fn card_import(side: u32, samples: u32) -> Import {
    let mut import = built_in("cornell-box", side, samples);
    (import.scene, import.settings.camera) = (card(), None);
    import
}

fn card_stage() -> Stage {
    HOST.context.prepare(&card()).unwrap()
}

/// How many pixels differ by more than rounding.
fn differing(a: &Image, b: &Image) -> usize {
    a.pixels()
        .iter()
        .zip(b.pixels())
        .filter(|(a, b)| (0..3).any(|k| (a[k] - b[k]).abs() > 1e-3 * (a[k] + 0.01)))
        .count()
}
