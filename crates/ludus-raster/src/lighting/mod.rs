//! The tables and images that surfaces are lit from.

pub mod baked;
pub mod caster;
pub mod emitters;
pub mod lights;
pub mod sky;
