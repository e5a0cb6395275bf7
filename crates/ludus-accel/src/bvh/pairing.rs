//! Pairs a mesh's triangles into quads.
//!
//! A mesh that was modelled with quads usually lists the halves of each in a row, and a first pass takes those. The other
//! triangles are sorted along a space-filling curve, which brings neighbours together, and each takes a partner nearby.

use crate::bvh::Aabb;
use crate::bvh::flattener::Flattener;
use crate::bvh::quad::Identity;
use crate::bvh::triangle::Triangle;
use glam::{Vec3, Vec3A};
use ludus_scene::Mesh;
use rayon::prelude::*;

/// One thread pairs this many triangles at a time.
const RUN: usize = 2048;
/// How many later triangles the second pass considers as a triangle's partner.
const PARTNER_REACH: usize = 6;
/// A pair's *fit* is the area of its box, over the sum of the areas of its triangles' boxes. It is at least a half. With
/// a worse fit than this, the triangles are cheaper to trace apart.
const WORST_FIT: f32 = 0.9;
/// A partner that fits this well ends the search.
const GOOD_FIT: f32 = 0.65;
/// A key for sorting holds a primitive in this many bits, and above them a place on the curve.
const PRIMITIVE_BITS: u32 = 28;
const CELLS_ACROSS: f32 = 4096.0;

#[derive(Debug, Default)]
pub struct Paired {
    /// In runs, which are left apart because joining them would copy them all.
    pub quads: Vec<Vec<Identity>>,
    /// The triangles that have an area in their mesh, but none once rounded to `f32` in world space.
    pub collapsed: u64,
}

pub fn pair_up(flattener: &Flattener) -> Paired {
    let (mesh, count) = (flattener.mesh, flattener.mesh.triangle_count());
    let first_pass = |first: u32| {
        let (mut triangles, mut keys, mut collapsed) = (Vec::with_capacity(RUN.min(count as usize)), Vec::new(), 0);
        for primitive in
            (first..count.min(first + RUN as u32)).filter(|&it| mesh.zero_area_count() == 0 || mesh.has_area(it))
        {
            if flattener.collapses(primitive) { collapsed += 1 } else { triangles.push(flattener.in_mesh(primitive)) }
        }
        let quads = pair_run(&triangles, 1, GOOD_FIT, |alone, _| keys.push(key_of(mesh, alone.primitive)));
        (quads, (keys, collapsed))
    };
    let (mut quads, (keys, collapsed)): (Vec<_>, (Vec<_>, Vec<u64>)) =
        (0..count).into_par_iter().step_by(RUN).map(first_pass).unzip();
    let mut keys = keys.concat();
    keys.par_sort_unstable();
    quads.par_extend(keys.par_chunks(RUN).map(|keys| {
        let triangles = Vec::from_iter(keys.iter().map(|key| flattener.in_mesh((key % (1 << PRIMITIVE_BITS)) as u32)));
        pair_run(&triangles, PARTNER_REACH, WORST_FIT, |alone, quads| quads.push(Identity::of_one(alone)))
    }));
    Paired { quads, collapsed: collapsed.iter().sum() }
}

/// Gives each triangle the partner that fits best among the next `reach`. One that finds none goes to `leave`, with the
/// quads so far.
fn pair_run(
    triangles: &[Triangle],
    reach: usize,
    worst_fit: f32,
    mut leave: impl FnMut(&Triangle, &mut Vec<Identity>),
) -> Vec<Identity> {
    let mut free = Vec::from_iter(triangles.iter().map(|it| Some(Aabb::from_points(&it.corners))));
    let mut quads = Vec::with_capacity(triangles.len() / 2);
    for (place, triangle) in triangles.iter().enumerate() {
        let Some(bounds) = free[place] else { continue };
        let (mut partner, mut best_fit) = (None, worst_fit);
        for other in (place + 1..triangles.len()).take(reach) {
            let Some(others) = &free[other] else { continue };
            let fit = bounds.union(others).half_area() / (bounds.half_area() + others.half_area());
            if fit < best_fit
                && let Some(quad) = Identity::of_two(triangle, &triangles[other])
            {
                (partner, best_fit) = (Some((other, quad)), fit);
                if fit < GOOD_FIT {
                    break;
                }
            }
        }
        match partner {
            Some((other, quad)) => {
                free[other] = None;
                quads.push(quad);
            }
            None => leave(triangle, &mut quads),
        }
    }
    quads
}

/// Sorts by the Morton code of the middle of the triangle's longest edge, which is the one that it most likely shares
/// with its best partner.
fn key_of(mesh: &Mesh, primitive: u32) -> u64 {
    let [a, b, c] = mesh.corners(primitive).map(Vec3A::from);
    let lengths = Vec3A::new(b.distance_squared(c), c.distance_squared(a), a.distance_squared(b));
    let middle = 0.5 * [b + c, c + a, a + b][lengths.max_position()];
    let [min, max] = mesh.bounds().unwrap_or([Vec3::ZERO; 2]).map(Vec3A::from);
    let cell =
        ((middle - min) * (CELLS_ACROSS / (max - min).max_element())).min(Vec3A::splat(CELLS_ACROSS - 1.0)).as_uvec3();
    let steps = [(16, 0x0000_ff00_00ff), (8, 0x0000_0f00_f00f), (4, 0x0000_c30c_30c3), (2, 0x0002_4924_9249)];
    let spread =
        |bits: u32| steps.into_iter().fold(u64::from(bits), |bits, (shift, mask)| (bits | bits << shift) & mask);
    (spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2) << PRIMITIVE_BITS | u64::from(primitive)
}
