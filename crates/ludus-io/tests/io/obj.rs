use crate::{assert_purple, load, png};
use glam::{Vec2, Vec3};
use ludus_io::Import;
use ludus_scene::{Relief, Result, Surface, Wrap};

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
        (tiles.relief, &glass.surface),
        (Some(Relief::Normals { scale: 0.5, .. }), Surface::Dielectric { eta: 1.33, .. })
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

#[test]
fn bad_input_names_its_line() {
    for (line, words) in [
        ("f 1 2 7", "vertex 7"),
        ("f 1 2 -7", "vertex -7"),
        ("f 1 2 0", "vertex 0"),
        ("f 1 2", "2 corners"),
        ("f 1/2 2 3", "coordinate 2"),
        ("v 1 nan 0", "nan"),
        ("v 1 2", "2 numbers"),
    ] {
        let error = with("a.obj", &format!("{OBJ}{line}"), MTL).unwrap_err();
        assert!(error.message().contains(words) && error.location().unwrap().line == Some(23), "{error}");
    }
}
