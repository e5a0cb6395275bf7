//! UDIM tiles: one image for each unit square of texture coordinates, stitched into one texture.

use crate::report::{PURPLE, Report};
use crate::{Import, Limits};
use glam::{UVec2, Vec2, Vec4};
use ludus_core::{Location, Result};
use ludus_math::color::srgb_from_linear;
use ludus_scene::{Scene, Texels, Texture, TextureId, TextureMap, TileGrid, Wrap};
use rayon::prelude::*;
use std::collections::HashSet;
use std::path::Path;

/// A tile blends with its neighbour over half a texel, so tiny tiles are enlarged until that does not show.
const LEAST_SIDE: u32 = 256;

pub struct Tile {
    /// Its column and row.
    pub place: [u32; 2],
    pub texture: Texture,
}

/// One texture with every tile at the size of the largest, and whether the limits forced a smaller size.
pub fn stitch(mut tiles: Vec<Tile>, packed_bytes: usize, limits: &Limits) -> Result<(Texture, bool)> {
    let grid = TileGrid::new(tiles.iter().map(|tile| tile.place));
    if tiles.len() == 1 {
        return Ok((tiles.remove(0).texture.with_tiles(Some(grid)), false));
    }
    let largest = tiles.iter().fold(UVec2::ONE, |size, tile| size.max(tile.texture.size().into()));
    let all_are = |test: fn(&Texels) -> bool| tiles.iter().all(|tile| test(tile.texture.texels()));
    let is_srgb = all_are(|it| matches!(it, Texels::Srgb8(_)));
    let is_float = !is_srgb && !all_are(|it| matches!(it, Texels::Linear8(_)));
    let check = |side: UVec2| {
        let size = side.as_u64vec2() * grid.counts().as_u64vec2();
        limits.check_image(size.into(), if is_float { 16 } else { 4 }, packed_bytes)
    };
    let mut side = largest.map(|it| it * LEAST_SIDE.div_ceil(it).next_power_of_two());
    while let Err(error) = check(side) {
        if side == UVec2::ONE {
            return Err(error);
        }
        side = (side / 2).max(if side.cmpgt(largest).any() { largest } else { UVec2::ONE });
    }
    // An importer tells masks, heights and normals apart by their colours, which purple would upset.
    let missing = if is_srgb || is_float { PURPLE } else { glam::Vec3::splat(0.5) }.extend(1.0);
    let sheet = Sheet { tiles: &tiles, grid: &grid, side, missing };
    let bytes = |value: Vec4| (value * 255.0).round().to_array().map(|it| it as u8);
    let texels = if is_float {
        Texels::Float(sheet.texels(Into::into, |it| if let Texels::Float(own) = it { own } else { &[] }))
    } else {
        let encoded =
            |value: Vec4| if is_srgb { value.truncate().map(srgb_from_linear).extend(value.w) } else { value };
        let texels = sheet.texels(|value| bytes(encoded(value)), |it| it.bytes().as_chunks().0);
        if is_srgb { Texels::Srgb8(texels) } else { Texels::Linear8(texels) }
    };
    let size = side * grid.counts();
    Ok((Texture::new(size.x, size.y, texels)?.with_tiles(Some(grid)), side.cmplt(largest).any()))
}

struct Sheet<'a> {
    tiles: &'a [Tile],
    grid: &'a TileGrid,
    /// The size of each tile in it.
    side: UVec2,
    /// The colour of a tile that is not there.
    missing: Vec4,
}

impl Sheet<'_> {
    /// `stored` gives a tile's texels if they have the sheet's type already.
    fn texels<T: Copy + Send + Sync>(&self, encode: impl Fn(Vec4) -> T + Sync, stored: fn(&Texels) -> &[T]) -> Vec<T> {
        let ([width, height], counts) = (self.side.to_array().map(|it| it as usize), self.grid.counts());
        let mut cells = vec![None; counts.element_product() as usize];
        for tile in self.tiles {
            let cell = self.grid.cell_of(tile.place);
            cells[(cell.y * counts.x + cell.x) as usize] = Some(&tile.texture);
        }
        let [columns, rows] = counts.to_array().map(|it| it as usize);
        let mut texels = vec![encode(self.missing); width * height * cells.len()];
        let map = TextureMap { wrap: [Wrap::Clamp; 2], ..TextureMap::new(TextureId(0)) };
        texels.par_chunks_mut(width).enumerate().for_each(|(number, run)| {
            let (column, row, y) = (number % columns, number / columns / height, number / columns % height);
            let Some(texture) = cells[row * columns + column] else { return };
            match stored(texture.texels()).get(y * width..(y + 1) * width) {
                Some(own) if texture.size() == self.side.to_array() => run.copy_from_slice(own),
                _ => run.iter_mut().enumerate().for_each(|(x, texel)| {
                    *texel = encode(map.sample(texture, (Vec2::new(x as f32, y as f32) + 0.5) / self.side.as_vec2()));
                }),
            }
        });
        // A missing tile takes its neighbours' edges, so that its colour does not blend into them.
        let (across, down) = (width * columns, height * rows);
        let is_missing = |x: usize, y: usize| cells[y / height * columns + x / width].is_none();
        let mut spread = |[x, y]: [usize; 2], [next_x, next_y]: [usize; 2]| {
            let (own, next) = (y * across + x, next_y * across + next_x);
            match (is_missing(x, y), is_missing(next_x, next_y)) {
                (true, false) => texels[own] = texels[next],
                (false, true) => texels[next] = texels[own],
                _ => {}
            }
        };
        (1..columns).for_each(|it| (0..down).for_each(|y| spread([it * width - 1, y], [it * width, y])));
        (1..rows).for_each(|it| (0..across).for_each(|x| spread([x, it * height - 1], [x, it * height])));
        texels
    }
}

/// Adds a loss for each material that has a triangle in a tile that is missing.
pub(crate) fn with_missing_reported(mut import: Import, file: &Path) -> Import {
    let mut report = Report::default();
    report_missing(&import.scene, &mut report, &Location::file(file));
    import.notes.extend(report.notes);
    import
}

fn report_missing(scene: &Scene, report: &mut Report, place: &Location) {
    if scene.textures.values().all(|texture| texture.tiles().is_none()) {
        return;
    }
    let mut seen = HashSet::new();
    for instance in scene.instances.values() {
        let materials = Vec::from_iter(scene.materials_of(instance));
        if !seen.insert((instance.mesh, materials.clone())) {
            continue;
        }
        let tiled_maps = |&id| {
            let maps = scene.with_parts(id).flat_map(|part| scene.materials[part].maps());
            Vec::from_iter(maps.filter_map(|map| Some((map, scene.textures[map.texture].tiles()?))))
        };
        let (mesh, mut maps) = (scene.mesh_of(instance), Vec::from_iter(materials.iter().map(tiled_maps)));
        for (corners, primitive) in mesh.data().triangles.iter().zip(0..) {
            let lacks_tile = |(map, grid): &(TextureMap, &TileGrid)| {
                let uvs = mesh.data().uv_set(map.second_uvs);
                let centre = || corners.iter().map(|&corner| uvs[corner as usize]).sum::<Vec2>() / 3.0;
                !uvs.is_empty() && !grid.covers(map.image_from_uv.transform_point2(centre()))
            };
            let slot = mesh.slot(primitive) as usize;
            if maps[slot].iter().any(lacks_tile) {
                let name = &scene.materials[materials[slot]].name;
                report.loss(place, format!("a texture of \"{name}\" lacks a UDIM tile that its mesh uses"));
                maps[slot].clear();
            }
        }
    }
}
