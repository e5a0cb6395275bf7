//! Pipelines, and bind groups whose bindings are numbered in order from zero.

use crate::Gpu;
use wgpu::{BindGroup, BindGroupLayout, BindingResource, BindingType};

pub fn buffer_type(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub fn texture_type(sample_type: wgpu::TextureSampleType) -> BindingType {
    BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

fn pruned(label: &str, mut module: wgpu::naga::Module) -> wgpu::ShaderModuleDescriptor<'_> {
    crate::pruning::prune(&mut module);
    #[cfg(feature = "translation-check")]
    crate::translation::assert_portable(label, &module);
    wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module)),
    }
}

impl Gpu {
    /// For a compute shader.
    pub fn bind_group_layout(&self, types: &[BindingType]) -> BindGroupLayout {
        self.bind_group_layout_for(wgpu::ShaderStages::COMPUTE, types)
    }

    pub fn bind_group_layout_for(&self, visibility: wgpu::ShaderStages, types: &[BindingType]) -> BindGroupLayout {
        let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn bind_group<'a>(
        &self,
        layout: &BindGroupLayout,
        resources: impl IntoIterator<Item = BindingResource<'a>>,
    ) -> BindGroup {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.into_iter().zip(0..).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// The module must be valid.
    pub fn shader(&self, label: &str, module: wgpu::naga::Module) -> wgpu::ShaderModule {
        self.device.create_shader_module(pruned(label, module))
    }

    /// As [`Self::shader`], but wgpu adds no counter to the shader's loops. Those counters cost a path tracer a tenth of
    /// its speed.
    ///
    /// # Safety
    ///
    /// Every loop must end, whatever its input. A driver may assume that it does, and drop bounds checks on that ground.
    #[allow(unsafe_code)]
    pub unsafe fn shader_that_ends(&self, label: &str, module: wgpu::naga::Module) -> wgpu::ShaderModule {
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: the caller vouches for the loops, and all other checks stay.
        unsafe { self.device.create_shader_module_trusted(pruned(label, module), checks) }
    }

    pub fn pipeline_layout(&self, groups: &[&BindGroupLayout]) -> wgpu::PipelineLayout {
        let groups: Vec<_> = groups.iter().copied().map(Some).collect();
        let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &groups, immediate_size: 0 };
        self.device.create_pipeline_layout(&layout)
    }

    /// A pipeline for a module that has one entry point.
    pub fn compute_pipeline(
        &self,
        label: &str,
        module: wgpu::naga::Module,
        groups: &[&BindGroupLayout],
    ) -> wgpu::ComputePipeline {
        self.pipeline_of(label, &self.shader(label, module), groups)
    }

    pub fn pipeline_of(
        &self,
        label: &str,
        module: &wgpu::ShaderModule,
        groups: &[&BindGroupLayout],
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(&self.pipeline_layout(groups)),
            module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        })
    }
}
