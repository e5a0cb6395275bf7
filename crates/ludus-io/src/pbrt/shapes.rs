//! The triangles of each `Shape`.

use super::Importer;
use super::params::{Entity, Type};
use crate::ply;
use crate::source::{File, unpack};
use glam::{Vec2, Vec3};
use ludus_scene::shapes::{self, Sweep};
use ludus_scene::{MeshData, Result};
use std::ops::{Add, Mul};

/// Segments in a revolution. A sphere of this many has 0.05% too little area.
const SEGMENTS: u32 = 128;
/// An emitting sphere is never shared between instances, and its outline is seldom seen. It lacks 0.2%.
const EMITTER_SEGMENTS: u32 = 64;
/// Quads along each side of a bilinear patch that is not a parallelogram.
const PATCH_STEPS: u32 = 16;

/// Where a shape's triangles come from. Equal recipes share one mesh.
#[derive(Clone, Debug, PartialEq)]
pub enum Recipe {
    Inline,
    File(String),
    /// Of radius one, so that spheres of all sizes are equal.
    Sphere([f64; 2], f64, u32),
    Disk {
        radius: f64,
        inner_radius: f64,
        height: f64,
        radians: f64,
    },
    Cylinder {
        radius: f64,
        heights: [f64; 2],
        radians: f64,
    },
}

impl Importer<'_> {
    /// A shape's recipe, and the scale to place it with. `None` if the shape is dropped.
    pub fn recipe(&mut self, entity: &Entity, emits: bool) -> Result<Option<(Recipe, f64)>> {
        let recipe = match entity.kind.as_str() {
            "trianglemesh" | "bilinearmesh" => Recipe::Inline,
            "loopsubdiv" => {
                self.report.loss(&entity.place, "a subdivision surface is replaced by its control mesh");
                Recipe::Inline
            }
            "plymesh" => Recipe::File(entity.required(Type::String, "string filename")?.string()?.into()),
            "sphere" | "disk" | "cylinder" => {
                self.report.note(&entity.place, format!("a {} is tessellated", entity.kind));
                return quadric(entity, if emits { EMITTER_SEGMENTS } else { SEGMENTS }).map(Some);
            }
            kind => {
                self.report.loss(&entity.place, format!("the \"{kind}\" shape is not supported, and is dropped"));
                return Ok(None);
            }
        };
        Ok(Some((recipe, 1.0)))
    }

    /// Follows a recipe. The result has passed [`MeshData::check`].
    pub fn triangles(&mut self, entity: &Entity, recipe: &Recipe) -> Result<MeshData> {
        let sweep = |radians| Sweep { radians, segments: SEGMENTS };
        let mesh = match *recipe {
            Recipe::Inline if entity.kind == "bilinearmesh" => self.bilinear_mesh(entity)?,
            Recipe::Inline => MeshData { triangles: indices(entity)?, ..vertices(entity)? },
            Recipe::File(ref name) => {
                let File { path, bytes, .. } = self.folder.open(name).map_err(entity.place.blame())?;
                let bytes = unpack(&path, bytes, &self.folder.limits())?;
                // pbrt reads no colours.
                MeshData { colors: Vec::new(), ..ply::read(self.folder, &path, &bytes, &mut self.report)?.mesh }
            }
            Recipe::Sphere(heights, radians, segments) => shapes::sphere(1.0, heights, Sweep { radians, segments }),
            Recipe::Disk { radius, inner_radius, height, radians } => {
                shapes::disk(radius, inner_radius, height, sweep(radians))
            }
            Recipe::Cylinder { radius, heights, radians } => shapes::cylinder(radius, heights, sweep(radians)),
        };
        mesh.check().map_err(entity.place.blame())?;
        if mesh.triangles.is_empty() {
            self.report.loss(&entity.place, "a mesh has no faces, and points are not rendered");
        }
        Ok(mesh)
    }

    fn bilinear_mesh(&mut self, entity: &Entity) -> Result<MeshData> {
        let (source, patches) = (vertices(entity)?, indices::<4>(entity)?);
        let halves = patches.iter().flat_map(|&[a, b, c, d]| [[a, b, d], [a, d, c]]).collect();
        let source = MeshData { triangles: halves, ..source };
        source.check().map_err(entity.place.blame())?;
        let mut mesh = MeshData::default();
        for patch in patches {
            let corners = patch.map(|index| source.positions[index as usize]);
            let twist = corners[0] + corners[3] - corners[1] - corners[2];
            let is_parallelogram = twist.length() <= 1e-5 * corners[0].distance(corners[3]);
            if !is_parallelogram {
                self.report.note(&entity.place, "a bilinear patch is tessellated");
            }
            mesh.append(&tessellate_patch(&source, patch, if is_parallelogram { 1 } else { PATCH_STEPS }), 0);
        }
        Ok(mesh)
    }
}

fn quadric(entity: &Entity, sphere_segments: u32) -> Result<(Recipe, f64)> {
    let radius = entity.float("radius", 1.0)?;
    if radius <= 0.0 {
        return Err(entity.place.error(format!("the radius is {radius}"), "use a radius above zero"));
    }
    let radians = entity.float("phimax", 360.0)?.clamp(0.0, 360.0).to_radians();
    let heights = |default: f64| -> Result<[f64; 2]> {
        let (low, high) = (entity.float("zmin", -default)?, entity.float("zmax", default)?);
        Ok([low.min(high), low.max(high)])
    };
    Ok(match entity.kind.as_str() {
        "sphere" => (Recipe::Sphere(heights(radius)?.map(|z| z / radius), radians, sphere_segments), radius),
        "cylinder" => (Recipe::Cylinder { radius, heights: heights(1.0)?, radians }, 1.0),
        _ => {
            let (inner_radius, height) = (entity.float("innerradius", 0.0)?, entity.float("height", 0.0)?);
            (Recipe::Disk { radius, inner_radius, height, radians }, 1.0)
        }
    })
}

fn vertices(entity: &Entity) -> Result<MeshData> {
    entity.required(Type::Triple, "point3 P")?;
    Ok(MeshData {
        positions: entity.triples("P")?,
        normals: entity.triples("N")?,
        uvs: entity.pairs("uv")?,
        tangents: entity.triples("S")?.iter().map(|tangent| tangent.extend(1.0)).collect(),
        ..MeshData::default()
    })
}

/// The corners of each face. A mesh of one face may leave them out.
fn indices<const N: usize>(entity: &Entity) -> Result<Vec<[u32; N]>> {
    let vertex_count = entity.required(Type::Triple, "point3 P")?.groups::<3>()?.len();
    if vertex_count == N && entity.find("indices", &[Type::Integer]).is_none() {
        return Ok(vec![std::array::from_fn(|corner| corner as u32)]);
    }
    let param = entity.required(Type::Integer, "integer indices")?;
    if let Some(index) = param.numbers.iter().find(|index| !(0.0..vertex_count as f64).contains(index)) {
        let message = format!("the index {index} is out of range: the mesh has {vertex_count} vertices");
        return Err(param
            .place
            .error(message, "indices count from zero; correct the index, or add the vertex to \"P\""));
    }
    Ok(param.groups()?.iter().map(|face: &[f64; N]| face.map(|index| index as u32)).collect())
}

/// A grid over one patch, whose corners are at (0, 0), (1, 0), (0, 1) and (1, 1).
fn tessellate_patch(source: &MeshData, patch: [u32; 4], steps: u32) -> MeshData {
    fn blend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(values: &[T], patch: [u32; 4], at: Vec2) -> T {
        let [a, b, c, d] = patch.map(|index| values[index as usize]);
        (a * (1.0 - at.x) + b * at.x) * (1.0 - at.y) + (c * (1.0 - at.x) + d * at.x) * at.y
    }
    let mut mesh = MeshData::default();
    for (row, column) in (0..=steps).flat_map(|row| (0..=steps).map(move |column| (row, column))) {
        let at = Vec2::new(column as f32, row as f32) / steps as f32;
        let position = |at: Vec2| -> Vec3 { blend(&source.positions, patch, at) };
        let along_u = position(at.with_x(1.0)) - position(at.with_x(0.0));
        let along_v = position(at.with_y(1.0)) - position(at.with_y(0.0));
        mesh.positions.push(position(at));
        mesh.normals.push(if source.normals.is_empty() {
            along_u.cross(along_v)
        } else {
            blend(&source.normals, patch, at)
        });
        mesh.uvs.push(if source.uvs.is_empty() { at } else { blend(&source.uvs, patch, at) });
        if row < steps && column < steps {
            let (low, high) = (row * (steps + 1) + column, (row + 1) * (steps + 1) + column);
            mesh.triangles.extend([[low, low + 1, high + 1], [low, high + 1, high]]);
        }
    }
    mesh
}
