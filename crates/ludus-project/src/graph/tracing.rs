//! What a graph's wires say: which nodes depend on which, which matter, and which resource a port carries.

use super::{Graphs, INPUTS, Site, split};
use ludus_graph::document::{Configuration, Kind};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Upstream,
    Downstream,
}

/// A way down through Subgraph nodes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trail {
    pub start: Site,
    pub nodes: Vec<String>,
}

/// A loop of imports ends a walk here.
const MAX_DEPTH: usize = 32;

/// The nodes, and all that wires lead to from them.
pub fn closure(
    configuration: &Configuration,
    nodes: impl IntoIterator<Item = String>,
    direction: Direction,
) -> BTreeSet<String> {
    let (wires, mut found, mut pending) =
        (Vec::from_iter(configuration.wires()), BTreeSet::new(), Vec::from_iter(nodes));
    while let Some(node) = pending.pop() {
        if found.insert(node.clone()) {
            let steps = wires
                .iter()
                .map(|it| if direction == Direction::Upstream { [&it.to, &it.from] } else { [&it.from, &it.to] });
            pending.extend(steps.filter(|[near, _]| split(near).0 == node).map(|[_, far]| split(far).0.to_owned()));
        }
    }
    found
}

impl Trail {
    pub fn at(start: Site) -> Self {
        Self { start, nodes: Vec::new() }
    }

    /// The configuration at each level, as far as the way still exists.
    pub fn sites(&self, graphs: &Graphs) -> Vec<Site> {
        let mut sites = vec![self.start.clone()];
        for node in &self.nodes {
            let Some(Kind::Subgraph(subgraph)) = graphs.node(&sites[sites.len() - 1], node) else { break };
            sites.push(Site::of(subgraph));
        }
        sites.into_iter().take_while(|site| graphs.configuration(site).is_some()).collect()
    }

    /// As a plan names a node at its end. `None` unless it starts at the root graph.
    pub fn path_to(&self, graphs: &Graphs, node: &str) -> Option<String> {
        let steps = [&self.start.configuration].into_iter().chain(&self.nodes).map(String::as_str).chain([node]);
        (self.start.file == graphs.root).then(|| Vec::from_iter(steps).join("/"))
    }

    /// The way to a node that a plan of `start` names, and that node.
    pub fn of_path(start: Site, path: &str) -> (Self, String) {
        let mut nodes = Vec::from_iter(path.split('/').skip(1).map(String::from));
        let node = nodes.pop().unwrap_or_default();
        (Self { start, nodes }, node)
    }
}

impl Graphs {
    fn has_effect(&self, kind: &Kind, seen: &mut BTreeSet<Site>) -> bool {
        match kind {
            Kind::Export(_) | Kind::Present(_) => kind.is_enabled(),
            Kind::Camera(camera) => camera.active,
            Kind::Subgraph(it) if seen.insert(Site::of(it)) => self
                .configuration(&Site::of(it))
                .is_some_and(|inner| inner.nodes.iter().any(|node| self.has_effect(&node.kind, seen))),
            _ => false,
        }
    }

    /// The nodes from which wires lead to a result, a camera, or an output of the configuration.
    pub fn active_nodes(&self, configuration: &Configuration) -> BTreeSet<String> {
        let roots = configuration.nodes.iter().filter(|node| self.has_effect(&node.kind, &mut BTreeSet::new()));
        closure(
            configuration,
            roots.map(|node| node.id.clone()).chain([Configuration::OUTPUTS.into()]),
            Direction::Upstream,
        )
    }

    /// The node that declares what an output carries, and the way to it. An error says why there is none.
    pub fn origin(&self, trail: &Trail, output: &str) -> Result<(Trail, String), String> {
        let (mut trail, mut end) = (trail.clone(), output.to_owned());
        for _ in 0..MAX_DEPTH * MAX_DEPTH {
            let site = trail.sites(self).into_iter().nth(trail.nodes.len()).ok_or("its subgraph is missing")?;
            let (configuration, (node, port)) =
                (self.require(&site).map_err(|it| it.message().to_owned())?, split(&end));
            let input = match self.node(&site, node) {
                _ if node == INPUTS => format!(
                    "{}.{port}",
                    trail.nodes.pop().ok_or("it depends on the caller; enter this graph from the root")?
                ),
                Some(Kind::Subgraph(_)) if trail.nodes.len() < MAX_DEPTH => {
                    trail.nodes.push(node.into());
                    format!("{}.{port}", Configuration::OUTPUTS)
                }
                _ => match self.port(configuration, &end, false).map_err(|it| it.message().to_owned())?.target {
                    Some(target) => format!("{node}.{target}"),
                    None => return Ok((trail, node.into())),
                },
            };
            let site = trail.sites(self).into_iter().nth(trail.nodes.len()).ok_or("its subgraph is missing")?;
            let feed = self.configuration(&site).and_then(|it| it.wires().find(|wire| wire.to == input));
            end = feed.ok_or(format!("nothing feeds {input}"))?.from;
        }
        Err("its wires form a loop".into())
    }
}
