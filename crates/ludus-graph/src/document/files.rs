//! Reads the source files of a graph. Each file is read once, so that a build sees one snapshot, and no file may lie
//! outside the root folder.

use crate::document::place::Place;
use base64::prelude::{BASE64_STANDARD, Engine};
use ludus_core::{ErrorCode, Result};
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const GRAPH_ENDING: &str = ".lurender.json";
pub const MANIFEST_ENDING: &str = ".lushader.json";
pub const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_FILES: usize = 2048;
const MAX_TOTAL_BYTES: usize = 48 << 20;
/// A file of bytes is held as text, under its own name and this.
pub(crate) const BINARY_ENDING: &str = ".base64";
const MAX_BINARY_BYTES: usize = 16 << 20;

pub type Texts = BTreeMap<String, Arc<str>>;

#[derive(Clone, Debug)]
enum Origin {
    Folder(PathBuf),
    Memory(Texts),
    /// An editor's texts, over the folder that has the files which it does not edit.
    Draft(Texts, PathBuf),
}

#[derive(Clone, Debug)]
pub struct Files {
    origin: Origin,
    /// What each path that was asked for held, or `None` if it could not be read.
    asked: BTreeMap<String, Option<Arc<str>>>,
}

/// The plain form of a path that stays inside the root.
pub fn inside(path: &str) -> Option<String> {
    let steps = Vec::from_iter(path.split(['/', '\\']).filter(|step| *step != "."));
    let is_inside =
        !steps.is_empty() && steps.iter().all(|step| !step.is_empty() && *step != ".." && !step.contains([':', '\0']));
    is_inside.then(|| steps.join("/"))
}

/// Whether a file is one that an editor holds.
pub fn is_source(path: &str) -> bool {
    [GRAPH_ENDING, MANIFEST_ENDING, ".wgsl"].iter().any(|ending| path.ends_with(ending))
}

/// The name and the text of a file that stands alone.
pub(crate) fn read_one(path: &Path) -> Result<(String, Arc<str>)> {
    let (mut files, name) = Files::around(path, None)?;
    files.read(&name, &Place::named(&name))
}

/// `root` is canonical.
pub(crate) fn find_within(root: &Path, path: &str) -> io::Result<PathBuf> {
    let real = root.join(path).canonicalize()?;
    if !real.starts_with(root) {
        Err(io::Error::other("a link leads out of the package"))
    } else if !real.is_file() {
        Err(io::Error::other("it is not a file"))
    } else {
        Ok(real)
    }
}

impl Origin {
    /// A file that is too large is cut off just past the limit.
    fn read(&self, path: &str) -> io::Result<Arc<str>> {
        let root = match self {
            Self::Draft(_, root) if !is_source(path) => root,
            Self::Memory(texts) | Self::Draft(texts, _) => {
                return texts.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into());
            }
            Self::Folder(root) => root,
        };
        let binary = path.strip_suffix(BINARY_ENDING);
        let real = find_within(root, binary.unwrap_or(path))?;
        let mut bytes = Vec::new();
        std::fs::File::open(real)?
            .take(if binary.is_some() { MAX_BINARY_BYTES } else { MAX_FILE_BYTES } as u64 + 4)
            .read_to_end(&mut bytes)?;
        Ok(if binary.is_some() {
            BASE64_STANDARD.encode(bytes).into()
        } else {
            encoding_rs::UTF_8.decode(&bytes).0.into()
        })
    }
}

impl Files {
    pub fn in_memory(texts: Texts) -> Self {
        Self { origin: Origin::Memory(texts), asked: BTreeMap::new() }
    }

    /// `root` is canonical.
    pub fn of_draft(texts: Texts, root: PathBuf) -> Self {
        Self { origin: Origin::Draft(texts, root), asked: BTreeMap::new() }
    }

    /// The same files, but for these texts.
    pub(crate) fn overlaid(&self, texts: &Texts) -> Self {
        let asked = texts.iter().map(|(path, text)| (path.clone(), Some(text.clone())));
        Self { origin: self.origin.clone(), asked: asked.collect() }
    }

    /// The package around a file, and that file's path within it. The root is the file's own folder, unless given.
    pub fn around(file: &Path, root: Option<&Path>) -> Result<(Self, String)> {
        let refuse = |path: &Path, reason: &dyn std::fmt::Display| {
            Place::named(path.display()).fault(
                ErrorCode::RenderGraphSource,
                format_args!("cannot read it: {reason}"),
                "check the path, and --root",
            )
        };
        let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let real = |path: &Path| path.canonicalize().map_err(|error| ludus_core::Error::from(refuse(file, &error)));
        let (folder, root) = (real(folder)?, real(root.unwrap_or(folder))?);
        let within = folder.strip_prefix(&root).map_err(|_| refuse(file, &"it lies outside the package's root"))?;
        let name = inside(&within.join(file.file_name().unwrap_or_default()).to_string_lossy());
        Ok((
            Self { origin: Origin::Folder(root), asked: BTreeMap::new() },
            name.ok_or_else(|| refuse(file, &"it names no file"))?,
        ))
    }

    /// Returns the path's plain form too. `user` is where it is named.
    pub(crate) fn read(&mut self, path: &str, user: &Place) -> Result<(String, Arc<str>)> {
        let refuse = |reason: &dyn std::fmt::Display| {
            let repair = match inside(path) {
                Some(_) => {
                    "check its spelling; an #import starts from its own file's folder, and any other path from the package's root"
                }
                None => "name a file inside the package, with no .. and no absolute path",
            };
            let path = path.trim_end_matches(BINARY_ENDING);
            user.fault(ErrorCode::RenderGraphSource, format_args!("cannot read \"{path}\": {reason}"), repair)
        };
        let path = inside(path).ok_or_else(|| refuse(&"it leads out of the package"))?;
        if let Some(Some(text)) = self.asked.get(&path) {
            return Ok((path, text.clone()));
        }
        let text = self.origin.read(&path);
        self.asked.insert(path.clone(), text.as_ref().ok().cloned());
        let text = text.map_err(|error| refuse(&error))?;
        let (size, limit) = if path.ends_with(BINARY_ENDING) {
            (text.len() / 4 * 3, MAX_BINARY_BYTES + 2)
        } else {
            (text.len(), MAX_FILE_BYTES)
        };
        Place::named(&path).limit("bytes in the file", size, limit)?;
        user.limit("files in the package", self.asked.len(), MAX_FILES)?;
        user.limit(
            "bytes in the package",
            self.asked.values().flatten().map(|text| text.len()).sum(),
            MAX_TOTAL_BYTES,
        )?;
        Ok((path, text))
    }

    pub(crate) fn read_bytes(&mut self, path: &str, user: &Place) -> Result<Vec<u8>> {
        let (_, text) = self.read(&format!("{path}{BINARY_ENDING}"), user)?;
        Ok(BASE64_STANDARD
            .decode(text.as_bytes())
            .map_err(|error| user.fault(ErrorCode::RenderGraphIntegrity, error, "build the package again"))?)
    }

    /// Whether there is such a file. A watcher notices if that changes.
    pub(crate) fn has(&mut self, path: &str) -> bool {
        self.asked.entry(path.into()).or_insert_with(|| self.origin.read(path).ok()).is_some()
    }

    /// The root, unless all is in memory.
    pub(crate) fn folder(&self) -> Option<PathBuf> {
        if let Origin::Folder(root) | Origin::Draft(_, root) = &self.origin { Some(root.clone()) } else { None }
    }

    /// Every file that was read.
    pub fn captured(&self) -> Texts {
        self.asked.iter().filter_map(|(path, text)| Some((path.clone(), text.clone()?))).collect()
    }

    /// Where on the disk each file that was asked for lies.
    pub fn paths(&self) -> Vec<PathBuf> {
        let Origin::Folder(root) = &self.origin else { return Vec::new() };
        self.asked.keys().map(|path| root.join(path.trim_end_matches(BINARY_ENDING))).collect()
    }

    /// The same paths, as they are now.
    pub fn reread(&self) -> Self {
        let asked = self.asked.keys().map(|path| (path.clone(), self.origin.read(path).ok())).collect();
        Self { origin: self.origin.clone(), asked }
    }

    /// The first path at which the two differ.
    pub fn difference(&self, later: &Self) -> Option<&str> {
        self.asked.iter().find(|(path, text)| later.asked.get(*path) != Some(text)).map(|(path, _)| path.as_str())
    }

    pub fn check_unchanged(&self) -> Result<()> {
        let fault = |path| {
            Place::named(path).fault(
                ErrorCode::RenderGraphSourceChanged,
                "the file changed while it was being read",
                "try again",
            )
        };
        self.difference(&self.reread()).map_or(Ok(()), |path| Err(fault(path).into()))
    }
}
