use crate::load;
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
    assert_eq!(load(&[("a.pbrt.gz", &scene), ("a.ply.gz", &gzip(&quad("ascii")))]).unwrap().scene.triangle_count(), 2);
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
