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
pub mod dielectric;
pub mod environment;
pub mod film;
pub mod first_hit;
pub mod fresnel;
pub mod geometry;
pub mod layered;
pub mod light;
pub mod line;
pub mod lobe;
pub mod luminaire;
pub mod material;
pub mod microfacet;
pub mod opaque;
pub mod oracle;
pub mod path;
pub mod path_log;
pub mod polygon_light;
pub mod relief;
pub mod resampling;
pub mod schedule;
pub mod surface;
pub mod texture;
pub mod traversal;
pub mod triangle;
pub mod vertices;

use catalog::Catalog;
use geometry::Geometry;
use ludus_scene::{Result, Scene};

/// A snapshot made ready for rays.
#[derive(Debug)]
pub struct RayScene {
    pub scene: Scene,
    pub geometry: Geometry,
    pub catalog: Catalog,
    has_vertex_colors: bool,
}

impl RayScene {
    pub fn new(scene: &Scene) -> Result<Self> {
        Self::with_flattening_budget(scene, geometry::FLATTENING_BUDGET)
    }

    /// See [`geometry::FLATTENING_BUDGET`].
    pub fn with_flattening_budget(scene: &Scene, budget: u64) -> Result<Self> {
        let geometry = Geometry::new(scene, budget)?;
        let catalog = Catalog::new(scene, &geometry);
        let has_vertex_colors = scene.meshes.values().any(|model| !model.mesh.data().colors.is_empty());
        Ok(Self { scene: scene.clone(), geometry, catalog, has_vertex_colors })
    }
}
