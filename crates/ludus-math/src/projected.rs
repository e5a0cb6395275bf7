//! Drawing directions towards a polygon in proportion to their cosine. Twin of `projected.wgsl`.
//!
//! Peters 2021, "BRDF Importance Sampling for Polygonal Lights", section 3. Seen from above, each edge is an arc of an
//! ellipse in the unit disk, and the wanted density is even between the arcs. The corners cut that into sectors.
//!
//! We depart in three ways. An ellipse is kept as its plane's unit normal, so an edge through the zenith divides by
//! nothing. The corners are walked as an inner and an outer chain, in place of sorting them. And the iteration keeps a
//! bracket and runs to a tolerance, in place of two steps.

use crate::polygon::{Polygon, clip_polygon, edge_cross};
use glam::{Vec2, Vec3};

const MAX_STEPS: u32 = 8;
/// Of a sector's area.
const TOLERANCE: f32 = 1e-4;

/// A clipped polygon that runs counter-clockwise when seen from above.
#[derive(Clone, Copy, Debug, Default)]
pub struct ProjectedPolygon {
    pub polygon: Polygon,
    /// The projected solid angle. The density of a direction is its Z over this.
    pub integral: f32,
}

/// The angle that an edge spans, and the unit normal of its plane.
fn arc(from: Vec3, to: Vec3) -> (f32, Vec3) {
    let across = edge_cross(from, to);
    (across.length().atan2(from.dot(to)), across / across.length().max(1e-30))
}

/// Lambert 1760, "Photometria", for the integral.
pub fn project_polygon(polygon: &Polygon) -> ProjectedPolygon {
    let mut polygon = clip_polygon(polygon);
    let signed: f32 = polygon.edges().map(|(from, to)| arc(from, to)).map(|(angle, plane)| 0.5 * angle * plane.z).sum();
    if signed < 0.0 {
        polygon.corners[..polygon.count].reverse();
    }
    ProjectedPolygon { polygon, integral: signed.abs() }
}

/// The part of the disk between two azimuths and two ellipses.
#[derive(Clone, Copy, Default)]
struct Sector {
    from: Vec2,
    to: Vec2,
    inner: Vec3,
    outer: Vec3,
}

/// The squares of an ellipse's radius and of its height at an azimuth, and how fast the radius shrinks there.
fn ellipse_at(plane: Vec3, azimuth: Vec2) -> Vec3 {
    let (along, across) = (plane.truncate().dot(azimuth), plane.truncate().dot(azimuth.perp()));
    Vec3::new(plane.z * plane.z, along * along, along * across) / (plane.z * plane.z + along * along).max(1e-30)
}

fn area_up_to(sector: &Sector, to: Vec2) -> f32 {
    let within = |plane: Vec3| {
        let (height, tilt) = (plane.z.abs(), plane.truncate());
        let cosine = height * height * sector.from.dot(to) + tilt.dot(sector.from) * tilt.dot(to);
        0.5 * height * (height * sector.from.perp_dot(to).abs()).atan2(cosine)
    };
    within(sector.outer) - within(sector.inner)
}

/// The azimuth up to which a sector has `share` of its `area`. Each step is exact for the ellipses' tangents.
fn azimuth_at(sector: &Sector, area: f32, share: f32) -> Vec2 {
    let radii = |azimuth| Vec2::from([sector.inner, sector.outer].map(|plane| ellipse_at(plane, azimuth).x.sqrt()));
    let (first, last) = (radii(sector.from), radii(sector.to));
    let widths = Vec2::new(first.y - first.x, last.y - last.x).max(Vec2::splat(1e-9));
    let reached = (widths * widths).dot(Vec2::new(1.0 - share, share)).sqrt();
    let guess = share * widths.element_sum() / (widths.x + reached);
    let mut next = (sector.from * first.element_sum()).lerp(sector.to * last.element_sum(), guess);
    let (mut low, mut high, mut azimuth) = (sector.from, sector.to, sector.from);
    for _ in 0..MAX_STEPS {
        let is_bracketed = low.perp_dot(next) >= 0.0 && next.perp_dot(high) >= 0.0 && next.length_squared() > 1e-30;
        azimuth = if is_bracketed { next } else { low + high - (high - low).perp() }.normalize();
        let missing = share * area - area_up_to(sector, azimuth);
        if missing.abs() <= TOLERANCE * area {
            break;
        }
        (low, high) = if missing > 0.0 { (azimuth, high) } else { (low, azimuth) };
        let (inner, outer) = (ellipse_at(sector.inner, azimuth), ellipse_at(sector.outer, azimuth));
        let square = outer.x * inner.z - inner.x * outer.z - 2.0 * missing * outer.z * inner.z;
        let linear = outer.x - inner.x - 2.0 * missing * (outer.z + inner.z);
        let root = (linear * linear + 8.0 * square * missing).max(0.0).sqrt();
        next = (linear + root) * azimuth + 4.0 * missing * azimuth.perp();
    }
    azimuth
}

/// For a polygon around the zenith, where a sector's area grows evenly along its edge.
fn sample_central(polygon: &Polygon, mut remaining: f32, u_radius: f32) -> Vec3 {
    let mut on_edge = Vec3::Z;
    for (from, to) in polygon.edges() {
        let (angle, plane) = arc(from, to);
        if angle * plane.z > 0.0 && remaining >= 0.0 {
            let (sin, cos) = (2.0 * remaining / plane.z).min(angle).sin_cos();
            on_edge = cos * from.normalize() + sin * plane.cross(from.normalize());
        }
        remaining -= 0.5 * angle * plane.z;
    }
    (u_radius.sqrt() * on_edge.truncate()).extend((1.0 - u_radius + u_radius * on_edge.z * on_edge.z).sqrt())
}

/// A unit direction. The polygon's integral must be above zero.
pub fn sample_projected_polygon(ProjectedPolygon { polygon, integral }: &ProjectedPolygon, u: Vec2) -> Vec3 {
    let (count, mut remaining) = (polygon.count, u.x * integral);
    let corner = |place: usize| polygon.corners[place % count];
    let plane = |place: usize| arc(corner(place), corner(place + 1)).1;
    let Some(start) = (count..2 * count).find(|&place| plane(place - 1).z < 0.0 && plane(place).z >= 0.0) else {
        return sample_central(polygon, remaining, u.y);
    };
    let azimuth_of = |place: usize| corner(place).truncate().normalize_or(Vec2::X);
    let (mut outer, mut inner, mut from) = (start, start, azimuth_of(start));
    let (mut chosen, mut chosen_area, mut share) = (Sector::default(), 0.0, 0.0);
    for _ in 1..count {
        let (outer_end, inner_end) = (azimuth_of(outer + 1), azimuth_of(inner - 1));
        let is_outer_next = outer_end.perp_dot(inner_end) >= 0.0;
        let to = if is_outer_next { outer_end } else { inner_end };
        let sector = Sector { from, to, inner: plane(inner - 1), outer: plane(outer) };
        let area = area_up_to(&sector, to).max(0.0);
        if area > 0.0 && remaining >= 0.0 {
            (chosen, chosen_area, share) = (sector, area, (remaining / area).min(1.0));
        }
        (outer, inner) = if is_outer_next { (outer + 1, inner) } else { (outer, inner - 1) };
        (from, remaining) = (to, remaining - area);
    }
    if chosen_area == 0.0 {
        return corner(start).normalize();
    }
    let azimuth = azimuth_at(&chosen, chosen_area, share);
    let squares = ellipse_at(chosen.inner, azimuth).lerp(ellipse_at(chosen.outer, azimuth), u.y);
    (squares.x.sqrt() * azimuth).extend(squares.y.sqrt()).normalize_or(Vec3::Z)
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::chi_square::test_directions;
    use crate::random::Stream;
    use crate::warp::sample_uniform_sphere;
    use std::f32::consts::PI;

    /// The sine of the angle by which a direction lies within a polygon's nearest edge.
    pub fn depth_within(polygon: &Polygon, direction: Vec3) -> f32 {
        let center: Vec3 = polygon.corners.iter().take(polygon.count).sum();
        let planes = polygon.edges().map(|(from, to)| arc(from, to).1);
        planes.map(|plane| plane.dot(direction) * plane.dot(center).signum()).fold(1.0, f32::min)
    }

    fn polygon(corners: &[[f32; 3]]) -> Polygon {
        corners.iter().map(|&corner| Vec3::from(corner)).collect()
    }

    #[test]
    fn integrals_match_closed_forms() {
        let octant = project_polygon(&Vec3::AXES.into_iter().collect()).integral;
        assert!((octant - PI / 4.0).abs() < 1e-6);
        let square = polygon(&[[1.0, 1.0, 1.0], [1.0, -1.0, 1.0], [-1.0, -1.0, 1.0], [-1.0, 1.0, 1.0]]);
        assert!((project_polygon(&square).integral - 8f32.sqrt() * 0.5f32.sqrt().atan()).abs() < 1e-6);
        // Half a square millimeter, five meters away, with both cosines at 0.8.
        let speck = polygon(&[[3.0, 0.0, 4.0], [3.0 + 1.0 / 1024.0, 0.0, 4.0], [3.0, 1.0 / 1024.0, 4.0]]);
        assert!((project_polygon(&speck).integral * 1024.0 * 1024.0 / (0.5 * 0.64 / 25.0) - 1.0).abs() < 2e-3);
    }

    #[test]
    fn directions_follow_the_cosine_within_the_polygon() {
        for (name, shape) in [
            ("around the zenith", polygon(&[[2.0, 0.1, 1.0], [-1.0, 1.0, 0.5], [-0.5, -2.0, 2.0]])),
            ("beside it", polygon(&[[2.0, 0.1, 1.0], [0.4, -1.0, 1.5], [0.5, 2.0, 0.7]])),
            ("an edge near it", polygon(&[[0.003, 1.0, 1.0], [0.003, -1.3, 1.0], [1.5, 0.3, 1.0]])),
            ("an edge through it", polygon(&[[0.0, 1.0, 1.0], [0.0, -1.3, 1.0], [1.5, 0.3, 1.0]])),
            ("a corner at it", polygon(&[[0.0, 0.0, 1.0], [1.0, -1.3, 1.0], [1.5, 0.9, 1.0]])),
            ("clipped", polygon(&[[1.0, 0.0, 2.0], [1.0, 1.5, 0.5], [1.0, 0.2, -1.0], [1.0, -1.0, 0.4]])),
            ("upright edges", polygon(&[[1.0, -1.0, 2.0], [1.0, 1.5, 2.0], [1.0, 1.5, -1.0], [1.0, -1.0, -1.0]])),
        ] {
            let projected = project_polygon(&shape);
            let pdf = |w: Vec3| if depth_within(&shape, w) > 0.0 { w.z.max(0.0) / projected.integral } else { 0.0 };
            let verdict = test_directions(|stream| Some(sample_projected_polygon(&projected, stream.pair())), pdf);
            assert!(verdict.lenient_deviate < 4.0, "{name}: {verdict:?}");
        }
    }

    #[test]
    fn a_sample_lies_within_its_triangle_and_has_its_share_before_it() {
        let mut stream = Stream::new(7);
        for _ in 0..50_000 {
            let (center, size) = (sample_uniform_sphere(stream.pair()), 10f32.powf(3.0 * stream.pair().x - 2.0));
            let shape: Polygon = (0..3).map(|_| center + size * sample_uniform_sphere(stream.pair())).collect();
            let (projected, u) = (project_polygon(&shape), stream.pair());
            if projected.integral < 1e-5 {
                continue;
            }
            let direction = sample_projected_polygon(&projected, u);
            assert!(direction.is_normalized() && depth_within(&shape, direction) > -1e-4, "{shape:?} {u}");
            if depth_within(&shape, Vec3::Z) < 0.0 {
                // Cut the triangle at the sample's azimuth, by turning that plane into the horizon and back.
                let turn = glam::Mat3::from_cols(
                    Vec3::Z,
                    direction.with_z(0.0).normalize(),
                    direction.cross(Vec3::Z).normalize(),
                );
                let before = clip_polygon(&shape.corners[..3].iter().map(|&it| turn.transpose() * it).collect());
                let before = project_polygon(&before.corners[..before.count].iter().map(|&it| turn * it).collect());
                assert!((before.integral / projected.integral - u.x).abs() < 2e-3, "{shape:?} {u}");
            }
        }
    }
}
