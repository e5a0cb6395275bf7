//! Drawing a sheet.

use super::notes::Notes;
use super::sheet::{FRAME_HEADING, Hit, Sheet, Stage, curve, rect};
use crate::session::Place;
use crate::{fields, theme, widgets};
use eframe::egui::emath::TSTransform;
use eframe::egui::{self, Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, StrokeKind, Ui, Vec2, vec2};
use ludus_graph::document::{Configuration, Edge, Frame};
use ludus_project::graph::cards::{Area, Card, FOOTER, HEADER, ROW, WIDTH};
use ludus_project::graph::{INPUTS, split};

/// Below these zooms, a card has no port names, and then no second lines.
const PORT_NAMES_ZOOM: f32 = 0.47;
const DETAILS_ZOOM: f32 = 0.7;
const LEAST_TEXT: f32 = 10.0;

pub struct Brush<'a> {
    pub ui: &'a Ui,
    pub on_screen: TSTransform,
    pub configuration: &'a Configuration,
    pub place: &'a Place,
    pub notes: &'a Notes,
    pub hovered: &'a Hit,
    /// The wire or reroute point that is selected.
    pub chosen: &'a Hit,
}

fn colour(frame: &Frame) -> Color32 {
    Color32::from_hex(&frame.colour).unwrap_or(theme::MUTED)
}

fn listed(numbers: &[usize]) -> String {
    match numbers {
        [first, .., last] if numbers.len() > 3 => format!("{first}…{last}"),
        _ => Vec::from_iter(numbers.iter().map(usize::to_string)).join(", "),
    }
}

impl Brush<'_> {
    fn zoom(&self) -> f32 {
        self.on_screen.scaling
    }

    /// One line, cut to a width of the sheet. It shrinks with the zoom only while it stays readable.
    fn text(&self, painter: &Painter, (at, anchor, width): (Pos2, Align2, f32), text: &str, size: f32, color: Color32) {
        // Whole sizes keep the font's atlas small.
        let mut job = egui::text::LayoutJob::simple_singleline(
            text.into(),
            FontId::proportional((size * self.zoom()).round().clamp(LEAST_TEXT, 64.0)),
            color,
        );
        job.wrap = egui::text::TextWrapping::truncate_at_width(width * self.zoom());
        let galley = painter.layout_job(job);
        if width * self.zoom() >= 24.0 {
            painter.galley(anchor.anchor_size(self.on_screen * at, galley.size()).min, galley, color);
        }
    }

    fn grid(&self) {
        let (panel, spacing) =
            (self.ui.clip_rect(), 100.0 * self.zoom() * 5f32.powf((0.3 / self.zoom()).log(5.0).ceil().max(0.0)));
        let lines = |start: f32, range: egui::Rangef| {
            std::iter::successors(Some(range.min + (start - range.min).rem_euclid(spacing)), move |at| {
                Some(at + spacing)
            })
            .take_while(move |at| *at < range.max)
        };
        let stroke = (1.0, Color32::from_white_alpha(5));
        lines(self.on_screen.translation.x, panel.x_range())
            .for_each(|x| _ = self.ui.painter().vline(x, panel.y_range(), stroke));
        lines(self.on_screen.translation.y, panel.y_range())
            .for_each(|y| _ = self.ui.painter().hline(panel.x_range(), y, stroke));
    }

    fn frame(&self, frame: &Frame) {
        let (area, painter) = (rect(Area::of_frame(frame)), self.ui.painter());
        let (whole, heading) = (self.on_screen * area, self.on_screen * area.with_max_y(area.top() + FRAME_HEADING));
        painter.rect(whole, 4, colour(frame).gamma_multiply(0.12), (1.0, colour(frame)), StrokeKind::Inside);
        painter.rect_filled(heading, 4, colour(frame).gamma_multiply(0.5));
        painter.line_segment([whole.max - vec2(11.0, 2.0), whole.max - vec2(2.0, 11.0)], (2.0, colour(frame)));
        let line = |down: f32| (area.min + vec2(8.0, down), Align2::LEFT_CENTER, area.width() - 16.0);
        self.text(painter, line(0.5 * FRAME_HEADING), &frame.title, 14.0, Color32::WHITE);
        if self.zoom() >= PORT_NAMES_ZOOM {
            self.text(painter, line(1.5 * FRAME_HEADING), &frame.notes.replace('\n', " "), 12.0, theme::MUTED);
        }
        widgets::landmark(self.ui, heading, &format!("Frame {}", frame.title));
    }

    /// How strongly a wire shows: fully, as usual, or faintly.
    fn emphasis(&self, edge: &Edge) -> f32 {
        let owners = [&edge.from, &edge.to].map(|end| split(end).0);
        let is_lit = match (&self.notes.traced, self.hovered) {
            (Some(traced), _) => Some(owners.iter().all(|it| traced.contains(*it))),
            (None, Hit::Port(end, is_input)) => Some(end == if *is_input { &edge.to } else { &edge.from }),
            _ => (!self.place.nodes.is_empty()).then(|| owners.iter().any(|it| self.place.nodes.contains(*it))),
        };
        match is_lit {
            Some(true) => 1.0,
            None if self.notes.active.contains(owners[1]) => 0.8,
            Some(false) if self.notes.traced.is_none() && self.notes.active.contains(owners[1]) => 0.55,
            _ => 0.3,
        }
    }

    pub fn wire(&self, points: &[Pos2], width: f32, color: Color32) {
        let line = points.windows(2).flat_map(|ends| curve(ends[0], ends[1]).into_iter().skip(1));
        self.ui.painter().line(
            points[..1].iter().copied().chain(line).map(|it| self.on_screen * it).collect(),
            (width * self.zoom().clamp(0.7, 1.5), color),
        );
    }

    /// Paints a card's body, header and port names, with `strength` as their opacity.
    fn plate(&self, card: &Card, [title, subtitle]: [&str; 2], fill: Color32, strength: f32) -> Painter {
        let (area, mut painter, radius) =
            (rect(card.area), self.ui.painter().clone(), (6.0 * self.zoom()).min(12.0) as u8);
        painter.rect_filled(self.on_screen * area, radius, theme::WELL);
        painter.multiply_opacity(strength);
        painter.rect(self.on_screen * area, radius, theme::CARD, (1.0, theme::LINE), StrokeKind::Inside);
        painter.rect_filled(
            self.on_screen * area.with_max_y(area.top() + HEADER as f32 - 2.0),
            CornerRadius { sw: 0, se: 0, ..radius.into() },
            fill,
        );
        let (line, has_details) = (
            |down: f32| (area.min + vec2(8.0, down), Align2::LEFT_CENTER, area.width() - 12.0),
            self.zoom() >= DETAILS_ZOOM,
        );
        self.text(
            &painter,
            line(if has_details { 12.0 } else { 19.0 }),
            title,
            if has_details { 14.0 } else { 19.0 },
            Color32::WHITE,
        );
        if has_details {
            self.text(&painter, line(28.0), subtitle, 11.5, Color32::from_white_alpha(190));
        }
        for (number, [input, output]) in card.rows.iter().enumerate().filter(|_| self.zoom() >= PORT_NAMES_ZOOM) {
            let (down, room) = (
                (HEADER + ROW * number as i32 + ROW / 2) as f32,
                if input.is_some() && output.is_some() { 0.5 } else { 1.0 } * (WIDTH as f32 - 24.0),
            );
            for (port, across, anchor) in
                [(input, 11.0, Align2::LEFT_CENTER), (output, WIDTH as f32 - 11.0, Align2::RIGHT_CENTER)]
            {
                port.iter().for_each(|it| {
                    self.text(&painter, (area.min + vec2(across, down), anchor, room), &it.id, 13.0, theme::TEXT)
                });
            }
        }
        painter
    }

    fn footer(&self, painter: &Painter, area: Rect, text: &str, color: Color32) {
        if self.zoom() >= DETAILS_ZOOM {
            self.text(
                painter,
                (area.left_bottom() + vec2(8.0, -0.5 * FOOTER as f32), Align2::LEFT_CENTER, area.width() - 12.0),
                text,
                11.5,
                color,
            );
        }
    }

    /// A label on a card's top edge, at one size for every zoom.
    fn badge(&self, area: Rect, anchor: Align2, text: &str, fill: Color32) {
        let (painter, whole) = (self.ui.painter(), self.on_screen * area);
        let galley = painter.layout_no_wrap(text.into(), FontId::proportional(11.5), Color32::BLACK);
        let plate = anchor.anchor_size(
            if anchor == Align2::LEFT_BOTTOM { whole.left_top() } else { whole.right_top() },
            galley.size() + vec2(8.0, 0.0),
        );
        painter.rect_filled(plate, 3, fill);
        painter.galley(plate.min + vec2(4.0, 0.0), galley, Color32::BLACK);
    }

    fn outline(&self, area: Rect, is_selected: bool, errors: usize) {
        for (applies, color, gap) in
            [(errors > 0, theme::ERROR, 0.0), (is_selected, theme::SELECTED, if errors > 0 { 3.0 } else { 0.0 })]
        {
            if applies {
                self.ui.painter().rect_stroke(
                    (self.on_screen * area).expand(gap),
                    (6.0 * self.zoom()).min(12.0),
                    (2.0, color),
                    StrokeKind::Outside,
                );
            }
        }
        if errors > 0 {
            self.badge(area, Align2::LEFT_BOTTOM, "!", theme::ERROR);
        }
    }

    fn is_traced(&self, id: &String) -> bool {
        self.notes.traced.as_ref().is_none_or(|traced| traced.contains(id))
    }

    fn card(&self, card: &Card) {
        let (id, area) = (&card.id, rect(card.area));
        let kind = self.configuration.position(id).map(|index| &self.configuration.nodes[index].kind);
        let (title, subtitle) = match kind {
            Some(ludus_graph::document::Kind::Subgraph(it)) => {
                (id.as_str(), ludus_project::graph::Site::of(it).to_string())
            }
            Some(kind) => (id.as_str(), fields::graph::kind_name(kind)),
            None => (if id == INPUTS { "Inputs" } else { "Outputs" }, "Interface".into()),
        };
        let state = match kind {
            Some(kind) if !kind.is_enabled() => Some("Disabled: bypassed"),
            Some(_) if !self.notes.active.contains(id) => Some("Inactive branch"),
            _ => None,
        };
        let painter = self.plate(
            card,
            [title, &subtitle],
            theme::of_node(kind),
            if !self.is_traced(id) {
                0.3
            } else if state.is_some() {
                0.65
            } else {
                1.0
            },
        );
        self.footer(
            &painter,
            area,
            state.or(self.notes.sizes.get(id).map(String::as_str)).unwrap_or_default(),
            if state.is_some() { theme::WARNING } else { theme::MUTED },
        );
        self.outline(area, self.place.nodes.contains(id), self.notes.errors.get(id).map_or(0, Vec::len));
        match self.notes.orders.get(id) {
            Some(Ok(numbers)) => self.badge(area, Align2::RIGHT_BOTTOM, &listed(numbers), theme::ACCENT),
            Some(Err(reason)) => self.badge(area, Align2::RIGHT_BOTTOM, reason, theme::MUTED),
            None => {}
        }
        widgets::landmark(self.ui, self.on_screen * area.with_max_y(area.top() + HEADER as f32), &format!("Node {id}"));
    }

    fn stage(&self, Stage { frame, card, members }: &Stage) {
        let (area, count) = (rect(card.area), format!("{} nodes", members.len()));
        let painter = self.plate(
            card,
            [&frame.title, &count],
            colour(frame).gamma_multiply(0.7),
            if members.iter().any(|it| self.is_traced(it)) { 1.0 } else { 0.3 },
        );
        self.footer(&painter, area, "Double-click to expand", theme::MUTED);
        self.outline(
            area,
            !members.is_disjoint(&self.place.nodes),
            members.iter().filter_map(|it| self.notes.errors.get(it)).flatten().count(),
        );
        let mut numbers =
            Vec::from_iter(members.iter().filter_map(|it| self.notes.orders.get(it)?.as_ref().ok()).flatten().copied());
        numbers.sort_unstable();
        if !numbers.is_empty() {
            self.badge(area, Align2::RIGHT_BOTTOM, &listed(&numbers), theme::ACCENT);
        }
        widgets::landmark(
            self.ui,
            self.on_screen * area.with_max_y(area.top() + HEADER as f32),
            &format!("Stage {}", frame.title),
        );
    }

    pub fn sheet(&self, sheet: &Sheet) {
        let (painter, radius) = (self.ui.painter(), (5.0 * self.zoom()).clamp(2.5, 9.0));
        self.grid();
        sheet.frames.iter().for_each(|frame| self.frame(frame));
        for wire in &sheet.wires {
            let is_its = |hit: &Hit| matches!(hit, Hit::Wire(edge, _) if *edge == wire.edge);
            let (emphasis, is_chosen) = (self.emphasis(&wire.edge), is_its(self.chosen));
            let color = if is_chosen { Color32::WHITE } else { theme::of_port(wire.r#type).gamma_multiply(emphasis) };
            self.wire(
                &wire.points,
                if is_chosen || is_its(self.hovered) || emphasis == 1.0 { 3.0 } else { 2.0 },
                color,
            );
            for (number, point) in wire.points[1..wire.points.len() - 1].iter().enumerate() {
                painter.circle_filled(
                    self.on_screen * *point,
                    4.5,
                    if *self.chosen == Hit::Point(wire.edge.clone(), number) {
                        Color32::WHITE
                    } else {
                        color.to_opaque()
                    },
                );
            }
            let middle = self.on_screen * curve(wire.points[0], wire.points[1])[12];
            widgets::landmark(
                self.ui,
                Rect::from_center_size(middle, Vec2::splat(4.0)),
                &format!("Wire to {}", wire.edge.to),
            );
        }
        let is_visible = |card: &Card| (self.on_screen * rect(card.area)).expand(20.0).intersects(self.ui.clip_rect());
        sheet.cards.iter().filter(|card| is_visible(card)).for_each(|card| self.card(card));
        sheet.stages.iter().for_each(|stage| self.stage(stage));
        for (key @ (end, is_input), (at, r#type)) in &sheet.sockets {
            let (at, color) = (self.on_screen * *at, theme::of_port(*r#type));
            let is_wired = sheet.wires.iter().any(|it| end == if *is_input { &it.edge.to } else { &it.edge.from });
            let grown = radius + if *self.hovered == Hit::Port(end.clone(), *is_input) { 2.0 } else { 0.0 };
            painter.circle(at, grown, if is_wired { color } else { theme::WELL }, (1.5, color));
            if self.place.ringed.as_ref() == Some(key) {
                painter.circle_stroke(at, radius + 5.0, (2.0, theme::ERROR));
            }
            widgets::landmark(
                self.ui,
                Rect::from_center_size(at, Vec2::splat(2.0 * radius)),
                &format!("{} {end}", if *is_input { "Input" } else { "Output" }),
            );
        }
    }
}
