//! Divides references in two at a plane, cutting those that cross it. This pays where large or slanted triangles make
//! the boxes of an object split overlap.
//!
//! Stich, Friedrich and Dietrich 2009, "Spatial Splits in Bounding Volume Hierarchies".

use super::Corners;
use super::bins::{Bins, Division};
use super::reference::{RUN, Reference, reduce};
use crate::bvh::Aabb;
use glam::{BVec3A, Vec3A};
use rayon::prelude::*;

#[derive(Clone, Copy, Debug)]
pub struct SpatialSplit {
    pub division: Division,
    axis: usize,
    position: f32,
}

/// The boxes of the parts of a quad that lie below and above a plane.
#[inline]
fn cut(corners: &[Vec3A; 4], axis: usize, position: f32) -> [Aabb; 2] {
    let only_if = |is_so: bool, point: Vec3A| {
        let mask = BVec3A::splat(is_so);
        Aabb::new(Vec3A::select(mask, point, Aabb::EMPTY.min), Vec3A::select(mask, point, Aabb::EMPTY.max))
    };
    let heights = corners.map(|corner| corner[axis] - position);
    let on_plane = [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2]].into_iter().fold(Aabb::EMPTY, |all, [from, to]| {
        let point = corners[from] + (corners[to] - corners[from]) * (heights[from] / (heights[from] - heights[to]));
        all.union(&only_if((heights[from] < 0.0) != (heights[to] < 0.0), point))
    });
    [true, false].map(|is_below| {
        (0..4).fold(on_plane, |all, corner| all.union(&only_if((heights[corner] < 0.0) == is_below, corners[corner])))
    })
}

/// The boxes of the parts of a piece of a quad that lie below and above a plane. Either may be empty.
#[inline]
fn cut_piece(corners: &[Vec3A; 4], piece: &Aabb, axis: usize, position: f32) -> [Aabb; 2] {
    let whole = Aabb::from_points(corners);
    cut(corners, axis, position).map(|part| part.padded(&whole).intersection(piece))
}

impl SpatialSplit {
    /// The cheapest split that costs less than `limit`, and that cuts at most `spare` references.
    pub fn cheapest(references: &[Reference], bounds: &Aabb, corners: Corners, limit: f32, spare: u32) -> Option<Self> {
        match references.len() {
            ..=32 => Self::with_bins::<4>(references, bounds, corners, limit, spare),
            33..=1024 => Self::with_bins::<8>(references, bounds, corners, limit, spare),
            _ => Self::with_bins::<16>(references, bounds, corners, limit, spare),
        }
    }

    fn with_bins<const N: usize>(
        references: &[Reference],
        bounds: &Aabb,
        corners: Corners,
        limit: f32,
        spare: u32,
    ) -> Option<Self> {
        let width = bounds.diagonal() / N as f32;
        let (scale, position) =
            (width.recip(), |axis: usize, place: usize| bounds.min[axis] + place as f32 * width[axis]);
        let fill = |run: &[Reference]| {
            let mut all = [(Bins::<N>::EMPTY, [0; N]); 3];
            for reference in run {
                let (whole, mut quad) = (reference.bounds(), None);
                let [firsts, lasts] = [whole.min, whole.max].map(|it| ((it - bounds.min) * scale).as_uvec3());
                for (axis, (bins, ended)) in all.iter_mut().enumerate() {
                    let ([first, last], mut rest) = ([firsts, lasts].map(|it| (it[axis] as usize).min(N - 1)), whole);
                    for bin in first..last {
                        let quad = quad.get_or_insert_with(|| corners(reference.item()));
                        let [below, above] = cut(quad, axis, position(axis, bin + 1));
                        bins.bounds[bin] = bins.bounds[bin].union(&below.intersection(&rest));
                        rest = above.intersection(&whole);
                    }
                    bins.bounds[last] = bins.bounds[last].union(&rest);
                    bins.begun[first] += 1;
                    ended[last] += 1;
                }
            }
            all
        };
        let all = reduce(references, fill, |mut all, more| {
            for ((bins, ended), (more, more_ended)) in all.iter_mut().zip(&more) {
                bins.add_all(more);
                ended.iter_mut().zip(more_ended).for_each(|(count, more)| *count += more);
            }
            all
        });
        let mut best: Option<Self> = None;
        for (axis, (bins, ended)) in all.iter().enumerate() {
            let limit = best.map_or(limit, |it| it.division.cost);
            let division = bins.cheapest(ended, limit, references.len() as u32 + spare);
            let division = division.filter(|it| !it.counts.contains(&0));
            best = division.map(|division| Self { division, axis, position: position(axis, division.place) }).or(best);
        }
        best
    }

    /// The side that holds the centre of a reference's box: 0 below the plane, and 1 above it.
    #[inline]
    pub fn side_of(&self, reference: &Reference) -> usize {
        usize::from(reference.bounds().center()[self.axis] >= self.position)
    }

    /// Cuts the references that cross the plane, unless one is cheaper to keep whole. The pieces on one side are returned,
    /// and the others take their references' places.
    pub fn cut_all(&self, references: &mut [Reference], corners: Corners, returned_side: usize) -> Vec<Reference> {
        let Division { bounds, counts, .. } = self.division;
        let cut_one = |reference: &mut Reference| {
            let (whole, side) = (reference.bounds(), self.side_of(reference));
            if whole.min[self.axis] >= self.position || whole.max[self.axis] <= self.position {
                return None;
            }
            let growth = bounds[side].union(&whole).half_area() - bounds[side].half_area();
            if growth * counts[side] as f32 <= bounds[1 - side].half_area() {
                return None;
            }
            let pieces = cut_piece(&corners(reference.item()), &whole, self.axis, self.position);
            let mut pieces =
                [1 - returned_side, returned_side].map(|side| pieces[side]).into_iter().filter(|it| !it.is_empty());
            *reference = Reference::new(pieces.next()?, reference.item());
            Some(Reference::new(pieces.next()?, reference.item()))
        };
        match references.len() {
            ..=RUN => references.iter_mut().filter_map(cut_one).collect(),
            _ => references.par_iter_mut().with_min_len(RUN).filter_map(cut_one).collect(),
        }
    }
}
