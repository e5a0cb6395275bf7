//! A window on the host's own device: `cargo run --release -p ludus --example window [SCENE]`.
//!
//! Drag to orbit. Space changes between raster and the path tracer.

use ludus::embed::{Context, Fxaa, Stage, TracedStage, TracedView, View, Viewport, wgpu};
use ludus::{Camera, Import, RasterSettings};
use std::sync::Arc;
use winit::application::ApplicationHandler;
use winit::event::{MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

struct Viewer {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    raster: (Stage, View),
    traced: (TracedStage, TracedView),
    is_traced: bool,
    bounds: [[f32; 3]; 2],
    /// About the scene, and above it.
    angles: [f32; 2],
    pointer: [f32; 2],
    is_dragging: bool,
}

impl Viewer {
    fn new(window: Arc<Window>, Import { scene, settings, .. }: &Import) -> Outcome<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(window.clone())));
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let configuration =
            surface.get_default_config(&adapter, 0, 0).ok_or("the adapter cannot draw to the window")?;

        let context = Context::new(&device, &queue)?;
        let mut raster = (context.prepare(scene)?, context.view(configuration.format, RasterSettings::default())?);
        raster.1.output().fxaa = Fxaa::Fast;
        raster.1.overlay().text([12.0, 10.0], "Drag to orbit. Space traces paths.", 16.0, [1.0; 4]);
        let traced = (context.prepare_traced(scene, settings)?, context.traced_view(configuration.format)?);
        let bounds = scene.info().bounds.ok_or("the scene is empty")?;
        let (is_traced, angles, pointer, is_dragging) = Default::default();
        Ok(Self {
            window,
            surface,
            configuration,
            device,
            queue,
            raster,
            traced,
            is_traced,
            bounds,
            angles,
            pointer,
            is_dragging,
        })
    }

    fn camera(&self) -> ludus::Result<Camera> {
        let ([min, max], [around, above]) = (self.bounds, self.angles);
        let center = [0, 1, 2].map(|axis| min[axis].midpoint(max[axis]));
        let distance = 2.2 * (0..3).map(|axis| max[axis] - min[axis]).fold(0.0, f32::max);
        let direction = [around.sin() * above.cos(), above.sin(), around.cos() * above.cos()];
        Camera::look_at([0, 1, 2].map(|axis| center[axis] + distance * direction[axis]), center)
    }

    fn draw(&mut self) -> Outcome {
        let (width, height) = self.window.inner_size().into();
        if width == 0 || height == 0 {
            return Ok(());
        }
        if (self.configuration.width, self.configuration.height) != (width, height) {
            (self.configuration.width, self.configuration.height) = (width, height);
            self.surface.configure(&self.device, &self.configuration);
        }
        let (wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame)) =
            self.surface.get_current_texture()
        else {
            self.surface.configure(&self.device, &self.configuration);
            return Ok(());
        };
        let (target, camera) = (frame.texture.create_view(&Default::default()), self.camera()?);
        let viewport = Viewport::new(frame.texture.width(), frame.texture.height())
            .with_dpi_scale(self.window.scale_factor() as f32);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if self.is_traced {
            self.traced.1.draw(&mut encoder, &target, viewport, &self.traced.0, &camera)?;
        } else {
            self.raster.1.draw(&mut encoder, &target, viewport, &self.raster.0, &camera)?;
        }
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

struct Application {
    import: Import,
    viewer: Option<Viewer>,
    outcome: Outcome,
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window = events.create_window(Window::default_attributes().with_title("Ludus"));
        let viewer = window.map_err(Into::into).and_then(|window| Viewer::new(window.into(), &self.import));
        self.outcome = viewer.map(|viewer| self.viewer = Some(viewer));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = &mut self.viewer else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => self.outcome = viewer.draw(),
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } => viewer.is_dragging = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                let [x, y] = std::mem::replace(&mut viewer.pointer, position.into());
                if viewer.is_dragging {
                    viewer.angles[0] -= 0.005 * (viewer.pointer[0] - x);
                    viewer.angles[1] = (viewer.angles[1] + 0.005 * (viewer.pointer[1] - y)).clamp(-1.5, 1.5);
                }
            }
            WindowEvent::KeyboardInput { event, .. }
                if event.logical_key == NamedKey::Space && event.state.is_pressed() =>
            {
                viewer.is_traced = !viewer.is_traced;
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        match &self.viewer {
            Some(viewer) if self.outcome.is_ok() => viewer.window.request_redraw(),
            _ => events.exit(),
        }
    }
}

fn main() -> Outcome {
    let mut import = ludus::load(std::env::args().nth(1).unwrap_or("builtin:cornell-box".into()))?;
    import.settings.samples = 4096;
    if import.scene.info().lights == 0 {
        let mut builder = import.scene.edit();
        builder.set_environment([1.0; 3])?;
        import.scene = builder.build();
    }
    let mut application = Application { import, viewer: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut application)?;
    application.outcome
}
