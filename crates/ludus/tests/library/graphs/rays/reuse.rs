//! The ReSTIR templates, and the functions that they share.

use super::estimators::check;
use super::*;
use crate::fixtures::{gallery_text, mean, pbrt};
use ludus::{Camera, Check, ErrorCode, Verdict};

const DI: &str = "restir-di";
const GI: &str = "restir-gi";
const CONDITIONAL: &str = "conditional-restir";

/// The whole picture must lie within the tolerance, and no region beyond it by more than its noise can explain.
#[track_caller]
pub fn assert_within(check: &Check, tolerance: f64, label: &str) {
    let worst = check.regions.iter().max_by(|a, b| a.bias.abs().total_cmp(&b.bias.abs())).unwrap();
    println!(
        "{label}: {:.4}, {:.4} ± {:.4}, at worst {:.3} ± {:.3}",
        check.mean_ratio, check.whole.bias, check.whole.noise, worst.bias, worst.noise
    );
    assert!(check.whole.bias.abs() < tolerance && check.whole.noise < 0.5 * tolerance, "{label}: {:?}", check.whole);
    for region in &check.regions {
        assert!(region.bias.abs() < tolerance + 4.0 * region.noise, "{label}: {region:?}");
    }
}

/// The Cornell box, with a block of rough metal and one of glossy plastic.
pub fn metal_room(side: u32, samples: u32) -> Import {
    let mut import = built_in("cornell-box", side, samples);
    let mut builder = import.scene.edit();
    add(
        &mut builder,
        ludus::Mesh::cuboid([-0.25; 3], [0.25; 3]),
        Material::conductor([0.2, 0.9, 1.1], [3.9, 2.5, 2.1], 0.2),
        [-0.6, 0.25, 0.6],
    );
    add(
        &mut builder,
        ludus::Mesh::cuboid([-0.25; 3], [0.25; 3]),
        Material::metallic_roughness([0.3, 0.4, 0.8], 0.0, 0.4),
        [0.4, 0.85, 0.3],
    );
    import.scene = builder.build();
    import
}

fn agrees(import: &Import, name: &str, choices: &[&str], tolerance: f64) {
    assert_within(&check(import, template(name, choices)), tolerance, &format!("{name} {choices:?}"));
}

#[test]
fn direct_reuse_agrees_with_the_oracle() {
    agrees(&built_in("penumbra", 48, 32), DI, &[], 0.02);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn the_other_kinds_of_reuse_agree_with_the_oracle() {
    let room = built_in("cornell-box", 32, 32);
    agrees(&room, GI, &[], 0.02);
    agrees(&room, GI, &["#StochasticPairwise"], 0.02);
    agrees(&built_in("cornell-box", 32, 256), CONDITIONAL, &[], 0.02);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn direct_reuse_agrees_in_every_configuration_on_every_material_and_light() {
    let mut gallery = pbrt(&gallery_text());
    (gallery.settings.width, gallery.settings.height, gallery.settings.samples) = (64, 64, 64);
    let off = ["IS_RESTIR_TEMPORAL_ENABLED=false", "RESTIR_SPATIAL_NEIGHBORS=0"];
    let most = ["#StochasticPairwise", "RESTIR_PAIRWISE_SAMPLES=8", "RESTIR_PAIRWISE_CANONICAL_SAMPLES=8"];
    for import in [built_in("many-lights", 64, 256), built_in("penumbra", 61, 128), gallery] {
        for choices in [&[][..], &off, &most[..1], &most] {
            agrees(&import, DI, choices, 0.02);
        }
    }
    agrees(&built_in("slats", 64, 128), DI, &["IS_RESTIR_VISIBILITY_ENABLED=true"], 0.02);
    let biased = check(&built_in("many-lights", 64, 64), template(DI, &["#Production", "RESTIR_PRODUCTION_TAPS=4"]));
    assert!((0.9..1.01).contains(&biased.mean_ratio), "{}", biased.mean_ratio);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn indirect_reuse_agrees_in_every_configuration_and_needs_its_jacobian() {
    let room = built_in("cornell-box", 64, 256);
    let most = ["RESTIR_GI_SOURCE_DISTRIBUTION=1", "IS_RESTIR_GI_SCATTERED_TARGET=true", "RESTIR_GI_PATH_BOUNCES=2"];
    for configuration in ["#Default", "#StochasticPairwise", "#Production"] {
        agrees(&room, GI, &[configuration], 0.02);
        let draws = ["RESTIR_PAIRWISE_SAMPLES=8", "RESTIR_PAIRWISE_CANONICAL_SAMPLES=8", "RESTIR_GI_NEIGHBORS=7"];
        agrees(&built_in("cornell-box", 37, 128), GI, &[&[configuration][..], &most, &draws].concat(), 0.02);
    }
    agrees(&room, GI, &["IS_RESTIR_GI_TEMPORAL_ENABLED=false", "IS_RESTIR_GI_SPATIAL_ENABLED=false"], 0.02);
    let project = Project::of_template(GI);
    project.edit("main_shaders/reconnection.wgsl", "return compute_reconnection_jacobian", "return 1.0; //");
    assert_eq!(check(&room, project.request()).verdict, Verdict::Biased);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn suffix_reuse_agrees_at_every_length() {
    let room = metal_room(32, 512);
    for (prefix, suffix) in (0..=1).flat_map(|prefix| (0..=7).map(move |suffix| (prefix, suffix))) {
        let lengths = [format!("CRIS_PREFIX_BOUNCES={prefix}"), format!("CRIS_SUFFIX_BOUNCES={suffix}")];
        agrees(&room, CONDITIONAL, &[&lengths[0], &lengths[1]], 0.05);
    }
    agrees(&room, CONDITIONAL, &["IS_CRIS_TEMPORAL_ENABLED=false", "IS_CRIS_SPATIAL_ENABLED=false"], 0.05);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn suffix_reuse_agrees_on_every_material_and_light() {
    let mut gallery = pbrt(&gallery_text());
    (gallery.settings.width, gallery.settings.height, gallery.settings.samples) = (32, 32, 256);
    agrees(&gallery, CONDITIONAL, &[], 0.05);
}

/// `restir-di` with a last pass that shows the confidence which each pixel has reached.
fn confidences() -> Project {
    let project = Project::of_template(DI);
    project.edit(
        "main_shaders/spatial.wgsl",
        "shade_reservoir(queries, trace_camera(launch, queries), merged)",
        "vec3(own.confidence)",
    );
    project.edit("main_shaders/neighbors.wgsl", "&& is_near", "&& false");
    project
}

#[test]
fn history_follows_a_moving_camera_and_not_what_it_uncovers() {
    let (import, mut request) = (built_in("cornell-box", 64, 1), confidences().request());
    request.approach = vec![Camera::look_at([0.6, 1.0, 3.9], [0.0, 1.0, 0.0]).unwrap(); 3];
    let image = render(&import, request).unwrap();
    let share = |confidence: f32| image.pixels().iter().filter(|it| it[0] == confidence).count() as f32 / 4096.0;
    assert!(share(32.0) > 0.7 && (0.03..0.2).contains(&share(8.0)), "{} {}", share(32.0), share(8.0));
}

#[test]
fn history_of_another_scene_size_or_frame_is_rejected() {
    use crate::graphs::project::{at, read};
    let project = confidences();
    project.list("nodes", |nodes| nodes.retain(|it| it["id"] != "accumulate" && it["id"] != "tonemap"));
    project.list("edges", |edges| {
        edges.retain(|it| !["accumulate", "tonemap"].iter().any(|id| it.to_string().contains(id)))
    });
    project.wire("transport.color>output.texture");
    let (mut view, stage) = (project.view(), card_stage());
    let mut confidence = |stage: &Stage| at(&read(&mut view, "color", stage, &above()), 32, 32)[0];
    assert_eq!([&stage, &stage, &stage, &card_stage()].map(&mut confidence), [8.0, 16.0, 24.0, 8.0]);

    project.edit(
        "main_shaders/spatial.wgsl",
        "history[launch.pixel_index] = merged;",
        "if launch.age != 1u { history[launch.pixel_index] = merged; }",
    );
    let mut view = project.view();
    assert_eq!([0; 4].map(|_| at(&read(&mut view, "color", &stage, &above()), 32, 32)[0]), [8.0, 16.0, 8.0, 16.0]);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_short_buffer_and_a_picture_too_large_are_refused() {
    let project = Project::of_template(DI);
    project.change("library.lurender.json", |library| {
        let configuration = &mut library["configurations"][0];
        configuration["nodes"][2] = json!({"id": "reservoir", "kind": "Buffer", "bytes": 1024});
        configuration["edges"].as_array_mut().unwrap().retain(|it| it["to"] != "reservoir.size");
    });
    let error = render(&built_in("cornell-box", 8, 1), project.request()).unwrap_err();
    assert!(error.code() == ErrorCode::RenderGraphFailedPixels && error.message().contains("reason 10"), "{error}");
    let error = render(&built_in("cornell-box", 8000, 1), template(DI, &["#Production"])).unwrap_err();
    assert!(error.code() == ErrorCode::RenderGraphCapacity && error.message().contains("8192000000"), "{error}");
}

/// Three domains with a sample each, where every estimate must come to the sum of the first one's targets.
#[test]
fn stochastic_pairwise_weights_find_a_finite_sum() {
    let body = "let targets = array(vec3(1.0, 2.0, 5.0), vec3(0.0, 3.0, 1.0), vec3(4.0, 0.0, 0.0), vec3(1.0, 1.0, 9.0));
        let confidences = vec4(2.0, 1.0, 7.0, 0.5);
        var cell = ReuseCell(array<f32, 64>(), 4u, 0u);
        var held: array<u32, 4>;
        var weights: vec4f;
        var mass_sum = 0.0;
        for (var slot = 0u; slot < 4u; slot++) {
            let sum = dot(targets[slot], vec3(1.0));
            let u = sample_scene_random(queries) * sum;
            held[slot] = u32(u >= targets[slot].x) + u32(u >= targets[slot].x + targets[slot].y);
            weights[slot] = sum / targets[slot][held[slot]];
            cell.prefixes[slot] = cell.prefixes[max(slot, 1u) - 1u] + confidences[slot] * sum * f32(slot != 3u);
            mass_sum += compute_reuse_cell_mass(&cell, slot);
        }
        var estimates: vec3f;
        for (var channel = 0u; channel < 3u; channel++) {
            let draws = vec3(1u, 3u, 8u)[channel];
            var state = array(WeightedReservoir(), WeightedReservoir());
            var mis = try_compute_pairwise_canonical_base(8.5, 2.0).value;
            for (var draw = 0u; draw < draws; draw++) {
                let even = sample_reuse_cell_evenly(&cell, sample_scene_random(queries));
                let term = try_compute_pairwise_canonical_term(confidences[even.slot], 8.5, 2.0, targets[even.slot][held[0]], targets[0][held[0]]);
                mis += try_compute_stochastic_mis_weight(term.value, even.pmf, draws).value;
                let drawn = sample_reuse_cell_neighbor(&cell, mass_sum, vec3(sample_scene_random_pair(queries), sample_scene_random(queries)));
                let here = targets[0][held[drawn.slot]];
                let exact = try_compute_pairwise_neighbor_mis(confidences[drawn.slot], 8.5, 2.0, targets[drawn.slot][held[drawn.slot]], here);
                let corrected = try_compute_stochastic_mis_weight(exact.value, drawn.pmf, draws).value;
                _ = update_reservoir(&state[draws % 2u], try_compute_pairwise_resampling_weight(corrected, here, weights[drawn.slot], 1.0).value, 0.5);
            }
            estimates[channel] = state[draws % 2u].weight_sum + mis * targets[0][held[0]] * weights[0];
        }
        return estimates;";
    let image = render(&card_import(64, 64), Project::kernel(body).request()).unwrap();
    for channel in 0..3 {
        let sum: f32 = image.pixels().iter().map(|it| it[channel]).sum();
        assert!((sum / 4096.0 - 8.0).abs() < 0.04, "{channel}: {} of {}", sum / 4096.0, mean(&image));
    }
}

#[test]
fn a_reconnection_is_the_ratio_of_two_solid_angles_and_bad_weights_are_refused() {
    let body = "let up = vec3(0.0, 0.0, 1.0);
        let there = compute_reconnection_jacobian(2.0 * up, vec3(3.0, 0.0, 4.0), vec3(0.0), up);
        let back = compute_reconnection_jacobian(vec3(3.0, 0.0, 4.0), 2.0 * up, vec3(0.0), up);
        let edge_on = compute_reconnection_jacobian(up.zxy, up, vec3(0.0), up);
        let accepted = try_compute_pairwise_neighbor_mis(1.0, 1.0, 1.0, -1.0, 1.0).is_valid || try_compute_stochastic_mis_weight(0.5, 0.0, 3u).is_valid;
        return vec3(there, there * back, edge_on + f32(accepted));";
    let found = pixels_of(&Project::kernel(body), &card_import(1, 1))[0];
    assert!(found.abs_diff_eq(glam::Vec3::new((0.8 / 25.0) / 0.25, 1.0, 0.0), 1e-6), "{found}");
}
