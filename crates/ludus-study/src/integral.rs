//! What an entry converges to on one scene, in words and as a key.

use glam::Vec3;
use ludus::{Filter, Result, Scene, Settings, internal};
use ludus_scene::{EmissionKind, Integral, Material, Roughness, Rules, Surface};

#[derive(Clone, Debug)]
pub struct Wanted {
    /// The path tracer's, for the same integral.
    pub settings: Settings,
    pub digest: u128,
    pub description: String,
}

/// Whether a material may have a lobe that only a scattered ray can follow.
fn may_mirror(material: &Material) -> bool {
    let is_smooth = |it: &Roughness| it.widths.iter().any(|width| width.factor < 0.04 || width.map.is_some());
    material.coat.is_some_and(|coat| is_smooth(&coat.roughness))
        || (!material.program.is_empty() && (material.coat.is_some() || material.roughness().is_some()))
        || match &material.surface {
            Surface::Conductor { roughness, .. } | Surface::Dielectric { roughness, .. } => is_smooth(roughness),
            Surface::MetallicRoughness { transmission, .. } => transmission.factor > 0.0,
            Surface::ThinDielectric { .. } => true,
            _ => false,
        }
}

/// Without those that make no difference to a scene. Over a flat normal, clipping only changes views within 0.01 of
/// the horizon, and we count that as none.
fn effective(rules: Rules, scene: &ludus_scene::Scene) -> Rules {
    let any = |test: &dyn Fn(&Material) -> bool| scene.materials.values().any(test);
    let has_kind = [scene.lights.count() > 0, any(&Material::glows), scene.environment.radiance != Vec3::ZERO];
    let has_normals =
        any(&|it| it.bump.is_some()) || scene.meshes.values().any(|it| !it.mesh.data().normals.is_empty());
    Rules {
        is_dark: [0, 1, 2].map(|kind| rules.is_dark[kind] && has_kind[kind]),
        specular_chain: if any(&may_mirror) { rules.specular_chain } else { 0 },
        sampled_lights_only: rules.sampled_lights_only
            && any(&|it| may_mirror(it) || it.emission.kind == EmissionKind::Unlit),
        clips_normals: rules.clips_normals && has_normals,
        luminaires: rules.luminaires && !scene.luminaires.is_empty(),
        skips_caustics: rules.skips_caustics && scene.may_have_sharp_caustics(),
        ..rules
    }
}

fn describe(Integral { depth, rules, filter, .. }: &Integral) -> String {
    let chain = format!("after up to {} panes and mirrors", rules.specular_chain);
    let diffraction = format!("diffraction at {} nm", rules.wavelength_nanometers.unwrap_or_default());
    let parts = [
        (rules.specular_chain > 0, chain.as_str()),
        (rules.luminaires, "with luminaires"),
        (rules.is_dark[0], "no analytic lights"),
        (rules.is_dark[1], "no emitters"),
        (rules.is_dark[2], "no environment"),
        (rules.sampled_lights_only, "only what light samples find"),
        (rules.wavelength_nanometers.is_some(), diffraction.as_str()),
        (rules.skips_caustics, "no caustics of lights with no size"),
        (rules.clips_normals, "clipped normals"),
        (*filter == Filter::Center, "pixel centres"),
    ];
    let events = if *depth == 1 { "direct light".into() } else { format!("{depth} scattering events") };
    parts.into_iter().filter(|it| it.0).fold(events, |all, (_, part)| format!("{all}, {part}"))
}

impl Wanted {
    pub fn of(settings: &Settings, scene: &Scene) -> Result<Self> {
        let (settings, contents) = (settings.reference(scene)?, internal::contents(scene));
        let mut integral = internal::integral(&settings, scene)?;
        integral.rules = effective(integral.rules, contents);
        Ok(Self { settings, digest: integral.digest(contents), description: describe(&integral) })
    }
}
