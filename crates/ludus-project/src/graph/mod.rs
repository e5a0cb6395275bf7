//! The sources of one render graph, and every edit of them.
//!
//! The texts are the truth. An edit of a record writes its whole file again in the canonical form, and is refused if
//! that file was valid and would no longer be. It may leave the graph unfinished: an input can wait for its wire.

pub mod arrange;
pub mod cards;
mod cleanup;
mod clipboard;
mod configurations;
mod frames;
pub mod interface;
mod links;
mod nodes;
pub mod presets;
pub mod shaders;
pub mod templates;
pub mod tracing;

use crate::refuse;
use ludus_core::ErrorCode::{RenderGraphCapacity, RenderGraphConfiguration, RenderGraphSchema, RenderGraphSource};
use ludus_core::{Error, Result};
use ludus_graph::check::manifest::read_manifest;
use ludus_graph::check::read_asset;
use ludus_graph::document::json::canonical;
use ludus_graph::document::manifest::Manifest;
use ludus_graph::document::{Asset, Configuration, Kind, Subgraph, VERSION};
use ludus_graph::package::files::{Files, MAX_FILE_BYTES, Texts, inside, is_source};
use ludus_graph::package::{GRAPH_ENDING, scaffold, siblings};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

/// In a wire's start, this stands for the configuration's own inputs.
pub const INPUTS: &str = "input";

#[derive(Clone, Debug)]
pub struct Graphs {
    root: String,
    texts: Arc<Texts>,
    /// Those that can be read, whether or not they are valid.
    assets: BTreeMap<String, Arc<Asset>>,
    manifest: Option<Arc<Manifest>>,
}

/// One configuration of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub file: String,
    pub configuration: String,
}

/// The node and the port of a wire's end.
pub fn split(end: &str) -> (&str, &str) {
    end.split_once('.').unwrap_or((end, ""))
}

impl Site {
    pub fn of(subgraph: &Subgraph) -> Self {
        Self { file: inside(&subgraph.asset).unwrap_or_default(), configuration: subgraph.configuration.clone() }
    }

    pub fn subgraph(&self) -> Subgraph {
        Subgraph { asset: self.file.clone(), configuration: self.configuration.clone(), overrides: BTreeMap::new() }
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}#{}", self.file.trim_end_matches(GRAPH_ENDING), self.configuration)
    }
}

impl Default for Graphs {
    fn default() -> Self {
        Self::template(scaffold::DEFAULT_TEMPLATE).expect("the default template is embedded")
    }
}

impl PartialEq for Graphs {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root && (Arc::ptr_eq(&self.texts, &other.texts) || self.texts == other.texts)
    }
}

impl Graphs {
    pub fn template(name: &str) -> Result<Self> {
        let (root, texts, assets, manifest) = Default::default();
        let mut sources = scaffold::template(name)?;
        sources.retain(|name, _| is_source(name));
        Ok(Self { root, texts, assets, manifest }.with_texts(&format!("main{GRAPH_ENDING}"), sources))
    }

    /// Reads only the documents that differ from this one's.
    pub(crate) fn with_texts(&self, root: &str, texts: Texts) -> Self {
        let is_known = |name: &str| root == self.root && self.texts.get(name) == texts.get(name);
        let graphs = texts.iter().filter(|(name, _)| name.ends_with(GRAPH_ENDING));
        let asset = |name: &String, text: &str| {
            if is_known(name) { self.assets.get(name).cloned() } else { serde_json::from_str(text).ok() }
        };
        let assets = graphs.filter_map(|(name, text)| Some((name.clone(), asset(name, text)?))).collect();
        let manifest = siblings(root).ok().and_then(|[_, name]| {
            if is_known(&name) { self.manifest.clone() } else { serde_json::from_str(texts.get(&name)?).ok() }
        });
        Self { root: root.into(), texts: texts.into(), assets, manifest }
    }

    /// The file of the graph that runs.
    pub fn root(&self) -> &str {
        &self.root
    }

    pub fn texts(&self) -> &Texts {
        &self.texts
    }

    pub fn assets(&self) -> &BTreeMap<String, Arc<Asset>> {
        &self.assets
    }

    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_deref()
    }

    pub fn manifest_name(&self) -> String {
        siblings(&self.root).map(|[_, name]| name).unwrap_or_default()
    }

    /// For a build. `package` is the folder that has the files which are no sources, if there is one.
    pub fn files(&self, package: Option<&Path>) -> Files {
        let texts = Texts::clone(&self.texts);
        match package {
            Some(folder) => Files::of_draft(texts, folder.into()),
            None => Files::in_memory(texts),
        }
    }

    /// The names of the files that are not the same in both.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let names = BTreeSet::from_iter(self.texts.keys().chain(other.texts.keys()));
        names.into_iter().filter(|name| self.texts.get(*name) != other.texts.get(*name)).cloned().collect()
    }

    /// Whether the two differ in nothing but their layouts.
    pub fn builds_as(&self, other: &Self) -> bool {
        let bare = |graphs: &Self, name: &str| {
            let mut asset = Asset::clone(graphs.assets.get(name)?);
            asset.configurations.iter_mut().for_each(|it| it.layout = None);
            Some(asset)
        };
        self == other
            || self.root == other.root
                && self
                    .differences(other)
                    .iter()
                    .all(|name| bare(self, name).is_some_and(|it| Some(it) == bare(other, name)))
    }

    pub fn configuration(&self, site: &Site) -> Option<&Configuration> {
        self.assets.get(&site.file)?.configuration(&site.configuration)
    }

    pub fn node(&self, site: &Site, id: &str) -> Option<&Kind> {
        self.configuration(site)?.nodes.iter().find(|node| node.id == id).map(|node| &node.kind)
    }

    pub fn default_site(&self, file: &str) -> Site {
        Site {
            file: file.into(),
            configuration: self.assets.get(file).map(|it| it.default.clone()).unwrap_or_default(),
        }
    }

    pub fn sites(&self) -> impl Iterator<Item = (Site, &Configuration)> {
        self.assets.iter().flat_map(|(file, asset)| {
            asset.configurations.iter().map(|it| (Site { file: file.clone(), configuration: it.id.clone() }, it))
        })
    }

    /// Every Subgraph node: where it is, its id, and its record.
    fn calls(&self) -> impl Iterator<Item = (Site, &String, &Subgraph)> {
        self.sites().flat_map(|(site, configuration)| {
            configuration.nodes.iter().filter_map(move |node| match &node.kind {
                Kind::Subgraph(subgraph) => Some((site.clone(), &node.id, subgraph)),
                _ => None,
            })
        })
    }

    /// Any text that fits is taken, since typing passes through texts that are not valid.
    pub fn set_text(&mut self, name: &str, text: &str) -> Result<()> {
        if inside(name).as_deref() != Some(name) || !is_source(name) {
            let help = "give a path within the package that ends in .wgsl, .lurender.json or .lushader.json";
            return refuse(RenderGraphSource, format!("\"{name}\" cannot be a source"), help);
        } else if text.len() > MAX_FILE_BYTES {
            let message = format!("{name} would have {} bytes, and may have {MAX_FILE_BYTES}", text.len());
            return refuse(RenderGraphCapacity, message, "move some of it to another file");
        }
        let mut texts = Texts::clone(&self.texts);
        texts.insert(name.into(), text.replace("\r\n", "\n").into());
        *self = self.with_texts(&self.root, texts);
        Ok(())
    }

    /// As [`Self::set_text`], for a name that no file has, even in another case.
    pub fn add_text(&mut self, name: &str, text: &str) -> Result<()> {
        match self.has_file(name) {
            true => refuse(RenderGraphSource, format!("the package has a file {name} already"), "choose another name"),
            false => self.set_text(name, text),
        }
    }

    fn has_file(&self, name: &str) -> bool {
        self.texts.keys().any(|it| it.eq_ignore_ascii_case(name))
    }

    pub(crate) fn remove(&mut self, name: &str) {
        let mut texts = Texts::clone(&self.texts);
        texts.remove(name);
        *self = self.with_texts(&self.root, texts);
    }

    /// Why a file's records cannot be edited.
    fn unreadable(&self, name: &str) -> Error {
        let fault = self.texts.get(name).and_then(|text| match name.ends_with(GRAPH_ENDING) {
            true => read_asset(name, text).err(),
            false => read_manifest(name, text).err(),
        });
        fault.unwrap_or_else(|| {
            Error::new(RenderGraphSource, format!("the package has no {name}"), "add it in the Source panel")
        })
    }

    /// Refuses while any graph cannot be read, since that one may hold what an edit must find.
    fn require_all_readable(&self) -> Result<()> {
        let unread = self.texts.keys().find(|name| name.ends_with(GRAPH_ENDING) && !self.assets.contains_key(*name));
        unread.map_or(Ok(()), |name| Err(self.unreadable(name)))
    }

    /// A file of an older version takes the present one once it needs that.
    fn put_asset(&mut self, name: &str, mut asset: Asset) -> Result<()> {
        if self.assets.get(name).is_some_and(|old| **old == asset) {
            return Ok(());
        }
        let check = |asset: &Asset| read_asset(name, &canonical(asset).into()).map(drop);
        if self.texts.get(name).is_none_or(|old| read_asset(name, old).is_ok()) && check(&asset).is_err() {
            asset.version = VERSION;
            check(&asset)?;
        }
        self.set_text(name, &canonical(&asset))
    }

    fn change_asset<T>(&mut self, name: &str, change: impl FnOnce(&mut Asset) -> Result<T>) -> Result<T> {
        let mut asset = Asset::clone(self.assets.get(name).ok_or_else(|| self.unreadable(name))?);
        let outcome = change(&mut asset)?;
        self.put_asset(name, asset).map(|()| outcome)
    }

    pub fn change_manifest<T>(&mut self, change: impl FnOnce(&mut Manifest) -> Result<T>) -> Result<T> {
        let name = self.manifest_name();
        let mut manifest = self.manifest().ok_or_else(|| self.unreadable(&name))?.clone();
        let outcome = change(&mut manifest)?;
        if self.manifest() != Some(&manifest) {
            let text = canonical(&manifest);
            if read_manifest(&name, &self.texts[&name]).is_ok() {
                read_manifest(&name, &text.as_str().into())?;
            }
            self.set_text(&name, &text)?;
        }
        Ok(outcome)
    }

    fn require(&self, site: &Site) -> Result<&Configuration> {
        let asset = self.assets.get(&site.file).ok_or_else(|| self.unreadable(&site.file))?;
        asset.configuration(&site.configuration).ok_or_else(|| {
            Error::new(
                RenderGraphConfiguration,
                format!("there is no configuration {site}"),
                "choose one that the package has",
            )
        })
    }

    fn require_node(&self, site: &Site, id: &str) -> Result<&Kind> {
        self.require(site)?;
        self.node(site, id)
            .ok_or_else(|| Error::new(RenderGraphConfiguration, format!("{site} has no node \"{id}\""), "select one"))
    }

    /// `change` also gets the sources as they were. The layout is then brought in step.
    fn change<T>(&mut self, site: &Site, change: impl FnOnce(&mut Configuration, &Self) -> Result<T>) -> Result<T> {
        let (before, old) = (self.clone(), self.require(site)?.clone());
        let mut new = old.clone();
        let outcome = change(&mut new, &before)?;
        cards::settle(&before, &old, &mut new);
        self.change_asset(&site.file, |asset| {
            asset.configurations.iter_mut().filter(|it| it.id == site.configuration).for_each(|it| *it = new.clone());
            Ok(outcome)
        })
    }
}

fn require_name(name: &str, is_taken: bool) -> Result<()> {
    if !ludus_graph::is_identity(name) {
        let help = "use up to 63 ASCII letters, digits, _ and -, and begin with a letter";
        return refuse(RenderGraphSchema, format!("\"{name}\" cannot be a name"), help);
    } else if is_taken {
        return refuse(
            ludus_core::ErrorCode::RenderGraphDuplicateIdentity,
            format!("the name \"{name}\" is taken"),
            "choose another",
        );
    }
    Ok(())
}
