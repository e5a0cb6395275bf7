//! A graph file with everything that it imports. Checks run in phases, and a phase runs only if the last found nothing:
//! the files and their imports, then the edges, then what each node needs.

use crate::check::options::{check_forwarding, check_overrides};
use crate::check::scope::{File, Scope};
use crate::check::wiring::Wiring;
use crate::check::{Limits, read_asset};
use crate::document::files::{Files, inside};
use crate::document::place::{Faults, Place, listed};
use crate::document::{Asset, Kind, PublicOption, Subgraph};
use ludus_core::ErrorCode::{RenderGraphConfiguration, RenderGraphDuplicateIdentity, RenderGraphRecursion};
use ludus_core::Result;
use std::collections::BTreeMap;

#[derive(Debug)]
pub struct Library {
    pub root: String,
    pub files: BTreeMap<String, File>,
    /// By file and configuration.
    wirings: BTreeMap<(String, usize), Wiring>,
}

impl Library {
    pub fn load(files: &mut Files, root: &str) -> Result<Self> {
        let mut library = Self { root: root.into(), files: BTreeMap::new(), wirings: BTreeMap::new() };
        let mut order = Vec::new();
        library.add(files, root, &Place::named(root), &mut Vec::new(), &mut order, None)?;
        let mut faults = Faults::default();
        for scope in library.scopes() {
            library.check_options(scope, &mut faults);
        }
        faults.finish()?;
        // A file comes after those that it imports.
        for name in &order {
            for index in 0..library.files[name].asset.configurations.len() {
                let imports = |subgraph: &Subgraph| {
                    let scope = library.imported(subgraph);
                    (scope.configuration, library.wiring(scope))
                };
                let wiring = Wiring::new(&imports, library.scope(name, index), &mut faults);
                library.wirings.insert((name.clone(), index), wiring);
            }
        }
        faults.finish()?;
        library.scopes().for_each(|scope| library.wiring(scope).check_needs(scope, &mut faults));
        faults.finish().map(|()| library)
    }

    /// Returns the file's plain name. `open` holds the files that are importing it.
    fn add(
        &mut self,
        files: &mut Files,
        path: &str,
        user: &Place,
        open: &mut Vec<String>,
        order: &mut Vec<String>,
        limits: Option<Limits>,
    ) -> Result<String> {
        let (name, text) = files.read(path, user)?;
        if open.contains(&name) {
            let message = format!("the graph imports itself: {} -> {name}", open.join(" -> "));
            return Err(user.fault(RenderGraphRecursion, message, "remove one of these imports").into());
        }
        let height = self.files.get(&name).map_or(1, |file| file.height);
        limits.map_or(Ok(()), |limits| user.limit("levels of imports", open.len() + height, limits.depth))?;
        if self.files.contains_key(&name) {
            return Ok(name);
        }
        let (asset, mut height) = (read_asset(&name, &text)?, 1);
        let (limits, place) = (limits.unwrap_or(Limits::of(asset.version)), Place::file(&name, &text));
        open.push(name.clone());
        user.limit("graph files", self.files.len() + open.len(), limits.files)?;
        for (index, configuration) in asset.configurations.iter().enumerate() {
            for (node_index, node) in configuration.nodes.iter().enumerate() {
                let Kind::Subgraph(subgraph) = &node.kind else { continue };
                let place = place.configuration(index, &configuration.id).node(node_index, &node.id);
                let imported = self.add(files, &subgraph.asset, &place.field("asset"), open, order, Some(limits))?;
                height = height.max(1 + self.files[&imported].height);
                find_configuration(
                    &self.files[&imported].asset,
                    &subgraph.configuration,
                    &place.field("configuration"),
                )?;
            }
        }
        open.pop();
        if let Some((other, _)) = self.files.iter().find(|(_, file)| file.asset.id == asset.id) {
            let message = format!("{other} has the id \"{}\" too", asset.id);
            return Err(place
                .at("id")
                .fault(RenderGraphDuplicateIdentity, message, "give each file an id of its own")
                .into());
        }
        self.files.insert(name.clone(), File { asset, text, height });
        order.push(name.clone());
        Ok(name)
    }

    fn check_options(&self, scope: Scope, faults: &mut Faults) {
        let options_of = |node: usize| -> &[PublicOption] {
            match &scope.configuration.nodes[node].kind {
                Kind::Subgraph(subgraph) => &self.imported(subgraph).configuration.options,
                other => other.pipeline().map_or(&[], |pipeline| &pipeline.options),
            }
        };
        check_forwarding(scope.configuration, options_of, &scope.place(), faults);
        for (index, node) in scope.configuration.nodes.iter().enumerate() {
            if let Kind::Subgraph(subgraph) = &node.kind {
                check_overrides(options_of(index), &subgraph.overrides, &scope.node_place(index), faults);
            }
        }
    }

    fn scope<'a>(&'a self, name: &str, index: usize) -> Scope<'a> {
        let (name, file) = self.files.get_key_value(name).expect("every import has been loaded");
        Scope { name, file, index, configuration: &file.asset.configurations[index] }
    }

    /// Every configuration, the root file's first.
    pub fn scopes(&self) -> impl Iterator<Item = Scope<'_>> {
        let names = [&self.root].into_iter().chain(self.files.keys().filter(|name| **name != self.root));
        names.flat_map(move |name| {
            (0..self.files[name].asset.configurations.len()).map(move |index| self.scope(name, index))
        })
    }

    /// The programs that any node names, or that any option could choose.
    pub fn programs(&self) -> std::collections::BTreeSet<String> {
        let pipelines =
            self.scopes().flat_map(|scope| &scope.configuration.nodes).filter_map(|node| node.kind.pipeline());
        pipelines
            .flat_map(|pipeline| {
                let offered =
                    pipeline.options.iter().flat_map(|option| &option.values).filter_map(|value| value.as_str());
                pipeline.shaders.iter().map(|shader| shader.program.as_str()).chain(offered).map(String::from)
            })
            .collect()
    }

    pub fn root_asset(&self) -> &Asset {
        &self.files[&self.root].asset
    }

    /// With `None`, the default.
    pub fn root_scope(&self, id: Option<&str>) -> Result<Scope<'_>> {
        let asset = self.root_asset();
        Ok(self.scope(&self.root, find_configuration(asset, id.unwrap_or(&asset.default), &Place::named(&self.root))?))
    }

    pub fn imported(&self, subgraph: &Subgraph) -> Scope<'_> {
        let name = inside(&subgraph.asset).expect("every import has been checked");
        let index = self.files[&name].asset.configurations.iter().position(|it| it.id == subgraph.configuration);
        self.scope(&name, index.expect("every import has been checked"))
    }

    pub(crate) fn wiring(&self, scope: Scope) -> &Wiring {
        &self.wirings[&(scope.name.into(), scope.index)]
    }
}

fn find_configuration(asset: &Asset, id: &str, user: &Place) -> Result<usize> {
    asset.configurations.iter().position(|configuration| configuration.id == id).ok_or_else(|| {
        let fault = user.fault(
            RenderGraphConfiguration,
            format_args!("{} has no configuration \"{id}\"", asset.id),
            "name one that it has",
        );
        fault.values(listed(asset.configurations.iter().map(|it| &it.id)), id).into()
    })
}
