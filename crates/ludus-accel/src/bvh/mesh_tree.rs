//! The tree over the triangles of some meshes: either all the flattened instances, or one shared mesh.

use crate::bvh::build::{self, Reference, Tree};
use crate::bvh::flattener::Flattener;
use crate::bvh::pairing::{Paired, pair_up};
use crate::bvh::quad::{Identity, Quad};
use crate::bvh::{Aabb, Node};
use rayon::prelude::*;

/// Until the tree is written, a quad's corners are read from its mesh each time. That keeps a build's memory low.
struct Source<'a> {
    flatteners: Vec<Flattener<'a>>,
    /// Each holds an index of `flatteners` in place of its instance.
    identities: Vec<Identity>,
}

impl Source<'_> {
    #[inline]
    fn corners(&self, item: u32) -> [glam::Vec3A; 4] {
        let identity = &self.identities[item as usize];
        self.flatteners[identity.instance as usize].corners(identity)
    }

    #[inline]
    fn quad(&self, item: u32) -> Quad {
        let identity = self.identities[item as usize];
        self.flatteners[identity.instance as usize].quad(identity)
    }
}

pub struct MeshTree<'a> {
    source: Source<'a>,
    pub tree: Tree,
    /// The triangles that have an area.
    pub triangle_count: u64,
    /// Some instances, and how many of their triangles rounding to `f32` has left with no area.
    pub collapsed: Vec<(u32, u64)>,
}

impl<'a> MeshTree<'a> {
    pub fn new(flatteners: Vec<Flattener<'a>>, core_reach: Option<f32>) -> Self {
        let paired: Vec<Paired> = flatteners.par_iter().map(pair_up).collect();
        let collapsed = Vec::from_iter(
            flatteners.iter().zip(&paired).map(|(it, paired)| (it.instance, paired.collapsed)).filter(|it| it.1 > 0),
        );
        let with_area =
            flatteners.iter().map(|it| u64::from(it.mesh.triangle_count()) - it.mesh.zero_area_count() as u64);
        let triangle_count = with_area.sum::<u64>() - collapsed.iter().map(|it| it.1).sum::<u64>();
        let source = Source { flatteners, identities: joined(paired) };
        let reference = |item: u32| {
            let bounds = Aabb::from_points(&source.corners(item));
            Reference::new(bounds.padded(&bounds), item)
        };
        let references =
            (0..source.identities.len() as u32).into_par_iter().with_min_len(1024).map(reference).collect();
        let tree = build::over_quads(references, &|item| source.corners(item), core_reach);
        Self { tree, source, triangle_count, collapsed }
    }

    /// See [`Tree::write`].
    pub fn write(self, arrays: (&mut [Node], &mut [Quad]), first: [u32; 2]) {
        self.tree.write(arrays, first, &|item| self.source.quad(item));
    }
}

/// The identities of a [`Source`]. They are copied on all threads, because the first touch of each page of memory is slow.
fn joined(paired: Vec<Paired>) -> Vec<Identity> {
    let runs =
        Vec::from_iter((0..).zip(paired).flat_map(|(index, it)| it.quads.into_iter().map(move |run| (index, run))));
    let mut all = bytemuck::zeroed_vec(runs.iter().map(|it| it.1.len()).sum());
    let mut rest = &mut all[..];
    let places = Vec::from_iter(runs.iter().filter_map(|it| rest.split_off_mut(..it.1.len())));
    places.into_par_iter().zip(runs).for_each(|(places, (instance, run))| {
        places.iter_mut().zip(run).for_each(|(place, identity)| *place = Identity { instance, ..identity });
    });
    all
}
