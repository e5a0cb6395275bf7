//! The emitters' table: two rows for each group, two for each cell of the culling grid, and then the trees.

use super::polygons::{Polygon, add_polygons};
use super::tree::{MAX_GROUPS, Summary, groups, write_tree};
use crate::device::Device;
use crate::device::memory::check_budget;
use crate::device::resources::Image;
use crate::lighting::caster::{Caster, Cube};
use crate::records::row;
use glam::{DVec3, UVec3, Vec3};
use ludus_core::Result;
use ludus_scene::{InstanceId, Scene};
use std::f64::consts::PI;

/// A group's range ends where it gives a white surface this much radiance, which is less than the first step of an
/// 8-bit picture.
const FAINT: f64 = 1.0 / 4096.0;
/// Emitters can share one shadow if they lie within the scene's size divided by this.
const GROUPS_ACROSS_SCENE: f64 = 32.0;
/// A group whose normals lie within 30 degrees casts its shadow from in front.
const COS_FLAT: f64 = 0.866;

#[derive(Debug)]
pub struct Emitters {
    pub table: Image,
    pub grid: Grid,
    /// One for each group.
    pub casters: Vec<Caster>,
    pub polygon_count: u32,
    /// The instances that the polygons came from.
    instances: Vec<InstanceId>,
}

/// Cubic cells over the groups' centres. The outermost reach to infinity.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub origin: Vec3,
    pub cell: f32,
    pub size: UVec3,
}

struct Influence {
    /// This point is exactly representable in `f32`.
    center: DVec3,
    reach: f64,
    /// For polygons that all face one way: their normal, and the least distance of any along it.
    plane: Option<(DVec3, f64)>,
}

impl Emitters {
    /// `scene_size` is no less than the scene's diagonal.
    pub fn new(
        device: &Device,
        (scene, origin): (&Scene, DVec3),
        instances: Vec<InstanceId>,
        scene_size: f64,
    ) -> Result<Self> {
        let scene = &scene.relative_to(origin);
        let (mut polygons, max_radius) = (Vec::new(), scene_size / GROUPS_ACROSS_SCENE);
        for &id in &instances {
            add_polygons(scene, id, max_radius, &mut polygons);
            check_budget("emitter_polygons", polygons.len() as u64, device.budgets.emitter_polygons.into())
                .map_err(|error| error.about(id.described(&scene.instances[id].name)))?;
        }
        let polygon_count = polygons.len() as u32;
        let mut groups = groups(&mut polygons, max_radius);
        let total: f64 = groups.iter().map(|(summary, _)| summary.power.max_element()).sum();
        // A dim scene will be given a higher exposure, so its lights get a longer range.
        let faint = FAINT * (16.0 * total / (scene_size * scene_size)).min(1.0);
        let influences = Vec::from_iter(groups.iter().map(|(summary, members)| Influence::of(summary, members, faint)));
        let grid = Grid::around(&influences);

        let mut rows = vec![[0; 4]; 2 * groups.len()];
        rows.extend(grid.cells(&influences).flat_map(bytemuck::cast::<_, [[u32; 4]; 2]>));
        let mut casters = Vec::new();
        for (index, ((summary, members), influence)) in groups.iter_mut().zip(&influences).enumerate() {
            let first_node = rows.len() as u32;
            write_tree(members, influence.center, &mut rows);
            rows[2 * index] = row(influence.center.as_vec3(), (influence.reach as f32).to_bits());
            rows[2 * index + 1] = [first_node, rows.len() as u32, 0, 0];
            let share = summary.power.max_element() / total;
            casters.push(caster(summary, members, influence.reach, share, origin));
        }
        Ok(Self { table: device.table("emitter table", rows)?, grid, casters, polygon_count, instances })
    }

    /// Whether the emitters that were made from `before` are still valid for `after`, in which `instances` emit.
    pub fn serves(&self, before: &Scene, after: &Scene, instances: &[InstanceId]) -> bool {
        let is_same = |&id: &InstanceId| {
            let [old, new] = [before, after].map(|scene| &scene.instances[id]);
            let materials = || before.materials_of(old).zip(after.materials_of(new));
            old.world_from_object == new.world_from_object
                && before.mesh_of(old).digests() == after.mesh_of(new).digests()
                && materials().map(|(old, new)| (&before.materials[old], &after.materials[new])).all(|(old, new)| {
                    let maps = [new.emission.radiance.map, new.opacity.and_then(|opacity| opacity.alpha.map)];
                    (old.emission, old.opacity) == (new.emission, new.opacity)
                        && maps
                            .iter()
                            .flatten()
                            .all(|map| before.textures[map.texture].digest() == after.textures[map.texture].digest())
                })
        };
        self.instances == instances && instances.iter().all(is_same)
    }
}

impl Influence {
    /// A polygon's projected solid angle is at most its area over its squared distance.
    fn of(summary: &Summary, members: &[Polygon], faint: f64) -> Self {
        let center = summary.center.as_vec3().as_dvec3();
        let reach =
            summary.radius + center.distance(summary.center) + (summary.power.max_element() / (PI * faint)).sqrt();
        let normal = members[0].normal;
        let is_parallel = members.iter().all(|polygon| polygon.normal.distance(normal) < 1e-9);
        let nearest = members.iter().map(|polygon| polygon.centroid.dot(normal)).fold(f64::INFINITY, f64::min);
        Self { center, reach: reach.min(1e18), plane: is_parallel.then_some((normal, nearest)) }
    }

    fn reaches(&self, min: DVec3, max: DVec3) -> bool {
        let farthest_along = |normal: DVec3| DVec3::select(normal.cmpgt(DVec3::ZERO), max, min).dot(normal);
        self.center.distance(self.center.clamp(min, max)) <= self.reach * 1.001
            && self.plane.is_none_or(|(normal, nearest)| farthest_along(normal) > nearest)
    }
}

impl Grid {
    fn around(influences: &[Influence]) -> Self {
        let centers = || influences.iter().map(|influence| influence.center.as_vec3());
        let [min, max] = [Vec3::min, Vec3::max].map(|extreme| centers().reduce(extreme).unwrap_or_default());
        let cell = ((max - min).max_element() / (2 * influences.len().isqrt()).clamp(1, 30) as f32).max(1e-6);
        Self { origin: min - 1.5 * cell, cell, size: ((max - min) / cell).as_uvec3().min(UVec3::splat(30)) + 3 }
    }

    /// For each cell, one bit for each group that reaches it.
    fn cells(self, influences: &[Influence]) -> impl Iterator<Item = [u32; MAX_GROUPS / 32]> {
        let (size, cell) = (self.size, f64::from(self.cell));
        // The margin covers the rounding of a position in the shader.
        let margin = 1e-3 * cell + 1e-6 * f64::from(self.origin.abs().max_element());
        (0..size.element_product()).map(move |index| {
            let at = UVec3::new(index % size.x, index / size.x % size.y, index / (size.x * size.y));
            let corner = self.origin.as_dvec3() + at.as_dvec3() * cell;
            let min = DVec3::select(at.cmpeq(UVec3::ZERO), DVec3::splat(-1e19), corner - margin);
            let max = DVec3::select(at.cmpeq(size - 1), DVec3::splat(1e19), corner + cell + margin);
            let mut words = [0; _];
            for (group, influence) in influences.iter().enumerate() {
                words[group / 32] |= u32::from(influence.reaches(min, max)) << (group % 32);
            }
            words
        })
    }
}

/// The shadow caster of a group. A flat group casts from just in front of its polygons, so that they do not block its
/// own light. Any other group casts from its centre, and ignores occluders within its radius.
fn caster(summary: &Summary, members: &[Polygon], reach: f64, share: f64, scene_origin: DVec3) -> Caster {
    let Summary { center, radius, .. } = *summary;
    let axis = summary.normal.normalize_or(DVec3::Z);
    let front = members.iter().flat_map(|it| &it.corners).map(|corner| (corner - center).dot(axis)).fold(0.0, f64::max);
    let is_flat = summary.cos_cone > COS_FLAT;
    let (origin, near) =
        if is_flat { (center + axis * (front + 0.01 * radius), 0.05 * radius) } else { (center, 1.01 * radius) };
    let (face_count, light_radius) = (if is_flat { 5 } else { 6 }, (0.85 * radius) as f32);
    let cube = Cube {
        origin: origin + scene_origin,
        near: near as f32,
        reach: (reach + radius) as f32,
        spread: 1.0,
        face_count,
        light_radius,
    };
    Caster { axis: axis.as_vec3(), weight: 0.5 * share.sqrt() as f32, cube: Some(cube) }
}
