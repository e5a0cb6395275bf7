//! Adding, duplicating and deleting configurations and graph files.

use super::{Graphs, Site, require_name};
use crate::refuse;
use glam::IVec2;
use heck::ToLowerCamelCase;
use ludus_core::ErrorCode::RenderGraphConfiguration;
use ludus_core::Result;
use ludus_graph::document::{Asset, Configuration, Kind, VERSION};
use ludus_graph::package::GRAPH_ENDING;

fn empty(id: &str) -> Configuration {
    let (inputs, outputs, nodes, edges, options, layout) = Default::default();
    Configuration { id: id.into(), inputs, outputs, nodes, edges, options, layout }
}

impl Graphs {
    /// Whether a graph file has this id or this name.
    pub fn has_graph(&self, name: &str) -> bool {
        self.has_file(&format!("{name}{GRAPH_ENDING}"))
            || self.assets.values().any(|asset| asset.id.eq_ignore_ascii_case(name))
    }

    /// Adds `NAME.lurender.json`, and returns its default configuration.
    pub(super) fn add_graph(&mut self, name: &str, asset: Asset) -> Result<Site> {
        require_name(name, self.has_graph(name))?;
        let file = format!("{name}{GRAPH_ENDING}");
        self.put_asset(&file, Asset { id: name.into(), ..asset })?;
        Ok(self.default_site(&file))
    }

    pub(super) fn push_configuration(&mut self, file: &str, configuration: Configuration) -> Result<Site> {
        let site = Site { file: file.into(), configuration: configuration.id.clone() };
        require_name(&configuration.id, self.configuration(&site).is_some())?;
        let count = self.change_asset(file, |asset| {
            asset.configurations.push(configuration);
            Ok(asset.configurations.len() as u32)
        })?;
        if file == self.root && self.manifest().is_some() {
            self.change_manifest(|manifest| {
                manifest.budgets.configurations = manifest.budgets.configurations.max(count);
                Ok(())
            })?;
        }
        Ok(site)
    }

    pub fn add_configuration(&mut self, file: &str, name: &str) -> Result<Site> {
        self.push_configuration(file, empty(name))
    }

    pub fn duplicate_configuration(&mut self, site: &Site, name: &str) -> Result<Site> {
        self.push_configuration(&site.file, Configuration { id: name.into(), ..self.require(site)?.clone() })
    }

    pub fn set_default(&mut self, site: &Site) -> Result<()> {
        self.change_asset(&site.file, |asset| {
            asset.default = site.configuration.clone();
            Ok(())
        })
    }

    fn refuse_callers(&self, is_gone: impl Fn(&Site) -> bool) -> Result<()> {
        self.require_all_readable()?;
        match self.calls().find(|(caller, _, it)| is_gone(&Site::of(it)) && !is_gone(caller)) {
            Some((caller, node, _)) => refuse(
                RenderGraphConfiguration,
                format!("{node} in {caller} uses it"),
                "remove that node, or bind it to another graph",
            ),
            None => Ok(()),
        }
    }

    pub fn delete_configuration(&mut self, site: &Site) -> Result<()> {
        self.refuse_callers(|it| it == site)?;
        self.change_asset(&site.file, |asset| {
            asset.configurations.retain(|it| it.id != site.configuration);
            let Some(first) = asset.configurations.first() else {
                return refuse(
                    RenderGraphConfiguration,
                    "this is the file's only configuration",
                    "add another first, or delete the graph",
                );
            };
            asset.default = asset.configuration(&asset.default).unwrap_or(first).id.clone();
            Ok(())
        })
    }

    /// Nothing uses the copy until a Subgraph node names it.
    pub fn duplicate_graph(&mut self, file: &str, name: &str) -> Result<Site> {
        self.add_graph(name, Asset::clone(self.assets.get(file).ok_or_else(|| self.unreadable(file))?))
    }

    pub fn delete_graph(&mut self, file: &str) -> Result<()> {
        if file == self.root {
            return refuse(
                RenderGraphConfiguration,
                "this is the graph that runs",
                "delete a library, or open another graph",
            );
        }
        self.refuse_callers(|it| it.file == file).map(|()| self.remove(file))
    }

    /// Adds an empty library, and binds a Subgraph node to it: `node`, or else a new one. Returns that node's id.
    pub fn create_subgraph(&mut self, site: &Site, name: &str, node: Option<&str>, at: IVec2) -> Result<String> {
        let asset = Asset {
            version: VERSION,
            id: name.into(),
            default: "Default".into(),
            configurations: vec![empty("Default")],
            schema: None,
        };
        let kind = Kind::Subgraph(self.add_graph(name, asset)?.subgraph());
        match node {
            Some(node) => self.set_node(site, node, kind).map(|()| node.into()),
            None => self.add_node(site, &name.to_lower_camel_case(), kind, at),
        }
    }
}
