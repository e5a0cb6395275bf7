//! From the draft's World to a scene that can be drawn, and from a scene file into the World.

use super::Session;
use super::lighting::Lighting;
use super::material_files::MaterialFiles;
use crate::worker::Worker;
use eframe::egui::Context;
use ludus_core::Error;
use ludus_graph::package::Package;
use ludus_io::definitions::Definition;
use ludus_io::formats::world::{self, Assets};
use ludus_io::{FileSystem, Import, Note};
use ludus_project::orbit::Orbit;
use ludus_project::picking::Sight;
use ludus_project::world::{Entry, Section, World};
use ludus_raster::Stage;
use ludus_scene::{Bounds, Instance, InstanceId, Scene, Surface};
use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Debug)]
pub struct Loaded {
    pub stage: Arc<Stage>,
    pub notes: Arc<[Note]>,
    /// By the ids of their materials.
    pub definitions: Arc<HashMap<String, Arc<Definition>>>,
    /// For a graph that is lit by luminaires.
    pub luminaire_warning: Option<String>,
    /// The most scattering events that the World asks for.
    pub depth: u32,
    /// In stops: for a graph that traces rays, and for raster.
    exposures: [f32; 2],
}

impl Loaded {
    /// The stops that a graph's picture is brightened by.
    pub fn exposure(&self, package: &Package) -> f32 {
        if package.plan.sets_exposure() { 0.0 } else { self.exposures[usize::from(!package.traces()[0])] }
    }

    pub fn scene(&self) -> &Scene {
        &self.stage.scene
    }

    pub fn instances<'a>(&'a self, entries: &'a [Entry]) -> impl Iterator<Item = (InstanceId, &'a Instance)> {
        let is_chosen = |name: &String| entries.iter().any(|it| it.section == Section::Object && it.id == *name);
        self.scene().instances.iter().filter(move |(_, instance)| is_chosen(&instance.name))
    }
}

/// A file to import, and the draft's World at the time if it is to become a project of its own.
type Wanted = (PathBuf, Option<ludus_project::Draft>);

pub struct SceneWork {
    pub loader: Worker<Loaded, (Option<Arc<Stage>>, Option<Lighting>)>,
    importer: Worker<Import>,
    /// Both of those fill it.
    assets: Arc<Mutex<Assets>>,
    material_files: MaterialFiles,
    /// The first is being read.
    imports: VecDeque<Wanted>,
    /// The last World that went to the loader.
    asked: Option<Arc<World>>,
    /// The last that came back whole.
    pub loaded: Option<Loaded>,
    pub fault: Option<Error>,
    /// Whether the next scene places the viewport's camera.
    pub(super) is_new: bool,
}

impl SceneWork {
    pub fn new(context: &Context) -> Self {
        let (assets, imports, asked, loaded, fault) = Default::default();
        Self {
            loader: Worker::new(context),
            importer: Worker::new(context),
            assets,
            material_files: MaterialFiles::watch(context),
            imports,
            asked,
            loaded,
            fault,
            is_new: true,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.loader.is_busy() || !self.imports.is_empty()
    }

    /// What the user is waiting for, if that may be long.
    pub fn activity(&self) -> Option<String> {
        let name = self
            .imports
            .front()
            .map(|(path, _)| format!("Reading {}…", path.file_name().unwrap_or_default().display()));
        name.or((self.loader.is_busy() && self.is_new).then(|| "Loading the World…".into()))
    }

    /// Forgets the last project, but for its picture and any scene that has just been read.
    pub(super) fn start_over(&mut self, context: &Context, keeps_assets: bool) {
        let assets = if keeps_assets { self.assets.clone() } else { Arc::default() };
        let imports = if keeps_assets { std::mem::take(&mut self.imports) } else { VecDeque::new() };
        *self = Self { assets, imports, loaded: self.loaded.take(), ..Self::new(context) };
    }
}

impl Session {
    pub(super) fn read_scene(&mut self, path: &Path, becomes_project: bool) {
        let is_built_in = path.to_string_lossy().starts_with("builtin:");
        let path = if is_built_in { path.into() } else { std::path::absolute(path).unwrap_or(path.into()) };
        self.scene.imports.push_back((path, becomes_project.then(|| self.draft().clone())));
    }

    pub fn import(&mut self, path: &Path) {
        self.read_scene(path, false);
    }

    pub fn reload_assets(&mut self) {
        (self.scene.assets, self.scene.asked) = Default::default();
    }

    pub(super) fn take_scene(&mut self) {
        if let Some(result) = self.scene.importer.take()
            && let Some((path, before)) = self.scene.imports.pop_front()
            && let Some(import) = self.record(result)
        {
            // Edits that were made while it was being read are not given up for it.
            let is_unedited =
                |before: &ludus_project::Draft| before.has_world_of(self.draft()) && before.graphs == *self.graphs();
            match before.filter(is_unedited) {
                Some(_) => self.open_import(&path, &import),
                None => self.merge_import(&path, &import),
            }
        }
        match self.scene.loader.take() {
            Some(Ok(loaded)) => {
                if self.scene.is_new && !self.scene.loader.is_busy() {
                    (self.orbit, self.scene.is_new) = (Orbit::of_scene(loaded.scene()), false);
                }
                (self.scene.loaded, self.scene.fault) = (Some(loaded), None);
            }
            Some(Err(error)) => {
                self.scene.fault = Some(error);
                self.requests.push(super::Request::ShowErrors);
            }
            None => {}
        }
    }

    pub(super) fn start_loading(&mut self) {
        let (world, assets) = (self.draft().world.clone(), self.scene.assets.clone());
        if let Some((path, _)) = self.scene.imports.front().cloned().filter(|_| !self.scene.importer.is_busy()) {
            let assets = assets.clone();
            // The lock is not held while it reads, so that edits of the World keep showing.
            self.scene.importer.start(move |()| {
                let import = Assets::read(&FileSystem, &path, &Default::default())?;
                assets.lock().unwrap_or_else(PoisonError::into_inner).keep(path, import.clone());
                Ok(import)
            });
        }
        let files = self.scene.material_files.clone();
        self.scene.asked.take_if(|_| files.take_change());
        if self.scene.asked.replace(world.clone()).is_some_and(|asked| Arc::ptr_eq(&asked, &world)) {
            return;
        }
        let (gpu, text) = (self.gpu.clone(), self.project.world_text());
        let path = self.project.home().map_or("untitled.world.json".into(), |home| home.world.clone());
        self.scene.loader.start(move |(last, last_lighting)| {
            let (text, mut assets) = (
                text.unwrap_or_else(|| world::print(&world).into()),
                assets.lock().unwrap_or_else(PoisonError::into_inner),
            );
            let outcome = world::load(&FileSystem, &path, &text, &world, &mut assets);
            files.follow(std::mem::take(&mut assets.files.texts));
            let import = outcome?;
            // Raster would never compile these, and so would not find their mistakes.
            for material in import.scene.materials.values() {
                if let Surface::Custom { bsdf, .. } = &material.surface {
                    ludus_shader::own_bsdfs::check(bsdf)?;
                }
            }
            let lighting = Lighting::choose(&import, &world, last_lighting.take())?;
            let (lighting, Import { scene, preferences, mut notes }) = (last_lighting.insert(lighting), import);
            let scene = lighting.apply(scene, &mut notes);
            let stage = last.insert(Stage::new(&gpu, &scene, last.as_deref())?.into()).clone();
            Ok(Loaded {
                stage,
                notes: notes.into(),
                definitions: assets.definitions.clone().into(),
                luminaire_warning: scene.luminaire_warning(),
                depth: preferences.depth.unwrap_or(8),
                exposures: lighting.exposures,
            })
        });
    }

    /// While the viewport shows a graph that reads luminaires, and none is where it lights much.
    pub fn luminaire_warning(&self) -> Option<&str> {
        let is_forced = self.screen.frame().is_some_and(|it| it.content.forces_raster);
        let is_needed = !is_forced && self.screen.built().is_some_and(|it| it.package.linked.uses_luminaires());
        self.scene.loaded.as_ref()?.luminaire_warning.as_deref().filter(|_| is_needed)
    }

    pub fn offer_luminaire(&mut self) {
        let title = if self.draft().world.luminaires.is_empty() { "Add Luminaire" } else { "Fit Luminaire" };
        let text = "It will hang under whatever lies above the view, face down, and have a size that suits the World.";
        crate::dialogs::offer(self, title, text.into(), move |session| {
            let (Some(loaded), up) = (session.scene.loaded.clone(), session.orbit.up) else { return };
            let view =
                Sight { camera: session.orbit.camera.clone(), size: glam::Vec2::ONE }.ray(glam::DVec2::splat(0.5));
            let fitted =
                session.edit_world(title, |world| Ok(ludus_project::luminaires::fit(world, loaded.scene(), view, up)));
            session.select(fitted.into_iter().flatten().collect());
        });
    }

    /// Around some entries, where the draft has them now.
    pub fn bounds_of(&self, entries: &[Entry]) -> Option<Bounds> {
        let of_entry = |entry: &Entry| {
            let placement = ludus_project::world::placement(&self.draft().world, entry)?;
            let loaded = self.scene.loaded.as_ref();
            let mesh =
                loaded.and_then(|it| it.scene().mesh_of(it.instances(std::slice::from_ref(entry)).next()?.1).bounds());
            Some(Bounds::of_transformed(mesh.unwrap_or_default(), &placement))
        };
        entries.iter().filter_map(of_entry).reduce(Bounds::union)
    }
}
