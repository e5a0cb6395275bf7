//! Morph targets and skins, and the rest meshes that they deform.

use super::node::{GlobalPose, NodePose};
use crate::geometry::map_coordinates::local_origin_in_scene;
use crate::{Flaws, Mesh, MeshData};
use glam::{DMat3, DMat4, DVec3, Vec2, Vec3, Vec4};
use ludus_core::{Error, Result};

/// A mesh before it is deformed. Any number of nodes may share one.
#[derive(Clone, Debug, Default)]
pub struct RestMesh {
    /// One for each material slot.
    pub parts: Vec<RestPart>,
    /// The weights of the morph targets, for a node that has none of its own.
    pub weights: Vec<f32>,
}

#[derive(Clone, Debug, Default)]
pub struct RestPart {
    pub data: MeshData,
    pub deformers: Deformers,
}

/// What moves the vertices of one part. Each array has a value for each vertex, and a vertex past its end is unaffected.
#[derive(Clone, Debug, Default)]
pub struct Deformers {
    pub targets: Vec<MorphTarget>,
    pub influences: Vec<Influences>,
    /// If the part's material needs tangents, whether they follow the second texture coordinates. A part that has no
    /// tangents gets them after it is deformed.
    pub tangents_follow_second_uvs: Option<bool>,
}

/// What a weight of one adds to each vertex.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub second_uvs: Vec<Vec2>,
    pub colors: Vec<Vec4>,
}

/// Four of the joints that move each vertex. The weights of a vertex need not sum to one.
#[derive(Clone, Debug, Default)]
pub struct Influences {
    /// Indices into a skin's joints.
    pub joints: Vec<[u32; 4]>,
    pub weights: Vec<[f64; 4]>,
}

#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// Indices into the rig's nodes.
    pub joints: Vec<usize>,
    /// The inverse bind matrices. A joint past their end has the identity.
    pub joint_from_mesh: Vec<DMat4>,
}

/// How one node deforms its mesh in one pose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deformation<'a> {
    /// Without them, the mesh's own apply.
    pub weights: Option<&'a [f32]>,
    pub skinning: Option<Skinning>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Skinning {
    /// The joint matrices.
    pub rig_from_mesh: Vec<DMat4>,
    /// Whether the node's transform is a mirror, so that its triangles' corners run clockwise.
    pub is_mirrored: bool,
}

impl<'a> Deformation<'a> {
    /// `all` holds the global pose of every node, since any of them may be a joint.
    pub fn new(local: &'a NodePose, global: &GlobalPose, skin: Option<&Skin>, all: &[GlobalPose]) -> Result<Self> {
        let skinning = |skin: &Skin| -> Result<Skinning> {
            let joint = |(k, &node): (usize, &usize)| {
                Some(all.get(node)?.rig_from_node * skin.joint_from_mesh.get(k).copied().unwrap_or(DMat4::IDENTITY))
            };
            let matrices = Option::from_iter(skin.joints.iter().enumerate().map(joint));
            let rig_from_mesh = matrices.ok_or_else(|| {
                Error::invalid_scene("a skin's joint is not one of the nodes", "indices count from zero")
            })?;
            Ok(Skinning { rig_from_mesh, is_mirrored: global.rig_from_node.matrix3.determinant() < 0.0 })
        };
        Ok(Self { weights: local.weights.as_deref(), skinning: skin.map(skinning).transpose()? })
    }
}

impl RestMesh {
    /// The mesh in one pose. A triangle that the pose sends to infinity is left out.
    pub fn deformed(&self, deformation: &Deformation) -> Result<Mesh> {
        let (mut merged, mut origin) = (MeshData::default(), None);
        let weights = deformation.weights.unwrap_or(&self.weights);
        for (part, slot) in self.parts.iter().zip(0..) {
            let mut data = part.data.clone();
            part.deformers.apply(&mut data, weights, deformation.skinning.as_ref(), &mut origin)?;
            merged.append(&data, slot);
        }
        merged.local_origin = origin.unwrap_or_default();
        merged.repair()?;
        Mesh::new(merged)
    }
}

impl Deformers {
    /// Morphs a part, skins it, and gives it tangents. Returns what had to be removed before those could be made.
    ///
    /// A skinned part ends in the rig's space, less `origin`. The first part of a mesh chooses that for all of them.
    pub fn apply(
        &self,
        mesh: &mut MeshData,
        weights: &[f32],
        skinning: Option<&Skinning>,
        origin: &mut Option<DVec3>,
    ) -> Result<Flaws> {
        for (target, &weight) in self.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            target.add_to(mesh, weight);
        }
        if let Some(skinning) = skinning {
            self.skin(mesh, skinning, origin)?;
        }
        let Some(second_uvs) = self.tangents_follow_second_uvs else { return Ok(Flaws::default()) };
        mesh.repair().inspect(|_| mesh.generate_tangents(second_uvs))
    }

    /// Linear blend skinning, as in glTF 2.0, section 3.7.3, "Skins".
    fn skin(&self, mesh: &mut MeshData, skinning: &Skinning, origin: &mut Option<DVec3>) -> Result<()> {
        let (joints, mut blends) = (&skinning.rig_from_mesh, vec![DMat4::ZERO; mesh.positions.len()]);
        for (vertex, joint, weight) in self.influences.iter().flat_map(|set| set.nonzero(mesh.positions.len())) {
            blends[vertex] += *joints.get(joint).ok_or_else(|| joint_past(joints.len()))? * weight;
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
                let handedness = if axes.determinant() < 0.0 { -tangent.w } else { tangent.w };
                *tangent = moved.normalize_or_zero().as_vec3().extend(handedness);
            }
            if let Some(normal) = mesh.normals.get_mut(vertex) {
                *normal = (axes.inverse().transpose() * normal.as_dvec3()).normalize_or_zero().as_vec3();
            }
        }
        if skinning.is_mirrored {
            mesh.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        Ok(())
    }
}

impl MorphTarget {
    /// glTF 2.0, section 3.7.2.2, "Morph Targets".
    fn add_to(&self, mesh: &mut MeshData, weight: f32) {
        fn add<T: std::ops::AddAssign>(values: &mut [T], changes: impl Iterator<Item = T>) {
            values.iter_mut().zip(changes).for_each(|(value, change)| *value += change);
        }
        add(&mut mesh.positions, self.positions.iter().map(|&it| weight * it));
        add(&mut mesh.normals, self.normals.iter().map(|&it| weight * it));
        add(&mut mesh.tangents, self.tangents.iter().map(|&it| (weight * it).extend(0.0)));
        add(&mut mesh.uvs, self.uvs.iter().map(|&it| weight * it));
        add(&mut mesh.second_uvs, self.second_uvs.iter().map(|&it| weight * it));
        add(&mut mesh.colors, self.colors.iter().map(|&it| weight * it));
    }
}

impl Influences {
    /// How many joints a skin needs for a part with this many vertices.
    pub fn joints_needed(&self, vertices: usize) -> usize {
        self.nonzero(vertices).map(|(_, joint, _)| joint.saturating_add(1)).max().unwrap_or(0)
    }

    /// The vertex, the joint and the weight of each influence. A joint with no weight is padding, and may be anything.
    fn nonzero(&self, vertices: usize) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let rows = self.joints.iter().zip(&self.weights).take(vertices).enumerate();
        let all =
            rows.flat_map(|(vertex, (joints, weights))| (0..4).map(move |k| (vertex, joints[k] as usize, weights[k])));
        all.filter(|&(.., weight)| weight != 0.0)
    }
}

pub(super) fn joint_past(count: usize) -> Error {
    Error::invalid_scene(format!("a vertex uses a joint past the {count} of its skin"), "indices count from zero")
}
