//! Reading the bulk of a large PLY file on all threads. Whatever is left is read one record at a time, which also finds
//! every error.

use super::elements::{Bulk, Elements, unpack_color};
use super::header::{Element, Type};
use super::layout::{COLOR, Layout, NO_VERTEX, NORMAL, PACKED_COLOR, POSITION, TEXTURE, UV, Use, index};
use super::values::{Binary, Text, Values};
use crate::formats::pieces::{PIECE_BYTES, for_each_in_order};
use crate::source::Folder;
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use std::ops::Range;

impl<'v> Bulk<'v> for Text<'v> {
    fn add_many(&mut self, folder: Folder, element: &Element, elements: &mut Elements) -> u64 {
        let (mut added, room) = (0, folder.room_for_triangles());
        let read = |(mut text, count): (Text<'v>, u64)| {
            let (mut own, size) = (Elements::default(), (text.bytes_left(), count));
            own.add_records(folder, element, 0..count, &mut text).ok().map(|()| (own, text, size))
        };
        _ = for_each_in_order(self.pieces(if self.is_by_line { element.count } else { 0 }), read, |piece| {
            let fits = |own: &Elements| elements.triangle_count + own.triangle_count <= room;
            let (own, _, (_, count)) =
                piece.filter(|(own, text, size)| fits(own) && self.pass(text, *size)).ok_or(())?;
            elements.append(own);
            added += count;
            Ok::<(), ()>(())
        });
        added
    }
}

impl<'v> Bulk<'v> for Binary<'v> {
    fn add_many(&mut self, folder: Folder, element: &Element, elements: &mut Elements) -> u64 {
        let layout = Layout::of(element);
        let added = Table::of(self, &layout, element.count).and_then(|table| {
            match &element.name[..] {
                b"vertex" => table.add_vertices(elements),
                b"face" => table.add_faces(elements, folder.room_for_triangles())?,
                _ => return None,
            }
            Some((table.bytes.len(), table.bytes.len() / table.stride))
        });
        let (bytes, count) = added.unwrap_or_default();
        self.rest = &self.rest[bytes..];
        count as u64
    }
}

/// A number at the same place in every record.
#[derive(Clone, Copy)]
struct Column {
    offset: usize,
    r#type: Type,
}

/// Binary records whose lists are as long as those of the first, so that each is found without reading the others.
struct Table<'a> {
    bytes: &'a [u8],
    stride: usize,
    is_big_endian: bool,
    layout: &'a Layout<'a>,
    /// For each property, its first value and how many values it has.
    columns: Vec<(Column, usize)>,
}

impl<'a> Table<'a> {
    /// Those of the next `count` records that come before the first of another size.
    fn of(values: &Binary<'a>, layout: &'a Layout<'a>, count: u64) -> Option<Self> {
        let (mut first, mut columns, mut lengths) = (Binary { ..*values }, Vec::new(), Vec::new());
        let offset = |first: &Binary| values.rest.len() - first.rest.len();
        for (property, _) in &layout.0 {
            let before = offset(&first);
            let length = property.length.map_or(Ok(1), |r#type| first.length(r#type)).ok()?;
            lengths.extend(property.length.map(|r#type| (Column { offset: before, r#type }, length as f64)));
            columns.push((Column { offset: offset(&first), r#type: property.r#type }, length));
            first.rest.split_off(..length.checked_mul(property.r#type.bytes())?)?;
        }
        let stride = offset(&first);
        let bytes = &values.rest[..stride * count.min((values.rest.len() / stride) as u64) as usize];
        let table = Self { bytes, stride, is_big_endian: values.is_big_endian, layout, columns };
        let even = lengths.into_iter().filter_map(|(column, length)| {
            let blocks = bytes.par_chunks(stride * table.records_in_a_piece()).enumerate();
            blocks.find_map_first(|(number, block)| {
                let place = block.chunks_exact(stride).position(|record| table.number(record, column) != length)?;
                Some(number * table.records_in_a_piece() + place)
            })
        });
        let bytes = even.min().map_or(bytes, |count| &bytes[..stride * count]);
        (!bytes.is_empty()).then_some(Self { bytes, ..table })
    }

    fn records_in_a_piece(&self) -> usize {
        PIECE_BYTES.div_ceil(self.stride)
    }

    #[inline(always)]
    fn number(&self, record: &[u8], Column { offset, r#type }: Column) -> f64 {
        Binary { rest: &record[offset..], is_big_endian: self.is_big_endian }.number(r#type).unwrap_or_default()
    }

    /// Adds a value for each record, if the records have all of these numbers.
    fn extend<T: Send, const N: usize>(
        &self,
        all: &mut Vec<T>,
        places: Range<usize>,
        value: impl Fn([f64; N]) -> T + Sync,
    ) {
        let column = |place| Some(self.columns[self.layout.0.iter().rposition(|it| it.1 == Use::Scalar(place))?].0);
        let Ok(columns) = <[Column; N]>::try_from(Vec::from_iter(places.filter_map(column))) else { return };
        let records = self.bytes.par_chunks_exact(self.stride).with_min_len(self.records_in_a_piece());
        all.par_extend(records.map(|record| {
            let mut numbers = [0.0; N];
            numbers.iter_mut().zip(&columns).for_each(|(number, &column)| *number = self.number(record, column));
            value(numbers)
        }));
    }

    fn add_vertices(&self, elements: &mut Elements) {
        let narrow = |numbers: [f64; 3]| DVec3::from(numbers).as_vec3();
        match elements.is_single {
            true => self.extend(&mut elements.positions, POSITION, narrow),
            false => self.extend(&mut elements.wide_positions, POSITION, DVec3::from_array),
        }
        self.extend(&mut elements.normals, NORMAL, narrow);
        self.extend(&mut elements.uvs, UV, |numbers| DVec2::from_array(numbers).as_vec2());
        match self.layout.type_of(PACKED_COLOR).filter(|_| self.layout.type_of(COLOR).is_none()) {
            Some(r#type) => self.extend(&mut elements.colors, PACKED_COLOR, |[number]| unpack_color(number, r#type)),
            None => self.extend(&mut elements.colors, COLOR, |numbers| narrow(numbers).extend(1.0)),
        }
    }

    /// Adds nothing unless the faces are the file's first, have only corners, and make at most `room` triangles.
    fn add_faces(&self, elements: &mut Elements, room: u64) -> Option<()> {
        let lists =
            self.layout.0.iter().zip(&self.columns).filter(|(it, _)| matches!(it.1, Use::Corners | Use::CornerUvs));
        let [(&(_, Use::Corners), &(first, size @ 3..))] = Vec::from_iter(lists)[..] else { return None };
        let (count, has_more) =
            (self.bytes.len() / self.stride, self.layout.color_type().or(self.layout.type_of(TEXTURE)).is_some());
        if has_more || elements.face_count > 0 || (count * (size - 2)) as u64 > room {
            return None;
        }
        elements.count_faces(size as u32, count);
        // The system gives zeroed memory for free, so each thread is the first to touch its own part.
        elements.corners = vec![0; count * size];
        let blocks = self.bytes.par_chunks(self.stride * self.records_in_a_piece());
        elements.corners.par_chunks_mut(size * self.records_in_a_piece()).zip(blocks).for_each(|(faces, block)| {
            for (corners, record) in faces.chunks_exact_mut(size).zip(block.chunks_exact(self.stride)) {
                self.read_corners(&record[first.offset..], first.r#type, corners);
            }
        });
        Some(())
    }

    #[inline(always)]
    fn read_corners(&self, list: &[u8], r#type: Type, corners: &mut [u32]) {
        let words = corners.iter_mut().zip(list.as_chunks().0);
        match (r#type, self.is_big_endian) {
            (Type::U32, false) => words.for_each(|(corner, &word)| *corner = u32::from_le_bytes(word)),
            (Type::I32, false) => {
                words.for_each(|(corner, &word)| *corner = i32::from_le_bytes(word).try_into().unwrap_or(NO_VERTEX))
            }
            _ => {
                for (place, corner) in corners.iter_mut().enumerate() {
                    *corner = index(self.number(list, Column { offset: place * r#type.bytes(), r#type }));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Import, MemoryFiles};
    use ludus_core::Result;

    const HEADER: &str = "element vertex 40\nproperty float x\nproperty float y\nproperty float z\n\
        element face 30\nproperty list uchar int vertex_indices\nend_header\n";

    fn import(format: &str, body: &[u8]) -> Result<Import> {
        let bytes = [format!("ply\nformat {format} 1.0\n{HEADER}").as_bytes(), body].concat();
        crate::import(&MemoryFiles::default().with("a.ply", bytes), "a.ply".as_ref())
    }

    fn vertices() -> impl Iterator<Item = [f32; 3]> {
        (0..40).map(|it| [it as f32, (it * it) as f32, 0.5])
    }

    /// Triangles, but for one quad.
    fn faces(quad: i32) -> impl Iterator<Item = Vec<i32>> {
        (0..30).map(move |first| Vec::from_iter(first..first + 3 + i32::from(first == quad)))
    }

    fn lines(quad: i32) -> Vec<String> {
        let face = |it: Vec<i32>| it.iter().fold(it.len().to_string(), |line, corner| format!("{line} {corner}"));
        vertices().map(|[x, y, z]| format!("{x} {y} {z}")).chain(faces(quad).map(face)).collect()
    }

    #[test]
    fn a_mesh_is_the_same_wherever_its_records_stop_being_alike() {
        for quad in [0, 1, 17, 29, 30] {
            // Lines that end in CR alone are never cut into pieces.
            let whole = import("ascii", lines(quad).join("\r").as_bytes()).unwrap().scene;
            assert_eq!(whole.triangle_count(), 30 + u64::from(quad < 30));
            let mut commented = lines(quad);
            commented.insert(2 * quad as usize, "# 1 2 3".into());
            let mut binary = Vec::from_iter(vertices().flatten().flat_map(f32::to_le_bytes));
            for face in faces(quad) {
                binary.extend([face.len() as u8].into_iter().chain(face.into_iter().flat_map(i32::to_le_bytes)));
            }
            let texts = [lines(quad).join("\n"), lines(quad).join("\r\n"), commented.join("\n")];
            for other in
                texts.iter().map(|it| import("ascii", it.as_bytes())).chain([import("binary_little_endian", &binary)])
            {
                assert_eq!(other.unwrap().scene.digest(), whole.digest());
            }
            let error = import("binary_little_endian", &binary[..binary.len() - 1]).unwrap_err();
            assert_eq!(error.message(), "the file ends at face 30 of 30");
        }
    }

    #[test]
    fn a_flaw_keeps_its_line_in_any_piece() {
        for place in 0..70 {
            let (mut long, mut wrong, line) = (lines(30), lines(30), Some(10 + place as u32));
            long[place] += " 7";
            wrong[place].insert(0, 'x');
            assert_eq!(
                import("ascii", long.join("\n").as_bytes()).unwrap().notes[0].location.as_ref().unwrap().line,
                line
            );
            assert_eq!(import("ascii", wrong.join("\n").as_bytes()).unwrap_err().location().unwrap().line, line);
        }
    }
}
