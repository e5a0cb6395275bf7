// Once for each scene: the larger nodes' statistics, from those that the pass before has finished.
#import "statistics.wgsl"

fn merge_level(launch: RayLaunch, finished: u32) -> vec3f {
    for (var index = launch.pixel_index; index < get_geometry_hierarchy_node_count(); index += launch.extent_pixel.x * launch.extent_pixel.y) {
        let top = get_geometry_hierarchy_node(index);
        if top.triangle_count <= finished || top.triangle_count > finished * LEVEL_FACTOR {
            continue;
        }
        var sum: HierarchyRecord;
        for (var place = top.first_triangle; place < top.first_triangle + top.triangle_count; ) {
            var part = index;
            var node = top;
            while node.triangle_count > finished {
                part = child_holding(part, node, place);
                node = get_geometry_hierarchy_node(part);
            }
            sum = combine(sum, hierarchy[part]);
            place += node.triangle_count;
        }
        hierarchy[index] = sum;
    }
    return vec3(0.0);
}

fn merge_lower(launch: RayLaunch, queries: Queries) -> vec3f {
    return merge_level(launch, SMALL_NODE);
}

fn merge_middle(launch: RayLaunch, queries: Queries) -> vec3f {
    return merge_level(launch, SMALL_NODE * LEVEL_FACTOR);
}

fn merge_upper(launch: RayLaunch, queries: Queries) -> vec3f {
    return merge_level(launch, SMALL_NODE * LEVEL_FACTOR * LEVEL_FACTOR);
}
