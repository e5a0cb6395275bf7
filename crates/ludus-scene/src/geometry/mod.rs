//! Meshes, their attributes, and the transforms that place them.

pub(crate) mod bounds;
pub(crate) mod instance;
pub mod map_coordinates;
pub(crate) mod mesh;
pub(crate) mod mesh_point;
pub(crate) mod normals;
pub(crate) mod recentering;
pub mod shapes;
pub(crate) mod tangents;
pub(crate) mod transform;
pub(crate) mod vast;
