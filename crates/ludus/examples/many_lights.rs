//! 4,096 small lights among 1,024 pillars: `cargo run --release -p ludus --example many_lights`.

mod host;

use host::{FORMAT, Host, Outcome};
use ludus::embed::{Context, Fxaa, Viewport};
use ludus::{Camera, Light, Material, Mesh, RasterSettings, SceneBuilder, Transform};

fn main() -> Outcome {
    let mut builder = SceneBuilder::new();
    let stone = builder.add_material(Material::metallic_roughness([0.7; 3], 0.0, 0.4))?;
    let floor = builder.add_mesh(Mesh::quad([-1.0, 0.0, -1.0], [0.0, 0.0, 66.0], [66.0, 0.0, 0.0]), &[stone])?;
    builder.add_instance(floor, Transform::IDENTITY)?;
    let pillar = builder.add_mesh(Mesh::cuboid([-0.2, 0.0, -0.2], [0.2, 1.2, 0.2]), &[stone])?;
    for number in 0..4096u16 {
        let (x, z) = (f32::from(number % 64), f32::from(number / 64));
        let color = [0.0, 2.1, 4.2].map(|phase: f32| 0.3 * (0.5 + 0.5 * (0.9 * x + 2.3 * z + phase).sin()).powi(3));
        builder.add_light(Light::point([x, 0.35, z], color).with_range(1.2))?;
        if number % 2 == 0 && number / 64 % 2 == 0 {
            builder.add_instance(pillar, Transform::IDENTITY.translated([x + 0.5, 0.0, z + 0.5]))?;
        }
    }

    let host = Host::new(896, 504)?;
    let context = Context::new(&host.device, &host.queue)?;
    let stage = context.prepare(&builder.build())?;
    let mut view = context.view(FORMAT, RasterSettings::default())?;
    view.output().fxaa = Fxaa::Fast;
    let camera = Camera::look_at([4.0, 7.0, -3.0], [14.0, 0.0, 12.0])?;
    // Pass times arrive with a later frame.
    for _ in 0..3 {
        host.frame(|encoder| Ok(view.draw(encoder, &host.target, Viewport::new(896, 504), &stage, &camera)?))?;
    }
    println!("{:#?}\n{:#?}\n{:#?}", stage.report(), view.report(), context.memory());
    view.pass_times().for_each(|(pass, time)| println!("{pass:>12} {time:.2?}"));
    host.save("many-lights.png")
}
