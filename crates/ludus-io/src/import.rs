//! Choosing an importer, and what they all return.

use crate::formats::builtin;
use crate::images::{Convention, tiles};
use crate::report::{Locate, Report};
use crate::source::{Reading, read_named, unpack, unpacked_extension};
use crate::{Note, Source};
use ludus_core::{Error, ErrorCode, Location, Result};
use ludus_scene::{Filter, Flaws, Material, Mesh, MeshData, Scene};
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
    /// The part of the picture to render: its left, top, right and bottom edges, from 0 to 1. An edge lies before the
    /// pixel whose number is the ceiling of this share of the size, as in pbrt.
    pub crop: Option<[f32; 4]>,
    /// Whether the file has chosen how bright its picture is, so that no exposure is chosen for it.
    pub is_exposed: bool,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub scene: Scene,
    pub preferences: Preferences,
    pub notes: Vec<Note>,
}

/// Which of the states that a glTF file holds is read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Poses the animations at this time. Without it, the scene is at rest.
    pub seconds: Option<f64>,
    /// The one animation to pose, by its name or its number.
    pub animation: Option<String>,
    /// The name of a material variant.
    pub variant: Option<String>,
}

impl LoadOptions {
    pub(crate) fn check(&self, path: &Path) -> Result<()> {
        let (message, help) = if self.seconds.is_some_and(|it| !it.is_finite()) {
            ("the time is not finite", "give a number of seconds")
        } else if *self != Self::default() && !["gltf", "glb"].contains(&unpacked_extension(path).as_str()) {
            (
                "only a glTF file has animations and variants",
                "leave out the time, the animation and the variant; a World takes them from `ludus import`",
            )
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorCode::InvalidSettings, message, help).at(Location::file(path)))
    }
}

/// Imports a scene file by its extension, or makes `builtin:NAME`.
pub fn import(source: &dyn Source, path: &Path) -> Result<Import> {
    import_with(source, path, &LoadOptions::default())
}

pub fn import_with(source: &dyn Source, path: &Path, options: &LoadOptions) -> Result<Import> {
    options.check(path)?;
    if crate::definitions::is_named(path) {
        return crate::definitions::import(source, path);
    } else if let Some(name) = path.to_str().and_then(|text| text.strip_prefix("builtin:")) {
        return builtin::make(name);
    }
    let import = import_bytes(&Reading::new(source, path), path, read_named(source, path)?, options)?;
    Ok(tiles::with_missing_reported(import, path))
}

/// Whether a file's name is that of a format which can be a World's asset.
pub(crate) fn is_model(path: &Path) -> bool {
    ["pbrt", "gltf", "glb", "obj", "ply"].contains(&unpacked_extension(path).as_str())
}

pub(crate) fn import_bytes(reading: &Reading, path: &Path, bytes: Vec<u8>, options: &LoadOptions) -> Result<Import> {
    options.check(path)?;
    let folder = reading.folder();
    let bytes = unpack(path, bytes, &folder.limits())?;
    let imported = match unpacked_extension(path).as_str() {
        #[cfg(feature = "pbrt")]
        "pbrt" => crate::formats::pbrt::import(folder.with_convention(Convention::Pbrt), path, bytes),
        #[cfg(feature = "gltf")]
        "gltf" | "glb" => crate::formats::gltf::import(folder, path, &bytes, options),
        #[cfg(feature = "obj")]
        "obj" => crate::formats::obj::import(folder, path, &bytes),
        #[cfg(feature = "ply")]
        "ply" => crate::formats::ply::import(folder, path, &bytes),
        "json" => crate::formats::world::import(folder, path, &bytes),
        other => Err(Error::new(
            ErrorCode::Unsupported,
            format!("no importer reads \".{other}\" files"),
            "give a .pbrt, .gltf, .glb, .obj, .ply, .world.json or .material.json file, or builtin:cornell-box",
        )),
    };
    let checked = imported.and_then(|import| folder.limits().check_scene(&import.scene).map(|()| import));
    reading.conclude(checked).map_err(|error| error.at(Location::file(path)))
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

/// Takes the flaws out of a mesh, so that each costs only the element that has it, and reports them. The mesh then
/// passes [`MeshData::check`], and may have fewer triangles.
pub(crate) fn repair_mesh(data: &mut MeshData, report: &mut Report, place: &impl Locate) -> Result<()> {
    data.repair().map(|flaws| report_flaws(&flaws, report, place)).map_err(|error| error.at(place.locate()))
}

/// An importer that skips whole polygons, before it cuts them into triangles, reports them with this.
pub(crate) fn report_flaws(flaws: &Flaws, report: &mut Report, place: &impl Locate) {
    for (count, flaw) in
        [(flaws.bad_indices, "a vertex that is not there"), (flaws.bad_positions, "a position that is not finite")]
    {
        report.add(place, format!("a face is skipped: it uses {flaw}"), true, count);
    }
    for &(attribute, count) in &flaws.absent {
        report.add(place, format!("a {attribute} is not finite, and is left out"), false, count);
    }
}

/// The error of a file in which every face is skipped, so that nothing is left to show.
pub(crate) fn no_usable_face() -> Error {
    Error::malformed(
        "every face uses a vertex that is not there, or a position that is not finite",
        "check the file's indices and numbers, or export it again",
    )
}

/// Repairs a mesh, and reports the triangles that renderers will skip.
pub(crate) fn finish_mesh(mut data: MeshData, report: &mut Report, place: &impl Locate) -> Result<Arc<Mesh>> {
    repair_mesh(&mut data, report, place)?;
    let mesh = Mesh::new(data).map_err(|error| error.at(place.locate()))?;
    match mesh.zero_area_count() {
        0 => {}
        1 => report.note(place, "skipped 1 zero-area triangle"),
        count => report.note(place, format!("skipped {count} zero-area triangles")),
    }
    Ok(Arc::new(mesh))
}
