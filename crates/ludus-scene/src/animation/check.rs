//! Adding a rig to a scene. Posing relies on these checks, and indexes without any of its own.

use super::attachment::{AttachedMesh, MeshSource, Presence, SlotMaterial};
use super::curve::Curve;
use super::deformation::{MorphTarget, RestMesh, joint_past};
use super::node::{LocalTransform, NodePose};
use super::rig::Rig;
use crate::table::Id;
use crate::{SceneBuilder, Table, check_transform};
use ludus_core::{Error, Result};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

impl SceneBuilder {
    /// Adds a rig whose attached objects are already in its pose.
    pub fn add_rig(&mut self, rig: Rig) -> Result<()> {
        let nodes = rig.nodes.len();
        check_transform(&rig.world_from_rig)?;
        rig.nodes.iter().map(|node| &node.rest).chain(&rig.pose.nodes).try_for_each(NodePose::check)?;
        rig.global_poses(&rig.pose)?;
        rig.animations.iter().flat_map(|it| it.curves.iter().flatten()).try_for_each(|curve| curve.check(nodes))?;
        for skin in rig.skins.iter() {
            skin.joints.iter().try_for_each(|&joint| check_index("node", joint, nodes))?;
            check_finite("an inverse bind matrix", skin.joint_from_mesh.iter().all(|it| it.is_finite()))?;
        }
        let mut spares = Self::default();
        rig.spare_textures.iter().for_each(|texture| _ = spares.add_texture(texture.clone()));
        rig.spare_materials.iter().try_for_each(|material| spares.add_material(material.clone()).map(drop))?;
        let (mut joints_needed, mut instances, mut lights) = Default::default();
        for attached in &rig.meshes {
            self.check_attached_mesh(attached, &rig, &mut joints_needed)?;
            attached.copies.iter().try_for_each(|copy| copy.instance.check(&self.instances, &mut instances))?;
        }
        for attached in &rig.lights {
            check_index("node", attached.node, nodes)?;
            attached.source.iter().try_for_each(|light| light.check())?;
            attached.light.check(&self.lights, &mut lights)?;
        }
        for attached in &rig.cameras {
            check_index("node", attached.node, nodes)?;
            self.cameras.get(attached.camera)?;
            attached.node_from_camera.iter().try_for_each(check_transform)?;
        }
        self.0.rigs.push(Arc::new(rig));
        Ok(())
    }

    /// `joints_needed` remembers the rest meshes that have passed, since a thousand nodes may share one.
    fn check_attached_mesh(
        &self,
        attached: &AttachedMesh,
        rig: &Rig,
        joints_needed: &mut HashMap<*const RestMesh, usize>,
    ) -> Result<()> {
        check_index("node", attached.node, rig.nodes.len())?;
        attached.skin.iter().try_for_each(|&skin| check_index("skin", skin, rig.skins.len()))?;
        attached.mesh.iter().chain(&attached.flattened).try_for_each(|&id| self.meshes.get(id).map(drop))?;
        check_finite("the transform of a copy", attached.copies.iter().all(|it| it.node_from_copy.is_finite()))?;
        attached.materials.iter().try_for_each(|material| match *material {
            SlotMaterial::InScene(id) => self.materials.get(id).map(drop),
            SlotMaterial::Spare(index) => check_index("spare material", index, rig.spare_materials.len()),
        })?;
        let slots = match &attached.source {
            MeshSource::Rigid(mesh) => mesh.slot_count() as usize,
            MeshSource::Deforming(rest) => {
                let needed = match joints_needed.get(&Arc::as_ptr(rest)) {
                    Some(&known) => known,
                    None => rest.check().map(|()| rest.joints_needed())?,
                };
                joints_needed.insert(Arc::as_ptr(rest), needed);
                if let Some(count) = attached.skin.map(|skin| rig.skins[skin].joints.len()).filter(|&it| it < needed) {
                    return Err(joint_past(count));
                }
                rest.parts.len().max(1)
            }
            MeshSource::Unreadable(_) => return Ok(()),
        };
        let materials = attached.mesh.map_or(attached.materials.len(), |id| self.meshes[id].materials.len());
        check_index("material slot", slots - 1, materials)
    }
}

impl<I: Id, T> Presence<I, T> {
    /// `taken` holds the rows of the objects that are attached already.
    fn check(&self, table: &Table<I, T>, taken: &mut HashSet<usize>) -> Result<()> {
        let id = match *self {
            Self::Unlisted => return Ok(()),
            Self::Shown(id) => table.get(id).map(|_| id)?,
            Self::Hidden(id, _) => check_index(I::NOUN, id.index(), table.next_id().index()).map(|()| id)?,
        };
        if taken.insert(id.index()) {
            return Ok(());
        }
        Err(Error::invalid_scene(format!("{} {} is attached twice", I::NOUN, id.index()), "attach it to one node"))
    }
}

impl NodePose {
    pub(super) fn check(&self) -> Result<()> {
        let is_finite = match self.transform {
            LocalTransform::Trs { translation, rotation, scale } => {
                translation.is_finite() && rotation.is_finite() && scale.is_finite()
            }
            LocalTransform::Matrix(matrix) => matrix.is_finite(),
        };
        check_finite("the transform of a node", is_finite)?;
        check_finite("the weight of a morph target", self.weights.iter().flatten().all(|it| it.is_finite()))
    }
}

impl Curve {
    /// Refuses a curve that is malformed or not finite, or that names none of this many nodes.
    pub fn check(&self, nodes: usize) -> Result<()> {
        if self.node >= nodes || !self.is_well_formed() {
            return Err(self.misfit());
        }
        check_finite("a keyframe", self.times.iter().chain(self.values.iter()).all(|it| it.is_finite()))
    }
}

impl RestMesh {
    /// Refuses what [`MeshData::check`](crate::MeshData::check) does, and deformers that are not finite.
    pub fn check(&self) -> Result<()> {
        check_finite("the weight of a morph target", self.weights.iter().all(|it| it.is_finite()))?;
        self.parts.iter().try_for_each(|part| {
            part.data.check()?;
            let mut weights = part.deformers.influences.iter().flat_map(|set| set.weights.as_flattened());
            check_finite("the weight of a joint", weights.all(|it| it.is_finite()))?;
            check_finite("a morph target", part.deformers.targets.iter().all(MorphTarget::is_finite))
        })
    }

    fn joints_needed(&self) -> usize {
        let sets = self
            .parts
            .iter()
            .flat_map(|part| part.deformers.influences.iter().map(|set| set.joints_needed(part.data.positions.len())));
        sets.max().unwrap_or(0)
    }
}

impl MorphTarget {
    fn is_finite(&self) -> bool {
        [&self.positions, &self.normals, &self.tangents].into_iter().flatten().all(|it| it.is_finite())
            && self.uvs.iter().chain(&self.second_uvs).all(|it| it.is_finite())
            && self.colors.iter().all(|it| it.is_finite())
    }
}

fn check_index(noun: &str, index: usize, count: usize) -> Result<()> {
    if index < count {
        return Ok(());
    }
    Err(Error::invalid_scene(format!("a rig uses {noun} {index}, but there are {count}"), "indices count from zero"))
}

fn check_finite(subject: &str, is_finite: bool) -> Result<()> {
    if is_finite {
        return Ok(());
    }
    Err(Error::invalid_scene(format!("{subject} is not finite"), "replace its infinite or undefined numbers"))
}
