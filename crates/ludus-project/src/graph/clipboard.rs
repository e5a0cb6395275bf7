//! Nodes as text for the clipboard. They name their programs and their subgraphs, and bring neither.

use super::cards::{bounds, place};
use super::nodes::free_id;
use super::{Graphs, Site, split};
use crate::refuse;
use glam::IVec2;
use ludus_core::ErrorCode::{RenderGraphConfiguration, RenderGraphSchema};
use ludus_core::Result;
use ludus_graph::document::{Edge, Kind, Node};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Serialize, Deserialize)]
struct Clip {
    /// Each with its corner, from that of them all.
    ludus_nodes: Vec<(Node, IVec2)>,
    edges: Vec<Edge>,
}

impl Graphs {
    /// With the wires among them. `None` if there are no such nodes.
    pub fn copy(&self, site: &Site, ids: &BTreeSet<String>) -> Option<String> {
        let configuration = self.configuration(site)?;
        let cards = self.cards(configuration);
        let chosen = Vec::from_iter(configuration.nodes.iter().zip(&cards).filter(|(node, _)| ids.contains(&node.id)));
        let corner = bounds(chosen.iter().map(|(_, card)| *card))?.min;
        let is_within = |edge: &&Edge| {
            [&edge.from, &edge.to].iter().all(|end| chosen.iter().any(|(node, _)| node.id == split(end).0))
        };
        let edges = configuration.edges.iter().filter(is_within).cloned().collect();
        let ludus_nodes =
            chosen.iter().map(|(node, card)| ((*node).clone(), card.area.min.saturating_sub(corner))).collect();
        Some(ludus_graph::document::json::canonical(&Clip { ludus_nodes, edges }))
    }

    /// Returns the ids of the new nodes.
    pub fn paste(&mut self, site: &Site, text: &str, at: IVec2) -> Result<BTreeSet<String>> {
        let Ok(Clip { ludus_nodes: nodes, edges }) = serde_json::from_str(text) else {
            return refuse(RenderGraphSchema, "the clipboard holds no nodes", "copy some on a canvas first");
        };
        for (node, _) in &nodes {
            if let Kind::Subgraph(subgraph) = &node.kind {
                self.check_call(&site.file, &Site::of(subgraph))?;
            }
            let mut programs = node.kind.pipeline().into_iter().flat_map(|it| &it.shaders).map(|it| &it.program);
            if let Some(program) = programs.find(|id| self.manifest().and_then(|it| it.find_program(id)).is_none()) {
                let help = "add the program and its source to this package first";
                return refuse(
                    RenderGraphConfiguration,
                    format!("{} runs {program}, which this package lacks", node.id),
                    help,
                );
            }
        }
        self.change(site, |configuration, _| {
            let mut ids = BTreeMap::new();
            for (node, corner) in nodes {
                let id = free_id(configuration, &node.id);
                place(configuration, &id, at.saturating_add(corner));
                configuration.nodes.push(Node { id: id.clone(), kind: node.kind });
                ids.insert(node.id, id);
            }
            let renamed = |end: &str| Some(format!("{}.{}", ids.get(split(end).0)?, split(end).1));
            configuration
                .edges
                .extend(edges.iter().filter_map(|it| Some(Edge { from: renamed(&it.from)?, to: renamed(&it.to)? })));
            Ok(ids.into_values().collect())
        })
    }
}
