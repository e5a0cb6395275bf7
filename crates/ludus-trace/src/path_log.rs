//! One pixel's paths, step by step, as the oracle traces them.

use crate::RayScene;
use crate::bsdf::Bsdf;
use crate::camera::CameraRays;
use crate::catalog::Source;
use crate::light::IncidentLight;
use crate::lobe::BsdfSample;
use crate::opaque::Opaque;
use crate::path::{Path, Vertex};
use crate::surface::SurfacePoint;
use crate::traversal::Tracer;
use crate::vertices::uv_at;
use glam::{UVec2, Vec3A};
use ludus_math::random::PixelSampler;
use ludus_scene::Integral;

/// Something that happened to a path. `pdfs` are over solid angle: the light's, then the BSDF's. `added` is what
/// reached the camera.
pub enum Step<'a> {
    Hit {
        surface: &'a SurfacePoint,
        distance: f32,
        throughput: Vec3A,
    },
    Escaped,
    FoundLight {
        radiance: Vec3A,
        pdfs: [f32; 2],
        mis_weight: f32,
        added: Vec3A,
    },
    Shaded(&'a Vertex),
    SampledLight {
        /// `None` for a luminaire.
        source: Option<&'a Source>,
        pmf: f32,
        incident: IncidentLight,
        value: Vec3A,
        pdfs: [f32; 2],
        mis_weight: f32,
        is_blocked: bool,
        added: Vec3A,
    },
    Scattered {
        direction: Vec3A,
        sample: BsdfSample,
    },
    Roulette {
        chance: f32,
        survives: bool,
    },
}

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
    let sampler = PixelSampler::new(integral.sampler, integral.seed, pixel.y * integral.width + pixel.x);
    let mut path = Path::start(integral, &CameraRays::new(integral, scene.origin), pixel, sampler, sample);
    let values =
        vec![("origin", vector(scene.in_world(path.ray.origin).into())), ("direction", vector(path.ray.direction))];
    let (mut steps, mut tracer) = (vec![PathStep { kind: "camera", values }], Tracer::new(scene, integral.traversal));
    let mut log = |step: Step| steps.push(describe(scene, step));
    while path.extend(scene, &mut tracer, integral.depth, &mut log) && path.is_finite() {}
    let values = vec![("events", StepValue::Integer(path.events)), ("radiance", vector(path.radiance.iter().sum()))];
    steps.push(PathStep { kind: "end", values });
    steps
}

fn vector(vector: Vec3A) -> StepValue {
    StepValue::Vector(vector.to_array().into())
}

fn describe(rays: &RayScene, step: Step) -> PathStep {
    let scene = &rays.scene;
    use StepValue::{Flag, Integer, Number, Text, Vector};
    let weights = |[light, bsdf]: [f32; 2], mis_weight, added| {
        [
            ("light_pdf", Number(light)),
            ("bsdf_pdf", Number(bsdf)),
            ("mis_weight", Number(mis_weight)),
            ("added", vector(added)),
        ]
    };
    let (kind, values) = match step {
        Step::Hit { surface, distance, throughput } => (
            "hit",
            vec![
                ("instance", Integer(surface.at.instance.0)),
                ("instance_name", Text(scene.instances[surface.at.instance].name.clone())),
                ("primitive", Integer(surface.at.primitive)),
                ("material", Integer(surface.material.0)),
                ("material_name", Text(scene.materials[surface.material].name.clone())),
                ("distance", Number(distance)),
                ("position", vector(rays.in_world(surface.position).into())),
                ("uv", Vector(uv_at(scene, &surface.at, false).to_array().into())),
                ("throughput", vector(throughput)),
            ],
        ),
        Step::Escaped => ("miss", Vec::new()),
        Step::FoundLight { radiance, pdfs, mis_weight, added } => {
            ("emission", [&[("radiance", vector(radiance))][..], &weights(pdfs, mis_weight, added)].concat())
        }
        Step::Shaded(vertex) => (
            "shade",
            vec![
                ("bsdf", Text(bsdf_name(&vertex.bsdf).into())),
                ("geometric_normal", vector(vertex.geometric_normal)),
                ("shading_normal", vector(vertex.frame.normal)),
            ],
        ),
        Step::SampledLight { source, pmf, incident, value, pdfs, mis_weight, is_blocked, added } => {
            let source = match source {
                None => "luminaire".into(),
                Some(Source::Analytic(id)) => format!("light {}", id.0),
                Some(Source::Mesh(light)) => format!("instance {} slot {}", light.instance.0, light.slot),
                Some(Source::Environment) => "environment".into(),
            };
            let sample = [
                ("source", Text(source)),
                ("chance", Number(pmf)),
                ("direction", vector(incident.direction)),
                ("bsdf_cosine", vector(value)),
                ("blocked", Flag(is_blocked)),
            ];
            ("light", [&sample[..], &weights(pdfs, mis_weight, added)].concat())
        }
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
    PathStep { kind, values }
}

fn bsdf_name(bsdf: &Bsdf) -> &'static str {
    match bsdf {
        Bsdf::Opaque(Opaque::Diffuse { .. }) => "diffuse",
        Bsdf::Opaque(Opaque::Conductor(_)) => "conductor",
        Bsdf::Opaque(Opaque::DiffuseConductorMix { .. }) => "diffuse and conductor",
        Bsdf::Opaque(Opaque::MetallicRoughness { .. }) => "metallic-roughness",
        Bsdf::Layered(_) => "coated",
        Bsdf::Dielectric { .. } | Bsdf::RoughSolid { .. } => "dielectric",
        Bsdf::Sheet { .. } | Bsdf::ThinDielectric { .. } => "thin dielectric",
        Bsdf::DiffuseTransmission { .. } => "diffuse transmission",
        Bsdf::Finished(_) => "metallic-roughness with a finish",
        Bsdf::CosinePower(_) => "cosine powers",
        Bsdf::Custom(_) => "custom",
    }
}
