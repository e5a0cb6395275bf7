use crate::{Result, TextureId};
use glam::Vec3;
use ludus_scene::{Metal, Surface, Texels, TextureMap};
use std::sync::Arc;

/// An image for a material, with its rows from the top. Cloning it copies a pointer.
#[derive(Clone, Debug)]
pub struct Texture(pub(crate) Arc<ludus_scene::Texture>);

impl Texture {
    /// From RGBA bytes in sRGB, as most image files hold them.
    pub fn from_srgb(width: u32, height: u32, texels: Vec<[u8; 4]>) -> Result<Self> {
        Ok(Self(ludus_scene::Texture::new(width, height, Texels::Srgb8(texels))?.into()))
    }

    /// From linear RGBA values.
    pub fn from_linear(width: u32, height: u32, texels: Vec<[f32; 4]>) -> Result<Self> {
        Ok(Self(ludus_scene::Texture::new(width, height, Texels::Float(texels))?.into()))
    }
}

/// A material's colour: an RGB triple, or a texture that repeats. Both convert into it.
#[derive(Clone, Copy, Debug)]
pub struct Paint(ludus_scene::Paint);

impl From<[f32; 3]> for Paint {
    fn from(rgb: [f32; 3]) -> Self {
        Self(Vec3::from(rgb).into())
    }
}

impl From<TextureId> for Paint {
    fn from(texture: TextureId) -> Self {
        Self(ludus_scene::Paint { factor: Vec3::ONE, map: Some(TextureMap::new(texture)) })
    }
}

impl Paint {
    /// This colour, multiplied by another.
    pub fn times(mut self, rgb: [f32; 3]) -> Self {
        self.0.factor *= Vec3::from(rgb);
        self
    }
}

/// How a surface scatters light, and what it emits. A material is checked when it is added to a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Material(pub(crate) ludus_scene::Material);

impl Material {
    /// A matte surface.
    pub fn diffuse(reflectance: impl Into<Paint>) -> Self {
        Self(Surface::Diffuse { reflectance: reflectance.into().0 }.into())
    }

    /// A metal with the index of refraction `eta + i k`. `alpha` is its GGX width, and zero makes a mirror.
    pub fn conductor(eta: [f32; 3], k: [f32; 3], alpha: f32) -> Self {
        Self(Surface::Conductor { metal: Metal::Index { eta: eta.into(), k: k.into() }, alpha }.into())
    }

    /// Solid, smooth glass. The mesh should be closed, and face outwards.
    pub fn dielectric(eta: f32) -> Self {
        Self(Surface::Dielectric { eta }.into())
    }

    /// A sheet of glass, such as a window pane, modelled by one surface.
    pub fn thin_dielectric(eta: f32) -> Self {
        Self(Surface::ThinDielectric { eta }.into())
    }

    /// The glTF model. `metallic` and `roughness` run from 0 to 1.
    pub fn metallic_roughness(base_color: impl Into<Paint>, metallic: f32, roughness: f32) -> Self {
        let (base_color, metallic, roughness) = (base_color.into().0, metallic.into(), roughness.into());
        Self(Surface::MetallicRoughness { base_color, metallic, roughness }.into())
    }

    /// Emits this radiance from the front.
    pub fn with_emission(mut self, radiance: impl Into<Paint>) -> Self {
        self.0.emission.radiance = radiance.into().0;
        self
    }

    /// Emits from the back as well as the front.
    pub fn with_two_sided_emission(mut self, radiance: impl Into<Paint>) -> Self {
        self.0.emission.two_sided = true;
        self.with_emission(radiance)
    }
}
