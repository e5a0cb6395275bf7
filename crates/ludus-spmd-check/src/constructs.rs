//! `constructs.wgsl` on every instruction set, against a GPU's driver.

use bytemuck::{bytes_of, cast_slice};
use generated::{Bindings, Features, Options, ROWS};
use glam::{UVec3, Vec2};
use ludus_gpu::{AdapterChoice, Gpu, Readback, buffer_type};
use ludus_lanes::{InstructionSet, Job, Lanes, One};
use ludus_math::random::Stream;
use std::cell::Cell;
use std::ops::Range;
use std::sync::LazyLock;
use wgpu::{BufferBindingType, BufferUsages};

#[allow(warnings, clippy::all)]
mod generated {
    use super::Host;
    include!(concat!(env!("OUT_DIR"), "/constructs.rs"));
}

/// No multiple of any number of lanes.
const INVOCATIONS: u32 = 1003;
const WORDS: usize = (4 * ROWS) as usize;
const OPTIONS: Options = Options { offset: UVec3::new(5, 60, 700), rounds: 6 };

/// Both the inputs and the records. As floats they are finite.
static INPUTS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let mut stream = Stream::new(1);
    let words = std::iter::repeat_with(|| stream.bits()[0]).filter(|&it| f32::from_bits(it).is_normal());
    words.take(4096).collect()
});

#[derive(Clone, Copy, Default)]
pub struct Host<'a>(std::marker::PhantomData<&'a ()>);

impl Host<'_> {
    fn on_host(&self, a: u32, b: Vec2) -> Vec2 {
        Vec2::new(b.y, b.x) + (a % 16) as f32
    }
}

/// Runs an entry point over some ranges of invocations, and returns the outputs.
struct Launch<'a>(&'a str, &'a [Range<u32>]);

impl Job for Launch<'_> {
    type Output = Vec<u32>;

    fn run<L: Lanes>(self, lanes: L) -> Vec<u32> {
        let kernel = match self.0 {
            "exact_integers" => generated::exact_integers,
            "exact_floats" => generated::exact_floats,
            "exact_control_flow" => generated::exact_control_flow,
            "exact_memory" => generated::exact_memory,
            _ => generated::rounded_floats,
        };
        // One more invocation's room shows a store by a lane that lies past the end.
        let outputs = vec![Cell::new(0); WORDS * (INVOCATIONS as usize + 1)];
        let (features, host) = (&Features { is_doubled: true }, Host::default());
        let bindings =
            Bindings { features, host, inputs: &INPUTS, records: &INPUTS, outputs: &outputs, options: &OPTIONS };
        self.1.iter().for_each(|range| kernel(lanes, &bindings, range.clone()));
        outputs.iter().map(Cell::get).collect()
    }
}

fn on_gpu(entry: &str) -> Vec<u32> {
    let adapter = pollster::block_on(AdapterChoice::Any.find()).unwrap();
    let gpu = pollster::block_on(Gpu::with_limits(&adapter, Default::default())).unwrap();
    let text = include_str!("../constructs.wgsl").replace("IS_DOUBLED: bool;", "IS_DOUBLED = true;");
    let mut module = wgpu::naga::front::wgsl::parse_str(&text).unwrap();
    module.entry_points.retain(|it| it.name == entry);
    let [read, written] = [true, false].map(|read_only| BufferBindingType::Storage { read_only });
    let layout = gpu.bind_group_layout(&[read, read, written, BufferBindingType::Uniform].map(buffer_type));
    let pipeline = gpu.compute_pipeline(entry, module, &[&layout]);
    let inputs = gpu.upload("inputs", cast_slice(&INPUTS), BufferUsages::STORAGE);
    let outputs = gpu.buffer(
        "outputs",
        4 * WORDS as u64 * u64::from(INVOCATIONS + 1),
        BufferUsages::STORAGE | BufferUsages::COPY_SRC,
    );
    let options = gpu.upload("options", bytes_of(&OPTIONS), BufferUsages::UNIFORM);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(
        0,
        &gpu.bind_group(&layout, [&inputs, &inputs, &outputs, &options].map(|it| it.as_entire_binding())),
        &[],
    );
    pass.dispatch_workgroups(INVOCATIONS, 1, 1);
    drop(pass);
    let pending = Readback::start(&gpu, &mut encoder, &outputs);
    gpu.queue.submit([encoder.finish()]);
    gpu.wait_until(|| pending.is_ready()).unwrap();
    pending.read(bytemuck::pod_collect_to_vec).unwrap()
}

#[track_caller]
fn assert_agrees(entry: &str, is_near: fn(u32, u32) -> bool) {
    let compare = |name: &str, found: &[u32], expected: &[u32], is_near: fn(u32, u32) -> bool| {
        if let Some(place) = (0..expected.len()).find(|&it| !is_near(found[it], expected[it])) {
            let (invocation, row, found, expected) = (place / WORDS, place % WORDS / 4, found[place], expected[place]);
            panic!("{entry} on {name}, invocation {invocation}, row {row}: {found:#x} for {expected:#x}");
        }
    };
    let (whole, pieces) = (0..INVOCATIONS, [0..3, 3..500, 500..INVOCATIONS]);
    let alone = Launch(entry, &pieces).run(One);
    assert!(alone.iter().filter(|&&it| it != 0).count() > alone.len() / 5);
    compare("one lane", &alone, &on_gpu(entry), is_near);
    for instructions in InstructionSet::available() {
        for ranges in [std::slice::from_ref(&whole), &pieces] {
            compare(&format!("{instructions:?}"), &instructions.run(Launch(entry, ranges)), &alone, |a, b| a == b);
        }
    }
}

#[test]
fn integers_and_booleans_give_a_gpus_bits() {
    assert_agrees("exact_integers", |a, b| a == b);
}

#[test]
fn floats_conversions_and_matrices_give_a_gpus_bits() {
    assert_agrees("exact_floats", |a, b| a == b);
}

#[test]
fn branches_loops_and_calls_give_a_gpus_bits_under_divergence() {
    assert_agrees("exact_control_flow", |a, b| a == b);
}

#[test]
fn pointers_arrays_and_buffers_give_a_gpus_bits_under_divergence() {
    assert_agrees("exact_memory", |a, b| a == b);
}

/// WGSL lets a GPU's sine be 2^-11 off. The tests of `ludus-lanes` hold our own functions to a few units in the last place.
#[test]
fn functions_that_round_are_within_a_gpus_own_error() {
    assert_agrees("rounded_floats", |a, b| {
        (f32::from_bits(a) - f32::from_bits(b)).abs() <= 5e-4 * f32::from_bits(b).abs().max(1.0)
    });
}
