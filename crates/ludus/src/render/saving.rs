//! Writing a render's files.

use super::aov::Maker;
use super::images::with_each_group;
use super::sources::Sources;
use crate::outputs::File;
use crate::{Aov, Component, Denoiser, Image, Outputs, Render, Result};
use ludus_io::images::{self, Format, Layers, Mark, Metadata, Picture};

impl Render {
    /// Writes the image so far, and the AOVs that go with it. Each file appears whole or not at all.
    ///
    /// The layers of an EXR are traced a few rows at a time, so this takes less memory than saving [`Self::aovs`].
    pub fn save(&self, outputs: &Outputs) -> Result<()> {
        outputs.check_still([self.integral.width, self.integral.height])?;
        self.sources(&outputs.aovs, outputs.guiding().is_some())?.save(outputs, outputs.open_denoiser()?.as_ref(), None)
    }
}

impl Sources {
    fn layer_name(&self, aov: Aov, is_first: bool) -> &str {
        match aov {
            Aov::ObjectMatte => "CryptoObject",
            Aov::MaterialMatte => "CryptoMaterial",
            Aov::Light(Component::Group(number)) => &self.group_layers[usize::from(number)],
            _ if is_first => "",
            _ => aov.name(),
        }
    }

    /// The first file is written last and gets the `frame` mark, so that it vouches for the others.
    pub fn save(&self, outputs: &Outputs, denoiser: Option<&Denoiser>, frame: Option<Mark>) -> Result<()> {
        let color = |quality| denoiser.map_or_else(|| self.guided(quality), |it| self.denoised(it, quality));
        let color = outputs.guiding().map(color).transpose()?;
        let mut files = outputs.files();
        files.iter_mut().for_each(|file| file.aovs = with_each_group(&file.aovs, self.group_layers.len() as u8));
        let maker_of = |aovs| {
            let mut maker = Maker::new(self, aovs)?;
            let colors = maker.ready.iter_mut().zip(aovs).filter(|(_, aov)| **aov == Aov::COLOR);
            colors.zip(&color).for_each(|((raw, _), color)| *raw = Some(color.clone()));
            Ok::<_, crate::Error>(maker)
        };
        let partial = self.first_light().and_then(|it| it.partial).map(Mark::Partial);
        let mark_of = |file: &File| partial.or(frame.filter(|_| file.path == outputs.path));
        let metadata_of = |own: Metadata| Metadata { command: outputs.command.clone(), ..own };
        let names_of =
            |file: &File| Vec::from_iter(file.aovs.iter().enumerate().map(|(at, &it)| self.layer_name(it, at == 0)));

        // A graph's picture may have a size of its own, and whole images are checked for that.
        let has_own_size = self.first_light().is_some_and(|it| [it.width(), it.height()] != self.size());
        let is_by_rows = |file: &File| !has_own_size && file.aovs.len() > 1;
        // The AOVs of all the other files share their rays.
        let whole =
            Vec::from_iter(files.iter().filter(|file| !is_by_rows(file)).flat_map(|file| file.aovs.iter().copied()));
        let mut whole: Vec<Image> = maker_of(&whole)?.images()?;
        for file in files.iter().rev() {
            let (mark, bit_depth, names) = (mark_of(file), outputs.bit_depth_of(&file.path), names_of(file));
            if is_by_rows(file) {
                let maker = maker_of(&file.aovs)?;
                let (layers, metadata, pixels) =
                    (&maker.layers(&names), &metadata_of(maker.metadata()), &|range| maker.pixels(range));
                images::save_layers_by_rows(
                    &file.path,
                    &Layers { layers, size: self.size(), mark, metadata, bit_depth, pixels },
                )?;
                continue;
            }
            let own = whole.split_off(whole.len() - file.aovs.len());
            let pictures = own.iter().map(|it| Picture {
                mark,
                bit_depth,
                metadata: metadata_of(it.metadata.clone()),
                ..it.picture()
            });
            let mut layers = Vec::from_iter(names.into_iter().zip(pictures));
            match Format::of(&file.path)? {
                Format::Exr => images::save_layers(&file.path, &layers)?,
                _ => images::save(&file.path, layers.remove(0).1)?,
            }
        }
        Ok(())
    }
}
