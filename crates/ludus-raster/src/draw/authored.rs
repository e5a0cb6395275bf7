//! A stage's meshes, culled and batched for a render graph's own pipeline.

use crate::assets::mesh::GpuMesh;
use crate::camera::eye::Eye;
use crate::context::Context;
use crate::device::cutting::Share;
use crate::device::memory::Category::Views;
use crate::device::resources::Buffer;
use crate::device::uploads::Uploads;
use crate::draw::batching::Draw;
use crate::draw::list::{DrawLists, Selection};
use crate::report::{FrameReport, Visibility};
use crate::settings::RasterSettings;
use crate::stage::Stage;
use ludus_core::Result;
use ludus_scene::InstanceId;
use std::sync::Arc;
use wgpu::{BufferUsages, CommandEncoder, RenderPass, RenderPipeline};

/// One pipeline for instances whose winding is as authored, and one for instances that appear mirrored in the picture.
pub type MeshPipelines = [RenderPipeline; 2];

#[derive(Debug)]
pub struct MeshDraws {
    lists: DrawLists,
    seen: Vec<Visibility>,
    placements: Buffer,
    /// A stage's meshes, and copies with no shared vertices, in which a vertex's index divided by three is its
    /// triangle's index.
    unshared: Option<(Arc<Vec<GpuMesh>>, Vec<GpuMesh>)>,
    pub report: FrameReport,
}

impl MeshDraws {
    pub fn new(context: &Context) -> Result<Self> {
        let placements = context.buffer("instances", Views, 256, BufferUsages::VERTEX)?;
        Ok(Self {
            lists: DrawLists::default(),
            seen: Vec::new(),
            placements,
            unshared: None,
            report: FrameReport::default(),
        })
    }

    pub fn plan(&mut self, stage: &Stage, eye: &Eye, selection: &Selection, numbers_triangles: bool) -> Result<()> {
        if numbers_triangles && !self.unshared.as_ref().is_some_and(|(of, _)| Arc::ptr_eq(of, &stage.meshes)) {
            let copies = stage.meshes.iter().map(|mesh| stage.context.mesh(&mesh.source, true));
            self.unshared = Some((stage.meshes.clone(), copies.collect::<Result<_>>()?));
        }
        self.lists.clear();
        self.report = FrameReport::default();
        self.lists.add_camera(stage, eye, (&RasterSettings::default(), selection), &mut self.seen, &mut self.report);
        stage.context.reserve(&mut self.placements, "instances", size_of_val(&self.lists.placements[..]))
    }

    pub fn upload(&self, encoder: &mut CommandEncoder, uploads: &mut Uploads) {
        uploads.write(encoder, &self.placements, bytemuck::cast_slice(&self.lists.placements));
    }

    /// Instances with one value of `set_of` stay in one draw, and `bind` is called whenever that value changes.
    pub fn record(
        &self,
        (pass, share): (&mut RenderPass, &mut Share),
        stage: &Stage,
        pipelines: &MeshPipelines,
        set_of: impl Fn(InstanceId) -> u32,
        bind: impl Fn(&mut RenderPass, u32),
    ) {
        let (set_of, mut bound) =
            (|placement: &crate::assets::mesh::Placement| set_of(InstanceId(placement.chart)), None);
        pass.set_vertex_buffer(2, self.placements.raw.slice(..));
        for Draw { batch, instances } in &self.lists.draws {
            let mesh = self.unshared.as_ref().map_or(batch.mesh(stage), |(_, copies)| &copies[batch.mesh.0 as usize]);
            let triangles = &mesh.body.parts[batch.part as usize].triangles;
            pass.set_pipeline(&pipelines[usize::from(batch.is_mirrored)]);
            pass.set_bind_group(1, &stage.materials.by_id[batch.material as usize].bind_group, &[]);
            pass.set_vertex_buffer(0, mesh.shape.0.raw.slice(..));
            pass.set_vertex_buffer(1, mesh.body.texture_vertices.raw.slice(..));
            pass.set_index_buffer(mesh.body.indices.raw.slice(..), wgpu::IndexFormat::Uint32);
            let mut first = instances.start;
            for run in
                self.lists.placements[first as usize..instances.end as usize].chunk_by(|a, b| set_of(a) == set_of(b))
            {
                let set = set_of(&run[0]);
                if bound.replace(set) != Some(set) {
                    bind(pass, set);
                }
                for [triangles, instances] in share.take(triangles, first..first + run.len() as u32) {
                    pass.draw_indexed(3 * triangles.start..3 * triangles.end, 0, instances);
                }
                first += run.len() as u32;
            }
        }
    }
}
