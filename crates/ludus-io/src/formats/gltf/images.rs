//! The images of a glTF file. Those that its materials are likely to need are decoded on all threads.

use super::Importer;
use super::document::{Document, EXPORT_AGAIN, Place, read_uri};
use super::textures::preferred_image;
use crate::images::{Encoding, decode_texture};
use crate::source::Folder;
use gltf::json::{self, Index};
use ludus_core::Result;
use ludus_scene::{Texture, TextureId};
use std::collections::HashSet;
use std::path::Path;

#[derive(Clone, Copy)]
enum Data<'a> {
    Uri(&'a str),
    Embedded { name: &'a str, bytes: &'a [u8] },
}

impl<'a> Data<'a> {
    fn of(image: &'a json::Image, document: &'a Document, place: &Place) -> Result<Self> {
        match (&image.uri, image.buffer_view) {
            (Some(uri), _) => Ok(Self::Uri(uri)),
            (None, Some(view)) => Ok(Self::Embedded {
                name: image.name.as_deref().unwrap_or("embedded"),
                bytes: document.view(view, place)?.0,
            }),
            (None, None) => Err(place.error("it has no data", EXPORT_AGAIN)),
        }
    }

    /// The outer error is that of a data URI which cannot be read.
    fn decode(self, folder: Folder, is_srgb: bool) -> Result<Result<Texture>> {
        let encoding = if is_srgb { Encoding::Srgb } else { Encoding::Linear };
        let decode = |name: &str, bytes: &[u8]| {
            decode_texture(Path::new(name), bytes, encoding, &folder.limits()).map_err(|error| error.about(name))
        };
        Ok(match self {
            Self::Uri(uri) if uri.starts_with("data:") => decode("data URI", &read_uri(folder, uri)?),
            Self::Uri(uri) => folder.read_texture(Vec::from_iter(percent_encoding::percent_decode_str(uri)), encoding),
            Self::Embedded { name, bytes } => decode(name, bytes),
        })
    }
}

/// The textures of a material's core that are read, each with whether it is sRGB.
fn core_textures(material: &json::Material) -> impl Iterator<Item = (Index<json::Texture>, bool)> {
    let has = |name: &str| material.extensions.as_ref().is_some_and(|all| all.others.contains_key(name));
    let (is_lit, is_metallic) = (!has("KHR_materials_unlit"), !has("KHR_materials_pbrSpecularGlossiness"));
    let pbr = &material.pbr_metallic_roughness;
    [
        pbr.base_color_texture.as_ref().filter(|_| is_metallic).map(|it| (it.index, true)),
        pbr.metallic_roughness_texture.as_ref().filter(|_| is_lit && is_metallic).map(|it| (it.index, false)),
        material.normal_texture.as_ref().filter(|_| is_lit).map(|it| (it.index, false)),
        material.emissive_texture.as_ref().filter(|_| is_lit).map(|it| (it.index, true)),
    ]
    .into_iter()
    .flatten()
}

impl Importer<'_> {
    /// A wrong guess here costs only time, since whatever was not expected is read when it is needed.
    pub fn expect_images(&mut self) {
        let (document, root, mut seen) = (self.document, &self.document.root, HashSet::new());
        let place = document.at("materials");
        let meshes = root.nodes.iter().filter_map(|node| Some(node.mesh?.value())).filter(|&it| seen.insert(it));
        let primitives = meshes.filter_map(|index| root.meshes.get(index)).flat_map(|mesh| &mesh.primitives);
        let materials = primitives.filter_map(|it| root.materials.get(it.material?.value()));
        for (texture, is_srgb) in materials.flat_map(core_textures) {
            let Some(texture) = root.textures.get(texture.value()) else { continue };
            let Ok(preferred) = preferred_image(texture, &place) else { return };
            let index = preferred.unwrap_or(texture.source).value();
            let is_at_hand = |image: &&json::Image| image.buffer_view.is_none_or(|view| document.is_in_glb(view));
            let Some(image) = root.images.get(index).filter(is_at_hand) else { continue };
            let Ok(data) = Data::of(image, document, &place) else { return };
            self.images.expect((index, is_srgb), move |folder| data.decode(folder, is_srgb));
        }
    }

    pub fn image(&mut self, index: Index<json::Image>, is_srgb: bool, user: &Place) -> Result<TextureId> {
        let (document, key) = (self.document, (index.value(), is_srgb));
        if let Some(&id) = self.textures.get(&key) {
            return Ok(id);
        }
        let image = user.follow(&document.root.images, index, "image")?;
        let place = document.at(format!("images/{index}"));
        let ready = self.images.take(document.folder, &key, |_| true);
        let texture = ready.unwrap_or_else(|| Data::of(image, document, &place)?.decode(document.folder, is_srgb))?;
        let id = self.scene.add_texture(texture.map_err(|error| place.blame(error))?.into());
        self.textures.insert(key, id);
        Ok(id)
    }
}
