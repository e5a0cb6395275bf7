use crate::load;
use glam::{DVec3, Vec3};
use ludus_io::Import;
use ludus_scene::{Filter, Scene, Surface};

pub const TRIANGLE: &str = r#"Shape "trianglemesh" "point3 P" [0 0 0  1 0 0  0 1 0]"#;

pub const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n";

pub const EVERYTHING: &str = r#"# A café
Option "bool disablepixeljitter" false
LookAt 0 0 -5  0 0 0  0 1 0
Camera "perspective" "float fov" [ 30 ]
Film "rgb" "integer xresolution" 64 "integer yresolution" [32]
Sampler "zsobol" "integer pixelsamples" 4
PixelFilter "triangle"
Integrator "path" "integer maxdepth" 3
WorldBegin
LightSource "spot" "blackbody I" 3000 "point3 from" [0 1 0]
Texture "c" "spectrum" "constant" "spectrum value" [400 0.2 700 0.4]
MakeNamedMaterial "m" "string type" "diffuse" "texture reflectance" "c"
ObjectBegin "pair"
  NamedMaterial "m"
  Shape "plymesh" "string filename" "meshes/quad.ply"
  Material "conductor" "spectrum eta" "metal-Au-eta" "spectrum k" "metal-Au-k" "float roughness" 0.04
  Translate 0 0 1
  Shape "bilinearmesh" "point3 P" [0 0 0 1 0 0 0 1 0 1 1 0] "integer indices" [0 1 2 3]
ObjectEnd
AttributeBegin
  ConcatTransform [1 0 0 0  0 1 0 0  0 0 1 0  2 0 0 1]
  ObjectInstance "pair"
  Rotate 90 0 1 0
  ObjectInstance "pair"
  AreaLightSource "diffuse" "rgb L" [1 2 3] "bool twosided" "true"
  Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0] "integer indices" [0 1 2  0 0 1]
AttributeEnd
"#;

fn everything(text: &[u8]) -> Import {
    load(&[("scenes/a.pbrt", text), ("scenes/meshes/quad.ply", PLY.as_bytes())]).unwrap()
}

pub fn world(text: &str) -> Import {
    load(&[("a.pbrt", format!("WorldBegin\n{text}").as_bytes())]).unwrap()
}

pub fn losses(import: &Import) -> Vec<&str> {
    import.notes.iter().filter(|note| note.is_loss).map(|note| note.message.as_str()).collect()
}

pub fn origins(scene: &Scene) -> Vec<DVec3> {
    scene.instances.values().map(|instance| instance.world_from_object.translation).collect()
}

#[test]
fn a_whole_scene_arrives() {
    let Import { scene, preferences, notes } = everything(EVERYTHING.as_bytes());
    assert_eq!(
        (scene.triangle_count(), scene.instances.count(), scene.meshes.count(), scene.light_count()),
        (10, 3, 2, 2)
    );
    assert_eq!((preferences.size, preferences.samples, preferences.depth), (Some([64, 32]), Some(4), Some(3)));
    assert_eq!(preferences.filter, Some(Filter::Tent { radius: [2.0; 2] }));
    assert!(scene.materials.values().any(|material| matches!(material.surface, Surface::Conductor { roughness, .. } if roughness.is_squared && roughness.widths[0].factor == 0.04)));
    let text: Vec<String> = notes.iter().map(ToString::to_string).collect();
    assert!(text.contains(&"note: scenes/a.pbrt:26:3: skipped 1 zero-area triangle".into()), "{text:?}");
    assert!(notes.iter().all(|note| !note.is_loss));
}

#[test]
fn the_camera_is_left_handed() {
    let scene = everything(EVERYTHING.as_bytes()).scene;
    let clip_from_world = scene.cameras.values().next().unwrap().clip_from_world(64, 32);
    // Looking along +Z, +X is on the right, and the field of view spans the shorter side.
    let corner = clip_from_world.project_point3(DVec3::new(2.0, 1.0, 0.0) * 5.0 * 15f64.to_radians().tan());
    assert!(corner.truncate().abs_diff_eq(glam::DVec2::ONE, 1e-6), "{corner}");
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(EVERYTHING.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = EVERYTHING.chars().map(|c| c as u8).collect();
    for variant in [
        format!("\u{feff}{EVERYTHING}").into_bytes(),
        EVERYTHING.replace('\n', "\r\n").into_bytes(),
        EVERYTHING.replace('\n', "\r").into_bytes(),
        EVERYTHING.replace("meshes/", ".\\meshes\\").replace("  ", "\t").trim_end().into(),
        utf16,
        latin1,
    ] {
        let (clean, saved) = (everything(EVERYTHING.as_bytes()), everything(&variant));
        assert_eq!(clean.scene.digest(), saved.scene.digest());
        let lines =
            |import: &Import| import.notes.iter().map(|note| note.location.clone().unwrap().line).collect::<Vec<_>>();
        assert_eq!(lines(&clean), lines(&saved));
    }
}

#[test]
fn transforms_compose_and_blocks_restore_them() {
    let scene = world(&format!(
        r#"Translate 1 0 0 CoordinateSystem "here" AttributeBegin Scale 2 2 2 Rotate 90 0 0 1 Translate 1 0 0 {TRIANGLE} AttributeEnd
        {TRIANGLE} Identity {TRIANGLE} CoordSysTransform "here" ActiveTransform EndTime Translate 9 9 9 ActiveTransform All {TRIANGLE}"#
    ));
    let expected = [DVec3::new(1.0, 2.0, 0.0), DVec3::X, DVec3::ZERO, DVec3::X];
    assert!(origins(&scene.scene).iter().zip(expected).all(|(origin, expected)| origin.abs_diff_eq(expected, 1e-12)));
}

#[test]
fn include_shares_its_state_and_import_does_not() {
    let main = format!("WorldBegin Include \"part.pbrt\" {TRIANGLE} Import \"part.pbrt\" {TRIANGLE}");
    let scene = load(&[("a.pbrt", main.as_bytes()), ("part.pbrt", b"Translate 1 0 0")]).unwrap().scene;
    assert_eq!(origins(&scene), [DVec3::X; 2]);
}

#[test]
fn orientation_attributes_and_late_names_apply() {
    let scene = world(&format!(
        r#"NamedMaterial "late" ReverseOrientation {TRIANGLE} Attribute "shape" "float radius" 3 Translate 0 0 9 Shape "sphere"
        MakeNamedMaterial "late" "string type" "diffuse" "rgb reflectance" [0 1 0]"#
    ))
    .scene;
    let triangle = scene.instances.values().next().unwrap();
    assert_eq!(scene.mesh_of(triangle).corners(0), [Vec3::ZERO, Vec3::Y, Vec3::X]);
    assert_eq!(scene.materials[scene.materials_of(triangle).next().unwrap()].name, "late");
    assert_eq!(scene.bounds().unwrap().max.z, 12.0);
}

#[test]
fn what_is_dropped_is_reported_at_its_line() {
    for (text, is_loss, words) in [
        (r#"Shape "curve" "point3 P" [0 0 0]"#, true, "\"curve\" shape"),
        (r#"Material "hair""#, true, "\"hair\" material"),
        (r#"LightSource "goniometric""#, true, "\"goniometric\" light"),
        (
            r#"MakeNamedMedium "fog" "string type" "cloud" MediumInterface "fog" "" Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0]"#,
            true,
            "\"fog\"",
        ),
        (r#"Material "diffuse" "texture reflectance" "absent""#, true, "\"absent\""),
        (r#"Material "diffuse" "float sheen" 1"#, true, "\"sheen\""),
        (r#"LightSource "infinite" "point3 portal" [0 0 0 1 0 0 1 1 0 0 1 0]"#, true, "portal"),
        (r#"Scale 1 2 1 LightSource "spot""#, true, "uneven"),
        (r#"Material "coateddiffuse" "integer maxdepth" 2"#, true, "maxdepth"),
        (r#"Material "dielectric" "rgb eta" [1.4 1.5 1.6]"#, true, "dispersion"),
        (r#"ColorSpace "rec2020" Material "diffuse" "rgb reflectance" [0 1 0]"#, true, "clipped"),
        (r#"AttributeEnd"#, false, "no AttributeBegin"),
        (r#"Shape "disk""#, false, "tessellated"),
    ] {
        let [note] = &world(text).notes[..] else { panic!("{text}") };
        assert!(note.is_loss == is_loss && note.message.contains(words), "{note}");
        assert_eq!(note.location.as_ref().unwrap().line, Some(2));
    }
}

#[test]
fn bad_input_names_its_place() {
    for (text, column, words) in [
        (r#"Shape "trianglemesh" "point3 P" [0 0 0 1"#, 41, "the end of the file"),
        (r#"Shape "trianglemesh" "point3 P" [0 0 0 1]"#, 22, "4 values"),
        (r#"Shape "plymesh" "string filename" "absent.ply""#, 1, "absent.ply"),
        (r#"Shape "sphere" "float radius" nan"#, 31, "not finite"),
        (r#"Shape "sphere" "real radius" 1"#, 16, "not a parameter type"),
        (r#"Material "diffuse" "rgb reflectance" [-1 0 0]"#, 1, "reflectance"),
        (r#"Translate 1e39 0 0"#, 11, "not finite"),
        (r#"Translate 1,5 0 0"#, 11, "expected a number"),
        (r#"  Shpe "sphere""#, 3, "not a pbrt-v4 directive"),
        (r#"Shape "sphere"#, 7, "does not end"),
        (r#"ObjectEnd"#, 1, "no ObjectBegin"),
        (r#"AttributeBegin"#, 1, "never closed"),
        (r#"ObjectInstance "absent""#, 1, "no object"),
        (r#"Include "a.pbrt""#, 1, "itself"),
    ] {
        let error = load(&[("a.pbrt", format!("WorldBegin\n{text}").as_bytes())]).unwrap_err();
        assert!(error.message().contains(words) && !error.help().is_empty(), "{text}: {error}");
        assert_eq!(error.location().unwrap().to_string(), format!("a.pbrt:2:{column}"), "{text}");
    }
}

fn reflectances(scene: &Scene) -> Vec<Vec3> {
    let of_instance = |instance| match scene.materials[scene.materials_of(instance).next().unwrap()].surface {
        Surface::Diffuse { reflectance } => reflectance.factor,
        _ => panic!(),
    };
    scene.instances.values().map(of_instance).collect()
}

#[test]
fn the_last_of_a_repeated_parameter_counts_whatever_its_type() {
    let import = world(&format!(
        r#"Texture "blue" "spectrum" "constant" "rgb value" [0 0 1]
        Material "diffuse" "rgb reflectance" [1 0 0] "rgb reflectance" [0 1 0] {TRIANGLE}
        Material "diffuse" "texture reflectance" "blue" "rgb reflectance" [0 1 0] {TRIANGLE}
        Attribute "material" "rgb reflectance" [1 1 1] Attribute "material" "texture reflectance" "blue"
        Material "diffuse" "rgb reflectance" [1 0 0] {TRIANGLE} Material "diffuse" "string normalmap" "" {TRIANGLE}"#
    ));
    assert_eq!((reflectances(&import.scene), import.notes), (vec![Vec3::Y, Vec3::Y, Vec3::X, Vec3::Z], vec![]));
}

#[test]
fn names_in_any_encoding_are_told_apart() {
    let text = format!(
        r#"WorldBegin Texture "é" "spectrum" "constant" "rgb value" [1 0 0] Texture "è" "spectrum" "constant" "rgb value" [0 1 0]
        MakeNamedMaterial "é" "string type" "diffuse" "texture reflectance" "é"
        MakeNamedMaterial "è" "string type" "diffuse" "texture reflectance" "è"
        ObjectBegin "é" NamedMaterial "é" {TRIANGLE} ObjectEnd ObjectBegin "è" NamedMaterial "è" {TRIANGLE} ObjectEnd
        ObjectInstance "è" ObjectInstance "é""#
    );
    let import = load(&[("a.pbrt", &Vec::from_iter(text.chars().map(|it| it as u8)))]).unwrap();
    assert_eq!((reflectances(&import.scene), import.notes), (vec![Vec3::Y, Vec3::X], vec![]));
}

#[test]
fn a_sampled_reflectance_is_zero_where_it_is_not_given() {
    let import = world(&format!(r#"Material "diffuse" "spectrum reflectance" [600 1 700 1] {TRIANGLE}"#));
    let [red] = reflectances(&import.scene)[..] else { panic!() };
    assert!(red.x > 0.7 && red.y.max(red.z) < 0.02, "{red}");
}

#[test]
fn a_medium_absorbs_only_under_an_integrator_that_renders_media() {
    let absorption = |integrator: &str| {
        let text = format!(
            r#"{integrator} WorldBegin MakeNamedMedium "ink" "string type" "homogeneous" "rgb sigma_s" [0 0 0] "float g" 0.5
            MediumInterface "ink" "" {TRIANGLE}"#
        );
        let import = load(&[("a.pbrt", text.as_bytes())]).unwrap();
        assert_eq!(losses(&import), [""; 0]);
        import.scene.materials.values().last().unwrap().media.unwrap().behind.x
    };
    assert_eq!(["", r#"Integrator "volpath""#, r#"Integrator "path""#].map(absorption), [1.0, 1.0, 0.0]);
}

#[test]
fn no_message_quotes_a_file_outside_the_folder() {
    let shapes = r#"Shape "hunter2" Material "diffuse" "float hunter2" 1 NamedMaterial "hunter2" Shape "disk""#;
    for content in ["hunter2 and more", "\"hunter2\"", shapes, "Include \"hunter2\""] {
        for user in [
            r#"Include "../other.txt""#,
            r#"Import "../other.txt""#,
            r#"Material "diffuse" "spectrum reflectance" "../other.txt""#,
            r#"Shape "plymesh" "string filename" "../other.txt""#,
            r#"LightSource "infinite" "string filename" "../other.txt""#,
        ] {
            let text = format!("WorldBegin {user}");
            let said = match load(&[("scene/a.pbrt", text.as_bytes()), ("other.txt", content.as_bytes())]) {
                Ok(import) => format!("{:?}", import.notes),
                Err(error) => format!("{error:?}"),
            };
            assert!(said.contains("outside") && !said.contains("hunter2"), "{user}: {said}");
        }
    }
}
