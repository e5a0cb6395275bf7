//! The flags that name a render graph, configure it and render with it.

use super::values::assignment;
use clap::{Args, ValueEnum};
use ludus::{CoveragePolicy, Graph, GraphOptions, GraphRender, Result};
use ludus_graph::package::Choices;
use std::path::PathBuf;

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

impl ChoiceFlags {
    pub fn choices(&self) -> Choices {
        Choices { configuration: self.configuration.clone(), values: self.set.clone() }
    }

    pub fn are_given(&self) -> bool {
        self.choices() != Choices::default() || self.root.root.is_some()
    }
}

#[derive(Args)]
pub struct GraphFile {
    /// A .lurender.json, a .lushader.json, or their folder
    pub path: PathBuf,
    #[command(flatten)]
    pub choices: ChoiceFlags,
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

impl RenderFlags {
    pub fn is_used(&self) -> bool {
        self.graph.is_some() || self.template.is_some()
    }

    /// Opens the graph, if the flags name one. With `is_raw`, its image holds radiance from before any tone mapping.
    pub fn open(&self, is_raw: bool) -> Result<Option<GraphRender>> {
        let (mut options, ChoiceFlags { configuration, set, root }) = (GraphOptions::default(), &self.choices);
        (options.configuration, options.values, options.root) = (configuration.clone(), set.clone(), root.root.clone());
        let mut render = GraphRender::new(match (&self.graph, &self.template) {
            (Some(path), _) => Graph::open(path, &options)?,
            (_, Some(name)) => Graph::template(name, &options)?,
            _ => return Ok(None),
        });
        (render.export, render.is_raw, render.settings.serial_control) =
            (self.export.clone(), is_raw, self.serial_control);
        render.warm_up = self.warm_up.unwrap_or(0);
        if self.coverage == Some(CoverageName::DiagnosticColor) {
            render.settings.coverage = CoveragePolicy::DiagnosticColor;
        }
        Ok(Some(render))
    }
}
