//! The flags of `ludus render`.

use crate::flags::device::DeviceName;
use crate::flags::graph::RenderFlags;
use crate::flags::inputs::Guard;
use crate::flags::scene::{Lighting, Pose, SceneFile};
use crate::flags::values::{exposure, light_sampling, numbers, pixel, sample_range, seconds, size};
use clap::{Args, ValueEnum, value_parser};
use ludus::internal::exposure::Exposure;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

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
    /// How rays find what they hit: loop tests every triangle; native needs an adapter with ray queries; auto times it against bvh [default: auto, or a graph's own]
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

    /// What to tell the user, if some of the flags contradict each other.
    pub fn conflict(&self) -> Option<&'static str> {
        let (raster, is_traced) = (&self.raster, self.is_traced());
        let unshared = RasterFlags { bake: raster.bake.clone(), ..RasterFlags::default() };
        let conflict = if self.graph.is_used() && *raster != unshared {
            "a graph chooses its own passes; leave out --debug-view, --msaa, --depth-prepass, --no-shadows and --reference"
        } else if !self.graph.is_used() && self.graph.choices.are_given() {
            "--configuration, --set and --root are for a graph; add --graph or --template"
        } else if is_traced && *raster != RasterFlags::default() {
            "--bake, --debug-view, --msaa, --depth-prepass, --no-shadows and --reference are for raster; add --renderer forward, clustered or deferred"
        } else if !is_traced && (self.light_sampling.is_some() || self.luminaires) {
            "--light-sampling and --luminaires are for the path tracer; leave out --renderer, --graph and --template"
        } else if !is_traced && self.wavelength.is_some() {
            "--wavelength is for the path tracer; the template wave-tracing takes --set WT_WAVELENGTH_NANOMETERS=550"
        } else if !is_traced && self.checkpoint.is_some() {
            "--checkpoint is for the path tracer; render several --samples or --seed, and merge them"
        } else if raster.msaa && self.renderer == RendererName::Deferred {
            "the deferred path has no MSAA; use --renderer forward or clustered"
        } else if self.renderer != RendererName::Path
            && matches!(self.traversal, Some(TraversalName::Loop | TraversalName::Native))
        {
            "--traversal chooses how rays are traced, and raster has none; leave it out"
        } else if self.renderer != RendererName::Path && self.debug_pixel.is_some() {
            "--debug-pixel prints paths, and raster has none; leave out --renderer, or use --debug-view"
        } else if !is_traced
            && self
                .aov
                .iter()
                .any(|name| matches!(name, AovName::Emission | AovName::Direct | AovName::Indirect | AovName::All))
        {
            "raster does not keep emitted, direct and indirect light apart; name other AOVs, or leave out --renderer"
        } else if matches!(self.device, DeviceName::Cpu) && self.adapter.is_some() {
            "--device cpu uses no adapter; leave out --adapter, or --device"
        } else if self.denoise && matches!(self.aov[..], [only] if !matches!(only, AovName::Color | AovName::All)) {
            "--denoise filters the colour, which one --aov leaves out; add --aov color"
        } else {
            return None;
        };
        Some(conflict)
    }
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
pub enum TraversalName {
    Auto,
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
