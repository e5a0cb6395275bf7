//! `EXT_mesh_gpu_instancing`, by which a node repeats its mesh.

use super::document::{Document, Place};
use glam::{DAffine3, DQuat, DVec3};
use gltf::json::{self, Index, Node};
use ludus_core::Result;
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

/// Where a node's mesh stands in the node's own space: once, unless `EXT_mesh_gpu_instancing` repeats it.
pub fn copies(document: &Document, node: &Node, place: &Place) -> Result<Vec<DAffine3>> {
    let Some(GpuInstancing { attributes }) = GpuInstancing::of(node, place)? else {
        return Ok(vec![DAffine3::IDENTITY]);
    };
    let triples = |name: &str| attributes.get(name).map_or(Ok(Vec::new()), |&index| document.read::<3>(index, place));
    let (translations, scales) = (triples("TRANSLATION")?, triples("SCALE")?);
    let rotations = attributes.get("ROTATION").map_or(Ok(Vec::new()), |&index| document.read::<4>(index, place))?;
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
