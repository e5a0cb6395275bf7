//! The bind group layouts that the renderer's pipelines share.

use ludus_gpu::{Gpu, buffer_type, texture_type};
use wgpu::{BindGroupLayout, BindingType, BufferBindingType, ShaderStages, TextureFormat, TextureSampleType};

/// The number of textures that a material binds.
pub const MAP_COUNT: usize = 7;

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

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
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
