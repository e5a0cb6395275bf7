//! Emitting meshes as lights.
//!
//! [`polygons`] turns their triangles into convex polygons, with [`merge`]'s help. [`tree`] sorts those into groups,
//! each of which has one shadow and one tree. [`table`] packs them for `emitters.wgsl`, with a grid that culls them.

mod merge;
mod polygons;
mod table;
mod tree;

pub use table::Emitters;
pub use tree::MAX_GROUPS;
