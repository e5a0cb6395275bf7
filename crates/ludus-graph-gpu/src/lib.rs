//! Runs render graphs.
//!
//! A [`Runner`] is one graph on a device. A [`GraphView`] draws with one, and swaps in the next between frames. A
//! [`Capture`] runs one for a file. Start reading at `runner.rs`.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod activation;
mod capture;
mod contents;
mod coverage;
mod denoising;
mod frame_record;
mod pass;
mod pipelines;
mod pool;
mod preparers;
mod progress;
mod ray_pass;
mod record;
mod resources;
mod runner;
mod sampler_check;
mod status;
mod uniforms;

pub use activation::{Activation, GraphView};
pub use capture::Capture;
pub use coverage::{Coverage, CoveragePolicy, CoverageRecord};
pub use ludus_trace_gpu::GraphScene;
pub use pool::PoolReport;
pub use preparers::{Preparation, Preparer, Preparers};
pub use progress::check_device;
pub use ray_pass::Sampling;
pub use runner::{Frame, GraphSettings, Host, Runner, TextureRequest};
pub use sampler_check::{SamplerCheck, check_sampler};
pub use status::{RayEvent, RayEventHit, RayFailure, RayInvocation, RayPaths};
