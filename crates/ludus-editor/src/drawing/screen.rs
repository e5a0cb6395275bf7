//! Schedules the thread that draws the viewport: what to draw, what has come back, and when to draw again.

use super::painter::{Content, Frame, Job, Painter, Prepared, WarmUp};
use super::{Built, Loaded, Marks};
use crate::worker::Worker;
use eframe::egui::{self, TextureId};
use eframe::egui_wgpu::{RenderState, wgpu};
use glam::Vec2;
use ludus_core::{Error, Result};
use ludus_project::orbit::Orbit;
use ludus_project::picking::Sight;
use ludus_project::texels::Values;
use ludus_raster::DebugView;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// While the picture keeps changing, an inspected texture is copied no more often than this.
const READ_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Shown {
    #[default]
    Final,
    Export(String),
    Texture(String),
    Debug(DebugView),
}

/// What the panels ask for in one frame.
#[derive(Debug, Default)]
pub struct Wish {
    /// The picture's size in pixels, or `None` if the viewport is hidden.
    pub size: Option<Vec2>,
    pub marks: Marks,
    pub forces_raster: bool,
    pub wants_times: bool,
}

pub struct Screen {
    context: egui::Context,
    state: RenderState,
    pub painter: Worker<Frame, Painter>,
    pub shown: Shown,
    pub wish: Wish,
    wanted_reads: BTreeSet<String>,
    /// The textures that have been read back. The flag says whether the picture has changed since.
    reads: BTreeMap<String, (Result<Arc<Values>>, bool)>,
    last_read: Instant,
    offered: Option<Option<Prepared>>,
    /// What the last job was for.
    asked: Option<(Content, Marks, (u32, bool))>,
    frame: Option<(Frame, TextureId)>,
    /// Why the last job failed, or a graph was refused.
    pub fault: Option<Error>,
    is_refused: bool,
    is_current: bool,
}

impl Screen {
    pub fn new(context: &egui::Context, state: RenderState) -> Self {
        let (shown, wish, wanted_reads, reads, offered, asked, frame, fault, is_refused, is_current) =
            Default::default();
        let (painter, last_read) = (Worker::new(context), Instant::now());
        Self {
            context: context.clone(),
            state,
            painter,
            shown,
            wish,
            wanted_reads,
            reads,
            last_read,
            offered,
            asked,
            frame,
            fault,
            is_refused,
            is_current,
        }
    }

    pub fn frame(&self) -> Option<&Frame> {
        self.frame.as_ref().map(|(frame, _)| frame)
    }

    pub fn texture(&self) -> Option<TextureId> {
        self.frame.as_ref().map(|(_, id)| *id)
    }

    pub fn built(&self) -> Option<&Built> {
        self.frame()?.built.as_ref()
    }

    pub fn warm_up(&self) -> Option<WarmUp> {
        self.frame().map(|frame| frame.warm_up.clone())
    }

    pub fn offer(&mut self, graph: Prepared) {
        self.offered = Some(Some(graph));
    }

    pub fn forget_graph(&mut self) {
        (self.offered, self.shown) = (Some(None), Shown::Final);
    }

    /// Whether the picture is of what is wanted now. It may still be gaining samples.
    pub fn is_current(&self) -> bool {
        self.is_current
    }

    /// Gives a texture's last readback. It is kept up to date for as long as it is asked for in every frame.
    pub fn read(&mut self, name: &str) -> Option<&Result<Arc<Values>>> {
        self.wanted_reads.insert(name.into());
        self.reads.get(name).map(|(values, _)| values)
    }

    pub fn take_frame(&mut self) {
        let mut frame = match self.painter.take() {
            Some(Ok(frame)) => frame,
            Some(Err(error)) => return self.fault = Some(error),
            None => return,
        };
        self.is_refused |= frame.refusal.is_some();
        self.fault = frame.refusal.take().or(self.fault.take().filter(|_| self.is_refused));
        let generation = |it: &Frame| it.built.as_ref().map(|built| Arc::as_ptr(&built.package));
        let has_changed = self.frame().is_none_or(|last| {
            last.content != frame.content || last.frames != frame.frames || generation(last) != generation(&frame)
        });
        self.reads.values_mut().for_each(|(_, is_stale)| *is_stale |= has_changed);
        self.reads.extend(frame.reads.drain(..).map(|(name, values)| (name, (values, false))));
        let (mut renderer, device) = (self.state.renderer.write(), &self.state.device);
        let id = match self.frame.take() {
            Some((last, id)) if last.texture == frame.texture => id,
            last => {
                last.inspect(|(_, id)| renderer.free_texture(id));
                renderer.register_native_texture(device, &frame.texture, wgpu::FilterMode::Linear)
            }
        };
        self.frame = Some((frame, id));
    }

    pub fn start_frame(
        &mut self,
        gpu: &Arc<ludus_raster::Context>,
        loaded: Option<&Loaded>,
        orbit: &Orbit,
        most_frames: u32,
    ) {
        let (Wish { size, marks, forces_raster, wants_times }, wanted) =
            (std::mem::take(&mut self.wish), std::mem::take(&mut self.wanted_reads));
        self.reads.retain(|name, _| wanted.contains(name));
        let is_hidden = size.is_none() && wanted.is_empty();
        let (Some(loaded), Some(size)) = (loaded.cloned(), size.or(self.frame().map(|it| it.content.sight.size)))
        else {
            return self.is_current = true;
        };
        let export = if let Shown::Export(name) = &self.shown { Some(name.clone()) } else { None };
        let debug_view = if let Shown::Debug(view) = self.shown { Some(view) } else { None };
        let now = (
            Content { loaded, sight: Sight { camera: orbit.camera.clone(), size }, export, debug_view, forces_raster },
            marks,
            (most_frames, wants_times),
        );
        let is_new = self.offered.is_some() || self.asked.as_ref() != Some(&now);
        self.is_current = !is_new && (self.is_current || !self.painter.is_busy());
        if self.painter.is_busy() {
            return;
        }
        let has_failed = self.fault.is_some() && !self.is_refused;
        let is_unfinished = !has_failed && self.frame().is_some_and(|frame| !frame.is_finished);
        let is_due =
            |name: &String| is_new || !has_failed && self.reads.get(name).is_none_or(|(_, is_stale)| *is_stale);
        // The textures are read together, since reading one draws a frame, which would leave the others stale.
        let mut reads = if wanted.iter().any(is_due) { Vec::from_iter(wanted) } else { Vec::new() };
        if let Some(wait) = READ_INTERVAL.checked_sub(self.last_read.elapsed()).filter(|_| !reads.is_empty()) {
            self.context.request_repaint_after(wait);
            reads.clear();
        }
        if self.offered.is_none() && reads.is_empty() && (is_hidden || !is_new && !is_unfinished) {
            return;
        }
        self.last_read = if reads.is_empty() { self.last_read } else { Instant::now() };
        self.is_refused &= self.offered.is_none();
        let (content, marks, _) = self.asked.insert(now).clone();
        let (gpu, job) =
            (gpu.clone(), Job { content, marks, graph: self.offered.take(), reads, most_frames, wants_times });
        self.painter.start(move |painter| painter.paint(&gpu, job));
    }
}
