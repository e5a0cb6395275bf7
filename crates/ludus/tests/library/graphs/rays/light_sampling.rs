//! The light-sampling templates, as whole pictures.

use super::estimators::{assert_unbiased, check};
use super::*;
use crate::fixtures::{gallery_text, mean, pbrt, showroom};
use glam::{DVec2, DVec3};
use ludus::{Check, ErrorCode, MemoryFiles, Verdict};

const POLYGONAL: &str = "polygonal-light-sampling";
const SLICE: &str = "slice-sampling-luminaire";

/// Each with its example, and with its other unbiased choices.
const TEMPLATES: [(&str, &str, &[&[&str]]); 7] = [
    ("tiled-vbuffer-nee", "light-field", &[]),
    (
        "ris-projected-solid-angle",
        "many-lights",
        &[&["lightSamplingOutput"], &["bsdfSamplingOutput"], &["RIS_TARGET=0", "RIS_CANDIDATE_COUNT=32"]],
    ),
    (
        POLYGONAL,
        "penumbra",
        &[&["balanceHeuristicOutput"], &["projectedSolidAngleOutput"], &["PROJECTED_SOLID_ANGLE_MIS_VISIBILITY=1"]],
    ),
    (SLICE, "luminaire", &[&["sliceSamplingOutput"], &["uniformAreaOutput"]]),
    ("line-sampling", "slats", &[]),
    (
        "salesin-jarosz-lines",
        "slats",
        &[
            &["lineSamplingOutput"],
            &["pointSamplingOutput", "POINT_LINE_POINT_COUNT=2"],
            &["POINT_LINE_MIS_HEURISTIC=1"],
        ],
    ),
    ("one-more-vertex-nee", "reflectors", &[&["geometrySamplingOutput"], &["bsdfSamplingOutput"]]),
];

#[test]
#[ignore = "long: cargo xtask full"]
fn each_light_sampling_template_agrees_with_the_oracle() {
    for (name, example, _) in TEMPLATES {
        assert_eq!(template(name, &[]).graph.example_scene(), Some(&*format!("builtin:{example}")));
        // A scene of one kind of surface, whose kernels a software adapter compiles soon.
        assert_unbiased(&built_in(if name == SLICE { example } else { "slats" }, 32, 8), name, &[]);
    }
}

fn assert_every_output_agrees(name: &str) {
    let [mut gallery, mut room] = [pbrt(&gallery_text()), showroom("", 1.0)];
    for settings in [&mut gallery.settings, &mut room.settings] {
        (settings.width, settings.height, settings.samples) = (64, 64, 16);
    }
    // Raster has no lens.
    let mut pinhole = room.clone();
    pinhole.settings.camera = Some(ludus::Camera::look_at([0.0, 0.1, -0.95], [0.0, -0.3, 0.0]).unwrap());
    let mut wrong = Vec::new();
    let (_, example, others) = TEMPLATES.into_iter().find(|it| it.0 == name).unwrap();
    let own = built_in(example, 64, 32);
    let scenes = if name == SLICE {
        vec![&own]
    } else {
        vec![&own, &gallery, if name.starts_with("tiled") { &pinhole } else { &room }]
    };
    for choices in [&[][..]].iter().chain(others) {
        for (place, &import) in scenes.iter().enumerate() {
            let mut import = import.clone();
            if name.starts_with("ris") && choices.contains(&"bsdfSamplingOutput") {
                // Scattered rays alone never find a hidden emitter, and a small one so seldom that it takes many.
                if place == 1 {
                    import.scene = pbrt(&gallery_text().replace(r#""float alpha" 0"#, "")).scene;
                }
                import.settings.samples *= 8;
            }
            let Check { verdict, mean_ratio, whole, .. } = check(&import, template(name, choices));
            let outcome = format!("{name} {choices:?} on scene {place}: {verdict:?} {mean_ratio} {whole:?}");
            println!("{outcome}");
            wrong.extend((verdict != Verdict::Agrees || (mean_ratio - 1.0).abs() >= 0.02).then_some(outcome));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// A test for each template, so that they run side by side.
macro_rules! on_every_material_and_light {
    ($($test:ident: $name:expr,)*) => {
        const _: () = assert!([$($name),*].len() == TEMPLATES.len());
        $(
            #[test]
            #[ignore = "long: cargo xtask full"]
            fn $test() {
                assert_every_output_agrees($name);
            }
        )*
    };
}

on_every_material_and_light! {
    tiled_light_sampling_agrees_everywhere: "tiled-vbuffer-nee",
    resampled_light_sampling_agrees_everywhere: "ris-projected-solid-angle",
    polygonal_light_sampling_agrees_everywhere: POLYGONAL,
    light_sampling_by_slices_agrees_everywhere: SLICE,
    light_sampling_by_lines_agrees_everywhere: "line-sampling",
    light_sampling_by_points_and_lines_agrees_everywhere: "salesin-jarosz-lines",
    light_sampling_by_one_more_vertex_agrees_everywhere: "one-more-vertex-nee",
}

#[test]
#[ignore = "long: cargo xtask full"]
fn light_sampling_by_cosine_lobes_alone_is_no_brighter() {
    let alone = check(&built_in("penumbra", 64, 32), template(POLYGONAL, &["ltcOutput"]));
    assert!(alone.verdict != Verdict::Biased && alone.mean_ratio < 1.005, "{}", alone.mean_ratio);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_wrong_weight_in_a_light_sampling_template_is_found() {
    for (name, scene, file, from, to) in [
        ("tiled-vbuffer-nee", "cornell-box", "shade", "power_heuristic(scattered.drawn.pdf, pdf)", "1.0"),
        ("ris-projected-solid-angle", "penumbra", "shade", "power_heuristic(scattered.drawn.pdf, light_pdf)", "1.0"),
        (POLYGONAL, "penumbra", "polygonal_light", "* weight /", "/"),
        (SLICE, "luminaire", "slice_sampling", "/ abs(determinant(growth)), tile_under", ", tile_under"),
        ("line-sampling", "slats", "shade", " * line.gain);", ");"),
        ("salesin-jarosz-lines", "slats", "shade", "pdfs[direction ^ 1u]", "0.5 * pdfs[direction ^ 1u]"),
        ("one-more-vertex-nee", "cornell-box", "shade", "scattered.pdf * solid_angle, has_rival", "0.0, has_rival"),
    ] {
        let project = Project::of_template(name);
        project.edit(&format!("main_shaders/{file}.wgsl"), from, to);
        assert_eq!(check(&built_in(scene, 48, 32), project.request()).verdict, Verdict::Biased, "{name}");
    }
}

#[test]
fn too_many_lights_and_a_setting_out_of_range_are_refused_by_name() {
    let mut import = card_import(8, 1);
    let mut builder = import.scene.edit();
    add(&mut builder, ludus::Mesh::sphere(0.1), Material::diffuse([0.0; 3]).with_emission([1.0; 3]), [0.0, 0.0, 1.0]);
    import.scene = builder.build();
    let error = render(&import, template(POLYGONAL, &[])).unwrap_err();
    assert!(
        error.code() == ErrorCode::RenderGraphCapacity && error.message().contains("shade visits every light"),
        "{error}"
    );
    assert!(error.help().contains("ris-projected-solid-angle"));
    let mut options = GraphOptions::default();
    options.values.push(("RIS_CANDIDATE_COUNT".into(), "33".into()));
    let error = Graph::template("ris-projected-solid-angle", &options).unwrap_err().to_string();
    assert!(error.contains("RIS_CANDIDATE_COUNT") && error.contains("32"), "{error}");
}

#[test]
fn luminaires_light_only_where_the_world_puts_them() {
    let room = |luminaires: Value| {
        let world = json!({"format": "ludus-world", "version": 1, "assets": [{"id": "box", "path": "builtin:cornell-box"}],
            "cameras": [{"id": "eye", "translation": [0, 1, 3.9]}], "objects": [{"id": "room", "mesh": "box/room"}], "luminaires": luminaires});
        let mut import =
            ludus::load_from(&MemoryFiles::default().with("a.world.json", world.to_string()), "a.world.json")?;
        (import.settings.width, import.settings.height, import.settings.samples) = (32, 32, 256);
        let mut render = RENDERERS[1].start(&import.scene, &with(&import.settings, template(SLICE, &[])))?;
        let image = render.finish()?;
        let sum = |xs: std::ops::Range<usize>, ys: std::ops::Range<usize>| {
            ys.flat_map(|y| xs.clone().map(move |x| 32 * y + x)).map(|pixel| image.pixels()[pixel][1]).sum::<f32>()
        };
        Result::<_>::Ok((
            [sum(10..22, 26..32), sum(26..32, 10..22)],
            render.notes().iter().map(ToString::to_string).collect::<String>(),
        ))
    };
    let down = json!({"id": "down", "translation": [0, 1.97, 0], "rotation": [-90, 0, 0]});
    let across = json!({"id": "across", "translation": [-0.97, 1, 0], "rotation": [0, -90, 0]});
    let [none, floor, wall, both] =
        [json!([{"id": "off", "enabled": false}]), json!([down]), json!([across]), json!([down, across])]
            .map(|it| room(it).unwrap());
    assert!(none.0 == [0.0; 2] && none.1.contains("there is no luminaire") && floor.1.is_empty(), "{none:?} {floor:?}");
    assert!(floor.0[0] > 20.0 * wall.0[0] && wall.0[1] > 20.0 * floor.0[1], "{floor:?} {wall:?}");
    assert!((both.0[0] / floor.0[0] - 1.0).abs() < 0.03 && (both.0[1] / wall.0[1] - 1.0).abs() < 0.03, "{both:?}");
    assert!(room(json!([{"id": "wide", "beam_width": 3}])).unwrap_err().help().contains("from 0.001 to 1"));
}

/// Along one axis, over the half of one patch that `side` names: the README's integral, by the midpoint rule.
fn rough_axis(receiver: f64, [tilt, curvature]: [DVec2; 2], is_inside: impl Fn(DVec2) -> bool) -> f64 {
    const STEPS: u32 = 400;
    let term = |cell: u32| {
        let point = (DVec2::new((cell % STEPS).into(), (cell / STEPS).into()) + 0.5) / f64::from(STEPS) - 0.5;
        let turns = DVec2::new(point.y - 2.0 * point.x, receiver - 2.0 * point.y + point.x);
        let deviation = (turns - tilt + curvature * point) / DVec2::new(0.03, 0.05);
        f64::from(is_inside(point)) * (-0.5 * deviation.length_squared()).exp() / (std::f64::consts::TAU * 0.03 * 0.05)
    };
    (0..STEPS * STEPS).map(term).sum::<f64>() / f64::from(STEPS * STEPS)
}

#[test]
fn both_rough_pair_configurations_match_quadrature() {
    const SIDE: usize = 15;
    let (pair, at) = (DVec2::new, |place: usize| (2 * place + 1) as f64 / SIDE as f64 - 1.0);
    let across = |x: f64| {
        DVec3::new(1.0, 0.6, 0.3) * rough_axis(x, [pair(0.16, 0.0), pair(0.3, 0.2)], |it| it.x < 0.0)
            + DVec3::new(0.4, 0.7, 1.0) * rough_axis(x, [pair(-0.1, 0.0), pair(0.5, 0.2)], |it| it.x > 0.0)
    };
    let upwards = |y: f64| {
        DVec3::new(1.0, 1.0, 0.8) * rough_axis(y, [pair(0.0, 0.2), pair(0.3, 0.1)], |it| it.y < 0.0)
            + DVec3::new(0.8, 0.5, 1.0) * rough_axis(y, [pair(0.0, -0.12), pair(0.3, 0.4)], |it| it.y > 0.0)
    };
    let (columns, rows) =
        (Vec::from_iter((0..SIDE).map(at).map(across)), Vec::from_iter((0..SIDE).map(|y| upwards(-at(y)))));
    for configuration in ["Default", "FreshSlice"] {
        let mut options = GraphOptions::default();
        options.configuration = Some(configuration.into());
        let image = render(
            &card_import(4 * SIDE as u32, 4096),
            GraphRender::new(Graph::template("rough-pair-slice", &options).unwrap()),
        )
        .unwrap();
        let exact = Vec::from_iter((0..SIDE * SIDE).map(|pixel| columns[pixel % SIDE] * rows[pixel / SIDE]));
        for (found, exact) in image.pixels().iter().zip(&exact) {
            // No sample is above one, which bounds its variance by the mean.
            let allowed = 5.0 * (exact.max_element() / 4096.0).sqrt() + 1e-3;
            assert!(
                DVec3::from(found.map(f64::from)).abs_diff_eq(*exact, allowed),
                "{configuration}: {found:?} for {exact}"
            );
        }
        let ratio = mean(&image) * (3 * SIDE * SIDE) as f64 / exact.iter().sum::<DVec3>().element_sum();
        assert!((ratio - 1.0).abs() < 0.005, "{configuration}: {ratio}");
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn the_light_sampling_components_sum_and_small_tables_fall_back() {
    let import = built_in("cornell-box", 24, 8);
    let [all, emitted, direct, indirect] = [0, 1, 2, 3].map(|part| {
        mean(&render(&import, template("one-more-vertex-nee", &[&format!("OMV_OUTPUT_COMPONENT={part}")])).unwrap())
    });
    assert!(emitted.min(direct).min(indirect) > 0.0 && ((emitted + direct + indirect) / all - 1.0).abs() < 1e-4);
    assert_unbiased(&built_in("plates", 20, 128), "tiled-vbuffer-nee", &[]);
    let project = Project::of_template("tiled-vbuffer-nee");
    project.edit("main_shaders/table.wgsl", "4u * (TILE_WORDS - HEADER_WORDS)", "10u");
    assert_eq!(check(&built_in("many-lights", 64, 32), project.request()).verdict, Verdict::Agrees);
}
