//! Every BSDF on a GPU against the same WGSL compiled for the CPU, sample by sample.

use crate::materials::{card_of, rough_coats, rough_materials, smooth_materials};
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_gpu::{AdapterChoice, Gpu};
use ludus_math::random::Stream;
use ludus_math::warp::sample_uniform_sphere;
use ludus_scene::Traversal;
use ludus_trace_cpu::probe::{self, Probe};
use ludus_trace_gpu::{GpuProbe, GpuScene};

const PROBES: usize = 4096;

/// Half are evaluations, and half are samples.
fn probes_of(material: u32, stream: &mut Stream) -> Vec<Probe> {
    let probe = |is_sample: u32| {
        let (view, u) = (sample_uniform_sphere(stream.pair()), stream.pair());
        let light = if is_sample == 1 { u.extend(stream.float()) } else { sample_uniform_sphere(u) };
        Probe { view: view.with_z(view.z.abs()), material, light, is_sample, ..Probe::default() }
    };
    [0, 1].into_iter().cycle().take(PROBES).map(probe).collect()
}

/// How many answers differ by more than a thousandth. A sample that carries no light has no direction to compare.
fn differing(found: &[Probe], expected: &[Probe]) -> usize {
    let is_near = |a: Vec3, b: Vec3| (a - b).abs().cmple(1e-3 * b.abs() + 1e-6).all();
    let agrees = |(a, b): (&Probe, &Probe)| {
        let densities_agree = is_near(Vec3::splat(a.pdf_solid_angle), Vec3::splat(b.pdf_solid_angle));
        is_near(a.value, b.value) && (b.value == Vec3::ZERO || (densities_agree && a.light.abs_diff_eq(b.light, 1e-3)))
    };
    found.iter().zip(expected).filter(|&pair| !agrees(pair)).count()
}

#[test]
fn every_bsdf_gives_the_cpus_values_and_samples() {
    let materials = [rough_materials(), smooth_materials(), rough_coats()].concat();
    let mut builder = card_of(&materials[0]).source.edit();
    materials[1..].iter().for_each(|it| _ = builder.add_material(it.clone()).unwrap());
    let scene = RayScene::new(&builder.build()).unwrap();
    let adapter = pollster::block_on(AdapterChoice::Any.find()).unwrap();
    let gpu = pollster::block_on(Gpu::with_limits(&adapter, Default::default())).unwrap();
    let device = GpuProbe::new(&gpu, GpuScene::new(&gpu, &scene, Traversal::Bvh).unwrap()).unwrap();
    let mut stream = Stream::new(1);
    for (index, material) in (0..).zip(&materials) {
        let mut expected = probes_of(index, &mut stream);
        let mut found = expected.clone();
        probe::answer(&scene, &mut expected);
        device.answer(&mut found).unwrap();
        // Rounding may tip a rare sample into another lobe, or lose digits at the horizon.
        let count = differing(&found, &expected);
        assert!(count <= PROBES / 1000, "{count} differ for {material:?}");
        found.iter_mut().for_each(|it| it.value.y *= 1.002);
        assert!(differing(&found, &expected) > PROBES / 4, "an error of 0.2% is seen for {material:?}");
    }
}
