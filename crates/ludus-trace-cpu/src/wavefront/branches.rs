//! Gives the further branches of a path that has split slots of their own, and adds their light to their sample's.
//!
//! Slots are taken in the order of the events and of the slots that split. So the order of one sample's branches, and with it
//! the bits of its sum, do not depend on the other samples.

use super::surveying::Surveyor;
use super::{Queue, Slots, Wavefront};
use ludus_shading::{HAS_FORKED, PixelSampler, QueuedHit, SampleName, branch_numbers};

impl Wavefront<'_> {
    /// Shades the further branches of the paths that have just been shaded, and adds them to that list.
    pub(super) fn shade_branches(
        &mut self,
        shaded: &mut Vec<u32>,
        mut surveyor: Option<&mut Surveyor>,
        spare: &mut Vec<u32>,
    ) {
        let count = shaded.len();
        for place in 0..count {
            let parent = shaded[place] as usize;
            if self.queue.slots.outcomes[parent].flags & HAS_FORKED != 0 {
                for branch in 1..=self.queue.slots.forks[parent].further_branches {
                    shaded.push(self.queue.add_branch(parent, branch));
                    surveyor.iter_mut().for_each(|it| it.note_branch(self.queue, parent));
                }
            }
        }
        self.queue.now.shades_branches = 1;
        self.shade(&shaded[count..], spare);
        self.queue.now.shades_branches = 0;
    }
}

impl Queue {
    /// Returns its slot.
    #[inline]
    fn add_branch(&mut self, parent: usize, branch: u32) -> u32 {
        let slot = self.slots.roots.len();
        if slot == self.slots.names.len() {
            self.make_room(slot + slot / 4);
        }
        let Slots { names, hits, sums, forks, roots, .. } = &mut self.slots;
        let own = PixelSampler { key: self.now.seed, pixel: names[parent].pixel, scramble: names[parent].scramble };
        let PixelSampler { pixel, scramble, .. } = branch_numbers(own, forks[parent].events, branch);
        names[slot] = SampleName { pixel, scramble, ..names[parent] };
        hits[slot] = QueuedHit { t: 0.0, ..hits[parent] };
        (sums[slot], forks[slot]) = (Default::default(), forks[parent]);
        roots.push(roots[parent]);
        slot as u32
    }

    pub(super) fn join_branches(&mut self) {
        let (Slots { sums, mattes, pass_sums, roots, .. }, layers) =
            (&mut self.slots, self.features.pass_layers as usize);
        let add = |sums: &mut [[glam::Vec4; 3]], to: usize, from: usize| {
            sums[to] = [0, 1, 2].map(|it| sums[to][it] + sums[from][it])
        };
        for (slot, root) in roots.iter().map(|&it| it as usize).enumerate().filter(|(slot, root)| slot != root) {
            add(sums, root, slot);
            (0..layers).for_each(|layer| add(pass_sums, root * layers + layer, slot * layers + layer));
            if let Some(&matte) = mattes.get(slot) {
                mattes[root] += matte;
            }
        }
    }
}
