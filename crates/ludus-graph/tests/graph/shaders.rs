//! Manifests and WGSL, right and wrong.

use crate::fixtures::*;
use ludus_core::ErrorCode::*;
use ludus_core::GraphLocation;
use ludus_graph::package::files::{Files, Texts};
use ludus_graph::package::scaffold::template;
use ludus_graph::package::{Choices, Package};

const COLOR: &str = "main_shaders/color.wgsl";

fn with(mut texts: Texts, files: &[(&str, &str)]) -> Texts {
    texts.extend(files.iter().map(|&(name, text)| (name.into(), text.into())));
    texts
}

fn place(texts: Texts) -> GraphLocation {
    let error = checked(texts).unwrap_err();
    assert_eq!(error.code(), RenderGraphShader, "{error}");
    error.diagnostics()[0].location.clone()
}

#[test]
fn a_mistake_is_at_its_authored_line_and_column() {
    for (texts, head) in [
        (starter_texts(), "fn color_main(in: RasterVarying) -> vec4f { return vec4(shade()); }"),
        (
            template("raster").unwrap(),
            "fn material_main(in: SurfaceSample) -> SurfaceSample { let unused = shade(); return in; }",
        ),
    ] {
        let at = |body: &str| {
            let imported = format!("#import ludus::color::luminance\r\n\r\nfn shade() -> f32 {{\r\n{body}\r\n}}\r\n");
            let found = place(with(
                texts.clone(),
                &[(COLOR, &format!("#import \"../lib/shade.wgsl\"\n{head}")), ("lib/shade.wgsl", &imported)],
            ));
            assert_eq!(found.source, "lib/shade.wgsl");
            [found.line, found.column, found.length].map(Option::unwrap)
        };
        assert_eq!(at("\t/* 빛 */ return luminance(vec3(1.0)) * missing;"), [4, 40, 7]);
        assert_eq!(at("    return vec3(1.0);")[..2], [4, 12]);
        assert_eq!(at("    if true { return 1.0;"), [3, 19, 1]);
        assert_eq!(at("    let a = 1u;\n    return a * vec2(1.0, 2.0).x + luminance(1u);")[0], 5);
    }
}

#[test]
fn an_authors_names_hide_wgsls_own_only_in_the_authors_files() {
    // Neither the scene API nor a wrapper could call any of these as it calls WGSL's own.
    let own = ["distance", "saturate", "max", "all", "any", "select", "length", "transpose"]
        .map(|name| format!("fn {name}(flag: bool) -> bool {{ return flag; }}\n"))
        .concat()
        + "/*\n#import \"absent.wgsl\"\n*/\n";
    let of_mesh = "fn color_main(in: RasterVarying) -> vec4f { return vec4(f32(length(true))); }";
    checked(with(starter_texts(), &[(COLOR, &format!("{own}{of_mesh}"))])).unwrap();
    let of_ray = "fn step(launch: RayLaunch, queries: Queries) -> vec3f { return vec3(f32(distance(true))); }";
    let mut texts = with(template("path-tracer").unwrap(), &[("main_shaders/path.wgsl", &format!("{own}{of_ray}"))]);
    let manifest = texts["main.lushader.json"].replace("\"trace_path\"", "\"step\"");
    texts.insert("main.lushader.json".into(), manifest.into());
    checked(texts).unwrap();
}

#[test]
fn a_brace_that_the_last_file_leaves_open_is_named() {
    let found = place(with(
        starter_texts(),
        &[(COLOR, "// {\nfn color_main(in: RasterVarying) -> vec4f {\n    return vec4(1.0);")],
    ));
    assert_eq!([found.line, found.column], [Some(2), Some(43)]);
}

#[test]
fn a_semicolon_that_an_imported_file_lacks_at_its_end_is_missed_in_that_file() {
    let main = "#import \"a.wgsl\"\nfn color_main(in: RasterVarying) -> vec4f { return vec4(HALF); }";
    let found = place(with(starter_texts(), &[(COLOR, main), ("main_shaders/a.wgsl", "\nconst HALF = 0.5 // ;\n")]));
    assert_eq!((found.source.as_str(), found.line, found.column), ("main_shaders/a.wgsl", Some(2), Some(16)));
}

#[test]
fn a_declaration_in_a_block_comment_hides_no_name_of_the_scene_api() {
    let mut texts = template("path-tracer").unwrap();
    let path = format!("/*\nstruct RayLaunch {{ unused: u32 }}\n*/\n{}", texts["main_shaders/path.wgsl"]);
    texts.insert("main_shaders/path.wgsl".into(), path.into());
    checked(texts).unwrap();
}

#[test]
fn an_integral_names_only_the_manifests_settings() {
    let texts = template("path-tracer").unwrap();
    for (integral, word) in
        [("{\"events\":\n\"1 + BONCES\"}", "BONCES"), ("{\"events\": 1,\n\"wavelength\": \"RED\"}", "RED")]
    {
        let graph = texts[MAIN].replace(r#"{"events": "Depth"}"#, integral);
        let error = checked(with(texts.clone(), &[(MAIN, &graph)])).unwrap_err();
        let line = error.diagnostics()[0].location.line.unwrap() as usize;
        assert!(
            error.code() == RenderGraphConfiguration && graph.lines().nth(line - 1).unwrap().contains(word),
            "{error}"
        );
    }
}

#[test]
fn an_integrals_count_cannot_be_set_to_a_fraction() {
    let (from, to) = (r#""Scattering events", "type": "UInt32""#, r#""Scattering events", "type": "Float32""#);
    let texts = edited(template("rao-blackwell-mh").unwrap(), MANIFEST, from, to);
    let choices = Choices { configuration: None, values: vec![("MH_DEPTH".into(), "2.5".into())] };
    let error = Package::load(&mut Files::in_memory(texts), MANIFEST, &choices).unwrap_err();
    assert!(error.to_string().contains("is no count"), "{error}");
}

#[test]
fn imports_are_taken_once_and_stay_inside_the_package() {
    let main = "#import \"a.wgsl\"\n#import \"b.wgsl\"\n#import ludus::color::luminance\nfn color_main(in: RasterVarying) -> vec4f { return vec4(a() + b()); }";
    let a = "#import \"b.wgsl\"\n#import ludus::color::luminance\nfn a() -> f32 { return luminance(vec3(b())); }";
    let files = [
        (COLOR, main),
        ("main_shaders/a.wgsl", a),
        ("main_shaders/b.wgsl", "#pragma once\n#include \"a.wgsl\"\nfn b() -> f32 { return 1.0; }"),
    ];
    checked(with(starter_texts(), &files)).unwrap();
    for import in
        ["\"../../outside.wgsl\"", "\"/etc/hostname\"", "\"missing.wgsl\"", "ludus::traversal", "other::thing"]
    {
        let error = checked(with(starter_texts(), &[(COLOR, &format!("\n#import {import}"))])).unwrap_err();
        assert_eq!(
            (error.code(), error.location().map(|it| (it.source.as_str(), it.line))),
            (RenderGraphSource, Some((COLOR, Some(2)))),
            "{error}"
        );
    }
}

#[test]
fn a_shader_must_fit_its_manifest() {
    let found =
        place(with(starter_texts(), &[(COLOR, "fn color_main(in: RasterVarying) -> vec3f { return vec3(1.0); }")]));
    assert_eq!(
        (found.source.as_str(), found.program.as_deref(), found.generated),
        (MANIFEST, Some("Color"), Some("wrapper.wgsl"))
    );
    for extra in ["@group(3) @binding(0) var<uniform> own: vec4f;", "@compute @workgroup_size(1) fn other() {}"] {
        let found = place(with(
            starter_texts(),
            &[(COLOR, &format!("fn color_main(in: RasterVarying) -> vec4f {{ return vec4(1.0); }}\n{extra}"))],
        ));
        assert_eq!((found.source.as_str(), found.line), (COLOR, Some(2)));
    }
    let depth = edited(starter_texts(), MAIN, "\"ColorAndDepth\"", "\"ColorAndDepthWithPrepass\"");
    assert_eq!(
        place(edited(depth, "main_shaders/depth.wgsl", "{}", "-> f32 { return 1.0; }")).source,
        "main_shaders/depth.wgsl"
    );
}

#[test]
fn each_mistake_in_a_manifest_has_its_code() {
    let cases = [
        (RenderGraphVersion, "\"version\": 1", "\"version\": 2"),
        (RenderGraphSchema, "[\"wgsl\"]", "[]"),
        (RenderGraphSchema, "\"tint\"", "\"loop\""),
        (RenderGraphSchema, "\"slot\": 0", "\"slot\": 8"),
        (RenderGraphSchema, "\"schema\": \"Material\"", "\"schema\": \"Other\""),
        (RenderGraphCapacity, "\"programs\": 32", "\"programs\": 2"),
        (RenderGraphDuplicateIdentity, "\"gain\"", "\"tint\""),
        (RenderGraphConfiguration, "\"fragment\": \"Color\"", "\"fragment\": \"Depth\""),
        (RenderGraphCapability, "\"samples\": 1", "\"samples\": 4"),
        (RenderGraphAttachmentMismatch, "RGBA16Float", "RGBA8Unorm"),
        (RenderGraphSource, "main_shaders/color.wgsl", "../color.wgsl"),
    ];
    for (code, from, to) in cases {
        let error = checked(edited(starter_texts(), MANIFEST, from, to)).unwrap_err();
        assert!(error.code() == code && error.location().is_some_and(|it| it.line.is_some()), "{to}: {error}");
    }
    checked(edited(
        starter_texts(),
        MANIFEST,
        "\"programs\": 32",
        "\"programs\": 3, \"artifacts\": 0, \"pipelines\": 0",
    ))
    .unwrap();
}

#[test]
fn values_are_chosen_within_their_ranges_and_uniforms_are_packed_as_wgsl_has_them() {
    let setting = r#""settings": [{"id": "COUNT", "label": "Count", "type": "UInt32", "value": 2, "minimum": 1, "maximum": 4}], "budgets""#;
    let texts = edited(edited(starter_texts(), MANIFEST, "\"budgets\"", setting), COLOR, "* facing", "* f32(COUNT)");
    let load = |name: &str, value: &str| {
        Package::load(
            &mut ludus_graph::package::files::Files::in_memory(texts.clone()),
            MANIFEST,
            &Choices { configuration: None, values: vec![(name.into(), value.into())] },
        )
    };
    assert!(load("COUNT", "3").unwrap().linked.steps[0].units()[1].text.contains("const COUNT: u32 = 3u;"));
    for (name, value) in [
        ("COUNT", "5"),
        ("COUNT", "1.5"),
        ("COUNT", "1; }"),
        ("OTHER", "1"),
        ("Material.tint", "1,2"),
        ("Material.gain", "inf"),
    ] {
        assert_eq!(load(name, value).unwrap_err().code(), RenderGraphConfiguration);
    }
    let (package, mut bytes) = (load("Material.tint", "0.5, 2, 3").unwrap(), Vec::new());
    package.interface.pack(&package.interface.defaults, &mut bytes);
    assert_eq!(bytes[..20], [0.5f32, 2.0, 3.0, 1.0, 0.0].map(f32::to_le_bytes).concat());
}

#[test]
fn a_mistake_with_the_scene_api_is_answered_from_it() {
    for (line, advice) in [
        ("_ = trace_closest(queries, made);", "fn trace_closest(queries: Queries, ray: Ray)"),
        ("_ = trace_closets(queries, launch.camera_ray);", "`trace_closest`"),
        ("_ = launch.camera_ray.direction;", "`direction_world` in `Ray`"),
    ] {
        let text = format!(
            "fn trace_path(launch: RayLaunch, queries: Queries) -> vec3f {{\nlet made = launch.camera_ray.origin_world;\n{line}\nreturn made;\n}}"
        );
        let error = checked(with(template("path-tracer").unwrap(), &[("main_shaders/path.wgsl", &text)])).unwrap_err();
        assert!(error.location().is_some_and(|it| it.line == Some(3)) && error.help().contains(advice), "{error}");
    }
}

#[test]
fn an_option_leaves_an_authored_traversal_alone() {
    let custom = "\"traversal\": \"Custom\", \"traversal_source\": \"own.wgsl\"";
    let texts =
        edited(template("path-tracer").unwrap(), "library.lurender.json", "\"traversal\": \"ComputeBvh\"", custom);
    let found = place(with(texts, &[("own.wgsl", "fn trace_world() { absent(); }")]));
    assert_eq!(found.source, "own.wgsl");
}
