//! Times four jobs through the library, and prints their seconds as JSON. `cargo xtask bench wide interface` runs it.
//!
//! `interface_bench SCENE cpu|gpu SIDE SAMPLES`

use ludus::{Device, Import, Material, Renderer};
use std::time::Instant;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [path, device, side, samples] = arguments.as_slice() else {
        return Err("give a scene, cpu or gpu, the side of the image, and the samples".into());
    };
    let mut start = Instant::now();
    let mut lap = || std::mem::replace(&mut start, Instant::now()).elapsed().as_secs_f64();

    let Import { scene, mut settings, .. } = ludus::load(path)?;
    (settings.width, settings.height, settings.samples) = (side.parse()?, side.parse()?, 1);
    let renderer = Renderer::new(if device == "cpu" { Device::Cpu } else { Device::Gpu })?;
    let mut render = renderer.start(&scene, &settings)?;
    render.finish()?;
    let first = lap();

    render.set_samples(1 + samples.parse::<u32>()?);
    while !render.advance()?.is_done() {}
    let warm = lap();

    render.image()?;
    let read = lap();

    let mut edited = scene.edit();
    for (material, _) in scene.materials() {
        edited.set_material(material, Material::diffuse([0.3; 3]))?;
    }
    render.update(&edited.build(), &settings)?;
    render.finish()?;
    let edit = lap();

    println!(r#"{{"first": {first}, "warm": {warm}, "read": {read}, "edit": {edit}}}"#);
    Ok(())
}
