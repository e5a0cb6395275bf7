//! Full-screen and compute passes, histories, the built-in filters and the pool.

use super::project::*;
use crate::raster::host::{HOST, SIDE, above, add, assert_pixel, square};
use ludus::embed::{Stage, Viewport};
use ludus::{Camera, ErrorCode, Material, SceneBuilder};
use serde_json::json;

const SOURCE: (&str, &str) = ("source", "ColorTexture");
const HALF: (&str, &str) = ("color", "RGBA16Float");

/// A quarter of the picture is grey.
fn stage() -> Stage {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(1.0), Material::diffuse([0.5; 3]), [0.0; 3]);
    HOST.context.prepare(&builder.build()).unwrap()
}

#[test]
fn a_history_holds_the_last_frame_and_starts_over_with_the_size() {
    let project = Project::flat();
    project.target("sum", "RGBA32Float");
    project.set("sum", "history", true);
    let wgsl = "fn run(pixel: Pixel) -> vec4f { return vec4(textureLoad(last, pixel.index, 0).x + textureLoad(source, pixel.index, 0).x, f32(frame.age), frame.seconds, 1.0); }";
    project.pass("add", &[SOURCE, ("last", "ColorTexture")], &[("color", "RGBA32Float")], wgsl);
    project.wire("raster.color>add.source sum.previous>add.last sum.texture>add.color add.color>export.texture");
    let (stage, mut view) = (stage(), project.view());
    view.set_time_and_jitter(7.0, [0.0; 2]).unwrap();
    assert_eq!(
        [0; 3].map(|_| draw(&mut view, &stage, &above()).at(32, 32)),
        [[0.5, 0.0, 7.0], [1.0, 1.0, 7.0], [1.5, 2.0, 7.0]]
    );
    assert_eq!(try_draw(&mut view, Viewport::new(32, 32), &stage, &[above()]).unwrap().at(16, 16), [0.5, 0.0, 7.0]);
    project.set("tonemap", "enabled", true);
    project.set("tonemap", "curve", "Reinhard");
    project.wire("add.color>tonemap.color tonemap.color>export.texture");
    let mut view = project.view();
    let shown = [0; 3].map(|_| draw(&mut view, &stage, &above()).at(32, 32)[0]);
    assert!((shown[2] - 1.5 / 2.5).abs() < 2e-3, "a history keeps the light from before the curve: {shown:?}");
    project.edit(
        "add.wgsl",
        "textureLoad(last, pixel.index, 0)",
        "textureSampleLevel(last, linear_sampler, pixel.uv, 0.0)",
    );
    assert_eq!(project.open().unwrap_err().location().unwrap().source, "add.wgsl");
}

#[test]
fn depth_gives_the_position_and_where_the_last_frame_saw_it() {
    let project = Project::flat();
    ["place", "motion"].iter().for_each(|id| project.target(id, "RGBA32Float"));
    let wgsl = "fn run(pixel: Pixel) -> Targets {
        let depth = textureLoad(depths, pixel.index, 0).x;
        return Targets(vec4(world_position_at(pixel.uv, depth), 1.0), vec4(previous_uv_at(pixel.uv, depth) - pixel.uv, 0.0, 0.0));
    }";
    project.pass(
        "find",
        &[("depths", "DepthTexture"), ("view", "View"), SOURCE],
        &[("place", "RGBA32Float"), ("motion", "RGBA32Float")],
        wgsl,
    );
    project.wire("raster.depth>find.depths raster.color>find.source camera.view>find.view place.texture>find.place motion.texture>find.motion find.place>export.texture");
    let (stage, camera) = (stage(), |x| Camera::look_at([x, 0.0, 2.0], [x, 0.0, 0.0]).unwrap().with_vertical_fov(90.0));
    for is_reversed in [true, false] {
        project.set("depth", "reverse_z", is_reversed);
        let mut view = project.view();
        let (place, motion) = (
            at(&read(&mut view, "place", &stage, &camera(0.0)), 35, 30),
            at(&read(&mut view, "motion", &stage, &camera(0.25)), 30, 30),
        );
        let expected = [3.5 / 16.0, 1.5 / 16.0, 0.0, 0.25 / 4.0, 0.0];
        assert!(
            [place[0], place[1], place[2], motion[0], motion[1]]
                .iter()
                .zip(expected)
                .all(|(found, it)| (found - it).abs() < 1e-3),
            "{place:?} {motion:?}"
        );
    }
}

#[test]
fn compute_passes_share_a_buffer_and_write_a_texture() {
    let project = Project::flat();
    project.add(json!({"id": "tally", "kind": "Buffer", "bytes": 16}));
    project.target("shown", "RGBA16Float");
    let count = "fn run(thread: Thread) { if textureLoad(source, thread.id.xy, 0).x > 0.0 { atomicAdd(&tally[0], 1u); } atomicAdd(&tally[1], 1u); }";
    project.pass("count", &[SOURCE], &[("tally", "Bytes")], count);
    project.set("count", "invocation", json!({"dimensions": [64, 61, 1]}));
    project.edit(
        GRAPH,
        "\"type\": \"Buffer\", \"required\": true",
        "\"type\": \"Buffer\", \"required\": true, \"element\": \"atomic_u32\"",
    );
    project.pass(
        "show",
        &[("tally", "Buffer")],
        &[HALF],
        "fn run(thread: Thread) { textureStore(color, thread.id.xy, vec4f(tally[0])); }",
    );
    project.wire("raster.color>count.source tally.buffer>count.tally count.tally>show.tally shown.texture>show.color show.color>export.texture");
    let (stage, mut view) = (stage(), project.view());
    assert_eq!([0; 2].map(|_| draw(&mut view, &stage, &above()).at(63, 63)), [[1024.0, 3904.0, 0.0]; 2]);
    project.edit(GRAPH, "\"format\": \"Bytes\", \"load\": \"Clear\"", "\"format\": \"Bytes\", \"load\": \"Load\"");
    let mut view = project.view();
    draw(&mut view, &stage, &above());
    assert_eq!(try_draw(&mut view, Viewport::new(SIDE, 62), &stage, &[above()]).unwrap().at(0, 0)[1], 2.0 * 3904.0);
}

#[test]
fn a_tone_map_exposes_curves_and_encodes_once() {
    let (project, stage) = (Project::flat(), stage());
    project.set("tonemap", "enabled", true);
    project.set("tonemap", "exposure", 2);
    project.set("tonemap", "curve", "Reinhard");
    assert!((at(&read(&mut project.view(), "color", &stage, &above()), 32, 32)[0] - 0.7354).abs() < 1e-3);
    assert_pixel(draw(&mut project.view(), &stage, &above()).at(32, 32), [0.5; 3]);
    project.set("tonemap", "exposure", 1);
    project.set("tonemap", "curve", "PbrNeutral");
    assert_pixel(draw(&mut project.view(), &stage, &above()).at(32, 32), [0.46; 3]);
}

#[test]
fn bilinear_upscaling_blends_and_fsr_keeps_an_edge_sharper() {
    let project = Project::flat();
    project.set("renderSize", "scale", json!([1, 2]));
    let edge = "fn edge(uv: vec2f, width: f32) -> f32 { return mix(0.2, 0.8, saturate((uv.x + 0.4 * uv.y - 0.7) / width + 0.5)); }";
    project.pass(
        "paint",
        &[],
        &[HALF],
        &format!("{edge} fn run(pixel: Pixel) -> vec4f {{ return vec4(edge(pixel.uv, 1.0 / 32.0)); }}"),
    );
    project.edit(GRAPH, "\"load\": \"Clear\"", "\"load\": \"Load\"");
    project.target("large", "RGBA16Float");
    project.add(json!({"id": "upscale", "kind": "Upscale", "algorithm": "bilinear"}));
    project.wire("raster.color>paint.color paint.color>upscale.color large.texture>upscale.destination upscale.color>export.texture");
    let stage = stage();
    let (small, blended) =
        (read(&mut project.view(), "color", &stage, &above()), draw(&mut project.view(), &stage, &above()));
    let weighted = [(16, 15, 9.0), (17, 15, 3.0), (16, 16, 3.0), (17, 16, 1.0)]
        .iter()
        .map(|&(x, y, weight)| at(&small, x, y)[0] * weight / 16.0);
    assert_pixel(blended.at(33, 31), [weighted.sum(); 3]);
    let error = |picture: &crate::raster::host::Picture| {
        let truth =
            |k: usize| 0.2 + 0.6 * ((k % 64) as f32 + 0.5 + 0.4 * ((k / 64) as f32 + 0.5) - 44.8 + 0.5).clamp(0.0, 1.0);
        picture.pixels.iter().enumerate().map(|(k, pixel)| (pixel[0] - truth(k)).powi(2)).sum::<f32>()
    };
    project.set("upscale", "algorithm", "fsr-1");
    for processing in ["Linear", "Perceptual"] {
        project.set("upscale", "color_processing", processing);
        let sharp = draw(&mut project.view(), &stage, &above());
        assert_pixel(sharp.at(2, 2), [0.2; 3]);
        assert_pixel(sharp.at(62, 62), [0.8; 3]);
        assert!(error(&sharp) < 0.7 * error(&blended), "{processing}: {} against {}", error(&sharp), error(&blended));
    }
}

#[test]
fn the_pool_lends_a_texture_again_and_changes_no_pixel() {
    let (project, stage) = (Project::flat(), stage());
    for number in 0..4 {
        let (id, from) =
            (format!("step{number}"), if number == 0 { "raster".into() } else { format!("step{}", number - 1) });
        project.target(&format!("texture{number}"), "RGBA16Float");
        project.pass(
            &id,
            &[SOURCE],
            &[HALF],
            "fn run(pixel: Pixel) -> vec4f { return textureLoad(source, pixel.index, 0) + 1.0; }",
        );
        project.wire(&format!("{from}.color>{id}.source texture{number}.texture>{id}.color {id}.color>export.texture"));
    }
    let graph = project.open().unwrap();
    let [(pooled, report), (control, control_report)] = [false, true].map(|is_control| {
        let mut view = view(&graph, |it| it.serial_control = is_control);
        let pictures =
            [32, 48, 32, 64].map(|side| try_draw(&mut view, Viewport::new(side, side), &stage, &[above()]).unwrap());
        assert_eq!(
            [0, 1, 2].map(|number| at(&read(&mut view, &format!("texture{number}"), &stage, &above()), 32, 32)[0]),
            [1.5, 2.5, 3.5]
        );
        let (report, times) = (view.pool(), view.pass_times());
        assert!(times.is_empty() != HOST.device.features().contains(ludus::embed::wgpu::Features::TIMESTAMP_QUERY));
        assert!(times.is_empty() || times.iter().any(|(name, _)| name == "Default/step3"));
        view.trim_pool();
        assert_eq!(
            (view.pool().idle, view.read("nothing").unwrap_err().code()),
            (0, ErrorCode::RenderGraphConfiguration)
        );
        (pictures, report)
    });
    assert_eq!(pooled, control);
    // Two colours and a depth for each of three sizes, and the export each time.
    assert_eq!([(report.created, report.idle), (control_report.created, control_report.idle)], [(13, 6), (24, 0)]);
}
