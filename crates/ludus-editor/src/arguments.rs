//! The command line.

use clap::Parser;
use std::path::PathBuf;

/// Flies through a scene, and edits its World, its render graph and its shaders.
#[derive(Clone, Debug, Parser)]
#[command(name = "ludus-editor", version)]
pub struct Arguments {
    /// A project's folder, a World, a graph, a scene file, or builtin:NAME
    #[arg(value_name = "SCENE or PROJECT")]
    pub path: Option<PathBuf>,
    /// Saves the window as a PNG once its picture is finished, and exits
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// The window's size, in points
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<[f32; 2]>,
    /// Multiplies the size of everything in the window
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = parse_scale)]
    pub scale: f32,
    /// Draws with the adapter whose name contains this; `ludus adapters` lists them
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Set by an editor that starts itself again
    #[arg(long, hide = true)]
    pub after_lost_device: bool,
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
