//! The shapes of an overlay, in the order that they are painted.

use crate::assets::texture::Role;
use crate::context::Context;
use crate::device::resources::Image;
use glam::{DVec3, Vec2, Vec4};
use ludus_core::Result;
use ludus_scene::{InstanceId, Texture};
use std::ops::Range;
use std::sync::Arc;

/// How lines are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub(crate) color: Vec4,
    pub(crate) width: f32,
    pub(crate) is_on_top: bool,
}

impl Pen {
    /// A colour in linear RGB with straight alpha, and a width in logical units, which is never under a pixel.
    /// Opaque surfaces hide its lines.
    pub fn new(color: [f32; 4], width: f32) -> Self {
        Self { color: color.into(), width, is_on_top: false }
    }

    /// The same pen, with lines that no surface hides.
    pub fn on_top(self) -> Self {
        Self { is_on_top: true, ..self }
    }

    #[doc(hidden)]
    pub fn with_rgb(self, rgb: [f32; 3]) -> Self {
        Self { color: glam::Vec3::from(rgb).extend(self.color.w), ..self }
    }

    fn is_finite(&self) -> bool {
        self.color.is_finite() && self.width.is_finite()
    }
}

/// Points on the screen are in logical units, and a rectangle is its least and greatest corner.
#[derive(Clone, Debug)]
pub enum Item {
    Line([DVec3; 2], Pen),
    ScreenLine([Vec2; 2], Pen),
    Quad {
        corners: [Vec2; 2],
        color: Vec4,
        sprite: Option<usize>,
    },
    /// Its top left corner lies `offset` from a point of the world, or from the screen's corner.
    Text {
        anchor: Option<DVec3>,
        offset: Vec2,
        bytes: Range<usize>,
        size: f32,
        color: Vec4,
    },
    Scissor(Option<[Vec2; 2]>),
}

#[derive(Debug)]
pub struct Sprite {
    pub bind_group: wgpu::BindGroup,
    digest: u128,
    is_used: bool,
    _image: Arc<Image>,
}

#[derive(Debug)]
pub struct Overlay {
    context: Arc<Context>,
    pub(crate) items: Vec<Item>,
    pub(crate) text: String,
    /// Sprites from before the last clearing are kept, so that a list which is rebuilt each frame uploads nothing.
    pub(crate) sprites: Vec<Sprite>,
    selected: Vec<InstanceId>,
    pub(crate) outline: Pen,
    pub(crate) dropped: u32,
    marks: usize,
}

impl Overlay {
    pub(crate) fn new(context: &Arc<Context>) -> Self {
        let (items, text, sprites, selected) = Default::default();
        Self {
            context: context.clone(),
            items,
            text,
            sprites,
            selected,
            outline: Pen::new([1.0; 4], 2.0),
            dropped: 0,
            marks: 0,
        }
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.text.clear();
        self.selected.clear();
        self.sprites.retain_mut(|sprite| std::mem::take(&mut sprite.is_used));
        (self.dropped, self.marks) = (0, 0);
    }

    /// Whether a whole shape can be added. A shape that cannot is counted as dropped.
    fn admits(&mut self, marks: usize, is_finite: bool) -> bool {
        let admits = is_finite && self.marks + marks <= self.context.budgets.overlay_marks as usize;
        if admits {
            self.marks += marks;
        } else {
            self.dropped = self.dropped.saturating_add(1);
        }
        admits
    }

    pub fn lines(&mut self, lines: impl Iterator<Item = [DVec3; 2]> + Clone, pen: Pen) {
        if self.admits(lines.clone().count(), pen.is_finite() && lines.clone().flatten().all(DVec3::is_finite)) {
            self.items.extend(lines.map(|ends| Item::Line(ends, pen)));
        }
    }

    pub fn screen_line(&mut self, ends: [Vec2; 2], pen: Pen) {
        if self.admits(1, pen.is_finite() && (ends[0] - ends[1]).is_finite()) {
            self.items.push(Item::ScreenLine(ends, pen));
        }
    }

    pub fn quad(&mut self, corners: [Vec2; 2], color: Vec4, texture: Option<&Texture>) -> Result<()> {
        let sprite = texture.map(|texture| self.sprite(texture)).transpose()?;
        if self.admits(1, color.is_finite() && (corners[0] - corners[1]).is_finite()) {
            self.items.push(Item::Quad { corners, color, sprite });
        }
        Ok(())
    }

    pub fn text(&mut self, anchor: Option<DVec3>, offset: Vec2, text: &str, size: f32, color: Vec4) {
        let is_finite =
            anchor.is_none_or(DVec3::is_finite) && offset.is_finite() && color.is_finite() && size.is_finite();
        if self.admits(text.chars().count(), is_finite && size > 0.0) {
            let bytes = self.text.len()..self.text.len() + text.len();
            self.text.push_str(text);
            self.items.push(Item::Text { anchor, offset, bytes, size, color });
        }
    }

    pub fn scissor(&mut self, corners: Option<[Vec2; 2]>) {
        self.items.pop_if(|last| matches!(last, Item::Scissor(_)));
        self.items.push(Item::Scissor(corners));
    }

    pub fn select(&mut self, instances: &[InstanceId], pen: Pen) {
        self.selected.clear();
        if self.admits(0, pen.is_finite()) {
            self.selected.extend(instances);
            self.outline = pen;
        }
    }

    pub(crate) fn selected(&self) -> &[InstanceId] {
        &self.selected
    }

    fn sprite(&mut self, texture: &Texture) -> Result<usize> {
        let (context, digest) = (&self.context, texture.digest());
        let index = self.sprites.iter().position(|sprite| sprite.digest == digest).unwrap_or(self.sprites.len());
        if index == self.sprites.len() {
            let image = context
                .texture(texture, Role::Coverage { channel: 3, cutoff: None })
                .map_err(|it| it.about("sprite"))?;
            let bind_group = context.sprite_group(&image.view);
            self.sprites.push(Sprite { bind_group, digest, is_used: true, _image: image });
        }
        self.sprites[index].is_used = true;
        Ok(index)
    }
}
