//! Flattens a scene into the rows and words that shaders read, on a GPU and on the CPU.

mod albedo_tables;
pub mod camera;
pub mod features;
mod materials;
mod program;
mod roles;
mod vertices;

use crate::bvh::geometry::Geometry;
use crate::lights::catalog::{Catalog, Source};
use crate::lights::light_tree::LightTree;
use bytemuck::{Pod, cast_slice};
use glam::{Affine3A, Mat4, UVec3, Vec3, Vec4};
use ludus_core::Result;
use ludus_math::distribution::Distribution;
use ludus_math::sphere_map::SphereMap;
use ludus_scene::{
    BsdfTwin, ConeFalloff, CustomBsdf, Emitter, Luminaire, Material, Scene, Surface, Texels, Texture, TextureFilter,
    TextureId, TextureMap, Wrap,
};
use ludus_shading::{self as records, Bindings, Features, Host, NONE, Stored};
use roles::Roles;
use std::collections::HashMap;
use std::sync::Arc;

/// Everything that a shader reads besides the BVH and its triangles.
#[derive(Clone, Debug, Default)]
pub struct Packed {
    pub header: records::SceneHeader,
    /// The materials' parts, the light tree's nodes, and the tables of materials, maps, placements and lights.
    pub rows: Vec<[u32; 4]>,
    /// By the name of a type of record: each of its words, if that has one value in all records of the type.
    pub shared_words: HashMap<&'static str, Vec<Option<u32>>>,
    /// Vertex data, material slots and distributions.
    pub words: Vec<u32>,
    /// Each texture, listed once. A GPU's pool of bytes and its pool of floats hold them in this order.
    pub textures: Vec<Arc<Texture>>,
    /// The features that the scene needs with the default estimator.
    pub features: Features,
    /// Whether any material comes from a definition.
    pub has_definitions: bool,
    /// The BSDFs that users wrote, each listed once, in an order that does not depend on their materials.
    pub bsdfs: Vec<Arc<CustomBsdf>>,
    twins: Vec<Option<BsdfTwin>>,
}

struct Packer<'a> {
    packed: Packed,
    scene: &'a Scene,
    roles: Roles<'a>,
    maps: Vec<records::Map>,
    /// For each texture so far: its number, and its first texel in its pool.
    placed: HashMap<*const Texture, [u32; 2]>,
    /// The texels in each pool so far.
    pool_sizes: [u32; 2],
}

fn code_of(bsdf: &CustomBsdf) -> (&str, &[(String, u8)]) {
    (&bsdf.source, &bsdf.inputs)
}

pub fn rows_of(transform: Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| Mat4::from(transform).row(row))
}

/// A luminaire's words, in the order in which `load_luminaire` in `luminaire.wgsl` reads them.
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

impl Packed {
    pub fn new(scene: &Scene, geometry: &Geometry, catalog: &Catalog, tree: &LightTree) -> Result<Self> {
        let surfaces = scene.materials.values().map(|it| &it.surface);
        let mut bsdfs = Vec::from_iter(
            surfaces.filter_map(|it| if let Surface::Custom { bsdf, .. } = it { Some(bsdf.clone()) } else { None }),
        );
        bsdfs.sort_by(|a, b| (code_of(a), a.twin.is_none()).cmp(&(code_of(b), b.twin.is_none())));
        bsdfs.dedup_by(|a, b| code_of(a) == code_of(b));
        let (twins, has_definitions) =
            (bsdfs.iter().map(|it| it.twin).collect(), scene.materials.values().any(|it| it.origin.is_defined()));
        let (maps, placed, pool_sizes) = Default::default();
        let (words, meshes) = vertices::pack(scene);
        let packed = Self { words, has_definitions, bsdfs, twins, ..Self::default() };
        let mut packer = Packer { packed, scene, roles: Roles::new(scene)?, maps, placed, pool_sizes };
        let materials = scene.materials.values().zip(&catalog.pmf_over_area);
        let materials = Vec::from_iter(materials.map(|(it, &pmf_over_area)| packer.material(it, pmf_over_area)));
        let placements = packer.placements(geometry, tree, &meshes);
        let whole = (0..).zip(&catalog.sources).map(|(index, source)| (source, NONE, index));
        let leaves =
            tree.leaves.iter().zip(&tree.places).zip(&tree.sources).map(|((it, &place), &index)| (it, place, index));
        let lights = Vec::from_iter(whole.chain(leaves).map(|(it, place, source)| records::Light {
            place,
            branch: tree.branch_of(place),
            source,
            ..packer.light(it)
        }));
        let sky = packer.sky(catalog);
        let Packer { mut packed, maps, .. } = packer;
        let sources = (0..).zip(&lights[..catalog.sources.len()]);
        let suns: Vec<u32> = sources.filter(|(_, light)| light.spread > 0.0).map(|(index, _)| index).collect();
        packed.header = records::SceneHeader {
            environment: scene.environment.radiance,
            environment_pmf: catalog.environment_pmf,
            selection: catalog.selection.as_ref().map(|selection| packed.distribution(selection)).unwrap_or_default(),
            by_power: catalog.by_power.as_ref().map(|powers| packed.distribution(powers)).unwrap_or_default(),
            emitter_share: catalog.emitter_share,
            first_emitter: catalog.first_emitter as u32,
            ltc_table: packed.array(&ludus_math::ltc::TABLE),
            sheen_albedos: match scene.materials.values().any(|it| it.principled.is_some()) {
                true => packed.array(&albedo_tables::SHEEN_ALBEDOS),
                false => NONE,
            },
            lost_shares: match scene.materials.values().any(Material::may_be_rough_solid) {
                true => packed.array(&albedo_tables::LOST_SHARES),
                false => NONE,
            },
            luminaires: packed.array(&Vec::from_iter(scene.luminaires.iter().map(luminaire_words))),
            luminaire_count: scene.luminaires.len() as u32,
            root: geometry.root,
            leaf_selection: tree.selection.as_ref().map(|shares| packed.distribution(shares)).unwrap_or_default(),
            tree_share: tree.share,
            tree_intensity: tree.intensity as f32,
            light_root: tree.root,
            first_leaf: catalog.sources.len() as u32,
            distant_count: tree.distant_count,
            light_nodes: packed.append_rows(&tree.nodes),
            materials: packed.append_records(&materials),
            maps: packed.append_records(&maps),
            placements: packed.append_records(&placements),
            lights: packed.append_records(&lights),
            flattened_count: geometry.flattened_count as u32,
            placement_count: placements.len() as u32,
            first_sun: packed.array(&suns),
            sun_count: suns.len() as u32,
            ..sky
        };
        // Padding, because the CPU loads whole rows, and is slow where a row runs past the end of the array.
        packed.array(&[0u32; 8]);
        packed.features = features::of_scene(scene, geometry, catalog, tree, &packed);
        Ok(packed)
    }

    /// The materials' headers.
    pub fn materials(&self) -> &[records::Material] {
        cast_slice(&self.rows[self.header.materials as usize..self.header.maps as usize])
    }

    /// The record of one of the catalog's sources.
    pub(crate) fn source(&self, index: usize) -> records::Light {
        let rows = size_of::<records::Light>() / size_of::<[u32; 4]>();
        bytemuck::pod_read_unaligned(cast_slice(&self.rows[self.header.lights as usize + index * rows..][..rows]))
    }

    #[inline]
    pub(crate) fn bindings<'a>(&'a self, geometry: &'a Geometry) -> Bindings<'a> {
        Bindings {
            host: Host { textures: &self.textures, bsdfs: &self.twins, ..Host::default() },
            header: &self.header,
            triangle_rows: cast_slice(&geometry.quads),
            record_rows: self.rows.as_flattened(),
            words: &self.words,
            light_node_rows: self.rows.as_flattened(),
            ..Bindings::new(&self.features)
        }
    }

    /// Returns the first row. The last is filled up with zeros.
    fn append_rows<T: Pod>(&mut self, values: &[T]) -> u32 {
        let (first, words) = (self.rows.len(), cast_slice::<T, u32>(values));
        self.rows.resize(first + words.len().div_ceil(4), [0; 4]);
        self.rows[first..].as_flattened_mut()[..words.len()].copy_from_slice(words);
        first as u32
    }

    /// The same, and it notes the words in which the records differ.
    fn append_records<T: Stored>(&mut self, records: &[T]) -> u32 {
        let words_of = |record| cast_slice::<T, u32>(std::slice::from_ref(record));
        if let Some(first) = records.first() {
            let shared =
                self.shared_words.entry(T::NAME).or_insert_with(|| words_of(first).iter().copied().map(Some).collect());
            for record in records {
                shared
                    .iter_mut()
                    .zip(words_of(record))
                    .for_each(|(shared, word)| *shared = shared.filter(|it| it == word));
            }
        }
        self.append_rows(records)
    }

    /// Appends values, and returns the index of their first word, or [`NONE`] if there are none.
    pub fn array<T: Pod>(&mut self, values: &[T]) -> u32 {
        let first = self.words.len() as u32;
        self.words.extend_from_slice(bytemuck::cast_slice(values));
        if values.is_empty() { NONE } else { first }
    }

    fn distribution(&mut self, distribution: &Distribution) -> UVec3 {
        UVec3::new(self.array(&distribution.cumulative), self.array(&distribution.guide), distribution.guide_shift)
    }
}

impl Packer<'_> {
    /// The index of a map's record, or [`NONE`].
    fn map(&mut self, map: Option<TextureMap>, channel: u8) -> u32 {
        map.map_or(NONE, |map| self.map_of(&self.scene.textures[map.texture], &map, channel))
    }

    fn map_of(&mut self, texture: &Arc<Texture>, map: &TextureMap, channel: u8) -> u32 {
        let format = match texture.texels() {
            Texels::Srgb8(_) => records::TEXELS_SRGB,
            Texels::Linear8(_) => records::TEXELS_LINEAR,
            Texels::Float(_) => records::TEXELS_FLOAT,
        };
        let [number, first_texel] = *self.placed.entry(Arc::as_ptr(texture)).or_insert_with(|| {
            let (pool_size, [width, height]) =
                (&mut self.pool_sizes[usize::from(format == records::TEXELS_FLOAT)], texture.size());
            self.packed.textures.push(texture.clone());
            // Wrapping does no harm, because a GPU refuses any pool that is large enough to overflow.
            let first = std::mem::replace(pool_size, pool_size.wrapping_add(width * height));
            [self.packed.textures.len() as u32 - 1, first]
        });
        let [u_axis, v_axis, origin] = map.image_from_uv.to_cols_array_2d().map(glam::Vec2::from);
        self.maps.push(records::Map {
            u_axis,
            v_axis,
            origin,
            size: texture.size().into(),
            wrap: map.wrap.map(|wrap| wrap as u32).into(),
            first_texel,
            format,
            black: map.range[0],
            nearest: (map.filter == TextureFilter::Nearest).into(),
            white: map.range[1],
            channel: channel.into(),
            second_uvs: map.second_uvs.into(),
            texture: number,
            ..Default::default()
        });
        self.maps.len() as u32 - 1
    }

    /// A header that describes only the environment's map.
    fn sky(&mut self, catalog: &Catalog) -> records::SceneHeader {
        let scene = self.scene;
        let Some((map, texels)) = scene.environment.map.as_ref().zip(catalog.texels.as_ref()) else {
            return records::SceneHeader::default();
        };
        let first_word = self.packed.words.len();
        let columns: Vec<_> = texels.columns.iter().map(|row| self.packed.distribution(row)).collect();
        records::SceneHeader {
            world_from_sky: rows_of(Affine3A::from_mat3(map.world_from_map)),
            sky_columns: columns[0],
            sky_row_words: ((self.packed.words.len() - first_word) / columns.len()) as u32,
            sky_rows: self.packed.distribution(&texels.rows),
            sky_map: self.map_of(&map.texture, &TextureMap::new(TextureId(0)), 0),
            is_equal_area: (map.layout == SphereMap::EqualArea).into(),
            ..Default::default()
        }
    }

    /// `meshes` says where each mesh's indices and attributes begin.
    fn placements(
        &mut self,
        geometry: &Geometry,
        light_tree: &LightTree,
        meshes: &[[u32; 6]],
    ) -> Vec<records::Placement> {
        let scene = self.scene;
        let slots = self.packed.array(&geometry.slot_materials.iter().map(|material| material.0).collect::<Vec<_>>());
        let instances = scene.instances.rows().zip(&geometry.placements).zip(&light_tree.leaves_of_triangles);
        let records = (0..).zip(instances).map(|(id, ((instance, placement), leaves))| {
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
                triangles: placement.triangles.into(),
                mask: placement.mask.into(),
                first_light_leaf: self.packed.array(leaves),
                has_long_indices: instance
                    .as_ref()
                    .is_some_and(|it| vertices::has_long_indices(scene.mesh_of(it).data()))
                    .into(),
                role: instance.as_ref().map_or(0, |it| self.roles.of_instance(it)),
                group: instance.as_ref().map_or(0, |it| self.roles.group_named(it.light_group())),
                unlit_by: self.roles.unlit_by(ludus_scene::InstanceId(id)),
            }
        });
        records.collect()
    }

    fn light(&mut self, source: &Source) -> records::Light {
        let mut record = records::Light { profile_map: NONE, ..Default::default() };
        let place = |position: Vec3, range: Option<f32>| (position, range.unwrap_or(0.0));
        let kind = match source {
            Source::Environment => records::LIGHT_ENVIRONMENT,
            Source::Mesh(light) => {
                (record.by_area, record.area) = (self.packed.distribution(&light.by_area), light.area);
                record.first_triangle = self.packed.array(&light.triangles);
                record.luminance = light.luminance as f32;
                record.role = self.roles.of_instance(&self.scene.instances[light.instance]);
                record.group = self.roles.group_named(self.scene.instances[light.instance].light_group());
                records::LIGHT_MESH
            }
            Source::Analytic(id) => {
                let light = &self.scene.lights[*id];
                (record.strength, record.role) = (light.strength, self.roles.of_light(light));
                record.group = self.roles.group_named(light.light_group());
                if let Some(profile) = &light.profile {
                    let map = TextureMap { wrap: [Wrap::Repeat, Wrap::Clamp], ..TextureMap::new(TextureId(0)) };
                    record.profile_map = self.map_of(&profile.intensities, &map, 0);
                    (record.direction, record.across) = (profile.nadir, profile.across);
                }
                match light.emitter {
                    Emitter::Point { position, range } => {
                        (record.position, record.range) = place(position.as_vec3(), range);
                        records::LIGHT_POINT
                    }
                    Emitter::Spot { position, range, direction, cos_inner, cos_outer, falloff } => {
                        (record.position, record.range) = place(position.as_vec3(), range);
                        (record.direction, record.cos_inner, record.cos_outer) = (direction, cos_inner, cos_outer);
                        record.is_smoothstep = (falloff == ConeFalloff::Smoothstep).into();
                        records::LIGHT_SPOT
                    }
                    Emitter::Directional { direction, angle_radians } => {
                        // A smaller disk would be lost in the rounding of a ray's direction.
                        let spread = 2.0 * (0.25 * angle_radians).sin().powi(2);
                        (record.direction, record.spread) = (direction, if spread < 1e-10 { 0.0 } else { spread });
                        records::LIGHT_DIRECTIONAL
                    }
                }
            }
        };
        records::Light { kind, ..record }
    }
}
