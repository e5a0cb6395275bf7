//! The library's types from the internal crates' own, for Ludus's editor. Nothing here is promised.

use crate::{Camera, Graph, Renderer, Scene};
use std::sync::Arc;

pub fn scene(scene: ludus_scene::Scene) -> Scene {
    Scene(scene)
}

pub fn camera(camera: ludus_scene::Camera) -> Camera {
    Camera(camera)
}

pub fn graph(package: Arc<ludus_graph::package::Package>) -> Graph {
    Graph(package)
}

pub fn renderer(context: &Arc<ludus_raster::Context>) -> Renderer {
    Renderer { gpu: Some(context.gpu.clone()), raster: Arc::new(context.clone().into()) }
}
