//! The flags of `ludus render`.

use super::sequence_flags::SequenceFlags;
use crate::flags::camera::CameraFlags;
use crate::flags::denoise::DenoiseFlags;
use crate::flags::device::DeviceName;
use crate::flags::graph::RenderFlags;
use crate::flags::inputs::Guard;
use crate::flags::look::LookFlags;
use crate::flags::scene::{Lighting, Pose, SceneFile};
use crate::flags::values::{aov, named, noise, pixel, sample_range, seconds, size};
use clap::{Args, ValueEnum, value_parser};
use ludus::Aov;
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
    /// The image to write: .png, .jpg and .webp are tone-mapped; .exr, .pfm and .luhdr hold raw radiance. A sequence takes name-####.png, name.apng or name.mp4
    #[arg(short, long, required_unless_present = "debug_pixel")]
    pub output: Option<PathBuf>,
    /// The image's size in pixels [default: the scene's, or 960 on the longer side, and 640 without a GPU]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Exactly this many samples for each pixel, or with --noise at most [default: the scene's, or else see --noise]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub spp: Option<u32>,
    /// Stop each region at this estimated relative error, within 16384 samples [default, if no samples are given: 0.01 within 2048 samples, and 0.02 within 256 without a GPU]
    #[arg(long, value_name = "X", value_parser = noise, conflicts_with = "samples", allow_negative_numbers = true)]
    pub noise: Option<f32>,
    /// Take only the samples numbered from A up to, but not including, B
    #[arg(long, value_name = "A..B", value_parser = sample_range)]
    pub samples: Option<Range<u32>>,
    /// Stop after about this long. Without --spp, --samples or --noise, go on until then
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
    #[arg(long, value_name = "MODE", value_parser = named(&ludus::LightSampling::NAMES))]
    pub light_sampling: Option<ludus::LightSampling>,
    /// Whether the path tracer learns where the light comes from, which lowers the noise of hard scenes [default: auto]
    #[arg(long, value_name = "WHEN", value_parser = named(&ludus::Guiding::NAMES))]
    pub guiding: Option<ludus::Guiding>,
    /// Keep the path tracer from searching for the light of small lights through solid glass and off mirrors
    #[arg(long)]
    pub no_caustics: bool,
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
    /// Make the background transparent. The environment still lights the scene
    #[arg(long)]
    pub transparent: bool,
    /// Make the object of this name transparent but for the shadows on it, or add a floor that is. It implies --transparent
    #[arg(long, value_name = "OBJECT|floor")]
    pub shadow_catcher: Vec<String>,
    /// Make the object of this name a hole in the picture. It implies --transparent
    #[arg(long, value_name = "OBJECT")]
    pub holdout: Vec<String>,
    #[command(flatten)]
    pub lighting: Lighting,
    /// Write this image instead of the colour. Several are added to the colour: as layers of an EXR, or as more files
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = aov())]
    pub aov: Vec<Vec<Aov>>,
    /// Take the albedo, the normals and Cryptomattes at each pixel's centre too, so that all AOVs describe one point
    #[arg(long)]
    pub aov_center: bool,
    /// The format of the AOVs that are not light, such as exr for exact depths beside a PNG [default: the output's]
    #[arg(long, value_name = "FORMAT", value_parser = ["exr", "pfm", "png"])]
    pub aov_format: Option<String>,
    #[command(flatten)]
    pub denoise: DenoiseFlags,
    /// Print a pixel's paths, step by step, or a graph's rays: the first 4, or those of --spp or --samples
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pub debug_pixel: Option<[u32; 2]>,
    #[command(flatten)]
    pub camera: CameraFlags,
    #[command(flatten)]
    pub look: LookFlags,
    #[command(flatten)]
    pub sequence: SequenceFlags,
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
        self.seconds.is_some() && self.spp.is_none() && self.samples.is_none() && self.noise.is_none()
    }

    /// The AOVs that the flags ask for, if any. One alone takes the colour's place, unless it is a Cryptomatte or has a format of its own.
    pub fn aovs(&self) -> Option<Vec<Aov>> {
        match self.aov.concat()[..] {
            [] => None,
            [only] if !only.is_cryptomatte() && self.aov_format.is_none() => Some(vec![only]),
            ref several => Some(Aov::with_color(several)),
        }
    }

    pub fn file(&self, graph: Option<&ludus::GraphRender>) -> SceneFile {
        let example = graph.and_then(|it| it.graph.example_scene()).unwrap_or("builtin:cornell-box");
        let scene = self.scene.clone().unwrap_or(example.into());
        SceneFile { scene, strict: self.strict, pose: self.pose.clone(), guard: self.guard.clone() }
    }

    /// Whether the flags or the output's name ask for many pictures.
    pub fn asks_for_sequence(&self) -> bool {
        self.sequence.are_given() || self.output.as_deref().and_then(ludus_io::movies::Movie::of).is_some()
    }

    /// The flags that only one picture can take, if any is given.
    pub fn refusal_of_sequence(&self) -> Option<&'static str> {
        let is_refused = self.seconds.is_some() || self.checkpoint.is_some() || self.debug_pixel.is_some();
        is_refused.then_some("--seconds, --checkpoint and --debug-pixel are for one picture; a sequence that is run again skips its finished frames")
    }

    fn sequence_conflict(&self) -> Option<&'static str> {
        let CameraFlags { f_stop, focus_distance, .. } = self.camera;
        if !self.asks_for_sequence() {
            None
        } else if self.pose.time.is_some() && self.sequence.frames.is_some() && !self.sequence.moves_camera() {
            Some("--time poses one moment, and --frames plays many; leave out one of them")
        } else if self.sequence.reads_cameras()
            && self.camera != (CameraFlags { f_stop, focus_distance, ..Default::default() })
        {
            Some(
                "--cameras places and shapes every camera; of the camera's other flags, keep only --f-stop and --focus-distance",
            )
        } else {
            self.refusal_of_sequence()
        }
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
        } else if !is_traced && self.guiding == Some(ludus::Guiding::On) {
            "--guiding is for the path tracer; leave out --renderer, --graph and --template"
        } else if !is_traced && self.no_caustics {
            "--no-caustics is for the path tracer; leave out --renderer, --graph and --template"
        } else if !is_traced && self.noise.is_some() {
            "--noise is for the path tracer; give --spp, or leave out --renderer, --graph and --template"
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
        } else if !is_traced && (self.transparent || self.shadow_catcher.len() + self.holdout.len() > 0) {
            "--transparent, --shadow-catcher and --holdout are for the path tracer; leave out --renderer, --graph and --template"
        } else if !is_traced && self.aov.concat().iter().any(|&aov| aov.is_light() && aov != Aov::COLOR) {
            "raster does not keep emitted, direct and indirect light apart; name other AOVs, or leave out --renderer"
        } else if matches!(self.device, DeviceName::Cpu) && self.adapter.is_some() {
            "--device cpu uses no adapter; leave out --adapter, or --device"
        } else if self.denoise.are_given() && self.aovs().is_some_and(|aovs| aovs[0] != Aov::COLOR) {
            "--denoise filters the colour, which one --aov leaves out; add --aov color"
        } else {
            return self.sequence_conflict();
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
