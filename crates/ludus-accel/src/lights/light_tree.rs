//! The tree with which `light_tree.wgsl` chooses a light by how much of it may reach a point.
//!
//! Conty Estevez and Kulla 2018, "Importance Sampling of Many Lights with Adaptive Tree Splitting", without the
//! splitting. Our nodes have four children, and bound cosines by dot products with boxes in place of angles. That is
//! cheaper, and exact behind a flat emitter. Suns and the environment have no place, so they keep their fixed shares.

use crate::bvh::Aabb;
use crate::bvh::geometry::Geometry;
use crate::lights::catalog::{Catalog, Source};
use crate::lights::light_bounds::{LightBounds, cut_emitter};
use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use ludus_math::color::luminance;
use ludus_math::distribution::Distribution;
use ludus_scene::{Emitter, Light, Scene};

/// Marks a link to a leaf. Any other link leads to a node.
pub const LIGHT_LEAF: u32 = 1 << 31;
/// Stands for the root's place, since it has no parent, and for the leaf of a triangle that belongs to no leaf.
pub const NOWHERE: u32 = u32::MAX;
/// Emitters are cut into about this many parts at most, which bounds the tree over a finely divided mesh.
const MAX_PARTS: f64 = 65_536.0;

/// Each lane holds the [`LightBounds`] of one child. An unused one has no intensity.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct LightNode {
    center: [Vec4; 3],
    half_size: [Vec4; 3],
    axis: [Vec4; 3],
    spread: Vec4,
    thickness: Vec4,
    /// Each child's intensity, as a share of the node's.
    intensity: Vec4,
    links: [u32; 4],
    /// The first lane says where this node's parent links to it, encoded as in [`LightTree::places`].
    place: [u32; 4],
}

#[derive(Debug, Default)]
pub struct LightTree {
    /// The distant lights (suns and the environment) come first. Point lights, spot lights and the parts of emitters
    /// follow.
    pub leaves: Vec<Source>,
    /// For each leaf: the index of its source in the catalog.
    pub sources: Vec<u32>,
    pub distant_count: u32,
    /// Chooses among the distant leaves and the tree, which is the last entry.
    pub selection: Option<Distribution>,
    /// The probability of choosing the tree.
    pub share: f32,
    /// The sum of the intensities of the leaves in the tree.
    pub intensity: f64,
    pub nodes: Vec<LightNode>,
    pub root: u32,
    /// For each leaf: four times the index of the node that links to it, plus the lane of that link.
    pub places: Vec<u32>,
    /// The leaf of each triangle, by instance and then by primitive. The list is empty for an instance that does not
    /// emit.
    pub leaves_of_triangles: Vec<Vec<u32>>,
}

impl LightTree {
    pub fn new(scene: &Scene, geometry: &Geometry, catalog: &Catalog) -> Self {
        let (mut tree, mut shares, mut placed) = (Self::default(), Vec::new(), Vec::new());
        let total: f64 = catalog.emitters().map(|light| light.luminance * f64::from(light.area)).sum();
        let is_sun = |source: &&Source| matches!(source, Source::Analytic(id) if matches!(scene.lights[*id].emitter, Emitter::Directional { .. }));
        // Suns get at least a quarter of the analytic lights' samples, so that many lamps cannot starve them.
        let sun_gain =
            (0.25 * catalog.first_emitter as f64 / catalog.sources.iter().filter(is_sun).count() as f64).max(1.0);
        for (index, source) in (0..).zip(&catalog.sources) {
            let light = if let Source::Analytic(id) = source { Some(&scene.lights[*id]) } else { None };
            match (source, light.map(|light| (light.emitter, mean_strength(light)))) {
                (Source::Mesh(light), _) => {
                    let parts = cut_emitter(scene, geometry, light, [light.luminance, 2.0 * total / MAX_PARTS]);
                    placed.extend(parts.into_iter().map(|(part, bounds)| (Source::Mesh(part), bounds, index)));
                }
                (_, Some((Emitter::Point { position, .. } | Emitter::Spot { position, .. }, intensity))) => {
                    let bounds = LightBounds::all_around(Aabb::from_point(position.as_vec3().into()), intensity.into());
                    placed.push((source.clone(), bounds, index));
                }
                _ => {
                    let gain = if is_sun(&source) { sun_gain } else { 1.0 };
                    shares.extend(catalog.selection.as_ref().map(|selection| gain * f64::from(selection.pmf(index))));
                    tree.leaves.push(source.clone());
                    tree.sources.push(index);
                }
            }
        }
        tree.distant_count = tree.leaves.len() as u32;
        shares.push(if placed.is_empty() { 0.0 } else { 1.0 - shares.iter().sum::<f64>() });
        tree.selection = Distribution::new(&shares);
        tree.share = shares[shares.len() - 1] as f32;
        tree.intensity = placed.iter().map(|it| it.1.intensity).sum();
        let mut groups = Vec::from_iter((tree.distant_count..).zip(placed.iter().map(|it| it.1)));
        tree.sources.extend(placed.iter().map(|it| it.2));
        tree.leaves.extend(placed.into_iter().map(|it| it.0));
        tree.places = vec![NOWHERE; tree.leaves.len()];
        tree.root = if groups.is_empty() { NOWHERE } else { tree.add_subtree(&mut groups, NOWHERE) };
        tree.leaves_of_triangles = vec![Vec::new(); scene.instances.next_id().0 as usize];
        for (leaf, source) in (0..).zip(&tree.leaves) {
            let Source::Mesh(part) = source else { continue };
            let table = &mut tree.leaves_of_triangles[part.instance.0 as usize];
            table.resize(scene.mesh_of(&scene.instances[part.instance]).triangle_count() as usize, NOWHERE);
            part.triangles.iter().for_each(|&it| table[geometry.triangle(it).primitive as usize] = leaf);
        }
        tree
    }

    /// The lanes on the way from one of the [places](Self::places) up to the root.
    pub fn lanes_above(&self, place: u32) -> impl Iterator<Item = u32> {
        let known = |place: u32| Some(place).filter(|&it| it != NOWHERE);
        std::iter::successors(known(place), move |it| known(self.nodes[*it as usize / 4].place[0])).map(|it| it % 4)
    }

    /// The lane of the root from which a place descends, or zero if there is none.
    pub fn branch_of(&self, place: u32) -> u32 {
        self.lanes_above(place).last().unwrap_or(0)
    }

    /// Builds a subtree, and returns the link to it. `groups` holds leaves with their bounds.
    fn add_subtree(&mut self, groups: &mut [(u32, LightBounds)], place: u32) -> u32 {
        if let [(leaf, _)] = *groups {
            self.places[leaf as usize] = place;
            return LIGHT_LEAF | leaf;
        }
        let intensity_of = |groups: &[(u32, LightBounds)]| groups.iter().map(|it| it.1.intensity).sum::<f64>();
        let (index, total) = (self.nodes.len(), intensity_of(groups));
        let mut node = LightNode { place: [place; 4], ..LightNode::default() };
        self.nodes.push(node);
        let mut children = vec![groups];
        while children.len() < 4
            && let Some(largest) = (0..children.len())
                .filter(|&it| children[it].len() > 1)
                .max_by(|&a, &b| intensity_of(children[a]).total_cmp(&intensity_of(children[b])))
        {
            let halves = split(children.remove(largest));
            children.splice(largest..largest, halves);
        }
        for (lane, child) in children.into_iter().enumerate() {
            let bounds = LightBounds::union(child.iter().map(|it| it.1));
            for axis in 0..3 {
                node.center[axis][lane] = bounds.positions.center()[axis];
                node.half_size[axis][lane] = 0.5 * bounds.positions.diagonal()[axis];
                node.axis[axis][lane] = bounds.axis[axis];
            }
            (node.spread[lane], node.thickness[lane]) = (bounds.spread, bounds.thickness);
            node.intensity[lane] = ((bounds.intensity / total) as f32).max(1e-12);
            node.links[lane] = self.add_subtree(child, (4 * index + lane) as u32);
        }
        self.nodes[index] = node;
        index as u32
    }
}

fn mean_strength(light: &Light) -> f32 {
    luminance(light.strength) * light.profile.as_ref().map_or(1.0, |it| it.intensities.mean().x.max(1e-12))
}

/// Divides two or more groups in two, so that the sum of each half's intensity times its size is least. Each half gets
/// at least an eighth, which bounds the tree's depth.
fn split(groups: &mut [(u32, LightBounds)]) -> [&mut [(u32, LightBounds)]; 2] {
    let centers = groups.iter().fold(Aabb::EMPTY, |all, it| all.union(&Aabb::from_point(it.1.positions.center())));
    let axis = centers.diagonal().max_position();
    groups.sort_by(|a, b| a.1.positions.center()[axis].total_cmp(&b.1.positions.center()[axis]));
    let grow = |(positions, intensity): &mut (Aabb, f64), (_, bounds): &(u32, LightBounds)| {
        (*positions, *intensity) = (positions.union(&bounds.positions), *intensity + bounds.intensity);
        Some(*intensity * f64::from(positions.diagonal().length()))
    };
    let firsts = Vec::from_iter(groups.iter().scan((Aabb::EMPTY, 0.0), grow));
    let lasts = Vec::from_iter(groups.iter().rev().scan((Aabb::EMPTY, 0.0), grow));
    let (count, least) = (groups.len(), groups.len().div_ceil(8));
    let cost = |first_count: usize| firsts[first_count - 1] + lasts[count - first_count - 1];
    let first_count = (least..=count - least).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(1);
    groups.split_at_mut(first_count).into()
}
