//! Moving, arranging, aligning and distributing nodes.

use super::cards::{Card, GAP, WIDTH, bounds, place};
use super::{Graphs, Site, split};
use glam::IVec2;
use ludus_core::Result;
use ludus_graph::document::Configuration;
use std::collections::BTreeSet;

/// The height that is left for wires which pass over a column.
const LANE: i32 = 108;

/// An axis is 0 for X and 1 for Y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrangement {
    Columns,
    /// The axis, and 0 for the cards' starts, 1 for their centres or 2 for their ends.
    Align(usize, i32),
    Distribute(usize),
}

impl Arrangement {
    pub fn fewest_nodes(self) -> usize {
        match self {
            Self::Columns => 1,
            Self::Align(..) => 2,
            Self::Distribute(_) => 3,
        }
    }
}

/// Each card lies as far right as its consumers allow. Within a column, cards follow the order of what feeds them, after
/// Sugiyama, Tagawa and Toda 1981, "Methods for Visual Understanding of Hierarchical System Structures".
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

impl Graphs {
    fn rearrange(
        &mut self,
        site: &Site,
        ids: &BTreeSet<String>,
        change: impl FnOnce(&mut [&mut Card], &Configuration),
    ) -> Result<()> {
        self.change(site, |configuration, graphs| {
            let mut cards = graphs.cards(configuration);
            cards.retain(|card| ids.contains(&card.id) && !card.is_interface());
            let before = Vec::from_iter(cards.iter().map(|card| card.area));
            change(&mut Vec::from_iter(&mut cards), configuration);
            for (card, _) in cards.iter().zip(before).filter(|(card, old)| card.area != *old) {
                place(configuration, &card.id, card.area.min);
            }
            Ok(())
        })
    }

    pub fn move_nodes(&mut self, site: &Site, ids: &BTreeSet<String>, offset: IVec2) -> Result<()> {
        self.rearrange(site, ids, |cards, _| {
            cards.iter_mut().for_each(|card| card.area = card.area.moved_to(card.area.min.saturating_add(offset)))
        })
    }

    pub fn arrange(&mut self, site: &Site, ids: &BTreeSet<String>, arrangement: Arrangement) -> Result<()> {
        self.rearrange(site, ids, |cards, configuration| {
            let Some(all) =
                bounds(cards.iter().map(|card| &**card)).filter(|_| cards.len() >= arrangement.fewest_nodes())
            else {
                return;
            };
            let put = |card: &mut Card, axis: usize, start: i64| {
                let mut corner = card.area.min;
                corner[axis] = start as i32;
                card.area = card.area.moved_to(corner);
            };
            match arrangement {
                Arrangement::Columns => in_columns(cards, configuration, all.min),
                Arrangement::Align(axis, halves) => {
                    for card in cards {
                        let room = i64::from(all.size()[axis] - card.area.size()[axis]);
                        put(card, axis, i64::from(all.min[axis]) + room * i64::from(halves) / 2);
                    }
                }
                Arrangement::Distribute(axis) => {
                    let centre = |card: &Card| i64::from(card.area.min[axis]) + i64::from(card.area.size()[axis] / 2);
                    cards.sort_by_key(|card| centre(card));
                    let (first, last, gaps) =
                        (centre(cards[0]), centre(cards[cards.len() - 1]), cards.len() as i64 - 1);
                    for (place, card) in (0..).zip(cards) {
                        put(card, axis, first + (last - first) * place / gaps - i64::from(card.area.size()[axis] / 2));
                    }
                }
            }
        })
    }
}
