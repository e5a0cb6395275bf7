//! Definitions, BRDF programs and users' BSDFs, in both tracers, the templates and raster.

use super::*;
use crate::parity::assert_parity;
use ludus::{BsdfTwin, ErrorCode, MaterialId, MemoryFiles, RasterSettings};
use std::f32::consts::PI;

/// The manual's blocks of code in one language.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").filter_map(|it| it.strip_prefix(language)?.strip_prefix('\n')).collect()
}

const MANUAL: &str = include_str!("../../../../../../docs/materials.md");
const TUTORIAL: &str = include_str!("../../../../../../docs/own-bsdf.md");

fn definition(surface: &str) -> String {
    let texture = r#""t": {"type": "texture", "default": "texture.pfm"}"#;
    format!(r#"{{"format": "ludus-material", "version": 1, "parameters": {{{texture}}}, "surface": {surface}}}"#)
}

fn load(builder: &mut SceneBuilder, text: &str, shader: &str) -> Result<MaterialId> {
    let files = MemoryFiles::default().with("a.material.json", text).with("oren_nayar.wgsl", shader);
    builder.load_material_from(&files.with("texture.pfm", crate::fixtures::texture()), "a.material.json")
}

/// The Cornell box, with a ball of each definition.
fn room(definitions: &[&str], shader: &str) -> Import {
    let mut import = built_in("cornell-box", 24, 32);
    let mut builder = import.scene.edit();
    for (place, text) in (0..).zip(definitions) {
        let material = load(&mut builder, text, shader).unwrap();
        let ball = builder.add_mesh(ludus::Mesh::sphere(0.3), &[material]).unwrap();
        let at = [0.6 * (place % 3 - 1) as f32, 1.3 - 0.5 * (place / 3) as f32, 0.9];
        builder.add_instance(ball, ludus::Transform::IDENTITY.translated(at)).unwrap();
    }
    (import.scene, import.settings.depth) = (builder.build(), 3);
    import
}

const EVERY_OPERATION: &str = r#"{"op": "mix", "weight": "t(uv * 3).g",
    "first": {"op": "conductor", "reflectance": "pow(t(uv), 2) * exp(-uv.x)", "width": "0.2 + 0.1 * sin(9 * uv.y)", "width_across": 0.1},
    "second": {"op": "metallic_roughness", "base_color": "rgb(sqrt(uv.x), cos(uv.y * 40) / 4 + 0.5, t(uv).a - floor(2 * uv.y) / 2)",
        "metallic": "clamp(3 * uv.x - 1, 0, 1)", "roughness": "mix(0.3, 0.6, t(uv2).b)", "transmission": "0.3 * min(uv.x, 0.5)",
        "clearcoat": "t(uv * 2 + pair(0.3, 0)).r", "clearcoat_roughness": 0.3, "sheen_color": "0.5 * t(uv)", "sheen_roughness": 0.4,
        "anisotropy": 0.6, "anisotropy_degrees": 30, "specular": 0.7, "specular_color": [1, 0.5, 2]}}"#;

#[test]
fn compositions_and_programs_agree_between_the_tracers() {
    let ([tiles, program], every) = (blocks(MANUAL, "json").try_into().unwrap(), definition(EVERY_OPERATION));
    let sum = definition(
        r#"{"op": "mix", "weight": "uv.x", "first": {"op": "conductor", "width": 0.3}, "second": {"op": "diffuse"}}"#,
    );
    let import = room(&[tiles, program, &every, &sum], "");
    assert_parity(&import.scene, &import.settings);
}

#[cfg(feature = "internal")]
#[test]
fn a_new_instance_or_composition_compiles_no_shader() {
    let ([tiles, program], every) = (blocks(MANUAL, "json").try_into().unwrap(), definition(EVERY_OPERATION));
    let modules = |import: &Import| {
        let rays = ludus_accel::RayScene::new(ludus::internal::contents(&import.scene)).unwrap();
        let gpu = ludus_gpu::Gpu::borrowed(&HOST.device, &HOST.queue);
        ludus_trace_gpu::GraphScene::new(&gpu, rays.into(), None, Default::default()).unwrap().modules
    };
    let first = modules(&room(&[program; 3], ""));
    assert_eq!(first, modules(&room(&[tiles, program, &every], "")));
    assert_ne!(first, modules(&built_in("cornell-box", 8, 1)));
}

#[test]
#[ignore = "long: cargo xtask full"]
fn general_templates_take_new_materials_and_metropolis_names_a_missing_guarantee() {
    let [tiles, program] = blocks(MANUAL, "json").try_into().unwrap();
    let import = room(&[tiles, program], "");
    let check = RENDERERS[1].check(&import.scene, &with(&import.settings, template("path-tracer", &[]))).unwrap();
    assert_eq!(check.verdict, ludus::Verdict::Agrees);

    let undeclared = room(&[&program.replace("true", "false")], "");
    for (name, guarantee) in [("rao-blackwell-mh", "Replayable"), ("steinberg-physical-optics", "BuiltInModel")] {
        let error = render(&undeclared, template(name, &[])).unwrap_err();
        let words = [guarantee, "(\"a\")", "slot 0 of instance 3", "BRDF program"];
        assert!(
            error.code() == ErrorCode::RenderGraphCoverage && words.iter().all(|it| error.message().contains(it)),
            "{error}"
        );
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn every_template_that_takes_project_materials_draws_them() {
    let ([tiles, program], [clay], [shader]) = (
        blocks(MANUAL, "json").try_into().unwrap(),
        blocks(TUTORIAL, "json").try_into().unwrap(),
        blocks(TUTORIAL, "wgsl").try_into().unwrap(),
    );
    let mut import = room(&[tiles, program, clay], shader);
    import.scene = with_twin(&import.scene, TWIN);
    for name in
        ["path-tracer", "wave-tracing", "compute-ray-tracing", "restir-di", "restir-gi", "ris-projected-solid-angle"]
    {
        let check = RENDERERS[1].check(&import.scene, &with(&import.settings, template(name, &[]))).unwrap();
        println!("{name}: {:?}, {:.4} times the oracle", check.verdict, check.mean_ratio);
        assert!(matches!(check.verdict, ludus::Verdict::Agrees | ludus::Verdict::BiasedAsDeclared), "{name}");
    }
    assert!(crate::fixtures::mean(&render(&import, template("rao-blackwell-mh", &[])).unwrap()) > 0.0);
}

const TWIN: BsdfTwin = BsdfTwin {
    evaluate: |inputs, view, light| {
        let variance = inputs[3] * inputs[3];
        let (a, b) = (1.0 - 0.5 * variance / (variance + 0.33), 0.45 * variance / (variance + 0.09));
        let backward = (view[0] * light[0] + view[1] * light[1]).max(0.0) / view[2].max(light[2]);
        [0, 1, 2].map(|channel| inputs[channel] / PI * (a + b * backward))
    },
    sample: |_, _, u| (u[0].sqrt() * glam::Vec2::from_angle(2.0 * PI * u[1])).extend((1.0 - u[0]).sqrt()).into(),
    density: |_, _, light| light[2] / PI,
};

fn with_twin(scene: &Scene, twin: BsdfTwin) -> Scene {
    let mut builder = scene.edit();
    builder.set_bsdf_twin("oren_nayar", twin).unwrap();
    builder.build()
}

#[test]
#[ignore = "long: cargo xtask full"]
fn the_tutorials_bsdf_needs_its_twin_on_the_cpu_and_a_broken_edit_keeps_the_image() {
    let ([clay], [shader]) =
        (blocks(TUTORIAL, "json").try_into().unwrap(), blocks(TUTORIAL, "wgsl").try_into().unwrap());
    assert!(clay.lines().count() + shader.lines().count() < 60);
    let import = room(&[clay, &clay.replace("\"color\", \"sigma\"", "\"color * uv.x\", \"sigma\"")], shader);
    let error = RENDERERS[0].render(&import.scene, &import.settings).unwrap_err();
    assert!(error.code() == ErrorCode::Unsupported && error.message().contains("\"oren_nayar\""), "{error}");
    assert_parity(&with_twin(&import.scene, TWIN), &import.settings);

    let mut render = RENDERERS[1].start(&import.scene, &import.settings).unwrap();
    let image = render.finish().unwrap();
    for (old, new, place) in
        [("inputs.albedo", "inputs.albdeo", "oren_nayar.wgsl:9:19"), ("fn density", "fn pdf", "oren_nayar.wgsl")]
    {
        let error = render.update(&room(&[clay], &shader.replace(old, new)).scene, &import.settings).unwrap_err();
        assert_eq!(error.location().unwrap().to_string(), place, "{error}");
        assert_eq!(render.image().unwrap().pixels(), image.pixels());
    }
    let mut settings = import.settings.clone();
    (settings.raster, settings.samples) = (Some(RasterSettings::default()), 1);
    let notes = RENDERERS[1].start(&import.scene, &settings).unwrap().notes();
    assert!(notes.iter().any(|it| it.message.contains("stand-in")), "{notes:?}");
}

#[test]
fn the_check_of_a_material_finds_each_kind_of_mistake() {
    let ([clay], [shader]) =
        (blocks(TUTORIAL, "json").try_into().unwrap(), blocks(TUTORIAL, "wgsl").try_into().unwrap());
    let check = |renderer: usize, text: &str, shader: &str, twin: Option<BsdfTwin>| {
        let mut builder = SceneBuilder::new();
        let id = load(&mut builder, text, shader).unwrap();
        twin.into_iter().for_each(|twin| builder.set_bsdf_twin("oren_nayar", twin).unwrap());
        RENDERERS[renderer].check_material(&builder.build(), id).unwrap()
    };
    assert_eq!(check(1, clay, shader, Some(TWIN)).failures, [""; 0]);
    let wrong = shader.replace("return light.z / PI", "return 0.5 / PI");
    assert_eq!(check(1, clay, &wrong, Some(TWIN)).failures, ["sampling", "twin"]);
    let bright = BsdfTwin { evaluate: |_, view, _| [0.5 * view[2]; 3], ..TWIN };
    assert_eq!(check(0, clay, shader, Some(bright)).failures, ["energy", "reciprocity"]);

    let white = r#"{"op": "metallic_roughness", "base_color": 1, "roughness": 0.5, "#;
    for surface in [
        format!(r#"{white} "sheen_color": 1, "sheen_roughness": 0.1}}"#),
        format!(r#"{white} "sheen_color": 1, "sheen_roughness": 0.7, "clearcoat": 1, "clearcoat_roughness": 0.4}}"#),
        format!(r#"{white} "anisotropy": 0.8, "metallic": 0.5, "specular": 0.5, "specular_color": [9, 1, 0]}}"#),
        r#"{"op": "cosine_power", "base_color": 1, "weights": [1, 2, 3], "powers": [0, 3, 40]}"#.into(),
    ] {
        let found = check(0, &definition(&surface), "", None);
        assert!(
            found.failures.is_empty() && found.deviate.is_some() && found.albedo > 0.5,
            "{surface}: {:?}",
            (found.failures, found.albedo)
        );
    }
}
