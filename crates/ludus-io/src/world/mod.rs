//! The World document: a scene's arrangement as JSON, over assets that stay in their own files.
//!
//! [`document`] defines the format. [`describe`] turns an asset's own arrangement into entries, [`merge`] folds those
//! into a document that may hold edits, and [`load`] makes a scene of it.

mod describe;
mod document;
mod load;
mod merge;
mod names;
mod text;

use crate::source::{Folder, read_named, unpacked_extension};
use crate::{FileSystem, Import, Note, Source, whole_file};
use document::{Asset, World};
use ludus_scene::{Error, ErrorCode, Location, Result};
use std::path::Path;

pub(crate) fn import(source: &dyn Source, path: &Path, bytes: &[u8]) -> Result<Import> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    load::load(source, path, &text, &text::parse(path, &text)?)
}

/// Brings a scene file into the World at `path`, which is made if it is not there. Edits in the World are kept.
/// Returns the notes of the import and of the merge. If `check` refuses them, nothing is written.
pub fn update(scene_file: &Path, path: &Path, check: impl FnOnce(&[Note]) -> Result<()>) -> Result<Vec<Note>> {
    if !path.to_string_lossy().to_lowercase().ends_with(".world.json") {
        let error = Error::new(ErrorCode::Unsupported, "this is not a World's name", "end the name in .world.json");
        return Err(error.at(Location::file(path)));
    }
    whole_file::check(path)?;
    refuse_world_as_asset(scene_file).map_err(|error| error.at(Location::file(scene_file)))?;
    let mut world = World::default();
    if path.exists() {
        world = text::parse(path, &encoding_rs::UTF_8.decode(&read_named(&FileSystem, path)?).0)?;
    }
    let mut import = crate::import(&FileSystem, scene_file)?;
    let relative = relative_path(scene_file, path)?;
    let has_moved = |asset: &Asset| {
        let old = Folder::of(&FileSystem, path).locate(&asset.path);
        old.file_name() == scene_file.file_name() && !old.exists()
    };
    let known = world
        .assets
        .iter()
        .position(|asset| asset.path == relative)
        .or_else(|| world.assets.iter().position(has_moved));
    let asset = known.unwrap_or_else(|| {
        let file_name = relative.rsplit(['/', ':']).next().unwrap_or_default();
        let stem = file_name.split('.').find(|part| !part.is_empty()).unwrap_or("asset");
        let id = names::Unique::among(world.assets.iter().map(|asset| asset.id.clone())).take(stem);
        world.assets.push(Asset { id, path: relative.clone() });
        world.assets.len() - 1
    });
    let id = world.assets[asset].id.clone();
    if std::mem::replace(&mut world.assets[asset].path, relative.clone()) != relative {
        import.notes.push(Note::new(format!("the asset \"{id}\" has moved, and is now at \"{relative}\"")));
    }
    let (merged, notes) = merge::merge(&world, &id, &describe::describe(&id, &import));
    import.notes.extend(notes);
    check(&import.notes)?;
    whole_file::write(path, text::print(&merged).as_bytes())?;
    Ok(import.notes)
}

fn refuse_world_as_asset(path: &Path) -> Result<()> {
    if unpacked_extension(path) != "json" {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::Unsupported,
        "a World cannot be an asset of a World",
        "name the assets that it uses instead",
    ))
}

/// The way from a World's folder to a file, with forward slashes on every system.
fn relative_path(file: &Path, world: &Path) -> Result<String> {
    if let Some(builtin) = file.to_str().filter(|name| name.starts_with("builtin:")) {
        return Ok(builtin.into());
    }
    let real_folder = |path: &Path| {
        let folder = std::path::absolute(path).and_then(|path| path.parent().unwrap_or(&path).canonicalize());
        folder.map_err(|error| whole_file::unwritable(world, error))
    };
    let real = real_folder(file)?.join(file.file_name().unwrap_or_default());
    let relative = pathdiff::diff_paths(&real, real_folder(world)?).unwrap_or(real);
    relative.to_str().map(|text| text.replace('\\', "/")).ok_or_else(|| {
        Error::new(ErrorCode::Unsupported, "the path is not Unicode", "rename the file").at(Location::file(file))
    })
}
