//! Where two stages cast different shadows.

use crate::camera::eye::{Containment, Frustum};
use crate::stage::block::{Block, Extent, Object};
use crate::stage::{Materials, Stage};
use std::sync::Arc;

/// Beyond this many, boxes are merged. That is safe, because it can only cause more faces to be redrawn.
const MAX_BOXES: usize = 64;

#[derive(Debug, Default)]
pub struct Changes {
    /// The blocks of the last stage. They hold no GPU memory.
    blocks: Vec<Arc<Block>>,
    shadow_digests: Vec<u128>,
    boxes: Vec<Extent>,
    is_everywhere: bool,
}

impl Changes {
    /// Compares a stage with the one that this was last called with.
    pub fn advance_to(&mut self, stage: &Stage) {
        let Materials { by_id, .. } = &*stage.materials;
        let digests = || by_id.iter().map(|material| material.shadow_digest);
        self.is_everywhere = self.shadow_digests.iter().zip(digests()).any(|(&old, new)| old != new);
        self.shadow_digests.clear();
        self.shadow_digests.extend(digests());
        self.boxes.clear();
        for number in 0..self.blocks.len().max(stage.blocks.len()) {
            let [old, new] = [&self.blocks, &stage.blocks].map(|blocks| blocks.get(number));
            if old.zip(new).is_some_and(|(old, new)| Arc::ptr_eq(old, new)) {
                continue;
            }
            let [old, new] = [old, new].map(|block| block.map_or(&[][..], |block| &block.objects));
            for index in 0..old.len().max(new.len()) {
                let pair: [Option<&Object>; 2] = [old, new].map(|objects| objects.get(index)?.as_ref());
                if matches!(pair, [Some(old), Some(new)] if old.casts_same_shadow(new)) {
                    continue;
                }
                for object in pair.into_iter().flatten() {
                    match self.boxes.get_mut(MAX_BOXES - 1) {
                        Some(last) => *last = last.union(object.extent),
                        None => self.boxes.push(object.extent),
                    }
                }
            }
        }
        self.blocks.clone_from(&stage.blocks);
    }

    pub fn reach(&self, frustum: impl FnOnce() -> Frustum) -> bool {
        let touch = |frustum: Frustum| {
            self.boxes.iter().any(|extent| !matches!(frustum.classify(extent), Containment::Outside(_)))
        };
        self.is_everywhere || (!self.boxes.is_empty() && touch(frustum()))
    }
}
