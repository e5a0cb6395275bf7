//! The node tree: instances, cameras and lights, in world space.

use super::Importer;
use super::document::{EXPORT_AGAIN, Place};
use super::meshes::Pose;
use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Quat, Vec3};
use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Node};
use ludus_scene::{
    Camera, ConeFalloff, Emitter, Error, Instance, Light, Projection, Result, affine_from_matrix, check_transform,
};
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
        let (transforms, parentless) = self.world_transforms()?;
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
            self.add_node(node, index, &transforms, &place).map_err(|error| place.blame(error))?;
            pending.extend(node.children.iter().flatten().rev());
        }
        Ok(())
    }

    /// Each node's transform to world space, and the nodes that have no parent. Refuses anything but a forest.
    fn world_transforms(&self) -> Result<(Vec<DAffine3>, Vec<Index<Node>>)> {
        let nodes = &self.document.root.nodes;
        let place = |index: usize| self.document.at(format!("nodes/{index}"));
        let mut has_parent = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for &child in node.children.iter().flatten() {
                place(index).follow(nodes, child, "node")?;
                if std::mem::replace(&mut has_parent[child.value()], true) {
                    return Err(place(index).error(format!("its child {child} has two parents"), EXPORT_AGAIN));
                }
            }
        }
        let parentless: Vec<_> =
            (0..nodes.len()).filter(|&index| !has_parent[index]).map(|index| Index::new(index as u32)).collect();
        let mut transforms = vec![None; nodes.len()];
        let mut pending: Vec<_> = parentless.iter().map(|index| (index.value(), DAffine3::IDENTITY)).collect();
        while let Some((index, parent)) = pending.pop() {
            let transform = parent * local_transform(&nodes[index]).map_err(|error| place(index).blame(error))?;
            transforms[index] = Some(transform);
            pending.extend(nodes[index].children.iter().flatten().map(|child| (child.value(), transform)));
        }
        match transforms.iter().position(Option::is_none) {
            Some(index) => Err(place(index).error("its ancestors form a cycle", EXPORT_AGAIN)),
            None => Ok((transforms.into_iter().flatten().collect(), parentless)),
        }
    }

    fn add_node(&mut self, node: &Node, index: Index<Node>, transforms: &[DAffine3], place: &Place) -> Result<()> {
        let (root, transform) = (&self.document.root, transforms[index.value()]);
        let name = node.name.clone().unwrap_or_else(|| format!("node {index}"));
        // That is how an animation hides a thing.
        if self.is_posed && node.skin.is_none() && transform.matrix3.determinant() == 0.0 {
            self.report.note(place, "a node that is scaled to nothing at this time is left out");
            return Ok(());
        }
        if let Some(mesh) = node.mesh {
            let joints =
                node.skin.map(|skin| self.joint_matrices(place.follow(&root.skins, skin, "skin")?, transforms, place));
            let pose = Pose { weights: node.weights.as_deref(), joints: joints.transpose()? };
            let mesh = self.mesh(mesh, &pose, place)?;
            // A skin's joints are already in world space.
            let transform = if pose.joints.is_some() { DAffine3::IDENTITY } else { transform };
            for copy in self.copies(node, place)? {
                self.scene.add_instance(Instance { name: name.clone(), ..Instance::new(mesh, transform * copy) })?;
            }
        }
        if let Some(camera) = node.camera {
            let source = place.follow(&root.cameras, camera, "camera")?;
            let name = source.name.clone().unwrap_or(name.clone());
            self.scene.add_camera(Camera { name, ..convert_camera(source, &transform, place)? })?;
        }
        if let Some(extension) = node.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref()) {
            let lights = root.extensions.khr_lights_punctual.as_ref().map_or(&[][..], |all| &all.lights);
            let light = convert_light(place.follow(lights, extension.light, "light")?, &transform, place)?;
            self.scene.add_light(Light { name, ..light })?;
        }
        Ok(())
    }

    fn joint_matrices(&self, skin: &json::Skin, transforms: &[DAffine3], place: &Place) -> Result<Vec<DMat4>> {
        let binds =
            skin.inverse_bind_matrices.map_or(Ok(Vec::new()), |matrices| self.document.read(matrices, place))?;
        let joint = |(k, node): (usize, &Index<Node>)| {
            let transform = place.follow(transforms, Index::new(node.value() as u32), "node")?;
            Ok(*transform * binds.get(k).map_or(DMat4::IDENTITY, DMat4::from_cols_array))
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
                rotations.get(k).map_or(DQuat::IDENTITY, |&rotation| DQuat::from_array(rotation).normalize()),
                translations.get(k).map_or(DVec3::ZERO, |&translation| translation.into()),
            )
        };
        Ok((0..translations.len().max(scales.len()).max(rotations.len())).map(copy).collect())
    }
}

fn local_transform(node: &Node) -> Result<DAffine3> {
    if let Some(matrix) = &node.matrix {
        return affine_from_matrix(Mat4::from_cols_array(matrix).as_dmat4());
    }
    if node.rotation.is_some_and(|rotation| rotation.0 == [0.0; 4]) {
        return Err(Error::malformed(
            "its rotation is all zeros",
            "give a unit quaternion; [0, 0, 0, 1] turns nothing",
        ));
    }
    Ok(DAffine3::from_scale_rotation_translation(
        node.scale.map_or(DVec3::ONE, |scale| Vec3::from(scale).as_dvec3()),
        node.rotation.map_or(DQuat::IDENTITY, |rotation| Quat::from_array(rotation.0).as_dquat().normalize()),
        node.translation.map_or(DVec3::ZERO, |translation| Vec3::from(translation).as_dvec3()),
    ))
}

/// glTF ignores a camera's scale. Its near and far planes are for rasterisers, and do not clip rays.
fn convert_camera(source: &json::Camera, transform: &DAffine3, place: &Place) -> Result<Camera> {
    check_transform(transform)?;
    let (eye, axes) = (transform.translation, transform.matrix3);
    let camera = Camera::new(DAffine3::IDENTITY).aimed(DVec3::ZERO, -axes.z_axis, axes.y_axis)?;
    let (projection, aspect) = match (&source.perspective, &source.orthographic) {
        (Some(lens), _) => (Projection::Perspective { fov_radians: lens.yfov }, lens.aspect_ratio),
        (_, Some(view)) => {
            (Projection::Orthographic { half_extent: view.ymag.abs() }, Some((view.xmag / view.ymag).abs()))
        }
        _ => return Err(place.error("its camera has no projection", EXPORT_AGAIN)),
    };
    Ok(Camera { projection, aspect, ..Camera::new(DAffine3::from_translation(eye) * camera.world_from_camera) })
}

/// Candela and lux are taken as they stand, so a radiance of one is one candela a square meter.
fn convert_light(source: &punctual::Light, transform: &DAffine3, place: &Place) -> Result<Light> {
    let (position, direction) = (transform.translation, -transform.matrix3.z_axis.as_vec3());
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
