//! One file or folder for each command, with its own flags beside its code. No command imports another.

pub mod adapters;
pub mod bake;
pub mod check;
pub mod check_material;
pub mod check_sampler;
pub mod compare;
pub mod doctor;
pub mod graph;
pub mod import;
pub mod info;
pub mod merge;
pub mod render;
pub mod shell;
pub mod study;
