//! Building a package into a folder.
//!
//! The folder holds `cache`, with each shader that has compiled; `generations`; and `current.json`, which names one of
//! them. That file is replaced last and in one step, so a build that fails, is cancelled or is killed changes nothing
//! that a reader sees.

use crate::check::options::Overrides;
use crate::codegen::unit::Unit;
use crate::document::files::Texts;
use crate::document::json::{canonical, digest};
use crate::document::place::{Faults, Place};
use crate::link::link;
use crate::lower::dump;
use crate::package::generation::{self, Generation};
use crate::package::{Package, emit};
use ludus_core::ErrorCode::{Cancelled, Io, RenderGraphBusy, RenderGraphCapability};
use ludus_core::whole_file::unwritable;
use ludus_core::{Error, Location, Result};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::time::Instant;

const REPORT: &str = "build-report.json";
/// A file and a generation are written under these names first, and are then renamed into place.
const DRAFT: &str = ".draft";
const STAGING: &str = ".staging";

/// The right to write a build's folder. The system takes it back when the process ends, however that happens.
#[derive(Debug)]
pub struct Writer<'a> {
    folder: &'a Path,
    _lock: fs::File,
}

#[derive(Debug)]
pub struct Built {
    pub generation: Generation,
    /// What `build-report.json` holds.
    pub report: Value,
    pub notes: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn lock(folder: &'a Path) -> Result<Self> {
        let (path, own) = (folder.join("build.lock"), [generation::POINTER, REPORT].map(|name| folder.join(name)));
        let is_new = !path.exists() && !folder.join(generation::FOLDER).exists();
        if let Some(foreign) = own.iter().find(|it| is_new && it.exists()) {
            let error =
                Error::new(Io, "a build would replace this, and did not write it", "build in a folder of its own");
            return Err(error.at(Location::file(foreign)));
        }
        let lock = fs::create_dir_all(folder.join("cache"))
            .and_then(|()| fs::File::create(&path))
            .map_err(|error| unwritable(&path, error))?;
        match lock.try_lock() {
            Ok(()) => {
                // A build that was killed may have left these.
                _ = (fs::remove_file(folder.join(DRAFT)), fs::remove_dir_all(folder.join(STAGING)));
                Ok(Self { folder, _lock: lock })
            }
            Err(fs::TryLockError::Error(error)) => Err(unwritable(&path, error)),
            Err(fs::TryLockError::WouldBlock) => Err(Place::named(folder.display())
                .fault(
                    RenderGraphBusy,
                    "another build is writing this folder",
                    "wait for it to end, or use another folder",
                )
                .into()),
        }
    }

    /// Replaces a file, so that any process sees either the old one or the new. It does not wait for the disk, so the
    /// file may not survive a loss of power.
    fn replace(&self, name: &str, text: &str) -> Result<()> {
        let (draft, path) = (self.folder.join(DRAFT), self.folder.join(name));
        fs::write(&draft, text).and_then(|()| fs::rename(&draft, &path)).map_err(|error| unwritable(&path, error))
    }

    /// A unit's reflection, and whether the cache had it.
    fn compile(&self, key: &str, unit: &Unit) -> Result<(Value, bool)> {
        let (name, seal) = (format!("cache/{key}.json"), |stage: &Value| digest(format!("{key}{stage}")));
        let entry =
            fs::read(self.folder.join(&name)).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
        if let Some(entry) = entry.filter(|entry| entry["seal"] == seal(&entry["stage"])) {
            return Ok((entry["stage"].clone(), true));
        }
        let (_, stage) = unit.compile()?;
        self.replace(&name, &json!({ "seal": seal(&stage), "stage": stage }).to_string())?;
        Ok((stage, false))
    }

    /// `may_publish` is asked last of all, so that sources which have changed meanwhile are never published.
    pub fn build(
        &self,
        package: &Package,
        is_cancelled: &dyn Fn() -> bool,
        may_publish: &dyn Fn() -> Result<()>,
    ) -> Result<Built> {
        let (start, mut notes) = (Instant::now(), package.reasonless_failures());
        let go_on = || {
            if is_cancelled() {
                Err(Error::new(Cancelled, "the build was cancelled", "build again; the last generation stands"))
            } else {
                Ok(())
            }
        };
        fs::create_dir_all(self.folder.join("cache")).map_err(|error| unwritable(self.folder, error))?;
        let (plans, units) = gather(package, &mut notes)?;
        let (mut files, mut faults, mut hits) = (Texts::new(), Faults::default(), 0);
        for (key, unit) in &units {
            go_on()?;
            let (stage, was_cached) = match self.compile(key, unit) {
                Err(error) if error.diagnostics().is_empty() => return Err(error),
                outcome => faults.take(outcome).unwrap_or_default(),
            };
            hits += usize::from(was_cached);
            files.insert(format!("programs/{key}/shader.wgsl"), unit.text.as_str().into());
            files.insert(format!("programs/{key}/stage.json"), canonical(&stage).into());
        }
        faults.finish()?;
        let (manifest, stages) =
            (&package.manifest, units.iter().map(|(key, unit)| json!({ "program": unit.program, "key": key })));
        let counts = json!({
            "declared_programs": manifest.programs.len(),
            "unique_stages": units.len(),
            "recipes": manifest.techniques.iter().map(|it| it.recipes.len()).sum::<usize>(),
            "graph_configurations": package.library.scopes().count(),
        });
        let record = json!({
            "id": manifest.id,
            "ludus": env!("CARGO_PKG_VERSION"),
            "manifest": package.manifest_name,
            "choices": package.choices,
            "interface_identity": package.interface.identity,
            "counts": counts,
            "programs": Vec::from_iter(stages),
            "techniques": manifest.techniques,
            "plans": plans,
            "pending": ["DeviceCapabilities", "SceneCoverage", "PipelineReadiness", "GpuExecution"],
        });
        files.insert("package.json".into(), canonical(&record).into());
        files.insert(
            "schemas.json".into(),
            canonical(&json!({ "schemas": manifest.schemas, "uniforms": package.interface.blocks })).into(),
        );
        files.insert("schemas.rs".into(), emit::uniforms(&package.interface).into());
        files.extend(package.texts.iter().map(|(name, text)| (format!("{}{name}", generation::SOURCES), text.clone())));
        go_on().and_then(|()| may_publish())?;
        let staging = self.folder.join(STAGING);
        let generation =
            Generation::publish(self.folder, &staging, files).inspect_err(|_| _ = fs::remove_dir_all(&staging))?;
        let report = json!({
            "generation": generation.digest,
            "package": generation.path.display().to_string(),
            "interface_identity": package.interface.identity,
            "counts": counts,
            "cache_hits": hits,
            "cache_misses": units.len() - hits,
            "seconds": start.elapsed().as_secs_f64(),
        });
        self.replace(REPORT, &canonical(&report))?;
        go_on()?;
        let path = format!("{}/{}", generation::FOLDER, generation.digest);
        self.replace(
            generation::POINTER,
            &canonical(&json!({ "version": 1, "generation": generation.digest, "package": path })),
        )?;
        Ok(Built { generation, report, notes })
    }
}

/// Returns every configuration's plan, and every authored unit by its key. That includes the units of techniques that
/// no configuration uses.
fn gather(package: &Package, notes: &mut Vec<String>) -> Result<(Vec<Value>, BTreeMap<String, Unit>)> {
    let (mut plans, mut units) = (Vec::new(), Vec::new());
    for configuration in &package.library.root_asset().configurations {
        let is_chosen = configuration.id == package.plan.configuration;
        let plan = if is_chosen {
            package.plan.clone()
        } else {
            package.library.plan(Some(&configuration.id), &Overrides::new())?
        };
        plans.push(dump::json(&package.library, &plan));
        match link(package.parts(), plan) {
            Ok(linked) => units
                .extend(linked.steps.iter().flat_map(|step| step.units()).filter(|unit| !unit.is_built_in()).cloned()),
            Err(error) if error.code() == RenderGraphCapability => {
                notes.push(format!("the configuration {} cannot run: {}", configuration.id, error.message()))
            }
            Err(error) => return Err(error),
        }
    }
    let programs =
        |units: &[Unit]| BTreeSet::from_iter(units.iter().flat_map(|unit| unit.program.split(", ")).map(String::from));
    let used = programs(&units);
    units.extend(package.technique_units(|program| !used.contains(&program.id))?);
    let built = programs(&units);
    let idle = package.manifest.programs.iter().filter(|program| !built.contains(&program.id));
    notes.extend(idle.map(|program| format!("no pass runs the program {}, so it was not compiled", program.id)));
    Ok((plans, units.into_iter().map(|unit| (unit.key(), unit)).collect()))
}
