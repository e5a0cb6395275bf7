//! One finished build: a folder that never changes, named by the digest of the index of its files.

use crate::document::files::{Files, Texts, inside};
use crate::document::json::{canonical, digest};
use crate::document::place::Place;
use crate::package::{Choices, Package};
use ludus_core::ErrorCode::{RenderGraphIntegrity, RenderGraphSource, RenderGraphVersion};
use ludus_core::whole_file::unwritable;
use ludus_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

pub const POINTER: &str = "current.json";
pub const FOLDER: &str = "generations";
pub const SOURCES: &str = "sources/";
const INDEX: &str = "integrity.json";
const VERSION: u32 = 1;
const MAX_FILES: usize = 8192;
const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Serialize, Deserialize)]
struct Index {
    version: u32,
    /// The SHA-256 of each file.
    files: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct Generation {
    pub path: PathBuf,
    pub digest: String,
    pub files: Texts,
}

pub fn is_build(path: &Path) -> bool {
    [POINTER, INDEX].iter().any(|name| path.join(name).is_file())
}

fn damaged(path: &Path, reason: impl std::fmt::Display) -> Error {
    Place::named(path.display())
        .fault(RenderGraphIntegrity, reason, "delete the generation's folder, and build again")
        .into()
}

fn read(path: &Path) -> Result<String> {
    let mut text = String::new();
    let outcome = fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_string(&mut text));
    outcome.map(|_| text).map_err(|error| damaged(path, format_args!("cannot read it: {error}")))
}

/// Adds the paths of the files under a folder. A link counts as a file.
fn list(folder: &Path, prefix: &str, found: &mut Vec<String>) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)?.take(MAX_FILES) {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() && found.len() <= MAX_FILES {
            list(&entry.path(), &(name + "/"), found)?
        } else {
            found.push(name)
        }
    }
    Ok(())
}

pub fn write_files<'a>(
    folder: &Path,
    files: impl IntoIterator<Item = (&'a String, &'a std::sync::Arc<str>)>,
) -> Result<()> {
    files.into_iter().try_for_each(|(name, text)| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, text.as_bytes()))
            .map_err(|error| unwritable(&path, error))
    })
}

impl Generation {
    /// Writes the files into the build's `staging` folder and then moves that, unless the generation is already there.
    pub(crate) fn publish(build: &Path, staging: &Path, mut files: Texts) -> Result<Self> {
        let index = canonical(&Index {
            version: VERSION,
            files: files.iter().map(|(name, text)| (name.clone(), digest(text.as_bytes()))).collect(),
        });
        let digest = digest(&index);
        let path = build.join(FOLDER).join(&digest);
        if path.exists() {
            return Self::open(&path);
        }
        files.insert(INDEX.into(), index.into());
        write_files(staging, &files)?;
        fs::create_dir_all(build.join(FOLDER))
            .and_then(|()| fs::rename(staging, &path))
            .map_err(|error| unwritable(&path, error))?;
        Ok(Self { path, digest, files })
    }

    /// Reads and verifies a generation, or a build's current one.
    pub fn open(path: &Path) -> Result<Self> {
        if !is_build(path) && path.parent().and_then(Path::file_name).is_none_or(|parent| parent != FOLDER) {
            let repair = "name the folder that `ludus render-graph build` wrote, or one of its generations";
            return Err(Place::named(path.display()).fault(RenderGraphSource, "this is no build", repair).into());
        }
        let (mut path, pointer) = (path.to_owned(), path.join(POINTER));
        if pointer.is_file() {
            let named =
                serde_json::from_str::<Value>(&read(&pointer)?).ok().and_then(|it| inside(it["generation"].as_str()?));
            path = path.join(FOLDER).join(named.ok_or_else(|| damaged(&pointer, "it names no generation"))?);
        }
        let text = read(&path.join(INDEX))?;
        let (index, own): (Index, _) =
            (serde_json::from_str(&text).map_err(|error| damaged(&path.join(INDEX), error))?, digest(&text));
        if index.version != VERSION {
            return Err(Place::named(path.display())
                .fault(RenderGraphVersion, "the build's version is unknown", "update Ludus, or build again")
                .values(VERSION, index.version)
                .into());
        }
        // A copy may have any name, but one that looks like a digest must be this one.
        if path
            .file_name()
            .and_then(|it| it.to_str())
            .is_some_and(|name| name.len() == 64 && name.bytes().all(|it| it.is_ascii_hexdigit()) && name != own)
        {
            return Err(damaged(&path.join(INDEX), "the index is not the one that the generation is named after"));
        }
        let mut found = Vec::new();
        list(&path, "", &mut found).map_err(|error| damaged(&path, error))?;
        if let Some(stray) = found.iter().find(|name| *name != INDEX && !index.files.contains_key(*name)) {
            return Err(damaged(&path.join(stray), "the generation was not built with this file"));
        }
        let verified = |(name, sum): (String, String)| {
            let text =
                found.contains(&name).then(|| read(&path.join(&name))).transpose()?.filter(|text| digest(text) == sum);
            Ok((
                name.clone(),
                text.ok_or_else(|| {
                    damaged(&path.join(&name), "the file is missing, or has changed since it was built")
                })?
                .into(),
            ))
        };
        Ok(Self { files: index.files.into_iter().map(verified).collect::<Result<_>>()?, digest: own, path })
    }

    /// Its `package.json`.
    pub fn record(&self) -> Result<Value> {
        let record = self.files.get("package.json").and_then(|text| serde_json::from_str(text).ok());
        record.ok_or_else(|| damaged(&self.path, "it has no package.json"))
    }

    pub fn package(&self, choices: &Choices) -> Result<Package> {
        let record = self.record()?;
        let sources =
            self.files.iter().filter_map(|(name, text)| Some((name.strip_prefix(SOURCES)?.into(), text.clone())));
        let built: Choices =
            serde_json::from_value(record["choices"].clone()).map_err(|error| damaged(&self.path, error))?;
        Package::load(
            &mut Files::in_memory(sources.collect()),
            record["manifest"].as_str().unwrap_or_default(),
            &choices.over(built),
        )
    }
}
