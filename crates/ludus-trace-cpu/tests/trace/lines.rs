use glam::{DAffine3, DQuat, DVec3, Vec3};
use ludus_accel::RayScene;
use ludus_accel::traversal::candidate::RayFilter;
use ludus_accel::traversal::line::{Wedge, find_shadows};
use ludus_accel::traversal::{Ray, Tracer};
use ludus_math::random::Stream;
use ludus_math::warp::sample_uniform_sphere;
use ludus_scene::geometry::shapes::{self, Sweep};
use ludus_scene::{Instance, Material, Mesh, Scene, SceneBuilder, Traversal};

fn point_within(stream: &mut Stream, reach: f32) -> Vec3 {
    reach * stream.float().cbrt() * sample_uniform_sphere(stream.pair())
}

/// Instances of one mesh, stretched, mirrored and turned.
pub fn scattered_balls(stream: &mut Stream) -> Scene {
    let (mut builder, mut point) = (SceneBuilder::default(), |reach| point_within(stream, reach));
    let grey = builder.add_material(Material::diffuse(Vec3::ONE)).unwrap();
    let ball = builder
        .add_mesh(Mesh::new(shapes::sphere(0.2, [-0.2, 0.2], Sweep::full(12))).unwrap().into(), vec![grey])
        .unwrap();
    for place in 0..40 {
        let (scale, turn) =
            (DVec3::new(if place % 2 == 0 { 2.0 } else { -1.0 }, 1.0, 0.5), DQuat::from_scaled_axis(point(3.0).into()));
        builder
            .add_instance(Instance::new(
                ball,
                DAffine3::from_scale_rotation_translation(scale, turn, point(1.5).into()),
            ))
            .unwrap();
    }
    builder.build()
}

#[test]
fn a_walk_a_scan_and_shadow_rays_hide_the_same_parts() {
    let mut stream = Stream::new(9);
    let scene = scattered_balls(&mut stream);
    let mut point = |reach| point_within(&mut stream, reach);
    for budget in [0, u64::MAX] {
        let (rays, mut shadowed) = (RayScene::uncut(None, &scene, budget).unwrap(), 0);
        assert_eq!(rays.geometry.has_shared_meshes(), budget == 0);
        for _ in 0..100 {
            let wedge = Wedge { apex: point(2.0), ends: [point(2.0), point(2.0)], excluded: [[u32::MAX; 2]; 2] };
            let shadows = find_shadows(&rays, &wedge, true);
            assert!(!shadows.is_partial && shadows == find_shadows(&rays, &wedge, false), "{wedge:?}");
            shadowed += usize::from(shadows.hidden.len() > 1);
            let is_clear = |t: &f32| shadows.hidden.iter().all(|it| (it - t).abs().min_element() > 1e-4);
            for t in (0..100).map(|step| (step as f32 + 0.5) / 100.0).filter(is_clear) {
                let ray = Ray {
                    origin: wedge.apex,
                    direction: wedge.ends[0].lerp(wedge.ends[1], t) - wedge.apex,
                    t_max: 1.0,
                };
                let is_blocked = Tracer::new(&rays, Traversal::Bvh).trace_any(&ray, RayFilter::default());
                assert_eq!(shadows.hidden.iter().any(|it| it.x < t && t < it.y), is_blocked, "{wedge:?} at {t}");
            }
        }
        assert!(shadowed > 20, "{shadowed}");
    }
}
