//! Making a checkpoint of a render, and going on from one.

use crate::{Checkpoint, Error, ErrorCode, Render, Result};
use glam::Mat3;
use ludus_core::memory;
use ludus_io::stored::checkpoint::{Header, Identity};
use ludus_scene::{Edition, Provenance};
use ludus_trace_cpu::film_bytes;

impl Render {
    /// The path tracer's samples so far. On a GPU, this waits for the batch that is running; once the device has
    /// failed, it is the last copy that the render made.
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        if let Some(kept) = self.rescue.after_failure() {
            return Ok(kept.clone());
        }
        self.check_is_undeveloped()?;
        let start = web_time::Instant::now();
        let (identity, film) = (Identity::new(&self.integral, &self.provenance), self.backend.engine_mut().film()?);
        let sensor_from_scene = if self.is_outdated { Mat3::IDENTITY } else { self.integral.camera.sensor_from_scene };
        let checkpoint = Checkpoint {
            header: Header {
                identity,
                sensor_from_scene,
                has_alpha: self.integral.rules.has_alpha,
                passes: self.integral.rules.passes,
                grouping: self.grouping(),
            },
            film,
            guides: self.guides.clone(),
            schedule_words: self.backend.engine().schedule().map(|it| it.to_words()).unwrap_or_default().into(),
        };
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
        self.check_is_undeveloped()?;
        let (scene, identity) = (&self.backend.scene.0, &checkpoint.header.identity);
        let latest = Edition::of(scene, &self.integral);
        let edition = identity.edition().filter(|&it| it < latest).unwrap_or(latest);
        let Provenance { target, revision, on_gpu, .. } = self.provenance;
        let record = Provenance { target, revision, ..Provenance::in_edition(edition, scene, &self.integral, on_gpu) };
        let has_same_passes =
            (checkpoint.header.passes, checkpoint.header.grouping) == (self.integral.rules.passes, self.grouping());
        let difference = identity.difference(&Identity::new(&self.integral, &record));
        if let Some(name) = difference.or((!has_same_passes).then(|| "set of light passes or light groups".into())) {
            let help = "use the scene and the settings that it was made with, or another checkpoint; \
                `ludus merge FILE -o image.exr` writes a checkpoint's image with no scene";
            return Err(Error::new(ErrorCode::InvalidSettings, format!("the checkpoint has another {name}"), help));
        }
        self.backend.engine_mut().resume(&checkpoint.film, &checkpoint.schedule_words)?;
        self.guides = self.guides.take().or(checkpoint.guides.clone());
        (self.provenance, self.is_outdated) = (record, edition < latest);
        if self.provenance.on_gpu {
            self.rescue.keep(checkpoint.clone(), self.progress(), Default::default());
        }
        Ok(())
    }

    fn grouping(&self) -> u32 {
        if self.integral.rules.passes.light_groups > 0 { self.backend.scene.0.grouping_digest() as u32 } else { 0 }
    }

    /// Copies the film from the GPU to the host. A copy is only a precaution, so the render goes on where there is
    /// no room for one.
    pub(super) fn copy_film(&mut self) -> Result<()> {
        let bytes = film_bytes(&self.integral) + self.rescue.reserved_bytes;
        match memory::check("a copy of the film", bytes).and_then(|()| self.checkpoint()) {
            Err(error) if error.code() == ErrorCode::Capacity && !self.renderer.has_failed() => {
                self.rescue.postpone_for_lack_of_memory();
                Ok(())
            }
            outcome => outcome.map(drop),
        }
    }
}
