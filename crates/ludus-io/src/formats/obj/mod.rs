//! Wavefront OBJ, with MTL materials. Each object or group becomes one instance, with a slot for each material.

mod entry;
mod geometry;
mod libraries;
mod lists;
mod maps;
mod materials;
mod numbering;
mod reader;
mod scan;
mod smoothing;
mod statements;
mod surfaces;

use crate::formats::mesh_repair::{finish_mesh, no_usable_face, repair_mesh, report_missing_uvs};
use crate::report::Locate;
use crate::source::Folder;
use crate::source::text::{shown, text_bytes};
use crate::{Import, Preferences};
use geometry::Vertices;
use glam::DAffine3;
use libraries::Libraries;
use ludus_core::{Error, Location, Result};
use ludus_scene::{Instance, MeshData, SceneBuilder};
use materials::Materials;
use reader::Reader;
use smoothing::SmoothNormals;
use statements::Line;
use std::path::Path;

type Name = Vec<u8>;

pub fn import(folder: Folder, path: &Path, bytes: &[u8]) -> Result<Import> {
    let Reader { lists, group_names, mut parts, libraries, mut report, .. } =
        Reader::of(folder, path, &text_bytes(bytes))?;
    if lists.positions.is_empty() {
        return Err(Error::malformed(
            "the file has no vertices",
            "it may be empty, or not an OBJ file; export it again",
        ));
    } else if parts.is_empty() {
        report.loss(&Location::file(path), "the file has no faces, and points are not rendered");
    }
    lists.numbers.note().into_iter().for_each(|message| report.note(&Location::file(path), message));
    parts.sort_by_key(|part| part.group);
    let mut vertices = Vertices::new(lists, parts.iter().map(|part| &part.polygons));
    let mut parts = Vec::from_iter(
        parts
            .into_iter()
            .map(|mut part| (vertices.triangles(std::mem::take(&mut part.polygons), path, &mut report), part)),
    );
    if let Some((_, first)) = parts.first().filter(|_| parts.iter().all(|it| it.0.is_empty())) {
        return Err(no_usable_face().at(Line(path, first.line).locate()));
    }
    parts.retain(|(triangles, _)| !triangles.is_empty());
    let smooth = SmoothNormals::new(vertices.positions(), parts.iter().map(|it| &it.0));
    let used = Vec::from_iter(parts.iter().filter_map(|(_, part)| part.material.as_deref()));
    // Only a material from a library needs the model's size.
    let size = if used.is_empty() { 0.0 } else { vertices.size(parts.iter().map(|it| &it.0)) };
    let libraries = Libraries::read(folder.lenient(), path, &libraries, &used, &mut report);
    let mut materials = Materials::new(folder.lenient(), &libraries, size, vertices.has_colors());
    let mut scene = SceneBuilder::default();
    for group in parts.chunk_by_mut(|a, b| a.1.group == b.1.group) {
        let (mut merged, mut slots) = (MeshData::default(), Vec::new());
        for ((triangles, part), slot) in group.iter_mut().zip(0..) {
            let place = Line(path, part.line);
            let id = materials.get(part.material.as_deref(), &place, &mut scene, &mut report)?;
            let (material, mut mesh) = (&scene.materials[id], vertices.mesh(std::mem::take(triangles), &smooth));
            // A scan holds its colour twice, in its vertices and in its texture, and the two must not multiply.
            if surfaces::has_color_map(&material.surface) && !mesh.uvs.is_empty() {
                mesh.colors = Vec::new();
            }
            report_missing_uvs(material, &mesh, &mut report, &place);
            if material.needs_tangents() {
                repair_mesh(&mut mesh, &mut report, &place)?;
                mesh.generate_tangents(false);
            }
            merged.absorb(mesh, slot);
            slots.push(id);
        }
        let (name, place) = (shown(&group_names[group[0].1.group]), Line(path, group[0].1.line));
        let mesh = scene.add_named_mesh(&name, finish_mesh(merged, &mut report, &place)?, slots)?;
        let instance =
            Instance { name: name.into(), ..Instance::new(mesh, DAffine3::from_translation(vertices.origin)) };
        scene.add_instance(instance).map_err(|error| error.at(place.locate()))?;
    }
    Ok(Import { scene: scene.build(), preferences: Preferences::default(), notes: report.notes })
}
