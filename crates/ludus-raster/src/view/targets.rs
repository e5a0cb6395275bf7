//! The images that a view draws into on the way to the host's, and the lists of lights that it shades from.

use crate::context::Context;
use crate::device::formats::{COLOR_FORMAT, DEPTH_FORMAT, GBUFFER_FORMATS};
use crate::device::memory::Category::Views;
use crate::device::resources::{Buffer, Image, ImageShape};
use crate::settings::RasterSettings;
use glam::{UVec2, UVec3};
use ludus_core::Result;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

/// These must match the constants in `cluster_grid.wgsl`.
pub const CLUSTERS: UVec3 = UVec3::new(32, 18, 32);
const LIST_WORDS: u32 = 128;
const LIST_TEXTURE_WIDTH: u32 = 2048;

#[derive(Debug)]
pub struct Targets {
    /// See `scene_color` in `eye.wgsl`.
    pub color: Image,
    /// With MSAA, the multisampled image that is resolved into `color`.
    pub samples: Option<Image>,
    pub depth: Image,
    pub gbuffer: Option<([Image; 4], wgpu::BindGroup)>,
}

impl Targets {
    pub fn new(context: &Context, size: UVec2, settings: &RasterSettings) -> Result<Self> {
        let image = |shape| context.image("picture", Views, shape);
        let plain = |format| ImageShape::target(size, format);
        let sampled = |format| ImageShape { samples: 4, usage: TextureUsages::RENDER_ATTACHMENT, ..plain(format) };
        let color =
            image(ImageShape { usage: plain(COLOR_FORMAT).usage | TextureUsages::COPY_SRC, ..plain(COLOR_FORMAT) })?;
        let depth = image(if settings.msaa { sampled(DEPTH_FORMAT) } else { plain(DEPTH_FORMAT) })?;
        let gbuffer = || -> Result<_> {
            let [glow, albedo, reflectance, normals] = GBUFFER_FORMATS.map(|format| image(plain(format)));
            let images = [glow?, albedo?, reflectance?, normals?];
            let bind_group =
                context.gpu.bind_group(&context.layouts.gbuffer, images.iter().chain([&depth]).map(Image::binding));
            Ok((images, bind_group))
        };
        let gbuffer = settings.is_deferred().then(gbuffer).transpose()?;
        Ok(Self { color, samples: settings.msaa.then(|| image(sampled(COLOR_FORMAT))).transpose()?, depth, gbuffer })
    }

    pub fn serve(&self, size: UVec2, settings: &RasterSettings) -> bool {
        (self.color.size(), self.samples.is_some(), self.gbuffer.is_some())
            == (size, settings.msaa, settings.is_deferred())
    }
}

#[derive(Debug)]
pub struct ClusterLists {
    pub lists: Image,
    pub overflows: Buffer,
    pub bind_group: wgpu::BindGroup,
}

impl ClusterLists {
    /// `uniform` is the view's `ViewLight`.
    pub fn new(context: &Context, layout: &wgpu::BindGroupLayout, uniform: &Buffer) -> Result<Self> {
        let size = UVec2::new(LIST_TEXTURE_WIDTH, CLUSTERS.element_product() * LIST_WORDS / LIST_TEXTURE_WIDTH);
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING;
        let lists = context.image(
            "light lists",
            Views,
            ImageShape { usage, ..ImageShape::sampled(size, TextureFormat::R32Uint) },
        )?;
        let overflows = context.buffer("overflows", Views, 16, BufferUsages::STORAGE | BufferUsages::COPY_SRC)?;
        let resources = [uniform.raw.as_entire_binding(), lists.binding(), overflows.raw.as_entire_binding()];
        Ok(Self { bind_group: context.gpu.bind_group(layout, resources), lists, overflows })
    }
}
