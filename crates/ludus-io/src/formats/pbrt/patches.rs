//! Bilinear patches as triangles. To pbrt, a PLY file's quads are such patches too.

use super::Importer;
use super::lexer::Place;
use crate::formats::mesh_repair::{repair_mesh, report_flaws};
use crate::formats::ply::Quad;
use glam::{Vec2, Vec3};
use ludus_core::Result;
use ludus_scene::{Flaws, MeshData};
use std::ops::{Add, Mul, Range};

/// The most cells along each side of a patch.
const MOST_STEPS: u32 = 16;

/// How far triangles may depart from a PLY file's quad, as a share of the mesh's size. It is about half a pixel in a
/// picture of the whole mesh, and leaves the quads of a dense mesh at two triangles each.
const TOLERANCE: f32 = 1.0 / 2048.0;

/// The corners of a patch that has no coordinates of its own.
const UNIT_SQUARE: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];

/// The triangles of one `Shape`.
pub struct Surface {
    pub mesh: MeshData,
    /// The triangles of each patch, in order. Every other triangle is a shape of its own to pbrt.
    pub patches: Vec<Range<usize>>,
}

impl From<MeshData> for Surface {
    fn from(mesh: MeshData) -> Self {
        Self { mesh, patches: Vec::new() }
    }
}

/// Four vertices of a mesh, which lie at (0, 0), (1, 0), (0, 1) and (1, 1).
#[derive(Clone, Copy)]
struct Patch([u32; 4]);

impl Importer<'_> {
    pub fn bilinear_mesh(
        &mut self,
        mut source: MeshData,
        mut patches: Vec<[u32; 4]>,
        needs_uvs: bool,
        place: &Place,
    ) -> Result<Surface> {
        let mut flaws = Flaws::default();
        let is_finite = |&index: &u32| source.positions.get(index as usize).map(|position| position.is_finite());
        patches.retain(|corners| flaws.admit(corners.iter().map(is_finite)));
        report_flaws(&flaws, &mut self.report, place);
        source.triangles = patches.iter().flat_map(|&[a, b, c, d]| [[a, b, d], [a, d, c]]).collect();
        repair_mesh(&mut source, &mut self.report, place)?;
        let steps_of = |&corners: &[u32; 4]| {
            let [a, b, c, d] = Patch(corners).of(&source.positions);
            let slip = if needs_uvs { Patch(corners).texture_slip(&source) } else { 0.0 };
            if (a + d - b - c).length() <= 1e-5 * a.distance(d) && slip <= 1e-4 * a.distance(d) {
                1
            } else {
                MOST_STEPS
            }
        };
        let steps = Vec::from_iter(patches.iter().map(steps_of));
        self.make_room(0, &steps, place)?;
        let mut surface = Surface::from(MeshData { local_origin: source.local_origin, ..MeshData::default() });
        for (corners, steps) in patches.into_iter().zip(steps) {
            let first = surface.mesh.triangles.len();
            surface.mesh.append(&Patch(corners).grid(&source, steps), 0);
            surface.patches.push(first..surface.mesh.triangles.len());
        }
        Ok(surface)
    }

    /// A PLY file's mesh, in which each quad that its two triangles do not show well has become a grid.
    pub fn with_quads_as_patches(
        &mut self,
        mut mesh: MeshData,
        quads: &[Quad],
        needs_uvs: bool,
        place: &Place,
    ) -> Result<Surface> {
        if quads.is_empty() {
            return Ok(mesh.into());
        }
        let patch_of = |&Quad { corners: [a, b, c, d], .. }: &Quad| Patch([a, b, d, c]);
        let used = mesh.triangles.as_flattened().iter().map(|&index| mesh.positions[index as usize]);
        let [min, max] = used.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[min, max], it| [min.min(it), max.max(it)]);
        let steps_of = |patch: Patch| {
            let slip = if needs_uvs { patch.texture_slip(&mesh) } else { 0.0 };
            // The error of a grid falls with the square of its steps.
            let steps = (patch.bulge(&mesh).max(slip) / (TOLERANCE * min.distance(max))).sqrt().ceil();
            (steps as u32).clamp(1, MOST_STEPS)
        };
        let steps = Vec::from_iter(quads.iter().map(patch_of).map(steps_of));
        self.make_room(mesh.triangles.len() - 2 * quads.len(), &steps, place)?;
        let (given, lacks_uvs) = (std::mem::take(&mut mesh.triangles), needs_uvs && mesh.uvs.is_empty());
        let (mut grids, mut triangles, mut patches, mut done) = (MeshData::default(), Vec::new(), Vec::new(), 0);
        for (quad, steps) in quads.iter().zip(steps) {
            let own = quad.triangle as usize..quad.triangle as usize + 2;
            triangles.extend_from_slice(&given[done..own.start]);
            let first = triangles.len();
            done = own.end;
            if steps == 1 && !lacks_uvs {
                triangles.extend_from_slice(&given[own]);
            } else {
                let (grid, before) = (patch_of(quad).grid(&mesh, steps), mesh.positions.len() + grids.positions.len());
                triangles.extend(grid.triangles.iter().map(|corners| corners.map(|index| index + before as u32)));
                grids.append(&MeshData { triangles: Vec::new(), ..grid }, 0);
            }
            patches.push(first..triangles.len());
        }
        triangles.extend_from_slice(&given[done..]);
        if mesh.uvs.is_empty() && !lacks_uvs {
            grids.uvs.clear();
        }
        mesh.append(&grids, 0);
        let mut surface = Surface { mesh: MeshData { triangles, ..mesh }, patches };
        if lacks_uvs {
            surface.give_triangles_uvs();
        }
        Ok(surface)
    }

    /// Refuses grids of these steps, beside some triangles, if the scene has no room for them.
    fn make_room(&mut self, triangles: usize, steps: &[u32], place: &Place) -> Result<()> {
        let tessellated = steps.iter().filter(|&&steps| steps > 1).count() as u64;
        self.report.add(place, "a bilinear patch is tessellated".into(), false, tessellated);
        let cells: u64 = steps.iter().map(|&steps| u64::from(steps * steps)).sum();
        self.folder.check_room_for_triangles(triangles as u64 + 2 * cells)
    }
}

impl Surface {
    /// Gives each triangle that is no part of a patch the same three coordinates, as pbrt does where a mesh has none.
    pub fn give_triangles_uvs(&mut self) {
        self.mesh.unshare_vertices();
        let mut uvs = [Vec2::ZERO, Vec2::X, Vec2::ONE].repeat(self.mesh.triangles.len());
        for corners in self.patches.iter().map(|triangles| 3 * triangles.start..3 * triangles.end) {
            uvs[corners.clone()].copy_from_slice(&self.mesh.uvs[corners]);
        }
        self.mesh.uvs = uvs;
    }
}

/// The mean steps along a patch's two axes, and its twist: how far its fourth corner is from completing a parallelogram.
fn derivatives([a, b, c, d]: [Vec3; 4]) -> [Vec3; 3] {
    [0.5 * ((b - a) + (d - c)), 0.5 * ((c - a) + (d - b)), (d - c) - (b - a)]
}

impl Patch {
    fn of<T: Copy>(self, values: &[T]) -> [T; 4] {
        self.0.map(|index| values[index as usize])
    }

    fn uvs(self, mesh: &MeshData) -> [Vec2; 4] {
        if mesh.uvs.is_empty() { UNIT_SQUARE } else { self.of(&mesh.uvs) }
    }

    /// How far its middle lies off its two triangles.
    fn bulge(self, mesh: &MeshData) -> f32 {
        let [along_u, along_v, twist] = derivatives(self.of(&mesh.positions));
        0.25 * twist.dot(along_u.cross(along_v).normalize_or_zero()).abs()
    }

    /// About how far its two triangles would move a texture over it. They are exact where the coordinates twist as the
    /// positions do.
    fn texture_slip(self, mesh: &MeshData) -> f32 {
        let [along_u, along_v, twist] = derivatives(self.of(&mesh.positions));
        let [uv_along_u, uv_along_v, uv_twist] = derivatives(self.uvs(mesh).map(|uv| uv.extend(0.0)));
        let area = uv_along_u.cross(uv_along_v).z;
        if area == 0.0 {
            return 0.0;
        }
        let [u, v] = [uv_twist.cross(uv_along_v).z / area, uv_along_u.cross(uv_twist).z / area];
        0.25 * (twist - u * along_u - v * along_v).length()
    }

    fn grid(self, source: &MeshData, steps: u32) -> MeshData {
        fn blend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>([a, b, c, d]: [T; 4], at: Vec2) -> T {
            (a * (1.0 - at.x) + b * at.x) * (1.0 - at.y) + (c * (1.0 - at.x) + d * at.x) * at.y
        }
        let mut mesh = MeshData::default();
        for (row, column) in (0..=steps).flat_map(|row| (0..=steps).map(move |column| (row, column))) {
            let at = Vec2::new(column as f32, row as f32) / steps as f32;
            let position = |at: Vec2| -> Vec3 { blend(self.of(&source.positions), at) };
            let along_u = position(at.with_x(1.0)) - position(at.with_x(0.0));
            let along_v = position(at.with_y(1.0)) - position(at.with_y(0.0));
            mesh.positions.push(position(at));
            mesh.normals.push(if source.normals.is_empty() {
                along_u.cross(along_v)
            } else {
                blend(self.of(&source.normals), at)
            });
            mesh.uvs.push(if source.uvs.is_empty() { at } else { blend(self.of(&source.uvs), at) });
            if row < steps && column < steps {
                let (low, high) = (row * (steps + 1) + column, (row + 1) * (steps + 1) + column);
                mesh.triangles.extend([[low, low + 1, high + 1], [low, high + 1, high]]);
            }
        }
        mesh
    }
}
