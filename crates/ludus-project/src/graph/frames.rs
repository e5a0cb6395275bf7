//! Comment frames, and the points that wires are routed through.

use super::cards::{Area, Card, bounds};
use super::{Graphs, Site};
use crate::{free_name, refuse};
use glam::IVec2;
use ludus_core::ErrorCode::RenderGraphSchema;
use ludus_core::Result;
use ludus_graph::document::{Configuration, Edge, Frame, Point, Route};
use std::collections::BTreeSet;

const MARGIN: i32 = 20;
/// Room for a title and a line of notes.
const HEADING: i32 = 52;

impl Graphs {
    pub fn frames<'a>(&'a self, site: &Site) -> &'a [Frame] {
        self.configuration(site).and_then(|it| it.layout.as_ref()).map_or(&[], |layout| &layout.frames)
    }

    /// A frame to add: around some nodes, or without any, at a point.
    pub fn new_frame(&self, site: &Site, around: &BTreeSet<String>, at: IVec2) -> Frame {
        let cards = self.configuration(site).map_or(Vec::new(), |it| self.cards(it));
        let area = bounds(cards.iter().filter(|card| around.contains(&card.id))).map_or(
            Area { min: at, max: at + IVec2::new(320, 200) },
            |it| Area {
                min: it.min.saturating_sub(IVec2::new(MARGIN, HEADING)),
                max: it.max.saturating_add(IVec2::splat(MARGIN)),
            },
        );
        let id = free_name("frame", |id| self.frames(site).iter().any(|it| it.id == id));
        let ([x, y], [width, height]) = (area.min.into(), area.size().into());
        Frame {
            id,
            title: "Stage".into(),
            notes: String::new(),
            colour: "#5b84b1".into(),
            x,
            y,
            width,
            height,
            collapsed: false,
        }
    }

    /// The nodes that lie wholly within a frame.
    pub fn members(frame: &Frame, cards: &[Card]) -> BTreeSet<String> {
        cards
            .iter()
            .filter(|card| !card.is_interface() && Area::of_frame(frame).holds(card.area))
            .map(|card| card.id.clone())
            .collect()
    }

    /// Only a frame that holds nodes, and meets no other frame, can be drawn as one card.
    pub fn can_collapse(&self, site: &Site, frame: &Frame, cards: &[Card]) -> bool {
        let mut others = self.frames(site).iter().filter(|other| other.id != frame.id);
        !Self::members(frame, cards).is_empty()
            && !others.any(|other| Area::of_frame(other).meets(Area::of_frame(frame)))
    }

    /// Adds a frame, or replaces the one that has its id.
    pub fn set_frame(&mut self, site: &Site, frame: Frame) -> Result<()> {
        self.change(site, |configuration, graphs| {
            let was_collapsed = graphs.frames(site).iter().any(|it| it.id == frame.id && it.collapsed);
            if frame.collapsed && !was_collapsed && !graphs.can_collapse(site, &frame, &graphs.cards(configuration)) {
                return refuse(
                    RenderGraphSchema,
                    "the frame is empty, or meets another",
                    "put nodes in it, and move other frames clear of it",
                );
            }
            let frames = &mut configuration.layout.get_or_insert_default().frames;
            match frames.iter_mut().find(|it| it.id == frame.id) {
                Some(old) => *old = frame,
                None => frames.push(frame),
            }
            Ok(())
        })
    }

    /// Its nodes stay.
    pub fn remove_frame(&mut self, site: &Site, id: &str) -> Result<()> {
        self.change(site, |configuration, _| {
            configuration.layout.iter_mut().for_each(|layout| layout.frames.retain(|it| it.id != id));
            Ok(())
        })
    }

    /// With the nodes that it holds.
    pub fn move_frame(&mut self, site: &Site, id: &str, offset: IVec2) -> Result<()> {
        let Some(frame) = self.frames(site).iter().find(|it| it.id == id).cloned() else { return Ok(()) };
        self.move_nodes(site, &Self::members(&frame, &self.cards(self.require(site)?)), offset)?;
        self.set_frame(
            site,
            Frame { x: frame.x.saturating_add(offset.x), y: frame.y.saturating_add(offset.y), ..frame },
        )
    }

    pub fn route(configuration: &Configuration, wire: &Edge) -> Vec<IVec2> {
        let routes = configuration.layout.iter().flat_map(|layout| &layout.routes);
        let points = routes.filter(|it| (&it.from, &it.to) == (&wire.from, &wire.to)).flat_map(|it| &it.points);
        points.map(|it| IVec2::new(it.x, it.y)).collect()
    }

    /// With no points, the wire runs straight.
    pub fn set_route(&mut self, site: &Site, wire: &Edge, points: &[IVec2]) -> Result<()> {
        self.change(site, |configuration, _| {
            if Self::route(configuration, wire) != points {
                let routes = &mut configuration.layout.get_or_insert_default().routes;
                routes.retain(|it| (&it.from, &it.to) != (&wire.from, &wire.to));
                let points = points.iter().map(|it| Point { x: it.x, y: it.y }).collect();
                routes.push(Route { from: wire.from.clone(), to: wire.to.clone(), points });
            }
            Ok(())
        })
    }
}
