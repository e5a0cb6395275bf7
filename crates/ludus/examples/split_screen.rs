//! Four views of one stage in one texture: `cargo run --release -p ludus --example split_screen [SCENE]`.

mod host;

use host::{FORMAT, Host, Outcome};
use ludus::embed::{Context, Fxaa, Scaling, Viewport};
use ludus::{Camera, DebugView, RasterSettings, Shading};

fn main() -> Outcome {
    let scene = ludus::load(std::env::args().nth(1).unwrap_or("builtin:cornell-box".into()))?.scene;
    let camera = scene.cameras().next().map_or_else(|| Camera::framing(&scene), |(_, camera)| Ok(camera))?;
    let host = Host::new(896, 504)?;
    let context = Context::new(&host.device, &host.queue)?;
    let stage = context.prepare(&scene)?;

    let pictures = [
        ("Deferred, Fit", Shading::Deferred, None, Scaling::Fit),
        ("Forward with MSAA, Fill", Shading::Forward, None, Scaling::Fill),
        ("Normals, Stretch", Shading::Forward, Some(DebugView::Normal), Scaling::Stretch),
        ("Wireframe, IntegerFit", Shading::Forward, Some(DebugView::Wireframe), Scaling::IntegerFit),
    ];
    host.frame(|encoder| {
        for (number, (title, shading, debug_view, scaling)) in (0..).zip(pictures) {
            let mut settings = RasterSettings::default();
            (settings.shading, settings.debug_view, settings.msaa) = (shading, debug_view, shading == Shading::Forward);
            let mut view = context.view(FORMAT, settings)?;
            view.output().fxaa = if settings.msaa { Fxaa::Off } else { Fxaa::Balanced };
            view.overlay().text([6.0, 76.0], title, 8.0, [1.0; 4]);
            let viewport = Viewport::new(896, 504).cell([number % 2, number / 2], [2, 2]);
            view.draw(encoder, &host.target, viewport.with_virtual_screen([120.0, 110.0], scaling), &stage, &camera)?;
        }
        Ok(())
    })?;
    host.save("split-screen.png")
}
