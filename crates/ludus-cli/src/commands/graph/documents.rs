//! The subcommands that make, check and print documents.

use crate::flags::graph::{GraphFile, Root};
use crate::output::{Outcome, tell};
use clap::{Args, ValueEnum};
use ludus::Result;
use ludus_graph::check::library::Library;
use ludus_graph::document::json::to_value;
use ludus_graph::document::manifest::Profile;
use ludus_graph::lower::dump;
use ludus_graph::lower::plan::Plan;
use ludus_graph::package::files::Files;
use ludus_graph::package::open::{in_folder, open};
use ludus_graph::package::scaffold::{self, DEFAULT_TEMPLATE, Starter, Terminal};
use ludus_graph::package::update::{Action, DIGESTS, Update};
use ludus_graph::package::{Choices, GRAPH_ENDING, MANIFEST_ENDING, Package, migrate};
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct StarterFlags {
    /// Write unlit programs that draw the meshes themselves, with a uniform
    #[arg(long)]
    pub renderer_static: bool,
    /// Recorded in the manifest. WGSL runs on every device
    #[arg(long, num_args = 1.., value_name = "PROFILE")]
    pub profiles: Vec<ProfileName>,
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

fn starter(flags: &StarterFlags) -> Starter {
    if flags.profiles.iter().any(|name| !matches!(name, ProfileName::Wgsl)) {
        tell("note: --profiles is only recorded: WGSL is translated for each device as it runs");
    }
    let profile = |name: &ProfileName| [Profile::Wgsl, Profile::Spirv, Profile::Metal, Profile::Glsl][*name as usize];
    Starter { is_static: flags.renderer_static, profiles: flags.profiles.iter().map(profile).collect() }
}

fn created(folder: &Path, files: Vec<String>, graph: &Path) -> Outcome {
    let graph = graph.to_string_lossy();
    let graph = shlex::try_quote(&graph).unwrap_or_default();
    let text = format!("wrote {}\ntry: ludus render --graph {graph} -o picture.png", files.join(", "));
    Outcome::new("created", json!({ "directory": folder.display().to_string(), "files": files }), text)
}

pub fn new(folder: &Path, template: Option<&str>, output: Option<OutputName>, flags: &StarterFlags) -> Result<Outcome> {
    let terminal = output.map(|name| [Terminal::Presentation, Terminal::Offscreen, Terminal::Depth][name as usize]);
    let (terminal, mut starter) = (terminal.or(template.is_none().then_some(Terminal::Presentation)), starter(flags));
    if template.is_some() && std::mem::take(&mut starter.is_static) {
        tell("note: --renderer-static is not needed: a template brings its own shaders");
    }
    Ok(created(folder, scaffold::new_graph(folder, template.unwrap_or(DEFAULT_TEMPLATE), terminal, &starter)?, folder))
}

pub fn new_build(graph: &Path, Root { root }: &Root, flags: &StarterFlags) -> Result<Outcome> {
    let graph = in_folder(graph, GRAPH_ENDING);
    let [files, removed] = scaffold::new_build(&graph, root.as_deref(), &starter(flags))?;
    if !removed.is_empty() {
        tell(format_args!("note: removed the template's unedited {}", removed.join(", ")));
    }
    Ok(created(root.as_deref().or(graph.parent()).unwrap_or(&graph), files, &graph))
}

pub fn update_template(package: &Path, Root { root }: &Root, applies: bool) -> Result<Outcome> {
    let update = Update::plan(&in_folder(package, MANIFEST_ENDING), root.as_deref(), DIGESTS)?;
    let backups = applies.then(|| update.apply()).transpose()?.flatten().map(|it| it.display().to_string());
    let mut lines = Vec::from_iter(update.differences.iter().map(|it| match (it.action, applies) {
        (Action::Keep, _) => format!("kept {}, which you have changed", it.path),
        (Action::Add, true) => format!("added {}", it.path),
        (Action::Add, false) => format!("would add {}", it.path),
        (Action::Replace, true) => format!("replaced {}", it.path),
        (Action::Replace, false) => format!("would replace {}", it.path),
    }));
    if update.differences.iter().all(|it| it.action == Action::Keep) {
        lines.push(format!("nothing to update from {}", update.templates.join(", ")));
    } else if !applies {
        lines.push("add --apply to write them".into());
    }
    lines.extend(backups.iter().map(|folder| format!("the old files are in {folder}")));
    let record =
        json!({ "templates": update.templates, "applied": applies, "files": update.differences, "backups": backups });
    Ok(Outcome::new("update", record, lines.join("\n")))
}

pub fn templates() -> Result<Outcome> {
    let (mut records, mut lines) = (Vec::new(), Vec::new());
    for (name, summary) in scaffold::summaries() {
        let package = Package::template(name, &Choices::default())?;
        let configurations =
            Vec::from_iter(package.library.root_asset().configurations.iter().map(|it| it.id.as_str()));
        lines.push(format!("{name:<27} {summary} ({})", configurations.join(", ")));
        records.push(json!({ "name": name, "summary": summary, "configurations": configurations, "settings": package.manifest.settings }));
    }
    Ok(Outcome::new("templates", records.into(), lines.join("\n")))
}

/// A graph's own file needs no manifest. Anything else is opened whole, and its shaders are compiled if `compiles`.
fn plan(GraphFile { path, choices }: &GraphFile, compiles: bool) -> Result<(Library, Plan)> {
    if !path.to_string_lossy().ends_with(".json") || path.to_string_lossy().ends_with(MANIFEST_ENDING) {
        let (package, snapshot) = open(path, choices.root.root.as_deref(), &choices.choices());
        let package = package?;
        compiles.then(|| package.check()).transpose()?;
        return snapshot.check_unchanged().map(|()| (package.library, package.plan));
    }
    let (mut files, name) = Files::around(path, choices.root.root.as_deref())?;
    let library = Library::load(&mut files, &name)?;
    let overrides =
        choices.set.iter().map(|(name, text)| (name.clone(), ludus_graph::document::json::loosely(text))).collect();
    let plan = library.plan(choices.configuration.as_deref(), &overrides)?;
    files.check_unchanged().map(|()| (library, plan))
}

pub fn validate(graph: &GraphFile, is_library: bool) -> Result<Outcome> {
    if is_library {
        let (mut files, name) =
            Files::around(&in_folder(&graph.path, GRAPH_ENDING), graph.choices.root.root.as_deref())?;
        let library = Library::load(&mut files, &name)?;
        files.check_unchanged()?;
        return Ok(Outcome::new("library", dump::interfaces(&library), dump::interfaces_text(&library)));
    }
    let (library, plan) = plan(graph, true)?;
    let (passes, resources) = (plan.operations.len(), plan.resources.len());
    let text = format!(
        "{} is valid in the configuration {} (operations: {passes}, resources: {resources})",
        library.root, plan.configuration
    );
    Ok(Outcome::new("plan", dump::json(&library, &plan), text))
}

pub fn dump(graph: &GraphFile, format: DumpFormat) -> Result<Outcome> {
    let (library, plan) = plan(graph, false)?;
    let mut record = dump::json(&library, &plan);
    Ok(match format {
        DumpFormat::Text => Outcome::new("plan", record, dump::text(&plan)),
        DumpFormat::Json => Outcome::document("plan", record),
        DumpFormat::Dot => {
            let text = dump::graphviz(&plan);
            record["graphviz"] = text.clone().into();
            Outcome::new("plan", record, text)
        }
    })
}

pub fn migrate_pipelines(graph: &Path, manifest: &Path) -> Result<Outcome> {
    let asset = migrate::migrate_pipelines(graph, manifest)?;
    Ok(Outcome::document("document", to_value(&asset)))
}

pub fn format(files: &[PathBuf]) -> Result<Outcome> {
    let mut changed = Vec::new();
    for path in files {
        changed.extend(scaffold::format(path)?.then(|| path.display().to_string()));
    }
    let text = if changed.is_empty() { "nothing to change".into() } else { format!("rewrote {}", changed.join(", ")) };
    Ok(Outcome::new("formatted", json!({ "files": changed }), text))
}

pub fn schemas(folder: &Path) -> Result<Outcome> {
    let files = scaffold::write_schemas(folder)?;
    let text = format!("wrote {}\nname one in a document's \"$schema\"", files.join(", "));
    Ok(Outcome::new("created", json!({ "directory": folder.display().to_string(), "files": files }), text))
}
