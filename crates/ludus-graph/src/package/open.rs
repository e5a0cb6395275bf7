//! Opening a graph from whatever path a user names, and waiting for its files to change.

use crate::document::files::{Files, MANIFEST_ENDING};
use crate::document::place::Place;
use crate::package::{Choices, Package, generation, runtime_file, scaffold};
use ludus_core::ErrorCode::RenderGraphSource;
use ludus_core::Result;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(15);

/// What an attempt to open a graph read, whether or not it succeeded.
#[derive(Debug)]
pub enum Snapshot {
    Sources(Files),
    /// One file that stands for the whole, and its bytes if it could be read.
    Whole(PathBuf, Option<Vec<u8>>),
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(runtime_file::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// A folder stands for the file `main` in it, with this ending.
pub fn in_folder(path: &Path, ending: &str) -> PathBuf {
    if path.is_dir() { path.join(format!("main{ending}")) } else { path.into() }
}

/// `path` is a graph, a manifest, their folder, a build or a `.lurgrt`.
pub fn open(path: &Path, root: Option<&Path>, choices: &Choices) -> (Result<Package>, Snapshot) {
    let whole = |path: PathBuf| Snapshot::Whole(path.clone(), read(&path).ok());
    let placed = |package: Package| package.beside(root.or(path.parent()));
    if generation::is_build(path) && !in_folder(path, MANIFEST_ENDING).exists() {
        let snapshot = whole(path.join(generation::POINTER));
        return (generation::Generation::open(path).and_then(|it| it.package(choices)).map(placed), snapshot);
    }
    if runtime_file::is_named(path) {
        let (bytes, name) = (read(path), path.display().to_string());
        let package = match &bytes {
            Ok(bytes) => runtime_file::decode(bytes, &name, choices).map(placed),
            Err(error) => Err(Place::named(name)
                .fault(RenderGraphSource, format_args!("cannot read it: {error}"), "check the path")
                .into()),
        };
        return (package, Snapshot::Whole(path.into(), bytes.ok()));
    }
    let path = in_folder(path, MANIFEST_ENDING);
    match Files::around(&path, root) {
        Ok((mut files, name)) => (Package::load(&mut files, &name, choices), Snapshot::Sources(files)),
        Err(error) => (Err(error), whole(path)),
    }
}

impl Package {
    pub fn template(name: &str, choices: &Choices) -> Result<Self> {
        Self::load(&mut Files::in_memory(scaffold::template(name)?), &format!("main{MANIFEST_ENDING}"), choices)
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Sources(files), Self::Sources(later)) => files.difference(later).is_none(),
            (Self::Whole(_, bytes), Self::Whole(_, later)) => bytes == later,
            _ => false,
        }
    }
}

impl Snapshot {
    fn reread(&self) -> Self {
        match self {
            Self::Sources(files) => Self::Sources(files.reread()),
            Self::Whole(path, _) => Self::Whole(path.clone(), read(path).ok()),
        }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        match self {
            Self::Sources(files) => files.paths(),
            Self::Whole(path, _) => vec![path.clone()],
        }
    }

    pub fn check_unchanged(&self) -> Result<()> {
        if let Self::Sources(files) = self { files.check_unchanged() } else { Ok(()) }
    }

    /// Blocks until the files differ and have stopped changing, since an editor may save in several steps. Returns
    /// false if `is_stopped` says so first. Contents are compared, so no clock and no file system can hide an edit.
    pub fn wait_for_change(&self, is_stopped: impl Fn() -> bool) -> bool {
        ludus_core::watch::wait_for_change(self, POLL_INTERVAL, || self.reread(), is_stopped).is_some()
    }
}
