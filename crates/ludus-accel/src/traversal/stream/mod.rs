//! Tracing many rays at once on the CPU.
//!
//! A single walk spends most of its time on mispredicted branches and on waiting for its next node. Where the processor
//! has AVX2, [`avx2`] steps many walks in turn through a tree of eight-wide nodes, with no branch that depends on a
//! ray. Elsewhere, each ray takes the plain walk of [`Tracer`]. Both find the same hits, unless two are equally near.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod eight;
#[cfg(target_arch = "x86_64")]
mod list;

use crate::RayScene;
use crate::traversal::candidate::{RayFilter, is_hidden_back};
use crate::traversal::{Hit, Ray, Tracer};
use ludus_scene::Traversal;
use ludus_shading::{NONE, QueuedHit, QueuedRay};

/// Traces lists of rays, and keeps its working memory from one to the next.
#[derive(Debug)]
pub struct StreamTracer<'a> {
    plain: Tracer<'a>,
    #[cfg(target_arch = "x86_64")]
    wide: Option<avx2::Walks<'a>>,
}

impl<'a> StreamTracer<'a> {
    pub fn new(scene: &'a RayScene, traversal: Traversal) -> Self {
        Self {
            plain: Tracer::new(scene, traversal),
            #[cfg(target_arch = "x86_64")]
            wide: (traversal == Traversal::Bvh && avx2::is_supported())
                .then(|| scene.geometry.wide_tree())
                .filter(|tree| tree.stack_size < avx2::STACK_SIZE)
                .map(|tree| avx2::Walks::new(scene, tree)),
        }
    }

    /// Finds the hit of each ray that `slots` lists, and puts it in the same slot of `hits`.
    pub fn trace_closest(&mut self, rays: &[QueuedRay], slots: &[u32], hits: &mut [QueuedHit]) {
        #[cfg(target_arch = "x86_64")]
        if let Some(walks) = &mut self.wide {
            // SAFETY: the wide tree is built only after the processor has reported the features that this enables.
            #[allow(unsafe_code)]
            return unsafe { walks.trace_closest(rays, slots, hits) };
        }
        for &slot in slots {
            let (ray, filter) = unqueued(&rays[slot as usize]);
            hits[slot as usize] = queued(self.plain.trace_closest(&ray, filter), &ray);
        }
    }

    /// Keeps in `slots` only the rays that hit nothing, in any order.
    pub fn keep_unblocked(&mut self, rays: &[QueuedRay], slots: &mut Vec<u32>) {
        #[cfg(target_arch = "x86_64")]
        if let Some(walks) = &mut self.wide {
            // SAFETY: as above.
            #[allow(unsafe_code)]
            return unsafe { walks.keep_unblocked(rays, slots) };
        }
        slots.retain(|&slot| {
            let (ray, filter) = unqueued(&rays[slot as usize]);
            !self.plain.trace_any(&ray, filter)
        });
    }

    /// Traces a camera ray again if it hit the back of a single-sided material. Few rays do, so this spares all the
    /// others the cost of that filter.
    pub fn look_past_hidden_back(&mut self, ray: &QueuedRay, hit: &mut QueuedHit) {
        let ((ray, filter), QueuedHit { barycentric, triangle, instance, t, .. }) = (unqueued(ray), *hit);
        if triangle != NONE
            && is_hidden_back(self.plain.scene, &Hit { t, triangle, instance, barycentric }, ray.direction)
        {
            *hit = queued(self.plain.trace_closest(&ray, RayFilter { sight: Some(ray.direction), ..filter }), &ray);
        }
    }
}

#[inline(always)]
pub fn unqueued(&QueuedRay { origin, t_max, direction, seed }: &QueuedRay) -> (Ray, RayFilter) {
    (Ray { origin, direction, t_max }, RayFilter { seed, ..RayFilter::default() })
}

#[inline(always)]
fn queued(hit: Option<Hit>, ray: &Ray) -> QueuedHit {
    let miss = Hit { t: ray.t_max, triangle: NONE, instance: NONE, barycentric: glam::Vec2::ZERO };
    let Hit { t, triangle, instance, barycentric } = hit.unwrap_or(miss);
    QueuedHit { barycentric, triangle, instance, t, ..Default::default() }
}
