use super::IMAGE_BYTES;
use crate::{Component, Image, Location, Result, Source};
use ludus_core::memory;
use ludus_io::images::View;
use ludus_io::stored::checkpoint::{Header, Reader};
use ludus_scene::{Camera, Guide, RgbImage};
use ludus_trace_cpu::film::FilmPixel;
use ludus_trace_cpu::{Film, FilmShape, Zeros};
use std::path::Path;
use std::sync::Arc;

/// The exact sums of a path-traced render, from which it can go on as if it had never stopped. Cloning it copies a
/// pointer.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    pub(crate) header: Header,
    pub(crate) film: Arc<Film>,
    pub(crate) guides: Option<Arc<Vec<Guide>>>,
    /// The state of adaptive sampling, or nothing.
    pub(crate) schedule_words: Arc<Vec<u32>>,
}

impl Checkpoint {
    /// Reads a file that [`Self::save`] wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Reader::open(path.as_ref())?, path.as_ref())
    }

    /// Like [`Self::open`], with the file read from `source`.
    pub fn open_from(source: &dyn Source, path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Reader::open_from(source, path.as_ref())?, path.as_ref())
    }

    fn read(reader: Reader, path: &Path) -> Result<Self> {
        let header = reader.header;
        let film = Film::new(
            "the checkpoint",
            FilmShape { pixels: header.identity.pixel_count(), has_alpha: header.has_alpha, passes: header.passes },
        );
        let mut film = film.map_err(|error| error.at(Location::file(path)))?;
        let [guides, schedule_words] = reader.read_pixels(|first, pixels| film.fill(first, pixels, Zeros::Written))?;
        let guides = (!guides.is_empty()).then(|| bytemuck::cast_slice(&guides).to_vec().into());
        Ok(Self { header, film: film.into(), guides, schedule_words: schedule_words.into() })
    }

    /// The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let guides = self.guides.as_ref().map_or(&[][..], |it| bytemuck::cast_slice(it));
        self.header.save(path.as_ref(), [guides, &self.schedule_words], |index| self.film.pixel(index).to_words())
    }

    /// The samples that every pixel has.
    pub fn samples(&self) -> u32 {
        self.film.counts().iter().copied().min().unwrap_or(0)
    }

    /// The most samples that any pixel has.
    pub fn most_samples(&self) -> u32 {
        self.film.counts().iter().copied().max().unwrap_or(0)
    }

    /// The mean of its samples, which needs no scene. A checkpoint records neither its view nor how many samples
    /// were asked for, so the image is not marked as partial, and can be neither merged nor saved as `.luhdr`.
    pub fn image(&self) -> Result<Image> {
        memory::check("the image", IMAGE_BYTES * self.header.identity.pixel_count())?;
        let [width, height] = self.header.identity.size();
        let mut pixels = self.film.means(Component::Total);
        Camera { sensor_from_scene: self.header.sensor_from_scene, ..Camera::new(glam::DAffine3::IDENTITY) }
            .sense(&mut pixels);
        let mut image = Image::new(RgbImage { width, height, pixels }, None, View::Radiance);
        (image.mattes, image.guides) = (self.film.mattes().map(Arc::new), self.guides.clone());
        Ok(image)
    }

    /// Whether saving to this path would replace a sound checkpoint of another render, or one with more samples.
    #[doc(hidden)]
    pub fn would_lose_samples_at(&self, path: &Path) -> bool {
        let Ok(other) = Reader::open(path) else { return false };
        let (is_alike, mut paths) = (other.header.identity == self.header.identity, 0);
        let read = other.read_pixels(|_, pixels| {
            paths += pixels.iter().map(|it| u64::from(FilmPixel::from_words(it).count)).sum::<u64>()
        });
        let own = self.film.counts().iter().copied().map(u64::from).sum::<u64>();
        read.is_ok() && (!is_alike || paths > own * self.header.passes.layers() as u64)
    }
}
