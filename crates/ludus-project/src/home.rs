//! Where a project's files are: finding them from any path that a user names, and relating a World's paths to them.

use ludus_core::watch::{Stamps, stamps};
use ludus_core::{Error, ErrorCode, Location, Result};
use ludus_graph::package::files::is_source;
use ludus_graph::package::siblings;
use ludus_io::formats::world;
use ludus_io::formats::world::document::World;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const MAIN_GRAPH: &str = "main.lurender.json";
const WORLD_ENDING: &str = ".world.json";

/// Where a project's documents are, or will be. The paths are absolute.
#[derive(Clone, Debug, PartialEq)]
pub struct Home {
    pub folder: PathBuf,
    pub world: PathBuf,
    /// The root of the graph's sources.
    pub package: PathBuf,
    /// The name of the root graph's file.
    pub graph: String,
}

pub(crate) fn unreadable(path: &Path, reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Io, format!("cannot read it: {reason}"), "check its path and its permissions")
        .at(Location::file(path))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    BTreeSet::from_iter(std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())).into_iter()
}

fn ends_with(path: &Path, ending: &str) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(ending)
}

/// Every path that a World holds.
fn paths_of(world: &mut World) -> impl Iterator<Item = &mut String> {
    let of_materials = world.materials.iter_mut().flat_map(|it| {
        let images = it
            .values
            .values_mut()
            .filter_map(|value| if let serde_json::Value::String(path) = value { Some(path) } else { None });
        images
            .filter(|path| *path != ludus_io::definitions::IMPORTED_COLOR)
            .chain(&mut it.color_image)
            .chain(&mut it.definition)
    });
    let of_assets = world.assets.iter_mut().map(|asset| &mut asset.path);
    of_assets.chain(of_materials).chain(&mut world.environment.image).filter(|path| !path.starts_with("builtin:"))
}

impl Home {
    /// Whether [`Self::of`] takes a path. Any other is a scene.
    pub fn is_named_by(path: &Path) -> bool {
        path.is_dir() || ends_with(path, ".json")
    }

    /// From a project's folder, a World, a graph or a manifest.
    pub fn of(path: &Path) -> Result<Self> {
        let path = path.canonicalize().map_err(|error| unreadable(path, error))?;
        if path.is_dir() {
            return Ok(Self::in_folder(&path));
        }
        let folder = path.parent().unwrap_or(&path);
        let Ok([graph, _]) = siblings(&path.file_name().unwrap_or_default().to_string_lossy()) else {
            return Ok(Self { world: path.clone(), ..Self::in_folder(folder) });
        };
        let project = folder.parent().filter(|it| it.ends_with("graphs")).and_then(Path::parent).unwrap_or(folder);
        // A library is edited under the graph that runs it.
        let has_manifest = siblings(&graph).is_ok_and(|[_, manifest]| folder.join(manifest).is_file());
        let graph = if !has_manifest && folder.join(MAIN_GRAPH).is_file() { MAIN_GRAPH.into() } else { graph };
        Ok(Self { package: folder.into(), graph, ..Self::in_folder(project) })
    }

    fn in_folder(folder: &Path) -> Self {
        let fresh = Self::fresh(folder);
        let worlds = [fresh.world.clone()].into_iter().chain(entries(folder));
        let world =
            worlds.into_iter().find(|it| ends_with(it, WORLD_ENDING) && it.is_file()).unwrap_or(fresh.world.clone());
        Self { world, package: fresh.packages().next().unwrap_or(fresh.package.clone()), ..fresh }
    }

    pub(crate) fn fresh(folder: &Path) -> Self {
        let (world, package) = (folder.join(format!("main{WORLD_ENDING}")), folder.join("graphs").join("Main"));
        Self { folder: folder.into(), world, package, graph: MAIN_GRAPH.into() }
    }

    /// The project's graphs, by their folders, with the one that opens first.
    pub fn packages(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let first = [Self::fresh(&self.folder).package, self.folder.clone()];
        let others = Vec::from_iter(entries(&self.folder.join("graphs")).filter(|it| !first.contains(it)));
        first.into_iter().chain(others).filter(|it| it.join(MAIN_GRAPH).is_file())
    }

    /// The graph's source files, by name and path. Links, hidden folders and builds are skipped.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let is_own = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_other = entry.file_type().is_dir()
                && (name == "out"
                    || name == "target"
                    || ludus_graph::package::generation::is_build(entry.path())
                    || entry.path().join(MAIN_GRAPH).is_file());
            entry.depth() == 0 || !(name.starts_with('.') || is_other)
        };
        let found =
            walkdir::WalkDir::new(&self.package).max_depth(8).sort_by_file_name().into_iter().filter_entry(is_own);
        found.flatten().filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
            let name = entry.path().strip_prefix(&self.package).ok()?.to_str()?.replace('\\', "/");
            is_source(&name).then(|| (name, entry.into_path()))
        })
    }

    /// Differs whenever a document has been written.
    pub fn stamp(&self) -> Stamps {
        stamps(self.sources().map(|(_, path)| path).chain([self.world.clone()]))
    }

    pub(crate) fn read_world(&self, text: &str) -> Result<World> {
        let mut world = world::parse(&self.world, text)?;
        for path in paths_of(&mut world) {
            // The folder's own path has no links, so each step up from it is its parent.
            let written = path.replace('\\', "/");
            let within = written.trim_start_matches("../");
            let base =
                self.folder.ancestors().take(1 + (written.len() - within.len()) / 3).last().unwrap_or(&self.folder);
            *path = base.join(within).to_string_lossy().into();
        }
        Ok(world)
    }

    pub(crate) fn print_world(&self, world: &World) -> String {
        let mut world = world.clone();
        for path in paths_of(&mut world) {
            let within =
                Path::new(path).strip_prefix(&self.folder).ok().map(|it| it.to_string_lossy().replace('\\', "/"));
            *path = within.or_else(|| world::relative_path(Path::new(path), &self.world).ok()).unwrap_or(path.clone());
        }
        world::print(&world)
    }
}
