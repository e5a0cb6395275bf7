use crate::{Graph, GraphOptions, Result};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

/// Opens a graph again whenever its files change, on a thread of its own. Dropping it ends that thread.
#[derive(Debug)]
pub struct GraphWatcher(Arc<Mutex<Option<Result<Graph>>>>);

impl GraphWatcher {
    /// Takes what [`Graph::open`] takes. The first result is the graph as it is now.
    pub fn new(path: impl Into<PathBuf>, options: GraphOptions) -> Self {
        let (path, latest) = (path.into(), Arc::new(Mutex::new(None)));
        let watcher = Self(latest.clone());
        std::thread::spawn(move || {
            loop {
                let (package, snapshot) =
                    ludus_graph::package::open::open(&path, options.root.as_deref(), &options.choices());
                let graph = Graph::checked(package);
                *latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(graph);
                if !snapshot.wait_for_change(|| Arc::strong_count(&latest) == 1) {
                    return;
                }
            }
        });
        watcher
    }

    /// The newest graph or error since the last call, if there is one. Never waits for a file or a compiler.
    pub fn poll(&self) -> Option<Result<Graph>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
