//! The commands and their flags.

use crate::graph::arguments::{GraphCommand, RenderFlags};
use crate::inputs::{Guard, LimitFlags};
use crate::values::{environment, exposure, light_sampling, numbers, pixel, sample_range, seconds, size};
use clap::error::ErrorKind;
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

const LONG_ENDING: &str = "\
Try: ludus render builtin:cornell-box -o cornell.png

The exit code is 0 on success, 1 on a failure or after Ctrl-C, and 2 on misuse.
LUDUS_OIDN names the folder of Open Image Denoise, and WGPU_BACKEND a graphics API, such as vulkan.";

#[derive(Parser)]
#[command(name = "ludus", version, about = "A path tracer and a raster renderer, for any GPU or none")]
#[command(after_help = "Try: ludus render builtin:cornell-box -o cornell.png", after_long_help = LONG_ENDING)]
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
        let (raster, is_traced) = (&flags.raster, flags.is_traced());
        let unshared = RasterFlags { bake: raster.bake.clone(), ..RasterFlags::default() };
        let conflict = if flags.graph.is_used() && *raster != unshared {
            "a graph chooses its own passes; leave out --debug-view, --msaa, --depth-prepass, --no-shadows and --reference"
        } else if !flags.graph.is_used() && flags.graph.choices.are_given() {
            "--configuration, --set and --root are for a graph; add --graph or --template"
        } else if is_traced && *raster != RasterFlags::default() {
            "--bake, --debug-view, --msaa, --depth-prepass, --no-shadows and --reference are for raster; add --renderer forward, clustered or deferred"
        } else if !is_traced && (flags.light_sampling.is_some() || flags.luminaires) {
            "--light-sampling and --luminaires are for the path tracer; leave out --renderer, --graph and --template"
        } else if !is_traced && flags.wavelength.is_some() {
            "--wavelength is for the path tracer; the template wave-tracing takes --set WT_WAVELENGTH_NANOMETERS=550"
        } else if !is_traced && flags.checkpoint.is_some() {
            "--checkpoint is for the path tracer; render several --samples or --seed, and merge them"
        } else if raster.msaa && flags.renderer == RendererName::Deferred {
            "the deferred path has no MSAA; use --renderer forward or clustered"
        } else if flags.renderer != RendererName::Path
            && matches!(flags.traversal, Some(TraversalName::Loop | TraversalName::Native))
        {
            "--traversal chooses how rays are traced, and raster has none; leave it out"
        } else if flags.renderer != RendererName::Path && flags.debug_pixel.is_some() {
            "--debug-pixel prints paths, and raster has none; leave out --renderer, or use --debug-view"
        } else if !is_traced
            && flags
                .aov
                .iter()
                .any(|name| matches!(name, AovName::Emission | AovName::Direct | AovName::Indirect | AovName::All))
        {
            "raster does not keep emitted, direct and indirect light apart; name other AOVs, or leave out --renderer"
        } else if matches!(flags.device, DeviceName::Cpu) && flags.adapter.is_some() {
            "--device cpu uses no adapter; leave out --adapter, or --device"
        } else if flags.denoise && matches!(flags.aov[..], [only] if !matches!(only, AovName::Color | AovName::All)) {
            "--denoise filters the colour, which one --aov leaves out; add --aov color"
        } else {
            return Ok(arguments);
        };
        let mut render = Render::augment_args(clap::Command::new("ludus render"));
        Err(render.error(ErrorKind::ArgumentConflict, conflict))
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
    /// Trace the light that bounces ahead of time, for the raster renderers to show
    Bake(Bake),
    /// Make, check, build and ship render graphs
    #[command(subcommand)]
    RenderGraph(GraphCommand),
    /// Test whether a graph converges to the integral that it declares
    Check(crate::check::Check),
    /// Test whether a WGSL sampling function follows its density
    CheckSampler(crate::check::CheckSampler),
    /// Test a material's energy, reciprocity and sampling, and draw its lobes
    CheckMaterial(crate::check_material::CheckMaterial),
    /// Compare estimators on one scene, at equal samples and at equal time
    Study(Box<crate::study::Study>),
    /// Average renders of one image that each have their own samples or seed, or write a checkpoint's image
    Merge(crate::merge::Merge),
    /// List the GPUs, best first
    Adapters,
    /// Measure an image against a reference
    Compare(Compare),
    /// Test the CPU, each adapter and the denoiser, and say how to mend what is missing
    Doctor,
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages, for `man`
    Manual {
        /// Such as ~/.local/share/man/man1
        folder: PathBuf,
    },
}

#[derive(Args)]
pub struct SceneFile {
    /// A .pbrt, .gltf, .glb, .obj or .ply file, or builtin:NAME; or, except to import, a .world.json file
    pub scene: PathBuf,
    /// Refuse a scene that would lose a shape, material, texture or light
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub pose: Pose,
    #[command(flatten)]
    pub guard: Guard,
}

impl SceneFile {
    /// At rest, and with its losses accepted.
    pub fn new(scene: &Path, guard: &Guard) -> Self {
        Self { scene: scene.into(), strict: false, pose: Pose::default(), guard: guard.clone() }
    }
}

#[derive(Args, Clone, Default)]
pub struct Pose {
    /// Pose a glTF file's animations at this many seconds
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub time: Option<f64>,
    /// Pose only the animation with this name or number
    #[arg(long, value_name = "NAME")]
    pub animation: Option<String>,
    /// Take a glTF file's material variant of this name
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
}

impl Pose {
    pub fn options(&self) -> ludus::LoadOptions {
        let mut options = ludus::LoadOptions::default();
        (options.seconds, options.animation, options.variant) =
            (self.time, self.animation.clone(), self.variant.clone());
        options
    }
}

#[derive(Args)]
#[command(after_help = "A flag overrides the scene's own setting.")]
pub struct Render {
    /// A .pbrt, .gltf, .glb, .obj, .ply, .world.json or .material.json file, or builtin:NAME. A graph takes its own example by default, or builtin:cornell-box
    #[arg(required_unless_present = "graph_source")]
    pub scene: Option<PathBuf>,
    /// Refuse a scene that would lose a shape, material, texture or light
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub pose: Pose,
    #[command(flatten)]
    pub guard: Guard,
    /// The image to write: .png is tone-mapped; .exr, .pfm and .luhdr hold raw radiance
    #[arg(short, long, required_unless_present = "debug_pixel")]
    pub output: Option<PathBuf>,
    /// The image's size in pixels [default: the scene's, or 960 on the longer side, and 640 without a GPU]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Samples for each pixel [default: the scene's, or 2048, and 256 without a GPU]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub spp: Option<u32>,
    /// Take only the samples numbered from A up to, but not including, B
    #[arg(long, value_name = "A..B", value_parser = sample_range)]
    pub samples: Option<Range<u32>>,
    /// Stop after about this long. Without --spp or --samples, go on until then
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub seconds: Option<Duration>,
    /// Save the samples here now and then, and when the render ends or is stopped. If the file is there, go on from it
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// How long between saves of the checkpoint
    #[arg(long, value_name = "S", value_parser = seconds, default_value = "60", requires = "checkpoint")]
    pub checkpoint_seconds: Duration,
    /// The most scattering events on a path; 1 is direct light [default: the scene's, or 8]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=1024))]
    pub depth: Option<u32>,
    /// Renders with different seeds are independent
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The pixel filter [default: the scene's, or gaussian]
    #[arg(long)]
    pub filter: Option<FilterName>,
    /// The sequence of random numbers
    #[arg(long, default_value = "sobol")]
    pub sampler: SamplerName,
    /// How the path tracer samples lights [default: tree]
    #[arg(long, value_name = "MODE", value_parser = light_sampling())]
    pub light_sampling: Option<ludus::LightSampling>,
    /// Have the path tracer light the scene with its World's luminaires too
    #[arg(long)]
    pub luminaires: bool,
    /// Have the path tracer diffract light of this wavelength around edges, such as 550
    #[arg(long, value_name = "NANOMETERS", allow_negative_numbers = true)]
    pub wavelength: Option<f32>,
    /// The path tracer, or one of the three raster paths, for which each sample is one frame
    #[arg(long, default_value = "path", conflicts_with = "graph_source")]
    pub renderer: RendererName,
    /// Where to render: auto takes a hardware GPU, or else the CPU; gpu takes any adapter. Raster on the CPU takes a software adapter
    #[arg(long, default_value = "auto")]
    pub device: DeviceName,
    /// Render on the adapter whose name or backend contains this text, or on #N of `ludus adapters`
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// How many of the CPU's threads to use. Any number gives the same image [default: all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// How rays find what they hit: loop tests every triangle; native needs an adapter with ray queries [default: bvh, or a graph's own]
    #[arg(long)]
    pub traversal: Option<TraversalName>,
    /// Use this camera of the scene, by name or by number from 0
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    /// Move the camera to an eye point, and turn it to a target
    #[arg(long, value_name = "EX,EY,EZ,TX,TY,TZ", value_parser = numbers::<f64, 6>, allow_hyphen_values = true)]
    pub look_at: Option<[f64; 6]>,
    #[command(flatten)]
    pub lighting: Lighting,
    /// Brighten a PNG by this many stops, or meter it [default: 0, unless it would be mostly white or black]
    #[arg(long, value_name = "STOPS|auto", value_parser = exposure, allow_negative_numbers = true)]
    pub exposure: Option<Exposure>,
    /// Write this image instead of the colour. Several are added to the colour: as layers of an EXR, or as more files
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub aov: Vec<AovName>,
    /// Filter the colour with Intel Open Image Denoise, which must be installed
    #[arg(long)]
    pub denoise: bool,
    /// What the denoiser favours
    #[arg(long, value_name = "QUALITY", default_value = "balanced", requires = "denoise")]
    pub denoise_quality: QualityName,
    /// Print a pixel's paths, step by step, or a graph's rays: the first 4, or those of --spp or --samples
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pub debug_pixel: Option<[u32; 2]>,
    #[command(flatten)]
    pub raster: RasterFlags,
    #[command(flatten)]
    pub graph: RenderFlags,
}

impl Render {
    pub fn is_traced(&self) -> bool {
        self.renderer == RendererName::Path && !self.graph.is_used()
    }

    /// Whether only `--seconds` ends it.
    pub fn is_open_ended(&self) -> bool {
        self.seconds.is_some() && self.spp.is_none() && self.samples.is_none()
    }

    pub fn file(&self, graph: Option<&ludus::GraphRender>) -> SceneFile {
        let example = graph.and_then(|it| it.graph.example_scene()).unwrap_or("builtin:cornell-box");
        let scene = self.scene.clone().unwrap_or(example.into());
        SceneFile { scene, strict: self.strict, pose: self.pose.clone(), guard: self.guard.clone() }
    }
}

#[derive(Clone, Copy)]
pub enum Exposure {
    Stops(f32),
    Auto,
}

#[derive(Args)]
pub struct Lighting {
    /// Replace the scene's environment with an image, with one radiance, or with none
    #[arg(long, value_name = "FILE|R,G,B|none", value_parser = environment)]
    pub environment: Option<EnvironmentChoice>,
    /// Turn the environment further about +Y, counter-clockwise when seen from above
    #[arg(long, value_name = "DEGREES", value_parser = numbers::<f32, 1>, allow_negative_numbers = true)]
    pub environment_rotation: Option<[f32; 1]>,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Raster")]
pub struct RasterFlags {
    /// Read baked light from this file, in place of the .lubake beside the scene
    #[arg(long, value_name = "FILE|none")]
    pub bake: Option<PathBuf>,
    /// Show one quantity in place of the light
    #[arg(long, value_name = "NAME")]
    pub debug_view: Option<DebugViewName>,
    /// Take four samples of each pixel's coverage in every frame
    #[arg(long)]
    pub msaa: bool,
    /// Draw depth before shading
    #[arg(long)]
    pub depth_prepass: bool,
    /// Cast no shadows
    #[arg(long)]
    pub no_shadows: bool,
    /// Draw without culling, batching or any other optimisation, to check that they change no pixel
    #[arg(long)]
    pub reference: bool,
}

#[derive(Args)]
pub struct Bake {
    #[command(flatten)]
    pub file: SceneFile,
    /// The file to write. By default it is NAME.lubake beside the scene, where a raster render finds it
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// About how many paths to trace for each stored value
    #[arg(long, value_name = "N", default_value = "256", value_parser = value_parser!(u32).range(1..=65536))]
    pub spp: u32,
    /// The most scattering events on a path. By default, the scene's own
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024))]
    pub depth: Option<u32>,
    /// The distance between stored values. By default, a 96th of the scene's diagonal
    #[arg(long, value_name = "METERS")]
    pub spacing: Option<f32>,
    /// Bakes with different seeds are independent
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u64,
    /// How many threads to use. Any number gives the same file
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    #[command(flatten)]
    pub lighting: Lighting,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum RendererName {
    Path,
    Forward,
    Clustered,
    Deferred,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DebugViewName {
    Albedo,
    Normal,
    Depth,
    Roughness,
    Metallic,
    Uv,
    LightCount,
    Wireframe,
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
    #[command(flatten)]
    pub limits: LimitFlags,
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
