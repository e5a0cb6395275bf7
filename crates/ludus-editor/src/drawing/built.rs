//! A graph to build, and the package that was built from it.

use ludus_core::Result;
use ludus_graph::package::{Choices, Package};
use ludus_project::graph::Graphs;
use std::path::PathBuf;
use std::sync::Arc;

/// What to build: a graph's sources, and one configuration of its root.
#[derive(Clone, Debug)]
pub struct Order {
    pub graphs: Graphs,
    pub configuration: String,
    pub package: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Built {
    pub order: Order,
    pub package: Arc<Package>,
}

impl Order {
    /// Whether the two orders would give the same package.
    pub fn matches(&self, other: &Self) -> bool {
        self.configuration == other.configuration && self.graphs.builds_as(&other.graphs)
    }

    pub fn load(&self) -> Result<Package> {
        let choices = Choices {
            configuration: Some(self.configuration.clone()).filter(|it| !it.is_empty()),
            ..Choices::default()
        };
        Package::load(&mut self.graphs.files(self.package.as_deref()), self.graphs.root(), &choices)
    }
}
