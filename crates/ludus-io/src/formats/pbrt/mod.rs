//! The pbrt-v4 scene format.
//!
//! A name may be used before it is defined, so there are two passes. [`directives`] follows the graphics state and
//! lists what the file describes; the other modules then turn each entry into part of a scene.

mod ahead;
mod blending;
mod directives;
mod dressing;
mod film;
mod images;
mod lexer;
mod lights;
mod materials;
mod options;
mod params;
mod patches;
mod placement;
mod power;
mod sensor;
mod shapes;
mod sky;
mod spectrum;
mod tangents;
mod textures;
mod transforms;

use crate::Import;
use crate::report::Report;
use crate::source::Folder;
use directives::Description;
use ludus_core::Result;
use ludus_scene::SceneBuilder;
use std::path::Path;

/// The state of the second pass.
struct Importer<'a> {
    folder: Folder<'a>,
    description: &'a Description,
    scene: SceneBuilder,
    report: Report,
    /// When the shutter opens and closes.
    shutter: [f64; 2],
    ahead: ahead::Files,
    images: images::Cache,
    textures: textures::Cache,
    materials: materials::Cache,
    dressed: dressing::Cache,
    meshes: placement::Cache,
}

pub fn import(folder: Folder, path: &Path, bytes: Vec<u8>) -> Result<Import> {
    let mut report = Report::default();
    let description = &directives::describe(folder, path, bytes, &mut report)?;
    let (scene, ahead, images, textures, materials, dressed, meshes) = Default::default();
    let mut importer = Importer {
        folder,
        description,
        scene,
        report,
        shutter: [0.0, 1.0],
        ahead,
        images,
        textures,
        materials,
        dressed,
        meshes,
    };
    let preferences = importer.read_options()?;
    importer.expect_files();
    importer.add_materials()?;
    importer.add_lights()?;
    importer.add_geometry()?;
    let mut notes = importer.report.notes;
    notes.sort_by_cached_key(|note| note.location.as_ref().map(|place| (place.source.clone(), place.line)));
    Ok(Import { scene: importer.scene.build(), preferences, notes })
}
