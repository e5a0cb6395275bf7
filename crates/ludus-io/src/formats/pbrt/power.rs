//! An area light's "power". pbrt gives all of it to each of its own shapes: to every triangle, patch or quadric.
//!
//! So the small triangles of a mesh are brighter than its large ones. A material has one radiance, and the shapes are
//! sorted by their areas into groups that each get a material.

use glam::DAffine3;
use ludus_scene::MeshData;
use std::ops::Range;

/// The most by which the areas in a group differ. A millionfold range of areas makes under 3,000 groups.
const GREATEST_RATIO: f64 = 1.005;

#[derive(Default)]
pub struct Groups {
    /// The mean area of a shape in each group. There is at least one.
    pub areas: Vec<f64>,
    pub of_triangles: Vec<u32>,
}

/// `patches` are the runs of triangles that are one shape, in order.
pub fn group_by_area(mesh: &MeshData, patches: &[Range<usize>], world_from_mesh: &DAffine3) -> Groups {
    let area_of = |corners: &[u32; 3]| {
        let [a, b, c] =
            corners.map(|index| world_from_mesh.transform_point3(mesh.positions[index as usize].as_dvec3()));
        0.5 * (b - a).cross(c - a).length()
    };
    let (mut shapes, mut patches, mut next) = (Vec::new(), patches.iter().peekable(), 0);
    while next < mesh.triangles.len() {
        let triangles = patches.next_if(|patch| patch.start == next).cloned().unwrap_or(next..next + 1);
        next = triangles.end;
        shapes.push((mesh.triangles[triangles.clone()].iter().map(area_of).sum::<f64>(), triangles));
    }
    shapes.retain(|shape| shape.0 > 0.0);
    shapes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut groups, mut rest) =
        (Groups { areas: Vec::new(), of_triangles: vec![0; mesh.triangles.len()] }, &shapes[..]);
    while let Some((largest, _)) = rest.first() {
        let group;
        (group, rest) = rest.split_at(rest.partition_point(|shape| shape.0 * GREATEST_RATIO >= *largest));
        group.iter().for_each(|shape| groups.of_triangles[shape.1.clone()].fill(groups.areas.len() as u32));
        groups.areas.push(group.iter().map(|shape| shape.0).sum::<f64>() / group.len() as f64);
    }
    groups.areas.resize(groups.areas.len().max(1), 0.0);
    groups
}
