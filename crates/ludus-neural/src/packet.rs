//! All that decoding a scene takes, in one buffer. The template's `packet.wgsl` gives its layout, and reads it.
//!
//! Whatever is linear in an anchor's latent is found here once, and not for each query. The first layer that weighs a
//! key is linear too, so it is folded into the layers before it.

use crate::admission::Space;
use crate::model::{Layer, Model, QUERY_BLOCK_LAYERS};
use crate::point_search::PointSearchTree;
use crate::workload::{Matrix, Operands, Workload};
use glam::Vec3;
use ludus_core::Result;

const VERSION: u32 = 1;
const HEADER_ROWS: usize = 4;

/// The layers that each query runs, in their order, and the one that makes each anchor's keys and values.
fn fold(decoder: &[Layer]) -> (Vec<Layer>, Layer) {
    let (first, rest) = decoder.split_at(2);
    let (blocks, last) = rest.as_chunks::<QUERY_BLOCK_LAYERS>();
    let (mut of_queries, mut of_anchors) = (first.to_vec(), Vec::new());
    for [norm, second_norm, query, key, value, place, widen_place, weigh, widen_weight, output, expand, contract] in
        blocks
    {
        let [of_query, of_key] = [query, key].map(|it| weigh.after(it).without_biases());
        let layers = [
            norm,
            &of_query,
            place,
            &weigh.after(widen_place),
            widen_place,
            widen_weight,
            output,
            second_norm,
            expand,
            contract,
        ];
        of_queries.extend(layers.map(Layer::clone));
        of_anchors.extend([of_key, value.after(key)]);
    }
    let weights = Vec::from_iter(of_anchors.iter().flat_map(|it| &it.weights).copied());
    let inputs = of_anchors[0].inputs;
    ([&of_queries, last].concat(), Layer { inputs, biases: vec![0.0; weights.len() / inputs], weights })
}

/// Submits the rest of the workload.
pub fn pack(
    mut work: Workload,
    model: &Model,
    space: Space,
    anchors: &[Vec3],
    latents: &Matrix,
) -> Result<wgpu::Buffer> {
    let (sizes, (of_queries, of_anchors)) = (&model.description.architecture, fold(&model.decoder));
    let tree = PointSearchTree::new(anchors)
        .nodes
        .into_iter()
        .map(|(it, tag)| [it.x.to_bits(), it.y.to_bits(), it.z.to_bits(), tag]);
    let weights = Vec::from_iter(of_queries.iter().flat_map(Layer::rows).map(|row| row.map(f32::to_bits)));
    let first_weight = HEADER_ROWS + anchors.len();
    let header: [[u32; 4]; HEADER_ROWS] = [
        [VERSION, anchors.len() as u32, first_weight as u32, (first_weight + weights.len()) as u32],
        [sizes.width, sizes.query_blocks, sizes.query_neighbors, 0].map(|it| it as u32),
        space.origin.extend(space.world_units).to_array().map(f32::to_bits),
        space.irradiance.extend(0.0).to_array().map(f32::to_bits),
    ];
    let start = Vec::from_iter(header.into_iter().chain(tree).chain(weights));
    let table = work.linear(latents, &of_anchors, Operands::default())?;
    let (offset, table_bytes) = (size_of_val(&start[..]) as u64, 4 * (table.rows * table.columns) as u64);
    let packet = work.allocate(offset + table_bytes, bytemuck::cast_slice(&start))?;
    work.encoder.copy_buffer_to_buffer(&table.buffer, 0, &packet, offset, table_bytes);
    work.submit();
    work.gpu.check().map(|()| packet)
}
