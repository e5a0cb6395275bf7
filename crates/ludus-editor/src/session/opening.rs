//! Opening, importing and saving, with the questions that keep them from losing work.

use super::building::Builds;
use super::{Place, Session};
use crate::dialogs::{self, files};
use crate::preferences::remember;
use eframe::egui::ViewportCommand;
use ludus_core::ErrorCode;
use ludus_io::formats::world;
use ludus_io::{FileSystem, Import};
use ludus_project::world::Section;
use ludus_project::{Home, Project};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const FIRST_SCENE: &str = "builtin:cornell-box";

fn world_of(path: &Path, import: &Import) -> world::document::World {
    world::bring_in(
        Default::default(),
        Path::new(""),
        (&path.to_string_lossy().replace('\\', "/"), &Default::default()),
        import,
    )
    .0
}

fn stand_in() -> world::document::World {
    world_of(
        Path::new(FIRST_SCENE),
        &ludus_io::import(&FileSystem, Path::new(FIRST_SCENE)).expect("the scene is built in"),
    )
}

impl Session {
    /// With no path, it goes back to work that a crash left unsaved, or else shows a built-in scene.
    pub fn start(&mut self, path: Option<PathBuf>) {
        self.open(&path.or_else(|| self.crashed_project()).unwrap_or(FIRST_SCENE.into()));
    }

    /// If it fails, the project that is open stays.
    pub fn open(&mut self, path: &Path) {
        if path.as_os_str().is_empty() {
            self.open_empty();
        } else if !Home::is_named_by(path) {
            self.read_scene(path, true);
        } else if let Some(home) = self.record(Home::of(path)) {
            self.open_home(home, &path.canonicalize().unwrap_or(path.into()), false);
        }
    }

    /// Another graph of the same project, by its folder.
    pub fn open_graph(&mut self, package: &Path) {
        if let Some(home) = self.project.home().cloned() {
            self.open_home(
                Home { package: package.into(), graph: "main.lurender.json".into(), ..home },
                &self.opened.clone(),
                true,
            );
        }
    }

    pub(super) fn open_home(&mut self, home: Home, opened: &Path, keeps_view: bool) {
        let Some(mut project) = self.record(Project::open(home)) else { return };
        if !project.has_world_on_disk() {
            project.start_from(stand_in());
        }
        self.replace_project(project, opened, keeps_view);
        self.scene.is_new = !keeps_view;
    }

    pub fn open_empty(&mut self) {
        self.replace_project(Project::untitled(), Path::new(""), false);
    }

    pub(super) fn open_import(&mut self, path: &Path, import: &Import) {
        let mut project = Project::untitled();
        project.start_from(world_of(path, import));
        self.replace_project(project, path, true);
    }

    fn replace_project(&mut self, project: Project, opened: &Path, keeps_assets: bool) {
        self.forget_recovery();
        self.scene.start_over(&self.context, keeps_assets);
        self.screen.forget_graph();
        (self.place, self.visits, self.builds) =
            (Place::at_root(&project.draft().graphs), Default::default(), Builds::new(&self.context));
        (self.project, self.opened) = (project, opened.into());
        self.select(Vec::new());
        self.dialogs.clear();
        self.tell("");
        if opened.exists() {
            remember(&mut self.preferences.recent_files, opened.into());
        }
        self.requests.extend(self.project.world_fault().map(|_| super::Request::ShowErrors));
        self.watch_disk();
        self.offer_recovery();
    }

    /// The built-in scene that stands in for a missing World gives way to the first import.
    pub(super) fn merge_import(&mut self, path: &Path, import: &Import) {
        let replaces = !self.project.has_world_on_disk() && *self.draft().world == stand_in();
        let is_first = replaces || self.draft().world.objects.is_empty();
        let before = self.draft().world.clone();
        let notes = self.edit("Import", false, |draft| {
            let old = if replaces { Default::default() } else { Arc::unwrap_or_clone(draft.world.clone()) };
            let is_same = |it: &&String| {
                Path::new(it).canonicalize().is_ok_and(|it| path.canonicalize().is_ok_and(|path| path == it))
            };
            let known = old.assets.iter().map(|asset| &asset.path).find(is_same).cloned();
            let (merged, notes) = world::bring_in(
                old,
                Path::new(""),
                (&known.unwrap_or(path.to_string_lossy().replace('\\', "/")), &Default::default()),
                import,
            );
            draft.world = merged.into();
            Ok(notes)
        });
        if let Some(notes) = notes {
            self.scene.is_new |= is_first;
            let known = HashSet::<&str>::from_iter(Section::Object.ids(&before));
            let new =
                Section::Object.ids(&self.draft().world).into_iter().filter(|id| !is_first && !known.contains(id));
            self.select(new.map(|id| Section::Object.entry(id)).collect());
            let notes = String::from_iter(notes.iter().map(|note| format!("; {}", note.message)));
            self.tell(format!(
                "Imported {}: {} triangles{notes}",
                path.file_name().unwrap_or_default().display(),
                import.scene.triangle_count()
            ));
        }
    }

    pub fn take_dropped(&mut self, path: &Path) {
        let path = path.to_owned();
        if Home::is_named_by(&path) {
            self.after_saving(move |session| session.open(&path));
        } else if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("exr") || it.eq_ignore_ascii_case("hdr")) {
            self.set_environment_image(&path);
        } else {
            self.import(&path);
        }
    }

    pub fn set_environment_image(&mut self, path: &Path) {
        self.edit_world("Set Environment", |world| {
            world.environment =
                world::document::Environment { image: Some(path.to_string_lossy().into()), ..Default::default() };
            Ok(())
        });
    }

    /// Goes on once there are no unsaved edits, or the user has given them up.
    pub fn after_saving(&mut self, go_on: impl FnOnce(&mut Self) + 'static) {
        if !self.project.is_dirty() {
            return go_on(self);
        }
        let text = format!("{} has edits that are not saved.", self.title());
        dialogs::question(self, "Unsaved Edits", text, ["Save", "Discard"], |session, answer| {
            if answer == 0 { session.save_then(go_on) } else { go_on(session) }
        });
    }

    fn finish_save(&mut self, result: ludus_core::Result<usize>, go_on: impl FnOnce(&mut Self)) {
        if let Some(count) = self.record(result) {
            let folder = self.title();
            self.tell(format!("Saved {count} {} in {folder}", if count == 1 { "file" } else { "files" }));
            self.note_save();
            go_on(self);
        }
    }

    pub fn save_then(&mut self, go_on: impl FnOnce(&mut Self) + 'static) {
        if self.project.home().is_none() {
            return self.save_as_then(go_on);
        }
        match self.project.save() {
            Err(error) if error.code() == ErrorCode::RenderGraphSourceChanged => {
                let files =
                    String::from_iter(self.project.conflicts().iter().map(|path| format!("\n{}", path.display())));
                let text = format!("Another program has changed these since you began to edit them:\n{files}");
                dialogs::question(self, "Changed on Disk", text, ["Keep Mine", "Take Theirs"], |session, answer| {
                    if answer == 0 {
                        session.project.keep_mine()
                    } else {
                        session.project.take_theirs()
                    }
                    session.save_then(go_on);
                });
            }
            result => self.finish_save(result, go_on),
        }
    }

    pub fn save_as_then(&mut self, go_on: impl FnOnce(&mut Self) + 'static) {
        files::choose(self, files::SAVE_PROJECT, |session, folder| {
            let result = session.project.save_as(&folder);
            if let Some(home) = session.project.home().filter(|_| result.is_ok()).cloned() {
                session.forget_recovery();
                session.opened = home.folder;
                remember(&mut session.preferences.recent_files, session.opened.clone());
                session.watch_disk();
            }
            session.finish_save(result, go_on);
        });
    }

    /// Goes on once the graph's sources are on disk as the draft has them, even those of the default graph.
    pub fn with_graph_on_disk(&mut self, go_on: impl FnOnce(&mut Self) + 'static) {
        if self.project.has_graph_on_disk() && !self.project.is_dirty() {
            return go_on(self);
        }
        dialogs::question(
            self,
            "Save First",
            "Another program sees only what is saved in the project.".into(),
            ["Save"],
            |session, _| {
                session.save_then(|session| {
                    let result = session.project.save_with_graph();
                    session.finish_save(result, go_on);
                })
            },
        );
    }

    pub fn quit(&mut self) {
        self.forget_recovery();
        self.preferences.window = Some(self.context.content_rect().size().into());
        self.keep_preferences();
        self.is_quitting = true;
        self.context.send_viewport_cmd(ViewportCommand::Close);
    }
}
