//! Bringing a template's library into a package.
//!
//! Nothing that the package has is changed. What is identical is shared, and whatever name holds something else gets a
//! numbered copy.

use super::shaders::ray_interface;
use super::{Graphs, Site, require_name};
use crate::source::lexer::rename_words;
use crate::{free_name, refuse};
use glam::IVec2;
use heck::{ToLowerCamelCase, ToSnakeCase};
use ludus_core::ErrorCode::{RenderGraphCapacity, RenderGraphConfiguration};
use ludus_core::Result;
use ludus_graph::document::manifest::{Manifest, SceneInterface, Setting, TechniqueMode};
use ludus_graph::document::{Asset, Configuration, Kind};
use ludus_graph::package::files::Texts;
use ludus_graph::package::scaffold;
use std::collections::BTreeMap;

const LIBRARY: &str = "library.lurender.json";
const MAX_COPIES: u32 = 16;
/// What a ray pass may ask for where no technique says.
const DEFAULT_QUERIES: u32 = 16;

#[derive(Clone, Debug)]
pub struct Template {
    pub name: &'static str,
    pub summary: &'static str,
    /// If it has a library, so that it can be applied within another graph: that library's default configuration.
    pub configuration: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Applied {
    /// The configuration that holds the template.
    pub site: Site,
    /// In the root graph, the Subgraph node that was added.
    pub node: Option<String>,
    /// The numbered copies that were made.
    pub notes: Vec<String>,
    /// The budget of programs before and after, if it had to be raised.
    pub raised_budget: Option<[u32; 2]>,
}

pub fn catalog() -> Vec<Template> {
    let library = |name| Some(Graphs::template(name).ok()?.assets.get(LIBRARY)?.default.clone());
    scaffold::summaries().map(|(name, summary)| Template { name, summary, configuration: library(name) }).collect()
}

/// A template's parts, under the names of one copy.
struct Copy {
    library: Asset,
    manifest: Manifest,
    sources: Texts,
}

/// The names under which a template's settings and schemas are absent from a manifest, or are the same.
fn free_words(theirs: &Manifest, ours: &Manifest) -> BTreeMap<String, String> {
    let mut words = BTreeMap::new();
    for setting in &theirs.settings {
        // Its value is the user's to tune, so that alone makes no copy.
        let differs = |it: &Setting| *it != Setting { id: it.id.clone(), value: it.value.clone(), ..setting.clone() };
        let is_taken = |id: &str| ours.settings.iter().any(|it| it.id == id && differs(it));
        let numbered = (2..).map(|number| format!("{}_{number}", setting.id));
        words.extend(
            [setting.id.clone()]
                .into_iter()
                .chain(numbered)
                .find(|id| !is_taken(id))
                .map(|id| (setting.id.clone(), id)),
        );
    }
    for schema in &theirs.schemas {
        let is_taken = |id: &str| {
            ours.schemas.iter().any(|it| it.id == id && (it.role, &it.fields) != (schema.role, &schema.fields))
        };
        words.insert(schema.id.clone(), free_name(&schema.id, is_taken));
    }
    words.retain(|old, new| old != new);
    words
}

impl Copy {
    fn new(
        template: &Graphs,
        mut manifest: Manifest,
        words: &BTreeMap<String, String>,
        folder: &str,
        suffix: &str,
    ) -> Self {
        let programs =
            BTreeMap::from_iter(manifest.programs.iter().map(|it| (it.id.clone(), format!("{}{suffix}", it.id))));
        let rename =
            |names: &BTreeMap<String, String>, name: &mut String| *name = names.get(name).unwrap_or(name).clone();
        let shaders = template.texts.iter().filter(|(name, _)| name.ends_with(".wgsl"));
        let paths = BTreeMap::from_iter(shaders.clone().map(|(name, _)| (name.clone(), format!("{folder}/{name}"))));
        manifest
            .settings
            .iter_mut()
            .map(|it| &mut it.id)
            .chain(manifest.schemas.iter_mut().map(|it| &mut it.id))
            .for_each(|id| rename(words, id));
        for program in &mut manifest.programs {
            rename(&programs, &mut program.id);
            rename(&paths, &mut program.source);
            let named = program.bindings.iter_mut().map(|it| &mut it.schema).chain(&mut program.capture_warmup_setting);
            named.chain([&mut program.input, &mut program.output]).for_each(|id| rename(words, id));
        }
        for technique in &mut manifest.techniques {
            technique.scene_interface.iter_mut().flat_map(|it| &mut it.payload).for_each(|path| rename(&paths, path));
            let stages = [
                &mut technique.vertex,
                &mut technique.fragment,
                &mut technique.lighting,
                &mut technique.ray_generation,
                &mut technique.miss,
                &mut technique.closest_hit,
            ];
            stages.into_iter().flatten().for_each(|id| rename(&programs, id));
        }
        let mut library = Asset::clone(&template.assets[LIBRARY]);
        for pipeline in
            library.configurations.iter_mut().flat_map(|it| &mut it.nodes).filter_map(|node| node.kind.pipeline_mut())
        {
            pipeline.shaders.iter_mut().for_each(|it| rename(&programs, &mut it.program));
            pipeline.invocation.traversal_source.iter_mut().for_each(|path| rename(&paths, path));
            for option in &mut pipeline.options {
                let names = if option.target.starts_with("shaders.") { &programs } else { &paths };
                for value in
                    option.values.iter_mut().chain([&mut option.default]).chain(pipeline.overrides.get_mut(&option.id))
                {
                    *value = value
                        .as_str()
                        .and_then(|name| names.get(name))
                        .map_or(value.clone(), |name| name.as_str().into());
                }
            }
        }
        let sources = shaders.map(|(name, text)| (paths[name].clone(), rename_words(text, words).into())).collect();
        Self { library, manifest, sources }
    }

    fn fits(&self, graphs: &Graphs, ours: &Manifest) -> bool {
        self.sources.iter().all(|(name, text)| !graphs.has_file(name) || graphs.texts.get(name) == Some(text))
            && self.manifest.programs.iter().all(|new| ours.programs.iter().all(|it| it.id != new.id || it == new))
    }
}

/// Leaves room for the rays of both.
fn widen(ours: &mut SceneInterface, theirs: &SceneInterface) {
    let greater =
        |a: Option<u32>, b: Option<u32>| a.zip(b).map(|(a, b)| a.max(b)).or(a.or(b).filter(|it| *it > DEFAULT_QUERIES));
    ours.surface_queries = greater(ours.surface_queries, theirs.surface_queries);
    ours.visibility_queries = greater(ours.visibility_queries, theirs.visibility_queries);
    let for_captures = ours.capture_visibility_queries.max(theirs.capture_visibility_queries);
    ours.capture_visibility_queries = for_captures.map(|it| it.max(ours.visibility_queries.unwrap_or(DEFAULT_QUERIES)));
    ours.line_queries = ours.line_queries.max(theirs.line_queries);
    ours.local_payload_bytes = ours.local_payload_bytes.zip(theirs.local_payload_bytes).map(|(a, b)| a.max(b));
    ours.polygonal_light_sampling |= theirs.polygonal_light_sampling;
    ours.visibility_buffer |= theirs.visibility_buffer;
    ours.payload = ours.payload.take().or(theirs.payload.clone());
}

fn ray_technique(manifest: &Manifest) -> Option<&SceneInterface> {
    manifest.techniques.iter().find(|it| it.configuration == TechniqueMode::RayTracing)?.scene_interface.as_ref()
}

impl Graphs {
    /// A name for a template's configuration that nothing has at `site`.
    pub fn free_template_name(&self, site: &Site, stem: &str) -> String {
        let is_filled = |id: &str| {
            self.configuration(&Site { configuration: id.into(), ..site.clone() })
                .is_some_and(|it| !it.nodes.is_empty())
        };
        free_name(stem, |id| {
            if site.file == self.root {
                self.has_graph(id) || self.node(site, &id.to_lower_camel_case()).is_some()
            } else {
                is_filled(id)
            }
        })
    }

    /// In the root graph, it becomes a library of this name and a Subgraph node. In a library, it becomes a configuration,
    /// or fills an empty one. The caller asks the user before it keeps an edit that has raised a budget.
    pub fn apply_template(&mut self, site: &Site, template: &str, name: &str, at: IVec2) -> Result<Applied> {
        let (source, ours) =
            (Self::template(template)?, self.manifest().ok_or_else(|| self.unreadable(&self.manifest_name()))?.clone());
        let Some(theirs) = source.manifest().filter(|_| source.assets.contains_key(LIBRARY)) else {
            return refuse(
                RenderGraphConfiguration,
                format!("{template} is a whole graph"),
                "start from it with New Render Graph",
            );
        };
        require_name(name, false)?;
        let (words, folder) = (free_words(theirs, &ours), template.to_snake_case());
        let names = (1..=MAX_COPIES).map(|number| {
            if number == 1 {
                (folder.clone(), String::new())
            } else {
                (format!("{folder}_{number}"), number.to_string())
            }
        });
        let mut copies =
            names.map(|(folder, suffix)| (Copy::new(&source, theirs.clone(), &words, &folder, &suffix), folder));
        let Some((copy, used_folder)) = copies.find(|(copy, _)| copy.fits(self, &ours)) else {
            let help = "remove some with Delete Subgraph and Library";
            return refuse(
                RenderGraphCapacity,
                format!("the package has {MAX_COPIES} copies of {template} that differ"),
                help,
            );
        };
        copy.sources.iter().try_for_each(|(name, text)| self.set_text(name, text))?;
        let raised_budget = self.merge_manifest(&copy.manifest)?;
        let (site, node) = self.add_library(site, name, copy.library, at)?;
        let renamed = words.iter().map(|(old, new)| format!("{old} is taken, so this copy uses {new}"));
        let notes = (used_folder != folder)
            .then(|| format!("{folder} holds other shaders, so these are in {used_folder}"))
            .into_iter()
            .chain(renamed);
        Ok(Applied { site, node, notes: notes.collect(), raised_budget })
    }

    fn merge_manifest(&mut self, theirs: &Manifest) -> Result<Option<[u32; 2]>> {
        let payload_of = |manifest: &Manifest| ray_technique(manifest)?.payload.clone();
        if let Some((own, new)) = self.manifest().and_then(payload_of).zip(payload_of(theirs)) {
            let fields = |path: &String| {
                self.texts.get(path).map_or(Vec::new(), |text| crate::source::symbols::members(text, "ScenePayload"))
            };
            if let Some(field) = fields(&new).into_iter().find(|field| !fields(&own).contains(field)) {
                return refuse(
                    RenderGraphConfiguration,
                    format!("the package's ray payload lacks `{field}`"),
                    format!("add that field in {own}"),
                );
            }
        }
        self.change_manifest(|ours| {
            let has_rays = ours.programs.iter().any(|it| it.purpose() == ludus_graph::document::manifest::Purpose::Ray);
            if let Some(interface) = ray_technique(theirs).filter(|_| has_rays || ray_technique(ours).is_some()) {
                widen(ray_interface(ours), interface);
            }
            macro_rules! add_missing {
                ($($list:ident),*) => {$(
                    let missing = Vec::from_iter(theirs.$list.iter().filter(|new| ours.$list.iter().all(|it| it.id != new.id)).cloned());
                    ours.$list.extend(missing);
                )*};
            }
            add_missing!(schemas, settings, programs, techniques);
            let (allowed, needed) = (ours.budgets.programs, ours.programs.len() as u32);
            ours.budgets.configurations = ours.budgets.configurations.max(ours.techniques.len() as u32);
            ours.budgets.programs = allowed.max(needed);
            Ok((needed > allowed).then_some([allowed, needed]))
        })
    }

    fn add_library(
        &mut self,
        site: &Site,
        name: &str,
        mut library: Asset,
        at: IVec2,
    ) -> Result<(Site, Option<String>)> {
        let default = std::mem::replace(&mut library.default, name.into());
        library.configurations.iter_mut().filter(|it| it.id == default).for_each(|it| it.id = name.into());
        if site.file == self.root {
            let inner = self.add_graph(name, library)?;
            let node = self.add_node(site, &name.to_lower_camel_case(), Kind::Subgraph(inner.subgraph()), at)?;
            return Ok((inner, Some(node)));
        }
        let (inner, new): (_, Configuration) = (
            Site { configuration: name.into(), ..site.clone() },
            library.configuration(name).expect("it was just named").clone(),
        );
        match self.configuration(&inner).is_some_and(|it| it.nodes.is_empty()) {
            true => self.change(&inner, |old, _| {
                *old = new;
                Ok(())
            })?,
            false => drop(self.push_configuration(&site.file, new)?),
        }
        Ok((inner, None))
    }
}
