//! Telling the kind of a file from its name.

use std::path::Path;

/// The endings of the images that are read. The first three hold light, and the rest are made for screens.
pub const ENDINGS: [&str; 12] =
    ["exr", "hdr", "pfm", "png", "jpg", "jpeg", "webp", "ktx2", "tga", "bmp", "tif", "tiff"];

/// The ending of a material definition, or of an instance of one.
pub const MATERIAL_ENDING: &str = ".material.json";

/// The extension in lower case, without its dot.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extension, or the one before `.gz`.
pub(crate) fn unpacked_extension(path: &Path) -> String {
    if extension(path) == "gz" { extension(&path.with_extension("")) } else { extension(path) }
}

/// Whether a file's name is that of a format which can be a World's asset.
pub(crate) fn is_model(path: &Path) -> bool {
    ["pbrt", "gltf", "glb", "obj", "ply"].contains(&unpacked_extension(path).as_str())
}

pub(crate) fn is_material(path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(MATERIAL_ENDING)
}
