//! The docked panels, and their arrangement.

use crate::canvas::Canvas;
use crate::panels::material::MaterialDocument;
use crate::panels::rays::Rays;
use crate::panels::reference::Reference;
use crate::panels::textures::Textures;
use crate::panels::{self};
use crate::session::Session;
use crate::source::Source;
use crate::theme;
use crate::viewport::Viewport;
use eframe::egui::{self, Ui};
use egui_dock::{DockArea, DockState, Node, NodeIndex, Split, Tree};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tab {
    World,
    Graph,
    Viewport,
    Canvas,
    Source,
    Plan,
    Textures,
    Reference,
    Properties,
    Errors,
    Rays,
    Api,
    Material,
}

impl Tab {
    pub const ALL: [(Self, &str); 13] = [
        (Self::World, "World"),
        (Self::Graph, "Graph Files"),
        (Self::Viewport, "Viewport"),
        (Self::Canvas, "Canvas"),
        (Self::Source, "Source"),
        (Self::Plan, "Plan"),
        (Self::Textures, "Textures"),
        (Self::Reference, "Reference"),
        (Self::Properties, "Properties"),
        (Self::Errors, "Error List"),
        (Self::Rays, "Ray Paths"),
        (Self::Api, "API"),
        (Self::Material, "Material"),
    ];

    pub fn title(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// An arrangement as it is stored, which owes nothing to the docking library's version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    /// With the one that is in front.
    Tabs(Vec<Tab>, usize),
    /// With the first one's share.
    Across(f32, Box<[Layout; 2]>),
    Down(f32, Box<[Layout; 2]>),
}

impl Default for Layout {
    fn default() -> Self {
        use Tab::*;
        let column = |share, top: &[Tab], bottom: &[Tab]| {
            Self::Down(share, [top, bottom].map(|tabs| Self::Tabs(tabs.into(), 0)).into())
        };
        let middle = column(0.52, &[Viewport], &[Canvas, Source, Plan, Textures, Reference, Material]);
        let right = Self::Across(0.725, [middle, column(0.62, &[Properties], &[Errors, Rays, Api])].into());
        Self::Across(0.155, [column(0.52, &[World], &[Graph]), right].into())
    }
}

impl Layout {
    fn of(tree: &Tree<Tab>, node: NodeIndex) -> Option<Self> {
        let halves = || Some(Box::new([Self::of(tree, node.left())?, Self::of(tree, node.right())?]));
        match tree.iter().nth(node.0)? {
            Node::Empty => None,
            Node::Leaf(leaf) => Some(Self::Tabs(leaf.tabs.clone(), leaf.active.0)),
            Node::Horizontal(split) => Some(Self::Across(split.fraction, halves()?)),
            Node::Vertical(split) => Some(Self::Down(split.fraction, halves()?)),
        }
    }

    /// `node` is a leaf.
    fn build(&self, tree: &mut Tree<Tab>, node: NodeIndex) {
        let (split, share, halves) = match self {
            Self::Tabs(tabs, front) => {
                tree[node] = Node::leaf_with(if tabs.is_empty() { vec![Tab::Viewport] } else { tabs.clone() });
                return drop(tree.set_active_tab(node, *front));
            }
            Self::Across(share, halves) => (Split::Right, share, halves),
            Self::Down(share, halves) => (Split::Below, share, halves),
        };
        let nodes = tree.split_tabs(node, split, share.clamp(0.05, 0.95), vec![Tab::Viewport]);
        halves.iter().zip(nodes).for_each(|(half, node)| half.build(tree, node));
    }

    fn dock(&self) -> DockState<Tab> {
        let mut dock = DockState::new(vec![Tab::Viewport]);
        self.build(dock.main_surface_mut(), NodeIndex::root());
        dock
    }
}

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
            Tab::Properties => panels::properties(ui, session),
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
