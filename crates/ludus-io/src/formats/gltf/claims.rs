//! What a file would expand to, counted before anything is reserved for it.

use super::document::Document;
use super::instancing::GpuInstancing;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};
use ludus_core::Result;
use ludus_scene::animation::Pose;
use std::collections::HashSet;

/// Nodes may share accessors without end, so a small file can hold a huge scene.
pub fn check(document: &Document, pose: &Pose) -> Result<()> {
    let root = &document.root;
    let count = |index: &Index<Accessor>| root.accessors.get(index.value()).map_or(0, |it| it.count.0);
    let triangles_of = |primitive: &Primitive| {
        let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions));
        let corners = primitive.indices.as_ref().or(positions).map_or(0, count);
        match primitive.mode {
            Checked::Valid(Mode::Triangles) => corners / 3,
            Checked::Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
            _ => 0,
        }
    };
    let sizes = root.meshes.iter().map(|mesh| mesh.primitives.iter().map(triangles_of).fold(0, u64::saturating_add));
    let (sizes, mut shared, mut triangles, mut instances) = (Vec::from_iter(sizes), HashSet::new(), 0u64, 0u64);
    for (index, node) in root.nodes.iter().enumerate() {
        let (Some(mesh), place) = (node.mesh, || document.at(format!("nodes/{index}"))) else { continue };
        if node.skin.is_some() || pose.nodes[index].weights.is_some() || shared.insert(mesh.value()) {
            triangles = triangles.saturating_add(sizes.get(mesh.value()).copied().unwrap_or(0));
        }
        let instancing = if node.extensions.is_some() { GpuInstancing::of(node, &place())? } else { None };
        let copies = instancing.and_then(|it| it.attributes.values().map(count).max());
        instances = instances.saturating_add(copies.unwrap_or(1));
        let room = document.folder.check_room_for_triangles(triangles);
        room.and_then(|()| document.limits().check_counts(0, instances)).map_err(|error| place().blame(error))?;
    }
    Ok(())
}
