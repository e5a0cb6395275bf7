//! Reading and saving a project, and following the changes that other programs make to its files.

use crate::graph::Graphs;
use crate::home::{Home, unreadable};
use crate::{Project, refuse};
use ludus_core::{Error, ErrorCode, Location, Result, whole_file};
use ludus_graph::package::GRAPH_ENDING;
use ludus_graph::package::files::Texts;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// With plain line ends, or `None` if there is no such file.
fn read(path: &Path) -> Result<Option<Arc<str>>> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").into())),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(unreadable(path, error)),
    }
}

/// Keeps the byte order mark and the line ends of the file that it replaces.
fn write(path: &Path, text: &str) -> Result<()> {
    let old = std::fs::read_to_string(path).unwrap_or_default();
    let mark = if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    whole_file::write(
        path,
        format!("{mark}{}", text.replace('\n', if old.contains("\r\n") { "\r\n" } else { "\n" })).as_bytes(),
    )
}

impl Project {
    /// Writes nothing. A World that cannot be read is left in [`Self::world_fault`].
    pub fn open(home: Home) -> Result<Self> {
        let mut project = Self { home: Some(home), ..Self::untitled() };
        project.refresh()?;
        Ok(Self { history: Default::default(), ..project })
    }

    /// Takes in what others have saved, as one step. A file that has unsaved edits keeps them, and becomes a conflict.
    /// Returns whether anything on disk had changed.
    pub fn refresh(&mut self) -> Result<bool> {
        let Some(home) = self.home.clone() else { return Ok(false) };
        let (before, world_text) = (self.draft.clone(), read(&home.world)?);
        let has_changed = self.refresh_graphs(&home)? | (world_text != self.world_text);
        if world_text != self.world_text {
            let theirs = world_text.as_ref().map(|text| home.read_world(text)).transpose();
            let is_edited = !self.draft.has_world_of(&self.saved);
            (self.world_text, self.world_fault) = (world_text, theirs.as_ref().err().cloned());
            self.saved.world = theirs.ok().flatten().map_or(self.saved.world.clone(), Arc::new);
            if !is_edited {
                self.draft.world = self.saved.world.clone();
            } else if self.world_text.is_some() {
                self.conflicts.insert(home.world.clone());
            }
        }
        if !self.draft.has_world_of(&before) || self.draft.graphs != before.graphs {
            self.history.record("Reload", before, false);
        }
        let unsaved = BTreeSet::from_iter(self.unsaved(&home));
        self.conflicts.retain(|path| unsaved.contains(path));
        Ok(has_changed)
    }

    fn refresh_graphs(&mut self, home: &Home) -> Result<bool> {
        if !self.has_graph_on_disk && !home.package.join(&home.graph).is_file() {
            return Ok(false);
        }
        let mut theirs = Texts::new();
        for (name, path) in home.sources() {
            theirs.extend(read(&path)?.map(|text| (name, text)));
        }
        let theirs = self.saved.graphs.with_texts(&home.graph, theirs);
        let (changed, mut texts) = (self.saved.graphs.differences(&theirs), self.draft.graphs.texts().clone());
        for name in &changed {
            if texts.get(name) != self.saved.graphs.texts().get(name) {
                self.conflicts.insert(home.package.join(name));
            } else if let Some(text) = theirs.texts().get(name) {
                texts.insert(name.clone(), text.clone());
            } else {
                texts.remove(name);
            }
        }
        self.draft.graphs = self.draft.graphs.with_texts(&home.graph, texts);
        (self.saved.graphs, self.has_graph_on_disk) = (theirs, true);
        Ok(!changed.is_empty())
    }

    fn unsaved(&self, home: &Home) -> Vec<PathBuf> {
        let sources = self.draft.graphs.differences(&self.saved.graphs).into_iter().map(|name| home.package.join(name));
        sources.chain((!self.draft.has_world_of(&self.saved)).then(|| home.world.clone())).collect()
    }

    /// Ends every conflict: the next save writes over the others' changes.
    pub fn keep_mine(&mut self) {
        self.conflicts.clear();
        self.world_fault = None;
    }

    /// Ends every conflict by dropping the edits of those files, as a step that can be undone.
    pub fn take_theirs(&mut self) {
        let Some(home) = &self.home else { return };
        let (before, conflicts) = (self.draft.clone(), std::mem::take(&mut self.conflicts));
        let pick = |graphs: &Graphs, is_theirs: bool| {
            let mut texts = graphs.texts().clone();
            texts.retain(|name, _| conflicts.contains(&home.package.join(name)) == is_theirs);
            texts
        };
        let texts = pick(&self.saved.graphs, true).into_iter().chain(pick(&self.draft.graphs, false));
        self.draft.graphs = self.draft.graphs.with_texts(&home.graph, texts.collect());
        if conflicts.contains(&home.world) {
            self.draft.world = self.saved.world.clone();
        }
        self.history.record("Reload", before, false);
    }

    /// Writes the files that differ, each whole or not at all, and returns how many. If any cannot be written, or has a
    /// conflict, none is.
    pub fn save(&mut self) -> Result<usize> {
        // An import must not write the World between this look at it and the write.
        let _turn = self.home.as_ref().map(|home| whole_file::lock(&home.world));
        self.refresh()?;
        let Some(home) = self.home.clone() else {
            return refuse(ErrorCode::Io, "the project has no folder yet", "choose one with Save As");
        };
        if let Some(path) = self.conflicts.first() {
            let (message, help) = ("it has changed on disk, and here too", "choose which of the two to keep");
            return Err(Error::new(ErrorCode::RenderGraphSourceChanged, message, help).at(Location::file(path)));
        }
        let writes_graph = self.draft.graphs != self.saved.graphs;
        self.write_to(home, [!self.draft.has_world_of(&self.saved), writes_graph])
    }

    /// Makes a project of this one in a folder. No file there is replaced.
    pub fn save_as(&mut self, folder: &Path) -> Result<usize> {
        let real = std::fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
        let home = Home {
            graph: self.draft.graphs.root().into(),
            ..Home::fresh(&real.map_err(|it| whole_file::unwritable(folder, it))?)
        };
        let _turn = whole_file::lock(&home.world);
        let mut moved = Self { draft: self.draft.clone(), ..Self::untitled() };
        let count = moved.write_to(home, [true, self.draft.graphs != Graphs::default()])?;
        *self = Self { history: std::mem::take(&mut self.history), ..moved };
        Ok(count)
    }

    /// Writes the default graph into the project, edited or not.
    pub fn save_with_graph(&mut self) -> Result<usize> {
        let count = self.save()?;
        self.home.clone().map_or(Ok(count), |home| Ok(count + self.write_to(home, [false, true])?))
    }

    fn write_to(&mut self, home: Home, [writes_world, writes_graph]: [bool; 2]) -> Result<usize> {
        let graphs = &self.draft.graphs;
        let mut names = match self.has_graph_on_disk {
            true => graphs.differences(&self.saved.graphs),
            false => graphs.texts().keys().filter(|_| writes_graph).cloned().collect(),
        };
        // A file comes before those that name it, and removals come last.
        names.sort_by_key(|name| {
            (
                !graphs.texts().contains_key(name),
                *name == home.graph,
                name.ends_with(GRAPH_ENDING),
                name.ends_with(".json"),
            )
        });
        let sources = names.iter().map(|name| {
            (
                home.package.join(name),
                graphs.texts().get(name).cloned(),
                !self.saved.graphs.texts().contains_key(name) || !self.has_graph_on_disk,
            )
        });
        let world_text = writes_world.then(|| Arc::<str>::from(home.print_world(&self.draft.world)));
        let world = world_text.clone().map(|text| (home.world.clone(), Some(text), self.world_text.is_none()));
        let files = Vec::from_iter(sources.chain(world));
        if let Some((path, ..)) = files.iter().find(|(path, _, is_new)| *is_new && path.symlink_metadata().is_ok()) {
            let (message, help) =
                ("this exists already, and was left as it is", "choose another folder, or move it away");
            return Err(Error::new(ErrorCode::Io, message, help).at(Location::file(path)));
        }
        for (path, ..) in files.iter().filter(|(_, text, _)| text.is_some()) {
            std::fs::create_dir_all(path.parent().unwrap_or(path))
                .map_err(|error| whole_file::unwritable(path, error))?;
            whole_file::check(path)?;
        }
        for (path, text, _) in &files {
            match text {
                Some(text) => write(path, text)?,
                None => std::fs::remove_file(path).map_err(|error| whole_file::unwritable(path, error))?,
            }
            // This succeeds only for folders that are now empty.
            path.ancestors()
                .skip(1)
                .take_while(|it| text.is_none() && *it != home.package)
                .for_each(|it| _ = std::fs::remove_dir(it));
        }
        (self.home, self.saved, self.world_text) =
            (Some(home), self.draft.clone(), world_text.or(self.world_text.take()));
        self.has_graph_on_disk |= writes_graph;
        self.history.seal();
        Ok(files.len())
    }
}
