//! What is drawn over the picture. [`list`] holds what the host asked for, [`marks`] turns it into quads on the screen,
//! with [`text`]'s help, and [`painter`] draws those.

mod list;
mod marks;
mod painter;
mod text;

pub use list::{Overlay, Pen};
pub use painter::Painter;
