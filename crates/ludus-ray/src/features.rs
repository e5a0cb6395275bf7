//! The constants that specialise a kernel, so that a scene pays only for what it uses.

use crate::packing::Packed;
use ludus_math::random::Sampler;
use ludus_scene::{Integral, Material};
use ludus_trace::RayScene;
use ludus_trace::catalog::Source;
use ludus_trace::triangle::SMOOTH;

#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    switches: Vec<(&'static str, bool)>,
    surface_kinds: u32,
    stack_size: u32,
}

impl Features {
    pub fn of(scene: &RayScene, packed: &Packed) -> Self {
        let RayScene { scene, geometry, catalog } = scene;
        let any_material = |test: fn(&Material) -> bool| scene.materials.values().any(test);
        let any_source = |test: fn(&Source) -> bool| catalog.sources.iter().any(test);
        let switches = vec![
            ("HAS_SHARED_MESHES", geometry.has_shared_meshes()),
            ("HAS_SMOOTH_NORMALS", geometry.triangles.iter().any(|triangle| triangle.tag() & SMOOTH != 0)),
            ("HAS_TEXTURES", any_material(|material| material.maps().next().is_some())),
            ("HAS_FLOAT_TEXTURES", !packed.pools.floats.is_empty()),
            ("HAS_EMISSION_MAPS", any_material(|material| material.emission.radiance.map.is_some())),
            ("HAS_SOURCES", !catalog.sources.is_empty()),
            ("HAS_MANY_SOURCES", catalog.sources.len() > 1),
            ("HAS_MESH_LIGHTS", any_source(|source| matches!(source, Source::Mesh(_)))),
            ("HAS_ANALYTIC_LIGHTS", any_source(|source| matches!(source, Source::Analytic(_)))),
            ("HAS_ENVIRONMENT", any_source(|source| matches!(source, Source::Environment))),
        ];
        // Rounded up, so that a small edit seldom needs a new kernel.
        Self { switches, surface_kinds: packed.surface_kinds, stack_size: geometry.stack_size.next_multiple_of(8) }
    }

    /// The module `ludus::features`.
    pub fn wgsl(&self, sampler: Sampler) -> String {
        let switches = self.switches.iter().copied().chain([("USE_SOBOL", sampler == Sampler::Sobol)]);
        let numbers = [
            ("BSDF_KINDS", self.surface_kinds),
            ("STACK_SIZE", self.stack_size),
            ("ROULETTE_DEPTH", Integral::ROULETTE_DEPTH),
        ];
        let mut text = String::from("#define_import_path ludus::features\n");
        text.extend(switches.map(|(name, value)| format!("const {name}: bool = {value};\n")));
        text.extend(numbers.map(|(name, value)| format!("const {name}: u32 = {value}u;\n")));
        text
    }
}
