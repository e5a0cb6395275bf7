//! Tests of a material's BSDF: its energy, its reciprocity and its sampling.

mod picture;
mod subject;

use crate::{Image, MaterialId, Renderer, Result, Scene};
use glam::{DAffine3, DVec3, Vec2, Vec3};
use ludus_accel::RayScene;
use ludus_math::chi_square::test_directions;
use ludus_math::random::Stream;
use ludus_math::warp::sample_uniform_sphere;
use ludus_scene::{Instance, Mesh, MeshData, SceneBuilder, Surface};
use ludus_trace_cpu::probe::{self, Probe};
use std::cell::RefCell;
use std::f64::consts::PI;
use subject::{Ask, Subject};

const VIEW_DEGREES: [f32; 3] = [15.0, 50.0, 80.0];
/// Off both axes, so that a mistake in either shows.
const VIEW_AZIMUTH: f32 = 0.5;
const PAIRS: usize = 4096;
/// Points of an even quadrature over the sphere, along each side of its square.
const QUADRATURE_SIDE: u32 = 512;
/// The share by which an albedo may pass one, two values may differ, or a density's integral may be uncertain.
const TOLERANCE: f64 = 0.01;

/// What the tests of a material found. Each figure is the worst over three views, and over the parts of a mix.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MaterialCheck {
    /// The tests that failed, among `energy`, `reciprocity`, `sampling` and `twin`.
    pub failures: Vec<&'static str>,
    /// The share of the light that it scatters. Above 1.01, it fails.
    pub albedo: f64,
    /// The relative change when view and light are exchanged. Above 0.01, it fails. A layer's random walk has none.
    pub asymmetry: Option<f64>,
    /// How far its samples lie from their density, as a normal deviate. From four, it fails. There is none for a layer,
    /// whose density is only a guide, or where every lobe is too narrow to integrate.
    pub deviate: Option<f64>,
    /// The albedo of the directions whose density is zero. Above 0.001, sampling fails.
    pub unsampled_albedo: f64,
    /// On a GPU, the relative difference of a Rust twin from its WGSL. Above 0.01, it fails.
    pub twin_error: Option<f64>,
    /// A column for each view: the lobe in the plane of incidence with its density in outline, and then from above, the
    /// density and the samples.
    pub picture: Image,
}

/// Pairs of directions, and numbers to sample with. Only a user's BSDF is the same from behind as from the front.
fn pairs(subject: Subject) -> Vec<[Probe; 3]> {
    let (mut stream, passes) = (Stream::new(1), matches!(subject.material.surface, Surface::Custom { .. }));
    let pair = |_| {
        let [view, light] = [0; 2].map(|_| sample_uniform_sphere(stream.pair()));
        let side = if passes { light.z.signum() } else { 1.0 };
        let [view, light] = [view, light].map(|it| it.with_z(it.z.abs().max(0.02)).normalize());
        let mirrored = |it: Vec3| it.with_z(side * it.z);
        let sample = subject.question(view, stream.pair().extend(stream.float()), true);
        [subject.question(view, mirrored(light), false), subject.question(light, mirrored(view), false), sample]
    };
    (0..PAIRS).map(pair).collect()
}

fn difference(a: Vec3, b: Vec3) -> f64 {
    ((a - b).abs() / (a.abs().max(b.abs()) + 0.01)).max_element().into()
}

fn asymmetry(subject: Subject) -> Result<f64> {
    let (answers, bsdf) =
        (subject.answered(pairs(subject).into_flattened())?, |it: &Probe| it.value / it.light.z.abs());
    Ok(answers.chunks(3).map(|it| difference(bsdf(&it[0]), bsdf(&it[1]))).fold(0.0, f64::max))
}

/// The few worst are left out: rounding decides a choice of lobe now and then.
fn twin_error(subject: Subject, twin: Ask) -> Result<f64> {
    let questions = pairs(subject).into_flattened();
    let (own, other) = (subject.answered(questions.clone())?, Subject { ask: twin, ..subject }.answered(questions)?);
    let apart = |(a, b): (&Probe, &Probe)| {
        let [first, second] = [a, b].map(|it| Vec3::splat(it.pdf_solid_angle));
        let turn = if a.pdf_solid_angle > 0.0 { a.light.distance(b.light).into() } else { 0.0 };
        difference(a.value, b.value).max(difference(first, second)).max(turn)
    };
    let mut errors = Vec::from_iter(own.iter().zip(&other).map(apart));
    errors.sort_by(f64::total_cmp);
    Ok(errors[errors.len() - 8])
}

struct ViewFigures {
    albedo: f64,
    deviate: Option<f64>,
    unsampled_albedo: f64,
    samples: Vec<Probe>,
}

fn test_view(subject: Subject, view: Vec3) -> Result<ViewFigures> {
    // The test runs twice in the same order: once to gather its questions, and once with the answers.
    let run = |ask: &dyn Fn(Probe) -> Probe| {
        let sample = |stream: &mut Stream| {
            let drawn = ask(subject.question(view, stream.pair().extend(stream.float()), true));
            (drawn.pdf_solid_angle > 0.0).then_some(drawn.light)
        };
        test_directions(sample, |light| ask(subject.question(view, light, false)).pdf_solid_angle)
    };
    let questions = RefCell::new(Vec::new());
    run(&|question| (questions.borrow_mut().push(question), question).1);
    let answers = subject.answered(questions.into_inner())?;
    let next = RefCell::new(answers.iter().copied());
    let verdict = run(&|question| next.borrow_mut().next().unwrap_or(question));
    let is_judged = subject.material.coat.is_none() && verdict.quadrature_error <= TOLERANCE * verdict.expected;
    let deviate = is_judged.then_some(verdict.lenient_deviate);

    let mut stream = Stream::new(2);
    let even = subject.answered((0..QUADRATURE_SIDE.pow(2)).map(|index| {
        let cell = glam::uvec2(index % QUADRATURE_SIDE, index / QUADRATURE_SIDE).as_vec2();
        subject.question(view, sample_uniform_sphere((cell + stream.pair()) / QUADRATURE_SIDE as f32), false)
    }))?;
    let mean = |probes: &[Probe], counts: fn(&Probe) -> bool| {
        probes.iter().filter(|it| counts(it)).map(|it| it.value.as_dvec3()).sum::<DVec3>().max_element()
            / probes.len() as f64
    };
    // Samples find narrow lobes, which a quadrature misses. With a wrong density, their weights are wrong too.
    let samples = Vec::from_iter(answers.into_iter().filter(|it| it.is_sample != 0));
    let unsampled_albedo = 4.0 * PI * mean(&even, |it| it.pdf_solid_angle == 0.0);
    let albedo = match deviate {
        Some(4.0..) => 4.0 * PI * mean(&even, |_| true),
        _ => mean(&samples, |_| true) + unsampled_albedo,
    };
    Ok(ViewFigures { albedo, deviate, unsampled_albedo, samples })
}

/// One triangle of the material, whose middle has the coordinates (0.5, 0.5).
fn on_triangle(scene: &Scene, id: MaterialId) -> Result<(RayScene, MaterialId)> {
    let mut builder = SceneBuilder::default();
    let id = scene.0.materials.get(id).map(|_| builder.adopt_material(&scene.0, id))?;
    let uvs = vec![Vec2::ZERO, 1.5 * Vec2::X, 1.5 * Vec2::Y];
    let positions = uvs.iter().map(|it| it.extend(0.0)).collect();
    let mesh = Mesh::new(MeshData { positions, uvs, triangles: vec![[0, 1, 2]], ..MeshData::default() })?;
    let mesh = builder.add_mesh(mesh.into(), vec![id])?;
    builder.add_instance(Instance::new(mesh, DAffine3::IDENTITY))?;
    Ok((RayScene::new(&builder.build())?, id))
}

impl Renderer {
    /// Tests one of a scene's materials on this device, with the values that it has at the middle of its textures.
    pub fn check_material(&self, scene: &Scene, id: MaterialId) -> Result<MaterialCheck> {
        let (rays, id) = on_triangle(scene, id)?;
        let on_cpu = |probes: &mut [Probe]| {
            probe::answer(&rays, probes);
            Ok(())
        };
        #[cfg(feature = "ray")]
        if let Some(gpu) = &self.gpu {
            let device =
                ludus_trace_gpu::GpuProbe::new(gpu, ludus_trace_gpu::GpuScene::new(gpu, &rays, Default::default())?)?;
            return check(&rays.scene, id, &|probes| device.answer(probes), Some(&on_cpu));
        }
        ludus_trace_cpu::custom::check_twins(&rays.scene)?;
        check(&rays.scene, id, &on_cpu, None)
    }
}

fn check(scene: &ludus_scene::Scene, id: MaterialId, ask: Ask, twin: Option<Ask>) -> Result<MaterialCheck> {
    let (mut views, mut asymmetries, mut twin_errors, mut columns) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for id in scene.with_parts(id).filter(|&it| scene.materials[it].parts().is_empty()) {
        let subject = Subject { id, material: &scene.materials[id], ask };
        for (sin, cos) in VIEW_DEGREES.map(|it| it.to_radians().sin_cos()) {
            let view = (sin * Vec2::from_angle(VIEW_AZIMUTH)).extend(cos);
            let figures = test_view(subject, view)?;
            columns.push(picture::column(subject, view, &figures.samples)?);
            views.push(ViewFigures { samples: Vec::new(), ..figures });
        }
        asymmetries.extend(subject.material.coat.is_none().then(|| asymmetry(subject)).transpose()?);
        let has_twin = matches!(&subject.material.surface, Surface::Custom { bsdf, .. } if bsdf.twin.is_some());
        twin_errors.extend(twin.filter(|_| has_twin).map(|twin| twin_error(subject, twin)).transpose()?);
    }
    let worst = |of: fn(&ViewFigures) -> Option<f64>| views.iter().filter_map(of).reduce(f64::max);
    let [albedo, unsampled_albedo] =
        [worst(|it| Some(it.albedo)), worst(|it| Some(it.unsampled_albedo))].map(Option::unwrap_or_default);
    let ([asymmetry, twin_error], deviate) =
        ([asymmetries, twin_errors].map(|it| it.into_iter().reduce(f64::max)), worst(|it| it.deviate));
    let tests = [
        ("energy", albedo > 1.0 + TOLERANCE),
        ("reciprocity", asymmetry > Some(TOLERANCE)),
        ("sampling", deviate >= Some(4.0) || unsampled_albedo > 0.1 * TOLERANCE),
        ("twin", twin_error > Some(TOLERANCE)),
    ];
    let failures = tests.into_iter().filter_map(|(name, fails)| fails.then_some(name)).collect();
    Ok(MaterialCheck {
        failures,
        albedo,
        asymmetry,
        deviate,
        unsampled_albedo,
        twin_error,
        picture: picture::side_by_side(&columns),
    })
}
