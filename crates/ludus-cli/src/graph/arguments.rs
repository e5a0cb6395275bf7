//! The subcommands of `ludus render-graph`, and their flags.

use crate::arguments::Lighting;
use crate::check::AdapterFlags;
use crate::inputs::Guard;
use crate::values::{assignment, pixel, size};
use clap::{Args, Subcommand, ValueEnum};
use std::path::PathBuf;

#[derive(Subcommand)]
pub enum GraphCommand {
    /// Make a folder with a graph, its manifest and its shaders
    New {
        /// It must not exist yet
        folder: PathBuf,
        /// One of those that `templates` lists. Without it, the template raster, ending in a presentation
        #[arg(long, value_name = "NAME")]
        template: Option<String>,
        /// How the graph ends: in a host's window, in a texture, or in depth alone
        #[arg(long)]
        output: Option<OutputName>,
        #[command(flatten)]
        starter: StarterFlags,
    },
    /// Write a manifest and shaders for a graph of Raster nodes
    NewBuild {
        graph: PathBuf,
        #[command(flatten)]
        root: Root,
        #[command(flatten)]
        starter: StarterFlags,
    },
    /// Bring a package's copies of templates up to date, but for the files that you have changed
    UpdateTemplate {
        /// The package's manifest, its graph or its folder
        package: PathBuf,
        #[command(flatten)]
        root: Root,
        /// Write the files. Without this, they are only listed
        #[arg(long)]
        apply: bool,
    },
    /// List the templates
    Templates,
    /// Check a graph and its imports. Given a manifest or a folder, check the shaders too
    Validate {
        #[command(flatten)]
        graph: GraphFile,
        /// Check only the interfaces of a graph that others import
        #[arg(long)]
        library: bool,
    },
    /// Print a graph's plan
    Dump {
        #[command(flatten)]
        graph: GraphFile,
        #[arg(long, default_value = "text")]
        format: DumpFormat,
    },
    /// Compile every shader, and publish a generation in a folder
    Build(Build),
    /// Build, and build again whenever a source changes, until Ctrl-C
    Watch(Build),
    /// Check that a build or a .lurgrt is whole
    VerifyPackage { package: PathBuf },
    /// Write a build, or a graph, as one .lurgrt file
    CookRuntime {
        #[command(flatten)]
        package: GraphFile,
        output: PathBuf,
    },
    /// Write a build, or a graph, as a Rust module with typed uniforms
    EmitRuntime {
        #[command(flatten)]
        package: GraphFile,
        output: PathBuf,
        /// The module's name
        #[arg(long, default_value = "render_graph")]
        name: String,
    },
    /// Print the reference of the functions that ray passes call
    Api,
    /// Write a .lurgrt for frame captures, if they have a query budget of their own
    CaptureProfile(CaptureProfile),
    /// Print the rays that a graph traces for one pixel, as JSON
    RayPathCapture(RayPathCapture),
    /// List how two builds' schemas differ, and whether a host must restart
    SchemaDiff { old: PathBuf, new: PathBuf },
    /// Print uniform values for one build as another takes them
    Migrate {
        old: PathBuf,
        new: PathBuf,
        /// JSON: numbers by schema and field
        #[arg(long, value_name = "FILE")]
        values: PathBuf,
        /// The same, for fields that are new or have another type
        #[arg(long, value_name = "FILE")]
        defaults: Option<PathBuf>,
    },
    /// Print a graph with a GraphicsPipeline for each Raster node
    MigratePipelines {
        graph: PathBuf,
        #[arg(long, value_name = "FILE")]
        manifest: PathBuf,
    },
    /// Rewrite graphs and manifests in their canonical form
    Format {
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Write the JSON Schemas that let a text editor complete graphs and manifests
    Schemas { folder: PathBuf },
}

#[derive(Args)]
pub struct Root {
    /// The folder that paths start from, and may not leave. By default, the file's own
    #[arg(long, value_name = "FOLDER")]
    pub root: Option<PathBuf>,
}

#[derive(Args)]
pub struct ChoiceFlags {
    /// Use this configuration of the graph, in place of its default
    #[arg(long, value_name = "NAME")]
    pub configuration: Option<String>,
    /// Change a setting, an option, or a uniform as SCHEMA.FIELD=1,0,0
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    #[command(flatten)]
    pub root: Root,
}

#[derive(Args)]
pub struct GraphFile {
    /// A .lurender.json, a .lushader.json, or their folder
    pub path: PathBuf,
    #[command(flatten)]
    pub choices: ChoiceFlags,
}

#[derive(Args)]
pub struct StarterFlags {
    /// Write unlit programs that draw the meshes themselves, with a uniform
    #[arg(long)]
    pub renderer_static: bool,
    /// Recorded in the manifest. WGSL runs on every device
    #[arg(long, num_args = 1.., value_name = "PROFILE")]
    pub profiles: Vec<ProfileName>,
}

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    pub source: GraphFile,
    /// The folder to build in
    pub output: PathBuf,
    /// Also write this .lurgrt after each build that succeeds
    #[arg(long, value_name = "FILE")]
    pub runtime_package: Option<PathBuf>,
    #[command(flatten)]
    pub tools: ToolFlags,
}

#[derive(Args)]
pub struct CaptureProfile {
    #[command(flatten)]
    pub package: GraphFile,
    /// Other compilers build here. Nothing is written to it
    pub folder: PathBuf,
    /// The .lurgrt file to write
    pub output: PathBuf,
    #[command(flatten)]
    pub tools: ToolFlags,
}

#[derive(Args)]
pub struct RayPathCapture {
    #[command(flatten)]
    pub package: GraphFile,
    /// By default, the graph's own example, or builtin:cornell-box
    pub scene: Option<PathBuf>,
    /// Other compilers take a folder in place of the scene, and then a package to write
    #[arg(hide = true)]
    pub output: Option<PathBuf>,
    /// From the top left. By default, the middle one
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pub pixel: Option<[u32; 2]>,
    /// The samples to record, up to 256
    #[arg(long, value_name = "N", default_value = "16")]
    pub spp: u32,
    /// The image's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u64,
    #[command(flatten)]
    pub lighting: Lighting,
    #[command(flatten)]
    pub guard: Guard,
    #[command(flatten)]
    pub adapter: AdapterFlags,
    #[command(flatten)]
    pub tools: ToolFlags,
}

/// Other compilers need these. They are accepted so that such scripts run.
#[derive(Args)]
pub struct ToolFlags {
    #[arg(long, hide = true)]
    pub helper: Option<String>,
    #[arg(long, hide = true)]
    pub compiler: Option<String>,
    #[arg(long, hide = true)]
    pub validator: Option<String>,
    #[arg(long, hide = true)]
    pub spirv_cross: Option<String>,
    #[arg(long, hide = true)]
    pub worker_socket: Option<String>,
    #[arg(long, hide = true)]
    pub project: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OutputName {
    #[value(alias = "present")]
    Presentation,
    Offscreen,
    Depth,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ProfileName {
    Wgsl,
    Spirv,
    Metal,
    Glsl,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DumpFormat {
    Text,
    Json,
    #[value(alias = "graphviz")]
    Dot,
}

#[derive(Args)]
#[command(next_help_heading = "Render graphs")]
pub struct RenderFlags {
    /// Render with a graph: its .lurender.json, its folder, its build or its .lurgrt
    #[arg(long, value_name = "FILE", group = "graph_source")]
    pub graph: Option<PathBuf>,
    /// Render with one of the graphs that `ludus render-graph templates` lists
    #[arg(long, value_name = "NAME", group = "graph_source")]
    pub template: Option<String>,
    /// Write this result of the graph, by its node or its target
    #[arg(long, value_name = "NAME", requires = "graph_source")]
    pub export: Option<String>,
    #[command(flatten)]
    pub choices: ChoiceFlags,
    /// Draw this many frames first and leave them out, for a graph that reuses its history
    #[arg(long, value_name = "N", requires = "graph_source", value_parser = clap::value_parser!(u32).range(..=1 << 16))]
    pub warm_up: Option<u32>,
    /// What happens to surfaces that no pass draws [default: reject-incomplete]
    #[arg(long, value_name = "POLICY", requires = "graph_source")]
    pub coverage: Option<CoverageName>,
    /// Give every target a texture of its own, to check that sharing them changes no pixel
    #[arg(long, requires = "graph_source")]
    pub serial_control: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CoverageName {
    RejectIncomplete,
    DiagnosticColor,
}
