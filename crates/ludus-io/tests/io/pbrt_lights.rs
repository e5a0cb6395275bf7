use crate::load;
use crate::pbrt::{PLY, losses, world};
use glam::Vec3;
use ludus_io::Import;
use ludus_scene::{Emitter, Scene, Wrap};
use std::f32::consts::PI;

/// `tenth.pfm` is an even square of that value, and `quad.ply` a unit square.
fn with_files(text: &str) -> Import {
    let image = Vec::from_iter(b"Pf\n64 64\n-1.0\n".iter().copied().chain(0.1f32.to_le_bytes().repeat(64 * 64)));
    let text = format!("WorldBegin {text}");
    let import = load(&[("a.pbrt", text.as_bytes()), ("tenth.pfm", &image), ("quad.ply", PLY.as_bytes())]).unwrap();
    assert_eq!(losses(&import), [""; 0]);
    import
}

/// The factor of each triangle's radiance.
fn radiances(scene: &Scene) -> Vec<f32> {
    let of_instance = |instance| {
        let (mesh, materials) = (scene.mesh_of(instance), Vec::from_iter(scene.materials_of(instance)));
        let material = move |triangle| &scene.materials[materials[mesh.slot(triangle) as usize]];
        (0..mesh.triangle_count()).map(move |triangle| material(triangle).emission.radiance.factor.x)
    };
    scene.instances.values().flat_map(of_instance).collect()
}

#[test]
fn each_triangle_patch_and_quadric_has_all_of_the_power() {
    let uneven = r#"Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0 0 -4 0] "integer indices" [0 1 2 0 3 1]"#;
    let patches =
        r#"Shape "bilinearmesh" "point3 P" [0 0 0 1 0 0 0 1 0 1 1 0 0 3 0 1 3 0] "integer indices" [0 1 2 3 2 3 4 5]"#;
    let quad = r#"Shape "plymesh" "string filename" "quad.ply""#;
    for (rest, expected) in [
        (uneven.into(), &[2.0, 0.5][..]),
        (format!(r#""bool twosided" true {uneven}"#), &[1.0, 0.25]),
        (patches.into(), &[1.0, 1.0, 0.5, 0.5]),
        (format!("{quad} Scale 2 2 2 {quad}"), &[1.0, 1.0, 0.25, 0.25]),
        (format!(r#""string filename" "tenth.pfm" "float scale" 3 {quad}"#), &[30.0, 30.0]),
        (
            format!(r#"ObjectBegin "a" {uneven} {patches} ObjectEnd ObjectInstance "a""#),
            &[2.0, 0.5, 1.0, 1.0, 0.5, 0.5],
        ),
    ] {
        let found = radiances(&with_files(&format!(r#"AreaLightSource "diffuse" "float power" {PI} {rest}"#)).scene);
        let is_near = |(found, expected): (&f32, &f32)| (found / expected - 1.0).abs() < 1e-4;
        assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{rest}: {found:?}");
    }
    for scale in [1, 5] {
        let text = format!(
            r#"AreaLightSource "diffuse" "float power" {PI} Scale {scale} {scale} {scale} Shape "disk" "float radius" 2"#
        );
        assert!(radiances(&world(&text).scene).iter().all(|it| (it * 4.0 * PI - 1.0).abs() < 2e-3));
    }
}

#[test]
fn a_lights_image_is_clamped_and_may_come_from_an_attribute() {
    let scene = with_files(
        r#"Attribute "light" "string filename" "tenth.pfm" AreaLightSource "diffuse" Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0]"#,
    )
    .scene;
    assert_eq!(scene.materials.values().last().unwrap().emission.radiance.map.unwrap().wrap, [Wrap::Clamp; 2]);
    assert_eq!(scene.meshes.values().next().unwrap().mesh.data().uvs.len(), 3);
}

#[test]
fn an_image_sky_gives_twice_its_illuminance_as_in_pbrt() {
    let radiance = |rest: &str| {
        with_files(&format!(r#"LightSource "infinite" "float illuminance" {PI} {rest}"#)).scene.environment.radiance.x
    };
    assert!((radiance("") - 1.0).abs() < 1e-6);
    assert!((0.1 * radiance(r#""string filename" "tenth.pfm""#) - 2.0).abs() < 0.01);
}

#[test]
fn a_narrow_spot_fades_from_pbrts_angle_and_has_its_power() {
    let scene = world(r#"LightSource "spot" "float coneangle" 4 "float power" 2"#).scene;
    let light = scene.lights.values().next().unwrap();
    let [inner, outer] = [1f64, 4.0].map(|degrees| degrees.to_radians().cos());
    assert!(matches!(light.emitter, Emitter::Spot { cos_inner, .. } if cos_inner == inner as f32));
    assert!((light.strength.x * PI * (2.0 - inner - outer) as f32 - 2.0).abs() < 1e-5);
}

#[test]
fn a_white_light_in_aces_has_the_tint_of_d60() {
    for color in ["", r#""rgb L" [1 1 1]"#] {
        let scene = world(&format!(r#"ColorSpace "aces2065-1" LightSource "infinite" {color}"#)).scene;
        assert!(scene.environment.radiance.abs_diff_eq(Vec3::new(1.047, 0.995, 0.915), 1e-3));
    }
}
