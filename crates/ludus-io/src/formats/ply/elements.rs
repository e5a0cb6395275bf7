//! The vertices, faces and strips of a PLY file, as the file lists them.

use super::header::{CUT_SHORT, Element, Format, Header, Type};
use super::layout::{COLOR, Layout, NO_VERTEX, NORMAL, PACKED_COLOR, POSITION, Record, TEXTURE, UV, index};
use super::values::{Fault, Values};
use crate::formats::vertex_colors::white_of;
use crate::source::Folder;
use crate::source::text::shown;
use glam::{DVec3, Vec2, Vec3, Vec4};
use ludus_core::{Error, Location, Result};
use ludus_math::color::linear_from_srgb;
use std::ops::Range;
use std::path::Path;

#[derive(Default)]
pub struct Elements {
    /// Whether the positions are `f32` in the file. They are then in `positions`, and otherwise in `wide_positions`.
    pub is_single: bool,
    pub positions: Vec<Vec3>,
    pub wide_positions: Vec<DVec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<Vec4>,
    /// Each is a number of corners, and how many faces in a row have it.
    pub sizes: Vec<(u32, usize)>,
    pub face_count: usize,
    pub corners: Vec<u32>,
    /// The last three may stop before the last face.
    pub corner_uvs: Vec<Vec2>,
    pub face_colors: Vec<Vec4>,
    pub face_textures: Vec<u32>,
    pub triangle_count: u64,
}

/// Values whose records can mostly be read on all threads.
pub trait Bulk<'v>: Values<'v> {
    /// Adds some of an element's first records, and returns how many. It stops before anything that would be an error.
    fn add_many(&mut self, folder: Folder, element: &Element, elements: &mut Elements) -> u64;
}

/// The Point Cloud Library keeps a colour's bytes in one integer, or in the bits of a float.
pub fn unpack_color(number: f64, r#type: Type) -> Vec4 {
    let bits = if r#type == Type::F32 { (number as f32).to_bits() } else { number as i64 as u32 };
    let [_, red, green, blue] = bits.to_be_bytes().map(f32::from);
    Vec4::new(red, green, blue, 1.0)
}

/// Turns colours as the file has them into linear ones.
fn decode_colors(colors: &mut [Vec4], r#type: Type) {
    let white = match r#type {
        Type::F32 | Type::F64 => white_of(colors.iter().flat_map(|color| color.truncate().to_array())),
        // Scans that were converted from LAS often have bytes in this type.
        Type::U16 if colors.iter().any(|color| color.max_element() > 255.0) => 65535.0,
        _ => 255.0,
    };
    let bytes: [f32; 256] = std::array::from_fn(|byte| linear_from_srgb(byte as f32 / white));
    let decode = |it: f32| if f32::from(it as u8) == it { bytes[it as usize] } else { linear_from_srgb(it / white) };
    colors.iter_mut().for_each(|color| *color = color.truncate().map(decode).extend(1.0));
}

impl Elements {
    pub fn read<'v>(folder: Folder, path: &Path, header: &Header, values: &mut impl Bulk<'v>) -> Result<Self> {
        let all = header.elements.iter().filter(|element| !element.properties.is_empty());
        let position = all.clone().rfind(|it| it.name == b"vertex").and_then(|it| Layout::of(it).type_of(POSITION));
        let mut elements =
            Self { is_single: position == Some(Type::F32) && header.format != Format::Text, ..Self::default() };
        for element in all {
            elements
                .add(folder, element, values)
                .map_err(|error| error.at(Location::new(path.display(), values.line(), None)))?;
        }
        Ok(elements)
    }

    fn add<'v>(&mut self, folder: Folder, element: &Element, values: &mut impl Bulk<'v>) -> Result<()> {
        let (layout, is_vertex, is_face) = (Layout::of(element), element.name == b"vertex", element.name == b"face");
        let (position, has_corners) = (layout.type_of(POSITION), layout.has_corners());
        if element.count > 0 && ((is_vertex && position.is_none()) || (is_face && !has_corners)) {
            let lack = if is_vertex { "vertices have no x, y and z" } else { "faces have no list of vertex_indices" };
            return Err(Error::malformed(format!("the {lack}"), "name those properties in the header"));
        }
        let room = values.room_for(element.properties.iter().map(|it| it.length.unwrap_or(it.r#type)));
        let count = element.count.min(room as u64) as usize;
        match (is_vertex, self.is_single) {
            (true, true) => self.positions.reserve(count),
            (true, false) => self.wide_positions.reserve(count),
            _ => {}
        }
        let first_color = if is_vertex { self.colors.len() } else { self.face_count };
        let added = values.add_many(folder, element, self);
        self.add_records(folder, element, added..element.count, values)?;
        let colors = if is_vertex { &mut self.colors } else { &mut self.face_colors };
        if let Some(r#type) = layout.color_type() {
            decode_colors(colors.get_mut(first_color..).unwrap_or_default(), r#type);
        }
        Ok(())
    }

    /// Reads records one by one. Their numbers serve only for messages.
    pub fn add_records<'v>(
        &mut self,
        folder: Folder,
        element: &Element,
        numbers: Range<u64>,
        values: &mut impl Values<'v>,
    ) -> Result<()> {
        let (layout, mut record, room) = (Layout::of(element), Record::default(), folder.room_for_triangles());
        let (is_vertex, is_face, has_corners) =
            (element.name == b"vertex", element.name == b"face", layout.has_corners());
        let [normal, uv, color, texture, packed] =
            [NORMAL, UV, COLOR, TEXTURE, PACKED_COLOR].map(|it| layout.type_of(it));
        let check_room = |triangles| if triangles > room { folder.check_room_for_triangles(triangles) } else { Ok(()) };
        for number in numbers {
            layout.read(values, &mut record).map_err(|fault| explain(fault, element, number))?;
            let triple = |places: Range<usize>| DVec3::from_slice(&record.scalars[places]);
            let color = color.map(|_| triple(COLOR).as_vec3().extend(1.0));
            let color = color.or_else(|| Some(unpack_color(record.scalars[PACKED_COLOR.start], packed?)));
            if is_vertex {
                match self.is_single {
                    true => self.positions.push(triple(POSITION).as_vec3()),
                    false => self.wide_positions.push(triple(POSITION)),
                }
                self.normals.extend(normal.map(|_| triple(NORMAL).as_vec3()));
                self.uvs.extend(uv.map(|_| glam::DVec2::from_slice(&record.scalars[UV]).as_vec2()));
                self.colors.extend(color);
            } else if has_corners {
                let texture = texture.map(|_| index(record.scalars[TEXTURE.start]));
                let uv = |place: usize| record.uvs.get(2 * place..2 * place + 2).map(Vec2::from_slice);
                if is_face {
                    self.add_face(record.corners.iter().enumerate().map(|(at, &it)| (it, uv(at))), color, texture);
                    check_room(self.triangle_count)?;
                    continue;
                }
                for places in strip_triangles(&record.corners) {
                    self.add_face(places.map(|at| (record.corners[at], uv(at))).into_iter(), color, texture);
                    check_room(self.triangle_count)?;
                }
            }
        }
        Ok(())
    }

    /// Adds the records that were read apart, and that follow these in the file.
    pub fn append(&mut self, later: Self) {
        fn place<T: Copy>(all: &mut Vec<T>, first: usize, later: &[T], absent: T) {
            if !later.is_empty() {
                all.resize(first, absent);
                all.extend(later);
            }
        }
        place(&mut self.corner_uvs, self.corners.len(), &later.corner_uvs, Vec2::ZERO);
        place(&mut self.face_colors, self.face_count, &later.face_colors, Vec4::ONE);
        place(&mut self.face_textures, self.face_count, &later.face_textures, 0);
        self.positions.extend(later.positions);
        self.wide_positions.extend(later.wide_positions);
        self.normals.extend(later.normals);
        self.uvs.extend(later.uvs);
        self.colors.extend(later.colors);
        self.corners.extend(later.corners);
        later.sizes.into_iter().for_each(|(size, count)| self.count_faces(size, count));
    }

    #[inline]
    pub fn count_faces(&mut self, size: u32, count: usize) {
        match self.sizes.last_mut() {
            Some(last) if last.0 == size => last.1 += count,
            _ => self.sizes.push((size, count)),
        }
        self.face_count += count;
        self.triangle_count += u64::from(size.saturating_sub(2)) * count as u64;
    }

    #[inline]
    fn add_face(
        &mut self,
        corners: impl ExactSizeIterator<Item = (u32, Option<Vec2>)>,
        color: Option<Vec4>,
        texture: Option<u32>,
    ) {
        fn set<T: Copy>(all: &mut Vec<T>, place: usize, value: Option<T>, absent: T) {
            if let Some(value) = value {
                all.resize(place, absent);
                all.push(value);
            }
        }
        set(&mut self.face_colors, self.face_count, color, Vec4::ONE);
        set(&mut self.face_textures, self.face_count, texture, 0);
        self.count_faces(corners.len() as u32, 1);
        for (vertex, uv) in corners {
            set(&mut self.corner_uvs, self.corners.len(), uv, Vec2::ZERO);
            self.corners.push(vertex);
        }
    }
}

/// The triangles of a list of strips, as places in it. A repeated vertex only joins two strips.
fn strip_triangles(vertices: &[u32]) -> impl Iterator<Item = [usize; 3]> {
    let mut start = 0;
    (0..vertices.len()).filter_map(move |last| {
        if vertices[last] == NO_VERTEX {
            start = last + 1;
        }
        let number = last.checked_sub(start + 2)?;
        let places = if number % 2 == 0 { [last - 2, last - 1, last] } else { [last - 1, last - 2, last] };
        let [a, b, c] = places.map(|place| vertices[place]);
        (a != b && b != c && a != c).then_some(places)
    })
}

fn explain(fault: Fault, element: &Element, number: u64) -> Error {
    let record = format!("{} {} of {}", shown(&element.name), number + 1, element.count);
    let mismatch = "make the header's counts and properties match the data, or export the mesh again";
    match fault {
        Fault::FileEnds => Error::malformed(format!("the file ends at {record}"), CUT_SHORT),
        Fault::LineEnds => Error::malformed(format!("{record} has too few numbers"), mismatch),
        Fault::NotALength(length) => Error::malformed(format!("{record} has a list of length {length}"), mismatch),
        Fault::NotANumber(word) => {
            let word = String::from_iter(shown(word).chars().take(40));
            Error::malformed(format!("\"{word}\" in {record} is not a number"), "write one such as -1.5")
        }
    }
}
