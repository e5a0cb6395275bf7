//! What a command prints, for people or as JSON, and its exit code.

use ludus::{Error, Note};
use ludus_graph::document::json::canonical;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::process::ExitCode;

const FIRST_NOTES: usize = 20;

const SCHEMA: u32 = 1;

/// A command's result, in both forms.
pub struct Outcome {
    /// The command, which names the JSON field.
    pub name: &'static str,
    pub json: Value,
    pub text: String,
    /// Whether the result is printed, and the command fails all the same.
    pub has_failed: bool,
}

impl Outcome {
    pub fn new(name: &'static str, json: Value, text: String) -> Self {
        Self { name, json, text, has_failed: false }
    }

    /// A result that is a JSON document in both forms. Without `--json` it is printed bare, in its canonical layout.
    pub fn document(name: &'static str, json: Value) -> Self {
        let text = canonical(&json).trim_end().into();
        Self::new(name, json, text)
    }

    /// Reports an error after which the work so far was still written to `files`.
    pub fn failure(error: &Error, files: &[String], text: String) -> Self {
        tell(format_args!("error: {error}"));
        let mut json = error_json(error);
        json["files"] = json!(files);
        Self { name: "error", json, text, has_failed: true }
    }
}

/// Text from a scene file, with anything that would steer a terminal spelled out.
fn printable(text: &str) -> String {
    text.chars()
        .map(
            |c| {
                if c.is_control() && !matches!(c, '\n' | '\t') { c.escape_default().to_string() } else { c.to_string() }
            },
        )
        .collect()
}

/// Prints a line to standard error. A closed pipe is no reason to lose a render.
pub fn tell(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Prints a scene's first notes, so that hundreds of them do not bury what a command says next.
pub fn tell_notes(notes: &[Note]) {
    let (mut placed, mut left_out, mut losses) = (0, 0, 0);
    for note in notes {
        // A note with no place is about the whole picture, such as its framing or its light.
        placed += usize::from(note.location.is_some());
        if note.location.is_some() && placed > FIRST_NOTES && notes.len() > 2 * FIRST_NOTES {
            (left_out, losses) = (left_out + 1, losses + usize::from(note.is_loss));
        } else {
            tell(note);
        }
    }
    if left_out > 0 {
        let kind = if losses > 0 { "loss" } else { "note" };
        tell(format_args!(
            "{kind}: {left_out} more lines are left out, of which {losses} are losses; `ludus info` prints them"
        ));
    }
}

/// Labels and values in two columns.
pub fn table(rows: &[(&str, String)]) -> String {
    rows.iter().map(|(label, value)| format!("{label:<14}{value}")).collect::<Vec<_>>().join("\n")
}

pub fn notes_json(notes: &[Note]) -> Value {
    notes.iter().map(ToString::to_string).collect()
}

fn print_json(name: &str, value: Value) -> io::Result<()> {
    writeln!(io::stdout(), "{}", json!({ "schema": SCHEMA, name: value }))
}

fn error_json(error: &Error) -> Value {
    let location = error.location().map(|at| json!({ "source": at.source, "line": at.line, "column": at.column }));
    let mut record = json!({ "code": format!("{:?}", error.code()), "message": error.message(), "location": location, "help": error.help() });
    if let Some(first) = error.diagnostics().first() {
        record["location"] = json!(error.location().map(|_| &first.location));
        record["diagnostics"] = json!(error.diagnostics());
    }
    record
}

pub fn finish(result: Result<Outcome, Error>, as_json: bool) -> ExitCode {
    let status =
        if result.as_ref().is_ok_and(|outcome| !outcome.has_failed) { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    let printed = match result {
        Ok(outcome) if as_json => print_json(outcome.name, outcome.json),
        Ok(outcome) => writeln!(io::stdout(), "{}", printable(&outcome.text)),
        Err(error) => {
            tell(format_args!("error: {error}"));
            if as_json {
                let _ = print_json("error", error_json(&error));
            }
            return ExitCode::FAILURE;
        }
    };
    // A reader that has seen enough, such as `head`, closes the pipe.
    let Some(error) = printed.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) else {
        return status;
    };
    tell(format_args!("error: cannot print the result: {error}"));
    ExitCode::FAILURE
}

/// Prints what the argument parser has to say, which may be the help or the version.
pub fn misuse(error: &clap::Error) -> ExitCode {
    let _ = error.print();
    if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
        let text = error.to_string();
        let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let _ = print_json(
            "error",
            json!({ "code": "Usage", "message": message, "location": null, "help": "see ludus --help" }),
        );
    }
    ExitCode::from(error.exit_code() as u8)
}
