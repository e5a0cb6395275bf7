//! Files that are read on several threads.

use crate::pbrt::PLY;
use crate::pbrt_shapes::Limited;
use crate::png;
use ludus_io::{FileSystem, MemoryFiles, Source};
use ludus_scene::Texels;

#[test]
fn a_pbrt_scene_reads_each_file_once_and_keeps_their_order() {
    let (mut files, mut text) = (MemoryFiles::default(), String::from("WorldBegin\n"));
    text += r#"Texture "unused" "spectrum" "imagemap" "string filename" "unused.png" "#;
    for number in 0..150_u8 {
        // Some files lie outside the scene's folder, and some are named in another letter case.
        let folder = if number % 50 == 7 { "../" } else { "" };
        let name = format!("{folder}{}{number}", if number % 50 == 9 { "A" } else { "a" });
        text += &format!(
            r#"Texture "{number}" "spectrum" "imagemap" "string filename" "{name}.png"
            Material "diffuse" "texture reflectance" "{number}" Shape "plymesh" "string filename" "{name}.ply" "#
        );
        let ply = PLY.replace("0 0 0\n", &format!("-{number} 0 0\n")) + "1 2 3\n";
        files = files.with(format!("in/{folder}a{number}.png"), png(&[[number, 0, 0, 255]]));
        files = files.with(format!("in/{folder}a{number}.ply"), ply);
    }
    let files = files.with("in/a.pbrt", text);
    let import = ludus_io::import(&files, "in/a.pbrt".as_ref()).unwrap();
    assert_eq!((import.scene.textures.count(), import.scene.meshes.count()), (150, 150));
    for ((texture, model), number) in import.scene.textures.values().zip(import.scene.meshes.values()).zip(0..) {
        assert!(matches!(texture.texels(), Texels::Srgb8(texels) if texels[0][0] == number));
        assert_eq!(model.mesh.bounds().unwrap()[0].x, -f32::from(number));
    }
    let unread = import.notes.iter().find(|it| it.message.contains("more lines")).unwrap();
    assert_eq!((unread.count, unread.location.as_ref().unwrap().source.as_str()), (150, "in/a0.ply"));
    assert_eq!(import.notes.iter().filter(|it| it.message.contains("another letter case")).count(), 6);
    assert_eq!(import.notes.last().unwrap().outside_files.len(), 6);

    // This source lists no folders, so it needs the meshes under the names that the scene gives.
    let source =
        Limited(files.with("in/A9.ply", PLY).with("in/A59.ply", PLY).with("in/A109.ply", PLY), u64::MAX, 0.into());
    ludus_io::import(&source, "in/a.pbrt".as_ref()).unwrap();
    assert_eq!(source.2.into_inner(), 1 + 2 * 150);
}

#[test]
fn a_large_file_is_read_whole() {
    let (file, bytes) = (tempfile::NamedTempFile::new().unwrap(), Vec::from_iter(0..251).repeat(36_000));
    std::fs::write(&file, &bytes).unwrap();
    assert!(FileSystem.read(file.path()).unwrap() == bytes);
}
