//! PLY meshes, in text or either byte order.

use crate::images::Encoding as ImageEncoding;
use crate::import::finish_mesh;
use crate::polygon::triangulate;
use crate::report::{PURPLE, Report};
use crate::source::Folder;
use crate::{Import, Preferences};
use glam::{DAffine3, Vec2, Vec3};
use ludus_math::color::linear_from_srgb;
use ludus_scene::{Error, Instance, Location, Material, MeshData, Paint, Result, SceneBuilder, Surface, TextureMap};
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Encoding, Property, PropertyAccess, PropertyAccessResult};
use std::ops::Range;
use std::path::Path;

/// The names of the vertex properties that we read, in the order of [`Vertex`].
const PROPERTIES: [&[&str]; 11] = [
    &["x"],
    &["y"],
    &["z"],
    &["nx"],
    &["ny"],
    &["nz"],
    &["u", "s", "texture_u", "texture_s"],
    &["v", "t", "texture_v", "texture_t"],
    &["red", "r", "diffuse_red"],
    &["green", "g", "diffuse_green"],
    &["blue", "b", "diffuse_blue"],
];

const FIRST_COLOR: usize = 8;

struct Vertex([f32; PROPERTIES.len()]);

impl PropertyAccess for Vertex {
    fn new() -> Self {
        Self([0.0; _])
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let white = match property {
            Property::Float(_) | Property::Double(_) => 1.0,
            Property::UShort(_) => 65535.0,
            _ => 255.0,
        };
        match (PROPERTIES.iter().position(|names| names.contains(&name)), property.to_f32_lossy()) {
            (Some(place), Some(value)) => {
                self.0[place] = if place < FIRST_COLOR { value } else { linear_from_srgb(value / white) };
                PropertyAccessResult::Set
            }
            (Some(_), None) => PropertyAccessResult::UnsupportedType,
            (None, _) => PropertyAccessResult::Ignored,
        }
    }
}

/// A face may give each corner texture coordinates, and may have a colour, which is read as a vertex's is.
struct Face {
    corners: Vec<u32>,
    uvs: Vec<f32>,
    color: Vertex,
}

impl PropertyAccess for Face {
    fn new() -> Self {
        Self { corners: Vec::new(), uvs: Vec::new(), color: Vertex::new() }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match (name, property) {
            ("vertex_indices" | "vertex_index", list) => match list.to_u32_list() {
                Some(corners) => self.corners = corners,
                None => return PropertyAccessResult::UnsupportedType,
            },
            ("texcoord", Property::ListFloat(uvs)) => self.uvs = uvs,
            (_, other) => return self.color.set_property(name, other),
        }
        PropertyAccessResult::Set
    }
}

pub struct Ply {
    pub mesh: MeshData,
    /// From a `TextureFile` comment, as MeshLab writes it.
    texture_file: Option<String>,
}

/// One matte object: in its vertex colours or its texture, or else grey.
pub fn import(folder: Folder, path: &Path, bytes: &[u8]) -> Result<Import> {
    let (Ply { mut mesh, texture_file }, place) = (read(path, bytes)?, Location::file(path));
    let (mut scene, mut report) = (SceneBuilder::default(), Report::default());
    let mut reflectance = Paint::from(Vec3::splat(if mesh.colors.is_empty() { 0.5 } else { 1.0 }));
    match texture_file.map(|name| (folder.read_texture(&name, ImageEncoding::Srgb), name)) {
        Some((_, name)) if mesh.uvs.is_empty() => {
            report.loss(&place, format!("the texture \"{name}\" is dropped: the mesh has no texture coordinates"));
        }
        Some((Ok(texture), _)) => reflectance = TextureMap::new(scene.add_texture(texture.into())).into(),
        Some((Err(error), _)) => {
            report.broken(&place, &error);
            (reflectance, mesh.colors) = (PURPLE.into(), Vec::new());
        }
        None => {}
    }
    if mesh.triangles.is_empty() {
        report.loss(&place, "the mesh has no faces, and points are not rendered");
    }
    mesh.uvs.iter_mut().for_each(|uv| uv.y = 1.0 - uv.y);
    let material =
        scene.add_material(Material { name: "default".into(), ..Surface::Diffuse { reflectance }.into() })?;
    let mesh = scene.add_named_mesh("mesh", finish_mesh(mesh, &mut report, &place)?, vec![material])?;
    scene.add_instance(Instance { name: "mesh".into(), ..Instance::new(mesh, DAffine3::IDENTITY) })?;
    Ok(Import { scene: scene.build(), preferences: Preferences::default(), notes: report.notes })
}

pub fn read(path: &Path, bytes: &[u8]) -> Result<Ply> {
    const HELP: &str = "the file may be cut short; export the mesh again";
    let unreadable = |error: ParseError, is_text: bool| {
        let line = error.line().filter(|_| is_text).map(|line| line as u32);
        let reason = error.to_string();
        Error::malformed(format!("cannot read the PLY mesh: {}", reason.lines().next().unwrap_or_default()), HELP)
            .at(Location::new(path.display(), line, None))
    };
    // Only a text mesh can have been saved with something before the format's first word.
    let text = (!bytes.starts_with(b"ply")).then(|| encoding_rs::UTF_8.decode(bytes).0);
    let mut reader = Reader::new(text.as_deref().map_or(bytes, str::as_bytes));
    let header = Parser::<Vertex>::new().read_header(&mut reader).map_err(|error| unreadable(error, true))?;
    let unreadable = |error| unreadable(error, header.encoding == Encoding::Ascii);
    let mut mesh = MeshData::default();
    for element in header.elements.values() {
        if element.count > bytes.len() {
            let message = format!("the header promises {} of \"{}\", more than fit", element.count, element.name);
            return Err(Error::malformed(message, HELP).at(Location::file(path)));
        }
        if element.name == "vertex" {
            let vertices = Parser::new().read_payload_for_element(&mut reader, element, &header).map_err(unreadable)?;
            set_vertices(&mut mesh, element, &vertices);
        } else {
            let faces = Parser::new().read_payload_for_element(&mut reader, element, &header).map_err(unreadable)?;
            if element.name == "face" {
                set_faces(&mut mesh, element, &faces).map_err(|error| error.at(Location::file(path)))?;
            }
        }
    }
    mesh.check().map_err(|error| error.at(Location::file(path)))?;
    let texture_file =
        header.comments.iter().find_map(|comment| Some(comment.strip_prefix("TextureFile ")?.trim().into()));
    Ok(Ply { mesh, texture_file })
}

fn has_properties(element: &ElementDef, places: Range<usize>) -> bool {
    PROPERTIES[places].iter().all(|names| names.iter().any(|name| element.properties.contains_key(*name)))
}

fn set_faces(mesh: &mut MeshData, element: &ElementDef, faces: &[Face]) -> Result<()> {
    let has_uvs = faces.iter().any(|face| !face.uvs.is_empty());
    let has_colors = has_properties(element, FIRST_COLOR..PROPERTIES.len());
    let (mut uvs, mut colors) = (Vec::new(), Vec::new());
    for face in faces {
        // An index out of range is refused by the check.
        let position = |&index: &u32| mesh.positions.get(index as usize).copied().unwrap_or(Vec3::NAN);
        for places in triangulate(&face.corners.iter().map(position).collect::<Vec<_>>()) {
            mesh.triangles.push(places.map(|place| face.corners[place]));
            if has_uvs {
                uvs.extend(
                    places.map(|place| face.uvs.get(2 * place..2 * place + 2).map_or(Vec2::ZERO, Vec2::from_slice)),
                );
            }
            if has_colors {
                colors.extend([Vec3::from_slice(&face.color.0[FIRST_COLOR..]).extend(1.0); 3]);
            }
        }
    }
    if has_uvs || has_colors {
        mesh.check()?;
        mesh.unshare_vertices();
    }
    if has_uvs {
        mesh.uvs = uvs;
    }
    if has_colors && mesh.colors.is_empty() {
        mesh.colors = colors;
    }
    Ok(())
}

fn set_vertices(mesh: &mut MeshData, element: &ElementDef, vertices: &[Vertex]) {
    let has = |places| has_properties(element, places);
    if has(0..3) {
        mesh.positions = vertices.iter().map(|vertex| Vec3::from_slice(&vertex.0)).collect();
    }
    if has(3..6) {
        mesh.normals = vertices.iter().map(|vertex| Vec3::from_slice(&vertex.0[3..])).collect();
    }
    if has(6..8) {
        mesh.uvs = vertices.iter().map(|vertex| Vec2::from_slice(&vertex.0[6..])).collect();
    }
    if has(FIRST_COLOR..PROPERTIES.len()) {
        mesh.colors = vertices.iter().map(|vertex| Vec3::from_slice(&vertex.0[FIRST_COLOR..]).extend(1.0)).collect();
    }
}
