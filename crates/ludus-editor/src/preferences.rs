//! What the editor remembers about its user, outside every project.

use crate::layout::Layout;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::PathBuf;

const MAX_RECENT: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub layout: Layout,
    pub window: Option<[f32; 2]>,
    /// The most recent file comes first.
    pub recent_files: Vec<PathBuf>,
    pub recent_nodes: Vec<String>,
    pub pinned_nodes: BTreeSet<String>,
    pub builds_on_save: bool,
    pub shows_grid: bool,
    pub shows_times: bool,
    /// The viewport stops after this many frames of one view.
    pub viewport_samples: u32,
    pub text_size: f32,
    pub wraps_text: bool,
    pub shows_guides: bool,
    pub closes_brackets: bool,
    /// This and `outside_editor` are command lines, which are run without a shell.
    pub formatter: String,
    pub outside_editor: String,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            layout: Layout::default(),
            window: None,
            recent_files: Vec::new(),
            recent_nodes: Vec::new(),
            pinned_nodes: BTreeSet::new(),
            builds_on_save: true,
            shows_grid: true,
            shows_times: false,
            viewport_samples: 1024,
            text_size: 13.0,
            wraps_text: false,
            shows_guides: true,
            closes_brackets: true,
            formatter: String::new(),
            outside_editor: String::new(),
        }
    }
}

/// Puts an item at the head of a list of recent ones.
pub fn remember<T: PartialEq>(list: &mut Vec<T>, item: T) {
    list.retain(|it| *it != item);
    list.insert(0, item);
    list.truncate(MAX_RECENT);
}

/// The folder for preferences and for unsaved work. With none, nothing is kept.
#[derive(Clone, Debug, Default)]
pub struct Store(pub Option<PathBuf>);

impl Store {
    pub fn of_user() -> Self {
        let usual = || Some(directories::ProjectDirs::from("", "", "ludus")?.data_local_dir().join("editor"));
        Self(std::env::var_os("LUDUS_EDITOR_HOME").map(PathBuf::from).or_else(usual))
    }

    pub fn preferences_file(&self) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join("preferences.json"))
    }

    pub fn recovery_folder(&self) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join("unsaved"))
    }

    /// A file that cannot be read stands for the defaults.
    pub fn read(&self) -> Preferences {
        let bytes = self.preferences_file().and_then(|path| std::fs::read(path).ok());
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }
}
