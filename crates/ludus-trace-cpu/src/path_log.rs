//! One pixel's paths, step by step, as the CPU traces them.

use crate::single_path::{PathTracer, key_of, radiance_of};
use StepValue::{Flag, Integer, Number, Text, Vector};
use glam::{UVec2, Vec2, Vec3};
use ludus_accel::RayScene;
use ludus_accel::lights::catalog::Source;
use ludus_accel::pack::camera::camera_rays;
use ludus_scene::{InstanceId, Integral, MaterialId};
use ludus_shading::{self as shading, Bsdf, Step, Vertex};

/// A value in a [`PathStep`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum StepValue {
    /// An id or a count.
    Integer(u32),
    /// A number.
    Number(f32),
    /// A point, a direction or a colour.
    Vector(Vec<f32>),
    /// Yes or no.
    Flag(bool),
    /// A name.
    Text(String),
}

/// One line in the log of a path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathStep {
    /// What happened, such as `hit` or `scatter`.
    pub kind: &'static str,
    /// Its figures, by name.
    pub values: Vec<(&'static str, StepValue)>,
}

/// Traces one sample of one pixel again. The first step is the camera's ray, and the last holds the radiance.
pub fn log_path(scene: &RayScene, integral: &Integral, pixel: UVec2, sample: u32) -> Vec<PathStep> {
    let numbers = shading::pixel_sampler(key_of(integral.seed), pixel.y * integral.width + pixel.x);
    let tracer = PathTracer::of_integral(scene, integral);
    let mut path = tracer.start(&camera_rays(integral, scene.origin), pixel, numbers, sample);
    let values = vec![
        ("origin", vector(scene.in_world(path.ray.origin))),
        ("direction", vector(path.ray.direction)),
        ("time", Number(shading::time_of(&tracer.bindings(), path))),
    ];
    let mut log =
        Log { scene, steps: vec![PathStep { kind: "camera", values }], source: String::new(), connections: [0; 3] };
    while tracer.extend(&mut path, integral.depth, &mut |step| log.add(step)) {}
    let values = vec![("events", Integer(path.events)), ("radiance", vector(radiance_of(&path).iter().sum()))];
    log.steps.push(PathStep { kind: "end", values });
    log.steps
}

fn vector(vector: Vec3) -> StepValue {
    Vector(vector.to_array().into())
}

fn weights(pdfs: Vec2, mis_weight: f32, added: Vec3) -> [(&'static str, StepValue); 4] {
    [
        ("light_pdf", Number(pdfs.x)),
        ("bsdf_pdf", Number(pdfs.y)),
        ("mis_weight", Number(mis_weight)),
        ("added", vector(added)),
    ]
}

struct Log<'a> {
    scene: &'a RayScene,
    steps: Vec<PathStep>,
    /// What the next connection leads to.
    source: String,
    /// The step of each of the last vertex's connections, by its place.
    connections: [usize; 3],
}

impl Log<'_> {
    fn add(&mut self, step: Step) {
        let (rays, scene) = (self.scene, &self.scene.scene);
        let (kind, values) = match step {
            Step::Hit { surface, distance, throughput } => (
                "hit",
                vec![
                    ("instance", Integer(surface.at.instance)),
                    ("instance_name", Text(scene.instances[InstanceId(surface.at.instance)].name.clone())),
                    ("primitive", Integer(rays.authored(surface.at).primitive)),
                    ("material", Integer(surface.material)),
                    ("material_name", Text(scene.materials[MaterialId(surface.material)].name.clone())),
                    ("distance", Number(distance)),
                    ("position", vector(rays.in_world(surface.position))),
                    ("uv", Vector(shading::uv_at(&rays.bindings(), surface.at, false).to_array().into())),
                    ("throughput", vector(throughput)),
                ],
            ),
            Step::Missed => ("miss", Vec::new()),
            Step::FoundLight { radiance, pdfs, mis_weight, added } => {
                ("emission", [&[("radiance", vector(radiance))][..], &weights(pdfs, mis_weight, added)].concat())
            }
            Step::Shaded(vertex) => (
                "shade",
                vec![
                    ("bsdf", Text(bsdf_name(&vertex.bsdf))),
                    ("geometric_normal", vector(facing_normal(vertex))),
                    ("shading_normal", vector(vertex.frame.z_axis)),
                ],
            ),
            Step::ChoseSource(record) => {
                let source = rays.catalog.sources.iter().chain(&rays.light_tree.leaves).nth(record as usize);
                self.source = source_name(source);
                return;
            }
            Step::ChoseTriangle(triangle) => {
                let holds = |source: &&Source| matches!(source, Source::Mesh(it) if it.triangles.contains(&triangle));
                self.source = source_name(rays.catalog.sources.iter().find(holds));
                return;
            }
            Step::Connected { place, pmf, direction, bsdf_cosine, pdfs, mis_weight } => {
                self.connections[place as usize] = self.steps.len();
                let sample = [
                    ("source", Text(self.source.clone())),
                    ("chance", Number(pmf)),
                    ("direction", vector(direction)),
                    ("bsdf_cosine", vector(bsdf_cosine)),
                    ("blocked", Flag(false)),
                ];
                ("light", [&sample[..], &weights(pdfs, mis_weight, Vec3::ZERO)].concat())
            }
            Step::TracedShadowRay { place, share, radiance } => return self.finish_connection(place, share, radiance),
            Step::FoundCaustic { source, direction, trials, added } => (
                "caustic",
                vec![
                    ("source", Text(source_name(rays.catalog.sources.get(source as usize)))),
                    ("direction", vector(direction)),
                    ("trials", Integer(trials)),
                    ("added", vector(added)),
                ],
            ),
            Step::Scattered { sample, .. } if sample.weight == Vec3::ZERO => return,
            Step::Scattered { direction, sample } => (
                "scatter",
                vec![
                    ("direction", vector(direction)),
                    ("bsdf_pdf", Number(sample.pdf_solid_angle)),
                    ("weight", vector(sample.weight)),
                    ("transmitted", Flag(sample.light.z < 0.0)),
                ],
            ),
            Step::Roulette { chance, survives } => {
                ("roulette", vec![("chance", Number(chance)), ("survives", Flag(survives))])
            }
        };
        self.steps.push(PathStep { kind, values });
    }

    /// A shadow ray is traced after its vertex has scattered, so its light sample is an earlier step.
    fn finish_connection(&mut self, place: u32, share: Vec3, radiance: Vec3) {
        for (name, value) in &mut self.steps[self.connections[place as usize]].values {
            match *name {
                "blocked" => *value = Flag(share == Vec3::ZERO),
                "added" if share != Vec3::ZERO => *value = vector(share * radiance),
                _ => {}
            }
        }
    }
}

fn source_name(source: Option<&Source>) -> String {
    match source {
        None => "luminaire".into(),
        Some(Source::Analytic(id)) => format!("light {}", id.0),
        Some(Source::Mesh(light)) => format!("instance {} slot {}", light.instance.0, light.slot),
        Some(Source::Environment) => "environment".into(),
    }
}

fn bsdf_name(bsdf: &Bsdf) -> String {
    let kind = shading::KINDS.iter().find(|kind| kind.0 == bsdf.lobes.kind).map_or("", |kind| kind.1);
    if bsdf.is_coated { "coated".into() } else { kind.replace('_', " ") }
}

/// A vertex's geometric normal, on the side from which its path came.
fn facing_normal(vertex: &Vertex) -> Vec3 {
    vertex.surface.geometric_normal * vertex.smooth_normal.dot(vertex.surface.shading_normal).signum()
}
