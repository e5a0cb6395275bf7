//! The Ludus editor.
//!
//! The interface thread only draws and edits. A [`session::Session`] holds the project and hands everything slow to
//! [`worker`]s: loading, building, drawing the viewport, and captures. Each panel is a function of that session, and asks
//! `ludus-project` for every change. Start reading at `app.rs`.

mod app;
mod canvas;
mod commands;
mod dialogs;
mod form;
mod graph_fields;
mod panels;
mod preferences;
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

use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;

/// Flies through a scene, and edits its World, its render graph and its shaders.
#[derive(Clone, Debug, Parser)]
#[command(name = "ludus-editor", version)]
struct Arguments {
    /// A project's folder, a World, a graph, a scene file, or builtin:NAME
    #[arg(value_name = "SCENE or PROJECT")]
    path: Option<PathBuf>,
    /// Saves the window as a PNG once its picture is finished, and exits
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// The window's size, in points
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[f32; 2]>,
    /// Multiplies the size of everything in the window
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = parse_scale)]
    scale: f32,
    /// Draws with the adapter whose name contains this; `ludus adapters` lists them
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Set by an editor that starts itself again
    #[arg(long, hide = true)]
    after_lost_device: bool,
}

fn parse_size(text: &str) -> Result<[f32; 2], &'static str> {
    let side = |text: &str| text.parse::<u16>().ok().filter(|side| (320..=8192).contains(side)).map(f32::from);
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or("write it as 1280x720, from 320 to 8192")
}

fn parse_scale(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|scale| (0.5..=4.0).contains(scale)).ok_or("use a number from 0.5 to 4")
}

fn main() -> ExitCode {
    window::run(Arguments::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
