//! Times the way from saving a shader of `path-tracer` to its pixels, in an application that watches the graph.
//!
//! `cargo xtask bench-reload [SCENE]`

#[allow(dead_code)]
mod host;

use host::{FORMAT, Host, Outcome};
use ludus::embed::{Context, Viewport};
use ludus::{Camera, GraphOptions, GraphWatcher};
use std::time::{Duration, Instant, SystemTime};

const EDITS: usize = 9;
const SIDE: u32 = 256;

fn main() -> Outcome {
    let scene = ludus::load(std::env::args().nth(1).unwrap_or("builtin:cornell-box".into()))?.scene;
    let camera = [scene.cameras().next().map_or_else(|| Camera::framing(&scene), |(_, camera)| Ok(camera))?];
    let (host, temporary) = (Host::new(SIDE, SIDE)?, tempfile::tempdir()?);
    let (context, folder) = (Context::new(&host.device, &host.queue)?, temporary.path().join("graph"));
    ludus_graph::package::scaffold::new_graph(&folder, "path-tracer", None, &Default::default())?;
    let (stage, shader) = (context.prepare(&scene)?, folder.join("main_shaders/path.wgsl"));
    let (source, watcher) = (std::fs::read_to_string(&shader)?, GraphWatcher::new(&folder, GraphOptions::default()));
    let opened = || loop {
        match watcher.poll() {
            Some(graph) => return graph,
            None => std::thread::sleep(Duration::from_micros(200)),
        }
    };
    let mut view = context.graph_view(FORMAT, &opened()?, Default::default())?;
    let mut rows = Vec::new();
    for edit in 0..=EDITS {
        // No two runs may make the same kernel, or the driver would have it cached.
        let gain = 1.0 + SystemTime::UNIX_EPOCH.elapsed()?.subsec_micros() as f32 * 1e-6;
        let start = Instant::now();
        ludus_graph::write_file(
            &shader,
            source.replace("return radiance;", &format!("return {gain:?} * radiance;")).as_bytes(),
        )?;
        view.replace(&opened()?)?;
        let noticed = start.elapsed();
        while view.activation().is_pending {
            host.frame(|encoder| {
                Ok(view.draw(encoder, Some(&host.target), Viewport::new(SIDE, SIDE), &stage, &camera)?)
            })?;
        }
        view.activation().failure.clone().map_or(Ok(()), Err)?;
        let (all, driver) = (start.elapsed(), view.activation().driver_time);
        // The first frame also prepares the scene.
        rows.extend((edit > 0).then_some([
            all,
            driver,
            all - driver,
            noticed,
            view.activation().compile_time - driver,
        ]));
    }
    println!("{}, the median of {EDITS} edits", host.device.adapter_info().name);
    let names = [
        "from saving to pixels",
        "in wgpu and the driver",
        "in Ludus (under 150 ms)",
        "  noticing and checking the files",
        "  linking for the scene",
    ];
    for (column, name) in names.into_iter().enumerate() {
        rows.sort_by_key(|row| row[column]);
        println!("{:7.1} ms  {name}", 1e3 * rows[EDITS / 2][column].as_secs_f64());
    }
    Ok(())
}
