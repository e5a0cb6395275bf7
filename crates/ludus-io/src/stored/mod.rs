//! Ludus's own files of raw light, unfinished renders and baked light.

pub mod checkpoint;
pub mod lubake;
pub mod luhdr;
