//! What every stage and view on a device shares.

use crate::device::memory::{Budgets, Ledger, Memory};
use crate::device::resources::{Image, extent};
use crate::lighting::sky::SkyImage;
use crate::stage::material::{GpuMaterial, MAP_COUNT};
use crate::stage::mesh::{Body, Shape};
use crate::stage::mips::Role;
use crate::view::pipelines::PipelineCache;
use ludus_core::Result;
use ludus_gpu::{Gpu, buffer_type, texture_type};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use wgpu::util::DeviceExt;
use wgpu::{BindGroupLayout, BindingType, BufferBindingType, ShaderStages, TextureFormat, TextureSampleType};

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Finds an asset by its content while anything still holds it.
#[derive(Debug)]
pub struct Cache<K, T>(Mutex<HashMap<K, Weak<T>>>);

impl<K, T> Default for Cache<K, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, T> Cache<K, T> {
    /// The lock is not held while `make` runs, so a thread that prepares never stalls one that draws.
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        if let Some(known) = lock(&self.0).get(&key).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let (made, mut entries) = (Arc::new(make()?), lock(&self.0));
        if entries.len() == entries.capacity() {
            entries.retain(|_, entry| entry.strong_count() > 0);
            let live = entries.len();
            entries.reserve(live);
        }
        entries.insert(key, Arc::downgrade(&made));
        Ok(made)
    }
}

#[derive(Debug, Default)]
pub struct Assets {
    pub shapes: Cache<(u128, Option<u128>), Shape>,
    pub bodies: Cache<(u128, bool), Body>,
    pub textures: Cache<(u128, Role), Image>,
    pub materials: Cache<u128, GpuMaterial>,
    pub skies: Cache<(u128, u8), SkyImage>,
}

/// The bind group layouts. Each is explained where WGSL declares its group.
#[derive(Debug)]
pub struct Layouts {
    pub eye: BindGroupLayout,
    pub material: BindGroupLayout,
    pub gbuffer: BindGroupLayout,
    pub view: BindGroupLayout,
    pub stage: BindGroupLayout,
    /// A uniform and a texture that is read texel by texel.
    pub picture: BindGroupLayout,
    pub sprite: BindGroupLayout,
    /// The view's and the stage's groups for assigning lights, if the device has compute shaders.
    pub clusters: Option<[BindGroupLayout; 2]>,
}

#[derive(Debug)]
pub struct Context {
    pub gpu: Gpu,
    pub(crate) limits: wgpu::Limits,
    pub(crate) budgets: Budgets,
    pub(crate) ledger: Ledger,
    pub(crate) layouts: Layouts,
    pub(crate) assets: Assets,
    pub(crate) pipelines: PipelineCache,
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

impl Context {
    pub fn new(gpu: Gpu, budgets: Budgets) -> Result<Arc<Self>> {
        budgets.check()?;
        let constant = |size: [u32; 2], format, bytes| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("ludus constant"),
                size: extent(size.into()),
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
        Ok(Arc::new(Self {
            limits: gpu.device.limits(),
            budgets,
            ledger: Ledger::default(),
            layouts: Layouts::new(&gpu),
            assets: Assets::default(),
            pipelines: PipelineCache::default(),
            ltc: constant([64, 128], TextureFormat::Rgba16Float, ludus_math::ltc::TABLE_BYTES),
            white: constant([1, 1], TextureFormat::Rgba8Unorm, &[255; 4]),
            zero: constant([1, 1], TextureFormat::Rgba32Uint, &[0; 16]),
            samplers: Mutex::default(),
            gpu,
        }))
    }

    pub fn material_layout(&self) -> &BindGroupLayout {
        &self.layouts.material
    }

    pub fn memory(&self) -> Memory {
        self.ledger.memory()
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

impl Layouts {
    fn new(gpu: &Gpu) -> Self {
        let uniform = buffer_type(BufferBindingType::Uniform);
        let moving =
            BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size: None };
        let [blended, exact] = [true, false].map(|filterable| texture_type(TextureSampleType::Float { filterable }));
        let (table, sampler) =
            (texture_type(TextureSampleType::Uint), BindingType::Sampler(wgpu::SamplerBindingType::Filtering));
        let lists = BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: TextureFormat::R32Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
        };
        let limits = gpu.device.limits();
        let has_compute =
            limits.max_compute_invocations_per_workgroup > 0 && limits.max_storage_textures_per_shader_stage > 0;
        let everywhere = if has_compute {
            ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE
        } else {
            ShaderStages::VERTEX_FRAGMENT
        };
        let fragment = |types: &[BindingType]| gpu.bind_group_layout_for(ShaderStages::FRAGMENT, types);
        let counter = buffer_type(BufferBindingType::Storage { read_only: false });
        Self {
            eye: gpu.bind_group_layout_for(everywhere, &[moving]),
            material: fragment(&[&[uniform; 2], [[blended, sampler]; MAP_COUNT].as_flattened()].concat()),
            gbuffer: fragment(&[exact, exact, exact, table, exact]),
            view: fragment(&[
                uniform,
                table,
                table,
                exact,
                BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
            ]),
            stage: fragment(&[uniform, table, table, table, blended, sampler, blended, sampler]),
            picture: gpu.bind_group_layout_for(ShaderStages::VERTEX_FRAGMENT, &[uniform, exact]),
            sprite: fragment(&[blended, sampler]),
            clusters: has_compute
                .then(|| [gpu.bind_group_layout(&[uniform, lists, counter]), gpu.bind_group_layout(&[uniform, table])]),
        }
    }
}
