//! Finds the triangles that a cone meets, on the CPU. `cone_walk.wgsl` does the same on a GPU.

use crate::RayScene;
use crate::bvh::geometry::{Geometry, NO_INSTANCE};
use crate::bvh::{Aabb, DONE, INSTANCE, LEAF, leaf_triangles};
use glam::{DAffine3, DVec3};
use ludus_math::cone::Cone;

#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// The least depth at which the triangle lies in the cone.
    pub depth: f64,
    /// In the cone's space.
    pub corners: [DVec3; 3],
    /// As in a [`Hit`](crate::traversal::Hit).
    pub triangle: u32,
    pub instance: u32,
    /// The triangle's instance and primitive. A triangle that the BVH has split is touched more than once.
    pub identity: [u32; 2],
}

/// The matrices from an instance's space to the world's and back.
fn placed(geometry: &Geometry, instance: u32) -> [DAffine3; 2] {
    let placement = geometry.placements.get(instance as usize);
    placement
        .map_or([DAffine3::IDENTITY; 2], |it| [it.world_from_object, it.object_from_world].map(|it| it.as_daffine3()))
}

/// Whether the cone's axis meets the box, once the box is grown by the cone's widest cross-section alongside it.
fn may_touch(cone: &Cone, bounds: &Aabb, [world_from_object, object_from_world]: &[DAffine3; 2]) -> bool {
    let (origin, axes) = (object_from_world.transform_point3(cone.origin), object_from_world.matrix3 * cone.frame);
    let (center, extent) = (bounds.center().as_dvec3() - origin, 0.5 * bounds.diagonal().as_dvec3());
    let depths = world_from_object.matrix3.transpose() * cone.frame.z_axis;
    let radius = cone.radius + cone.slope * (depths.dot(center) + depths.abs().dot(extent)).clamp(cone.near, cone.far);
    let widths = (axes.x_axis * axes.x_axis + cone.aspect.powi(2) * axes.y_axis * axes.y_axis).map(f64::sqrt);
    let grown = extent + radius * widths + 1e-6 * (origin.abs() + center.abs() + extent).max_element();
    let inverse = axes.z_axis.recip().clamp(DVec3::splat(-1e18), DVec3::splat(1e18));
    let (middle, half) = (center * inverse, grown * inverse.abs());
    (middle - half).max_element().max(cone.near) <= (middle + half).min_element().min(cone.far)
}

/// Yields the triangles that a cone touches, in no particular order.
#[derive(Debug)]
pub struct ConeWalk<'a> {
    geometry: &'a Geometry,
    /// The cone may be shortened during the traversal.
    pub cone: Cone,
    /// The links that are still to be visited, each with its instance.
    pending: Vec<(u32, u32)>,
    /// The stored triangles to test next, and their instance.
    leaf: (std::ops::Range<u32>, u32),
}

impl<'a> ConeWalk<'a> {
    pub fn new(scene: &'a RayScene, cone: Cone) -> Self {
        let geometry = &*scene.geometry;
        let pending = Vec::from_iter((geometry.root != DONE).then_some((geometry.root, NO_INSTANCE)));
        Self { geometry, cone, pending, leaf: (0..0, NO_INSTANCE) }
    }

    /// Tests one stored triangle against the cone, without using the BVH.
    pub fn touch(&self, triangle: u32, instance: u32) -> Option<Touch> {
        let stored = self.geometry.stored_triangle(triangle)?;
        let [world_from_object, _] = placed(self.geometry, instance);
        let corners = stored.corners.map(|it| self.cone.local(world_from_object.transform_point3(it.as_dvec3())));
        let identity = [if instance == NO_INSTANCE { stored.instance } else { instance }, stored.primitive];
        self.cone.nearest(corners).map(|depth| Touch { depth, corners, triangle, instance, identity })
    }

    pub fn nearest(mut self) -> Option<Touch> {
        let mut nearest = None;
        while let Some(touch) = self.next() {
            (self.cone.far, nearest) = (touch.depth, Some(touch));
        }
        nearest
    }
}

impl Iterator for ConeWalk<'_> {
    type Item = Touch;

    fn next(&mut self) -> Option<Touch> {
        loop {
            while let Some(triangle) = self.leaf.0.next() {
                if let Some(touch) = self.touch(triangle, self.leaf.1) {
                    return Some(touch);
                }
            }
            let (link, instance) = self.pending.pop()?;
            if link < LEAF {
                let (children, placed) =
                    (self.geometry.nodes[link as usize].children(), placed(self.geometry, instance));
                let touched = children.filter(|(_, bounds)| may_touch(&self.cone, bounds, &placed));
                self.pending.extend(touched.map(|(link, _)| (link, instance)));
            } else if link < INSTANCE {
                self.leaf = (leaf_triangles(link), instance);
            } else {
                self.pending.push((self.geometry.placements[(link - INSTANCE) as usize].root, link - INSTANCE));
            }
        }
    }
}
