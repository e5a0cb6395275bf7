//! The groups of flags that several commands share, and the parsers of their values.
//!
//! clap turns the doc comments of flags, and of the structs that hold them, into help text.

pub mod camera;
pub mod denoise;
pub mod device;
pub mod graph;
pub mod inputs;
pub mod look;
pub mod scene;
pub mod values;
