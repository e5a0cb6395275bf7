//! Runs render graphs.
//!
//! A [`Runner`] is one graph on a device. A [`GraphView`] draws with one, and swaps in the next between frames. A
//! [`Capture`] runs one for a file. Start reading at `runner.rs`.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod activation;
mod capture;
mod coverage;
mod frame_record;
mod pipelines;
mod pool;
mod record;
mod resources;
mod runner;
mod uniforms;

pub use activation::{Activation, GraphView};
pub use capture::Capture;
pub use coverage::{Coverage, CoveragePolicy, CoverageRecord};
pub use pool::PoolReport;
pub use runner::{Frame, GraphSettings, Host, Runner, TextureRequest};
