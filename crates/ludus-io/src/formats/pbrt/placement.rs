//! Shapes and objects as meshes and instances.

use super::Importer;
use super::directives::{Placement, Shape};
use super::lexer::Place;
use super::params::{Entity, Type};
use super::patches::Surface;
use super::power::{Groups, group_by_area};
use super::shapes::Recipe;
use super::tangents::use_pbrt_frame;
use super::transforms::is_mirror;
use crate::formats::mesh_repair::finish_mesh;
use crate::formats::placing::{Placer, SCALED_TO_NOTHING};
use glam::{DAffine3, DMat3, DVec3};
use ludus_core::Result;
use ludus_scene::geometry::map_coordinates::local_origin_in_scene;
use ludus_scene::{Bump, Extent, Instance, Material, MaterialId, MeshData, MeshId};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

#[derive(Default)]
pub struct Cache {
    /// By recipe, orientation and need of texture coordinates, as text; and for a mesh with a normal map's tangents, by
    /// whether a mirror places it.
    shapes: HashMap<(String, Option<bool>), MeshId>,
    placer: Placer,
}

/// A shape that is to be rendered.
struct Part<'a> {
    shape: &'a Shape,
    light: Option<&'a Entity>,
    recipe: Recipe,
    /// The scale that the recipe needs, which is part of the transform.
    scale: f64,
    transform: DAffine3,
    is_reversed: bool,
    base_material: MaterialId,
}

struct Object<'a> {
    parts: Vec<Part<'a>>,
    has_normal_map: bool,
    /// As it would be placed at the origin: plainly, and by a mirror, for which a normal map needs other tangents.
    instances: [Option<Instance>; 2],
}

/// The materials of a part. It has several only where its light gives its power.
struct Materials {
    first: MaterialId,
    others: Vec<MaterialId>,
    /// For each triangle, 0 for the first material, 1 for the next, and so on. Empty if there are no others.
    slots: Vec<u32>,
}

impl<'a> Importer<'a> {
    pub fn add_geometry(&mut self) -> Result<()> {
        for shape in &self.description.shapes {
            self.add_shape(shape).map_err(shape.entity.place.blame())?;
        }
        let mut objects = HashMap::new();
        for placement in &self.description.instances {
            let object = match objects.entry(&placement.object) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(self.object(placement)?),
            };
            self.add_instance(object, placement).map_err(placement.place.blame())?;
        }
        Ok(())
    }

    fn add_shape(&mut self, shape: &'a Shape) -> Result<()> {
        let Some(part) = self.part(shape)? else { return Ok(()) };
        let instance = self.instance_of(&part, false)?;
        self.place(instance, &shape.entity.place)
    }

    fn object(&mut self, Placement { object: name, place, .. }: &Placement) -> Result<Object<'a>> {
        let missing = || place.error(format!("no object is named \"{name}\""), "define it with ObjectBegin");
        let mut parts = Vec::new();
        for shape in self.description.objects.get(name).ok_or_else(missing)? {
            parts.extend(self.part(shape).map_err(shape.entity.place.blame())?);
            if shape.area_light.is_some() {
                self.report.note(&shape.entity.place, "an area light inside an object shines, though pbrt's would not");
            }
        }
        let has_normal_map = parts.iter().any(|part| self.has_normal_map(part));
        Ok(Object { parts, has_normal_map, instances: [None, None] })
    }

    fn add_instance(&mut self, object: &mut Object, placement: &Placement) -> Result<()> {
        let (name, transform) = (placement.object.to_string(), self.pose(&placement.motion, &placement.place));
        let is_mirrored = object.has_normal_map && is_mirror(&transform);
        let at_origin = match (&mut object.instances[usize::from(is_mirrored)], &object.parts[..]) {
            (_, []) => return Ok(()),
            (Some(known), _) => known,
            (unknown, [only]) => {
                unknown.insert(self.instance_of(only, is_mirrored).map_err(only.shape.entity.place.blame())?)
            }
            (unknown, parts) => unknown.insert(self.merged(&name, parts, is_mirrored)?),
        };
        let instance =
            Instance { name, world_from_object: transform * at_origin.world_from_object, ..at_origin.clone() };
        self.place(instance, &placement.place)
    }

    fn place(&mut self, instance: Instance, place: &Place) -> Result<()> {
        self.meshes.placer.place(instance, (&mut self.scene, &mut self.report), self.folder, place)
    }

    fn part(&mut self, shape: &'a Shape) -> Result<Option<Part<'a>>> {
        let (entity, light) = (&shape.entity, shape.area_light.map(|light| &self.description.area_lights[light]));
        let transform = self.pose(&entity.motion, &entity.place);
        if matches!(Extent::of(&transform)?, Extent::Point | Extent::Line) {
            self.report.note(&entity.place, SCALED_TO_NOTHING);
            return Ok(None);
        }
        let Some(base_material) = self.base_material(shape)? else {
            self.report.loss(&entity.place, "a shape with the \"interface\" material is dropped");
            return Ok(None);
        };
        let Some((recipe, scale)) = self.recipe(entity, light.is_some())? else { return Ok(None) };
        // Under a mirror, pbrt's rays meet a quadric inside out. Its light samples do not, so an emitter keeps its sides.
        let has_sides =
            |part: &Material| matches!(part.surface, ludus_scene::Surface::Dielectric { .. }) || part.bump.is_some();
        let is_inside_out = recipe.is_quadric()
            && light.is_none()
            && is_mirror(&transform)
            && (shape.media[0] != shape.media[1] || self.scene.any_part(base_material, has_sides));
        let (transform, is_reversed) =
            (transform * DAffine3::from_scale(DVec3::splat(scale)), shape.reversed ^ is_inside_out);
        Ok(Some(Part { shape, light, recipe, scale, transform, is_reversed, base_material }))
    }

    /// One shape, sharing its mesh with every equal one. `is_mirrored` is whether a mirror places its object.
    fn instance_of(&mut self, part: &Part, is_mirrored: bool) -> Result<Instance> {
        let entity = &part.shape.entity;
        let name = match &part.recipe {
            Recipe::File(name) => name.to_string().rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
            _ => format!("{} {}", self.scene.materials[part.base_material].name, entity.kind),
        };
        // A mesh whose light gives its power has slots of its own.
        let is_shared = part.recipe.is_quadric() || (part.recipe != Recipe::Inline && !gives_power(part));
        let key = is_shared.then(|| format!("{:?} {} {}", part.recipe, part.is_reversed, self.needs_uvs(part)));
        let frame = self.has_normal_map(part).then(|| is_mirrored ^ is_mirror(&part.transform));
        let (mesh, material) = match self.shared_mesh(&key, frame) {
            Some(id) => (id, self.materials_of(part, self.scene.meshes[id].mesh.clone().data(), &[])?.first),
            None => {
                let Surface { mut mesh, patches } = self.oriented_surface(part)?;
                let Materials { first, others, slots } = self.materials_of(part, &mesh, &patches)?;
                let own_frame = frame.filter(|&is_mirrored| use_pbrt_frame(&mut mesh, is_mirrored));
                let id = match self.shared_mesh(&key, own_frame) {
                    Some(id) => id,
                    None => {
                        self.folder.draw_triangles(mesh.triangles.len() as u64)?;
                        let slots = if others.is_empty() { mesh.slots } else { slots };
                        let mesh = finish_mesh(MeshData { slots, ..mesh }, &mut self.report, &entity.place)?;
                        self.scene.add_named_mesh(&name, mesh, [vec![part.base_material], others].concat())?
                    }
                };
                self.meshes
                    .shapes
                    .extend(key.iter().flat_map(|key| [frame, own_frame].map(|it| ((key.clone(), it), id))));
                (id, first)
            }
        };
        let model = &self.scene.meshes[mesh];
        let overrides = (material != model.materials[0]).then_some((0, material)).into_iter().collect();
        Ok(Instance { name, overrides, ..Instance::new(mesh, model.mesh.data().world_from_local(part.transform)) })
    }

    fn shared_mesh(&self, key: &Option<String>, frame: Option<bool>) -> Option<MeshId> {
        self.meshes.shapes.get(&(key.clone()?, frame)).copied()
    }

    /// Several shapes become one mesh with a slot for each, so that a ray enters the object once.
    fn merged(&mut self, name: &str, parts: &[Part], is_mirrored: bool) -> Result<Instance> {
        let mut meshes = Vec::new();
        for part in parts {
            let mut read = || {
                let Surface { mesh, patches } = self.oriented_surface(part)?;
                self.folder.draw_triangles(mesh.triangles.len() as u64)?;
                Ok((self.materials_of(part, &mesh, &patches)?, mesh.world_from_local(part.transform), mesh))
            };
            meshes.push(read().map_err(part.shape.entity.place.blame())?);
        }
        let local_origin = local_origin_in_scene(meshes.iter().flat_map(|(_, transform, mesh)| {
            mesh.positions.iter().map(|position| transform.transform_point3(position.as_dvec3()))
        }));
        let mut merged = MeshData { local_origin, ..MeshData::default() };
        let mut materials = Vec::from_iter(meshes.iter().map(|it| it.0.first));
        for ((part, slot), (Materials { others, slots, .. }, mut transform, mut mesh)) in
            parts.iter().zip(0..).zip(meshes)
        {
            transform.translation -= local_origin;
            if Extent::of(&transform)? == Extent::Space {
                mesh.transform(&transform)
            } else {
                mesh.flatten(&transform)
            }
            if self.has_normal_map(part) {
                use_pbrt_frame(&mut mesh, is_mirrored);
            }
            let first = merged.triangles.len();
            merged.append(&mesh, slot);
            for (slot, own) in merged.slots[first..].iter_mut().zip(slots).filter(|it| it.1 > 0) {
                *slot = materials.len() as u32 + own - 1;
            }
            materials.extend(others);
        }
        let transform = merged.world_from_local(DAffine3::IDENTITY);
        let mesh = finish_mesh(merged, &mut self.report, &parts[0].shape.entity.place)?;
        Ok(Instance::new(self.scene.add_named_mesh(name, mesh, materials)?, transform))
    }

    fn has_normal_map(&self, part: &Part) -> bool {
        self.scene.any_part(part.base_material, |material| matches!(material.bump, Some(Bump::Normals { .. })))
    }

    fn needs_uvs(&self, part: &Part) -> bool {
        // Without coordinates a tangent follows the first edge, which reversing a triangle makes another.
        let follows_uvs = |it: &Material| it.maps().next().is_some() || (part.is_reversed && it.needs_tangents());
        self.scene.any_part(part.base_material, follows_uvs)
            || part.shape.entity.find("alpha", &[Type::Texture]).is_some()
            || part.light.is_some_and(|light| light.file("filename").is_some())
    }

    fn oriented_surface(&mut self, part: &Part) -> Result<Surface> {
        let needs_uvs = self.needs_uvs(part);
        let mut surface = self.surface(&part.shape.entity, &part.recipe, needs_uvs)?;
        if needs_uvs && surface.mesh.uvs.is_empty() {
            surface.give_triangles_uvs();
        }
        if part.is_reversed {
            surface.mesh.reverse();
        }
        Ok(surface)
    }

    fn materials_of(&mut self, part: &Part, mesh: &MeshData, patches: &[Range<usize>]) -> Result<Materials> {
        let Groups { areas, of_triangles } = match gives_power(part) {
            false => Groups::default(),
            true if part.recipe.is_quadric() => {
                // pbrt measures a quadric before its transform scales it.
                let own = DAffine3::from_scale(DVec3::splat(part.scale));
                let products = part.transform.matrix3.transpose() * part.transform.matrix3 / (part.scale * part.scale);
                let is_rigid = products.abs_diff_eq(DMat3::IDENTITY, 1e-4);
                group_by_area(
                    mesh,
                    std::slice::from_ref(&(0..mesh.triangles.len())),
                    if is_rigid { &part.transform } else { &own },
                )
            }
            true => group_by_area(mesh, patches, &part.transform),
        };
        let first = self.dress(part.shape, part.base_material, areas.first().copied())?;
        let mut others = Vec::new();
        for (number, area) in (1..).zip(&areas).skip(1) {
            let mut brighter = self.scene.materials[first].clone();
            brighter.name = format!("{} power {number}", brighter.name);
            brighter.emission.radiance.factor *= (areas[0] / area) as f32;
            others.push(self.scene.add_material(brighter)?);
        }
        self.report_repeated_bake(first, mesh, &part.shape.entity.place);
        part.shape.entity.report_unread(&mut self.report);
        Ok(Materials { first, slots: if others.is_empty() { Vec::new() } else { of_triangles }, others })
    }
}

fn gives_power(part: &Part) -> bool {
    part.light.is_some_and(|light| light.find("power", &[Type::Float, Type::Integer]).is_some())
}
