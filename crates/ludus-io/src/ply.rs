//! PLY meshes, in text or either byte order.

use glam::{Vec2, Vec3};
use ludus_scene::{Error, Location, MeshData, Result};
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Encoding, Property, PropertyAccess, PropertyAccessResult};
use std::path::Path;

/// The names of the vertex properties that we read, in the order of [`Vertex`].
const PROPERTIES: [&[&str]; 8] = [
    &["x"],
    &["y"],
    &["z"],
    &["nx"],
    &["ny"],
    &["nz"],
    &["u", "s", "texture_u", "texture_s"],
    &["v", "t", "texture_v", "texture_t"],
];

struct Vertex([f32; PROPERTIES.len()]);

impl PropertyAccess for Vertex {
    fn new() -> Self {
        Self([0.0; _])
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match (PROPERTIES.iter().position(|names| names.contains(&name)), property.to_f32_lossy()) {
            (Some(place), Some(value)) => {
                self.0[place] = value;
                PropertyAccessResult::Set
            }
            (Some(_), None) => PropertyAccessResult::UnsupportedType,
            (None, _) => PropertyAccessResult::Ignored,
        }
    }
}

struct Face(Vec<u32>);

impl PropertyAccess for Face {
    fn new() -> Self {
        Self(Vec::new())
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        if !matches!(name, "vertex_indices" | "vertex_index") {
            return PropertyAccessResult::Ignored;
        }
        property.to_u32_list().map_or(PropertyAccessResult::UnsupportedType, |corners| {
            self.0 = corners;
            PropertyAccessResult::Set
        })
    }
}

pub fn read(path: &Path, bytes: &[u8]) -> Result<MeshData> {
    const HELP: &str = "the file may be cut short; export the mesh again";
    let unreadable = |error: ParseError, is_text: bool| {
        let line = error.line().filter(|_| is_text).map(|line| line as u32);
        let reason = error.to_string();
        Error::malformed(format!("cannot read the PLY mesh: {}", reason.lines().next().unwrap_or_default()), HELP)
            .at(Location::new(path.display(), line, None))
    };
    let mut reader = Reader::new(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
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
            for Face(corners) in faces.iter().filter(|_| element.name == "face") {
                mesh.triangles.extend((2..corners.len()).map(|last| [corners[0], corners[last - 1], corners[last]]));
            }
        }
    }
    mesh.check().map_err(|error| error.at(Location::file(path)))?;
    Ok(mesh)
}

fn set_vertices(mesh: &mut MeshData, element: &ElementDef, vertices: &[Vertex]) {
    let has = |places: std::ops::Range<usize>| {
        PROPERTIES[places].iter().all(|names| names.iter().any(|name| element.properties.contains_key(*name)))
    };
    if has(0..3) {
        mesh.positions = vertices.iter().map(|vertex| Vec3::from_slice(&vertex.0)).collect();
    }
    if has(3..6) {
        mesh.normals = vertices.iter().map(|vertex| Vec3::from_slice(&vertex.0[3..])).collect();
    }
    if has(6..8) {
        mesh.uvs = vertices.iter().map(|vertex| Vec2::from_slice(&vertex.0[6..])).collect();
    }
}
