//! The nodes' poses as the file gives them, and the tree that they form.

use super::animation::Moved;
use super::document::{Document, EXPORT_AGAIN};
use glam::{DMat4, DQuat, DVec3};
use gltf::json::{Index, Node};
use ludus_core::Result;
use ludus_scene::animation::{GlobalPose, LocalTransform, NodePose, Pose};
use ludus_scene::geometry::map_coordinates::needs_double;
use serde::Deserialize;

const VISIBILITY: &str = "KHR_node_visibility";

/// Below this, an `f32` is within a thousandth of any number.
const SINGLE_REACH: f64 = 32768.0;

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

/// A node's own transform, in double precision.
#[derive(Deserialize)]
struct Written {
    matrix: Option<[f64; 16]>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
}

impl Written {
    fn transform(&self) -> LocalTransform {
        match &self.matrix {
            Some(matrix) => LocalTransform::Matrix(DMat4::from_cols_array(matrix)),
            None => LocalTransform::Trs {
                translation: self.translation.map_or(DVec3::ZERO, DVec3::from),
                rotation: self.rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
                scale: self.scale.map_or(DVec3::ONE, DVec3::from),
            },
        }
    }
}

/// The nodes at rest, in single precision. [`resolve`] refuses a visibility that cannot be read.
pub fn rest_pose(document: &Document) -> Pose {
    let pose = |node: &Node| {
        let written = Written {
            matrix: node.matrix.map(|it| it.map(f64::from)),
            translation: node.translation.map(|it| it.map(f64::from)),
            rotation: node.rotation.map(|it| it.0.map(f64::from)),
            scale: node.scale.map(|it| it.map(f64::from)),
        };
        let visibility = node.extensions.as_ref().and_then(|all| all.others.get(VISIBILITY));
        let is_visible = visibility.and_then(|it| Visibility::deserialize(it).ok()?.visible).unwrap_or(true);
        NodePose { transform: written.transform(), weights: node.weights.clone(), is_visible }
    };
    Pose { nodes: document.root.nodes.iter().map(pose).collect() }
}

/// Exporters compute in single precision, so their decimals stand for the nearest `f32`. Only a file in map coordinates
/// means all of its digits, and gets them back here.
pub fn restore_precision(pose: &mut Pose, document: &Document) -> Result<()> {
    #[derive(Deserialize)]
    struct Root {
        nodes: Vec<Written>,
    }
    if pose.nodes.iter().all(|node| node.transform.translation().abs().cmplt(DVec3::splat(SINGLE_REACH)).all()) {
        return Ok(());
    }
    let Root { nodes: doubles } = document.reread()?;
    if !doubles.iter().flat_map(|it| it.transform().translation().to_array()).any(needs_double) {
        return Ok(());
    }
    /// An animation may have replaced what is written.
    fn best<const N: usize>(single: [f64; N], double: Option<[f64; N]>) -> [f64; N] {
        double.filter(|double| double.map(|it| f64::from(it as f32)) == single).unwrap_or(single)
    }
    for (node, double) in pose.nodes.iter_mut().zip(doubles) {
        node.transform = match node.transform {
            LocalTransform::Matrix(_) => double.transform(),
            LocalTransform::Trs { translation, rotation, scale } => LocalTransform::Trs {
                translation: best(translation.into(), double.translation).into(),
                rotation: DQuat::from_array(best(rotation.to_array(), double.rotation)),
                scale: best(scale.into(), double.scale).into(),
            },
        };
    }
    Ok(())
}

/// The nodes in the pose that is imported.
pub struct Tree {
    pub pose: Pose,
    pub globals: Vec<GlobalPose>,
    pub parents: Vec<Option<usize>>,
}

impl Tree {
    pub fn parentless(&self) -> impl Iterator<Item = Index<Node>> {
        self.parents.iter().zip(0..).filter(|(parent, _)| parent.is_none()).map(|(_, index)| Index::new(index))
    }
}

/// Refuses anything but a forest, with an error that names its place in the file.
///
/// glTF 2.0, section 3.5.2, "Node Hierarchy".
pub fn resolve(document: &Document, mut pose: Pose, moved: &Moved) -> Result<Tree> {
    restore_precision(&mut pose, document)?;
    let (nodes, place) = (&document.root.nodes, |index: usize| document.at(format!("nodes/{index}")));
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            place(index).follow(nodes, child, "node")?;
            if parents[child.value()].replace(index).is_some() {
                return Err(place(index).error(format!("its child {child} has two parents"), EXPORT_AGAIN));
            }
        }
    }
    let roots = (0..nodes.len()).filter(|&index| parents[index].is_none());
    let (mut all, mut pending) = (vec![None; nodes.len()], Vec::from_iter(roots.map(|it| (it, GlobalPose::ROOT))));
    while let Some((index, parent)) = pending.pop() {
        let own = parent.child(&pose.nodes[index]).map_err(|error| place(index).blame(error))?;
        if let Some(all) = nodes[index].extensions.as_ref().filter(|_| !moved.sets_visibility(index)) {
            place(index).extension::<Visibility>(Some(&all.others), VISIBILITY)?;
        }
        all[index] = Some(own);
        pending.extend(nodes[index].children.iter().flatten().map(|child| (child.value(), own)));
    }
    match all.iter().position(Option::is_none) {
        Some(index) => Err(place(index).error("its ancestors form a cycle", EXPORT_AGAIN)),
        None => Ok(Tree { pose, globals: all.into_iter().flatten().collect(), parents }),
    }
}
