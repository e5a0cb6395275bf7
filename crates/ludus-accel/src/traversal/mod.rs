//! Finding what a ray hits, on the CPU. A GPU walks the same BVH with `traversal_bvh.wgsl`.

pub mod candidate;
pub mod cone_walk;
pub mod line;
mod sheared_ray;
pub mod stream;

use crate::RayScene;
use crate::bvh::geometry::NO_INSTANCE;
use crate::bvh::triangle::CUT_OUT;
use crate::bvh::{DONE, INSTANCE, LEAF, LEAVE_INSTANCE, Node, leaf_quads};
use crate::traversal::candidate::{RayFilter, accepts};
use glam::{Vec3, Vec3A, Vec3Swizzles, Vec4};
use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::Traversal;
use sheared_ray::{ShearedRay, shear_ray};

pub use ludus_shading::{FAR, Hit, Ray};

/// Keeps the product of a coordinate and a direction's inverse finite.
const GREATEST_INVERSE: f32 = 1e18;

/// The inverse of a direction, as every traversal computes it.
#[inline(always)]
fn inverse_of(direction: Vec3A) -> Vec3A {
    direction.recip().clamp(Vec3A::splat(-GREATEST_INVERSE), Vec3A::splat(GREATEST_INVERSE))
}

/// A ray in the space of the tree that it is walking, arranged for box and triangle tests.
struct LocalRay {
    inverse: [Vec4; 3],
    scaled_origin: [Vec4; 3],
    /// For each axis, the plane of a box through which the ray enters.
    entry_planes: [usize; 3],
    sheared: ShearedRay,
}

#[inline(always)]
fn local_ray(origin: Vec3, direction: Vec3) -> LocalRay {
    let (origin, direction) = (origin.to_vec3a(), direction.to_vec3a());
    let inverse = inverse_of(direction);
    let (backwards, splats) = (inverse.is_negative_bitmask() as usize, |v: Vec3A| [v.xxxx(), v.yyyy(), v.zzzz()]);
    LocalRay {
        inverse: splats(inverse),
        scaled_origin: splats(origin * inverse),
        entry_planes: [backwards & 1, 2 + (backwards >> 1 & 1), 4 + (backwards >> 2 & 1)],
        sheared: shear_ray(origin.as_ref(), direction.as_ref()),
    }
}

/// Where the ray enters each of a node's four boxes, and a bit for each that it does enter.
///
/// The exit is moved out by its rounding error, after Ize 2013, "Robust BVH Ray Traversal".
#[inline]
fn intersect_boxes(node: &Node, ray: &LocalRay, t_max: f32) -> (Vec4, u32) {
    let crossing = |axis: usize, side: usize| {
        node.planes[ray.entry_planes[axis] ^ side] * ray.inverse[axis] - ray.scaled_origin[axis]
    };
    let entry = crossing(0, 0).max(crossing(1, 0)).max(crossing(2, 0).max(Vec4::ZERO));
    let exit = crossing(0, 1).min(crossing(1, 1)).min(crossing(2, 1).min(Vec4::splat(t_max)));
    (entry, entry.cmple(exit * EXIT_MARGIN).bitmask())
}

pub(crate) const EXIT_MARGIN: f32 = 1.0 + 6.0 * f32::EPSILON;

/// Refuses the traversal that only a GPU has.
pub fn check_on_cpu(traversal: Traversal) -> Result<()> {
    if traversal != Traversal::Native {
        return Ok(());
    }
    let help = "use --traversal bvh, or --device gpu with an adapter that has ray queries";
    Err(Error::new(ErrorCode::Unsupported, "the CPU has no native ray queries", help))
}

/// Traces rays one after another, reusing one stack.
#[derive(Debug)]
pub struct Tracer<'a> {
    scene: &'a RayScene,
    tests_all: bool,
    /// The links that are still to be visited, each with the distance at which the ray enters it.
    stack: Vec<(u32, f32)>,
}

/// The hits on a quad that count and that come before `t_max`, each with the weights that its barycentric coordinates
/// come from.
#[inline(always)]
fn test_quad(
    scene: &RayScene,
    ray: &ShearedRay,
    filter: RayFilter,
    [quad, instance]: [u32; 2],
    t_max: f32,
) -> impl Iterator<Item = (Hit, Vec3A)> {
    let stored = &scene.geometry.quads[quad as usize];
    (0..2).zip(ray.intersect(stored)).filter_map(move |(half, crossing)| {
        let (t, weights) = crossing.filter(|it| it.0 < t_max)?;
        let hit =
            Hit { t, triangle: 2 * quad + half, instance, barycentric: stored.barycentric(half as usize, weights) };
        let is_plain = stored.identity.tag & CUT_OUT == 0 && !filter.is_selective();
        (is_plain || accepts(scene, &hit, filter)).then_some((hit, weights))
    })
}

/// The closest hit, by testing every triangle.
fn test_all(scene: &RayScene, ray: &Ray, filter: RayFilter) -> Option<Hit> {
    let mut closest: Option<Hit> = None;
    let mut test_range = |[first, end]: [u32; 2], instance, sheared: ShearedRay| {
        for (hit, _) in
            (first / 2..end / 2).flat_map(|quad| test_quad(scene, &sheared, filter, [quad, instance], ray.t_max))
        {
            closest = closest.filter(|it| it.t <= hit.t).or(Some(hit));
        }
    };
    test_range(
        [0, scene.geometry.flattened_count as u32],
        NO_INSTANCE,
        shear_ray(ray.origin.as_ref(), ray.direction.as_ref()),
    );
    for (placement, instance) in scene.geometry.placements.iter().zip(0..) {
        let transform = &placement.object_from_world;
        let sheared = shear_ray(
            transform.transform_point3(ray.origin).as_ref(),
            transform.transform_vector3(ray.direction).as_ref(),
        );
        test_range(placement.triangles, instance, sheared);
    }
    closest
}

impl<'a> Tracer<'a> {
    /// The tracer uses the BVH, unless the traversal is the loop over all triangles.
    pub fn new(scene: &'a RayScene, traversal: Traversal) -> Self {
        let stack = vec![(DONE, 0.0); scene.geometry.stack_size as usize + 1];
        Self { scene, tests_all: traversal == Traversal::Loop, stack }
    }

    pub fn trace_closest(&mut self, ray: &Ray, filter: RayFilter) -> Option<Hit> {
        if self.tests_all { test_all(self.scene, ray, filter) } else { self.traverse::<false>(ray, filter) }
    }

    /// Whether anything lies on the ray.
    pub fn trace_any(&mut self, ray: &Ray, filter: RayFilter) -> bool {
        self.find_any(ray, filter).is_some()
    }

    /// The first hit that the traversal finds, which need not be the closest.
    pub fn find_any(&mut self, ray: &Ray, filter: RayFilter) -> Option<Hit> {
        if self.tests_all { test_all(self.scene, ray, filter) } else { self.traverse::<true>(ray, filter) }
    }

    fn traverse<const ANY: bool>(&mut self, ray: &Ray, filter: RayFilter) -> Option<Hit> {
        let (scene, geometry, stack) = (self.scene, &self.scene.geometry, &mut self.stack[..]);
        let mut local = local_ray(ray.origin, ray.direction);
        let (mut link, mut top, mut instance) = (geometry.root, 1, NO_INSTANCE);
        let (mut closest, mut t_max) = (None, ray.t_max);
        loop {
            if link < LEAF {
                let node = &geometry.nodes[link as usize];
                let (entry, mut entered) = intersect_boxes(node, &local, t_max);
                if entered != 0 {
                    let (entry, base) = (entry.to_array(), top);
                    let child = |lanes: u32| {
                        let lane = lanes.trailing_zeros() as usize % 4;
                        (node.links[lane], entry[lane])
                    };
                    let mut nearest = child(entered);
                    entered &= entered - 1;
                    while entered != 0 {
                        let mut other = child(entered);
                        entered &= entered - 1;
                        if !ANY && other.1 < nearest.1 {
                            std::mem::swap(&mut other, &mut nearest);
                        }
                        let mut place = top;
                        while !ANY && place > base && stack[place - 1].1 < other.1 {
                            stack[place] = stack[place - 1];
                            place -= 1;
                        }
                        stack[place] = other;
                        top += 1;
                    }
                    link = nearest.0;
                    continue;
                }
            } else if link < INSTANCE {
                for quad in leaf_quads(link) {
                    for (hit, _) in test_quad(scene, &local.sheared, filter, [quad, instance], t_max) {
                        if ANY {
                            return Some(hit);
                        } else if hit.t < t_max {
                            (closest, t_max) = (Some(hit), hit.t);
                        }
                    }
                }
            } else if link == DONE {
                return closest;
            } else if link == LEAVE_INSTANCE {
                (local, instance) = (local_ray(ray.origin, ray.direction), NO_INSTANCE);
            } else {
                instance = link - INSTANCE;
                let placement = &geometry.placements[instance as usize];
                let transform = &placement.object_from_world;
                local = local_ray(transform.transform_point3(ray.origin), transform.transform_vector3(ray.direction));
                stack[top] = (LEAVE_INSTANCE, 0.0);
                (link, top) = (placement.root, top + 1);
                continue;
            }
            top -= 1;
            while !ANY && stack[top].1 > t_max * EXIT_MARGIN {
                top -= 1;
            }
            link = stack[top].0;
        }
    }
}
