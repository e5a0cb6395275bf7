//! Edits of a project, with no window.

mod graphs;
mod properties;
mod saving;
mod source;
mod templates;
mod worlds;

use ludus_core::Result;
use ludus_graph::document::Edge;
use ludus_graph::package::Package;
use ludus_project::graph::{Graphs, Site};
use ludus_project::world::World;
use ludus_project::{Home, Project};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

fn root(graphs: &Graphs) -> Site {
    graphs.default_site(graphs.root())
}

fn wire(from: &str, to: &str) -> Edge {
    Edge { from: from.into(), to: to.into() }
}

fn ids(names: &str) -> BTreeSet<String> {
    names.split_whitespace().map(String::from).collect()
}

/// With every shader compiled.
fn build(graphs: &Graphs) -> Result<Package> {
    let package = Package::load(&mut graphs.files(None), graphs.root(), &Default::default())?;
    package.check().map(|()| package)
}

fn world_of(path: &str) -> World {
    let import = ludus_io::import(&ludus_io::FileSystem, Path::new(path)).unwrap();
    ludus_io::formats::world::bring_in(Default::default(), Path::new(""), (path, &Default::default()), &import).0
}

fn edit_world<T>(project: &mut Project, change: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
    project.edit("Edit", false, |draft| change(Arc::make_mut(&mut draft.world)))
}

fn open(folder: &Path) -> Project {
    Project::open(Home::of(folder).unwrap()).unwrap()
}

/// A folder that holds the Cornell box and the default graph.
fn saved_project() -> (tempfile::TempDir, Project) {
    let (folder, mut project) = (tempfile::tempdir().unwrap(), Project::untitled());
    project.start_from(world_of("builtin:cornell-box"));
    project.save_as(folder.path()).unwrap();
    project.save_with_graph().unwrap();
    let project = open(folder.path());
    (folder, project)
}

fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file());
    files.map(|it| (it.path().to_owned(), std::fs::read(it.path()).unwrap())).collect()
}
