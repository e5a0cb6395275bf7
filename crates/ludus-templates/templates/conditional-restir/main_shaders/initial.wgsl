#import "camera.wgsl"
#import "history.wgsl"
#import "suffix.wgsl"

// A record with the prefix that steers this pixel's choices. Shading goes on from the camera's surface by another ray.
fn draw_supporting_prefix(launch: RayLaunch, queries: Queries) -> Reservoir {
    var seen = trace_camera(launch, queries);
    if CRIS_PREFIX_BOUNCES > 0u && seen.status == SCENE_QUERY_SURFACE {
        let found = scatter_next_ray(launch, queries, seen).found;
        seen.status = found.status;
        if found.status == SCENE_QUERY_SURFACE {
            seen = make_next_vertex(seen, found);
        }
    }
    var made: Reservoir;
    made.stamp = launch.history_stamp;
    if seen.status == SCENE_QUERY_SURFACE {
        made.has_prefix = 1u;
        made.position = get_receiver_position(seen);
        made.surface = pack_surface(seen);
    }
    return made;
}

// One suffix, of a length that is drawn evenly. Its confidence is one at any length, or short ones would count for more.
fn sample_suffix(launch: RayLaunch, queries: Queries) -> vec3f {
    enter_scope(queries, INITIAL_SCOPE);
    let own = draw_supporting_prefix(launch, queries);
    let length = sample_scene_random_integer(queries, 0u, CRIS_SUFFIX_BOUNCES + 1u);
    var suffixes: Suffixes;
    if length == 0u {
        for (var candidate = 0u; candidate < CRIS_INITIAL_CANDIDATES; candidate++) {
            add_suffix(queries, &suffixes, own, draw_light_suffix(queries));
        }
    } else {
        var drawn = draw_scattering_suffix(launch, queries, length);
        drawn.confidence = 1.0;
        add_suffix(queries, &suffixes, own, drawn);
    }
    var made = finish_suffixes(suffixes, own);
    made.weight *= f32(CRIS_SUFFIX_BOUNCES + 1u);
    made.confidence = 1.0;
    if require_storage(queries, arrayLength(&reservoir), count_pixels(launch)) && !(*queries).has_failed {
        reservoir[launch.pixel_index] = made;
    }
    return vec3(0.0);
}
