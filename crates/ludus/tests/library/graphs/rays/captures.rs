//! Ray graphs that are run for a file: their means, their failures and their recorded rays.

use super::*;
use ludus::{ErrorCode, RayEvent};

#[test]
fn a_capture_is_the_mean_of_all_frames_after_those_that_warm_up() {
    let project = Project::kernel("return vec3(f32(launch.sample_index), 1000.0, f32(launch.maximum_depth));");
    project.add(json!({"id": "mean", "kind": "Accumulate", "samples": 2}));
    project.wire("trace.color>mean.color mean.color>output.texture");
    assert_eq!(render(&card_import(2, 9), project.request()).unwrap().pixels()[3], [4.0, 1000.0, 8.0]);
    project.change(MANIFEST, |manifest| {
        manifest["settings"] =
            json!([{"id": "WARM", "label": "Warm", "type": "UInt32", "value": 3, "minimum": 0, "maximum": 9}]);
        manifest["programs"][0]["capture_warmup_setting"] = "WARM".into();
    });
    assert_eq!(render(&card_import(2, 9), project.request()).unwrap().pixels()[3][0], 7.0);
    project.edit(
        "trace.wgsl",
        "return vec3(f32(launch.sample_index),",
        "return resolve_graph_radiance(queries, vec3(f32(launch.sample_index)));\n//",
    );
    assert_eq!(render(&card_import(2, 9), project.request()).unwrap().pixels()[3][0], 11.0);
}

#[test]
fn a_large_picture_is_whole_across_its_bands() {
    let (project, mut import) =
        (Project::kernel("return vec3f(vec3(launch.position_pixel, launch.sample_index));"), card_import(1, 2));
    (import.settings.width, import.settings.height) = (2048, 1030);
    let image = render(&import, project.request()).unwrap();
    assert!((0u32..).zip(image.pixels()).all(|(k, pixel)| *pixel == [(k % 2048) as f32, (k / 2048) as f32, 0.5]));
}

#[test]
fn each_failure_is_counted_and_explained() {
    let project = Project::kernel(
        "var ray = launch.camera_ray;
        if launch.position_pixel.y == 0u { for (var k = 0; k < 3; k++) { _ = trace_closest(queries, ray); } }
        if launch.position_pixel.y == 1u { for (var k = 0; k < 4; k++) { _ = test_ray_visibility(queries, ray); } }
        if launch.position_pixel.y == 2u { ray.direction_world *= 2.0; _ = trace_closest(queries, ray); }
        if launch.position_pixel.y == 3u { return vec3(bitcast<f32>(0x7fc00000u + launch.pixel_index)); }
        if launch.position_pixel.y == 4u { _ = require_storage(queries, 1u, 2u); }
        if launch.position_pixel.y == 5u { var payload: ScenePayload; _ = trace_and_shade(queries, ray, &payload); }
        if launch.pixel_index == 50u { fail_scene_query(queries, 40u); }
        if launch.position_pixel.y == 7u { for (var k = 0; k < 3; k++) { _ = test_ray_visibility(queries, ray); } }
        return vec3(1.0);",
    );
    [("surface_queries", 2), ("visibility_queries", 1), ("capture_visibility_queries", 3)]
        .into_iter()
        .for_each(|(name, count)| project.budget(name, count));
    let error = render(&card_import(8, 4), project.request()).unwrap_err();
    assert_eq!(error.code(), ErrorCode::RenderGraphFailedPixels);
    assert_eq!(error.message().matches("8 pixels of").count(), 6, "{error}");
    for words in [
        "raise scene_interface.surface_queries",
        "raise scene_interface.visibility_queries",
        "unit direction",
        "not finite",
        "fewer entries",
        "no callbacks",
        "among them 2,6",
    ] {
        assert!(error.message().contains(words), "{words}: {error}");
    }
}

#[test]
fn one_pixel_tells_its_rays_and_values_and_they_are_the_picture() {
    let project = Project::kernel(
        "let found = trace_closest(queries, launch.camera_ray);
        print_value(7u, vec4(found.hit.position_world, 2.0));
        _ = test_ray_visibility(queries, spawn_surface_ray(found.hit, vec3(0.0, 0.0, 1.0), 3.0));
        return vec3(sample_scene_random(queries));",
    );
    let import = card_import(8, 2);
    let settings = with(&import.settings, project.request());
    let paths = RENDERERS[1].ray_paths(&import.scene, &settings, [3, 2]).unwrap();
    let [first, second] = &paths.invocations[..] else { panic!("{paths:?}") };
    let [
        RayEvent::Ray { source: "surface", outcome: "hit", hit: Some(hit), .. },
        RayEvent::Print { label: 7, value, .. },
        RayEvent::Ray { source: "visibility", outcome: "miss", interval: [0.0, 3.0], .. },
    ] = first.events[..]
    else {
        panic!("{first:?}")
    };
    assert!(
        (hit.distance - 5.0).abs() < 1e-5
            && hit.instance == 0
            && (value[0] + 0.125).abs() < 1e-5
            && (value[1] - 0.375).abs() < 1e-5
            && value[3] == 2.0
    );
    assert_eq!(
        RENDERERS[1].render(&import.scene, &settings).unwrap().pixels()[19][0],
        (first.radiance[0] + second.radiance[0]) / 2.0
    );
    assert_eq!(
        RENDERERS[1].ray_paths(&import.scene, &settings, [8, 0]).unwrap_err().code(),
        ErrorCode::InvalidSettings
    );

    project.edit(
        "trace.wgsl",
        "print_value(7u,",
        "for (var k = 0u; k < 3000u; k++) { print_value(k, vec4(0.0)); }\nprint_value(7u,",
    );
    let paths = RENDERERS[1].ray_paths(&import.scene, &with(&settings, project.request()), [3, 2]).unwrap();
    assert_eq!(
        (paths.dropped_events, paths.invocations[0].is_truncated, paths.invocations[1].is_truncated),
        (2 * 3003 - 4096, false, true)
    );
}

#[test]
fn radiance_that_is_clipped_before_another_pass_is_noted() {
    for (format, expected, notes) in [("RGBA8Unorm", 1.0, 1), ("RGBA16Float", 4.0, 0)] {
        let project = Project::kernel("return vec3(4.0);");
        project.set("color", "format", format);
        project.list("nodes", |nodes| nodes.last_mut().unwrap()["outputs"][0]["format"] = format.into());
        project.list("nodes", |nodes| {
            let mut second = nodes.iter().find(|it| it["id"] == "color").unwrap().clone();
            (second["id"], second["format"]) = ("second".into(), "RGBA16Float".into());
            nodes.push(second);
        });
        let copy = "fn run(pixel: Pixel) -> vec4f { return textureLoad(traced, pixel.index, 0); }";
        project.pass("copy", &[("traced", "ColorTexture")], &[("second", "RGBA16Float")], copy);
        project.wire(
            "renderSize.size>second.size trace.color>copy.traced second.texture>copy.second copy.second>output.texture",
        );
        let import = card_import(2, 1);
        let mut render = RENDERERS[1].start(&import.scene, &with(&import.settings, project.request())).unwrap();
        assert_eq!(render.finish().unwrap().pixels()[0][0], expected);
        assert_eq!(render.notes().iter().filter(|note| note.message.contains("clips")).count(), notes);
    }
}

/// Whether the frames 0..2 and 2..4 merge, by way of files.
fn ranges_merge(request: GraphRender) -> bool {
    let (mut import, mut merge) = (card_import(2, 2), ludus::Merge::new());
    let mut add = |first_sample, seed| {
        (import.settings.first_sample, import.settings.seed) = (first_sample, seed);
        let bytes = render(&import, request.clone()).and_then(|image| image.to_bytes("luhdr")).unwrap();
        merge.add(&Image::open_from(&ludus::MemoryFiles::default().with("a.luhdr", bytes), "a.luhdr").unwrap())
    };
    add(0, 0).and_then(|()| add(0, 1)).unwrap();
    add(2, 0).inspect_err(|error| assert!(error.message().contains("has history"), "{error}")).is_ok()
}

#[test]
#[ignore = "long: cargo xtask full"]
fn ranges_of_a_graph_merge_only_if_it_has_no_history() {
    for (write, has_history) in [("=", false), ("+=", true)] {
        let project = Project::bare();
        project.add(json!({"id": "kept", "kind": "Buffer", "bytes_per_pixel": 16, "extent": "RenderSize"}));
        project.ray_pass("fill", &[], &["kept"], &format!("kept[launch.pixel_index].x {write} 1u;\nreturn vec3(0.0);"));
        project.ray_pass("show", &["kept"], &["color"], "return vec3(f32(kept[launch.pixel_index].x));");
        project.wire("outputSize.size>kept.size");
        project.wire("kept.buffer>fill.kept fill.kept>show.kept color.texture>show.color show.color>output.texture");
        assert_eq!(ranges_merge(project.request()), !has_history, "{write}");
    }
    assert!(!ranges_merge(template("restir-di", &[])) && ranges_merge(template("raster", &[])));
}

#[test]
fn a_sum_that_overflows_fails_its_pixel_and_keeps_the_samples_so_far() {
    let (import, kernel) = (card_import(2, 8), "return vec3(select(0.5, 2e38, launch.pixel_index == 0u), 1.0, 0.0);");
    let settings = with(&import.settings, Project::kernel(kernel).request());
    let mut render = RENDERERS[1].start(&import.scene, &settings).unwrap();
    assert_eq!(render.finish().unwrap_err().code(), ErrorCode::RenderGraphFailedPixels);
    assert!(render.progress().samples > 1);
    assert_eq!(render.image().unwrap().pixels()[..2], [[1.0, 0.0, 1.0], [0.5, 1.0, 0.0]]);
}
