//! Every way that a ray pass finds a surface gives the same one.

use super::*;
use crate::fixtures::say_skipped;
use crate::raster::host::{in_yard, yard};
use ludus::{ErrorCode, Traversal};

/// The first triangle, the one that a reflection finds, and whether the sky is in sight.
const PROBE: &str = "let found = trace_closest(queries, make_camera_ray(launch, vec2(0.37, 0.61)));
    if found.status != SCENE_QUERY_SURFACE { return vec3(0.0); }
    let direction = normalize(reflect(found.hit.incoming_ray.direction_world, found.hit.geometric_normal_world));
    let next = trace_closest(queries, spawn_surface_ray(found.hit, direction, SCENE_FAR_DISTANCE));
    let blocked = test_ray_visibility(queries, spawn_surface_ray(found.hit, normalize(vec3(0.1, 0.3, 1.0)), 0.7));
    return vec3f(vec3(found.hit.triangle_index + 1u, next.status * (next.hit.triangle_index + 1u), blocked));";

/// Walks the public hierarchy, and tests triangles itself.
const WALK: &str = "fn trace_world(origin: vec3f, direction: vec3f, near: f32, far: f32, is_visibility: bool) -> TraversalHit {
    var best = TraversalHit(SCENE_INVALID_INDEX, far, vec2(0.0));
    var stack: array<u32, 32>;
    for (var size = 1u; size > 0u; ) {
        size--;
        let index = stack[size];
        let node = get_geometry_hierarchy_node(index);
        let a = (node.minimum_world - 1e-4 - origin) / direction;
        let b = (node.maximum_world + 1e-4 - origin) / direction;
        let enters = min(a, b);
        let leaves = max(a, b);
        if max(max(enters.x, enters.y), max(enters.z, near)) > min(min(leaves.x, leaves.y), min(leaves.z, best.distance_world)) { continue; }
        if !node.is_leaf {
            stack[size] = index + 1u;
            stack[size + 1u] = node.second_child;
            size += 2u;
            continue;
        }
        for (var place = 0u; place < node.triangle_count; place++) {
            let triangle = get_geometry_hierarchy_triangle(node.first_triangle + place);
            let found = intersect_triangle(Ray(origin, near, direction, far), get_triangle(triangle).positions_world);
            if found.x > near && found.x < best.distance_world { best = TraversalHit(triangle, found.x, found.yz); }
        }
    }
    return best;
}";

fn probed(traversal: Traversal) -> Result<Image> {
    let mut request = Project::kernel(PROBE).request();
    request.traversal = Some(traversal);
    render(&built_in("cornell-box", 48, 1), request)
}

#[test]
fn the_loop_and_custom_traversals_agree_with_the_hierarchy() {
    let expected = probed(Traversal::Bvh).unwrap();
    assert!((0..3).all(|k| expected.pixels().iter().filter(|pixel| pixel[k] > 0.0).count() > 50));
    assert!(differing(&probed(Traversal::Loop).unwrap(), &expected) <= 2);
    let delegate = "fn trace_world(origin: vec3f, direction: vec3f, near: f32, far: f32, any_hit: bool) -> TraversalHit { return trace_triangle_loop(origin, direction, near, far, any_hit); }";
    for source in [delegate, &format!("#import \"main_shaders/trace.wgsl\"\n{WALK}")] {
        let project = Project::kernel(PROBE);
        project.set("trace", "invocation", json!({"type": "Compute", "dimensions": "ColorTarget", "traversal": "Custom", "traversal_source": "custom.wgsl"}));
        project.write("custom.wgsl", source);
        assert!(differing(&render(&built_in("cornell-box", 48, 1), project.request()).unwrap(), &expected) <= 2);
    }
}

#[test]
fn native_queries_in_a_graph_agree_or_are_refused() {
    let (adapter, native) = (RENDERERS[1].adapter().unwrap(), probed(Traversal::Native));
    if !adapter.has_ray_queries {
        assert!(
            native.is_err_and(|it| it.code() == ErrorCode::RenderGraphCapability && it.help().contains("ComputeBvh"))
        );
        return say_skipped(&format!("{} has no ray queries", adapter.name));
    }
    assert!(differing(&native.unwrap(), &probed(Traversal::Bvh).unwrap()) <= 2);
    let [mixed, plain] = [&["PrimaryTraversal=NativeQuery"][..], &[]]
        .map(|it| render(&built_in("cornell-box", 48, 1), template("compute-ray-tracing", it)).unwrap());
    assert!(differing(&mixed, &plain) <= 2);
}

#[test]
fn a_hardware_pipeline_is_refused() {
    let project = Project::of_template("visibility-secondary-rays");
    project.edit("library.lurender.json", "\"dimensions\"", "\"type\": \"RayTracing\", \"dimensions\"");
    assert_eq!(project.open().unwrap_err().code(), ErrorCode::RenderGraphCapability);
}

#[test]
fn the_simple_template_and_the_simple_callbacks_show_base_colours() {
    let legacy = Project::bare();
    legacy.ray_pass("trace", &[], &["color"], "return vec3(0.0);");
    legacy.wire("color.texture>trace.color trace.color>output.texture");
    legacy.program(
        "ray_generation",
        ["ray_generation", "RayLaunch", "Ray"],
        "fn run(launch: RayLaunch) -> Ray { return launch.camera_ray; }",
    );
    legacy.program("miss", ["miss", "Ray", "Color"], "fn run(ray: Ray) -> vec3f { return vec3(1.0); }");
    legacy.program(
        "closest_hit",
        ["closest_hit", "RayHit", "Color"],
        "fn run(hit: RayHit) -> vec3f { return hit.color.xyz; }",
    );
    legacy.set(
        "trace",
        "shaders",
        json!(["ray_generation", "miss", "closest_hit"].map(|it| json!({"id": it, "stage": it, "program": it}))),
    );
    for request in [template("simple-compute-ray-tracing", &[]), legacy.request()] {
        let image = render(&card_import(8, 1), request).unwrap();
        let expected =
            |k: usize| if [k % 8, k / 8].iter().all(|it| (2..6).contains(it)) { [0.5, 0.25, 0.125] } else { [1.0; 3] };
        assert_eq!(image.pixels(), Vec::from_iter((0..64).map(expected)));
    }
}

#[test]
fn a_reflection_from_a_raster_first_hit_is_tinted() {
    let image = render(&card_import(8, 1), template("visibility-secondary-rays", &[])).unwrap();
    assert_eq!([image.pixels()[0], image.pixels()[27]], [[1.0; 3], [0.5, 0.25, 0.125]]);
}

#[test]
fn raster_first_hits_are_the_traced_ones_with_masks_and_many_instances() {
    let project = Project::of_template("visibility-secondary-rays");
    project.write(
        "main_shaders/generate.wgsl",
        "fn generate_reflection(launch: RayLaunch, queries: Queries) -> vec3f {
            let drawn = load_visibility_surface(queries, launch);
            let traced = trace_closest(queries, get_visibility_ray(launch));
            let is_same = drawn.status == traced.status && distance(drawn.hit.position_world, traced.hit.position_world) < 0.01;
            // Rays hit the blended pane at random, and raster takes so faint a one for a hole.
            return vec3(f32(!is_same && traced.hit.instance_index != 4u), f32(drawn.hit.instance_index > 128u), f32(drawn.hit.instance_index == 3u));
        }",
    );
    let mut import = built_in("cornell-box", 64, 4);
    (import.scene, import.settings.camera) = (yard([0.0; 3]).build(), Some(in_yard([0.0; 3])));
    let image = render(&import, project.request()).unwrap();
    let [unlike, late, masked] = [0, 1, 2].map(|k| image.pixels().iter().map(|pixel| pixel[k]).sum::<f32>());
    assert!(unlike < 0.001 * 4096.0 && late > 100.0 && masked > 50.0, "{unlike} {late} {masked}");
}
