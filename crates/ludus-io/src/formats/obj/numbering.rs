//! Giving one vertex to all the corners that are alike, in the order in which they first appear.

use super::geometry::Corner;
use super::lists::ABSENT;
use std::collections::HashMap;

/// Few positions have more vertices than this. Their others are hashed, so that the tip of a cone is not slow.
const MOST_CHAINED: usize = 8;

/// A corner finds its vertex through its position, which is much cheaper than hashing it.
pub struct Numbering<'a> {
    /// For each position, the head of the chain of its vertices. It may be left over from another mesh.
    latest: &'a mut [u32],
    pub vertices: Vec<Corner>,
    /// For each vertex, the next in its chain.
    earlier: Vec<u32>,
    unchained: HashMap<Corner, u32>,
}

impl<'a> Numbering<'a> {
    /// `latest` has a place for each position, and may hold anything that an earlier numbering left.
    pub fn new(latest: &'a mut [u32]) -> Self {
        Self { latest, vertices: Vec::new(), earlier: Vec::new(), unchained: HashMap::new() }
    }

    #[inline]
    pub fn number(&mut self, corner: Corner) -> u32 {
        let (head, fresh) = (&mut self.latest[corner.position as usize], self.vertices.len() as u32);
        let (mut link, mut length) = (*head, 0);
        while let Some(&known) = self.vertices.get(link as usize).filter(|it| it.position == corner.position) {
            if known == corner {
                return link;
            }
            (link, length) = (self.earlier[link as usize], length + 1);
        }
        let earlier = if length == 0 { ABSENT } else { *head };
        if length < MOST_CHAINED {
            *head = fresh;
        } else {
            let known = *self.unchained.entry(corner).or_insert(fresh);
            if known != fresh {
                return known;
            }
        }
        self.vertices.push(corner);
        self.earlier.push(earlier);
        fresh
    }
}

#[cfg(test)]
mod tests {
    use super::super::geometry::Normal;
    use super::*;

    #[test]
    fn a_position_may_have_any_number_of_vertices_in_each_mesh() {
        let mut latest = [ABSENT; 2];
        for first in 0..2 {
            let mut numbering = Numbering::new(&mut latest);
            for uv in (0..40).chain((0..40).rev()) {
                assert_eq!(numbering.number(Corner { position: (first + uv) % 2, uv, normal: Normal::Flat }), uv);
            }
        }
    }
}
