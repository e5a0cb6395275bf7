//! An OBJ file's vertex lists and faces, as the file gives them.

use crate::formats::vertex_colors::white_of;
use crate::source::text::{Numbers, words};
use glam::{DVec3, Vec2, Vec3, Vec4};
use ludus_math::color::linear_from_srgb;
use std::ops::Range;

/// The index of a corner that names no texture coordinate or no normal.
pub const ABSENT: u32 = u32::MAX;

/// An index that no list reaches.
const BAD: u32 = u32::MAX - 1;

/// An entry that cannot be read keeps its place in its list, and is not finite.
#[derive(Default)]
pub struct Lists {
    pub numbers: Numbers,
    pub positions: Vec<DVec3>,
    /// As the file has them, for the positions up to the last that has a colour.
    colors: Vec<Option<Vec3>>,
    /// Those of ZBrush, which follow the positions that they belong to.
    later_colors: Vec<Option<Vec3>>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
}

/// The polygons of one group that share a material.
#[derive(Default)]
pub struct Polygons {
    pub faces: Vec<Faces>,
    /// Indices from zero. They are not checked yet.
    pub corners: Corners,
}

/// Faces on consecutive lines that have the same number of corners.
#[derive(Clone, Copy)]
pub struct Faces {
    pub size: u32,
    pub count: u32,
    /// Group zero is flat.
    pub smoothing: u32,
    pub first_line: u32,
}

impl Faces {
    pub fn corner_count(&self) -> usize {
        self.size as usize * self.count as usize
    }
}

/// The indices of corners' positions, texture coordinates and normals. The last two lists may stop early, so that a
/// file pays nothing for what it lacks.
#[derive(Default)]
pub struct Corners(pub [Vec<u32>; 3]);

impl Corners {
    pub fn len(&self) -> usize {
        self.0[0].len()
    }

    #[inline]
    pub fn get(&self, place: usize) -> [u32; 3] {
        let index = |list: usize| *self.0[list].get(place).unwrap_or(&ABSENT);
        [self.0[0][place], index(1), index(2)]
    }

    /// `absent` is the index that stands for none.
    #[inline]
    pub fn push(&mut self, [position, uv, normal]: [u32; 3], absent: u32) {
        let [positions, uvs, normals] = &mut self.0;
        for (list, index) in [(uvs, uv), (normals, normal)] {
            if index != absent {
                if list.len() < positions.len() {
                    list.resize(positions.len(), absent);
                }
                list.push(index);
            }
        }
        positions.push(position);
    }

    /// Adds some of another's corners. `convert` gets the number of a list and an index in it.
    pub fn extend(&mut self, other: &Self, places: Range<usize>, convert: impl Fn(usize, u32) -> u32) {
        let before = self.len();
        for (number, (list, others)) in self.0.iter_mut().zip(&other.0).enumerate() {
            if let Some(indices @ [_, ..]) = others.get(places.start..places.end.min(others.len())) {
                list.resize(before, ABSENT);
                list.extend(indices.iter().map(|&index| convert(number, index)));
            }
        }
    }
}

/// OBJ's second coordinate points up the image, and ours down.
pub fn flipped_uv(u: f64, v: f64) -> Vec2 {
    Vec2::new(u as f32, 1.0 - v as f32)
}

/// The index that lies `back` places before the end of a list of `count`.
#[inline]
fn from_end(count: usize, back: u32) -> u32 {
    (count as u32).checked_sub(back).unwrap_or(BAD)
}

impl Lists {
    /// The numbers that the text begins with, and how many they are. The rest of the array is NaN.
    #[inline]
    fn leading<const N: usize>(&self, text: &[u8]) -> ([f64; N], usize) {
        let (mut all, mut count) = ([f64::NAN; N], 0);
        for (own, number) in all.iter_mut().zip(words(text).map_while(|word| self.numbers.single(word))) {
            (*own, count) = (number, count + 1);
        }
        (all, count)
    }

    /// Each of these three returns whether the text had the numbers that it needs.
    pub fn add_position(&mut self, text: &[u8]) -> bool {
        let (numbers, count) = self.leading::<6>(text);
        let color = (count == 6).then(|| DVec3::from_slice(&numbers[3..]).as_vec3());
        self.add_positions(&[DVec3::from_slice(&numbers)], color.as_slice());
        count >= 3
    }

    pub fn add_uv(&mut self, text: &[u8]) -> bool {
        let ([u, v], count) = self.leading(text);
        let is_alone = count == 1 && words(text).count() == 1;
        self.uvs.push(flipped_uv(u, if is_alone { 0.0 } else { v }));
        count == 2 || is_alone
    }

    pub fn add_normal(&mut self, text: &[u8]) -> bool {
        let (numbers, count) = self.leading(text);
        self.normals.push(DVec3::from(numbers).as_vec3());
        count == 3
    }

    /// With a colour for each, or for none.
    pub fn add_positions(&mut self, positions: &[DVec3], colors: &[Vec3]) {
        self.place_later_colors();
        if !colors.is_empty() {
            self.colors.resize(self.positions.len(), None);
            self.colors.extend(colors.iter().copied().map(Some));
        }
        self.positions.extend(positions);
    }

    /// Eight hexadecimal digits for each vertex: a mask, red, green and blue.
    pub fn add_zbrush_colors(&mut self, text: &[u8]) {
        let packed =
            text.as_chunks::<8>().0.iter().map_while(|it| u32::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
        let color = |packed: u32| Some(Vec3::from_slice(&packed.to_be_bytes().map(f32::from)[1..]) / 255.0);
        self.later_colors.extend(packed.map(color));
    }

    fn place_later_colors(&mut self) {
        if !self.later_colors.is_empty() {
            self.colors.resize(self.positions.len().saturating_sub(self.later_colors.len()), None);
            self.colors.append(&mut self.later_colors);
            self.colors.truncate(self.positions.len());
        }
    }

    /// The linear colours of the positions, up to the last that has one.
    pub fn take_colors(&mut self) -> Vec<Vec4> {
        self.place_later_colors();
        let white = white_of(self.colors.iter().flatten().flat_map(Vec3::to_array));
        let linear = |color: Vec3| (color / white).map(linear_from_srgb).extend(1.0);
        std::mem::take(&mut self.colors).into_iter().map(|color| color.map_or(Vec4::ONE, linear)).collect()
    }

    fn lengths(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    /// For [`Corners::extend`]: what an index of a [`super::scan::Scan`] stands for at this point of the file.
    pub fn resolver(&self) -> impl Fn(usize, u32) -> u32 + use<> {
        let lengths = self.lengths();
        // Zero wraps around to `ABSENT`.
        move |list, written| match written.cast_signed() {
            0.. => written.wrapping_sub(1),
            back => from_end(lengths[list], back.unsigned_abs()),
        }
    }

    /// A corner such as `7/2/5`. A negative index counts back from the end of its list so far.
    #[inline]
    pub fn corner(&self, word: &[u8]) -> [u32; 3] {
        let mut parts = word.split(|&byte| byte == b'/');
        self.lengths().map(|count| match parts.next() {
            None | Some([]) => ABSENT,
            Some([b'-', digits @ ..]) => whole(digits).map_or(BAD, |back| from_end(count, back)),
            Some([b'+', digits @ ..] | digits) => whole(digits).map_or(BAD, |number| number - 1),
        })
    }
}

/// A whole number above zero.
#[inline]
fn whole(digits: &[u8]) -> Option<u32> {
    let add = |sum: u32, digit: &u8| sum.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?);
    digits.iter().try_fold(0, add).filter(|&number| number > 0)
}
