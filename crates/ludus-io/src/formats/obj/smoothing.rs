//! The normals of smoothing groups.

use super::geometry::{Corner, Normal, Triangles};
use crate::formats::pieces::for_each_in_order;
use glam::Vec3;
use std::collections::HashMap;
use std::convert::Infallible;

const TRIANGLES_IN_A_PIECE: usize = 4096;

/// The sum of the normals around each position, in each smoothing group.
#[derive(Default)]
pub struct SmoothNormals {
    /// For each position, its first group, or zero. Most positions are in only one.
    first: Vec<(u32, Vec3)>,
    /// By position and group.
    others: HashMap<(u32, u32), Vec3>,
}

impl SmoothNormals {
    /// The terms are added in the file's order, so that the sums do not depend on the number of threads.
    pub fn new<'a>(positions: &[Vec3], all: impl Iterator<Item = &'a Triangles>) -> Self {
        let pieces = all.flat_map(|part| {
            let end = part.smoothing.len();
            (0..end)
                .step_by(TRIANGLES_IN_A_PIECE)
                .map(move |first| (part, first..end.min(first + TRIANGLES_IN_A_PIECE)))
        });
        let mut sums = Self::default();
        let Ok(()) = for_each_in_order(
            pieces,
            |(part, triangles)| {
                let mut terms = Vec::with_capacity(3 * triangles.len());
                triangles.for_each(|triangle| add_terms(positions, part.corners_of(triangle), &mut terms));
                terms
            },
            |terms| {
                sums.first.resize(positions.len(), (0, Vec3::ZERO));
                terms.into_iter().for_each(|(position, group, term)| sums.add(position, group, term));
                Ok::<(), Infallible>(())
            },
        );
        sums
    }

    fn add(&mut self, position: u32, group: u32, term: Vec3) {
        match &mut self.first[position as usize] {
            (own, sum) if *own == group || *own == 0 => (*own, *sum) = (group, *sum + term),
            _ => *self.others.entry((position, group)).or_default() += term,
        }
    }

    pub fn at(&self, position: u32, group: u32) -> Vec3 {
        let (own, sum) = self.first[position as usize];
        if own == group { sum } else { self.others[&(position, group)] }
    }
}

/// Lists what a triangle adds to the sum of each position and group. It counts by its angle at the vertex.
///
/// Thürmer and Wüthrich 1998, "Computing Vertex Normals from Polygonal Facets".
fn add_terms(positions: &[Vec3], corners: [Corner; 3], terms: &mut Vec<(u32, u32, Vec3)>) {
    for (first, corner) in corners.iter().enumerate() {
        if let Normal::Smoothed(group) = corner.normal {
            let point = |step: usize| positions[corners[(first + step) % 3].position as usize].as_dvec3();
            let (a, b, c) = (point(0), point(1), point(2));
            let crossed = (b - a).cross(c - a);
            let weighted = crossed.normalize_or_zero() * crossed.length().atan2((b - a).dot(c - a));
            terms.push((corner.position, group, weighted.as_vec3()));
        }
    }
}
