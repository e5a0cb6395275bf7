// Drawing a point of any surface by a walk from the root of the hierarchy to a leaf, and the density of a given point.
//
// Garcia-Pueyo, Monzon, Jarabo and Muñoz 2026, "One-more-vertex Next-Event Estimation with Hierarchical Geometry
// Sampling", section 5.
#import "importance.wgsl"

// No child is left out for good, however dark its estimate.
const LEAST_BRANCH_CHANCE = 0.005;

struct Leaf {
    node: GeometryHierarchyNode,
    area: f32,
    // Of each of its points.
    pdf_area: f32,
}

struct GeometrySample {
    hit: SurfaceHit,
    pdf_area: f32,
}

// To the leaf that holds a place. With `SCENE_INVALID_INDEX`, it chooses each branch by a dimension of its own.
fn walk_to_leaf(launch: RayLaunch, ends: PathEnds, place: u32, first_dimension: u32) -> Leaf {
    var index = 0u;
    var node = get_geometry_hierarchy_node(0u);
    var chance = 1.0;
    for (var dimension = first_dimension; node.is_valid && !node.is_leaf; dimension++) {
        var weights = vec2(0.0);
        for (var side = 0u; side < 2u; side++) {
            weights[side] = node_importance(hierarchy[select(index + 1u, node.second_child, side == 1u)], ends);
        }
        let share = select(0.5, weights.x / (weights.x + weights.y), weights.x + weights.y > 1e-30);
        let of_first = clamp(share, LEAST_BRANCH_CHANCE, 1.0 - LEAST_BRANCH_CHANCE);
        var next = select(node.second_child, index + 1u, sample_scene_random_at(launch, dimension) < of_first);
        if place != SCENE_INVALID_INDEX {
            next = child_holding(index, node, place);
        }
        chance *= select(1.0 - of_first, of_first, next == index + 1u);
        index = next;
        node = get_geometry_hierarchy_node(next);
    }
    return Leaf(node, hierarchy[index].area, chance / max(hierarchy[index].area, 1e-30));
}

// It takes three dimensions, and then one for each level.
fn sample_geometry(launch: RayLaunch, ends: PathEnds, dimension: u32) -> GeometrySample {
    let leaf = walk_to_leaf(launch, ends, SCENE_INVALID_INDEX, dimension + 3u);
    var remaining = sample_scene_random_at(launch, dimension) * leaf.area;
    var chosen = SCENE_INVALID_INDEX;
    for (var place = 0u; place < leaf.node.triangle_count && remaining >= 0.0; place++) {
        chosen = get_geometry_hierarchy_triangle(leaf.node.first_triangle + place);
        remaining -= get_triangle(chosen).area_world;
    }
    return GeometrySample(get_surface_hit(chosen, sample_uniform_triangle(sample_scene_random_pair_at(launch, dimension + 1u))), leaf.pdf_area);
}

fn evaluate_geometry_pdf_area(launch: RayLaunch, ends: PathEnds, triangle_index: u32) -> f32 {
    return walk_to_leaf(launch, ends, places[triangle_index].place, 0u).pdf_area;
}
