//! Frames that are too slow for one submission.

use super::host::*;
use ludus::embed::{View, Viewport, wgpu};
use ludus::internal::{graph_frame_time, view_frame_time};
use ludus::{Camera, Graph, GraphOptions, Material, Mesh, Scene, Shading, Transform};
use std::time::Duration;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
/// Such a frame is cut into three pieces.
const SLOW: Duration = Duration::from_millis(500);

/// The yard, with enough triangles that they are shared among submissions, in the middle of a mesh too.
fn crowded_yard() -> Scene {
    let mut builder = yard([0.0; 3]);
    let corner = |k: u32| [(k % 101) as f32 / 50.0, (k / 101) as f32 / 50.0, 0.0];
    let cells = (0..101 * 100).filter(|k| k % 101 < 100).flat_map(|k| [[k, k + 1, k + 102], [k, k + 102, k + 101]]);
    let sheet = Mesh::new(&Vec::from_iter((0..101 * 101).map(corner)), &Vec::from_iter(cells));
    let paint = builder.add_material(Material::diffuse([0.7, 0.2, 0.6])).unwrap();
    let sheet = builder.add_mesh(sheet, &[paint]).unwrap();
    for k in 0..15u8 {
        builder
            .add_instance(
                sheet,
                Transform::IDENTITY.translated([f32::from(k) / 2.0 - 4.0, -3.0, 0.6 + f32::from(k) / 50.0]),
            )
            .unwrap();
    }
    builder.build()
}

fn slow(view: View) -> View {
    view_frame_time(&view).observe(SLOW);
    view
}

#[test]
fn a_cut_frame_has_the_pixels_of_a_whole_one() {
    let (stage, camera) = (HOST.context.prepare(&crowded_yard()).unwrap(), in_yard([0.0; 3]));
    for settings in [settings(Shading::Forward, |it| (it.msaa, it.shadows) = (true, false)), plain(Shading::Deferred)] {
        let whole = HOST.draw(&mut HOST.view(settings), &stage, &camera);
        assert!(whole.mean() > 0.05 && HOST.draw(&mut slow(HOST.view(settings)), &stage, &camera) == whole);
    }
}

#[test]
fn cut_frames_that_overtake_the_hosts_commands_keep_each_picture_apart() {
    let stage = HOST.context.prepare(&yard([0.0; 3]).build()).unwrap();
    let (cameras, settings) = ([0.0, 2.0, 4.0].map(|x| in_yard([x, 0.0, 0.0])), plain(Shading::Deferred));
    let (targets, mut view) = ([(); 3].map(|()| HOST.target(SIDE, SIDE, FORMAT)), HOST.view(settings));
    view_frame_time(&view).observe(Duration::ZERO);
    HOST.submit(|encoder| {
        for (target, camera) in targets.iter().zip(&cameras) {
            view.draw(encoder, target, Viewport::new(SIDE, SIDE), &stage, camera).unwrap();
            view_frame_time(&view).observe(SLOW);
        }
    });
    let alone = |camera: &Camera| HOST.draw(&mut HOST.view(settings), &stage, camera);
    assert!(targets.iter().zip(&cameras).all(|(target, camera)| HOST.read(target) == alone(camera)));
    assert!(HOST.draw(&mut view, &stage, &cameras[2]) == alone(&cameras[2]), "the shadows that it keeps are right");
}

#[test]
fn a_hosted_graph_gives_the_same_pixels_when_its_passes_are_cut() {
    let import = ludus::load("builtin:cornell-box").unwrap();
    let (stage, cameras) = (HOST.context.prepare(&import.scene).unwrap(), [import.scene.cameras().next().unwrap().1]);
    for name in ["forward-lit", "visibility-buffer", "restir-di"] {
        let graph = Graph::template(name, &GraphOptions::default()).unwrap();
        let [whole, cut] = [Duration::ZERO, SLOW].map(|took| {
            let mut view = HOST.context.graph_view(FORMAT, &graph, Default::default()).unwrap();
            let target = HOST.target(SIDE, SIDE, FORMAT);
            for _ in 0..3 {
                HOST.submit(|it| view.draw(it, Some(&target), Viewport::new(SIDE, SIDE), &stage, &cameras)).unwrap();
                graph_frame_time(&view).observe(took);
            }
            HOST.read(&target)
        });
        assert!(whole.mean() > 0.01 && cut == whole, "{name}");
    }
}
