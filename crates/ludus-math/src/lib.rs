//! Frames, addressed random numbers, warps and colour.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

pub mod chi_square;
pub mod color;
pub mod distribution;
pub mod frame;
pub mod random;
pub mod sphere_map;
pub mod sum;
pub mod warp;

/// The largest relative error of one rounded `f32` operation.
pub const UNIT_ROUNDOFF: f32 = f32::EPSILON / 2.0;
