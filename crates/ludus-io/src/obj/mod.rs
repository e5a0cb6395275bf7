//! Wavefront OBJ, with MTL materials. Each object or group becomes one instance, with a slot for each material.

mod geometry;
mod materials;
mod statements;

use crate::import::{finish_mesh, report_missing_uvs};
use crate::report::{Locate, Report};
use crate::source::Folder;
use crate::{Import, Preferences};
use geometry::{Faces, Lists};
use glam::{DAffine3, Vec3};
use ludus_scene::{Error, Instance, Location, MeshData, Result, SceneBuilder};
use materials::Libraries;
use statements::{Statement, statements};
use std::collections::HashMap;
use std::path::Path;

/// The faces of one group that have one material. Without a name, they have the default.
struct Part {
    material: Option<String>,
    /// The first face.
    place: Location,
    faces: Faces,
}

#[derive(Default)]
struct Reader {
    lists: Lists,
    groups: Vec<(String, Vec<Part>)>,
    group_numbers: HashMap<String, usize>,
    group: String,
    material: Option<String>,
    smoothing: u32,
    /// Each file's name, and where it is named.
    libraries: Vec<(String, Location)>,
    report: Report,
}

pub fn import(folder: Folder, path: &Path, bytes: &[u8]) -> Result<Import> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut reader = Reader { group: "default".into(), ..Reader::default() };
    statements(path, &text).try_for_each(|statement| reader.read(&statement))?;
    let Reader { lists, groups, libraries, mut report, .. } = reader;
    if lists.positions.is_empty() {
        return Err(Error::malformed(
            "the file has no vertices",
            "it may be empty, or not an OBJ file; export it again",
        ));
    }
    if groups.is_empty() {
        report.loss(&Location::file(path), "the file has no faces, and points are not rendered");
    }
    let [min, max] =
        [Vec3::min, Vec3::max].map(|pick| lists.positions.iter().copied().reduce(pick).unwrap_or_default());
    let mut libraries = Libraries::read(folder, &libraries, min.distance(max), lists.has_colors(), &mut report);
    let smooth = lists.smooth_normals(groups.iter().flat_map(|(_, parts)| parts).map(|part| &part.faces));
    let mut scene = SceneBuilder::default();
    for (name, parts) in &groups {
        let (mut merged, mut materials) = (MeshData::default(), Vec::new());
        for (part, slot) in parts.iter().zip(0..) {
            let material = libraries.material(part.material.as_deref(), &part.place, &mut scene, &mut report)?;
            let mut mesh = lists.mesh(&part.faces, &smooth);
            report_missing_uvs(&scene.materials[material], &mesh, &mut report, &part.place);
            if scene.materials[material].relief.is_some() {
                mesh.generate_tangents(false);
            }
            merged.append(&mesh, slot);
            materials.push(material);
        }
        let mesh = scene.add_named_mesh(name, finish_mesh(merged, &mut report, &parts[0].place)?, materials)?;
        let instance = Instance { name: name.clone(), ..Instance::new(mesh, DAffine3::IDENTITY) };
        scene.add_instance(instance).map_err(|error| error.at(parts[0].place.clone()))?;
    }
    Ok(Import { scene: scene.build(), preferences: Preferences::default(), notes: report.notes })
}

impl Reader {
    fn read(&mut self, statement: &Statement) -> Result<()> {
        let rest = statement.rest();
        match statement.keyword() {
            "v" => self.lists.add_position(statement)?,
            "vt" => self.lists.add_uv(statement)?,
            "vn" => self.lists.add_normal(statement)?,
            "f" => self.add_face(statement)?,
            "o" | "g" => self.group = if rest.is_empty() { "default" } else { rest }.into(),
            "s" => self.smoothing = rest.parse().unwrap_or(u32::from(rest == "on")),
            "usemtl" => self.material = Some(rest.into()),
            "mtllib" => {
                // A name may hold spaces, so several are told apart by their extensions.
                let words: Vec<&str> = rest.split(' ').collect();
                let names = words.split_inclusive(|word| word.to_lowercase().ends_with(".mtl"));
                self.libraries.extend(names.map(|words| (words.join(" ").trim().into(), statement.locate())));
            }
            "l" | "p" => self.report.loss(statement, "points and lines are not rendered"),
            "curv" | "curv2" | "surf" => self.report.loss(statement, "free-form curves and surfaces are not rendered"),
            keyword if keyword.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
                self.report.note(statement, format!("the statement \"{keyword}\" is not read"));
            }
            _ => {
                return Err(statement
                    .error("this line is no OBJ statement", "begin a comment with #, or export the file again"));
            }
        }
        Ok(())
    }

    fn add_face(&mut self, statement: &Statement) -> Result<()> {
        if !self.group_numbers.contains_key(&self.group) {
            self.group_numbers.insert(self.group.clone(), self.groups.len());
            self.groups.push((self.group.clone(), Vec::new()));
        }
        let parts = &mut self.groups[self.group_numbers[&self.group]].1;
        let slot = parts.iter().rposition(|part| part.material == self.material).unwrap_or_else(|| {
            parts.push(Part { material: self.material.clone(), place: statement.locate(), faces: Faces::default() });
            parts.len() - 1
        });
        self.lists.add_face(statement, self.smoothing, &mut parts[slot].faces)
    }
}
