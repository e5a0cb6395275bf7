// The distance along a ray to a triangle, and the weights of its second and third corner. A miss has a distance below
// zero. Rays can slip between two triangles that share an edge.
//
// Möller and Trumbore 1997, "Fast, Minimum Storage Ray-Triangle Intersection", section 2.
fn intersect_triangle(ray: Ray, corners: mat3x3f) -> vec3f {
    let first_edge = corners[1] - corners[0];
    let second_edge = corners[2] - corners[0];
    let across = cross(ray.direction_world, second_edge);
    let determinant = dot(first_edge, across);
    if abs(determinant) <= 1e-7 * length(first_edge) * length(second_edge) {
        return vec3(-1.0);
    }
    let offset = ray.origin_world - corners[0];
    let along = cross(offset, first_edge);
    let found = vec3(dot(second_edge, along), dot(offset, across), dot(ray.direction_world, along)) / determinant;
    return select(vec3(-1.0), found, found.y >= 0.0 && found.z >= 0.0 && found.y + found.z <= 1.0);
}

fn trace_pixel(launch: RayLaunch, queries: Queries) -> vec3f {
    var ray = launch.camera_ray;
    var nearest: SurfaceHit;
    for (var index = 0u; index < get_scene_info().triangle_count; index++) {
        let found = intersect_triangle(ray, get_triangle(index).positions_world);
        if found.x > ray.min_distance_world && found.x < ray.max_distance_world {
            let hit = get_surface_hit(index, found.yz);
            if is_surface_covered(hit) {
                nearest = hit;
                ray.max_distance_world = found.x;
            }
        }
    }
    if !nearest.is_valid {
        return evaluate_environment(ray.direction_world);
    }
    // For shadows, sample a light here, and run the loop again along a ray towards it.
    return evaluate_material(nearest).base_color + evaluate_emission(nearest, -ray.direction_world);
}
