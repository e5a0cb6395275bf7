//! Joins coplanar triangles into convex polygons. Light adds up over any partition, so this changes only the cost.

use glam::{DVec3, I64Vec3};
use std::collections::HashMap;

/// About a quarter of a degree.
const MIN_COSINE: f64 = 1.0 - 1e-5;
/// The tolerance for the sine of a turn, and for areas and distances relative to the region's own.
const TOLERANCE: f64 = 1e-4;

type Edge = [I64Vec3; 2];

/// Twice the area, along the normal.
pub fn area_vector(corners: &[DVec3]) -> DVec3 {
    corners.windows(2).skip(1).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum()
}

/// Polygons that cover exactly the triangles, which must have an area. A region that is not a convex polygon without
/// holes stays as triangles.
pub fn merge(triangles: &[[DVec3; 3]]) -> Vec<Vec<DVec3>> {
    let corners = || triangles.as_flattened().iter().copied();
    let Some((min, max)) = corners().reduce(DVec3::min).zip(corners().reduce(DVec3::max)) else { return Vec::new() };
    let weld = |point: DVec3| ((point - triangles[0][0]) / (1e-6 * min.distance(max))).round().as_i64vec3();
    let edges = |index: usize| [0, 1, 2].map(|k| [k, (k + 1) % 3].map(|k| weld(triangles[index][k])));
    // An edge that two triangles both run in the same direction belongs to neither.
    let mut owners: HashMap<Edge, Option<usize>> = HashMap::new();
    for (index, edge) in (0..triangles.len()).flat_map(|index| edges(index).map(|edge| (index, edge))) {
        owners.entry(edge).and_modify(|owner| *owner = None).or_insert(Some(index));
    }
    let across = |[start, end]: Edge| owners[&[start, end]].and(*owners.get(&[end, start])?);
    let (mut seeds, mut polygons) = (vec![usize::MAX; triangles.len()], Vec::new());
    for seed in 0..triangles.len() {
        if seeds[seed] != usize::MAX {
            continue;
        }
        seeds[seed] = seed;
        let normal = area_vector(&triangles[seed]).normalize();
        let (mut region, mut border, mut visited) = (vec![seed], Vec::new(), 0);
        while let Some(&index) = region.get(visited) {
            for (edge, start) in edges(index).into_iter().zip(triangles[index]) {
                match across(edge) {
                    Some(other) if seeds[other] == seed => {}
                    Some(other)
                        if seeds[other] == usize::MAX
                            && area_vector(&triangles[other]).normalize().dot(normal) > MIN_COSINE =>
                    {
                        seeds[other] = seed;
                        region.push(other);
                    }
                    _ => border.push((edge, start)),
                }
            }
            visited += 1;
        }
        let members = Vec::from_iter(region.iter().map(|&index| triangles[index]));
        match outline(&border).filter(|outline| members.len() > 1 && covers(outline, &members)) {
            Some(outline) => polygons.push(outline),
            None => polygons.extend(members.iter().map(|corners| corners.to_vec())),
        }
    }
    polygons
}

/// The corners of a border that forms a single loop, leaving out vertices where it runs straight on.
fn outline(border: &[(Edge, DVec3)]) -> Option<Vec<DVec3>> {
    let next: HashMap<_, _> = border.iter().map(|&([start, end], point)| (start, (end, point))).collect();
    let (first, mut points) = (border.first()?.0[0], Vec::new());
    let mut at = first;
    while points.is_empty() || (at != first && points.len() < border.len()) {
        let &(end, point) = next.get(&at)?;
        points.push(point);
        at = end;
    }
    (at == first && points.len() == border.len()).then_some(())?;
    Some(turns(&points).filter(|(_, turn)| turn.length() > TOLERANCE).map(|(point, _)| point).collect())
}

/// Each corner, with the cross product of the unit edges that meet there.
fn turns(points: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    (0..points.len()).map(|k| {
        let [before, at, after] = [k, k + 1, k + 2].map(|k| points[k % points.len()]);
        (at, (at - before).normalize_or_zero().cross((after - at).normalize_or_zero()))
    })
}

/// Whether an outline is convex, and as flat and as large as its triangles.
fn covers(outline: &[DVec3], triangles: &[[DVec3; 3]]) -> bool {
    let (whole, parts) =
        (area_vector(outline), triangles.iter().map(|corners| area_vector(corners).length()).sum::<f64>());
    let (normal, slack) = (whole.normalize_or_zero(), TOLERANCE * parts.sqrt());
    (whole.length() - parts).abs() <= TOLERANCE * parts
        && turns(outline).all(|(_, turn)| turn.dot(normal) > 0.0)
        && triangles.as_flattened().iter().all(|corner| (corner - outline[0]).dot(normal).abs() <= slack)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(keeps: impl Fn(u8, u8) -> bool, height: impl Fn(f64) -> f64) -> Vec<[DVec3; 3]> {
        let point = |x: u8, y: u8| DVec3::new(x.into(), y.into(), height(x.into()));
        let cells = (0..16).flat_map(|x| (0..16).map(move |y| (x, y))).filter(|&(x, y)| keeps(x, y));
        let halves = |(x, y)| {
            [[point(x, y), point(x + 1, y), point(x + 1, y + 1)], [point(x, y), point(x + 1, y + 1), point(x, y + 1)]]
        };
        cells.flat_map(halves).collect()
    }

    #[test]
    fn only_flat_convex_regions_merge_and_area_is_kept() {
        let twice = [grid(|_, _| true, |_| 0.0), grid(|_, _| true, |_| 0.0)].concat();
        for (triangles, count) in [
            (grid(|_, _| true, |_| 0.0), 1),
            (grid(|_, _| true, |x| (x - 8.0).abs()), 2),
            (grid(|x, y| (x, y) != (5, 5), |_| 0.0), 510),
            (grid(|x, y| x < 8 || y < 8, |_| 0.0), 384),
            (twice, 1024),
        ] {
            let polygons = merge(&triangles);
            let before: f64 = triangles.iter().map(|corners| area_vector(corners).length()).sum();
            let after: f64 = polygons.iter().map(|corners| area_vector(corners).length()).sum();
            assert!((before - after).abs() < 1e-9 && polygons.iter().all(|corners| corners.len() <= 4));
            assert_eq!(polygons.len(), count);
        }
    }
}
