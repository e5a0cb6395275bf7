//! What is being edited, what is saved, and the steps between the two.

use crate::graph::Graphs;
use crate::history::History;
use crate::home::Home;
use crate::refuse;
use ludus_core::{Error, Result};
use ludus_io::formats::world::document::{FORMAT, VERSION, World};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

/// Cloning it copies no text and no World. The World's paths are absolute, until they are saved.
#[derive(Clone, Debug)]
pub struct Draft {
    pub world: Arc<World>,
    pub graphs: Graphs,
}

#[derive(Debug)]
pub struct Project {
    /// `None` until a scene that was opened alone has been saved.
    pub(crate) home: Option<Home>,
    pub(crate) draft: Draft,
    /// For a document that is not on disk, what stands in for it.
    pub(crate) saved: Draft,
    pub(crate) history: History<Draft>,
    /// The World's file, as last read or written.
    pub(crate) world_text: Option<Arc<str>>,
    pub(crate) has_graph_on_disk: bool,
    /// Why the World's file cannot be used.
    pub(crate) world_fault: Option<Error>,
    /// Files that have changed both here and on disk.
    pub(crate) conflicts: BTreeSet<PathBuf>,
}

pub(crate) fn empty_world() -> World {
    World { format: FORMAT.into(), version: VERSION, ..World::default() }
}

impl Draft {
    pub fn has_world_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.world, &other.world) || self.world == other.world
    }
}

impl Project {
    /// An empty World and the default graph, in no folder.
    pub fn untitled() -> Self {
        let draft = Draft { world: empty_world().into(), graphs: Graphs::default() };
        let (home, history, world_text, has_graph_on_disk, world_fault, conflicts) = Default::default();
        Self { home, saved: draft.clone(), draft, history, world_text, has_graph_on_disk, world_fault, conflicts }
    }

    pub fn home(&self) -> Option<&Home> {
        self.home.as_ref()
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    pub fn saved(&self) -> &Draft {
        &self.saved
    }

    pub fn has_graph_on_disk(&self) -> bool {
        self.has_graph_on_disk
    }

    pub fn has_world_on_disk(&self) -> bool {
        self.world_text.is_some()
    }

    /// The file's own text, while the draft is what that holds. Errors are placed in it.
    pub fn world_text(&self) -> Option<Arc<str>> {
        self.world_text
            .clone()
            .filter(|_| self.world_fault.is_none() && Arc::ptr_eq(&self.draft.world, &self.saved.world))
    }

    pub fn world_fault(&self) -> Option<&Error> {
        self.world_fault.as_ref()
    }

    pub fn conflicts(&self) -> &BTreeSet<PathBuf> {
        &self.conflicts
    }

    pub fn is_dirty(&self) -> bool {
        !self.draft.has_world_of(&self.saved) || self.draft.graphs != self.saved.graphs
    }

    /// Gives a project that has no World one to start from. That is no edit.
    pub fn start_from(&mut self, world: World) {
        self.saved.world = world.into();
        self.draft.world = self.saved.world.clone();
        self.history = History::default();
    }

    /// Makes one step of whatever `change` does, unless it fails or changes nothing. With `joins`, it becomes part of
    /// the last step if that has this name and has not been [sealed](Self::seal).
    pub fn edit<T>(&mut self, name: &str, joins: bool, change: impl FnOnce(&mut Draft) -> Result<T>) -> Result<T> {
        let mut next = self.draft.clone();
        let outcome = change(&mut next)?;
        if next.has_world_of(&self.draft) {
            next.world = self.draft.world.clone();
            if next.graphs == self.draft.graphs {
                return Ok(outcome);
            }
        } else if let Some(fault) = &self.world_fault {
            let message = "the World's file cannot be read, and saving would write over it";
            return refuse(fault.code(), message, "correct the file first; the Error List has the place");
        } else {
            ludus_io::formats::world::check(&next.world)?;
        }
        self.history.record(name, std::mem::replace(&mut self.draft, next), joins);
        Ok(outcome)
    }

    pub fn seal(&mut self) {
        self.history.seal();
    }

    /// Takes back the joined edits since the last seal.
    pub fn cancel(&mut self) {
        if let Some(before) = self.history.cancel() {
            self.draft = before;
        }
    }

    /// The names of the steps to undo and to redo.
    pub fn steps(&self) -> [Option<&str>; 2] {
        [self.history.undo_name(), self.history.redo_name()]
    }

    /// Returns the step's name.
    pub fn undo(&mut self) -> Option<String> {
        self.history.undo(&mut self.draft)
    }

    pub fn redo(&mut self) -> Option<String> {
        self.history.redo(&mut self.draft)
    }
}
