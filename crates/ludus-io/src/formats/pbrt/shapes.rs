//! The triangles of each `Shape`.

use super::Importer;
use super::lexer::Name;
use super::params::{Entity, Param, Type};
use super::patches::Surface;
use crate::formats::mesh_repair::repair_mesh;
use crate::formats::placing::SCALED_TO_NOTHING;
use glam::{DVec2, DVec3};
use ludus_core::Result;
use ludus_scene::MeshData;
use ludus_scene::geometry::map_coordinates::local_origin_in_scene;
use ludus_scene::geometry::shapes::{self, Sweep};

/// Segments in a revolution. A sphere of this many has 0.05% too little area.
const SEGMENTS: u32 = 128;
/// An emitting sphere is never shared between instances, and its outline is seldom seen. It lacks 0.2%.
const EMITTER_SEGMENTS: u32 = 64;

/// Where a shape's triangles come from. Equal recipes share one mesh.
#[derive(Clone, Debug, PartialEq)]
pub enum Recipe {
    Inline,
    File(Name),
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

impl Recipe {
    pub fn is_quadric(&self) -> bool {
        !matches!(self, Self::Inline | Self::File(_))
    }
}

impl Importer<'_> {
    /// A shape's recipe, and the scale to place it with. `None` if the shape is dropped.
    pub fn recipe(&mut self, entity: &Entity, emits: bool) -> Result<Option<(Recipe, f64)>> {
        // These serve Ptex, the sampling of a light, and displacement and subdivision, which are losses of their own.
        entity.pass_over(&["faceIndices", "emissionfilename", "edgelength", "levels", "scheme"]);
        let recipe = match entity.kind.as_str() {
            "trianglemesh" | "bilinearmesh" => Recipe::Inline,
            "loopsubdiv" => {
                self.report.loss(&entity.place, "a subdivision surface is replaced by its control mesh");
                Recipe::Inline
            }
            "plymesh" => Recipe::File(entity.required(Type::String, "string filename")?.string()?.clone()),
            "sphere" | "disk" | "cylinder" if entity.float("radius", 1.0)? == 0.0 => {
                self.report.note(&entity.place, SCALED_TO_NOTHING);
                return Ok(None);
            }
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

    /// Follows a recipe, if the scene has room for its triangles. The mesh has passed [`MeshData::check`].
    pub fn surface(&mut self, entity: &Entity, recipe: &Recipe, needs_uvs: bool) -> Result<Surface> {
        let sweep = |radians| Sweep { radians, segments: SEGMENTS };
        let mut surface = match *recipe {
            Recipe::Inline if entity.kind == "bilinearmesh" => {
                let patches = self.faces(entity)?;
                let vertices = self.vertices(entity)?;
                self.bilinear_mesh(vertices, patches, needs_uvs, &entity.place)?
            }
            Recipe::Inline => MeshData { triangles: self.faces(entity)?, ..self.vertices(entity)? }.into(),
            Recipe::File(ref name) => {
                let ply = self.take_ply(name)?;
                // pbrt reads no colours.
                self.with_quads_as_patches(
                    MeshData { colors: Vec::new(), ..ply.mesh },
                    &ply.quads,
                    needs_uvs,
                    &entity.place,
                )?
            }
            Recipe::Sphere(heights, radians, segments) => {
                shapes::sphere(1.0, heights, Sweep { radians, segments }).into()
            }
            Recipe::Disk { radius, inner_radius, height, radians } => {
                shapes::disk(radius, inner_radius, height, sweep(radians)).into()
            }
            Recipe::Cylinder { radius, heights, radians } => shapes::cylinder(radius, heights, sweep(radians)).into(),
        };
        self.folder.check_room_for_triangles(surface.mesh.triangles.len() as u64)?;
        if surface.mesh.triangles.is_empty() {
            self.report.loss(&entity.place, "a mesh has no faces, and points are not rendered");
        }
        repair_mesh(&mut surface.mesh, &mut self.report, &entity.place)?;
        Ok(surface)
    }

    fn vertices(&mut self, entity: &Entity) -> Result<MeshData> {
        let positions = entity.required(Type::Triple, "point3 P")?.groups()?.iter().map(|&it| DVec3::from(it));
        let (count, local_origin) = (positions.len(), local_origin_in_scene(positions.clone()));
        let normals = self.attribute(entity.find("N", &[Type::Triple]), count)?;
        let uvs = self.attribute(entity.find("uv", &[Type::Pair, Type::Float]), count)?;
        let tangents = self.attribute(entity.find("S", &[Type::Triple]), count)?;
        let tangent = |along: DVec3| along.as_vec3().extend(f32::from(along != DVec3::ZERO));
        Ok(MeshData {
            positions: positions.map(|position| (position - local_origin).as_vec3()).collect(),
            normals: normals.iter().map(|&normal| DVec3::from(normal).as_vec3()).collect(),
            uvs: uvs.iter().map(|&uv| DVec2::from(uv).as_vec2()).collect(),
            tangents: tangents.iter().map(|&along| tangent(along.into())).collect(),
            local_origin,
            ..MeshData::default()
        })
    }

    /// One value for each vertex. As in pbrt, an array of another length is left out.
    fn attribute<'p, const N: usize>(&mut self, param: Option<&'p Param>, vertices: usize) -> Result<&'p [[f64; N]]> {
        let Some(param) = param else { return Ok(&[]) };
        let values = param.groups()?;
        if values.len() != vertices {
            self.report
                .note(&param.place, format!("\"{}\" is left out: it has not one value for each vertex", param.name));
            return Ok(&[]);
        }
        Ok(values)
    }

    /// The corners of each face, which may be out of range. A mesh of one face may leave them out.
    fn faces<const N: usize>(&mut self, entity: &Entity) -> Result<Vec<[u32; N]>> {
        let vertex_count = entity.required(Type::Triple, "point3 P")?.groups::<3>()?.len();
        if vertex_count == N && entity.find("indices", &[Type::Integer]).is_none() {
            return Ok(vec![std::array::from_fn(|corner| corner as u32)]);
        }
        let param = entity.required(Type::Integer, "integer indices")?;
        let (faces, rest) = param.numbers.as_chunks::<N>();
        self.folder.check_room_for_triangles(faces.len() as u64)?;
        if !rest.is_empty() {
            self.report.note(&param.place, "the last indices make no whole face, and are skipped");
        }
        Ok(faces.iter().map(|face| face.map(|index| u32::try_from(index as i64).unwrap_or(u32::MAX))).collect())
    }
}

fn quadric(entity: &Entity, sphere_segments: u32) -> Result<(Recipe, f64)> {
    let radius = entity.float("radius", 1.0)?;
    if radius < 0.0 {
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
