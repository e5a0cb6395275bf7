//! Places each operation as late as it can be, so that a branch which no lane takes costs nothing.
//!
//! Click 1995, "Global Code Motion / Global Value Numbering", section 2.4.

use crate::ir::{Base, Definition, Function, Id, Statement};
use std::collections::BTreeMap;

/// A statement. They are numbered as they are written, each before those in its body.
#[derive(Clone, Copy)]
struct Site {
    parent: Option<usize>,
    depth: usize,
    loop_depth: usize,
}

struct Sites {
    sites: Vec<Site>,
    /// For each node: the last statement that comes before all of its uses.
    latest: Vec<Option<usize>>,
}

/// What to compute just before a statement.
#[derive(Clone, Default)]
pub struct Placed {
    pub operations: Vec<Id>,
    /// Those of the loads in it and after it, whose bounds are then checked only once.
    pub bases: Vec<Base>,
}

/// For each statement, by its number.
pub fn place(function: &Function) -> Vec<Placed> {
    let mut sites = Sites { sites: Vec::new(), latest: vec![None; function.nodes.len()] };
    sites.visit(function, &function.body, Site { parent: None, depth: 0, loop_depth: 0 });
    let (mut placed, mut bases) =
        (vec![Placed::default(); sites.sites.len()], BTreeMap::<Id, BTreeMap<Base, usize>>::new());
    for (id, node) in function.nodes.iter().enumerate().rev() {
        for (base, site) in bases.remove(&Id(id)).unwrap_or_default() {
            let site = sites.outside_loops(site, least_loop_depth(function, base.index));
            placed[site].bases.insert(0, base);
            sites.need(base.index, site);
        }
        let Some(site) = sites.latest[id] else { continue };
        match node.definition {
            Definition::Operation(_, ref operands) => {
                let site = sites.outside_loops(site, node.loop_depth);
                placed[site].operations.insert(0, Id(id));
                operands.iter().for_each(|&operand| sites.need(operand, site));
            }
            Definition::Load(base, _) => {
                let latest = bases.entry(base.index).or_default().entry(base).or_insert(site);
                *latest = sites.before_both(*latest, site);
            }
            _ => {}
        }
    }
    placed
}

fn least_loop_depth(function: &Function, id: Id) -> usize {
    match &function.nodes[id.0].definition {
        Definition::Constant(_) | Definition::Feature(_) => 0,
        Definition::Load(base, _) => least_loop_depth(function, base.index),
        _ => function.nodes[id.0].loop_depth,
    }
}

impl Sites {
    fn parent(&self, site: usize) -> usize {
        self.sites[site].parent.unwrap_or(site)
    }

    fn outside_loops(&self, mut site: usize, loop_depth: usize) -> usize {
        while self.sites[site].loop_depth > loop_depth {
            site = self.parent(site);
        }
        site
    }

    fn need(&mut self, id: Id, site: usize) {
        self.latest[id.0] = Some(self.before_both(site, self.latest[id.0].unwrap_or(site)));
    }

    fn before_both(&self, mut site: usize, mut other: usize) -> usize {
        while self.sites[site].parent != self.sites[other].parent {
            if self.sites[site].depth < self.sites[other].depth {
                std::mem::swap(&mut site, &mut other);
            }
            site = self.parent(site);
        }
        site.min(other)
    }

    fn visit(&mut self, function: &Function, statements: &[Statement], site: Site) {
        for statement in statements {
            let number = self.sites.len();
            self.sites.push(site);
            function.uses(statement).into_iter().for_each(|id| self.need(id, number));
            let loop_depth = site.loop_depth + usize::from(matches!(statement, Statement::Loop(..)));
            self.visit(function, statement.body(), Site { parent: Some(number), depth: site.depth + 1, loop_depth });
        }
    }
}
