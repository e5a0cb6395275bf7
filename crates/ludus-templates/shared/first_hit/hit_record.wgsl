// What the primary pass leaves in `hits` for each pixel. The manifest declares `HitRecord`. Its `triangle` is an index
// plus one, so that a new buffer of zeros holds no hit.
//
// Burns and Hunt 2013, "The Visibility Buffer: A Cache-Friendly Approach to Deferred Shading", for keeping an identity
// in place of attributes.

const HIT_IS_FRONT_FACE = 1u;
const HIT_HAS_FAILED = 2u;

// Every pass has the same random numbers, so each use of them takes dimensions of its own.
const JITTER_DIMENSION = 0u;
const SELECTION_DIMENSION = 2u;
const INCIDENT_DIMENSION = 3u;

// The first surface, from a record.
fn load_recorded_surface(launch: RayLaunch, queries: Queries) -> SpecularChain {
    var chain: SpecularChain;
    if !require_storage(queries, arrayLength(&hits), launch.extent_pixel.x * launch.extent_pixel.y) {
        return chain;
    }
    let record = hits[launch.pixel_index];
    let ray = make_camera_ray(launch, record.jitter);
    let hit = get_surface_hit(record.triangle - 1u, record.barycentric);
    let is_sound = record.distance_world >= 0.0 && all(saturate(record.jitter) == record.jitter) && (hit.is_valid || record.triangle == 0u);
    if record.sample_index != launch.sample_index || (record.flags & HIT_HAS_FAILED) != 0u || !is_sound {
        fail_scene_query(queries, LUDUS_SCENE_FAILURE_STORED_RECORD);
        return chain;
    } else if record.triangle == 0u {
        chain.radiance = evaluate_environment(ray.direction_world);
        return chain;
    }
    chain.material = evaluate_material(hit);
    chain.status = SCENE_QUERY_SURFACE;
    chain.hit = with_incoming_ray(hit, ray, record.distance_world);
    chain.view_direction_world = -ray.direction_world;
    chain.throughput = vec3(1.0);
    return chain;
}

// The first surface past any glass and mirrors.
fn load_recorded_hit(launch: RayLaunch, queries: Queries) -> SpecularChain {
    let first = load_recorded_surface(launch, queries);
    if first.status == SCENE_QUERY_SURFACE && is_specular_material(first.material) {
        return follow_specular_chain(queries, launch, first.hit.incoming_ray, SCENE_SPECULAR_CHAIN_DEFAULT_DIMENSION_FIRST);
    }
    return first;
}
