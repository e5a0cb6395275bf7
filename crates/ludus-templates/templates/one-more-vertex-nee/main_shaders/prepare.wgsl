// Once for each scene: the small nodes' statistics, and each triangle's place among the leaves.
#import "statistics.wgsl"

// Its material is that of its middle.
fn describe_triangle(triangle_index: u32) -> HierarchyRecord {
    let triangle = get_triangle(triangle_index);
    let middle = get_surface_hit(triangle_index, vec2(1.0 / 3.0));
    let material = evaluate_material(middle);
    let spread = triangle.positions_world - mat3x3(middle.position_world, middle.position_world, middle.position_world);
    let diagonal = (spread[0] * spread[0] + spread[1] * spread[1] + spread[2] * spread[2]) / 12.0;
    let mixed = (mixed_products(spread[0]) + mixed_products(spread[1]) + mixed_products(spread[2])) / 12.0;
    // A light sample adds nothing at a mirror.
    let color = dot(material.base_color, vec3(1.0 / 3.0)) * f32(!is_specular_material(material));
    let glossy = color * material.metallic + select(0.0, 0.04, material.model == MATERIAL_MODEL_METALLIC_ROUGHNESS);
    let normal = middle.geometric_normal_world;
    let alpha_squared = material.alpha_u * material.alpha_v;
    return HierarchyRecord(middle.position_world, triangle.area_world, diagonal, color * (1.0 - material.metallic), mixed, glossy, normal * normal, alpha_squared, mixed_products(normal), 0u);
}

fn prepare_from_triangles(launch: RayLaunch, queries: Queries) -> vec3f {
    let count = get_geometry_hierarchy_node_count();
    if !require_storage(queries, arrayLength(&hierarchy), count) || !require_storage(queries, arrayLength(&places), get_scene_info().triangle_count) {
        return vec3(0.0);
    }
    for (var index = launch.pixel_index; index < count; index += launch.extent_pixel.x * launch.extent_pixel.y) {
        let node = get_geometry_hierarchy_node(index);
        var sum: HierarchyRecord;
        for (var place = node.first_triangle; node.triangle_count <= SMALL_NODE && place < node.first_triangle + node.triangle_count; place++) {
            let triangle_index = get_geometry_hierarchy_triangle(place);
            sum = combine(sum, describe_triangle(triangle_index));
            if node.is_leaf {
                places[triangle_index].place = place;
            }
        }
        hierarchy[index] = sum;
    }
    return vec3(0.0);
}
