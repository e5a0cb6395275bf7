//! `ludus render-graph`.

mod building;
mod documents;
mod rays;

use crate::flags::graph::{GraphFile, Root};
use crate::output::Outcome;
use building::Build;
use clap::Subcommand;
use documents::{DumpFormat, OutputName, StarterFlags};
use ludus::Result;
use rays::{CaptureProfile, RayPathCapture};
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

pub fn run(command: &GraphCommand, as_json: bool) -> Result<Outcome> {
    match command {
        GraphCommand::New { folder, template, output, starter } => {
            documents::new(folder, template.as_deref(), *output, starter)
        }
        GraphCommand::NewBuild { graph, root, starter } => documents::new_build(graph, root, starter),
        GraphCommand::UpdateTemplate { package, root, apply } => documents::update_template(package, root, *apply),
        GraphCommand::Templates => documents::templates(),
        GraphCommand::Validate { graph, library } => documents::validate(graph, *library),
        GraphCommand::Dump { graph, format } => documents::dump(graph, *format),
        GraphCommand::MigratePipelines { graph, manifest } => documents::migrate_pipelines(graph, manifest),
        GraphCommand::Format { files } => documents::format(files),
        GraphCommand::Schemas { folder } => documents::schemas(folder),
        GraphCommand::Build(flags) => building::build(flags),
        GraphCommand::Watch(flags) => building::watch(flags, as_json),
        GraphCommand::VerifyPackage { package } => building::verify(package),
        GraphCommand::CookRuntime { package, output } => building::cook(package, output),
        GraphCommand::EmitRuntime { package, output, name } => building::emit(package, output, name),
        GraphCommand::Api => Ok(rays::api()),
        GraphCommand::CaptureProfile(flags) => rays::capture_profile(flags),
        GraphCommand::RayPathCapture(flags) => rays::ray_path_capture(flags),
        GraphCommand::SchemaDiff { old, new } => building::schema_diff(old, new),
        GraphCommand::Migrate { old, new, values, defaults } => {
            building::migrate([old, new], values, defaults.as_deref())
        }
    }
}
