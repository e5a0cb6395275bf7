use crate::lines::scattered_balls;
use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, Vec3};
use ludus_accel::RayScene;
use ludus_accel::traversal::Ray;
use ludus_accel::traversal::cone_walk::{ConeWalk, Touch};
use ludus_math::cone::Cone;
use ludus_math::diffraction::{CELL, fresnel_apertures};
use ludus_math::random::Stream;
use ludus_math::warp::sample_uniform_sphere;
use ludus_scene::geometry::shapes;
use ludus_scene::{Instance, Material, Mesh, MeshData, SceneBuilder};
use ludus_trace_cpu::optical::{OpticalFault, optical_field};
use std::collections::BTreeSet;

#[test]
fn a_cones_walk_meets_what_a_scan_meets() {
    let mut stream = Stream::new(4);
    let scene = scattered_balls(&mut stream);
    for budget in [0, u64::MAX] {
        let (rays, mut met) = (RayScene::uncut(None, &scene, budget).unwrap(), 0);
        for _ in 0..60 {
            let [origin, turn] = [1.5, 3.0].map(|reach| reach * sample_uniform_sphere(stream.pair()).as_dvec3());
            let [radius, slope, aspect, near] = [0.1, 0.3, 2.0, 1.0].map(|most| most * f64::from(stream.float()));
            let cone = Cone {
                origin,
                frame: DMat3::from_quat(DQuat::from_scaled_axis(turn)),
                radius,
                slope,
                aspect,
                near,
                far: 3.0,
            };
            let (walk, geometry) = (ConeWalk::new(&rays, cone), &rays.geometry);
            let scanned = Vec::from_iter(
                geometry.placed_triangles().filter_map(|[triangle, instance]| walk.touch(triangle, instance)),
            );
            let identities = |all: &[Touch]| BTreeSet::from_iter(all.iter().map(|it| it.identity));
            assert_eq!(identities(&Vec::from_iter(walk)), identities(&scanned));
            let depth = ConeWalk::new(&rays, cone).nearest().map_or(9.0, |it| it.depth);
            assert!((depth - scanned.iter().map(|it| it.depth).fold(9.0, f64::min)).abs() < 1e-9);
            met += usize::from(depth < 9.0);
        }
        assert!(met > 15, "{met}");
    }
}

const WAVELENGTH: f64 = 550e-9;

/// The lattice's unit on the beam of [`field`], in meters.
fn unit() -> f64 {
    (2.0 * WAVELENGTH / std::f64::consts::TAU).sqrt()
}

/// A strip between two values of x, in that unit.
fn bar(left: f64, right: f64, z: f32) -> MeshData {
    let [left, right] = [left, right].map(|it| (it * unit()) as f32);
    shapes::quad(Vec3::new(left, -0.5, z), (right - left) * Vec3::X, Vec3::Y)
}

fn scene_of(parts: impl IntoIterator<Item = MeshData>) -> RayScene {
    let mut builder = SceneBuilder::default();
    let grey = builder.add_material(Material::diffuse(Vec3::ONE)).unwrap();
    for part in parts {
        let mesh = builder.add_mesh(Mesh::new(part).unwrap().into(), vec![grey]).unwrap();
        builder.add_instance(Instance::new(mesh, DAffine3::IDENTITY)).unwrap();
    }
    RayScene::new(&builder.build()).unwrap()
}

const RAY: Ray = Ray { origin: Vec3::NEG_Z, direction: Vec3::new(0.0, 0.0, 2.0), t_max: 0.999_999 };

/// From a light at z = 1 to a point at z = -1.
fn field(parts: impl IntoIterator<Item = MeshData>) -> Result<DVec2, OpticalFault> {
    optical_field(&scene_of(parts), &RAY, Default::default(), WAVELENGTH)
}

#[test]
fn a_free_beam_gives_one_a_screen_nothing_and_a_half_plane_a_quarter() {
    assert_eq!(field([]), Ok(DVec2::X));
    assert_eq!(field([bar(-999.0, 999.0, -1.000_001), bar(7.0, 999.0, 0.0)]), Ok(DVec2::X));
    assert_eq!(field([bar(-999.0, 0.1, 0.0), bar(0.1, 999.0, 0.0)]), Ok(DVec2::ZERO));
    for z in [-0.5, 0.0, 0.7] {
        assert!((field([bar(0.0, 999.0, z)]).unwrap().length_squared() - 0.25).abs() < 2e-3);
    }
}

#[test]
fn no_light_passes_a_wall_at_any_slant_or_one_that_is_next_to_an_end() {
    for degrees in (0..90).map(f64::from) {
        let mut wall = bar(-999.0, 999.0, 0.0);
        wall.transform(&DAffine3::from_axis_angle(DVec3::new(0.6, 0.8, 0.0), degrees.to_radians()));
        assert_eq!(field([wall]), Ok(DVec2::ZERO), "{degrees}");
    }
    for z in [-0.999_999, -0.9999, 0.9999, 0.999_99] {
        assert_eq!(field([bar(-999.0, 999.0, z)]), Ok(DVec2::ZERO), "{z}");
    }
}

#[test]
fn slits_add_their_fields_as_fresnels_integral_says() {
    let [inner, outer] = [1.0, 2.0].map(|cells| cells * CELL);
    let both = field([bar(-999.0, -outer, 0.0), bar(-inner, inner, 0.0), bar(outer, 999.0, 0.0)]).unwrap();
    let one = field([bar(-999.0, inner, 0.0), bar(outer, 999.0, 0.0)]).unwrap();
    assert!((both.length_squared() / one.length_squared() - 4.0).abs() < 1e-3);
    let exact = fresnel_apertures(0.5, &[[DVec2::new(inner, -99.0), DVec2::new(outer, 99.0)]]);
    assert!(one.distance(exact) < 0.03, "{one} {exact}");
}

#[test]
fn two_regions_multiply_the_field_in_turn() {
    let [same, opposed] =
        [[0.0, 999.0], [-999.0, 0.0]].map(|it| field([bar(0.0, 999.0, 0.33), bar(it[0], it[1], -0.33)]).unwrap());
    assert!((same + opposed).abs_diff_eq(0.5 * DVec2::X, 2e-3) && opposed.length() > 0.1, "{same} {opposed}");
}

#[test]
fn each_limit_is_reached_and_then_fails_with_its_cause() {
    let sliver = |place: u32, z: f32| bar(3.0 + 0.01 * f64::from(place), 3.005 + 0.01 * f64::from(place), z);
    let crowd = |count: u32| field((0..count).map(|place| sliver(place, 0.0))).err();
    assert_eq!([128, 129].map(crowd), [None, Some(OpticalFault::TooManyTriangles)]);
    let row = |count: u32| field((0..count).map(|place| sliver(0, 0.01 * place as f32))).err();
    assert_eq!([64, 65].map(row), [None, Some(OpticalFault::TooManyRegions)]);
    let at = |wavelength: f64| optical_field(&scene_of([]), &RAY, Default::default(), wavelength).err();
    assert_eq!(at(0.0625), None);
    assert_eq!([0.063, 0.0, -1.0, f64::NAN].map(at), [Some(OpticalFault::TooShort); 4]);
}
