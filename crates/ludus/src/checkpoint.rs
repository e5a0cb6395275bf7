use crate::{Error, ErrorCode, FileSystem, Render, Result};
use ludus_io::checkpoint::{self, Identity};
use ludus_trace::film::FilmPixel;
use std::path::Path;
use std::sync::Arc;

/// The exact sums of a path-traced render, from which it can go on as if it had never stopped. Cloning it copies a
/// pointer.
#[derive(Clone, Debug)]
pub struct Checkpoint(pub(crate) Arc<checkpoint::Checkpoint>);

impl Checkpoint {
    /// Reads a file that [`Self::save`] wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        checkpoint::Checkpoint::open(&FileSystem, path.as_ref()).map(|it| Self(it.into()))
    }

    /// The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.0.save(path.as_ref())
    }

    /// The samples that every pixel has.
    pub fn samples(&self) -> u32 {
        self.pixels().map(|it| it.count).min().unwrap_or(0)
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
        let start = web_time::Instant::now();
        let (identity, film) = (Identity::new(&self.integral, &self.provenance), self.backend.film()?);
        let checkpoint = Checkpoint(checkpoint::Checkpoint { identity, film }.into());
        if self.provenance.on_gpu {
            self.rescue.keep(checkpoint.clone(), self.progress(), start.elapsed());
        }
        Ok(checkpoint)
    }

    /// Takes a checkpoint's samples in place of its own. They may come from another device. A checkpoint of another
    /// scene or other settings, but for the number of samples, is refused, and nothing changes.
    pub fn resume(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        if let Some(name) = checkpoint.0.identity.difference(&Identity::new(&self.integral, &self.provenance)) {
            let help = "use the scene and the settings that it was made with, or another checkpoint";
            return Err(Error::new(ErrorCode::InvalidSettings, format!("the checkpoint has another {name}"), help));
        }
        self.backend.resume(&checkpoint.0.film)?;
        if self.provenance.on_gpu {
            self.rescue.keep(checkpoint.clone(), self.progress(), Default::default());
        }
        Ok(())
    }
}
