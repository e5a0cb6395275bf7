//! `Material` and `MakeNamedMaterial`.

use super::Importer;
use super::directives::{MaterialChoice, Shape};
use super::params::{Entity, Type};
use super::spectrum::{self, COLOR};
use crate::report::PURPLE;
use glam::Vec3;
use ludus_scene::{Material, MaterialId, Metal, Result, Surface};
use std::collections::HashMap;

#[derive(Default)]
pub struct Cache {
    /// One for each that the file lists. An `interface`, which only bounds a medium, has none.
    listed: Vec<Option<MaterialId>>,
    /// The materials that the file does not list, by whether they stand in for a missing one.
    unlisted: HashMap<bool, MaterialId>,
    /// By the material without emission, and the area light.
    emitting: HashMap<(MaterialId, usize), MaterialId>,
}

impl Importer<'_> {
    pub fn add_materials(&mut self) -> Result<()> {
        for (name, entity) in &self.description.materials {
            let id = self.surface(entity)?.map(|surface| {
                self.scene.add_material(Material { name: name.clone(), ..surface.into() }).map_err(entity.place.blame())
            });
            self.materials.listed.push(id.transpose()?);
        }
        Ok(())
    }

    /// A shape's material before any emission, or `None` if the shape is invisible.
    pub fn base_material(&mut self, shape: &Shape) -> Result<Option<MaterialId>> {
        let missing = match &shape.material {
            MaterialChoice::Default => false,
            MaterialChoice::Listed(index) => return Ok(self.materials.listed[*index]),
            MaterialChoice::Named(name, place) => {
                if let Some(&index) = self.description.material_names.get(&**name) {
                    return Ok(self.materials.listed[index]);
                }
                let error = place.error(format!("no material is named \"{name}\""), "define it with MakeNamedMaterial");
                self.report.broken(place, &error);
                true
            }
        };
        if !self.materials.unlisted.contains_key(&missing) {
            let id = self.scene.add_material(Material::diffuse(if missing { PURPLE } else { Vec3::splat(0.5) }))?;
            self.materials.unlisted.insert(missing, id);
        }
        Ok(Some(self.materials.unlisted[&missing]))
    }

    /// `base`, with the shape's area light if it has one.
    pub fn lit_material(&mut self, shape: &Shape, base: MaterialId, area: impl FnOnce() -> f64) -> Result<MaterialId> {
        let Some(light) = shape.area_light else { return Ok(base) };
        if let Some(&id) = self.materials.emitting.get(&(base, light)) {
            return Ok(id);
        }
        let (entity, mut depends_on_shape) = (&self.description.area_lights[light], false);
        let emission = self.emission(entity, || {
            depends_on_shape = true;
            area()
        })?;
        let material = Material { emission, ..self.scene.materials[base].clone() };
        let id = self.scene.add_material(material).map_err(entity.place.blame())?;
        if !depends_on_shape {
            self.materials.emitting.insert((base, light), id);
        }
        Ok(id)
    }

    fn surface(&mut self, entity: &Entity) -> Result<Option<Surface>> {
        let surface = match entity.kind.as_str() {
            "interface" | "none" | "" => return Ok(None),
            "diffuse" => Surface::Diffuse { reflectance: self.paint(entity, "reflectance", 0.5)? },
            "conductor" => Surface::Conductor { metal: self.metal(entity)?, alpha: self.alpha(entity)? },
            "dielectric" => {
                if self.alpha(entity)? >= 1e-3 {
                    self.report.loss(&entity.place, "a rough dielectric is rendered smooth");
                }
                Surface::Dielectric { eta: self.uniform(entity, "eta", 1.5, true)?.y }
            }
            "thindielectric" => Surface::ThinDielectric { eta: self.uniform(entity, "eta", 1.5, true)?.y },
            kind => {
                self.report
                    .loss(&entity.place, format!("the \"{kind}\" material is not supported, and is rendered diffuse"));
                return Ok(Some(Surface::Diffuse { reflectance: self.paint(entity, "reflectance", 0.5)? }));
            }
        };
        entity.report_unread(&mut self.report);
        Ok(Some(surface))
    }

    /// Copper, unless the material says otherwise.
    fn metal(&mut self, entity: &Entity) -> Result<Metal> {
        let has = |name| entity.find(name, &COLOR).or_else(|| entity.find(name, &[Type::Texture])).is_some();
        if has("reflectance") {
            return Ok(Metal::Reflectance(self.paint(entity, "reflectance", 0.0)?));
        }
        let mut index = |name, copper| match has(name) {
            true => self.uniform(entity, name, 0.0, true),
            false => Ok(spectrum::named(copper).unwrap_or_default()),
        };
        Ok(Metal::Index { eta: index("eta", "metal-Cu-eta")?, k: index("k", "metal-Cu-k")? })
    }

    /// The GGX width.
    fn alpha(&mut self, entity: &Entity) -> Result<f32> {
        let both = self.uniform(entity, "roughness", 0.0, false)?.x;
        let (u, v) =
            (self.uniform(entity, "uroughness", both, false)?.x, self.uniform(entity, "vroughness", both, false)?.x);
        if u != v {
            self.report.loss(&entity.place, "anisotropic roughness is replaced by its mean");
        }
        let roughness = u.midpoint(v);
        Ok(if entity.flag("remaproughness", true)? && roughness > 0.0 { roughness.sqrt() } else { roughness })
    }
}
