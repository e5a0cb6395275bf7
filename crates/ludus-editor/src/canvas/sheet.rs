//! A configuration as shapes on a plane, and what lies under a point of it.

use crate::session::Place;
use crate::widgets::distance_to_line;
use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};
use glam::IVec2;
use ludus_graph::document::ports::{Port, Ports};
use ludus_graph::document::{Configuration, Edge, Frame, PortType};
use ludus_project::graph::cards::{Area, Card};
use ludus_project::graph::{Graphs, Site, split};
use std::collections::{BTreeMap, BTreeSet};

pub const FRAME_HEADING: f32 = 26.0;
/// How near the pointer must come to hit something, in points of the screen at any zoom.
const GRIP: f32 = 8.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Hit {
    Nothing,
    /// The end of a wire, and whether it is an input.
    Port(String, bool),
    Card(String),
    /// A wire, and the index of the segment that was hit.
    Wire(Edge, usize),
    /// A wire, and the index of the reroute point that was hit.
    Point(Edge, usize),
    Frame(String),
    FrameCorner(String),
}

/// A collapsed frame. Its card's ports are named for the whole ends that they stand for.
pub struct Stage {
    pub frame: Frame,
    pub card: Card,
    pub members: BTreeSet<String>,
}

pub struct Wire {
    pub edge: Edge,
    pub r#type: PortType,
    /// Its ends, with any points of its route between.
    pub points: Vec<Pos2>,
    pub can_route: bool,
}

#[derive(Default)]
pub struct Sheet {
    pub cards: Vec<Card>,
    pub frames: Vec<Frame>,
    pub stages: Vec<Stage>,
    /// The ports' positions and types. The key is `node.port`, and whether the port is an input.
    pub sockets: BTreeMap<(String, bool), (Pos2, PortType)>,
    pub wires: Vec<Wire>,
}

pub fn point(at: IVec2) -> Pos2 {
    pos2(at.x as f32, at.y as f32)
}

pub fn whole(at: Vec2) -> IVec2 {
    IVec2::new(at.x.round() as i32, at.y.round() as i32)
}

pub fn rect(area: Area) -> Rect {
    Rect::from_min_max(point(area.min), point(area.max))
}

/// Samples a wire's Bézier curve, which is horizontal at both ends.
pub fn curve(from: Pos2, to: Pos2) -> Vec<Pos2> {
    let pull = vec2((0.5 * (to.x - from.x).abs()).clamp(0.25 * from.distance(to).min(160.0), 160.0), 0.0);
    let shape = CubicBezierShape::from_points_stroke(
        [from, from + pull, to - pull, to],
        false,
        Default::default(),
        eframe::egui::Stroke::NONE,
    );
    (0..=24).map(|step| shape.sample(step as f32 / 24.0)).collect()
}

impl Stage {
    fn new(graphs: &Graphs, configuration: &Configuration, frame: &Frame, members: BTreeSet<String>) -> Self {
        let is_within = |end: &str| members.contains(split(end).0);
        let crossing = Vec::from_iter(configuration.wires().filter(|it| is_within(&it.from) != is_within(&it.to)));
        let side = |is_input: bool| {
            let ends = BTreeSet::from_iter(
                crossing.iter().map(|it| if is_input { &it.to } else { &it.from }).filter(|end| is_within(end)),
            );
            ends.into_iter()
                .filter_map(|end| {
                    Some(Port { id: end.clone(), target: None, ..graphs.port(configuration, end, is_input).ok()? })
                })
                .collect()
        };
        let card = Card::new(&frame.id, Ports { inputs: side(true), outputs: side(false) });
        Self {
            frame: frame.clone(),
            card: Card { area: card.area.moved_to(Area::of_frame(frame).min), ..card },
            members,
        }
    }
}

impl Sheet {
    pub fn new(graphs: &Graphs, site: &Site, place: &Place) -> Self {
        let Some(configuration) = graphs.configuration(site) else { return Self::default() };
        let mut sheet = Self { cards: graphs.cards(configuration), ..Self::default() };
        for frame in graphs.frames(site) {
            let members = Graphs::members(frame, &sheet.cards);
            match frame.collapsed
                && graphs.can_collapse(site, frame, &sheet.cards)
                && place.revealed.as_ref().is_none_or(|it| !members.contains(it))
            {
                true => sheet.stages.push(Stage::new(graphs, configuration, frame, members)),
                false => sheet.frames.push(frame.clone()),
            }
        }
        let hidden = BTreeSet::from_iter(sheet.stages.iter().flat_map(|it| &it.members).cloned());
        sheet.cards.retain(|card| !hidden.contains(&card.id));
        for (card, owner) in sheet
            .cards
            .iter()
            .map(|it| (it, format!("{}.", it.id)))
            .chain(sheet.stages.iter().map(|it| (&it.card, String::new())))
        {
            for (side, port) in
                card.rows.iter().flat_map(|row| (0..2).filter_map(|side| Some((side, row[side].as_ref()?))))
            {
                let at = point(card.area.min.saturating_add(card.socket(side, &port.id).unwrap_or_default()));
                sheet.sockets.insert((format!("{owner}{}", port.id), side == 0), (at, port.r#type));
            }
        }
        for edge in configuration.wires() {
            let Some((&(from, r#type), &(to, _))) =
                sheet.sockets.get(&(edge.from.clone(), false)).zip(sheet.sockets.get(&(edge.to.clone(), true)))
            else {
                continue;
            };
            let owners = [&edge.from, &edge.to].map(|end| split(end).0);
            let can_route = !owners.iter().any(|it| hidden.contains(*it));
            if !sheet.stages.iter().any(|stage| owners.iter().all(|it| stage.members.contains(*it))) {
                let route = Graphs::route(configuration, &edge).into_iter().filter(|_| can_route).map(point);
                sheet.wires.push(Wire {
                    points: [from].into_iter().chain(route).chain([to]).collect(),
                    edge,
                    r#type,
                    can_route,
                });
            }
        }
        sheet
    }

    /// Gives the bounds of some nodes, or of everything if `nodes` is empty.
    pub fn bounds(&self, nodes: &BTreeSet<String>) -> Option<Rect> {
        let cards = self.cards.iter().filter(|it| nodes.is_empty() || nodes.contains(&it.id));
        let stages =
            self.stages.iter().filter(|it| nodes.is_empty() || !it.members.is_disjoint(nodes)).map(|it| &it.card);
        let points = self.wires.iter().flat_map(|it| &it.points).map(|it| Rect::from_pos(*it));
        let rest = self.frames.iter().map(|it| rect(Area::of_frame(it))).chain(points).filter(|_| nodes.is_empty());
        cards.chain(stages).map(|it| rect(it.area)).chain(rest).reduce(Rect::union)
    }

    pub fn hit(&self, at: Pos2, zoom: f32) -> Hit {
        let grip = GRIP / zoom;
        let sockets = self
            .sockets
            .iter()
            .map(|(key, (it, _))| (key, it.distance(at)))
            .filter(|(_, distance)| *distance <= grip.clamp(8.0, 16.0));
        let port =
            sockets.min_by(|a, b| a.1.total_cmp(&b.1)).map(|((end, is_input), _)| Hit::Port(end.clone(), *is_input));
        let card = || self.cards.iter().rfind(|it| rect(it.area).contains(at)).map(|it| Hit::Card(it.id.clone()));
        let stage =
            || self.stages.iter().rfind(|it| rect(it.card.area).contains(at)).map(|it| Hit::Frame(it.frame.id.clone()));
        let on_wire = |wire: &Wire| {
            let point = wire.points[1..wire.points.len() - 1].iter().position(|it| it.distance(at) <= grip);
            let piece =
                || wire.points.windows(2).position(|ends| distance_to_line(&curve(ends[0], ends[1]), at) <= 0.6 * grip);
            point.map(|it| Hit::Point(wire.edge.clone(), it)).or_else(|| Some(Hit::Wire(wire.edge.clone(), piece()?)))
        };
        let wire = || self.wires.iter().filter_map(on_wire).min_by_key(|hit| matches!(hit, Hit::Wire(..)));
        let on_frame = |frame: &Frame| match rect(Area::of_frame(frame)) {
            area if area.max.distance(at) <= 2.0 * grip => Some(Hit::FrameCorner(frame.id.clone())),
            area => (area.contains(at) && at.y < area.top() + FRAME_HEADING.max(2.0 * grip))
                .then(|| Hit::Frame(frame.id.clone())),
        };
        port.or_else(card)
            .or_else(stage)
            .or_else(wire)
            .or_else(|| self.frames.iter().rev().find_map(on_frame))
            .unwrap_or(Hit::Nothing)
    }
}
