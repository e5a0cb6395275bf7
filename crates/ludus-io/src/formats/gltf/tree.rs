//! Where each node of the tree is, and whether it shows.

use super::document::{Document, EXPORT_AGAIN};
use crate::formats::map_coordinates::needs_double;
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use gltf::json::{Index, Node};
use ludus_core::{Error, Result};
use ludus_scene::affine_from_matrix;
use serde::Deserialize;

pub const VISIBILITY: &str = "KHR_node_visibility";

/// Below this, an `f32` is within a thousandth of any number.
const SINGLE_REACH: f32 = 32768.0;

/// What a node has from itself and its ancestors.
#[derive(Clone, Copy)]
pub struct Inherited {
    pub world_from_node: DAffine3,
    /// The transform's axes, without any scale that flattens them. Cameras and lights point along these.
    pub axes: DMat3,
    pub is_visible: bool,
}

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

/// A node's own transform, in double precision.
#[derive(Clone, Copy, Deserialize)]
struct Local {
    matrix: Option<[f64; 16]>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
}

/// What each node inherits, and the nodes that have no parent. Refuses anything but a forest.
pub fn resolve(document: &Document) -> Result<(Vec<Inherited>, Vec<Index<Node>>)> {
    let (nodes, locals) = (&document.root.nodes, local_transforms(document)?);
    let place = |index: usize| document.at(format!("nodes/{index}"));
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

    let root = Inherited { world_from_node: DAffine3::IDENTITY, axes: DMat3::IDENTITY, is_visible: true };
    let (mut all, mut pending) =
        (vec![None; nodes.len()], Vec::from_iter(parentless.iter().map(|index| (index.value(), root))));
    while let Some((index, parent)) = pending.pop() {
        let node = &nodes[index];
        let (transform, unflattened) = locals[index].transforms().map_err(|error| place(index).blame(error))?;
        let visibility =
            node.extensions.as_ref().map_or(Ok(None), |all| place(index).extension(Some(&all.others), VISIBILITY))?;
        let own = Inherited {
            world_from_node: parent.world_from_node * transform,
            axes: parent.axes * unflattened,
            is_visible: parent.is_visible && visibility.and_then(|Visibility { visible }| visible).unwrap_or(true),
        };
        all[index] = Some(own);
        pending.extend(node.children.iter().flatten().map(|child| (child.value(), own)));
    }
    match all.iter().position(Option::is_none) {
        Some(index) => Err(place(index).error("its ancestors form a cycle", EXPORT_AGAIN)),
        None => Ok((all.into_iter().flatten().collect(), parentless)),
    }
}

/// Exporters compute in single precision, so their decimals stand for the nearest `f32`. Only a file in map coordinates
/// means all of its digits.
fn local_transforms(document: &Document) -> Result<Vec<Local>> {
    #[derive(Deserialize)]
    struct Written {
        nodes: Vec<Local>,
    }
    let singles = Vec::from_iter(document.root.nodes.iter().map(|node| Local {
        matrix: node.matrix.map(|it| it.map(f64::from)),
        translation: node.translation.map(|it| it.map(f64::from)),
        rotation: node.rotation.map(|it| it.0.map(f64::from)),
        scale: node.scale.map(|it| it.map(f64::from)),
    }));
    if singles.iter().flat_map(Local::offset).all(|coordinate| coordinate.abs() < SINGLE_REACH.into()) {
        return Ok(singles);
    }
    let Written { nodes: doubles } = document.reread()?;
    if !doubles.iter().flat_map(Local::offset).any(needs_double) {
        return Ok(singles);
    }
    /// An animation may have replaced what is written.
    fn best<const N: usize>(single: Option<[f64; N]>, double: Option<[f64; N]>) -> Option<[f64; N]> {
        double.filter(|double| Some(double.map(|it| f64::from(it as f32))) == single).or(single)
    }
    let both = singles.into_iter().zip(doubles);
    Ok(Vec::from_iter(both.map(|(single, double)| Local {
        matrix: double.matrix,
        translation: best(single.translation, double.translation),
        rotation: best(single.rotation, double.rotation),
        scale: best(single.scale, double.scale),
    })))
}

impl Local {
    fn offset(&self) -> [f64; 3] {
        self.matrix.map(|it| [it[12], it[13], it[14]]).or(self.translation).unwrap_or_default()
    }

    /// The transform, and axes that turn as it does and span space.
    fn transforms(&self) -> Result<(DAffine3, DMat3)> {
        if let Some(matrix) = &self.matrix {
            let transform = affine_from_matrix(DMat4::from_cols_array(matrix))?;
            let DMat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
            let completed = [(x, y.cross(z)), (y, z.cross(x)), (z, x.cross(y))];
            let [x, y, z] = completed.map(|(axis, normal)| if axis == DVec3::ZERO { normal } else { axis });
            let axes = Some(DMat3::from_cols(x, y, z)).filter(|axes| axes.determinant() != 0.0);
            return Ok((transform, axes.unwrap_or(DMat3::IDENTITY)));
        }
        if self.rotation == Some([0.0; 4]) {
            let help = "give a unit quaternion; [0, 0, 0, 1] turns nothing";
            return Err(Error::malformed("its rotation is all zeros", help));
        }
        let rotation = self.rotation.map_or(DQuat::IDENTITY, |rotation| DQuat::from_array(rotation).normalize());
        let scale = self.scale.unwrap_or([1.0; 3]);
        let scaled =
            |scale: [f64; 3]| DAffine3::from_scale_rotation_translation(scale.into(), rotation, self.offset().into());
        let transform = scaled(scale);
        let unflattened =
            if scale.contains(&0.0) { scaled(scale.map(|it| if it == 0.0 { 1.0 } else { it })) } else { transform };
        Ok((transform, unflattened.matrix3))
    }
}
