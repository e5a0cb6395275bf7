//! Cutting a polygon with very many corners along its diagonals. Ear clipping takes quadratic time, so it gets the parts.

use glam::DVec2;

/// A ring is cut until it has at most this many corners.
const PART_CORNERS: usize = 512;

/// At how many places around a ring diagonals of each length are tried.
const STARTS: usize = 8;

/// Rings of places in `points` that together cover that polygon, which runs counter-clockwise. A ring stays large if
/// none of the diagonals that are tried lies inside it.
pub fn parts(points: &[DVec2]) -> impl Iterator<Item = Vec<usize>> {
    let mut pending = vec![Vec::from_iter(0..points.len())];
    std::iter::from_fn(move || {
        let mut ring = pending.pop()?;
        while let Some([first, last]) = diagonal(points, &ring) {
            pending.push(ring[first..=last].into());
            ring.drain(first + 1..last);
        }
        Some(ring)
    })
}

/// Two places in a large ring, in order, that see each other and have many corners between them on both sides.
fn diagonal(points: &[DVec2], ring: &[usize]) -> Option<[usize; 2]> {
    let count = Some(ring.len()).filter(|&count| count > PART_CORNERS)?;
    // Each end is also tried one corner further, so that some diagonal joins two valleys of a regular zigzag.
    let ends = |span: usize, number: usize| {
        let start = number / 4 * (count / STARTS) + number % 2;
        let end = (start + span + number / 2 % 2) % count;
        [start.min(end), start.max(end)]
    };
    let mut tried = [2, 3, 5, 8].into_iter().flat_map(|share| (0..4 * STARTS).map(move |it| ends(count / share, it)));
    tried.find(|&ends| is_inside(|place| points[ring[place % count]], count, ends))
}

/// Whether the segment between two corners runs inside a polygon, and touches no other corner or edge.
///
/// O'Rourke 1998, "Computational Geometry in C", section 1.6.
fn is_inside(point: impl Fn(usize) -> DVec2, count: usize, [first, last]: [usize; 2]) -> bool {
    let side = |from: DVec2, to: DVec2, point: DVec2| (to - from).perp_dot(point - from);
    let leads_inside = |place: usize, target: DVec2| {
        let (before, own, after) = (point(place + count - 1), point(place), point(place + 1));
        let sides = [side(before, own, target) > 0.0, side(own, after, target) > 0.0];
        if side(before, own, after) >= 0.0 { sides[0] && sides[1] } else { sides[0] || sides[1] }
    };
    let (a, b) = (point(first), point(last));
    let meets_edge = |place: usize| {
        let (c, d) = (point(place), point(place + 1));
        side(a, b, c) * side(a, b, d) <= 0.0 && side(c, d, a) * side(c, d, b) <= 0.0
    };
    let mut other_edges = (first + 1..last - 1).chain(last + 1..first + count - 1);
    leads_inside(first, b) && leads_inside(last, a) && !other_edges.any(meets_edge)
}
