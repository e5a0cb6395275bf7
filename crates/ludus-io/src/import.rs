//! Choosing an importer, and what they all return.

use crate::report::{Locate, Report};
use crate::source::{Folder, read_named, unpack, unpacked_extension};
use crate::{Note, Source, builtin};
use ludus_scene::{Error, ErrorCode, Filter, Location, Material, Mesh, MeshData, Result, Scene};
use std::path::Path;
use std::sync::Arc;

/// How a file asks to be rendered. Most formats ask for nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preferences {
    pub size: Option<[u32; 2]>,
    pub samples: Option<u32>,
    pub depth: Option<u32>,
    pub filter: Option<Filter>,
    pub seed: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub scene: Scene,
    pub preferences: Preferences,
    pub notes: Vec<Note>,
}

/// Imports a scene file by its extension, or makes `builtin:NAME`.
pub fn import(source: &dyn Source, path: &Path) -> Result<Import> {
    if let Some(name) = path.to_str().and_then(|text| text.strip_prefix("builtin:")) {
        return builtin::make(name);
    }
    import_bytes(source, path, read_named(source, path)?)
}

pub(crate) fn import_bytes(source: &dyn Source, path: &Path, bytes: Vec<u8>) -> Result<Import> {
    let bytes = unpack(path, bytes)?;
    let folder = Folder::of(source, path);
    let imported = match unpacked_extension(path).as_str() {
        #[cfg(feature = "pbrt")]
        "pbrt" => crate::pbrt::import(folder, path, bytes),
        #[cfg(feature = "gltf")]
        "gltf" | "glb" => crate::gltf::import(folder, path, &bytes),
        #[cfg(feature = "obj")]
        "obj" => crate::obj::import(folder, path, &bytes),
        #[cfg(feature = "ply")]
        "ply" => crate::ply::import(folder, path, &bytes),
        "json" => crate::world::import(source, path, &bytes),
        other => Err(Error::new(
            ErrorCode::Unsupported,
            format!("no importer reads \".{other}\" files"),
            "give a .pbrt, .gltf, .glb, .obj, .ply or .world.json file, or builtin:cornell-box",
        )),
    };
    imported.map_err(|error| error.at(Location::file(path)))
}

/// Reports a material whose textures have no coordinates to follow on a mesh.
pub(crate) fn report_missing_uvs(material: &Material, mesh: &MeshData, report: &mut Report, place: &impl Locate) {
    if !mesh.triangles.is_empty() && material.maps().any(|map| mesh.uv_set(map.second_uvs).is_empty()) {
        report.loss(
            place,
            format!("a texture of \"{}\" shows as one colour: its mesh has no coordinates for it", material.name),
        );
    }
}

/// Checks a mesh, and reports the triangles that renderers will skip.
pub(crate) fn finish_mesh(data: MeshData, report: &mut Report, place: &impl Locate) -> Result<Arc<Mesh>> {
    let mesh = Mesh::new(data).map_err(|error| error.at(place.locate()))?;
    match mesh.zero_area_count() {
        0 => {}
        1 => report.note(place, "skipped 1 zero-area triangle"),
        count => report.note(place, format!("skipped {count} zero-area triangles")),
    }
    Ok(Arc::new(mesh))
}
