//! What a surface is made of: how it scatters light, what it emits, and what lies behind it.

use crate::check::{check_color, check_range};
use crate::{Error, MaterialId, Paint, Result, Scalar, TextureMap};
use glam::Vec3;
use serde::Serialize;

/// The GGX widths along the tangent and the bitangent. Below 0.001 a surface is smooth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Roughness {
    pub widths: [Scalar; 2],
    /// Whether the numbers are the squares of the widths, as with pbrt's `remaproughness`.
    pub is_squared: bool,
}

impl From<[f32; 2]> for Roughness {
    fn from(widths: [f32; 2]) -> Self {
        Self { widths: widths.map(Scalar::from), is_squared: false }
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

/// How a surface scatters. Reflection is the same on both sides. Reflectances above one count as one. The mesh's
/// vertex colours multiply `reflectance` and `base_color`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Surface {
    Diffuse {
        reflectance: Paint,
    },
    /// A thin sheet, such as paper, that scatters to both sides.
    DiffuseTransmission {
        reflectance: Paint,
        transmittance: Paint,
    },
    Conductor {
        metal: Metal,
        roughness: Roughness,
    },
    /// The sum of both lobes, with `weight` for the conductor.
    DiffuseConductorMix {
        reflectance: Paint,
        metal: Metal,
        roughness: Roughness,
        weight: Scalar,
    },
    /// The boundary of a solid. `eta` is the index behind the surface over the index in front of it.
    Dielectric {
        eta: f32,
        roughness: Roughness,
    },
    /// A smooth sheet with air on both sides, such as a window pane.
    ThinDielectric {
        eta: f32,
    },
    /// The glTF model. The GGX width is the square of the roughness.
    MetallicRoughness {
        base_color: Paint,
        metallic: Scalar,
        roughness: Scalar,
        eta: f32,
        /// How much of the part that is not metal is glass, tinted by the base colour.
        transmission: Scalar,
        /// Whether that glass bounds a solid, and so refracts.
        is_solid: bool,
    },
    /// Each hit takes the surface, coat and relief of one of two earlier materials: the second with chance `weight`.
    Mix {
        materials: [MaterialId; 2],
        weight: Scalar,
    },
}

impl Surface {
    /// The glTF model, with no extension.
    pub fn metallic_roughness(base_color: Paint, metallic: Scalar, roughness: Scalar) -> Self {
        Self::MetallicRoughness { base_color, metallic, roughness, eta: 1.5, transmission: 0.0.into(), is_solid: false }
    }
}

/// A clear layer over a diffuse or conducting surface.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Coat {
    pub eta: f32,
    pub roughness: Roughness,
    /// The optical depth: light that crosses straight through keeps `exp(-thickness)`.
    pub thickness: f32,
}

impl Coat {
    pub const DEFAULT_THICKNESS: f32 = 0.01;
}

/// Detail that tilts the shading normal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Relief {
    /// Normals in tangent space, with green pointing up the image. `scale` multiplies their tilt.
    Normals { map: TextureMap, scale: f32 },
    /// Heights, from the red channel. `scale` turns them into world units.
    Heights { map: TextureMap, scale: f32 },
}

impl Relief {
    pub fn map(&self) -> TextureMap {
        let (Self::Normals { map, .. } | Self::Heights { map, .. }) = self;
        *map
    }
}

/// How much of a surface is there. The alpha of the mesh's vertex colours multiplies `alpha`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Opacity {
    pub alpha: Scalar,
    /// With a cutoff, the surface is whole where alpha reaches it, and absent elsewhere. Without, alpha is the chance
    /// that a ray meets it.
    pub cutoff: Option<f32>,
}

/// The absorption of the media on both sides of a surface, for each unit of length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Media {
    pub behind: Vec3,
    pub in_front: Vec3,
}

/// How a surface's own light is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum EmissionKind {
    /// By rays and by light samples.
    #[default]
    Light,
    /// By rays alone, times the vertex colour, as glTF's unlit colour.
    Unlit,
    /// By light samples alone, as a pbrt light on a shape whose alpha is zero.
    Hidden,
}

/// The light that a surface gives off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Emission {
    pub radiance: Paint,
    /// Whether the back emits as well as the front.
    pub two_sided: bool,
    pub kind: EmissionKind,
}

impl Emission {
    pub fn new(radiance: impl Into<Paint>, two_sided: bool) -> Self {
        Self { radiance: radiance.into(), two_sided, kind: EmissionKind::Light }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Material {
    #[serde(skip)]
    pub name: String,
    pub surface: Surface,
    pub coat: Option<Coat>,
    pub relief: Option<Relief>,
    pub opacity: Option<Opacity>,
    /// Without any, a path stays in the medium that it came through.
    pub media: Option<Media>,
    pub emission: Emission,
    /// Whether raster leaves out the side from which corners run clockwise. Rays meet both sides.
    #[serde(skip)]
    pub culls_back: bool,
}

impl From<Surface> for Material {
    fn from(surface: Surface) -> Self {
        let (name, coat, relief, opacity, media, emission) = Default::default();
        Self { name, surface, coat, relief, opacity, media, emission, culls_back: false }
    }
}

/// One of a material's inputs, with its name for messages. A number also has its greatest value.
enum Input {
    Color(&'static str, Paint),
    Number(&'static str, Scalar, f32),
    Index(f32),
}

impl Material {
    pub fn diffuse(reflectance: Vec3) -> Self {
        Surface::Diffuse { reflectance: reflectance.into() }.into()
    }

    pub fn unlit(color: Paint) -> Self {
        let emission = Emission { radiance: color, two_sided: true, kind: EmissionKind::Unlit };
        Self { emission, ..Self::diffuse(Vec3::ZERO) }
    }

    /// Whether the surface gives off any light.
    #[inline]
    pub fn glows(&self) -> bool {
        self.emission.radiance.factor != Vec3::ZERO
    }

    /// Whether the surface is sampled as a light.
    pub fn emits(&self) -> bool {
        self.glows() && self.emission.kind != EmissionKind::Unlit
    }

    /// Whether shading depends on the direction of the tangent.
    #[inline]
    pub fn needs_tangents(&self) -> bool {
        let differ = |roughness: &Roughness| roughness.widths[0] != roughness.widths[1];
        self.relief.is_some()
            || self.coat.as_ref().is_some_and(|coat| differ(&coat.roughness))
            || self.roughness().is_some_and(differ)
    }

    #[inline]
    pub fn roughness(&self) -> Option<&Roughness> {
        match &self.surface {
            Surface::Conductor { roughness, .. }
            | Surface::DiffuseConductorMix { roughness, .. }
            | Surface::Dielectric { roughness, .. } => Some(roughness),
            _ => None,
        }
    }

    /// The materials that a mix chooses between.
    pub fn parts(&self) -> &[MaterialId] {
        if let Surface::Mix { materials, .. } = &self.surface { materials } else { &[] }
    }

    /// Every texture that the material itself reads.
    pub fn maps(&self) -> impl Iterator<Item = TextureMap> + use<> {
        let relief = self.relief.as_ref().map(Relief::map);
        let map = |input| match input {
            Input::Color(_, paint) => paint.map,
            Input::Number(_, scalar, _) => scalar.map,
            Input::Index(_) => None,
        };
        self.inputs().into_iter().filter_map(map).chain(relief)
    }

    /// The same material, in a scene where its textures and its parts lie further on.
    pub(crate) fn renumbered(&self, first_texture: u32, first_material: u32) -> Self {
        fn of_metal(metal: &mut Metal) -> Option<&mut Option<TextureMap>> {
            if let Metal::Reflectance(paint) = metal { Some(&mut paint.map) } else { None }
        }
        fn of_roughness(roughness: &mut Roughness) -> impl Iterator<Item = &mut Option<TextureMap>> {
            roughness.widths.iter_mut().map(|width| &mut width.map)
        }
        let mut copy = self.clone();
        let mut maps: Vec<&mut Option<TextureMap>> = match &mut copy.surface {
            Surface::Diffuse { reflectance } => vec![&mut reflectance.map],
            Surface::DiffuseTransmission { reflectance, transmittance } => {
                vec![&mut reflectance.map, &mut transmittance.map]
            }
            Surface::Conductor { metal, roughness } => of_roughness(roughness).chain(of_metal(metal)).collect(),
            Surface::DiffuseConductorMix { reflectance, metal, roughness, weight } => {
                of_roughness(roughness).chain(of_metal(metal)).chain([&mut reflectance.map, &mut weight.map]).collect()
            }
            Surface::Dielectric { roughness, .. } => of_roughness(roughness).collect(),
            Surface::ThinDielectric { .. } => Vec::new(),
            Surface::MetallicRoughness { base_color, metallic, roughness, transmission, .. } => {
                vec![&mut base_color.map, &mut metallic.map, &mut roughness.map, &mut transmission.map]
            }
            Surface::Mix { materials, weight } => {
                materials.iter_mut().for_each(|part| part.0 += first_material);
                vec![&mut weight.map]
            }
        };
        maps.extend(copy.coat.iter_mut().flat_map(|coat| of_roughness(&mut coat.roughness)));
        maps.extend(
            copy.opacity.iter_mut().map(|opacity| &mut opacity.alpha.map).chain([&mut copy.emission.radiance.map]),
        );
        let relief = copy.relief.iter_mut().map(|(Relief::Normals { map, .. } | Relief::Heights { map, .. })| map);
        maps.into_iter().flatten().chain(relief).for_each(|map| map.texture.0 += first_texture);
        copy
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
        };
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
        if let Some(Relief::Normals { scale, .. } | Relief::Heights { scale, .. }) = self.relief {
            check_range("scale of the normal or bump map", scale, -1e9, 1e9)?;
        }
        self.inputs().into_iter().try_for_each(|input| match input {
            Input::Color(name, paint) => check_color(name, paint.factor),
            Input::Number(name, scalar, greatest) => check_range(name, scalar.factor, 0.0, greatest),
            Input::Index(eta) => check_range("index of refraction", eta, 0.01, 100.0),
        })
    }
}
