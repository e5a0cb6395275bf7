//! Finds the parts of a segment that a point sees, on the CPU. `line.wgsl` does the same on a GPU.
//!
//! Billen and Dutré 2016, "Line Sampling for Direct Illumination", section 4. The point and the segment span a
//! triangle, and whatever crosses that hides an interval. A position has three coordinates there: its reach, which is
//! one on the segment; its parameter times its reach; and its height over the triangle's plane.

use crate::RayScene;
use crate::bvh::geometry::NO_INSTANCE;
use crate::bvh::triangle::CUT_OUT;
use crate::bvh::{DONE, INSTANCE, LEAF, Node, leaf_triangles};
use glam::{Affine3A, Mat3, Vec2, Vec3};

pub const INTERVAL_CAPACITY: usize = 32;
/// Narrower gaps count as hidden, so that no light leaks between neighbours.
pub const MERGE_TOLERANCE: f32 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub struct Wedge {
    pub apex: Vec3,
    pub ends: [Vec3; 2],
    /// Triangles that hide nothing, each as an instance and a primitive.
    pub excluded: [[u32; 2]; 2],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shadows {
    /// The hidden intervals, sorted and disjoint.
    pub hidden: Vec<Vec2>,
    /// Whether something was left out: a triangle that may have holes, or an interval for which there was no room.
    pub is_partial: bool,
}

impl Shadows {
    fn is_dark(&self) -> bool {
        self.hidden.first().is_some_and(|it| it.x <= MERGE_TOLERANCE && it.y >= 1.0 - MERGE_TOLERANCE)
    }

    fn hide(&mut self, interval: Vec2) {
        let first = self.hidden.partition_point(|it| it.y + MERGE_TOLERANCE < interval.x);
        let end = self.hidden.partition_point(|it| it.x <= interval.y + MERGE_TOLERANCE);
        if first == end && self.hidden.len() + 1 == INTERVAL_CAPACITY {
            self.is_partial = true;
        } else {
            let merged =
                self.hidden[first..end].iter().fold(interval, |all, it| Vec2::new(all.x.min(it.x), all.y.max(it.y)));
            self.hidden.splice(first..end, [merged]);
        }
    }
}

/// The matrix that takes an offset from the wedge's apex to the three coordinates of this module.
fn coordinates_of(wedge: &Wedge) -> Mat3 {
    let (out, along) = (wedge.ends[0] - wedge.apex, wedge.ends[1] - wedge.ends[0]);
    let across = out.cross(along);
    let normal = across.normalize();
    Mat3::from_cols(along.cross(normal) / across.length(), normal.cross(out) / across.length(), normal).transpose()
}

/// The interval of the segment's parameter that a triangle hides, given its corners' coordinates.
fn hidden_by(corners: [Vec3; 3]) -> Option<Vec2> {
    let is_above = corners.map(|corner| corner.z > 0.0);
    let lone = (0..3).find(|&k| is_above[k] != is_above[(k + 1) % 3] && is_above[k] != is_above[(k + 2) % 3])?;
    // Interpolate from the upper corner, so that two triangles find the same point on the edge that they share.
    let mut ends = [1, 2].map(|step| {
        let other = corners[(lone + step) % 3];
        let (upper, lower) = if is_above[lone] { (corners[lone], other) } else { (other, corners[lone]) };
        (upper + (lower - upper) * (upper.z / (upper.z - lower.z))).truncate()
    });
    for bound in [Vec3::new(-1.0, 0.0, 1.0), Vec3::Y, Vec3::new(1.0, -1.0, 0.0)] {
        let [first, second] = ends.map(|end| bound.dot(end.extend(1.0)));
        if first < 0.0 && second < 0.0 {
            return None;
        } else if first < 0.0 || second < 0.0 {
            ends[usize::from(second < 0.0)] = ends[0] + (ends[1] - ends[0]) * (first / (first - second));
        }
    }
    let [first, second] = ends.map(|end| (end.y / end.x.max(1e-30)).clamp(0.0, 1.0));
    (first != second).then(|| Vec2::new(first.min(second), first.max(second)))
}

/// Whether a node's box may meet the wedge: it meets the wedge's own box, and is not wholly past one of its five
/// planes.
fn may_cross(node: &Node, lane: usize, wedge: &Wedge, placed: [Affine3A; 2]) -> bool {
    let [min, max] = [0, 1].map(|side| Vec3::from([0, 2, 4].map(|axis| node.planes[axis + side][lane])));
    let [apex, start, end] = [wedge.apex, wedge.ends[0], wedge.ends[1]].map(|it| placed[1].transform_point3(it));
    let center = min.midpoint(max) - apex;
    let extent = 0.5 * (max - min) + 4e-6 * (apex.abs() + center.abs() + (max - min).abs()).max_element();
    let rows = (coordinates_of(wedge) * Mat3::from(placed[0].matrix3)).transpose();
    let greatest = |row: Vec3| row.dot(center) + row.abs().dot(extent);
    let (least_corner, greatest_corner) = (apex.min(start).min(end) - apex, apex.max(start).max(end) - apex);
    node.links[lane] != DONE
        && (center - extent).cmple(greatest_corner).all()
        && (center + extent).cmpge(least_corner).all()
        && [rows.y_axis, rows.x_axis - rows.y_axis, rows.z_axis, -rows.z_axis]
            .into_iter()
            .all(|row| greatest(row) >= 0.0)
        && greatest(-rows.x_axis) >= -1.0
}

/// Finds the hidden intervals by traversing the BVH, or else by testing every triangle.
pub fn find_shadows(scene: &RayScene, wedge: &Wedge, walks: bool) -> Shadows {
    let (geometry, coordinates, mut shadows) = (&scene.geometry, coordinates_of(wedge), Shadows::default());
    let placed = |instance: u32| {
        geometry
            .placements
            .get(instance as usize)
            .map_or([Affine3A::IDENTITY; 2], |it| [it.world_from_object, it.object_from_world])
    };
    let may_be_pane = |triangle, instance| {
        scene.packed.features.has_panes
            && scene.scene.materials[geometry.material_of(triangle, instance)].may_hold_pane()
    };
    let test = |shadows: &mut Shadows, index: u32, instance: u32| {
        let Some(triangle) = geometry.stored_triangle(index) else { return };
        let identity = [if instance == NO_INSTANCE { triangle.instance } else { instance }, triangle.primitive];
        let corners =
            triangle.corners.map(|it| coordinates * (placed(instance)[0].transform_point3(it.into()) - wedge.apex));
        match hidden_by(corners).filter(|_| !wedge.excluded.contains(&identity)) {
            Some(_) if triangle.tag & CUT_OUT != 0 || may_be_pane(index, instance) => shadows.is_partial = true,
            Some(interval) => shadows.hide(interval),
            None => {}
        }
    };
    if !walks {
        geometry.placed_triangles().for_each(|[index, instance]| test(&mut shadows, index, instance));
    }
    let mut pending = Vec::from_iter((walks && geometry.root != DONE).then_some((geometry.root, NO_INSTANCE)));
    while let Some((link, instance)) = pending.pop().filter(|_| !shadows.is_dark()) {
        if link < LEAF {
            let node = &geometry.nodes[link as usize];
            pending.extend(
                (0..4)
                    .filter(|&lane| may_cross(node, lane, wedge, placed(instance)))
                    .map(|lane| (node.links[lane], instance)),
            );
        } else if link < INSTANCE {
            leaf_triangles(link).for_each(|index| test(&mut shadows, index, instance));
        } else {
            pending.push((geometry.placements[(link - INSTANCE) as usize].root, link - INSTANCE));
        }
    }
    if shadows.is_dark() { Shadows { hidden: vec![Vec2::Y], is_partial: false } } else { shadows }
}
