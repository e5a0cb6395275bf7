//! Convex polygons around a receiver at the origin, whose normal is +Z. Twin of `polygon.wgsl`.

use glam::Vec3;
use std::f32::consts::PI;

/// A quadrilateral, and the corner that clipping may add.
pub const POLYGON_CAPACITY: usize = 5;

#[derive(Clone, Copy, Debug, Default)]
pub struct Polygon {
    pub corners: [Vec3; POLYGON_CAPACITY],
    pub count: usize,
}

impl Polygon {
    /// Each corner with the next.
    pub fn edges(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        (0..self.count).map(|place| (self.corners[place], self.corners[(place + 1) % self.count]))
    }

    fn push(&mut self, corner: Vec3) {
        if self.count < POLYGON_CAPACITY {
            self.corners[self.count] = corner;
            self.count += 1;
        }
    }
}

impl FromIterator<Vec3> for Polygon {
    fn from_iter<T: IntoIterator<Item = Vec3>>(corners: T) -> Self {
        let mut polygon = Self::default();
        corners.into_iter().for_each(|corner| polygon.push(corner));
        polygon
    }
}

/// The part above the horizon.
///
/// Sutherland and Hodgman 1974, "Reentrant Polygon Clipping".
pub fn clip_polygon(polygon: &Polygon) -> Polygon {
    let mut clipped = Polygon::default();
    for (from, to) in polygon.edges() {
        if from.z > 0.0 {
            clipped.push(from);
        }
        if (from.z > 0.0) != (to.z > 0.0) {
            clipped.push(((from * to.z - to * from.z) / (to.z - from.z)).with_z(0.0));
        }
    }
    clipped
}

/// The normal of the plane through the origin and an edge. The difference keeps its digits where the edge is short.
pub fn edge_cross(from: Vec3, to: Vec3) -> Vec3 {
    from.cross(to - from)
}

/// About the projected solid angle of a triangle, with no clipping. It is above zero wherever the true one is.
///
/// Hill and Heitz 2016, "Real-Time Area Lighting: a Journey from Research to Production": their fit of an edge's
/// integral, and a sphere of the same vector irradiance. We add a share for a sphere that sinks below the horizon.
pub fn approximate_projected_solid_angle(corners: [Vec3; 3]) -> f32 {
    let scales = corners.map(|corner| corner.length_squared().max(1e-30).sqrt().recip());
    let term = |(from, to): (usize, usize)| {
        let scale = scales[from] * scales[to];
        let cosine = corners[from].dot(corners[to]) * scale;
        let x = cosine.abs();
        let acute = (0.854_398_5 + (0.496_515_5 + 0.014_520_6 * x) * x) / (3.417_594 + (4.161_672_4 + x) * x);
        let factor = if cosine > 0.0 { acute } else { 0.5 / (1.0 - x * x).max(1e-7).sqrt() - acute };
        edge_cross(corners[from], corners[to]) * (scale * factor)
    };
    let vector: Vec3 = [(0, 1), (1, 2), (2, 0)].map(term).into_iter().sum();
    let height = vector.z * corners[0].dot((corners[1] - corners[0]).cross(corners[2] - corners[0])).signum();
    let highest = (0..3).map(|place| corners[place].z * scales[place]).fold(0.0, f32::max);
    let size = vector.length();
    if highest > 0.0 { PI * ((size * size + height) / (size + 1.0)).max(0.05 * size * highest) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::projected::project_polygon;
    use crate::random::Stream;
    use crate::warp::sample_uniform_sphere;

    #[test]
    fn clipping_keeps_what_is_above_the_horizon() {
        let clipped = |corners: &[[f32; 3]]| clip_polygon(&corners.iter().map(|&it| Vec3::from(it)).collect());
        let tip = clipped(&[[0.0, 1.0, 1.0], [2.0, 1.0, -1.0], [-4.0, 1.0, -3.0]]);
        assert_eq!(tip.corners[..tip.count], [[0.0, 1.0, 1.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]].map(Vec3::from));
        assert_eq!(clipped(&[[0.0, 1.0, 3.0], [1.0, 1.0, 1.0], [0.0, 1.0, -1.0], [-1.0, 1.0, 1.0]]).count, 5);
        assert_eq!(clipped(&[[0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, -1.0]]).count, 0);
    }

    #[test]
    fn the_approximation_is_positive_wherever_the_integral_is_and_close_above_the_horizon() {
        let mut stream = Stream::new(3);
        for _ in 0..20_000 {
            let (center, size) = (sample_uniform_sphere(stream.pair()), 10f32.powf(2.5 * stream.pair().x - 2.0));
            let corners = [(); 3].map(|()| center + size * sample_uniform_sphere(stream.pair()));
            let exact = project_polygon(&corners.into_iter().collect()).integral;
            let approximate = approximate_projected_solid_angle(corners);
            assert!(exact == 0.0 || approximate > 0.0, "{corners:?}");
            if exact > 1e-5 && size < 0.1 && center.z > 0.3 {
                assert!((approximate / exact - 1.0).abs() < 0.02, "{corners:?}: {approximate} for {exact}");
            }
        }
    }
}
