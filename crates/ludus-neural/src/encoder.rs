//! From points with materials to anchors with latents. `python/network.py` is its oracle.
//!
//! Xu et al. 2026, section 3.2, with the backbone of Wu et al. 2024, "Point Transformer V3: Simpler, Faster, Stronger".
//! The released code shuffles the curves and attends in half precision; we do neither.

use crate::description::{Architecture, Stage};
use crate::levels::Level;
use crate::model::{Layer, Model};
use crate::point_search::Grouping;
use crate::workload::{Activation, Matrix, Operands, Reduction, Workload};
use glam::Vec3;
use ludus_core::Result;

struct Encoder<'a> {
    work: &'a mut Workload,
    sizes: &'a Architecture,
    /// Those that have not run yet.
    layers: std::slice::Iter<'a, Layer>,
}

/// What a convolution of one size reads at one level.
struct Taps {
    voxels: Vec<Vec<u32>>,
    table: wgpu::Buffer,
}

impl<'a> Encoder<'a> {
    fn layer(&mut self) -> &'a Layer {
        self.layers.next().expect("`encoder_shapes` lists the layers as they are run")
    }

    fn linear(&mut self, input: &Matrix, activation: Activation, residual: Option<&Matrix>) -> Result<Matrix> {
        let layer = self.layer();
        self.work.linear(input, layer, Operands { activation, residual, ..Operands::default() })
    }

    fn normalize(&mut self, input: &Matrix, residual: Option<&Matrix>) -> Result<Matrix> {
        let layer = self.layer();
        self.work.normalize(input, layer, residual)
    }

    fn two_layers(&mut self, input: Matrix) -> Result<Matrix> {
        (0..2).try_fold(input, |rows, _| self.linear(&rows, Activation::Relu, None))
    }

    /// Each centre takes the greatest of what two layers make of itself, and of its difference from each neighbour.
    fn group(&mut self, input: &Matrix, Grouping { centers, neighbors, .. }: &Grouping) -> Result<Matrix> {
        let pairs = centers.iter().zip(neighbors).flat_map(|(&own, near)| {
            near.iter().map(move |&other| [Some(other), Some(own)]).chain([[Some(own), None]])
        });
        let differences = self.work.reduce(
            input,
            pairs.map(|it| it.into_iter().flatten()),
            Reduction::Difference,
            Operands::default(),
        )?;
        let (rows, size) = (self.two_layers(differences)?, self.sizes.group_neighbors as u32 + 1);
        let groups = (0..centers.len() as u32).map(|group| group * size..(group + 1) * size);
        self.work.reduce(&rows, groups, Reduction::Greatest, Operands::default())
    }

    fn taps(&mut self, level: &Level, size: usize) -> Result<Taps> {
        let voxels = level.clusters(0);
        Ok(Taps { table: self.work.upload(&level.taps(&voxels, size))?, voxels: voxels.members })
    }

    /// Graham and van der Maaten 2017, "Submanifold Sparse Convolutional Networks". The points of a voxel are summed.
    fn convolve(&mut self, input: &Matrix, taps: &Taps, activation: Activation) -> Result<Matrix> {
        let (sums, layer) =
            (self.work.reduce(input, taps.voxels.clone(), Reduction::Sum, Operands::default())?, self.layer());
        self.work.linear(&sums, layer, Operands { table: Some(&taps.table), activation, ..Operands::default() })
    }

    /// The first block's convolution reads `convolved`.
    fn blocks(&mut self, [mut rows, mut convolved]: [Matrix; 2], level: &Level, stage: &Stage) -> Result<Matrix> {
        let taps = self.taps(level, self.sizes.convolution_size)?;
        for block in 0..stage.blocks {
            let mut branch = self.convolve(&convolved, &taps, Activation::None)?;
            branch = self.linear(&branch, Activation::None, None)?;
            rows = self.normalize(&branch, Some(&rows))?;

            branch = self.normalize(&rows, None)?;
            branch = self.linear(&branch, Activation::None, None)?;
            branch = self.work.attend(&branch, &level.order(block % 4), stage.heads, self.sizes.patch_size)?;
            rows = self.linear(&branch, Activation::None, Some(&rows))?;

            branch = self.normalize(&rows, None)?;
            branch = self.linear(&branch, Activation::Gelu, None)?;
            rows = self.linear(&branch, Activation::None, Some(&rows))?;
            convolved = rows.clone();
            self.work.submit();
        }
        Ok(rows)
    }

    /// One stage on the way down, all coarser ones, and the same stage on the way up.
    fn descend(&mut self, input: Matrix, level: &Level, stage: usize) -> Result<Matrix> {
        let rows = self.blocks([input.clone(), input], level, &self.sizes.down[stage])?;
        let Some(up) = self.sizes.up.get(stage) else { return Ok(rows) };
        let (clusters, projected) = (level.clusters(1), self.linear(&rows, Activation::None, None)?);
        let activated = Operands { activation: Activation::Gelu, ..Operands::default() };
        let pooled = self.work.reduce(&projected, clusters.members.clone(), Reduction::Greatest, activated)?;
        let coarse = self.descend(pooled, &level.pooled(&clusters), stage + 1)?;

        let (coarse, skipped) =
            (self.linear(&coarse, Activation::Gelu, None)?, self.linear(&rows, Activation::Gelu, None)?);
        let mut parents = vec![[0]; rows.rows];
        (0..)
            .zip(&clusters.members)
            .for_each(|(parent, members)| members.iter().for_each(|&it| parents[it as usize] = [parent]));
        let joined = self.work.reduce(
            &coarse,
            parents,
            Reduction::Sum,
            Operands { residual: Some(&skipped), ..Operands::default() },
        )?;
        // The released backbone's next convolution sees the skipped features alone.
        self.blocks([joined, skipped], level, up)
    }
}

/// Returns the anchors' positions and their latents, which stay on the GPU.
pub fn encode(work: &mut Workload, model: &Model, points: &[[Vec3; 4]]) -> Result<(Vec<Vec3>, Matrix)> {
    let (sizes, features) = (&model.description.architecture, work.matrix(bytemuck::cast_slice(points), 12)?);
    let mut encoder = Encoder { work, sizes, layers: model.encoder.iter() };
    let [first, second] = Grouping::twice(points, sizes.group_neighbors);
    let mut rows = encoder.two_layers(features)?;
    for grouping in [&first, &second] {
        rows = encoder.group(&rows, grouping)?;
    }
    let level = Level::new(&second.positions, sizes.grid_size);
    let taps = encoder.taps(&level, sizes.stem_size)?;
    rows = encoder.convolve(&rows, &taps, Activation::Gelu)?;
    Ok((second.positions, encoder.descend(rows, &level, 0)?))
}
