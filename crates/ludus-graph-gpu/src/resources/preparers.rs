//! Buffers that the host fills from the scene, by functions that a graph asks for by name.

use crate::resources::Resources;
use ludus_accel::RayScene;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::Gpu;
use ludus_graph::lower::plan::{Plan, Resource};
use ludus_graph::package::Package;
use ludus_scene::Scene;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub struct Preparation<'a> {
    pub gpu: &'a Gpu,
    pub scene: &'a Scene,
    /// The scene as rays see it, if the graph traces any.
    pub rays: Option<&'a RayScene>,
    pub package: &'a Package,
    /// The path of the node's `preparer_file`.
    pub file: Option<&'a str>,
}

/// It returns a buffer to copy from.
pub type Preparer = Arc<dyn Fn(&Preparation) -> Result<wgpu::Buffer> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Preparers(pub BTreeMap<String, Preparer>);

impl std::fmt::Debug for Preparers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// What the preparers made of one scene.
#[derive(Debug)]
pub struct Prepared {
    scene: Scene,
    /// Each with its resource, and with the buffer that has been given a copy.
    contents: Vec<(wgpu::Buffer, usize, Option<wgpu::Buffer>)>,
}

impl Preparers {
    fn run(&self, name: &str, Resource { id, stride, .. }: &Resource, asked: &Preparation) -> Result<wgpu::Buffer> {
        let preparer = self.0.get(name).ok_or_else(|| {
            let known = Vec::from_iter(self.0.keys().map(String::as_str)).join(", ");
            let help = format!("name one of [{known}], or add it with Graph::with_preparer");
            Error::new(
                ErrorCode::RenderGraphCapability,
                format!("the buffer {id} asks for the unknown preparer \"{name}\""),
                help,
            )
        })?;
        let made = preparer(asked)?;
        if !made.usage().contains(wgpu::BufferUsages::COPY_SRC) || !made.size().is_multiple_of(4) {
            let message = format!("the preparer \"{name}\" made a buffer that cannot be copied");
            Err(Error::new(ErrorCode::RenderGraphCapability, message, "give it the usage COPY_SRC, and whole words"))
        } else if made.size() > u64::from(*stride) {
            let message = format!("the buffer {id} holds {stride} bytes, and its preparer made {} bytes", made.size());
            Err(Error::new(ErrorCode::RenderGraphCapacity, message, "raise its node's `bytes` to that"))
        } else {
            Ok(made)
        }
    }

    /// Runs the preparers. Returns `None` if what `last` holds is still valid.
    pub(crate) fn prepare(&self, plan: &Plan, asked: Preparation, last: Option<&Prepared>) -> Result<Option<Prepared>> {
        if last.is_some_and(|it| it.scene.is(asked.scene)) {
            return Ok(None);
        }
        let contents = plan.resources.iter().enumerate().filter_map(|(index, resource)| {
            let asked = Preparation { file: resource.preparer_file.as_deref(), ..asked };
            Some(self.run(resource.preparer.as_ref()?, resource, &asked).map(|made| (made, index, None)))
        });
        Ok(Some(Prepared { scene: asked.scene.clone(), contents: contents.collect::<Result<_>>()? }))
    }
}

impl Prepared {
    /// Fills the buffers that lack their contents. The rest of each is zeroed.
    pub(crate) fn copy(&mut self, encoder: &mut wgpu::CommandEncoder, resources: &Resources) {
        for (made, resource, holder) in &mut self.contents {
            if let Some(buffer) = resources.buffer(*resource)
                && holder.replace(buffer.raw.clone()).as_ref() != Some(&buffer.raw)
            {
                encoder.clear_buffer(&buffer.raw, made.size(), None);
                encoder.copy_buffer_to_buffer(made, 0, &buffer.raw, 0, made.size());
            }
        }
    }
}
