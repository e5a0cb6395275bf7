//! The ranges of a material's numbers.

use crate::check::{check_color, check_range};
use crate::{Bump, Material, Metal, Opacity, Paint, Scalar, Surface};
use ludus_core::{Error, Result};

/// One of a material's inputs, with its name for messages. A scalar input also carries its greatest allowed value.
enum Input {
    Color(&'static str, Paint),
    Number(&'static str, Scalar, f32),
    Index(f32),
}

impl Material {
    /// A surface of this index of refraction reflects all but 0.004% of the light, so it stands for any greater one.
    pub const MAX_INDEX: f32 = 1e5;

    /// The index of refraction that glTF's `ior` stands for. It has no greatest value, and zero is infinite.
    pub fn index_from_ior(ior: f32) -> f32 {
        if ior == 0.0 || ior > Self::MAX_INDEX { Self::MAX_INDEX } else { ior }
    }

    fn inputs(&self) -> Vec<Input> {
        use Input::{Color, Index, Number};
        let mut inputs = match self.surface {
            Surface::Diffuse { reflectance } => vec![Color("reflectance", reflectance)],
            Surface::DiffuseTransmission { reflectance, transmittance } => {
                vec![Color("reflectance", reflectance), Color("transmittance", transmittance)]
            }
            Surface::Conductor { .. } => Vec::new(),
            Surface::DiffuseConductorMix { reflectance, weight, .. } => {
                vec![Color("reflectance", reflectance), Number("mix's weight", weight, f32::MAX)]
            }
            Surface::Dielectric { eta, .. } | Surface::ThinDielectric { eta } => vec![Index(eta)],
            Surface::MetallicRoughness { base_color, metallic, roughness, eta, transmission, .. } => vec![
                Color("base colour", base_color),
                Number("metallic factor", metallic, 1.0),
                Number("roughness", roughness, 1.0),
                Number("transmission", transmission, 1.0),
                Index(eta),
            ],
            Surface::Mix { weight, .. } => vec![Number("mix's weight", weight, f32::MAX)],
            Surface::CosinePower { base_color, roughness, .. } => {
                vec![Color("base colour", base_color), Number("roughness", roughness, 1.0)]
            }
            Surface::Custom { color, .. } => vec![Color("colour", color)],
        };
        if let Some(principled) = &self.principled {
            inputs.extend(principled.shares().map(|(name, share)| Number(name, share, 1.0)));
            inputs.extend([
                Color("specular colour", principled.specular_color),
                Color("sheen's colour", principled.sheen_color),
            ]);
        }
        if let Surface::Conductor { metal, .. } | Surface::DiffuseConductorMix { metal, .. } = self.surface {
            match metal {
                Metal::Reflectance(reflectance) => inputs.push(Color("reflectance", reflectance)),
                Metal::Index { eta, k } => inputs.extend((0..3).flat_map(|channel| {
                    [
                        Number("conductor's eta", eta[channel].into(), 1e4),
                        Number("conductor's k", k[channel].into(), 1e4),
                    ]
                })),
            }
        }
        let roughness = self.roughness().into_iter().chain(self.coat.as_ref().map(|coat| &coat.roughness));
        inputs.extend(roughness.flat_map(|roughness| roughness.widths).map(|width| Number("roughness", width, 100.0)));
        if let Some(coat) = self.coat {
            inputs.extend([Index(coat.eta), Number("coat's thickness", coat.thickness.into(), 1e6)]);
        }
        if let Some(Opacity { alpha, cutoff }) = self.opacity {
            let cutoff = cutoff.unwrap_or(0.0).into();
            inputs.extend([Number("alpha", alpha, f32::MAX), Number("alpha cutoff", cutoff, f32::MAX)]);
        }
        if let Some(media) = self.media {
            inputs.extend([media.behind, media.in_front].map(|absorption| Color("absorption", absorption.into())));
        }
        inputs.push(Color("emitted radiance", self.emission.radiance));
        inputs
    }

    /// Refuses numbers that are negative or not finite, and a coat on what cannot take one.
    pub fn check(&self) -> Result<()> {
        if self.maps().any(|map| !(map.image_from_uv.is_finite() && map.range.iter().all(|end| end.is_finite()))) {
            return Err(Error::invalid_scene("a texture's transform is not finite", "correct its scale and offset"));
        }
        if self.coat.is_some() && !matches!(self.surface, Surface::Diffuse { .. } | Surface::Conductor { .. }) {
            return Err(Error::invalid_scene("this surface cannot be coated", "coat a diffuse surface or a conductor"));
        }
        if let Some(Bump::Normals { scale, .. } | Bump::Heights { scale, .. }) = self.bump {
            check_range("scale of the normal or bump map", scale, -1e9, 1e9)?;
        }
        if let Some(principled) = &self.principled {
            check_range("scale of the clear coat's normal map", principled.clearcoat_normal_scale, -1e9, 1e9)?;
            check_range("rotation of the anisotropy", principled.anisotropy_radians, -1e9, 1e9)?;
        }
        self.inputs().into_iter().try_for_each(|input| match input {
            Input::Color(name, paint) => check_color(name, paint.factor),
            Input::Number(name, scalar, greatest) => check_range(name, scalar.factor, 0.0, greatest),
            Input::Index(eta) => check_range("index of refraction", eta, 0.01, Self::MAX_INDEX),
        })
    }
}
