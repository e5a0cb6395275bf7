//! Ludus's own files of unfinished renders and baked light.

pub mod checkpoint;
pub mod lubake;
