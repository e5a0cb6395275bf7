use crate::memory::{CHECKPOINT_BYTES, IMAGE_BYTES};
use crate::{Component, Error, ErrorCode, FileSystem, Image, Render, Result, Source};
use glam::Mat3;
use ludus_core::memory;
use ludus_io::images::View;
use ludus_io::stored::checkpoint::{self, Identity};
use ludus_scene::{Camera, Edition, Provenance, RgbImage};
use ludus_trace_cpu::film::FilmPixel;
use std::path::Path;
use std::sync::Arc;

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

impl Render {
    /// The path tracer's samples so far. On a GPU, this waits for the batch that is running; once the device has
    /// failed, it is the last copy that the render made.
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        if let Some(kept) = self.rescue.after_failure() {
            return Ok(kept.clone());
        }
        self.check_memory("a checkpoint", CHECKPOINT_BYTES)?;
        let start = web_time::Instant::now();
        let (identity, film) = (Identity::new(&self.integral, &self.provenance), self.backend.film()?);
        let sensor_from_scene = if self.is_outdated { Mat3::IDENTITY } else { self.integral.camera.sensor_from_scene };
        let checkpoint = Checkpoint(checkpoint::Checkpoint { identity, film, sensor_from_scene }.into());
        if self.provenance.on_gpu {
            self.rescue.keep(checkpoint.clone(), self.progress(), start.elapsed());
        }
        Ok(checkpoint)
    }

    /// Takes a checkpoint's samples in place of its own. They may come from another device. A checkpoint of another
    /// scene or other settings, but for the number of samples, is refused, and nothing changes.
    ///
    /// If Ludus has corrected this scene's picture since the checkpoint was made, the render has the checkpoint's image
    /// and says so in a note. It then refuses to add samples.
    pub fn resume(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let (scene, identity) = (&self.backend.scene.0, &checkpoint.0.identity);
        let latest = Edition::of(scene, &self.integral);
        let edition = identity.edition().filter(|&it| it < latest).unwrap_or(latest);
        let Provenance { target, revision, on_gpu, .. } = self.provenance;
        let record = Provenance { target, revision, ..Provenance::in_edition(edition, scene, &self.integral, on_gpu) };
        if let Some(name) = identity.difference(&Identity::new(&self.integral, &record)) {
            let help = "use the scene and the settings that it was made with, or another checkpoint; \
                `ludus merge FILE -o image.exr` writes a checkpoint's image with no scene";
            return Err(Error::new(ErrorCode::InvalidSettings, format!("the checkpoint has another {name}"), help));
        }
        self.backend.resume(&checkpoint.0.film)?;
        (self.provenance, self.is_outdated) = (record, edition < latest);
        if self.provenance.on_gpu {
            self.rescue.keep(checkpoint.clone(), self.progress(), Default::default());
        }
        Ok(())
    }
}

pub(crate) const OUTDATED_NOTE: &str =
    "Ludus has corrected this scene's picture since the checkpoint was made, and this image is from before that";

pub(crate) fn outdated_error() -> Error {
    let message = "no samples can be added to the checkpoint, since Ludus has corrected this scene's picture";
    Error::new(ErrorCode::InvalidSettings, message, "render the corrected picture with another checkpoint")
}
