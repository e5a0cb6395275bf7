use super::wgpu;
use crate::{Graph, Result, Scene};
use ludus_accel::RayScene;
use ludus_graph_gpu::{Preparer, Preparers};
use ludus_neural::model::Model;
use std::sync::{Arc, Mutex, PoisonError};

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

/// It keeps the last model that it has read, with that one's description.
fn light_transformer(default: impl Fn() -> Result<Model> + Send + Sync + 'static) -> Preparer {
    let kept: Mutex<Option<(Option<Arc<str>>, Model)>> = Mutex::default();
    Arc::new(move |asked| {
        let (mut kept, text) =
            (kept.lock().unwrap_or_else(PoisonError::into_inner), asked.file.map(|it| asked.package.texts[it].clone()));
        let model = match (kept.take().filter(|(own, _)| *own == text), asked.file.zip(text.as_ref())) {
            (Some((_, model)), _) => model,
            (None, Some((name, text))) => Model::read(name, text, |file| Preparation(*asked).read(file))?,
            (None, None) => default()?,
        };
        let (_, model) = kept.insert((text, model));
        match asked.rays {
            Some(rays) => ludus_neural::embed(asked.gpu, model, rays),
            None => ludus_neural::embed(asked.gpu, model, &RayScene::new(asked.scene)?),
        }
    })
}

pub(crate) fn built_in_preparers() -> Preparers {
    preparers_with(Model::bundled)
}

pub(crate) fn preparers_with(model: impl Fn() -> Result<Model> + Send + Sync + 'static) -> Preparers {
    Preparers([("light-transformer".into(), light_transformer(model))].into())
}
