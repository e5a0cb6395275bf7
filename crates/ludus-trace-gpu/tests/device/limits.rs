//! The tracer on devices with little room.

use glam::{DAffine3, DVec3, Vec3};
use ludus_accel::RayScene;
use ludus_core::{ErrorCode, Result};
use ludus_gpu::{AdapterChoice, Gpu};
use ludus_math::random::Sampler;
use ludus_scene::geometry::shapes::{self, Sweep};
use ludus_scene::{Camera, Component, Emission, Filter, Instance, Integral, Material, Mesh, Projection, SceneBuilder};
use ludus_trace_cpu::CpuTracer;
use ludus_trace_gpu::{GpuScene, GpuTracer, Kernel};
use wgpu::Limits;

/// The inside of a glowing ball, where no path escapes.
fn furnace(albedo: f32, depth: u32, side: u32, segments: u32) -> (RayScene, Integral) {
    let mut builder = SceneBuilder::default();
    let emission = Emission::new(Vec3::new(1.0, 2.0, 3.0), true);
    let material = builder.add_material(Material { emission, ..Material::diffuse(Vec3::splat(albedo)) }).unwrap();
    let ball = Mesh::new(shapes::sphere(1.0, [-1.0, 1.0], Sweep::full(segments))).unwrap();
    let ball = builder.add_mesh(ball.into(), vec![material]).unwrap();
    builder.add_instance(Instance::new(ball, DAffine3::from_scale(DVec3::new(1.0, 2.0, 3.0)))).unwrap();
    let (camera, filter, sampler) = (Camera::new(DAffine3::IDENTITY), Filter::BOX, Sampler::Sobol);
    let integral = Integral {
        light_sampling: Default::default(),
        rules: Default::default(),
        camera,
        width: side,
        height: side,
        depth,
        filter,
        sampler,
        seed: 0,
        first_sample: 0,
        traversal: Default::default(),
    };
    (RayScene::new(&builder.build()).unwrap(), integral)
}

fn render(limits: Limits, (scene, integral): &(RayScene, Integral), samples: u32) -> Result<Vec<Vec3>> {
    let adapter = pollster::block_on(AdapterChoice::Any.find())?;
    let gpu = pollster::block_on(Gpu::with_limits(&adapter, limits))?;
    let scene = GpuScene::new(&gpu, scene, integral.traversal)?;
    let kernel = Kernel::new(&gpu, &scene, integral.estimator())?;
    let mut tracer = GpuTracer::new(&gpu, scene, kernel, integral)?;
    while tracer.schedule().complete_samples < samples {
        tracer.submit(samples);
        tracer.wait()?;
    }
    let (pixels, counts) = tracer.read(Component::Total)?;
    assert!(counts.iter().all(|&count| count == samples));
    Ok(pixels)
}

#[test]
fn paged_scenes_and_films_give_the_same_image_until_the_buffers_run_out() {
    let job = furnace(0.5, 3, 45, 48);
    let whole = render(Limits::default(), &job, 4).unwrap();
    let small = |buffers| Limits {
        max_storage_buffer_binding_size: 1 << 16,
        max_storage_buffers_per_shader_stage: buffers,
        ..Limits::default()
    };
    let paged = render(small(12), &job, 4).unwrap();
    assert!(whole.iter().zip(&paged).all(|(a, b)| a.abs_diff_eq(*b, 1e-4) && a.x > 1.0));
    let error = render(small(6), &job, 4).unwrap_err();
    assert!(
        error.code() == ErrorCode::Capacity && error.message().ends_with("of 65536 bytes, and this GPU has 4"),
        "{error}"
    );
}

/// Nodes that do not fit in one binding are compressed. From this far away, the small ones are lost in a ray's rounding.
#[test]
fn compressed_nodes_give_the_same_image_from_near_and_far() {
    let small = Limits {
        max_storage_buffer_binding_size: 1 << 16,
        max_storage_buffers_per_shader_stage: 16,
        ..Limits::default()
    };
    for distance in [5.0, 3e5] {
        let mut job = furnace(0.5, 2, 24, 76);
        assert!(size_of_val(&*job.0.geometry.nodes) > 1 << 16);
        let placed = DAffine3::from_rotation_y(0.4)
            * DAffine3::from_rotation_x(0.3)
            * DAffine3::from_translation(distance * DVec3::Z);
        job.1.camera = Camera { projection: Projection::Orthographic { half_extent: 2.5 }, ..Camera::new(placed) };
        let [plain, compressed] = [Limits::default(), small.clone()].map(|limits| render(limits, &job, 4).unwrap());
        assert!(plain.iter().filter(|it| it.x >= 1.0).count() > 100);
        assert!(plain.iter().zip(&compressed).all(|(a, b)| a.abs_diff_eq(*b, 1e-3)), "from {distance}");
    }
}

/// Each invocation loops far more than the 65,535 times that Mesa 22 allows it.
#[test]
fn long_invocations_lose_no_light() {
    let job = furnace(1.0, 40, 8, 48);
    let on_gpu: Vec3 = render(Limits::default(), &job, 128).unwrap().into_iter().sum();
    let mut oracle = CpuTracer::new(job.0.into(), &job.1).unwrap();
    while oracle.schedule().complete_samples < 128 {
        oracle.advance(128).unwrap();
    }
    let on_cpu: Vec3 = oracle.read(Component::Total).0.into_iter().sum();
    assert!((on_gpu.x / on_cpu.x - 1.0).abs() < 2e-3 && on_cpu.x > 64.0 * 35.0, "{on_gpu} against {on_cpu}");
}

#[test]
fn samples_that_are_spread_have_the_same_sums() {
    let (scene, mut integral) = furnace(0.7, 5, 13, 8);
    (integral.first_sample, integral.rules.passes) = (3, ludus_scene::Passes { has_lobes: true, light_groups: 1 });
    let adapter = pollster::block_on(AdapterChoice::Any.find()).unwrap();
    let gpu = pollster::block_on(Gpu::with_limits(&adapter, Limits::default())).unwrap();
    let on_device = GpuScene::new(&gpu, &scene, integral.traversal).unwrap();
    let kernel = Kernel::new(&gpu, &on_device, integral.estimator()).unwrap();
    let [serial, spread] = [false, true].map(|may_spread| {
        let mut tracer =
            GpuTracer::with_spreading(&gpu, on_device.clone(), kernel.clone(), &integral, may_spread).unwrap();
        // The first batches are parts of a pass, and the last has a count that is no power of two.
        for paths in [100, 100, 200, 2000, 5000] {
            tracer.set_batch_paths(paths);
            tracer.submit(99);
            tracer.wait().unwrap();
        }
        tracer.film().unwrap()
    });
    assert!(serial == spread && spread.counts().iter().all(|&count| count == 42));
}

#[test]
fn the_last_regions_of_an_adaptive_render_are_spread_over_the_pages_of_its_film() {
    let (scene, mut integral) = furnace(0.7, 2, 72, 8);
    integral.camera = Camera::new(DAffine3::from_translation(DVec3::new(0.0, 0.0, 100.0)));
    let limits = Limits { max_storage_buffer_binding_size: 400_000, ..Limits::default() };
    let gpu = pollster::block_on(async {
        Gpu::with_limits(&AdapterChoice::Any.find().await.unwrap(), limits).await.unwrap()
    });
    let on_device = GpuScene::new(&gpu, &scene, integral.traversal).unwrap();
    let kernel = Kernel::new(&gpu, &on_device, integral.estimator()).unwrap();
    let [serial, spread] = [false, true].map(|may_spread| {
        let mut tracer =
            GpuTracer::with_spreading(&gpu, on_device.clone(), kernel.clone(), &integral, may_spread).unwrap();
        tracer.set_noise(Some(0.001));
        while tracer.schedule().finished_paths < tracer.schedule().total_paths(50) {
            tracer.submit(50);
            tracer.wait().unwrap();
        }
        tracer.film().unwrap()
    });
    assert!(serial == spread && spread.counts().contains(&32) && spread.counts().contains(&50));
}
