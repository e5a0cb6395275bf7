//! Cuts a slow frame into several submissions, so that none comes near a driver's watchdog.
//!
//! A frame's time may lie in its fragments or in its vertices, and the host cannot tell which. So a pass is cut both ways:
//! into bands of rows, and into shares of its triangles. Each pixel still gets its triangles in their order.

use crate::device::uploads::Uploads;
use ludus_gpu::Gpu;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use web_time::{Duration, Instant};
use wgpu::{CommandEncoder, LoadOp, RenderPass, RenderPassDescriptor, RenderPassTimestampWrites};

/// Windows resets a GPU after two seconds. The margin is for pieces that cost more than others, and for a view that turns.
const SUBMISSION_SECONDS: f64 = 0.2;
/// No GPU takes long over the vertices of this many triangles.
const LEAST_SHARE: u64 = 1 << 18;
/// Every band draws all the triangles again. Without a limit on that, more bands would make a frame slower without end.
const MOST_REDRAWN: u64 = 1 << 24;
/// An integrated GPU takes this many pixels, or this many triangles, in a submission until a frame has been timed.
const GUESSED_WORK: u64 = 1 << 21;

/// How long the last two frames took.
#[derive(Debug, Default)]
pub struct FrameTime(Arc<Mutex<[Option<Duration>; 2]>>);

impl FrameTime {
    /// Any one pass may be nearly all of a frame, so each is cut into this many pieces.
    ///
    /// A frame that ended while the host was idle seems slow, so the shorter of the two times counts.
    pub fn pieces(&self) -> Option<u32> {
        let took = self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().flatten().min().copied();
        took.map(|it| ((it.as_secs_f64() / SUBMISSION_SECONDS).ceil() as u32).max(1))
    }

    /// [`Self::pieces`], or a guess for a raster frame of this size.
    pub fn pieces_or_guess(&self, gpu: &Gpu, [width, height]: [u32; 2], triangles: impl FnOnce() -> u64) -> u32 {
        let guess = || (u64::from(width) * u64::from(height)).max(triangles()).div_ceil(GUESSED_WORK) as u32;
        self.pieces().or_else(|| (gpu.info.device_type == wgpu::DeviceType::IntegratedGpu).then(guess)).unwrap_or(1)
    }

    /// Takes a time that is known exactly.
    pub fn observe(&self, took: Duration) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = [Some(took); 2];
    }

    /// Times a frame from `start` until the encoder's work is reported done, unless an earlier frame is still being timed.
    /// That includes the host's own delays, which only makes the pieces smaller than they need be.
    pub fn time(&self, encoder: &CommandEncoder, start: Instant) {
        if Arc::strong_count(&self.0) == 1 {
            let shared = self.0.clone();
            encoder.on_submitted_work_done(move || {
                let mut times = shared.lock().unwrap_or_else(PoisonError::into_inner);
                *times = [times[1], Some(start.elapsed())];
            });
        }
    }
}

/// A frame's commands. A frame that is cut is submitted as it is recorded, so its encoder must not be a host's.
#[derive(Debug)]
pub struct Commands<'a> {
    pub gpu: &'a Gpu,
    pub encoder: &'a mut CommandEncoder,
    pub uploads: &'a mut Uploads,
    /// Into how many pieces each pass is cut, or `None` if the frame stays whole.
    pub pieces: Option<u32>,
}

/// What a render pass costs, and so how it is cut.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// The size of its targets, if its fragments are shaded.
    pub shaded: Option<[u32; 2]>,
    /// The triangles of the frame that it is part of.
    pub triangles: u64,
}

impl Commands<'_> {
    /// If the frame is cut, submits what has been recorded.
    pub fn end_piece(&mut self) {
        if self.pieces.is_some() {
            self.uploads.finish(self.encoder);
            let full = std::mem::replace(self.encoder, self.gpu.device.create_command_encoder(&Default::default()));
            self.gpu.queue.submit([full.finish()]);
        }
    }

    /// Records a render pass. `draw` is called for each piece, and must make all its draws through the share.
    pub fn render(
        &mut self,
        descriptor: &RenderPassDescriptor,
        load: Load,
        mut draw: impl FnMut(&mut RenderPass, &mut Share),
    ) {
        let Some(pieces) = self.pieces else {
            return draw(
                &mut self.encoder.begin_render_pass(descriptor),
                &mut Share { wanted: 0..u64::MAX, passed: 0 },
            );
        };
        let share_size = load.triangles.div_ceil(pieces.into()).max(LEAST_SHARE);
        let bands = pieces.min((MOST_REDRAWN / load.triangles.max(1)).clamp(4, 64) as u32);
        let [width, height] = load.shaded.unwrap_or([0, 1]);
        let rows = height.div_ceil(bands);
        for top in (0..height).step_by(rows as usize) {
            let (mut first, mut total) = (0, 1);
            while first < total {
                let mut pass = begin_piece(self.encoder, descriptor, top == 0 && first == 0, false);
                if load.shaded.is_some() {
                    pass.set_scissor_rect(0, top, width, rows.min(height - top));
                }
                let mut share = Share { wanted: first..first + share_size, passed: 0 };
                draw(&mut pass, &mut share);
                drop(pass);
                self.end_piece();
                (first, total) = (share.wanted.end, share.passed);
            }
        }
        drop(begin_piece(self.encoder, descriptor, false, true));
    }
}

/// Only a pass's first piece clears its targets, and only its last resolves them.
fn begin_piece<'e>(
    encoder: &'e mut CommandEncoder,
    whole: &RenderPassDescriptor,
    is_first: bool,
    is_last: bool,
) -> RenderPass<'e> {
    let (mut colors, mut depth) = (whole.color_attachments.to_vec(), whole.depth_stencil_attachment.clone());
    if !is_first {
        colors.iter_mut().flatten().for_each(|color| color.ops.load = LoadOp::Load);
        depth.iter_mut().flat_map(|it| &mut it.depth_ops).for_each(|ops| ops.load = LoadOp::Load);
    }
    if !is_last {
        colors.iter_mut().flatten().for_each(|color| color.resolve_target = None);
    }
    let times =
        whole.timestamp_writes.as_ref().filter(|_| is_first || is_last).map(|times| RenderPassTimestampWrites {
            query_set: times.query_set,
            beginning_of_pass_write_index: times.beginning_of_pass_write_index.filter(|_| is_first),
            end_of_pass_write_index: times.end_of_pass_write_index.filter(|_| is_last),
        });
    encoder.begin_render_pass(&RenderPassDescriptor {
        label: whole.label,
        color_attachments: &colors,
        depth_stencil_attachment: depth,
        timestamp_writes: times,
        ..Default::default()
    })
}

/// The triangles that one piece draws, counted through all the draws of its pass.
#[derive(Debug)]
pub struct Share {
    wanted: Range<u64>,
    passed: u64,
}

impl Share {
    /// Counts a draw, and returns what the piece has of it, as draws of some triangles for some instances.
    pub fn take(
        &mut self,
        triangles: &Range<u32>,
        instances: Range<u32>,
    ) -> impl Iterator<Item = [Range<u32>; 2]> + use<> {
        let (each, first, first_triangle) = (triangles.len().max(1) as u64, self.passed, triangles.start);
        self.passed += triangles.len() as u64 * instances.len() as u64;
        let [mut at, end] = [self.wanted.start, self.wanted.end].map(|it| it.clamp(first, self.passed) - first);
        std::iter::from_fn(move || {
            let (left, within) = (end.checked_sub(at).filter(|&it| it > 0)?, at % each);
            let (length, count) =
                if within == 0 && left >= each { (each, left / each) } else { (left.min(each - within), 1) };
            let [triangle, instance] = [first_triangle + within as u32, instances.start + (at / each) as u32];
            at += length * count;
            Some([triangle..triangle + length as u32, instance..instance + count as u32])
        })
    }

    /// Draws the one triangle that covers the target, if it falls to this piece.
    pub fn draw_screen(&mut self, pass: &mut RenderPass, pipeline: &wgpu::RenderPipeline) {
        if self.take(&(0..1), 0..1).next().is_some() {
            pass.set_pipeline(pipeline);
            pass.draw(0..3, 0..1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_hold_every_triangle_once_and_in_order() {
        let draws = [[3..10, 0..1], [0..0, 1..3], [5..9, 3..12], [0..1, 12..14]];
        let drawn = |wanted| {
            let mut share = Share { wanted, passed: 0 };
            let parts = Vec::from_iter(
                draws.iter().flat_map(|[triangles, instances]| share.take(triangles, instances.clone())),
            );
            let pairs = |[triangles, instances]: [Range<u32>; 2]| {
                instances.flat_map(move |it| triangles.clone().map(move |triangle| [it, triangle]))
            };
            (parts.len(), Vec::from_iter(parts.into_iter().flat_map(pairs)))
        };
        let (count, whole) = drawn(0..u64::MAX);
        assert_eq!((count, whole.len()), (3, 45));
        for size in 1..20 {
            let shares = Vec::from_iter((0..45).step_by(size).map(|first| drawn(first..first + size as u64).1));
            assert!(shares.iter().all(|it| it.len() <= size) && shares.concat() == whole, "{size}");
        }
    }
}
