//! Choosing a light by how much of it may reach a point. Twin of `light_tree.wgsl`.
//!
//! Conty Estevez and Kulla 2018, "Importance Sampling of Many Lights with Adaptive Tree Splitting", without the
//! splitting. Our nodes have four children, and bound cosines by dot products with boxes in place of angles. That is
//! cheaper, and exact behind a flat emitter. Suns and the environment have no place, so they keep their fixed shares.

use crate::catalog::{Catalog, Source};
use crate::geometry::Geometry;
use crate::light_bounds::{LightBounds, cut_emitter};
use crate::vertices::MeshPoint;
use bytemuck::{Pod, Zeroable};
use glam::{Vec3A, Vec4, Vec4Swizzles};
use ludus_math::color::luminance;
use ludus_math::distribution::Distribution;
use ludus_math::random::{mix_bits, unit_float};
use ludus_scene::{Emitter, Scene};
use obvhs::aabb::Aabb;
use std::array::from_fn;

/// Marks a link to a leaf. Any other leads to a node.
pub const LIGHT_LEAF: u32 = 1 << 31;
/// The place of the root, and the leaf of a triangle that has none.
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
    /// As shares of the node's.
    intensity: Vec4,
    links: [u32; 4],
    /// In its first lane, as [`LightTree::places`].
    place: [u32; 4],
}

#[derive(Debug, Default)]
pub struct LightTree {
    /// Suns and the environment, and then point lights, spot lights and the parts of emitters.
    pub leaves: Vec<Source>,
    pub distant_count: u32,
    /// Among the distant leaves, and last the tree.
    pub selection: Option<Distribution>,
    /// The chance of that last.
    pub share: f32,
    pub nodes: Vec<LightNode>,
    pub root: u32,
    /// Of all that lies under the root.
    bounds: Option<LightBounds>,
    /// For each leaf: four times the node that links to it, plus the lane.
    pub places: Vec<u32>,
    /// By instance and then by primitive. It is empty for an instance that does not emit.
    pub leaves_of_triangles: Vec<Vec<u32>>,
}

/// A point that asks for light.
#[derive(Clone, Copy, Debug)]
pub struct Receiver {
    pub position: Vec3A,
    /// Zero if light from behind counts too.
    pub normal: Vec3A,
}

/// A leaf that was drawn.
#[derive(Clone, Copy, Debug)]
pub struct SourceChoice<'a> {
    pub source: &'a Source,
    pub pmf: f32,
    /// The numbers for a point on it.
    pub bits: [u32; 2],
}

/// Up to a factor, a guess at the light from each child. It is zero only where there is none.
#[inline(always)]
fn importances(node: &LightNode, receiver: &Receiver) -> Vec4 {
    let dot = |a: [Vec4; 3], b: [Vec4; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let away: [Vec4; 3] = from_fn(|axis| receiver.position[axis] - node.center[axis]);
    let gap = from_fn(|axis| (away[axis].abs() - node.half_size[axis]).max(Vec4::ZERO));
    let normal: [Vec4; 3] = from_fn(|axis| Vec4::splat(receiver.normal[axis]));
    let (away_squared, size_squared) = (dot(away, away), dot(node.half_size, node.half_size));
    // The group's size keeps this from vanishing for a receiver inside of it.
    let nearest_squared = dot(gap, gap) + size_squared + 1e-12;
    let nearest = nearest_squared.sqrt();
    // The most that the receiver lies in front of an emitter, and that an emitter lies above the receiver.
    let ahead = dot(node.axis, away) + node.spread * away_squared.sqrt() + node.thickness;
    let above = dot(normal.map(Vec4::abs), node.half_size) - dot(normal, away);
    let above = if receiver.normal == Vec3A::ZERO { nearest } else { above };
    let cosines = ahead.clamp(Vec4::ZERO, nearest) * above.clamp(Vec4::ZERO, nearest) * nearest_squared.recip();
    cosines * (node.intensity / (away_squared + 0.1 * size_squared + 1e-12))
}

/// The sums of the first one to four lanes.
#[inline(always)]
fn running_sums(values: Vec4) -> Vec4 {
    let pairs = values + values.xxzz() * Vec4::new(0.0, 1.0, 0.0, 1.0);
    pairs + pairs.yyyy() * Vec4::new(0.0, 0.0, 1.0, 1.0)
}

impl LightTree {
    pub fn new(scene: &Scene, geometry: &Geometry, catalog: &Catalog) -> Self {
        let (mut tree, mut shares, mut placed) = (Self::default(), Vec::new(), Vec::new());
        let total: f64 = catalog.emitters().map(|light| light.luminance * f64::from(light.area)).sum();
        for (index, source) in (0..).zip(&catalog.sources) {
            let light = if let Source::Analytic(id) = source { Some(&scene.lights[*id]) } else { None };
            match (source, light.map(|light| (light.emitter, luminance(light.strength)))) {
                (Source::Mesh(light), _) => {
                    let parts = cut_emitter(scene, geometry, light, [light.luminance, 2.0 * total / MAX_PARTS]);
                    placed.extend(parts.into_iter().map(|(part, bounds)| (Source::Mesh(part), bounds)));
                }
                (_, Some((Emitter::Point { position, .. } | Emitter::Spot { position, .. }, intensity))) => {
                    let bounds = LightBounds::all_around(Aabb::from_point(position.as_vec3().into()), intensity.into());
                    placed.push((source.clone(), bounds));
                }
                _ => {
                    shares.extend(catalog.selection.as_ref().map(|selection| f64::from(selection.pmf(index))));
                    tree.leaves.push(source.clone());
                }
            }
        }
        tree.distant_count = tree.leaves.len() as u32;
        shares.push(if placed.is_empty() { 0.0 } else { 1.0 - shares.iter().sum::<f64>() });
        tree.selection = Distribution::new(&shares);
        tree.share = shares[shares.len() - 1] as f32;
        let mut groups = Vec::from_iter((tree.distant_count..).zip(placed.iter().map(|it| it.1)));
        tree.leaves.extend(placed.into_iter().map(|it| it.0));
        tree.places = vec![NOWHERE; tree.leaves.len()];
        tree.bounds = (!groups.is_empty()).then(|| LightBounds::union(groups.iter().map(|it| it.1)));
        tree.root = if groups.is_empty() { NOWHERE } else { tree.add_subtree(&mut groups, NOWHERE) };
        tree.leaves_of_triangles = vec![Vec::new(); scene.instances.next_id().0 as usize];
        for (leaf, source) in (0..).zip(&tree.leaves) {
            let Source::Mesh(part) = source else { continue };
            let table = &mut tree.leaves_of_triangles[part.instance.0 as usize];
            table.resize(scene.mesh_of(&scene.instances[part.instance]).triangle_count() as usize, NOWHERE);
            part.triangles.iter().for_each(|&it| table[geometry.triangles[it as usize].primitive() as usize] = leaf);
        }
        tree
    }

    /// Returns the link to it. `groups` holds leaves with their bounds.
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

    /// `None` if no light can reach the receiver.
    #[inline(always)]
    pub fn choose_leaf(&self, receiver: &Receiver, [bits, second]: [u32; 2]) -> Option<SourceChoice<'_>> {
        if let [source] = &self.leaves[..] {
            let may_shine = self.bounds.is_none_or(|bounds| bounds.may_face(receiver.position));
            return may_shine.then_some(SourceChoice { source, pmf: 1.0, bits: [bits, second] });
        }
        let (mut link, mut pmf, mut u) = (self.root, 1.0, unit_float(bits));
        if self.distant_count > 0 {
            let choice = self.selection.as_ref()?.choose(bits);
            (pmf, u) = (choice.pmf, choice.remainder);
            link = if choice.index < self.distant_count { LIGHT_LEAF | choice.index } else { link };
        }
        while link < LIGHT_LEAF {
            let node = &self.nodes[link as usize];
            let weights = importances(node, receiver);
            let ends = running_sums(weights);
            let drawn = u * ends.w;
            let lane = ends.cmple(Vec4::splat(drawn)).bitmask().count_ones() as usize;
            // All four have been passed only if all are zero.
            link = *node.links.get(lane)?;
            pmf *= weights[lane] / ends.w;
            u = (1.0 - (ends[lane] - drawn) / weights[lane]).clamp(0.0, 1.0 - f32::EPSILON);
        }
        // The choices have used up the number's leading digits, so a hash stands in for as many trailing ones.
        let refill = unit_float(mix_bits(bits)) * (0.5 * f32::EPSILON / pmf).min(1.0);
        let bits = (((u + refill) * 16_777_216.0) as u32) << 8 | 0x80;
        Some(SourceChoice { source: self.leaves.get((link - LIGHT_LEAF) as usize)?, pmf, bits: [bits, second] })
    }

    /// The chance that [`Self::choose_leaf`] draws the part under a point, over that part's area.
    pub fn leaf_pmf_over_area(&self, receiver: &Receiver, at: &MeshPoint) -> f32 {
        let leaf = *self.leaves_of_triangles[at.instance.0 as usize].get(at.primitive as usize).unwrap_or(&NOWHERE);
        let Some(Source::Mesh(part)) = self.leaves.get(leaf as usize) else { return 0.0 };
        let (mut place, mut pmf) = (self.places[leaf as usize], self.share);
        while place != NOWHERE {
            let node = &self.nodes[place as usize / 4];
            let weights = importances(node, receiver);
            pmf *= weights[place as usize % 4] / running_sums(weights).w.max(f32::MIN_POSITIVE);
            place = node.place[0];
        }
        pmf / part.area
    }
}

/// Divides two or more groups where the intensities times the sizes are least. Each half gets at least an eighth,
/// which bounds the tree's depth.
fn split(groups: &mut [(u32, LightBounds)]) -> [&mut [(u32, LightBounds)]; 2] {
    let centers = groups.iter().fold(Aabb::INVALID, |all, it| all.union(&Aabb::from_point(it.1.positions.center())));
    let axis = centers.diagonal().max_position();
    groups.sort_by(|a, b| a.1.positions.center()[axis].total_cmp(&b.1.positions.center()[axis]));
    let grow = |(positions, intensity): &mut (Aabb, f64), (_, bounds): &(u32, LightBounds)| {
        (*positions, *intensity) = (positions.union(&bounds.positions), *intensity + bounds.intensity);
        Some(*intensity * f64::from(positions.diagonal().length()))
    };
    let firsts = Vec::from_iter(groups.iter().scan((Aabb::INVALID, 0.0), grow));
    let lasts = Vec::from_iter(groups.iter().rev().scan((Aabb::INVALID, 0.0), grow));
    let (count, least) = (groups.len(), groups.len().div_ceil(8));
    let cost = |first_count: usize| firsts[first_count - 1] + lasts[count - first_count - 1];
    let first_count = (least..=count - least).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(1);
    groups.split_at_mut(first_count).into()
}
