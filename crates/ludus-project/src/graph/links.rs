//! Ports, and the wires between them.

use super::tracing::{Direction, closure};
use super::{Graphs, INPUTS, Site, split};
use crate::refuse;
use ludus_core::ErrorCode::{
    RenderGraphAttachmentMismatch, RenderGraphCycle, RenderGraphPort, RenderGraphTypeMismatch,
};
use ludus_core::{Diagnostic, Error, Result};
use ludus_graph::check::library::Library;
use ludus_graph::document::ports::{Port, Ports, ports};
use ludus_graph::document::{Configuration, Edge};

/// Takes away the wires that `is_cut` picks. An output of the configuration stays, with no source.
pub(super) fn cut(configuration: &mut Configuration, is_cut: impl Fn(&Edge) -> bool) -> Vec<Edge> {
    let gone = Vec::from_iter(configuration.wires().filter(is_cut));
    configuration.edges.retain(|edge| !gone.contains(edge));
    for output in &mut configuration.outputs {
        if gone.iter().any(|wire| split(&wire.to) == (Configuration::OUTPUTS, &output.id)) {
            output.source.clear();
        }
    }
    gone
}

/// Gives a new name to each end of a wire for which `renamed` has one. It is told whether the end is an input.
pub(super) fn rename_ends(configuration: &mut Configuration, renamed: impl Fn((&str, &str), bool) -> Option<String>) {
    let edges = configuration.edges.iter_mut().map(|it| [&mut it.from, &mut it.to]);
    let routes = configuration.layout.iter_mut().flat_map(|it| &mut it.routes).map(|it| [&mut it.from, &mut it.to]);
    let ends = edges.chain(routes).flat_map(|[from, to]| [(from, false), (to, true)]);
    for (end, is_input) in ends.chain(configuration.outputs.iter_mut().map(|it| (&mut it.source, false))) {
        *end = renamed(split(end), is_input).unwrap_or(end.clone());
    }
}

impl Graphs {
    /// Of a node, or of either side of the interface, as seen from within.
    pub fn ports(&self, configuration: &Configuration, owner: &str) -> Ports {
        let port = |id: &String, r#type| Port { id: id.clone(), r#type, is_required: true, target: None };
        match owner {
            INPUTS => Ports {
                outputs: configuration.inputs.iter().map(|it| port(&it.id, it.r#type)).collect(),
                ..Ports::default()
            },
            Configuration::OUTPUTS => Ports {
                inputs: configuration.outputs.iter().map(|it| port(&it.id, it.r#type)).collect(),
                ..Ports::default()
            },
            _ => configuration.position(owner).map_or(Ports::default(), |index| {
                ports(&configuration.nodes[index].kind, |it| self.configuration(&Site::of(it)))
            }),
        }
    }

    /// Every input of a configuration, or every output, as the end of a wire.
    pub fn ends(&self, configuration: &Configuration, are_inputs: bool) -> Vec<String> {
        let owners = configuration.nodes.iter().map(|node| node.id.as_str()).chain([INPUTS, Configuration::OUTPUTS]);
        let of_owner = |owner| {
            let Ports { inputs, outputs } = self.ports(configuration, owner);
            (if are_inputs { inputs } else { outputs }).into_iter().map(move |port| format!("{owner}.{}", port.id))
        };
        owners.flat_map(of_owner).collect()
    }

    pub fn port(&self, configuration: &Configuration, end: &str, is_input: bool) -> Result<Port> {
        let ((owner, id), side) = (split(end), if is_input { "input" } else { "output" });
        let Ports { inputs, outputs } = self.ports(configuration, owner);
        (if is_input { inputs } else { outputs }).into_iter().find(|port| port.id == id).ok_or_else(|| {
            Error::new(RenderGraphPort, format!("there is no {side} {end}"), "a wire runs from an output to an input")
        })
    }

    /// Whether both ends are there, and their types agree.
    pub(super) fn check_ends(&self, configuration: &Configuration, Edge { from, to }: &Edge) -> Result<()> {
        let (output, input) = (self.port(configuration, from, false)?, self.port(configuration, to, true)?);
        let owner = configuration.position(split(to).0).map(|index| &configuration.nodes[index].kind);
        if owner.map_or(input.r#type == output.r#type, |kind| input.accepts(output.r#type, kind)) {
            return Ok(());
        }
        let message = format!("{from} is a {}, and {to} takes a {}", output.r#type, input.r#type);
        refuse(RenderGraphTypeMismatch, message, "connect ports of one colour")
    }

    /// The checks that need only this configuration: the ports, their types, and loops.
    pub fn check_link(&self, configuration: &Configuration, wire: &Edge) -> Result<()> {
        self.check_ends(configuration, wire)?;
        let (from, to) = (split(&wire.from).0, split(&wire.to).0);
        if closure(configuration, [from.to_owned()], Direction::Upstream).contains(to) {
            let help = "to read the last frame, give a target `history`";
            return refuse(RenderGraphCycle, format!("{to} would depend on its own result"), help);
        }
        Ok(())
    }

    /// Targets that do not fit their pass, as far as the graph is whole enough to tell.
    fn mismatches(&self) -> Vec<Diagnostic> {
        let Ok(library) = Library::load(&mut self.files(None), &self.root) else { return Vec::new() };
        let plans =
            library.root_asset().configurations.iter().map(|it| library.plan(Some(&it.id), &Default::default()));
        let faults = plans.filter_map(Result::err).flat_map(|error| error.diagnostics().to_vec());
        faults.filter(|it| it.code == RenderGraphAttachmentMismatch).collect()
    }

    /// It takes the place of any wire that the input had.
    pub fn connect(&mut self, site: &Site, wire: &Edge) -> Result<()> {
        let known = self.mismatches();
        self.change(site, |configuration, graphs| {
            graphs.check_link(configuration, wire)?;
            let (owner, port) = split(&wire.to);
            if owner == Configuration::OUTPUTS {
                configuration
                    .outputs
                    .iter_mut()
                    .filter(|it| it.id == port)
                    .for_each(|it| it.source = wire.from.clone());
            } else if !configuration.edges.contains(wire) {
                configuration.edges.retain(|edge| edge.to != wire.to);
                configuration.edges.push(wire.clone());
            }
            Ok(())
        })?;
        // A size or a format that comes from another node is that node's to change, so a wire is refused only for its own.
        let is_own =
            |fault: &Diagnostic| fault.location.port.is_some() && known.iter().all(|it| it.message != fault.message);
        self.mismatches().into_iter().find(is_own).map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// Takes away every wire that has this end.
    pub fn disconnect(&mut self, site: &Site, end: &str, is_input: bool) -> Result<()> {
        self.change(site, |configuration, _| {
            cut(configuration, |wire| *end == *if is_input { &wire.to } else { &wire.from });
            Ok(())
        })
    }

    /// Takes away the wires of some nodes that no longer fit, and returns them.
    pub(super) fn drop_misfits(&mut self, site: &Site, owners: &[&str]) -> Result<Vec<Edge>> {
        self.change(site, |configuration, graphs| {
            let whole = configuration.clone();
            let is_theirs = |wire: &Edge| owners.contains(&split(&wire.from).0) || owners.contains(&split(&wire.to).0);
            Ok(cut(configuration, |wire| is_theirs(wire) && graphs.check_ends(&whole, wire).is_err()))
        })
    }
}
