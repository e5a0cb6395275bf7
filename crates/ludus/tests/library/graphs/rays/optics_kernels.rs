//! The wave-optics functions of the shader API against their oracles, on drawn arguments.

use super::oracles::bessel::bessel_j;
use super::oracles::polarization::{fresnel_mueller, polarizer_mueller, rotation_mueller};
use super::oracles::spectrum::SpectralCamera;
use super::*;
use crate::wavelengths::double_slit;
use glam::{DMat3, DVec2, DVec3, DVec4, Vec2, Vec3};
use ludus::{Camera, Mesh, Transform};
use ludus_accel::RayScene;
use ludus_accel::traversal::Ray;
use ludus_accel::traversal::cone_walk::ConeWalk;
use ludus_math::cone::Cone;
use ludus_math::frame::Frame;
use ludus_math::warp::sample_uniform_sphere;
use ludus_trace_cpu::optical::optical_field;
use std::collections::BTreeSet;

const DRAW: &str = "var u: array<vec2f, 6>; for (var k = 0; k < 6; k++) { u[k] = sample_scene_random_pair(queries); }";

/// The differences of 1,024 cases, from the least to the greatest.
fn differences(import: &Import, body: &str, oracle: impl Fn([Vec2; 6]) -> DVec3) -> Vec<f64> {
    let found = pixels_of(&Project::kernel(&format!("{DRAW} {body}")), import);
    let difference = |(pixel, it): (u32, Vec3)| (it.as_dvec3() - oracle(drawn_pairs(pixel))).abs().max_element();
    let mut all = Vec::from_iter((0..).zip(found).map(difference));
    all.sort_by(f64::total_cmp);
    all
}

#[track_caller]
fn assert_matches(body: &str, tolerance: f64, oracle: impl Fn([DVec2; 6]) -> DVec3) {
    let worst = differences(&card_import(32, 1), body, |u| oracle(u.map(|it| it.as_dvec2())))[1023];
    assert!(worst < tolerance, "{worst}");
}

#[test]
fn spectra_bessel_functions_and_mueller_matrices_match_their_oracles() {
    let camera = SpectralCamera::default();
    assert_matches("return 50.0 * evaluate_camera_response(360.0 + 440.0 * u[0].x);", 2e-5, |u| {
        50.0 * camera.response(360.0 + 440.0 * u[0].x)
    });
    let body = "let rgb = vec3(u[0], u[1].x); let at = 380.0 + 400.0 * u[1].y; return vec3(uplift_rgb(rgb, at), uplift_rgb(rgb * rgb * rgb, at), 0.0);";
    assert_matches(body, 2e-5, |u| {
        let [plain, pure] =
            [1.0, 3.0].map(|power| camera.uplift(u[0].extend(u[1].x).powf(power), 380.0 + 400.0 * u[1].y));
        DVec3::new(plain, pure, 0.0)
    });
    let body = "let v = 2.0 * u[0] - 1.0; return 1.0 + vec3(bessel_j(i32(20.0 * v.x), 17.0 * v.y), bessel_j(i32(128.0 * v.x), 128.0 * v.y), bessel_j(i32(3.0 * v.x), v.y * v.y * v.y * v.y * v.y));";
    assert_matches(body, 1e-5, |u| {
        let [order, x] = (2.0 * u[0] - 1.0).into();
        1.0 + DVec3::from(
            [(20.0, 17.0 * x), (128.0, 128.0 * x), (3.0, x.powi(5))].map(|it| bessel_j((it.0 * order) as i32, it.1)),
        )
    });
    let body = "let mirror = fresnel_mueller(u[0].x, 0.2 + 3.0 * u[0].y, max(6.0 * u[1].x - 2.0, 0.0));
        let stokes = mirror * rotation_mueller(normalize(u[2] - 0.5)) * vec4(1.0, u[3] - 0.5, u[1].y - 0.5);
        return 1.0 + vec3((polarizer_mueller(normalize(u[4] - 0.5)) * stokes).x, stokes.zw);";
    assert_matches(body, 2e-5, |u| {
        let mirror = fresnel_mueller(u[0].x, 0.2 + 3.0 * u[0].y, (6.0 * u[1].x - 2.0).max(0.0));
        let stokes =
            mirror * rotation_mueller((u[2] - 0.5).normalize()) * (DVec4::new(1.5, u[3].x, u[3].y, u[1].y) - 0.5);
        1.0 + DVec3::new((polarizer_mueller((u[4] - 0.5).normalize()) * stokes).x, stokes.z, stokes.w)
    });
}

const CONE: &str = "let axis = sample_uniform_sphere(u[0]);
    let cone = Cone(-2.0 * axis, make_frame(axis), 0.2 * u[1].x, 0.1 * u[1].y, 0.3 + u[2].x, 2.0 * u[2].y, 2.5);";

fn cone_of(u: &[Vec2]) -> Cone {
    let (axis, [sizes, more]) = (sample_uniform_sphere(u[0]), [u[1], u[2]].map(|it| it.as_dvec2()));
    let [x, y, z] = Vec3::AXES.map(|it| Frame::from_normal(axis).to_world(it).as_dvec3());
    let (radius, slope, aspect, near) = (0.2 * sizes.x, 0.1 * sizes.y, 0.3 + more.x, 2.0 * more.y);
    Cone { origin: -2.0 * z, frame: DMat3::from_cols(x, y, z), radius, slope, aspect, near, far: 2.5 }
}

#[test]
fn cones_meet_the_triangles_that_the_oracles_do() {
    let body =
        "let corners = mat3x3(sample_uniform_sphere(u[3]), sample_uniform_sphere(u[4]), sample_uniform_sphere(u[5]));
        return vec3(min(intersect_cone_triangle(cone, corners), 9.0));";
    let of_triangles = differences(&card_import(32, 1), &format!("{CONE} {body}"), |u| {
        let corners = [3, 4, 5].map(|it| cone_of(&u).local(sample_uniform_sphere(u[it]).as_dvec3()));
        DVec3::splat(cone_of(&u).nearest(corners).unwrap_or(9.0))
    });
    assert!(of_triangles[1023] < 1e-3 && of_triangles[1000] < 2e-5, "{:?}", &of_triangles[1000..]);

    // Enough instances of one mesh that it stays shared, beside a card that does not.
    let mut import = card_import(32, 1);
    let mut builder = import.scene.edit();
    let grey = builder.add_material(Material::diffuse([0.5; 3])).unwrap();
    let ball = builder.add_mesh(Mesh::sphere(0.5), &[grey]).unwrap();
    for place in 0..24 {
        let stretched =
            Transform::IDENTITY.scaled([if place % 2 == 0 { 3.0 } else { -2.0 }, 3.0, 4.0]).translated([2.6, 0.0, 0.0]);
        builder.add_instance(ball, stretched.rotated([0.3, 0.1, 1.0], 15.0 * place as f32)).unwrap();
    }
    import.scene = builder.build();
    let rays = RayScene::new(ludus::internal::contents(&import.scene)).unwrap();
    assert!(rays.geometry.has_shared_meshes());
    let body = "var thin = cone; thin.radius *= 0.2; thin.slope *= 0.2;
        let found = trace_cone(queries, thin);
        var sum = 0u;
        for (var place = gather_cone_triangles(queries, thin); place > 0u; place--) {
            let triangle = get_triangle(get_cone_triangle(place - 1u));
            sum += triangle.primitive + 7u * triangle.instance_index + 1u;
        }
        let own = min(intersect_cone_triangle(thin, get_triangle(found.triangle_index).positions_world), 9.0);
        return vec3(select(vec2(9.0), vec2(found.depth_world, own), found.status == SCENE_QUERY_SURFACE), f32(sum));";
    let of_scene = differences(&import, &format!("{CONE} {body}"), |u| {
        let thin = cone_of(&[u[0], 0.2 * u[1], u[2]]);
        let members = BTreeSet::from_iter(ConeWalk::new(&rays, thin).map(|it| it.identity));
        let sum: u32 = members.iter().map(|[instance, primitive]| primitive + 7 * instance + 1).sum();
        DVec2::splat(ConeWalk::new(&rays, thin).nearest().map_or(9.0, |it| it.depth)).extend(sum.into())
    });
    assert!(of_scene[1018] < 1e-4, "{:?}", &of_scene[1000..]);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn optical_fields_match_their_oracle_through_three_regions_and_holes() {
    let mut import = double_slit();
    let mut builder = import.scene.edit();
    let holes = (0..16).map(|k| [0, 0, 0, if k % 3 == 0 { 255 } else { 0 }]).collect();
    let holes = builder.add_texture(ludus::Texture::from_srgb(4, 4, holes).unwrap());
    let slanted = Mesh::quad([-0.01, -0.0093, -0.51], [0.02, 0.02, 0.02], [0.0, 0.02, 0.0]);
    add(&mut builder, slanted, Material::diffuse([0.0; 3]), [0.0; 3]);
    add(&mut builder, square(0.003), Material::diffuse([0.0; 3]).with_alpha(holes, Some(0.5)), [0.0, 0.0, 0.4]);
    let camera = Camera::look_at([0.0, 0.0, -0.9], [0.0, 0.0, -1.0]).unwrap();
    (import.scene, import.settings.camera) = (builder.build(), Some(camera));
    (import.settings.width, import.settings.height) = (32, 32);
    let rays = RayScene::new(ludus::internal::contents(&import.scene)).unwrap();
    let body = "let hit = trace_closest(queries, Ray(vec3(0.004 * u[0] - 0.002, -0.9), 0.0, vec3(0.0, 0.0, -1.0), 1.0)).hit;
        return vec3(2.0 + trace_optical_connection(queries, hit, sample_incident_light_from(0u, hit, u[1]), 550e-9), 0.0);";
    let field = |u: [Vec2; 6]| {
        let origin = (0.004 * u[0] - 0.002).extend(-0.999_999_8);
        let ray = Ray { origin, direction: Vec3::Z - origin, t_max: 0.999_999 };
        optical_field(&rays, &ray, Default::default(), 550e-9).unwrap()
    };
    assert!((0..1024).filter(|&pixel| field(drawn_pairs(pixel)).length() > 0.02).count() > 500);
    // Rounding moves an edge across a sample of a mask now and then.
    let all = differences(&import, body, |u| (2.0 + field(u)).extend(0.0));
    assert!(all[950] < 1e-4 && all[1023] < 0.05, "{:?}", &all[950..]);
}
