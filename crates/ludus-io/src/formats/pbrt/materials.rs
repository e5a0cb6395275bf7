//! `Material` and `MakeNamedMaterial`.

use super::directives::{MaterialChoice, Shape};
use super::images::Purpose;
use super::lexer::{Name, Place};
use super::params::{Entity, Type};
use super::{Importer, spectrum};
use crate::report::{grey, shown_in_purple, unresolved};
use glam::Vec3;
use ludus_core::{Error, Result};
use ludus_scene::{Bump, Coat, Material, MaterialId, Metal, Paint, Roughness, Scalar, Surface};
use std::collections::HashMap;

pub const BROKEN_TEXTURE: &str = "one of its textures cannot be read";

#[derive(Default)]
pub struct Cache {
    /// By their place in the file's list. An `interface`, which only bounds a medium, has no material.
    listed: HashMap<usize, Option<MaterialId>>,
    /// The default material, and those that are named but missing.
    unlisted: HashMap<Option<Name>, MaterialId>,
    /// Those that are being read, outermost first.
    open: Vec<usize>,
}

impl Importer<'_> {
    pub fn add_materials(&mut self) -> Result<()> {
        (0..self.description.materials.len()).try_for_each(|index| self.listed_material(index).map(drop))
    }

    /// The material that a shape names, or `None` if the shape is invisible.
    pub fn base_material(&mut self, shape: &Shape) -> Result<Option<MaterialId>> {
        match &shape.material {
            MaterialChoice::Default => self.unlisted_material(None).map(Some),
            MaterialChoice::Listed(index) => self.listed_material(*index),
            MaterialChoice::Named(name, place) => self.named_material(name, place),
        }
    }

    fn named_material(&mut self, name: &Name, place: &Place) -> Result<Option<MaterialId>> {
        if let Some(&index) = self.description.material_names.get(name) {
            return self.listed_material(index);
        }
        let error = place.error(format!("no material is named \"{name}\""), "define it with MakeNamedMaterial");
        self.report.broken(place, &error);
        self.unlisted_material(Some((name, &error))).map(Some)
    }

    fn unlisted_material(&mut self, missing: Option<(&Name, &Error)>) -> Result<MaterialId> {
        let key = missing.map(|it| it.0.clone());
        if !self.materials.unlisted.contains_key(&key) {
            let material = missing.map_or_else(grey, |(_, error)| unresolved(shown_in_purple(error), [], grey()));
            let id = self
                .scene
                .add_material(Material { name: key.as_ref().map_or("default".into(), Name::to_string), ..material })?;
            self.materials.unlisted.insert(key.clone(), id);
        }
        Ok(self.materials.unlisted[&key])
    }

    fn listed_material(&mut self, index: usize) -> Result<Option<MaterialId>> {
        if let Some(&id) = self.materials.listed.get(&index) {
            return Ok(id);
        }
        let (name, entity) = &self.description.materials[index];
        if self.materials.open.contains(&index) {
            return Err(entity.place.error(format!("the material \"{name}\" is a mix of itself"), "break the cycle"));
        }
        self.materials.open.push(index);
        self.folder.limits().check_nesting("mixes", self.materials.open.len()).map_err(entity.place.blame())?;
        let material = self.material(entity)?;
        self.materials.open.pop();
        let name = if name.is_empty() { entity.kind.clone() } else { name.to_string() };
        let id = material.map(|material| self.scene.add_material(Material { name, ..material }));
        let id = id.transpose().map_err(entity.place.blame())?;
        self.materials.listed.insert(index, id);
        Ok(id)
    }

    fn material(&mut self, entity: &Entity) -> Result<Option<Material>> {
        let (broken_before, mut coat) = (self.textures.broken_uses, None);
        let surface = match entity.kind.as_str() {
            "interface" | "none" | "" => return Ok(None),
            "diffuse" => Surface::Diffuse { reflectance: self.paint(entity, "reflectance", 0.5)? },
            "coateddiffuse" => {
                coat = Some(self.coat(entity, "")?);
                Surface::Diffuse { reflectance: self.paint(entity, "reflectance", 0.5)? }
            }
            "conductor" => self.conductor(entity, "")?,
            "coatedconductor" => {
                coat = Some(self.coat(entity, "interface.")?);
                self.conductor(entity, "conductor.")?
            }
            "dielectric" => self.dielectric(entity)?,
            "thindielectric" => Surface::ThinDielectric { eta: self.eta(entity, "")? },
            "diffusetransmission" => {
                let scale = entity.float("scale", 1.0)? as f32;
                let mut scaled =
                    |name| self.paint(entity, name, 0.25).map(|paint| Paint { factor: scale * paint.factor, ..paint });
                Surface::DiffuseTransmission {
                    reflectance: scaled("reflectance")?,
                    transmittance: scaled("transmittance")?,
                }
            }
            "mix" => self.mix(entity)?,
            kind => {
                let error = match kind {
                    "hair" | "measured" | "subsurface" => entity
                        .place
                        .error(format!("the \"{kind}\" material is not supported"), "give it another in a World"),
                    _ => entity.place.error(
                        format!("\"{kind}\" is not a pbrt-v4 material"),
                        "check its spelling; `pbrt --upgrade` converts pbrt-v3's materials",
                    ),
                };
                self.report.broken(&entity.place, &error);
                // pbrt-v3 has the second name.
                let color = self.paint(entity, if entity.has_value("Kd") { "Kd" } else { "reflectance" }, 0.5);
                let recovered = color.map_or_else(|_| grey(), |reflectance| Surface::Diffuse { reflectance }.into());
                return Ok(Some(unresolved(shown_in_purple(&error), entity.source_values(), recovered)));
            }
        };
        let bump = if entity.kind == "mix" { None } else { self.bump(entity)? };
        entity.report_unread(&mut self.report);
        let is_broken = self.textures.broken_uses > broken_before;
        Ok(Some(match is_broken {
            true => unresolved(BROKEN_TEXTURE.into(), entity.source_values(), grey()),
            false => Material { coat, bump, ..surface.into() },
        }))
    }

    fn eta(&mut self, entity: &Entity, prefix: &str) -> Result<f32> {
        self.uniform(entity, &format!("{prefix}eta"), 1.5, true).map(single_index)
    }

    fn dielectric(&mut self, entity: &Entity) -> Result<Surface> {
        let eta = self.uniform(entity, "eta", 1.5, true)?;
        let spectrum = entity.find("eta", &[Type::Spectrum]).and_then(|param| param.strings.first());
        if eta.max_element() - eta.min_element() > 1e-4 || spectrum.is_some_and(|it| it.keyword().starts_with("glass-"))
        {
            self.report.loss(&entity.place, "dispersion is dropped: glass has one index of refraction for all colours");
        }
        Ok(Surface::Dielectric { eta: single_index(eta), roughness: self.roughness(entity, "")? })
    }

    /// Copper, unless the material says otherwise.
    fn conductor(&mut self, entity: &Entity, prefix: &str) -> Result<Surface> {
        let roughness = self.roughness(entity, prefix)?;
        if entity.has_value("reflectance") {
            return Ok(Surface::Conductor {
                metal: Metal::Reflectance(self.paint(entity, "reflectance", 0.0)?),
                roughness,
            });
        }
        let mut index = |name: &str| match format!("{prefix}{name}") {
            given if entity.has_value(&given) => self.uniform(entity, &given, 0.0, true),
            _ => Ok(spectrum::named(&format!("metal-Cu-{name}")).unwrap_or_default()),
        };
        Ok(Surface::Conductor { metal: Metal::Index { eta: index("eta")?, k: index("k")? }, roughness })
    }

    fn roughness(&mut self, entity: &Entity, prefix: &str) -> Result<Roughness> {
        let both = self.scalar(entity, &format!("{prefix}roughness"), 0.0)?;
        let mut width = |axis: &str| match format!("{prefix}{axis}roughness") {
            given if entity.has_value(&given) => self.scalar(entity, &given, 0.0),
            _ => Ok(both),
        };
        Ok(Roughness { widths: [width("u")?, width("v")?], is_squared: entity.flag("remaproughness", true)? })
    }

    fn coat(&mut self, entity: &Entity, prefix: &str) -> Result<Coat> {
        if self.paint(entity, "albedo", 0.0)?.factor != Vec3::ZERO {
            self.report.loss(&entity.place, "the scattering inside a coat is dropped: the coat only absorbs");
        }
        if entity.count("maxdepth", 10)? != 10 {
            self.report.loss(&entity.place, "a walk through a coat ends after 10 events, whatever its \"maxdepth\"");
        }
        // One changes only the noise, and the other only the scattering.
        entity.pass_over(&["nsamples", "g"]);
        let thickness = self.uniform(entity, "thickness", Coat::DEFAULT_THICKNESS, false)?.x;
        Ok(Coat { eta: self.eta(entity, prefix)?, roughness: self.roughness(entity, prefix)?, thickness })
    }

    /// As in pbrt, a normal map takes the place of a bump map.
    fn bump(&mut self, entity: &Entity) -> Result<Option<Bump>> {
        let heights = self.scalar(entity, "displacement", 0.0)?;
        Ok(match entity.file("normalmap") {
            Some(file) => {
                self.image_paint(entity, file, Purpose::Normals)?.map.map(|map| Bump::Normals { map, scale: 1.0 })
            }
            None => heights.map.map(|map| Bump::Heights { map, scale: heights.factor }),
        })
    }

    fn mix(&mut self, entity: &Entity) -> Result<Surface> {
        let param = entity.required(Type::String, "string materials")?;
        let [first, second] = &param.strings[..] else {
            return Err(param.place.error(format!("a mix has {} materials", param.strings.len()), "name exactly two"));
        };
        let [Some(first), Some(second)] =
            [self.named_material(first, &param.place)?, self.named_material(second, &param.place)?]
        else {
            return Err(param
                .place
                .error("a mix holds an \"interface\" material", "use the shape's \"alpha\" instead"));
        };
        let amount = self.textured(entity, "amount", 0.5, false)?;
        let rest = self.combine([amount], &entity.place, |[amount]| 1.0 - amount)?;
        let rest = Scalar { factor: rest.factor.x.max(0.0), ..rest.into() };
        let sum = self
            .diffuse_conductor_mix([first, second], amount.into())
            .or(self.diffuse_conductor_mix([second, first], rest));
        Ok(sum.unwrap_or(Surface::Mix { materials: [first, second], weight: amount.into() }))
    }

    /// A plain diffuse material and a plain rough conductor can be summed, which is less noisy than choosing one.
    fn diffuse_conductor_mix(&self, parts: [MaterialId; 2], weight: Scalar) -> Option<Surface> {
        let parts = parts.map(|id| &self.scene.materials[id]);
        let is_rough = |width: &Scalar| width.map.is_none() && width.factor >= 1e-3;
        match parts.map(|part| (part.coat.is_none() && part.bump.is_none()).then_some(&part.surface)) {
            [Some(&Surface::Diffuse { reflectance }), Some(&Surface::Conductor { metal, roughness })]
                if roughness.widths.iter().all(is_rough) =>
            {
                Some(Surface::DiffuseConductorMix { reflectance, metal, roughness, weight })
            }
            _ => None,
        }
    }
}

/// The index for green. pbrt takes zero for one.
fn single_index(eta: Vec3) -> f32 {
    if eta.y == 0.0 { 1.0 } else { eta.y.min(Material::MAX_INDEX) }
}
