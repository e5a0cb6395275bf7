//! Flattens a scene's tables into rows and words.

use crate::layout::Record;
use crate::records::{self, LightKind, NONE, SurfaceKind};
use crate::texel_pool::TexelPools;
use bytemuck::Pod;
use glam::{Affine3A, Mat4, Vec3};
use ludus_math::distribution::Distribution;
use ludus_scene::{ConeFalloff, Emitter, Material, Metal, Model, Paint, Scalar, Surface, TextureFilter, TextureMap};
use ludus_trace::RayScene;
use ludus_trace::catalog::Source;

/// Everything that a kernel reads besides the hierarchy and its triangles.
pub struct Packed<'a> {
    pub header: records::SceneHeader,
    /// Materials, maps, placements and lights.
    pub rows: Vec<[u32; 4]>,
    /// Vertex data, material slots and distributions.
    pub words: Vec<u32>,
    pub pools: TexelPools<'a>,
    /// A bit for each [`SurfaceKind`] in use.
    pub surface_kinds: u32,
    scene: &'a RayScene,
    maps: Vec<records::Map>,
}

impl<'a> Packed<'a> {
    pub fn new(scene: &'a RayScene) -> Self {
        let (header, rows, words, pools, maps) = Default::default();
        let mut packed = Self { header, rows, words, pools, surface_kinds: 0, scene, maps };
        let RayScene { scene, geometry, catalog } = scene;
        let materials = scene.materials.rows().iter().zip(&catalog.pmf_over_area).map(|(material, &pmf_over_area)| {
            records::Material {
                pmf_over_area,
                ..material.as_ref().map(|material| packed.material(material)).unwrap_or_default()
            }
        });
        let materials: Vec<_> = materials.collect();
        let placements = packed.placements();
        let lights: Vec<_> = catalog.sources.iter().map(|source| packed.light(source)).collect();
        let maps = std::mem::take(&mut packed.maps);
        packed.header = records::SceneHeader {
            environment: scene.environment.radiance.into(),
            environment_pmf: catalog.environment_pmf,
            selection: catalog.selection.as_ref().map(|selection| packed.distribution(selection)).unwrap_or_default(),
            root: geometry.root,
            materials: packed.table(&materials),
            maps: packed.table(&maps),
            placements: packed.table(&placements),
            lights: packed.table(&lights),
            padding: [],
        };
        packed
    }

    /// Appends records, and returns their first row.
    fn table<R: Record>(&mut self, records: &[R]) -> u32 {
        self.rows.extend_from_slice(bytemuck::cast_slice(records));
        (self.rows.len() - records.len() * R::ROWS) as u32
    }

    /// Appends values, and returns their first word, or [`NONE`] if there are none.
    fn array<T: Pod>(&mut self, values: &[T]) -> u32 {
        let first = self.words.len() as u32;
        self.words.extend_from_slice(bytemuck::cast_slice(values));
        if values.is_empty() { NONE } else { first }
    }

    fn distribution(&mut self, distribution: &Distribution) -> [u32; 3] {
        [self.array(&distribution.cumulative), self.array(&distribution.guide), distribution.guide_shift]
    }

    fn map(&mut self, map: Option<TextureMap>, channel: u8) -> u32 {
        let Some(map) = map else { return NONE };
        let texture = &self.scene.scene.textures[map.texture];
        let (format, first_texel) = self.pools.place(map.texture, texture);
        let [u_axis, v_axis, origin] = map.image_from_uv.to_cols_array_2d();
        self.maps.push(records::Map {
            u_axis,
            v_axis,
            origin,
            size: texture.size(),
            wrap: map.wrap.map(|wrap| wrap as u32),
            first_texel,
            format,
            nearest: (map.filter == TextureFilter::Nearest).into(),
            channel: channel.into(),
            padding: [0; _],
        });
        self.maps.len() as u32 - 1
    }

    fn paint(&mut self, paint: &Paint) -> ([f32; 3], u32) {
        (paint.factor.into(), self.map(paint.map, 0))
    }

    fn scalar(&mut self, scalar: &Scalar) -> (f32, u32) {
        (scalar.factor, self.map(scalar.map, scalar.channel))
    }

    fn material(&mut self, material: &Material) -> records::Material {
        let mut record =
            records::Material { color_map: NONE, roughness_map: NONE, metallic_map: NONE, ..Default::default() };
        (record.emission, record.emission_map) = self.paint(&material.emission.radiance);
        record.emitting_sides = u32::from(material.emits()) * (1 + u32::from(material.emission.two_sided));
        let kind = match &material.surface {
            Surface::Diffuse { reflectance } => {
                (record.color, record.color_map) = self.paint(reflectance);
                SurfaceKind::Diffuse
            }
            Surface::Conductor { metal: Metal::Index { eta, k }, alpha } => {
                (record.eta, record.k, record.roughness) = (eta.to_array(), k.to_array(), *alpha);
                SurfaceKind::Conductor
            }
            Surface::Conductor { metal: Metal::Reflectance(reflectance), alpha } => {
                ((record.color, record.color_map), record.roughness) = (self.paint(reflectance), *alpha);
                self.surface_kinds |= 1 << SurfaceKind::Conductor as u32;
                SurfaceKind::TintedConductor
            }
            Surface::Dielectric { eta } => {
                record.eta = [*eta; 3];
                SurfaceKind::Dielectric
            }
            Surface::ThinDielectric { eta } => {
                record.eta = [*eta; 3];
                SurfaceKind::ThinDielectric
            }
            Surface::MetallicRoughness { base_color, metallic, roughness } => {
                (record.color, record.color_map) = self.paint(base_color);
                (record.metallic, record.metallic_map) = self.scalar(metallic);
                (record.roughness, record.roughness_map) = self.scalar(roughness);
                SurfaceKind::MetallicRoughness
            }
        };
        self.surface_kinds |= 1 << kind as u32;
        records::Material { kind: kind as u32, ..record }
    }

    fn placements(&mut self) -> Vec<records::Placement> {
        let RayScene { scene, geometry, .. } = self.scene;
        let slots = self.array(&geometry.slot_materials.iter().map(|material| material.0).collect::<Vec<_>>());
        let mut vertex_data = |model: &Model| {
            let mesh = model.mesh.data();
            let indices = if mesh.normals.is_empty() && mesh.uvs.is_empty() { &[][..] } else { &mesh.triangles };
            [self.array(indices), self.array(&mesh.normals), self.array(&mesh.uvs)]
        };
        let meshes: Vec<_> =
            scene.meshes.rows().iter().map(|model| model.as_ref().map_or([NONE; 3], &mut vertex_data)).collect();
        let rows = |transform: Affine3A| [0, 1, 2].map(|row| Mat4::from(transform).row(row).to_array());
        let records = scene.instances.rows().iter().zip(&geometry.placements).map(|(instance, placement)| {
            let [first_index, first_normal, first_uv] =
                instance.as_ref().map_or([NONE; 3], |instance| meshes[instance.mesh.0 as usize]);
            records::Placement {
                world_from_object: rows(placement.world_from_object),
                object_from_world: rows(placement.object_from_world),
                first_index,
                first_normal,
                first_uv,
                first_slot: slots.wrapping_add(placement.first_slot),
                root: placement.root,
                padding: [0; _],
            }
        });
        records.collect()
    }

    fn light(&mut self, source: &Source) -> records::Light {
        let mut record = records::Light::default();
        let place = |position: Vec3, range: Option<f32>| (position.to_array(), range.unwrap_or(0.0));
        let kind = match source {
            Source::Environment => LightKind::Environment,
            Source::Mesh(light) => {
                (record.by_area, record.area) = (self.distribution(&light.by_area), light.area);
                record.first_triangle = self.array(&light.triangles);
                LightKind::Mesh
            }
            Source::Analytic(id) => {
                let light = &self.scene.scene.lights[*id];
                record.strength = light.strength.into();
                match light.emitter {
                    Emitter::Point { position, range } => {
                        (record.position, record.range) = place(position, range);
                        LightKind::Point
                    }
                    Emitter::Spot { position, range, direction, cos_inner, cos_outer, falloff } => {
                        (record.position, record.range) = place(position, range);
                        (record.direction, record.cos_inner, record.cos_outer) =
                            (direction.into(), cos_inner, cos_outer);
                        record.is_smoothstep = (falloff == ConeFalloff::Smoothstep).into();
                        LightKind::Spot
                    }
                    Emitter::Directional { direction } => {
                        record.direction = direction.into();
                        LightKind::Directional
                    }
                }
            }
        };
        records::Light { kind: kind as u32, ..record }
    }
}
