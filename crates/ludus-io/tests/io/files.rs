//! Finding the files that a scene names, those outside its folder, and the budget of triangles.

use crate::obj::SQUARE;
use crate::{assert_purple, load, png};
use ludus_core::{ErrorCode, Result};
use ludus_io::{FileSystem, GuardedFiles, Import, Limits, MemoryFiles, Source};
use std::path::Path;

fn model(library: &str) -> Vec<u8> {
    format!("mtllib {library}\n{SQUARE}usemtl m\nf 1/1 2/2 3/3").into()
}

fn library(texture: &str) -> Vec<u8> {
    format!("newmtl m\nmap_Kd {texture}").into()
}

/// Its name begins with a dot, as that of a user's project may.
fn on_disk(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix(".project").tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

/// Imports the first file from memory and from a disk.
fn from_both(files: &[(&str, &[u8])]) -> [Result<Import>; 2] {
    let folder = on_disk(files);
    [load(files), ludus_io::import(&FileSystem, &folder.path().join(files[0].0))]
}

fn first_texel(import: &Import) -> Option<u8> {
    import.scene.textures.values().next().map(|it| it.texels().bytes()[0])
}

#[test]
fn a_file_is_found_however_another_machine_names_it() {
    let (near, far) = (png(&[[1; 4]]), png(&[[2; 4]]));
    for (name, texel) in [
        ("MAPS\\É Wall.PNG", 2),
        ("\"maps/é wall.png\"", 2),
        ("C:\\work\\Maps\\é wall.png", 2),
        ("/home/someone/maps/é wall.png", 2),
        ("file:///D:/maps/%C3%A9%20wall.png", 2),
        ("\\\\server\\other\\é wall.png", 1),
    ] {
        let pbrt = format!(
            "WorldBegin Texture \"t\" \"spectrum\" \"imagemap\" \"string filename\" {name:?} Material \"diffuse\" \"texture reflectance\" \"t\" Shape \"sphere\""
        );
        let world =
            serde_json::json!({"format": "ludus-world", "version": 1, "materials": [{"id": "m", "color_image": name}]});
        for scene in
            [("s/a.obj", model("m.mtl")), ("s/a.pbrt", pbrt.into()), ("s/a.world.json", world.to_string().into())]
        {
            let files = [
                (scene.0, &scene.1[..]),
                ("s/m.mtl", &library(name)),
                ("s/é wall.png", &near),
                ("s/maps/é wall.png", &far),
            ];
            for import in from_both(&files).map(Result::unwrap) {
                assert_eq!(first_texel(&import), Some(texel), "{name} in {}: {:?}", scene.0, import.notes);
                let is_noted = import.notes.iter().any(|note| note.message.contains("though it is named"));
                assert_eq!(is_noted, !name.starts_with('"'));
            }
        }
    }
}

#[test]
fn two_files_that_differ_only_in_case_are_ambiguous() {
    let (first, second) = (png(&[[1; 4]]), png(&[[2; 4]]));
    let named =
        |name| load(&[("a.obj", &model("m.mtl")), ("m.mtl", &library(name)), ("T.png", &first), ("t.png", &second)]);
    assert_purple(&named("t.PNG").unwrap(), "\"T.png\" or \"t.png\"");
    assert_eq!(["T.png", "C:\\t.png"].map(|name| first_texel(&named(name).unwrap())), [Some(1), Some(2)]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_bytes_of_a_name_are_its_path() {
    use std::os::unix::ffi::OsStrExt;
    let folder = on_disk(&[("a.obj", &model("m.mtl")), ("m.mtl", b"newmtl m\nmap_Kd caf\xe9.png")]);
    std::fs::write(folder.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9.png")), png(&[[7; 4]])).unwrap();
    assert_eq!(first_texel(&ludus_io::import(&FileSystem, &folder.path().join("a.obj")).unwrap()), Some(7));
}

#[test]
fn confinement_holds_in_any_case() {
    let files =
        [("s/a.obj", &model("m.mtl")[..]), ("s/m.mtl", &library("../MAPS/T.png")), ("maps/t.png", &png(&[[1; 4]]))];
    let (folder, mut guarded) = (on_disk(&files), GuardedFiles::default());
    assert_eq!(first_texel(&ludus_io::import(&guarded, &folder.path().join("s/a.obj")).unwrap()), Some(1));
    guarded.root = Some(folder.path().join("s"));
    assert_purple(&ludus_io::import(&guarded, &folder.path().join("s/a.obj")).unwrap(), "lies outside");
}

#[test]
fn a_file_outside_is_listed_and_never_quoted() {
    let ply = crate::ply::text("vertex 1 x y z", "SECRET 0 0");
    let world = br#"{"format": "ludus-world", "version": 1, "assets": [{"id": "a", "path": "../x.ply"}]}"#;
    for files in [
        [("s/a.obj", &model("../x")[..]), ("x", b"newmtl m\nSECRET 1\nmap_SECRET 2\nbump SECRET.png")],
        [("s/a.obj", &model("../X")), ("x", b"newmtl m\nKd SECRET")],
        [("s/a.pbrt", b"WorldBegin Include \"../x\""), ("x", b"SECRET")],
        [("s/a.pbrt", b"WorldBegin Shape \"plymesh\" \"string filename\" \"../x\""), ("x", ply.as_bytes())],
        [
            ("s/a.pbrt", b"WorldBegin LightSource \"infinite\" \"string filename\" \"../x\""),
            ("x", b"#?\nFORMAT=SECRET\n\n"),
        ],
        [("s/a.world.json", world), ("x.ply", ply.as_bytes())],
    ] {
        for outcome in from_both(&files) {
            let all = format!("{outcome:?}");
            assert!(!all.contains("SECRET") && all.contains("not quoted"), "{all}");
            if let Ok(Import { notes, .. }) = outcome {
                let listed = Vec::from_iter(notes.iter().flat_map(|note| &note.outside_files));
                assert!(listed.len() == 1 && listed[0].ends_with("../x") && notes.iter().any(|note| note.is_loss));
            }
        }
    }
}

#[test]
fn a_hidden_file_is_read_only_inside_the_folder_or_as_a_worlds_own() {
    let (image, world) =
        (png(&[[1; 4]]), br#"{"format": "ludus-world", "version": 1, "assets": [{"id": "a", "path": "../.m/a.obj"}]}"#);
    for (name, is_read) in
        [(".maps/t.png", true), ("../maps/t.png", true), ("../.maps/t.png", false), ("../maps/.t.png", false)]
    {
        let place = name.strip_prefix("../").map_or(format!("s/{name}"), String::from);
        for import in from_both(&[("s/a.obj", &model("m.mtl")), ("s/m.mtl", &library(name)), (&place, &image)]) {
            assert_eq!(first_texel(&import.unwrap()).is_some(), is_read, "{name}");
        }
    }
    let files = [
        ("s/a.world.json", &world[..]),
        (".m/a.obj", &model("m.mtl")),
        (".m/m.mtl", &library("t.png")),
        (".m/t.png", &image),
    ];
    for import in from_both(&files).map(Result::unwrap) {
        assert_eq!((first_texel(&import), import.notes.len(), import.notes[0].outside_files.len()), (Some(1), 1, 3));
    }
    #[cfg(unix)]
    {
        let folder = on_disk(&[("s/a.obj", &model("m.mtl")), ("s/m.mtl", &library("t.png")), (".keys/key", &image)]);
        std::os::unix::fs::symlink("../.keys/key", folder.path().join("s/t.png")).unwrap();
        assert_purple(&ludus_io::import(&FileSystem, &folder.path().join("s/a.obj")).unwrap(), "hidden");
    }
}

/// A source as a program may write it, which cannot list its folders.
pub struct Limited(pub MemoryFiles, pub &'static str, pub u64);

impl Source for Limited {
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.0.read(path)
    }

    fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.set(self.1, self.2).unwrap();
        limits
    }
}

#[test]
fn triangles_are_refused_as_soon_as_they_pass_the_limit() {
    let ply = crate::ply::text("vertex 0 x y z", "5 0 1 2 3 4\nnot read").replace("face 1", "face 2");
    let files = MemoryFiles::default()
        .with("a.obj", format!("{SQUARE}f 1 2 3 4\nf 1 2 3\nf 1 2 3"))
        .with("a.ply", ply.clone())
        .with("claim.ply", ply.replace("face 2", "face 3"));
    for (name, line) in [("a.obj", Some(10)), ("a.ply", Some(10)), ("claim.ply", None)] {
        let error = ludus_io::import(&Limited(files.clone(), "triangles", 2), name.as_ref()).unwrap_err();
        assert_eq!((error.code(), error.location().unwrap().line), (ErrorCode::Capacity, line), "{error}");
    }
    assert!(ludus_io::import(&Limited(files, "triangles", 4), "a.obj".as_ref()).is_ok());
}
