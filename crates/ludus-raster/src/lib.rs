//! The raster renderer: the tracers' scene, materials and units, drawn in real time.
//!
//! A [`Context`] holds a device's pipelines and assets. A [`Stage`] is a snapshot made ready to draw, and never
//! changes. A [`View`] owns what one picture keeps between frames. Start reading at `view.rs`.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod baked;
mod batching;
mod block;
mod context;
mod draw_list;
mod emitters;
mod eye;
mod frames;
mod lights;
mod look;
mod material;
mod memory;
mod mesh;
mod mips;
mod overlay;
mod passes;
mod pipelines;
mod present;
mod records;
mod report;
mod resources;
mod settings;
mod shaders;
mod shadow;
mod sky;
mod stage;
mod targets;
mod timers;
mod uploads;
mod view;
mod viewport;

pub use context::Context;
pub use frames::Frames;
pub use memory::{Budgets, Memory};
pub use overlay::{Overlay, Pen};
pub use present::Presenter;
pub use report::{FrameReport, StageReport, Visibility};
pub use settings::{DebugView, Fxaa, Output, RasterSettings, Shading, ToneCurve};
pub use stage::Stage;
pub use uploads::Uploads;
pub use view::{Jitter, Shot, View};
pub use viewport::{Mapping, Scaling, Viewport};
