//! The catalog of light sources, and the choice of one.
//!
//! Each kind that is present gets an equal share of the choices: analytic lights, mesh emitters, and the environment.
//! Their powers cannot be compared without knowing how much of each reaches the scene. Mesh emitters divide their
//! share by power, and analytic lights divide theirs evenly.
//!
//! Choosing a source and sampling it are separate steps, as in Pharr, Jakob and Humphreys 2023, "Physically Based
//! Rendering", fourth edition, section 12.6.

use crate::bvh::geometry::Geometry;
use crate::bvh::triangle::MATERIAL_MASK;
use crate::lights::environment::TexelChoice;
use glam::Vec3;
use ludus_math::color::luminance;
use ludus_math::distribution::Distribution;
use ludus_scene::{Environment, InstanceId, LightId, Material, MaterialId, Scene};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// One source of light. Its identity stays the same from one snapshot to the next, but its index does not.
#[derive(Clone, Debug)]
pub enum Source {
    Analytic(LightId),
    Mesh(MeshLight),
    Environment,
}

/// The triangles in one emitting slot of one instance, or some of them.
#[derive(Clone, Debug)]
pub struct MeshLight {
    pub instance: InstanceId,
    pub slot: u32,
    pub material: MaterialId,
    /// Stored triangles.
    pub triangles: Vec<u32>,
    pub by_area: Distribution,
    pub area: f32,
    /// The mean luminance of each side that emits.
    pub luminance: f64,
}

#[derive(Debug)]
pub struct Catalog {
    pub sources: Vec<Source>,
    /// `None` if there are no sources.
    pub selection: Option<Distribution>,
    /// For each material: the probability of choosing a light of that material, divided by the light's area. Power is
    /// radiance times area, so the area cancels, and every light of one material has the same value.
    pub pmf_over_area: Vec<f32>,
    /// Chooses among the mesh emitters alone, which are consecutive sources from `first_emitter` on.
    pub by_power: Option<Distribution>,
    pub first_emitter: usize,
    /// The probability of choosing any mesh emitter.
    pub emitter_share: f32,
    pub environment_pmf: f32,
    /// Chooses a texel of the environment map, if there is one and it is not black.
    pub texels: Option<TexelChoice>,
}

impl Catalog {
    pub fn new(scene: &Scene, geometry: &Geometry) -> Self {
        let luminances: Vec<f64> =
            scene.materials.rows().map(|row| row.as_ref().map_or(0.0, |row| mean_luminance(scene, row))).collect();
        // Emitted power per unit area, up to a constant.
        let sides = scene
            .materials
            .rows()
            .map(|row| if row.as_ref().is_some_and(|it| it.emission.two_sided) { 2.0 } else { 1.0 });
        let brightness = Vec::from_iter(luminances.iter().zip(sides).map(|(luminance, sides)| luminance * sides));
        let power = |light: &MeshLight| brightness[light.material.0 as usize] * f64::from(light.area);
        let meshes: Vec<MeshLight> =
            mesh_lights(scene, geometry, &luminances).filter(|light| power(light) > 0.0).collect();
        let total_power: f64 = meshes.iter().map(power).sum();
        let analytic: Vec<_> = scene.lights.iter().filter(|(_, light)| light.strength != Vec3::ZERO).collect();
        let Environment { radiance, map } = &scene.environment;
        let texels = map.as_ref().and_then(|map| TexelChoice::new(map, *radiance));
        let has_environment = if map.is_some() { texels.is_some() } else { *radiance != Vec3::ZERO };

        let kinds = [!analytic.is_empty(), !meshes.is_empty(), has_environment];
        let share = 1.0 / kinds.iter().filter(|&&present| present).count() as f64;
        let by_power = Distribution::new(&Vec::from_iter(meshes.iter().map(power)));
        let (weights, sources): (Vec<f64>, Vec<Source>) = (analytic.iter())
            .map(|&(id, _)| (1.0 / analytic.len() as f64, Source::Analytic(id)))
            .chain(meshes.into_iter().map(|light| (power(&light) / total_power, Source::Mesh(light))))
            .chain(has_environment.then_some((1.0, Source::Environment)))
            .unzip();
        let per_brightness = if total_power > 0.0 { share / total_power } else { 0.0 };
        Self {
            sources,
            selection: Distribution::new(&weights),
            pmf_over_area: brightness.iter().map(|brightness| (brightness * per_brightness) as f32).collect(),
            by_power,
            first_emitter: analytic.len(),
            emitter_share: share as f32,
            environment_pmf: if has_environment { share as f32 } else { 0.0 },
            texels,
        }
    }

    pub fn emitters(&self) -> impl Iterator<Item = &MeshLight> {
        self.sources.iter().filter_map(|source| if let Source::Mesh(light) = source { Some(light) } else { None })
    }
}

fn mean_luminance(scene: &Scene, material: &Material) -> f64 {
    if !material.emits() {
        return 0.0;
    }
    let radiance = material.emission.radiance;
    let tint = radiance.map.map_or(Vec3::ONE, |map| map.ranged(scene.textures[map.texture].mean()).truncate().abs());
    f64::from(luminance(radiance.factor * tint).min(f32::MAX))
}

fn mesh_lights(scene: &Scene, geometry: &Geometry, luminances: &[f64]) -> impl Iterator<Item = MeshLight> {
    // Ordered by primitive, so that the choice does not depend on the BVH, and a triangle that the BVH has split counts
    // once.
    let mut groups: BTreeMap<_, BTreeMap<u32, u32>> = BTreeMap::new();
    let material_of = |tag: u32| MaterialId(tag & MATERIAL_MASK);
    let emits = |&quad: &u32| luminances[material_of(geometry.quads[quad as usize].identity.tag).0 as usize] > 0.0;
    let searched = if luminances.iter().any(|&it| it > 0.0) { geometry.flattened_count as u32 / 2 } else { 0 };
    let quads: Vec<u32> = (0..searched).into_par_iter().with_min_len(4096).filter(emits).collect();
    for (index, triangle) in quads.into_iter().flat_map(|quad| geometry.triangles([2 * quad, 2 * quad + 2])) {
        let instance = InstanceId(triangle.instance);
        let slot = scene.mesh_of(&scene.instances[instance]).slot(triangle.primitive);
        groups.entry((instance, slot, material_of(triangle.tag))).or_default().insert(triangle.primitive, index);
    }
    groups.into_iter().filter_map(|((instance, slot, material), triangles)| {
        let triangles: Vec<u32> = triangles.into_values().collect();
        let areas: Vec<f64> = triangles.iter().map(|&index| geometry.triangle(index).area()).collect();
        let area = areas.iter().sum::<f64>() as f32;
        let (by_area, luminance) = (Distribution::new(&areas)?, luminances[material.0 as usize]);
        Some(MeshLight { instance, slot, material, triangles, by_area, area, luminance })
    })
}
