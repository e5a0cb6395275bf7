//! The polygons of an OBJ file as meshes.

use super::lists::{ABSENT, Lists, Polygons};
use super::statements::Line;
use crate::formats::mesh_repair::report_flaws;
use crate::formats::polygon::triangulate;
use crate::report::Report;
use glam::{DVec3, Vec2, Vec3, Vec4};
use ludus_scene::geometry::map_coordinates::local_origin;
use ludus_scene::{Flaws, MeshData};
use std::collections::HashMap;
use std::path::Path;

/// The vertex lists, once the whole file is read.
pub struct Vertices {
    /// What is taken off the positions.
    pub origin: DVec3,
    positions: Vec<Vec3>,
    colors: Vec<Vec4>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// For each position, its latest vertex in some mesh. Most corners find theirs here, and need no hashing.
    latest: Vec<u32>,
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
    /// It may be [`ABSENT`].
    uv: u32,
    normal: Normal,
}

/// Triangles that share a material.
pub struct Triangles(Vec<[Corner; 3]>);

impl Triangles {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The sum of the normals around each position, in each smoothing group.
pub type SmoothNormals = HashMap<(u32, u32), Vec3>;

impl Vertices {
    pub fn new<'a>(mut lists: Lists, all: impl Iterator<Item = &'a Polygons>) -> Self {
        let used = all.flat_map(|it| &it.corners).filter_map(|corner| lists.positions.get(corner[0] as usize));
        let (origin, colors) = (local_origin(used.copied()), lists.take_colors());
        let positions = Vec::from_iter(lists.positions.iter().map(|position| (position - origin).as_vec3()));
        Self {
            origin,
            latest: vec![ABSENT; positions.len()],
            positions,
            colors,
            uvs: lists.uvs,
            normals: lists.normals,
        }
    }

    pub fn has_colors(&self) -> bool {
        !self.colors.is_empty()
    }

    /// Skips each face that has no place in space, and leaves out the other attributes that cannot be used.
    pub fn triangles(&self, polygons: Polygons, file: &Path, report: &mut Report) -> Triangles {
        let mut triangles = Vec::with_capacity(polygons.corners.len() - 2 * polygons.faces.len());
        let (mut rest, mut corners, mut points) = (&polygons.corners[..], Vec::new(), Vec::new());
        for face in &polygons.faces {
            let (own, mut flaws, place);
            ((own, rest), flaws, place) = (rest.split_at(face.size as usize), Flaws::default(), Line(file, face.line));
            if !flaws.admit(own.iter().map(|it| self.positions.get(it[0] as usize).map(|it| it.is_finite()))) {
                report_flaws(&flaws, report, &place);
                continue;
            }
            let mut is_dangling = false;
            let mut is_usable = |index: u32, is_finite: Option<bool>, noun: &'static str| {
                match is_finite {
                    None if index != ABSENT => is_dangling = true,
                    Some(false) => flaws.absent.push((noun, 1)),
                    _ => {}
                }
                is_finite == Some(true)
            };
            let unlisted = if face.smoothing == 0 { Normal::Flat } else { Normal::Smoothed(face.smoothing) };
            corners.clear();
            corners.extend(own.iter().map(|&[position, uv, normal]| {
                let has_uv = is_usable(uv, self.uvs.get(uv as usize).map(|it| it.is_finite()), "texture coordinate");
                let has_normal =
                    is_usable(normal, self.normals.get(normal as usize).map(|it| it.is_finite()), "normal");
                let normal = if has_normal { Normal::Listed(normal) } else { unlisted };
                Corner { position, uv: if has_uv { uv } else { ABSENT }, normal }
            }));
            if is_dangling {
                report.note(&place, "a face does without a normal or a texture coordinate that is not there");
            }
            if !flaws.absent.is_empty() {
                report_flaws(&flaws, report, &place);
            }
            points.clear();
            points.extend(corners.iter().map(|corner| self.positions[corner.position as usize]));
            triangulate(&points, |places| triangles.push(places.map(|place| corners[place])));
        }
        Triangles(triangles)
    }

    /// The length of the diagonal of the box around the triangles.
    pub fn size<'a>(&self, all: impl Iterator<Item = &'a Triangles>) -> f32 {
        let points = all.flat_map(|it| it.0.as_flattened()).map(|corner| self.positions[corner.position as usize]);
        let [min, max] = points.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[min, max], it| [min.min(it), max.max(it)]);
        min.distance(max)
    }

    /// Each face counts by its angle at the vertex.
    ///
    /// Thürmer and Wüthrich 1998, "Computing Vertex Normals from Polygonal Facets".
    pub fn smooth_normals<'a>(&self, all: impl Iterator<Item = &'a Triangles>) -> SmoothNormals {
        let mut sums = SmoothNormals::new();
        for (corners, first) in all.flat_map(|it| &it.0).flat_map(|corners| [0, 1, 2].map(|first| (corners, first))) {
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

    pub fn mesh(&mut self, triangles: &Triangles, smooth: &SmoothNormals) -> MeshData {
        let (mut earlier, mut vertices) = (HashMap::new(), Vec::<Corner>::new());
        let mut number = |corner: Corner| {
            let (latest, fresh) = (&mut self.latest[corner.position as usize], vertices.len() as u32);
            match vertices.get(*latest as usize).filter(|known| known.position == corner.position) {
                Some(&known) if known == corner => {}
                Some(&known) => {
                    earlier.insert(known, *latest);
                    *latest = earlier.get(&corner).copied().unwrap_or(fresh);
                }
                None => *latest = fresh,
            }
            vertices.extend((*latest == fresh).then_some(corner));
            *latest
        };
        let triangles = triangles.0.iter().map(|corners| corners.map(&mut number)).collect();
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
        if vertices.iter().any(|corner| corner.uv != ABSENT) {
            mesh.uvs = vertices.iter().map(|corner| *self.uvs.get(corner.uv as usize).unwrap_or(&Vec2::ZERO)).collect();
        }
        if self.has_colors() {
            let color = |corner: &Corner| *self.colors.get(corner.position as usize).unwrap_or(&Vec4::ONE);
            mesh.colors = vertices.iter().map(color).collect();
        }
        mesh
    }
}
