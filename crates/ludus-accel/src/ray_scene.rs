//! Everything that the tracers know of a scene.

use crate::bvh::geometry::{self, Geometry};
use crate::bvh::refit;
use crate::caustics;
use crate::lights::catalog::Catalog;
use crate::lights::light_tree::LightTree;
use crate::pack::Packed;
use glam::{DVec3, Vec3};
use ludus_core::Result;
use ludus_scene::{InstanceId, MeshPoint, Pieces, Scene};
use ludus_shading::Bindings;
use std::sync::Arc;

/// A scene snapshot, prepared for ray tracing.
#[derive(Debug)]
pub struct RayScene {
    /// The snapshot as it was given.
    pub source: Scene,
    /// The point of that snapshot which rays take as their origin of coordinates.
    pub origin: DVec3,
    /// The snapshot, relative to that point, and with its vast triangles cut into pieces.
    pub scene: Scene,
    pub pieces: Pieces,
    pub geometry: Arc<Geometry>,
    pub catalog: Catalog,
    pub light_tree: LightTree,
    pub packed: Arc<Packed>,
}

impl RayScene {
    pub fn new(scene: &Scene) -> Result<Self> {
        Self::after(None, scene)
    }

    /// As [`Self::new`], but refits the BVH of an earlier snapshot if that is possible.
    pub fn after(previous: Option<&Self>, source: &Scene) -> Result<Self> {
        let mut rays = Self::cut(previous, source)?;
        caustics::pack_seeds(caustics::trace_photons(&rays), Arc::make_mut(&mut rays.packed));
        Ok(rays)
    }

    /// As [`Self::new`], for rays that carry no light.
    pub fn without_caustics(scene: &Scene) -> Result<Self> {
        Self::cut(None, scene)
    }

    fn cut(previous: Option<&Self>, source: &Scene) -> Result<Self> {
        let origin = source.render_origin();
        let cut = source.relative_to(origin).with_vast_triangles_cut(previous.map(|it| &it.pieces));
        Self::around(previous, (source, origin), cut, geometry::FLATTENING_BUDGET)
    }

    /// As [`Self::after`], but every triangle stays whole, and it has no caustics. That is for graphs and bakes, which keep data for each
    /// authored triangle. See [`geometry::FLATTENING_BUDGET`].
    pub fn uncut(previous: Option<&Self>, source: &Scene, flattening_budget: u64) -> Result<Self> {
        let origin = source.render_origin();
        Self::around(previous, (source, origin), (source.relative_to(origin), Pieces::default()), flattening_budget)
    }

    fn around(
        previous: Option<&Self>,
        (source, origin): (&Scene, DVec3),
        (scene, pieces): (Scene, Pieces),
        flattening_budget: u64,
    ) -> Result<Self> {
        let refitted = previous.and_then(|it| refit::refit(&it.geometry, &it.scene, &scene));
        let geometry =
            refitted.map_or_else(|| Geometry::new(&scene, flattening_budget, pieces.core_reach()).map(Arc::new), Ok)?;
        let catalog = Catalog::new(&scene, &geometry);
        let light_tree = LightTree::new(&scene, &geometry, &catalog);
        let packed = Packed::new(&scene, &geometry, &catalog, &light_tree)?.into();
        Ok(Self { source: source.clone(), origin, scene, pieces, geometry, catalog, light_tree, packed })
    }

    /// What the functions of `ludus-shading` read, with the default estimator.
    pub fn bindings(&self) -> Bindings<'_> {
        self.packed.bindings(&self.geometry)
    }

    /// The authored triangle of a point that a ray has found, and the point's barycentric coordinates in it.
    pub fn authored(&self, at: ludus_shading::MeshPoint) -> MeshPoint {
        self.pieces.authored(MeshPoint {
            instance: InstanceId(at.instance),
            primitive: at.primitive,
            barycentric: at.barycentric,
        })
    }

    /// Converts a point from the rays' coordinates to those of the snapshot as it was given.
    pub fn in_world(&self, point: Vec3) -> Vec3 {
        (point.as_dvec3() + self.origin).as_vec3()
    }
}
