//! A World as a scene. An id that leads nowhere is a loss, since an asset may have changed under the World.

use super::document::{self, LightKind, Triple, World, cosine_from_degrees, radians_from_degrees};
use super::names::ids;
use super::values::narrow;
use crate::definitions::{Definition, Files};
use crate::formats::placing::Placer;
use crate::report::{Locate, PURPLE, Report};
use crate::source::{File, Folder, JsonText, Reading, is_model, unpacked_extension, without_quotes};
use crate::{Import, LoadOptions, Preferences, Source};
use glam::{DAffine3, DMat3, DVec3, EulerRot, Mat3, Vec2, Vec3};
use ludus_core::{Error, Location, Result};
use ludus_scene::{
    Camera, ConeFalloff, Emitter, Environment, EnvironmentMap, Extent, Filter, Fit, Instance, Lens, Light, Luminaire,
    Material, MaterialId, MeshId, Model, Projection, Scene, SceneBuilder,
};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub file: &'a Path,
    pub text: &'a JsonText,
    pub section: &'a str,
    pub index: Option<usize>,
}

impl Locate for Place<'_> {
    fn locate(&self) -> Location {
        let pointer = self.index.map_or(self.section.into(), |index| format!("{}/{index}", self.section));
        self.text.locate(self.file, &pointer)
    }
}

/// The files that a World has named, so that loading an edit of it reads none again.
#[derive(Debug, Default)]
pub struct Assets {
    scenes: HashMap<PathBuf, Vec<(LoadOptions, Import)>>,
    /// Definitions and their shaders are read at each load, and their images once.
    pub files: Files,
    /// As of the last load, by the ids of their materials, and without the World's own values.
    pub definitions: HashMap<String, Arc<Definition>>,
}

impl Assets {
    /// Imports any scene file that can be an asset.
    pub fn read(source: &dyn Source, path: &Path, options: &LoadOptions) -> Result<Import> {
        super::refuse_world_as_asset(path).map_err(|error| error.at(Location::file(path)))?;
        crate::import_with(source, path, options)
    }

    pub fn keep(&mut self, path: PathBuf, import: Import) {
        self.scenes.insert(path, vec![(LoadOptions::default(), import)]);
    }
}

pub(super) struct Loader<'a> {
    pub folder: Folder<'a>,
    pub assets: &'a mut Assets,
    pub scene: SceneBuilder,
    pub report: Report,
    pub materials: HashMap<String, MaterialId>,
    /// The assets' meshes, before the World assigns their slots.
    pub models: BTreeMap<String, Model>,
    /// Each material whose name went to another, with that other, in order.
    pub replaced: Vec<[MaterialId; 2]>,
    meshes: HashMap<String, MeshId>,
    /// See [`local_origin_of`].
    origins: HashMap<String, DVec3>,
    maps: HashMap<String, EnvironmentMap>,
    placer: Placer,
}

pub fn load(source: &dyn Source, path: &Path, text: &str, world: &World, assets: &mut Assets) -> Result<Import> {
    let reading = Reading::new(source, path);
    let import = reading.conclude(load_in(reading.folder(), path, text, world, assets))?;
    Ok(crate::images::tiles::with_missing_reported(import, path))
}

/// What the importer took off the positions of an OBJ or PLY file in map coordinates. An object of a World places the
/// file's own coordinates, so this is no part of its entry.
fn local_origin_of(asset: &Path, scene: &Scene) -> DVec3 {
    let first = scene.instances.values().next().filter(|_| ["obj", "ply"].contains(&&*unpacked_extension(asset)));
    first.map_or(DVec3::ZERO, |instance| instance.world_from_object.translation)
}

/// An import whose instances have the transforms that a World's entries hold.
pub(super) fn as_authored(asset: &Path, import: &Import) -> Import {
    let mut scene = import.scene.edit();
    if local_origin_of(asset, &import.scene) != DVec3::ZERO {
        for (id, instance) in import.scene.instances.iter() {
            let unmoved = Instance { world_from_object: DAffine3::IDENTITY, ..instance.clone() };
            scene.set_instance(id, unmoved).expect("a mesh lies around its local origin");
        }
    }
    Import { scene: scene.build(), ..import.clone() }
}

pub(super) fn load_in(folder: Folder, path: &Path, text: &str, world: &World, assets: &mut Assets) -> Result<Import> {
    let (scene, report, materials, models, replaced, meshes, origins, maps, placer) = Default::default();
    let folder = folder.of_users_choices();
    let mut loader =
        Loader { folder, assets, scene, report, materials, models, replaced, meshes, origins, maps, placer };
    let text = &JsonText::from(text.to_owned());
    let at = |section| Place { file: path, text, section, index: None };
    each(&world.assets, at("assets"), |asset, _| loader.add_asset(asset))?;
    loader.assets.definitions.clear();
    let asset_ids = HashSet::from_iter(world.assets.iter().map(|asset| asset.id.as_str()));
    each(&world.materials, at("materials"), |material, place| {
        loader.review_material(&asset_ids, material, place);
        Ok(())
    })?;
    each(&world.materials, at("materials"), |material, place| loader.add_material(material, place))?;
    let targets = HashMap::from_iter(world.materials.iter().rev().map(|it| (&it.id, it.map_to.as_ref())));
    each(&world.materials, at("materials"), |material, place| loader.map_material(&targets, material, place))?;
    loader.replace_in_slots();
    each(&world.meshes, at("meshes"), |mesh, place| loader.assign_slots(mesh, place))?;
    each(&world.objects, at("objects"), |object, place| loader.add_object(object, place))?;
    each(&world.lights, at("lights"), |entry, _| loader.scene.add_light(light(entry)?).map(drop))?;
    each(&world.luminaires, at("luminaires"), |entry, _| match entry.enabled {
        Some(false) => luminaire(entry).check(),
        _ => loader.scene.add_luminaire(luminaire(entry)),
    })?;
    each(&world.cameras, at("cameras"), |entry, _| loader.scene.add_camera(camera(entry)?).map(drop))?;
    loader
        .set_environment(&world.environment, at("environment"))
        .map_err(|error| error.at(at("environment").locate()))?;
    let preferences = preferences(&world.settings).map_err(|error| error.at(at("settings").locate()))?;
    loader.forget_repaired();
    Ok(Import { scene: loader.scene.build(), preferences, notes: loader.report.notes })
}

fn each<T>(entries: &[T], section: Place, mut add: impl FnMut(&T, Place) -> Result<()>) -> Result<()> {
    entries.iter().enumerate().try_for_each(|(index, entry)| {
        let place = Place { index: Some(index), ..section };
        add(entry, place).map_err(|error| error.at(place.locate()))
    })
}

impl Loader<'_> {
    fn add_asset(&mut self, asset: &document::Asset) -> Result<()> {
        let path = if asset.path.starts_with("builtin:") {
            asset.path.clone().into()
        } else {
            self.folder.locate(&asset.path)
        };
        super::refuse_world_as_asset(&path)?;
        let options =
            LoadOptions { seconds: asset.time, animation: asset.animation.clone(), variant: asset.variant.clone() };
        let known =
            self.assets.scenes.get(&path).and_then(|all| all.iter().find(|it| it.0 == options)).map(|it| it.1.clone());
        let Import { scene, notes, .. } = match known {
            Some(import) => import,
            None => {
                let import = match asset.path.starts_with("builtin:") {
                    true => crate::import_with(&crate::MemoryFiles::default(), &path, &options)?,
                    false => self.import_asset(&asset.path, &options)?,
                };
                self.assets.scenes.entry(path.clone()).or_default().push((options, import.clone()));
                import
            }
        };
        self.report.notes.extend(notes);
        let adopted = self.scene.adopt_materials(&scene);
        let material_ids = ids(&asset.id, scene.materials.values().map(|material| &material.name));
        for (name, &id) in material_ids.into_iter().zip(&adopted) {
            self.scene.set_material(id, Material { name: name.clone(), ..self.scene.materials[id].clone() })?;
            self.materials.insert(name, id);
        }
        let models = scene.meshes.values().map(|model| Model {
            materials: model.materials.iter().map(|material| adopted[material.0 as usize]).collect(),
            ..model.clone()
        });
        let (mesh_ids, origin) =
            (ids(&asset.id, scene.meshes.values().map(|it| &it.name)), local_origin_of(&path, &scene));
        self.origins.extend(mesh_ids.iter().filter(|_| origin != DVec3::ZERO).map(|id| (id.clone(), origin)));
        self.models.extend(mesh_ids.into_iter().zip(models));
        self.maps.extend(scene.environment.map.clone().map(|map| (asset.id.clone(), map)));
        Ok(())
    }

    fn import_asset(&self, name: &str, options: &LoadOptions) -> Result<Import> {
        let File { path, bytes, is_outside } = self.folder.open(name)?;
        let outcome = crate::import::import_bytes(&self.folder.reading.of_asset(&path), &path, bytes, options);
        // A file that does not import may be no model at all.
        outcome.map_err(|error| if is_outside && is_model(&path) { without_quotes(error) } else { error })
    }

    /// The assignments to slots that a mesh has.
    fn assignments(
        &mut self,
        mesh: &str,
        slots: &BTreeMap<u32, String>,
        place: Place,
    ) -> Result<BTreeMap<u32, MaterialId>> {
        let (count, mut assigned) = (self.models[mesh].materials.len(), BTreeMap::new());
        for (&slot, material) in slots {
            if (slot as usize) < count {
                assigned.insert(slot, self.material(material, place)?);
            } else {
                self.report.loss(
                    &place,
                    format!("the material of slot {slot} is dropped: \"{mesh}\" has {count}, counted from 0"),
                );
            }
        }
        Ok(assigned)
    }

    fn assign_slots(&mut self, entry: &document::Mesh, place: Place) -> Result<()> {
        if !self.models.contains_key(&entry.id) {
            self.report.note(&place, format!("no asset has the mesh \"{}\"", entry.id));
            return Ok(());
        }
        for (slot, material) in self.assignments(&entry.id, &entry.slots, place)? {
            self.models.entry(entry.id.clone()).and_modify(|model| model.materials[slot as usize] = material);
        }
        Ok(())
    }

    fn add_object(&mut self, entry: &document::Object, place: Place) -> Result<()> {
        let Some(model) = self.models.get(&entry.mesh) else {
            self.report.loss(
                &place,
                format!("the object \"{}\" is dropped: no asset has its mesh \"{}\"", entry.id, entry.mesh),
            );
            return Ok(());
        };
        if !self.meshes.contains_key(&entry.mesh) {
            let id = self.scene.add_named_mesh(&entry.mesh, model.mesh.clone(), model.materials.clone())?;
            self.meshes.insert(entry.mesh.clone(), id);
        }
        let overrides = self.assignments(&entry.mesh, &entry.overrides, place)?;
        let origin = self.origins.get(&entry.mesh).map(|&origin| DAffine3::from_translation(origin));
        let placed = origin.map_or(transform(entry), |origin| transform(entry) * origin);
        let instance =
            Instance { name: entry.id.clone(), overrides, ..Instance::new(self.meshes[&entry.mesh], placed) };
        self.report_missing_uvs(&instance, place);
        let world_from_object = self.scene.mesh_of(&instance).data().world_from_local(instance.world_from_object);
        let instance = Instance { world_from_object, ..instance };
        self.placer.place(instance, (&mut self.scene, &mut self.report), self.folder, &place)
    }

    fn set_environment(&mut self, entry: &document::Environment, place: Place) -> Result<()> {
        let lacking = |asset| {
            Error::malformed(format!("no asset \"{asset}\" has an environment map"), "name an \"image\" instead")
        };
        let map = match (&entry.image, &entry.map_of) {
            (Some(name), _) => {
                self.assets.files.image(self.folder, name, true).map(|image| Some(EnvironmentMap::upright(image)))
            }
            (None, Some(asset)) => self.maps.get(asset).cloned().map(Some).ok_or_else(|| lacking(asset)),
            (None, None) => Ok(None),
        };
        let environment = match map {
            Ok(map) => {
                Environment { radiance: entry.radiance.map_or(Vec3::splat(f32::from(map.is_some())), narrow), map }
            }
            Err(error) => {
                self.report.broken(&place, &error);
                PURPLE.into()
            }
        };
        self.scene.set_environment(environment.rotated(entry.rotation as f32))
    }
}

/// Refuses the numbers that loading would, without reading any asset.
pub fn check(world: &World) -> Result<()> {
    let mut scene = SceneBuilder::default();
    world.objects.iter().map(transform).try_for_each(|transform| Extent::of(&transform).map(drop))?;
    world.materials.iter().try_for_each(super::materials::check)?;
    world.lights.iter().try_for_each(|entry| scene.add_light(light(entry)?).map(drop))?;
    world.luminaires.iter().try_for_each(|entry| luminaire(entry).check())?;
    world.cameras.iter().try_for_each(|entry| camera(entry)?.check())?;
    scene.set_environment(narrow(world.environment.radiance.unwrap_or_default()).into())?;
    preferences(&world.settings).map(drop)
}

pub fn transform(entry: &document::Object) -> DAffine3 {
    let [x, y, z] = entry.rotation.map(f64::to_radians);
    let mut transform = placement(entry.translation, entry.axes);
    transform.matrix3 = DMat3::from_euler(EulerRot::ZYX, z, y, x)
        * transform.matrix3
        * DMat3::from_diagonal(entry.scale.map_or(DVec3::ONE, DVec3::from));
    transform
}

fn placement(translation: Option<Triple>, axes: Option<[Triple; 3]>) -> DAffine3 {
    let axes = axes.map_or(DMat3::IDENTITY, |axes| DMat3::from_cols_array_2d(&axes));
    DAffine3::from_mat3_translation(axes, translation.unwrap_or_default().into())
}

fn light(entry: &document::Light) -> Result<Light> {
    let needed = |value: Option<Triple>, name: &str| {
        value
            .map(DVec3::from)
            .ok_or_else(|| Error::malformed(format!("the light has no \"{name}\""), "add it, as three numbers"))
    };
    let (position, direction) = (needed(entry.position, "position"), needed(entry.direction, "direction"));
    let range = entry.range.map(|range| range as f32);
    let emitter = match entry.kind {
        LightKind::Point => Emitter::Point { position: position?, range },
        LightKind::Directional => Emitter::Directional { direction: direction?.as_vec3() },
        LightKind::Spot => {
            let [cos_inner, cos_outer] = entry.cone.unwrap_or([0.0, 45.0]).map(cosine_from_degrees);
            let falloff = if entry.smoothstep { ConeFalloff::Smoothstep } else { ConeFalloff::Squared };
            Emitter::Spot { position: position?, range, direction: direction?.as_vec3(), cos_inner, cos_outer, falloff }
        }
    };
    Ok(Light { name: entry.id.clone(), emitter, strength: narrow(entry.strength) })
}

pub fn luminaire(entry: &document::Luminaire) -> Luminaire {
    let &document::Luminaire { translation, rotation, axes, .. } = entry;
    let usual = Luminaire::new(transform(&document::Object { translation, rotation, axes, ..Default::default() }));
    let or = |value: Option<f64>, default: f32| value.map_or(default, |value| value as f32);
    Luminaire {
        name: entry.id.clone(),
        half_extent: or(entry.half_extent, usual.half_extent),
        radiance_scale: or(entry.radiance_scale, usual.radiance_scale),
        beam_width: or(entry.beam_width, usual.beam_width),
        beam_steering: or(entry.beam_steering, usual.beam_steering),
        beam_spread: or(entry.beam_spread, usual.beam_spread),
        beam_twist: or(entry.beam_twist, usual.beam_twist),
        ..usual
    }
}

pub fn camera(entry: &document::Camera) -> Result<Camera> {
    let camera = Camera {
        name: entry.id.clone(),
        world_from_camera: placement(entry.translation, entry.axes),
        projection: match entry.half_extent {
            Some(half_extent) => Projection::Orthographic { half_extent: half_extent as f32 },
            None => Projection::Perspective {
                fov_radians: entry.fov.map_or(Camera::DEFAULT_FOV_RADIANS, radians_from_degrees),
            },
        },
        fit: match entry.fit {
            document::Fit::Height => Fit::Height,
            document::Fit::ShorterSide => Fit::ShorterSide,
            document::Fit::Window(edges) => {
                let [left, right, bottom, top] = edges.map(|edge| edge as f32);
                Fit::Window { min: Vec2::new(left, bottom), max: Vec2::new(right, top) }
            }
        },
        lens: Lens { radius: entry.lens_radius as f32, focus_distance: entry.focus_distance.unwrap_or(1.0) as f32 },
        aspect: entry.aspect.map(|aspect| aspect as f32),
        depth_range: [entry.near as f32, entry.far.map_or(f32::INFINITY, |far| far as f32)],
        sensor_from_scene: entry
            .sensor
            .map_or(Mat3::IDENTITY, |rows| DMat3::from_cols_array_2d(&rows).transpose().as_mat3()),
    };
    match entry.target {
        Some(target) => camera.aimed(camera.world_from_camera.translation, target.into(), camera.upright_axis()),
        None => Ok(camera),
    }
}

fn preferences(settings: &document::Settings) -> Result<Preferences> {
    let document::Settings { size, samples, depth, seed, filter, crop, exposed } = *settings;
    let filter = filter.map(|filter| match filter {
        document::Filter::Box { radius } => Filter::Box { radius: radius.map(|radius| radius as f32) },
        document::Filter::Tent { radius } => Filter::Tent { radius: radius.map(|radius| radius as f32) },
        document::Filter::Gaussian { radius, sigma } => Filter::Gaussian { radius: radius as f32, sigma: sigma as f32 },
        document::Filter::Center => Filter::Center,
    });
    if samples == Some(0)
        || size.is_some_and(|size| size.contains(&0))
        || filter.is_some_and(|filter| !filter.is_valid())
    {
        return Err(Error::malformed(
            "a setting is out of range",
            "use a size, a number of samples and a filter above zero",
        ));
    }
    let crop = crop.map(|edges| edges.map(|edge| edge as f32));
    if crop.is_some_and(|[left, top, right, bottom]| {
        left.min(top) < 0.0 || right.max(bottom) > 1.0 || left >= right || top >= bottom
    }) {
        let help = "give its left, top, right and bottom edges, from 0 to 1";
        return Err(Error::malformed("the \"crop\" is empty, or leaves the picture", help));
    }
    Ok(Preferences { size, samples, depth, filter, seed, crop, is_exposed: exposed })
}
