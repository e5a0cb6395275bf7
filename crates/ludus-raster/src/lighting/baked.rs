//! A bake on the GPU, as `baked.wgsl` reads it.

use crate::assets::mesh::{GpuMesh, MeshCache};
use crate::device::Device;
use crate::device::resources::Image;
use crate::records::NONE;
use glam::Vec3;
use ludus_core::Result;
use ludus_scene::light::bake::{Bake, lattice_size};
use ludus_scene::{InstanceId, MeshId, Scene};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Debug)]
pub struct Baked {
    pub source: Arc<Bake>,
    /// A row for each triangle of each chart, and then the points.
    pub table: Image,

    /// By instance: the row of its first triangle.
    charts: Vec<u32>,
    instances: Vec<InstanceId>,
    /// Copies of the baked meshes, with no shared vertices.
    pub meshes: HashMap<MeshId, GpuMesh>,
}

/// Each channel keeps its exponent and 13 bits of its fraction.
fn packed(radiance: Vec3) -> [u32; 2] {
    let [red, green, blue] = radiance.abs().to_array().map(|channel| channel.to_bits() >> 10);
    [red << 11 | blue >> 10, green << 11 | blue & 0x3ff]
}

impl Baked {
    /// `instances` holds the instance that each chart lights.
    pub fn new(
        device: &Device,
        cache: &MeshCache,
        scene: &Scene,
        bake: &Arc<Bake>,
        instances: Vec<InstanceId>,
    ) -> Result<Self> {
        let (mut rows, mut charts, mut meshes) =
            (Vec::new(), vec![NONE; scene.instances.next_id().0 as usize], HashMap::new());
        let mut next_point: usize = bake.charts.iter().map(|chart| chart.divisions.len()).sum();
        for (chart, &instance) in bake.charts.iter().zip(&instances) {
            charts[instance.0 as usize] = rows.len() as u32;
            for &divisions in &chart.divisions {
                rows.push([next_point as u32, divisions.into(), 0, 0]);
                next_point += lattice_size(divisions);
            }
            let id = scene.instances[instance].mesh;
            meshes.insert(id, cache.get(device, &scene.meshes[id].mesh, true)?);
        }
        let points = bake.charts.iter().flat_map(|chart| &chart.points);
        rows.extend(points.map(|sides| bytemuck::cast::<_, [u32; 4]>(sides.map(packed))));
        Ok(Self { source: bake.clone(), table: device.table("bake", rows)?, charts, instances, meshes })
    }

    /// Whether the charts light the same instances, each with the mesh that it had.
    pub fn fits(&self, scene: &Scene, instances: &[InstanceId]) -> bool {
        self.instances == instances
            && instances.iter().all(|&id| {
                let instance = &scene.instances[id];
                self.meshes
                    .get(&instance.mesh)
                    .is_some_and(|mesh| mesh.source.digests() == scene.mesh_of(instance).digests())
            })
    }

    pub fn chart(&self, instance: InstanceId) -> u32 {
        self.charts.get(instance.0 as usize).copied().unwrap_or(NONE)
    }
}
