//! The vertices, faces and strips of a PLY file, as the file lists them.

use super::header::{CUT_SHORT, Element, Property, Type};
use super::values::{Fault, Values};
use crate::formats::vertex_colors::white_of;
use crate::source::Folder;
use crate::source::text::shown;
use glam::{DVec3, Vec2, Vec3, Vec4};
use ludus_core::{Error, Location, Result};
use ludus_math::color::linear_from_srgb;
use std::ops::Range;
use std::path::Path;

/// The names of the single numbers that are read, in the order of a record.
const SCALARS: [&[&str]; 13] = [
    &["x"],
    &["y"],
    &["z"],
    &["nx", "normal_x"],
    &["ny", "normal_y"],
    &["nz", "normal_z"],
    &["u", "s", "texture_u", "texture_s"],
    &["v", "t", "texture_v", "texture_t"],
    &["red", "r", "diffuse_red"],
    &["green", "g", "diffuse_green"],
    &["blue", "b", "diffuse_blue"],
    &["texnumber"],
    &["rgba", "rgb"],
];
const POSITION: Range<usize> = 0..3;
const NORMAL: Range<usize> = 3..6;
const UV: Range<usize> = 6..8;
const COLOR: Range<usize> = 8..11;
const TEXTURE: Range<usize> = 11..12;
const PACKED_COLOR: Range<usize> = 12..13;

/// An index that no vertex has. It also ends a strip.
const NO_VERTEX: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Scalar(usize),
    Corners,
    CornerUvs,
    Unread,
}

#[derive(Default)]
pub struct Elements {
    pub positions: Vec<DVec3>,
    /// Whether the positions are `f32` in the file.
    pub is_single: bool,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<Vec4>,
    /// How many corners each face has.
    pub sizes: Vec<u32>,
    pub corners: Vec<u32>,
    /// The last three may stop before the last face.
    pub corner_uvs: Vec<Vec2>,
    pub face_colors: Vec<Vec4>,
    pub face_textures: Vec<u32>,
    pub triangle_count: u64,
}

#[derive(Default)]
struct Record {
    scalars: [f64; SCALARS.len()],
    corners: Vec<u32>,
    uvs: Vec<f32>,
}

/// How the records of one element are read.
struct Layout<'a>(Vec<(&'a Property, Use)>);

impl<'a> Layout<'a> {
    fn of(element: &'a Element) -> Self {
        let is_read = matches!(&element.name[..], b"vertex" | b"face" | b"tristrips");
        let use_of = |property: &Property| match (&property.name[..], property.length) {
            _ if !is_read => Use::Unread,
            (b"vertex_indices" | b"vertex_index", Some(_)) => Use::Corners,
            (b"texcoord", Some(_)) => Use::CornerUvs,
            (_, Some(_)) => Use::Unread,
            (name, None) => {
                let place = SCALARS.iter().position(|names| names.iter().any(|it| it.as_bytes() == name));
                place.map_or(Use::Unread, Use::Scalar)
            }
        };
        Self(element.properties.iter().map(|property| (property, use_of(property))).collect())
    }

    /// The type of the first of these numbers, if the element has them all.
    fn type_of(&self, places: Range<usize>) -> Option<Type> {
        let type_at = |place| self.0.iter().rfind(|it| it.1 == Use::Scalar(place)).map(|it| it.0.r#type);
        places.map(type_at).collect::<Option<Vec<_>>>()?.first().copied()
    }

    #[inline]
    fn read<'v>(&self, values: &mut impl Values<'v>, record: &mut Record) -> Result<(), Fault<'v>> {
        values.begin_record()?;
        record.corners.clear();
        record.uvs.clear();
        for &(&Property { r#type, length, .. }, purpose) in &self.0 {
            for _ in 0..length.map_or(Ok(1), |length| values.length(length))? {
                match purpose {
                    Use::Scalar(place) => record.scalars[place] = values.number(r#type)?,
                    Use::Corners => record.corners.push(index(values.number(r#type)?)),
                    Use::CornerUvs => record.uvs.push(values.number(r#type)? as f32),
                    Use::Unread => values.skip(r#type)?,
                }
            }
        }
        Ok(())
    }
}

#[inline]
fn index(number: f64) -> u32 {
    if f64::from(number as u32) == number { number as u32 } else { NO_VERTEX }
}

/// The Point Cloud Library keeps a colour's bytes in one integer, or in the bits of a float.
fn unpack_color(number: f64, r#type: Type) -> Vec4 {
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
    pub fn read<'v>(folder: Folder, path: &Path, all: &[Element], values: &mut impl Values<'v>) -> Result<Self> {
        let mut elements = Self::default();
        for element in all.iter().filter(|element| !element.properties.is_empty()) {
            elements
                .add(folder, element, values)
                .map_err(|error| error.at(Location::new(path.display(), values.line(), None)))?;
        }
        Ok(elements)
    }

    fn add<'v>(&mut self, folder: Folder, element: &Element, values: &mut impl Values<'v>) -> Result<()> {
        let (layout, mut record) = (Layout::of(element), Record::default());
        let (is_vertex, is_face) = (element.name == b"vertex", element.name == b"face");
        let [position, normal, uv, color, texture, packed] =
            [POSITION, NORMAL, UV, COLOR, TEXTURE, PACKED_COLOR].map(|it| layout.type_of(it));
        let has_corners = layout.0.iter().any(|it| it.1 == Use::Corners);
        if element.count > 0 && ((is_vertex && position.is_none()) || (is_face && !has_corners)) {
            let lack = if is_vertex { "vertices have no x, y and z" } else { "faces have no list of vertex_indices" };
            return Err(Error::malformed(format!("the {lack}"), "name those properties in the header"));
        }
        let room = values.room_for(element.properties.iter().map(|it| it.length.unwrap_or(it.r#type)));
        if is_vertex {
            self.positions.reserve(element.count.min(room as u64) as usize);
            self.is_single = position == Some(Type::F32) && values.line().is_none();
        }
        let first_color = if is_vertex { self.colors.len() } else { self.sizes.len() };
        for number in 0..element.count {
            layout.read(values, &mut record).map_err(|fault| explain(fault, element, number))?;
            let triple = |places: Range<usize>| DVec3::from_slice(&record.scalars[places]);
            let color = color.map(|_| triple(COLOR).as_vec3().extend(1.0));
            let color = color.or_else(|| Some(unpack_color(record.scalars[PACKED_COLOR.start], packed?)));
            if is_vertex {
                self.positions.push(triple(POSITION));
                self.normals.extend(normal.map(|_| triple(NORMAL).as_vec3()));
                self.uvs.extend(uv.map(|_| glam::DVec2::from_slice(&record.scalars[UV]).as_vec2()));
                self.colors.extend(color);
            } else if has_corners {
                let texture = texture.map(|_| index(record.scalars[TEXTURE.start]));
                let uv = |place: usize| record.uvs.get(2 * place..2 * place + 2).map(Vec2::from_slice);
                if is_face {
                    self.add_face(
                        folder,
                        record.corners.iter().enumerate().map(|(at, &it)| (it, uv(at))),
                        color,
                        texture,
                    )?;
                    continue;
                }
                for places in strip_triangles(&record.corners) {
                    self.add_face(folder, places.map(|at| (record.corners[at], uv(at))).into_iter(), color, texture)?;
                }
            }
        }
        let colors = if is_vertex { &mut self.colors } else { &mut self.face_colors };
        let color = color.or(packed.map(|_| Type::U8));
        color.into_iter().for_each(|r#type| decode_colors(colors.get_mut(first_color..).unwrap_or_default(), r#type));
        Ok(())
    }

    #[inline]
    fn add_face(
        &mut self,
        folder: Folder,
        corners: impl ExactSizeIterator<Item = (u32, Option<Vec2>)>,
        color: Option<Vec4>,
        texture: Option<u32>,
    ) -> Result<()> {
        fn set<T: Copy>(all: &mut Vec<T>, place: usize, value: Option<T>, absent: T) {
            if let Some(value) = value {
                all.resize(place, absent);
                all.push(value);
            }
        }
        self.triangle_count += corners.len().saturating_sub(2) as u64;
        folder.check_room_for_triangles(self.triangle_count)?;
        set(&mut self.face_colors, self.sizes.len(), color, Vec4::ONE);
        set(&mut self.face_textures, self.sizes.len(), texture, 0);
        self.sizes.push(corners.len() as u32);
        for (vertex, uv) in corners {
            set(&mut self.corner_uvs, self.corners.len(), uv, Vec2::ZERO);
            self.corners.push(vertex);
        }
        Ok(())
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
