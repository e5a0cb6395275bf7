//! The WGSL that is written around an author's shaders, and the scene shader API.

mod hooks;
pub(crate) mod imports;
pub mod interface;
pub mod overrun;
pub(crate) mod part_pointers;
pub(crate) mod ray_wrapper;
pub mod sampler;
pub mod scene_api;
pub(crate) mod tone_map;
pub mod unit;
pub mod wrapper;
