use crate::{Result, Source, TextureId};
use glam::{Affine2, Vec2, Vec3};
use ludus_io::images::{Encoding, read_texture};
use ludus_scene::{Texels, TextureMap};
use std::path::Path;
use std::sync::Arc;

/// An image for a material or an environment, with its rows from the top. Cloning it copies a pointer.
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

    /// Reads colours from a PNG, JPEG, WebP, TGA, BMP, TIFF, EXR, HDR or PFM file. Integer formats are decoded from
    /// sRGB. An infinite texel is bounded, and a NaN is black.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_from(&ludus_io::FileSystem, path)
    }

    /// Like [`Self::open`], with the file read from `source`.
    pub fn open_from(source: &dyn Source, path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(read_texture(source, path.as_ref(), Encoding::Srgb)?.into()))
    }

    #[doc(hidden)]
    pub fn flaws_note(&self, path: &Path) -> Option<crate::Note> {
        ludus_io::images::flaws_note(path, &self.0).map(crate::Note::new)
    }

    /// Like [`Self::open`], for data such as a normal map, which is not decoded.
    pub fn open_linear(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(read_texture(&ludus_io::FileSystem, path.as_ref(), Encoding::Linear)?.into()))
    }
}

/// A material's colour: an RGB triple, or a texture that repeats. Both convert into it.
#[derive(Clone, Copy, Debug)]
pub struct Paint(pub(crate) ludus_scene::Paint);

impl From<[f32; 3]> for Paint {
    fn from(rgb: [f32; 3]) -> Self {
        Self(Vec3::from(rgb).into())
    }
}

impl From<TextureId> for Paint {
    fn from(texture: TextureId) -> Self {
        Self(TextureMap::new(texture).into())
    }
}

impl Paint {
    /// This colour, multiplied by another.
    pub fn times(mut self, rgb: [f32; 3]) -> Self {
        self.0.factor *= Vec3::from(rgb);
        self
    }

    /// With the texture read at `scale * uv + offset`.
    pub fn tiled(mut self, scale: [f32; 2], offset: [f32; 2]) -> Self {
        let image_from_uv = Affine2::from_scale_angle_translation(Vec2::from(scale), 0.0, Vec2::from(offset));
        self.0.map = self.0.map.map(|map| TextureMap { image_from_uv, ..map });
        self
    }

    /// With the texture laid on by the mesh's second coordinates.
    pub fn on_second_uvs(mut self) -> Self {
        self.0.map = self.0.map.map(|map| TextureMap { second_uvs: true, ..map });
        self
    }
}
