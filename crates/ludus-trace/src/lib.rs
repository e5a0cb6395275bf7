//! The CPU path tracer, which is the oracle for every other renderer, and the scene data that the GPU tracer shares.
//!
//! Start reading at [`path`]. A module that has a twin in `ludus-shader` shares its name, its function names and its
//! random addresses, and the two change together.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

pub mod baker;
pub mod bsdf;
pub mod bvh;
pub mod camera;
pub mod candidate;
pub mod catalog;
pub mod cone_walk;
pub mod cosine_power;
pub mod custom;
pub mod dielectric;
pub mod environment;
pub mod film;
pub mod finish;
pub mod first_hit;
pub mod fresnel;
pub mod geometry;
pub mod glimpse;
pub mod layered;
pub mod light;
pub mod light_bounds;
pub mod light_tree;
pub mod line;
pub mod lobe;
pub mod luminaire;
pub mod material;
pub mod microfacet;
pub mod multiple_scattering;
pub mod opaque;
pub mod optical;
pub mod oracle;
pub mod pane;
pub mod path;
pub mod path_log;
pub mod polygon_light;
pub mod probe;
mod refit;
pub mod relief;
pub mod resampling;
pub mod rough_solid;
pub mod schedule;
pub mod shading;
pub mod shading_view;
pub mod stream;
pub mod surface;
pub mod texture;
pub mod traversal;
pub mod triangle;
pub mod vertices;
pub mod wavefront;

use catalog::Catalog;
use geometry::Geometry;
use glam::{DVec3, Vec3, Vec3A};
use light_tree::LightTree;
use ludus_scene::{Result, Scene};
use shading::Materials;
use std::sync::Arc;

/// A snapshot made ready for rays.
#[derive(Debug)]
pub struct RayScene {
    /// The snapshot as it was given.
    pub source: Scene,
    /// The point of it that is zero for rays.
    pub origin: DVec3,
    /// The snapshot, relative to that point.
    pub scene: Scene,
    pub geometry: Arc<Geometry>,
    pub catalog: Catalog,
    pub light_tree: LightTree,
    pub materials: Materials,
    has_vertex_colors: bool,
}

impl RayScene {
    pub fn new(scene: &Scene) -> Result<Self> {
        Self::with_flattening_budget(scene, geometry::FLATTENING_BUDGET)
    }

    /// As [`Self::new`], but with the hierarchy of an earlier snapshot if that can be made to fit.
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
        let has_vertex_colors = scene.meshes.values().any(|model| !model.mesh.data().colors.is_empty());
        let rays = Self {
            source: source.clone(),
            origin,
            scene: scene.clone(),
            geometry,
            catalog,
            light_tree,
            materials: Materials::default(),
            has_vertex_colors,
        };
        Ok(Self { materials: Materials::new(&rays), ..rays })
    }

    /// A point of the rays' space, in the snapshot's own.
    pub fn in_world(&self, point: Vec3A) -> Vec3 {
        (point.as_dvec3() + self.origin).as_vec3()
    }
}
