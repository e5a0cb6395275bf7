//! Meshes of simple shapes. Curved ones turn about the Z axis, and carry their exact normals.

use crate::MeshData;
use glam::{DVec2, DVec3, Vec2, Vec3};
use std::f64::consts::TAU;

/// A parallelogram that faces along `edge_u` cross `edge_v`.
pub fn quad(corner: Vec3, edge_u: Vec3, edge_v: Vec3) -> MeshData {
    MeshData {
        positions: vec![corner, corner + edge_u, corner + edge_u + edge_v, corner + edge_v],
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        uvs: vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y],
        ..MeshData::default()
    }
}

/// An axis-aligned box that faces outwards.
pub fn cuboid(min: Vec3, max: Vec3) -> MeshData {
    let mut mesh = MeshData::default();
    let edges = Vec3::AXES.map(|axis| axis * (max - min));
    for axis in 0..3 {
        let (u, v) = (edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
        mesh.append(&quad(min, v, u), 0);
        mesh.append(&quad(min + edges[axis], u, v), 0);
    }
    // Sums of edges round, and a box must not leak at its seams.
    let center = min.midpoint(max);
    mesh.positions.iter_mut().for_each(|position| *position = Vec3::select(position.cmpgt(center), max, min));
    mesh
}

/// How much of a revolution a curved shape covers, and how finely.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub radians: f64,
    /// The number of segments that a whole revolution would have.
    pub segments: u32,
}

impl Sweep {
    pub fn full(segments: u32) -> Self {
        Self { radians: TAU, segments }
    }

    fn steps(&self, radians: f64) -> u32 {
        ((radians.abs() / TAU * f64::from(self.segments)).round() as u32).max(1)
    }
}

/// The part of a sphere between two heights.
pub fn sphere(radius: f64, [z_min, z_max]: [f64; 2], sweep: Sweep) -> MeshData {
    let [from, to] = [z_min, z_max].map(|z| (z / radius).clamp(-1.0, 1.0).asin());
    revolve(sweep, sweep.steps(to - from), |v| {
        let (sin, cos) = (from + v * (to - from)).sin_cos();
        let normal = DVec2::new(if sin.abs() == 1.0 { 0.0 } else { cos }, sin);
        (radius * normal, normal)
    })
}

/// A disk or ring at a height, facing +Z.
pub fn disk(radius: f64, inner_radius: f64, height: f64, sweep: Sweep) -> MeshData {
    // Rings keep the polar texture coordinates from bending near the centre.
    revolve(sweep, 4, |v| (DVec2::new(radius * (1.0 - v) + inner_radius * v, height), DVec2::Y))
}

/// A tube without caps.
pub fn cylinder(radius: f64, [z_min, z_max]: [f64; 2], sweep: Sweep) -> MeshData {
    revolve(sweep, 1, |v| (DVec2::new(radius, z_min * (1.0 - v) + z_max * v), DVec2::X))
}

/// Turns a profile about Z. `profile(v)` gives a point and its normal, each as a radius and a height.
fn revolve(sweep: Sweep, rows: u32, profile: impl Fn(f64) -> (DVec2, DVec2)) -> MeshData {
    let columns = sweep.steps(sweep.radians);
    let mut mesh = MeshData::default();
    for row in 0..=rows {
        let v = f64::from(row) / f64::from(rows);
        let (point, normal) = profile(v);
        for column in 0..=columns {
            let u = f64::from(column) / f64::from(columns);
            // The remainder makes a full turn end exactly where it began.
            let outward = DVec2::from_angle(u * sweep.radians % TAU);
            let lift = |planar: DVec2| DVec3::from((planar.x * outward, planar.y)).as_vec3();
            mesh.positions.push(lift(point));
            mesh.normals.push(lift(normal));
            mesh.uvs.push(Vec2::new(u as f32, v as f32));
        }
    }
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let (low, high) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
        for corners in [[low, low + 1, high + 1], [low, high + 1, high]] {
            let [a, b, c] = corners.map(|index| mesh.positions[index as usize]);
            if a != b && b != c {
                mesh.triangles.push(corners);
            }
        }
    }
    mesh
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Mesh;
    use std::f32::consts::PI;

    #[test]
    fn shapes_have_their_true_area_and_face_along_their_normals() {
        let sweep = Sweep::full(128);
        for (data, area) in [
            (sphere(2.0, [-2.0, 2.0], sweep), 16.0 * PI),
            (sphere(1.0, [0.0, 0.5], Sweep { radians: TAU / 4.0, ..sweep }), PI / 4.0),
            (disk(2.0, 1.0, 3.0, sweep), 3.0 * PI),
            (disk(1.0, 0.0, 0.0, sweep), PI),
            (cylinder(1.0, [-1.0, 2.0], sweep), 6.0 * PI),
        ] {
            let mesh = Mesh::new(data).unwrap();
            assert_eq!(mesh.zero_area_count(), 0);
            let mut total = 0.0;
            for (primitive, indices) in (0..).zip(&mesh.data().triangles) {
                let [a, b, c] = mesh.corners(primitive);
                let cross = (b - a).cross(c - a);
                assert!(cross.normalize().dot(mesh.data().normals[indices[0] as usize]) > 0.99);
                total += 0.5 * cross.length();
            }
            assert!((total / area - 1.0).abs() < 1e-3, "{total} against {area}");
        }
    }
}
