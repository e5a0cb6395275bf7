//! Shaped text, and the atlas of its glyphs. A label that was drawn before is neither shaped nor rasterised again.
//!
//! The atlas is filled shelf by shelf, and nothing in it moves. When it is full, a new one starts.

use crate::context::Context;
use crate::device::memory::Category::Views;
use crate::device::resources::{Image, ImageShape, extent};
use cosmic_text::fontdb::{Database, Source};
use cosmic_text::{Attrs, Buffer, CacheKey, Family, FontSystem, Metrics, Shaping, SwashCache, SwashContent};
use glam::{UVec2, Vec2};
use ludus_core::{Error, Result};
use std::collections::HashMap;
use std::sync::Arc;

const ATLAS_SIDE: u32 = 2048;
/// In pixels. Larger text is drawn at this size.
const MAX_SIZE: f32 = 1024.0;
/// Past this many, the layouts that the last frame did not use are dropped.
const MAX_IDLE_LAYOUTS: usize = 1024;
const LINE_SPACING: f32 = 1.25;

#[derive(Clone, Copy, Debug)]
pub struct Glyph {
    /// In pixels.
    pub corners: [Vec2; 2],
    /// In the atlas, from 0 to 1.
    pub source: [Vec2; 2],
}

#[derive(Debug, Default)]
pub struct Layout {
    pub glyphs: Vec<Glyph>,
    pub missing: u32,
    /// Glyphs that the atlas had no room for.
    pub dropped: u32,
    is_used: bool,
}

#[derive(Debug)]
struct Atlas {
    image: Image,
    bind_group: wgpu::BindGroup,
    /// `None` for a glyph that leaves no ink. Corners are relative to the pen.
    glyphs: HashMap<CacheKey, Option<Glyph>>,
    cursor: UVec2,
    shelf_height: u32,
}

#[derive(Debug)]
pub struct Text {
    fonts: FontSystem,
    /// The host's first font, or else the built-in one.
    preferred: Option<cosmic_text::fontdb::ID>,
    rasteriser: SwashCache,
    layouts: HashMap<(u128, u32), Layout>,
    atlas: Option<Atlas>,
    pub is_full: bool,
}

impl Text {
    pub fn new() -> Self {
        let mut database = Database::new();
        database.load_font_source(Source::Binary(Arc::new(epaint_default_fonts::UBUNTU_LIGHT)));
        let fonts = FontSystem::new_with_locale_and_db("en-US".into(), database);
        Self {
            fonts,
            preferred: None,
            rasteriser: SwashCache::new(),
            layouts: HashMap::new(),
            atlas: None,
            is_full: false,
        }
    }

    pub fn add_font(&mut self, bytes: Vec<u8>) -> Result<()> {
        let faces = self.fonts.db_mut().load_font_source(Source::Binary(Arc::new(bytes)));
        let first =
            faces.first().ok_or_else(|| Error::malformed("these bytes hold no font", "give a TTF, OTF or TTC file"))?;
        self.preferred.get_or_insert(*first);
        self.layouts.clear();
        Ok(())
    }

    pub fn bind_group(&self) -> Option<&wgpu::BindGroup> {
        self.atlas.as_ref().map(|atlas| &atlas.bind_group)
    }

    pub fn begin_frame(&mut self) {
        if self.layouts.len() > MAX_IDLE_LAYOUTS {
            self.layouts.retain(|_, layout| layout.is_used);
        }
        self.layouts.values_mut().for_each(|layout| layout.is_used = false);
    }

    pub fn start_over(&mut self) {
        self.layouts.clear();
        (self.atlas, self.is_full) = (None, false);
    }

    /// Lays out text with its top left corner at zero. `size` is in pixels.
    pub fn layout(&mut self, context: &Context, text: &str, size: f32) -> Result<&Layout> {
        let size = ((4.0 * size).round() / 4.0).clamp(1.0, MAX_SIZE);
        let key = (xxhash_rust::xxh3::xxh3_128(text.as_bytes()), size.to_bits());
        if !self.layouts.contains_key(&key) {
            let layout = self.shape(context, text, size)?;
            self.layouts.insert(key, layout);
        }
        let layout = self.layouts.entry(key).or_default();
        layout.is_used = true;
        Ok(layout)
    }

    fn shape(&mut self, context: &Context, text: &str, size: f32) -> Result<Layout> {
        let atlas = self.atlas.take().map_or_else(|| Atlas::new(context), Ok)?;
        let (atlas, database) = (self.atlas.insert(atlas), self.fonts.db());
        let face = self.preferred.and_then(|id| database.face(id)).or(database.faces().next()).cloned();
        let attributes = face.iter().fold(Attrs::new(), |plain, face| {
            let family = face.families.first().map_or(Family::SansSerif, |(name, _)| Family::Name(name));
            plain.family(family).weight(face.weight).style(face.style).stretch(face.stretch)
        });
        let (mut buffer, mut layout) = (Buffer::new_empty(Metrics::relative(size, LINE_SPACING)), Layout::default());
        buffer.set_text(text, &attributes, Shaping::Advanced, Some(cosmic_text::Align::Left));
        buffer.shape_until_scroll(&mut self.fonts, false);
        for (run, shaped) in
            buffer.layout_runs().flat_map(|run| run.glyphs.iter().map(move |glyph| (run.line_y, glyph)))
        {
            let placed = shaped.physical((0.0, run.round()), 1.0);
            layout.missing += u32::from(shaped.glyph_id == 0);
            if !atlas.glyphs.contains_key(&placed.cache_key) {
                let image = self.rasteriser.get_image_uncached(&mut self.fonts, placed.cache_key);
                let ink = image.filter(|image| !image.data.is_empty());
                let Some(glyph) = ink.map_or(Some(None), |image| atlas.add(context, &image).map(Some)) else {
                    layout.dropped += 1;
                    self.is_full = true;
                    continue;
                };
                atlas.glyphs.insert(placed.cache_key, glyph);
            }
            let pen = Vec2::new(placed.x as f32, placed.y as f32);
            layout.glyphs.extend(
                atlas.glyphs[&placed.cache_key].map(|it| Glyph { corners: it.corners.map(|at| at + pen), ..it }),
            );
        }
        Ok(layout)
    }
}

impl Atlas {
    fn new(context: &Context) -> Result<Self> {
        let image = context.image(
            "glyph atlas",
            Views,
            ImageShape::sampled(UVec2::splat(ATLAS_SIDE), wgpu::TextureFormat::R8Unorm),
        )?;
        let bind_group = context.sprite_group(&image.view);
        Ok(Self { image, bind_group, glyphs: HashMap::new(), cursor: UVec2::ONE, shelf_height: 0 })
    }

    /// Adds a glyph to the atlas, with a border of one clear texel. `None` if there is no room.
    fn add(&mut self, context: &Context, image: &cosmic_text::SwashImage) -> Option<Glyph> {
        let size = UVec2::new(image.placement.width, image.placement.height);
        if self.cursor.x + size.x >= ATLAS_SIDE {
            self.cursor = UVec2::new(1, self.cursor.y + std::mem::take(&mut self.shelf_height) + 1);
        }
        let corner = Some(self.cursor).filter(|corner| (corner + size).max_element() < ATLAS_SIDE)?;
        (self.cursor.x, self.shelf_height) = (corner.x + size.x + 1, self.shelf_height.max(size.y));
        // A glyph in colour gives only its alpha.
        let stride = if image.content == SwashContent::Mask { 1 } else { 4 };
        let coverage = Vec::from_iter(image.data.iter().copied().skip(stride - 1).step_by(stride));
        let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 };
        let target = wgpu::TexelCopyTextureInfo { origin, ..self.image.view.texture().as_image_copy() };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.x), ..Default::default() };
        context.gpu.queue.write_texture(target, &coverage, layout, extent(size));
        let bearing = Vec2::new(image.placement.left as f32, -image.placement.top as f32);
        let source = [corner, corner + size].map(|at| at.as_vec2() / ATLAS_SIDE as f32);
        Some(Glyph { corners: [bearing, bearing + size.as_vec2()], source })
    }
}
