//! Reading the textures that a scene names.

use super::decode::{Encoding, decode_texture_as, flaws_note};
use super::tiles::{self, Tile};
use crate::source::text::shown;
use crate::source::{File, Folder};
use ludus_core::Result;
use ludus_scene::Texture;

impl Folder<'_> {
    /// Reads an image, or the UDIM tiles that the name stands for. Lay it on with [`ludus_scene::TextureMap::fitted`].
    pub fn read_texture(&self, name: impl AsRef<[u8]>, encoding: Encoding) -> Result<Texture> {
        let name = name.as_ref();
        let decode = |file: &File| {
            let texture = decode_texture_as(&file.path, &file.bytes, encoding, self.convention, &self.limits());
            let texture = texture.map_err(|error| file.discreet(error).about(file.path.display()))?;
            flaws_note(&file.path, &texture).into_iter().for_each(|message| self.reading.note(message));
            Ok(texture)
        };
        let Some(files) = self.open_tiles(name)? else { return decode(&self.open(name)?) };
        let (mut all, mut pixels, mut packed_bytes) = (Vec::new(), 0, 0);
        for (place, file) in files {
            let texture = decode(&file)?;
            pixels += texture.size().map(u64::from).iter().product::<u64>();
            packed_bytes += file.bytes.len();
            self.limits().check_image([pixels, 1], 4, packed_bytes).map_err(|error| error.about(shown(name)))?;
            all.push(Tile { place, texture });
        }
        let (texture, is_reduced) =
            tiles::stitch(all, packed_bytes, &self.limits()).map_err(|error| error.about(shown(name)))?;
        if is_reduced {
            self.reading.loss("a set of UDIM tiles loses detail, to fit the limits on one image".into());
        }
        Ok(texture)
    }
}
