//! Graphs that are right, and what their plans hold.

use crate::fixtures::*;
use ludus_core::ErrorCode;
use ludus_graph::check;
use ludus_graph::check::manifest as manifest_check;
use ludus_graph::document::json::{canonical, schemas};
use ludus_graph::lower::dump;
use ludus_graph::lower::plan::{Size, Work};
use ludus_graph::package::{Choices, Package, migrate, scaffold};
use serde_json::{Value, json};

fn ids(draft: &Draft) -> Vec<String> {
    draft.plan().unwrap().operations.into_iter().map(|it| it.id).collect()
}

#[test]
fn writes_make_versions_and_drafts_are_pruned() {
    let draft = Draft::simple().add(raster("unused", "Clear")).add(raster("more", "Load"));
    let draft = draft.wire("scene.scene>more.scene camera.view>more.view draw.color>more.color draw.depth>more.depth more.color>export.texture");
    let plan = draft.plan().unwrap();
    assert_eq!(ids(&draft), ["Main/draw", "Main/more"]);
    assert_eq!(
        (plan.operations[1].writes[0].version, &plan.operations[1].dependencies, plan.roots[0].version),
        (2, &vec![0], 2)
    );
    assert!(
        dump::text(&plan).contains("writes Main/color@2 (Load, Store)")
            && dump::graphviz(&plan).contains("pass1 -> \"Main/color@2\"")
    );
}

#[test]
fn sizes_are_shared_scaled_and_rounded_up() {
    let sized = |nodes: Value, edges: &str| {
        let draft = nodes
            .as_array()
            .unwrap()
            .iter()
            .fold(Draft::simple().top("version", 2), |draft, node| draft.add(node.clone()));
        let draft = draft
            .set("color", "extent", "RenderSize")
            .set("depth", "extent", "RenderSize")
            .wire("size.size>color.size size.size>depth.size");
        let plan = draft.wire(edges).plan().unwrap();
        assert_eq!(plan.resources.len(), 2);
        plan.resources[0].size
    };
    let pair = |extent: Value| json!([{"id": "output", "kind": "OutputSize", "extent": extent}, {"id": "size", "kind": "RenderSize", "extent": "OutputSize", "scale": [2, 4]}]);
    assert_eq!(sized(pair(json!([1921, 1081])), "output.size>size.output"), Size::Fixed([961, 541]));
    assert_eq!(sized(pair(json!("Viewport")), "output.size>size.output").resolve([193, 129]), [97, 65]);
    assert_eq!(
        sized(json!([{"id": "size", "kind": "RenderSize", "extent": {"reference": "View", "scale": [1, 2]}}]), ""),
        Size::View([1, 2])
    );
    assert_eq!(
        sized(json!([{"id": "size", "kind": "RenderSize", "extent": [1280, 720]}]), ""),
        Size::Fixed([1280, 720])
    );
    let matched = json!([target("model", "Depth"), {"id": "size", "kind": "RenderSize", "extent": "Texture"}]);
    assert_eq!(sized(matched, "model.texture>size.texture"), Size::Fixed([64, 48]));
}

#[test]
fn a_disabled_filter_is_a_wire_and_a_disabled_export_is_no_root() {
    let draft = Draft::simple().add(json!({"id": "tonemap", "kind": "ToneMap", "exposure": 1, "curve": "PbrNeutral"}));
    let draft = draft.add(json!({"id": "raw", "kind": "Export", "type": "ColorTexture", "enabled": false}));
    let draft = draft.wire("draw.color>tonemap.color tonemap.color>export.texture draw.color>raw.texture");
    assert_eq!(ids(&draft), ["Main/draw", "Main/tonemap"]);
    assert_eq!(
        draft.clone().set("tonemap", "enabled", false).plan().unwrap().digest(),
        Draft::simple().plan().unwrap().digest()
    );
    assert_eq!(draft.set("raw", "enabled", true).plan().unwrap_err().code(), ErrorCode::RenderGraphStaleVersion);
}

#[test]
fn an_option_passes_through_a_subgraph_to_its_pipeline() {
    let option = |target: &str| json!([{"id": "Quality", "label": "Quality", "type": "Enum", "target": target, "values": ["FastPixel", "QualityPixel"], "default": "QualityPixel"}]);
    let mut inner = Draft::simple().top("version", 2).top("id", "Inner").replace(graphics("draw", "QualityPixel")).set(
        "draw",
        "options",
        option("shaders.pixel.program"),
    );
    inner.0["configurations"][0]["options"] = option("draw.Quality");
    let program = |overrides: Value| {
        let mut root = Draft::simple().top("version", 2);
        *root.list("nodes") = vec![
            json!({"id": "a", "kind": "Subgraph", "asset": "inner.lurender.json", "configuration": "Main", "overrides": overrides}),
        ];
        root.list("edges").clear();
        let plan = plan(&[(MAIN, &root.text()), ("inner.lurender.json", &inner.text())])?;
        let Work::Raster { programs: Some(programs), .. } = &plan.operations[0].work else { panic!() };
        ludus_core::Result::<_>::Ok((plan.operations[0].id.clone(), programs.shaders[1].program.clone()))
    };
    assert_eq!(program(json!({})).unwrap(), ("Main/a/draw".into(), "QualityPixel".into()));
    assert_eq!(program(json!({"Quality": "FastPixel"})).unwrap().1, "FastPixel");
    assert_eq!(program(json!({"Quality": "Other"})).unwrap_err().code(), ErrorCode::RenderGraphConfiguration);
}

#[test]
fn ray_passes_and_every_upscaler_validate_and_those_that_cannot_run_say_so() {
    let runs = |draft: &Draft| {
        draft.plan().unwrap();
        let mut texts = edited(starter_texts(), MANIFEST, "RGBA16Float", "RGBA8Unorm");
        texts.insert(MAIN.into(), draft.text().into());
        checked(texts).map(drop).map_err(|error| error.code())
    };
    for algorithm in
        ["bilinear", "fsr-1", "dlss-sr", "fsr-2", "fsr-3", "metalfx-spatial", "metalfx-temporal", "xess-sr"]
    {
        let draft = Draft::simple()
            .top("version", 2)
            .add(target("large", "Color"))
            .add(json!({"id": "upscale", "kind": "Upscale", "algorithm": algorithm}));
        let draft = draft.wire("draw.color>upscale.color large.texture>upscale.destination upscale.color>export.texture large.texture>camera.target");
        assert_eq!(
            runs(&draft),
            if matches!(algorithm, "bilinear" | "fsr-1") { Ok(()) } else { Err(ErrorCode::RenderGraphCapability) }
        );
    }
    let shaders =
        ["ray_generation", "miss", "closest_hit"].map(|stage| json!({"id": stage, "stage": stage, "program": "P"}));
    let mut ray = graphics("draw", "");
    ray["inputs"][3] = json!({"id": "memory", "type": "Buffer", "required": true});
    ray["outputs"][1] = json!({"id": "memory", "type": "Buffer", "target": "memory", "format": "Bytes", "load": "Load", "store": "Store"});
    let draft = Draft::simple().top("version", 2).replace(ray).set("draw", "kind", "RayTracingPipeline").set(
        "draw",
        "shaders",
        json!(shaders),
    );
    let draft = draft.set("draw", "state", json!({})).set(
        "draw",
        "invocation",
        json!({"dimensions": "ColorTarget", "traversal": "TriangleLoop"}),
    );
    let draft = draft
        .add(json!({"id": "accumulate", "kind": "Accumulate", "samples": 4096}))
        .add(json!({"id": "denoise", "kind": "Denoise", "quality": "Fast"}));
    let draft = draft
        .add(json!({"id": "memory", "kind": "StructuredBuffer", "stride": 32, "count": "ColorTarget"}))
        .add(json!({"id": "spare", "kind": "Buffer", "bytes": 256}));
    let draft = draft.wire(">draw.depth memory.buffer>draw.memory draw.color>accumulate.color accumulate.color>denoise.color denoise.color>export.texture");
    assert!(draft.plan().is_ok());
    assert_eq!(runs(&draft), Err(ErrorCode::RenderGraphConfiguration), "the manifest has no such program");
}

#[test]
fn every_template_is_canonical_and_compiles_in_every_configuration() {
    for (name, summary) in scaffold::summaries() {
        assert!(summary.ends_with('.'), "{name}");
        let package = Package::template(name, &Choices::default()).unwrap();
        for (file, text) in package.texts.iter().filter(|(file, _)| file.ends_with(".json")) {
            let saved = if file == MANIFEST {
                canonical(&manifest_check::read_manifest(file, text).unwrap())
            } else {
                canonical(&check::read_asset(file, text).unwrap())
            };
            assert_eq!(saved, **text, "{name}/{file}");
        }
        for configuration in &package.library.root_asset().configurations {
            Package::template(name, &Choices { configuration: Some(configuration.id.clone()), values: Vec::new() })
                .unwrap()
                .check()
                .unwrap();
        }
    }
}

#[test]
fn converted_pipelines_link_to_the_same_shaders() {
    let folder = starter();
    let [library, manifest] = ["rasterize.lurender.json", MANIFEST].map(|name| folder.path().join("graph").join(name));
    let converted = canonical(&migrate::migrate_pipelines(&library, &manifest).unwrap());
    assert!(converted.contains("GraphicsPipeline") && !converted.contains("\"Raster\""));
    let mut texts = starter_texts();
    let keys = |texts| {
        Vec::from_iter(checked(texts).unwrap().linked.steps.iter().flat_map(|step| step.units()).map(|unit| unit.key()))
    };
    let before = keys(texts.clone());
    texts.insert("rasterize.lurender.json".into(), converted.into());
    assert_eq!(keys(texts), before);
}

#[test]
fn the_json_schemas_offer_every_kind_and_field() {
    let [(_, graph), (_, manifest)] = schemas();
    assert!(["FullscreenPipeline", "reverse_z", "fsr-1", "$schema"].iter().all(|word| graph.contains(word)));
    assert!(["scene_interface", "ClusteredDeferred", "minimum"].iter().all(|word| manifest.contains(word)));
}
