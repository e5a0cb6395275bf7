//! Rendering the viewport's picture in the background, from a loaded scene and a built graph.

mod built;
mod loaded;
mod overlay;
mod painter;
mod screen;

pub use built::{Built, Order};
pub use loaded::Loaded;
pub use overlay::{Marks, frustum, pen};
pub use painter::{Content, Prepared};
pub use screen::{Screen, Shown, Wish};
