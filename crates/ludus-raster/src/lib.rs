//! The raster renderer: the tracers' scene, materials and units, drawn in real time.
//!
//! A [`Context`] holds a device's pipelines and assets. A [`Stage`] is a snapshot made ready to draw, and never
//! changes. A [`View`] owns what one picture keeps between frames. Start reading at `view.rs`.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod device;
mod lighting;
mod overlay;
mod post;
mod records;
mod report;
mod settings;
mod shaders;
mod shadow;
mod stage;
mod view;

pub use device::context::{Context, SamplerKey};
pub use device::memory::{Budgets, Category, Memory};
pub use device::resources::{Buffer, Image, ImageShape};
pub use device::timers::Timers;
pub use device::uploads::{Bound, Uploads};
pub use overlay::{Overlay, Pen};
pub use post::present::Presenter;
pub use report::{FrameReport, StageReport, Visibility};
pub use settings::{DebugView, Fxaa, Output, RasterSettings, Shading, ToneCurve};
pub use stage::Stage;
pub use stage::look::approximation;
pub use stage::mesh::VERTEX_LAYOUTS;
pub use view::authored::{MeshDraws, MeshPipelines};
pub use view::draw_list::{Family, Selection};
pub use view::eye::Eye;
pub use view::frames::{FrameMean, Frames};
pub use view::viewport::{Mapping, Scaling, Viewport};
pub use view::{Jitter, Plan as ViewPlan, Shot, Tailoring, View};
