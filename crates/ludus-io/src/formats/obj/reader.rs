//! Following the statements of an OBJ file in order, into lists of vertices and of each part's faces.

use super::lists::{ABSENT, Corners, Faces, Lists, Polygons};
use super::scan::{Kind, Run, Scan, pieces, scan};
use super::statements::{Line, Statement, ZBRUSH_COLORS};
use super::{Name, libraries};
use crate::formats::pieces::for_each_in_order;
use crate::report::{Locate, Report};
use crate::source::Folder;
use crate::source::text::{shown, words};
use ludus_core::{Location, Result};
use std::collections::HashMap;
use std::path::Path;

/// The faces of one group that have one material. Without a name, they have the default.
pub struct Part {
    pub group: usize,
    pub material: Option<Name>,
    /// Of the first face.
    pub line: u32,
    pub polygons: Polygons,
}

#[derive(Default)]
pub struct Reader {
    pub lists: Lists,
    pub group_names: Vec<Name>,
    group_numbers: HashMap<Name, usize>,
    pub parts: Vec<Part>,
    part_numbers: HashMap<(usize, Option<Name>), usize>,
    group: Name,
    material: Option<Name>,
    /// That of the group and the material, once a face has looked it up.
    part: Option<usize>,
    smoothing: u32,
    /// Each file's name, and where it is named.
    pub libraries: Vec<(Name, Location)>,
    pub report: Report,
    /// The lines of the pieces so far.
    line_count: u32,
    /// The line of the latest statement, if that lacked a number.
    short_line: Option<u32>,
}

impl Reader {
    pub fn of(folder: Folder, path: &Path, text: &[u8]) -> Result<Self> {
        let mut reader = Self { group: "default".into(), ..Self::default() };
        for_each_in_order(pieces(text), |piece| scan(path, piece), |scan| reader.add_piece(folder, path, scan))?;
        if let Some(line) = reader.short_line.filter(|_| !matches!(text.last(), Some(b'\n' | b'\r'))) {
            reader.report.loss(&Line(path, line), "the file ends in the middle of a line, so it may be cut short");
        }
        Ok(reader)
    }

    fn add_piece(&mut self, folder: Folder, path: &Path, scan: Scan) -> Result<()> {
        fn take<'a, T>(rest: &mut &'a [T], count: u32) -> &'a [T] {
            rest.split_off(..count as usize).expect("a scan has numbers for each of its plain lines")
        }
        let (mut positions, mut colors, mut uvs, mut normals) =
            (&*scan.positions, &*scan.colors, &*scan.uvs, &*scan.normals);
        let mut first_corner = 0;
        for run in scan.runs {
            self.short_line = None;
            match run {
                Run::Other(mut statement) => {
                    statement.line = statement.line.saturating_add(self.line_count);
                    self.short_line = (!self.read(folder, &statement)?).then_some(statement.line);
                }
                Run::Plain { kind, first_line, count } => match kind {
                    Kind::Position => self.lists.add_positions(take(&mut positions, count), &[]),
                    Kind::ColoredPosition => {
                        self.lists.add_positions(take(&mut positions, count), take(&mut colors, count))
                    }
                    Kind::Uv => self.lists.uvs.extend(take(&mut uvs, count)),
                    Kind::Normal => self.lists.normals.extend(take(&mut normals, count)),
                    Kind::Face(size) => {
                        let first_line = first_line.saturating_add(self.line_count);
                        let faces = Faces { size, count, smoothing: self.smoothing, first_line };
                        let places = first_corner..first_corner + faces.corner_count();
                        first_corner = places.end;
                        let (corners, lists) = self.add_faces(folder, path, faces)?;
                        corners.extend(&scan.corners, places, lists.resolver());
                    }
                },
            }
        }
        self.line_count = self.line_count.saturating_add(scan.line_count);
        Ok(())
    }

    /// Returns whether the statement had all the numbers that it needs.
    fn read(&mut self, folder: Folder, statement: &Statement) -> Result<bool> {
        let (keyword, rest) = statement.parts();
        let is_whole = match keyword {
            b"v" | b"V" => self.lists.add_position(rest),
            b"vt" | b"VT" => self.lists.add_uv(rest),
            b"vn" | b"VN" => self.lists.add_normal(rest),
            b"f" | b"F" | b"fo" => return self.add_face(folder, statement),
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
        let faces = Faces { size: size as u32, count: 1, smoothing: self.smoothing, first_line: statement.line };
        let (corners, lists) = self.add_faces(folder, statement.file, faces)?;
        words(statement.rest()).for_each(|word| corners.push(lists.corner(word), ABSENT));
        Ok(true)
    }

    /// Returns the list to which the caller adds their corners, and the vertices that those refer to.
    fn add_faces(&mut self, folder: Folder, path: &Path, faces: Faces) -> Result<(&mut Corners, &Lists)> {
        let each = u64::from(faces.size - 2);
        if folder.draw_triangles(each * u64::from(faces.count)).is_err() {
            // The error names the face that passes the limit.
            for line in (0..faces.count).map(|number| Line(path, faces.first_line.saturating_add(number))) {
                folder.draw_triangles(each).map_err(|error| error.at(line.locate()))?;
            }
        }
        let part = *self.part.get_or_insert_with(|| {
            let group = *self.group_numbers.entry(self.group.clone()).or_insert_with(|| {
                self.group_names.push(self.group.clone());
                self.group_names.len() - 1
            });
            *self.part_numbers.entry((group, self.material.clone())).or_insert_with(|| {
                let (material, polygons) = (self.material.clone(), Polygons::default());
                self.parts.push(Part { group, material, line: faces.first_line, polygons });
                self.parts.len() - 1
            })
        });
        let polygons = &mut self.parts[part].polygons;
        polygons.faces.push(faces);
        Ok((&mut polygons.corners, &self.lists))
    }
}
