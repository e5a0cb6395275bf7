//! Bringing a package's copies of templates up to date.
//!
//! A file counts as unchanged if its digest is that of any text that the template has ever had under that name. So a
//! package needs no record of where it came from.

use crate::check::manifest::read_manifest;
use crate::document::json::digest;
use crate::document::manifest::Manifest;
use crate::document::place::Place;
use crate::package::files::{Files, Texts, is_source};
use crate::package::scaffold::{self, GRAPH, MANIFEST};
use crate::package::{Choices, Package, siblings};
use heck::ToSnakeCase;
use ludus_core::ErrorCode::RenderGraphConfiguration;
use ludus_core::Result;
use ludus_core::whole_file::unwritable;
use serde::Serialize;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use ludus_templates::DIGESTS;

const BACKUPS: &str = "out/template-updates";
/// The digests' name for a root that `new` has made end in a presentation.
const PRESENTED: &str = "presented";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// It is an earlier text of the template.
    Replace,
    /// A shader or a document that the package lacks.
    Add,
    /// The user has changed it.
    Keep,
}

/// A file that is not as the template has it.
#[derive(Debug, Serialize)]
pub struct Difference {
    pub path: String,
    pub template: &'static str,
    pub action: Action,
}

#[derive(Debug)]
pub struct Update {
    pub templates: Vec<&'static str>,
    pub differences: Vec<Difference>,
    root: PathBuf,
    seen: Files,
    new_texts: Texts,
}

/// The line of the list of digests for one text. Line endings do not count, since Git may have changed them.
pub fn digest_line(template: &str, file: &str, text: &str) -> String {
    format!("{template}/{file} {}", &digest(text.replace("\r\n", "\n"))[..16])
}

/// The lines for a template as it is now.
pub fn digest_lines(template: &str) -> Result<Vec<String>> {
    let texts = scaffold::template(template)?;
    let presented = digest_line(template, PRESENTED, &scaffold::presented(&texts[GRAPH])?);
    Ok(texts.iter().map(|(file, text)| digest_line(template, file, text)).chain([presented]).collect())
}

/// Each template that the editor has brought in, and the folder of its shaders.
fn applied_copies(manifest: &Manifest) -> BTreeSet<(&'static str, String)> {
    let folders = manifest.programs.iter().filter_map(|it| Some(it.source.split_once('/')?.0));
    let copy = |folder: &str| {
        let stem = folder.rsplit_once('_').filter(|it| it.1.parse::<u32>().is_ok()).map_or(folder, |it| it.0);
        let (name, _) = scaffold::summaries().find(|it| it.0.to_snake_case() == stem)?;
        Some((name, format!("{folder}/")))
    };
    folders.filter_map(copy).collect()
}

impl Update {
    /// Finds what would change, and checks that the package would build. `digests` has a [`digest_line`] for each text.
    pub fn plan(path: &Path, root: Option<&Path>, digests: &str) -> Result<Self> {
        let (seen, name) = Files::around(path, root)?;
        let root = root.or(path.parent()).unwrap_or(Path::new("")).into();
        let mut update = Self { templates: Vec::new(), differences: Vec::new(), root, seen, new_texts: Texts::new() };
        let [_, name] = siblings(&name)?;
        let manifest = read_manifest(&name, &update.seen.read(&name, &Place::named(&name))?.1)?;
        let origin = update.origin(&manifest, digests)?.map(|template| (template, String::new()));
        for (template, folder) in origin.into_iter().chain(applied_copies(&manifest)) {
            update.compare(template, &folder, digests)?;
        }
        if update.templates.is_empty() {
            let repair = "name a package that `render-graph new` made, or that a template was applied in";
            return Err(Place::named(&name)
                .fault(RenderGraphConfiguration, "none of its programs comes from a template", repair)
                .into());
        } else if !update.new_texts.is_empty() {
            update
                .check(&name)
                .map_err(|error| error.about("with the template's new files, so nothing was changed"))?;
        }
        Ok(update)
    }

    /// For the package's file at `path`, as the template's file `name`.
    fn line(&mut self, template: &str, name: &str, path: &str) -> Option<String> {
        let (_, text) = self.seen.read(path, &Place::default()).ok()?;
        Some(digest_line(template, name, &text))
    }

    /// The template that the whole package was made from: of those that share a program with it, the most alike.
    fn origin(&mut self, manifest: &Manifest, digests: &str) -> Result<Option<&'static str>> {
        let mut ranked = Vec::new();
        for (template, _) in scaffold::summaries() {
            let texts = scaffold::template(template)?;
            let theirs = read_manifest(MANIFEST, &texts[MANIFEST])?.programs;
            let is_shared = |id: &str, source: &str| theirs.iter().any(|it| it.id == id && it.source == source);
            let programs = manifest.programs.iter().filter(|it| is_shared(&it.id, &it.source)).count();
            if programs > 0 {
                let lines = texts.keys().filter_map(|file| self.line(template, file, file));
                ranked.push((programs + lines.filter(|line| digests.contains(line)).count(), template));
            }
        }
        Ok(ranked.into_iter().max().map(|it| it.1))
    }

    /// An applied copy's documents were merged into the package's own, so only its shaders are the template's.
    fn compare(&mut self, template: &'static str, folder: &str, digests: &str) -> Result<()> {
        self.templates.extend(Some(template).filter(|it| !self.templates.contains(it)));
        for (file, text) in scaffold::template(template)? {
            let (path, is_shader) = (format!("{folder}{file}"), file.ends_with(".wgsl"));
            let is_presented =
                file == GRAPH && self.line(template, PRESENTED, &path).is_some_and(|it| digests.contains(&it));
            let (name, text) =
                if is_presented { (PRESENTED, scaffold::presented(&text)?) } else { (file.as_str(), text) };
            let action = match self.line(template, name, &path) {
                _ if !is_shader && !folder.is_empty() => continue,
                Some(line) if line == digest_line(template, name, &text) => continue,
                Some(line) if digests.contains(&line) => Action::Replace,
                _ if self.root.join(&path).symlink_metadata().is_ok() => Action::Keep,
                _ if is_source(&file) => Action::Add,
                _ => continue,
            };
            self.new_texts.extend((action != Action::Keep).then(|| (path.clone(), text)));
            self.differences.push(Difference { path, template, action });
        }
        Ok(())
    }

    /// A new shader may not suit a file that is kept.
    fn check(&self, manifest: &str) -> Result<()> {
        let mut files = self.seen.overlaid(&self.new_texts);
        let library = Package::load(&mut files, manifest, &Choices::default())?.library;
        library.root_asset().configurations.iter().try_for_each(|it| {
            let choices = Choices { configuration: Some(it.id.clone()), values: Vec::new() };
            Package::load(&mut files, manifest, &choices)?.check()
        })
    }

    /// Writes every file or none, and returns the folder of the backups, if it replaced any.
    pub fn apply(&self) -> Result<Option<PathBuf>> {
        self.seen.check_unchanged()?;
        let numbered = (1..).map(|number: u32| self.root.join(BACKUPS).join(number.to_string()));
        let backups = numbered.into_iter().find(|it| it.symlink_metadata().is_err()).expect("a number is free");
        let replaced = Vec::from_iter(self.differences.iter().filter(|it| it.action == Action::Replace));
        for Difference { path, .. } in &replaced {
            let old = std::fs::read(self.root.join(path)).map_err(|error| unwritable(&self.root.join(path), error))?;
            crate::write_file(&backups.join(path), &old)?;
        }
        for (done, (path, text)) in self.new_texts.iter().enumerate() {
            crate::write_file(&self.root.join(path), text.as_bytes()).inspect_err(|_| self.undo(done, &backups))?;
        }
        Ok((!replaced.is_empty()).then_some(backups))
    }

    /// Whatever cannot be put back stays among the backups.
    fn undo(&self, done: usize, backups: &Path) {
        for path in self.new_texts.keys().take(done) {
            let (file, backup) = (self.root.join(path), backups.join(path));
            _ = if backup.exists() { std::fs::rename(backup, file) } else { std::fs::remove_file(file) };
        }
    }
}
