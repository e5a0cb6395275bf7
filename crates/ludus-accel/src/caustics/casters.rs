//! The surfaces that photons are aimed at: solid glass and mirrors.

use crate::bvh::aabb::Aabb;
use glam::{DAffine3, Vec3};
use ludus_math::distribution::Distribution;
use ludus_math::random::Stream;
use ludus_math::warp::sample_uniform_triangle;
use ludus_scene::{InstanceId, Material, Mesh, Scene};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Of a mesh with more, an even choice stands for the rest.
const MAX_TRIANGLES: usize = 1 << 16;

/// The triangles of a mesh's slots that may bend light.
struct Part {
    primitives: Vec<u32>,
    /// By the root of their area, so that a marble gets photons beside a wall of glass in the same mesh.
    by_size: Distribution,
    /// How many triangles each stands for.
    stride: f32,
    area: f32,
    bounds: Aabb,
}

/// That part of one instance.
pub struct Caster<'a> {
    pub instance: InstanceId,
    mesh: &'a Mesh,
    world_from_object: DAffine3,
    part: Arc<Part>,
    /// These three are rough, and in world space.
    pub center: Vec3,
    pub radius: f32,
    pub area: f32,
}

fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    0.5 * (b - a).cross(c - a)
}

impl Part {
    fn new(mesh: &Mesh, slots: &[bool]) -> Option<Self> {
        let all = Vec::from_iter((0..mesh.triangle_count()).filter(|&it| slots[mesh.slot(it) as usize]));
        let stride = all.len().div_ceil(MAX_TRIANGLES).max(1);
        let primitives = Vec::from_iter(all.into_iter().step_by(stride));
        let areas = Vec::from_iter(primitives.iter().map(|&it| area_vector(mesh.corners(it)).as_dvec3().length()));
        let bounds = Aabb::around(primitives.iter().flat_map(|&it| mesh.corners(it)));
        let (stride, area) = (stride as f32, areas.iter().sum::<f64>() as f32);
        Some(Self {
            by_size: Distribution::new(&Vec::from_iter(areas.iter().map(|it| it.sqrt())))
                .filter(|_| area.is_finite())?,
            primitives,
            stride,
            area: area * stride,
            bounds,
        })
    }
}

pub fn casters_of(scene: &Scene) -> Vec<Caster<'_>> {
    let mut parts = BTreeMap::new();
    let caster = |(id, instance): (InstanceId, _)| {
        let (mesh, slots) = (
            scene.mesh_of(instance),
            Vec::from_iter(scene.materials_of(instance).map(|it| scene.any_part(it, Material::may_bend_light))),
        );
        let part = || slots.contains(&true).then(|| Part::new(mesh, &slots).map(Arc::new)).flatten();
        let part: Arc<Part> = parts.entry((instance.mesh, slots.clone())).or_insert_with(part).clone()?;
        let transform = instance.world_from_object;
        let bounds = part.bounds.transformed(&transform);
        let scale = transform.matrix3.determinant().abs().cbrt() as f32;
        Some(Caster {
            instance: id,
            mesh,
            world_from_object: transform,
            center: bounds.center().into(),
            radius: 0.5 * bounds.diagonal().length(),
            area: part.area * scale * scale,
            part,
        })
    };
    scene.instances.iter().filter_map(caster).collect()
}

impl Caster<'_> {
    /// A point on it, and its normal times the area that the point stands for.
    pub fn sample(&self, stream: &mut Stream) -> (Vec3, Vec3) {
        let (choice, u) = (self.part.by_size.choose(stream.bits()[0]), sample_uniform_triangle(stream.pair()));
        let corners = self.mesh.corners(self.part.primitives[choice.index as usize]);
        let corners @ [a, b, c] = corners.map(|it| self.world_from_object.transform_point3(it.as_dvec3()).as_vec3());
        (
            a + u.x * (b - a) + u.y * (c - a),
            area_vector(corners) * (self.part.stride / self.part.by_size.pmf(choice.index)),
        )
    }
}
