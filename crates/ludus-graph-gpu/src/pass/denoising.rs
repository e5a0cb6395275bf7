//! A Denoise node while it draws. The mean goes to the host, through Open Image Denoise on another thread, and back.
//! No frame waits for that: it shows the last result, or after a restart the noisy mean.

use crate::slot::{fill, take};
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_core::Result;
use ludus_denoise::{DenoiseQuality, Denoiser};
use ludus_gpu::TextureReadback;
use ludus_graph::document::Quality;
use ludus_raster::{Category, Context, Image, ImageShape};
use ludus_scene::{Integral, RgbImage};
use ludus_trace_cpu::appearance::appearance;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use wgpu::{TextureFormat, TextureUsages};

const LIVE_GUIDE_SAMPLES: u32 = 4;

/// The albedo and the normal of each pixel.
pub type Guides = (Vec<Vec3>, Vec<Vec3>);

pub fn guides(rays: &RayScene, integral: &Integral, samples: u32) -> Guides {
    appearance(rays, integral, samples, true).iter().map(|seen| (seen.albedo, seen.shading_normal)).unzip()
}

pub fn denoise(denoiser: &Denoiser, color: &RgbImage, (albedo, normal): &Guides, quality: Quality) -> Result<RgbImage> {
    denoiser.denoise(
        color,
        albedo,
        normal,
        [DenoiseQuality::Fast, DenoiseQuality::Balanced, DenoiseQuality::High][quality as usize],
    )
}

/// What the picture shows. Its guides are traced once, off the drawing thread.
#[derive(Debug)]
struct View {
    rays: Arc<RayScene>,
    integral: Integral,
    guides: OnceLock<Guides>,
}

#[derive(Debug)]
enum State {
    Idle,
    Reading(TextureReadback),
    Working(Arc<Mutex<Option<Result<RgbImage>>>>),
}

#[derive(Debug)]
pub struct Denoising {
    denoiser: Arc<Mutex<Denoiser>>,
    quality: Quality,
    /// Its alpha is zero until it holds a result.
    pub clean: Image,
    view: Option<Arc<View>>,
    state: State,
    /// The samples of the mean that was last sent.
    sent: Option<u32>,
}

fn image(context: &Context, size: [u32; 2]) -> Result<Image> {
    let shape = ImageShape::sampled(size.into(), TextureFormat::Rgba32Float);
    context.image(
        "denoised picture",
        Category::Views,
        ImageShape { usage: shape.usage | TextureUsages::RENDER_ATTACHMENT, ..shape },
    )
}

impl Denoising {
    pub fn new(context: &Context, quality: Quality) -> Result<Self> {
        Ok(Self {
            denoiser: Arc::new(Denoiser::new()?.into()),
            quality,
            clean: image(context, [1, 1])?,
            view: None,
            state: State::Idle,
            sent: None,
        })
    }

    /// Whether a better picture is on its way.
    pub fn is_busy(&self) -> bool {
        !matches!(self.state, State::Idle)
    }

    pub fn restart(&mut self, context: &Context, rays: &Arc<RayScene>, integral: Integral) -> Result<()> {
        self.clean = image(context, [integral.width, integral.height])?;
        (self.view, self.state, self.sent) =
            (Some(Arc::new(View { rays: rays.clone(), integral, guides: OnceLock::new() })), State::Idle, None);
        Ok(())
    }

    /// Takes in whatever has ended.
    pub fn poll(&mut self, context: &Context) -> Result<()> {
        match (std::mem::replace(&mut self.state, State::Idle), self.view.clone()) {
            (State::Reading(copy), Some(view)) if copy.is_ready() => {
                let (texels, slot, denoiser, quality) =
                    (copy.read()?, Arc::new(Mutex::new(None)), self.denoiser.clone(), self.quality);
                self.state = State::Working(slot.clone());
                std::thread::spawn(move || {
                    let denoiser = denoiser.lock().unwrap_or_else(PoisonError::into_inner);
                    let noisy = RgbImage {
                        width: texels.width,
                        height: texels.height,
                        pixels: texels.floats().iter().map(|it| Vec3::from_slice(it)).collect(),
                    };
                    // After a restart, no one waits for this.
                    if Arc::strong_count(&slot) > 1 {
                        fill(
                            &slot,
                            denoise(
                                &denoiser,
                                &noisy,
                                view.guides.get_or_init(|| guides(&view.rays, &view.integral, LIVE_GUIDE_SAMPLES)),
                                quality,
                            ),
                        );
                    }
                });
            }
            (State::Working(slot), _) => match take(&slot).transpose()? {
                Some(clean) => context.write_level(
                    &self.clean,
                    0,
                    bytemuck::cast_slice(&Vec::from_iter(clean.pixels.iter().map(|it| it.extend(1.0)))),
                ),
                None => self.state = State::Working(slot),
            },
            (state, _) => self.state = state,
        }
        Ok(())
    }

    /// Sends the mean, unless one is on its way or this one has been.
    pub fn offer(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        noisy: &wgpu::Texture,
        samples: u32,
    ) {
        if !self.is_busy() && self.sent.replace(samples) != Some(samples) {
            self.state = State::Reading(TextureReadback::start(&context.gpu, encoder, noisy));
        }
    }
}
