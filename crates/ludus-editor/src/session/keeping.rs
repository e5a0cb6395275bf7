//! What goes on beside the user's work: watching the disk, and keeping preferences and unsaved edits.

use crate::preferences::{Preferences, Store};
use crate::worker::Worker;
use eframe::egui::Context;
use ludus_core::Result;
use ludus_core::watch::Watcher;
use ludus_project::recovery::{self, Recovery};
use ludus_project::{Draft, Project};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// A watcher that wakes the interface.
pub fn watcher(context: &Context) -> Watcher {
    let context = context.clone();
    Watcher::new(move || context.request_repaint())
}

pub struct Keeper {
    context: Context,
    store: Store,
    pub writer: Worker<()>,
    /// The recovery file's path. A write holds this lock, so that it cannot recreate a file that has just been removed.
    recovery: Arc<Mutex<Option<PathBuf>>>,
    /// The draft and the saved state as they were when the recovery file was last written.
    kept: Option<[Draft; 2]>,
    /// Whether the user has yet to recover or discard an earlier run's work. Until then, its file is not overwritten.
    pub is_offering: bool,
    preferences: Preferences,
    disk: Watcher,
}

impl Keeper {
    pub fn new(context: &Context, store: Store, preferences: &Preferences) -> Self {
        let (recovery, kept, is_offering) = Default::default();
        Self {
            context: context.clone(),
            store,
            writer: Worker::new(context),
            recovery,
            kept,
            is_offering,
            preferences: preferences.clone(),
            disk: watcher(context),
        }
    }

    /// Forgets any change so far.
    pub fn watch_disk(&mut self, project: &Project) {
        self.disk = watcher(&self.context);
        if let Some(home) = project.home().cloned() {
            self.disk.follow(move || home.stamp());
        }
    }

    /// Returns whether the project's files have changed since the last call.
    pub fn take_disk_change(&self) -> bool {
        self.disk.take_change()
    }

    fn recovery_file(&self, project: &Project, opened: &Path) -> Option<PathBuf> {
        Some(recovery::path(&self.store.recovery_folder()?, project.home().map_or(opened, |home| &home.world)))
    }

    /// Finds the project that has the newest recovery file.
    pub fn crashed_project(&self) -> Option<PathBuf> {
        let files = std::fs::read_dir(self.store.recovery_folder()?).ok()?.flatten();
        let readable = files.filter_map(|file| {
            Some((file.metadata().ok()?.modified().ok()?, Recovery::read(&file.path())?.ok()?.opened))
        });
        readable.filter(|(_, opened)| opened.exists() || !opened.is_absolute()).max().map(|(_, opened)| opened)
    }

    /// Removes the recovery file, once the user has saved the work or given it up.
    pub fn forget_recovery(&mut self) {
        if let Some(path) = std::mem::take(&mut self.recovery).lock().unwrap_or_else(PoisonError::into_inner).take() {
            _ = std::fs::remove_file(path);
        }
    }

    /// Reads any unsaved work that an earlier run left for this project, and protects its file from being overwritten.
    pub fn find_recovery(&mut self, project: &Project, opened: &Path) -> Option<Result<Recovery>> {
        let found = self.recovery_file(project, opened).and_then(|path| Recovery::read(&path));
        (self.is_offering, self.kept) = (found.is_some(), None);
        found
    }

    /// Writes the unsaved work in the background, if it has changed since the last write.
    pub fn keep_draft(&mut self, project: &Project, opened: &Path, is_loading: bool) {
        let now = [project.draft().clone(), project.saved().clone()];
        let is_kept = |kept: &[Draft; 2]| {
            kept.iter().zip(&now).all(|(a, b)| Arc::ptr_eq(&a.world, &b.world) && a.graphs == b.graphs)
        };
        let is_due = !self.is_offering && !self.kept.as_ref().is_some_and(is_kept);
        let Some(path) = self.recovery_file(project, opened).filter(|_| is_due) else { return };
        self.kept = Some(now);
        let recovery = Recovery::of(project, opened);
        if recovery.is_none() && opened.as_os_str().is_empty() && is_loading {
            return;
        }
        if Arc::strong_count(&self.recovery) == 1 {
            self.recovery = Arc::new(Mutex::new(Some(path)));
        }
        let file = self.recovery.clone();
        self.writer.start(move |()| match (&*file.lock().unwrap_or_else(PoisonError::into_inner), recovery) {
            (Some(path), Some(recovery)) => recovery.write(path),
            (path, _) => {
                path.iter().for_each(|path| _ = std::fs::remove_file(path));
                Ok(())
            }
        });
    }

    /// Writes the unsaved work at once, for a process that is about to end.
    pub fn keep_draft_now(&self, project: &Project, opened: &Path) -> Result<()> {
        // A write that is under way ends first, and no later one starts.
        self.recovery.lock().unwrap_or_else(PoisonError::into_inner).take();
        let unsaved = Recovery::of(project, opened).zip(self.recovery_file(project, opened));
        unsaved.filter(|_| !self.is_offering).map_or(Ok(()), |(recovery, path)| recovery.write(&path))
    }

    /// Writes the preferences, if they have changed since the last write.
    pub fn keep_preferences(&mut self, preferences: &Preferences) -> Result<()> {
        let Some(path) = self.store.preferences_file().filter(|_| *preferences != self.preferences) else {
            return Ok(());
        };
        self.preferences = preferences.clone();
        ludus_graph::write_file(&path, serde_json::to_string_pretty(preferences).unwrap_or_default().as_bytes())
    }
}
