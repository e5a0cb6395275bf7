//! Where each node is drawn, and how large. Edits need this too: a frame holds what lies within it.

use super::{Graphs, INPUTS, split};
use glam::IVec2;
use ludus_graph::document::ports::{Port, Ports};
use ludus_graph::document::{Configuration, Frame, Position};
use std::collections::{BTreeMap, BTreeSet};

pub const WIDTH: i32 = 180;
pub const HEADER: i32 = 40;
pub const ROW: i32 = 20;
pub const FOOTER: i32 = 22;
pub const GAP: IVec2 = IVec2::new(50, 24);
/// The height that is left for wires which pass over a column.
const LANE: i32 = 108;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub min: IVec2,
    pub max: IVec2,
}

#[derive(Clone, Debug)]
pub struct Card {
    /// A node's, or one of the two that stand for the interface.
    pub id: String,
    pub area: Area,
    /// An input and an output. One that is a later version of the other shares its row.
    pub rows: Vec<[Option<Port>; 2]>,
}

impl Area {
    pub fn of_frame(frame: &Frame) -> Self {
        let min = IVec2::new(frame.x, frame.y);
        Self { min, max: min.saturating_add(IVec2::new(frame.width, frame.height)) }
    }

    pub fn size(self) -> IVec2 {
        self.max.saturating_sub(self.min)
    }

    pub fn moved_to(self, min: IVec2) -> Self {
        Self { min, max: min.saturating_add(self.size()) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn holds(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn meets(self, other: Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }
}

impl Card {
    pub fn new(id: &str, Ports { inputs, outputs }: Ports) -> Self {
        let mut rows = Vec::from_iter(inputs.into_iter().map(|input| [Some(input), None]));
        let mut others = Vec::new();
        for output in outputs {
            let pair = output.target.as_ref().unwrap_or(&output.id);
            match rows
                .iter_mut()
                .find(|[input, taken]| taken.is_none() && input.as_ref().is_some_and(|it| it.id == *pair))
            {
                Some(row) => row[1] = Some(output),
                None => others.push(output),
            }
        }
        let first_free = rows.iter().rposition(|[_, output]| output.is_some()).map_or(0, |last| last + 1);
        rows.resize(rows.len().max(first_free + others.len()), [None, None]);
        rows[first_free..].iter_mut().zip(others).for_each(|(row, output)| row[1] = Some(output));
        let max = IVec2::new(WIDTH, HEADER + ROW * rows.len() as i32 + FOOTER);
        Self { id: id.into(), area: Area { min: IVec2::ZERO, max }, rows }
    }

    pub fn is_interface(&self) -> bool {
        self.id == INPUTS || self.id == Configuration::OUTPUTS
    }

    /// From the card's corner to an input, or with `side` 1, to an output.
    pub fn socket(&self, side: usize, port: &str) -> Option<IVec2> {
        let row = self.rows.iter().position(|row| row[side].as_ref().is_some_and(|it| it.id == port))?;
        Some(IVec2::new(WIDTH * side as i32, HEADER + ROW * row as i32 + ROW / 2))
    }
}

pub fn bounds<'a>(cards: impl IntoIterator<Item = &'a Card>) -> Option<Area> {
    cards.into_iter().map(|card| card.area).reduce(Area::union)
}

impl Graphs {
    /// The nodes in their order, and then the interface. Those that have no position are arranged under the rest.
    pub fn cards(&self, configuration: &Configuration) -> Vec<Card> {
        let card = |id: &str| {
            let mut ports = self.ports(configuration, id);
            // A scene's members are rarely wired one by one, so they show only once they are.
            let is_fed = |port: &Port| configuration.edges.iter().any(|edge| split(&edge.to) == (id, &port.id));
            ports.inputs.retain(|port| {
                ludus_graph::document::ports::SCENE_MEMBERS.iter().all(|(_, it)| *it != port.r#type)
                    || port.is_required
                    || is_fed(port)
            });
            Card::new(id, ports)
        };
        let mut cards = Vec::from_iter(configuration.nodes.iter().map(|node| card(&node.id)));
        let positions = configuration.layout.iter().flat_map(|layout| &layout.positions);
        let saved = BTreeMap::from_iter(positions.map(|it| (&it.node, IVec2::new(it.x, it.y))));
        let (mut placed, mut loose) = (Vec::new(), Vec::new());
        for card in &mut cards {
            match saved.get(&card.id) {
                Some(&corner) => {
                    card.area = card.area.moved_to(corner);
                    placed.push(&*card);
                }
                None => loose.push(card),
            }
        }
        let start = bounds(placed)
            .map_or(IVec2::ZERO, |area| IVec2::new(area.min.x, area.max.y).saturating_add(GAP * IVec2::Y));
        in_columns(&mut loose, configuration, start);
        let (all, step) = (bounds(&cards).unwrap_or_default(), IVec2::new(GAP.x, 0));
        let left = all.min.saturating_sub(step + WIDTH * IVec2::X);
        for (id, corner) in
            [(INPUTS, left), (Configuration::OUTPUTS, IVec2::new(all.max.x, all.min.y).saturating_add(step))]
        {
            let card = card(id);
            cards.extend((!card.rows.is_empty()).then(|| Card { area: card.area.moved_to(corner), ..card }));
        }
        cards
    }
}

/// Each card lies as far right as its consumers allow. Within a column, cards follow the order of what feeds them,
/// after Sugiyama, Tagawa and Toda 1981, "Methods for Visual Understanding of Hierarchical System Structures".
pub(super) fn in_columns(cards: &mut [&mut Card], configuration: &Configuration, corner: IVec2) {
    let index = |end: &str| cards.iter().position(|card| card.id == split(end).0);
    let mut links =
        Vec::from_iter(configuration.edges.iter().filter_map(|edge| index(&edge.from).zip(index(&edge.to))));
    let (mut columns, mut order) = (vec![0; cards.len()], Vec::new());
    let mut waiting = BTreeSet::from_iter(0..cards.len());
    while let Some(&first) = waiting.first() {
        let is_ready = |node: &&usize| links.iter().all(|(from, to)| to != *node || !waiting.contains(from));
        // A loop has no node that is ready, and is cut.
        let next = waiting.iter().find(is_ready).copied().unwrap_or(first);
        links.retain(|(from, to)| *to != next || !waiting.contains(from));
        columns[next] =
            links.iter().filter(|(_, to)| *to == next).map(|(from, _)| columns[*from] + 1).max().unwrap_or(0);
        waiting.remove(&next);
        order.push(next);
    }
    for &node in order.iter().rev() {
        columns[node] = links
            .iter()
            .filter(|(from, _)| *from == node)
            .map(|(_, to)| columns[*to] - 1)
            .min()
            .unwrap_or(columns[node]);
    }
    for column in BTreeSet::from_iter(columns.iter().copied()) {
        let height = |node: usize| {
            let feeds = Vec::from_iter(
                links.iter().filter(|(_, to)| *to == node).map(|(from, _)| i64::from(cards[*from].area.min.y)),
            );
            feeds.iter().sum::<i64>().checked_div(feeds.len() as i64).unwrap_or(i64::MIN)
        };
        let members = BTreeSet::from_iter(
            (0..cards.len()).filter(|&node| columns[node] == column).map(|node| (height(node), node)),
        );
        let mut at = IVec2::X * column * (WIDTH + GAP.x);
        // A wire along the top row would vanish behind a card. That row stays free, under the cards that nothing feeds.
        let is_alone = |node: usize| columns.iter().filter(|it| **it == columns[node]).count() == 1;
        let passes = |&(from, to): &(usize, usize)| {
            columns[from] < column && column < columns[to] && cards[from].area.min.y == 0 && is_alone(to)
        };
        let mut lane = links.iter().any(passes).then_some(LANE);
        if lane.is_some() {
            let unfed = members.iter().filter(|(height, _)| *height == i64::MIN);
            at.y = 2 * GAP.y - unfed.map(|(_, node)| cards[*node].area.size().y + GAP.y).sum::<i32>();
        }
        for (height, node) in members {
            at.y = lane.take_if(|_| height != i64::MIN).unwrap_or(at.y);
            cards[node].area = cards[node].area.moved_to(at);
            at.y = cards[node].area.max.y.saturating_add(GAP.y);
        }
    }
    let top = bounds(cards.iter().map(|card| &**card)).unwrap_or_default().min;
    cards.iter_mut().for_each(|card| card.area = card.area.moved_to(corner.saturating_add(card.area.min - top)));
}

pub(super) fn place(configuration: &mut Configuration, node: &str, corner: IVec2) {
    let (positions, new) = (
        &mut configuration.layout.get_or_insert_default().positions,
        Position { node: node.into(), x: corner.x, y: corner.y },
    );
    match positions.iter_mut().find(|it| it.node == node) {
        Some(old) => *old = new,
        None => positions.push(new),
    }
}

/// After an edit: no node jumps because another has come, gone or moved, and the layout names nothing that is gone.
pub(super) fn settle(before: &Graphs, old: &Configuration, new: &mut Configuration) {
    let ids = |configuration: &Configuration| Vec::from_iter(configuration.nodes.iter().map(|node| node.id.clone()));
    if (ids(old), &old.edges, &old.layout) != (ids(new), &new.edges, &new.layout) {
        for card in before.cards(old) {
            if new.layout.iter().flat_map(|layout| &layout.positions).all(|it| it.node != card.id) {
                place(new, &card.id, card.area.min);
            }
        }
    }
    let (nodes, wires) = (ids(new), Vec::from_iter(new.wires()));
    if let Some(layout) = &mut new.layout {
        layout.positions.retain(|position| nodes.contains(&position.node));
        layout.routes.retain(|route| {
            !route.points.is_empty() && wires.iter().any(|it| (&it.from, &it.to) == (&route.from, &route.to))
        });
    }
    new.layout.take_if(|layout| *layout == Default::default() && old.layout.as_ref() != Some(layout));
}
