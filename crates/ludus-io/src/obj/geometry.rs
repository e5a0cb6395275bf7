//! An OBJ file's vertex lists, and the faces of one group as a mesh.

use super::statements::Statement;
use crate::polygon::triangulate;
use glam::{Vec2, Vec3, Vec4};
use ludus_math::color::linear_from_srgb;
use ludus_scene::{MeshData, Result};
use std::collections::HashMap;

#[derive(Default)]
pub struct Lists {
    pub positions: Vec<Vec3>,
    /// As many as the positions, up to the last that has a colour.
    colors: Vec<Vec4>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Normal {
    Flat,
    Listed(u32),
    /// The mean over the faces of this smoothing group.
    Smoothed(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Normal,
}

/// Triangles that share a material.
#[derive(Default)]
pub struct Faces(Vec<[Corner; 3]>);

/// The sum of the normals around each position, in each smoothing group.
pub type SmoothNormals = HashMap<(u32, u32), Vec3>;

impl Lists {
    pub fn add_position(&mut self, statement: &Statement) -> Result<()> {
        let numbers = statement.numbers(3)?;
        if numbers.len() >= 6 {
            self.colors.resize(self.positions.len(), Vec4::ONE);
            self.colors.push(Vec3::from_slice(&numbers[3..]).map(linear_from_srgb).extend(1.0));
        }
        self.positions.push(Vec3::from_slice(&numbers));
        Ok(())
    }

    /// OBJ's second coordinate points up the image, and ours down.
    pub fn add_uv(&mut self, statement: &Statement) -> Result<()> {
        let numbers = statement.numbers(1)?;
        self.uvs.push(Vec2::new(numbers[0], 1.0 - numbers.get(1).unwrap_or(&0.0)));
        Ok(())
    }

    pub fn add_normal(&mut self, statement: &Statement) -> Result<()> {
        self.normals.push(Vec3::from_slice(&statement.numbers(3)?));
        Ok(())
    }

    pub fn has_colors(&self) -> bool {
        !self.colors.is_empty()
    }

    /// Smoothing group zero is flat.
    pub fn add_face(&self, statement: &Statement, smoothing: u32, faces: &mut Faces) -> Result<()> {
        let corners = statement.rest().split_whitespace().map(|word| self.corner(statement, word, smoothing));
        let corners = corners.collect::<Result<Vec<_>>>()?;
        if corners.len() < 3 {
            let message = format!("a face has {} corners", corners.len());
            return Err(statement.error(message, "give at least 3; the file may be cut short"));
        }
        let positions: Vec<Vec3> = corners.iter().map(|corner| self.positions[corner.position as usize]).collect();
        triangulate(&positions, |triangle| faces.0.push(triangle.map(|place| corners[place])));
        Ok(())
    }

    fn corner(&self, statement: &Statement, word: &str, smoothing: u32) -> Result<Corner> {
        let resolve = |text: &str, count: usize, noun: &str| {
            let index = match text.parse::<i64>() {
                Ok(number) if number < 0 => count as i64 + number,
                Ok(number) => number - 1,
                Err(_) => return Err(statement.error(format!("\"{word}\" is not a corner"), "write one such as 7/2/5")),
            };
            (0..count as i64).contains(&index).then_some(index as u32).ok_or_else(|| {
                let message = format!("a face uses {noun} {text}, but the file has {count} so far");
                statement.error(message, "indices count from 1, or back from -1")
            })
        };
        let mut parts = word.split('/');
        let position = resolve(parts.next().unwrap_or_default(), self.positions.len(), "vertex")?;
        let mut optional = |count, noun| {
            parts.next().filter(|text| !text.is_empty()).map(|text| resolve(text, count, noun)).transpose()
        };
        let uv = optional(self.uvs.len(), "texture coordinate")?;
        let unlisted = if smoothing == 0 { Normal::Flat } else { Normal::Smoothed(smoothing) };
        Ok(Corner { position, uv, normal: optional(self.normals.len(), "normal")?.map_or(unlisted, Normal::Listed) })
    }

    /// Each face counts by its angle at the vertex.
    ///
    /// Thürmer and Wüthrich 1998, "Computing Vertex Normals from Polygonal Facets".
    pub fn smooth_normals<'a>(&self, all: impl Iterator<Item = &'a Faces>) -> SmoothNormals {
        let mut sums = SmoothNormals::new();
        for (corners, first) in
            all.flat_map(|faces| &faces.0).flat_map(|corners| [0, 1, 2].map(|first| (corners, first)))
        {
            if let Normal::Smoothed(group) = corners[first].normal {
                let [a, b, c] =
                    [0, 1, 2].map(|k| self.positions[corners[(first + k) % 3].position as usize].as_dvec3());
                let crossed = (b - a).cross(c - a);
                let weighted = crossed.normalize_or_zero() * crossed.length().atan2((b - a).dot(c - a));
                *sums.entry((corners[first].position, group)).or_default() += weighted.as_vec3();
            }
        }
        sums
    }

    pub fn mesh(&self, faces: &Faces, smooth: &SmoothNormals) -> MeshData {
        let (mut numbers, mut vertices) = (HashMap::new(), Vec::new());
        let mut number = |corner: Corner| {
            *numbers.entry(corner).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let triangles = faces.0.iter().map(|corners| corners.map(&mut number)).collect();
        let positions = vertices.iter().map(|corner| self.positions[corner.position as usize]).collect();
        let mut mesh = MeshData { positions, triangles, ..MeshData::default() };
        if vertices.iter().any(|corner| corner.normal != Normal::Flat) {
            let normal = |corner: &Corner| match corner.normal {
                Normal::Flat => Vec3::ZERO,
                Normal::Listed(index) => self.normals[index as usize],
                Normal::Smoothed(group) => smooth[&(corner.position, group)],
            };
            mesh.normals = vertices.iter().map(normal).collect();
        }
        if vertices.iter().any(|corner| corner.uv.is_some()) {
            mesh.uvs =
                vertices.iter().map(|corner| corner.uv.map_or(Vec2::ZERO, |index| self.uvs[index as usize])).collect();
        }
        if self.has_colors() {
            mesh.colors = vertices
                .iter()
                .map(|corner| *self.colors.get(corner.position as usize).unwrap_or(&Vec4::ONE))
                .collect();
        }
        mesh
    }
}
