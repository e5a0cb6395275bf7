#import "camera.wgsl"
#import "history.wgsl"
#import "photon_map.wgsl"
#import "prefix.wgsl"
#import "reservoir.wgsl"

// A ray that ends on a glossy surface brings nothing, since the light from there is a caustic.
fn gather_once(launch: RayLaunch, queries: Queries, seen: SpecularChain, made: ptr<function, Reservoir>) {
    let scattered = scatter_next_ray(launch, queries, seen);
    let hit = scattered.found.hit;
    if scattered.found.status != SCENE_QUERY_SURFACE {
        return;
    }
    let gathered = make_next_vertex(seen, scattered.found);
    if is_glossy(queries, gathered.material) {
        return;
    }
    let proxy = estimate_density(launch, gathered, false).proxy;
    if proxy.link != 0u {
        let photon = load_photon(proxy.link);
        (*made).point = get_point_position(hit);
        (*made).point_normal = pack_direction(get_point_normal(hit));
        (*made).triangle = hit.triangle_index;
        (*made).barycentric = hit.barycentric;
        (*made).direction = pack_direction(photon.direction);
        (*made).flux = photon.flux * (proxy.weight_sum / (proxy.weight * PI * FG_GATHER_RADIUS * FG_GATHER_RADIUS));
        (*made).source = photon.source;
        (*made).brightness = proxy.weight_sum;
        (*made).weight = 1.0 / scattered.drawn.pdf;
    }
}

fn sample_initial_path(launch: RayLaunch, queries: Queries) -> vec3f {
    if !require_pool(queries) || !require_this_frame(launch, queries, load_word(MAP_STAMP)) {
        return vec3(0.0);
    }
    enter_scope(queries, GATHER_SCOPE);
    let seen = trace_prefix(launch, queries);
    var made: Reservoir;
    made.stamp = launch.history_stamp;
    if seen.status == SCENE_QUERY_SURFACE {
        made.position = get_receiver_position(seen);
        made.surface = pack_surface(seen);
        made.confidence = 1.0;
        gather_once(launch, queries, seen, &made);
    }
    if require_storage(queries, arrayLength(&reservoir), count_pixels(launch)) && !(*queries).has_failed {
        reservoir[launch.pixel_index] = made;
    }
    return vec3(0.0);
}
