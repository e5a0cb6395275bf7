//! Materials on the GPU.

use crate::assets::look::Recipe;
use crate::assets::texture::{Role, TextureCache};
use crate::device::Device;
use crate::device::cache::Cache;
use crate::device::handle::SamplerKey;
use crate::device::layouts::MAP_COUNT;
use crate::device::memory::Category;
use crate::device::resources::{Buffer, Image};
use crate::records::{Look, Map};
use bytemuck::{bytes_of, cast_slice};
use ludus_core::Result;
use ludus_scene::{EmissionKind, Material, Scene, TextureFilter, TextureMap, Wrap};
use std::hash::Hash;
use std::sync::Arc;
use wgpu::{AddressMode, BindingResource, BufferUsages};
use xxhash_rust::xxh3::Xxh3;

const COLOR: usize = 0;
const ALPHA: usize = 4;
const BUMP: usize = 6;

/// Which pass draws a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Solid,
    Blended,
    Glass,
    /// The surface is not drawn, but still gives light.
    Hidden,
}

/// What kind of coverage a material has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Opaque,
    Masked,
    Transparent,
}

#[derive(Debug)]
pub struct GpuMaterial {
    pub bind_group: wgpu::BindGroup,
    pub class: Class,
    /// Whether the material has holes, either in the surface itself or only in its shadow.
    pub has_holes: bool,
    pub culls_back: bool,
    /// Equal for materials that cast the same shadow.
    pub shadow_digest: u128,
    _owned: ([Buffer; 2], [Option<Arc<Image>>; MAP_COUNT]),
}

impl GpuMaterial {
    /// `None` if it is never drawn.
    pub fn family(&self) -> Option<Family> {
        match self.class {
            Class::Hidden => None,
            Class::Blended | Class::Glass => Some(Family::Transparent),
            Class::Solid => Some(if self.has_holes { Family::Masked } else { Family::Opaque }),
        }
    }
}

fn map_record(map: Option<TextureMap>, channel: u8) -> Map {
    let Some(map) = map else { return Map::default() };
    let [x_axis, y_axis] = [0, 1].map(|row| glam::Mat3::from(map.image_from_uv).row(row).into());
    Map {
        x_axis,
        uv_set: 1 + u32::from(map.second_uvs),
        y_axis,
        channel: channel.into(),
        black: map.range[0].into(),
        is_bordered: map.wrap.contains(&Wrap::Black).into(),
        span: (map.range[1] - map.range[0]).into(),
        padding: [0],
    }
}

fn sampler_key(map: Option<TextureMap>) -> SamplerKey {
    let mode = |wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp | Wrap::Black => AddressMode::ClampToEdge,
    };
    map.map_or(SamplerKey::CLAMPED, |map| SamplerKey {
        wrap: map.wrap.map(mode),
        blends: map.filter == TextureFilter::Bilinear,
        is_anisotropic: true,
    })
}

fn role(place: usize, look: &Look, maps: &[(Option<TextureMap>, u8); MAP_COUNT]) -> Role {
    let ((mask, channel), texture) = (maps[ALPHA], |map: Option<TextureMap>| map.map(|map| map.texture));
    if place == ALPHA || (place == COLOR && channel == 3 && texture(maps[COLOR].0) == texture(mask)) {
        let cutoff = look.cutoff / look.alpha;
        let is_direct = channel == 3 || mask.is_some_and(|mask| mask.range == TextureMap::new(mask.texture).range);
        return Role::Coverage {
            channel,
            cutoff: (is_direct && cutoff > 0.0 && cutoff <= 1.0).then_some(cutoff.to_bits()),
        };
    }
    if place == BUMP && look.height_scale == 0.0 { Role::Normals } else { Role::Plain }
}

#[derive(Debug, Default)]
pub struct MaterialCache(Cache<u128, GpuMaterial>);

impl MaterialCache {
    pub fn get(
        &self,
        device: &Device,
        textures: &TextureCache,
        scene: &Scene,
        material: &Material,
        recipe: &Recipe,
    ) -> Result<Arc<GpuMaterial>> {
        let (look, maps) = recipe.finish(material);
        let records = maps.map(|(map, channel)| map_record(map, channel));
        let class = match material.opacity {
            _ if material.emission.kind == EmissionKind::Hidden => Class::Hidden,
            _ if look.transmission > 0.0 => Class::Glass,
            Some(opacity) if opacity.cutoff.is_none() => Class::Blended,
            _ => Class::Solid,
        };
        let (has_holes, culls_back) = (material.opacity.is_some() || look.may_be_pane != 0, material.culls_back);
        let mut hasher = Xxh3::new();
        hasher.update(bytes_of(&look));
        hasher.update(cast_slice(&records));
        let sources = maps.map(|(map, _)| (map.map(|map| scene.textures[map.texture].digest()), sampler_key(map)));
        (sources, class, has_holes, culls_back).hash(&mut hasher);
        let digest = hasher.digest128();
        self.0.get_or_make(digest, || {
            let mut images = [const { None }; MAP_COUNT];
            for (place, map) in maps.iter().enumerate().filter_map(|(place, (map, _))| Some((place, (*map)?))) {
                let image = textures.get(device, &scene.textures[map.texture], role(place, &look, &maps));
                images[place] = Some(image.map_err(|error| error.about(map.texture.described("")))?);
            }
            let uniform = |bytes| device.filled("material", Category::Textures, bytes, BufferUsages::UNIFORM);
            let buffers = [uniform(bytes_of(&look))?, uniform(cast_slice(&records))?];
            let samplers = sources.map(|(_, key)| device.sampler(key));
            let pairs = images.iter().zip(&samplers).flat_map(|(image, sampler)| {
                let view = image.as_ref().map_or(&device.white, |image| &image.view);
                [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
            });
            let resources = buffers.iter().map(|buffer| buffer.raw.as_entire_binding()).chain(pairs);
            let bind_group = device.gpu.bind_group(&device.layouts.material, resources);
            let shadow_digest = if has_holes || class == Class::Hidden { digest } else { 0 };
            Ok(GpuMaterial { bind_group, class, has_holes, culls_back, shadow_digest, _owned: (buffers, images) })
        })
    }
}
