//! What the canvas says about each node, beyond what its record holds: whether it matters, its size, its place in the
//! plan, and its problems.

use crate::session::Session;
use ludus_graph::document::{Configuration, Kind};
use ludus_graph::lower::plan::{Plan, Size};
use ludus_project::graph::tracing::{Direction, closure};
use ludus_project::graph::{Graphs, Site};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Notes {
    pub active: BTreeSet<String>,
    pub traced: Option<BTreeSet<String>>,
    pub errors: BTreeMap<String, Vec<String>>,
    pub sizes: BTreeMap<String, String>,
    /// With the overlay on: the numbers of each node's operations, or why it has none.
    pub orders: BTreeMap<String, Result<Vec<usize>, &'static str>>,
}

/// The plan of the draft, or of an earlier one, if the canvas shows a part of it.
pub fn plan(session: &Session) -> Option<(&Plan, bool)> {
    let (checked, start) = (session.builds.checked.as_ref()?, &session.place.trail.start);
    (start.file == session.graphs().root() && start.configuration == checked.package.plan.configuration)
        .then(|| (&checked.package.plan, session.is_current(checked)))
}

/// The resource that an output carries, by its number in the plan.
pub fn resource(session: &Session, plan: &Plan, output: &str) -> Result<usize, String> {
    let (trail, node) = session.graphs().origin(&session.place.trail, output)?;
    let path =
        trail.path_to(session.graphs(), &node).ok_or("it depends on the caller; enter this graph from the root")?;
    plan.resources.iter().position(|it| it.id == path).ok_or(format!("{path} is no resource of the plan"))
}

fn size_text(session: &Session, size: Size) -> String {
    let view = session.screen.frame().map(|it| it.content.sight.size.as_uvec2().into());
    match (size, view.map(|view| size.resolve(view))) {
        (Size::View([1, 1]), Some([width, height])) => format!("{width} x {height}"),
        (Size::View([above, below]), Some([width, height])) => format!("{above}/{below}: {width} x {height}"),
        _ => size.to_string(),
    }
}

fn sizes(session: &Session, plan: &Plan, configuration: &Configuration) -> BTreeMap<String, String> {
    let of_node = |id: &String| {
        let textures =
            session.graphs().ports(configuration, id).outputs.into_iter().filter(|port| port.r#type.is_texture());
        let known = textures.filter_map(|port| resource(session, plan, &format!("{id}.{}", port.id)).ok());
        let mut all = BTreeSet::from_iter(known.map(|index| size_text(session, plan.resources[index].size)));
        Some((id.clone(), if all.len() > 1 { "Mixed sizes".into() } else { all.pop_first()? }))
    };
    configuration.nodes.iter().filter_map(|node| of_node(&node.id)).collect()
}

fn orders(
    session: &Session,
    graphs: &Graphs,
    configuration: &Configuration,
) -> BTreeMap<String, Result<Vec<usize>, &'static str>> {
    let Some((plan, is_current)) = plan(session) else {
        return configuration.nodes.iter().map(|node| (node.id.clone(), Err("No plan"))).collect();
    };
    let path = |id: &str| session.place.trail.path_to(graphs, id).unwrap_or_default();
    let numbers = |id: &str| {
        let (own, steps) =
            (path(id), plan.operations.iter().map(|it| &it.id).chain(plan.roots.iter().map(|it| &it.id)));
        Vec::from_iter(
            (1..)
                .zip(steps)
                .filter(|(_, it)| it.strip_prefix(&own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
                .map(|(number, _)| number),
        )
    };
    let is_kept = |id: &&String| {
        !numbers(id).is_empty()
            || plan
                .cameras
                .iter()
                .map(|it| &it.id)
                .chain(plan.resources.iter().map(|it| &it.id))
                .any(|it| *it == path(id))
    };
    let kept = closure(
        configuration,
        configuration.nodes.iter().map(|node| &node.id).filter(is_kept).cloned(),
        Direction::Upstream,
    );
    let order = |id: &String, kind: &Kind| match numbers(id) {
        numbers if !numbers.is_empty() => Ok(numbers),
        _ if !is_current => Err("Unknown"),
        _ if kept.contains(id) && kind.is_enabled() => Err("Value"),
        _ => Err("Pruned"),
    };
    configuration.nodes.iter().map(|node| (node.id.clone(), order(&node.id, &node.kind))).collect()
}

impl Notes {
    pub fn new(session: &Session, site: &Site, shows_plan: bool) -> Self {
        let graphs = session.graphs();
        let Some(configuration) = graphs.configuration(site) else { return Self::default() };
        let mut errors = BTreeMap::<String, Vec<String>>::new();
        for problem in session.problems() {
            let program = problem.in_graph.as_ref().and_then(|(location, _)| location.program.as_ref());
            let runs = |kind: &Kind| graphs.programs_of(kind).iter().any(|it| Some(&it.id) == program);
            let runners = configuration.nodes.iter().filter(|node| runs(&node.kind)).map(|node| node.id.clone());
            for card in runners.chain(problem.card().filter(|(own, _)| own == site).map(|(_, card)| card)) {
                errors.entry(card).or_default().push(problem.message.clone());
            }
        }
        Self {
            active: graphs.active_nodes(configuration),
            traced: session.place.trace.map(|direction| closure(configuration, session.place.nodes.clone(), direction)),
            errors,
            sizes: plan(session)
                .filter(|(_, is_current)| *is_current)
                .map(|(plan, _)| sizes(session, plan, configuration))
                .unwrap_or_default(),
            orders: if shows_plan { orders(session, graphs, configuration) } else { BTreeMap::new() },
        }
    }
}
