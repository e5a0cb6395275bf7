//! From the sums at each triangle's lattice points to a chart's values.

use super::denoising::denoise;
use super::lattice_tracer::{Sum, Sums};
use glam::{Vec2, Vec3, Vec4};
use ludus_core::Result;
use ludus_denoise::CpuFilter;
use ludus_scene::light::bake::{Chart, lattice_index, lattice_size};
use std::collections::HashMap;

/// The means at a chart's points. Points that coincide and face the same way are pooled, which hides the edges. Each
/// is then blended with its neighbours, and large lattices are denoised too.
pub fn pool(mesh: &ludus_scene::Mesh, chart: &Chart, sums: &[Sums], filter: &CpuFilter) -> Result<Vec<[Vec3; 2]>> {
    let (data, [min, max]) = (mesh.data(), mesh.bounds().unwrap_or_default());
    let cell = 1e-5 * (max - min).max_element();
    let keys = (0..).zip(&chart.divisions).flat_map(|(primitive, &divisions)| {
        let (corners @ [a, b, c], steps) = (mesh.corners(primitive), u32::from(divisions));
        let face = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
        let normals =
            data.triangles[primitive as usize].map(|index| *data.normals.get(index as usize).unwrap_or(&face));
        (0..=steps).flat_map(move |v| (0..=steps - v).map(move |u| [u, v])).map(move |[u, v]| {
            let Vec2 { x, y } = Vec2::new(u as f32, v as f32) / steps as f32;
            let at = |[a, b, c]: [Vec3; 3]| (1.0 - x - y) * a + x * b + y * c;
            let normal = at(normals) * at(normals).dot(face).signum();
            (((at(corners) - min) / cell).round().as_ivec3(), (16.0 * normal).round().as_ivec3())
        })
    });
    let mut numbers = HashMap::new();
    let number = |key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    let nodes = Vec::from_iter(keys.map(number));
    let mut pooled = vec![Sum::default(); numbers.len()];
    for (&node, sum) in nodes.iter().zip(sums.iter().flatten()) {
        pooled[node] = std::array::from_fn(|part| pooled[node][part] + sum[part]);
    }
    let mut denoised = vec![[Vec4::ZERO; 2]; pooled.len()];
    let noisy = |point: usize, side: usize| mean(pooled[nodes[point]][4 + side]);
    denoise(filter, &chart.divisions, noisy, |point, side, value| denoised[nodes[point]][side] += value.extend(1.0))?;
    let edges = edges(&chart.divisions, &nodes);
    // Direct light has shadows to keep.
    for parts in [0..4, 2..4, 2..4, 2..4] {
        pooled = smoothed(&pooled, &edges, parts);
    }
    // The two filters err differently, and their mean is nearer to the converged bake than either.
    let value = |node: usize, side: usize| {
        let blended = mean(pooled[node][side]) + mean(pooled[node][2 + side]);
        if denoised[node][side].w > 0.0 { blended.midpoint(mean(denoised[node][side])) } else { blended }
    };
    Ok(nodes.iter().map(|&node| [0, 1].map(|side| value(node, side))).collect())
}

fn mean(sum: Vec4) -> Vec3 {
    if sum.w > 0.0 { sum.truncate() / sum.w } else { Vec3::ZERO }
}

/// The pairs of pooled points that are neighbours in some lattice. `nodes` holds the pooled point of each of the chart's.
fn edges(lattices: &[u8], nodes: &[usize]) -> Vec<[usize; 2]> {
    let (mut edges, mut first) = (Vec::new(), 0);
    for &divisions in lattices {
        let steps = u32::from(divisions);
        for [u, v] in (0..steps).flat_map(|v| (0..steps - v).map(move |u| [u, v])) {
            let [a, b, c] = [[u, v], [u + 1, v], [u, v + 1]].map(|at| nodes[first + lattice_index(divisions, at)]);
            edges.extend([[a, b], [b, c], [c, a]].map(|[a, b]| [a.min(b), a.max(b)]));
        }
        first += lattice_size(divisions);
    }
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// Neighbours trade light in proportion to the lesser weight, which keeps the total. Those that differ by more than noise
/// would, as on the two sides of a wall, trade none.
fn smoothed(sums: &[Sum], edges: &[[usize; 2]], parts: std::ops::Range<usize>) -> Vec<Sum> {
    let mut degrees = vec![1u32; sums.len()];
    edges.as_flattened().iter().for_each(|&node| degrees[node] += 1);
    let mut next = sums.to_vec();
    for (&[a, b], part) in edges.iter().flat_map(|edge| parts.clone().map(move |part| (edge, part))) {
        let [from, to] = [a, b].map(|node| mean(sums[node][part]));
        if from.element_sum().max(to.element_sum()) < 3.0 * from.element_sum().min(to.element_sum()) {
            let flow =
                ((from - to) * (sums[a][part].w.min(sums[b][part].w) / degrees[a].max(degrees[b]) as f32)).extend(0.0);
            next[a][part] -= flow;
            next[b][part] += flow;
        }
    }
    next
}
