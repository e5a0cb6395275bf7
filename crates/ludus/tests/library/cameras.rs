//! What a camera leaves out, and where it may stand.

use crate::fixtures::{RENDERERS, assert_color, built, level, pictures, place};
use ludus::{Aov, Camera, Environment, Filter, Import, Material, MemoryFiles, Mesh, Texture, Transform, Traversal};

const EVERY_KIND: [&str; 4] = ["cpu", "gpu", "path-tracer", "forward"];

fn downwards() -> Camera {
    Camera::look_at([0.0, 0.0, 5.0], [0.0; 3]).unwrap().with_vertical_fov(30.0)
}

#[test]
fn only_what_lies_between_the_near_and_the_far_plane_is_seen() {
    let [red, green, blue] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    // The planes are flat, so the corners of the picture are clipped as its centre is.
    for (near, far, expected) in [(0.0, f32::INFINITY, red), (1.01, 5.01, green), (1.01, 4.99, blue)] {
        let import = built(downwards().with_depth_range(near, far), |scene| {
            place(scene, level(9.0, 4.0), Material::unlit(red));
            place(scene, level(9.0, 0.0), Material::unlit(green));
            scene.set_environment(blue).unwrap();
        });
        assert_color(&import, &EVERY_KIND, expected, 1e-3);
    }
}

#[test]
fn a_camera_sees_through_single_sided_backs_and_light_does_not() {
    let import = built(downwards(), |scene| {
        let facing_down = Mesh::quad([-1e3, -1e3, 1.0], [0.0, 2e3, 0.0], [2e3, 0.0, 0.0]);
        let material = scene.add_material(Material::diffuse([0.0; 3]).with_back_culled()).unwrap();
        let mesh = scene.add_mesh(facing_down, &[material]).unwrap();
        // A mirror keeps the same side in front.
        for transform in [Transform::IDENTITY, Transform::IDENTITY.scaled([-1.0, 1.0, 2.0])] {
            scene.add_instance(mesh, transform).unwrap();
        }
        place(scene, level(9.0, 0.0), Material::diffuse([1.0; 3]).with_emission([0.25; 3]).with_back_culled());
        scene.add_light(ludus::Light::directional([0.0, 0.0, -1.0], [9.0; 3])).unwrap();
    });
    assert_color(&import, &EVERY_KIND, [0.25; 3], 1e-3);
    let depths = RENDERERS[0].start(&import.scene, &import.settings).unwrap().aovs(&[Aov::Depth]).unwrap().remove(0);
    assert!(depths.pixels().iter().all(|depth| (depth[0] - 5.0).abs() < 1e-4));
}

/// A box on a floor under a point light and a lamp, at a place and a scale, in a file that has no camera.
fn yard(place: [f64; 3], scale: f64) -> Import {
    let at = |point: [f64; 3]| [0, 1, 2].map(|axis| place[axis] + scale * point[axis]);
    let even = |number: f64| [number; 3];
    let world = serde_json::json!({
        "format": "ludus-world", "version": 1, "assets": [{"id": "s", "path": "builtin:shapes"}],
        "lights": [{"id": "l", "kind": "point", "position": at([0.7, 1.3, 0.2]), "strength": even(scale * scale)}],
        "materials": [{"id": "glow", "emission": [1, 2, 3]}],
        "objects": [
            {"id": "floor", "mesh": "s/plane", "translation": at([0.0; 3]), "scale": even(3.0 * scale)},
            {"id": "box", "mesh": "s/cube", "translation": at([0.1, 0.3, 0.0]), "scale": even(0.3 * scale)},
            {"id": "lamp", "mesh": "s/cube", "translation": at([-0.6, 0.6, 0.3]), "scale": even(0.2 * scale), "overrides": {"0": "glow"}},
        ],
    });
    let mut import =
        ludus::load_from(&MemoryFiles::default().with("a.world.json", world.to_string()), "a.world.json").unwrap();
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.samples, settings.filter) = (24, 24, 16, Filter::BOX);
    settings.camera = Some(Camera::framing(&import.scene).unwrap());
    import
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_model_looks_the_same_in_map_coordinates_and_is_framed_at_any_scale() {
    let plain = yard([0.0; 3], 1.0);
    let references = Vec::from_iter(pictures(&plain, &EVERY_KIND).map(|(_, image)| image));
    for (place, scale, kinds) in [([512_345.6, 310.0, 5_412_346.7], 1.0, 4), ([0.0; 3], 3e8, 2), ([0.0; 3], 1e-6, 2)] {
        for ((name, image), reference) in pictures(&yard(place, scale), &EVERY_KIND[..kinds]).zip(&references) {
            let found = image.compare(reference).unwrap();
            assert!(
                (found.mean_ratio - 1.0).abs() < 0.01 && found.mape < 0.02,
                "{name}, {place:?}, {scale}: {found:?}"
            );
        }
    }
    let far = yard([1e6, 0.0, 0.0], 1.0);
    let positions = RENDERERS[0].start(&far.scene, &far.settings).unwrap().aovs(&[Aov::Position]).unwrap().remove(0);
    assert!((positions.pixels()[12 * 24 + 12][0] - 1e6).abs() < 2.0);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn of_two_faces_that_lie_back_to_back_the_front_is_seen_by_native_queries_too() {
    for order in [[0, 1], [1, 0]] {
        let mut import = built(downwards(), |scene| {
            let faces =
                [(level(9.0, 0.0), 0.25), (Mesh::quad([-9.0, -9.0, 0.0], [0.0, 18.0, 0.0], [18.0, 0.0, 0.0]), 4.0)];
            for (mesh, glow) in order.map(|it: usize| faces[it].clone()) {
                place(scene, mesh, Material::diffuse([0.0; 3]).with_emission([glow; 3]).with_back_culled());
            }
        });
        assert_color(&import, &EVERY_KIND, [0.25; 3], 1e-3);
        let has_queries = RENDERERS[1].adapter().is_some_and(|it| it.has_ray_queries);
        for traversal in [Traversal::Loop].into_iter().chain(has_queries.then_some(Traversal::Native)) {
            import.settings.traversal = traversal;
            assert_color(&import, &["gpu"], [0.25; 3], 1e-3);
        }
    }
}

#[test]
fn a_film_scales_and_crops_the_picture() {
    let film = |parameters: &str| {
        let text = format!(
            r#"Camera "orthographic" Film "rgb" {parameters} WorldBegin AreaLightSource "diffuse" "bool twosided" true
            Shape "bilinearmesh" "point3 P" [-1 0 1  0 0 1  -1 1 1  0 1 1]"#
        );
        crate::fixtures::pbrt(&text)
    };
    assert_color(&film(r#""float iso" 40"#), &EVERY_KIND, [0.1; 3], 1e-3);
    let top_left = film(r#""float cropwindow" [0 0.5 0 0.25]"#);
    assert_eq!(top_left.settings.image_size(), [8, 4]);
    assert_color(&top_left, &["cpu", "forward"], [1.0; 3], 1e-3);
}

#[test]
fn a_left_handed_camera_sees_a_sky_the_right_way_round() {
    let brighter_rightwards = |mut import: Import| {
        let texels = (0..64u8).map(|step| [f32::from(step % 32); 4]).collect();
        let camera = import.settings.camera.clone().or(import.scene.cameras().next().map(|it| it.1)).unwrap();
        let mut scene = import.scene.edit();
        scene
            .set_environment(Environment::from_texture(Texture::from_linear(32, 2, texels).unwrap()).seen_by(&camera))
            .unwrap();
        import.scene = scene.build();
        let image = RENDERERS[0].render(&import.scene, &import.settings).unwrap();
        image.pixels()[0][0] < image.pixels()[15][0]
    };
    assert!(brighter_rightwards(built(downwards(), |_| {})));
    for camera in ["", "Scale -1 1 1", "LookAt 0 0 0 -1 0 0 0 1 0"] {
        assert!(brighter_rightwards(crate::fixtures::pbrt(&format!(r#"{camera} Camera "perspective" WorldBegin"#))));
    }
}
