//! An OBJ file's vertex lists and faces, as the file gives them.

use crate::formats::vertex_colors::white_of;
use crate::source::text::{Numbers, words};
use glam::{DVec3, Vec2, Vec3, Vec4};
use ludus_math::color::linear_from_srgb;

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
    pub faces: Vec<Face>,
    /// Indices of a position, a texture coordinate and a normal, from zero. They are not checked yet.
    pub corners: Vec<[u32; 3]>,
}

pub struct Face {
    pub size: u32,
    /// Group zero is flat.
    pub smoothing: u32,
    pub line: u32,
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
        self.place_later_colors();
        let (numbers, count) = self.leading::<6>(text);
        if count == 6 {
            self.colors.resize(self.positions.len(), None);
            self.colors.push(Some(DVec3::from_slice(&numbers[3..]).as_vec3()));
        }
        self.positions.push(DVec3::from_slice(&numbers));
        count >= 3
    }

    /// OBJ's second coordinate points up the image, and ours down.
    pub fn add_uv(&mut self, text: &[u8]) -> bool {
        let ([u, v], count) = self.leading(text);
        let is_alone = count == 1 && words(text).count() == 1;
        self.uvs.push(Vec2::new(u as f32, if is_alone { 1.0 } else { 1.0 - v as f32 }));
        count == 2 || is_alone
    }

    pub fn add_normal(&mut self, text: &[u8]) -> bool {
        let (numbers, count) = self.leading(text);
        self.normals.push(DVec3::from(numbers).as_vec3());
        count == 3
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

    /// A corner such as `7/2/5`. A negative index counts back from the end of its list so far.
    #[inline]
    pub fn corner(&self, word: &[u8]) -> [u32; 3] {
        let mut parts = word.split(|&byte| byte == b'/');
        [self.positions.len(), self.uvs.len(), self.normals.len()].map(|count| match parts.next() {
            None | Some([]) => ABSENT,
            Some([b'-', digits @ ..]) => whole(digits).and_then(|back| (count as u32).checked_sub(back)).unwrap_or(BAD),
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
