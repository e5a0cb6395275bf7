use crate::obj::mesh;
use crate::{load, png};
use ludus_io::Import;
use std::io::Write;

const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.5]];

/// A quad whose corners are all the sRGB colour (255, 188, 0).
fn quad(format: &str) -> Vec<u8> {
    let header = format!(
        "ply\nformat {format} 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\nproperty uchar red\n\
        property uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar uint vertex_indices\nend_header\n"
    );
    if format == "ascii" {
        return (header + &CORNERS.map(|[x, y, z]| format!("{x} {y} {z} 255 188 0\n")).concat() + "4 0 1 2 3\n").into();
    }
    let word = if format == "binary_big_endian" { u32::to_be_bytes } else { u32::to_le_bytes };
    let vertices = CORNERS.map(|corner| [corner.map(|x| word(x.to_bits())).as_flattened(), &[255, 188, 0]].concat());
    [header.as_bytes(), &vertices.concat(), &[4], [0, 1, 2, 3].map(word).as_flattened()].concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_encoding_gives_the_same_coloured_quad() {
    let text = quad("ascii");
    let scene = load(&[("a.ply", &text)]).unwrap().scene;
    let mesh = scene.meshes.values().next().unwrap().mesh.data();
    assert!(
        mesh.triangles == [[0, 1, 2], [0, 2, 3]]
            && mesh.colors[3].abs_diff_eq(glam::Vec4::new(1.0, 0.503, 0.0, 1.0), 1e-3)
    );
    let windows = format!("\u{feff}{}", String::from_utf8_lossy(&text).replace('\n', "\r\n"));
    for (name, bytes) in [
        ("a.ply", quad("binary_little_endian")),
        ("A.PLY", quad("binary_big_endian")),
        ("a.ply.GZ", gzip(&text)),
        ("a.ply", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("a.ply", windows.into_bytes()),
    ] {
        assert_eq!(load(&[(name, &bytes)]).unwrap().scene.digest(), scene.digest());
    }
}

#[test]
fn a_gzipped_pbrt_scene_reads_gzipped_meshes() {
    let scene = gzip(br#"WorldBegin Shape "plymesh" "string filename" "a.ply.gz""#);
    let bounds = load(&[("a.pbrt.gz", &scene), ("a.ply.gz", &gzip(&quad("ascii")))]).unwrap().scene.bounds().unwrap();
    assert_eq!(bounds.max, glam::DVec3::new(1.0, 1.0, 0.5));
    assert!(load(&[("a.pbrt.gz", &scene[..20])]).unwrap_err().message().contains("decompress"));
}

#[test]
fn faces_may_carry_the_colours_and_the_texture_coordinates() {
    let text = crate::pbrt::PLY
        .replace(
            "end_header",
            "property list uchar float texcoord\nproperty uchar r\nproperty uchar g\nproperty uchar b\nend_header",
        )
        .replace("4 0 1 2 3", "4 0 1 2 3 8 0 0 1 0 1 1 0.5 0.75 0 255 0");
    let scene = load(&[("a.ply", text.as_bytes())]).unwrap().scene;
    let mesh = scene.meshes.values().next().unwrap().mesh.data();
    assert_eq!((mesh.uvs[5].to_array(), mesh.colors[5].to_array()), ([0.5, 0.25], [0.0, 1.0, 0.0, 1.0]));
}

/// A text file with one face. `vertices` is such as `vertex 3 x y z`, whose properties are floats.
pub fn text(vertices: &str, body: &str) -> String {
    let words = Vec::from_iter(vertices.split(' '));
    let properties = String::from_iter(words[2..].iter().map(|name| format!("property float {name}\n")));
    let faces = "element face 1\nproperty list uchar int vertex_indices";
    format!("ply\nformat ascii 1.0\nelement vertex {}\n{properties}{faces}\nend_header\n{body}\n", words[1])
}

#[test]
fn colours_may_be_packed_or_be_bytes_in_a_wider_type() {
    let wide = "ushort red\nproperty ushort green\nproperty ushort blue";
    for (properties, color) in [
        ("uint rgba", "4294949888"),
        ("float rgb", "2.3485493212778784e-38"),
        (wide, "255 188 0"),
        (wide, "65535 48316 0"),
    ] {
        let file = text("vertex 3 x y z own", &format!("0 0 0 {color}\n1 0 0 {color}\n0 1 0 {color}\n3 0 1 2"));
        let scene = load(&[("a.ply", file.replace("float own", properties).as_bytes())]).unwrap().scene;
        let found = scene.meshes.values().next().unwrap().mesh.data().colors[0];
        assert!(found.abs_diff_eq(glam::Vec4::new(1.0, 0.503, 0.0, 1.0), 1e-3), "{properties}: {found}");
    }
}

fn square() -> String {
    text("vertex 4 x y z", "0 0 0\n0.5 0 0\n1 1 0\n0 1 0\n4 0 1 2 3")
}

fn import(text: impl AsRef<[u8]>) -> Import {
    load(&[("a.ply", text.as_ref()), ("red.png", &png(&[[255, 0, 0, 255]])), ("a 2.png", &png(&[[9; 4]]))]).unwrap()
}

#[test]
fn any_spelling_layout_or_comment_reads_the_same() {
    let clean = import(square()).scene.digest();
    for (old, new) in [
        ("0.5 0 0", ".5 0. +0e0"),
        ("0.5 0 0", "\t0,5   0 0  { a remark }"),
        ("4 0 1 2 3", "4.0 0 1.0 2 3\n\n\x1a"),
        ("\n", "\r"),
        ("\n", " \r\n\r\n"),
        ("0 0\n", "0\n0 "),
        ("end_header\n", "comment\nobj_info end_header\nMade by hand\nend_header\n# vertices\n"),
        ("float", "float32"),
    ] {
        let Import { scene, notes, .. } = import(square().replace(old, new));
        assert!(scene.digest() == clean && notes.iter().all(|note| !note.is_loss), "{new:?}: {notes:?}");
    }
    assert_eq!(import([b"ply\ncomment caf\xe9", &square().as_bytes()[3..]].concat()).scene.digest(), clean);
    let extra = text("vertex 4 x quality y z", "0 nan 0 0\n0.5 -1.#IND 0 0\n1 ? 1 0\n0 inf 1 0\n4 0 1 2 3");
    assert_eq!(import(extra).scene.digest(), clean);
}

#[test]
fn binary_data_may_begin_like_a_line_ending() {
    let first = f32::from_le_bytes([b'\n', 0, 0, 0x3f]);
    for ending in ["\n", "\r\n", "\r"] {
        let header = text("vertex 3 x y z", "").trim_end().replace("ascii", "binary_little_endian") + "\n";
        let vertices = [first, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
        let face = [0, 1, 2].map(i32::to_le_bytes);
        let bytes =
            [header.replace('\n', ending).as_bytes(), vertices.as_flattened(), &[3], face.as_flattened()].concat();
        assert_eq!(mesh(&import(bytes)).positions[0].x, first);
    }
}

#[test]
fn strips_keep_their_winding_across_restarts_and_joins() {
    let strips = square().replace("face", "tristrips").replace("4 0 1 2 3", "11 0 1 3 2 -1 0 1 3 3 -1 2");
    let import = import(strips);
    assert!(mesh(&import).triangles == [[0, 1, 3], [3, 1, 2], [0, 1, 3]] && import.notes.is_empty());
}

#[test]
fn each_face_chooses_its_texture_which_replaces_its_colours() {
    let faces = "3 0 1 2 6 0 0 1 0 1 1 1\n3 0 2 3 6 0 0 1 1 0 1 0\n3 0 1 3 0 -1";
    let file =
        text("vertex 4 x y z r g b", &format!("0 0 0 0 0 255\n1 0 0 0 0 255\n1 1 0 0 0 255\n0 1 0 0 0 255\n{faces}"))
            .replace("face 1", "face 3")
            .replace("1.0\n", "1.0\ncomment TextureFile red.png\ncomment texturefile <this> 2.png\n")
            .replace("end_header", "property list uchar float texcoord\nproperty int texnumber\nend_header");
    let import = import(file);
    let texel = |material: &ludus_scene::Material| {
        let ludus_scene::Surface::Diffuse { reflectance } = material.surface else { panic!() };
        reflectance.map.map(|map| import.scene.textures[map.texture].texels().bytes()[0])
    };
    assert_eq!(Vec::from_iter(import.scene.materials.values().map(texel)), [Some(255), Some(9), None]);
    assert_eq!((&mesh(&import).slots[..], &import.notes[..]), (&[1, 0, 2][..], &[][..]));
    assert_eq!([0, 6].map(|it| mesh(&import).colors[it].to_array()), [[1.0; 4], [0.0, 0.0, 1.0, 1.0]]);
}

#[test]
fn a_flaw_costs_only_its_face_or_its_attribute() {
    let body = "0 0 0 0 0 1\n1 0 0 nan 0 1\n0 1 0 0 0 1\nnan 0 0 nan 0 0\n3 0 1 2\n4 0 1 2 3\n3 0 1 9\n3 0 1 -1\n2 0 1";
    let import = import(text("vertex 4 x y z nx ny nz", body).replace("face 1", "face 5"));
    assert_eq!((&mesh(&import).triangles[..], mesh(&import).normals[1]), (&[[0, 1, 2]][..], glam::Vec3::ZERO));
    let notes = Vec::from_iter(import.notes.iter().map(|note| (note.is_loss, note.count)));
    assert_eq!(notes, [(false, 1), (true, 2), (true, 1), (false, 1)], "{:?}", import.notes);
}

#[test]
fn only_a_file_that_ends_early_is_said_to_be_cut_short() {
    let (text, binary) = (square(), quad("binary_big_endian"));
    for cut in [&text.as_bytes()[..40], &text.as_bytes()[..text.len() - 3], &binary[..binary.len() - 1]] {
        assert!(load(&[("a.ply", cut)]).unwrap_err().help().contains("cut short"));
    }
    for (old, new, line) in
        [("0.5", "half", 11), ("0.5 0 0", "0.5 0", 11), ("float y", "real y", 5), ("end_header\n", "", 9)]
    {
        let error = load(&[("a.ply", text.replace(old, new).as_bytes())]).unwrap_err();
        assert!(!error.to_string().contains("cut short") && error.location().unwrap().line == Some(line), "{error}");
    }
    assert!(import(text + "3 0 1 2").notes[0].is_loss);
}
