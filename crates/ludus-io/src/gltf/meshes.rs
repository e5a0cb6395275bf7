//! Meshes, with one material slot for each primitive. Morph targets and skins are applied here, once.

use super::Importer;
use super::document::{EXPORT_AGAIN, Place};
use crate::import::finish_mesh;
use glam::{DMat3, DMat4, DVec2, DVec3, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};
use ludus_scene::{MeshData, MeshId, Result};

/// How a node deforms its mesh.
#[derive(Default)]
pub struct Pose<'a> {
    pub weights: Option<&'a [f32]>,
    /// From the mesh's space to world space, for each joint.
    pub joints: Option<Vec<DMat4>>,
}

impl Importer<'_> {
    pub fn mesh(&mut self, index: Index<gltf::json::Mesh>, pose: &Pose, user: &Place) -> Result<MeshId> {
        let source = user.follow(&self.document.root.meshes, index, "mesh")?;
        let at_rest = pose.weights.is_none() && pose.joints.is_none();
        if let Some(&id) = self.meshes.get(&index.value()).filter(|_| at_rest) {
            return Ok(id);
        }
        let weights = pose.weights.or(source.weights.as_deref()).unwrap_or_default();
        let (mut merged, mut materials) = (MeshData::default(), Vec::new());
        for (primitive, slot) in source.primitives.iter().zip(0..) {
            let place = self.document.at(format!("meshes/{index}/primitives/{slot}"));
            materials.push(self.material(primitive.material, &place)?);
            let mut part = self.primitive(primitive, &place)?;
            self.morph(&mut part, primitive, weights, &place)?;
            if let Some(joints) = &pose.joints {
                self.skin(&mut part, primitive, joints, &place)?;
            }
            merged.append(&part, slot);
        }
        let place = self.document.at(format!("meshes/{index}"));
        let mesh = finish_mesh(merged, &mut self.report, &place)?;
        let id = self.scene.add_mesh(mesh, materials).map_err(|error| place.blame(error))?;
        if at_rest {
            self.meshes.insert(index.value(), id);
        }
        Ok(id)
    }

    fn vectors(&self, accessor: Option<Index<Accessor>>, place: &Place) -> Result<Vec<Vec3>> {
        let elements = accessor.map_or(Ok(Vec::new()), |accessor| self.document.read(accessor, place))?;
        Ok(elements.into_iter().map(|element| DVec3::from(element).as_vec3()).collect())
    }

    /// The result has passed [`MeshData::check`].
    fn primitive(&mut self, primitive: &Primitive, place: &Place) -> Result<MeshData> {
        let positions = self.vectors(attribute(primitive, Semantic::Positions), place)?;
        let corners: Vec<u32> = match primitive.indices {
            Some(indices) => self.document.read(indices, place)?.iter().map(|&[index]| index as u32).collect(),
            None => (0..positions.len() as u32).collect(),
        };
        let triangles = match primitive.mode {
            Checked::Valid(Mode::Triangles) => match corners.as_chunks() {
                (triangles, []) => triangles.to_vec(),
                _ => {
                    return Err(
                        place.error(format!("{} corners do not make whole triangles", corners.len()), EXPORT_AGAIN)
                    );
                }
            },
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
        let uvs = attribute(primitive, Semantic::TexCoords(0))
            .map_or(Ok(Vec::new()), |uvs| self.document.read(uvs, place))?;
        if attribute(primitive, Semantic::Colors(0)).is_some() {
            self.report.loss(place, "vertex colours are not read");
        }
        let mesh = MeshData {
            positions,
            triangles,
            normals: self.vectors(attribute(primitive, Semantic::Normals), place)?,
            uvs: uvs.into_iter().map(|uv| DVec2::from(uv).as_vec2()).collect(),
            ..MeshData::default()
        };
        mesh.check().map_err(|error| place.blame(error))?;
        Ok(mesh)
    }

    fn morph(&self, mesh: &mut MeshData, primitive: &Primitive, weights: &[f32], place: &Place) -> Result<()> {
        for (target, &weight) in primitive.targets.iter().flatten().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for (values, accessor) in [(&mut mesh.positions, target.positions), (&mut mesh.normals, target.normals)] {
                values
                    .iter_mut()
                    .zip(self.vectors(accessor, place)?)
                    .for_each(|(value, change)| *value += weight * change);
            }
        }
        Ok(())
    }

    fn skin(&self, mesh: &mut MeshData, primitive: &Primitive, joints: &[DMat4], place: &Place) -> Result<()> {
        let mut blends = vec![DMat4::ZERO; mesh.positions.len()];
        let sets = (0..).map_while(|set| {
            attribute(primitive, Semantic::Joints(set)).zip(attribute(primitive, Semantic::Weights(set)))
        });
        for (indices, weights) in sets {
            let influences =
                self.document.read::<4>(indices, place)?.into_iter().zip(self.document.read::<4>(weights, place)?);
            for (blend, (indices, weights)) in blends.iter_mut().zip(influences) {
                for (index, weight) in indices.into_iter().zip(weights).filter(|(_, weight)| *weight != 0.0) {
                    *blend += *place.follow(joints, Index::new(index as u32), "joint")? * weight;
                }
            }
        }
        // Dividing by the last element makes each vertex's weights sum to one.
        let blends =
            blends.iter().map(|&blend| if blend.w_axis.w == 0.0 { DMat4::IDENTITY } else { blend / blend.w_axis.w });
        for (vertex, blend) in blends.enumerate() {
            mesh.positions[vertex] = blend.transform_point3(mesh.positions[vertex].as_dvec3()).as_vec3();
            if let Some(normal) = mesh.normals.get_mut(vertex) {
                *normal =
                    (DMat3::from_mat4(blend).inverse().transpose() * normal.as_dvec3()).normalize_or_zero().as_vec3();
            }
        }
        Ok(())
    }
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}
