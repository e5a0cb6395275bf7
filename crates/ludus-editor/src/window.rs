//! The system's window, its device, and `--screenshot`.

use crate::app::Editor;
use crate::arguments::Arguments;
use crate::preferences::Store;
use crate::project::opening;
use crate::restart::Restart;
use eframe::egui::{self, ColorImage, ViewportCommand};
use eframe::egui_wgpu::{WgpuSetup, WgpuSetupCreateNew, wgpu};
use ludus_core::{Error, ErrorCode, Location, Result};
use ludus_gpu::Gpu;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A screenshot waits this many frames, so that the layout has settled after the last change.
const SETTLING_FRAMES: u32 = 3;

struct Window<'a> {
    editor: Editor,
    restart: Restart,
    screenshot: Option<PathBuf>,
    finished_frames: u32,
    outcome: &'a RefCell<Result<()>>,
}

fn save_png(path: &Path, picture: &ColorImage) -> Result<()> {
    let pixels = picture.pixels.iter().flat_map(|it| [it.r(), it.g(), it.b()]).collect();
    let (image, mut bytes) = (
        image::RgbImage::from_vec(picture.width() as u32, picture.height() as u32, pixels),
        std::io::Cursor::new(Vec::new()),
    );
    image
        .unwrap_or_default()
        .write_to(&mut bytes, image::ImageFormat::Png)
        .map_err(|error| ludus_core::whole_file::unwritable(path, error))?;
    ludus_core::whole_file::write(path, bytes.get_ref())
}

/// The painter panics if the device is lost in the middle of a frame.
impl Drop for Window<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.restart.watch(&self.editor.session);
        }
    }
}

impl eframe::App for Window<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.restart.watch(&self.editor.session);
        self.editor.ui(ui);
        let Some(path) = &self.screenshot else { return };
        self.finished_frames = if self.editor.has_picture() { self.finished_frames + 1 } else { 0 };
        if self.finished_frames == SETTLING_FRAMES {
            ui.ctx().send_viewport_cmd(ViewportCommand::Screenshot(Default::default()));
        }
        let taken = |event: &egui::Event| {
            if let egui::Event::Screenshot { image, .. } = event { Some(image.clone()) } else { None }
        };
        if let Some(picture) = ui.input(|input| input.events.iter().find_map(taken)) {
            *self.outcome.borrow_mut() =
                save_png(path, &picture).and(self.editor.session.first_error().map_or(Ok(()), Err));
            self.screenshot = None;
            self.editor.session.quit();
        }
        ui.ctx().request_repaint_after_secs(0.03);
    }
}

pub fn device_setup(name: Option<String>) -> WgpuSetup {
    let choose = move |adapters: &[wgpu::Adapter], surface: Option<&wgpu::Surface>| {
        let usable = Vec::from_iter(
            adapters.iter().filter(|it| surface.is_none_or(|surface| it.is_surface_supported(surface))).cloned(),
        );
        let choice = name.as_deref().map_or(ludus_gpu::AdapterChoice::Any, ludus_gpu::AdapterChoice::Named);
        choice
            .among(usable)
            .map_err(|error| error.to_string().replace(", or use --device cpu", "").replace("--device cpu, or ", ""))
    };
    WgpuSetup::CreateNew(WgpuSetupCreateNew {
        native_adapter_selector: Some(Arc::new(choose)),
        device_descriptor: Arc::new(|adapter| Gpu::descriptor(adapter, adapter.limits())),
        ..WgpuSetupCreateNew::without_display_handle()
    })
}

pub fn run(arguments: Arguments) -> Result<()> {
    let restart = Restart::new(arguments.clone());
    let Arguments { path, screenshot, size, scale, adapter, after_lost_device } = arguments;
    if let Some(path) = &screenshot {
        if path.extension().is_none_or(|it| !it.eq_ignore_ascii_case("png")) {
            return Err(Error::new(ErrorCode::Unsupported, "a screenshot is a PNG", "end its name in .png")
                .at(Location::file(path)));
        }
        ludus_core::whole_file::check(path)?;
    }
    // A screenshot shows what a newcomer would see, and leaves nothing behind.
    let store = if screenshot.is_some() { Store::default() } else { Store::of_user() };
    let size = egui::Vec2::from(size.or(store.read().window).unwrap_or([1280.0, 720.0])) * scale;
    let viewport = egui::ViewportBuilder::default()
        .with_title("Ludus")
        .with_app_id("ludus-editor")
        .with_inner_size(size)
        .with_min_inner_size([320.0, 320.0])
        .with_drag_and_drop(true);
    let mut options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    options.wgpu_options.wgpu_setup = device_setup(adapter);
    let outcome = RefCell::new(Ok(()));
    let start: eframe::AppCreator = Box::new(|creation| {
        creation.egui_ctx.set_zoom_factor(scale);
        let state = creation.wgpu_render_state.clone().ok_or("the window has no device")?;
        let mut editor = Editor::new(&creation.egui_ctx, state, store)?;
        opening::start(&mut editor.session, path);
        editor.has_lost_a_device = after_lost_device;
        Ok(Box::new(Window { editor, restart, screenshot, finished_frames: 0, outcome: &outcome }))
    });
    eframe::run_native("Ludus", options, start).map_err(|error| {
        let help = "the editor needs a display and a graphics adapter; with no display, run it under xvfb-run";
        Error::new(ErrorCode::NoAdapter, format!("cannot open the window: {error}"), help)
    })?;
    outcome.into_inner()
}
