//! Graphs that are wrong.

use crate::fixtures::*;
use ludus_core::ErrorCode::*;
use serde_json::{Value, json};

fn import(asset: &str) -> Value {
    json!({"id": "inner", "kind": "Subgraph", "asset": asset, "configuration": "Main"})
}

#[test]
fn each_mistake_has_its_code_its_line_and_its_repair() {
    let (good, second) = (Draft::simple, "scene.scene>more.scene camera.view>more.view draw.depth>more.depth");
    let export = || json!({"id": "other", "kind": "Export", "type": "ColorTexture"});
    let pipeline = || good().top("version", 2).replace(graphics("draw", "Color"));
    let cases = [
        (RenderGraphSchema, good().set("draw", "depth_load", "Keep"), "Keep"),
        (RenderGraphSchema, good().set("camera", "active", 1), "camera"),
        (RenderGraphSchema, good().set("scene", "colour", 1), "colour"),
        (RenderGraphSchema, good().set("color", "format", "RGBA16Float"), "RGBA16Float"),
        (RenderGraphSchema, good().set("color", "extent", json!([0, 4])), "extent"),
        (RenderGraphSchema, good().set("draw", "enabled", false), "enabled"),
        (RenderGraphVersion, good().top("version", 4), "version"),
        (
            RenderGraphCapacity,
            (0..128).fold(good(), |draft, k| draft.add(json!({"id": format!("n{k}"), "kind": "Scene"}))),
            "nodes",
        ),
        (RenderGraphSource, good().add(import("../inner.lurender.json")), "../"),
        (RenderGraphSource, good().add(import("missing.lurender.json")), "missing"),
        (RenderGraphConfiguration, good().top("default", "Other"), "Other"),
        (RenderGraphDuplicateIdentity, good().add(json!({"id": "scene", "kind": "Scene"})), "scene"),
        (RenderGraphPort, good().wire("draw.colour>export.texture"), "draw.colour"),
        (RenderGraphTypeMismatch, good().wire("draw.depth>export.texture"), "draw.depth"),
        (RenderGraphUnboundInput, good().wire(">draw.view"), "{"),
        (RenderGraphUnboundOutput, good().set("export", "enabled", false), "{"),
        (RenderGraphRecursion, good().add(import(MAIN)), MAIN),
        (RenderGraphCycle, good().wire("draw.color>draw.color"), "{"),
        (RenderGraphInitialization, good().set("draw", "color_load", "Load"), "{"),
        (RenderGraphInitialization, good().set("draw", "color_load", "Discard"), "export"),
        (RenderGraphInitialization, good().set("draw", "color_store", "Discard"), "export"),
        (RenderGraphAttachmentMismatch, good().set("depth", "extent", json!([64, 64])), "{"),
        (
            RenderGraphMultipleWriters,
            good().add(raster("more", "Clear")).wire(second).wire("color.texture>more.color more.color>export.texture"),
            "{",
        ),
        (
            RenderGraphStaleVersion,
            good()
                .add(raster("more", "Load"))
                .add(export())
                .wire(second)
                .wire("draw.color>more.color more.color>other.texture"),
            "export",
        ),
        (RenderGraphCameraTarget, good().set("camera", "role", "Presentation"), "camera"),
        (
            RenderGraphCameraRouteMissing,
            good().set("export", "type", "DepthTexture").wire("draw.depth>export.texture"),
            "camera",
        ),
        (RenderGraphIncompletePipeline, pipeline().set("draw", "shaders", json!([])), "shaders"),
        (RenderGraphCapability, pipeline().set("draw", "state", json!({"topology": "LineList"})), "LineList"),
    ];
    for (code, draft, word) in cases {
        let (error, text) = (draft.plan().unwrap_err(), draft.text());
        let first = &error.diagnostics()[0];
        assert_eq!((error.code(), first.location.source.as_str()), (code, MAIN), "{error}");
        assert!(
            text.lines().nth(first.location.line.unwrap() as usize - 1).unwrap().contains(word)
                && !first.repair.is_empty(),
            "{error}"
        );
    }
}

#[test]
fn a_later_clear_takes_away_an_earlier_cameras_route() {
    let two = |load| {
        let draft = Draft::simple().add(raster("more", load)).add(json!({"id": "second", "kind": "Camera", "active": true, "role": "Offscreen", "target_type": "ColorTexture"}));
        draft.wire("color.texture>second.target scene.scene>more.scene second.view>more.view draw.color>more.color draw.depth>more.depth more.color>export.texture").plan()
    };
    assert_eq!(two("Load").unwrap().cameras.len(), 2);
    assert_eq!(two("Clear").unwrap_err().diagnostics()[0].location.instance.as_deref(), Some("Main/camera"));
}

#[test]
fn a_required_output_needs_a_consumer_and_a_nested_mistake_has_its_path() {
    let mut inner = Draft::simple().top("id", "Inner");
    inner
        .list("outputs")
        .push(json!({"id": "depth", "type": "DepthTexture", "source": "draw.depth", "required": true}));
    let root = Draft::simple().add(import("inner.lurender.json"));
    let error = |root: &Draft, inner: &Draft| {
        plan(&[(MAIN, &root.text()), ("inner.lurender.json", &inner.text())]).unwrap_err()
    };
    assert_eq!(error(&root, &inner).code(), RenderGraphUnusedRequiredOutput);
    let root =
        root.add(json!({"id": "other", "kind": "Export", "type": "DepthTexture"})).wire("inner.depth>other.texture");
    let place = error(&root, &inner.set("draw", "depth_load", "Load")).diagnostics()[0].location.clone();
    assert_eq!(
        (place.source.as_str(), place.instance.as_deref(), place.port.as_deref()),
        ("inner.lurender.json", Some("Main/inner/draw"), Some("depth"))
    );
}

#[test]
fn independent_mistakes_come_together_up_to_a_bound() {
    let error = Draft::simple().wire("depth.texture>draw.color nowhere.view>draw.view").plan().unwrap_err();
    let [first, second] = error.diagnostics() else { panic!("{error}") };
    assert_eq!(
        (first.expected.as_deref(), first.actual.as_deref(), second.code),
        (Some("ColorTexture"), Some("DepthTexture"), RenderGraphPort)
    );
    let many = (0..100).fold(Draft::simple(), |draft, k| draft.wire(&format!("scene.scene>draw.port{k}")));
    assert_eq!(many.plan().unwrap_err().diagnostics().len(), 32);
}

#[test]
fn text_that_is_no_document_is_refused() {
    let code = |text: &str| plan(&[(MAIN, text)]).unwrap_err().code();
    assert_eq!(code(&Draft::simple().text().replacen('{', "{\"id\": \"Twice\",", 1)), RenderGraphSchema);
    assert_eq!(code("{\"version\": NaN}"), RenderGraphSchema);
    assert_eq!(code(&"[".repeat(100_000)), RenderGraphCapacity);
    assert_eq!(code(&(Draft::simple().text() + &" ".repeat(128 << 10))), RenderGraphCapacity);
}

#[test]
fn deep_imports_and_imports_that_multiply_are_refused() {
    for (levels, copies) in [(9, 1), (7, 8)] {
        let file = |level: usize| {
            let mut draft = Draft::simple().top("id", format!("Level{level}"));
            for copy in (0..copies).filter(|_| level + 1 < levels) {
                draft = draft.add(import(&format!("{}.lurender.json", level + 1))).set(
                    "inner",
                    "id",
                    format!("copy{copy}"),
                );
            }
            (if level == 0 { MAIN.into() } else { format!("{level}.lurender.json") }, draft.text())
        };
        let files = Vec::from_iter((0..levels).map(file));
        assert_eq!(
            plan(&Vec::from_iter(files.iter().map(|(name, text)| (&name[..], &text[..])))).unwrap_err().code(),
            RenderGraphCapacity
        );
    }
}
