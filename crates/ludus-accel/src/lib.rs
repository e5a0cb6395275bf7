//! A scene made ready for rays: its BVH, its lights, and the records that shaders read. Both tracers share one copy.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

pub mod bvh;
mod caustics;
pub mod lights;
pub mod pack;
mod ray_scene;
pub mod traversal;

pub use ray_scene::RayScene;
