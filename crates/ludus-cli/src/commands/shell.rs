//! `ludus completions` and `ludus manual`, which are made from the flags themselves.

use crate::output::Outcome;
use clap::Command;
use clap::builder::PossibleValuesParser;
use ludus::Result;
use serde_json::json;
use std::path::Path;

/// Lets a shell complete the names of templates. The real parser accepts any name, so that an unknown one reaches the
/// library, whose error has a code.
fn with_template_names(command: Command) -> Command {
    let names = || PossibleValuesParser::new(ludus_graph::package::scaffold::summaries().map(|(name, _)| name));
    command
        .mut_args(|flag| if flag.get_id() == "template" { flag.value_parser(names()) } else { flag })
        .mut_subcommands(with_template_names)
}

pub fn completions(command: Command, shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut with_template_names(command), "ludus", &mut script);
    let script = String::from_utf8_lossy(&script).into_owned();
    Outcome::new("completions", json!({ "script": script }), script)
}

fn write_pages(command: &Command, folder: &Path) -> Result<()> {
    let (page, mut roff) = (clap_mangen::Man::new(command.clone()), Vec::new());
    page.render(&mut roff).expect("memory takes any write");
    ludus_graph::write_file(&folder.join(page.get_filename()), &roff)?;
    command.get_subcommands().filter(|it| !it.is_hide_set()).try_for_each(|it| write_pages(it, folder))
}

pub fn manual(command: Command, folder: &Path) -> Result<Outcome> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    write_pages(&command, folder)?;
    let folder = folder.display().to_string();
    Ok(Outcome::new("manual", json!({ "folder": folder }), format!("wrote a page for each command into {folder}")))
}
