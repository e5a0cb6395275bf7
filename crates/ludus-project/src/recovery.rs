//! Unsaved work, kept outside the project so that it outlasts a crash.

use crate::Project;
use ludus_core::{Error, Location, Result};
use ludus_io::formats::world::document::World;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recovery {
    version: u32,
    /// What to open before the work is put back.
    pub opened: PathBuf,
    /// The name of the graph's folder and of its root file, if the project has a folder.
    pub graph: Option<(PathBuf, String)>,
    world: Option<Arc<World>>,
    /// `None` for a file that was removed.
    sources: BTreeMap<String, Option<Arc<str>>>,
}

/// The file in `folder` that keeps the work on what was opened.
pub fn path(folder: &Path, opened: &Path) -> PathBuf {
    folder.join(format!("{}.json", &ludus_graph::document::json::digest(opened.as_os_str().as_encoded_bytes())[..16]))
}

impl Recovery {
    /// `None` if nothing is unsaved.
    pub fn of(project: &Project, opened: &Path) -> Option<Self> {
        let (draft, saved) = (project.draft(), project.saved());
        let source = |name: String| (name.clone(), draft.graphs.texts().get(&name).cloned());
        project.is_dirty().then(|| Self {
            version: VERSION,
            opened: opened.into(),
            graph: project.home().map(|home| (home.package.clone(), home.graph.clone())),
            world: (!draft.has_world_of(saved)).then(|| draft.world.clone()),
            sources: draft.graphs.differences(&saved.graphs).into_iter().map(source).collect(),
        })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let help = "give the project a path that is Unicode";
        let bytes = serde_json::to_vec(self)
            .map_err(|error| Error::malformed(format!("cannot keep unsaved work: {error}"), help))?;
        ludus_graph::write_file(path, &bytes)
    }

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Option<Result<Self>> {
        let recovery = serde_json::from_slice::<Self>(&std::fs::read(path).ok()?).map_err(|error| error.to_string());
        let known = recovery
            .and_then(|it| if it.version == VERSION { Ok(it) } else { Err(format!("it has version {}", it.version)) });
        let help = "update Ludus, or take the text out of the file and delete it";
        Some(known.map_err(|reason| {
            Error::malformed(format!("cannot recover unsaved work: {reason}"), help).at(Location::file(path))
        }))
    }

    /// The names of the documents that it holds.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.world.iter().map(|_| "the World").chain(self.sources.keys().map(String::as_str))
    }

    /// As one step, which can be undone. It saves nothing.
    pub fn restore(&self, project: &mut Project) -> Result<()> {
        project.edit("Recover", false, |draft| {
            draft.world = self.world.clone().unwrap_or(draft.world.clone());
            self.sources.iter().try_for_each(|(name, text)| match text {
                Some(text) => draft.graphs.set_text(name, text),
                None => {
                    draft.graphs.remove(name);
                    Ok(())
                }
            })
        })
    }
}
