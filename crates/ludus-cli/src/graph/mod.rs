//! `ludus render-graph`.

pub mod arguments;
mod building;
mod documents;
pub mod rays;

use crate::output::Outcome;
use arguments::{ChoiceFlags, CoverageName, GraphCommand, RenderFlags};
use ludus::{CoveragePolicy, Graph, GraphOptions, GraphRender, Result};
use ludus_graph::package::Choices;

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

impl ChoiceFlags {
    fn choices(&self) -> Choices {
        Choices { configuration: self.configuration.clone(), values: self.set.clone() }
    }

    pub fn are_given(&self) -> bool {
        self.choices() != Choices::default() || self.root.root.is_some()
    }
}

impl RenderFlags {
    pub fn is_used(&self) -> bool {
        self.graph.is_some() || self.template.is_some()
    }

    /// `is_raw` is for a file of radiance.
    pub fn open(&self, is_raw: bool) -> Result<Option<GraphRender>> {
        let (mut options, ChoiceFlags { configuration, set, root }) = (GraphOptions::default(), &self.choices);
        (options.configuration, options.values, options.root) = (configuration.clone(), set.clone(), root.root.clone());
        let mut render = GraphRender::new(match (&self.graph, &self.template) {
            (Some(path), _) => Graph::open(path, &options)?,
            (_, Some(name)) => Graph::template(name, &options)?,
            _ => return Ok(None),
        });
        // The denoiser must be loaded before any driver is.
        render.graph.denoises().then(ludus::Denoiser::new).transpose()?;
        (render.export, render.is_raw, render.settings.serial_control) =
            (self.export.clone(), is_raw, self.serial_control);
        render.warm_up = self.warm_up.unwrap_or(0);
        if self.coverage == Some(CoverageName::DiagnosticColor) {
            render.settings.coverage = CoveragePolicy::DiagnosticColor;
        }
        Ok(Some(render))
    }
}
