//! What a host gives a graph: the numbers of its uniforms, and where each lies in a shader's memory.

use crate::document::json;
use crate::document::manifest::{FieldType, Manifest, Schema, SchemaRole};
use serde::Serialize;

/// No uniform is larger, and every device's alignment divides this.
pub const BLOCK_BYTES: usize = 256;

#[derive(Clone, Debug, Serialize)]
pub struct Member {
    pub id: String,
    pub r#type: FieldType,
    /// Of its first number, among all that a host gives.
    pub index: usize,
    /// In bytes, within its block.
    pub offset: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Block {
    pub schema: String,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Interface {
    /// Changes with any uniform or vertex schema, but not with their defaults.
    pub identity: String,
    /// In the order of their ids.
    pub blocks: Vec<Block>,
    pub defaults: Vec<f32>,
}

/// A schema without what a host's code does not depend on.
pub fn shape(schema: &Schema) -> Schema {
    let mut shape = schema.clone();
    shape.fields.iter_mut().for_each(|field| field.default = None);
    shape
}

impl Interface {
    pub fn new(manifest: &Manifest) -> Self {
        let mut schemas = Vec::from_iter(
            manifest.schemas.iter().filter(|it| matches!(it.role, SchemaRole::Uniform | SchemaRole::Vertex)),
        );
        schemas.sort_by_key(|schema| &schema.id);
        let identity = json::digest(json::canonical(&Vec::from_iter(schemas.iter().map(|it| shape(it)))));
        let mut interface = Self { identity, ..Self::default() };
        for schema in schemas.into_iter().filter(|it| it.role == SchemaRole::Uniform) {
            let (mut members, mut end) = (Vec::new(), 0usize);
            for field in &schema.fields {
                let count = field.r#type.count();
                let offset = end.next_multiple_of(4 * count.next_power_of_two());
                end = offset + 4 * count;
                members.push(Member {
                    id: field.id.clone(),
                    r#type: field.r#type,
                    index: interface.defaults.len(),
                    offset,
                });
                let number =
                    |place: usize| field.default.as_ref().and_then(|it| it[place].as_f64()).unwrap_or(0.0) as f32;
                interface.defaults.extend((0..count).map(number));
            }
            interface.blocks.push(Block { schema: schema.id.clone(), members });
        }
        interface
    }

    pub fn block(&self, schema: &str) -> Option<usize> {
        self.blocks.iter().position(|block| block.schema == schema)
    }

    /// Appends every block, each [`BLOCK_BYTES`] long.
    pub fn pack(&self, values: &[f32], bytes: &mut Vec<u8>) {
        for block in &self.blocks {
            let start = bytes.len();
            for member in &block.members {
                bytes.resize(start + member.offset, 0);
                bytes.extend(values[member.index..][..member.r#type.count()].iter().flat_map(|it| it.to_le_bytes()));
            }
            bytes.resize(start + BLOCK_BYTES, 0);
        }
    }
}
