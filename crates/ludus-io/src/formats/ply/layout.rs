//! What each property of an element is used for, and the reading of one record.

use super::header::{Element, Property, Type};
use super::values::{Fault, Values};
use std::ops::Range;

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
pub const POSITION: Range<usize> = 0..3;
pub const NORMAL: Range<usize> = 3..6;
pub const UV: Range<usize> = 6..8;
pub const COLOR: Range<usize> = 8..11;
pub const TEXTURE: Range<usize> = 11..12;
pub const PACKED_COLOR: Range<usize> = 12..13;

/// An index that no vertex has. It also ends a strip.
pub const NO_VERTEX: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Scalar(usize),
    Corners,
    CornerUvs,
    Unread,
}

#[derive(Default)]
pub struct Record {
    pub scalars: [f64; SCALARS.len()],
    pub corners: Vec<u32>,
    pub uvs: Vec<f32>,
}

/// How the records of one element are read.
pub struct Layout<'a>(pub Vec<(&'a Property, Use)>);

impl<'a> Layout<'a> {
    pub fn of(element: &'a Element) -> Self {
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
    pub fn type_of(&self, places: Range<usize>) -> Option<Type> {
        let type_at = |place| self.0.iter().rfind(|it| it.1 == Use::Scalar(place)).map(|it| it.0.r#type);
        places.map(type_at).collect::<Option<Vec<_>>>()?.first().copied()
    }

    pub fn has_corners(&self) -> bool {
        self.0.iter().any(|it| it.1 == Use::Corners)
    }

    /// The type of the element's colours, once they are unpacked.
    pub fn color_type(&self) -> Option<Type> {
        self.type_of(COLOR).or(self.type_of(PACKED_COLOR).map(|_| Type::U8))
    }

    #[inline]
    pub fn read<'v>(&self, values: &mut impl Values<'v>, record: &mut Record) -> Result<(), Fault<'v>> {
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
pub fn index(number: f64) -> u32 {
    if f64::from(number as u32) == number { number as u32 } else { NO_VERTEX }
}
