//! The dock, which owns the panels and shows each in its tab.

use crate::canvas::Canvas;
use crate::layout::{Layout, Tab};
use crate::panels::material::MaterialDocument;
use crate::panels::rays::Rays;
use crate::panels::reference::Reference;
use crate::panels::textures::Textures;
use crate::session::Session;
use crate::source::Source;
use crate::viewport::Viewport;
use crate::{panels, theme};
use eframe::egui::{self, Ui};
use egui_dock::{DockArea, DockState, NodeIndex};

/// What each panel keeps for itself.
pub struct Panels {
    pub viewport: Viewport,
    pub canvas: Canvas,
    pub source: Source,
    pub textures: Textures,
    pub reference: Reference,
    pub rays: Rays,
    pub material: MaterialDocument,
}

pub struct Workspace {
    dock: DockState<Tab>,
    /// A panel that has the whole window for now.
    pub focused: Option<Tab>,
    pub panels: Panels,
}

struct Viewer<'a> {
    session: &'a mut Session,
    panels: &'a mut Panels,
}

impl egui_dock::TabViewer for Viewer<'_> {
    type Tab = Tab;

    fn id(&mut self, tab: &mut Tab) -> egui::Id {
        egui::Id::new(tab)
    }

    fn title(&mut self, tab: &mut Tab) -> egui::WidgetText {
        match self.session.problems().iter().filter(|it| it.is_error()).count() {
            count @ 1.. if *tab == Tab::Errors => {
                egui::RichText::new(format!("{} ({count})", tab.title())).color(theme::ERROR).into()
            }
            _ => tab.title().into(),
        }
    }

    fn on_tab_button(&mut self, tab: &mut Tab, response: &egui::Response) {
        crate::widgets::named(response.clone(), &format!("{} panel", tab.title()));
        if response.clicked() {
            self.session.active = *tab;
        }
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        let (session, Panels { viewport, canvas, source, textures, reference, rays, material }) =
            (&mut *self.session, &mut *self.panels);
        if ui.input(|input| input.pointer.any_pressed()) && ui.rect_contains_pointer(ui.max_rect()) {
            session.active = *tab;
        }
        ui.push_id(*tab, |ui| match tab {
            Tab::World => panels::outliner::show(ui, session),
            Tab::Graph => panels::files::show(ui, session),
            Tab::Viewport => viewport.show(ui, session, rays),
            Tab::Canvas => canvas.show(ui, session),
            Tab::Source => source.show(ui, session),
            Tab::Plan => panels::plan::show(ui, session),
            Tab::Textures => textures.show(ui, session),
            Tab::Reference => reference.show(ui, session),
            Tab::Properties => panels::properties::show(ui, session),
            Tab::Errors => panels::errors::show(ui, session),
            Tab::Material => material.show(ui, session),
            Tab::Rays => rays.show(ui, session),
            Tab::Api => panels::api::show(ui, source.scope(session.graphs())),
        });
    }

    fn allowed_in_windows(&self, _: &mut Tab) -> bool {
        false
    }

    fn scroll_bars(&self, _: &Tab) -> [bool; 2] {
        [false; 2]
    }
}

impl Workspace {
    pub fn new(session: &Session) -> Self {
        let context = &session.context;
        let (viewport, source, reference, rays) =
            (Viewport::default(), Source::new(context), Reference::new(context), Rays::new(context));
        let panels = Panels {
            viewport,
            canvas: Canvas::default(),
            source,
            textures: Textures::new(context),
            reference,
            rays,
            material: MaterialDocument::new(context),
        };
        Self { dock: session.preferences.layout.dock(), focused: None, panels }
    }

    pub fn reset(&mut self) {
        (self.dock, self.focused) = (Layout::default().dock(), None);
    }

    /// Brings a panel to the front, and opens it if it was closed.
    pub fn reveal(&mut self, tab: Tab) {
        match self.dock.find_tab(&tab) {
            Some(path) => drop(self.dock.set_active_tab(path)),
            None => self.dock.push_to_focused_leaf(tab),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let mut viewer = Viewer { session, panels: &mut self.panels };
        match &mut self.focused {
            Some(tab) => drop(egui::Frame::NONE.fill(theme::PANEL).inner_margin(6).show(ui, |ui| {
                ui.set_min_size(ui.available_size());
                egui_dock::TabViewer::ui(&mut viewer, ui, tab)
            })),
            None => DockArea::new(&mut self.dock)
                .style(theme::dock(ui))
                .show_close_buttons(false)
                .show_leaf_close_all_buttons(false)
                .show_leaf_collapse_buttons(false)
                .show_inside(ui, &mut viewer),
        }
        if !ui.input(|input| input.pointer.any_down()) {
            session.preferences.layout = Layout::of(self.dock.main_surface(), NodeIndex::root()).unwrap_or_default();
        }
    }
}
