//! Times each pass of a template at 1920 x 1080, on a device with WebGPU's default limits.
//!
//! `cargo xtask bench-passes TEMPLATE SCENE [CONFIGURATION]`

#[allow(dead_code)]
mod host;

use host::{FORMAT, Host, Outcome};
use ludus::embed::{Context, Viewport};
use ludus::{Camera, Graph, GraphOptions};

const SIZE: [u32; 2] = [1920, 1080];
const FRAMES: usize = 64;

fn main() -> Outcome {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [template, scene, configuration @ ..] = &arguments[..] else {
        return Err("give a template, a scene, and perhaps a configuration".into());
    };
    let (mut scene, mut options) = (ludus::load(scene)?.scene, GraphOptions::default());
    if scene.info().lights == 0 {
        let mut builder = scene.edit();
        builder.set_environment([1.0; 3])?;
        scene = builder.build();
    }
    options.configuration = configuration.first().cloned();
    let camera = [scene.cameras().next().map_or_else(|| Camera::framing(&scene), |(_, camera)| Ok(camera))?];
    let host = Host::new(SIZE[0], SIZE[1])?;
    let context = Context::new(&host.device, &host.queue)?;
    let stage = context.prepare(&scene)?;
    let mut view = context.graph_view(FORMAT, &Graph::template(template, &options)?, Default::default())?;
    let mut frames = Vec::new();
    for _ in 0..FRAMES {
        let viewport = Viewport::new(SIZE[0], SIZE[1]);
        host.frame(|encoder| Ok(view.draw(encoder, Some(&host.target), viewport, &stage, &camera)?))?;
        frames.push(view.pass_times());
    }
    // The first half fills the history.
    let settled = &frames[FRAMES / 2..];
    println!("{}, the median of {} frames", host.device.adapter_info().name, settled.len());
    for (place, (name, _)) in frames[FRAMES - 1].iter().enumerate() {
        let mut times = Vec::from_iter(settled.iter().filter_map(|it| Some(it.get(place)?.1)));
        times.sort();
        println!("{:7.2} ms  {name}", 1e3 * times[times.len() / 2].as_secs_f64());
    }
    println!("{} failed pixels", view.failures().iter().map(|it| it.pixels).sum::<u32>());
    Ok(())
}
