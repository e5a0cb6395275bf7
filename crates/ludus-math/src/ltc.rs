//! The table of linearly transformed cosines that stand for the GGX lobe. `ltc.wgsl` reads it, and `cargo xtask ltc`
//! fits it.
//!
//! Heitz, Dupuy, Hill and Neubelt 2016, "Real-Time Polygonal-Light Shading with Linearly Transformed Cosines".

use std::sync::LazyLock;

pub const TABLE_BYTES: &[u8] = include_bytes!("../tables/ltc.bin");
const SIDE: usize = 64;

/// By view and then by roughness: the corners of the matrix, and the two terms of the albedo.
pub static TABLE: LazyLock<Vec<[f32; 6]>> = LazyLock::new(|| {
    let value = |index: usize| half::f16::from_le_bytes(TABLE_BYTES.as_chunks().0[index]).to_f32();
    let entry = |place: usize| std::array::from_fn(|k| value(4 * (place + k / 4 * SIDE * SIDE) + k % 4));
    (0..SIDE * SIDE).map(entry).collect()
});
