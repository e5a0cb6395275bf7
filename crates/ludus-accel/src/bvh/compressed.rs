//! A node in 64 bytes, for a GPU. Its children's boxes are rounded outwards to a grid, so that a plane takes one byte.
//!
//! Ylitie, Karras and Laine 2017, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", section 3.2.
//! Our grids also start at a multiple of their cells' size, so each plane is exactly a float. `nodes.wgsl` reads them.

use crate::bvh::Node;
use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use rayon::prelude::*;

/// A plane lies at least this share of a cell outside the true one. That covers the rounding here and in the slab test.
const SLACK: f32 = 1.0 / 1024.0;

/// The grid along one axis, and each child's least and greatest plane in it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Axis {
    origin: f32,
    /// A power of two.
    cell: f32,
    least: [u8; 4],
    greatest: [u8; 4],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CompressedNode {
    axes: [Axis; 3],
    links: [u32; 4],
}

impl Axis {
    /// An unused child's box is inside out, and stays so.
    fn new(least: Vec4, greatest: Vec4) -> Self {
        let (start, end) = (least.min_element(), greatest.max_element());
        // Rounding outwards takes up to three more cells. A cell is never so fine that some of its planes are no floats.
        let finest = ((end - start) / 252.0).max(start.abs().max(end.abs()) * f32::EPSILON).max(1e-18);
        let cell = f32::from_bits(finest.to_bits().next_multiple_of(1 << 23));
        let first = (start / cell).floor() - 1.0;
        let in_cells = |planes: Vec4| planes / cell - first;
        Self {
            origin: first * cell,
            cell,
            least: (in_cells(least) - SLACK).floor().to_array().map(|it| it as u8),
            greatest: (in_cells(greatest) + SLACK).ceil().to_array().map(|it| it as u8),
        }
    }
}

pub fn compressed(nodes: &[Node]) -> Vec<CompressedNode> {
    let compress = |Node { planes, links }: &Node| CompressedNode {
        axes: [0, 2, 4].map(|least| Axis::new(planes[least], planes[least + 1])),
        links: *links,
    };
    nodes.par_iter().with_min_len(1024).map(compress).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludus_math::random::Stream;

    #[test]
    fn planes_are_floats_just_outside_the_true_ones() {
        let mut stream = Stream::new(7);
        for _ in 0..20_000 {
            let mut scaled = || (2.0 * stream.float() - 1.0) * 10f32.powf(24.0 * stream.float() - 12.0);
            let (middle, size) = (scaled(), scaled());
            let [a, b] = [(); 2].map(|_| middle + size * Vec4::from_array([(); 4].map(|_| stream.float())));
            let (least, greatest) = (a.min(b), a.max(b));
            let axis = Axis::new(least, greatest);
            let cell = f64::from(axis.cell);
            for (bytes, planes, outwards) in [(axis.least, least, -1.0), (axis.greatest, greatest, 1.0)] {
                for (byte, plane) in bytes.into_iter().zip(planes.to_array()) {
                    let rounded = f64::from(axis.origin) + f64::from(byte) * cell;
                    assert_eq!(f64::from(rounded as f32), rounded);
                    let gap = outwards * (rounded - f64::from(plane)) / cell;
                    assert!((0.0009..1.002).contains(&gap), "{plane} is {gap} cells from {rounded}");
                }
            }
        }
    }
}
