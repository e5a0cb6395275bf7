//! What the raster renderer keeps on a GPU, whatever the scene: buffers, textures, budgets and timers.

pub mod cache;
pub mod cutting;
pub mod formats;
pub mod handle;
pub mod layouts;
pub mod memory;
pub mod render_pass;
pub mod resources;
pub mod timers;
pub mod uploads;

pub use handle::Device;
