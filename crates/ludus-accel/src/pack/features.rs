//! Which features a scene and an estimator use, so that their kernel can leave out the others. `features.wgsl` lists
//! them.

use super::Packed;
use crate::bvh::geometry::Geometry;
use crate::lights::catalog::{Catalog, Source};
use crate::lights::light_tree::LightTree;
use glam::Vec3;
use ludus_math::random::Sampler;
use ludus_scene::{Estimator, Integral, LightSampling, Material, Role, Roughness, Scene, Surface, Texels};
use ludus_shading::{Features, SURFACE_CUSTOM, SURFACE_DIFFUSE};

/// The features that a scene uses. The kinds of surface must already be set in `packed`.
pub(super) fn of_scene(
    scene: &Scene,
    geometry: &Geometry,
    catalog: &Catalog,
    tree: &LightTree,
    packed: &Packed,
) -> Features {
    let any_material = |test: fn(&Material) -> bool| scene.materials.values().any(test);
    let any_source = |test: fn(&Source) -> bool| catalog.sources.iter().any(test);
    let has_catchers = scene.instances.values().any(|it| it.role == Role::ShadowCatcher);
    let features = Features {
        has_shared_meshes: geometry.has_shared_meshes(),
        has_smooth_normals: geometry.has_smooth_normals,
        // Rounded up, so that a small edit seldom needs a new kernel.
        stack_size: geometry.stack_size.next_multiple_of(8),
        surface_kinds: packed.features.surface_kinds | u32::from(has_catchers) << SURFACE_DIFFUSE,
        has_shading_normals: geometry.has_smooth_normals || any_material(|it| it.bump.is_some()),
        has_hidden_backs: any_material(Material::hides_back),
        has_panes: any_material(Material::may_be_pane),
        has_float_textures: packed.textures.iter().any(|it| matches!(it.texels(), Texels::Float(_))),
        has_ranged_maps: any_material(|material| material.maps().any(|map| map.range != [Vec3::ZERO, Vec3::ONE])),
        has_cut_outs: geometry.has_holes || any_material(|material| material.opacity.is_some()),
        has_media: any_material(|material| material.media.is_some()),
        has_rough_interfaces: any_material(has_rough_interface),
        has_rough_solids: any_material(Material::may_be_rough_solid),
        has_sources: !catalog.sources.is_empty(),
        has_many_sources: catalog.sources.len() > 1,
        has_light_nodes: !tree.nodes.is_empty(),
        has_distant_leaves: tree.distant_count > 0 && tree.leaves.len() > 1,
        has_mesh_lights: any_source(|source| matches!(source, Source::Mesh(_))),
        has_analytic_lights: any_source(|source| matches!(source, Source::Analytic(_))),
        has_environment: any_source(|source| matches!(source, Source::Environment)),
        has_environment_map: catalog.texels.is_some(),
        has_suns: packed.header.sun_count > 0,
        has_profiles: scene.lights.values().any(|light| light.profile.is_some()),
        has_roles: scene.has_roles(),
        ..Features::default()
    };
    with_estimator(features, Estimator::default())
}

/// The features of a scene, and all those that an edit of a material definition could add.
pub fn with_any_definition(of_scene: Features) -> Features {
    Features {
        surface_kinds: of_scene.surface_kinds | !(1 << SURFACE_CUSTOM),
        has_shading_normals: true,
        has_panes: true,
        has_float_textures: true,
        has_rough_interfaces: true,
        ..of_scene
    }
}

pub fn with_estimator(of_scene: Features, (sampler, mode, rules): Estimator) -> Features {
    let [candidate_count, normalization_count] =
        if mode == LightSampling::ResampledFormFactor { [8, 4] } else { [32, 8] };
    Features {
        use_sobol: sampler == Sampler::Sobol,
        uses_light_tree: mode == LightSampling::Tree,
        resamples: mode.resamples(),
        has_exact_target: mode == LightSampling::ResampledProjectedSolidAngle,
        candidate_count,
        normalization_count,
        roulette_depth: Integral::ROULETTE_DEPTH,
        roulette_gain: Integral::ROULETTE_GAIN,
        dark_kinds: (0..3).map(|kind| u32::from(rules.is_dark[kind]) << kind).sum(),
        specular_chain: rules.specular_chain,
        sampled_lights_only: rules.sampled_lights_only,
        clips_normals: rules.clips_normals,
        has_luminaires: rules.luminaires,
        has_roles: of_scene.has_roles || rules.has_alpha,
        has_alpha: rules.has_alpha,
        has_caustics: of_scene.has_caustics && rules.has_caustics(),
        has_lobe_passes: rules.passes.has_lobes,
        light_groups: rules.passes.light_groups.into(),
        pass_layers: rules.passes.layers() as u32 - 1,
        diffracts: rules.wavelength_nanometers.is_some(),
        wavelength: 1e-9 * rules.wavelength_nanometers.unwrap_or_default(),
        ..of_scene
    }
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
