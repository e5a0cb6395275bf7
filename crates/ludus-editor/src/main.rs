//! The Ludus editor.
//!
//! The interface thread only draws and edits. A [`session::Session`] holds the project and hands everything slow to
//! [`worker`]s: loading, building, drawing the viewport, and captures. Each panel is a function of that session, and asks
//! `ludus-project` for every change. Start reading at `app.rs`.
//!
//! Imports run one way, from `window` down to `theme`. A panel that needs another to act pushes a
//! [`session::Request`], which `app` carries out at the end of the frame.

mod app;
mod arguments;
mod canvas;
mod commands;
mod dialogs;
mod drawing;
mod fields;
mod form;
mod go_to_problem;
mod layout;
mod modal;
mod panels;
mod picture;
mod plan_text;
mod preferences;
mod project;
mod restart;
mod session;
mod source;
#[cfg(test)]
mod tests;
mod theme;
mod viewport;
mod widgets;
mod window;
mod worker;
mod workspace;

use arguments::Arguments;
use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    window::run(Arguments::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
