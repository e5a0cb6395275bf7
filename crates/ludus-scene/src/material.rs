//! What a surface is made of: how it scatters light, and what it emits.

use crate::{Error, Result, TextureMap};
use glam::Vec3;
use serde::Serialize;

/// A colour: a factor, times a texture if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Paint {
    pub factor: Vec3,
    pub map: Option<TextureMap>,
}

impl From<Vec3> for Paint {
    fn from(factor: Vec3) -> Self {
        Self { factor, map: None }
    }
}

/// A number: a factor, times one channel of a texture if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Scalar {
    pub factor: f32,
    pub map: Option<TextureMap>,
    /// From 0 for red to 3 for alpha.
    pub channel: u8,
}

impl From<f32> for Scalar {
    fn from(factor: f32) -> Self {
        Self { factor, map: None, channel: 0 }
    }
}

/// What gives a conductor its colour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Metal {
    /// The complex index of refraction, `eta + i k`, in each channel.
    Index { eta: Vec3, k: Vec3 },
    /// The reflectance at normal incidence.
    Reflectance(Paint),
}

/// How a surface scatters. Reflection is the same on both sides. Reflectances above one count as one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Surface {
    Diffuse {
        reflectance: Paint,
    },
    /// `alpha` is the GGX width. Below 0.001 the surface is a mirror.
    Conductor {
        metal: Metal,
        alpha: f32,
    },
    /// The smooth boundary of a solid. `eta` is the index behind the surface over the index in front of it.
    Dielectric {
        eta: f32,
    },
    /// A sheet with air on both sides, such as a window pane.
    ThinDielectric {
        eta: f32,
    },
    /// The glTF model. The GGX width is the square of the roughness.
    MetallicRoughness {
        base_color: Paint,
        metallic: Scalar,
        roughness: Scalar,
    },
}

/// The light that a surface gives off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Emission {
    pub radiance: Paint,
    /// Whether the back emits as well as the front.
    pub two_sided: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Material {
    #[serde(skip)]
    pub name: String,
    pub surface: Surface,
    pub emission: Emission,
}

impl From<Surface> for Material {
    fn from(surface: Surface) -> Self {
        Self { name: String::new(), surface, emission: Emission::default() }
    }
}

impl Material {
    pub fn diffuse(reflectance: Vec3) -> Self {
        Surface::Diffuse { reflectance: reflectance.into() }.into()
    }

    #[inline]
    pub fn emits(&self) -> bool {
        self.emission.radiance.factor != Vec3::ZERO
    }

    /// Every texture that the material reads.
    pub fn maps(&self) -> impl Iterator<Item = TextureMap> + use<> {
        let surface = match &self.surface {
            Surface::Diffuse { reflectance } | Surface::Conductor { metal: Metal::Reflectance(reflectance), .. } => {
                [reflectance.map, None, None]
            }
            Surface::MetallicRoughness { base_color, metallic, roughness } => {
                [base_color.map, metallic.map, roughness.map]
            }
            Surface::Conductor { .. } | Surface::Dielectric { .. } | Surface::ThinDielectric { .. } => [None; 3],
        };
        surface.into_iter().chain([self.emission.radiance.map]).flatten()
    }

    /// Refuses numbers that are negative or not finite.
    pub fn check(&self) -> Result<()> {
        check_color("emitted radiance", self.emission.radiance.factor)?;
        if self.maps().any(|map| !map.image_from_uv.is_finite()) {
            return Err(Error::invalid_scene("a texture's transform is not finite", "correct its scale and offset"));
        }
        match &self.surface {
            Surface::Diffuse { reflectance } => check_color("reflectance", reflectance.factor),
            Surface::Conductor { metal, alpha } => {
                check_range("roughness", *alpha, 0.0, 100.0)?;
                match metal {
                    Metal::Reflectance(reflectance) => check_color("reflectance", reflectance.factor),
                    Metal::Index { eta, k } => (0..3).try_for_each(|channel| {
                        check_range("conductor's eta", eta[channel], 0.0, 1e4)?;
                        check_range("conductor's k", k[channel], 0.0, 1e4)
                    }),
                }
            }
            Surface::Dielectric { eta } | Surface::ThinDielectric { eta } => {
                check_range("index of refraction", *eta, 0.01, 100.0)
            }
            Surface::MetallicRoughness { base_color, metallic, roughness } => {
                check_color("base colour", base_color.factor)?;
                check_range("metallic factor", metallic.factor, 0.0, 1.0)?;
                check_range("roughness", roughness.factor, 0.0, 1.0)
            }
        }
    }
}

pub(crate) fn check_color(name: &str, color: Vec3) -> Result<()> {
    if color.is_finite() && color.min_element() >= 0.0 {
        return Ok(());
    }
    Err(Error::invalid_scene(format!("the {name} is {color}"), "use finite numbers that are not negative"))
}

pub(crate) fn check_range(name: &str, value: f32, least: f32, greatest: f32) -> Result<()> {
    if (least..=greatest).contains(&value) {
        return Ok(());
    }
    Err(Error::invalid_scene(format!("the {name} is {value}"), format!("use a number from {least} to {greatest}")))
}
