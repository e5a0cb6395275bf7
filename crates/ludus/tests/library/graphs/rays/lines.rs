//! The line query, against intervals that are known exactly.

use super::*;
use crate::fixtures::mean;
use ludus::{Mesh, Traversal};

/// A floor, and slats halfway up to a segment from X = -1 to 1. From the origin, each hides twice its own width.
fn under_slats(slats: impl IntoIterator<Item = [f32; 2]>, material: Material) -> Import {
    let mut builder = SceneBuilder::new();
    add(
        &mut builder,
        Mesh::quad([-3.0, -2.0, 0.0], [8.0, 0.0, 0.0], [0.0, 8.0, 0.0]),
        Material::diffuse([0.5; 3]),
        [0.0; 3],
    );
    for [start, end] in slats {
        add(
            &mut builder,
            Mesh::quad([start, -0.3, 1.0], [end - start, 0.0, 0.0], [0.0, 1.0, 0.0]),
            material.clone(),
            [0.0; 3],
        );
    }
    add(&mut builder, square(4.0), Material::diffuse([0.5; 3]), [0.0, 0.0, 2.5]);
    builder.add_camera(above()).unwrap();
    let mut import = card_import(4, 1);
    import.scene = builder.build();
    import
}

/// The first row holds three intervals, and then the status, the count and the flag.
fn query(segment: &str) -> Project {
    let project = Project::kernel(&format!(
        "let receiver = trace_closest(queries, Ray(vec3(0.0, 0.0, 0.5), 0.0, vec3(0.0, 0.0, -1.0), 9.0)).hit;
        var seen = find_visible_line_intervals(queries, receiver, LineSegment({segment}));
        let summary = vec3f(vec3(seen.status, seen.interval_count, u32(seen.has_masked_occluders)));
        return select(vec3(seen.intervals[launch.position_pixel.x], seen.visible_length_world), summary, launch.position_pixel.x == 3u);"
    ));
    project.budget("line_queries", 1);
    project
}

#[test]
fn visible_intervals_are_exact_on_both_traversals() {
    let (project, matte) =
        (query("vec3(-1.0, 0.0, 2.0), vec3(1.0, 0.0, 2.0), SCENE_INVALID_INDEX"), Material::diffuse([0.5; 3]));
    let comb = (0..40).map(|place| [0.0, 0.01].map(|side| 0.024 * place as f32 - 0.48 + side));
    let cases = [
        (under_slats([], matte.clone()), vec![[0.0, 1.0]], [0.0, 1.0, 0.0]),
        (
            under_slats([[-0.3, -0.2], [-0.2, -0.1], [0.2, 0.9], [0.25, 0.3]], matte.clone()),
            vec![[0.0, 0.2], [0.4, 0.7]],
            [1.0, 2.0, 0.0],
        ),
        (under_slats([[-0.6, 0.1], [0.1, 0.6]], matte.clone()), vec![], [1.0, 0.0, 0.0]),
        (under_slats([[-0.3, 0.1]], matte.clone().with_alpha([0.5; 3], None)), vec![[0.0, 1.0]], [0.0, 1.0, 1.0]),
    ];
    let read = |import: &Import| render(import, project.request()).unwrap().pixels()[..4].to_vec();
    let walked = Vec::from_iter(cases.iter().map(|(import, ..)| read(import)));
    for ((_, intervals, summary), found) in cases.iter().zip(&walked) {
        let length = 2.0 * intervals.iter().map(|[start, end]| end - start).sum::<f32>();
        let is_near = |([start, end], found): (&[f32; 2], &[f32; 3])| {
            glam::vec3(*start, *end, length).abs_diff_eq((*found).into(), 1e-5)
        };
        assert!(found[3] == *summary && intervals.iter().zip(found).all(is_near), "{found:?} for {intervals:?}");
    }
    let overflowed = read(&under_slats(comb, matte));
    assert!(overflowed[3][1] >= 31.0 && overflowed[3][2] == 1.0 && overflowed[0][2] > 2.0 - 0.8, "{overflowed:?}");
    project.budget("line_traversal", "TriangleLoop");
    assert_eq!(read(&cases[1].0), walked[1]);
}

#[test]
fn a_line_query_fails_without_a_budget_or_a_segment() {
    let import = under_slats([], Material::diffuse([0.5; 3]));
    let project = query(
        "vec3(0.0, 0.0, 1.0), array(vec3(0.0, 0.0, 2.0), vec3(1e-5, 0.0, 1.0), vec3(1.0), vec3(1.0))[launch.position_pixel.x], select(SCENE_INVALID_INDEX, 99u, launch.position_pixel.x == 2u)",
    );
    project.budget("line_queries", 0);
    let error = render(&import, project.request()).unwrap_err().to_string();
    assert!(
        error.contains("12 pixels")
            && error.contains("reason 7")
            && error.contains("4 pixels")
            && error.contains("line_queries"),
        "{error}"
    );
}

#[test]
#[ignore = "long: cargo xtask full"]
fn light_sampling_by_lines_is_the_same_on_both_traversals() {
    for (name, exports) in [
        ("line-sampling", &["output", "visibleFractionOutput"][..]),
        ("salesin-jarosz-lines", &["output", "lineSamplingOutput", "pointSamplingOutput"]),
    ] {
        let (walking, scanning) = (Project::of_template(name), Project::of_template(name));
        scanning.budget("line_traversal", "TriangleLoop");
        for (export, samples) in exports.iter().flat_map(|export| [(export, 1), (export, 64)]) {
            let [walked, scanned] = [&walking, &scanning].map(|project| {
                let mut request = project.request();
                (request.export, request.traversal) =
                    (Some(export.to_string()), (samples == 1).then_some(Traversal::Loop));
                render(&built_in("cornell-box", 32, samples), request).unwrap()
            });
            assert!(mean(&walked) > 0.0 && walked.pixels() == scanned.pixels(), "{name} {export} {samples}");
        }
    }
    let shares =
        render(&built_in("cornell-box", 64, 16), template("line-sampling", &["visibleFractionOutput"])).unwrap();
    let [lit, umbra] = [[16, 60], [52, 60]].map(|[x, y]| shares.pixels()[64 * y + x][0]);
    assert!((lit - 1.0).abs() < 1e-5 && umbra == 0.0, "{lit} {umbra}");
}
