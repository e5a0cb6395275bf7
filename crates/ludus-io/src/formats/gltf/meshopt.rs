//! Buffer views that meshoptimizer has compressed.

use super::document::{EXPORT_AGAIN, Place};
use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use gltf::json::buffer::View;
use gltf::json::{Buffer, Index};
use ludus_core::Result;
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;

/// No stream of these codecs grows more, so a greater size is only claimed.
const MAX_GROWTH: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Compressed {
    pub buffer: Index<Buffer>,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    byte_stride: u16,
    count: u32,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

fn filtered<T: Pod>(bytes: Vec<u8>, filter: fn(&mut [T])) -> Vec<u8> {
    let mut values = pod_collect_to_vec(&bytes);
    filter(&mut values);
    cast_slice(&values).into()
}

impl Compressed {
    pub fn of(view: &View, place: &Place) -> Result<Option<Self>> {
        let extensions = view.extensions.as_ref().map(|all| &all.others);
        Ok(place
            .extension(extensions, "KHR_meshopt_compression")?
            .or(place.extension(extensions, "EXT_meshopt_compression")?))
    }

    pub fn decode(&self, bytes: &[u8], limits: &crate::Limits, place: &Place) -> Result<Vec<u8>> {
        let (count, stride) = (self.count as usize, usize::from(self.byte_stride));
        let refuse = |reason: String| place.error(format!("cannot decode its meshopt data: {reason}"), EXPORT_AGAIN);
        let fits = match self.mode {
            Mode::Attributes => stride % 4 == 0 && (4..=256).contains(&stride),
            _ => [2, 4].contains(&stride) && (self.mode == Mode::Indices || count % 3 == 0),
        };
        if !fits || u64::from(self.count) * stride as u64 > MAX_GROWTH * bytes.len() as u64 {
            return Err(refuse(format!("{} bytes cannot hold {count} {:?} of {stride} bytes", bytes.len(), self.mode)));
        }
        limits
            .check_unpacked(u64::from(self.count) * stride as u64, bytes.len())
            .map_err(|error| place.blame(error))?;
        if self.mode != Mode::Attributes {
            let mut indices = vec![0u32; count];
            let decode = if self.mode == Mode::Indices {
                indexcodec::decode_index_sequence
            } else {
                indexcodec::decode_index_buffer
            };
            decode(&mut indices, bytes).map_err(|error| refuse(format!("{error:?}")))?;
            return Ok(indices.iter().flat_map(|it| it.to_le_bytes().into_iter().take(stride)).collect());
        }
        let mut plain = vec![0; count * stride];
        vertexcodec::decode_vertex_buffer(&mut plain, count, stride, bytes)
            .map_err(|error| refuse(format!("{error:?}")))?;
        Ok(match (self.filter, stride) {
            (Filter::None, _) => plain,
            (Filter::Octahedral, 4) => filtered(plain, vertexfilter::decode_filter_oct8),
            (Filter::Octahedral, 8) => filtered(plain, vertexfilter::decode_filter_oct16),
            (Filter::Quaternion, 8) => filtered(plain, vertexfilter::decode_filter_quat),
            (Filter::Exponential, _) => filtered(plain, vertexfilter::decode_filter_exp),
            (Filter::Color, 4) => filtered(plain, vertexfilter::decode_filter_color8),
            (Filter::Color, 8) => filtered(plain, vertexfilter::decode_filter_color16),
            (filter, _) => return Err(refuse(format!("the filter {filter:?} takes no stride of {stride}"))),
        })
    }
}
