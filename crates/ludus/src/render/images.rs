//! Turning a render's samples into images of its light.

use crate::image::IMAGE_BYTES;
use crate::{Aov, Component, Error, ErrorCode, Image, Render, Result};
use glam::Vec3;
use ludus_io::images::Partial;
use ludus_scene::{Matte, Provenance, RgbImage};
use rayon::prelude::*;
use std::sync::Arc;

/// Enough work to be worth handing to another thread.
const TASK_COUNTS: usize = 1 << 17;

impl Render {
    /// The mean of the samples so far. On a GPU, this waits for the batch that is running.
    pub fn image(&self) -> Result<Image> {
        self.component(Component::Total)
    }

    /// One share of the light in [`Self::image`].
    pub fn component(&self, component: Component) -> Result<Image> {
        if let Some((_, image)) = self.developed.iter().find(|it| it.0 == component) {
            return Ok(image.clone().with_look(self.look.clone()));
        }
        self.check_is_undeveloped()?;
        self.check_is_kept(component)?;
        let (engine, kept) = (self.backend.engine(), self.rescue.after_failure());
        // The GPU tracer asks for the image's memory together with that of its own buffers.
        if kept.is_some() || !engine.has_film_on_gpu() {
            self.check_memory("the image", IMAGE_BYTES)?;
        }
        let (pixels, counts) = match kept {
            Some(kept) => (kept.film.means(component), kept.film.counts().to_vec()),
            None => engine.read(component)?,
        };
        let mattes = match kept {
            _ if component != Component::Total => None,
            Some(kept) => kept.film.mattes(),
            None => engine.read_mattes()?,
        };
        Ok(self.image_of(component, pixels, counts.into(), mattes))
    }

    /// Ends the render, and keeps only its image and the light among these AOVs. A film in the host's memory becomes those
    /// images in place, and the rest of it is freed. They can then be read at no cost, but the render cannot go on.
    #[doc(hidden)]
    pub fn develop(&mut self, aovs: &[Aov]) -> Result<()> {
        let components = components_for(&self.each_of(aovs));
        components.iter().try_for_each(|&it| self.check_is_kept(it))?;
        let images = match self.backend.engine_mut().take_film() {
            Some(film) => {
                // The first component is all of the light, which is the one that has alpha.
                let (mut mattes, (means, counts)) = (film.mattes(), film.into_means(&components));
                let counts = Arc::new(counts);
                let image = |(&component, pixels)| self.image_of(component, pixels, counts.clone(), mattes.take());
                components.iter().zip(means).map(image).collect()
            }
            None => components.iter().map(|&it| self.component(it)).collect::<Result<Vec<_>>>()?,
        };
        self.developed = components.into_iter().zip(images).collect();
        self.rescue.forget_samples();
        Ok(())
    }

    /// The same AOVs, with each light group in the place of all of them.
    pub(super) fn each_of(&self, aovs: &[Aov]) -> Vec<Aov> {
        // A render that keeps no groups is asked for the first, so that it says what is wrong.
        with_each_group(aovs, self.integral.rules.passes.light_groups.max(1))
    }

    pub(super) fn check_is_kept(&self, component: Component) -> Result<()> {
        let help = "call Settings::keep before it starts; a scene with no light has no light groups";
        let missing =
            || Error::new(ErrorCode::InvalidSettings, format!("the render keeps no pass {component:?}"), help);
        self.integral.rules.passes.place_of(component).map(drop).ok_or_else(missing)
    }

    pub(super) fn check_is_undeveloped(&self) -> Result<()> {
        if self.developed.is_empty() {
            return Ok(());
        }
        let message = "the render has ended, and has kept only its images";
        Err(Error::new(ErrorCode::InvalidSettings, message, "start another render"))
    }

    fn image_of(
        &self,
        component: Component,
        mut pixels: Vec<Vec3>,
        counts: Arc<Vec<u32>>,
        mattes: Option<Vec<Matte>>,
    ) -> Image {
        let (least, most) = extremes(&counts);
        let (([width, height], view), first_sample) =
            (self.backend.engine().shape(&self.integral, &pixels), self.integral.first_sample);
        // Outdated samples are of the first `Edition`, whose pictures do not pass through the camera's sensor.
        if view.is_light() && !self.is_outdated {
            self.integral.camera.sense(&mut pixels);
        }
        let is_adaptive = self.backend.engine().schedule().is_some_and(|it| it.is_adaptive());
        let (held, is_done) = (if is_adaptive { most } else { least }, is_adaptive && self.progress().is_done());
        let provenance = Provenance {
            // A finished adaptive render lacks nothing, however few samples it has needed.
            target: if is_done { most } else { self.provenance.target.max(most.saturating_add(is_adaptive.into())) },
            is_adaptive: is_adaptive && least < most,
            ranges: Vec::from_iter((held > 0).then_some(first_sample..first_sample + held)),
            // A share of the light is another integral than all of it.
            integral_digest: self.provenance.integral_digest ^ u128::from(component.code()),
            ..self.provenance.clone()
        };
        let mut image = Image::new(RgbImage { width, height, pixels }, None, view);
        (image.partial, image.is_in_studio) =
            (Partial::new(held, provenance.target), self.backend.scene.0.is_in_studio);
        (image.samples, image.mattes) = (Some((counts, provenance)), mattes.map(Arc::new));
        let is_whole = component == Component::Total && [width, height] == [self.integral.width, self.integral.height];
        image.guides = self.guides.clone().filter(|_| is_whole);
        (image.metadata.camera, image.metadata.samples) =
            (Some(self.integral.camera.calibration([width, height])), Some(held));
        image.with_look(self.look.clone())
    }
}

pub(super) fn with_each_group(aovs: &[Aov], count: u8) -> Vec<Aov> {
    let groups = Vec::from_iter((0..count).map(|number| Aov::Light(Component::Group(number))));
    aovs.iter()
        .flat_map(|aov| if *aov == Aov::LightGroups { &groups[..] } else { std::slice::from_ref(aov) })
        .copied()
        .collect()
}

/// All of the light, and then each other share of it that is among the AOVs.
pub(super) fn components_for(aovs: &[Aov]) -> Vec<Component> {
    let mut components = vec![Component::Total];
    for aov in aovs {
        if let Aov::Light(component) = *aov
            && !components.contains(&component)
        {
            components.push(component);
        }
    }
    components
}

/// The least and the greatest.
fn extremes(counts: &[u32]) -> (u32, u32) {
    let widen = |a: (u32, u32), b: (u32, u32)| (a.0.min(b.0), a.1.max(b.1));
    let of_run = |run: &[u32]| run.iter().map(|&count| (count, count)).fold((u32::MAX, 0), widen);
    counts.par_chunks(TASK_COUNTS).map(of_run).reduce(|| (u32::MAX, 0), widen)
}
