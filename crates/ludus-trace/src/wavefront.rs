//! Extends many paths side by side, so that their rays can be traced as a stream.

use crate::RayScene;
use crate::candidate::RayFilter;
use crate::pane::transmittance_from;
use crate::path::{Path, Shadow};
use crate::stream::StreamTracer;
use crate::traversal::{Ray, Tracer};
use glam::Vec3A;
use ludus_scene::Traversal;
use std::hint::select_unpredictable;

/// The working memory of one thread.
#[derive(Debug)]
pub struct Wavefront<'a> {
    pub scene: &'a RayScene,
    tracer: StreamTracer<'a>,
    /// Too few rays get past a pane or a hidden back to make a stream.
    plain: Tracer<'a>,
    /// The places of the paths that go on.
    going: Vec<usize>,
    rays: Vec<(Ray, RayFilter)>,
    shadow_rays: Vec<(Ray, RayFilter)>,
    /// For each of those: the place of its path, and the light that it brings.
    waiting: Vec<(usize, Vec3A)>,
}

impl<'a> Wavefront<'a> {
    pub fn new(scene: &'a RayScene, traversal: Traversal) -> Self {
        let (going, rays, shadow_rays, waiting) = Default::default();
        let (tracer, plain) = (StreamTracer::new(scene, traversal), Tracer::new(scene, traversal));
        Self { scene, tracer, plain, going, rays, shadow_rays, waiting }
    }

    /// Does what [`Path::extend`] does to each path, until it ends or is not finite.
    #[inline(always)]
    pub fn finish(&mut self, paths: &mut [Path], depth: u32) {
        let Self { scene, tracer, plain, going, rays, shadow_rays, waiting } = self;
        going.extend(0..paths.len());
        while !going.is_empty() {
            rays.clear();
            for &place in &*going {
                paths[place].draw_numbers();
                rays.push((paths[place].ray, paths[place].ray_filter(scene, false)));
            }
            let mut kept = 0;
            for (index, &hit) in tracer.trace_closest(rays).iter().enumerate() {
                let place = going[index];
                let mut defer = |shadow: Shadow| {
                    shadow_rays.push((shadow.ray, shadow.filter));
                    waiting.push((place, shadow.light));
                    Vec3A::ZERO
                };
                let path = &mut paths[place];
                let hit = path.seen_hit(scene, plain, hit);
                going[kept] = place;
                kept +=
                    usize::from(path.arrive(scene, hit.as_ref(), depth, &mut defer, &mut |_| {}) && path.is_finite());
            }
            going.truncate(kept);
            if scene.materials.has_panes {
                let hits = tracer.trace_closest(shadow_rays).iter().zip(&*shadow_rays);
                for ((place, light), (&hit, &(ray, filter))) in waiting.drain(..).zip(hits) {
                    let share = transmittance_from(scene, plain, hit, ray, filter);
                    paths[place].add(select_unpredictable(share == Vec3A::ZERO, share, share * light));
                }
            } else {
                for ((place, light), &is_blocked) in waiting.drain(..).zip(tracer.trace_any(shadow_rays)) {
                    paths[place].add(select_unpredictable(is_blocked, Vec3A::ZERO, light));
                }
            }
            shadow_rays.clear();
        }
    }
}
