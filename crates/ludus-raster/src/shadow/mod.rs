//! Shadow maps, in one atlas for each view.
//!
//! A stage lists the lights that cast shadows. [`packing`] gives each a square for every face, [`faces`] aims the
//! faces, [`changes`] finds where the scene has moved, and [`atlas`] decides which faces a frame must draw.

mod atlas;
mod changes;
mod faces;
mod packing;

pub use atlas::{Atlas, FaceJob};
