//! The subtrees that single rays still have to walk.

use super::rays::{Rays, STREAM_RAYS, coarse};
use crate::bvh::wide_tree::WIDTH;

#[derive(Clone, Copy, Debug, Default)]
struct Task {
    /// A ray's number, and above its bits the coarse distance at which the ray enters the link's box.
    member: u32,
    link: u32,
}

/// Up to [`WIDTH`] tasks of one ray. One walk does them all, as if they were the children of a node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bundle {
    pub members: [u32; WIDTH],
    pub links: [u32; WIDTH],
    pub count: u32,
}

#[derive(Debug, Default)]
pub struct Tasks {
    /// The first `count` are in use. Those after them let several tasks be written at once.
    added: Vec<Task>,
    count: usize,
    bundles: Vec<Bundle>,
    /// By ray: its bundle's index times [`WIDTH`], plus that bundle's count. At a multiple of `WIDTH`, it needs a new one.
    places: Vec<u32>,
}

impl Tasks {
    /// Adds a task at one link for each of the first `count` members. There are at least [`WIDTH`], and `count` is no more.
    #[inline(always)]
    pub fn add(&mut self, members: &[u32], link: u32, count: usize) {
        if self.added.len() < self.count + WIDTH {
            self.added.resize(2 * self.count + WIDTH, Task::default());
        }
        for (task, &member) in self.added[self.count..][..WIDTH].iter_mut().zip(&members[..WIDTH]) {
            *task = Task { member, link };
        }
        self.count += count;
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// Removes all tasks, and bundles those that still begin within their rays' bounds.
    pub fn take(&mut self, rays: &mut Rays) -> &[Bundle] {
        let (added, mut count) = (&mut self.added[..std::mem::take(&mut self.count)], 0);
        for place in 0..added.len() {
            let task = added[place];
            added[count] = task;
            count += usize::from(f32::from_bits(coarse(task.member)) <= rays.ray(task.member).bound);
        }
        self.places.resize(STREAM_RAYS, 0);
        self.bundles.resize(self.bundles.len().max(count), Bundle::default());
        let (places, bundles, mut end) = (&mut self.places[..STREAM_RAYS], &mut self.bundles[..], 0);
        for task in &added[..count] {
            let next = &mut places[task.member as usize % STREAM_RAYS];
            let is_new = (*next as usize).is_multiple_of(WIDTH);
            let place = std::hint::select_unpredictable(is_new, end, *next as usize);
            let (bundle, lane) = (&mut bundles[place / WIDTH], place % WIDTH);
            (bundle.members[lane], bundle.links[lane], bundle.count) = (task.member, task.link, lane as u32 + 1);
            (*next, end) = (place as u32 + 1, end + WIDTH * usize::from(is_new));
        }
        let used = &bundles[..end / WIDTH];
        used.iter().for_each(|bundle| places[bundle.members[0] as usize % STREAM_RAYS] = 0);
        used
    }
}
