//! The subcommands that build a graph, and those that take a build.

use crate::file_names::has_extension;
use crate::flags::graph::GraphFile;
use crate::output::{self, Outcome, tell};
use clap::Args;
use ludus::{Error, ErrorCode, Result};
use ludus_graph::package::build::{Built, Writer};
use ludus_graph::package::generation::Generation;
use ludus_graph::package::open::{Snapshot, open};
use ludus_graph::package::{Choices, Package, emit, migrate, runtime_file};
use ludus_graph::write_file;
use serde_json::json;
use std::path::{Path, PathBuf};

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

pub fn load(GraphFile { path, choices }: &GraphFile) -> (Result<Package>, Snapshot) {
    open(path, choices.root.root.as_deref(), &choices.choices())
}

pub fn note_tools(ToolFlags { helper, compiler, validator, spirv_cross, worker_socket, project }: &ToolFlags) {
    let flags = ["--helper", "--compiler", "--validator", "--spirv-cross", "--worker-socket", "--project"]
        .into_iter()
        .zip([helper, compiler, validator, spirv_cross, worker_socket, project]);
    let given = Vec::from_iter(flags.filter(|(_, value)| value.is_some()).map(|(flag, _)| flag));
    if !given.is_empty() {
        tell(format_args!("note: ignored {}: Ludus compiles WGSL itself", given.join(", ")));
    }
}

fn publish(writer: &Writer, package: &Package, snapshot: &Snapshot, flags: &Build) -> Result<Outcome> {
    let Built { generation, mut report, notes } = writer.build(package, &|| false, &|| snapshot.check_unchanged())?;
    notes.iter().for_each(|note| tell(format_args!("note: {note}")));
    let mut text = format!(
        "built {} (shaders compiled: {}, cached: {})",
        generation.path.display(),
        report["cache_misses"],
        report["cache_hits"]
    );
    if let Some(path) = &flags.runtime_package {
        write_file(path, &runtime_file::encode(package))?;
        (report["runtime_package"], text) =
            (path.display().to_string().into(), format!("{text}\nwrote {}", path.display()));
    }
    report["notes"] = notes.into();
    Ok(Outcome::new("build", report, text))
}

pub fn build(flags: &Build) -> Result<Outcome> {
    note_tools(&flags.tools);
    flags.runtime_package.as_deref().map_or(Ok(()), check_package_name)?;
    let (package, snapshot) = load(&flags.source);
    let package = package?;
    publish(&Writer::lock(&flags.output)?, &package, &snapshot, flags)
}

/// Prints each build's outcome as `build` would, and ends only when it is killed or cannot have the folder.
pub fn watch(flags: &Build, as_json: bool) -> Result<Outcome> {
    note_tools(&flags.tools);
    flags.runtime_package.as_deref().map_or(Ok(()), check_package_name)?;
    let writer = Writer::lock(&flags.output)?;
    tell(format_args!("watching {}; Ctrl-C stops", flags.source.path.display()));
    loop {
        let (package, snapshot) = load(&flags.source);
        let outcome = package.and_then(|package| publish(&writer, &package, &snapshot, flags));
        if !outcome.as_ref().is_err_and(|error| error.code() == ErrorCode::RenderGraphSourceChanged) {
            output::finish(outcome, as_json);
            snapshot.wait_for_change(|| false);
        }
    }
}

pub fn verify(path: &Path) -> Result<Outcome> {
    let generation = (!path.is_file()).then(|| Generation::open(path)).transpose()?;
    let package = open(path, None, &Choices::default()).0?;
    package.check()?;
    let mut record = generation.as_ref().map_or(Ok(json!({})), Generation::record)?;
    (record["status"], record["generation"]) = ("Verified".into(), generation.map(|it| it.digest).into());
    record["interface_identity"] = package.interface.identity.into();
    Ok(Outcome::new("package", record, format!("{} is whole", path.display())))
}

fn write(
    name: &'static str,
    source: &GraphFile,
    path: &Path,
    bytes: impl Fn(&Package) -> Result<Vec<u8>>,
) -> Result<Outcome> {
    let package = load(source).0?;
    package.check()?;
    write_file(path, &bytes(&package)?)?;
    let record = json!({ "path": path.display().to_string(), "configuration": package.plan.configuration, "interface_identity": package.interface.identity });
    Ok(Outcome::new(name, record, format!("wrote {}", path.display())))
}

/// Under another name, a package would not open, and might take the place of its own source.
pub fn check_package_name(path: &Path) -> Result<()> {
    if runtime_file::is_named(path) {
        return Ok(());
    }
    let message = format!("{} is no name for a package", path.display());
    Err(Error::new(ErrorCode::InvalidSettings, message, "end it in .lurgrt"))
}

pub fn cook(source: &GraphFile, path: &Path) -> Result<Outcome> {
    check_package_name(path)?;
    write("runtime_package", source, path, |package| Ok(runtime_file::encode(package)))
}

pub fn emit(source: &GraphFile, path: &Path, name: &str) -> Result<Outcome> {
    if ["json", "lurgrt", "wgsl"].iter().any(|it| has_extension(path, it)) {
        return Err(Error::new(
            ErrorCode::InvalidSettings,
            format!("{} is no name for Rust", path.display()),
            "end it in .rs",
        ));
    } else if path.extension().is_none_or(|extension| extension != "rs") {
        tell("note: the file is Rust, whatever its name");
    }
    write("runtime", source, path, |package| emit::module(package, name).map(String::into_bytes))
}

fn both(paths: [&Path; 2]) -> Result<[Package; 2]> {
    let [old, new] = paths.map(|path| open(path, None, &Choices::default()).0);
    Ok([old?, new?])
}

pub fn schema_diff(old: &Path, new: &Path) -> Result<Outcome> {
    let [old, new] = both([old, new])?;
    let record = migrate::schema_diff(&old.manifest, &new.manifest);
    Ok(Outcome::document("schema_diff", record))
}

pub fn migrate(paths: [&Path; 2], values: &Path, defaults: Option<&Path>) -> Result<Outcome> {
    let ([old, new], defaults) = (both(paths)?, defaults.map(migrate::read_values).transpose()?.unwrap_or_default());
    let record = migrate::migrate_values(&old.interface, &new.interface, &migrate::read_values(values)?, &defaults)?;
    let has_failed = record["status"] == "Rejected";
    if has_failed {
        tell(format_args!(
            "error: these fields have no value: {}\n  help: give them with --defaults",
            record["missing_defaults"]
        ));
    }
    Ok(Outcome { has_failed, ..Outcome::document("migration", record) })
}
