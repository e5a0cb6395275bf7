//! PLY meshes, in text or either byte order.

mod bulk;
mod elements;
mod header;
mod layout;
mod values;

use crate::formats::mesh_repair::{finish_mesh, no_usable_face, repair_mesh, report_flaws};
use crate::formats::polygon::{as_triangles, triangulate};
use crate::images::Encoding;
use crate::report::{PURPLE, Report};
use crate::source::Folder;
use crate::source::text::{Lines, shown, text_bytes};
use crate::{Import, Preferences};
use elements::Elements;
use glam::{DAffine3, DVec3, Vec3, Vec4};
use header::{Format, Header};
use ludus_core::{Location, Result};
use ludus_scene::geometry::map_coordinates::{local_origin, local_origin_in_scene, used_positions};
use ludus_scene::{Flaws, Instance, Material, MeshData, Paint, SceneBuilder, Surface, TextureMap};
use std::collections::BTreeSet;
use std::path::Path;
use values::{Binary, Text};

pub struct Ply {
    /// It has passed [`MeshData::check`]. Its texture coordinates are the file's, whose second points up the image.
    pub mesh: MeshData,
    /// The faces that have four corners, in order.
    pub quads: Vec<Quad>,
    /// A scene with room for fewer triangles than this would have refused the file.
    pub room_needed: u64,
}

/// A face that became two triangles.
pub struct Quad {
    /// The first of them. The second follows it.
    pub triangle: u32,
    /// Vertices of the mesh, in the file's order around the face.
    pub corners: [u32; 4],
}

/// The mesh alone, for a scene of another format. A mesh for which the scene has no room is refused, but it is the
/// caller that draws its triangles from the budget.
pub fn read(folder: Folder, path: &Path, bytes: &[u8], report: &mut Report) -> Result<Ply> {
    let bytes = text_bytes(bytes);
    let header = header::read(path, &bytes)?;
    let elements = read_elements(folder, path, &header, report)?;
    let used = || used_positions(&elements.wide_positions, elements.corners.iter().copied());
    let local_origin = if elements.is_single { DVec3::ZERO } else { local_origin_in_scene(used()) };
    let room_needed = elements.triangle_count.max(header.count(b"face"));
    let (mesh, quads) = build(Elements { face_textures: Vec::new(), ..elements }, local_origin, path, report)?;
    Ok(Ply { mesh: MeshData { local_origin, ..mesh }, quads, room_needed })
}

/// One matte object: in its textures or its colours, or else grey.
pub fn import(folder: Folder, path: &Path, bytes: &[u8]) -> Result<Import> {
    let (mut scene, mut report, place) = (SceneBuilder::default(), Report::default(), Location::file(path));
    let bytes = text_bytes(bytes);
    let header = header::read(path, &bytes)?;
    let elements = read_elements(folder, path, &header, &mut report)?;
    folder.draw_triangles(elements.triangle_count)?;
    let used = || used_positions(&elements.wide_positions, elements.corners.iter().copied());
    let origin = if elements.is_single { DVec3::ZERO } else { local_origin(used()) };
    let has_faces = elements.triangle_count > 0;
    let (mut mesh, _) = build(elements, origin, path, &mut report)?;
    if mesh.triangles.is_empty() && has_faces {
        return Err(no_usable_face());
    } else if mesh.triangles.is_empty() {
        report.loss(&place, "the mesh has no faces, and points are not rendered");
    }
    mesh.uvs.iter_mut().for_each(|uv| uv.y = 1.0 - uv.y);
    let plain = Paint::from(Vec3::splat(if mesh.colors.is_empty() { 0.5 } else { 1.0 }));
    let (textures, mut materials, mut is_textured) =
        (assign_slots(&mut mesh, &header.textures), Vec::new(), Vec::new());
    for (slot, name) in textures.iter().enumerate() {
        let reflectance = match name.map(|name| texture_name(name, path)) {
            None => plain,
            Some(name) if mesh.uvs.is_empty() => {
                let name = shown(&name);
                report.loss(&place, format!("the texture \"{name}\" is dropped: the mesh has no texture coordinates"));
                plain
            }
            Some(name) => match folder.lenient().read_texture(name, Encoding::Srgb) {
                Ok(texture) => {
                    let id = scene.add_texture(texture.into());
                    TextureMap::new(id).fitted(&scene.textures[id]).into()
                }
                Err(error) => {
                    report.broken(&place, &error);
                    PURPLE.into()
                }
            },
        };
        is_textured.push(reflectance != plain);
        let name = if slot == 0 { "default".into() } else { format!("slot {slot}") };
        materials.push(scene.add_material(Material { name, ..Surface::Diffuse { reflectance }.into() })?);
    }
    drop_colors_under_textures(&mut mesh, &is_textured);
    let mesh = scene.add_named_mesh("mesh", finish_mesh(mesh, &mut report, &place)?, materials)?;
    scene.add_instance(Instance { name: "mesh".into(), ..Instance::new(mesh, DAffine3::from_translation(origin)) })?;
    Ok(Import { scene: scene.build(), preferences: Preferences::default(), notes: report.notes })
}

/// In MeshLab's comment, `<this>` stands for the mesh's own name.
fn texture_name(name: &[u8], mesh_file: &Path) -> Vec<u8> {
    let stem = mesh_file.file_stem().unwrap_or_default().as_encoded_bytes();
    name.strip_prefix(b"<this>").map_or_else(|| name.into(), |rest| [stem, rest].concat())
}

/// Turns each triangle's texture number into a material slot. Returns the texture of each slot.
fn assign_slots<'a>(mesh: &mut MeshData, textures: &[&'a [u8]]) -> Vec<Option<&'a [u8]>> {
    let known = |number: u32| number.min(textures.len() as u32);
    let mut numbers = BTreeSet::new();
    numbers.extend(mesh.slots.iter().map(|&number| known(number)));
    let numbers = if numbers.is_empty() { vec![0] } else { Vec::from_iter(numbers) };
    mesh.slots.iter_mut().for_each(|slot| *slot = numbers.partition_point(|&it| it < known(*slot)) as u32);
    if numbers.len() == 1 {
        mesh.slots = Vec::new();
    }
    numbers.iter().map(|&number| textures.get(number as usize).copied()).collect()
}

/// A scan holds its colour twice, in its vertices and in its texture, and the two must not multiply.
fn drop_colors_under_textures(mesh: &mut MeshData, is_textured: &[bool]) {
    if !is_textured.contains(&false) {
        mesh.colors = Vec::new();
    } else if is_textured.contains(&true) && !mesh.colors.is_empty() {
        mesh.unshare_vertices();
        let triangles = mesh.colors.chunks_mut(3).zip(&mesh.slots);
        triangles.filter(|(_, slot)| is_textured[**slot as usize]).for_each(|(colors, _)| colors.fill(Vec4::ONE));
    }
}

fn read_elements(folder: Folder, path: &Path, header: &Header, report: &mut Report) -> Result<Elements> {
    let place = Location::file(path);
    folder.check_room_for_triangles(header.count(b"face")).map_err(|error| error.at(place.clone()))?;
    for (name, message) in [
        ("edge", "the mesh has edges, and lines are not rendered"),
        ("material", "the mesh's list of materials is not read"),
        ("multi_texture_face", "the mesh's list of textured faces is not read"),
    ] {
        report.add(&place, message.into(), true, header.count(name.as_bytes()).min(1));
    }
    match header.format {
        Format::Text => read_text(folder, path, header, report),
        Format::Binary { is_big_endian } => {
            Elements::read(folder, path, header, &mut Binary { rest: header.body.rest, is_big_endian })
        }
    }
}

/// Reads a record from each line. If that fails, any layout will do that has just as many numbers as the header says.
fn read_text(folder: Folder, path: &Path, header: &Header, report: &mut Report) -> Result<Elements> {
    let attempt = |is_by_line| {
        let mut text = Text::new(Lines::clone(&header.body), is_by_line);
        let elements = Elements::read(folder, path, header, &mut text)?;
        Ok((elements, text.first_unread_line(), text))
    };
    let is_exact = |(_, unread, text): &(_, Option<u32>, Text)| unread.or(text.first_long_line).is_none();
    let outcome: Result<_> = attempt(true).or_else(|error| attempt(false).ok().filter(is_exact).ok_or(error));
    let (elements, unread, text) = outcome?;
    let at = |line| Location::new(path.display(), line, None);
    if unread.is_some() {
        report.loss(&at(unread), "the file has more lines than its header counts, and they are not read");
    }
    if text.first_long_line.is_some() {
        report.note(&at(text.first_long_line), "a line has more numbers than the header names, and they are not read");
    }
    text.numbers.note().into_iter().for_each(|message| report.note(&at(None), message));
    Ok(elements)
}

/// Cuts the faces into triangles. The mesh's slots are the faces' texture numbers.
fn build(elements: Elements, origin: DVec3, path: &Path, report: &mut Report) -> Result<(MeshData, Vec<Quad>)> {
    let Elements {
        mut positions, normals, uvs, colors, sizes, corners, corner_uvs, face_colors, face_textures, ..
    } = elements;
    positions.extend(elements.wide_positions.into_iter().map(|position| (position - origin).as_vec3()));
    let (mut mesh, place) = (MeshData { positions, normals, uvs, colors, ..MeshData::default() }, Location::file(path));
    let is_unshared = !(corner_uvs.is_empty() && face_colors.is_empty());
    if matches!(sizes[..], [(3, _)]) && !is_unshared && face_textures.is_empty() {
        mesh.triangles = as_triangles(corners);
        return repair_mesh(&mut mesh, report, &place).map(|()| (mesh, Vec::new()));
    }
    mesh.triangles.reserve(elements.triangle_count as usize);
    let (mut quads, mut flaws, mut points) = (Vec::new(), Flaws::default(), Vec::new());
    let (mut uvs, mut colors, mut end) = (Vec::new(), Vec::new(), 0);
    for (face, size) in sizes.into_iter().flat_map(|(size, count)| std::iter::repeat_n(size, count)).enumerate() {
        let start = end;
        end += size as usize;
        let (own, first) = (&corners[start..end], mesh.triangles.len() as u32);
        if size < 3 {
            report.note(&place, "a face of fewer than 3 corners is skipped");
            continue;
        } else if !flaws.admit(own.iter().map(|&index| mesh.positions.get(index as usize).map(|it| it.is_finite()))) {
            continue;
        }
        points.clear();
        points.extend(own.iter().map(|&index| mesh.positions[index as usize]));
        let mut around = [0; 4];
        let remark = triangulate(&points, |places| {
            if size == 4 {
                for (place, unshared) in places.into_iter().zip(3 * mesh.triangles.len() as u32..) {
                    around[place] = if is_unshared { unshared } else { own[place] };
                }
            }
            mesh.triangles.push(places.map(|place| own[place]));
            if !corner_uvs.is_empty() {
                uvs.extend(places.map(|place| corner_uvs.get(start + place).copied().unwrap_or_default()));
            }
            if !face_colors.is_empty() {
                colors.extend([face_colors.get(face).copied().unwrap_or(Vec4::ONE); 3]);
            }
            if !face_textures.is_empty() {
                mesh.slots.push(face_textures.get(face).copied().unwrap_or(0));
            }
        });
        remark.into_iter().for_each(|it| report.note(&place, it));
        if size == 4 && mesh.triangles.len() as u32 == first + 2 {
            quads.push(Quad { triangle: first, corners: around });
        }
    }
    report_flaws(&flaws, report, &place);
    if is_unshared {
        repair_mesh(&mut mesh, report, &place)?;
        mesh.unshare_vertices();
        if !corner_uvs.is_empty() {
            mesh.uvs = uvs;
        }
        if mesh.colors.is_empty() {
            mesh.colors = colors;
        }
    }
    repair_mesh(&mut mesh, report, &place)?;
    Ok((mesh, quads))
}
