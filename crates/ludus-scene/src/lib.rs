//! The scene model: meshes, textures, materials, lights and cameras, in immutable snapshots with stable ids.
//!
//! World space is right-handed, in meters. This crate also holds the vocabulary that the others share: errors, the
//! description of an integral, and the image that estimates it.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

pub mod bake;
mod builder;
mod camera;
mod capture;
mod check;
mod custom;
mod diagnostic;
mod digest;
mod environment;
mod error;
mod filter;
mod guarantee;
mod integral;
mod light;
mod luminaire;
mod material;
mod material_check;
pub mod memory;
mod mesh;
mod mesh_point;
mod normals;
mod origin;
mod paint;
mod principled;
pub mod program;
mod recentering;
mod scene;
pub mod shapes;
mod studio;
mod table;
mod tangents;
mod texture;
mod tile_grid;
mod transform;

pub use builder::SceneBuilder;
pub use camera::{Camera, Fit, Lens, Projection};
pub use capture::{Capture, Component, Provenance, RgbImage};
pub use custom::{BsdfTwin, CustomBsdf, MAX_CUSTOM_INPUTS};
pub use diagnostic::{Diagnostic, GraphLocation, MAX_DIAGNOSTICS};
pub use digest::{Edition, PartDigests};
pub use environment::{Environment, EnvironmentMap};
pub use error::{Error, ErrorCode, Location, Result};
pub use filter::Filter;
pub use guarantee::Guarantee;
pub use integral::{Estimator, Integral, LightSampling, Rules, Traversal};
pub use light::{ConeFalloff, Emitter, Light};
pub use luminaire::Luminaire;
pub use material::{Bump, Coat, Emission, EmissionKind, Material, Media, Metal, Opacity, Roughness, Surface};
pub use mesh::{Flaws, Mesh, MeshData};
pub use mesh_point::MeshPoint;
pub use normals::Normals;
pub use origin::{Origin, Unresolved};
pub use paint::{Paint, Scalar, TextureFilter, TextureMap, Wrap};
pub use principled::Principled;
pub use recentering::NEAR_ORIGIN;
pub use scene::{Bounds, Instance, Lod, Model, Scene};
pub use table::{CHUNK_ROWS, CameraId, Chunk, InstanceId, LightId, MaterialId, MeshId, Table, TextureId};
pub use texture::{Texels, Texture};
pub use tile_grid::TileGrid;
pub use transform::{Extent, MAX_COORDINATE, affine_from_matrix, check_transform};
