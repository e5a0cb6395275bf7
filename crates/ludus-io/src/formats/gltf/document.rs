//! The JSON and the bytes of a glTF file, and places in them.

use super::meshopt::Compressed;
use crate::report::Locate;
use crate::source::{Folder, JsonText};
use gltf::json::{self, Index};
use ludus_core::json::with_plain_integers;
use ludus_core::{Error, ErrorCode, Location, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::path::Path;

pub const EXPORT_AGAIN: &str = "correct the file, or export it again";

/// The parts of the JSON that a renderer reads.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    asset: Option<json::Asset>,
    pub accessors: Vec<json::Accessor>,
    /// They stay plain JSON here, so that a damaged one fails only when it is played.
    pub animations: Vec<serde_json::Value>,
    buffers: Vec<json::Buffer>,
    pub buffer_views: Vec<json::buffer::View>,
    pub cameras: Vec<json::Camera>,
    pub extensions: json::extensions::root::Root,
    pub extensions_required: Vec<String>,
    pub extensions_used: Vec<String>,
    pub images: Vec<json::Image>,
    pub materials: Vec<json::Material>,
    pub meshes: Vec<json::Mesh>,
    pub nodes: Vec<json::Node>,
    pub samplers: Vec<json::texture::Sampler>,
    pub scene: Option<Index<SceneRoots>>,
    pub scenes: Vec<SceneRoots>,
    pub skins: Vec<json::Skin>,
    pub textures: Vec<json::Texture>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SceneRoots {
    pub nodes: Vec<Index<json::Node>>,
}

pub struct Document<'a> {
    pub root: Root,
    pub folder: Folder<'a>,
    path: &'a Path,
    text: JsonText,
    /// Whether the JSON is part of a GLB file, and so has no lines.
    is_binary: bool,
    binary_chunk: Option<Cow<'a, [u8]>>,
    buffers: Vec<OnceCell<Vec<u8>>>,
    /// For each view that is compressed.
    decoded_views: Vec<OnceCell<Vec<u8>>>,
    /// The bytes that attempts have cost, from the first on. See [`Self::attempt`].
    attempted_bytes: Cell<Option<u64>>,
}

impl<'a> Document<'a> {
    pub fn parse(folder: Folder<'a>, path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let is_binary = bytes.starts_with(b"glTF");
        let (json_bytes, binary_chunk) = if is_binary { split_glb(bytes)? } else { (Cow::from(bytes), None) };
        let text = JsonText::from(with_plain_integers(&encoding_rs::UTF_8.decode(&json_bytes).0));
        let root: Root = serde_json::from_str(&text).map_err(|error| {
            let line = (!is_binary).then_some(error.line().max(1) as u32);
            let help = if error.is_eof() {
                "the file is cut short; copy or export it again"
            } else if error.is_syntax() {
                "correct it; JSON has no comments, no NaN or Infinity, and no comma after the last entry"
            } else {
                EXPORT_AGAIN
            };
            Error::malformed(format!("cannot read the glTF JSON: {error}"), help).at(Location::new(
                path.display(),
                line,
                None,
            ))
        })?;
        let [buffers, decoded_views] =
            [root.buffers.len(), root.buffer_views.len()].map(|it| vec![OnceCell::new(); it]);
        let attempted_bytes = Cell::new(None);
        let document =
            Self { root, folder, path, text, is_binary, binary_chunk, buffers, decoded_views, attempted_bytes };
        let is_known = |asset: &json::Asset| {
            asset.version.starts_with("2.") && asset.min_version.as_ref().is_none_or(|least| least == "2.0")
        };
        if !document.root.asset.as_ref().is_some_and(is_known) {
            let error = Error::new(ErrorCode::Unsupported, "the file is not glTF 2.0", "export it as glTF 2.0");
            return Err(document.at("asset").blame(error));
        }
        Ok(document)
    }

    /// Reads the JSON again, for what the `gltf` crate's types leave out or round.
    pub fn reread<T: DeserializeOwned>(&self) -> Result<T> {
        let unreadable = |error| Error::malformed(format!("cannot read the glTF JSON: {error}"), EXPORT_AGAIN);
        serde_json::from_str(&self.text).map_err(unreadable)
    }

    /// Reads something that only other poses need, and whose error is kept for them.
    ///
    /// Any number of channels and morph targets may share one accessor, and an error finds its line by scanning the
    /// text. So from the first attempt on, both count against what the file may unpack to.
    pub fn attempt<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        self.attempted_bytes.set(self.attempted_bytes.get().or(Some(0)));
        self.spend(0)?;
        read().inspect_err(|_| _ = self.spend(self.text.len()))
    }

    /// Counts bytes against the budget of attempts, once those have begun.
    pub fn spend(&self, bytes: usize) -> Result<()> {
        let Some(spent) = self.attempted_bytes.get().map(|it| it.saturating_add(bytes as u64)) else { return Ok(()) };
        self.attempted_bytes.set(Some(spent));
        if spent <= self.limits().most_unpacked(0) {
            return Ok(());
        }
        let buffers = self.buffers.iter().filter_map(OnceCell::get).map(Vec::len).sum::<usize>();
        self.limits()
            .check_unpacked(spent, self.text.len() + self.binary_chunk.as_ref().map_or(0, |it| it.len()) + buffers)
    }

    /// The place that a path such as `meshes/0/primitives/1` leads to.
    pub fn at(&self, pointer: impl Into<String>) -> Place<'_> {
        Place { document: self, pointer: pointer.into() }
    }

    pub fn limits(&self) -> crate::Limits {
        self.folder.limits()
    }

    /// Whether a view lies in a GLB file's own chunk, so that no other file is read for it.
    pub fn is_in_glb(&self, index: Index<json::buffer::View>) -> bool {
        let view = self.root.buffer_views.get(index.value()).filter(|view| view.extensions.is_none());
        view.and_then(|view| self.root.buffers.get(view.buffer.value())).is_some_and(|buffer| buffer.uri.is_none())
    }

    /// The bytes of a buffer view, and their stride if it has one.
    pub fn view(&self, index: Index<json::buffer::View>, user: &Place) -> Result<(&[u8], Option<usize>)> {
        let view = user.follow(&self.root.buffer_views, index, "buffer view")?;
        let place = self.at(format!("bufferViews/{index}"));
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        let Some(compressed) = Compressed::of(view, &place)? else {
            let start = view.byte_offset.map_or(0, |offset| offset.0);
            return Ok((self.range(view.buffer, [start, view.byte_length.0], &place)?, stride));
        };
        let cell = &self.decoded_views[index.value()];
        if cell.get().is_none() {
            let bytes = self.range(compressed.buffer, [compressed.byte_offset, compressed.byte_length], &place)?;
            _ = cell.set(compressed.decode(bytes, &self.limits(), &place)?);
        }
        Ok((cell.get_or_init(Vec::new), stride))
    }

    fn range(&self, buffer: Index<json::Buffer>, [start, length]: [u64; 2], place: &Place) -> Result<&[u8]> {
        let (buffer, end) = (self.buffer(buffer, place)?, start.saturating_add(length));
        if end > buffer.len() as u64 {
            let message = format!("it ends at byte {end} of a buffer that has {}", buffer.len());
            return Err(place.error(message, "the buffer may be cut short; copy or export it again"));
        }
        Ok(&buffer[start as usize..end as usize])
    }

    fn buffer(&self, index: Index<json::Buffer>, user: &Place) -> Result<&[u8]> {
        let place = self.at(format!("buffers/{index}"));
        let Some(uri) = &user.follow(&self.root.buffers, index, "buffer")?.uri else {
            return self.binary_chunk.as_deref().ok_or_else(|| place.error("it has no URI", EXPORT_AGAIN));
        };
        let cell = &self.buffers[index.value()];
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let bytes = read_uri(self.folder, uri).map_err(|error| place.blame(error))?;
        Ok(cell.get_or_init(|| bytes))
    }
}

/// The bytes of a file or a data URI.
pub fn read_uri(folder: Folder, uri: &str) -> Result<Vec<u8>> {
    match data_url::DataUrl::process(uri) {
        Ok(url) => Ok(url.decode_to_vec().map_err(|_| Error::malformed("the data URI is not base64", EXPORT_AGAIN))?.0),
        Err(_) => folder.read(Vec::from_iter(percent_encoding::percent_decode_str(uri))),
    }
}

type Chunks<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

fn split_glb(bytes: &[u8]) -> Result<Chunks<'_>> {
    let cut = |reason: String| {
        Error::malformed(format!("cannot read the GLB file: {reason}"), "it may be cut short; copy or export it again")
    };
    // The library subtracts the header's size from this length without checking it.
    let declared = bytes.as_chunks().0.get(2).map_or(0, |&word| u32::from_le_bytes(word));
    if declared < 12 {
        return Err(cut("its header is incomplete".into()));
    }
    let glb = gltf::Glb::from_slice(bytes).map_err(|error| cut(error.to_string()))?;
    Ok((glb.json, glb.bin))
}

/// One value in the JSON.
#[derive(Clone)]
pub struct Place<'a> {
    document: &'a Document<'a>,
    pointer: String,
}

impl Place<'_> {
    pub fn blame(&self, error: Error) -> Error {
        if error.location().is_some() { error } else { error.about(&self.pointer).at(self.locate()) }
    }

    pub fn error(&self, message: impl Into<String>, help: &str) -> Error {
        self.blame(Error::malformed(message, help))
    }

    /// The item that an index at this place refers to.
    pub fn follow<'l, T>(&self, list: &'l [T], index: Index<T>, noun: &str) -> Result<&'l T> {
        list.get(index.value()).ok_or_else(|| {
            self.error(
                format!("it refers to {noun} {index}, but the file has {}", list.len()),
                "indices count from zero",
            )
        })
    }

    /// One of the extensions at this place that the `gltf` crate leaves as plain JSON.
    pub fn extension<T: DeserializeOwned>(&self, all: Option<&Extensions>, name: &str) -> Result<Option<T>> {
        let parsed = all.and_then(|all| all.get(name)).map(T::deserialize).transpose();
        parsed.map_err(|error| self.error(format!("cannot read {name}: {error}"), EXPORT_AGAIN))
    }
}

pub type Extensions = serde_json::Map<String, serde_json::Value>;

impl Locate for Place<'_> {
    fn subject(&self) -> Option<&str> {
        self.document.is_binary.then_some(&self.pointer)
    }

    fn locate(&self) -> Location {
        let Document { path, text, is_binary, .. } = self.document;
        if *is_binary { Location::file(path) } else { text.locate(path, &self.pointer) }
    }
}
