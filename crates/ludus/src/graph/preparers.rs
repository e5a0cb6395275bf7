//! The preparers that every graph has. A preparer fills a graph's buffer before the first frame of a scene.

use crate::Result;
use ludus_accel::RayScene;
use ludus_graph_gpu::{Preparer, Preparers};
use ludus_neural::model::Model;
use std::sync::{Arc, Mutex, PoisonError};

/// The preparer keeps the last model that it has read, and reads another only when the model's description changes.
fn light_transformer(default: impl Fn() -> Result<Model> + Send + Sync + 'static) -> Preparer {
    let kept: Mutex<Option<(Option<Arc<str>>, Model)>> = Mutex::default();
    Arc::new(move |asked| {
        let (mut kept, text) =
            (kept.lock().unwrap_or_else(PoisonError::into_inner), asked.file.map(|it| asked.package.texts[it].clone()));
        let model = match (kept.take().filter(|(own, _)| *own == text), asked.file.zip(text.as_ref())) {
            (Some((_, model)), _) => model,
            (None, Some((name, text))) => Model::read(name, text, |file| asked.package.read_beside(name, file))?,
            (None, None) => default()?,
        };
        let (_, model) = kept.insert((text, model));
        match asked.rays {
            Some(rays) => ludus_neural::embed(asked.gpu, model, rays),
            None => ludus_neural::embed(asked.gpu, model, &RayScene::without_caustics(asked.scene)?),
        }
    })
}

pub fn built_in_preparers() -> Preparers {
    preparers_with(Model::bundled)
}

pub fn preparers_with(model: impl Fn() -> Result<Model> + Send + Sync + 'static) -> Preparers {
    Preparers([("light-transformer".into(), light_transformer(model))].into())
}
