//! Traces many rays through a [`WideTree`] together, one step at a time. A *walk* is the traversal of one ray.
//!
//! Each round sorts the walks into lists by the kind of their next link, and then runs one loop over each list. The
//! iterations of such a loop do not depend on each other, so the processor overlaps them.

use super::eight::{intersect_boxes, intersect_triangles, nearest, set_lanes, sorted_down};
use super::{queued, unqueued};
use crate::RayScene;
use crate::bvh::geometry::NO_INSTANCE;
use crate::bvh::triangle::{ShearedRay, intersect_triangle, shear_ray};
use crate::bvh::wide_tree::{PACK, WIDTH, WideTree};
use crate::bvh::{DONE, INDEX_MASK, INSTANCE, LEAF, LEAVE_INSTANCE};
use crate::traversal::{EXIT_MARGIN, Hit, test_triangle};
use bytemuck::must_cast as cast;
use glam::{Vec3, Vec3A};
use ludus_shading::{QueuedHit, QueuedRay};
use std::arch::x86_64::*;
use std::hint::select_unpredictable;

/// The number of walks that run side by side. Their working set fits in the L1 cache.
const WALKS: usize = 128;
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
    inverse: Vec3A,
    scaled_origin: Vec3A,
    sheared: ShearedRay,
    t_max: f32,
    link: u32,
    instance: u32,
    /// The triangle and the instance of the closest hit so far.
    found: [u32; 2],
    /// The number of links on the stack.
    top: u8,
    /// The stack of links, which starts at index [`WIDTH`]. The entries below that are [`DONE`].
    links: [u32; STACK_ROOM],
    /// For each link, the bits of the distance at which the ray enters it.
    distances: [u32; STACK_ROOM],
}

impl Walk {
    #[inline(always)]
    fn aim(&mut self, origin: &Vec3, direction: &Vec3, instance: u32) {
        self.inverse = direction.to_vec3a().recip().clamp(Vec3A::splat(-1e18), Vec3A::splat(1e18));
        (self.scaled_origin, self.sheared, self.instance) =
            (origin.to_vec3a() * self.inverse, shear_ray(origin.as_ref(), direction.as_ref()), instance);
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
        self.link = self.links[WIDTH - 1 + usize::from(self.top)];
        self.top = self.top.wrapping_sub(1);
        self.link
    }

    /// Pushes the children that the ray enters. Unless any hit will do, the nearest comes last.
    #[inline]
    #[target_feature(enable = "avx2,fma,popcnt")]
    fn enter_node<const ANY: bool>(&mut self, tree: &WideTree) {
        let (node, top) = (&tree.nodes[self.link as usize], WIDTH + usize::from(self.top));
        let (keys, entered) = intersect_boxes(&node.planes, &self.inverse, &self.scaled_origin, self.t_max);
        let order = if ANY { set_lanes(entered) } else { sorted_down(keys) };
        if !ANY {
            self.distances[top..top + WIDTH].copy_from_slice(&cast::<_, [u32; WIDTH]>(order));
        }
        let links = _mm256_permutevar8x32_epi32(cast(node.links), order);
        self.links[top..top + WIDTH].copy_from_slice(&cast::<_, [u32; WIDTH]>(links));
        self.top += entered.count_ones() as u8;
    }

    /// Tests a pack of triangles, and returns whether it holds the closest hit so far.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn test_pack<const ANY: bool>(&mut self, scene: &RayScene) -> bool {
        let first = self.link & INDEX_MASK;
        let pack = scene.geometry.triangles[first as usize..].first_chunk().expect("a pack is whole");
        let distances = intersect_triangles(pack, &self.sheared);
        if ANY {
            let is_hit = _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(distances, _mm256_set1_ps(self.t_max))) != 0;
            self.found[0] = select_unpredictable(is_hit, first, MISS);
            return is_hit;
        }
        let ((bits, lane), before) = (nearest(distances), self.t_max.to_bits());
        self.found = select_unpredictable(bits < before, [first + lane, self.instance], self.found);
        self.t_max = f32::from_bits(bits.min(before));
        bits < before
    }

    /// Enters or leaves an instance, or tests a leaf that is not a pack. Returns whether that gave a hit.
    fn take_other_link(&mut self, scene: &RayScene, tree: &WideTree, ray: &QueuedRay) -> bool {
        let (link, before) = (self.link, self.t_max);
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
                }
            }
        }
        self.t_max < before
    }
}

/// A list of walks, by their indices. To avoid a branch, a push always stores the index, and only the count depends on
/// the condition.
struct List {
    places: [u8; 256],
    count: u8,
}

impl List {
    const EMPTY: Self = Self { places: [0; 256], count: 0 };

    #[inline(always)]
    fn push_if(&mut self, place: usize, condition: bool) {
        self.places[usize::from(self.count)] = place as u8;
        self.count += u8::from(condition);
    }

    #[inline(always)]
    fn drain(&mut self) -> impl Iterator<Item = usize> {
        self.places[..usize::from(std::mem::take(&mut self.count))].iter().map(|&place| usize::from(place) % WALKS)
    }
}

#[derive(Debug)]
pub struct Walks<'a> {
    scene: &'a RayScene,
    tree: &'a WideTree,
    walks: Vec<Walk>,
}

impl<'a> Walks<'a> {
    pub fn new(scene: &'a RayScene, tree: &'a WideTree) -> Self {
        let (inverse, scaled_origin, sheared, t_max, link, instance, found, top) = Default::default();
        let (links, distances) = ([DONE; STACK_ROOM], [0; STACK_ROOM]);
        let idle = Walk { inverse, scaled_origin, sheared, t_max, link, instance, found, top, links, distances };
        Self { scene, tree, walks: vec![idle; WALKS] }
    }

    #[target_feature(enable = "avx2,fma,lzcnt,popcnt")]
    pub fn trace_closest(&mut self, rays: &[QueuedRay], slots: &[u32], hits: &mut [QueuedHit]) {
        for slots in slots.chunks(WALKS) {
            self.walk::<false>(rays, slots);
            for (walk, &slot) in self.walks.iter_mut().zip(slots) {
                let (ray, [triangle, instance]) = (&rays[slot as usize], walk.found);
                let hit = self.scene.geometry.triangles.get(triangle as usize).and_then(|stored| {
                    if instance != NO_INSTANCE {
                        walk.enter_instance(self.scene, ray, instance);
                    }
                    // Computing the barycentric weights once here is cheaper than keeping them at every test.
                    let (t, barycentric) = intersect_triangle(stored, &walk.sheared, f32::MAX)?;
                    Some(Hit { t, triangle, instance, barycentric })
                });
                hits[slot as usize] = queued(hit, &unqueued(ray).0);
            }
        }
    }

    #[target_feature(enable = "avx2,fma,lzcnt,popcnt")]
    pub fn keep_unblocked(&mut self, rays: &[QueuedRay], slots: &mut Vec<u32>) {
        let mut kept = 0;
        for first in (0..slots.len()).step_by(WALKS) {
            let places = first..slots.len().min(first + WALKS);
            self.walk::<true>(rays, &slots[places.clone()]);
            for (walk, place) in self.walks.iter().zip(places) {
                slots[kept] = slots[place];
                kept += usize::from(walk.found[0] == MISS);
            }
        }
        slots.truncate(kept);
    }

    #[inline(never)]
    #[target_feature(enable = "avx2,fma,lzcnt,popcnt")]
    fn walk<const ANY: bool>(&mut self, rays: &[QueuedRay], slots: &[u32]) {
        let (scene, tree, walks) = (self.scene, self.tree, &mut self.walks[..WALKS]);
        let (mut going, mut at_nodes, mut at_packs, mut at_others) =
            (List::EMPTY, List::EMPTY, List::EMPTY, List::EMPTY);
        for (place, (walk, &slot)) in walks.iter_mut().zip(slots).enumerate() {
            let ray = &rays[slot as usize];
            walk.aim(&ray.origin, &ray.direction, NO_INSTANCE);
            (walk.link, walk.top, walk.t_max, walk.found) = (tree.root, 0, ray.t_max, [MISS; 2]);
            if tree.root < PACK {
                at_nodes.push_if(place, true);
            } else {
                walk.push(tree.root);
                going.push_if(place, true);
            }
        }
        while going.count | at_nodes.count > 0 {
            for place in going.drain() {
                let link = walks[place].pop::<ANY>();
                at_nodes.push_if(place, link < PACK);
                at_packs.push_if(place, (PACK..LEAF).contains(&link));
                at_others.push_if(place, (LEAF..DONE).contains(&link));
            }
            for place in at_nodes.drain() {
                walks[place].enter_node::<ANY>(tree);
                going.push_if(place, true);
            }
            for place in at_packs.drain() {
                going.push_if(place, !(ANY & walks[place].test_pack::<ANY>(scene)));
            }
            for place in at_others.drain() {
                going.push_if(place, !(ANY & walks[place].take_other_link(scene, tree, &rays[slots[place] as usize])));
            }
        }
    }
}
