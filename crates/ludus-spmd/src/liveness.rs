//! Removes what no result and no effect depends on.

use crate::ir::{Function, Id, Statement};

/// Returns whether each node is still used.
pub fn prune(function: &mut Function) -> Vec<bool> {
    let mut live = vec![false; function.nodes.len()];
    // A loop's later statements can need what its earlier ones define, so this goes on until nothing changes.
    loop {
        let before = live.clone();
        mark_all(function, &function.body, &mut live);
        if live == before {
            break;
        }
    }
    let mut body = std::mem::take(&mut function.body);
    sweep(function, &mut body, &live);
    function.body = body;
    for label in &mut function.labels {
        for values in &mut label.arrivals {
            *values = values.iter().zip(&label.phis).filter(|(_, phi)| live[phi.0]).map(|(value, _)| *value).collect();
        }
        label.phis.retain(|phi| live[phi.0]);
    }
    live
}

fn is_needed(function: &Function, statement: &Statement, live: &[bool]) -> bool {
    let any_live = |ids: &[Id]| ids.iter().any(|id| live[id.0]);
    match statement {
        Statement::Block(label, _) => {
            any_live(&function.labels[label.0].phis) || statement.has_effects() || !statement.escapes().is_empty()
        }
        Statement::Read(_, words) => words.iter().any(|(_, id)| live[id.0]),
        Statement::Call(call) => call.has_effects || any_live(&call.results),
        _ => true,
    }
}

fn mark_all(function: &Function, statements: &[Statement], live: &mut [bool]) {
    for statement in statements.iter().rev() {
        if !is_needed(function, statement, live) {
            continue;
        }
        mark_all(function, statement.body(), live);
        let mut waiting = function.uses(statement);
        if let Statement::Jump(label, _) | Statement::Loop(label, _) = statement {
            let mut phis = function.labels[label.0].phis.iter();
            waiting.retain(|_| phis.next().is_some_and(|phi| live[phi.0]));
        }
        while let Some(id) = waiting.pop() {
            if !std::mem::replace(&mut live[id.0], true) {
                waiting.extend(function.nodes[id.0].operands());
            }
        }
    }
}

fn sweep(function: &Function, statements: &mut Vec<Statement>, live: &[bool]) {
    statements.retain(|statement| is_needed(function, statement, live));
    for statement in statements {
        match statement {
            Statement::If(_, body) | Statement::Block(_, body) | Statement::Loop(_, body) => {
                sweep(function, body, live)
            }
            Statement::Read(_, words) => words.retain(|(_, id)| live[id.0]),
            _ => {}
        }
    }
}
