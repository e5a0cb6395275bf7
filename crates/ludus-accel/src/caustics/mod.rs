//! The seeds from which `caustic_search.wgsl` looks for the light of small lights through glass and off mirrors.
//!
//! They come from photons, which only say where to look. No photon's light reaches the picture, so they need not be exact.

mod casters;
mod photons;
mod seeds;
mod shooting;

pub use seeds::pack_seeds;
pub use shooting::trace_photons;
