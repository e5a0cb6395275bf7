//! A bake on the GPU, as `baked.wgsl` reads it.

use crate::Context;
use crate::mesh::GpuMesh;
use crate::records::NONE;
use crate::resources::Image;
use glam::Vec3;
use ludus_scene::bake::{Bake, lattice_size};
use ludus_scene::{InstanceId, MeshId, Result, Scene};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Debug)]
pub struct Baked {
    pub source: Arc<Bake>,
    /// A row for each triangle of each chart, and then the points.
    pub table: Image,

    /// By instance: the row of its first triangle.
    charts: Vec<u32>,
    /// With no shared vertices.
    pub meshes: HashMap<MeshId, GpuMesh>,
}

/// Each channel keeps its exponent and 13 bits of its fraction.
fn packed(radiance: Vec3) -> [u32; 2] {
    let [red, green, blue] = radiance.abs().to_array().map(|channel| channel.to_bits() >> 10);
    [red << 11 | blue >> 10, green << 11 | blue & 0x3ff]
}

impl Baked {
    /// For a bake that is not stale.
    pub fn new(context: &Context, scene: &Scene, bake: &Arc<Bake>) -> Result<Self> {
        let (mut rows, mut charts, mut meshes) = (Vec::new(), Vec::new(), HashMap::new());
        let mut next_point: usize = bake.charts.iter().map(|chart| chart.divisions.len()).sum();
        for chart in &bake.charts {
            charts.resize(chart.instance.0 as usize, NONE);
            charts.push(rows.len() as u32);
            for &divisions in &chart.divisions {
                rows.push([next_point as u32, divisions.into(), 0, 0]);
                next_point += lattice_size(divisions);
            }
            let id = scene.instances[chart.instance].mesh;
            meshes.insert(id, context.mesh(&scene.meshes[id].mesh, true)?);
        }
        let points = bake.charts.iter().flat_map(|chart| &chart.points);
        rows.extend(points.map(|sides| bytemuck::cast::<_, [u32; 4]>(sides.map(packed))));
        Ok(Self { source: bake.clone(), table: context.table("bake", rows)?, charts, meshes })
    }

    /// Whether each chart's instance still has the mesh that it had.
    pub fn fits(&self, scene: &Scene) -> bool {
        self.source.charts.iter().all(|chart| {
            let instance = &scene.instances[chart.instance];
            self.meshes
                .get(&instance.mesh)
                .is_some_and(|mesh| mesh.source.digests() == scene.mesh_of(instance).digests())
        })
    }

    pub fn chart(&self, instance: InstanceId) -> u32 {
        self.charts.get(instance.0 as usize).copied().unwrap_or(NONE)
    }
}
