//! The GPU path tracer. Transport, shading and accumulation all stay on the device.
//!
//! It traverses the same BVH and runs the same shaders as the CPU tracer, and its kernel is specialised to the features
//! that the scene uses.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod constant_fields;
mod contest;
mod film;
mod graph_scene;
mod kernel;
mod live_denoiser;
mod native;
mod picture;
mod probe;
mod queries;
mod records;
mod scene;
mod scene_source;
mod shader_bvh;
mod sight;
mod spread;
mod storage;
mod texel_pool;
mod tracer;
mod triangle_tables;

pub use film::PendingImage;
pub use graph_scene::{GraphScene, Needs, SceneTables};
pub use kernel::Kernel;
pub use live_denoiser::LiveDenoiser;
pub use picture::Picture;
pub use probe::GpuProbe;
pub use queries::GpuQueries;
pub use scene::{GpuScene, Memory, check_traversal};
pub use sight::GpuSight;
pub use tracer::GpuTracer;
