//! Draws an overlay onto a canvas, which holds the tone-mapped picture in linear colour until it is encoded.

use super::list::Overlay;
use super::marks::{Marks, Source};
use super::text::Text;
use crate::camera::eye::Eye;
use crate::camera::viewport::Mapping;
use crate::context::Context;
use crate::device::formats::{COLOR_FORMAT, MASK_FORMAT};
use crate::device::memory::Category::Views;
use crate::device::render_pass::{attachment, begin};
use crate::device::resources::{Buffer, Image, ImageShape};
use crate::device::timers::Timers;
use crate::device::uploads::{Bound, PictureInput, Uploads};
use crate::records::Canvas;
use crate::report::FrameReport;
use crate::stage::Stage;
use ludus_core::Result;
use std::sync::Arc;
use wgpu::{CommandEncoder, TextureView};

#[derive(Debug)]
pub struct Painter {
    context: Arc<Context>,
    pub text: Text,
    marks: Marks,
    record: Canvas,
    buffer: Buffer,
    input: PictureInput,
    /// The canvas and the mask are each made when first needed.
    canvas: Option<Image>,
    mask: Option<Image>,
    bound_mask: Bound<TextureView>,
    white: wgpu::BindGroup,
}

fn fit(context: &Context, image: &mut Option<Image>, shape: ImageShape) -> Result<()> {
    if image.as_ref().is_none_or(|image| image.size() != shape.size) {
        *image = Some(context.image("overlay", Views, shape)?);
    }
    Ok(())
}

impl Painter {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        Ok(Self {
            context: context.clone(),
            text: Text::new(),
            marks: Marks::default(),
            record: Canvas::default(),
            buffer: context.buffer("marks", Views, 256, wgpu::BufferUsages::VERTEX)?,
            input: PictureInput::new::<Canvas>(context)?,
            canvas: None,
            mask: None,
            bound_mask: Bound::default(),
            white: context.sprite_group(&context.white),
        })
    }

    pub fn plan(
        &mut self,
        overlay: &Overlay,
        stage: &Stage,
        eye: &Eye,
        mapping: &Mapping,
        report: &mut FrameReport,
    ) -> Result<()> {
        let (context, mapping) = (&*self.context, mapping.at_origin());
        self.text.begin_frame();
        self.marks.fill((context, &mut self.text), overlay, (stage, eye), &mapping, report)?;
        // Glyphs of earlier frames may have filled the atlas.
        if self.text.is_full {
            self.text.start_over();
            self.marks.fill((context, &mut self.text), overlay, (stage, eye), &mapping, report)?;
            self.text.is_full = false;
        }
        if !self.marks.marks.is_empty() {
            fit(context, &mut self.canvas, ImageShape::target(mapping.region[1].as_uvec2(), COLOR_FORMAT))?;
        }
        if self.has_outline() {
            fit(context, &mut self.mask, ImageShape::target(eye.size, MASK_FORMAT))?;
        }
        let ([corner, end], is_orthographic) = (mapping.visible, eye.is_orthographic.into());
        let (size, whole_size) = ((end - corner).into(), mapping.region[1].into());
        self.record = Canvas { corner: corner.into(), size, whole_size, is_orthographic, padding: [0] };
        context.reserve(&mut self.buffer, "marks", size_of_val(&self.marks.marks[..]))
    }

    fn has_outline(&self) -> bool {
        self.marks.runs.first().is_some_and(|run| run.source == Source::Mask)
    }

    /// `None` if the planned frame has nothing to paint.
    pub fn canvas(&self) -> Option<&TextureView> {
        self.canvas.as_ref().filter(|_| !self.marks.marks.is_empty()).map(|canvas| &canvas.view)
    }

    /// The image that the selection must be drawn into first, if there is a selection.
    pub fn mask(&self) -> Option<&Image> {
        self.mask.as_ref().filter(|_| self.has_outline())
    }

    /// `scene` holds the distances that lines are tested against.
    pub fn paint(
        &mut self,
        (encoder, uploads, timers): (&mut CommandEncoder, &mut Uploads, &mut Timers),
        pipeline: &wgpu::RenderPipeline,
        overlay: &Overlay,
        scene: &TextureView,
    ) {
        let Some(canvas) = &self.canvas else { return };
        uploads.write(encoder, &self.buffer, bytemuck::cast_slice(&self.marks.marks));
        let input = self.input.set(&self.context, uploads, encoder, bytemuck::bytes_of(&self.record), scene);
        let mask = self
            .mask
            .as_ref()
            .map(|mask| self.bound_mask.get(mask.view.clone(), |view| self.context.sprite_group(view)));
        let mut pass = begin(encoder, Some(timers), "overlays", &[attachment(&canvas.view, wgpu::LoadOp::Load)]);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, input, &[]);
        pass.set_vertex_buffer(0, self.buffer.raw.slice(..));
        for run in &self.marks.runs {
            let source = match run.source {
                Source::White => Some(&self.white),
                Source::Glyphs => self.text.bind_group(),
                Source::Mask => mask,
                Source::Sprite(index) => Some(&overlay.sprites[index].bind_group),
            };
            let (corner, size) = (run.scissor[0].as_uvec2(), (run.scissor[1] - run.scissor[0]).as_uvec2());
            pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
            pass.set_bind_group(1, source, &[]);
            pass.draw(0..4, run.marks.clone());
        }
    }
}
