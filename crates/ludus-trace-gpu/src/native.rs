//! The adapter's own acceleration structure, over the triangles that Ludus's BVH stores.
//!
//! The flattened triangles make one bottom-level structure, and each shared mesh another. A hit's primitive index then
//! leads back to a stored triangle, and everything after the hit is the same for every traversal.

use glam::{Affine3A, Vec3};
use ludus_accel::bvh::geometry::Geometry;
use ludus_accel::bvh::triangle::CUT_OUT;
use ludus_accel::pack::rows_of;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{Gpu, RAY_QUERIES, buffer_type};
use std::collections::BTreeMap;
use wgpu::{
    AccelerationStructureFlags, AccelerationStructureGeometryFlags, AccelerationStructureUpdateMode, BufferUsages,
};

const FLAGS: AccelerationStructureFlags = AccelerationStructureFlags::PREFER_FAST_TRACE;
const UPDATE_MODE: AccelerationStructureUpdateMode = AccelerationStructureUpdateMode::Build;
/// An instance's custom data has 24 bits.
const MAX_INSTANCES: u32 = (1 << 24) - 1;

pub fn check_support(gpu: &Gpu) -> Result<()> {
    if gpu.device.features().contains(RAY_QUERIES) {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::Unsupported,
        format!("the adapter \"{}\" has no ray queries, which the native traversal needs", gpu.info.name),
        "use --traversal bvh; `ludus adapters` shows which adapters have ray queries",
    ))
}

/// The triangles of one kind in a range, as a geometry of a bottom-level structure.
struct Part {
    size: wgpu::BlasTriangleGeometrySizeDescriptor,
    corners: wgpu::Buffer,
}

/// One range of stored triangles, ready to be built into a bottom-level structure.
///
/// Those without holes make a geometry of their own, which is marked as opaque, so that the adapter never stops to ask
/// about them.
struct Bottom {
    parts: Vec<Part>,
    structure: wgpu::Blas,
}

impl Bottom {
    /// `stored` is the table that leads back to the stored triangles. Within the range, the first geometry's are listed
    /// from its start, and the second's backwards from its end.
    fn new(gpu: &Gpu, geometry: &Geometry, range @ [first, end]: [u32; 2], stored: &mut [u32]) -> Self {
        let (table, mut parts) = (&mut stored[first as usize..end as usize], Vec::new());
        for (holes, flags) in
            [(0, AccelerationStructureGeometryFlags::OPAQUE), (CUT_OUT, AccelerationStructureGeometryFlags::empty())]
        {
            let mut corners = Vec::new();
            for (index, triangle) in geometry.triangles(range).filter(|(_, it)| it.tag & CUT_OUT == holes) {
                table[if parts.is_empty() { corners.len() } else { table.len() - 1 - corners.len() }] = index;
                corners.push(triangle.corners.map(Vec3::from));
            }
            let size = wgpu::BlasTriangleGeometrySizeDescriptor {
                vertex_format: wgpu::VertexFormat::Float32x3,
                vertex_count: 3 * corners.len() as u32,
                index_format: None,
                index_count: None,
                flags,
            };
            let upload = || gpu.upload("corners", bytemuck::cast_slice(&corners), BufferUsages::BLAS_INPUT);
            parts.extend((!corners.is_empty()).then(|| Part { size, corners: upload() }));
        }
        let structure = gpu.device.create_blas(
            &wgpu::CreateBlasDescriptor { label: Some("triangles"), flags: FLAGS, update_mode: UPDATE_MODE },
            wgpu::BlasGeometrySizeDescriptors::Triangles {
                descriptors: parts.iter().map(|it| it.size.clone()).collect(),
            },
        );
        Self { parts, structure }
    }

    fn entry(&self) -> wgpu::BlasBuildEntry<'_> {
        let triangles = self.parts.iter().map(|Part { size, corners }| wgpu::BlasTriangleGeometry {
            size,
            vertex_buffer: corners,
            first_vertex: 0,
            vertex_stride: size_of::<Vec3>() as u64,
            index_buffer: None,
            first_index: None,
            transform_buffer: None,
            transform_buffer_offset: None,
        });
        wgpu::BlasBuildEntry {
            blas: &self.structure,
            geometry: wgpu::BlasGeometries::TriangleGeometries(triangles.collect()),
        }
    }
}

/// The bind group that `traversal_native.wgsl` reads, and its layout.
pub fn build(gpu: &Gpu, geometry: &Geometry) -> Result<(wgpu::BindGroupLayout, wgpu::BindGroup)> {
    let flattened = ([0, geometry.flattened_count as u32], Affine3A::IDENTITY);
    let shared = geometry.placements.iter().map(|placement| (placement.triangles, placement.world_from_object));
    let placed: Vec<_> =
        [flattened].into_iter().chain(shared).zip(0..).filter(|(([first, end], _), _)| first < end).collect();

    let limits = gpu.device.limits();
    let most_triangles = placed.iter().map(|(([first, end], _), _)| end - first).max().unwrap_or(0);
    for (noun, needed, allowed) in [
        ("triangles in one structure", most_triangles, limits.max_blas_primitive_count),
        ("instances", geometry.placements.len() as u32 + 1, limits.max_tlas_instance_count.min(MAX_INSTANCES)),
    ] {
        if needed > allowed {
            let message = format!("the scene needs {needed} {noun}, and this GPU's ray queries take {allowed}");
            return Err(Error::new(ErrorCode::Capacity, message, "use --traversal bvh"));
        }
    }

    let max_instances = placed.len().max(1) as u32;
    let descriptor =
        wgpu::CreateTlasDescriptor { label: Some("scene"), max_instances, flags: FLAGS, update_mode: UPDATE_MODE };
    let (mut top, mut bottoms) = (gpu.device.create_tlas(&descriptor), BTreeMap::new());
    let mut stored = vec![0; 2 * geometry.quads.len()];
    for (place, ((range, transform), custom_data)) in placed.into_iter().enumerate() {
        let bottom = bottoms.entry(range).or_insert_with(|| Bottom::new(gpu, geometry, range, &mut stored));
        let rows = bytemuck::cast(rows_of(transform));
        top[place] = Some(wgpu::TlasInstance::new(&bottom.structure, rows, custom_data, u8::MAX));
    }
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.build_acceleration_structures(&bottoms.values().map(Bottom::entry).collect::<Vec<_>>(), [&top]);
    gpu.queue.submit([encoder.finish()]);
    let stored = gpu.upload("stored triangles", bytemuck::cast_slice(&stored), BufferUsages::STORAGE);
    let table = buffer_type(wgpu::BufferBindingType::Storage { read_only: true });
    let layout = gpu.bind_group_layout(&[wgpu::BindingType::AccelerationStructure { vertex_return: false }, table]);
    let bind_group = gpu.bind_group(&layout, [top.as_binding(), stored.as_entire_binding()]);
    gpu.check().map(|()| (layout, bind_group))
}
