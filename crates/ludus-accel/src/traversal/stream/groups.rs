//! Takes rays through the upper part of a [`WideTree`] in groups, with one ray on each SIMD lane.
//!
//! A node's group is tested against each of its boxes, and is split into one group for each child. That is several times
//! cheaper for each ray than a walk, but only while the groups fill the lanes. The rays of a group that is too small
//! become [`Tasks`] for walks. So do those that reach an instance, or triangles with holes.
//!
//! Barringer and Akenine-Möller 2014, "Dynamic Ray Stream Traversal", whose streams go all the way down.

use super::intersect::{Crossing, enter_box};
use super::keys::{first_lanes, keys_of, sorted_down};
use super::rays::{BLOCKED, Candidate, FINE_BITS, Rays, coarse, rank_of, sight};
use super::tasks::Tasks;
use crate::bvh::geometry::NO_INSTANCE;
use crate::bvh::quad::Quad;
use crate::bvh::wide_tree::{PACK, WIDTH, WideNode, WideTree, pack_size};
use crate::bvh::{DONE, LEAF};
use crate::traversal::sheared_ray::AXES;
use bytemuck::must_cast;
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u32x4, u32x8};
use glam::{Vec3A, Vec4};
use ludus_lanes::{MAX_LANES, Rows, bytes_of_words, set_bits};

/// A group of fewer rays costs more than their walks would.
const FEWEST_RAYS: usize = 8;
const _: () = assert!(FEWEST_RAYS <= WIDTH, "one call must add all the tasks of such a group");

/// The rays that have entered the box of a link.
#[derive(Clone, Copy, Debug, Default)]
struct Group {
    link: u32,
    count: u32,
    /// Where its members begin in [`Groups::members`].
    start: u32,
    /// The members from here on belong to no group that is still waiting.
    free: u32,
}

#[derive(Debug, Default)]
pub struct Groups {
    /// A stack, with the group whose turn is next on top.
    waiting: Vec<Group>,
    /// Each holds a ray's number in its [`FINE_BITS`], and above them the coarse distance at which the ray enters its
    /// group's box.
    members: Vec<u32>,
}

impl Groups {
    /// Makes one group of the first `count` rays.
    pub fn start(&mut self, root: u32, count: usize) {
        self.make_room(count + MAX_LANES);
        (0..).zip(&mut self.members[..count]).for_each(|(number, member)| *member = number);
        self.waiting.push(Group { link: root, count: count as u32, start: 0, free: (count + MAX_LANES) as u32 });
    }

    pub fn are_done(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Takes the groups down the tree, until none is left or there are `enough` tasks.
    #[inline(always)]
    pub fn descend<S: Rows, const ANY: bool>(
        &mut self,
        simd: S,
        (tree, quads): (&WideTree, &[Quad]),
        rays: &mut Rays,
        (tasks, enough): (&mut Tasks, usize),
    ) {
        while let Some(group) = self.waiting.pop_if(|_| tasks.count() < enough) {
            let (start, count) = (group.start as usize, group.count as usize);
            if group.link < PACK {
                self.split::<S, ANY>(simd, &tree.nodes[group.link as usize], group, rays, tasks);
            } else if group.link < LEAF {
                self.test_pack::<S, ANY>(simd, quads, group, rays);
            } else {
                for first in (start..start + count).step_by(WIDTH) {
                    let count = WIDTH.min(start + count - first);
                    tasks.add(&self.members[first..], group.link, count);
                }
            }
        }
    }

    #[inline(always)]
    fn make_room(&mut self, end: usize) {
        if self.members.len() < end {
            self.members.resize(end, 0);
        }
    }

    /// Tests a group against a node's boxes, and makes a group or some tasks for each child.
    #[inline(always)]
    fn split<S: Rows, const ANY: bool>(
        &mut self,
        simd: S,
        node: &WideNode,
        group: Group,
        rays: &Rays,
        tasks: &mut Tasks,
    ) {
        let (lanes, count, free) = (S::u32s::LEN, group.count as usize, group.free as usize);
        let room = count + MAX_LANES;
        self.make_room(free + WIDTH * room);
        let (parents, members) = self.members.split_at_mut(free);
        let children = WIDTH - node.links.iter().filter(|&&link| link == DONE).count();
        let mut ends: [usize; WIDTH] = std::array::from_fn(|child| child * room);
        for first in (0..count).step_by(lanes) {
            let numbers = &parents[group.start as usize + first..][..lanes];
            let ([x, y, z, bound], scaled_origin) = (rays.row(simd, numbers, 0), rays.row(simd, numbers, 1));
            let bound = first_lanes::<S, S::i32s>(simd, count - first)
                .select(sight::<S, _, ANY>(bound), S::f32s::splat(simd, BLOCKED));
            let numbers = S::u32s::from_slice(simd, numbers) & FINE_BITS;
            for (child, end) in ends[..children].iter_mut().enumerate() {
                let (mut near, mut far) = ([x, y, z], [x, y, z]);
                for axis in 0..3 {
                    let least = near[axis].mul_sub(node.planes[2 * axis][child], scaled_origin[axis]);
                    let greatest = near[axis].mul_sub(node.planes[2 * axis + 1][child], scaled_origin[axis]);
                    (near[axis], far[axis]) = (least.min(greatest), least.max(greatest));
                }
                let (entry, enters) = enter_box(near, far, bound);
                let entered = coarse(entry.to_bits()) | numbers;
                simd.packed(entered, enters).store_slice(&mut members[*end..][..lanes]);
                *end += enters.to_bitmask().count_ones() as usize;
            }
        }
        // Small groups become tasks. The other children take their turns by the distance at which their first members enter
        // them. Shadow rays take the farthest first, since the boxes around their origins seldom hold what blocks them.
        let (mut firsts, mut counts) = ([0; WIDTH], [0; WIDTH]);
        for child in 0..WIDTH {
            let (start, count) = (child * room, ends[child] - child * room);
            tasks.add(&members[start..], node.links[child], if count < FEWEST_RAYS { count } else { 0 });
            (firsts[child], counts[child]) = (if ANY { !members[start] } else { members[start] }, count as u32);
        }
        let is_group = u32x8::load_array(simd, counts).simd_ge(FEWEST_RAYS as u32);
        let [order] = sorted_down([keys_of(u32x8::load_array(simd, firsts), is_group)]);
        let waiting = self.waiting.len() + is_group.to_bitmask().count_ones() as usize;
        self.waiting.extend(order.to_array().map(|key| {
            let child = key as usize % WIDTH;
            Group {
                link: node.links[child],
                count: (ends[child] - child * room) as u32,
                start: (free + child * room) as u32,
                free: (free + WIDTH * room) as u32,
            }
        }));
        self.waiting.truncate(waiting);
    }

    /// Tests a group against a pack's quads.
    #[inline(always)]
    fn test_pack<S: Rows, const ANY: bool>(&self, simd: S, quads: &[Quad], group: Group, rays: &mut Rays) {
        let (lanes, count, first_quad) = (S::u32s::LEN, group.count as usize, group.link % PACK);
        let (stored, size) = (&quads[first_quad as usize..][..WIDTH], pack_size(group.link));
        let pack: [[Vec3A; 4]; WIDTH] = std::array::from_fn(|place| stored[place].corners());
        let unset = S::f32s::splat(simd, f32::INFINITY);
        let mut crossings = [Crossing::unset(unset); WIDTH];
        for first in (0..count).step_by(lanes) {
            let members = &self.members[group.start as usize + first..][..lanes];
            let ([x, y, z, axes], [a, b, c, reach]) = (rays.row(simd, members, 2), rays.row(simd, members, 3));
            let axes = bytes_of_words(axes.to_bits());
            let permutation = [axis_bytes(simd, axes, 0), axis_bytes(simd, axes, 1), axis_bytes(simd, axes, 2)];
            // The processor overlaps the iterations of two short loops better than those of one long loop.
            for (crossing, positions) in crossings[..size].iter_mut().zip(&pack) {
                let mut corners = [[unset; 4]; 3];
                for corner in 0..4 {
                    let position = S::f32s::block_splat(f32x4::load_array(simd, must_cast(positions[corner])));
                    for axis in 0..3 {
                        corners[axis][corner] = position.swizzle_dyn_within_blocks(permutation[axis]);
                    }
                }
                *crossing = Crossing::new(corners, [x, y, z], [a, b, c]);
            }
            let (mut least_t, mut nearest, mut place) = (unset, S::u32s::splat(simd, 0), S::u32s::splat(simd, 0));
            for crossing in &crossings[..size] {
                let (t, is_hit) = crossing.hit();
                let t = is_hit.select(t, unset);
                (nearest, least_t, place) = (t.simd_lt(least_t).select(place, nearest), least_t.min(t), place + 1);
            }
            let is_hit = least_t.simd_le(reach) & first_lanes::<S, S::i32s>(simd, count - first);
            let hit_lanes = set_bits(is_hit.to_bitmask() as u32).map(|lane| lane % lanes);
            if ANY {
                hit_lanes.for_each(|lane| rays.ray(members[lane]).bound = BLOCKED);
                continue;
            }
            let (least_t, nearest) = (simd.lanes_of(least_t.to_bits()), simd.lanes_of(nearest));
            for lane in hit_lanes {
                let (Crossing { weights: [a, b, c], half, .. }, t) =
                    (&crossings[nearest[lane] as usize % WIDTH], f32::from_bits(least_t[lane]));
                let (crossing, triangle) =
                    (Vec4::new(a[lane], b[lane], c[lane], t), 2 * (first_quad + nearest[lane]) + half[lane].to_bits());
                rays.offer(
                    members[lane],
                    rank_of(t, members[lane]),
                    Candidate { crossing, triangle, instance: NO_INSTANCE },
                );
            }
        }
    }
}

/// The swizzle that takes each ray's own coordinate on a permuted axis from a position. `axes` is the swizzle that takes
/// its entry from a table such as [`AXES`].
#[inline(always)]
fn axis_bytes<S: Simd>(simd: S, axes: S::u8s, axis: usize) -> S::u8s {
    let table = u32x4::load_array(simd, [0, 1, 2, 3].map(|entry| AXES[entry][axis] as u32));
    S::u32s::block_splat(bytes_of_words(table).bitcast()).swizzle_dyn_within_blocks(axes).to_bytes()
}
