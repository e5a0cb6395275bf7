//! What the camera sees on a GPU, against the CPU.

use glam::{DAffine3, DVec3, Vec3};
use ludus_accel::RayScene;
use ludus_gpu::{AdapterChoice, Gpu};
use ludus_scene::geometry::shapes::{self, Sweep};
use ludus_scene::{Camera, Filter, Instance, Integral, Material, Mesh, Roughness, SceneBuilder, Surface};
use ludus_trace_cpu::sight::Sight;
use ludus_trace_cpu::{
    appearance::{appearance_of, guides_of},
    coverage::coverages,
    first_hit::center_hits,
};
use ludus_trace_gpu::{GpuScene, GpuSight, Kernel};

#[test]
fn a_gpu_sees_what_the_cpu_does() {
    let mut builder = SceneBuilder::default();
    let glass = Material {
        surface: Surface::Dielectric { eta: 1.5, roughness: Roughness::default() },
        ..Material::diffuse(Vec3::ONE)
    };
    for (place, material) in
        [Material::diffuse(Vec3::new(0.8, 0.2, 0.1)), glass, Material::diffuse(Vec3::Y)].into_iter().enumerate()
    {
        let material = builder.add_material(material).unwrap();
        let ball = builder
            .add_mesh(Mesh::new(shapes::sphere(1.0, [-1.0, 1.0], Sweep::full(12))).unwrap().into(), vec![material])
            .unwrap();
        let at = DVec3::new(place as f64 - 1.0, 0.1, if place == 1 { -5.0 } else { -7.5 });
        builder.add_instance(Instance::new(ball, DAffine3::from_translation(at))).unwrap();
    }
    builder.set_environment(Vec3::splat(0.3).into()).unwrap();
    let scene = RayScene::new(&builder.build()).unwrap();
    let integral = Integral::new(Camera::new(DAffine3::IDENTITY), [24, 16], 8, Filter::GAUSSIAN);
    let gpu = pollster::block_on(async {
        Gpu::with_limits(&AdapterChoice::Any.find().await.unwrap(), Default::default()).await.unwrap()
    });
    let on_device = GpuScene::new(&gpu, &scene, integral.traversal).unwrap();
    let own = GpuSight::new(&gpu, &on_device, &Kernel::new(&gpu, &on_device, integral.estimator()).unwrap());
    let (sight, pixels, ids) = (Sight::new(&scene, &integral), 30..380, [7.0, 8.0, 9.0]);

    let seen = own.appearance(&sight, pixels.clone(), 8).unwrap();
    let errors = seen.iter().zip(appearance_of(&sight, pixels.clone(), 8)).map(|(a, b)| {
        a.albedo.distance(b.albedo)
            + a.shading_normal.distance(b.shading_normal)
            + a.geometric_normal.distance(b.geometric_normal)
    });
    assert!(errors.fold(0.0, f32::max) < 1e-3 && seen.iter().any(|it| it.albedo.x > 0.7));
    let guides = own.guides(&integral, 8).unwrap();
    let errors = guides
        .iter()
        .zip(guides_of(&sight, 8))
        .map(|(a, b)| a.albedo().distance(b.albedo()) + a.normal().distance(b.normal()));
    assert!(errors.fold(0.0, f32::max) < 1e-3 && guides.iter().any(|it| it.albedo().x > 0.7));
    for (a, b) in own.center_hits(&sight, pixels.clone()).unwrap().into_iter().zip(center_hits(&sight, pixels.clone()))
    {
        assert_eq!(
            a.map(|it| (it.at.instance, it.at.primitive, it.material)),
            b.map(|it| (it.at.instance, it.at.primitive, it.material))
        );
        assert!(a.zip(b).is_none_or(|(a, b)| (a.depth - b.depth).abs() + a.uv.distance(b.uv) < 1e-4));
    }
    let ranks = own.coverages(&sight, pixels.clone(), 16, (&ids, false)).unwrap();
    assert!(
        ranks == coverages(&sight, pixels, 16, |[instance, _]| ids[instance as usize])
            && ranks.iter().any(|it| it[1][1] > 0.0)
    );
}
