//! Everything that the tracers know of a scene.

use crate::bvh::geometry::{self, Geometry};
use crate::bvh::refit;
use crate::lights::catalog::Catalog;
use crate::lights::light_tree::LightTree;
use crate::pack::Packed;
use glam::{DVec3, Vec3};
use ludus_core::Result;
use ludus_scene::Scene;
use ludus_shading::Bindings;
use std::sync::Arc;

/// A scene snapshot, prepared for ray tracing.
#[derive(Debug)]
pub struct RayScene {
    /// The snapshot as it was given.
    pub source: Scene,
    /// The point of that snapshot which rays take as their origin of coordinates.
    pub origin: DVec3,
    /// The snapshot, relative to that point.
    pub scene: Scene,
    pub geometry: Arc<Geometry>,
    pub catalog: Catalog,
    pub light_tree: LightTree,
    pub packed: Arc<Packed>,
}

impl RayScene {
    pub fn new(scene: &Scene) -> Result<Self> {
        Self::with_flattening_budget(scene, geometry::FLATTENING_BUDGET)
    }

    /// As [`Self::new`], but refits the BVH of an earlier snapshot if that is possible.
    pub fn after(previous: Option<&Self>, scene: &Scene) -> Result<Self> {
        let refit = |moved: &Scene| refit::refit(&previous?.geometry, &previous?.scene, moved);
        let build = |moved: &Scene| Geometry::new(moved, geometry::FLATTENING_BUDGET).map(Arc::new);
        Self::around(scene, |moved| refit(moved).map_or_else(|| build(moved), Ok))
    }

    /// See [`geometry::FLATTENING_BUDGET`].
    pub fn with_flattening_budget(scene: &Scene, budget: u64) -> Result<Self> {
        Self::around(scene, |moved| Geometry::new(moved, budget).map(Arc::new))
    }

    fn around(source: &Scene, geometry_of: impl FnOnce(&Scene) -> Result<Arc<Geometry>>) -> Result<Self> {
        let origin = source.render_origin();
        let scene = &source.relative_to(origin);
        let geometry = geometry_of(scene)?;
        let catalog = Catalog::new(scene, &geometry);
        let light_tree = LightTree::new(scene, &geometry, &catalog);
        let packed = Packed::new(scene, &geometry, &catalog, &light_tree).into();
        Ok(Self { source: source.clone(), origin, scene: scene.clone(), geometry, catalog, light_tree, packed })
    }

    /// What the functions of `ludus-shading` read, with the default estimator.
    pub fn bindings(&self) -> Bindings<'_> {
        self.packed.bindings(&self.geometry)
    }

    /// Converts a point from the rays' coordinates to those of the snapshot as it was given.
    pub fn in_world(&self, point: Vec3) -> Vec3 {
        (point.as_dvec3() + self.origin).as_vec3()
    }
}
