//! The scene model: meshes, textures, materials, lights, cameras and rigs, in immutable snapshots with stable ids.
//!
//! World space is right-handed, in meters. This crate also describes an integral, and the image that estimates it.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

pub mod animation;
mod aov;
mod append;
mod builder;
mod camera;
mod capture;
mod check;
mod digest;
pub mod geometry;
mod integral;
pub mod light;
pub mod material;
mod passes;
mod role;
mod scene;
mod staging;
mod table;

pub use aov::Aov;
pub use builder::SceneBuilder;
pub use camera::filter::Filter;
pub use camera::{Calibration, Camera, FULL_FRAME_MILLIMETERS, Fit, Lens, Projection};
pub use capture::{Capture, Component, Guide, Matte, Provenance, RgbImage};
pub use digest::{Edition, PartDigests};
pub use geometry::bounds::Bounds;
pub use geometry::instance::{Instance, Lod, Model};
pub use geometry::mesh::{Flaws, Mesh, MeshData};
pub use geometry::mesh_point::MeshPoint;
pub use geometry::normals::Normals;
pub use geometry::recentering::NEAR_ORIGIN;
pub use geometry::transform::{Extent, MAX_COORDINATE, affine_from_matrix, check_transform};
pub use geometry::vast::Pieces;
pub use integral::{Estimator, Integral, LightSampling, Rules, Traversal};
pub use light::area::{AreaLight, Shape, facing};
pub use light::environment::{Environment, EnvironmentMap, Sun};
pub use light::luminaire::Luminaire;
pub use light::profile::Profile;
pub use light::sky::Sky;
pub use light::{ConeFalloff, Emitter, Light};
pub use material::custom::{BsdfTwin, CustomBsdf, MAX_CUSTOM_INPUTS};
pub use material::guarantee::Guarantee;
pub use material::origin::{Origin, Unresolved};
pub use material::paint::{Paint, Scalar, TextureFilter, TextureMap, Wrap};
pub use material::picture::Picture;
pub use material::principled::Principled;
pub use material::texture::{Texels, Texture};
pub use material::tile_grid::TileGrid;
pub use material::{Bump, Coat, Emission, EmissionKind, Material, Media, Metal, Opacity, Roughness, Surface};
pub use passes::Passes;
pub use role::{LightLink, RayVisibility, Role};
pub use scene::Scene;
pub use staging::Up;
pub use table::{CHUNK_ROWS, CameraId, Chunk, InstanceId, LightId, MaterialId, MeshId, Table, TextureId};
