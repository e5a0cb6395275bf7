//! Wavefront OBJ, with MTL materials. Each object or group becomes one instance, with a slot for each material.

mod entry;
mod geometry;
mod libraries;
mod lists;
mod maps;
mod materials;
mod statements;
mod surfaces;

use crate::formats::mesh_repair::{finish_mesh, no_usable_face, repair_mesh, report_missing_uvs};
use crate::report::{Locate, Report};
use crate::source::Folder;
use crate::source::text::{shown, text_bytes, words};
use crate::{Import, Preferences};
use geometry::Vertices;
use glam::DAffine3;
use libraries::Libraries;
use lists::{Face, Lists, Polygons};
use ludus_core::{Error, Location, Result};
use ludus_scene::{Instance, MeshData, SceneBuilder};
use materials::Materials;
use statements::{Line, Statement, ZBRUSH_COLORS, statements};
use std::collections::HashMap;
use std::path::Path;

type Name = Vec<u8>;

/// The faces of one group that have one material. Without a name, they have the default.
struct Part {
    group: usize,
    material: Option<Name>,
    /// Of the first face.
    line: u32,
    polygons: Polygons,
}

#[derive(Default)]
struct Reader {
    lists: Lists,
    group_names: Vec<Name>,
    group_numbers: HashMap<Name, usize>,
    parts: Vec<Part>,
    part_numbers: HashMap<(usize, Option<Name>), usize>,
    group: Name,
    material: Option<Name>,
    /// That of the group and the material, once a face has looked it up.
    part: Option<usize>,
    smoothing: u32,
    /// Each file's name, and where it is named.
    libraries: Vec<(Name, Location)>,
    report: Report,
}

pub fn import(folder: Folder, path: &Path, bytes: &[u8]) -> Result<Import> {
    let mut reader = Reader { group: "default".into(), ..Reader::default() };
    let (text, mut short_last_line) = (text_bytes(bytes), None);
    for statement in statements(path, &text) {
        short_last_line = (!reader.read(folder, &statement)?).then_some(statement.line);
    }
    if let Some(line) = short_last_line.filter(|_| !matches!(text.last(), Some(b'\n' | b'\r'))) {
        reader.report.loss(&Line(path, line), "the file ends in the middle of a line, so it may be cut short");
    }
    let Reader { lists, group_names, mut parts, libraries, mut report, .. } = reader;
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
    let (smooth, size) =
        (vertices.smooth_normals(parts.iter().map(|it| &it.0)), vertices.size(parts.iter().map(|it| &it.0)));

    let used = Vec::from_iter(parts.iter().filter_map(|(_, part)| part.material.as_deref()));
    let libraries = Libraries::read(folder.lenient(), path, &libraries, &used, &mut report);
    let mut materials = Materials::new(folder.lenient(), &libraries, size, vertices.has_colors());
    let mut scene = SceneBuilder::default();
    for group in parts.chunk_by(|a, b| a.1.group == b.1.group) {
        let (mut merged, mut slots) = (MeshData::default(), Vec::new());
        for ((triangles, part), slot) in group.iter().zip(0..) {
            let place = Line(path, part.line);
            let id = materials.get(part.material.as_deref(), &place, &mut scene, &mut report)?;
            let (material, mut mesh) = (&scene.materials[id], vertices.mesh(triangles, &smooth));
            // A scan holds its colour twice, in its vertices and in its texture, and the two must not multiply.
            if surfaces::has_color_map(&material.surface) && !mesh.uvs.is_empty() {
                mesh.colors = Vec::new();
            }
            report_missing_uvs(material, &mesh, &mut report, &place);
            if material.needs_tangents() {
                repair_mesh(&mut mesh, &mut report, &place)?;
                mesh.generate_tangents(false);
            }
            merged.append(&mesh, slot);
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

impl Reader {
    /// Returns whether the statement had all the numbers that it needs.
    fn read(&mut self, folder: Folder, statement: &Statement) -> Result<bool> {
        let (keyword, rest) = statement.parts();
        let is_whole = match keyword {
            b"v" | b"V" => self.lists.add_position(rest),
            b"vt" | b"VT" => self.lists.add_uv(rest),
            b"vn" | b"VN" => self.lists.add_normal(rest),
            b"f" | b"F" | b"fo" => {
                return self.add_face(folder, statement).map_err(|error| error.at(statement.locate()));
            }
            _ => {
                self.read_other(statement);
                true
            }
        };
        if !is_whole {
            self.report.note(statement, format!("a \"{}\" line lacks a number, and is left out", shown(keyword)));
        }
        Ok(is_whole)
    }

    fn read_other(&mut self, statement: &Statement) {
        let (keyword, rest) = statement.parts();
        match &keyword.to_ascii_lowercase()[..] {
            _ if keyword == ZBRUSH_COLORS => self.lists.add_zbrush_colors(rest),
            b"o" | b"g" => (self.group, self.part) = (if rest.is_empty() { b"default" } else { rest }.into(), None),
            b"s" => self.smoothing = shown(rest).parse().unwrap_or(u32::from(rest.eq_ignore_ascii_case(b"on"))),
            b"usemtl" => (self.material, self.part) = (Some(rest.into()), None),
            b"mtllib" => self.libraries.extend(libraries::names(rest).into_iter().map(|it| (it, statement.locate()))),
            b"l" | b"p" | b"usemap" | b"call" if rest.is_empty() || rest == b"off" => {}
            b"l" | b"p" => self.report.loss(statement, "points and lines are not rendered"),
            b"curv" | b"curv2" | b"surf" => {
                self.report.loss(statement, "free-form curves and surfaces are not rendered")
            }
            b"usemap" | b"call" => {
                self.report.loss(statement, format!("the statement \"{}\" is not read", shown(keyword)))
            }
            [b'0'..=b'9' | b'-', ..] if words(rest).chain([keyword]).all(|it| it.iter().any(u8::is_ascii_digit)) => {
                self.report.loss(statement, "a line of numbers has no keyword, and is not read");
            }
            word if word.len() <= 16 && word.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_') => {
                self.report.note(statement, format!("the statement \"{}\" is not read", shown(keyword)));
            }
            _ => self.report.note(statement, "a line is no OBJ statement, and is not read"),
        }
    }

    fn add_face(&mut self, folder: Folder, statement: &Statement) -> Result<bool> {
        let size = words(statement.rest()).count();
        if size < 3 {
            self.report.note(statement, "a face of fewer than 3 corners is skipped");
            return Ok(false);
        }
        folder.draw_triangles(size as u64 - 2)?;
        let part = *self.part.get_or_insert_with(|| {
            let group = *self.group_numbers.entry(self.group.clone()).or_insert_with(|| {
                self.group_names.push(self.group.clone());
                self.group_names.len() - 1
            });
            *self.part_numbers.entry((group, self.material.clone())).or_insert_with(|| {
                let (material, polygons) = (self.material.clone(), Polygons::default());
                self.parts.push(Part { group, material, line: statement.line, polygons });
                self.parts.len() - 1
            })
        });
        let Polygons { faces, corners } = &mut self.parts[part].polygons;
        faces.push(Face { size: size as u32, smoothing: self.smoothing, line: statement.line });
        corners.extend(words(statement.rest()).map(|word| self.lists.corner(word)));
        Ok(true)
    }
}
