//! A scene's meshes, textures and materials on the GPU. Each is cached by its content, so that stages share it.

pub mod look;
pub mod material;
pub mod mesh;
pub mod texture;
