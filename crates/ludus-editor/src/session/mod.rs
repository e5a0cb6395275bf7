//! What all panels share: the project, what is selected, and the work in the background.

mod building;
mod keeping;
mod lighting;
mod material_files;
mod opening;
mod place;
mod problems;
mod scene;

pub use building::Built;
pub use place::Place;
pub use problems::{Level, Problem};
pub use scene::Loaded;

use crate::dialogs::Dialog;
use crate::preferences::{Preferences, Store};
use crate::theme;
use crate::viewport::Screen;
use crate::workspace::Tab;
use eframe::egui::{self, Color32};
use eframe::egui_wgpu::RenderState;
use ludus_core::{Error, Result};
use ludus_gpu::Gpu;
use ludus_project::graph::{Graphs, Site};
use ludus_project::orbit::Orbit;
use ludus_project::world::{Entry, World};
use ludus_project::{Draft, Project};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// What one panel asks of another. It is served at the frame's end.
#[derive(Debug)]
pub enum Request {
    Show(Tab),
    /// Brings the Error List forward, and leaves the keyboard where it is.
    ShowErrors,
    /// With no range, the caret stays where it was.
    Source {
        file: String,
        range: Option<Range<usize>>,
    },
    Texture(String),
    /// Fits the World's selection in the viewport.
    Frame,
    /// Has the next click in the viewport capture a pixel's rays: those of one pass, or of all.
    PickRays(Option<String>),
}

pub struct Session {
    pub context: egui::Context,
    pub gpu: Arc<ludus_raster::Context>,
    pub store: Store,
    pub preferences: Preferences,
    pub project: Project,
    /// The path that would open it again.
    opened: PathBuf,
    pub scene: scene::SceneWork,
    pub builds: building::Builds,
    keeper: keeping::Keeper,
    pub screen: Screen,
    pub orbit: Orbit,
    /// In the World.
    pub selection: Vec<Entry>,
    /// In the graph.
    pub place: Place,
    visits: place::Visits,
    /// Whether Properties shows the World's selection, and not the graph's.
    pub is_world_in_hand: bool,
    /// At the start of this frame, since the key that closes one is no shortcut.
    pub had_popup: bool,
    /// The panel that takes the keyboard's shortcuts.
    pub active: Tab,
    pub requests: Vec<Request>,
    pub dialogs: Vec<Dialog>,
    pub status: (Color32, String),
    /// What failed last, of opening, importing and saving.
    failure: Option<Error>,
    pub is_quitting: bool,
}

/// On one line, for the status bar or beside a field.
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
        Ok(Self {
            context: context.clone(),
            gpu: ludus_raster::Context::new(
                Gpu::adopted(state.device.clone(), state.queue.clone()),
                Default::default(),
            )?,
            keeper: keeping::Keeper::new(context, &preferences),
            store,
            preferences,
            opened: PathBuf::new(),
            scene: scene::SceneWork::new(context),
            builds: building::Builds::new(context),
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
    fn record<T>(&mut self, result: Result<T>) -> Option<T> {
        self.failure = result.as_ref().err().cloned();
        self.requests.extend(self.failure.as_ref().map(|_| Request::ShowErrors));
        self.report(result)
    }

    /// With `joins`, it is one step with the last edit of this name, for as long as a drag or a word lasts.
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

    /// An edit of the configuration that the canvas shows. One made by dragging a field is one step.
    pub fn edit_graph<T>(&mut self, name: &str, change: impl FnOnce(&mut Graphs, &Site) -> Result<T>) -> Option<T> {
        let site = self.place.site(self.graphs());
        self.edit(name, self.is_dragging(), |draft| change(&mut draft.graphs, &site))
    }

    pub fn edit_world<T>(&mut self, name: &str, change: impl FnOnce(&mut World) -> Result<T>) -> Option<T> {
        self.edit(name, self.is_dragging(), |draft| change(Arc::make_mut(&mut draft.world)))
    }

    /// The whole of a drag so far, in place of what it had done before. One that ends where it began leaves no step.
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

    pub fn select(&mut self, entries: Vec<Entry>) {
        (self.selection, self.is_world_in_hand) = (entries, true);
        self.context.request_repaint();
    }

    /// A click on an entry, or on nothing. With `adds`, it joins the selection or leaves it.
    pub fn click_entry(&mut self, entry: Option<Entry>, adds: bool) {
        let mut selection = if adds { self.selection.clone() } else { Vec::new() };
        match selection.iter().position(|it| Some(it) == entry.as_ref()) {
            Some(index) => drop(selection.remove(index)),
            None => selection.extend(entry),
        }
        self.select(selection);
    }

    pub fn is_working(&self) -> bool {
        self.scene.is_busy() || self.builds.is_busy()
    }

    pub fn take_results(&mut self) {
        self.follow_disk();
        self.take_scene();
        self.take_builds();
        self.screen.take_frame();
        self.place.repair(&self.project.draft().graphs);
    }

    pub fn start_work(&mut self) {
        self.start_loading();
        self.start_builds();
        self.keep();
        self.screen.start_frame(&self.gpu, self.scene.loaded.as_ref(), &self.orbit, self.preferences.viewport_samples);
    }
}
