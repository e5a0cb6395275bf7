//! The path tracer on the CPU, and the film and the schedule that the GPU's shares.
//!
//! All shading is the WGSL library's, compiled by `ludus-shading`. [`CpuTracer`] renders an image with a wavefront of
//! paths on every SIMD lane. [`single_path`] traces one path at a time, for AOVs, logs and bakes.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

pub mod appearance;
pub mod baker;
mod convergence;
pub mod coverage;
pub mod custom;
pub mod film;
mod film_planes;
pub mod first_hit;
pub mod glimpse;
pub mod guiding;
pub mod optical;
pub mod path_log;
pub mod probe;
pub mod regions;
pub mod schedule;
mod shading_order;
pub mod sight;
pub mod single_path;
mod tracer;
mod wavefront;

pub use film_planes::{Film, FilmShape, Zeros};
pub use tracer::{CpuTracer, film_bytes};
