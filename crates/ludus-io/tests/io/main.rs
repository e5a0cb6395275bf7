mod definitions;
mod files;
mod gltf;
mod gltf_extensions;
mod gltf_materials;
mod gltf_nodes;
mod gltf_rigs;
mod images;
mod mtl;
mod mutations;
mod obj;
mod pbrt;
mod pbrt_film;
mod pbrt_lights;
mod pbrt_materials;
mod pbrt_shapes;
mod ply;
mod reading_ahead;
mod textures;
mod whole_files;
mod world;

use ludus_core::Result;
use ludus_io::{Import, MemoryFiles};

/// Imports the first of these files.
fn load(files: &[(&str, &[u8])]) -> Result<Import> {
    let source = files.iter().fold(MemoryFiles::default(), |source, (name, bytes)| source.with(name, *bytes));
    ludus_io::import(&source, files[0].0.as_ref())
}

/// A PNG of one row.
fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.as_flattened().into()).unwrap();
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Checks that the import has one loss, which holds `words`, and a purple material.
#[track_caller]
fn assert_purple(import: &Import, words: &str) {
    let losses: Vec<_> = import.notes.iter().filter(|note| note.is_loss).collect();
    assert!(
        losses.len() == 1 && losses[0].message.contains(words) && losses[0].message.contains("purple"),
        "{losses:?}"
    );
    let purple = ludus_scene::Surface::Diffuse { reflectance: glam::Vec3::new(0.8, 0.0, 0.8).into() };
    assert!(import.scene.materials.values().any(|material| material.surface == purple));
}
