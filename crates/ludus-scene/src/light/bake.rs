//! Light that was traced ahead of time, and the record of what it depends on.
//!
//! A chart needs no texture coordinates. Each triangle is cut into `n` by `n` smaller ones, and holds a value for each
//! side at every corner of that lattice.

use glam::{Vec2, Vec3};

/// The light on one instance.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// The digest of the instance's mesh, transform, materials and textures.
    pub digest: u128,
    /// For each triangle, the steps along an edge of its lattice. At least one.
    pub divisions: Vec<u8>,
    /// The radiance that a white matte surface would have, on the side from which the corners run counter-clockwise
    /// and on the other. Triangles follow each other, each in the order of [`lattice_index`].
    pub points: Vec<[Vec3; 2]>,
}

/// Everything but the direct light of analytic lights, for every instance of a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Bake {
    pub charts: Vec<Chart>,
    pub lights_digest: u128,
    pub environment_digest: u128,
}

pub fn lattice_size(divisions: u8) -> usize {
    (usize::from(divisions) + 1) * (usize::from(divisions) + 2) / 2
}

/// The index of the lattice point that lies `u` steps towards the second corner and `v` towards the third. It must
/// match `lattice_index` in `baked.wgsl`.
pub fn lattice_index(divisions: u8, [u, v]: [u32; 2]) -> usize {
    (v * (2 * u32::from(divisions) + 3 - v) / 2 + u) as usize
}

/// The three lattice points around a point of the triangle, with their weights.
pub fn lattice_corners(divisions: u8, barycentric: Vec2) -> [([u32; 2], f32); 3] {
    let last = u32::from(divisions) - 1;
    let point = barycentric * f32::from(divisions);
    let v = (point.y as u32).min(last);
    let u = (point.x as u32).min(last - v);
    let Vec2 { x, y } = point - Vec2::new(u as f32, v as f32);
    if x + y > 1.0 && u + v < last {
        return [([u + 1, v + 1], x + y - 1.0), ([u + 1, v], 1.0 - y), ([u, v + 1], 1.0 - x)];
    }
    [([u, v], (1.0 - x - y).max(0.0)), ([u + 1, v], x), ([u, v + 1], y)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludus_math::random::Stream;
    use ludus_math::warp::sample_uniform_triangle;

    #[test]
    fn lattice_weights_reproduce_their_point() {
        let mut stream = Stream::new(3);
        for divisions in [1, 2, 7, 255] {
            let inner = Vec::from_iter((0..200).map(|_| sample_uniform_triangle(stream.pair())));
            for point in inner.into_iter().chain([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::splat(0.5)]) {
                let corners = lattice_corners(divisions, point);
                let mean: Vec2 = corners.iter().map(|&([u, v], weight)| weight * Vec2::new(u as f32, v as f32)).sum();
                assert!((mean / f32::from(divisions)).abs_diff_eq(point, 1e-4));
                assert!(corners.iter().all(|&(at, _)| lattice_index(divisions, at) < lattice_size(divisions)));
            }
        }
    }
}
