//! New graphs and manifests, from the templates. Nothing that a user has written is ever replaced.

use crate::check::library::Library;
use crate::check::manifest::read_manifest;
use crate::check::options::Overrides;
use crate::check::read_asset;
use crate::document::json::canonical;
use crate::document::manifest::{ColorFormat, Manifest, Profile, Program};
use crate::document::place::{Place, listed};
use crate::document::{Family, Kind, Mode, PortType, Present, Role};
use crate::lower::plan::Work;
use crate::package::files::{Files, Texts};
use crate::package::generation::write_files;
use crate::package::{Choices, MANIFEST_ENDING, Package, siblings};
use ludus_core::ErrorCode::{Io, RenderGraphConfiguration};
use ludus_core::whole_file::unwritable;
use ludus_core::{Error, Location, Result};
use ludus_templates::PICTURE;
use std::path::Path;
use std::sync::Arc;

pub const DEFAULT_TEMPLATE: &str = "raster";
pub(crate) const GRAPH: &str = "main.lurender.json";
pub(crate) const MANIFEST: &str = "main.lushader.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terminal {
    Presentation,
    Offscreen,
    Depth,
}

#[derive(Clone, Debug, Default)]
pub struct Starter {
    /// Whether its programs draw the meshes themselves, with no lighting.
    pub is_static: bool,
    /// With none, the template's.
    pub profiles: Vec<Profile>,
}

fn texts(folder: ludus_templates::Folder) -> Texts {
    folder.files().into_iter().map(|(name, text)| (name, text.into())).collect()
}

pub fn template(name: &str) -> Result<Texts> {
    let folder = ludus_templates::templates().find(|it| it.name() == name).ok_or_else(|| {
        let fault = Place::default().fault(
            RenderGraphConfiguration,
            format_args!("there is no template \"{name}\""),
            "name one of those expected",
        );
        fault.values(listed(ludus_templates::templates().map(|it| it.name())), name)
    })?;
    let mut files = texts(folder);
    files.entry("README.md".into()).and_modify(|text| *text = readme_of_copy(text, name).into());
    Ok(files)
}

/// Its commands take the copy, whose edits the template would not show. Links out of the folder become names of pages.
fn readme_of_copy(text: &str, name: &str) -> String {
    let mut text = text.replace(&format!("--template {name}"), "--graph .");
    while let Some((before, after)) = text.split_once("](../")
        && let Some((before, label)) = before.rsplit_once('[')
        && let Some((target, after)) = after.split_once(')')
    {
        text = format!("{before}{label} (`{}` in Ludus){after}", target.trim_start_matches("../"));
    }
    text
}

/// Each template's name, and a sentence about it.
pub fn summaries() -> impl Iterator<Item = (&'static str, &'static str)> {
    ludus_templates::templates().map(|it| (it.name(), it.summary()))
}

/// Saves a graph or a manifest in its canonical form, and returns whether it had another.
pub fn format(path: &Path) -> Result<bool> {
    let (name, text) = crate::package::files::read_one(path)?;
    let saved = if name.ends_with(MANIFEST_ENDING) {
        canonical(&read_manifest(&name, &text)?)
    } else {
        canonical(&read_asset(&name, &text)?)
    };
    Ok((saved != *text).then(|| crate::write_file(path, saved.as_bytes())).transpose()?.is_some())
}

pub fn write_schemas(folder: &Path) -> Result<Vec<String>> {
    crate::document::json::schemas()
        .into_iter()
        .map(|(name, text)| crate::write_file(&folder.join(name), text.as_bytes()).map(|()| name.into()))
        .collect()
}

fn is_shader(name: &str) -> bool {
    name == MANIFEST || name.ends_with(".wgsl")
}

/// A root that presents what each configuration's first Export exports.
pub(crate) fn presented(text: &Arc<str>) -> Result<Arc<str>> {
    let mut asset = read_asset(GRAPH, text)?;
    for configuration in &mut asset.configurations {
        let source = |to: String| {
            Some(configuration.edges.iter().find(|edge| edge.to == to)?.from.split('.').next()?.to_owned())
        };
        let cameras = configuration.nodes.iter().filter(|node| matches!(node.kind, Kind::Camera(_)));
        let (targets, mut export) =
            (Vec::from_iter(cameras.filter_map(|node| source(format!("{}.target", node.id)))), None);
        for node in &mut configuration.nodes {
            match &mut node.kind {
                Kind::Camera(camera) => camera.role = Role::Presentation,
                Kind::Target(target) if targets.contains(&node.id) => {
                    (target.imported, target.presentation) = (true, true)
                }
                Kind::Export(it) if it.r#type == PortType::ColorTexture && export.is_none() => {
                    node.kind = Kind::Present(Present { integral: it.integral.take() });
                    export = Some(std::mem::replace(&mut node.id, "present".into()) + ".texture");
                }
                _ => {}
            }
        }
        configuration
            .edges
            .iter_mut()
            .filter(|edge| Some(&edge.to) == export.as_ref())
            .for_each(|edge| edge.to = "present.color".into());
    }
    Ok(canonical(&asset).into())
}

/// A manifest and its shaders for a graph, by their paths from the package's root.
fn starter(library: &Library, Starter { is_static, profiles }: &Starter) -> Result<Texts> {
    let plans = library
        .root_asset()
        .configurations
        .iter()
        .map(|it| library.plan(Some(&it.id), &Overrides::new()))
        .collect::<Result<Vec<_>>>()?;
    let passes = Vec::from_iter(plans.iter().flat_map(|plan| {
        plan.operations.iter().filter_map(|it| match it.work {
            Work::Raster { material, mode, .. } => {
                Some((material, (mode == Mode::ColorAndDepth).then(|| plan.resources[it.writes[0].resource].format)))
            }
            _ => None,
        })
    }));
    let families = std::collections::BTreeSet::from_iter(
        passes.iter().map(|(family, _)| *family).filter(|it| *it != Family::DefaultOpaque),
    );
    let mut files = if *is_static || !families.is_empty() {
        texts(ludus_templates::starter())
    } else {
        template(DEFAULT_TEMPLATE)?
    };
    let mut manifest: Manifest = read_manifest(MANIFEST, &files[MANIFEST])?;
    files.retain(|name, _| name.ends_with(".wgsl") && (!name.ends_with("masked.wgsl") || !families.is_empty()));
    let plain = manifest.techniques.clone();
    for (technique, mode) in plain.iter().zip([Mode::ColorAndDepth, Mode::DepthOnly]).filter(|_| !families.is_empty()) {
        let model = manifest
            .programs
            .iter()
            .find(|it| Some(&it.id) == technique.fragment.as_ref())
            .expect("the starter is sound")
            .clone();
        let id = format!("Masked{}", model.id);
        manifest.techniques.extend(families.iter().map(|it| crate::document::manifest::Technique {
            id: it.technique(mode),
            fragment: Some(id.clone()),
            ..technique.clone()
        }));
        manifest.programs.push(Program {
            id,
            source: "main_shaders/masked.wgsl".into(),
            function: format!("masked_{}", model.function),
            ..model
        });
    }
    let formats = std::collections::BTreeSet::from_iter(passes.iter().filter_map(|(_, format)| *format));
    for recipe in
        manifest.techniques.iter_mut().flat_map(|it| &mut it.recipes).filter(|it| !it.fits(None) && !formats.is_empty())
    {
        recipe.color = formats.first().copied().filter(|_| formats.len() == 1).map(ColorFormat::Some);
    }
    let [_, name] = siblings(&library.root)?;
    let moved = |path: &str| path.replacen("main_shaders", &name.replace(MANIFEST_ENDING, "_shaders"), 1);
    manifest.programs.iter_mut().for_each(|program| program.source = moved(&program.source));
    manifest.budgets.configurations = manifest.budgets.configurations.max(plans.len() as u32);
    manifest.profiles = if profiles.is_empty() { manifest.profiles } else { profiles.clone() };
    Ok(files
        .into_iter()
        .map(|(path, text)| (moved(&path), text))
        .chain([(name.clone(), canonical(&manifest).into())])
        .collect())
}

fn exists(path: &Path) -> Error {
    Error::new(Io, "this exists already, and was left as it is", "choose another name, or move it away")
        .at(Location::file(path))
}

/// Makes the folder, and returns the names of its files. `terminal` changes how the template ends.
pub fn new_graph(folder: &Path, name: &str, terminal: Option<Terminal>, choice: &Starter) -> Result<Vec<String>> {
    let mut files = template(name)?;
    if terminal == Some(Terminal::Depth) {
        if !files.contains_key("rasterize.lurender.json") {
            return Err(Place::default()
                .fault(
                    RenderGraphConfiguration,
                    format_args!("{name} has no root for depth alone"),
                    "use the template raster",
                )
                .into());
        }
        files.insert(GRAPH.into(), texts(ludus_templates::starter())["depth.lurender.json"].clone());
    } else if terminal == Some(Terminal::Presentation) {
        files.insert(GRAPH.into(), presented(&files[GRAPH])?);
    }
    if choice.is_static {
        files.retain(|name, _| !is_shader(name) && name != "README.md");
        files.extend(starter(&Library::load(&mut Files::in_memory(files.clone()), GRAPH)?, choice)?);
    } else if !choice.profiles.is_empty() {
        let manifest = Manifest { profiles: choice.profiles.clone(), ..read_manifest(MANIFEST, &files[MANIFEST])? };
        files.insert(MANIFEST.into(), canonical(&manifest).into());
    }
    Package::load(&mut Files::in_memory(files.clone()), MANIFEST, &Choices::default())?;
    if folder.symlink_metadata().is_ok() {
        return Err(exists(folder));
    }
    let picture = ludus_templates::templates()
        .find(|it| it.name() == name && files.contains_key("README.md"))
        .and_then(|it| it.picture());
    ludus_core::whole_file::write_folder(folder, |draft| {
        write_files(draft, &files)?;
        picture.map_or(Ok(()), |bytes| crate::write_file(&draft.join(PICTURE), bytes))
    })?;
    Ok(files.into_keys().chain(picture.map(|_| PICTURE.into())).collect())
}

/// Writes a manifest beside a graph, with its shaders, and returns their names and those of the files that it has
/// removed. The only files that it replaces or removes are the default template's, as `new` wrote them.
pub fn new_build(graph: &Path, root: Option<&Path>, choice: &Starter) -> Result<[Vec<String>; 2]> {
    let (mut files, name) = Files::around(graph, root)?;
    let (made, pristine) = (starter(&Library::load(&mut files, &name)?, choice)?, template(DEFAULT_TEMPLATE)?);
    let root = root.or(graph.parent()).unwrap_or(Path::new(""));
    let is_pristine = |name: &String| {
        pristine
            .get(name)
            .is_some_and(|text| std::fs::read(root.join(name)).is_ok_and(|bytes| bytes == text.as_bytes()))
    };
    if let Some(name) = made
        .keys()
        .find(|name| root.join(name).symlink_metadata().is_ok_and(|it| it.is_symlink() || !is_pristine(name)))
    {
        return Err(exists(&root.join(name)));
    }
    Package::load(
        &mut Files::in_memory(files.captured().into_iter().chain(made.clone()).collect()),
        &name,
        &Choices::default(),
    )?;
    let replaces_all = made.contains_key(MANIFEST) && is_pristine(&MANIFEST.into());
    let left = Vec::from_iter(pristine.keys().filter(|name| {
        replaces_all
            && choice.is_static
            && !name.ends_with(".lurender.json")
            && !made.contains_key(*name)
            && is_pristine(name)
    }));
    write_files(root, &made)?;
    for name in &left {
        std::fs::remove_file(root.join(name)).map_err(|error| unwritable(&root.join(name), error))?;
    }
    Ok([made.into_keys().collect(), left.into_iter().cloned().collect()])
}
