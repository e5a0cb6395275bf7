//! Ray graphs in a host's frames.

use super::*;
use crate::graphs::activation::eventually;
use crate::graphs::project::{at, draw, read, view};
use ludus::{ErrorCode, GraphRenderer, Transform};

#[test]
fn a_mean_stops_at_its_limit_and_restarts_when_the_camera_moves() {
    let project = Project::kernel("return vec3(f32(launch.age), f32(get_scene_info().revision), 9.0);");
    project.add(json!({"id": "mean", "kind": "Accumulate", "samples": 3}));
    project.wire("trace.color>mean.color mean.color>output.texture");
    let (mut view, stage) = (project.view(), card_stage());
    let frames = [0; 5].map(|_| (draw(&mut view, &stage, &above()).at(9, 9)[0], view.has_pending_samples()));
    assert_eq!(frames, [(0.0, true), (0.5, true), (1.0, false), (1.0, false), (1.0, false)]);
    assert_eq!(draw(&mut view, &stage, &above().with_orthographic_height(3.0)).at(9, 9), [0.0, 1.0, 9.0]);
    assert_eq!(draw(&mut view, &card_stage(), &above()).at(9, 9), [0.0, 2.0, 9.0]);

    project.add(json!({"id": "tonemap", "kind": "ToneMap", "exposure": 2}));
    project.wire("mean.color>tonemap.color tonemap.color>output.texture");
    assert!((draw(&mut project.view(), &stage, &above()).at(9, 9)[2] - 18.0 / 19.0).abs() < 2e-3);
}

#[test]
fn the_last_frame_tells_where_a_point_was() {
    let project = Project::kernel(
        "let hit = trace_closest(queries, launch.camera_ray).hit;
        return vec3(max(project_to_pixel(get_previous_camera(), get_previous_position(hit)).xy, vec2(0.0)), 0.0);",
    );
    let (mut view, stage) = (project.view(), card_stage());
    let mut seen = |stage: &Stage, height: f32| {
        at(&read(&mut view, "color", stage, &above().with_orthographic_height(height)), 35, 32)[0]
    };
    assert!((seen(&stage, 2.0) - 35.5).abs() < 1e-3 && (seen(&stage, 4.0) - 39.0).abs() < 1e-3);
    let mut builder = stage.scene().edit();
    builder
        .set_transform(stage.scene().instances().next().unwrap().0, Transform::IDENTITY.translated([0.25, 0.0, 0.0]))
        .unwrap();
    let moved = stage.update(&builder.build()).unwrap();
    assert!((seen(&moved, 4.0) - 31.5).abs() < 1e-3 && (seen(&moved, 4.0) - 35.5).abs() < 1e-3);
}

#[test]
fn failed_pixels_are_magenta_and_a_graph_that_cannot_run_never_takes_over() {
    let project = Project::kernel("return vec3(select(0.5, -1.0, launch.position_pixel.x == 3u));");
    let (mut view, stage) = (project.view(), card_stage());
    let picture = draw(&mut view, &stage, &above());
    assert_eq!([picture.at(3, 9), picture.at(4, 9)], [[1.0, 0.0, 1.0], [0.5; 3]]);
    eventually(|| Some(draw(&mut view, &stage, &above())).filter(|_| !view.failures().is_empty()));
    assert!(matches!(view.failures(), [it] if (it.reason, it.pixels, it.example[0]) == (9, 64, 3)));

    project.set("trace", "invocation", json!({"dimensions": "ColorTarget", "traversal": "NativeQuery"}));
    view.replace(&project.open().unwrap()).unwrap();
    eventually(|| {
        assert_eq!(draw(&mut view, &stage, &above()), picture);
        (!view.activation().is_pending).then_some(())
    });
    assert_eq!(view.activation().failure.as_ref().unwrap().code(), ErrorCode::RenderGraphCapability);

    view.replace(&Project::kernel("return vec3(2.0);").open().unwrap()).unwrap();
    let picture = eventually(|| Some(draw(&mut view, &stage, &above())).filter(|_| !view.activation().is_pending));
    assert!(picture.at(3, 9) == [2.0; 3] && view.failures().is_empty());
}

#[test]
fn raster_is_selected_when_it_is_forced_or_rays_cannot_run() {
    let [raster, compute, native] =
        [template("raster", &[]), template("path-tracer", &[]), template("path-tracer", &["Traversal=NativeQuery"])]
            .map(|it| it.graph);
    assert_eq!(native.renderer(), GraphRenderer::HardwareRayTracing);
    let select = |rays, forces| HOST.context.select_graph(&raster, rays, forces).unwrap().renderer();
    assert_eq!(select(Some(&compute), false), GraphRenderer::ComputeRayTracing);
    assert_eq!(
        [select(Some(&compute), true), select(Some(&native), false), select(None, false)],
        [GraphRenderer::Raster; 3]
    );
    assert!(HOST.context.select_graph(&compute, None, false).is_err());
    assert!(draw(&mut view(&compute, |_| {}), &card_stage(), &above()).mean() > 0.5);
}

#[test]
fn a_denoise_node_smooths_frames_and_files() {
    let project = Project::kernel("return vec3(0.2 + 0.6 * sample_scene_random(queries));");
    project.add(json!({"id": "mean", "kind": "Accumulate", "samples": 1}));
    project.add(json!({"id": "denoise", "kind": "Denoise", "quality": "Fast"}));
    project.wire("trace.color>mean.color mean.color>denoise.color denoise.color>output.texture");
    let roughness =
        |pixels: &[[f32; 3]]| pixels.windows(2).map(|pair| (pair[0][0] - pair[1][0]).abs()).sum::<f32>() / 4096.0;
    let (mut view, stage) = (project.view(), card_stage());
    assert!(roughness(&draw(&mut view, &stage, &above()).pixels) > 0.15);
    let settled = eventually(|| Some(draw(&mut view, &stage, &above())).filter(|_| !view.has_pending_samples()));
    assert!(roughness(&settled.pixels) < 0.02 && (settled.mean() - 0.5).abs() < 0.01);
    assert!(roughness(render(&card_import(64, 1), project.request()).unwrap().pixels()) < 0.02);
}
