//! Sequences of ray passes, and the buffers between them.

use super::*;
use crate::graphs::project::{at, read};
use ludus::embed::{GraphView, Viewport, wgpu};
use ludus::{Camera, ErrorCode};

fn first(view: &mut GraphView, stage: &Stage, camera: &Camera) -> [f32; 4] {
    at(&read(view, "color", stage, camera), 0, 0)
}

fn resize(view: &mut GraphView, stage: &Stage, side: u32) -> Result<()> {
    HOST.submit(|encoder| view.draw(encoder, None, Viewport::new(side, side), stage, &[above()]))
}

#[test]
fn sixteen_passes_run_in_order() {
    let (project, mut last) = (Project::bare(), "words.buffer".to_owned());
    project.add(json!({"id": "words", "kind": "Buffer", "bytes": 16}));
    for id in (0..15).map(|place| format!("pass{place}x")) {
        project.ray_pass(
            &id,
            &[],
            &["words"],
            "graph_buffer0[0].x = 2u * graph_buffer0[0].x + get_graph_pass_index();\nreturn vec3(0.0);",
        );
        project.set(&id, "invocation", json!({"dimensions": [1, 1, 1]}));
        project.wire(&format!("{}>{id}.words", std::mem::replace(&mut last, format!("{id}.words"))));
    }
    project.ray_pass("show", &["words"], &["color"], "return vec3(f32(words[0].x));");
    project.wire(&format!("{last}>show.words color.texture>show.color show.color>output.texture"));
    assert_eq!(
        render(&card_import(2, 1), project.request()).unwrap().pixels()[0][0],
        (0..15).fold(0.0, |sum, place| 2.0 * sum + place as f32)
    );
}

#[test]
fn each_kind_of_buffer_is_kept_and_reset_by_its_own_rule() {
    let project = Project::bare();
    project.add(json!({"id": "fixed", "kind": "Buffer", "bytes": 16}));
    project.add(json!({"id": "each", "kind": "Buffer", "bytes_per_pixel": 16, "extent": "RenderSize"}));
    project.add(json!({"id": "typed", "kind": "StructuredBuffer", "stride": 8, "count": "ColorTarget"}));
    project.ray_pass(
        "count",
        &[],
        &["fixed", "each"],
        "if launch.pixel_index == 0u { fixed[0].x++; each[0].x++; }\nreturn vec3(0.0);",
    );
    project.ray_pass("show", &["each"], &["typed", "color"], "typed[launch.pixel_index].frames += 1.0;\nreturn vec3(f32(each[0].x), typed[launch.pixel_index].frames, f32(arrayLength(&typed)));");
    project.change(MANIFEST, |manifest| {
        manifest["schemas"] = json!([{"id": "Tally", "role": "Storage", "fields": [{"id": "spare", "type": "UInt32"}, {"id": "frames", "type": "Float32"}]}]);
        manifest["programs"][1]["bindings"] = json!([{"id": "typed", "schema": "Tally", "slot": 6, "access": "ReadWrite"}]);
    });
    project.wire("renderSize.size>each.size fixed.buffer>count.fixed each.buffer>count.each count.each>show.each typed.buffer>show.typed color.texture>show.color show.color>output.texture");
    let (mut view, stage, moved) = (project.view(), card_stage(), above().with_orthographic_height(3.0));
    first(&mut view, &stage, &above());
    assert_eq!(first(&mut view, &stage, &above()), [2.0, 2.0, 4096.0, 1.0]);
    assert_eq!(first(&mut view, &stage, &moved), [3.0, 1.0, 4096.0, 1.0]);
    assert_eq!(first(&mut view, &card_stage(), &moved), [4.0, 1.0, 4096.0, 1.0]);
    resize(&mut view, &stage, 16).unwrap();
    assert_eq!(first(&mut view, &stage, &moved), [1.0, 1.0, 4096.0, 1.0]);

    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let copy =
        HOST.device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false });
    let (sender, mapped) = std::sync::mpsc::channel();
    HOST.submit(|encoder| {
        encoder.copy_buffer_to_buffer(view.buffer("fixed").unwrap(), 0, &copy, 0, 4);
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
    });
    mapped.recv().unwrap().unwrap();
    assert_eq!(*copy.get_mapped_range(..).unwrap(), 6u32.to_le_bytes());

    project.set("typed", "stride", 12);
    assert_eq!(project.open().unwrap_err().code(), ErrorCode::RenderGraphAttachmentMismatch);
}

#[test]
fn a_pass_of_its_own_size_runs_once_a_scene_and_buffers_come_from_files_and_hosts() {
    let project = Project::bare();
    project.add(json!({"id": "tally", "kind": "Buffer", "bytes": 16}));
    project.add(json!({"id": "table", "kind": "Buffer", "bytes": 16, "file": "table.bin"}));
    std::fs::write(project.path().join("table.bin"), [0, 1, 0, 0, 200, 1]).unwrap();
    project.ray_pass("count", &[], &["tally"], "atomicAdd(&tally[0], 1u);\nreturn vec3(0.0);");
    project.set("count", "invocation", json!({"dimensions": [1000, 1, 1], "when": "SceneChanges"}));
    project.list("nodes", |nodes| nodes.last_mut().unwrap()["inputs"][2]["element"] = "atomic_u32".into());
    project.ray_pass("show", &["tally", "table"], &["color"], "return vec3f(vec3(tally[0].x, table[0].xy));");
    project.wire("tally.buffer>count.tally count.tally>show.tally table.buffer>show.table color.texture>show.color show.color>output.texture");
    let packaged = Graph::from_bytes(&project.open().unwrap().to_bytes(), &GraphOptions::default()).unwrap();
    let (mut view, stage) = (crate::graphs::project::view(&packaged, |_| {}), card_stage());
    first(&mut view, &stage, &above());
    assert_eq!(first(&mut view, &stage, &above().with_orthographic_height(3.0)), [1000.0, 256.0, 456.0, 1.0]);
    view.write_buffer("table", &[7]).unwrap();
    assert_eq!(first(&mut view, &card_stage(), &above()), [2000.0, 7.0, 456.0, 1.0]);
    assert_eq!(view.write_buffer("absent", &[]).unwrap_err().code(), ErrorCode::RenderGraphConfiguration);
    view.write_buffer("table", &[0; 17]).unwrap();
    assert_eq!(resize(&mut view, &stage, 16).unwrap_err().code(), ErrorCode::RenderGraphCapacity);
}

#[test]
fn an_index_past_the_end_fails_its_pixel_and_names_the_buffer() {
    for (body, failed) in [
        ("if launch.pixel_index < 3u && few[launch.pixel_index].x == 0u { many[63].x = 1u; }", None),
        ("for (var k = 0u; k < 2u; k++) { few[launch.pixel_index + k].x = 1u; }", Some(("14 pixels", "`few`"))),
        (
            "let back = 4 - i32(launch.pixel_index); if launch.pixel_index == 5u { return vec3f(many[back].xyz); }",
            Some(("1 pixels", "`many`")),
        ),
        ("return vec3f(many[64].xyz);", Some(("16 pixels", "`many`"))),
    ] {
        let project = Project::bare();
        project.add(json!({"id": "few", "kind": "Buffer", "bytes": 48}));
        project.add(json!({"id": "many", "kind": "Buffer", "bytes": 1024}));
        project.ray_pass("trace", &[], &["few", "many", "color"], &format!("if true {{ {body} }}\nreturn vec3(0.0);"));
        project
            .wire("few.buffer>trace.few many.buffer>trace.many color.texture>trace.color trace.color>output.texture");
        match (render(&card_import(4, 1), project.request()), failed) {
            (Err(error), Some((count, name))) => {
                assert!(error.message().contains(&format!(": {count}")) && error.message().contains(name), "{error}")
            }
            (outcome, _) => assert!(outcome.is_ok() && failed.is_none(), "{body}: {:?}", outcome.err()),
        }
    }
}
