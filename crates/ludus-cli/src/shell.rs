//! `ludus completions` and `ludus manual`, which are made from the flags themselves.

use crate::arguments::Arguments;
use crate::output::Outcome;
use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory};
use ludus::Result;
use serde_json::json;
use std::path::Path;

/// Only for completion: the parser leaves an unknown template to the library, whose error has a code.
fn with_template_names(command: Command) -> Command {
    let names = || PossibleValuesParser::new(ludus_graph::scaffold::summaries().map(|(name, _)| name));
    command
        .mut_args(|flag| if flag.get_id() == "template" { flag.value_parser(names()) } else { flag })
        .mut_subcommands(with_template_names)
}

pub fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut with_template_names(Arguments::command()), "ludus", &mut script);
    let script = String::from_utf8_lossy(&script).into_owned();
    Outcome::new("completions", json!({ "script": script }), script)
}

pub fn manual(folder: &Path) -> Result<Outcome> {
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Arguments::command(), folder));
    written.map_err(|error| ludus_io::whole_file::unwritable(folder, error))?;
    let folder = folder.display().to_string();
    Ok(Outcome::new("manual", json!({ "folder": folder }), format!("wrote a page for each command into {folder}")))
}
