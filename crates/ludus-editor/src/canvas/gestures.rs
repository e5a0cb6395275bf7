//! What the pointer does on the canvas.

use super::edits::{add_point, connect, reroute, set_collapsed};
use super::paint::Brush;
use super::sheet::{Hit, Sheet, rect, whole};
use super::{Canvas, quick_add};
use crate::session::{Session, brief};
use crate::{dialogs, theme, widgets};
use eframe::egui::{self, Key, PointerButton, Pos2, Rect, Response, Ui, vec2};
use ludus_graph::document::{Edge, Frame, Kind};
use ludus_project::graph::cards::GAP;
use std::collections::BTreeSet;

pub struct Drag {
    /// What was taken hold of, and where on the sheet. `None` pans.
    held: Option<Hit>,
    start: Pos2,
    /// For a box: the selection that it adds to.
    kept: BTreeSet<String>,
    /// For a wire: the last that was tried, and why it would be refused.
    tried: Option<(Edge, Option<String>)>,
}

/// The wire between two ports, if one is an input and the other an output.
fn wire_between((end, is_input): (&String, bool), other: &Hit) -> Option<Edge> {
    let Hit::Port(far, is_far_input) = other else { return None };
    // Two inputs or two outputs still make a wire, so that the graph's check can say why it is refused.
    (far != end || *is_far_input != is_input).then(|| {
        if is_input { Edge { from: far.clone(), to: end.clone() } } else { Edge { from: end.clone(), to: far.clone() } }
    })
}

impl Canvas {
    fn click(&mut self, ui: &Ui, session: &mut Session, sheet: &Sheet, hit: &Hit) {
        let (modifiers, mut nodes) = (ui.input(|input| input.modifiers), session.place.nodes.clone());
        self.chosen = if matches!(hit, Hit::Wire(..) | Hit::Point(..)) { hit.clone() } else { Hit::Nothing };
        match hit {
            Hit::Port(end, false) => {
                return quick_add::open(
                    session,
                    sheet.sockets[&(end.clone(), false)].0 + vec2(GAP.x as f32, 0.0),
                    Some(end.clone()),
                );
            }
            Hit::Card(id) if modifiers.command && nodes.contains(id) => drop(nodes.remove(id)),
            Hit::Card(id) if modifiers.command || modifiers.shift => drop(nodes.insert(id.clone())),
            Hit::Card(id) => nodes = [id.clone()].into(),
            _ => nodes.clear(),
        }
        session.select_nodes(nodes);
    }

    fn double_click(&mut self, session: &mut Session, sheet: &Sheet, hit: &Hit, at: Pos2) {
        match hit {
            Hit::Nothing => quick_add::open(session, at, None),
            Hit::Card(id) => match session.graphs().node(&session.site(), id) {
                Some(Kind::Subgraph(_)) => session.enter(id),
                Some(_) => dialogs::graph::details(session, None),
                None => dialogs::graph::interface(session),
            },
            Hit::Wire(edge, piece) if sheet.wires.iter().any(|it| it.edge == *edge && it.can_route) => {
                add_point(session, edge, *piece, at)
            }
            Hit::Frame(id) => {
                match (sheet.stages.iter().find(|it| it.frame.id == *id), sheet.frames.iter().find(|it| it.id == *id)) {
                    (Some(stage), _) => set_collapsed(session, &stage.frame, false),
                    (_, frame) => frame.into_iter().for_each(|it| dialogs::graph::frame(session, it.clone())),
                }
            }
            _ => {}
        }
    }

    fn take_hold(&mut self, ui: &Ui, session: &mut Session, held: Option<Hit>, start: Pos2) {
        let adds = ui.input(|input| input.modifiers.shift || input.modifiers.command);
        let kept = if adds { session.place.nodes.clone() } else { BTreeSet::new() };
        if let Some(Hit::Card(id)) = &held
            && !session.place.nodes.contains(id)
        {
            session.select_nodes(kept.iter().cloned().chain([id.clone()]));
        }
        session.end_gesture();
        self.drag = Some(Drag { held, start, kept, tried: None });
    }

    fn drag_to(session: &mut Session, sheet: &Sheet, drag: &mut Drag, (at, under): (Pos2, &Hit)) {
        let (site, offset, nodes) = (session.site(), whole(at - drag.start), session.place.nodes.clone());
        match &drag.held {
            Some(Hit::Card(_)) => session.gesture("Move Nodes", |draft| draft.graphs.move_nodes(&site, &nodes, offset)),
            Some(Hit::Frame(id)) => session.gesture("Move Frame", |draft| draft.graphs.move_frame(&site, id, offset)),
            Some(Hit::FrameCorner(id)) => session.gesture("Resize Frame", |draft| {
                let old = draft.graphs.frames(&site).iter().find(|it| it.id == *id).cloned();
                old.map_or(Ok(()), |it| {
                    draft.graphs.set_frame(
                        &site,
                        Frame { width: (it.width + offset.x).max(160), height: (it.height + offset.y).max(100), ..it },
                    )
                })
            }),
            Some(Hit::Point(wire, number)) => session.gesture("Move Reroute Point", |draft| {
                reroute(&mut draft.graphs, &site, wire, |points| {
                    points.get_mut(*number).into_iter().for_each(|it| *it += offset)
                })
            }),
            Some(Hit::Port(end, is_input)) => {
                let wire = wire_between((end, *is_input), under);
                let trial = |wire: Edge| {
                    (wire.clone(), session.graphs().clone().connect(&site, &wire).err().map(|error| brief(&error)))
                };
                drag.tried =
                    drag.tried.take().filter(|(last, _)| Some(last) == wire.as_ref()).or_else(|| wire.map(trial));
            }
            Some(Hit::Nothing | Hit::Wire(..)) => {
                let area = Rect::from_two_pos(drag.start, at);
                let within = sheet
                    .cards
                    .iter()
                    .filter(|it| !it.is_interface() && rect(it.area).intersects(area))
                    .map(|it| it.id.clone());
                session.select_nodes(within.chain(drag.kept.iter().cloned()));
            }
            None => {}
        }
    }

    /// Handles clicks and drags, and returns what is under the pointer. `to_sheet` maps the screen to the sheet.
    pub(super) fn follow_pointer(
        &mut self,
        ui: &Ui,
        response: &Response,
        session: &mut Session,
        sheet: &Sheet,
        to_sheet: egui::emath::TSTransform,
    ) -> Hit {
        let zoom = to_sheet.scaling.recip();
        let Some(at) = response.interact_pointer_pos().or(response.hover_pos()).map(|it| to_sheet * it) else {
            return Hit::Nothing;
        };
        let hit = sheet.hit(at, zoom);
        if let Some(start) =
            ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started()).map(|it| to_sheet * it)
        {
            let pans = !response.dragged_by(PointerButton::Primary) || ui.input(|input| input.key_down(Key::Space));
            self.take_hold(ui, session, (!pans).then(|| sheet.hit(start, zoom)), start);
        }
        if self.drag.take_if(|_| ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Escape))).is_some()
        {
            session.project.cancel();
        }
        if let Some(drag) = self.drag.as_mut().filter(|_| ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO)) {
            Self::drag_to(session, sheet, drag, (at, &hit));
            session
                .place
                .lens
                .iter_mut()
                .filter(|_| drag.held.is_none())
                .for_each(|lens| lens.centre += drag.start - at);
        }
        match self.drag.take_if(|_| !response.dragged()) {
            Some(Drag { tried: Some((wire, _)), .. }) => connect(session, &wire),
            Some(Drag { held: Some(Hit::Port(end, false)), .. }) if !matches!(hit, Hit::Card(_) | Hit::Port(..)) => {
                quick_add::open(session, at, Some(end))
            }
            _ if response.double_clicked() => self.double_click(session, sheet, &hit, at),
            _ if response.clicked() => self.click(ui, session, sheet, &hit),
            _ if response.secondary_clicked() => {
                if matches!(&hit, Hit::Card(id) if !session.place.nodes.contains(id)) {
                    self.click(ui, session, sheet, &hit);
                }
                self.menu = (hit.clone(), at);
            }
            _ => {}
        }
        hit
    }

    /// The box or the wire that is being drawn.
    pub(super) fn paint_drag(&self, brush: &Brush, sheet: &Sheet) {
        let Some((drag, pointer)) = self.drag.as_ref().zip(brush.ui.ctx().pointer_latest_pos()) else { return };
        match &drag.held {
            Some(Hit::Nothing | Hit::Wire(..)) => {
                let area = Rect::from_two_pos(brush.on_screen * drag.start, pointer);
                brush.ui.painter().rect(
                    area,
                    0,
                    theme::ACCENT.gamma_multiply(0.12),
                    (1.0, theme::ACCENT),
                    egui::StrokeKind::Inside,
                );
            }
            Some(Hit::Port(end, is_input)) => {
                let Some(&(socket, r#type)) = sheet.sockets.get(&(end.clone(), *is_input)) else { return };
                let (loose, refusal) =
                    (brush.on_screen.inverse() * pointer, drag.tried.as_ref().map(|(_, refusal)| refusal));
                let color =
                    refusal.map_or(theme::of_port(r#type), |it| if it.is_some() { theme::ERROR } else { theme::GOOD });
                brush.wire(&if *is_input { [loose, socket] } else { [socket, loose] }, 3.0, color);
                if let Some(Some(reason)) = refusal {
                    widgets::caption(
                        brush.ui,
                        brush.ui.clip_rect(),
                        egui::Align2::CENTER_TOP,
                        theme::ERROR,
                        reason.clone(),
                    );
                }
            }
            _ => {}
        }
    }
}
