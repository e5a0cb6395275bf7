//! What the nodes hold: instances, cameras and lights, in world space.

use super::Importer;
use super::deformation::Pose;
use super::document::{EXPORT_AGAIN, Place};
use super::tree::{self, Inherited};
use crate::formats::placing::SCALED_TO_NOTHING;
use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};
use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Node};
use ludus_core::Result;
use ludus_scene::{Camera, ConeFalloff, Emitter, Extent, Instance, Light};
use serde::Deserialize;
use std::collections::HashMap;

#[derive(Deserialize)]
pub struct GpuInstancing {
    pub attributes: HashMap<String, Index<json::Accessor>>,
}

impl GpuInstancing {
    pub fn of(node: &Node, place: &Place) -> Result<Option<Self>> {
        place.extension(node.extensions.as_ref().map(|all| &all.others), "EXT_mesh_gpu_instancing")
    }
}

impl Importer<'_> {
    pub fn add_nodes(&mut self) -> Result<()> {
        let (document, root) = (self.document, &self.document.root);
        let (all, parentless) = tree::resolve(document)?;
        let mut pending = if root.scenes.is_empty() && root.scene.is_none() {
            parentless
        } else {
            let chosen = root.scene.unwrap_or(Index::new(0));
            if root.scenes.len() > 1 {
                self.report
                    .note(&document.at("scenes"), format!("of {} scenes, number {chosen} is used", root.scenes.len()));
            }
            document.at("scene").follow(&root.scenes, chosen, "scene")?.nodes.clone()
        };
        pending.reverse();
        let mut is_placed = vec![false; root.nodes.len()];
        while let Some(index) = pending.pop() {
            let node = document.at("scenes").follow(&root.nodes, index, "node")?;
            let place = document.at(format!("nodes/{index}"));
            if std::mem::replace(&mut is_placed[index.value()], true) {
                self.report.note(&place, "a node that the scene lists twice is placed once");
                continue;
            }
            self.add_node(node, index, &all, &place).map_err(|error| place.blame(error))?;
            pending.extend(node.children.iter().flatten().rev());
        }
        Ok(())
    }

    fn add_node(&mut self, node: &Node, index: Index<Node>, all: &[Inherited], place: &Place) -> Result<()> {
        let (root, own) = (&self.document.root, &all[index.value()]);
        let name = node.name.clone().unwrap_or_else(|| format!("node {index}"));
        let extent = Extent::of(&own.world_from_node)?;
        match node.mesh {
            // A skinned mesh goes where its joints are, whatever its node's transform.
            Some(_) if node.skin.is_none() && matches!(extent, Extent::Point | Extent::Line) => {
                self.report.note(place, SCALED_TO_NOTHING)
            }
            Some(mesh) => self.add_mesh((node, &name), mesh, (own, all), place)?,
            None => {}
        }
        if let Some(camera) = node.camera {
            let source = place.follow(&root.cameras, camera, "camera")?;
            let camera = self.camera(source, own, place)?;
            self.scene.add_camera(Camera { name: source.name.clone().unwrap_or(name.clone()), ..camera })?;
        }
        let light = node.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
        if let Some(extension) = light.filter(|_| own.is_visible && extent != Extent::Point) {
            let lights = root.extensions.khr_lights_punctual.as_ref().map_or(&[][..], |all| &all.lights);
            let light = convert_light(place.follow(lights, extension.light, "light")?, own, place)?;
            self.scene.add_light(Light { name, ..light })?;
        }
        Ok(())
    }

    /// A hidden node's mesh is read too, so that a World can place it.
    fn add_mesh(
        &mut self,
        (node, name): (&Node, &str),
        mesh: Index<json::Mesh>,
        (own, all): (&Inherited, &[Inherited]),
        place: &Place,
    ) -> Result<()> {
        let skin = node.skin.map(|skin| place.follow(&self.document.root.skins, skin, "skin")).transpose()?;
        let joints = skin.map(|skin| self.joint_matrices(skin, all, place)).transpose()?;
        let is_mirrored = own.world_from_node.matrix3.determinant() < 0.0;
        let mesh = self.mesh(mesh, &Pose { weights: node.weights.as_deref(), joints, is_mirrored }, place)?;
        if !own.is_visible {
            return Ok(());
        }
        let transform = if skin.is_some() { DAffine3::IDENTITY } else { own.world_from_node };
        for copy in self.copies(node, place)? {
            let transform = self.scene.meshes[mesh].mesh.data().world_from_local(transform * copy);
            let instance = Instance { name: name.into(), ..Instance::new(mesh, transform) };
            self.placer.place(instance, (&mut self.scene, &mut self.report), self.document.folder, place)?;
        }
        Ok(())
    }

    fn joint_matrices(&self, skin: &json::Skin, all: &[Inherited], place: &Place) -> Result<Vec<DMat4>> {
        let binds =
            skin.inverse_bind_matrices.map_or(Ok(Vec::new()), |matrices| self.document.read(matrices, place))?;
        let joint = |(k, node): (usize, &Index<Node>)| {
            let transform = place.follow(all, Index::new(node.value() as u32), "node")?.world_from_node;
            Ok(transform * binds.get(k).map_or(DMat4::IDENTITY, DMat4::from_cols_array))
        };
        skin.joints.iter().enumerate().map(joint).collect()
    }

    /// Where a node's mesh stands in the node's own space: once, unless `EXT_mesh_gpu_instancing` repeats it.
    fn copies(&self, node: &Node, place: &Place) -> Result<Vec<DAffine3>> {
        let Some(GpuInstancing { attributes }) = GpuInstancing::of(node, place)? else {
            return Ok(vec![DAffine3::IDENTITY]);
        };
        let triples =
            |name: &str| attributes.get(name).map_or(Ok(Vec::new()), |&index| self.document.read::<3>(index, place));
        let (translations, scales) = (triples("TRANSLATION")?, triples("SCALE")?);
        let rotations =
            attributes.get("ROTATION").map_or(Ok(Vec::new()), |&index| self.document.read::<4>(index, place))?;
        let copy = |k: usize| {
            DAffine3::from_scale_rotation_translation(
                scales.get(k).map_or(DVec3::ONE, |&scale| scale.into()),
                // A copy that is hidden by a scale of zero often has a rotation of zeros too.
                rotations
                    .get(k)
                    .filter(|&&it| it != [0.0; 4])
                    .map_or(DQuat::IDENTITY, |&rotation| DQuat::from_array(rotation).normalize()),
                translations.get(k).map_or(DVec3::ZERO, |&translation| translation.into()),
            )
        };
        Ok((0..translations.len().max(scales.len()).max(rotations.len())).map(copy).collect())
    }
}

/// Candela and lux are taken as they stand, so a radiance of one is one candela a square meter.
fn convert_light(source: &punctual::Light, node: &Inherited, place: &Place) -> Result<Light> {
    let (position, direction) = (node.world_from_node.translation, -node.axes.z_axis.as_vec3());
    let range = source.range.filter(|&range| range > 0.0);
    let emitter = match source.type_ {
        Checked::Valid(punctual::Type::Directional) => Emitter::Directional { direction },
        Checked::Valid(punctual::Type::Point) => Emitter::Point { position, range },
        Checked::Valid(punctual::Type::Spot) => {
            let angles = source.spot.as_ref().map(|spot| [spot.inner_cone_angle, spot.outer_cone_angle]);
            let [cos_inner, cos_outer] = angles.unwrap_or([0.0, std::f32::consts::FRAC_PI_4]).map(f32::cos);
            Emitter::Spot { position, range, direction, cos_inner, cos_outer, falloff: ConeFalloff::Squared }
        }
        Checked::Invalid => return Err(place.error("the type of its light is not one of glTF's", EXPORT_AGAIN)),
    };
    Ok(Light { name: String::new(), emitter, strength: Vec3::from(source.color) * source.intensity })
}
