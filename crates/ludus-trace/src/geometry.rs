//! A scene's triangles under a two-level hierarchy.
//!
//! Entering an instance costs a transform and a second descent, and instances' boxes overlap. So instances are
//! flattened into one world-space tree wherever that costs little memory. The rest share one tree for each mesh.

use crate::bvh::{self, DONE, INDEX_MASK, INSTANCE, Node, Subtree};
use crate::triangle::{CUT_OUT, FLIPPED, SMOOTH, Triangle};
use glam::{Affine3A, Vec3};
use ludus_scene::{Bounds, Error, ErrorCode, Instance, InstanceId, MaterialId, Mesh, MeshId, Result, Scene};
use obvhs::aabb::Aabb;
use std::collections::{BTreeMap, BTreeSet};

/// How many extra triangles flattening may store. Meshes that are placed once cost none, and emitting instances are
/// always flattened, because lights are sampled in world space.
pub const FLATTENING_BUDGET: u64 = 1 << 18;

/// The instance of a triangle or a hit that has none of its own.
pub const NO_INSTANCE: u32 = u32::MAX;

/// What a ray needs to know about an instance.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    pub world_from_object: Affine3A,
    pub object_from_world: Affine3A,
    /// For a shared mesh, the root of its tree.
    pub root: u32,
    /// For a shared mesh, where this instance's materials begin in [`Geometry::slot_materials`].
    pub first_slot: u32,
    /// For a shared mesh, its first stored triangle and the one after its last.
    pub triangles: [u32; 2],
    pub mask: u8,
}

#[derive(Debug, Default)]
pub struct Geometry {
    pub nodes: Vec<Node>,
    /// The flattened triangles come first.
    pub triangles: Vec<Triangle>,
    pub flattened_count: usize,
    /// By instance id.
    pub placements: Vec<Placement>,
    pub slot_materials: Vec<MaterialId>,
    pub root: u32,
    /// The most entries that any walk puts on its stack.
    pub stack_size: u32,
    /// The triangles that are stored, not counting the copies that splitting makes.
    pub unique_count: u64,
    /// Triangles that have an area in their mesh, but none once rounded to `f32` in world space.
    pub collapsed_count: u64,
}

impl Geometry {
    pub fn new(scene: &Scene, flattening_budget: u64) -> Result<Self> {
        let shared_meshes = choose_shared_meshes(scene, flattening_budget);
        let (shared, flattened): (Vec<_>, Vec<_>) = scene
            .instances
            .iter()
            .partition(|(_, instance)| shared_meshes.contains(&instance.mesh) && !scene.emits(instance));
        let meshes = (flattened.iter().map(|(_, instance)| instance.mesh)).chain(shared_meshes.iter().copied());
        check_capacity(meshes.map(|mesh| u64::from(scene.meshes[mesh].mesh.triangle_count())).sum())?;

        let placement = |instance: &Instance| Placement {
            world_from_object: instance.world_from_object.as_affine3a(),
            object_from_world: instance.world_from_object.inverse().as_affine3a(),
            mask: instance.mask,
            ..Placement::default()
        };
        let placements = scene.instances.rows().map(|row| row.as_ref().map(placement).unwrap_or_default());
        let mut geometry = Self { placements: placements.collect(), ..Self::default() };

        let mut world: Vec<Triangle> =
            flattened.iter().flat_map(|&(id, instance)| flatten(scene, id, instance)).collect();
        let before = world.len();
        world.retain(|triangle| triangle.area() > 0.0);
        geometry.collapsed_count = (before - world.len()) as u64;
        let mut subtrees = Vec::from_iter(geometry.add_tree(&world));
        geometry.flattened_count = geometry.triangles.len();

        let has_holes =
            |instance| scene.materials_of(instance).any(|material| scene.materials[material].opacity.is_some());
        let cut_out: BTreeSet<_> =
            shared.iter().filter(|(_, instance)| has_holes(instance)).map(|(_, instance)| instance.mesh).collect();
        let mut trees = BTreeMap::new();
        for (id, instance) in shared {
            let (tree, triangles) = *trees.entry(instance.mesh).or_insert_with(|| {
                let first = geometry.triangles.len() as u32;
                let tree = geometry.add_shared_tree(scene.mesh_of(instance), cut_out.contains(&instance.mesh));
                (tree, [first, geometry.triangles.len() as u32])
            });
            geometry.placements[id.0 as usize].triangles = triangles;
            subtrees.extend(tree.map(|tree| geometry.place(scene, id, instance, tree)));
        }
        check_capacity(geometry.triangles.len() as u64)?;
        let top = bvh::build_over_subtrees(&subtrees, &mut geometry.nodes);
        geometry.root = top.map_or(DONE, |top| top.link);
        geometry.stack_size = top.map_or(0, |top| top.stack_size) + 1;
        Ok(geometry)
    }

    /// Whether any ray may have to enter an instance.
    pub fn has_shared_meshes(&self) -> bool {
        !self.slot_materials.is_empty()
    }

    fn add_tree(&mut self, triangles: &[Triangle]) -> Option<Subtree> {
        self.unique_count += triangles.len() as u64;
        bvh::build_over_triangles(triangles, &mut self.nodes, &mut self.triangles)
    }

    fn add_shared_tree(&mut self, mesh: &Mesh, has_holes: bool) -> Option<Subtree> {
        let triangle = |primitive| {
            let tag = mesh.slot(primitive) | flags(mesh, primitive) | if has_holes { CUT_OUT } else { 0 };
            Triangle::new(mesh.corners(primitive), NO_INSTANCE, primitive, tag)
        };
        self.add_tree(&primitives(mesh).map(triangle).collect::<Vec<_>>())
    }

    fn place(&mut self, scene: &Scene, id: InstanceId, instance: &Instance, tree: Subtree) -> Subtree {
        let placement = &mut self.placements[id.0 as usize];
        placement.root = tree.link;
        placement.first_slot = self.slot_materials.len() as u32;
        self.slot_materials.extend(scene.materials_of(instance));
        let corners = [tree.bounds.min.into(), tree.bounds.max.into()];
        let world = Bounds::of_transformed(corners, &instance.world_from_object);
        let bounds = Aabb::new(world.min.as_vec3a(), world.max.as_vec3a());
        // Padded twice: the ray rounds again on its way into object space.
        let bounds = bvh::pad(bvh::pad(bounds, bounds), bounds);
        Subtree { link: INSTANCE | id.0, bounds, stack_size: tree.stack_size + 1 }
    }
}

fn check_capacity(triangles: u64) -> Result<()> {
    if triangles <= u64::from(INDEX_MASK) {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::Capacity,
        format!("the scene stores {triangles} triangles, and the hierarchy holds {INDEX_MASK}"),
        "simplify the largest meshes, or instance the ones that repeat and do not emit",
    ))
}

/// The meshes whose copies do not fit in the budget, which goes to the cheapest first.
fn choose_shared_meshes(scene: &Scene, mut budget: u64) -> BTreeSet<MeshId> {
    let mut uses = BTreeMap::new();
    for instance in scene.instances.values().filter(|instance| !scene.emits(instance)) {
        *uses.entry(instance.mesh).or_insert(0) += 1;
    }
    let cost = |(mesh, uses): (MeshId, u64)| ((uses - 1) * u64::from(scene.meshes[mesh].mesh.triangle_count()), mesh);
    let costs: BTreeSet<_> = uses.into_iter().map(cost).collect();
    let unaffordable =
        costs.into_iter().skip_while(|&(cost, _)| budget.checked_sub(cost).map(|left| budget = left).is_some());
    unaffordable.map(|(_, mesh)| mesh).collect()
}

fn primitives(mesh: &Mesh) -> impl Iterator<Item = u32> {
    (0..mesh.triangle_count()).filter(|&primitive| mesh.has_area(primitive))
}

fn flatten<'a>(scene: &'a Scene, id: InstanceId, instance: &'a Instance) -> impl Iterator<Item = Triangle> + 'a {
    let (mesh, transform) = (scene.mesh_of(instance), instance.world_from_object);
    let materials: Vec<MaterialId> = scene.materials_of(instance).collect();
    // A mirror reverses the winding, but the same side stays the front.
    let mirrored = if transform.matrix3.determinant() < 0.0 { FLIPPED } else { 0 };
    primitives(mesh).map(move |primitive| {
        let corners = mesh.corners(primitive).map(|corner| transform.transform_point3(corner.as_dvec3()).as_vec3());
        let material = materials[mesh.slot(primitive) as usize];
        let cut_out = if scene.materials[material].opacity.is_some() { CUT_OUT } else { 0 };
        Triangle::new(corners, id.0, primitive, material.0 | cut_out | (flags(mesh, primitive) ^ mirrored))
    })
}

/// Most meshes of flat things carry normals that only repeat the face's. Those need no interpolation.
fn flags(mesh: &Mesh, primitive: u32) -> u32 {
    let data = mesh.data();
    if data.normals.is_empty() {
        return 0;
    }
    let normals = data.triangles[primitive as usize].map(|index| data.normals[index as usize]);
    let [a, b, c] = mesh.corners(primitive).map(|corner| corner.as_dvec3());
    let face = (b - a).cross(c - a).normalize().as_vec3();
    let all_near = |target: Vec3| normals.iter().all(|normal| normal.abs_diff_eq(target, 2e-5));
    if all_near(face) || all_near(Vec3::ZERO) {
        0
    } else if all_near(-face) {
        FLIPPED
    } else {
        SMOOTH
    }
}
