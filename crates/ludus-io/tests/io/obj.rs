use crate::{assert_purple, load, png};
use glam::{DVec3, Vec2, Vec3, Vec4};
use ludus_core::Result;
use ludus_io::Import;
use ludus_scene::{Bump, MeshData, Surface, Wrap};

pub const OBJ: &str = "# A roof and a wall
mtllib my parts/é.mtl
v 0 0 0
v 1 1 0
v 1 1 1
v 0 0 1
v 2 0 0
v 2 0 1
vt 0.25 0.25
vn 0 0 2
o Roof top
usemtl Material #25
s 1
f 1/1 4/1 3/1 2/1
f -5 -4 \\
  -1 -2
g wall
s off
usemtl glass
f 1/1/1 5/1/1 2/1/1 # a gable
usemtl lamp
f 4//1 6//1 3//1
";

pub const MTL: &str = "newmtl Material #25
Kd 0 0 0
map_Kd -s 2 4 1 -clamp on -blendu off red tiles.png
map_Bump -bm 0.5 normals.png
d 0.5
newmtl glass
illum 7
Ni 1.33
newmtl lamp
Kd 0.5 # grey
Ke 1 2 3
";

fn with(name: &str, obj: &str, mtl: &str) -> Result<Import> {
    let (tiles, normals) = (png(&[[255, 0, 0, 255]]), png(&[[128, 128, 255, 255]]));
    load(&[
        (name, obj.as_bytes()),
        ("my parts/é.mtl", mtl.as_bytes()),
        ("my parts/red tiles.png", &tiles),
        ("my parts/normals.png", &normals),
    ])
}

#[test]
fn groups_become_instances_with_a_slot_for_each_material() {
    let Import { scene, notes, .. } = with("a.obj", OBJ, MTL).unwrap();
    assert_eq!((notes, scene.triangle_count()), (vec![], 6));
    let [roof, wall] = Vec::from_iter(scene.instances.values())[..] else { panic!() };
    assert_eq!((roof.name.as_str(), scene.mesh_of(wall).slot_count()), ("Roof top", 2));
    let mesh = scene.mesh_of(roof).data();
    let ridge = mesh.positions.iter().position(|position| position.y == 1.0).unwrap();
    assert!(mesh.positions.len() == 8 && mesh.normals[ridge].abs_diff_eq(Vec3::Y, 1e-6));
    assert_eq!(
        (scene.mesh_of(wall).data().uvs[0], scene.mesh_of(wall).data().normals[0]),
        (Vec2::new(0.25, 0.75), Vec3::Z)
    );

    let [tiles, glass, lamp] = Vec::from_iter(scene.materials.values())[..] else { panic!() };
    let Surface::Diffuse { reflectance } = tiles.surface else { panic!() };
    let map = reflectance.map.unwrap();
    assert_eq!((reflectance.factor, map.wrap[0], tiles.opacity.unwrap().alpha.factor), (Vec3::ONE, Wrap::Clamp, 0.5));
    assert_eq!(map.image_from_uv.transform_point2(Vec2::new(0.25, 0.75)), Vec2::new(0.5, 0.0));
    assert!(matches!(
        (tiles.bump, &glass.surface),
        (Some(Bump::Normals { scale: 0.5, .. }), Surface::Dielectric { eta: 1.33, .. })
    ));
    assert_eq!(lamp.emission.radiance.factor, Vec3::new(1.0, 2.0, 3.0));
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let clean = with("a.obj", OBJ, MTL).unwrap().scene.digest();
    let variants: [fn(&str) -> String; 4] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace("parts/", "parts\\").replace('\n', " \t\n\n").trim_end().into(),
    ];
    for variant in variants {
        assert_eq!(with("A.OBJ", &variant(OBJ), &variant(MTL)).unwrap().scene.digest(), clean);
    }
}

#[test]
fn missing_and_broken_materials_are_purple() {
    assert_purple(&with("a.obj", &OBJ.replace("usemtl lamp", "usemtl gone"), MTL).unwrap(), "\"gone\"");
    assert_purple(&with("a.obj", OBJ, &MTL.replace("red tiles", "gone")).unwrap(), "gone.png");
    assert_purple(&with("a.obj", OBJ, &MTL.replace("1.33", "wet")).unwrap(), "\"wet\"");
    let without_file = load(&[("a.obj", OBJ.as_bytes())]).unwrap();
    assert!(without_file.scene.triangle_count() == 6 && without_file.notes[0].message.contains("é.mtl"));
}

/// The vertices of a unit square.
pub const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";

pub fn mesh(import: &Import) -> &MeshData {
    import.scene.meshes.values().next().unwrap().mesh.data()
}

fn plain(text: &str) -> Import {
    load(&[("a.obj", text.as_bytes())]).unwrap()
}

#[test]
fn a_bad_face_is_skipped_and_is_a_loss_if_it_had_an_area() {
    let clean = plain(&format!("{SQUARE}f 1 2 3")).scene.digest();
    for (lines, words, is_loss) in [
        ("\nf 1 2 7", "not there", true),
        ("\nf 1 2 -7", "not there", true),
        ("\nf 1 2 0", "not there", true),
        ("\nf 1 2 x", "not there", true),
        ("v 1 -nan(ind) 0\nf 1 2 3 5", "not finite", true),
        ("v 1 1 1.#INF # overflow\nf 1 2 5", "not finite", true),
        ("v 1e39 0 0\nf 1 2 5", "not finite", true),
        ("\nf 1 2", "fewer than 3", false),
        ("\nf", "fewer than 3", false),
        ("\nv 1 2", "lacks a number", false),
        ("\n// remark", "no OBJ statement", false),
        ("\n4 1 2", "no keyword", true),
    ] {
        let Import { scene, notes, .. } = plain(&format!("{SQUARE}f 1 2 3\n{lines}\n"));
        let [note] = &notes[..] else { panic!("{lines}: {notes:?}") };
        assert!(note.message.contains(words) && note.is_loss == is_loss, "{lines}: {note}");
        assert_eq!((note.location.as_ref().unwrap().line, scene.digest()), (Some(11), clean), "{lines}");
    }
    let unused = plain(&format!("{SQUARE}v nan 0 0\nv 1e30 0 0\nvn -1.#IND 0 0\nvt inf 0\nf 1 2 3"));
    assert_eq!((unused.scene.digest(), unused.notes), (clean, vec![]));
}

#[test]
fn a_file_that_is_cut_short_is_a_loss_and_one_with_no_usable_face_an_error() {
    for end in ["f 1 2", "v 0.5 1"] {
        let notes = plain(&format!("{SQUARE}f 1 2 3\n{end}")).notes;
        assert!(notes.iter().any(|note| note.is_loss && note.message.contains("cut short")), "{notes:?}");
    }
    let ply = crate::ply::text("vertex 1 x y z", "0 0 0\n3 0 1 2");
    for file in [("a.obj", &b"v 0 0 0\nf 1 2 3\n"[..]), ("a.ply", ply.as_bytes())] {
        assert!(load(&[file]).unwrap_err().message().contains("every face"));
    }
}

#[test]
fn a_normal_or_coordinate_that_cannot_be_used_is_absent() {
    let clean = plain(&format!("{SQUARE}s 1\nf 1 2 3")).scene.digest();
    for lines in ["vn nan 0 1\nf 1//1 2//1 3//1", "vt nan 0\nf 1/5 2/5 3/5", "f 1/9/1 2/9/2 3/9/3"] {
        let Import { scene, notes, .. } = plain(&format!("{SQUARE}s 1\n{lines}"));
        assert!(scene.digest() == clean && notes.len() == 1 && !notes[0].is_loss, "{lines}: {notes:?}");
    }
}

#[test]
fn faces_may_come_before_their_vertices_and_numbers_may_have_commas() {
    let clean = plain("v 0 0 0\nv 1.5 0 0\nv 0 1 0\nf 1 2 3").scene.digest();
    for text in ["f 1 2 3\nv 0 0 0\nv 1.5 0 0\nv 0 1 0", "v 0 0 0\nv\u{a0}1,5 0 0\nv 0 1 0 1\nf 1/ 2// +3\n\0"] {
        assert_eq!(plain(text).scene.digest(), clean, "{text}");
    }
}

#[test]
fn names_are_told_apart_by_their_bytes() {
    let model =
        [b"mtllib m.mtl\n", SQUARE.as_bytes(), b"g \xc4\nusemtl \xc4\nf 1 2 3\ng \xcc\nusemtl \xcc\nf 1 3 4"].concat();
    let scene = load(&[("a.obj", &model), ("m.mtl", b"newmtl \xc4\nKd 1 0 0\nnewmtl \xcc\nKd 0 0 1")]).unwrap().scene;
    let surfaces =
        scene.instances.values().flat_map(|it| scene.materials_of(it)).map(|id| scene.materials[id].surface.clone());
    assert_eq!(Vec::from_iter(surfaces), [Vec3::X, Vec3::Z].map(|it| Surface::Diffuse { reflectance: it.into() }));
}

#[test]
fn vertex_colours_are_fractions_or_bytes_or_zbrushs_comments() {
    let of = |color: &str| format!("v 0 0 0 {color}\nv 1 0 0 {color}\nv 0 1 0 {color}\n");
    for vertices in [of("1 0.737255 0"), of("255 188 0"), of("") + "#MRGB ffffbc00ffffbc00\n#MRGB 00ffbc00\n"] {
        let colors = mesh(&plain(&format!("{vertices}f 1 2 3"))).colors.clone();
        assert!(colors.len() == 3 && colors.iter().all(|it| it.abs_diff_eq(Vec4::new(1.0, 0.503, 0.0, 1.0), 1e-3)));
    }
    let one_too_bright = plain(&format!("{}v 1 1 0 9 1 1\nf 1 2 3", of("1 1 1")));
    assert_eq!(mesh(&one_too_bright).colors[0], Vec4::ONE);
}

#[test]
fn a_texture_replaces_the_vertex_colours_under_it() {
    let model =
        "mtllib m.mtl\nv 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\nusemtl b\nf 1 3 2";
    let files =
        [("a.obj", model.as_bytes()), ("m.mtl", b"newmtl a\nmap_Kd t.png\nnewmtl b"), ("t.png", &png(&[[9; 4]]))];
    let import = load(&files).unwrap();
    assert_eq!([0, 3].map(|it| mesh(&import).colors[it]), [Vec4::ONE, Vec4::new(1.0, 0.0, 0.0, 1.0)]);
    assert_eq!(
        import.scene.materials.values().last().unwrap().surface,
        Surface::Diffuse { reflectance: Vec3::ONE.into() }
    );
}

#[test]
fn a_scan_whose_library_is_missing_shows_its_vertex_colours() {
    let model = "mtllib m.mtl\nv 0 0 0 0 1 0\nv 1 0 0 0 1 0\nv 0 1 0 0 1 0\nusemtl a\nf 1 2 3";
    let import = load(&[("a.obj", model.as_bytes())]).unwrap();
    assert_eq!(
        import.scene.materials.values().last().unwrap().surface,
        Surface::Diffuse { reflectance: Vec3::ONE.into() }
    );
    assert!(mesh(&import).colors[0] == Vec4::new(0.0, 1.0, 0.0, 1.0) && import.notes.iter().any(|it| it.is_loss));
}

#[test]
fn a_library_is_found_in_quotes_and_by_the_models_own_name() {
    for (line, file) in [("mtllib \"my lib.mtl\"", "my lib.mtl"), ("mtllib old.mtl", "a.mtl"), ("", "A.obj.mtl")] {
        let model = format!("{line}\n{SQUARE}usemtl \"red\"\nf 1 2 3");
        let Import { scene, notes, .. } =
            load(&[("a.obj", model.as_bytes()), (file, b"NewMtl red\nKd 1 0 0")]).unwrap();
        assert_eq!(scene.materials.values().next().unwrap().surface, Surface::Diffuse { reflectance: Vec3::X.into() });
        assert!(notes.iter().all(|note| !note.is_loss), "{notes:?}");
    }
    for line in ["usemtl", "usemtl (null)", "mtllib", "mtllib unused.mtl"] {
        assert!(plain(&format!("{SQUARE}{line}\nf 1 2 3")).notes.iter().all(|note| !note.is_loss), "{line}");
    }
}

#[test]
fn map_coordinates_keep_their_precision_in_a_world_too() {
    let corners =
        [[512345.001, 5412346.002, 310.0], [512346.001, 5412346.002, 310.0], [512345.001, 5412347.003, 310.0]];
    let lines = |start: &str| corners.map(|[x, y, z]| format!("{start}{x} {y} {z}\n")).concat();
    let obj = lines("v ") + "v 0 0 0\nf 1 2 3";
    let ply = crate::ply::text("vertex 3 x y z", &(lines("") + "3 0 1 2"));
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a.obj", obj), ("a.ply", ply)] {
        let (file, world) = (folder.path().join(name), folder.path().join(format!("{name}.world.json")));
        std::fs::write(&file, text).unwrap();
        ludus_io::formats::world::update((&ludus_io::FileSystem, &file, &Default::default()), &world, |_| Ok(()))
            .unwrap();
        let entries =
            ludus_io::formats::world::parse(&world, &std::fs::read_to_string(&world).unwrap()).unwrap().objects;
        assert_eq!(
            ludus_io::formats::world::transform(&entries[0]).translation,
            DVec3::ZERO,
            "it places the file's own numbers"
        );
        for path in [file, world] {
            let import = ludus_io::import(&ludus_io::FileSystem, &path).unwrap();
            let placed = import.scene.instances.values().next().unwrap().world_from_object;
            for (own, corner) in mesh(&import).positions.iter().zip(corners) {
                assert!(placed.transform_point3(own.as_dvec3()).distance(DVec3::from(corner)) < 1e-6, "{path:?}");
            }
        }
    }
}
