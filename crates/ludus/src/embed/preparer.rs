use super::wgpu;
use crate::{Graph, Result, Scene};
use std::sync::Arc;

/// What a preparer is given. See [`Graph::with_preparer`].
#[derive(Debug)]
pub struct Preparation<'a>(ludus_graph_gpu::Preparation<'a>);

impl Preparation<'_> {
    /// The device that the graph runs on.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.gpu.device
    }

    /// Whatever is submitted here runs before the graph's frame.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.gpu.queue
    }

    /// The scene that is about to be drawn.
    pub fn scene(&self) -> Scene {
        Scene(self.0.scene.clone())
    }

    /// The text of the node's `preparer_file`, which is part of the graph's package.
    pub fn file(&self) -> Option<&str> {
        Some(&self.0.package.texts[self.0.file?])
    }

    /// Reads a file that lies beside that one. It may be of any size, and is no part of the package.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        self.0.package.read_beside(self.0.file.unwrap_or_default(), name)
    }
}

impl Graph {
    /// Adds a function that fills each Buffer node whose `preparer` is `name`. It is called before the first frame of
    /// each scene, perhaps on another thread, and returns a buffer with the usage `COPY_SRC`. If it fails, so does that
    /// frame, and the last picture stays. Every graph already has `light-transformer`.
    pub fn with_preparer(
        mut self,
        name: &str,
        prepare: impl Fn(&Preparation) -> Result<wgpu::Buffer> + Send + Sync + 'static,
    ) -> Self {
        self.1.0.insert(name.into(), Arc::new(move |asked| prepare(&Preparation(*asked))));
        self
    }
}
