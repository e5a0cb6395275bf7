//! The commands and their flags.

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, value_parser};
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

impl Arguments {
    /// Parses the command line, and refuses flags that contradict each other.
    pub fn read() -> Result<Self, clap::Error> {
        let arguments = Self::try_parse()?;
        let Command::Render(flags) = &arguments.command else { return Ok(arguments) };
        let conflict = if matches!(flags.device, DeviceName::Cpu) && flags.adapter.is_some() {
            "--device cpu uses no adapter; leave out --adapter, or --device"
        } else if flags.denoise && matches!(flags.aov[..], [only] if !matches!(only, AovName::Color | AovName::All)) {
            "--denoise filters the colour, which one --aov leaves out; add --aov color"
        } else {
            return Ok(arguments);
        };
        Err(Self::command().error(ErrorKind::ArgumentConflict, conflict))
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Render a scene to an image
    Render(Box<Render>),
    /// Count what a scene holds, and list what its import changes or loses
    Info(SceneFile),
    /// Make an editable World from a scene, or import the scene again and keep the edits
    Import(Import),
    /// List the GPUs, best first
    Adapters,
    /// Measure an image against a reference
    Compare(Compare),
}

#[derive(Args)]
pub struct SceneFile {
    /// A .pbrt, .gltf, .glb, .obj, .ply or .world.json file, or builtin:cornell-box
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
    #[arg(short, long, required_unless_present = "debug_pixel")]
    pub output: Option<PathBuf>,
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
    /// How rays find what they hit: loop tests every triangle; native needs an adapter with ray queries
    #[arg(long, default_value = "bvh")]
    pub traversal: TraversalName,
    /// Use this camera of the scene, by name or by number from 0
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    /// Move the camera to an eye point, and turn it to a target
    #[arg(long, value_name = "EX,EY,EZ,TX,TY,TZ", value_parser = numbers::<6>, allow_hyphen_values = true)]
    pub look_at: Option<[f32; 6]>,
    /// Replace the scene's environment with an image, with one radiance, or with none
    #[arg(long, value_name = "FILE|R,G,B|none", value_parser = environment)]
    pub environment: Option<EnvironmentChoice>,
    /// Turn the environment further about +Y, counter-clockwise when seen from above
    #[arg(long, value_name = "DEGREES", value_parser = numbers::<1>, allow_negative_numbers = true)]
    pub environment_rotation: Option<[f32; 1]>,
    /// Brighten a PNG by this many stops
    #[arg(long, value_name = "STOPS", value_parser = stops, allow_negative_numbers = true)]
    pub exposure: Option<f32>,
    /// Write this image instead of the colour. Several are added to the colour: as layers of an EXR, or as more files
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub aov: Vec<AovName>,
    /// Filter the colour with Intel Open Image Denoise, which must be installed
    #[arg(long)]
    pub denoise: bool,
    /// What the denoiser favours
    #[arg(long, value_name = "QUALITY", default_value = "balanced", requires = "denoise")]
    pub denoise_quality: QualityName,
    /// Print a pixel's paths, step by step: the first 4, or those of --spp or --samples
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pub debug_pixel: Option<[u32; 2]>,
}

#[derive(Args)]
pub struct Import {
    #[command(flatten)]
    pub file: SceneFile,
    /// The World to make or update, named NAME.world.json
    #[arg(short, long)]
    pub output: PathBuf,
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

#[derive(Clone, Copy, ValueEnum)]
pub enum TraversalName {
    Bvh,
    Loop,
    Native,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum QualityName {
    Fast,
    Balanced,
    High,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum AovName {
    #[value(alias = "colour", alias = "beauty")]
    Color,
    Emission,
    Direct,
    Indirect,
    Albedo,
    #[value(alias = "shading-normal")]
    Normal,
    GeometricNormal,
    Depth,
    Position,
    Uv,
    #[value(alias = "id")]
    Ids,
    All,
}

#[derive(Clone)]
pub enum EnvironmentChoice {
    Even([f32; 3]),
    Image(PathBuf),
}

fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    match text.split_once(',').map(|(x, y)| (x.trim().parse(), y.trim().parse())) {
        Some((Ok(x), Ok(y))) => Ok([x, y]),
        _ => Err("give a column and a row, counted from 0 at the top left, such as 320,240"),
    }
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
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above zero, such as 30")
}

fn stops(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|stops: &f32| stops.abs() <= 100.0).ok_or("give a number from -100 to 100")
}

fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let parsed: Option<Vec<f32>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|x: &f32| x.is_finite())).collect();
    parsed.and_then(|numbers| numbers.try_into().ok()).ok_or(format!("give {N} finite numbers, with commas between"))
}

fn environment(text: &str) -> Result<EnvironmentChoice, String> {
    match text {
        "none" => Ok(EnvironmentChoice::Even([0.0; 3])),
        _ if text.split(',').all(|part| part.trim().parse::<f32>().is_ok()) => {
            numbers(text).map(EnvironmentChoice::Even)
        }
        _ => Ok(EnvironmentChoice::Image(text.into())),
    }
}
