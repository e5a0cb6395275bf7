//! Flattens a scene's tables into rows and words.

use crate::records::{self, LightKind, NONE, SurfaceKind};
use crate::texel_pool::TexelPools;
use bytemuck::Pod;
use glam::{Affine3A, Mat4, Vec3};
use ludus_math::distribution::Distribution;
use ludus_math::sphere_map::SphereMap;
use ludus_scene::{
    ConeFalloff, CustomBsdf, Emitter, Luminaire, Material, Model, Surface, Texture, TextureFilter, TextureId,
    TextureMap,
};
use ludus_shader::layout::{Record, loader};
use ludus_trace::RayScene;
use ludus_trace::catalog::Source;
use std::sync::Arc;

const TABLES_PREAMBLE: &str = "#define_import_path ludus::tables
#import ludus::records::{Light, Map, Material, Placement}
#import ludus::storage::{header, record_row}
";

/// Everything that a kernel reads besides the hierarchy and its triangles.
pub struct Packed<'a> {
    pub header: records::SceneHeader,
    /// The light tree's nodes, materials, maps, placements and lights.
    pub rows: Vec<[u32; 4]>,
    /// Vertex data, material slots and distributions.
    pub words: Vec<u32>,
    pub pools: TexelPools<'a>,
    /// A bit for each [`records::SurfaceKind`] in use.
    pub surface_kinds: u32,
    /// The module `ludus::tables`.
    pub loaders: String,
    /// Whether its kernels must run any definition, and not only the materials that it has now.
    pub is_general: bool,
    /// Users' own, each once, in an order that does not depend on their materials.
    pub bsdfs: Vec<&'a CustomBsdf>,
    scene: &'a RayScene,
    maps: Vec<records::Map>,
}

pub fn code_of(bsdf: &CustomBsdf) -> (&str, &[(String, u8)]) {
    (&bsdf.source, &bsdf.inputs)
}

pub fn rows_of(transform: Affine3A) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| Mat4::from(transform).row(row).to_array())
}

/// As `load_luminaire` in `luminaire.wgsl` reads them.
fn luminaire_words(it: &Luminaire) -> [[f32; 3]; 6] {
    let [tangent, bitangent, normal] = it.frame().to_cols_array_2d();
    [
        it.center().into(),
        tangent,
        bitangent,
        normal,
        [it.half_extent, it.radiance_scale, it.beam_width],
        [it.beam_steering, it.beam_spread, it.beam_twist],
    ]
}

impl<'a> Packed<'a> {
    pub fn new(scene: &'a RayScene) -> Self {
        let (header, rows, words, pools, maps) = Default::default();
        let loaders = TABLES_PREAMBLE.into();
        let surfaces = scene.scene.materials.values().map(|it| &it.surface);
        let mut bsdfs = Vec::from_iter(
            surfaces.filter_map(|it| if let Surface::Custom { bsdf, .. } = it { Some(&**bsdf) } else { None }),
        );
        bsdfs.sort_by_key(|it| code_of(it));
        bsdfs.dedup_by_key(|it| code_of(it));
        let is_general = scene.scene.materials.values().any(|it| it.origin.is_defined());
        let surface_kinds = if is_general { !(1 << SurfaceKind::Custom as u32) } else { 0 };
        let mut packed = Self { header, rows, words, pools, surface_kinds, loaders, is_general, bsdfs, scene, maps };
        let RayScene { scene, geometry, catalog, light_tree: tree, .. } = scene;
        let materials = scene.materials.values().zip(&catalog.pmf_over_area);
        let materials: Vec<_> = materials
            .map(|(material, &pmf_over_area)| records::Material { pmf_over_area, ..packed.material(material) })
            .collect();
        let placements = packed.placements();
        let sources = catalog.sources.iter().map(|source| (source, &NONE)).chain(tree.leaves.iter().zip(&tree.places));
        let lights = Vec::from_iter(sources.map(|(source, &place)| records::Light { place, ..packed.light(source) }));
        let sky = packed.sky();
        let maps = std::mem::take(&mut packed.maps);
        packed.header = records::SceneHeader {
            environment: scene.environment.radiance.into(),
            environment_pmf: catalog.environment_pmf,
            selection: catalog.selection.as_ref().map(|selection| packed.distribution(selection)).unwrap_or_default(),
            by_power: catalog.by_power.as_ref().map(|powers| packed.distribution(powers)).unwrap_or_default(),
            emitter_share: catalog.emitter_share,
            first_emitter: catalog.first_emitter as u32,
            ltc_table: packed.array(&ludus_math::ltc::TABLE),
            sheen_albedos: match scene.materials.values().any(|it| it.finish.is_some()) {
                true => packed.array(&ludus_trace::finish::SHEEN_ALBEDOS),
                false => NONE,
            },
            lost_shares: match scene.materials.values().any(Material::may_be_rough_solid) {
                true => packed.array(&ludus_trace::rough_solid::LOST_SHARES),
                false => NONE,
            },
            luminaires: packed.array(&Vec::from_iter(scene.luminaires.iter().map(luminaire_words))),
            luminaire_count: scene.luminaires.len() as u32,
            root: geometry.root,
            leaf_selection: tree.selection.as_ref().map(|shares| packed.distribution(shares)).unwrap_or_default(),
            tree_share: tree.share,
            light_root: tree.root,
            first_leaf: catalog.sources.len() as u32,
            distant_count: tree.distant_count,
            light_nodes: packed.append_rows(&tree.nodes),
            materials: packed.table(&materials, is_general.then(crate::materials::any_defined)),
            maps: packed.table(&maps, is_general.then(|| bytemuck::cast([1u32; size_of::<records::Map>() / 4]))),
            placements: packed.table(&placements, None),
            lights: packed.table(&lights, None),
            flattened_count: geometry.flattened_count as u32,
            placement_count: placements.len() as u32,
            ..sky
        };
        packed
    }

    /// Appends records and their loader, and returns their first row. The loader would serve a record like `later` too.
    fn table<R: Record>(&mut self, records: &[R], later: Option<R>) -> u32 {
        self.loaders += &later.map_or_else(|| loader(records), |later| loader(&[records, &[later]].concat()));
        self.append_rows(records)
    }

    fn append_rows<T: Pod>(&mut self, records: &[T]) -> u32 {
        let first = self.rows.len() as u32;
        self.rows.extend_from_slice(bytemuck::cast_slice(records));
        first
    }

    /// Appends values, and returns their first word, or [`NONE`] if there are none.
    pub fn array<T: Pod>(&mut self, values: &[T]) -> u32 {
        let first = self.words.len() as u32;
        self.words.extend_from_slice(bytemuck::cast_slice(values));
        if values.is_empty() { NONE } else { first }
    }

    pub fn distribution(&mut self, distribution: &Distribution) -> [u32; 3] {
        [self.array(&distribution.cumulative), self.array(&distribution.guide), distribution.guide_shift]
    }

    /// The index of a map's record, or [`NONE`].
    pub fn map(&mut self, map: Option<TextureMap>, channel: u8) -> u32 {
        map.map_or(NONE, |map| self.map_of(&self.scene.scene.textures[map.texture], &map, channel))
    }

    fn map_of(&mut self, texture: &'a Arc<Texture>, map: &TextureMap, channel: u8) -> u32 {
        let (format, first_texel) = self.pools.place(texture);
        let [u_axis, v_axis, origin] = map.image_from_uv.to_cols_array_2d();
        self.maps.push(records::Map {
            u_axis,
            v_axis,
            origin,
            size: texture.size(),
            wrap: map.wrap.map(|wrap| wrap as u32),
            first_texel,
            format,
            black: map.range[0].into(),
            nearest: (map.filter == TextureFilter::Nearest).into(),
            white: map.range[1].into(),
            channel: channel.into(),
            second_uvs: map.second_uvs.into(),
            padding: [0; _],
        });
        self.maps.len() as u32 - 1
    }

    /// A header that describes only the environment's map.
    fn sky(&mut self) -> records::SceneHeader {
        let RayScene { scene, catalog, .. } = self.scene;
        let Some((map, texels)) = scene.environment.map.as_ref().zip(catalog.texels.as_ref()) else {
            return records::SceneHeader::default();
        };
        let first_word = self.words.len();
        let columns: Vec<_> = texels.columns.iter().map(|row| self.distribution(row)).collect();
        records::SceneHeader {
            world_from_sky: rows_of(Affine3A::from_mat3(map.world_from_map)),
            sky_columns: columns[0],
            sky_row_words: ((self.words.len() - first_word) / columns.len()) as u32,
            sky_rows: self.distribution(&texels.rows),
            sky_map: self.map_of(&map.texture, &TextureMap::new(TextureId(0)), 0),
            is_equal_area: (map.layout == SphereMap::EqualArea).into(),
            ..Default::default()
        }
    }

    /// Where a mesh's indices and attributes begin.
    fn vertex_data(&mut self, model: &Model) -> [u32; 6] {
        let mesh = model.mesh.data();
        let mut firsts = [
            NONE,
            self.array(&mesh.normals),
            self.array(&mesh.uvs),
            self.array(&mesh.second_uvs),
            self.array(&mesh.colors),
            self.array(&mesh.tangents),
        ];
        if firsts != [NONE; 6] {
            firsts[0] = self.array(&mesh.triangles);
        }
        firsts
    }

    fn placements(&mut self) -> Vec<records::Placement> {
        let RayScene { scene, geometry, light_tree, .. } = self.scene;
        let slots = self.array(&geometry.slot_materials.iter().map(|material| material.0).collect::<Vec<_>>());
        let meshes: Vec<_> = scene.meshes.values().map(|model| self.vertex_data(model)).collect();
        let instances = scene.instances.rows().zip(&geometry.placements).zip(&light_tree.leaves_of_triangles);
        let records = instances.map(|((instance, placement), leaves)| {
            let [first_index, first_normal, first_uv, first_second_uv, first_color, first_tangent] =
                instance.as_ref().map_or([NONE; 6], |instance| meshes[instance.mesh.0 as usize]);
            records::Placement {
                world_from_object: rows_of(placement.world_from_object),
                object_from_world: rows_of(placement.object_from_world),
                first_index,
                first_normal,
                first_uv,
                first_second_uv,
                first_color,
                first_tangent,
                first_slot: slots.wrapping_add(placement.first_slot),
                root: placement.root,
                triangles: placement.triangles,
                mask: placement.mask.into(),
                first_light_leaf: self.array(leaves),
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
                        (record.position, record.range) = place(position.as_vec3(), range);
                        LightKind::Point
                    }
                    Emitter::Spot { position, range, direction, cos_inner, cos_outer, falloff } => {
                        (record.position, record.range) = place(position.as_vec3(), range);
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
