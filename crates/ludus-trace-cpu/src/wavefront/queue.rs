//! The buffers that the stages of `wavefront.wgsl` read and write.

use super::Plan;
use crate::single_path::key_of;
use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut};
use glam::Vec4;
use ludus_accel::RayScene;
use ludus_accel::pack::camera::camera_rays;
use ludus_accel::traversal::stream::StreamTracer;
use ludus_guide::Guide;
use ludus_scene::Integral;
use ludus_shading::{
    Bindings, CameraRays, Features, Fork, FurtherConnection, GuidedState, NOTE_ROWS, Outcome, Passage, PathState,
    Query, QueuedHit, QueuedRay, RareState, ResampledVertex, Round, SampleName, Sighting,
};
use std::cell::Cell;
use std::sync::Arc;

/// The working memory of one thread.
#[derive(Debug)]
pub struct Queue {
    pub(super) tracer: StreamTracer,
    /// Those of the plan, and whether it has a guide or a surveyor.
    pub(super) features: Features,
    pub(super) guide: Option<Arc<Guide>>,
    pub(super) now: Round,
    /// At first that of the plan.
    pub camera: CameraRays,
    pub(super) slots: Slots,
}

/// A path has the same slot in each buffer.
#[derive(Debug, Default)]
pub(super) struct Slots {
    pub(super) names: Vec<SampleName>,
    pub(super) hits: Vec<QueuedHit>,
    pub(super) rays: Vec<QueuedRay>,
    pub(super) states: Vec<PathState>,
    pub(super) rare_states: Vec<RareState>,
    pub(super) shadow_rays: Vec<QueuedRay>,
    pub(super) outcomes: Vec<Outcome>,
    pub(super) passages: Vec<Passage>,
    pub(super) sums: Vec<[Vec4; 3]>,
    /// These five are empty unless the estimator needs them.
    pub(super) tags: Vec<[Vec4; 4]>,
    pub(super) pass_sums: Vec<[Vec4; 3]>,
    pub(super) mattes: Vec<Vec4>,
    pub(super) further_connections: Vec<[FurtherConnection; 2]>,
    pub(super) resampled_vertices: Vec<ResampledVertex>,
    /// This is empty until [`Wavefront::follow`] needs it.
    pub(super) sightings: Vec<Sighting>,
    /// These two are empty without a guide, and the third without a surveyor.
    pub(super) guided_states: Vec<GuidedState>,
    pub(super) forks: Vec<Fork>,
    pub(super) notes: Vec<[Vec4; NOTE_ROWS as usize]>,
    /// This is empty without caustics.
    pub(super) queries: Vec<Query>,
    /// For each slot in use, that of the sample which it is a branch of, or else its own.
    pub(super) roots: Vec<u32>,
}

fn round_of(integral: &Integral) -> Round {
    Round { seed: key_of(integral.seed), width: integral.width, depth: integral.depth, ..Round::default() }
}

fn writable<T: Pod>(records: &mut [T]) -> &[Cell<u32>] {
    Cell::from_mut(cast_slice_mut(records)).as_slice_of_cells()
}

impl Queue {
    pub fn new(integral: &Integral, plan: &Plan) -> Self {
        Self {
            tracer: StreamTracer::new(integral.traversal, plan.instructions),
            features: plan.features,
            guide: None,
            now: round_of(integral),
            camera: plan.camera,
            slots: Slots::default(),
        }
    }

    /// Gives each buffer that the features need at least so many slots.
    pub(super) fn make_room(&mut self, count: usize) {
        fn grow<T: Pod>(buffer: &mut Vec<T>, length: usize) {
            buffer.resize(buffer.len().max(length), T::zeroed());
        }
        let (Features { resamples, has_luminaires, has_alpha, pass_layers, guides, learns, has_caustics, .. }, slots) =
            (self.features, &mut self.slots);
        let count = count.max(slots.names.len());
        let count_if = |is_needed: bool| if is_needed { count } else { 0 };
        grow(&mut slots.names, count);
        grow(&mut slots.hits, count);
        grow(&mut slots.rays, count);
        grow(&mut slots.states, count);
        grow(&mut slots.rare_states, count);
        grow(&mut slots.shadow_rays, count);
        grow(&mut slots.outcomes, count);
        grow(&mut slots.passages, count);
        grow(&mut slots.sums, count);
        grow(&mut slots.tags, count_if(pass_layers > 0));
        grow(&mut slots.pass_sums, count * pass_layers as usize);
        grow(&mut slots.mattes, count_if(has_alpha));
        grow(&mut slots.further_connections, count_if(resamples || has_luminaires));
        grow(&mut slots.resampled_vertices, count_if(resamples));
        grow(&mut slots.guided_states, count_if(guides || has_caustics));
        grow(&mut slots.queries, count_if(has_caustics));
        grow(&mut slots.forks, count_if(guides));
        grow(&mut slots.notes, count_if(learns));
    }

    /// The guide that paths follow from now on.
    pub fn set_guide(&mut self, guide: Option<&Arc<Guide>>) {
        (self.features.guides, self.guide) = (guide.is_some(), guide.cloned());
    }

    /// Makes the queue serve another integral of the same estimator. `origin` is that of the scene's rays.
    pub fn aim(&mut self, integral: &Integral, origin: glam::DVec3) {
        (self.now, self.camera) = (round_of(integral), camera_rays(integral, origin));
    }

    pub(super) fn bindings<'b>(&'b mut self, scene: &'b RayScene, order: &'b [u32]) -> Bindings<'b> {
        let guide = self.guide.as_ref().map_or(&[][..], |it| it.rows.as_flattened());
        Bindings {
            features: &self.features,
            guide_rows: guide,
            guide_words: guide,
            guided_states: writable(&mut self.slots.guided_states),
            queries: writable(&mut self.slots.queries),
            forks: writable(&mut self.slots.forks),
            notes: writable(&mut self.slots.notes),
            now: cast_slice(bytes_of(&self.now)),
            camera: cast_slice(bytes_of(&self.camera)),
            order,
            names: cast_slice(&self.slots.names),
            hits: cast_slice(&self.slots.hits),
            rays: writable(&mut self.slots.rays),
            states: writable(&mut self.slots.states),
            rare_states: writable(&mut self.slots.rare_states),
            shadow_rays: writable(&mut self.slots.shadow_rays),
            outcomes: writable(&mut self.slots.outcomes),
            passages: writable(&mut self.slots.passages),
            sums: writable(&mut self.slots.sums),
            tags: writable(&mut self.slots.tags),
            pass_sums: writable(&mut self.slots.pass_sums),
            mattes: writable(&mut self.slots.mattes),
            further_connections: writable(&mut self.slots.further_connections),
            resampled_vertices: writable(&mut self.slots.resampled_vertices),
            sightings: writable(&mut self.slots.sightings),
            ..scene.bindings()
        }
    }
}
