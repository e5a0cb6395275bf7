//! What the raster renderer keeps on a GPU, whatever the scene: buffers, textures, budgets and timers.

pub mod context;
pub mod memory;
pub mod resources;
pub mod timers;
pub mod uploads;
