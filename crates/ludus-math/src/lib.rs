//! Frames, addressed random numbers, warps, colour, polygon integrals and samplers, the weights of reused samples,
//! and wave optics.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

pub mod bessel;
pub mod chi_square;
pub mod color;
pub mod cone;
pub mod diffraction;
pub mod distribution;
pub mod exposure;
pub mod frame;
pub mod ltc;
pub mod metropolis;
pub mod normal;
pub mod polarization;
pub mod polygon;
pub mod projected;
pub mod random;
pub mod reservoir;
pub mod reuse;
pub mod spectrum;
pub mod sphere_map;
pub mod sum;
pub mod warp;

/// The largest relative error of one rounded `f32` operation.
pub const UNIT_ROUNDOFF: f32 = f32::EPSILON / 2.0;
