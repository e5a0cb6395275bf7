//! A path tracer and a raster renderer, for any GPU or none.
//!
//! ```
//! # fn main() -> ludus::Result<()> {
//! # let folder = tempfile::tempdir().unwrap();
//! # let output = folder.path().join("cornell.png");
//! let mut import = ludus::load("builtin:cornell-box")?;
//! (import.settings.width, import.settings.height, import.settings.samples) = (64, 64, 16);
//! let renderer = ludus::Renderer::new(ludus::Device::Auto)?;
//! renderer.render(&import.scene, &import.settings)?.save(output)?;
//! # Ok(()) }
//! ```
//!
//! [`load`] reads a [`Scene`] from a file, and a [`SceneBuilder`] makes or edits one in code. A [`Renderer`] turns a
//! scene and its [`Settings`] into an [`Image`], either at once or step by step through a [`Render`]. An engine that
//! has a wgpu device of its own draws with the `embed` module.
//!
//! World space is right-handed, in meters. Colours are linear RGB with Rec. 709 primaries.

#![warn(missing_docs)]

mod baking;
mod denoiser;
#[cfg(feature = "raster")]
pub mod embed;
mod engine;
mod first_picture;
#[cfg(feature = "graph-build")]
mod graph;
mod image;
mod import;
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod internal;
mod material_check;
mod outputs;
mod queries;
mod render;
mod renderer;
mod scene;
mod sequence;
mod settings;

pub use baking::BakeJob;
pub use denoiser::{Denoiser, DenoiserKind};
pub use engine::progress::{Progress, Statistics};
#[cfg(feature = "graph")]
pub use graph::check::{Check, Region, Verdict};
#[cfg(all(feature = "graph-build", not(target_family = "wasm")))]
pub use graph::watcher::GraphWatcher;
#[cfg(feature = "graph-build")]
pub use graph::{Graph, GraphOptions, GraphRenderer, emit_graph};
pub use image::Image;
pub use image::checkpoint::Checkpoint;
pub use image::merge::Merge;
pub use import::{Import, import_world, import_world_with, load, load_from, load_with};
pub use ludus_core::{Diagnostic, Error, ErrorCode, GraphLocation, Location, Result};
pub use ludus_denoise::DenoiseQuality;
#[cfg(feature = "graph")]
pub use ludus_graph_gpu::{
    CoveragePolicy, GraphSettings, RayEvent, RayEventHit, RayInvocation, RayPaths, SamplerCheck,
};
pub use ludus_io::images::metrics::Comparison;
pub use ludus_io::images::{ColorTable, Look, ToneMap};
pub use ludus_io::{
    CameraList, CameraPath, FileSystem, Frames, GuardedFiles, Limits, LoadOptions, MemoryFiles, Note, Shots, Source,
};
pub use ludus_math::color::WhiteBalance;
pub use ludus_math::random::Sampler;
#[cfg(feature = "raster")]
pub use ludus_raster::{DebugView, FrameReport, RasterSettings, Shading, StageReport};
pub use ludus_scene::{
    Aov, BsdfTwin, Calibration, CameraId, Component, Filter, InstanceId, LightId, LightLink, LightSampling, MaterialId,
    MeshId, RayVisibility, Role, Sky, TextureId, Traversal, Up,
};
pub use ludus_trace_cpu::baker::BakeSettings;
pub use ludus_trace_cpu::guiding::Guiding;
pub use ludus_trace_cpu::path_log::{PathStep, StepValue};
pub use material_check::MaterialCheck;
pub use outputs::Outputs;
pub use queries::{Hit, Ray, RayQueries};
#[doc(hidden)]
pub use render::memory::Plans;
pub use render::{Canceller, Render};
pub use renderer::{Adapter, Device, Renderer, adapters};
pub use scene::area_light::AreaLight;
pub use scene::bake::Bake;
pub use scene::builder::SceneBuilder;
pub use scene::camera::Camera;
pub use scene::environment::Environment;
pub use scene::light::Light;
pub use scene::material::Material;
pub use scene::mesh::Mesh;
pub use scene::texture::{Paint, Texture};
pub use scene::transform::Transform;
pub use scene::{Scene, SceneInfo};
pub use sequence::Sequence;
#[cfg(not(target_family = "wasm"))]
pub use sequence::report::{FrameRecord, SequenceProgress, SequenceReport};
#[cfg(feature = "graph")]
pub use settings::GraphRender;
pub use settings::Settings;

/// Compiles and runs the manual's code.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
#[doc = include_str!("../../../docs/sequences.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/own-bsdf.md")]
struct BsdfManual;

#[cfg(all(doctest, feature = "raster"))]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingManual;

#[cfg(all(doctest, feature = "graph"))]
#[doc = include_str!("../../../docs/graph-hosting.md")]
struct GraphManual;
