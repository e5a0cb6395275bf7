//! Every kind of overlay: `cargo run --release -p ludus --example overlays [FONT...]`.
//!
//! Name fonts that have Hangul and Arabic to see those lines.

mod host;

use host::{FORMAT, Host, Outcome};
use ludus::embed::{Context, Fxaa, Pen, Viewport};
use ludus::{Camera, Light, Material, Mesh, RasterSettings, SceneBuilder, Texture, Transform};

fn main() -> Outcome {
    let mut builder = SceneBuilder::new();
    let grey = builder.add_material(Material::diffuse([0.3; 3]))?;
    let red = builder.add_material(Material::metallic_roughness([0.6, 0.08, 0.05], 0.0, 0.3))?;
    let floor = builder.add_mesh(Mesh::quad([-6.0, 0.0, -6.0], [0.0, 0.0, 12.0], [12.0, 0.0, 0.0]), &[grey])?;
    builder.add_instance(floor, Transform::IDENTITY)?;
    let ball = builder.add_mesh(Mesh::sphere(0.7), &[red])?;
    let chosen = builder.add_instance(ball, Transform::IDENTITY.translated([1.2, 0.7, -1.0]))?;
    let block = builder.add_mesh(Mesh::cuboid([-0.5, 0.0, -0.5], [0.5, 1.0, 0.5]), &[grey])?;
    let turned = Transform::IDENTITY.rotated([0.0, 1.0, 0.0], 25.0).translated([0.9, 0.0, 0.9]);
    builder.add_instance(block, turned)?;
    builder.add_light(Light::directional([0.6, -1.0, -0.3], [2.5, 2.3, 2.0]))?;
    builder.set_environment([0.15, 0.2, 0.3])?;

    let host = Host::new(896, 504)?;
    let context = Context::new(&host.device, &host.queue)?;
    let stage = context.prepare(&builder.build())?;
    let mut view = context.view(FORMAT, RasterSettings::default())?;
    view.output().fxaa = Fxaa::Balanced;
    for font in std::env::args().skip(1) {
        view.add_font(std::fs::read(font)?)?;
    }

    let mut overlay = view.overlay();
    for step in (-6..=6i8).map(f32::from) {
        overlay.line([step, 0.0, -6.0], [step, 0.0, 6.0], Pen::new([1.0, 1.0, 1.0, 0.15], 1.0));
        overlay.line([-6.0, 0.0, step], [6.0, 0.0, step], Pen::new([1.0, 1.0, 1.0, 0.15], 1.0));
    }
    overlay.outline(&[chosen], Pen::new([1.0, 0.4, 0.02, 1.0], 3.0));
    overlay.cuboid([-0.55, 0.0, -0.55], [0.55, 1.05, 0.55], turned, Pen::new([0.1, 0.9, 0.9, 1.0], 2.0));
    overlay.axes(turned, 1.0, Pen::new([1.0; 4], 4.0).on_top());
    overlay.sphere([3.0, 0.6, 0.0], 0.6, Pen::new([1.0, 0.9, 0.2, 1.0], 2.0));
    overlay.label([3.0, 1.6, 0.0], "trigger", 18.0, [1.0, 0.9, 0.2, 1.0]);

    let checks = (0..64 * 64).map(|k| if (k / 16 + k / 1024) % 2 == 0 { [255, 190, 40, 255] } else { [0; 4] });
    overlay.rectangle([16.0, 16.0, 260.0, 200.0], [0.0, 0.0, 0.0, 0.8]);
    overlay.scissor(Some([16.0, 16.0, 260.0, 200.0]));
    overlay.text([28.0, 24.0], "Shaped text, cut off by a scissor\n안녕하세요\nمرحبا بالعالم", 22.0, [1.0; 4]);
    overlay.sprite([28.0, 136.0, 64.0, 64.0], &Texture::from_srgb(64, 64, checks.collect())?, [1.0; 4])?;
    overlay.screen_line([110.0, 200.0], [320.0, 130.0], Pen::new([0.3, 0.6, 1.0, 1.0], 8.0));

    let camera = Camera::look_at([2.0, 3.0, 6.0], [0.3, 0.7, 0.0])?;
    host.frame(|encoder| Ok(view.draw(encoder, &host.target, Viewport::new(896, 504), &stage, &camera)?))?;
    host.save("overlays.png")
}
