//! A scene as a model takes it, or the reason why it cannot.

use crate::description::{Description, Emission};
use crate::surface_points::{Sample, SurfaceSampler, Triangles};
use glam::Vec3;
use ludus_accel::RayScene;
use ludus_accel::bvh::geometry::NO_INSTANCE;
use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::{Bounds, EmissionKind, Scene, Surface};

/// How a model's numbers stand to the world's.
#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub origin: Vec3,
    pub world_units: f32,
    /// What a prediction of one stands for.
    pub irradiance: Vec3,
}

impl Space {
    pub const SAME: Self = Self { origin: Vec3::ZERO, world_units: 1.0, irradiance: Vec3::ONE };

    pub fn position(&self, world: impl Into<Vec3>) -> Vec3 {
        (world.into() - self.origin) / self.world_units
    }
}

#[derive(Clone, Debug)]
pub struct ModelScene {
    /// Positions, normals, albedos and emissions.
    pub points: Vec<[Vec3; 4]>,
    pub space: Space,
}

fn refuse<T>(message: String, help: &str) -> Result<T> {
    Err(Error::new(ErrorCode::Unsupported, message, help))
}

fn check_contents(RayScene { scene, catalog, .. }: &RayScene) -> Result<()> {
    for id in scene.instances.values().flat_map(|instance| scene.materials_of(instance)) {
        let material = &scene.materials[id];
        let is_matte = matches!(material.surface, Surface::Diffuse { .. }) && material.coat.is_none();
        if !is_matte || material.emission.kind == EmissionKind::Unlit {
            let message = format!(
                "the Light Transformer knows only diffuse surfaces, and {} is none",
                id.described(&material.name)
            );
            return refuse(message, "make it diffuse, with no coat, or use the template path-tracer");
        }
    }
    if let Some((id, light)) = scene.lights.iter().next() {
        let message = format!(
            "the Light Transformer knows only emitting surfaces, and the scene has {}",
            id.described(&light.name)
        );
        refuse(message, "put an emitting mesh in its place")
    } else if catalog.emitters().next().is_none() {
        refuse(
            "the Light Transformer needs an emitting surface, and the scene has none".into(),
            "give a material an emission",
        )
    } else if scene.environment.radiance != Vec3::ZERO {
        refuse("the Light Transformer knows no environment".into(), "remove it, as --environment none does")
    } else {
        Ok(())
    }
}

/// A scene is moved, but never fitted: a model knows the one scale that it was trained at. Xu et al. 2026, appendix A.3.
fn place(description: &Description, scene: &Scene) -> Result<Space> {
    let (world_units, least) =
        (description.world_units_per_model_unit, description.least_extent * description.world_units_per_model_unit);
    let (origin, extent) =
        scene.bounds().map_or(Default::default(), |Bounds { min, max }| (min, (max - min).max_element() as f32));
    if !(least..=world_units * 1.000_01).contains(&extent) {
        let message =
            format!("the scene is {extent} units across, and the model knows those of {least} to {world_units}");
        return refuse(message, "scale the scene, or use a model that was trained at its size");
    }
    Ok(Space { origin: origin.as_vec3(), world_units, irradiance: Vec3::ONE })
}

/// Points that estimate an emitter's mean radiance.
const POWER_SAMPLES: usize = 64;

impl ModelScene {
    pub fn new(description: &Description, scene: &RayScene) -> Result<Self> {
        check_contents(scene)?;
        let (mut space, all) = (place(description, &scene.scene)?, Triangles::all(scene, description.surface_bytes)?);
        let mut sampler = SurfaceSampler::new(scene, description);
        let mut samples = sampler.sample(&all, description.surface_points - description.emitter_points)?;
        let (emitters, mut powers) = (Vec::from_iter(scene.catalog.emitters()), Vec::new());
        let is_shared_out = description.emission == Emission::PowerShare;
        if is_shared_out && emitters.len() > description.emitter_points {
            let message = format!(
                "the scene has {} emitters, and the model can tell {}",
                emitters.len(),
                description.emitter_points
            );
            return refuse(message, "remove some, or join those that lie together into one mesh");
        }
        for (place, emitter) in emitters.iter().enumerate() {
            let own = Triangles::new(scene, emitter.triangles.iter().map(|&it| [it, NO_INSTANCE]).collect());
            samples.extend(sampler.sample(&own, (description.emitter_points + place) / emitters.len())?);
            let sides = if scene.scene.materials[emitter.material].emission.two_sided { 2.0 } else { 1.0 };
            let radiance = sampler
                .sample(&own, if is_shared_out { POWER_SAMPLES } else { 0 })?
                .iter()
                .map(|it| it.emission)
                .sum::<Vec3>();
            powers.push(radiance * (sides * std::f32::consts::PI * emitter.area / POWER_SAMPLES as f32));
        }
        let total: Vec3 = powers.iter().sum();
        if is_shared_out {
            space.irradiance = total / all.area as f32;
        }
        let point = |(place, sample): (usize, &Sample)| {
            let Sample { surface, mut normal, albedo, mut emission } = *sample;
            let own = emitters
                .iter()
                .position(|it| (it.instance.0, it.material.0) == (surface.at.instance, surface.material));
            if let Some(power) = own.filter(|_| is_shared_out).map(|it| powers[it]) {
                // A channel with no light at all gets the shares of the others, so that the network sees nothing new.
                let mean_share = power.element_sum() / total.element_sum().max(f32::MIN_POSITIVE);
                emission = Vec3::select(total.cmpgt(Vec3::ZERO), power / total, Vec3::splat(mean_share));
                normal *= if scene.scene.materials[ludus_scene::MaterialId(surface.material)].emission.two_sided
                    && place % 2 == 1
                {
                    -1.0
                } else {
                    1.0
                };
            }
            [space.position(surface.position), normal, albedo, emission]
        };
        Ok(Self { points: samples.iter().enumerate().map(point).collect(), space })
    }
}
