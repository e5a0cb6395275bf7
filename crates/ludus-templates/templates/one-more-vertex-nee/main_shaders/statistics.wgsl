// What `hierarchy` holds for each node: means over its triangles' area. The manifest declares `HierarchyRecord`.
//
// Garcia-Pueyo, Monzon, Jarabo and Muñoz 2026, "One-more-vertex Next-Event Estimation with Hierarchical Geometry
// Sampling", section 5 and table 1. Reflection is two-sided here, so opposite normals must not cancel: we keep the
// normals' second moment, where the paper keeps their mean.

// A node of up to this many triangles is made from them. Each later pass goes `LEVEL_FACTOR` times as far, and the last
// reaches the largest hierarchy that Ludus builds.
const SMALL_NODE = 16u;
const LEVEL_FACTOR = 128u;

fn mixed_products(vector: vec3f) -> vec3f {
    return vector.xxy * vector.yzz;
}

fn symmetric(diagonal: vec3f, mixed: vec3f) -> mat3x3f {
    return mat3x3(diagonal.x, mixed.x, mixed.y, mixed.x, diagonal.y, mixed.z, mixed.y, mixed.z, diagonal.z);
}

// Chan, Golub and LeVeque 1979, "Updating Formulae and a Pairwise Algorithm for Computing Sample Variances".
fn combine(one: HierarchyRecord, other: HierarchyRecord) -> HierarchyRecord {
    let share = other.area / max(one.area + other.area, 1e-30);
    let apart = (other.centroid - one.centroid) * sqrt(max(share * (1.0 - share), 0.0));
    return HierarchyRecord(
        mix(one.centroid, other.centroid, share),
        one.area + other.area,
        mix(one.spread_diagonal, other.spread_diagonal, share) + apart * apart,
        mix(one.diffuse, other.diffuse, share),
        mix(one.spread_mixed, other.spread_mixed, share) + mixed_products(apart),
        mix(one.glossy, other.glossy, share),
        mix(one.normals_diagonal, other.normals_diagonal, share),
        // By the light that each reflects, so that a matte surface does not blur a glossy one.
        mix(one.alpha_squared * one.glossy, other.alpha_squared * other.glossy, share) / max(mix(one.glossy, other.glossy, share), 1e-20),
        mix(one.normals_mixed, other.normals_mixed, share),
        get_scene_info().revision,
    );
}

// The index of the child that holds a place of the leaves' order.
fn child_holding(index: u32, node: GeometryHierarchyNode, place: u32) -> u32 {
    return select(index + 1u, node.second_child, place >= get_geometry_hierarchy_node(node.second_child).first_triangle);
}
