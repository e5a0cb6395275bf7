//! One scene through one renderer. A change of either makes another picture, which is shown only once it has drawn.

use crate::graph::Graph;
use crate::scene::{Files, Scene};
use crate::screen::{FORMAT, Screen};
use crate::values::{Outcome, from_js, to_js};
use ludus::embed::{GraphView, Stage, TracedStage, TracedView, View, Viewport};
use ludus::{Error, ErrorCode, GraphRenderer, Look, Note, RasterSettings, Shading, ToneMap, internal};
use ludus_gpu::ErrorScope;
use ludus_scene::{Component, RgbImage};
use serde_json::json;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

enum Painter {
    Raster(Box<View>, Stage),
    Path(Box<TracedView>, TracedStage),
    /// With the frames that it has drawn of this view.
    Graph(Box<GraphView>, Stage, u32),
}

#[wasm_bindgen]
pub struct Picture {
    painter: Painter,
    samples: u32,
    notes: Vec<Note>,
    /// The stops that are used unless the user gives others.
    exposure: Option<f32>,
    /// The scene's own look.
    own_look: Look,
    /// The tone map that the user has chosen in its place. It is `None` until a look has been applied.
    tone_map: Option<Option<String>>,
    /// The last frame, and its camera.
    last: Option<(wgpu::TextureView, ludus::Camera)>,
}

#[wasm_bindgen]
impl Picture {
    /// `renderer` is `"raster"`, `"path"` or a graph.
    #[wasm_bindgen(constructor)]
    pub fn new(screen: &Screen, scene: &Scene, renderer: &JsValue, samples: u32, model: &Files) -> Outcome<Picture> {
        let (context, mut settings, mut notes) =
            (&screen.context, scene.import.settings.clone(), scene.import.notes.clone());
        settings.samples = samples;
        let [mut exposure, raster_exposure] = scene.exposures;
        let painter = match renderer.as_string().as_deref() {
            Some("raster") => {
                let (stage, mut raster) = (scene.stage(screen)?, RasterSettings::default());
                raster.shading = if screen.has_webgpu() { Shading::Clustered } else { Shading::Forward };
                (raster.msaa, exposure) = (true, raster_exposure);
                notes.extend(stage.notes());
                Painter::Raster(context.view(FORMAT, raster)?.into(), stage)
            }
            Some("path") => {
                screen.require_webgpu("the path tracer")?;
                Painter::Path(
                    context.traced_view(FORMAT)?.into(),
                    context.prepare_traced(&scene.import.scene, &settings)?,
                )
            }
            Some(other) => {
                let (message, help) = (format!("there is no renderer \"{other}\""), "give raster, path or a graph");
                return Err(Error::new(ErrorCode::InvalidSettings, message, help).into());
            }
            None => {
                let (graph, stage) =
                    (from_js::<Graph>(renderer, "the graph")?.compile(screen, model)?, scene.stage(screen)?);
                match graph.renderer() {
                    GraphRenderer::Raster => {
                        notes.extend(stage.notes());
                        exposure = raster_exposure;
                    }
                    _ => screen.require_webgpu("a graph that traces rays")?,
                }
                let mut view = context.graph_view(FORMAT, &graph, Default::default())?;
                view.set_sampling(settings.depth, settings.seed, settings.filter)?;
                exposure = exposure.filter(|_| !internal::sets_exposure(&graph));
                Painter::Graph(view.into(), stage, 0)
            }
        };
        Ok(Self { painter, samples, notes, exposure, own_look: settings.look, tone_map: None, last: None })
    }

    /// The stops that it chooses by itself.
    pub fn exposure(&self) -> f32 {
        self.exposure.unwrap_or(self.own_look.exposure)
    }

    /// Chooses a curve by its name, or else the scene's own. Call it before `draw`.
    #[wasm_bindgen(js_name = setToneMap)]
    pub fn set_tone_map(&mut self, name: Option<String>) -> Outcome {
        if self.tone_map.as_ref() == Some(&name) {
            return Ok(());
        }
        let (mut look, no_files) = (self.own_look.clone(), ludus::MemoryFiles::default());
        look.tone_map = name.as_ref().map(|name| ToneMap::open_from(&no_files, name)).transpose()?.or(look.tone_map);
        look.exposure = self.exposure();
        match &mut self.painter {
            Painter::Raster(view, _) => view.set_look(&look)?,
            Painter::Path(view, _) => view.set_look(&look)?,
            Painter::Graph(view, _, frames) => view.set_look(&look).map(|()| *frames = 0)?,
        }
        self.tone_map = Some(name);
        Ok(())
    }

    /// Only the path tracer heeds this, and only once `provideDenoiser` has been called. Call it before `draw`.
    #[wasm_bindgen(js_name = setDenoising)]
    pub fn set_denoising(&mut self, denoises: bool) -> Outcome {
        if let Painter::Path(view, _) = &mut self.painter {
            view.set_denoising(denoises.then(Default::default))?;
        }
        Ok(())
    }

    /// Adds a frame, and returns the twin of `Status` in `viewer.ts`. The path tracer adds about `paths`.
    pub fn draw(
        &mut self,
        screen: &Screen,
        scene: &Scene,
        size: Vec<u32>,
        stops: Option<f32>,
        paths: u32,
    ) -> Outcome<JsValue> {
        let (size, camera) = ([size[0], size[1]], internal::camera(scene.orbit.camera.clone()));
        let kept = self.last.as_ref().filter(|(it, _)| [it.texture().width(), it.texture().height()] == size);
        let is_same_view = kept.is_some_and(|(_, last)| *last == camera);
        let target = kept.map_or_else(|| screen.target(size), |(target, _)| Ok(target.clone()))?;
        let (mut encoder, viewport) =
            (screen.gpu.device.create_command_encoder(&Default::default()), Viewport::new(size[0], size[1]));
        let mut notes = Vec::from_iter(self.notes.iter().map(Note::to_string));
        let stops = stops.filter(|_| !matches!(self.painter, Painter::Graph(..)));
        if let Some(own) = self.exposure.filter(|_| stops.is_none()) {
            let look = if own < 0.0 { "white" } else { "black" };
            notes.push(format!("note: the picture would be mostly {look}, so its exposure is {own} stops"));
        }
        let stops = stops.unwrap_or(self.exposure());
        let (samples, is_done) = match &mut self.painter {
            Painter::Raster(view, stage) => {
                view.output().exposure = stops;
                view.draw(&mut encoder, &target, viewport, stage, &camera)?;
                (1, true)
            }
            Painter::Path(view, stage) => {
                view.output().exposure = stops;
                view.set_paths_per_frame(paths);
                view.set_samples(self.samples);
                let progress = view.draw(&mut encoder, &target, viewport, stage, &camera)?;
                notes.extend(view.notes().iter().map(Note::to_string));
                (progress.samples, progress.is_done())
            }
            Painter::Graph(view, stage, frames) => {
                view.draw(&mut encoder, Some(&target), viewport, stage, std::slice::from_ref(&camera))?;
                *frames = if is_same_view { *frames + 1 } else { 1 };
                notes.extend(view.failures().iter().map(|it| {
                    let [reason, repair] = it.explanation();
                    format!("error: {}: {} magenta pixels: {reason}; {repair}", it.pass, it.pixels)
                }));
                (*frames, !view.has_pending_samples() || *frames >= self.samples)
            }
        };
        screen.submit(encoder);
        self.last = Some((target, camera));
        Ok(to_js(&json!({"samples": samples, "isDone": is_done, "notes": notes})))
    }

    /// Moves the number at which it stops, and keeps the samples so far.
    #[wasm_bindgen(js_name = setSamples)]
    pub fn set_samples(&mut self, samples: u32) {
        self.samples = samples;
    }

    pub fn show(&self, screen: &Screen) {
        self.last.iter().for_each(|(target, _)| screen.show(target));
    }

    /// Starts to read the path tracer's raw radiance.
    #[wasm_bindgen(js_name = readRadiance)]
    pub fn read_radiance(&self) -> Outcome<Radiance> {
        let tracer = if let Painter::Path(view, _) = &self.painter { internal::tracer(view) } else { None };
        let help = "save a PNG, or use the path tracer";
        let tracer =
            tracer.ok_or_else(|| Error::new(ErrorCode::Unsupported, "this renderer keeps no raw image", help))?;
        Ok(Radiance {
            size: [tracer.integral().width, tracer.integral().height],
            camera: tracer.integral().camera.clone(),
            copy: tracer.start_read(Component::Total),
        })
    }
}

#[wasm_bindgen(js_name = provideDenoiser)]
pub fn provide_denoiser(weights: &[u8]) -> Outcome {
    Ok(ludus_denoise::Network::provide(weights)?)
}

#[wasm_bindgen]
pub struct Radiance {
    size: [u32; 2],
    camera: ludus_scene::Camera,
    copy: ludus_trace_gpu::PendingImage,
}

#[wasm_bindgen]
impl Radiance {
    #[wasm_bindgen(js_name = isReady)]
    pub fn is_ready(&self) -> bool {
        self.copy.is_ready()
    }

    pub fn encode(self, extension: &str) -> Outcome<Vec<u8>> {
        let ([width, height], (mut pixels, _)) = (self.size, self.copy.read()?);
        self.camera.sense(&mut pixels);
        Ok(internal::image(RgbImage { width, height, pixels }).to_bytes(extension)?)
    }
}

/// Catches what the device refuses from now on. WebGPU says so only later.
#[wasm_bindgen]
pub struct Trial(ErrorScope);

#[wasm_bindgen]
impl Trial {
    #[wasm_bindgen(constructor)]
    pub fn new(screen: &Screen) -> Self {
        Self(ErrorScope::new(&screen.gpu.device))
    }

    pub async fn end(self) -> Outcome {
        if let Some(error) = self.0.end().await {
            let message = format!("this browser cannot draw it: {error}");
            return Err(Error::new(ErrorCode::Device, message, "use a smaller scene, or another renderer").into());
        }
        Ok(())
    }
}
