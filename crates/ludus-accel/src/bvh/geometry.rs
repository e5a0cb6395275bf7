//! A scene's triangles under a two-level BVH.
//!
//! Entering an instance costs a transform and a second descent, and instances' boxes overlap. So instances are
//! flattened into one world-space tree wherever that costs little memory. The rest share one tree for each mesh.

use crate::bvh::triangle::{CUT_OUT, FLIPPED, MATERIAL_MASK, MIRRORED, SMOOTH, Triangle};
use crate::bvh::wide_tree::WideTree;
use crate::bvh::{self, DONE, INDEX_MASK, INSTANCE, Node, Subtree};
use glam::{Affine3A, DAffine3};
use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::{Instance, InstanceId, MaterialId, Mesh, MeshId, Normals, Scene};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

/// How many extra triangles flattening may store. Meshes that are placed once cost none, and emitting instances are
/// always flattened, because lights are sampled in world space.
pub const FLATTENING_BUDGET: u64 = 1 << 18;

/// Stands in for the instance of a triangle or a hit that has no instance of its own.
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
    /// For a shared mesh, the index of its first stored triangle and the index after its last.
    pub triangles: [u32; 2],
    pub mask: u8,
}

#[derive(Debug, Default)]
pub struct Geometry {
    /// The nodes of the tree over the flattened triangles, of each shared mesh's tree, and of the top tree over all of
    /// these.
    pub nodes: Vec<Node>,
    /// The flattened triangles come first.
    pub triangles: Vec<Triangle>,
    pub flattened_count: usize,
    /// Indexed by instance id.
    pub placements: Vec<Placement>,
    pub slot_materials: Vec<MaterialId>,
    pub root: u32,
    /// The most entries that any traversal puts on its stack.
    pub stack_size: u32,
    /// The triangles that are stored, not counting the copies that splitting makes.
    pub unique_count: u64,
    /// Whether any triangle is [`CUT_OUT`], and whether any is [`SMOOTH`].
    pub has_holes: bool,
    pub has_smooth_normals: bool,
    pub(crate) layout: Layout,
    wide_tree: OnceLock<WideTree>,
}

/// The decisions that a build makes, and that a refit keeps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// The tree over the flattened triangles. Its bounds are those that it had when it was built.
    world: Option<Subtree>,
    pub world_node_count: usize,
    pub built_area: f32,
    pub first_top_node: usize,
    /// Each shared mesh's tree, its first stored triangle and the one after its last.
    pub shared: BTreeMap<MeshId, (Option<Subtree>, [u32; 2])>,
    /// The counts of triangles that have an area in their mesh, but none once rounded to `f32` in world space.
    pub collapsed: BTreeMap<InstanceId, u64>,
    flattened_count: usize,
    unique_count: u64,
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

        let flatten = |&(id, instance): &(InstanceId, &Instance)| {
            let (flattener, mesh) = (Flattener::new(scene, id), scene.mesh_of(instance));
            primitives(mesh).map(move |primitive| flattener.triangle(primitive, flags(mesh, primitive)))
        };
        let (world, collapsed): (Vec<_>, Vec<_>) =
            flattened.par_iter().flat_map(flatten).partition(|it| it.area() > 0.0);
        let (mut layout, mut nodes, mut triangles) = (Layout::default(), Vec::new(), Vec::new());
        collapsed.iter().for_each(|it| *layout.collapsed.entry(InstanceId(it.instance())).or_default() += 1);
        layout.unique_count = world.len() as u64;
        layout.world = bvh::build_over_triangles(&{ world }, &mut nodes, &mut triangles);
        (layout.flattened_count, layout.world_node_count) = (triangles.len(), nodes.len());
        layout.built_area = bvh::total_area(&nodes);

        let has_holes =
            |instance| scene.materials_of(instance).any(|material| scene.materials[material].opacity.is_some());
        let cut_out: BTreeSet<_> =
            shared.iter().filter(|(_, instance)| has_holes(instance)).map(|(_, instance)| instance.mesh).collect();
        for id in shared_meshes {
            let (mesh, holes) = (&*scene.meshes[id].mesh, if cut_out.contains(&id) { CUT_OUT } else { 0 });
            let triangle =
                |it| Triangle::new(mesh.corners(it), NO_INSTANCE, it, mesh.slot(it) | flags(mesh, it) | holes);
            let (own, first) = (primitives(mesh).map(triangle).collect::<Vec<_>>(), triangles.len() as u32);
            let tree = bvh::build_over_triangles(&own, &mut nodes, &mut triangles);
            layout.shared.insert(id, (tree, [first, triangles.len() as u32]));
            layout.unique_count += own.len() as u64;
        }
        check_capacity(triangles.len() as u64)?;
        layout.first_top_node = nodes.len();
        Ok(Self::assemble(scene, layout, nodes, triangles))
    }

    /// Places the instances, and builds the top tree over the other trees.
    pub(crate) fn assemble(scene: &Scene, layout: Layout, mut nodes: Vec<Node>, triangles: Vec<Triangle>) -> Self {
        let mut subtrees = Vec::from_iter(layout.world.map(|tree| Subtree { bounds: nodes[0].bounds(), ..tree }));
        let (mut placements, mut slot_materials) =
            (vec![Placement::default(); scene.instances.next_id().0 as usize], Vec::new());
        for (id, instance) in scene.instances.iter() {
            let placement = &mut placements[id.0 as usize];
            placement.world_from_object = instance.world_from_object.as_affine3a();
            placement.object_from_world = instance.world_from_object.inverse().as_affine3a();
            placement.mask = instance.mask;
            if let Some(&(Some(tree), range)) = layout.shared.get(&instance.mesh).filter(|_| !scene.emits(instance)) {
                (placement.root, placement.triangles, placement.first_slot) =
                    (tree.link, range, slot_materials.len() as u32);
                slot_materials.extend(scene.materials_of(instance));
                let bounds = bvh::transformed(tree.bounds, &instance.world_from_object);
                // Padded twice: the ray rounds again on its way into object space.
                let bounds = bvh::pad(bvh::pad(bounds, bounds), bounds);
                subtrees.push(Subtree { link: INSTANCE | id.0, bounds, stack_size: tree.stack_size + 1 });
            }
        }
        let top = bvh::build_over_subtrees(&subtrees, &mut nodes);
        let tags = triangles.par_iter().map(Triangle::tag).reduce(|| 0, |a, b| a | b);
        Self {
            nodes,
            triangles,
            flattened_count: layout.flattened_count,
            placements,
            slot_materials,
            root: top.map_or(DONE, |top| top.link),
            stack_size: top.map_or(0, |top| top.stack_size) + 1,
            unique_count: layout.unique_count,
            has_holes: tags & CUT_OUT != 0,
            has_smooth_normals: tags & SMOOTH != 0,
            layout,
            wide_tree: OnceLock::new(),
        }
    }

    /// The BVH in the form that the CPU's ray streams use. It is built on first use, because a GPU does not need it.
    pub fn wide_tree(&self) -> &WideTree {
        self.wide_tree.get_or_init(|| WideTree::new(self))
    }

    /// The material of a stored triangle, as a ray meets it through an instance or through [`NO_INSTANCE`].
    #[inline(always)]
    pub fn material_of(&self, triangle: &Triangle, instance: u32) -> MaterialId {
        let own = triangle.tag() & MATERIAL_MASK;
        if instance == NO_INSTANCE {
            return MaterialId(own);
        }
        self.slot_materials[(self.placements[instance as usize].first_slot + own) as usize]
    }

    /// Whether any ray may have to enter an instance.
    pub fn has_shared_meshes(&self) -> bool {
        !self.slot_materials.is_empty()
    }

    /// Triangles that have an area in their mesh, but none once rounded to `f32` in world space.
    pub fn collapsed_count(&self) -> u64 {
        self.layout.collapsed.values().sum()
    }
}

fn check_capacity(triangles: u64) -> Result<()> {
    if triangles <= u64::from(INDEX_MASK) {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::Capacity,
        format!("the scene stores {triangles} triangles, and the BVH holds {INDEX_MASK}"),
        "simplify the largest meshes, or instance the ones that repeat and do not emit",
    ))
}

/// The meshes whose flattened copies do not fit in the budget. The budget is spent on the cheapest meshes first.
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

fn primitives(mesh: &Mesh) -> impl ParallelIterator<Item = u32> {
    (0..mesh.triangle_count()).into_par_iter().with_min_len(4096).filter(|&primitive| mesh.has_area(primitive))
}

/// Makes an instance's triangles in world space.
pub(crate) struct Flattener<'a> {
    id: InstanceId,
    mesh: &'a Mesh,
    world_from_object: DAffine3,
    /// The tag for each material slot. A mirroring transform reverses the winding, but the same side stays the front,
    /// so a mirrored instance's tags are [`FLIPPED`].
    tags: Vec<u32>,
}

impl<'a> Flattener<'a> {
    pub fn new(scene: &'a Scene, id: InstanceId) -> Self {
        let instance @ &Instance { world_from_object, .. } = &scene.instances[id];
        let mirrored = if world_from_object.matrix3.determinant() < 0.0 { FLIPPED | MIRRORED } else { 0 };
        let tag = |it: MaterialId| it.0 | mirrored | if scene.materials[it].opacity.is_some() { CUT_OUT } else { 0 };
        Self {
            id,
            mesh: scene.mesh_of(instance),
            world_from_object,
            tags: scene.materials_of(instance).map(tag).collect(),
        }
    }

    fn triangle(&self, primitive: u32, flags: u32) -> Triangle {
        let corners =
            self.mesh.corners(primitive).map(|it| self.world_from_object.transform_point3(it.as_dvec3()).as_vec3());
        Triangle::new(corners, self.id.0, primitive, self.tags[self.mesh.slot(primitive) as usize] ^ flags)
    }

    /// The replacement for a triangle that was flattened for this instance earlier.
    pub fn moved(&self, old: &Triangle) -> Triangle {
        self.triangle(old.primitive(), if old.tag() & SMOOTH != 0 { SMOOTH } else { flags(self.mesh, old.primitive()) })
    }
}

fn flags(mesh: &Mesh, primitive: u32) -> u32 {
    match mesh.normals_of(primitive) {
        Normals::Flat => 0,
        Normals::Reversed => FLIPPED,
        Normals::Smooth => SMOOTH,
    }
}
