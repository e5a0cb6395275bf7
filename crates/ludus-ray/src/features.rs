//! The constants that specialise a kernel, so that a scene pays only for what it uses.

use crate::packing::Packed;
use glam::Vec3;
use ludus_scene::{Estimator, Integral, LightSampling, Material, Roughness, Surface};
use ludus_trace::RayScene;
use ludus_trace::catalog::Source;

/// The module `ludus::features`, but for the switches that depend on the kernel.
pub fn features(scene: &RayScene, packed: &Packed) -> String {
    let RayScene { scene, geometry, catalog, light_tree, .. } = scene;
    let any_material = |test: fn(&Material) -> bool| scene.materials.values().any(test);
    let any_source = |test: fn(&Source) -> bool| catalog.sources.iter().any(test);
    let switches = [
        ("HAS_SHARED_MESHES", geometry.has_shared_meshes()),
        ("HAS_SMOOTH_NORMALS", geometry.has_smooth_normals),
        (
            "HAS_SHADING_NORMALS",
            geometry.has_smooth_normals || packed.is_general || any_material(|it| it.relief.is_some()),
        ),
        ("HAS_HIDDEN_BACKS", any_material(Material::hides_back)),
        ("HAS_PANES", packed.is_general || any_material(Material::may_be_pane)),
        ("HAS_FLOAT_TEXTURES", packed.is_general || !packed.pools.floats.is_empty()),
        ("HAS_RANGED_MAPS", any_material(|material| material.maps().any(|map| map.range != [Vec3::ZERO, Vec3::ONE]))),
        ("HAS_CUT_OUTS", any_material(|material| material.opacity.is_some())),
        ("HAS_MEDIA", any_material(|material| material.media.is_some())),
        ("HAS_ROUGH_INTERFACES", packed.is_general || any_material(has_rough_interface)),
        ("HAS_ROUGH_SOLIDS", any_material(Material::may_be_rough_solid)),
        ("HAS_SOURCES", !catalog.sources.is_empty()),
        ("HAS_MANY_SOURCES", catalog.sources.len() > 1),
        ("HAS_LIGHT_NODES", !light_tree.nodes.is_empty()),
        ("HAS_DISTANT_LEAVES", light_tree.distant_count > 0 && light_tree.leaves.len() > 1),
        ("HAS_MESH_LIGHTS", any_source(|source| matches!(source, Source::Mesh(_)))),
        ("HAS_ANALYTIC_LIGHTS", any_source(|source| matches!(source, Source::Analytic(_)))),
        ("HAS_ENVIRONMENT", any_source(|source| matches!(source, Source::Environment))),
        ("HAS_ENVIRONMENT_MAP", catalog.texels.is_some()),
    ];
    let numbers = [
        ("SURFACE_KINDS", packed.surface_kinds),
        // Rounded up, so that a small edit seldom needs a new kernel.
        ("STACK_SIZE", geometry.stack_size.next_multiple_of(8)),
        ("ROULETTE_DEPTH", Integral::ROULETTE_DEPTH),
    ];
    let mut text = String::from("#define_import_path ludus::features\n");
    text.extend(switches.map(switch));
    text.extend(numbers.map(number));
    text + &format!("const ROULETTE_GAIN: f32 = {:?};\n", Integral::ROULETTE_GAIN)
}

/// The rest of that module.
pub fn estimator_features((sampler, mode, rules): Estimator, has_masks: bool) -> String {
    let switches = [
        ("USE_SOBOL", sampler == ludus_math::random::Sampler::Sobol),
        ("USES_LIGHT_TREE", mode == LightSampling::Tree),
        ("HAS_MASKS", has_masks),
        ("HAS_EXACT_TARGET", mode == LightSampling::ResampledProjectedSolidAngle),
        ("SAMPLED_LIGHTS_ONLY", rules.sampled_lights_only),
        ("CLIPS_NORMALS", rules.clips_normals),
        ("HAS_LUMINAIRES", rules.luminaires),
    ];
    let [candidates, further] = ludus_trace::resampling::candidate_counts(mode);
    let numbers = [
        ("CANDIDATE_COUNT", candidates),
        ("NORMALIZATION_COUNT", further),
        ("DARK_KINDS", (0..3).map(|kind| u32::from(rules.is_dark[kind]) << kind).sum()),
        ("SPECULAR_CHAIN", rules.specular_chain),
    ];
    let wavelength = format!("const WAVELENGTH: f32 = {:?};\n", 1e-9 * rules.wavelength_nanometers.unwrap_or_default());
    switches.map(switch).concat() + &numbers.map(number).concat() + &wavelength
}

fn number((name, value): (&str, u32)) -> String {
    format!("const {name}: u32 = {value}u;\n")
}

fn switch((name, value): (&str, bool)) -> String {
    format!("const {name}: bool = {value};\n")
}

fn has_rough_interface(material: &Material) -> bool {
    let is_rough = |roughness: &Roughness| roughness.widths.iter().any(|width| width.factor > 0.0);
    material.coat.is_some_and(|coat| is_rough(&coat.roughness))
        || match &material.surface {
            Surface::Dielectric { roughness, .. } => is_rough(roughness),
            Surface::MetallicRoughness { roughness, transmission, .. } => {
                roughness.factor > 0.0 && transmission.factor > 0.0
            }
            _ => false,
        }
}
