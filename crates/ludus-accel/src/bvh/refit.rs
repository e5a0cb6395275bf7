//! Refitting the BVH after instances have moved or changed their materials, so that it need not be rebuilt.
//!
//! Wald, Boulos and Shirley 2007, "Ray Tracing Deformable Scenes Using Dynamic Bounding Volume Hierarchies". The tree
//! keeps its shape and its boxes follow, so it grows looser. Once it is too loose, it is built anew.

use crate::bvh::geometry::{Flattener, Geometry};
use crate::bvh::triangle::Triangle;
use crate::bvh::{self, LEAF, Node, leaf_triangles};
use glam::DAffine3;
use ludus_scene::{Instance, Scene};
use obvhs::aabb::Aabb;
use rayon::prelude::*;
use std::sync::Arc;

/// The factor by which refits may raise the cost of traversal, relative to the last build.
const MAX_COST_GROWTH: f32 = 1.3;

/// A flattened instance whose triangles have changed.
struct Change<'a> {
    flattener: Flattener<'a>,
    new_from_old: DAffine3,
}

/// The geometry of `scene`, made by refitting the geometry of `before`. `None` means that it must be rebuilt.
pub fn refit(geometry: &Arc<Geometry>, before: &Scene, scene: &Scene) -> Option<Arc<Geometry>> {
    let same_meshes = before.meshes.rows().map(|it| it.as_ref().map(|it| Arc::as_ptr(&it.mesh)));
    let mesh_ids = |scene: &Scene| Vec::from_iter(scene.instances.rows().map(|it| it.as_ref().map(|it| it.mesh)));
    if !same_meshes.eq(scene.meshes.rows().map(|it| it.as_ref().map(|it| Arc::as_ptr(&it.mesh))))
        || mesh_ids(before) != mesh_ids(scene)
    {
        return None;
    }
    let (mut changes, mut is_same) = (Vec::from_iter(scene.instances.rows().map(|_| None)), true);
    for (id, instance) in scene.instances.iter() {
        let old = &before.instances[id];
        let is_flattened = !geometry.layout.shared.contains_key(&instance.mesh) || before.emits(old);
        let may_be_flattened = !geometry.layout.shared.contains_key(&instance.mesh) || scene.emits(instance);
        let has_same_holes = holes(before, old).eq(holes(scene, instance));
        let is_still = old.world_from_object == instance.world_from_object;
        let has_same_tags = has_same_holes && before.materials_of(old).eq(scene.materials_of(instance));
        if is_flattened != may_be_flattened
            || (!is_flattened && !has_same_holes)
            || (!is_still && geometry.layout.collapsed.contains_key(&id))
        {
            return None;
        } else if is_flattened && !(is_still && has_same_tags) {
            let new_from_old = instance.world_from_object * old.world_from_object.inverse();
            changes[id.0 as usize] = Some(Change { flattener: Flattener::new(scene, id), new_from_old });
        }
        is_same &= is_still && has_same_tags && old.mask == instance.mask;
    }
    if is_same {
        return Some(geometry.clone());
    }

    let change_of = |triangle: &Triangle| changes.get(triangle.instance() as usize)?.as_ref();
    let update = |old: &Triangle| match change_of(old) {
        Some(change) => {
            let new = change.flattener.moved(old);
            (new, if new.area() > 0.0 { State::Changed } else { State::Collapsed })
        }
        None => (*old, State::Same),
    };
    let (triangles, states): (Vec<_>, Vec<_>) = geometry.triangles.par_iter().map(update).unzip();
    if states.contains(&State::Collapsed) {
        return None;
    }
    // A triangle may be split among several leaves, so this leaf only has to bound the piece that it bounded before.
    let piece = |index: u32, leaf: &Aabb| {
        let [old, new] =
            [&geometry.triangles, &triangles].map(|it| Aabb::from_points(&it[index as usize].wide_corners()));
        let (piece, new) = (bvh::pad(old, old).intersection(leaf), bvh::pad(new, new));
        match change_of(&triangles[index as usize]) {
            None => piece,
            Some(_) if leaf.contains_point(old.min) && leaf.contains_point(old.max) => new,
            Some(change) => {
                new.intersection(&bvh::pad(bvh::transformed(bvh::pad(piece, old), &change.new_from_old), new))
            }
        }
    };
    let mut nodes = Vec::with_capacity(geometry.nodes.len());
    nodes.par_extend(&geometry.nodes[..geometry.layout.first_top_node]);
    let world_nodes = &mut nodes[..geometry.layout.world_node_count];
    refit_nodes(world_nodes, |leaf, bounds| {
        let has_changed = leaf_triangles(leaf).any(|index| states[index as usize] == State::Changed);
        has_changed.then(|| leaf_triangles(leaf).fold(Aabb::INVALID, |all, index| all.union(&piece(index, bounds))))
    });
    if bvh::total_area(world_nodes) > MAX_COST_GROWTH * geometry.layout.built_area {
        return None;
    }
    let layout = geometry.layout.clone();
    Some(Geometry::assemble(scene, layout, nodes, triangles).into())
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Same,
    Changed,
    Collapsed,
}

/// For each of an instance's slots, whether its material may have holes.
fn holes<'a>(scene: &'a Scene, instance: &'a Instance) -> impl Iterator<Item = bool> {
    scene.materials_of(instance).map(|material| scene.materials[material].opacity.is_some())
}

/// Updates the nodes' boxes. `new_bounds` takes a leaf's link and its old bounds, and returns its new bounds if they
/// differ. Children must be stored after their parents.
fn refit_nodes(nodes: &mut [Node], new_bounds: impl Fn(u32, &Aabb) -> Option<Aabb>) {
    let mut has_changed = vec![false; nodes.len()];
    for index in (0..nodes.len()).rev() {
        for lane in 0..4 {
            let bounds = match nodes[index].links[lane] {
                bvh::DONE => None,
                link @ ..LEAF => has_changed[link as usize].then(|| nodes[link as usize].bounds()),
                link => new_bounds(link, &nodes[index].child_bounds(lane)),
            };
            if let Some(bounds) = bounds {
                nodes[index].set_child_bounds(lane, &bounds);
                has_changed[index] = true;
            }
        }
    }
}
