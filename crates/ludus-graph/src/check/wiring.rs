//! A configuration's edges, resolved: what feeds each input, the order of the nodes, and which of them matter.

use crate::check::scope::Scope;
use crate::document::place::{Faults, Place, listed};
use crate::document::ports::{Port, Ports, SCENE_MEMBERS, ports};
use crate::document::{Configuration, Kind, PortType, Subgraph};
use ludus_core::ErrorCode::*;
use std::collections::{BTreeMap, BTreeSet};

/// An output of a node, or with `None`, an input of the configuration.
pub type Outlet = (Option<usize>, String);

/// Finds the configuration that a Subgraph node imports, and its wiring.
type Imports<'a> = &'a dyn Fn(&Subgraph) -> (&'a Configuration, &'a Wiring);

#[derive(Debug, Default)]
pub struct Wiring {
    pub ports: Vec<Ports>,
    /// For each node, by input.
    pub feeds: Vec<BTreeMap<String, Outlet>>,
    /// By the configuration's output.
    pub results: BTreeMap<String, Outlet>,
    /// The earliest node that is ready always comes next.
    pub order: Vec<usize>,
    /// Nodes that matter whatever uses them: exports, presents, active cameras, and subgraphs that hold any.
    roots: Vec<usize>,
    /// For a target that keeps its history: its later versions, which matter once its last frame is read.
    history_writers: BTreeMap<usize, BTreeSet<Outlet>>,
    /// The configuration's inputs, each with an output that is a later version of it.
    passed_through: Vec<(String, String)>,
}

impl Wiring {
    pub fn new(imports: Imports, scope: Scope, faults: &mut Faults) -> Self {
        let nodes = &scope.configuration.nodes;
        let ports = nodes.iter().map(|node| ports(&node.kind, |it| Some(imports(it).0))).collect();
        let mut wiring = Self { ports, feeds: vec![BTreeMap::new(); nodes.len()], ..Self::default() };
        let place = scope.place();
        for (index, edge) in scope.configuration.edges.iter().enumerate() {
            let place = place.at(format_args!("edges/{index}"));
            let from = wiring.find(scope, "output", &edge.from, &place.at("from"), faults);
            let to = wiring.find(scope, "input", &edge.to, &place.at("to"), faults);
            let Some(((from, output), (Some(to), input))) = from.zip(to) else { continue };
            let place = place.with(|it| it.node = Some(nodes[to].id.clone())).port("input", &input.id);
            faults.require(input.accepts(output.r#type, &nodes[to].kind), || {
                let message = format!("{} cannot feed {}", edge.from, edge.to);
                place
                    .fault(RenderGraphTypeMismatch, message, "connect an output of the expected type")
                    .values(input.r#type, output.r#type)
            });
            faults.require(wiring.feeds[to].insert(input.id.clone(), (from, output.id)).is_none(), || {
                place.fault(RenderGraphPort, format_args!("{} is fed twice", edge.to), "remove one of its edges")
            });
        }
        for (index, output) in scope.configuration.outputs.iter().enumerate() {
            let place = place.at(format_args!("outputs/{index}/source"));
            let is_bound = faults.require(!output.source.is_empty(), || {
                place.port("output", &output.id).fault(
                    RenderGraphUnboundOutput,
                    format_args!("the output \"{}\" has no source", output.id),
                    "give it NODE.PORT",
                )
            });
            let Some((node, source)) =
                is_bound.then(|| wiring.find(scope, "output", &output.source, &place, faults)).flatten()
            else {
                continue;
            };
            faults.require(source.r#type == output.r#type, || {
                let message = format!("{} cannot feed the output \"{}\"", output.source, output.id);
                place
                    .fault(RenderGraphTypeMismatch, message, "name an output of the expected type")
                    .values(output.r#type, source.r#type)
            });
            wiring.results.insert(output.id.clone(), (node, source.id));
        }
        for (index, node) in nodes.iter().enumerate() {
            for (number, output) in node.kind.pipeline().iter().flat_map(|pipeline| &pipeline.outputs).enumerate() {
                let input = wiring.ports[index].inputs.iter().find(|input| input.id == output.target);
                faults.require(input.is_some_and(|input| input.r#type == output.r#type), || {
                    let place =
                        scope.node_place(index).field(&format!("outputs.{number}.target")).port("output", &output.id);
                    let code = if input.is_some() { RenderGraphTypeMismatch } else { RenderGraphPort };
                    let fault = place.fault(
                        code,
                        format_args!("the output \"{}\" has no input to write", output.id),
                        "declare an input of its type, and name that",
                    );
                    fault.values(format_args!("an input of type {}", output.r#type), &output.target)
                });
            }
            let is_root = match &node.kind {
                Kind::Export(_) | Kind::Present(_) => node.kind.is_enabled(),
                Kind::Camera(camera) => camera.active,
                Kind::Subgraph(subgraph) => !imports(subgraph).1.roots.is_empty(),
                _ => false,
            };
            wiring.roots.extend(is_root.then_some(index));
            if matches!(&node.kind, Kind::Target(target) if target.history) {
                wiring
                    .history_writers
                    .insert(index, wiring.versions_of(imports, scope, (Some(index), "texture".into())));
            }
        }
        for input in scope.configuration.inputs.iter().filter(|input| input.r#type.is_texture()) {
            let versions = wiring.versions_of(imports, scope, (None, input.id.clone()));
            let outputs = wiring.results.iter().filter(|(_, source)| versions.contains(source));
            wiring.passed_through.extend(outputs.map(|(output, _)| (input.id.clone(), output.clone())));
        }
        wiring.sort(scope, faults);
        wiring
    }

    fn find(
        &self,
        scope: Scope,
        direction: &'static str,
        name: &str,
        place: &Place,
        faults: &mut Faults,
    ) -> Option<(Option<usize>, Port)> {
        let (configuration, (owner, id)) = (scope.configuration, name.split_once('.').unwrap_or((name, "")));
        let node = configuration.position(owner);
        let offered = match node {
            Some(node) if direction == "input" => self.ports[node].inputs.clone(),
            Some(node) => self.ports[node].outputs.clone(),
            None if (owner, direction) == ("input", "output") => configuration
                .inputs
                .iter()
                .map(|it| Port { id: it.id.clone(), r#type: it.r#type, is_required: false, target: None })
                .collect(),
            None => {
                let fault = || {
                    place.fault(
                        RenderGraphPort,
                        format_args!("there is no node \"{owner}\""),
                        "write NODE.PORT, with a node of this configuration",
                    )
                };
                faults.require(false, || fault().values(listed(configuration.nodes.iter().map(|node| &node.id)), name));
                return None;
            }
        };
        let port = offered.iter().find(|port| port.id == id);
        faults.require(port.is_some(), || {
            let place = place.port(direction, id).with(|it| it.node = node.map(|_| owner.into()));
            let fault = place.fault(
                RenderGraphPort,
                format_args!("there is no {direction} {name}"),
                "name one of the node's ports",
            );
            fault.values(listed(offered.iter().map(|port| &port.id)), id)
        });
        Some((node, port?.clone()))
    }

    /// The outputs that carry later versions of what an outlet does, and that outlet.
    fn versions_of(&self, imports: Imports, scope: Scope, first: Outlet) -> BTreeSet<Outlet> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![first]);
        while let Some(outlet) = pending.pop() {
            if !found.insert(outlet.clone()) {
                continue;
            }
            for (node, feeds) in self.feeds.iter().enumerate() {
                for (input, _) in feeds.iter().filter(|(_, from)| **from == outlet) {
                    let written =
                        self.ports[node].outputs.iter().filter(|output| output.target.as_ref() == Some(input));
                    pending.extend(written.map(|output| (Some(node), output.id.clone())));
                    if let Kind::Subgraph(subgraph) = &scope.configuration.nodes[node].kind {
                        let inner = imports(subgraph).1;
                        let passed = inner.passed_through.iter().filter(|(from, _)| from == input);
                        pending.extend(passed.map(|(_, output)| (Some(node), output.clone())));
                    }
                }
            }
        }
        found
    }

    fn sort(&mut self, scope: Scope, faults: &mut Faults) {
        let mut is_done = vec![false; self.feeds.len()];
        let waits_for = |node: usize, is_done: &[bool]| {
            self.feeds[node].values().filter_map(|(from, _)| *from).find(|&from| !is_done[from])
        };
        while let Some(next) = (0..is_done.len()).find(|&node| !is_done[node] && waits_for(node, &is_done).is_none()) {
            is_done[next] = true;
            self.order.push(next);
        }
        // Walking back for long enough from any node that is stuck ends within a loop.
        let walk = |from: Option<usize>| std::iter::successors(from, |&node| waits_for(node, &is_done));
        if let Some(start) = walk(is_done.iter().position(|done| !done)).nth(is_done.len()) {
            let mut ring = Vec::from_iter(
                [start].into_iter().chain(walk(Some(start)).skip(1).take_while(|&node| node != start)).chain([start]),
            );
            ring.reverse();
            let ring =
                Vec::from_iter(ring.iter().map(|&node| scope.configuration.nodes[node].id.as_str())).join(" -> ");
            let repair = "remove one of these edges; to read the last frame, give a target `history`";
            faults.require(false, || {
                scope.node_place(start).fault(RenderGraphCycle, format_args!("the nodes form a loop: {ring}"), repair)
            });
        }
    }

    /// The outputs that matter, by node, if only `wanted` of the configuration's outputs do.
    pub fn live<'a>(&'a self, wanted: impl Iterator<Item = &'a String>) -> BTreeMap<usize, BTreeSet<&'a String>> {
        let mut live: BTreeMap<usize, BTreeSet<&String>> = BTreeMap::new();
        let of_outlet = |(node, port): &'a Outlet| Some(((*node)?, Some(port)));
        let results = wanted.filter_map(|id| of_outlet(self.results.get(id)?));
        let mut pending = Vec::from_iter(self.roots.iter().map(|&root| (root, None)).chain(results));
        while let Some((node, port)) = pending.pop() {
            if !live.contains_key(&node) {
                pending.extend(self.feeds[node].values().filter_map(of_outlet));
            }
            let outputs = live.entry(node).or_default();
            if port.is_some_and(|port| outputs.insert(port) && port == "previous") {
                pending.extend(self.history_writers.get(&node).into_iter().flatten().filter_map(of_outlet));
            }
        }
        live
    }

    /// A node that nothing uses is a draft, and may lack inputs.
    pub fn check_needs(&self, scope: Scope, faults: &mut Faults) {
        let live = self.live(self.results.keys());
        for (node, (ports, feeds)) in self.ports.iter().zip(&self.feeds).enumerate() {
            for output in ports.outputs.iter().filter(|output| output.is_required) {
                let mut outlets = self.feeds.iter().flat_map(BTreeMap::values).chain(self.results.values());
                faults.require(outlets.any(|(from, port)| *from == Some(node) && *port == output.id), || {
                    let (place, repair) = (
                        scope.node_place(node).port("output", &output.id),
                        "connect it to a pass, an Export or a Present",
                    );
                    place
                        .fault(
                            RenderGraphUnusedRequiredOutput,
                            format_args!("nothing uses the output \"{}\"", output.id),
                            repair,
                        )
                        .values("a consumer", "none")
                });
            }
            for input in ports.inputs.iter().filter(|_| live.contains_key(&node)) {
                let members = SCENE_MEMBERS.map(|(member, _)| {
                    input.r#type == PortType::Scene && feeds.contains_key(&format!("{}_{member}", input.id))
                });
                let (is_fed, place) =
                    (feeds.contains_key(&input.id), || scope.node_place(node).port("input", &input.id));
                faults.require(is_fed || members[0] || !(input.is_required || members.contains(&true)), || {
                    let repair = format!("add an edge to {}.{}", scope.configuration.nodes[node].id, input.id);
                    place()
                        .fault(
                            RenderGraphUnboundInput,
                            format_args!("nothing feeds the input \"{}\"", input.id),
                            repair,
                        )
                        .values(input.r#type, "no edge")
                });
                faults.require(!(is_fed && members.contains(&true)), || {
                    place().fault(
                        RenderGraphPort,
                        "both a scene and its members are connected",
                        "keep one or the other",
                    )
                });
            }
        }
    }
}
