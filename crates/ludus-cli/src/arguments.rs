//! The commands and their flags.

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Parser)]
#[command(name = "ludus", version, about = "A path tracer for any GPU, or none")]
#[command(after_help = "Try: ludus render builtin:cornell-box -o cornell.png")]
pub struct Arguments {
    /// Print the result, or the error, as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Render a scene to an image
    Render(Box<Render>),
    /// Count what a scene holds, and list what its import changes or loses
    Info(SceneFile),
    /// List the GPUs, best first
    Adapters,
    /// Measure an image against a reference
    Compare(Compare),
}

#[derive(Args)]
pub struct SceneFile {
    /// A .pbrt, .gltf or .glb file, or builtin:cornell-box
    pub scene: PathBuf,
    /// Refuse a scene that would lose a shape, material, texture or light
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args)]
#[command(after_help = "A flag overrides the scene's own setting.")]
pub struct Render {
    #[command(flatten)]
    pub file: SceneFile,
    /// The image to write: .png is tone-mapped; .exr, .pfm and .luhdr hold raw radiance
    #[arg(short, long)]
    pub output: PathBuf,
    /// The image's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Samples for each pixel
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub spp: Option<u32>,
    /// Take only the samples numbered from A up to, but not including, B
    #[arg(long, value_name = "A..B", value_parser = sample_range)]
    pub samples: Option<Range<u32>>,
    /// Stop after about this long. Without --spp or --samples, go on until then
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub seconds: Option<Duration>,
    /// The most scattering events on a path; 1 is direct light
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=1024))]
    pub depth: Option<u32>,
    /// Renders with different seeds are independent
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The pixel filter
    #[arg(long)]
    pub filter: Option<FilterName>,
    /// The sequence of random numbers
    #[arg(long, default_value = "sobol")]
    pub sampler: SamplerName,
    /// Where to render: auto takes a hardware GPU, or else the CPU; gpu takes any adapter
    #[arg(long, default_value = "auto")]
    pub device: DeviceName,
    /// Render on the adapter whose name contains this text
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Use this camera of the scene, by name or by number from 0
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    /// Move the camera to an eye point, and turn it to a target
    #[arg(long, value_name = "EX,EY,EZ,TX,TY,TZ", value_parser = numbers::<6>, allow_hyphen_values = true)]
    pub look_at: Option<[f32; 6]>,
    /// Replace the scene's environment with one radiance, or with none
    #[arg(long, value_name = "R,G,B|none", value_parser = environment)]
    pub environment: Option<[f32; 3]>,
    /// Brighten a PNG by this many stops
    #[arg(long, value_name = "STOPS", value_parser = stops, allow_negative_numbers = true)]
    pub exposure: Option<f32>,
}

#[derive(Args)]
pub struct Compare {
    /// The image to measure
    pub image: PathBuf,
    /// The reference, of the same size
    pub reference: PathBuf,
    /// Write the difference in false colour: red where the image is brighter, and blue where it is darker
    #[arg(short, long, visible_alias = "diff")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FilterName {
    Box,
    Tent,
    Gaussian,
    Center,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SamplerName {
    Sobol,
    Philox,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DeviceName {
    Auto,
    Gpu,
    Cpu,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    match text.split_once(['x', 'X']).map(|(width, height)| (width.trim().parse(), height.trim().parse())) {
        Some((Ok(width @ 1..), Ok(height @ 1..))) => Ok([width, height]),
        _ => Err("give a width and a height above zero, such as 1280x720"),
    }
}

fn sample_range(text: &str) -> Result<Range<u32>, &'static str> {
    match text.split_once("..").map(|(start, end)| (start.parse(), end.parse())) {
        Some((Ok(start), Ok(end))) if start < end => Ok(start..end),
        _ => Err("give a first sample and a larger end, such as 64..128"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above zero")
}

fn stops(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|stops: &f32| stops.abs() <= 100.0).ok_or("give a number from -100 to 100")
}

fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let parsed: Option<Vec<f32>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|x: &f32| x.is_finite())).collect();
    parsed.and_then(|numbers| numbers.try_into().ok()).ok_or(format!("give {N} finite numbers, with commas between"))
}

fn environment(text: &str) -> Result<[f32; 3], String> {
    if text == "none" { Ok([0.0; 3]) } else { numbers(text) }
}
