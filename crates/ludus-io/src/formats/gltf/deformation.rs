//! Morph targets and skins, which are applied once, as a mesh is read.

use super::Importer;
use super::attributes::Attributes;
use super::document::{EXPORT_AGAIN, Place};
use crate::formats::map_coordinates::local_origin_in_scene;
use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};
use gltf::json::accessor::Type;
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};
use ludus_core::Result;
use ludus_scene::MeshData;
use serde::Deserialize;
use std::collections::HashMap;

/// How a node deforms its mesh.
pub struct Pose<'a> {
    pub weights: Option<&'a [f32]>,
    /// From the mesh's space to world space, for each joint.
    pub joints: Option<Vec<DMat4>>,
    /// Whether the node's transform is a mirror, so that its triangles' corners run clockwise in world space.
    pub is_mirrored: bool,
}

/// Every primitive's morph targets. The `gltf` crate keeps only their positions, normals and tangents.
#[derive(Deserialize)]
pub struct Targets {
    meshes: Vec<OfMesh>,
}

#[derive(Deserialize)]
struct OfMesh {
    primitives: Vec<OfPrimitive>,
}

#[derive(Deserialize)]
struct OfPrimitive {
    targets: Option<Vec<HashMap<String, Index<Accessor>>>>,
}

impl Importer<'_> {
    /// `numbers` are those of the mesh and of its primitive.
    pub fn morph(&mut self, mesh: &mut MeshData, numbers: [usize; 2], weights: &[f32], place: &Place) -> Result<()> {
        if weights.iter().all(|&weight| weight == 0.0) {
            return Ok(());
        }
        let document = self.document;
        let all = match &mut self.morph_targets {
            Some(known) => known,
            unknown => unknown.insert(document.reread()?),
        };
        let targets = all.meshes[numbers[0]].primitives[numbers[1]].targets.iter().flatten();
        for (target, &weight) in targets.zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for (name, &accessor) in target {
                let vectors = || {
                    Result::<_>::Ok(
                        document.read(accessor, place)?.into_iter().map(|it| weight * DVec3::from(it).as_vec3()),
                    )
                };
                let pairs = || {
                    Result::<_>::Ok(
                        document.read(accessor, place)?.into_iter().map(|it| weight * DVec2::from(it).as_vec2()),
                    )
                };
                let has_alpha = document
                    .root
                    .accessors
                    .get(accessor.value())
                    .is_some_and(|it| it.type_ == Checked::Valid(Type::Vec4));
                match name.as_str() {
                    "POSITION" => add(&mut mesh.positions, vectors()?),
                    "NORMAL" => add(&mut mesh.normals, vectors()?),
                    "TANGENT" => add(&mut mesh.tangents, vectors()?.map(|change| change.extend(0.0))),
                    "TEXCOORD_0" => add(&mut mesh.uvs, pairs()?),
                    "TEXCOORD_1" => add(&mut mesh.second_uvs, pairs()?),
                    "COLOR_0" if has_alpha => {
                        let changes = document.read(accessor, place)?.into_iter();
                        add(&mut mesh.colors, changes.map(|it| weight * DVec4::from(it).as_vec4()))
                    }
                    "COLOR_0" => add(&mut mesh.colors, vectors()?.map(|change| change.extend(0.0))),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

fn add<T: std::ops::AddAssign>(values: &mut [T], changes: impl Iterator<Item = T>) {
    values.iter_mut().zip(changes).for_each(|(value, change)| *value += change);
}

/// Moves a primitive into world space, less `origin`. The first primitive of a mesh chooses that for all of them.
pub fn skin(
    mesh: &mut MeshData,
    attributes: &Attributes,
    joints: &[DMat4],
    origin: &mut Option<DVec3>,
    place: &Place,
) -> Result<()> {
    let mut blends = vec![DMat4::ZERO; mesh.positions.len()];
    // No message quotes a buffer, which may be any file of the machine.
    let missing = || place.error(format!("a vertex uses a joint past the {} of its skin", joints.len()), EXPORT_AGAIN);
    for set in (0..).take_while(|&set| attributes.has(Semantic::Joints(set)) && attributes.has(Semantic::Weights(set)))
    {
        let influences =
            attributes.read::<4>(Semantic::Joints(set))?.into_iter().zip(attributes.read::<4>(Semantic::Weights(set))?);
        for (blend, (indices, weights)) in blends.iter_mut().zip(influences) {
            for (index, weight) in indices.into_iter().zip(weights).filter(|(_, weight)| *weight != 0.0) {
                *blend += *joints.get(index as usize).ok_or_else(missing)? * weight;
            }
        }
    }
    // Dividing by the last element makes each vertex's weights sum to one.
    for blend in &mut blends {
        *blend = if blend.w_axis.w == 0.0 { DMat4::IDENTITY } else { *blend / blend.w_axis.w };
    }
    let posed =
        Vec::from_iter(blends.iter().zip(&mesh.positions).map(|(blend, it)| blend.transform_point3(it.as_dvec3())));
    let origin = *origin.get_or_insert_with(|| local_origin_in_scene(posed.iter().copied()));
    for (vertex, blend) in blends.into_iter().enumerate() {
        let axes = DMat3::from_mat4(blend);
        mesh.positions[vertex] = (posed[vertex] - origin).as_vec3();
        if let Some(tangent) = mesh.tangents.get_mut(vertex) {
            let moved = blend.transform_vector3(tangent.truncate().as_dvec3());
            *tangent = moved.normalize_or_zero().as_vec3().extend(if axes.determinant() < 0.0 {
                -tangent.w
            } else {
                tangent.w
            });
        }
        if let Some(normal) = mesh.normals.get_mut(vertex) {
            *normal = (axes.inverse().transpose() * normal.as_dvec3()).normalize_or_zero().as_vec3();
        }
    }
    Ok(())
}
