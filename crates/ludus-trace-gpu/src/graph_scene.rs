//! A scene on the device, with the extra tables that the scene shader API reads. Those are stored in the scene's array
//! of words.

use crate::triangle_tables::triangle_tables;
use crate::{GpuScene, shader_bvh};
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_accel::lights::catalog::{MeshLight, Source};
use ludus_accel::pack::Packed;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::Gpu;
use ludus_math::random::Sampler;
use ludus_scene::{Guarantee, Instance, InstanceId, Scene, Traversal};
use ludus_shading::{Hit, NONE, surface_at};
use std::sync::Arc;

const MAX_BVH_TRIANGLES: u64 = 1 << 25;

ludus_shader::records! {
    /// `instances` has four words for each instance, and one more entry at the end. They hold the index of the
    /// instance's first triangle, and where its stored triangles, its triangles' slots and its slots' emitters begin.
    /// `emitters` has twelve words for each emitter: its instance, slot, material and triangle count, its sphere, and
    /// its cone.
    struct SceneTables {
        instances: u32,
        instance_count: u32,
        triangle_count: u32,
        material_count: u32,
        light_count: u32,
        first_emitter: u32,
        emitter_count: u32,
        emitters: u32,
        environment_light: u32,
        previous_transforms: u32,
        nodes: u32,
        node_count: u32,
        leaves: u32,
        has_general_bsdfs: u32,
    } + 2
}

/// The optional tables, each of which is built only for a graph that uses it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub ray_queries: bool,
    pub bvh: bool,
}

#[derive(Debug)]
pub struct GraphScene {
    pub rays: Arc<RayScene>,
    pub on_device: GpuScene,
    pub tables: SceneTables,
    pub needs: Needs,
    /// The number of emitting triangles, plus the number of other light sources.
    pub light_parts: u64,
    /// The source of `ludus::features`, `ludus::storage`, `ludus::tables`, `ludus::kinds` and users' BSDFs. Scenes for which these are
    /// equal share their kernels.
    pub modules: Vec<String>,
}

impl GraphScene {
    /// `previous` is the last frame's scene. It gives the instances' earlier transforms, and its data is reused where
    /// that has not changed.
    pub fn new(gpu: &Gpu, rays: Arc<RayScene>, previous: Option<&Self>, needs: Needs) -> Result<Self> {
        let (RayScene { scene, catalog, .. }, mut packed) = (&*rays, Packed::clone(&rays.packed));
        let (count, limit) =
            (scene.triangle_count(), if needs.bvh { MAX_BVH_TRIANGLES } else { u64::from(u32::MAX - 2) });
        if count > limit {
            let message =
                format!("the scene has {count} triangles, counting each instance's, and this graph can number {limit}");
            return Err(Error::new(ErrorCode::Capacity, message, "use fewer instances, or render without a graph"));
        }
        let emitters = Vec::from_iter(catalog.emitters());
        let light_parts = (catalog.sources.len() - emitters.len()
            + emitters.iter().map(|it| it.triangles.len()).sum::<usize>()) as u64;
        let place_of = |is_wanted: fn(&Source) -> bool| {
            catalog.sources.iter().position(is_wanted).map_or(NONE, |place| place as u32)
        };
        let earlier = |(id, row): (u32, &Option<Instance>)| {
            let instance =
                previous.and_then(|previous| previous.rays.scene.instances.get(InstanceId(id)).ok()).or(row.as_ref());
            instance.map_or([0.0; 12], |instance| instance.world_from_object.as_affine3a().to_cols_array())
        };
        let is_general =
            |id| [Guarantee::Reflection, Guarantee::FixedDimension].iter().any(|it| it.lack(scene, id).is_some());
        let (instances, firsts) = triangle_tables(&rays, &emitters, &mut packed);
        let mut tables = SceneTables {
            instances,
            instance_count: scene.instances.next_id().0,
            triangle_count: count as u32,
            material_count: scene.materials.count() as u32,
            light_count: catalog.sources.len() as u32,
            first_emitter: place_of(|source| matches!(source, Source::Mesh(_))).min(catalog.sources.len() as u32),
            emitter_count: emitters.len() as u32,
            emitters: packed.array(&Vec::from_iter(emitters.iter().map(|light| emitter_record(&rays, light)))),
            environment_light: place_of(|source| matches!(source, Source::Environment)),
            previous_transforms: packed.array(&Vec::from_iter((0..).zip(scene.instances.rows()).map(earlier))),
            has_general_bsdfs: scene.used_materials().into_iter().any(is_general).into(),
            ..SceneTables::default()
        };
        if needs.bvh {
            let (mut items, mut nodes) = (boxes(scene, &firsts), Vec::new());
            shader_bvh::build(&mut items, 0, 0, &mut nodes);
            let leaves = Vec::from_iter(items.iter().map(|item| item.0));
            (tables.nodes, tables.node_count, tables.leaves) =
                (packed.array(&nodes), nodes.len() as u32, packed.array(&leaves));
        }
        let on_device = GpuScene::of_packed(
            previous.map(|it| &it.on_device),
            gpu,
            &rays,
            packed.into(),
            (if needs.ray_queries { Traversal::Native } else { Traversal::Bvh }, true),
        )?;
        let source = on_device.source.clone();
        let mut modules = vec![
            source.features_module((Sampler::Philox, Default::default(), Default::default()), false),
            source.storage,
        ];
        modules.extend(source.records.into_iter().chain(source.bsdfs));
        Ok(Self { rays, on_device, tables, needs, light_parts, modules })
    }
}

fn emitter_record(rays: &RayScene, light: &MeshLight) -> [u32; 12] {
    let triangles = light.triangles.iter().map(|&index| (index, rays.geometry.triangle(index)));
    let corners = triangles.clone().flat_map(|(_, triangle)| triangle.corners.map(Vec3::from));
    let center = corners.clone().fold(Vec3::MAX, Vec3::min).midpoint(corners.clone().fold(Vec3::MIN, Vec3::max));
    let radius = corners.map(|corner| corner.distance(center)).fold(0.0, f32::max) * (1.0 + 1e-6);
    let at = |triangle| Hit { t: 0.0, triangle, instance: NONE, barycentric: glam::Vec2::splat(1.0 / 3.0) };
    let normals = triangles
        .map(|(index, triangle)| (surface_at(&rays.bindings(), at(index)).geometric_normal, triangle.area() as f32));
    let axis = normals.clone().map(|(normal, area)| normal * area).sum::<Vec3>().normalize_or(Vec3::Z);
    let cosine = normals.map(|(normal, _)| normal.dot(axis)).fold(1.0, f32::min);
    let [sphere, cone] = [center.extend(radius), axis.extend(cosine)].map(|it| it.to_array().map(f32::to_bits));
    bytemuck::cast([[light.instance.0, light.slot, light.material.0, light.triangles.len() as u32], sphere, cone])
}

/// `firsts` holds each instance's first triangle.
fn boxes(scene: &Scene, firsts: &[u32]) -> Vec<shader_bvh::Item> {
    let of_instance = |(id, instance): (InstanceId, &Instance)| {
        let mesh = scene.mesh_of(instance);
        let item = |primitive: u32| {
            let [a, b, c] = mesh
                .corners(primitive)
                .map(|corner| instance.world_from_object.transform_point3(corner.as_dvec3()).as_vec3());
            // The margin covers rounding, because a shader transforms a shared mesh's corners in single precision.
            let margin = 4.0 * f32::EPSILON * a.abs().max(b.abs()).max(c.abs()).max_element();
            (firsts[id.0 as usize] + primitive, [a.min(b).min(c) - margin, a.max(b).max(c) + margin])
        };
        Vec::from_iter((0..mesh.triangle_count()).filter(|&primitive| mesh.has_area(primitive)).map(item))
    };
    scene.instances.iter().flat_map(of_instance).collect()
}
