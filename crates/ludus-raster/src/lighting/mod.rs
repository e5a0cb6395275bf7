//! The tables and images that surfaces are lit from.

pub mod baked;
pub mod emitters;
pub mod lights;
pub mod sky;
