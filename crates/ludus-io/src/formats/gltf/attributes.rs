//! A primitive's vertex attributes and corners: from its accessors, or from its Draco data.

use super::accessors::normalize;
use super::document::{Document, EXPORT_AGAIN, Place};
use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use gltf::json::Index;
use gltf::json::buffer::View;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use ludus_core::Result;
use serde::Deserialize;
use std::collections::HashMap;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Draco {
    buffer_view: Index<View>,
    /// Draco's own id of each.
    attributes: HashMap<String, u32>,
}

pub struct Attributes<'a> {
    document: &'a Document<'a>,
    primitive: &'a Primitive,
    place: &'a Place<'a>,
    decoded: Option<(Mesh, HashMap<String, u32>)>,
}

impl<'a> Attributes<'a> {
    pub fn new(document: &'a Document, primitive: &'a Primitive, place: &'a Place) -> Result<Self> {
        let decode = |Draco { buffer_view, attributes }| -> Result<_> {
            let packed = document.view(buffer_view, place)?.0;
            let room = document.limits().most_unpacked(packed.len());
            let limits = DecodeLimits::default().with_max_decoded_bytes(room).with_max_points(room / 12);
            // The data may hold more faces than its accessor claims.
            let limits = limits.with_max_faces((room / 12).min(document.limits().triangles));
            let (mut bytes, mut mesh) = (DecoderBuffer::new(packed).with_limits(limits), Mesh::new());
            let decoded = MeshDecoder::new().decode(&mut bytes, &mut mesh);
            // The decoder's message may quote the buffer.
            decoded.map_err(|_| place.error("its Draco data is damaged, or past the limits", EXPORT_AGAIN))?;
            Ok((mesh, attributes))
        };
        let draco =
            place.extension(primitive.extensions.as_ref().map(|all| &all.others), "KHR_draco_mesh_compression")?;
        Ok(Self { document, primitive, place, decoded: draco.map(decode).transpose()? })
    }

    /// Draco has made triangles of a strip.
    pub fn mode(&self) -> Checked<Mode> {
        if self.decoded.is_some() { Checked::Valid(Mode::Triangles) } else { self.primitive.mode }
    }

    /// `None` if the vertices are taken in order.
    pub fn corners(&self) -> Result<Option<Vec<u32>>> {
        if let Some((mesh, _)) = &self.decoded {
            return Ok(Some(mesh.faces().iter().flatten().map(|corner| corner.0).collect()));
        }
        let indices = self.primitive.indices.map(|it| self.document.read(it, self.place)).transpose()?;
        Ok(indices.map(|all| all.into_iter().map(|[index]| index as u32).collect()))
    }

    pub fn has(&self, semantic: Semantic) -> bool {
        self.primitive.attributes.contains_key(&Checked::Valid(semantic))
    }

    /// As [`Document::read`] gives it, or empty if it is absent.
    pub fn read<const N: usize>(&self, semantic: Semantic) -> Result<Vec<[f64; N]>> {
        let name = semantic.to_string();
        let Some(&index) = self.primitive.attributes.get(&Checked::Valid(semantic)) else { return Ok(Vec::new()) };
        let Some((mesh, &id)) = self.decoded.as_ref().and_then(|(mesh, ids)| Some((mesh, ids.get(&name)?))) else {
            return self.document.read(index, self.place);
        };
        let Some(attribute) =
            mesh.attribute_by_unique_id(id).filter(|it| [N, N.min(3)].contains(&it.num_components().into()))
        else {
            return Err(self
                .place
                .error(format!("its Draco data has no fitting attribute {id} for {name}"), EXPORT_AGAIN));
        };
        let count = usize::from(attribute.num_components());
        let widened = |own: &[f32]| std::array::from_fn(|k| own.get(k).map_or(1.0, |&it| it.into()));
        let mut elements = Vec::from_iter(attribute.read_f32s(mesh.num_points(), count).chunks(count).map(widened));
        normalize(self.place.follow(&self.document.root.accessors, index, "accessor")?, &mut elements);
        Ok(elements)
    }
}
