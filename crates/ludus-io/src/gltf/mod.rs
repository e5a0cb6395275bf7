//! glTF 2.0, as `.gltf` or `.glb`.
//!
//! The `gltf` crate's types describe the JSON. Its readers assume a valid file, so indices and byte ranges are checked
//! here instead, where an error can name its line.

mod accessors;
mod document;
mod materials;
mod meshes;
mod nodes;
mod textures;

use crate::report::Report;
use crate::source::Folder;
use crate::{Import, Preferences};
use document::Document;
use ludus_scene::{Error, ErrorCode, MaterialId, MeshId, Opacity, Result, SceneBuilder, TextureId};
use std::collections::HashMap;
use std::path::Path;

const SUPPORTED_EXTENSIONS: [&str; 9] = [
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

struct Importer<'a> {
    document: &'a Document<'a>,
    scene: SceneBuilder,
    report: Report,
    /// By image, and by whether it is sRGB.
    textures: HashMap<(usize, bool), TextureId>,
    /// By index, where `None` is the default material. Each has its opacity, even while nothing needs it.
    materials: HashMap<Option<usize>, (MaterialId, Option<Opacity>)>,
    /// The meshes that no node deforms, by index.
    meshes: HashMap<usize, MeshId>,
}

pub fn import(folder: Folder, path: &Path, bytes: &[u8]) -> Result<Import> {
    let document = &Document::parse(folder, path, bytes)?;
    let (scene, report, textures, materials, meshes) = Default::default();
    let mut importer = Importer { document, scene, report, textures, materials, meshes };
    importer.check_extensions()?;
    importer.add_nodes()?;
    Ok(Import { scene: importer.scene.build(), preferences: Preferences::default(), notes: importer.report.notes })
}

impl Importer<'_> {
    fn check_extensions(&mut self) -> Result<()> {
        let (root, unsupported) =
            (&self.document.root, |name: &&String| !SUPPORTED_EXTENSIONS.contains(&name.as_str()));
        if let Some(name) = root.extensions_required.iter().find(unsupported) {
            let message = format!("the file requires the extension {name}, which is not supported");
            let error = Error::new(ErrorCode::Unsupported, message, "export the model again without it");
            return Err(self.document.at("extensionsRequired").blame(error));
        }
        // A material's extensions are reported where they are used, as losses.
        for name in root.extensions_used.iter().filter(unsupported).filter(|name| !name.contains("_materials_")) {
            self.report.note(&self.document.at("extensionsUsed"), format!("the optional extension {name} is not read"));
        }
        if !root.animations.is_empty() {
            self.report.note(&self.document.at("animations"), "animations are not played: the scene is at rest");
        }
        Ok(())
    }
}
