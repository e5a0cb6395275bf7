//! From an overlay's shapes to quads in pixels. Lines are clipped here, in `f64`, before they are divided by depth.

use super::list::{Item, Overlay, Pen};
use super::text::Text;
use crate::camera::eye::Eye;
use crate::camera::viewport::Mapping;
use crate::context::Context;
use crate::records::Mark;
use crate::report::FrameReport;
use crate::stage::Stage;
use glam::{BVec3, DVec2, DVec3, Vec2, Vec4};
use ludus_core::Result;
use std::ops::Range;

const LINE: u32 = 0;
const SPRITE: u32 = 1;
const GLYPH: u32 = 2;
const OUTLINE: u32 = 3;
/// In pixels. The search in `marks.wgsl` reaches no farther.
const MAX_OUTLINE_WIDTH: f32 = 12.0;

/// The texture that a mark reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    White,
    Glyphs,
    Mask,
    Sprite(usize),
}

/// Marks that follow each other, and can be drawn in one call.
#[derive(Clone, Debug)]
pub struct Run {
    pub source: Source,
    pub scissor: [Vec2; 2],
    pub marks: Range<u32>,
}

#[derive(Debug, Default)]
pub struct Marks {
    pub marks: Vec<Mark>,
    pub runs: Vec<Run>,
    scissor: [Vec2; 2],
}

/// The part of a segment that is on the positive side of every plane. `planes` gives a point's signed distance from
/// each.
fn clip<const N: usize>([mut start, mut end]: [DVec3; 2], planes: impl Fn(DVec3) -> [f64; N]) -> Option<[DVec3; 2]> {
    for plane in 0..N {
        match (planes(start)[plane], planes(end)[plane]) {
            (..0.0, ..0.0) => return None,
            (from @ ..0.0, to) => start = end.lerp(start, to / (to - from)),
            (from, to @ ..0.0) => end = start.lerp(end, from / (from - to)),
            _ => {}
        }
    }
    Some([start, end])
}

/// From the eye's space to the pixels of a picture that covers `visible`.
struct Projector<'a> {
    eye: &'a Eye,
    visible: [DVec2; 2],
}

impl Projector<'_> {
    /// A point's pixel in homogeneous coordinates: divide by the third element to get the pixel.
    fn homogeneous(&self, local: DVec3) -> DVec3 {
        let ([min, max], [corner, end]) = (self.eye.window.map(|at| at.as_dvec2()), self.visible);
        let spread = if self.eye.is_orthographic { 1.0 } else { local.z };
        let share = DVec2::new(local.x - min.x * spread, max.y * spread - local.y) / (max - min);
        (corner * spread + share * (end - corner)).extend(spread)
    }

    /// A point's pixel, or `None` if the point is nearer than the near plane.
    fn pixel(&self, local: DVec3) -> Option<Vec2> {
        let point = self.homogeneous(local);
        (local.z >= 0.999 * f64::from(self.eye.near)).then(|| (point.truncate() / point.z).as_vec2())
    }

    /// A point's distances from the frustum's planes. All are positive inside the frustum, widened by `margin` pixels.
    fn planes(&self, local: DVec3, margin: f64) -> [f64; 5] {
        let point = self.homogeneous(local);
        let from_start = point.truncate() - (self.visible[0] - margin) * point.z;
        let to_end = (self.visible[1] + margin) * point.z - point.truncate();
        [local.z - f64::from(self.eye.near), from_start.x, from_start.y, to_end.x, to_end.y]
    }
}

impl Marks {
    /// `mapping` is in the canvas's own pixels.
    pub fn fill(
        &mut self,
        (context, text): (&Context, &mut Text),
        overlay: &Overlay,
        (stage, eye): (&Stage, &Eye),
        mapping: &Mapping,
        report: &mut FrameReport,
    ) -> Result<()> {
        self.marks.clear();
        self.runs.clear();
        (report.dropped_marks, report.missing_glyphs) = (overlay.dropped, 0);
        let (projector, scale) = (Projector { eye, visible: mapping.visible.map(|at| at.as_dvec2()) }, mapping.scale());
        let pixels_of = |pen: &Pen| (pen.width * scale.min_element()).clamp(1.0, 4096.0);
        self.scissor = mapping.visible;
        self.add_outline(overlay, stage, &projector, pixels_of(&overlay.outline));
        for item in &overlay.items {
            let mark = |kind, ends, source, color: Vec4, width| Mark { ends, source, color: color.into(), width, kind };
            match item {
                Item::Line(ends, pen) => {
                    let inside =
                        clip(ends.map(|end| eye.local(end)), |local| projector.planes(local, pixels_of(pen).into()));
                    let Some([start, end]) = inside else { continue };
                    let Some(pixels) = projector.pixel(start).zip(projector.pixel(end)) else { continue };
                    let distances = if pen.is_on_top { Vec2::ZERO } else { Vec2::new(start.z as f32, end.z as f32) };
                    self.add(Source::White, mark(LINE, pixels.into(), [distances; 2], pen.color, pixels_of(pen)));
                }
                Item::ScreenLine(ends, pen) => {
                    let ends = ends.map(|end| mapping.physical(end));
                    self.add(Source::White, mark(LINE, ends, [Vec2::ZERO; 2], pen.color, pixels_of(pen)));
                }
                &Item::Quad { corners, color, sprite } => {
                    let ends = corners.map(|corner| mapping.physical(corner));
                    self.add(
                        sprite.map_or(Source::White, Source::Sprite),
                        mark(SPRITE, ends, [Vec2::ZERO, Vec2::ONE], color, 0.0),
                    );
                }
                Item::Text { anchor, offset, bytes, size, color } => {
                    let origin = anchor.map_or(Some(mapping.content[0]), |anchor| projector.pixel(eye.local(anchor)));
                    let Some(corner) = origin.map(|origin| (origin + *offset * scale).round()) else { continue };
                    let layout = text.layout(context, &overlay.text[bytes.clone()], size * scale.min_element())?;
                    report.dropped_marks += layout.dropped;
                    report.missing_glyphs += layout.missing;
                    for glyph in &layout.glyphs {
                        self.add(
                            Source::Glyphs,
                            mark(GLYPH, glyph.corners.map(|at| corner + at), glyph.source, *color, 0.0),
                        );
                    }
                }
                Item::Scissor(corners) => {
                    let within =
                        |corner: Vec2| mapping.visible[0].max(mapping.physical(corner).round()).min(mapping.visible[1]);
                    self.scissor = corners.map_or(mapping.visible, |corners| corners.map(within));
                }
            }
        }
        report.marks = self.marks.len() as u32;
        Ok(())
    }

    /// One quad over the selection's box, or over the whole picture if the box crosses the near plane.
    fn add_outline(&mut self, overlay: &Overlay, stage: &Stage, projector: &Projector, width: f32) {
        let boxes = overlay.selected().iter().filter_map(|&id| Some(stage.object(id)?.extent));
        let Some(extent) = boxes.reduce(|all, one| all.union(one)) else { return };
        let ([start, end], half) = (self.scissor, extent.half.as_dvec3());
        let corner = |bits: u8| {
            extent.center + DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), half, -half)
        };
        let widen = |[min, max]: [Vec2; 2], bits| {
            projector.pixel(projector.eye.local(corner(bits))).map(|at| [min.min(at), max.max(at)])
        };
        let [min, max] = (0..8).try_fold([Vec2::INFINITY, Vec2::NEG_INFINITY], widen).unwrap_or([start, end]);
        let mask_pixel = ((end - start) / projector.eye.size.as_vec2()).min_element();
        let ends = [min - 10.0 * mask_pixel, max + 10.0 * mask_pixel].map(|at| at.round().clamp(start, end));
        let (source, width) =
            (ends.map(|at| (at - start) / (end - start)), (width / mask_pixel).clamp(2.0, MAX_OUTLINE_WIDTH));
        self.add(Source::Mask, Mark { ends, source, color: overlay.outline.color.into(), width, kind: OUTLINE });
    }

    fn add(&mut self, source: Source, mark: Mark) {
        if !self.scissor[0].cmplt(self.scissor[1]).all() {
            return;
        }
        let place = self.marks.len() as u32;
        self.marks.push(mark);
        match self.runs.last_mut() {
            Some(run) if (run.source, run.scissor) == (source, self.scissor) => run.marks.end += 1,
            _ => self.runs.push(Run { source, scissor: self.scissor, marks: place..place + 1 }),
        }
    }
}
