//! What pbrt keeps with a shape, and Ludus with its material: the area light, the alpha, and the media on both sides.

use super::Importer;
use super::directives::Shape;
use super::lexer::{Name, Place};
use super::materials::BROKEN_TEXTURE;
use crate::report::unresolved;
use glam::Vec3;
use ludus_core::Result;
use ludus_scene::{EmissionKind, Material, MaterialId, Media, Opacity, Scalar};
use std::collections::HashMap;

#[derive(Default)]
pub struct Cache {
    /// By the plain material and all that is added to it, as text.
    materials: HashMap<String, MaterialId>,
    absorptions: HashMap<Name, Vec3>,
}

impl Importer<'_> {
    /// `base`, with what the shape adds. `area` is needed for a light that gives its power.
    pub fn dress(&mut self, shape: &Shape, base: MaterialId, area: Option<f64>) -> Result<MaterialId> {
        let (entity, broken_before) = (&shape.entity, self.textures.broken_uses);
        let alpha = self.scalar(entity, "alpha", 1.0)?;
        let opacity = (alpha.map.is_some() || alpha.factor < 1.0).then_some(Opacity { alpha, cutoff: None });
        let [inside, outside] = &shape.media;
        let media = match inside == outside {
            true => None,
            false => Some(Media {
                behind: self.absorption(inside, &entity.place)?,
                in_front: self.absorption(outside, &entity.place)?,
            }),
        };
        if (shape.area_light, opacity, media) == (None, None, None) {
            return Ok(base);
        }
        let key = format!("{base:?} {:?} {opacity:?} {media:?}", shape.area_light);
        if let Some(&id) = self.dressed.materials.get(&key) {
            return Ok(id);
        }
        let plain = self.scene.materials[base].clone();
        let mut material = match self.textures.broken_uses > broken_before {
            true => Material { name: plain.name.clone(), ..unresolved(BROKEN_TEXTURE.into(), [], plain) },
            false => Material { opacity, media, ..plain },
        };
        let mut place = &entity.place;
        if let Some(light) = shape.area_light.map(|light| &self.description.area_lights[light]) {
            place = &light.place;
            material.emission = self.emission(light, area)?;
            if alpha == Scalar::from(0.0) {
                material.emission.kind = EmissionKind::Hidden;
            }
        }
        let id = self.scene.add_material(material).map_err(place.blame())?;
        if area.is_none() {
            self.dressed.materials.insert(key, id);
        }
        Ok(id)
    }

    fn absorption(&mut self, name: &Name, user: &Place) -> Result<Vec3> {
        if let Some(&known) = self.dressed.absorptions.get(name).or(name.is_empty().then_some(&Vec3::ZERO)) {
            return Ok(known);
        }
        let Some(entity) = self.description.media.get(name) else {
            return Err(user.error(format!("no medium is named \"{name}\""), "define it with MakeNamedMedium"));
        };
        let mut absorption = Vec3::ZERO;
        if !self.renders_media() {
            let message =
                format!("as in pbrt, the medium \"{name}\" has no effect with this integrator; \"volpath\" renders it");
            self.report.note(&entity.place, message);
        } else if entity.string("type", "")? != "homogeneous" || !entity.string("preset", "")?.is_empty() {
            self.report
                .loss(&entity.place, format!("the medium \"{name}\" is dropped: only even absorption is supported"));
        } else {
            absorption = self.uniform(entity, "sigma_a", 1.0, true)? * entity.float("scale", 1.0)? as f32;
            if self.uniform(entity, "sigma_s", 1.0, true)? != Vec3::ZERO
                || self.uniform(entity, "Le", 0.0, true)? != Vec3::ZERO
            {
                self.report.loss(
                    &entity.place,
                    format!("the medium \"{name}\" only absorbs: its scattering and glow are dropped"),
                );
            }
            // These only shape the scattering and the glow.
            entity.pass_over(&["g", "Lescale", "Le"]);
            entity.report_unread(&mut self.report);
        }
        self.dressed.absorptions.insert(name.clone(), absorption);
        Ok(absorption)
    }
}
