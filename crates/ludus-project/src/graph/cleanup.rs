//! Removing libraries, programs and sources that nothing uses.

use super::{Graphs, Site};
use crate::refuse;
use ludus_core::ErrorCode::RenderGraphConfiguration;
use ludus_core::Result;
use ludus_graph::document::Kind;
use ludus_graph::document::manifest::Technique;
use ludus_graph::package::files::inside;
use serde_json::Value;
use std::collections::BTreeSet;

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

impl Graphs {
    /// Those that any node or technique names, or that any option could choose.
    fn used_programs(&self) -> BTreeSet<String> {
        let pipelines = self.sites().flat_map(|(_, it)| &it.nodes).filter_map(|node| node.kind.pipeline());
        let named = pipelines.flat_map(|pipeline| {
            let offered = pipeline.options.iter().flat_map(|option| &option.values).filter_map(Value::as_str);
            pipeline.shaders.iter().map(|shader| shader.program.as_str()).chain(offered)
        });
        let techniques = self.manifest().into_iter().flat_map(|it| &it.techniques).flat_map(Technique::programs);
        named.chain(techniques.map(|(_, id)| id.as_str())).map(String::from).collect()
    }

    /// Some shaders, and all that they import.
    pub fn with_imports(&self, sources: impl IntoIterator<Item = String>) -> BTreeSet<String> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(sources));
        while let Some(name) = pending.pop() {
            if let Some(text) = self.texts.get(&name).filter(|_| name.ends_with(".wgsl") && found.insert(name.clone()))
            {
                pending.extend(text.lines().filter_map(|line| crate::source::imported(&name, line)));
            }
        }
        found
    }

    /// Removes programs with the shaders that only they reach, and says how many of each.
    fn remove_programs(&mut self, is_gone: impl Fn(&String) -> bool) -> Result<String> {
        let removed = self
            .change_manifest(|manifest| Ok(Vec::from_iter(manifest.programs.extract_if(.., |it| is_gone(&it.id)))))?;
        let reached = self.with_imports(removed.iter().filter_map(|it| inside(&it.source)));
        let documents = self.texts.iter().filter(|(name, _)| name.ends_with(".json"));
        let documents = Vec::from_iter(documents.filter_map(|(_, text)| serde_json::from_str::<Value>(text).ok()));
        let named = documents.iter().flat_map(strings).filter_map(inside);
        let kept = self.with_imports(named.chain(self.texts.keys().filter(|name| !reached.contains(*name)).cloned()));
        let files = Vec::from_iter(reached.difference(&kept));
        files.iter().for_each(|name| self.remove(name));
        Ok(format!("Removed {} programs and {} shader files", removed.len(), files.len()))
    }

    /// Returns what to tell the user. A shader that no program ever named is left alone.
    pub fn remove_unused_shaders(&mut self) -> Result<String> {
        self.require_all_readable()?;
        let used = self.used_programs();
        self.remove_programs(|id| !used.contains(id))
    }

    /// Removes a Subgraph node with the libraries, programs and shaders that only it used. Returns what to tell the user.
    pub fn delete_subgraph_and_library(&mut self, site: &Site, node: &str) -> Result<String> {
        self.require_all_readable()?;
        let Kind::Subgraph(subgraph) = self.require_node(site, node)? else {
            return refuse(RenderGraphConfiguration, format!("{node} is no Subgraph node"), "select one");
        };
        let (library, used_before) = (Site::of(subgraph).file, self.used_programs());
        self.remove_nodes(site, &[node.to_owned()].into())?;
        if let Some((caller, ..)) = self.calls().find(|(.., it)| Site::of(it).file == library) {
            return Ok(format!("Removed {node}. {library} stays, because {caller} uses it"));
        }
        let mut pending = vec![library.clone()];
        while let Some(file) = pending.pop() {
            let imports = Vec::from_iter(
                self.calls().filter(|(caller, ..)| caller.file == file).map(|(.., it)| Site::of(it).file),
            );
            if self.delete_graph(&file).is_ok() {
                pending.extend(imports);
            }
        }
        let used = self.used_programs();
        Ok(format!("{}, with {library}", self.remove_programs(|id| used_before.contains(id) && !used.contains(id))?))
    }
}
