//! Turns what happens to a wavefront's paths into the visits that a guide learns from.

use super::{Queue, Slots, Wavefront};
use glam::Vec4;
use ludus_guide::{Survey, SurveyedPath, Visit};
use ludus_shading::{NONE, NOTE_LIGHT, NOTE_PLACE, NOTE_SCATTERING, NOTE_SURFACE, SampleName};

#[derive(Debug)]
pub struct Surveyor<'a> {
    survey: &'a mut Survey,
    /// For each slot, its path's latest visit, or `NONE`.
    latest: Vec<u32>,
    /// The slots that have made the last visits of the survey in this round.
    visiting: Vec<u32>,
}

impl Wavefront<'_> {
    /// Traces the samples, and replaces the survey with what they have met.
    pub fn survey(&mut self, names: &[SampleName], survey: &mut Survey) {
        self.queue.features.learns = true;
        survey.visits.clear();
        survey.paths.clear();
        survey.searches = 0;
        survey.paths.extend(names.iter().map(|it| SurveyedPath { pixel: it.pixel, ..SurveyedPath::default() }));
        let all = self.start(names);
        self.extend_until_done(
            all,
            Some(&mut Surveyor { survey, latest: vec![NONE; names.len()], visiting: Vec::new() }),
        );
        survey.conclude();
    }
}

/// Empties a slot's sums, and returns their light.
#[inline(always)]
fn take_light(sums: &mut [Vec4; 3]) -> f32 {
    let [emission, direct, indirect] = std::mem::take(sums);
    (emission + direct + indirect).truncate().element_sum() / 3.0
}

impl Surveyor<'_> {
    pub(super) fn note_hits(&mut self, queue: &mut Queue, going: &[u32]) {
        let Slots { hits, rays, notes, .. } = &mut queue.slots;
        for slot in going.iter().map(|&it| it as usize) {
            notes[slot] = Default::default();
            if let Some(visit) = self.survey.visits.get_mut(self.latest[slot] as usize).filter(|it| it.distance == 0.0)
            {
                visit.direction = rays[slot].direction;
                visit.distance =
                    if hits[slot].triangle == NONE { f32::INFINITY } else { hits[slot].t.max(f32::MIN_POSITIVE) };
            }
        }
    }

    /// The queue's last slot has become a branch of `parent`.
    pub(super) fn note_branch(&mut self, queue: &mut Queue, parent: usize) {
        queue.slots.notes[self.latest.len()] = Default::default();
        self.latest.push(self.latest[parent]);
    }

    pub(super) fn note_vertices(&mut self, queue: &mut Queue, shaded: &[u32]) {
        let Slots { sums, notes, roots, .. } = &mut queue.slots;
        self.visiting.clear();
        for slot in shaded.iter().map(|&it| it as usize) {
            let (parent, found) = (self.latest[slot], take_light(&mut sums[slot]));
            self.survey.visits.get_mut(parent as usize).into_iter().for_each(|it| it.scattered += found);
            let [place, surface, light, scattering] =
                [NOTE_PLACE, NOTE_SURFACE, NOTE_LIGHT, NOTE_SCATTERING].map(|row| notes[slot][row as usize]);
            if place.w > 0.0 {
                self.latest[slot] = self.survey.visits.len() as u32;
                self.visiting.push(slot as u32);
                self.survey.visits.push(Visit {
                    position: place.truncate(),
                    weight: place.w,
                    normal: surface.truncate(),
                    material: surface.w as u32,
                    leaf: light.x as u32,
                    leaf_boost: light.y,
                    unshadowed: light.z,
                    shadow_chance: light.w,
                    density: scattering.x,
                    boost: scattering.y,
                    survival: scattering.z,
                    parent,
                    path: roots[slot],
                    ..Visit::default()
                });
            }
        }
    }

    pub(super) fn note_caustics(&mut self, queue: &mut Queue, asking: &[u32]) {
        self.survey.searches += asking.len() as u32;
        for slot in asking.iter().map(|&it| it as usize) {
            let light = take_light(&mut queue.slots.sums[slot]);
            self.survey.visits.get_mut(self.latest[slot] as usize).into_iter().for_each(|it| it.caustic += light);
        }
    }

    pub(super) fn note_connections(&mut self, queue: &mut Queue) {
        for slot in self.visiting.iter().map(|&it| it as usize) {
            self.survey.visits[self.latest[slot] as usize].connected = take_light(&mut queue.slots.sums[slot]);
        }
    }
}
