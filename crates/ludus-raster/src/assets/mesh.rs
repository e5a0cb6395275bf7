//! Meshes on the GPU. The data that changes as a mesh deforms is stored separately, so that the mesh's next version can
//! share the rest.

use crate::assets::texture::halves;
use crate::device::Device;
use crate::device::cache::Cache;
use crate::device::memory::Category::Geometry;
use crate::device::resources::Buffer;
use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Vec2, Vec3, Vec4};
use ludus_core::Result;
use ludus_scene::{Mesh, MeshData};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ShapeVertex {
    position: Vec3,
    normal: [i16; 4],
    tangent: [i16; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TextureVertex {
    uvs: [Vec2; 2],
    color: [half::f16; 4],
}

/// One instance in one pass. `Vertex` in `meshes.wgsl` explains it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Placement {
    pub rows: [[f32; 4]; 3],
    pub is_mirrored: u32,
    pub chart: u32,
}

pub const VERTEX_LAYOUTS: [Option<VertexBufferLayout>; 3] = [
    Some(VertexBufferLayout {
        array_stride: size_of::<ShapeVertex>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Snorm16x4, 2 => Snorm16x4],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<TextureVertex>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![3 => Float32x4, 4 => Float16x4],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<Placement>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Uint32x2],
    }),
];

/// Positions, normals and tangents.
#[derive(Debug)]
pub struct Shape(pub Buffer);

/// The triangles in one material slot.
#[derive(Clone, Debug)]
pub struct Part {
    pub slot: u32,
    pub triangles: Range<u32>,
}

/// Texture coordinates, colours and indices.
#[derive(Debug)]
pub struct Body {
    pub texture_vertices: Buffer,
    /// Ordered by slot.
    pub indices: Buffer,
    pub parts: Vec<Part>,
    /// Three lines for each triangle. They are made when a view first needs a wireframe.
    pub wires: OnceLock<Buffer>,
}

#[derive(Clone, Debug)]
pub struct GpuMesh {
    pub source: Arc<Mesh>,
    pub shape: Arc<Shape>,
    pub body: Arc<Body>,
}

impl GpuMesh {
    /// Makes the wireframe's lines. The mesh must share its vertices as authored.
    pub fn add_wires(&self, device: &Device) -> Result<()> {
        if self.body.wires.get().is_none() {
            let corners = by_slot(&self.source).into_iter().map(|at| self.source.data().triangles[at as usize]);
            let lines = Vec::from_iter(corners.map(|[a, b, c]| [a, b, b, c, c, a]));
            _ = self.body.wires.set(device.filled("edges", Geometry, cast_slice(&lines), BufferUsages::INDEX)?);
        }
        Ok(())
    }

    pub fn bytes_for(mesh: &Mesh) -> u64 {
        (mesh.data().positions.len() * (size_of::<ShapeVertex>() + size_of::<TextureVertex>())
            + size_of_val(&mesh.data().triangles[..])) as u64
    }
}

fn by_slot(mesh: &Mesh) -> Vec<u32> {
    let mut primitives = Vec::from_iter(0..mesh.triangle_count());
    primitives.sort_by_key(|&primitive| mesh.slot(primitive));
    primitives
}

#[derive(Debug, Default)]
pub struct MeshCache {
    shapes: Cache<(u128, Option<u128>), Shape>,
    bodies: Cache<(u128, bool), Body>,
}

impl MeshCache {
    /// With `is_unshared`, every corner has a vertex of its own, as a bake needs.
    pub fn get(&self, device: &Device, mesh: &Arc<Mesh>, is_unshared: bool) -> Result<GpuMesh> {
        let data = std::cell::LazyCell::new(|| {
            let mut data = Cow::Borrowed(mesh.data());
            if is_unshared {
                data.to_mut().unshare_vertices();
            }
            data
        });
        let [of_shape, of_body] = mesh.digests();
        let shape =
            self.shapes.get_or_make((of_shape, is_unshared.then_some(of_body)), || Shape::new(device, &data))?;
        let body = self.bodies.get_or_make((of_body, is_unshared), || Body::new(device, mesh, &data))?;
        Ok(GpuMesh { source: mesh.clone(), shape, body })
    }
}

impl Shape {
    fn new(device: &Device, data: &MeshData) -> Result<Self> {
        let signed = |vector: Vec4| (vector * 32767.0).round().as_i16vec4().to_array();
        let vertex = |(index, &position): (usize, &Vec3)| {
            let tangent = data.tangents.get(index).filter(|tangent| tangent.w != 0.0);
            let unit = tangent.and_then(|tangent| Some(tangent.truncate().try_normalize()?.extend(tangent.w.signum())));
            let normal = data.normals.get(index).map_or([0; 4], |normal| signed(normal.extend(0.0)));
            ShapeVertex { position, normal, tangent: unit.map_or([0; 4], signed) }
        };
        let vertices = Vec::from_iter(data.positions.iter().enumerate().map(vertex));
        device.filled("vertices", Geometry, cast_slice(&vertices), BufferUsages::VERTEX).map(Self)
    }
}

impl Body {
    fn new(device: &Device, mesh: &Mesh, data: &MeshData) -> Result<Self> {
        let white = halves(Vec4::ONE);
        let vertex = |index: usize| TextureVertex {
            uvs: [&data.uvs, &data.second_uvs].map(|set| set.get(index).copied().unwrap_or_default()),
            color: data.colors.get(index).copied().map_or(white, halves),
        };
        let (texture_vertices, order) = (Vec::from_iter((0..data.positions.len()).map(vertex)), by_slot(mesh));
        let indices = Vec::from_iter(order.iter().map(|&primitive| data.triangles[primitive as usize]));
        let parts = order.chunk_by(|&a, &b| mesh.slot(a) == mesh.slot(b)).scan(0, |end, run| {
            let start = std::mem::replace(end, *end + run.len() as u32);
            Some(Part { slot: mesh.slot(run[0]), triangles: start..*end })
        });
        Ok(Self {
            texture_vertices: device.filled(
                "vertices",
                Geometry,
                cast_slice(&texture_vertices),
                BufferUsages::VERTEX,
            )?,
            indices: device.filled("indices", Geometry, cast_slice(&indices), BufferUsages::INDEX)?,
            parts: parts.collect(),
            wires: OnceLock::new(),
        })
    }
}
