//! A sample's light depends on nothing but its address: not on its lane, its neighbours or the instruction set.

use crate::materials::{matte, rough_coats, rough_materials, smooth_materials};
use glam::{DAffine3, DVec3, Vec3};
use ludus_accel::RayScene;
use ludus_lanes::InstructionSet;
use ludus_scene::geometry::shapes::{self, Sweep};
use ludus_scene::{
    Camera, Component, Emission, Filter, Instance, Integral, LightSampling, Luminaire, Material, Mesh, Opacity, Scene,
    SceneBuilder,
};
use ludus_shading::Shading;
use ludus_trace_cpu::CpuTracer;
use ludus_trace_cpu::appearance::{appearance_of, guides_of};
use ludus_trace_cpu::guiding::{Guiding, Pace, Tutor};
use ludus_trace_cpu::sight::Sight;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A square picture from the origin.
pub fn integral_of(side: u32, depth: u32) -> Integral {
    Integral::new(Camera::new(DAffine3::IDENTITY), [side; 2], depth, Filter::BOX)
}

fn advance_to(tracer: &mut CpuTracer, samples: u32) {
    while tracer.schedule().complete_samples < samples {
        tracer.advance(samples).unwrap();
    }
}

pub fn render(scene: &Scene, integral: &Integral, samples: u32) -> Vec<Vec3> {
    let mut tracer = CpuTracer::new(RayScene::new(scene).unwrap().into(), integral).unwrap();
    advance_to(&mut tracer, samples);
    tracer.read(Component::Total).0
}

/// A ball of each material, so that neighbouring paths part ways.
fn balls() -> Arc<RayScene> {
    balls_of(|_| true)
}

fn balls_of(is_kept: fn(&Material) -> bool) -> Arc<RayScene> {
    let lamps = [1.0, 5.0].map(|it| Material { emission: Emission::new(Vec3::splat(it), false), ..matte(0.2) });
    let veil = Material { opacity: Some(Opacity { alpha: 0.5.into(), cutoff: None }), ..matte(0.6) };
    let ball = Arc::new(Mesh::new(shapes::sphere(0.3, [-0.3, 0.3], Sweep::full(8))).unwrap());
    let mut builder = SceneBuilder::default();
    let materials = [rough_materials(), smooth_materials(), rough_coats(), lamps.into(), vec![veil]].concat();
    for (place, material) in (0..).zip(materials).filter(|it| is_kept(&it.1)) {
        let material = builder.add_material(material).unwrap();
        let mesh = builder.add_mesh(ball.clone(), vec![material]).unwrap();
        let center =
            0.62 * DVec3::new(f64::from(place % 6) - 2.5, f64::from(place / 6) - 2.5, f64::from(place % 2) - 9.0);
        builder.add_instance(Instance::new(mesh, DAffine3::from_translation(center))).unwrap();
    }
    let panel = Luminaire::new(DAffine3::IDENTITY);
    let facing_balls = glam::DQuat::from_rotation_arc(panel.frame().z_axis.as_dvec3(), DVec3::NEG_Z);
    builder.add_luminaire(Luminaire::new(DAffine3::from_quat(facing_balls))).unwrap();
    builder.set_environment(Vec3::splat(0.5).into()).unwrap();
    RayScene::new(&builder.build()).unwrap().into()
}

#[test]
fn every_instruction_set_and_one_lane_give_the_same_bits() {
    assert_same_bits(balls(), integral_of(47, 8));
}

#[test]
fn the_matte_kernel_gives_the_same_bits_too() {
    let scene = balls_of(|it| !it.may_be_pane() && it.media.is_none());
    let used =
        BTreeSet::from_iter(scene.packed.materials().iter().map(|it| Shading::of(&scene.packed.features, Some(it))));
    assert_eq!(used, Shading::ALL.into());
    assert_same_bits(scene, integral_of(47, 8));
}

#[test]
fn resampled_lights_and_luminaires_give_the_same_bits_too() {
    let mut integral = integral_of(35, 3);
    (integral.light_sampling, integral.rules.luminaires) = (LightSampling::ResampledFormFactor, true);
    assert_same_bits(balls(), integral);
}

fn assert_same_bits(scene: Arc<RayScene>, integral: Integral) {
    let film = |instructions: Option<InstructionSet>, targets: &[u32]| {
        let mut tracer = CpuTracer::with_instructions(scene.clone(), &integral, instructions).unwrap();
        targets.iter().for_each(|&samples| advance_to(&mut tracer, samples));
        let film = tracer.film().unwrap();
        Vec::from_iter((0..film.counts().len()).map(|index| film.pixel(index).to_words()))
    };
    let alone = film(None, &[16]);
    assert!(alone.windows(2).filter(|pair| pair[0] != pair[1]).count() > 500);
    for instructions in InstructionSet::available() {
        // Other batches put a sample beside other neighbours.
        for targets in [&[16][..], &[1, 4, 16]] {
            let differing = film(Some(instructions), targets).iter().zip(&alone).filter(|(a, b)| a != b).count();
            assert_eq!(differing, 0, "{instructions:?}, {targets:?}");
        }
    }
}

#[test]
fn albedos_and_normals_have_the_same_bits_too() {
    let (scene, integral) = (balls(), integral_of(47, 8));
    let seen = |instructions| {
        let sight = Sight::with_instructions(&scene, &integral, instructions);
        (appearance_of(&sight, 5..2200, 3), guides_of(&sight, 3))
    };
    let alone = seen(None);
    InstructionSet::available().into_iter().for_each(|it| assert!(seen(Some(it)) == alone, "{it:?}"));
    let differing =
        alone.0.iter().zip(&alone.1[5..]).filter(|(a, b)| a.shading_normal.distance(b.normal()) > 1e-3).count();
    assert!(differing > 10, "only guides look through glass");
}

#[test]
fn guides_and_guided_samples_have_the_same_bits_on_any_instructions_and_threads() {
    let (scene, integral, sets) = (balls(), integral_of(23, 4), InstructionSet::available());
    let render = |instructions: InstructionSet, threads: usize, stops: &[u32]| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut tutor = Tutor::with_instructions(&scene, &integral, Guiding::On, Pace::CPU, Some(instructions))
                .unwrap()
                .unwrap();
            let guide = tutor.learn(0).0.unwrap();
            let mut tracer = CpuTracer::with_instructions(scene.clone(), &integral, Some(instructions)).unwrap();
            tracer.set_tutor(Some(tutor));
            stops.iter().for_each(|&samples| advance_to(&mut tracer, samples));
            (guide, tracer.read(Component::Total).0)
        })
    };
    assert!(render(sets[0], 1, &[24]) == render(sets[sets.len() - 1], 3, &[1, 7, 24]));
}

#[test]
fn a_scene_with_nothing_in_it_is_black() {
    let (empty, integral) = (Arc::new(RayScene::new(&SceneBuilder::default().build()).unwrap()), integral_of(2, 8));
    assert_eq!(Tutor::new(&empty, &integral, Guiding::On, Pace::CPU).unwrap().unwrap().learn(0).0, None);
    assert_eq!(render(&SceneBuilder::default().build(), &integral_of(2, 8), 1), [Vec3::ZERO; 4]);
}
