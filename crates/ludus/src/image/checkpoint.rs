use super::IMAGE_BYTES;
use crate::{Component, FileSystem, Image, Result, Source};
use ludus_core::memory;
use ludus_io::images::View;
use ludus_io::stored::checkpoint::{self, FilmWords};
use ludus_scene::{Camera, RgbImage};
use ludus_trace_cpu::film::FilmPixel;
use std::path::Path;
use std::sync::Arc;

/// The memory of one pixel of a checkpoint.
pub const CHECKPOINT_BYTES: u64 = size_of::<FilmWords>() as u64;

/// The exact sums of a path-traced render, from which it can go on as if it had never stopped. Cloning it copies a
/// pointer.
#[derive(Clone, Debug)]
pub struct Checkpoint(pub(crate) Arc<checkpoint::Checkpoint>);

impl Checkpoint {
    /// Reads a file that [`Self::save`] wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_from(&FileSystem, path)
    }

    /// Like [`Self::open`], with the file read from `source`.
    pub fn open_from(source: &dyn Source, path: impl AsRef<Path>) -> Result<Self> {
        checkpoint::Checkpoint::open(source, path.as_ref()).map(|it| Self(it.into()))
    }

    /// The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.0.save(path.as_ref())
    }

    /// The samples that every pixel has.
    pub fn samples(&self) -> u32 {
        self.pixels().map(|it| it.count).min().unwrap_or(0)
    }

    /// The mean of its samples, which needs no scene. A checkpoint records neither its view nor how many samples
    /// were asked for, so the image is not marked as partial, and can be neither merged nor saved as `.luhdr`.
    pub fn image(&self) -> Result<Image> {
        memory::check("the image", IMAGE_BYTES * self.0.film.len() as u64)?;
        let [width, height] = self.0.identity.size();
        let mut pixels = Vec::from_iter(self.pixels().map(|it| it.mean(Component::Total).to_vec3()));
        Camera { sensor_from_scene: self.0.sensor_from_scene, ..Camera::new(glam::DAffine3::IDENTITY) }
            .sense(&mut pixels);
        Ok(Image::new(RgbImage { width, height, pixels }, None, View::Radiance))
    }

    #[doc(hidden)]
    pub fn is_like(&self, other: &Self) -> bool {
        self.0.identity.difference(&other.0.identity).is_none()
    }

    pub(crate) fn pixels(&self) -> impl Iterator<Item = FilmPixel> {
        self.0.film.iter().map(FilmPixel::from_words)
    }
}
