//! How long a model takes to encode a room, and to decode its points in one batch.
//!
//! `neural_bench [MODEL_JSON]`, by default with Ludus's own model.

use ludus_accel::RayScene;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{AdapterChoice, Gpu};
use ludus_neural::admission::ModelScene;
use ludus_neural::decoder::Decoder;
use ludus_neural::model::Model;
use std::path::Path;
use std::time::Instant;

const QUERIES: usize = 1 << 16;

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path)
        .map_err(|error| Error::new(ErrorCode::Io, format!("{}: {error}", path.display()), "check the path"))
}

/// The least of five runs, each until the GPU has finished.
fn time(gpu: &Gpu, what: &str, work: impl Fn() -> Result<wgpu::Buffer>) -> Result<wgpu::Buffer> {
    let (mut least, mut made) = (f64::INFINITY, work()?);
    for _ in 0..5 {
        let start = gpu.wait().map(|()| Instant::now())?;
        made = work()?;
        least = least.min(gpu.wait().map(|()| start.elapsed().as_secs_f64())?);
    }
    println!("{what}: {:.1} ms on the {}", 1e3 * least, gpu.info.name);
    Ok(made)
}

fn main() -> Result<()> {
    let model = match std::env::args().nth(1) {
        Some(name) => Model::read(&name, &String::from_utf8_lossy(&read(name.as_ref())?), |it| {
            read(&Path::new(&name).with_file_name(it))
        })?,
        None => Model::bundled()?,
    };
    let gpu = pollster::block_on(async { Gpu::new(&AdapterChoice::Any.find().await?).await })?;
    let scene = RayScene::new(&ludus_io::formats::builtin::make("room-1")?.scene)?;
    let packet = time(&gpu, "preparing and encoding", || ludus_neural::embed(&gpu, &model, &scene))?;
    let ModelScene { points, space } = ModelScene::new(&model.description, &scene)?;
    let queries = points.iter().map(|it| [space.origin + space.world_units * it[0], it[1], it[2]]);
    let (queries, decoder) = (Vec::from_iter(queries.cycle().take(QUERIES)), Decoder::new(&gpu)?);
    time(&gpu, &format!("decoding {QUERIES} queries"), || decoder.decode(&packet, &queries)).map(drop)
}
