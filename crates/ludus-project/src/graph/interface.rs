//! A configuration's inputs and outputs, and the repair of everything that is wired to them.

use super::links::{cut, rename_ends};
use super::{Graphs, INPUTS, Site, split};
use ludus_core::Result;
use ludus_graph::document::{Configuration, Edge, InterfaceInput, InterfaceOutput, PortType};

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The port that it was before the edit. A row keeps that port's wires, whatever it is named.
    pub was: Option<String>,
    pub id: String,
    pub r#type: PortType,
    /// These two are for outputs. The source has the name that it had before the edit.
    pub source: String,
    pub is_required: bool,
}

/// The inputs, and then the outputs.
pub type Interface = [Vec<Row>; 2];

impl Row {
    pub fn new(id: &str, r#type: PortType) -> Self {
        Self { was: None, id: id.into(), r#type, source: String::new(), is_required: false }
    }
}

pub fn of(configuration: &Configuration) -> Interface {
    let row = |id: &String, r#type| Row { was: Some(id.clone()), ..Row::new(id, r#type) };
    let outputs = configuration.outputs.iter().map(|it| Row {
        source: it.source.clone(),
        is_required: it.required,
        ..row(&it.id, it.r#type)
    });
    [configuration.inputs.iter().map(|it| row(&it.id, it.r#type)).collect(), outputs.collect()]
}

/// Renames the ends at which `rows_of` finds rows, and cuts the wires of those whose row is gone.
fn follow<'a>(configuration: &mut Configuration, rows_of: impl Fn(&str, bool) -> Option<&'a [Row]>) -> Vec<Edge> {
    let new_name = |(node, port): (&str, &str), is_input| {
        Some(
            rows_of(node, is_input)?
                .iter()
                .find(|row| row.was.as_deref() == Some(port))
                .map(|row| format!("{node}.{}", row.id)),
        )
    };
    let gone = cut(configuration, |wire| {
        new_name(split(&wire.from), false) == Some(None) || new_name(split(&wire.to), true) == Some(None)
    });
    rename_ends(configuration, |end, is_input| new_name(end, is_input).flatten());
    gone
}

impl Graphs {
    /// Returns a line for each wire that it had to take away, here or at a caller.
    pub fn set_interface(&mut self, site: &Site, [inputs, outputs]: &Interface) -> Result<Vec<String>> {
        self.require_all_readable()?;
        let callers = Vec::from_iter(
            self.calls().filter(|(.., it)| Site::of(it) == *site).map(|(caller, node, _)| (caller, node.clone())),
        );
        let mut gone = self.change(site, |configuration, _| {
            configuration.inputs =
                inputs.iter().map(|it| InterfaceInput { id: it.id.clone(), r#type: it.r#type }).collect();
            let output = |it: &Row| InterfaceOutput {
                id: it.id.clone(),
                r#type: it.r#type,
                source: it.source.clone(),
                required: it.is_required,
            };
            configuration.outputs = outputs.iter().map(output).collect();
            Ok(follow(configuration, |node, _| (node == INPUTS).then_some(inputs)))
        })?;
        gone.extend(self.drop_misfits(site, &[INPUTS, Configuration::OUTPUTS])?);
        let line = |site: &Site, Edge { from, to }| format!("{site}: {from} no longer feeds {to}");
        let mut repairs = Vec::from_iter(gone.into_iter().map(|wire| line(site, wire)));
        for (caller, id) in &callers {
            let rows_of =
                |node: &str, is_input: bool| (node == id).then_some(if is_input { &inputs[..] } else { outputs });
            let gone = self.change(caller, |configuration, _| Ok(follow(configuration, rows_of)))?;
            repairs.extend(gone.into_iter().map(|wire| line(caller, wire)));
        }
        for (caller, id) in &callers {
            repairs.extend(self.drop_misfits(caller, &[id])?.into_iter().map(|wire| line(caller, wire)));
        }
        Ok(repairs)
    }
}
