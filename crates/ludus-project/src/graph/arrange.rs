//! Moving, arranging, aligning and distributing nodes.

use super::cards::{Card, bounds, in_columns, place};
use super::{Graphs, Site};
use glam::IVec2;
use ludus_core::Result;
use ludus_graph::document::Configuration;
use std::collections::BTreeSet;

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
