use crate::pbrt::{PLY, TRIANGLE, losses, world};
use crate::{load, png};
use glam::{DVec3, Vec2, Vec3};
use ludus_core::ErrorCode;
use ludus_io::{Import, Limits, MemoryFiles, Source};
use ludus_scene::{MeshData, Scene};
use std::path::Path;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

const CHECKS: &str = r#"Texture "c" "spectrum" "checkerboard" Material "diffuse" "texture reflectance" "c""#;
const PLY_SHAPE: &str = r#"Shape "plymesh" "string filename" "a.ply""#;

fn with_ply(text: &str, ply: &str) -> Import {
    let text = format!("WorldBegin {text}");
    load(&[("a.pbrt", text.as_bytes()), ("a.ply", ply.as_bytes()), ("n.png", &png(&[[128, 218, 218, 255]]))]).unwrap()
}

fn last_mesh(scene: &Scene) -> &MeshData {
    scene.mesh_of(scene.instances.values().last().unwrap()).data()
}

/// The first triangle's corners, in world space.
pub fn corners(scene: &Scene) -> [DVec3; 3] {
    let instance = scene.instances.values().next().unwrap();
    scene.mesh_of(instance).corners(0).map(|it| instance.world_from_object.transform_point3(it.as_dvec3()))
}

#[test]
fn a_plys_quad_has_the_shape_and_the_coordinates_of_a_patch() {
    let mesh = |material: &str, third: &str| {
        last_mesh(&with_ply(&format!("{material} {PLY_SHAPE}"), &PLY.replace("\n1 1 0", &format!("\n{third}"))).scene)
            .clone()
    };
    let square = mesh(CHECKS, "1 1 0");
    assert!(
        square.triangles.len() == 2 && square.positions.iter().zip(&square.uvs).all(|(it, uv)| it.truncate() == *uv)
    );
    assert_eq!(mesh("", "2 2 0").triangles.len(), 2, "a flat quad with no texture is its two triangles");
    for (third, middle) in [("2 2 0", Vec3::new(0.75, 0.75, 0.0)), ("1 1 1", Vec3::new(0.5, 0.5, 0.25))] {
        let mesh = mesh(CHECKS, third);
        let twist = 4.0 * (middle - Vec3::new(0.5, 0.5, 0.0));
        for corners in &mesh.triangles {
            let [at, Vec3 { x: u, y: v, .. }] = corners.iter().fold([Vec3::ZERO; 2], |[at, uv], &it| {
                [at + mesh.positions[it as usize] / 3.0, uv + mesh.uvs[it as usize].extend(0.0) / 3.0]
            });
            assert!(at.distance(Vec3::new(u, v, 0.0) + u * v * twist) < 2e-3, "{third}: {at}");
        }
    }
    assert!(mesh("", "1 1 1").triangles.len() > 100);
}

#[test]
fn a_triangle_beside_a_quad_keeps_the_coordinates_of_a_triangle() {
    let ply = PLY.replace("face 1", "face 2") + "3 0 1 3\n";
    let scene = with_ply(&format!("{CHECKS} {PLY_SHAPE}"), &ply).scene;
    let mesh = last_mesh(&scene);
    let uvs = |triangle: usize| mesh.triangles[triangle].map(|it| mesh.uvs[it as usize]);
    assert_eq!([uvs(1), uvs(2)], [[Vec2::ZERO, Vec2::ONE, Vec2::Y], [Vec2::ZERO, Vec2::X, Vec2::ONE]]);
}

/// The sign of the last instance's bitangent, against its normal cross its tangent, as the scene model defines it.
fn handedness(scene: &Scene) -> f64 {
    let (mesh, axes) = (last_mesh(scene), scene.instances.values().last().unwrap().world_from_object.matrix3);
    let [a, b, c] = mesh.triangles[0].map(|it| it as usize);
    let face = (mesh.positions[b] - mesh.positions[a]).cross(mesh.positions[c] - mesh.positions[a]);
    let side = mesh.normals.get(a).filter(|it| **it != Vec3::ZERO).map_or(1.0, |normal| normal.dot(face));
    let of_uvs = side * (mesh.uvs[b] - mesh.uvs[a]).perp_dot(mesh.uvs[c] - mesh.uvs[a]);
    let own = mesh.tangents.get(a).map(|it| it.w).filter(|&it| it != 0.0).unwrap_or(of_uvs);
    (f64::from(own) * axes.determinant()).signum()
}

#[test]
fn a_normal_maps_bitangent_is_always_the_normal_cross_the_tangent() {
    let material = r#"Material "diffuse" "string normalmap" "n.png""#;
    let attributes = [
        "",
        r#""point2 uv" [0 1 1 1 0 0]"#,
        r#""normal N" [0 0 -1 0 0 -1 0 0 -1]"#,
        r#""vector3 S" [1 0 0 1 0 0 1 0 0]"#,
    ];
    let shapes = attributes.map(|it| format!("{TRIANGLE} {it}"));
    for shape in shapes.iter().map(String::as_str).chain([PLY_SHAPE]) {
        for state in ["", "Scale -1 1 1", "ReverseOrientation"] {
            for text in [
                format!("{shape} {state} {shape}"),
                format!(
                    r#"ObjectBegin "a" {state} {shape} ObjectEnd ObjectInstance "a" Scale 1 -1 1 ObjectInstance "a""#
                ),
                format!(
                    r#"ObjectBegin "a" {state} {shape} {shape} ObjectEnd ObjectInstance "a" {state} ObjectInstance "a""#
                ),
            ] {
                assert_eq!(handedness(&with_ply(&format!("{material} {text}"), PLY).scene), 1.0, "{text}");
            }
        }
    }
    let mirrored = with_ply(&format!("{material} {}", shapes[1]), PLY).scene;
    assert_eq!(last_mesh(&mirrored).tangents, [glam::Vec4::new(1.0, 0.0, 0.0, 1.0); 3]);
    assert!(last_mesh(&with_ply(&format!("{material} {TRIANGLE}"), PLY).scene).tangents.is_empty());
}

#[test]
fn a_mirrored_ball_of_glass_is_inside_out_as_in_pbrt() {
    let faces_out = |text: &str| {
        let scene = world(&format!(r#"{text} Shape "sphere""#)).scene;
        last_mesh(&scene).normals[0].dot(last_mesh(&scene).positions[0]) > 0.0
    };
    let texts = [r#"Material "dielectric""#, r#"Material "dielectric" Scale 1 -1 1"#, "Scale 1 -1 1"];
    assert_eq!(texts.map(faces_out), [true, false, true]);
}

#[test]
fn a_singular_transform_flattens_or_hides_what_it_places() {
    let slope = r#"Shape "trianglemesh" "point3 P" [0 0 1 1 0 2 0 1 3] "normal N" [-1 -2 1 -1 -2 1 -1 -2 1]"#;
    let flat = "Translate 0 0 5 Scale 2 1 0";
    for text in [
        format!("{flat} {slope}"),
        format!(r#"ObjectBegin "a" {slope} ObjectEnd {flat} ObjectInstance "a""#),
        format!(r#"ObjectBegin "a" {flat} {slope} {slope} ObjectEnd ObjectInstance "a""#),
    ] {
        let Import { scene, notes, .. } = world(&text);
        assert_eq!(corners(&scene), [[0.0, 0.0, 5.0], [2.0, 0.0, 5.0], [0.0, 1.0, 5.0]].map(DVec3::from), "{text}");
        assert_eq!((last_mesh(&scene).normals[0], notes), (Vec3::Z, vec![]));
    }
    let import = world(&format!(
        r#"AttributeBegin Transform [{}] AttributeEnd TransformBegin Rotate 0 0 0 0 Scale 0 0 0 {slope} LightSource "point" AttributeEnd
        Shape "sphere" "float radius" 0 {TRIANGLE}"#,
        "0 ".repeat(16)
    ));
    assert_eq!((import.scene.triangle_count(), import.scene.lights.count(), losses(&import)), (1, 1, vec![]));
}

#[test]
fn a_flaw_costs_only_its_own_element() {
    let square = r#"Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 1 1 0 0 1 0 nan 0 0] "integer indices""#;
    for (rest, triangles, is_loss) in [
        (r#"[0 1 2 0 2 3] "normal N" [0 0 1 -nan(ind) 0 0 0 0 1 0 0 inf 0 0 1]"#, 2, false),
        (r#"[0 1 2 0 2 3] "point2 uv" [0 0 1 0] "integer faceIndices" [0 0]"#, 2, false),
        ("[0 1 2 0 2 3 0]", 2, false),
        ("[0 1 2 0 2 4]", 1, true),
        ("[0 1 2 0 2 -1 0 2 5]", 1, true),
    ] {
        let import = world(&format!("{square} {rest}"));
        assert_eq!((import.scene.triangle_count(), !losses(&import).is_empty()), (triangles, is_loss), "{rest}");
        assert!(!import.notes.is_empty());
    }
    let patches =
        world(r#"Shape "bilinearmesh" "point3 P" [0 0 0 1 0 0 0 1 0 1 1 0] "integer indices" [0 1 2 9 0 1 2 3]"#);
    assert_eq!((patches.scene.triangle_count(), losses(&patches).len()), (2, 1));
}

/// A triangle's first corner, in metres of a map.
pub const FAR: DVec3 = DVec3::new(512_345.678, 5_412_345.321, 10.0);
pub const FAR_TRIANGLE: &str =
    r#"Shape "trianglemesh" "point3 P" [512345.678 5412345.321 10 512346 5412345 10 512346 5412346 10]"#;

#[test]
fn map_coordinates_keep_their_precision() {
    let ply = PLY.replace("float", "double").replace(
        "0 0 0\n1 0 0\n1 1 0\n0 1 0",
        "512345.678 5412345.321 10\n512347 5412345 10\n512347 5412347 10\n512345 5412347 10",
    );
    let moved = format!("Translate {} {} {} {TRIANGLE}", FAR.x, FAR.y, FAR.z);
    for shape in [FAR_TRIANGLE, PLY_SHAPE, &moved] {
        for text in [
            shape.into(),
            format!(r#"ObjectBegin "a" {shape} {} ObjectEnd ObjectInstance "a""#, shape.replace(&moved, TRIANGLE)),
        ] {
            assert!(corners(&with_ply(&text, &ply).scene)[0].abs_diff_eq(FAR, 1e-5), "{text}");
        }
    }
}

/// Files with a limit on triangles, which count how many are read.
pub struct Limited(pub MemoryFiles, pub u64, pub AtomicU32);

impl Source for Limited {
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.2.fetch_add(1, Relaxed);
        self.0.read(path)
    }

    fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.triangles = self.1;
        limits
    }
}

#[test]
fn the_limit_on_triangles_stops_the_import_where_it_is_passed() {
    let names = Vec::from_iter((0..100).map(|number| format!("{number}.ply")));
    let shapes = String::from_iter(names.iter().map(|it| format!("Shape \"plymesh\" \"string filename\" \"{it}\"\n")));
    // Tessellated, these patches would take 50 million triangles.
    let patches = format!(
        r#"Shape "bilinearmesh" "point3 P" [0 0 0 1 0 0 0 1 0 1 1 1] "integer indices" [{}]"#,
        "0 1 2 3 ".repeat(100_000)
    );
    for (text, limit, line, reads) in [
        (shapes.clone(), 5, 3, 4),
        (format!("ObjectBegin \"a\" {shapes} ObjectEnd ObjectInstance \"a\""), 5, 3, 4),
        ("Include \"part.pbrt\" ".repeat(100), 5, 1, 7),
        (patches, 1_000_000, 1, 1),
    ] {
        let files = names.iter().fold(MemoryFiles::default(), |files, name| files.with(name, PLY));
        let source =
            Limited(files.with("a.pbrt", format!("WorldBegin {text}")).with("part.pbrt", TRIANGLE), limit, 0.into());
        let error = ludus_io::import(&source, "a.pbrt".as_ref()).unwrap_err();
        let place = error.location().unwrap();
        assert!(
            error.code() == ErrorCode::Capacity && (place.line == Some(line) || place.source == "2.ply"),
            "{error}"
        );
        assert_eq!(source.2.into_inner(), reads);
    }
}
