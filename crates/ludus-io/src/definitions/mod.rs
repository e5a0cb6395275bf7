//! Material definitions and their instances, which `docs/materials.md` explains.
//!
//! A [`Definition`] is read with its parameters, and given values. `lowering` then makes it a scene's material: what is
//! constant is folded, and what varies over a surface becomes that material's program.

mod closures;
mod definition;
mod expression;
mod lowering;
mod node;
mod preview;
mod value;

pub use crate::source::MATERIAL_ENDING as ENDING;
pub use definition::{BUILT_IN, Definition, Files, IMPORTED_COLOR, Parameter, ParameterType};
pub(crate) use lowering::lower;
pub(crate) use node::Node;
pub use preview::preview;

use crate::source::{Reading, is_material};
use crate::{Import, Source};
use ludus_core::Result;
use ludus_scene::{Material, MaterialId, SceneBuilder};
use std::path::Path;

pub fn is_named(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    is_material(path) || BUILT_IN.iter().any(|it| it.0 == name)
}

/// Adds the material of a definition's file, of an instance's, or of `builtin:NAME`. A failure may leave parts behind.
pub fn add(source: &dyn Source, path: &Path, scene: &mut SceneBuilder) -> Result<MaterialId> {
    add_in(&Reading::new(source, path), source, path, scene)
}

fn add_in(reading: &Reading, source: &dyn Source, path: &Path, scene: &mut SceneBuilder) -> Result<MaterialId> {
    let (folder, mut files) = (reading.folder().of_users_choices(), Files::default());
    let definition = Definition::read_in(folder, source, path, &mut files)?;
    let material = lower(folder, &definition, None, &mut files, scene)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    scene.add_material(Material { name: name.trim_end_matches(ENDING).into(), ..material })
}

/// As a scene, a material's file is its preview.
pub(crate) fn import(source: &dyn Source, path: &Path) -> Result<Import> {
    let (mut scene, reading) = (SceneBuilder::default(), Reading::new(source, path));
    let material = add_in(&reading, source, path, &mut scene)?;
    let preferences = crate::Preferences { size: Some([512, 512]), samples: Some(128), ..Default::default() };
    reading.conclude(Ok(Import { scene: preview(&scene.build(), material)?, preferences, notes: Vec::new() }))
}
