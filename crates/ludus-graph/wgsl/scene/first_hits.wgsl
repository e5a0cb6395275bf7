//! Raster first hits
//!
//! For a pass that reads the visibility buffer of a raster pass, in `RG32Uint` or packed in `RGBA8Unorm`, as its first
//! texture. Neither function spends a query.

/// The ray along which the raster pass saw this pixel, with the frame's jitter.
fn get_visibility_ray(launch: scene::launch::RayLaunch) -> scene::launch::Ray {
    return scene::camera::pinhole_ray(launch.position_pixel, scene::launch::work.launch.jitter);
}

/// The surface that the raster pass drew at this pixel, as if that ray had found it.
//
// Burns and Hunt 2013, "The Visibility Buffer: A Cache-Friendly Approach to Deferred Shading", section 3.
fn load_visibility_surface(queries: Queries, launch: scene::launch::RayLaunch) -> scene::geometry::SurfaceQuery {
    let identity = ludus_identity(launch.position_pixel);
    let ray = get_visibility_ray(launch);
    var found: scene::geometry::SurfaceQuery;
    if identity.x != 0u {
        let place = scene::geometry::stored_in(identity.x - 1u, identity.y);
        let corners = scene::geometry::triangle_of(place).positions_world;
        let offset = ray.origin_world - corners[0];
        let across = cross(ray.direction_world, corners[2] - corners[0]);
        let weights = vec2(dot(offset, across), dot(ray.direction_world, cross(offset, corners[1] - corners[0])));
        // A rasteriser snaps corners to a grid, so the ray may pass just outside, or along a sliver's plane.
        let volume = dot(corners[1] - corners[0], across);
        let inside = select(vec2(0.25), saturate(weights / volume), abs(volume) > 1e-30);
        let surface = scene::geometry::point_of(place, inside / max(inside.x + inside.y, 1.0));
        found.hit = scene::geometry::with_incoming_ray(surface, ray, distance(surface.position_world, ray.origin_world));
        found.status = select(scene::launch::SCENE_QUERY_FAILURE, scene::launch::SCENE_QUERY_SURFACE, surface.is_valid);
        if !surface.is_valid {
            scene::launch::fail_scene_query(queries, scene::launch::LUDUS_SCENE_FAILURE_STORED_RECORD);
        }
    }
    ludus_note_surface(scene::status::EVENT_RASTER, ray, found);
    return found;
}

/// The same, and then the pass's callback for it.
fn load_visibility_and_shade(queries: Queries, launch: scene::launch::RayLaunch, payload: ptr<function, ScenePayload>) -> u32 {
    return ludus_shade(queries, load_visibility_surface(queries, launch), get_visibility_ray(launch), payload);
}
