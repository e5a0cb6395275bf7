//! A graph file that has been read, and one configuration within it.

use crate::document::place::Place;
use crate::document::{Asset, Configuration};
use std::sync::Arc;

#[derive(Debug)]
pub struct File {
    pub asset: Asset,
    pub text: Arc<str>,
    /// The levels of imports, this one included.
    pub(super) height: usize,
}

/// One configuration of one file.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub name: &'a str,
    pub file: &'a File,
    pub index: usize,
    pub configuration: &'a Configuration,
}

impl Scope<'_> {
    pub(crate) fn place(&self) -> Place {
        Place::file(self.name, &self.file.text).configuration(self.index, &self.configuration.id)
    }

    pub(crate) fn node_place(&self, node: usize) -> Place {
        self.place().node(node, &self.configuration.nodes[node].id)
    }
}
