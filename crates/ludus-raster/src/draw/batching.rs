//! Groups instances by what they share, in time linear in their number.
//!
//! This is a counting sort: each instance joins a bucket, and only the buckets are sorted. A small table caches recent
//! buckets. If a bucket has dropped out of the table, a second one is opened for the same key. The two are neighbours
//! once sorted, so no exact map is needed.

use crate::assets::mesh::GpuMesh;
use crate::stage::Stage;
use ludus_scene::{InstanceId, MeshId};
use std::ops::Range;

const REMEMBERED: usize = 1024;

/// What the instances of one draw call share. Draws are sorted by these fields, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Batch {
    pub has_holes: bool,
    /// [`Batch::NO_MATERIAL`] in a pass that needs only the shape.
    pub material: u32,
    pub is_mirrored: bool,
    pub is_baked: bool,
    pub mesh: MeshId,
    pub part: u32,
}

#[derive(Clone, Debug)]
pub struct Draw {
    pub batch: Batch,
    pub instances: Range<u32>,
}

impl Batch {
    pub const NO_MATERIAL: u32 = u32::MAX >> 1;

    pub fn mesh(self, stage: &Stage) -> &GpuMesh {
        match &stage.baked {
            Some(baked) if self.is_baked => &baked.meshes[&self.mesh],
            _ => &stage.meshes[self.mesh.0 as usize],
        }
    }
}

#[derive(Debug)]
struct Bucket {
    batch: Batch,
    /// The bucket's number of instances. After sorting, it is the position at which the next of them goes.
    cursor: u32,
}

#[derive(Debug, Default)]
pub struct Batcher {
    /// Gives each instance a draw of its own, ordered by material alone.
    is_reference: bool,
    buckets: Vec<Bucket>,
    members: Vec<(u32, InstanceId)>,
    order: Vec<u32>,
    recent: Vec<u32>,
}

impl Batcher {
    pub fn start(&mut self, is_reference: bool) {
        self.is_reference = is_reference;
        self.buckets.clear();
        self.members.clear();
        self.recent.clear();
        self.recent.resize(REMEMBERED, u32::MAX);
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn add(&mut self, batch: Batch, id: InstanceId) {
        let mixed =
            (batch.mesh.0 ^ batch.material.rotate_left(11) ^ batch.part.rotate_left(22)).wrapping_mul(0x9e37_79b9);
        let recent = &mut self.recent[((mixed >> 22) ^ u32::from(batch.is_mirrored)) as usize % REMEMBERED];
        match self.buckets.get_mut(*recent as usize) {
            Some(bucket) if bucket.batch == batch && !self.is_reference => bucket.cursor += 1,
            _ => {
                *recent = self.buckets.len() as u32;
                self.buckets.push(Bucket { batch, cursor: 1 });
            }
        }
        self.members.push((*recent, id));
    }

    /// Appends the draws, whose instances are numbered from `first`, and calls `place` with each one's number.
    pub fn finish(&mut self, first: u32, draws: &mut Vec<Draw>, mut place: impl FnMut(u32, Batch, InstanceId)) {
        self.order.clear();
        self.order.extend(0..self.buckets.len() as u32);
        let batch = |index: u32| self.buckets[index as usize].batch;
        if self.is_reference {
            self.order.sort_unstable_by_key(|&index| (batch(index).has_holes, batch(index).material, index));
        } else {
            self.order.sort_unstable_by_key(|&index| (batch(index), index));
        }
        let mut next = first;
        for &index in &self.order {
            let Bucket { batch, cursor } = &mut self.buckets[index as usize];
            let instances = next..next + std::mem::replace(cursor, next);
            next = instances.end;
            match draws.last_mut() {
                Some(last) if last.batch == *batch && instances.start > first && !self.is_reference => {
                    last.instances.end = instances.end;
                }
                _ => draws.push(Draw { batch: *batch, instances }),
            }
        }
        for &(index, id) in &self.members {
            let bucket = &mut self.buckets[index as usize];
            place(bucket.cursor, bucket.batch, id);
            bucket.cursor += 1;
        }
    }
}
