//! The digests that checkpoints, `.luhdr` files and bakes store in order to recognise their scene.
//!
//! A digest is the XXH3 of a text that describes the scene. That text is a stored format: its names, their order and
//! the spelling of its numbers must never change, even if the structs do. Each struct is destructured field by field,
//! so a new field does not compile until it is handled here. Write a new field with `field_if`, only where it changes
//! the picture.

mod bake;
mod edition;
mod materials;
mod objects;
mod text;

pub use edition::Edition;

use crate::{Camera, Instance, Integral, Rules, Scene};
use text::{Meaning, With, Writer, digest};
use xxhash_rust::xxh3::Xxh3;

impl Scene {
    /// A fingerprint of everything that affects light transport.
    pub fn digest(&self) -> u128 {
        self.digest_in(Edition::LATEST)
    }

    /// The digest as the given edition computes it, without the fields that later editions added.
    pub fn digest_in(&self, edition: Edition) -> u128 {
        digest(edition, self)
    }
}

impl Camera {
    pub fn digest(&self) -> u128 {
        digest(Edition::LATEST, self)
    }
}

impl Integral {
    /// A fingerprint of the image that the render converges to. Seeds, samplers and names are not part of it.
    pub fn digest(&self, scene: &Scene) -> u128 {
        self.digest_in(Edition::LATEST, scene)
    }

    /// The digest as the given edition computes it, without the fields that later editions added.
    pub fn digest_in(&self, edition: Edition, scene: &Scene) -> u128 {
        let Self { camera, width, height, depth, filter, rules, .. } = self;
        let skips_caustics = rules.skips_caustics && edition > Edition::First && scene.may_have_sharp_caustics();
        let rules = &Rules { skips_caustics, ..*rules };
        let culling = Vec::from_iter(scene.materials.iter().filter(|(_, it)| it.culls_back).map(|(id, _)| id.0));
        let culling = (edition > Edition::First && !culling.is_empty()).then_some(&culling as &dyn Meaning);
        let parts = [scene as &dyn Meaning, camera, width, height, depth, filter, rules];
        digest(edition, &With(|out: &mut Writer| out.list(parts.into_iter().chain(culling))))
    }
}

/// Fingerprints of a scene's parts, by which a bake finds what it lights.
pub struct PartDigests<'a> {
    scene: &'a Scene,
    materials: Vec<u128>,
}

impl<'a> PartDigests<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut materials: Vec<u128> = Vec::new();
        for material in scene.materials.values() {
            let textures = Vec::from_iter(material.maps().map(|map| &scene.textures[map.texture]));
            let parts = Vec::from_iter(material.parts().iter().map(|part| materials[part.0 as usize]));
            materials.push(digest(Edition::LATEST, &[material as &dyn Meaning, &textures, &parts]));
        }
        Self { scene, materials }
    }

    pub fn of_instance(&self, instance: &Instance) -> u128 {
        let mut hasher = Xxh3::new();
        hasher.update(bytemuck::bytes_of(&self.scene.mesh_of(instance).digests()));
        hasher.update(bytemuck::bytes_of(&instance.world_from_object.to_cols_array()));
        self.scene.materials_of(instance).for_each(|id| hasher.update(&self.materials[id.0 as usize].to_le_bytes()));
        hasher.digest128()
    }

    pub fn of_lights(&self) -> u128 {
        digest(Edition::LATEST, &Vec::from_iter(self.scene.lights.values()))
    }

    pub fn of_environment(&self) -> u128 {
        digest(Edition::LATEST, &objects::Surroundings(self.scene))
    }

    /// Whether a digest of the lights, and one of the environment, match this scene in any edition. Any edition will
    /// do, because a bake is used whole, and so never mixes samples of two editions.
    pub fn match_lighting(&self, lights: u128, environment: u128) -> [bool; 2] {
        let matches = |stored, part: &dyn Meaning| Edition::ALL.iter().any(|&it| digest(it, part) == stored);
        [
            matches(lights, &Vec::from_iter(self.scene.lights.values())),
            matches(environment, &objects::Surroundings(self.scene)),
        ]
    }
}

#[cfg(test)]
mod tests;
