//! Traces many rays through a [`WideTree`] together, one step at a time. A *walk* is the traversal of one ray.
//!
//! Each round sorts the walks into lists by the kind of their next link, and then runs a few loops over each list. The
//! iterations of such a loop are short and do not depend on each other, so the processor overlaps them.

use super::eight::{BoxRay, PackHits, intersect_boxes, intersect_triangles, nearest, set_lanes, sorted_down};
use super::list::{List, WALKS, members};
use super::unqueued;
use crate::RayScene;
use crate::bvh::geometry::NO_INSTANCE;
use crate::bvh::triangle::{ShearedRay, shear_ray};
use crate::bvh::wide_tree::{PACK, WIDTH, WideTree};
use crate::bvh::{DONE, INDEX_MASK, INSTANCE, LEAF, LEAVE_INSTANCE};
use crate::traversal::{EXIT_MARGIN, test_triangle};
use bytemuck::{must_cast as cast, zeroed_vec};
use glam::{Vec3, Vec3A};
use ludus_shading::{QueuedHit, QueuedRay};
use std::arch::x86_64::*;
use std::hint::select_unpredictable;

/// Finished walks are given new rays once no more than this many are still going.
const FEW_WALKS: usize = WALKS * 3 / 4;
/// A byte indexes a stack, so that no index needs a check.
pub const STACK_SIZE: usize = u8::MAX as usize;
/// A stack needs padding, because a whole vector is read below its top, and written above it.
const STACK_ROOM: usize = STACK_SIZE + 1 + 2 * WIDTH;
/// Allows for the error in a sorting key, whose lowest bits are overwritten with its lane.
const KEY_MARGIN: f32 = 1.0 + 16.0 * f32::EPSILON;
const MISS: u32 = u32::MAX;

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

/// The traversal state of one ray, in the space of the tree that it is in.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Walk {
    for_boxes: BoxRay,
    sheared: ShearedRay,
    t_max: f32,
    /// The ray's slot.
    slot: u32,
    instance: u32,
    /// The triangle and the instance of the closest hit so far.
    found: [u32; 2],
    /// The second holds that hit's weights of two corners, and the sum of all three. A pack that has no closer hit writes
    /// to the first, which spares a branch.
    weights: [Vec3A; 2],
    /// The number of links on the stack.
    top: u8,
    /// The stack of links, which starts at index [`WIDTH`]. The entries below that are [`DONE`].
    links: [u32; STACK_ROOM],
    /// For each link, the bits of the distance at which the ray enters it.
    distances: [u32; STACK_ROOM],
    /// Makes the size an odd number of cache lines, so that the walks spread over all the sets of the cache.
    padding: [u32; 16],
}

const _: () = assert!(size_of::<Walk>() / 64 % 2 == 1);

impl Walk {
    #[inline(always)]
    fn aim(&mut self, origin: &Vec3, direction: &Vec3, instance: u32) {
        (self.for_boxes, self.sheared, self.instance) =
            (BoxRay::new(*origin, *direction), shear_ray(origin.as_ref(), direction.as_ref()), instance);
    }

    fn enter_instance(&mut self, scene: &RayScene, ray: &QueuedRay, instance: u32) {
        let transform = &scene.geometry.placements[instance as usize].object_from_world;
        self.aim(&transform.transform_point3(ray.origin), &transform.transform_vector3(ray.direction), instance);
    }

    fn push(&mut self, link: u32) {
        (self.links[WIDTH + usize::from(self.top)], self.distances[WIDTH + usize::from(self.top)]) = (link, 0);
        self.top += 1;
    }

    /// Pops the next link, skipping up to seven that lie beyond the closest hit.
    #[inline]
    #[target_feature(enable = "avx2,lzcnt")]
    fn pop<const ANY: bool>(&mut self) -> u32 {
        if !ANY {
            let last: [u32; WIDTH] = std::array::from_fn(|lane| self.distances[usize::from(self.top) + lane]);
            let is_near =
                _mm256_cmp_ps::<_CMP_NGT_UQ>(cast(last), _mm256_set1_ps(self.t_max * (EXIT_MARGIN * KEY_MARGIN)));
            self.top -= (_mm256_movemask_ps(is_near) as u8 | 1).leading_zeros() as u8;
        }
        let link = self.links[WIDTH - 1 + usize::from(self.top)];
        self.top = self.top.wrapping_sub(1);
        link
    }

    /// Pushes the first `count` children in an order. Unless any hit will do, the order's entries are keys.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn push_children<const ANY: bool>(&mut self, links: &[u32; WIDTH], order: __m256i, count: u8) {
        let top = WIDTH + usize::from(self.top);
        if !ANY {
            self.distances[top..top + WIDTH].copy_from_slice(&cast::<_, [u32; WIDTH]>(order));
        }
        let links = _mm256_permutevar8x32_epi32(cast(*links), order);
        self.links[top..top + WIDTH].copy_from_slice(&cast::<_, [u32; WIDTH]>(links));
        self.top += count;
    }

    /// Takes a pack's hits. If any hit will do, one ends the walk.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn take_pack<const ANY: bool>(&mut self, link: u32, hits: &PackHits) {
        let (first, distances) = (link & INDEX_MASK, hits.distances);
        if ANY {
            let is_hit = _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(distances, _mm256_set1_ps(self.t_max))) != 0;
            (self.found[0], self.top) =
                (select_unpredictable(is_hit, first, MISS), select_unpredictable(is_hit, 0, self.top));
            return;
        }
        let ((bits, lane), before) = (nearest(distances), self.t_max.to_bits());
        self.found = select_unpredictable(bits < before, [first + lane, self.instance], self.found);
        self.t_max = f32::from_bits(bits.min(before));
        self.weights[usize::from(bits < before)] = hits.weights_in(lane);
    }

    /// Enters or leaves an instance, or tests a leaf that is not a pack.
    fn take_other_link<const ANY: bool>(&mut self, link: u32, scene: &RayScene, tree: &WideTree, ray: &QueuedRay) {
        if link == LEAVE_INSTANCE {
            self.aim(&ray.origin, &ray.direction, NO_INSTANCE);
        } else if link >= INSTANCE {
            self.enter_instance(scene, ray, link - INSTANCE);
            self.push(LEAVE_INSTANCE);
            self.push(tree.mesh_roots[(link - INSTANCE) as usize]);
        } else {
            for triangle in crate::bvh::leaf_triangles(link) {
                if let Some(hit) =
                    test_triangle(scene, &self.sheared, unqueued(ray).1, [triangle, self.instance], self.t_max)
                {
                    (self.t_max, self.found) = (hit.t, [triangle, hit.instance]);
                    self.weights[1] = hit.barycentric.extend(1.0).into();
                    self.top = if ANY { 0 } else { self.top };
                }
            }
        }
    }
}

#[derive(Debug)]
pub struct Walks<'a> {
    scene: &'a RayScene,
    tree: &'a WideTree,
    walks: Vec<Walk>,
    /// What one loop leaves for the next, by the place in their list.
    orders: Vec<__m256i>,
    pack_hits: Vec<PackHits>,
}

impl<'a> Walks<'a> {
    pub fn new(scene: &'a RayScene, tree: &'a WideTree) -> Self {
        let (for_boxes, sheared, t_max, slot, instance, found, weights, top) = Default::default();
        let (links, distances) = ([DONE; STACK_ROOM], [0; STACK_ROOM]);
        let idle =
            Walk { for_boxes, sheared, t_max, slot, instance, found, weights, top, links, distances, padding: [0; 16] };
        Self { scene, tree, walks: vec![idle; WALKS], orders: zeroed_vec(WALKS), pack_hits: zeroed_vec(WALKS) }
    }

    #[target_feature(enable = "avx2,fma,lzcnt,popcnt")]
    pub fn trace_closest(&mut self, rays: &[QueuedRay], slots: &[u32], hits: &mut [QueuedHit]) {
        self.walk::<false>(rays, slots, |walk| {
            let ([triangle, instance], [_, weights]) = (walk.found, walk.weights);
            let barycentric = (weights / weights.z).abs().truncate();
            hits[walk.slot as usize] =
                QueuedHit { barycentric, triangle, instance, t: walk.t_max, ..Default::default() };
        });
    }

    /// The slots that are kept are in no order.
    #[target_feature(enable = "avx2,fma,lzcnt,popcnt")]
    pub fn keep_unblocked(&mut self, rays: &[QueuedRay], slots: &mut Vec<u32>) {
        let (all, mut kept) = (slots.clone(), 0);
        self.walk::<true>(rays, &all, |walk| {
            slots[kept] = walk.slot;
            kept += usize::from(walk.found[0] == MISS);
        });
        slots.truncate(kept);
    }

    /// Walks each ray, and then hands its walk to `finish`.
    #[inline]
    #[target_feature(enable = "avx2,fma,lzcnt,popcnt")]
    fn walk<const ANY: bool>(&mut self, rays: &[QueuedRay], slots: &[u32], mut finish: impl FnMut(&Walk)) {
        let (mut waiting, mut going, mut in_use) = (slots.iter(), List::EMPTY, 0);
        loop {
            let mut still_going = 0;
            going.walks().for_each(|place| still_going |= 1 << place);
            members(in_use & !still_going).for_each(|place| finish(&self.walks[place]));
            in_use = still_going;
            for (place, &slot) in members(!still_going).zip(&mut waiting) {
                let (walk, ray) = (&mut self.walks[place], &rays[slot as usize]);
                walk.aim(&ray.origin, &ray.direction, NO_INSTANCE);
                (walk.slot, walk.top, walk.t_max, walk.found) = (slot, 0, ray.t_max, [MISS; 2]);
                walk.weights[1] = Vec3A::Z;
                going.push(place, self.tree.root);
                in_use |= 1 << place;
            }
            if in_use == 0 {
                return;
            }
            self.step::<ANY>(rays, &mut going, if waiting.len() == 0 { 0 } else { FEW_WALKS });
        }
    }

    /// Steps the walks until no more than `until` are going.
    #[inline]
    #[target_feature(enable = "avx2,fma,lzcnt,popcnt")]
    fn step<const ANY: bool>(&mut self, rays: &[QueuedRay], going: &mut List, until: usize) {
        let (scene, tree, walks) = (self.scene, self.tree, &mut self.walks[..WALKS]);
        let (mut at_nodes, mut at_packs, mut at_others) = (List::EMPTY, List::EMPTY, List::EMPTY);
        let (orders, mut counts) = (&mut self.orders[..WALKS], [0u8; WALKS]);
        loop {
            going.split([(&mut at_nodes, 0..PACK), (&mut at_packs, PACK..LEAF), (&mut at_others, LEAF..DONE)]);
            for (((place, link), order), count) in at_nodes.iter().zip(&mut *orders).zip(&mut counts) {
                let (keys, entered) =
                    intersect_boxes(&tree.nodes[link as usize].planes, &walks[place].for_boxes, walks[place].t_max);
                (*order, *count) = (if ANY { set_lanes(entered) } else { keys }, entered.count_ones() as u8);
            }
            if !ANY {
                for keys in &mut orders.as_chunks_mut::<4>().0[..at_nodes.len().div_ceil(4)] {
                    *keys = sorted_down(*keys);
                }
            }
            for (((place, link), order), count) in at_nodes.iter().zip(&*orders).zip(&counts) {
                walks[place].push_children::<ANY>(&tree.nodes[link as usize].links, *order, *count);
            }
            for ((place, link), hits) in at_packs.iter().zip(&mut self.pack_hits) {
                let pack =
                    scene.geometry.triangles[(link & INDEX_MASK) as usize..].first_chunk().expect("a pack is whole");
                let found = intersect_triangles(pack, &walks[place].sheared);
                if ANY { hits.distances = found.distances } else { *hits = found }
            }
            for ((place, link), hits) in at_packs.iter().zip(&self.pack_hits) {
                walks[place].take_pack::<ANY>(link, hits);
            }
            for (place, link) in at_others.iter() {
                let ray = &rays[walks[place].slot as usize];
                walks[place].take_other_link::<ANY>(link, scene, tree, ray);
            }
            going.join([&at_nodes, &at_packs, &at_others]);
            going.set_links(|place| walks[place].pop::<ANY>());
            if going.len() <= until {
                return;
            }
        }
    }
}
