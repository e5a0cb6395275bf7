//! Meshes, with one material slot for each primitive.

use super::Importer;
use super::attributes::Attributes;
use super::deformation::influences;
use super::document::{EXPORT_AGAIN, Place};
use crate::formats::mesh_repair::{finish_mesh, repair_mesh, report_flaws, report_missing_uvs};
use crate::report::Locate;
use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec4};
use gltf::json::Index;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use ludus_core::Result;
use ludus_scene::animation::{Deformation, Deformers};
use ludus_scene::{Material, MeshData, MeshId};

impl Importer<'_> {
    pub fn mesh(&mut self, index: Index<gltf::json::Mesh>, deformation: &Deformation, user: &Place) -> Result<MeshId> {
        let source = user.follow(&self.document.root.meshes, index, "mesh")?;
        let (at_rest, skinning) = (*deformation == Deformation::default(), deformation.skinning.as_ref());
        if let Some(&id) = self.meshes.get(&index.value()).filter(|_| at_rest) {
            return Ok(id);
        }
        let weights = deformation.weights.or(source.weights.as_deref()).unwrap_or_default();
        let (mut merged, mut materials, mut origin) = (MeshData::default(), Vec::new(), None);
        for (primitive, slot) in source.primitives.iter().zip(0..) {
            let place = self.document.at(format!("meshes/{index}/primitives/{slot}"));
            let attributes = Attributes::new(self.document, primitive, &place)?;
            let mut part = self.primitive(&attributes, &place)?;
            let chosen = super::variants::material_of(primitive, self.variant, &place)?;
            let material = self.material(chosen, has_vertex_alpha(&part), &place)?;
            materials.push(material);
            report_missing_uvs(&self.scene.materials[material], &part, &mut self.report, &place);
            let deformers = Deformers {
                tangents_follow_second_uvs: prepare_tangents(&mut part, &self.scene.materials[material]),
                targets: self.morph_targets([index.value(), slot as usize], Some(weights), &place)?,
                influences: match skinning {
                    Some(it) => influences(&attributes, part.positions.len(), it.rig_from_mesh.len(), &place)?,
                    None => Vec::new(),
                },
            };
            let flaws = deformers.apply(&mut part, weights, skinning, &mut origin);
            report_flaws(&flaws.map_err(|error| error.at(place.locate()))?, &mut self.report, &place);
            merged.absorb(part, slot);
        }
        let place = self.document.at(format!("meshes/{index}"));
        let mesh =
            finish_mesh(MeshData { local_origin: origin.unwrap_or_default(), ..merged }, &mut self.report, &place)?;
        let name = source.name.clone().unwrap_or_else(|| format!("mesh {index}"));
        let id = self.scene.add_named_mesh(&name, mesh, materials).map_err(|error| place.blame(error))?;
        if at_rest {
            self.meshes.insert(index.value(), id);
        }
        Ok(id)
    }

    /// The result has passed [`MeshData::check`].
    pub fn primitive(&mut self, attributes: &Attributes, place: &Place) -> Result<MeshData> {
        if !attributes.has(Semantic::Positions) {
            self.report.note(place, "a primitive that has no positions is skipped");
            return Ok(MeshData::default());
        }
        let positions = narrowed(attributes.read(Semantic::Positions)?);
        let corners = attributes.corners()?.unwrap_or_else(|| (0..positions.len() as u32).collect());
        let triangles = match attributes.mode() {
            Checked::Valid(Mode::Triangles) => {
                let (triangles, rest) = corners.as_chunks();
                if !rest.is_empty() {
                    self.report.note(place, "the last corners make no whole triangle, and are skipped");
                }
                triangles.to_vec()
            }
            Checked::Valid(Mode::TriangleStrip) => {
                (2..corners.len()).map(|k| [corners[k - 2], corners[k - 1 + k % 2], corners[k - k % 2]]).collect()
            }
            Checked::Valid(Mode::TriangleFan) => {
                (2..corners.len()).map(|k| [corners[k - 1], corners[k], corners[0]]).collect()
            }
            Checked::Valid(_) => {
                self.report.loss(place, "points and lines are not rendered");
                Vec::new()
            }
            Checked::Invalid => return Err(place.error("its mode is not one of glTF's", EXPORT_AGAIN)),
        };
        let pairs = |set| -> Result<Vec<Vec2>> {
            let elements = attributes.read(Semantic::TexCoords(set))?;
            Ok(elements.into_iter().map(|uv| DVec2::from(uv).as_vec2()).collect())
        };
        let quadruples = |semantic| -> Result<Vec<Vec4>> {
            let elements = attributes.read(semantic)?;
            Ok(elements.into_iter().map(|element| DVec4::from(element).as_vec4()).collect())
        };
        self.document.folder.draw_triangles(triangles.len() as u64).map_err(|error| place.blame(error))?;
        let vertices = positions.len();
        let mut mesh = MeshData {
            positions,
            triangles,
            normals: self.fitting(narrowed(attributes.read(Semantic::Normals)?), vertices, place),
            uvs: self.fitting(pairs(0)?, vertices, place),
            second_uvs: self.fitting(pairs(1)?, vertices, place),
            colors: self.fitting(quadruples(Semantic::Colors(0))?, vertices, place),
            tangents: self.fitting(quadruples(Semantic::Tangents)?, vertices, place),
            ..MeshData::default()
        };
        repair_mesh(&mut mesh, &mut self.report, place)?;
        // A tangent of no length is absent too.
        mesh.tangents.iter_mut().filter(|it| it.truncate() == Vec3::ZERO).for_each(|it| *it = Vec4::ZERO);
        Ok(mesh)
    }

    /// An attribute with one value for each vertex, or none. Values past the last vertex belong to nothing.
    fn fitting<T>(&mut self, mut values: Vec<T>, vertices: usize, place: &Place) -> Vec<T> {
        if (1..vertices).contains(&values.len()) {
            self.report.loss(place, "an attribute that has fewer values than there are vertices is dropped");
            values.clear();
        }
        values.truncate(vertices);
        values
    }
}

pub fn has_vertex_alpha(part: &MeshData) -> bool {
    part.colors.iter().any(|color| color.w < 1.0)
}

/// Drops the tangents that go unused, and returns [`Deformers::tangents_follow_second_uvs`].
pub fn prepare_tangents(part: &mut MeshData, material: &Material) -> Option<bool> {
    // glTF ignores the tangents of a mesh that has no normals.
    if !material.needs_tangents() || part.normals.is_empty() || part.tangents.iter().all(|it| *it == Vec4::ZERO) {
        part.tangents.clear();
    }
    material.needs_tangents().then(|| material.tangent_map().is_some_and(|map| map.second_uvs))
}

fn narrowed(elements: Vec<[f64; 3]>) -> Vec<Vec3> {
    elements.into_iter().map(|element| DVec3::from(element).as_vec3()).collect()
}
