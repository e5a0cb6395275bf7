//! What a surface is made of: how it scatters light, what it emits, and what lies behind it.

pub(crate) mod check;
pub(crate) mod custom;
pub(crate) mod guarantee;
pub(crate) mod origin;
pub(crate) mod paint;
pub(crate) mod picture;
pub(crate) mod principled;
pub mod program;
pub(crate) mod texture;
pub(crate) mod tile_grid;

use crate::material::program::Instruction;
use crate::{CustomBsdf, MAX_CUSTOM_INPUTS, MaterialId, Origin, Paint, Principled, Scalar, TextureMap};
use glam::Vec3;
use std::sync::Arc;

/// A metallic-roughness surface that is rougher than this is never perfectly smooth.
const SMOOTH_ROUGHNESS: f32 = 0.032;
/// A metal of that model that is no rougher casts the caustics of a mirror. It is `MIN_ROUGHNESS` in `metallic_roughness.wgsl`.
const POLISHED_ROUGHNESS: f32 = 0.045;

/// The GGX widths along the tangent and the bitangent. Below 0.001 a surface is smooth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metal {
    /// The complex index of refraction, `eta + i k`, in each channel.
    Index { eta: Vec3, k: Vec3 },
    /// The reflectance at normal incidence.
    Reflectance(Paint),
}

/// How a surface scatters. Reflection is the same on both sides. Reflectances above one count as one. The mesh's
/// vertex colours multiply `reflectance` and `base_color`.
#[derive(Clone, Debug, PartialEq)]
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
    /// Each hit takes the surface, coat and bump of one of two earlier materials. It takes the second with probability
    /// `weight`.
    Mix {
        materials: [MaterialId; 2],
        weight: Scalar,
    },
    /// A BRDF program of version 1: three lobes, whose exponents are their `powers` times one minus the roughness.
    CosinePower {
        base_color: Paint,
        roughness: Scalar,
        /// The weights of the three lobes, which sum to one.
        weights: Vec3,
        powers: Vec3,
        /// Whether the program's author declares that it has a fixed dimension.
        is_fixed_dimension: bool,
    },
    Custom {
        bsdf: Arc<CustomBsdf>,
        inputs: [f32; MAX_CUSTOM_INPUTS],
        /// For whatever needs an albedo, such as a denoiser.
        color: Paint,
    },
}

impl Surface {
    /// The glTF model, with no extension.
    pub fn metallic_roughness(base_color: Paint, metallic: Scalar, roughness: Scalar) -> Self {
        Self::MetallicRoughness { base_color, metallic, roughness, eta: 1.5, transmission: 0.0.into(), is_solid: false }
    }
}

/// A clear layer over a diffuse or conducting surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coat {
    pub eta: f32,
    pub roughness: Roughness,
    /// The optical depth: light that crosses straight through keeps `exp(-thickness)`.
    pub thickness: f32,
}

impl Coat {
    pub const DEFAULT_THICKNESS: f32 = 0.01;
}

/// A normal map or a bump map, which tilts the shading normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bump {
    /// Normals in tangent space, with green pointing up the image. `scale` multiplies their tilt.
    Normals { map: TextureMap, scale: f32 },
    /// Heights, from the red channel. `scale` turns them into world units.
    Heights { map: TextureMap, scale: f32 },
}

impl Bump {
    pub fn map(&self) -> TextureMap {
        let (Self::Normals { map, .. } | Self::Heights { map, .. }) = self;
        *map
    }
}

/// How opaque a surface is. The alpha of the mesh's vertex colours multiplies `alpha`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opacity {
    pub alpha: Scalar,
    /// With a cutoff, the surface is whole where alpha reaches it, and absent elsewhere. Without, alpha is the chance
    /// that a ray meets it.
    pub cutoff: Option<f32>,
}

/// The absorption of the media on both sides of a surface, for each unit of length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Media {
    pub behind: Vec3,
    pub in_front: Vec3,
}

/// How a path tracer finds the light that a surface emits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EmissionKind {
    /// By rays and by light samples.
    #[default]
    Light,
    /// By rays alone, like glTF's unlit colour. The vertex colour multiplies it.
    Unlit,
    /// By light samples alone, like a pbrt light on a shape whose alpha is zero.
    Hidden,
}

/// The light that a surface gives off.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    pub surface: Surface,
    pub coat: Option<Coat>,
    /// Clear coat, sheen, anisotropy and specular tint, for a metallic-roughness surface.
    pub principled: Option<Box<Principled>>,
    /// A program that sets some inputs of the surface and the coat at each point. The factors of those inputs then hold
    /// only their means.
    pub program: Vec<Instruction>,
    pub bump: Option<Bump>,
    pub opacity: Option<Opacity>,
    /// If this is `None`, a path that crosses the surface stays in the medium that it came through.
    pub media: Option<Media>,
    pub emission: Emission,
    /// Whether a camera sees through the side from which corners run clockwise. All other rays hit both sides.
    pub culls_back: bool,
    pub origin: Origin,
}

impl From<Surface> for Material {
    fn from(surface: Surface) -> Self {
        let (name, coat, principled, program, bump, opacity, media, emission, origin) = Default::default();
        Self { name, surface, coat, principled, program, origin, bump, opacity, media, emission, culls_back: false }
    }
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

    /// Whether any light passes through the surface itself.
    pub fn transmits(&self) -> bool {
        match &self.surface {
            Surface::DiffuseTransmission { .. } | Surface::Dielectric { .. } | Surface::ThinDielectric { .. } => true,
            Surface::MetallicRoughness { transmission, .. } => transmission.factor > 0.0,
            Surface::Custom { bsdf, .. } => bsdf.transmits,
            _ => false,
        }
    }

    /// Whether some point of the surface may be a pane: a thin, smooth sheet of glass that shadow rays pass through.
    pub fn may_be_pane(&self) -> bool {
        match &self.surface {
            Surface::ThinDielectric { .. } => true,
            Surface::MetallicRoughness { roughness, eta, is_solid: false, .. } if self.transmits() => {
                let varies = roughness.map.is_some() || !self.program.is_empty();
                // Both bounds are a little wider than the tracers' own for a smooth interface.
                varies || roughness.factor < SMOOTH_ROUGHNESS || (eta - 1.0).abs() < 2e-3
            }
            _ => false,
        }
    }

    /// Whether some point of the surface may be a mirror or smooth, solid glass, and so cast caustics.
    pub fn may_bend_light(&self) -> bool {
        // As for panes, the bounds are a little wider than the tracers' own.
        let may_be_below = |it: &Scalar, bound: f32| it.factor < bound || it.map.is_some() || !self.program.is_empty();
        let may_be_smooth = |it: &Roughness| it.widths.iter().all(|width| may_be_below(width, 1.1e-3));
        self.coat.is_none()
            && match &self.surface {
                Surface::Dielectric { roughness, eta } => may_be_smooth(roughness) || (eta - 1.0).abs() < 2e-3,
                Surface::Conductor { roughness, .. } => may_be_smooth(roughness),
                Surface::MetallicRoughness { roughness, metallic, is_solid, .. } => {
                    (*is_solid && self.transmits() && may_be_below(roughness, SMOOTH_ROUGHNESS))
                        || (metallic.factor >= 1.0 && roughness.factor <= POLISHED_ROUGHNESS)
                }
                _ => false,
            }
    }

    /// Whether the material may be a pane, or is a mix, whose parts may be panes.
    pub fn may_hold_pane(&self) -> bool {
        self.may_be_pane() || !self.parts().is_empty()
    }

    /// Whether some point of it may be the rough boundary of a metallic-roughness solid.
    pub fn may_be_rough_solid(&self) -> bool {
        let is_rough =
            |roughness: &Scalar| roughness.factor > 0.0 || roughness.map.is_some() || !self.program.is_empty();
        matches!(&self.surface, Surface::MetallicRoughness { roughness, is_solid: true, .. } if is_rough(roughness))
            && self.transmits()
    }

    /// Whether a path tracer's camera sees through the material's back. Solid glass never hides its back, because rays
    /// must refract there.
    #[inline]
    pub fn hides_back(&self) -> bool {
        self.culls_back
            && !(matches!(self.surface, Surface::MetallicRoughness { is_solid: true, .. }) && self.transmits())
    }

    /// The first of its maps that lies in tangent space.
    pub fn tangent_map(&self) -> Option<TextureMap> {
        let of_layers = || self.principled.as_ref().and_then(|it| it.clearcoat_normals.or(it.anisotropy.map));
        self.bump.as_ref().map(Bump::map).or_else(of_layers)
    }

    /// Whether shading depends on the direction of the tangent.
    #[inline]
    pub fn needs_tangents(&self) -> bool {
        let differ = |roughness: &Roughness| roughness.widths[0] != roughness.widths[1];
        self.tangent_map().is_some()
            || self.principled.as_ref().is_some_and(|principled| principled.anisotropy.factor > 0.0)
            || self.program.contains(&Instruction::Store(program::Input::RoughnessAcross))
            || matches!(self.surface, Surface::Custom { .. })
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
        Vec::from_iter(Self { origin: Origin::Plain, ..self.clone() }.maps_mut().map(|map| *map)).into_iter()
    }

    /// The same material with its texture ids and its parts' ids renumbered, for use in another scene.
    pub(crate) fn renumbered(&self, first_texture: u32, moved: &dyn Fn(MaterialId) -> MaterialId) -> Self {
        let mut copy = self.clone();
        copy.maps_mut().for_each(|map| map.texture.0 += first_texture);
        if let Surface::Mix { materials, .. } = &mut copy.surface {
            *materials = materials.map(moved);
        }
        if let Some(held) = copy.origin.held_mut() {
            *held = held.renumbered(first_texture, moved);
        }
        copy
    }

    fn maps_mut(&mut self) -> impl Iterator<Item = &mut TextureMap> {
        fn of_metal(metal: &mut Metal) -> Option<&mut Option<TextureMap>> {
            if let Metal::Reflectance(paint) = metal { Some(&mut paint.map) } else { None }
        }
        fn of_roughness(roughness: &mut Roughness) -> impl Iterator<Item = &mut Option<TextureMap>> {
            roughness.widths.iter_mut().map(|width| &mut width.map)
        }
        let mut maps: Vec<&mut Option<TextureMap>> = match &mut self.surface {
            Surface::Diffuse { reflectance } | Surface::Custom { color: reflectance, .. } => vec![&mut reflectance.map],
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
            Surface::Mix { weight, .. } => vec![&mut weight.map],
            Surface::CosinePower { base_color, roughness, .. } => vec![&mut base_color.map, &mut roughness.map],
        };
        maps.extend(self.coat.iter_mut().flat_map(|coat| of_roughness(&mut coat.roughness)));
        maps.extend(self.principled.iter_mut().flat_map(|principled| principled.maps_mut()));
        maps.extend(self.opacity.iter_mut().map(|opacity| &mut opacity.alpha.map));
        maps.push(&mut self.emission.radiance.map);
        let bump = self.bump.iter_mut().map(|(Bump::Normals { map, .. } | Bump::Heights { map, .. })| map);
        let looked_up = self
            .program
            .iter_mut()
            .filter_map(|it| if let Instruction::Lookup { map, .. } = it { Some(map) } else { None });
        maps.into_iter().flatten().chain(bump).chain(looked_up)
    }
}
