//! What all panels share: the project, what is selected, and the work in the background.
//!
//! Nothing here draws. Loading, building, keeping files and the history of visits each have a type that knows nothing
//! of [`Session`], which owns them and passes each what it needs.

mod building;
mod keeping;
mod lighting;
mod place;
mod problems;
mod request;
mod scene;
mod selection;

pub use place::Place;
pub use problems::{Problem, Repair};
pub use request::Request;
pub use scene::Wanted;

use crate::drawing::{Built, Order, Screen};
use crate::layout::Tab;
use crate::preferences::{Preferences, Store, remember};
use crate::theme;
use eframe::egui::{self, Color32};
use eframe::egui_wgpu::RenderState;
use ludus_core::{Error, Result};
use ludus_gpu::Gpu;
use ludus_project::graph::{Graphs, Site};
use ludus_project::orbit::Orbit;
use ludus_project::world::{Entry, World};
use ludus_project::{Draft, Project};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Draws a dialog's contents, and returns whether to close it.
type DialogBody = Box<dyn FnMut(&mut egui::Ui, &mut Session) -> bool>;

/// A dialog that is open. The `modal` module creates and draws it.
pub struct Dialog {
    pub title: String,
    pub width: f32,
    pub body: DialogBody,
    /// Whether its edits go straight into the draft, so that undo and Save make sense while it is open.
    pub is_live: bool,
    pub can_dismiss: bool,
    pub is_new: bool,
}

pub struct Session {
    pub context: egui::Context,
    pub gpu: Arc<ludus_raster::Context>,
    pub preferences: Preferences,
    pub project: Project,
    /// The path that would open this project again.
    pub opened: PathBuf,
    pub scene: scene::SceneWork,
    pub builds: building::Builds,
    pub keeper: keeping::Keeper,
    pub screen: Screen,
    pub orbit: Orbit,
    /// The selected entries of the World.
    pub selection: Vec<Entry>,
    /// The graph that the canvas shows, and the nodes that are selected in it.
    pub place: Place,
    pub visits: place::Visits,
    /// Whether Properties shows the World's selection, and not the graph's.
    pub is_world_in_hand: bool,
    /// Whether a popup was open when this frame began. The key that closes a popup must not also act as a shortcut.
    pub had_popup: bool,
    /// The panel that takes the keyboard's shortcuts.
    pub active: Tab,
    pub requests: Vec<Request>,
    pub dialogs: Vec<Dialog>,
    pub status: (Color32, String),
    /// The error of the last attempt to open, import or save, if it failed.
    failure: Option<Error>,
    pub is_quitting: bool,
}

/// Puts an error on one line, for the status bar or beside a field.
pub fn brief(error: &Error) -> String {
    let values = error
        .diagnostics()
        .first()
        .and_then(|it| Some(format!(" (expected {}, and found {})", it.expected.as_ref()?, it.actual.as_ref()?)));
    let file = error.location().filter(|_| error.diagnostics().is_empty()).map(|it| format!("{it}: "));
    format!("{}{}{}; {}", file.unwrap_or_default(), error.message(), values.unwrap_or_default(), error.help())
}

impl Session {
    pub fn new(context: &egui::Context, state: RenderState, store: Store) -> Result<Self> {
        let (project, preferences) = (Project::untitled(), store.read());
        let gpu =
            ludus_raster::Context::new(Gpu::adopted(state.device.clone(), state.queue.clone()), Default::default())?;
        Ok(Self {
            context: context.clone(),
            keeper: keeping::Keeper::new(context, store, &preferences),
            preferences,
            opened: PathBuf::new(),
            scene: scene::SceneWork::new(context),
            builds: building::Builds::new(context, &gpu),
            gpu,
            screen: Screen::new(context, state),
            orbit: Orbit::default(),
            selection: Vec::new(),
            place: Place::at_root(&project.draft().graphs),
            visits: Default::default(),
            project,
            is_world_in_hand: true,
            had_popup: false,
            active: Tab::Viewport,
            requests: Vec::new(),
            dialogs: Vec::new(),
            status: (theme::MUTED, String::new()),
            failure: None,
            is_quitting: false,
        })
    }

    pub fn draft(&self) -> &Draft {
        self.project.draft()
    }

    pub fn graphs(&self) -> &Graphs {
        &self.draft().graphs
    }

    pub fn title(&self) -> String {
        let path = self.project.home().map_or(&self.opened, |home| &home.folder);
        path.file_name().map_or("Untitled".into(), |name| name.to_string_lossy().into())
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.status = (theme::MUTED, text.into());
    }

    /// Shows an error in the status bar, and in the dialog that is open.
    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result
            .inspect_err(|error| {
                self.status = (theme::ERROR, brief(error));
                self.context.request_repaint();
            })
            .ok()
    }

    /// As [`Self::report`], and keeps it in the Error List.
    pub fn record<T>(&mut self, result: Result<T>) -> Option<T> {
        self.failure = result.as_ref().err().cloned();
        self.requests.extend(self.failure.as_ref().map(|_| Request::ShowErrors));
        self.report(result)
    }

    /// Edits the draft as one undo step. With `joins`, the edit merges into the last step of the same name, for as long
    /// as a drag or a typed word lasts.
    pub fn edit<T>(&mut self, name: &str, joins: bool, change: impl FnOnce(&mut Draft) -> Result<T>) -> Option<T> {
        let result = self.project.edit(name, joins, change);
        self.tell("");
        self.context.request_repaint();
        self.report(result)
    }

    pub fn edit_and_tell(&mut self, name: &str, change: impl FnOnce(&mut Draft) -> Result<String>) {
        if let Some(text) = self.edit(name, false, change) {
            self.tell(text);
        }
    }

    fn is_dragging(&self) -> bool {
        self.context.input(|input| input.pointer.any_down())
    }

    /// Edits the configuration that the canvas shows. All the edits of one drag make one undo step.
    pub fn edit_graph<T>(&mut self, name: &str, change: impl FnOnce(&mut Graphs, &Site) -> Result<T>) -> Option<T> {
        let site = self.place.site(self.graphs());
        self.edit(name, self.is_dragging(), |draft| change(&mut draft.graphs, &site))
    }

    pub fn edit_world<T>(&mut self, name: &str, change: impl FnOnce(&mut World) -> Result<T>) -> Option<T> {
        self.edit(name, self.is_dragging(), |draft| change(Arc::make_mut(&mut draft.world)))
    }

    /// Applies the whole of a drag so far, in place of its earlier effect. A drag that ends where it began therefore
    /// leaves no undo step.
    pub fn gesture(&mut self, name: &str, change: impl FnOnce(&mut Draft) -> Result<()>) {
        self.project.cancel();
        self.edit(name, true, change);
    }

    pub fn end_gesture(&mut self) {
        self.project.seal();
    }

    /// Whether a panel's own shortcuts apply.
    pub fn has_keys(&self, tab: Tab) -> bool {
        self.active == tab && self.dialogs.is_empty() && !self.context.text_edit_focused() && !self.had_popup
    }

    pub fn is_working(&self) -> bool {
        self.scene.is_busy() || self.builds.is_busy()
    }

    pub fn draft_order(&self) -> Order {
        self.builds.draft_order(&self.project)
    }

    /// Whether building the draft now would give this graph.
    pub fn is_current(&self, built: &Built) -> bool {
        built.order.matches(&self.draft_order())
    }

    /// Builds the draft, whether or not it has been saved.
    pub fn build_draft(&mut self) {
        self.builds.build(self.draft_order(), &self.screen);
    }

    /// Starts to read a scene file, which is then added to the World.
    pub fn import(&mut self, path: &Path) {
        self.scene.read(path, None);
    }

    /// Drops everything that belonged to the open project, and takes another in its place.
    pub fn replace_project(&mut self, project: Project, opened: &Path, keeps_assets: bool) {
        self.keeper.forget_recovery();
        self.scene.start_over(&self.context, keeps_assets);
        self.screen.forget_graph();
        (self.place, self.visits) = (Place::at_root(&project.draft().graphs), Default::default());
        self.builds = building::Builds::new(&self.context, &self.gpu);
        (self.project, self.opened) = (project, opened.into());
        (self.selection, self.is_world_in_hand) = (Vec::new(), true);
        self.context.request_repaint();
        self.dialogs.clear();
        self.tell("");
        if opened.exists() {
            remember(&mut self.preferences.recent_files, opened.into());
        }
        self.requests.extend(self.project.world_fault().map(|_| Request::ShowErrors));
        self.keeper.watch_disk(&self.project);
    }

    /// Reads the files that another program has changed. It waits for the end of a drag.
    pub fn follow_disk(&mut self) {
        if !self.is_dragging() && self.keeper.take_disk_change() {
            let result = self.project.refresh();
            if self.report(result) == Some(true) {
                self.tell("Files have changed on disk");
                self.requests.extend(self.project.world_fault().map(|_| Request::ShowErrors));
            }
        }
    }

    /// Takes what the workers have finished, before the panels are drawn.
    pub fn take_results(&mut self) {
        if self.scene.take_loaded(&mut self.orbit) {
            self.requests.push(Request::ShowErrors);
        }
        let checked = self.builds.take_check();
        self.report(checked);
        let has_failed = self.builds.take_build(&mut self.screen);
        if self.report(has_failed) == Some(true) {
            self.requests.push(Request::ShowErrors);
        }
        self.screen.take_frame();
        self.place.repair(&self.project.draft().graphs);
    }

    /// Gives the workers whatever this frame's edits call for.
    pub fn start_work(&mut self) {
        self.scene.start(&self.project, &self.gpu);
        self.builds.start(&self.project, &self.screen, self.preferences.builds_on_save);
        if let Some(written) = self.keeper.writer.take() {
            self.report(written);
        }
        if !self.is_dragging() {
            self.keep_preferences();
            if !self.is_quitting {
                self.keeper.keep_draft(&self.project, &self.opened, self.scene.is_busy());
            }
        }
        self.screen.start_frame(&self.gpu, self.scene.loaded.as_ref(), &self.orbit, self.preferences.viewport_samples);
    }

    fn keep_preferences(&mut self) {
        let result = self.keeper.keep_preferences(&self.preferences);
        self.report(result);
    }

    pub fn quit(&mut self) {
        self.keeper.forget_recovery();
        self.preferences.window = Some(self.context.content_rect().size().into());
        self.keep_preferences();
        self.is_quitting = true;
        self.context.send_viewport_cmd(egui::ViewportCommand::Close);
    }
}
