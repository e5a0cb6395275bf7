//! Finds the values that all active lanes share. Those stay scalars, and a branch on one needs no mask.
//!
//! After Coutinho, Sampaio, Pereira and Meira 2011, "Divergence Analysis and Optimizations".

use crate::ir::{Function, Statement};

#[derive(Clone, Debug, PartialEq)]
pub struct Divergence {
    /// For each node: whether lanes can differ in it.
    pub is_varying: Vec<bool>,
    /// For each label: whether lanes can come to it at different times, so that the first must wait for the rest.
    pub is_divergent: Vec<bool>,
}

impl Divergence {
    /// On one lane, nothing varies.
    pub fn new(function: &Function, is_wide: bool) -> Self {
        let mut found =
            Self { is_varying: vec![false; function.nodes.len()], is_divergent: vec![false; function.labels.len()] };
        if !is_wide {
            return found;
        }
        function.parameters.iter().for_each(|id| found.is_varying[id.0] = true);
        loop {
            let before = found.clone();
            for (id, node) in function.nodes.iter().enumerate() {
                found.is_varying[id] |= node.operands().iter().any(|operand| found.is_varying[operand.0]);
            }
            found.visit(function, &function.body);
            if found == before {
                return found;
            }
        }
    }

    /// Whether some lanes may leave by a statement's jumps while others go on after it or repeat it.
    fn splits(&self, statement: &Statement) -> bool {
        match statement {
            Statement::If(condition, _) => self.is_varying[condition.0],
            Statement::Block(label, _) | Statement::Loop(label, _) => {
                self.is_divergent[label.0] && !statement.escapes().is_empty()
            }
            _ => false,
        }
    }

    fn visit(&mut self, function: &Function, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.visit(function, statement.body()));
        let first_split = statements.iter().position(|it| self.splits(it)).unwrap_or(statements.len());
        for label in statements[first_split..].iter().flat_map(Statement::escapes) {
            self.is_divergent[label.0] = true;
        }
        for statement in statements {
            match statement {
                Statement::Block(label, _) | Statement::Loop(label, _) => {
                    // The lanes that repeat a loop all come by its one last jump, and so at the same time.
                    let is_mixed = self.is_divergent[label.0] && matches!(statement, Statement::Block(..));
                    let label = &function.labels[label.0];
                    for (place, phi) in label.phis.iter().enumerate() {
                        self.is_varying[phi.0] |=
                            is_mixed || label.arrivals.iter().any(|it| self.is_varying[it[place].0]);
                    }
                }
                Statement::Read(base, words) => {
                    words.iter().for_each(|(_, id)| self.is_varying[id.0] = self.is_varying[base.index.0])
                }
                Statement::Call(call) => call.results.iter().for_each(|id| self.is_varying[id.0] = true),
                _ => {}
            }
        }
    }
}
