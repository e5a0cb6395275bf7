//! The polygons of an OBJ file as meshes.

use super::lists::{ABSENT, Corners, Faces, Lists, Polygons};
use super::numbering::Numbering;
use super::smoothing::SmoothNormals;
use super::statements::Line;
use crate::formats::mesh_repair::report_flaws;
use crate::formats::pieces::{PIECE_BYTES, for_each_in_order};
use crate::formats::polygon::{as_triangles, triangulate};
use crate::report::Report;
use glam::{DVec3, Vec2, Vec3, Vec4};
use ludus_scene::geometry::map_coordinates::{local_origin, used_positions};
use ludus_scene::{Flaws, MeshData};
use rayon::prelude::*;
use std::convert::Infallible;
use std::path::Path;

/// About how many corners or vertices one thread takes at a time.
const BLOCK: usize = PIECE_BYTES / 4;

/// The vertex lists, once the whole file is read.
pub struct Vertices {
    /// What is taken off the positions.
    pub origin: DVec3,
    positions: Vec<Vec3>,
    colors: Vec<Vec4>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// Whether every entry of the three lists is finite.
    is_finite: bool,
    /// The table of each mesh's [`Numbering`]. It is made once, since a file may have very many small meshes.
    latest: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Normal {
    Flat,
    Listed(u32),
    /// The mean over the faces of this smoothing group.
    Smoothed(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Corner {
    pub position: u32,
    /// It may be [`ABSENT`].
    pub uv: u32,
    pub normal: Normal,
}

/// Triangles that share a material.
#[derive(Default)]
pub struct Triangles {
    /// Each index is [`ABSENT`], or names something that is finite.
    corners: Corners,
    /// The smoothing group of each triangle, up to the last that has one.
    pub smoothing: Vec<u32>,
}

impl Triangles {
    pub fn is_empty(&self) -> bool {
        self.corners.len() == 0
    }

    #[inline]
    fn corner(&self, place: usize) -> Corner {
        let [position, uv, normal] = self.corners.get(place);
        let normal = match (normal, self.smoothing.get(place / 3)) {
            (ABSENT, None | Some(0)) => Normal::Flat,
            (ABSENT, Some(&group)) => Normal::Smoothed(group),
            (index, _) => Normal::Listed(index),
        };
        Corner { position, uv, normal }
    }

    #[inline]
    pub fn corners_of(&self, triangle: usize) -> [Corner; 3] {
        [self.corner(3 * triangle), self.corner(3 * triangle + 1), self.corner(3 * triangle + 2)]
    }

    fn set_smoothing(&mut self, triangles: std::ops::Range<usize>, group: u32) {
        if group != 0 {
            self.smoothing.resize(triangles.start, 0);
            self.smoothing.resize(triangles.end, group);
        }
    }

    fn append(&mut self, later: Self) {
        if !later.smoothing.is_empty() {
            self.smoothing.resize(self.corners.len() / 3, 0);
            self.smoothing.extend(later.smoothing);
        }
        self.corners.extend(&later.corners, 0..later.corners.len(), |_, index| index);
    }
}

fn gather<S: Sync, T: Send>(sources: &[S], value: impl Fn(&S) -> T + Send + Sync) -> Vec<T> {
    sources.par_iter().with_min_len(BLOCK).map(value).collect()
}

/// The test of a block has no exit, so that it is vectorised.
fn all_pass<T: Copy + Sync>(values: &[T], test: impl Fn(T) -> bool + Sync) -> bool {
    values.par_chunks(BLOCK).all(|block| block.iter().fold(true, |all, &it| all & test(it)))
}

impl Vertices {
    pub fn new<'a>(mut lists: Lists, all: impl Iterator<Item = &'a Polygons>) -> Self {
        let used = used_positions(&lists.positions, all.flat_map(|it| &it.corners.0[0]).copied());
        let (origin, colors) = (local_origin(used), lists.take_colors());
        let (positions, uvs, normals) =
            (gather(&lists.positions, |it| (it - origin).as_vec3()), lists.uvs, lists.normals);
        let numbers = [bytemuck::cast_slice(&positions), bytemuck::cast_slice(&uvs), bytemuck::cast_slice(&normals)];
        let is_finite = numbers.into_iter().all(|numbers| all_pass(numbers, f32::is_finite));
        Self { origin, latest: vec![ABSENT; positions.len()], positions, colors, uvs, normals, is_finite }
    }

    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    pub fn has_colors(&self) -> bool {
        !self.colors.is_empty()
    }

    /// Skips each face that has no place in space, and leaves out the other attributes that cannot be used.
    pub fn triangles(&self, polygons: Polygons, file: &Path, report: &mut Report) -> Triangles {
        let (Polygons { faces, corners }, mut triangles) = (polygons, Triangles::default());
        let is_sound = self.is_sound(&corners);
        if is_sound && faces.iter().all(|it| it.size == 3) {
            let mut end = 0;
            for faces in &faces {
                triangles.set_smoothing(end..end + faces.count as usize, faces.smoothing);
                end += faces.count as usize;
            }
            return Triangles { corners, ..triangles };
        }
        let (mut rest, mut end) = (&faces[..], 0);
        let pieces = std::iter::from_fn(|| {
            let start = end;
            let last = rest.iter().position(|faces| {
                end += faces.corner_count();
                end - start >= BLOCK
            });
            Some((rest.split_off(..=last.or(rest.len().checked_sub(1))?)?, start))
        });
        let cut = |(faces, first_corner)| self.cut(faces, (&corners, first_corner), is_sound, file);
        let Ok(()) = for_each_in_order(pieces, cut, |(later, notes)| {
            triangles.append(later);
            report.merge(notes);
            Ok::<(), Infallible>(())
        });
        triangles
    }

    /// Whether the corners are sure to name only what is there and is finite.
    fn is_sound(&self, Corners([positions, uvs, normals]): &Corners) -> bool {
        let [position_count, uv_count, normal_count] =
            [self.positions.len(), self.uvs.len(), self.normals.len()].map(|it| it as u32);
        self.is_finite
            && all_pass(positions, |index| index < position_count)
            && all_pass(uvs, |index| index < uv_count || index == ABSENT)
            && all_pass(normals, |index| index < normal_count || index == ABSENT)
    }

    /// The triangles of some faces whose corners begin at `next`, and the notes on those faces.
    fn cut(
        &self,
        all: &[Faces],
        (corners, mut next): (&Corners, usize),
        is_sound: bool,
        file: &Path,
    ) -> (Triangles, Report) {
        let (mut triangles, mut report, mut own, mut points) =
            (Triangles::default(), Report::default(), Vec::new(), Vec::new());
        for faces in all {
            let before = triangles.corners.len() / 3;
            for line in (0..faces.count).map(|number| Line(file, faces.first_line.saturating_add(number))) {
                own.clear();
                own.extend((next..next + faces.size as usize).map(|place| corners.get(place)));
                next += own.len();
                if is_sound || self.repair(&mut own, &line, &mut report) {
                    points.clear();
                    points.extend(own.iter().map(|corner| self.positions[corner[0] as usize]));
                    let remark = triangulate(&points, |places| {
                        places.iter().for_each(|&it| triangles.corners.push(own[it], ABSENT))
                    });
                    remark.into_iter().for_each(|it| report.note(&line, it));
                }
            }
            triangles.set_smoothing(before..triangles.corners.len() / 3, faces.smoothing);
        }
        (triangles, report)
    }

    /// Makes the attributes of a face that cannot be used absent. Returns whether the face has a place in space.
    fn repair(&self, face: &mut [[u32; 3]], place: &Line, report: &mut Report) -> bool {
        let (mut flaws, mut is_dangling) = (Flaws::default(), false);
        if !flaws.admit(face.iter().map(|it| self.positions.get(it[0] as usize).map(|it| it.is_finite()))) {
            report_flaws(&flaws, report, place);
            return false;
        }
        for [_, uv, normal] in face {
            let verdicts = [
                self.uvs.get(*uv as usize).map(|it| it.is_finite()),
                self.normals.get(*normal as usize).map(|it| it.is_finite()),
            ];
            for ((index, noun), is_finite) in [(uv, "texture coordinate"), (normal, "normal")].into_iter().zip(verdicts)
            {
                match is_finite {
                    Some(true) => continue,
                    Some(false) => flaws.absent.push((noun, 1)),
                    None => is_dangling |= *index != ABSENT,
                }
                *index = ABSENT;
            }
        }
        if is_dangling {
            report.note(place, "a face does without a normal or a texture coordinate that is not there");
        }
        if !flaws.absent.is_empty() {
            report_flaws(&flaws, report, place);
        }
        true
    }

    /// The length of the diagonal of the box around the triangles.
    pub fn size<'a>(&self, all: impl Iterator<Item = &'a Triangles>) -> f32 {
        let points = used_positions(&self.positions, all.flat_map(|it| &it.corners.0[0]).copied());
        let [min, max] = points.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[min, max], it| [min.min(it), max.max(it)]);
        min.distance(max)
    }

    pub fn mesh(&mut self, mut triangles: Triangles, smooth: &SmoothNormals) -> MeshData {
        let mut numbering = Numbering::new(&mut self.latest);
        // Each corner's vertex takes the place of its position, so that the triangles need no memory of their own.
        for place in 0..triangles.corners.len() {
            triangles.corners.0[0][place] = numbering.number(triangles.corner(place));
        }
        let (indices, vertices) =
            (std::mem::take(&mut triangles.corners.0[0]), std::mem::take(&mut numbering.vertices));
        drop((triangles, numbering));
        let positions = gather(&vertices, |corner| self.positions[corner.position as usize]);
        let mut mesh = MeshData { positions, triangles: as_triangles(indices), ..MeshData::default() };
        if vertices.iter().any(|corner| corner.normal != Normal::Flat) {
            let normal = |corner: &Corner| match corner.normal {
                Normal::Flat => Vec3::ZERO,
                Normal::Listed(index) => self.normals[index as usize],
                Normal::Smoothed(group) => smooth.at(corner.position, group),
            };
            mesh.normals = gather(&vertices, normal);
        }
        if vertices.iter().any(|corner| corner.uv != ABSENT) {
            mesh.uvs = gather(&vertices, |corner| *self.uvs.get(corner.uv as usize).unwrap_or(&Vec2::ZERO));
        }
        if self.has_colors() {
            let color = |corner: &Corner| *self.colors.get(corner.position as usize).unwrap_or(&Vec4::ONE);
            mesh.colors = gather(&vertices, color);
        }
        mesh
    }
}
