// All of a frame in one pass, which reuses only the last frame, and shades every candidate that it merges.
//
// Wyman and Panteleev 2021, "Rearchitecting Spatiotemporal Resampling for Production", sections 6.2, 6.4 and 7.1. Each
// candidate is shaded with its own MIS weight, so this adds no bias.
#import "banks.wgsl"
#import "fresh.wgsl"
#import "lighting.wgsl"
#import "neighbors.wgsl"
#import "shift.wgsl"

fn borrow(record: Reservoir, is_usable: bool) -> Reservoir {
    var borrowed = record;
    borrowed.confidence = min(record.confidence, f32(RESTIR_GI_TEMPORAL_LIMIT)) * f32(is_usable);
    borrowed.weight *= f32(is_usable);
    return borrowed;
}

fn shade_in_one_pass(launch: RayLaunch, queries: Queries) -> vec3f {
    enter_scope(queries, INITIAL_SCOPE);
    let seen = trace_camera(launch, queries);
    let fresh = sample_point(launch, queries, seen);
    if fresh.confidence == 0.0 {
        store_this_frame(launch, queries, fresh);
        return seen.radiance;
    }
    enter_scope(queries, SPATIAL_SCOPE);
    let motion = compute_motion(fresh.position);
    let before = load_last_frame(launch, motion);
    let beside = load_last_frame(launch, motion + get_first_radius(launch) * sample_uniform_disk(sample_scene_random_pair(queries)));
    let has_history = IS_RESTIR_GI_TEMPORAL_ENABLED && is_same_surface(get_receiver(fresh), get_receiver(before));
    // The fresh one comes last, since its MIS weight needs the others.
    var candidates = array(borrow(before, has_history), borrow(beside, IS_RESTIR_GI_SPATIAL_ENABLED && is_similar(fresh, beside)), fresh);

    var merge = start_merge(fresh, candidates[0].confidence + candidates[1].confidence);
    var indirect = vec3(0.0);
    for (var place = 0u; place < 3u; place++) {
        let held = candidates[place];
        var weight = merge.own_mis * held.weight;
        if place < 2u && held.confidence > 0.0 {
            weight = merge_other(queries, &merge, held);
        }
        if weight > 0.0 {
            indirect += reflect_point(seen, held.point, held.radiance) * weight;
        }
    }
    store_this_frame(launch, queries, finish_merge(queries, &merge, f32(RESTIR_GI_SPATIAL_LIMIT)));
    return add_own_light(launch, queries, seen, indirect);
}
