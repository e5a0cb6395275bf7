//! How raster scales, as ratios within one run: `cargo xtask bench-raster`.

#[allow(dead_code)]
mod host;

use host::{FORMAT, Host, Outcome};
use ludus::embed::{Context, Stage, View, Viewport};
use ludus::{Camera, Light, Material, Mesh, RasterSettings, SceneBuilder, Shading, Transform};
use std::time::{Duration, Instant};

/// The least of several runs, in milliseconds.
fn best(runs: u32, mut run: impl FnMut() -> Outcome<Duration>) -> Outcome<f64> {
    let times = (0..runs).map(|_| run()).collect::<Outcome<Vec<_>>>()?;
    Ok(1e3 * times.into_iter().min().unwrap_or_default().as_secs_f64())
}

/// The time to cull, record and finish a frame's commands, and then the time until the GPU has run them.
fn frame(host: &Host, view: &mut View, viewport: Viewport, stage: &Stage, camera: &Camera) -> Outcome<[Duration; 2]> {
    let start = Instant::now();
    let mut encoder = host.device.create_command_encoder(&Default::default());
    view.draw(&mut encoder, &host.target, viewport, stage, camera)?;
    let (commands, recorded) = (encoder.finish(), start.elapsed());
    host.queue.submit([commands]);
    host.frame(|_| Ok(()))?;
    Ok([recorded, start.elapsed() - recorded])
}

/// Every instance is in view, and neighbours differ in mesh and material.
fn instances(host: &Host, context: &Context) -> Outcome {
    let mut times = Vec::new();
    for (count, reference) in [(10_000u32, false), (100_000, false), (100_000, true)] {
        let (mut builder, mut meshes) = (SceneBuilder::new(), Vec::new());
        for kind in (1..=8u8).map(f32::from) {
            let material = builder.add_material(Material::diffuse([0.1 * kind; 3]))?;
            meshes.push(builder.add_mesh(Mesh::cuboid([0.0; 3], [0.1 * kind; 3]), &[material])?);
        }
        let place =
            |k: u32| Transform::IDENTITY.translated([(k % count.isqrt()) as f32, 0.0, (k / count.isqrt()) as f32]);
        let ids = (0..count)
            .map(|k| builder.add_instance(meshes[k as usize % 8], place(k)))
            .collect::<Result<Vec<_>, _>>()?;
        builder.set_environment([1.0; 3])?;
        let (scene, mut settings) = (builder.build(), RasterSettings::default());
        settings.reference = reference;
        let (stage, mut view, camera) =
            (context.prepare(&scene)?, context.view(FORMAT, settings)?, Camera::framing(&scene)?);
        let time = best(9, || Ok(frame(host, &mut view, Viewport::new(256, 256), &stage, &camera)?[0]))?;
        let moving = best(9, || {
            let (start, mut builder) = (Instant::now(), scene.edit());
            ids[..100].iter().try_for_each(|&id| builder.set_transform(id, place(1)))?;
            stage.update(&builder.build())?;
            Ok(start.elapsed())
        })?;
        let (mode, report) = (if reference { "reference" } else { "optimised" }, view.report());
        println!(
            "{:>6} instances, {mode}: {time:7.2} ms of CPU in {} draws; moving 100 takes {moving:.3} ms",
            report.visible, report.draws
        );
        times.push(time);
    }
    println!("  100,000 over 10,000: {:.1} (at most 20)", times[1] / times[0]);
    println!("  optimised over reference: {:.3} (at most 0.2)", times[1] / times[2]);
    Ok(())
}

fn lights(host: &Host, context: &Context, viewport: Viewport) -> Outcome {
    let mut builder = SceneBuilder::new();
    let grey = builder.add_material(Material::metallic_roughness([0.7; 3], 0.0, 0.4))?;
    let floor = builder.add_mesh(Mesh::quad([0.0; 3], [0.0, 0.0, 64.0], [64.0, 0.0, 0.0]), &[grey])?;
    builder.add_instance(floor, Transform::IDENTITY)?;
    for k in 0..4096u16 {
        builder.add_light(Light::point([f32::from(k % 64), 0.3, f32::from(k / 64)], [0.2; 3]).with_range(1.0))?;
    }
    let (stage, camera) = (context.prepare(&builder.build())?, Camera::look_at([32.0, 26.0, 2.0], [32.0, 0.0, 26.0])?);
    let mut times = Vec::new();
    for shading in [Shading::Forward, Shading::Clustered, Shading::Deferred] {
        let mut settings = RasterSettings::default();
        (settings.shading, settings.shadows) = (shading, false);
        let mut view = context.view(FORMAT, settings)?;
        times.push(best(4, || Ok(frame(host, &mut view, viewport, &stage, &camera)?[1]))?);
        println!("4,096 lights, {shading:?}: {:.2} ms on the device", times[times.len() - 1]);
    }
    println!("  full list over clustered: {:.1} (at least 10)", times[0] / times[1]);
    Ok(())
}

fn deforming(context: &Context, host: &Host) -> Outcome {
    let positions = |lift: f32| Vec::from_iter((0..256 * 256).map(|k| [(k % 256) as f32, lift, (k / 256) as f32]));
    let cells = (0..255 * 255).map(|k| k / 255 * 256 + k % 255);
    let triangles = Vec::from_iter(cells.flat_map(|k| [[k, k + 256, k + 1], [k + 1, k + 256, k + 257]]));
    let mut builder = SceneBuilder::new();
    let grey = builder.add_material(Material::diffuse([0.5; 3]))?;
    let cloth = builder.add_mesh(Mesh::new(&positions(0.0), &triangles), &[grey])?;
    builder.add_instance(cloth, Transform::IDENTITY)?;
    let (mut stage, mut lift) = (context.prepare(&builder.build())?, 0.0);
    let time = best(9, || {
        lift += 1.0;
        host.frame(|_| Ok(()))?;
        let (moved, start, mut builder) = (positions(lift), Instant::now(), stage.scene().edit());
        builder.set_vertices(cloth, &moved, &[])?;
        stage = stage.update(&builder.build())?;
        Ok(start.elapsed())
    })?;
    println!("replacing 65,536 vertices: {time:.2} ms of CPU");
    Ok(())
}

fn main() -> Outcome {
    let host = Host::new(1920, 1080)?;
    let (context, adapter) = (Context::new(&host.device, &host.queue)?, host.device.adapter_info());
    let is_software = adapter.device_type == ludus::embed::wgpu::DeviceType::Cpu;
    println!("{}{}", adapter.name, if is_software { ", whose times say nothing about a GPU" } else { "" });
    instances(&host, &context)?;
    lights(&host, &context, if is_software { Viewport::new(640, 360) } else { Viewport::new(1920, 1080) })?;
    deforming(&context, &host)
}
