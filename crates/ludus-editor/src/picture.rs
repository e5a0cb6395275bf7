//! Turning pixels and texel values into textures that egui can paint.

use crate::worker::Worker;
use eframe::egui::{self, Color32, ColorImage, Pos2, Rect, TextureHandle, TextureOptions};
use ludus_project::texels::{Mapping, Values};
use std::sync::Arc;

/// A picture, with the numbers and the range that it shows.
pub struct Shown {
    pub texture: TextureHandle,
    pub values: Arc<Values>,
    pub range: [f32; 2],
}

/// Turns numbers into a picture in the background, and keeps the last.
pub struct Picture {
    context: egui::Context,
    pub converter: Worker<Shown>,
    asked: Option<(Arc<Values>, Mapping)>,
    pub shown: Option<Shown>,
}

pub fn upload(context: &egui::Context, [width, height]: [u32; 2], pixels: &[[u8; 3]]) -> TextureHandle {
    let options = TextureOptions { magnification: egui::TextureFilter::Nearest, ..TextureOptions::LINEAR };
    context.load_texture(
        "picture",
        ColorImage::from_rgb([width as usize, height as usize], pixels.as_flattened()),
        options,
    )
}

pub fn paint_texture(painter: &egui::Painter, texture: egui::TextureId, rect: Rect) {
    painter.image(texture, rect, Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0)), Color32::WHITE);
}

impl Picture {
    pub fn new(context: &egui::Context) -> Self {
        Self { context: context.clone(), converter: Worker::new(context), asked: None, shown: None }
    }

    /// Colours show from 0 to 1, and data from its least value to its greatest.
    pub fn usual_mapping(values: &Values) -> Mapping {
        Mapping { range: (values.channels == 4).then_some([0.0, 1.0]), ..Mapping::default() }
    }

    pub fn of(&mut self, values: &Arc<Values>, mapping: Mapping) -> Option<&Shown> {
        self.shown = self.converter.take().and_then(Result::ok).or(self.shown.take());
        if self
            .asked
            .replace((values.clone(), mapping))
            .is_none_or(|(last, old)| !Arc::ptr_eq(&last, values) || old != mapping)
        {
            let (context, values) = (self.context.clone(), values.clone());
            self.converter.start(move |()| {
                let (pixels, range) = values.picture(&mapping);
                Ok(Shown { texture: upload(&context, values.size, &pixels), values, range })
            });
        }
        self.shown.as_ref()
    }
}
