//! The node canvas. A [`Sheet`] is made from the draft in each frame, so the canvas holds no copy of the graph.

mod edits;
mod gestures;
mod menus;
mod notes;
mod paint;
mod quick_add;
mod resource;
mod sheet;

use crate::go_to_problem::go_to_problem;
use crate::layout::Tab;
use crate::session::{Problem, Session};
use crate::widgets::{self, ALT, CONTROL, Command, Lens, PLAIN, SHIFT, keys};
use crate::{fields, modal, theme};
use eframe::egui::{self, Key, PointerButton, Pos2, Rect, Sense, Ui, vec2};
use ludus_project::graph::tracing::{Direction, Trail};
use notes::Notes;
use sheet::{Hit, Sheet};
use std::ops::RangeInclusive;

const ZOOMS: RangeInclusive<f32> = 0.01..=8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    QuickAdd,
    Find,
    Rename,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    Deselect,
    FitGraph,
    FitSelection,
    ActualSize,
    Travel { is_back: bool },
    NextProblem { is_back: bool },
}

pub const COMMANDS: [Command<Action>; 17] = [
    Command("Quick Add…", keys(SHIFT, Key::A), Action::QuickAdd),
    Command("Find Node…", keys(CONTROL, Key::F), Action::Find),
    Command("Rename Node…", keys(PLAIN, Key::F2), Action::Rename),
    Command("Copy Nodes", None, Action::Copy),
    Command("Paste Nodes", None, Action::Paste),
    Command("Duplicate Nodes", keys(CONTROL, Key::D), Action::Duplicate),
    Command("Delete", keys(PLAIN, Key::Delete), Action::Delete),
    Command("Delete", keys(PLAIN, Key::Backspace), Action::Delete),
    Command("Select All", keys(CONTROL, Key::A), Action::SelectAll),
    Command("Deselect", keys(PLAIN, Key::Escape), Action::Deselect),
    Command("Fit Graph", keys(PLAIN, Key::Home), Action::FitGraph),
    Command("Fit Selection", keys(PLAIN, Key::F), Action::FitSelection),
    Command("Actual Size", keys(CONTROL, Key::Num0), Action::ActualSize),
    Command("Back", keys(ALT, Key::ArrowLeft), Action::Travel { is_back: true }),
    Command("Forward", keys(ALT, Key::ArrowRight), Action::Travel { is_back: false }),
    Command("Next Problem", keys(PLAIN, Key::F8), Action::NextProblem { is_back: false }),
    Command("Previous Problem", keys(SHIFT, Key::F8), Action::NextProblem { is_back: true }),
];

pub struct Canvas {
    drag: Option<gestures::Drag>,
    /// What the context menu was opened on, and where.
    menu: (Hit, Pos2),
    /// The wire or reroute point that is selected.
    chosen: Hit,
    inspector: Option<resource::Inspector>,
    shows_plan: bool,
    fits_all: bool,
    /// The last fitted lens, and the area that it fitted. Until the user pans or zooms, resizing the panel fits again.
    fitted: Option<(Lens, Rect)>,
    problem: Option<usize>,
    /// Where the clipboard's text goes once it has come.
    paste_at: Option<Pos2>,
}

impl Default for Canvas {
    fn default() -> Self {
        let (drag, inspector, shows_plan, fits_all, fitted, problem, paste_at) = Default::default();
        Self {
            drag,
            menu: (Hit::Nothing, Pos2::ZERO),
            chosen: Hit::Nothing,
            inspector,
            shows_plan,
            fits_all,
            fitted,
            problem,
            paste_at,
        }
    }
}

fn tooltip(session: &Session, sheet: &Sheet, notes: &Notes, hit: &Hit) -> Option<String> {
    match hit {
        Hit::Port(end, is_input) => Some(format!("{end}: {}", sheet.sockets.get(&(end.clone(), *is_input))?.1)),
        Hit::Card(id) => {
            let title = format!("{id}: {}", fields::graph::kind_name(session.graphs().node(&session.site(), id)?));
            let state = (!notes.active.contains(id))
                .then_some("No wire leads from it to a result, so it does not run.".to_owned());
            Some(
                Vec::from_iter(
                    [title].into_iter().chain(state).chain(notes.errors.get(id).into_iter().flatten().cloned()),
                )
                .join("\n"),
            )
        }
        Hit::Frame(id) => session
            .graphs()
            .frames(&session.site())
            .iter()
            .find(|it| it.id == *id && !it.notes.is_empty())
            .map(|it| it.notes.clone()),
        _ => None,
    }
}

impl Canvas {
    /// `at` is where anything new goes.
    fn run(&mut self, action: Action, session: &mut Session, at: Pos2) {
        let (nodes, site, context) = (session.place.nodes.clone(), session.site(), session.context.clone());
        match action {
            Action::QuickAdd => quick_add::open(session, at, None),
            Action::Find => quick_add::find_node(session),
            Action::Rename => nodes.into_iter().take(1).for_each(|id| {
                modal::ask_name(session, "Rename Node", id.clone(), move |session, new| {
                    fields::graph::rename(session, &id, new)
                })
            }),
            Action::Copy => session.graphs().copy(&site, &nodes).into_iter().for_each(|text| context.copy_text(text)),
            Action::Paste => {
                self.paste_at = Some(at);
                context.send_viewport_cmd(egui::ViewportCommand::RequestPaste);
            }
            Action::Duplicate => {
                let corner = Sheet::new(session.graphs(), &site, &session.place)
                    .bounds(&nodes)
                    .map_or(at, |it| it.min + vec2(40.0, 40.0));
                session.graphs().copy(&site, &nodes).into_iter().for_each(|text| edits::paste(session, &text, corner));
            }
            Action::Delete => drop(match std::mem::replace(&mut self.chosen, Hit::Nothing) {
                Hit::Wire(wire, _) => {
                    session.edit_graph("Disconnect", |graphs, site| graphs.disconnect(site, &wire.to, true))
                }
                Hit::Point(wire, number) => session.edit_graph("Remove Reroute Point", |graphs, site| {
                    edits::reroute(graphs, site, &wire, |points| {
                        drop(points.drain(number.min(points.len())..points.len().min(number + 1)))
                    })
                }),
                _ => session.edit_graph("Delete Nodes", |graphs, site| graphs.remove_nodes(site, &nodes)),
            }),
            Action::SelectAll => session.select_nodes(Vec::from_iter(
                session.graphs().configuration(&site).into_iter().flat_map(|it| &it.nodes).map(|it| it.id.clone()),
            )),
            Action::Deselect if session.place.trace.take().is_none() => session.select_nodes([]),
            Action::Deselect => {}
            Action::FitGraph | Action::FitSelection => {
                (session.place.lens, self.fits_all) = (None, action == Action::FitGraph)
            }
            Action::ActualSize => session.place.lens.iter_mut().for_each(|lens| lens.zoom = 1.0),
            Action::Travel { is_back } => session.travel(is_back),
            Action::NextProblem { is_back } => {
                let problems = Vec::from_iter(session.problems().into_iter().filter(|it| it.card().is_some()));
                let step = if is_back { problems.len().saturating_sub(1) } else { 1 };
                self.problem =
                    self.problem.map_or(if is_back { step } else { 0 }, |last| last + step).checked_rem(problems.len());
                self.problem.into_iter().for_each(|index| go_to_problem(session, &problems[index]));
            }
        }
        context.request_repaint();
    }

    fn breadcrumbs(ui: &mut Ui, session: &mut Session) {
        for (title, name, is_back, can) in [
            ("◀", "Back", true, session.visits.can_travel()[0]),
            ("▶", "Forward", false, session.visits.can_travel()[1]),
        ] {
            if widgets::named(ui.add_enabled(can, egui::Button::new(title)), name).on_hover_text(name).clicked() {
                session.travel(is_back);
            }
        }
        let trail = session.place.trail.clone();
        for (level, site) in trail.sites(session.graphs()).iter().enumerate() {
            let title = level.checked_sub(1).map_or(site.to_string(), |last| format!("› {}", trail.nodes[last]));
            let crumb = widgets::named(
                ui.add(egui::Button::new(title).frame_when_inactive(false)),
                &format!("Breadcrumb {level}"),
            );
            if crumb.on_hover_text(site.to_string()).clicked() && level < trail.nodes.len() {
                session.visit_trail(Trail { start: trail.start.clone(), nodes: trail.nodes[..level].into() });
            }
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, session: &mut Session) {
        let (centre, zoom) = session.place.lens.map_or((Pos2::ZERO, 1.0), |it| (it.centre, it.zoom));
        ui.spacing_mut().item_spacing.x = 3.0;
        Self::breadcrumbs(ui, session);
        ui.add_space(8.0);
        let count = session.problems().iter().filter_map(Problem::card).count();
        let buttons = [
            ("Add…".into(), Action::QuickAdd),
            ("Find…".into(), Action::Find),
            ("Fit".into(), Action::FitGraph),
            (format!("{:.0}%", 100.0 * zoom), Action::ActualSize),
        ];
        for (title, action) in buttons
            .into_iter()
            .chain((count > 0).then(|| (format!("Next Problem ({count})"), Action::NextProblem { is_back: false })))
        {
            let Some(Command(name, keys, _)) = COMMANDS.iter().find(|it| it.2 == action) else { continue };
            let help = format!(
                "{} ({})",
                name.trim_end_matches('…'),
                keys.map(|it| ui.ctx().format_shortcut(&it)).unwrap_or_default()
            );
            if ui.button(title).on_hover_text(help).clicked() {
                self.run(action, session, centre);
            }
        }
        ui.add_space(8.0);
        for direction in [Direction::Upstream, Direction::Downstream] {
            let is_on = session.place.trace == Some(direction);
            let button = ui.add_enabled(
                !session.place.nodes.is_empty(),
                egui::Button::new(format!("{direction:?}")).selected(is_on),
            );
            if button.on_disabled_hover_text("Select a node to trace its dependencies").clicked() {
                session.place.trace = (!is_on).then_some(direction);
            }
        }
        widgets::toggle(ui, "Order", &mut self.shows_plan, "Marks each node with its place in the plan");
    }

    fn shortcuts(&mut self, ui: &Ui, session: &mut Session, at: Pos2) {
        Command::pressed(&COMMANDS, ui).into_iter().for_each(|action| self.run(action, session, at));
        for event in ui.input(|input| input.events.clone()) {
            match event {
                egui::Event::Copy => self.run(Action::Copy, session, at),
                egui::Event::Cut => {
                    [Action::Copy, Action::Delete].into_iter().for_each(|action| self.run(action, session, at))
                }
                egui::Event::Paste(text) => edits::paste(session, &text, self.paste_at.take().unwrap_or(at)),
                egui::Event::PointerButton {
                    button: button @ (PointerButton::Extra1 | PointerButton::Extra2),
                    pressed: true,
                    ..
                } => session.travel(button == PointerButton::Extra1),
                _ => {}
            }
        }
    }

    fn lens(&mut self, session: &mut Session, sheet: &Sheet, response: &egui::Response) -> Lens {
        let fit = |content: Rect| (Lens::fitting(content, response.rect.shrink(10.0), *ZOOMS.start()..=1.0), content);
        let mut lens = match (session.place.lens, self.fitted) {
            (Some(lens), Some((fitted, content))) if lens == fitted => self.fitted.insert(fit(content)).0,
            (Some(lens), _) => lens,
            (None, _) => {
                let chosen = sheet.bounds(&session.place.nodes).filter(|_| !std::mem::take(&mut self.fits_all));
                response.ctx.request_repaint();
                self.fitted
                    .insert(fit(chosen
                        .or(sheet.bounds(&Default::default()))
                        .unwrap_or(Rect::from_pos(Pos2::ZERO).expand(1.0))))
                    .0
            }
        };
        lens.follow_wheel(response, ZOOMS);
        *session.place.lens.insert(lens)
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.horizontal_wrapped(|ui| self.toolbar(ui, session));
        let (panel, response) =
            ui.allocate_exact_size(ui.available_size().max(vec2(48.0, 48.0)), Sense::click_and_drag());
        let response = widgets::named(response, "Canvas sheet");
        ui.set_clip_rect(panel.intersect(ui.clip_rect()));
        ui.painter().rect_filled(panel, 0, theme::WELL);
        let sheet = Sheet::new(session.graphs(), &session.site(), &session.place);
        let lens = self.lens(session, &sheet, &response);
        let hovered = self.follow_pointer(ui, &response, session, &sheet, lens.on_screen(panel).inverse());
        response.context_menu(|ui| self.context_menu(ui, session, &sheet));
        if session.has_keys(Tab::Canvas) && self.drag.is_none() {
            self.shortcuts(
                ui,
                session,
                response.hover_pos().map_or(lens.centre, |it| lens.on_screen(panel).inverse() * it),
            );
        }
        self.inspector.take_if(|inspector| !inspector.show(ui, session, &hovered));
        // The edits above may have changed the graph or the place, so the sheet is made again.
        let (site, on_screen) = (session.site(), session.place.lens.unwrap_or(lens).on_screen(panel));
        let (sheet, notes) =
            (Sheet::new(session.graphs(), &site, &session.place), Notes::new(session, &site, self.shows_plan));
        let caption = |corner, color, text: &str| widgets::caption(ui, panel, corner, color, text.into());
        let Some(configuration) = session.graphs().configuration(&site) else {
            return caption(
                egui::Align2::CENTER_CENTER,
                theme::ERROR,
                &format!("{} cannot be read. The Error List leads to the line.", site.file),
            );
        };
        let brush = paint::Brush {
            ui,
            on_screen,
            configuration,
            place: &session.place,
            notes: &notes,
            hovered: &hovered,
            chosen: &self.chosen,
        };
        brush.sheet(&sheet);
        self.paint_drag(&brush, &sheet);
        if configuration.nodes.is_empty() {
            caption(
                egui::Align2::CENTER_BOTTOM,
                theme::MUTED,
                "Double-click to add a node. Right-click for inputs and outputs.",
            );
        } else if self.shows_plan && notes::plan(session).is_some_and(|(_, is_current)| !is_current) {
            caption(egui::Align2::LEFT_BOTTOM, theme::WARNING, "The order is that of an earlier draft");
        }
        if let Some(text) = tooltip(session, &sheet, &notes, &hovered).filter(|_| self.drag.is_none()) {
            response.on_hover_text_at_pointer(text);
        }
    }
}
