//! What the nodes hold: instances, cameras and lights, in world space.

use super::document::Place;
use super::tree::Tree;
use super::{Importer, deformation, instancing, lights};
use crate::formats::placing::SCALED_TO_NOTHING;
use gltf::json::{self, Index, Node};
use ludus_core::Result;
use ludus_scene::animation::{AttachedCamera, Deformation};
use ludus_scene::{Camera, Instance, InstanceId, LightId, MeshId};

/// What one node added to the scene.
#[derive(Default)]
pub struct Placed {
    pub node: usize,
    pub mesh: Option<MeshId>,
    /// One for each copy, or none at all if the node is hidden. A copy that is scaled to nothing has no id.
    pub instances: Vec<Option<InstanceId>>,
    pub camera: Option<AttachedCamera>,
    pub light: Option<LightId>,
}

pub fn name_of(node: &Node, index: usize) -> String {
    node.name.clone().unwrap_or_else(|| format!("node {index}"))
}

impl Importer<'_> {
    /// Adds the nodes of the chosen scene, and tells `record` what each became.
    pub fn add_nodes(&mut self, tree: &Tree, mut record: impl FnMut(Placed)) -> Result<()> {
        let (document, root) = (self.document, &self.document.root);
        let mut pending = if root.scenes.is_empty() && root.scene.is_none() {
            tree.parentless().collect()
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
            record(self.add_node(node, index.value(), tree, &place).map_err(|error| place.blame(error))?);
            pending.extend(node.children.iter().flatten().rev());
        }
        Ok(())
    }

    fn add_node(&mut self, node: &Node, index: usize, tree: &Tree, place: &Place) -> Result<Placed> {
        let (own, name) = (&tree.globals[index], name_of(node, index));
        let mut placed = Placed { node: index, ..Placed::default() };
        match (own.collapses_mesh(node.skin.is_some())?, node.mesh) {
            (true, Some(_)) => self.report.note(place, SCALED_TO_NOTHING),
            (false, Some(mesh)) => self.add_mesh((node, &name), mesh, tree, &mut placed, place)?,
            (_, None) => {}
        }
        if let Some(camera) = node.camera {
            let source = place.follow(&self.document.root.cameras, camera, "camera")?;
            let (camera, node_from_camera) = self.camera(source, own, place)?;
            let camera =
                self.scene.add_camera(Camera { name: source.name.clone().unwrap_or(name.clone()), ..camera })?;
            placed.camera = Some(AttachedCamera { node: index, camera, node_from_camera });
        }
        if let Some(light) = lights::index_of(node)
            && own.shows_light()?
        {
            let light = own.place_light(lights::read(self.document, light, &name, place)?);
            placed.light = Some(self.scene.add_light(light)?);
        }
        Ok(placed)
    }

    /// A hidden node's mesh is read too, so that a World can place it.
    fn add_mesh(
        &mut self,
        (node, name): (&Node, &str),
        mesh: Index<json::Mesh>,
        tree: &Tree,
        placed: &mut Placed,
        place: &Place,
    ) -> Result<()> {
        let (local, own) = (&tree.pose.nodes[placed.node], &tree.globals[placed.node]);
        let skin = node.skin.map(|skin| deformation::skin(self.document, skin, place)).transpose()?;
        let mesh = self.mesh(mesh, &Deformation::new(local, own, skin.as_ref(), &tree.globals)?, place)?;
        placed.mesh = Some(mesh);
        if !own.is_visible {
            return Ok(());
        }
        for copy in instancing::copies(self.document, node, place)? {
            let transform =
                self.scene.meshes[mesh].mesh.data().world_from_local(own.rig_from_mesh(skin.is_some(), copy));
            let (instance, id) =
                (Instance { name: name.into(), ..Instance::new(mesh, transform) }, self.scene.instances.next_id());
            self.placer.place(instance, (&mut self.scene, &mut self.report), self.document.folder, place)?;
            placed.instances.push((self.scene.instances.next_id() != id).then_some(id));
        }
        Ok(())
    }
}
