//! A canvas and its device.

use crate::values::Outcome;
use ludus::embed::Context;
use ludus::{Error, ErrorCode};
use ludus_gpu::Gpu;
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use wasm_bindgen::prelude::wasm_bindgen;
use wgpu::util::TextureBlitter;

/// Of the textures that pictures draw into. A canvas forgets a frame once it is shown, and these do not.
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

#[wasm_bindgen]
pub struct Screen {
    pub(crate) gpu: Gpu,
    pub(crate) context: Context,
    surface: wgpu::Surface<'static>,
    configuration: RefCell<wgpu::SurfaceConfiguration>,
    blitter: TextureBlitter,
    is_busy: Arc<AtomicBool>,
}

fn no_adapter(reason: impl std::fmt::Display) -> Error {
    let message = format!("this canvas has neither WebGPU nor WebGL 2: {reason}");
    Error::new(ErrorCode::NoAdapter, message, "turn on the browser's graphics acceleration, and give an unused canvas")
}

#[wasm_bindgen]
impl Screen {
    pub async fn open(canvas: web_sys::HtmlCanvasElement, tries_webgpu: bool) -> Outcome<Screen> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends.set(wgpu::Backends::BROWSER_WEBGPU, tries_webgpu);
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas)).map_err(no_adapter)?;
        let wishes = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&wishes).await.map_err(no_adapter)?;
        let gpu = Gpu::new(&adapter).await?;
        let mut configuration = surface.get_default_config(&adapter, 1, 1).ok_or_else(|| no_adapter("no format"))?;
        configuration.format = configuration.format.remove_srgb_suffix();
        surface.configure(&gpu.device, &configuration);
        Ok(Self {
            context: Context::new(&gpu.device, &gpu.queue)?,
            blitter: TextureBlitter::new(&gpu.device, configuration.format),
            configuration: configuration.into(),
            is_busy: Arc::default(),
            surface,
            gpu,
        })
    }

    #[wasm_bindgen(js_name = hasWebGpu)]
    pub fn has_webgpu(&self) -> bool {
        self.gpu.info.backend == wgpu::Backend::BrowserWebGpu
    }

    /// Whether the last frame is still running. A browser would queue frames without end.
    #[wasm_bindgen(js_name = isBusy)]
    pub fn is_busy(&self) -> Outcome<bool> {
        self.gpu.poll()?;
        Ok(self.is_busy.load(Relaxed))
    }
}

impl Screen {
    pub(crate) fn require_webgpu(&self, subject: &str) -> ludus::Result<()> {
        let message = format!("{subject} needs WebGPU, and this page draws with WebGL 2");
        let help = "use raster, or open the page over HTTPS in a browser that has WebGPU";
        self.has_webgpu().then_some(()).ok_or_else(|| Error::new(ErrorCode::Unsupported, message, help))
    }

    pub(crate) fn target(&self, [width, height]: [u32; 2]) -> ludus::Result<wgpu::TextureView> {
        let allowed = self.gpu.device.limits().max_texture_dimension_2d;
        if width.min(height) == 0 || width.max(height) > allowed {
            let message = format!("the picture is {width} x {height}, and this device allows sides of 1 to {allowed}");
            return Err(Error::new(ErrorCode::Capacity, message, "resize the canvas, or lower `pixelRatio`"));
        }
        let texture = self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        Ok(texture.create_view(&Default::default()))
    }

    pub(crate) fn submit(&self, encoder: wgpu::CommandEncoder) {
        self.gpu.queue.submit([encoder.finish()]);
        self.is_busy.store(true, Relaxed);
        let is_busy = self.is_busy.clone();
        self.gpu.queue.on_submitted_work_done(move || is_busy.store(false, Relaxed));
    }

    /// The canvas takes the picture's size.
    pub(crate) fn show(&self, picture: &wgpu::TextureView) {
        let (mut configuration, size) = (self.configuration.borrow_mut(), picture.texture().size());
        if (configuration.width, configuration.height) != (size.width, size.height) {
            (configuration.width, configuration.height) = (size.width, size.height);
            self.surface.configure(&self.gpu.device, &configuration);
        }
        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let (Success(frame) | Suboptimal(frame)) = self.surface.get_current_texture() else { return };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.blitter.copy(&self.gpu.device, &mut encoder, picture, &frame.texture.create_view(&Default::default()));
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.queue.present(frame);
    }
}
