//! The mathematics that the host needs: frames, random numbers, distributions, colour, exposure, diffraction and the
//! chi-square test. That of shading is in the WGSL library.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

pub mod chi_square;
pub mod color;
pub mod cone;
pub mod diffraction;
pub mod distribution;
pub mod exposure;
pub mod frame;
pub mod ltc;
pub mod random;
pub mod sphere_map;
pub mod sum;
pub mod warp;
