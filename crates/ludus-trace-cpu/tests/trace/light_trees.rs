use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};
use ludus_accel::RayScene;
use ludus_accel::bvh::geometry::NO_INSTANCE;
use ludus_accel::lights::catalog::Source;
use ludus_accel::traversal::Hit;
use ludus_math::chi_square::compare_counts;
use ludus_math::random::{Stream, unit_float};
use ludus_math::warp::{sample_uniform_sphere, sample_uniform_triangle};
use ludus_scene::geometry::shapes::{self, Sweep};
use ludus_scene::{Emission, Emitter, Instance, Light, Material, Mesh, SceneBuilder};
use ludus_shading::{Receiver, SurfacePoint, choose_leaf, incident_from_surface, leaf_pmf_over_area, surface_at};

fn direction(stream: &mut Stream) -> Vec3 {
    sample_uniform_sphere(stream.pair())
}

/// Panels and balls, some two-sided and some mirrored, with a point light, a sun and a sky.
fn lamps(stream: &mut Stream) -> RayScene {
    let mut builder = SceneBuilder::default();
    for place in 0..14 {
        let emission = Emission::new(Vec3::splat(0.1 + 9.0 * stream.float()), place % 5 == 0);
        let material = builder.add_material(Material { emission, ..Material::diffuse(Vec3::ZERO) }).unwrap();
        let ball = shapes::sphere(0.4, [-0.4, 0.4], Sweep::full(8));
        let shape = if place % 7 == 1 { ball } else { shapes::quad(Vec3::ZERO, Vec3::X, 0.6 * Vec3::Y) };
        let mesh = builder.add_mesh(Mesh::new(shape).unwrap().into(), vec![material]).unwrap();
        let turn = DQuat::from_axis_angle(direction(stream).as_dvec3().normalize(), f64::from(place));
        let scale = DVec3::new(if place % 3 == 1 { -1.0 } else { 1.0 }, 1.0, 1.0);
        let transform = DAffine3::from_scale_rotation_translation(scale, turn, 3.0 * direction(stream).as_dvec3());
        builder.add_instance(Instance::new(mesh, transform)).unwrap();
    }
    for emitter in [
        Emitter::Point { position: glam::DVec3::X, range: None },
        Emitter::Directional { direction: Vec3::Y, angle_radians: 0.0 },
    ] {
        builder.add_light(Light::new("", emitter, Vec3::ONE)).unwrap();
    }
    builder.set_environment(Vec3::ONE.into()).unwrap();
    RayScene::new(&builder.build()).unwrap()
}

fn point_on(scene: &RayScene, triangle: u32, barycentric: Vec2) -> SurfacePoint {
    surface_at(&scene.bindings(), Hit { t: 0.0, triangle, instance: NO_INSTANCE, barycentric })
}

#[test]
fn leaves_follow_the_chances_that_a_scattered_ray_evaluates_and_leave_an_even_number() {
    let mut stream = Stream::new(1);
    let (scene, draws) = (lamps(&mut stream), 100_000.0);
    let (tree, bindings) = (&scene.light_tree, &scene.bindings());
    assert!(tree.distant_count == 2 && tree.leaves.len() > 30 && (tree.share - 0.5).abs() < 1e-6);
    for normal in [Vec3::ZERO, Vec3::X, direction(&mut stream)] {
        let receiver = Receiver { position: 0.5 * direction(&mut stream), normal };
        let chance = |source: &Source| {
            let Source::Mesh(part) = source else { return None };
            Some(part.area * leaf_pmf_over_area(bindings, receiver, point_on(&scene, part.triangles[0], Vec2::ZERO).at))
        };
        let mut observed = vec![0.0; 4 * tree.leaves.len()];
        for choice in (0..draws as u32).map(|_| choose_leaf(bindings, receiver, stream.bits().into(), 0)) {
            let leaf = (choice.source - scene.packed.header.first_leaf) as usize;
            let Some(evaluated) = chance(&tree.leaves[leaf]).filter(|_| choice.pmf > 0.0) else { continue };
            assert!((choice.pmf / evaluated - 1.0).abs() < 1e-4);
            observed[4 * leaf + (4.0 * unit_float(choice.bits[0])) as usize] += 1.0;
        }
        let expected = |factor: f64| {
            let counts = tree.leaves.iter().map(|it| factor * draws * f64::from(chance(it).unwrap_or(0.0)));
            Vec::from_iter(counts.flat_map(|count| [count / 4.0; 4]))
        };
        assert!(compare_counts(&observed, &expected(1.0)).passes());
        assert!(!compare_counts(&observed, &expected(1.15)).passes());
    }
}

#[test]
fn every_point_that_shines_on_a_receiver_can_be_chosen_and_most_others_cannot() {
    let mut stream = Stream::new(2);
    let (scene, mut dark) = (lamps(&mut stream), [0, 0]);
    for triangle in Vec::from_iter(scene.geometry.flattened_triangles().map(|it| it.0)).into_iter().cycle().take(50_000)
    {
        let (position, normal) = (5.0 * stream.float() * direction(&mut stream), direction(&mut stream));
        let receiver = Receiver { position, normal };
        let point = point_on(&scene, triangle, sample_uniform_triangle(stream.pair()));
        let can_be_chosen = leaf_pmf_over_area(&scene.bindings(), receiver, point.at) > 0.0;
        match incident_from_surface(&scene.bindings(), point, position, 0.0) {
            incident if incident.weight != Vec3::ZERO && incident.direction.dot(normal) > 0.0 => assert!(can_be_chosen),
            _ => dark[usize::from(can_be_chosen)] += 1,
        }
    }
    assert!(dark[0] > dark[1], "{dark:?}");
}
