//! The scene functions agree with each other. A shader fails its pixel with a reason that tells which check it was.

use super::*;
use crate::fixtures::{gallery_text, mean, pbrt, showroom};
use crate::raster::host::yard;

/// `EXPECT(condition)` stands for a check.
fn checking(body: &str) -> Project {
    let lines = body.lines().scan(31, |reason, line| {
        let condition = line.trim().strip_prefix("EXPECT").inspect(|_| *reason += 1);
        Some(condition.map_or(line.into(), |it| format!("if !{it} {{ fail_scene_query(queries, {reason}u); }}")))
    });
    Project::kernel(&Vec::from_iter(lines).join("\n"))
}

#[test]
fn triangles_and_the_hierarchy_describe_the_scene() {
    let project = checking(
        "let info = get_scene_info();
        let index = sample_scene_random_integer(queries, 0u, info.triangle_count);
        let triangle = get_triangle(index);
        let hit = get_surface_hit(index, vec2(0.25, 0.5));
        EXPECT(triangle.is_valid && hit.triangle_index == index && hit.instance_index == triangle.instance_index && hit.primitive == triangle.primitive)
        EXPECT(distance(hit.position_world, triangle.positions_world * vec3(0.25, 0.25, 0.5)) < 1e-4)
        EXPECT(!get_triangle(info.triangle_count).is_valid && !get_surface_hit(index, vec2(0.7)).is_valid && !get_material(info.material_count).is_valid)
        EXPECT(get_material(hit.material_index).is_valid && all(get_previous_position(hit) == hit.position_world))
        let node = get_geometry_hierarchy_node(sample_scene_random_integer(queries, 0u, get_geometry_hierarchy_node_count()));
        let inside = get_triangle(get_geometry_hierarchy_triangle(node.first_triangle + node.triangle_count - 1u)).positions_world[1];
        EXPECT(all(inside >= node.minimum_world) && all(inside <= node.maximum_world) && get_geometry_hierarchy_node(0u).triangle_count == info.triangle_count)
        let pixel = project_to_pixel(get_camera(), launch.camera_ray.origin_world + 3.0 * launch.camera_ray.direction_world);
        EXPECT(distance(pixel.xy, vec2f(launch.position_pixel) + 0.5) < 0.01 && pixel.z > 0.0)
        return vec3f(vec3(info.triangle_count, info.instance_count, info.emitter_count));",
    );
    let mut import = built_in("cornell-box", 24, 4);
    (import.scene, import.settings.camera) = (yard([0.0; 3]).build(), Some(crate::raster::host::in_yard([0.0; 3])));
    assert_eq!(
        render(&import, project.request()).unwrap().pixels()[0],
        [import.scene.info().triangles as f32, 408.0, 2.0]
    );
}

#[test]
fn lights_are_drawn_with_the_densities_that_they_report() {
    let project = checking(
        "let here = trace_closest(queries, launch.camera_ray).hit;
        for (var policy = 0u; policy < 3u; policy++) {
            var total = 0.0;
            for (var light = 0u; light < get_scene_info().light_count; light++) { total += evaluate_light_selection_pmf_with(policy, light); }
            let drawn = sample_next_light(queries, here, policy);
            EXPECT(abs(total - 1.0) < 1e-4 && abs(drawn.selection.selection_pmf - evaluate_light_selection_pmf_with(policy, drawn.selection.light_index)) < 1e-5)
            EXPECT(!drawn.incident.has_sample || (drawn.incident.measure == INCIDENT_LIGHT_MEASURE_DISCRETE) == (get_light_info(drawn.selection.light_index).kind <= SCENE_LIGHT_DIRECTIONAL))
            if drawn.incident.has_sample && drawn.incident.measure == INCIDENT_LIGHT_MEASURE_SOLID_ANGLE && test_visibility(queries, here, drawn.incident) == SCENE_QUERY_MISS {
                let ray = spawn_surface_ray(here, drawn.incident.direction_world, SCENE_FAR_DISTANCE);
                let found = evaluate_light_along_ray(trace_closest(queries, ray), ray, policy);
                EXPECT(found.light_index != drawn.selection.light_index || abs(found.conditional_pdf_solid_angle / drawn.incident.conditional_probability - 1.0) < 0.02)
            }
        }
        let chosen = select_emissive_triangle(launch, 100u);
        let point = get_surface_hit(chosen.triangle_index, vec2(0.3));
        let emitter = get_emitter(point.emitter_index);
        let bounds = get_emitter_bounds(point.emitter_index);
        EXPECT(abs(evaluate_emissive_triangle_selection_pmf(chosen.triangle_index) / chosen.selection_pmf - 1.0) < 1e-3)
        EXPECT(emitter.light_index == get_surface_light_index(point) && emitter.material_index == point.material_index && emitter.triangle_count == 2u)
        EXPECT(distance(point.position_world, bounds.center_world) <= bounds.radius_world && dot(bounds.axis_world, point.geometric_normal_world) >= bounds.cos_half_angle - 1e-4)
        return vec3(get_triangle(chosen.triangle_index).area_world / chosen.selection_pmf);",
    );
    let mut room = showroom("", 1.0);
    room.settings.samples = 1024;
    let area = mean(&render(&room, project.request()).unwrap());
    assert!((area / (0.36 + 0.16) - 1.0).abs() < 0.02, "{area}");
}

#[test]
fn the_light_tree_draws_lights_with_the_densities_that_it_reports() {
    let project = checking(
        "let here = trace_closest(queries, launch.camera_ray).hit;
        let receiver = make_light_receiver(evaluate_material(here), -launch.camera_ray.direction_world);
        let drawn = sample_light_for(receiver, vec2(sample_scene_random_bits(queries), sample_scene_random_bits(queries)));
        let kind = get_light_info(drawn.selection.light_index).kind;
        EXPECT(!drawn.incident.has_sample || (drawn.incident.measure == INCIDENT_LIGHT_MEASURE_DISCRETE) == (kind <= SCENE_LIGHT_DIRECTIONAL))
        if !drawn.incident.has_sample || kind != SCENE_LIGHT_MESH || test_visibility(queries, here, drawn.incident) != SCENE_QUERY_MISS {
            return vec3(0.0);
        }
        let ray = spawn_surface_ray(here, drawn.incident.direction_world, SCENE_FAR_DISTANCE);
        let found = evaluate_light_along_ray_for(receiver, trace_closest(queries, ray), ray);
        let ratio = found.selection_pmf * found.conditional_pdf_solid_angle / (drawn.selection.selection_pmf * drawn.incident.conditional_probability);
        return vec3(1.0, f32(found.light_index == drawn.selection.light_index && abs(ratio - 1.0) < 0.01), 0.0);",
    );
    let sums: glam::Vec3 = pixels_of(&project, &showroom("", 1.0)).iter().sum();
    // A ray that grazes an emitter, or passes its very edge, may find another density or none.
    assert!(sums.x > 20.0 && sums.y > 0.995 * sums.x, "{sums}");
}

#[test]
fn scattered_directions_have_the_values_that_they_report() {
    let project = checking(
        "let found = trace_closest(queries, launch.camera_ray);
        let material = evaluate_material(found.hit);
        let view = -launch.camera_ray.direction_world;
        let drawn = sample_standard_bsdf(material, view, vec3(sample_scene_random_pair(queries), sample_scene_random(queries)));
        if found.status != SCENE_QUERY_SURFACE || !drawn.has_sample || drawn.is_specular || material.model >= MATERIAL_MODEL_COATED_DIFFUSE { return vec3(0.0); }
        let value = evaluate_standard_bsdf_transport(material, view, drawn.direction_world);
        let apart = evaluate_standard_bsdf(material, view, drawn.direction_world) * compute_standard_bsdf_cosine(material, drawn.direction_world);
        EXPECT(abs(value.pdf / drawn.pdf - 1.0) < 0.02 && distance(value.value_times_cosine / value.pdf, drawn.weight) < 0.02 * length(drawn.weight))
        EXPECT(distance(apart, value.value_times_cosine) <= 1e-3 * length(apart) && require_scene_bsdf(queries, SCENE_BSDF_REQUIREMENT_TRANSPORT))
        EXPECT(drawn.is_transmission == (dot(drawn.direction_world, found.hit.geometric_normal_world) * dot(view, found.hit.geometric_normal_world) < 0.0))
        return vec3(1.0);",
    );
    let mut import = pbrt(&gallery_text());
    (import.settings.width, import.settings.height, import.settings.samples) = (64, 64, 4);
    assert!(mean(&render(&import, project.request()).unwrap()) > 0.25);
}

#[test]
fn a_pass_sees_only_the_members_that_are_wired() {
    let project = Project::kernel(
        "return vec3(f32(get_scene_info().light_count), f32(has_scene_data(SCENE_DATA_GEOMETRY)), get_material(0u).base_color.z);",
    );
    assert_eq!(render(&card_import(2, 1), project.request()).unwrap().pixels()[0], [1.0, 1.0, 0.125]);
    project.list("edges", |edges| edges.retain(|it| it["to"] != "trace.scene"));
    project.wire("scene.geometry>trace.scene_geometry");
    assert_eq!(render(&card_import(2, 1), project.request()).unwrap().pixels()[0], [0.0, 1.0, 0.5]);
}

#[test]
fn the_reference_is_the_source_and_every_member_can_be_read() {
    let reference = ludus_graph::codegen::scene_api::reference();
    assert!(
        reference == include_str!("../../../../../../docs/scene-api.md"),
        "run `ludus render-graph api > docs/scene-api.md`"
    );
    let (mut body, mut name) = (String::new(), None);
    for line in reference.lines() {
        if let Some(rest) = line.strip_prefix("struct ") {
            name = rest.split(' ').next().filter(|it| *it != "TraversalHit");
        } else if let (Some(name), Some((member, _))) =
            (name, line.strip_prefix("    ").filter(|it| !it.starts_with("//")).and_then(|it| it.split_once(':')))
        {
            body += &format!("{{ var it: {name}; _ = it.{member}; }}\n");
        }
    }
    assert!(body.lines().count() > 100);
    Project::kernel(&(body + "return vec3(0.0);")).open().unwrap();
}
