//! The Light Transformer: a network that embeds a scene's light transport in points, and reads irradiance from those.
//!
//! Xu et al. 2026, "A Generalizable Light Transport 3D Embedding for Global Illumination", section 3. Start reading at
//! [`embed`]. The template `light-transformer` decodes what that returns. `python/network.py` is the oracle of both.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

pub mod admission;
pub mod decoder;
pub mod description;
pub mod encoder;
pub mod levels;
pub mod model;
pub mod packet;
pub mod point_search;
pub mod surface_points;
pub mod workload;

use admission::ModelScene;
use ludus_accel::RayScene;
use ludus_core::Result;
use ludus_gpu::Gpu;
use model::Model;
use workload::Workload;

/// Submits the work that encodes a scene, and returns the buffer that will hold its [`packet`]. Never blocks on the GPU.
pub fn embed(gpu: &Gpu, model: &Model, scene: &RayScene) -> Result<wgpu::Buffer> {
    let ModelScene { points, space } = ModelScene::new(&model.description, scene)?;
    let mut workload = Workload::new(gpu, model.description.gpu_bytes)?;
    let (anchors, latents) = encoder::encode(&mut workload, model, &points)?;
    packet::pack(workload, model, space, &anchors, &latents)
}
