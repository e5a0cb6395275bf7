//! Reading morph targets and skins.

use super::Importer;
use super::attributes::Attributes;
use super::document::{Document, EXPORT_AGAIN, Place};
use glam::{DMat4, DVec2, DVec3, DVec4};
use gltf::json::accessor::Type;
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};
use ludus_core::Result;
use ludus_scene::animation::{Influences, MorphTarget, Skin};
use serde::Deserialize;
use std::collections::HashMap;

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
    /// A primitive's morph targets. `numbers` are those of its mesh and of itself. With `weights`, a target that has
    /// none is left empty, so that it costs nothing and cannot fail.
    pub fn morph_targets(
        &mut self,
        numbers: [usize; 2],
        weights: Option<&[f32]>,
        place: &Place,
    ) -> Result<Vec<MorphTarget>> {
        if weights.is_some_and(|all| all.iter().all(|&weight| weight == 0.0)) {
            return Ok(Vec::new());
        }
        let document = self.document;
        let all = match &mut self.morph_targets {
            Some(known) => known,
            unknown => unknown.insert(document.reread()?),
        };
        let is_used = |index: usize| weights.is_none_or(|all| all.get(index).is_some_and(|&weight| weight != 0.0));
        let targets = all.meshes[numbers[0]].primitives[numbers[1]].targets.iter().flatten().enumerate();
        targets
            .map(
                |(index, it)| {
                    if is_used(index) { morph_target(document, it, place) } else { Ok(MorphTarget::default()) }
                },
            )
            .collect()
    }
}

/// glTF 2.0, section 3.7.2.2, "Morph Targets".
fn morph_target(
    document: &Document,
    accessors: &HashMap<String, Index<Accessor>>,
    place: &Place,
) -> Result<MorphTarget> {
    let mut target = MorphTarget::default();
    for (name, &accessor) in accessors {
        let vectors = || document.read(accessor, place).map(|all| all.into_iter().map(|it| DVec3::from(it).as_vec3()));
        let pairs = || document.read(accessor, place).map(|all| all.into_iter().map(|it| DVec2::from(it).as_vec2()));
        let has_alpha =
            document.root.accessors.get(accessor.value()).is_some_and(|it| it.type_ == Checked::Valid(Type::Vec4));
        match name.as_str() {
            "POSITION" => target.positions.extend(vectors()?),
            "NORMAL" => target.normals.extend(vectors()?),
            "TANGENT" => target.tangents.extend(vectors()?),
            "TEXCOORD_0" => target.uvs.extend(pairs()?),
            "TEXCOORD_1" => target.second_uvs.extend(pairs()?),
            "COLOR_0" if has_alpha => {
                target.colors.extend(document.read(accessor, place)?.into_iter().map(|it| DVec4::from(it).as_vec4()))
            }
            "COLOR_0" => target.colors.extend(vectors()?.map(|change| change.extend(0.0))),
            _ => {}
        }
    }
    Ok(target)
}

/// glTF 2.0, section 3.7.3, "Skins".
pub fn skin(document: &Document, index: Index<json::Skin>, place: &Place) -> Result<Skin> {
    let source = place.follow(&document.root.skins, index, "skin")?;
    let binds = source.inverse_bind_matrices.map_or(Ok(Vec::new()), |matrices| document.read(matrices, place))?;
    let joints =
        source.joints.iter().map(|&node| place.follow(&document.root.nodes, node, "node").map(|_| node.value()));
    let joint_from_mesh = binds.iter().take(source.joints.len()).map(DMat4::from_cols_array).collect();
    Ok(Skin { joints: joints.collect::<Result<_>>()?, joint_from_mesh })
}

/// The joints and weights of a primitive's vertices, which must fit a skin with this many joints.
pub fn influences(attributes: &Attributes, vertices: usize, joints: usize, place: &Place) -> Result<Vec<Influences>> {
    let read = |set| {
        let indices = attributes.read::<4>(Semantic::Joints(set))?.into_iter().map(|it| it.map(|index| index as u32));
        let own = Influences { joints: indices.collect(), weights: attributes.read(Semantic::Weights(set))? };
        if own.joints_needed(vertices) > joints {
            // No message quotes a buffer, which may be any file of the machine.
            return Err(place.error(format!("a vertex uses a joint past the {joints} of its skin"), EXPORT_AGAIN));
        }
        Ok(own)
    };
    let is_present = |&set: &u32| attributes.has(Semantic::Joints(set)) && attributes.has(Semantic::Weights(set));
    (0..).take_while(is_present).map(read).collect()
}
