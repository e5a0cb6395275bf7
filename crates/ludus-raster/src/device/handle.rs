//! A GPU with its limits, its memory budgets, and the layouts, samplers and constant textures that every pass shares.

use crate::device::cache::lock;
use crate::device::layouts::Layouts;
use crate::device::memory::{Budgets, Ledger, Memory};
use ludus_core::Result;
use ludus_gpu::Gpu;
use std::collections::HashMap;
use std::sync::Mutex;
use wgpu::util::DeviceExt;
use wgpu::{BindGroupLayout, BindingResource, TextureFormat};

#[derive(Debug)]
pub struct Device {
    pub gpu: Gpu,
    pub(crate) limits: wgpu::Limits,
    pub(crate) budgets: Budgets,
    pub(crate) ledger: Ledger,
    pub(crate) layouts: Layouts,
    pub(crate) ltc: wgpu::TextureView,
    /// One texel each, for bindings that are not read.
    pub(crate) white: wgpu::TextureView,
    pub(crate) zero: wgpu::TextureView,
    samplers: Mutex<HashMap<SamplerKey, wgpu::Sampler>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerKey {
    pub wrap: [wgpu::AddressMode; 2],
    pub blends: bool,
    pub is_anisotropic: bool,
}

impl SamplerKey {
    pub const CLAMPED: Self = Self { wrap: [wgpu::AddressMode::ClampToEdge; 2], blends: true, is_anisotropic: false };
}

impl Device {
    pub(crate) fn new(gpu: Gpu, budgets: Budgets) -> Result<Self> {
        budgets.check()?;
        let constant = |[width, height]: [u32; 2], format, bytes| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("ludus constant"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), bytes);
            texture.create_view(&Default::default())
        };
        Ok(Self {
            limits: gpu.device.limits(),
            budgets,
            ledger: Ledger::default(),
            layouts: Layouts::new(&gpu),
            ltc: constant([64, 128], TextureFormat::Rgba16Float, ludus_math::ltc::TABLE_BYTES),
            white: constant([1, 1], TextureFormat::Rgba8Unorm, &[255; 4]),
            zero: constant([1, 1], TextureFormat::Rgba32Uint, &[0; 16]),
            samplers: Mutex::default(),
            gpu,
        })
    }

    pub fn material_layout(&self) -> &BindGroupLayout {
        &self.layouts.material
    }

    pub fn memory(&self) -> Memory {
        self.ledger.memory()
    }

    pub(crate) fn sprite_group(&self, view: &wgpu::TextureView) -> wgpu::BindGroup {
        let sampler = self.sampler(SamplerKey::CLAMPED);
        self.gpu
            .bind_group(&self.layouts.sprite, [BindingResource::TextureView(view), BindingResource::Sampler(&sampler)])
    }

    pub fn sampler(&self, key: SamplerKey) -> wgpu::Sampler {
        let filter = if key.blends { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        // Software adapters filter anisotropically with a blur of their own, and slowly.
        let is_anisotropic = key.is_anisotropic && key.blends && ludus_gpu::is_hardware(&self.gpu.info);
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u: key.wrap[0],
            address_mode_v: key.wrap[1],
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter: if key.blends { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
            anisotropy_clamp: if is_anisotropic { 8 } else { 1 },
            ..Default::default()
        };
        lock(&self.samplers).entry(key).or_insert_with(|| self.gpu.device.create_sampler(&descriptor)).clone()
    }
}
