//! Takes many rays through subtrees of a [`WideTree`] together, one step at a time. A *walk* does one [`Bundle`], with a
//! stack of its own, and with the boxes or quads of each step on the SIMD lanes.
//!
//! Each round sorts the walks into lists by the kind of their next link, and then runs a few loops over each list. The
//! iterations of such a loop are short and do not depend on each other, so the processor overlaps them.

use super::eight::{BoxRay, PackHits, intersect_boxes, intersect_quads};
use super::keys::{first_lanes, keys_of, sorted_down};
use super::list::{List, WALKS};
use super::rays::{BLOCKED, Candidate, MISS, PreparedRay, Rays, is_better, rank_of, sight};
use super::tasks::Bundle;
use super::unqueued;
use crate::RayScene;
use crate::bvh::geometry::NO_INSTANCE;
use crate::bvh::wide_tree::{PACK, WIDTH, WideNode, WideTree, pack_size};
use crate::bvh::{DONE, INSTANCE, LEAF, LEAVE_INSTANCE, leaf_quads};
use crate::traversal::sheared_ray::{AXES, ShearedRay, shear_ray};
use crate::traversal::{inverse_of, test_quad};
use bytemuck::zeroed_vec;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};
use glam::Vec4;
use ludus_lanes::{Rows, prefetch, set_bits_below, set_lanes};
use ludus_shading::QueuedRay;
use std::hint::select_unpredictable;

/// Finished walks are given new bundles once no more than this many are still going.
const FEW_WALKS: usize = WALKS * 3 / 4;
/// A byte indexes a stack, so that no index needs a check.
pub const STACK_SIZE: usize = u8::MAX as usize;
/// A stack needs padding, because a whole vector is read below its top, and written above it.
const STACK_ROOM: usize = STACK_SIZE + 1 + 2 * WIDTH;

/// The traversal state of one ray, in the space of the tree that it is in.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Walk {
    for_boxes: BoxRay,
    sheared: ShearedRay,
    /// The ray's bound, or the rank of a better candidate that this walk has found.
    bound: f32,
    /// The ray's number.
    ray: u32,
    /// The first takes the candidates that are no better, which spares a branch. The second is the walk's best.
    candidates: [Candidate; 2],
    instance: u32,
    /// The key of the distance at which the ray entered that instance, or zero outside one.
    instance_entry: u32,
    /// The number of links on the stack.
    top: u8,
    /// The stack of links, which starts at index [`WIDTH`]. The entries below that are [`DONE`].
    links: [u32; STACK_ROOM],
    /// For each link, the key of the distance at which the ray enters it.
    entries: [u32; STACK_ROOM],
}

// With an odd number of cache lines, the walks spread over all the sets of the cache.
const _: () = assert!(size_of::<Walk>() / 64 % 2 == 1);

impl Walk {
    /// Puts the bundle on the stack, and pops its first link.
    #[inline(always)]
    fn start<S: Rows, const ANY: bool>(&mut self, simd: S, bundle: &Bundle, rays: &mut Rays) -> u32 {
        let ray = rays.ray(bundle.members[0]);
        self.aim_in_world(ray);
        (self.bound, self.ray) = (ray.bound, bundle.members[0]);
        (self.candidates[1].triangle, self.candidates[1].instance) = (MISS.triangle, MISS.instance);
        self.top = 0;
        if ANY {
            self.links[WIDTH..2 * WIDTH].copy_from_slice(&bundle.links);
        } else {
            let is_used = first_lanes::<S, i32x8<S>>(simd, bundle.count as usize);
            let [order] = sorted_down([keys_of(u32x8::load_array(simd, bundle.members), is_used)]);
            self.push_children::<S, ANY>(&bundle.links, order.cast_unsigned(), 0);
        }
        self.top = bundle.count as u8 - 1;
        self.links[WIDTH + usize::from(self.top)]
    }

    #[inline(always)]
    fn finish<const ANY: bool>(&self, rays: &mut Rays) {
        if ANY {
            let bound = &mut rays.ray(self.ray).bound;
            *bound = select_unpredictable(self.bound == BLOCKED, BLOCKED, *bound);
        } else {
            rays.offer(self.ray, self.bound.to_bits(), self.candidates[1]);
        }
    }

    #[inline(always)]
    fn aim_in_world(&mut self, ray: &PreparedRay) {
        self.for_boxes = BoxRay::new(ray.inverse.into(), ray.scaled_origin.into());
        (self.sheared.axes, self.sheared.origin, self.sheared.shear) =
            (AXES[ray.axes as usize % 4], ray.origin, ray.shear);
        (self.instance, self.instance_entry) = (NO_INSTANCE, 0);
    }

    #[inline(always)]
    fn aim_in_instance(&mut self, scene: &RayScene, ray: &QueuedRay, instance: u32) {
        let transform = &scene.geometry.placements[instance as usize].object_from_world;
        let (origin, direction) =
            (transform.transform_point3a(ray.origin.into()), transform.transform_vector3a(ray.direction.into()));
        self.for_boxes = BoxRay::new(inverse_of(direction), origin * inverse_of(direction));
        self.sheared = shear_ray(origin.as_ref(), direction.as_ref());
        (self.instance, self.instance_entry) = (instance, self.entry());
    }

    fn push(&mut self, link: u32) {
        (self.links[WIDTH + usize::from(self.top)], self.entries[WIDTH + usize::from(self.top)]) = (link, 0);
        self.top += 1;
    }

    /// Pops the next link, skipping up to seven that begin beyond the bound.
    #[inline(always)]
    fn pop<S: Simd, const ANY: bool>(&mut self, simd: S) -> u32 {
        if !ANY {
            let last: f32x8<S> = u32x8::from_slice(simd, &self.entries[usize::from(self.top)..][..WIDTH]).bitcast();
            self.top -= (last.simd_le(sight::<S, _, ANY>(f32x8::splat(simd, self.bound))).to_bitmask() as u8 | 1)
                .leading_zeros() as u8;
        }
        let link = self.links[WIDTH - 1 + usize::from(self.top)];
        self.top = self.top.wrapping_sub(1);
        link
    }

    /// The key of the distance at which the ray enters the link that was popped last.
    #[inline(always)]
    fn entry(&self) -> u32 {
        self.entries[WIDTH + usize::from(self.top)].max(self.instance_entry)
    }

    /// Pushes the first `count` children in an order. Unless any hit will do, the order's entries are keys.
    #[inline(always)]
    fn push_children<S: Rows, const ANY: bool>(&mut self, links: &[u32; WIDTH], order: u32x8<S>, count: u8) {
        let (simd, top) = (order.token(), WIDTH + usize::from(self.top));
        if !ANY {
            order.store_slice(&mut self.entries[top..top + WIDTH]);
        }
        simd.permute_eight(u32x8::load_array(simd, *links), order).store_slice(&mut self.links[top..top + WIDTH]);
        self.top += count;
    }

    /// Ends the walk of a shadow ray if it is blocked.
    #[inline(always)]
    fn block_if(&mut self, is_blocked: bool) {
        let bound = select_unpredictable(is_blocked, BLOCKED.to_bits(), self.bound.to_bits());
        (self.bound, self.top) = (f32::from_bits(bound), select_unpredictable(is_blocked, 0, self.top));
    }

    /// Keeps a crossing of a triangle in the current leaf, if it is the walk's best.
    #[inline(always)]
    fn offer(&mut self, triangle: u32, crossing: Vec4) {
        let (rank, instance) = (rank_of(crossing.w, self.entry()), self.instance);
        let is_best = is_better(rank, [triangle, instance], self.bound, &self.candidates[1]);
        self.candidates[usize::from(is_best)] = Candidate { crossing, triangle, instance };
        self.bound = f32::from_bits(rank.min(self.bound.to_bits()));
    }

    #[inline(always)]
    fn take_pack<S: Simd, const ANY: bool>(&mut self, simd: S, link: u32, hits: &PackHits) {
        if ANY {
            self.block_if(f32x8::load_array(simd, hits.distances).simd_le(self.bound).any_true());
        } else {
            let (place, crossing) = hits.nearest(simd);
            self.offer(2 * (link % PACK) + place, crossing);
        }
    }

    /// Enters or leaves an instance, or tests a leaf that is not a pack.
    #[inline(always)]
    fn take_other_link<const ANY: bool>(
        &mut self,
        link: u32,
        (scene, tree): (&RayScene, &WideTree),
        (prepared, queued): (&PreparedRay, &[QueuedRay]),
    ) {
        let ray = &queued[prepared.slot as usize];
        if link == LEAVE_INSTANCE {
            self.aim_in_world(prepared);
        } else if link >= INSTANCE {
            self.aim_in_instance(scene, ray, link - INSTANCE);
            self.push(LEAVE_INSTANCE);
            self.push(tree.mesh_roots[self.instance as usize]);
        } else {
            let (sheared, filter) = (self.sheared, unqueued(ray).1);
            for quad in leaf_quads(link) {
                for (hit, weights) in test_quad(scene, &sheared, filter, [quad, self.instance], self.bound.next_up()) {
                    if ANY { self.block_if(true) } else { self.offer(hit.triangle, weights.extend(hit.t)) }
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, bytemuck::Zeroable)]
#[repr(align(32))]
struct Order([i32; WIDTH]);

#[derive(Debug)]
pub struct Walks {
    walks: Vec<Walk>,
    /// The walks whose next link is a node, a pack, or anything else.
    lists: Box<[List; 3]>,
    /// What one loop leaves for the next, by the place in their list.
    orders: Vec<Order>,
    pack_hits: Vec<PackHits>,
}

impl Walks {
    pub fn new() -> Self {
        let (for_boxes, sheared, bound, ray, candidates, instance, instance_entry, top) = Default::default();
        let (links, entries) = ([DONE; STACK_ROOM], [0; STACK_ROOM]);
        let idle = Walk { for_boxes, sheared, bound, ray, candidates, instance, instance_entry, top, links, entries };
        let lists = Box::new([List::EMPTY; 3]);
        Self { walks: vec![idle; WALKS], lists, orders: zeroed_vec(WALKS), pack_hits: zeroed_vec(WALKS) }
    }

    /// Walks each bundle, and gives what it finds to its ray. `queued` is what the rays were prepared from.
    #[inline(always)]
    pub fn run<S: Rows, const ANY: bool>(
        &mut self,
        simd: S,
        (scene, tree): (&RayScene, &WideTree),
        (rays, queued): (&mut Rays, &[QueuedRay]),
        bundles: &[Bundle],
    ) {
        let (mut waiting, mut going, mut in_use) = (bundles.iter(), List::EMPTY, 0);
        loop {
            let mut still_going = 0;
            going.walks().for_each(|place| still_going |= 1 << place);
            for place in set_bits_below::<WALKS>(in_use & !still_going) {
                self.walks[place].finish::<ANY>(rays);
            }
            in_use = still_going;
            for (place, bundle) in set_bits_below::<WALKS>(!still_going).zip(&mut waiting) {
                going.push(place, self.walks[place].start::<S, ANY>(simd, bundle, rays));
                in_use |= 1 << place;
            }
            if in_use == 0 {
                return;
            }
            let until = if waiting.len() == 0 { 0 } else { FEW_WALKS };
            while going.len() > until {
                self.step::<S, ANY>(simd, (scene, tree), (rays, queued), &mut going);
            }
        }
    }

    /// Takes each walk's link, and pops its next. A walk whose link is [`DONE`] leaves the list.
    #[inline(always)]
    fn step<S: Rows, const ANY: bool>(
        &mut self,
        simd: S,
        (scene, tree): (&RayScene, &WideTree),
        (rays, queued): (&mut Rays, &[QueuedRay]),
        going: &mut List,
    ) {
        let (walks, [at_nodes, at_packs, at_others]) = (&mut self.walks[..WALKS], &mut *self.lists);
        let (orders, mut counts) = (&mut self.orders[..WALKS], [0u8; WALKS]);
        going.split(simd, [(at_nodes, 0..PACK), (at_packs, PACK..LEAF), (at_others, LEAF..DONE)]);
        prefetch_all((scene, tree), at_nodes, at_packs);
        for (((place, link), order), count) in at_nodes.iter().zip(&mut *orders).zip(&mut counts) {
            let (planes, walk) = (&tree.nodes[link as usize].planes, &walks[place]);
            let (keys, entered) =
                intersect_boxes(planes, &walk.for_boxes, sight::<S, _, ANY>(f32x8::splat(simd, walk.bound)));
            order.0 = if ANY { set_lanes(simd, entered).cast_signed() } else { keys }.into();
            *count = entered.count_ones() as u8;
        }
        if !ANY {
            for four in &mut orders.as_chunks_mut::<4>().0[..at_nodes.len().div_ceil(4)] {
                let mut keys = [i32x8::splat(simd, 0); 4];
                keys.iter_mut().zip(&*four).for_each(|(keys, order)| *keys = i32x8::load_array(simd, order.0));
                four.iter_mut().zip(sorted_down(keys)).for_each(|(order, keys)| order.0 = keys.into());
            }
        }
        for (((place, link), order), count) in at_nodes.iter().zip(&*orders).zip(&counts) {
            let order = i32x8::load_array(simd, order.0).cast_unsigned();
            walks[place].push_children::<S, ANY>(&tree.nodes[link as usize].links, order, *count);
        }
        for ((place, link), hits) in at_packs.iter().zip(&mut self.pack_hits) {
            let pack = scene.geometry.quads[(link % PACK) as usize..].first_chunk().expect("a pack is whole");
            let found = intersect_quads(simd, pack, pack_size(link), &walks[place].sheared);
            if ANY { hits.distances = found.distances } else { *hits = found }
        }
        for ((place, link), hits) in at_packs.iter().zip(&self.pack_hits) {
            walks[place].take_pack::<S, ANY>(simd, link, hits);
        }
        for (place, link) in at_others.iter() {
            let prepared = rays.ray(walks[place].ray);
            walks[place].take_other_link::<ANY>(link, (scene, tree), (prepared, queued));
        }
        going.join([at_nodes, at_packs, at_others]);
        going.set_links(
            #[inline(always)]
            |place| walks[place].pop::<S, ANY>(simd),
        );
    }
}

/// Asks for the nodes and the packs of one round, so that their cache misses overlap.
#[inline(always)]
fn prefetch_all((scene, tree): (&RayScene, &WideTree), at_nodes: &List, at_packs: &List) {
    for (_, link) in at_nodes.iter() {
        let WideNode { planes, links } = &tree.nodes[link as usize];
        [&planes[0], &planes[2], &planes[4]].into_iter().for_each(prefetch);
        prefetch(links);
    }
    for (_, link) in at_packs.iter() {
        scene.geometry.quads[(link % PACK) as usize..][..WIDTH].iter().for_each(prefetch);
    }
}
