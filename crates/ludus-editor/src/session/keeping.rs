//! What goes on beside the user's work: watching the disk, and keeping preferences and unsaved edits.

use super::Session;
use crate::dialogs;
use crate::preferences::Preferences;
use crate::worker::Worker;
use eframe::egui::Context;
use ludus_project::recovery::{self, Recovery};
use ludus_project::{Draft, Home};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub const WATCH_INTERVAL: Duration = Duration::from_millis(120);

pub struct Keeper {
    writer: Worker<()>,
    /// The file that may be written. It is locked while it is, so that a write never follows its removal.
    recovery: Arc<Mutex<Option<PathBuf>>>,
    /// The draft and the saved state, as of the last write.
    kept: Option<[Draft; 2]>,
    /// While this is set, a file of earlier work is left alone.
    is_offering: bool,
    preferences: Preferences,
    /// The watcher ends when it is the only owner.
    has_disk_changed: Arc<AtomicBool>,
}

impl Keeper {
    pub fn new(context: &Context, preferences: &Preferences) -> Self {
        let (recovery, kept, is_offering, has_disk_changed) = Default::default();
        Self {
            writer: Worker::new(context),
            recovery,
            kept,
            is_offering,
            preferences: preferences.clone(),
            has_disk_changed,
        }
    }
}

impl Session {
    /// It wakes the interface only once files have changed and then stopped, since a program may save in several steps.
    pub(super) fn watch_disk(&mut self) {
        self.keeper.has_disk_changed = Arc::default();
        let Some(home) = self.project.home().cloned() else { return };
        let (flag, context, mut known) = (self.keeper.has_disk_changed.clone(), self.context.clone(), home.stamp());
        std::thread::spawn(move || {
            let mut last = known.clone();
            while Arc::strong_count(&flag) > 1 {
                std::thread::sleep(WATCH_INTERVAL);
                let now = home.stamp();
                if now != known && now == last {
                    known = now.clone();
                    flag.store(true, Ordering::Relaxed);
                    context.request_repaint();
                }
                last = now;
            }
        });
    }

    pub(super) fn follow_disk(&mut self) {
        if !self.context.input(|input| input.pointer.any_down())
            && self.keeper.has_disk_changed.swap(false, Ordering::Relaxed)
        {
            let result = self.project.refresh();
            if self.report(result) == Some(true) {
                self.tell("Files have changed on disk");
                self.requests.extend(self.project.world_fault().map(|_| super::Request::ShowErrors));
            }
        }
    }

    fn recovery_file(&self) -> Option<PathBuf> {
        Some(recovery::path(
            &self.store.recovery_folder()?,
            self.project.home().map_or(&self.opened, |home| &home.world),
        ))
    }

    pub(super) fn crashed_project(&self) -> Option<PathBuf> {
        let files = std::fs::read_dir(self.store.recovery_folder()?).ok()?.flatten();
        let readable = files.filter_map(|file| {
            Some((file.metadata().ok()?.modified().ok()?, Recovery::read(&file.path())?.ok()?.opened))
        });
        readable.filter(|(_, opened)| opened.exists() || !opened.is_absolute()).max().map(|(_, opened)| opened)
    }

    pub(super) fn offer_recovery(&mut self) {
        let found = self.recovery_file().and_then(|path| Recovery::read(&path));
        (self.keeper.is_offering, self.keeper.kept) = (found.is_some(), None);
        let Some(recovery) = found.and_then(|result| self.record(result)) else { return };
        let text = format!(
            "The editor ended without saving its edits of:\n{}",
            String::from_iter(recovery.names().map(|name| format!("\n{name}")))
        );
        dialogs::demand(self, "Recover Unsaved Work", text, ["Recover", "Discard"], move |session, answer| {
            if let Some((home, (package, graph))) = session
                .project
                .home()
                .cloned()
                .zip(recovery.graph.clone())
                .filter(|(home, it)| answer == 0 && (&home.package, &home.graph) != (&it.0, &it.1))
            {
                session.open_home(Home { package, graph, ..home }, &session.opened.clone(), false);
                session.dialogs.clear();
            }
            let result = if answer == 0 { recovery.restore(&mut session.project) } else { Ok(()) };
            session.keeper.is_offering = session.record(result).is_none();
            session.scene.is_new |= answer == 0;
        });
    }

    /// Writes the unsaved work at once, for a process that is about to end, and returns what to open next.
    pub fn keep_now(&mut self) -> ludus_core::Result<PathBuf> {
        // A write that is under way ends first, and no later one starts.
        self.keeper.recovery.lock().unwrap_or_else(PoisonError::into_inner).take();
        let unsaved = Recovery::of(&self.project, &self.opened).zip(self.recovery_file());
        unsaved.filter(|_| !self.keeper.is_offering).map_or(Ok(()), |(recovery, path)| recovery.write(&path))?;
        Ok(self.opened.clone())
    }

    /// The user has saved the work, or given it up.
    pub(super) fn forget_recovery(&mut self) {
        if let Some(path) =
            std::mem::take(&mut self.keeper.recovery).lock().unwrap_or_else(PoisonError::into_inner).take()
        {
            _ = std::fs::remove_file(path);
        }
    }

    pub(super) fn keep_preferences(&mut self) {
        if let Some(path) = self.store.preferences_file().filter(|_| self.preferences != self.keeper.preferences) {
            self.keeper.preferences = self.preferences.clone();
            self.report(ludus_graph::write_file(
                &path,
                serde_json::to_string_pretty(&self.preferences).unwrap_or_default().as_bytes(),
            ));
        }
    }

    pub(super) fn keep(&mut self) {
        if let Some(Err(error)) = self.keeper.writer.take() {
            self.report::<()>(Err(error));
        }
        if !self.is_dragging() {
            self.keep_preferences();
        }
        let now = [self.draft().clone(), self.project.saved().clone()];
        let is_kept = |kept: &[Draft; 2]| {
            kept.iter().zip(&now).all(|(a, b)| Arc::ptr_eq(&a.world, &b.world) && a.graphs == b.graphs)
        };
        let is_due = !self.keeper.is_offering
            && !self.is_quitting
            && !self.is_dragging()
            && !self.keeper.kept.as_ref().is_some_and(is_kept);
        let Some(path) = self.recovery_file().filter(|_| is_due) else { return };
        self.keeper.kept = Some(now);
        let recovery = Recovery::of(&self.project, &self.opened);
        if recovery.is_none() && self.opened.as_os_str().is_empty() && self.scene.is_busy() {
            return;
        }
        if Arc::strong_count(&self.keeper.recovery) == 1 {
            self.keeper.recovery = Arc::new(Mutex::new(Some(path)));
        }
        let file = self.keeper.recovery.clone();
        self.keeper.writer.start(move |()| match (&*file.lock().unwrap_or_else(PoisonError::into_inner), recovery) {
            (Some(path), Some(recovery)) => recovery.write(path),
            (path, _) => {
                path.iter().for_each(|path| _ = std::fs::remove_file(path));
                Ok(())
            }
        });
    }

    #[cfg(test)]
    pub fn is_keeping(&self) -> bool {
        self.keeper.writer.is_busy()
    }
}
