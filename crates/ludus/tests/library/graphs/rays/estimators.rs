//! The lighting templates against the oracle, by the check that users have.

use super::*;
use crate::fixtures::{gallery_text, pbrt, showroom};
use crate::references::{SCENES, assert_agrees};
use ludus::{Check, ErrorCode, Verdict};

const MIS: &str = "veach-guibas-mis";

pub fn check(import: &Import, request: GraphRender) -> Check {
    RENDERERS[1].check(&import.scene, &with(&import.settings, request)).unwrap()
}

#[track_caller]
pub fn assert_unbiased(import: &Import, name: &str, choices: &[&str]) {
    let check = check(import, template(name, choices));
    assert!(
        check.verdict == Verdict::Agrees && (check.mean_ratio - 1.0).abs() < 0.02,
        "{name} {choices:?}: {:?} {} {:?}",
        check.verdict,
        check.mean_ratio,
        check.whole
    );
}

#[test]
#[ignore = "long: cargo xtask full"]
fn each_template_agrees_with_the_oracle_on_every_material_and_light() {
    let [mut gallery, mut room] = [pbrt(&gallery_text()), showroom("", 1.0)];
    for (settings, side) in [(&mut gallery.settings, 128), (&mut room.settings, 64)] {
        (settings.width, settings.height, settings.samples) = (side, side, 4);
    }
    assert_unbiased(&gallery, "compute-ray-tracing", &[]);
    (gallery.settings.width, gallery.settings.height) = (64, 64);
    assert_unbiased(&gallery, MIS, &[]);
    assert_unbiased(&gallery, "path-tracer", &[]);
    assert_unbiased(&room, "path-tracer", &[]);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn every_heuristic_and_each_strategy_alone_converges() {
    let import = built_in("plates", 64, 16);
    for choices in [
        &["MIS_HEURISTIC=0", "IS_MESH_POWER_SELECTION_ENABLED=true"][..],
        &["MIS_HEURISTIC=2"],
        &["MIS_HEURISTIC=3"],
        &["lightSamplingOutput"],
        &["bsdfSamplingOutput"],
    ] {
        assert_unbiased(&import, MIS, choices);
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_wrong_weight_and_a_missing_cosine_are_found() {
    for (name, file, from, to) in [
        (MIS, "multiple_importance", "shares.x / (shares.x + shares.y)", "shares.x / max(shares.x, shares.y)"),
        ("compute-ray-tracing", "shade", "bsdf * cosine * arriving", "bsdf * arriving"),
    ] {
        let project = Project::of_template(name);
        project.edit(&format!("main_shaders/{file}.wgsl"), from, to);
        let found = check(&built_in("plates", 32, 32), project.request());
        assert!(
            found.verdict == Verdict::Biased && found.whole.bias > 0.0 && found.regions.iter().any(|it| it.is_off),
            "{:?}",
            found.whole
        );
        assert_eq!(found.picture.width(), 3 * found.picture.height());
    }
    let import = built_in("plates", 8, 1);
    let error = RENDERERS[1]
        .check(&import.scene, &with(&import.settings, template("simple-compute-ray-tracing", &[])))
        .unwrap_err();
    assert!(error.code() == ErrorCode::RenderGraphConfiguration && error.help().contains("integral"));
}

#[test]
#[ignore = "long: cargo xtask full"]
fn both_strategies_together_have_less_error_than_either() {
    let mut import = built_in("plates", 32, 16);
    let mut builder = import.scene.edit();
    import.scene.lights().for_each(|(id, _)| builder.remove_light(id).unwrap());
    import.scene = builder.build();
    let images = ["output", "lightSamplingOutput", "bsdfSamplingOutput"]
        .map(|export| render(&import, template(MIS, &[export])).unwrap());
    (import.settings.samples, import.settings.seed) = (1024, 7);
    let reference = render(&import, template(MIS, &[])).unwrap();
    // The lamps' own edges are equally noisy in all three.
    let [both, light, bsdf] = images.map(|image| {
        let pairs = image.pixels().as_flattened().iter().zip(reference.pixels().as_flattened()).skip(3 * 32 * 12);
        pairs.map(|(found, expected)| (found - expected).powi(2)).sum::<f32>()
    });
    assert!(both < light && both < bsdf, "{both} {light} {bsdf}");
}

#[test]
#[ignore = "long: cargo xtask full"]
fn two_passes_give_the_pixels_of_one() {
    let single = Project::kernel(
        "let ray = make_camera_ray(launch, sample_scene_random_pair(queries));
        let found = trace_closest(queries, ray);
        if found.status != SCENE_QUERY_SURFACE { return evaluate_environment(ray.direction_world); }
        let light = sample_next_light(queries, found.hit, LIGHT_SELECTION_POLICY_UNIFORM);
        var radiance = evaluate_emission(found.hit, -ray.direction_world);
        if light.incident.has_sample && test_visibility(queries, found.hit, light.incident) == SCENE_QUERY_MISS {
            let bsdf = evaluate_standard_bsdf_transport(evaluate_material(found.hit), -ray.direction_world, light.incident.direction_world);
            radiance += bsdf.value_times_cosine * light.incident.incident_coefficient / (light.incident.conditional_probability * light.selection.selection_pmf);
        }
        return radiance;",
    );
    let import = built_in("cornell-box", 24, 8);
    let expected = render(&import, single.request()).unwrap();
    for request in [template("compute-ray-tracing", &[]), template(MIS, &["lightSamplingOutput"])] {
        assert_eq!(differing(&render(&import, request).unwrap(), &expected), 0);
    }
}

#[test]
fn a_sampler_is_tested_against_its_density() {
    let project = Project::bare();
    project.write(
        "warps.wgsl",
        "fn cosine(u: vec2f) -> vec3f { return sample_cosine_hemisphere(u); }
        fn right(direction: vec3f) -> f32 { return max(direction.z, 0.0) / PI; }
        fn wrong(direction: vec3f) -> f32 { return step(0.0, direction.z) / (2.0 * PI); }
        fn ramp(u: f32) -> f32 { return 2.0 * sqrt(u); }
        fn ramp_pdf(x: f32) -> f32 { return x / 2.0; }
        fn square(u: f32) -> f32 { return u * u; }
        fn pole(x: f32) -> f32 { return 0.5 * inverseSqrt(max(x, 1e-20)); }
        fn spike(direction: vec3f) -> f32 { return 2e5 / (2.0 * PI) * exp(2e5 * (direction.x - 1.0)); }
        fn disk(u: vec2f) -> vec2f { return sample_uniform_disk(u); }
        fn disk_pdf(point: vec2f) -> f32 { return step(length(point), 1.0) / PI; }",
    );
    let test = |functions, bounds| RENDERERS[1].check_sampler(project.path().join("warps.wgsl"), functions, bounds);
    for (functions, bounds, passes) in [
        (["cosine", "right"], [0.0, 1.0], true),
        (["cosine", "wrong"], [0.0, 1.0], false),
        (["ramp", "ramp_pdf"], [0.0, 2.0], true),
        (["square", "pole"], [0.0, 1.0], true),
        (["ramp", "pole"], [0.0, 1.0], false),
        (["disk", "disk_pdf"], [-1.0, 1.0], true),
    ] {
        let found = test(functions, bounds).unwrap();
        assert!(found.passes == passes && (found.integral - 1.0).abs() < 0.01, "{functions:?}: {found:?}");
    }
    assert!(test(["cosine", "spike"], [0.0, 1.0]).unwrap_err().message().contains("too narrow"));
    assert!(test(["cosine", "pole"], [0.0, 1.0]).unwrap_err().help().contains("fn pole(x: vec3f)"));
    assert_eq!(test(["absent", "right"], [0.0, 1.0]).unwrap_err().code(), ErrorCode::RenderGraphShader);
}

#[test]
fn the_tutorial_works_as_it_is_written() {
    let page = include_str!("../../../../../../docs/estimator.md");
    let blocks = Vec::from_iter(page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1));
    let [_, lobe, _, estimator, integral, _, repair, _] = blocks[..] else { panic!("the tutorial has other steps") };
    let project = Project::of_template("path-tracer");
    project.write("main_shaders/lobe.wgsl", lobe);
    assert!(
        RENDERERS[1]
            .check_sampler(project.path().join("main_shaders/lobe.wgsl"), ["sample", "pdf"], [0.0, 1.0])
            .unwrap()
            .passes
    );
    project.write("main_shaders/path.wgsl", estimator);
    project.edit("main.lurender.json", r#"{"events": "Depth"}"#, integral);
    assert_eq!(check(&built_in("cornell-box", 64, 32), project.request()).verdict, Verdict::Biased);
    project.edit("main_shaders/path.wgsl", "bsdf * arriving", repair);
    assert_eq!(check(&built_in("cornell-box", 64, 32), project.request()).verdict, Verdict::Agrees);
}

#[test]
fn the_path_tracer_agrees_with_a_reference() {
    assert_agrees(&RENDERERS[1], SCENES[3], 8, Some(template("path-tracer", &[])));
}

#[test]
#[ignore = "long: cargo xtask full"]
fn the_path_tracer_converges_to_every_reference() {
    SCENES.into_iter().for_each(|scene| assert_agrees(&RENDERERS[1], scene, 256, Some(template("path-tracer", &[]))));
}
