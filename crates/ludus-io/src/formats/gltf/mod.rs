//! glTF 2.0, as `.gltf` or `.glb`.
//!
//! The `gltf` crate's types describe the JSON. Its readers assume a valid file, so indices and byte ranges are checked
//! here instead, where an error can name its line.

mod accessors;
mod animation;
mod attributes;
mod cameras;
mod claims;
mod deformation;
mod document;
mod images;
mod instancing;
mod lights;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod principled;
mod rig;
mod textures;
mod tree;
mod variants;

use crate::formats::placing::Placer;
use crate::report::Report;
use crate::source::{Folder, ReadAhead};
use crate::{Import, LoadOptions, Preferences};
use document::Document;
use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::{MaterialId, MeshId, Opacity, SceneBuilder, Texture, TextureId};
use std::collections::HashMap;
use std::path::Path;

const SUPPORTED_EXTENSIONS: [&str; 22] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// An extension is named for its subject. These are the subjects that change the picture; the others are taken for
/// metadata, behaviour, or another encoding of what the file also holds plainly.
const VISIBLE_SUBJECTS: [&str; 14] = [
    "atmosphere",
    "background",
    "edge_visibility",
    "environment",
    "fog",
    "_light",
    "node_transform",
    "outline",
    "sky",
    "splat",
    "technique",
    "tonemapping",
    "video",
    "voxel",
];

/// By index, where `None` is the default material. Each has its opacity, even while nothing needs it.
type MaterialIds = HashMap<Option<usize>, (MaterialId, Option<Opacity>)>;

struct Importer<'a> {
    document: &'a Document<'a>,
    scene: SceneBuilder,
    report: Report,
    /// By image, and by whether it is sRGB.
    textures: HashMap<(usize, bool), TextureId>,
    images: ReadAhead<'a, (usize, bool), Result<Result<Texture>>>,
    materials: MaterialIds,
    /// The meshes that no node deforms, by index.
    meshes: HashMap<usize, MeshId>,
    /// Read when a morph target is first used.
    morph_targets: Option<deformation::Targets>,
    placer: Placer,
    variant: Option<usize>,
}

pub fn import(folder: Folder, path: &Path, bytes: &[u8], options: &LoadOptions) -> Result<Import> {
    let aside = folder.reading.aside();
    let mut document = Document::parse(folder, path, bytes)?;
    let (mut pose, mut report) = (tree::rest_pose(&document), Report::default());
    let moved = animation::play(&mut pose, &document, options, &mut report)?;
    claims::check(&document, &pose)?;
    let variant = variants::choose(&document, options.variant.as_deref(), &mut report)?;
    let mut importer = Importer { report, ..Importer::new(&document, variant) };
    importer.check_extensions()?;
    let (tree, can_move, mut placed) = (tree::resolve(&document, pose, &moved)?, rig::can_move(&document), Vec::new());
    if variant.is_none() {
        importer.expect_images();
    }
    importer.add_nodes(&tree, |node| placed.extend(can_move.then_some(node)))?;
    // The braces move the importer, so that its remaining fields let go of the document here.
    let Importer { mut scene, report, materials, meshes, morph_targets, .. } = { importer };
    if can_move {
        document.folder = folder.within(&aside);
        let spare = Importer { morph_targets, ..Importer::new(&document, variant) };
        scene = rig::add(rig::Imported { scene, materials, meshes, tree, placed }, spare);
    }
    Ok(Import { scene: scene.build(), preferences: Preferences::default(), notes: report.notes })
}

impl<'a> Importer<'a> {
    fn new(document: &'a Document<'a>, variant: Option<usize>) -> Self {
        let (scene, report, textures, images, materials, meshes, morph_targets, placer) = Default::default();
        Self { document, scene, report, textures, images, materials, meshes, morph_targets, placer, variant }
    }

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
            let is_loss = VISIBLE_SUBJECTS.iter().any(|subject| name.contains(subject));
            let message = format!("the optional extension {name} is not read");
            self.report.add(&self.document.at("extensionsUsed"), message, is_loss, 1);
        }
        Ok(())
    }
}
