//! Matrices on the GPU, and the few kernels that the encoder is made of. Each is recorded as it is asked for.

use crate::model::Layer;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{Gpu, buffer_type};
use ludus_shader::{Source, compose};
use std::rc::Rc;
use wgpu::BufferBindingType::{Storage, Uniform};
use wgpu::BufferUsages;

/// A row for each point. The columns are a multiple of four.
#[derive(Clone, Debug)]
pub struct Matrix {
    pub buffer: Rc<wgpu::Buffer>,
    pub rows: usize,
    pub columns: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Activation {
    #[default]
    None,
    Relu,
    Gelu,
}

#[derive(Clone, Copy, Debug)]
pub enum Reduction {
    Sum,
    Greatest,
    /// The first row, less any others.
    Difference,
}

#[derive(Clone, Copy, Debug)]
enum Kernel {
    Linear,
    Reduce,
    Normalize,
    Attend,
}

const KERNELS: [&str; 4] = [
    include_str!("../wgsl/linear.wgsl"),
    include_str!("../wgsl/reduce.wgsl"),
    include_str!("../wgsl/normalize.wgsl"),
    include_str!("../wgsl/attend.wgsl"),
];
const OPERANDS: &str = include_str!("../wgsl/operands.wgsl");
const GROUP_SIZE: usize = 64;
const GROUPS_IN_A_ROW: usize = 1024;

/// What any kernel may take besides its input. `operands.wgsl` explains them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Operands<'a> {
    pub layer: Option<&'a Layer>,
    pub table: Option<&'a wgpu::Buffer>,
    pub activation: Activation,
    pub residual: Option<&'a Matrix>,
}

#[derive(Debug)]
pub struct Workload {
    pub gpu: Gpu,
    pub encoder: wgpu::CommandEncoder,
    pipelines: Vec<wgpu::ComputePipeline>,
    /// Every matrix's buffer. One that nothing else holds serves the next.
    scratch: Vec<Rc<wgpu::Buffer>>,
    unused: wgpu::Buffer,
    bytes: u64,
    budget: u64,
}

impl Workload {
    pub fn new(gpu: &Gpu, budget: u64) -> Result<Self> {
        let read = Storage { read_only: true };
        let layout =
            gpu.bind_group_layout(&[Uniform, read, read, read, read, Storage { read_only: false }].map(buffer_type));
        let compile = |kernel: &str| {
            let module = compose(Source { file: "encoder.wgsl", text: &[OPERANDS, kernel].concat() }, &[])?;
            Ok(gpu.compute_pipeline("light transformer", module, &[&layout]))
        };
        Ok(Self {
            gpu: gpu.clone(),
            encoder: gpu.device.create_command_encoder(&Default::default()),
            pipelines: KERNELS.into_iter().map(compile).collect::<Result<_>>()?,
            scratch: Vec::new(),
            unused: gpu.buffer("unused", 16, BufferUsages::STORAGE),
            bytes: 0,
            budget,
        })
    }

    /// A buffer that begins with `start`, and counts against the budget.
    pub fn allocate(&mut self, bytes: u64, start: &[u8]) -> Result<wgpu::Buffer> {
        self.bytes += bytes;
        let limits = [(self.bytes, self.budget, "in all"), (bytes, self.gpu.max_binding_bytes(), "in one buffer")];
        if let Some((needed, allowed, scope)) = limits.into_iter().find(|(needed, allowed, _)| needed > allowed) {
            let message =
                format!("the encoder needs at least {needed} bytes of GPU memory {scope}, and may have {allowed}");
            return Err(Error::new(
                ErrorCode::Capacity,
                message,
                "lower surface_points in model.json, or raise gpu_bytes",
            ));
        }
        let buffer = self.gpu.buffer(
            "light transformer",
            bytes,
            BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        );
        self.gpu.queue.write_buffer(&buffer, 0, start);
        Ok(buffer)
    }

    pub fn upload<T: bytemuck::Pod>(&mut self, values: &[T]) -> Result<wgpu::Buffer> {
        self.allocate(size_of_val(values) as u64, bytemuck::cast_slice(values))
    }

    pub fn matrix(&mut self, values: &[f32], columns: usize) -> Result<Matrix> {
        Ok(Matrix { buffer: self.upload(values)?.into(), rows: values.len() / columns, columns })
    }

    /// Sends what has been recorded, so that no one submission is long.
    pub fn submit(&mut self) {
        let next = self.gpu.device.create_command_encoder(&Default::default());
        self.gpu.queue.submit([std::mem::replace(&mut self.encoder, next).finish()]);
    }

    /// `lanes` is the number of threads for each row of the result.
    fn run(
        &mut self,
        kernel: Kernel,
        input: &Matrix,
        [rows, columns, lanes, option]: [usize; 4],
        operands: Operands,
    ) -> Result<Matrix> {
        let bytes = 4 * rows as u64 * columns as u64;
        let free = self.scratch.iter().filter(|it| Rc::strong_count(it) == 1 && it.size() >= bytes);
        let buffer = match free.min_by_key(|it| it.size()) {
            Some(buffer) => buffer.clone(),
            None => {
                let buffer = Rc::new(self.allocate(bytes, &[])?);
                self.scratch.push_mut(buffer).clone()
            }
        };
        let Operands { layer, table, activation, residual } = operands;
        let weights = layer.map(|it| self.upload(&it.rows())).transpose()?;
        let sizes = [
            rows,
            input.columns / 4,
            columns / 4,
            lanes,
            option,
            activation as usize,
            residual.is_some().into(),
            table.is_some().into(),
        ];
        let sizes = self.gpu.upload("sizes", bytemuck::cast_slice(&sizes.map(|it| it as u32)), BufferUsages::UNIFORM);
        let [weights, table, residual] =
            [weights.as_ref(), table, residual.map(|it| &*it.buffer)].map(|it| it.unwrap_or(&self.unused));
        let (pipeline, bound) =
            (&self.pipelines[kernel as usize], [&sizes, &input.buffer, weights, table, residual, &buffer]);
        let group = self.gpu.bind_group(&pipeline.get_bind_group_layout(0), bound.map(wgpu::Buffer::as_entire_binding));
        let (mut pass, groups) =
            (self.encoder.begin_compute_pass(&Default::default()), (rows * lanes).div_ceil(GROUP_SIZE));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(groups.min(GROUPS_IN_A_ROW) as u32, groups.div_ceil(GROUPS_IN_A_ROW) as u32, 1);
        Ok(Matrix { buffer, rows, columns })
    }

    pub fn linear(&mut self, input: &Matrix, layer: &Layer, operands: Operands) -> Result<Matrix> {
        let taps = layer.inputs / input.columns;
        let rows = operands.table.map_or(input.rows, |table| table.size() as usize / 4 / taps);
        let sizes = [rows, layer.outputs(), layer.outputs() / 4, taps];
        self.run(Kernel::Linear, input, sizes, Operands { layer: Some(layer), ..operands })
    }

    /// A row for each list of the input's rows.
    pub fn reduce<L: IntoIterator<Item = u32>>(
        &mut self,
        input: &Matrix,
        lists: impl IntoIterator<Item = L>,
        reduction: Reduction,
        operands: Operands,
    ) -> Result<Matrix> {
        let (mut ends, mut members) = (vec![0], Vec::new());
        for list in lists {
            members.extend(list);
            ends.push(members.len() as u32);
        }
        let sizes = [ends.len() - 1, input.columns, input.columns / 4, reduction as usize];
        let table = self.upload(&[ends, members].concat())?;
        self.run(Kernel::Reduce, input, sizes, Operands { table: Some(&table), ..operands })
    }

    pub fn normalize(&mut self, input: &Matrix, layer: &Layer, residual: Option<&Matrix>) -> Result<Matrix> {
        let operands = Operands { layer: Some(layer), residual, ..Operands::default() };
        self.run(Kernel::Normalize, input, [input.rows, input.columns, 1, 0], operands)
    }

    /// Each input row has its queries, keys and values. `order` lists the rows along a curve.
    pub fn attend(&mut self, input: &Matrix, order: &[u32], heads: usize, patch_size: usize) -> Result<Matrix> {
        let (table, sizes) = (self.upload(order)?, [input.rows, input.columns / 3, heads, patch_size.min(input.rows)]);
        self.run(Kernel::Attend, input, sizes, Operands { table: Some(&table), ..Operands::default() })
    }
}
