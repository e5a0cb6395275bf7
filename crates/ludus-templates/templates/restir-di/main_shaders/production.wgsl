// All of a frame in one pass, which reuses only the last frame, and shades every candidate that it merges. It is biased:
// weights are shares of confidence, and a fresh sample in shadow is dropped for every pixel that would reuse it.
//
// Wyman and Panteleev 2021, "Rearchitecting Spatiotemporal Resampling for Production", sections 6.2, 6.4 and 7.
#import "banks.wgsl"
#import "camera.wgsl"
#import "candidates.wgsl"
#import "neighbors.wgsl"
#import "reflection.wgsl"

const POOL_COUNT = 128u;
const POOL_SIZE = 1024u;
const TILE_SIDE = 8u;

// A tile's pixels draw from one pool, so they read few cache lines.
fn next_candidate(launch: RayLaunch, queries: Queries) -> RestirLightCandidate {
    let pool = sample_scene_random_block(vec4(launch.position_pixel / TILE_SIDE, launch.sample_index, 1u)).x % POOL_COUNT;
    return pools[pool * POOL_SIZE + sample_scene_random_bits(queries) % POOL_SIZE];
}

fn load_history(launch: RayLaunch, own: Reservoir) -> Reservoir {
    let before = load_last_frame(launch, compute_motion(own.position));
    if !IS_RESTIR_TEMPORAL_ENABLED || !is_same_surface(get_receiver(own), get_receiver(before)) {
        return Reservoir();
    }
    return before;
}

// The taps become one reservoir, which keeps the receiver of its sample.
fn gather_taps(launch: RayLaunch, queries: Queries, own: Reservoir) -> Reservoir {
    var weights: WeightedReservoir;
    var chosen: Reservoir;
    var confidence = 0.0;
    for (var tap = 0u; tap < RESTIR_PRODUCTION_TAPS; tap++) {
        let other = load_last_frame(launch, compute_motion(own.position) + get_axial_offset(sample_scene_random_bits(queries) % 4u));
        if is_similar(own, other) {
            confidence += other.confidence;
            if update_reservoir(&weights, compute_target(own, other) * other.weight * other.confidence, sample_scene_random(queries)) {
                chosen = other;
            }
        }
    }
    chosen.weight = select(0.0, weights.weight_sum / (confidence * compute_target(own, chosen)), weights.weight_sum > 0.0);
    chosen.confidence = confidence;
    return chosen;
}

fn shade_in_one_pass(launch: RayLaunch, queries: Queries) -> vec3f {
    enter_scope(queries, INITIAL_SCOPE);
    let seen = trace_camera(launch, queries);
    let fresh = resample_candidates(launch, queries, seen);
    if fresh.confidence == 0.0 {
        store_this_frame(launch, queries, fresh);
        return seen.radiance;
    }
    var groups = array(fresh, load_history(launch, fresh), gather_taps(launch, queries, fresh));
    let confidence = groups[0].confidence + groups[1].confidence + groups[2].confidence;
    var radiance = evaluate_emission(seen.hit, seen.view_direction_world);
    var weights: WeightedReservoir;
    var merged = fresh;
    var merged_target = 0.0;
    for (var group = 0u; group < 3u; group++) {
        let held = groups[group];
        let here = compute_target(fresh, held);
        if here == 0.0 {
            continue;
        }
        let incident = sample_incident_light_from_bits(held.light, fresh.position, held.bits);
        // A record keeps how much of its light arrives, and not the colour that a pane gave it.
        var share = vec3(held.visibility);
        if group == 0u || distance(held.position, fresh.position) > RESTIR_VISIBILITY_DISTANCE {
            share = trace_light_transmittance(queries, seen.hit, incident, true);
        }
        let visibility = luminance(share);
        let weight = held.weight * held.confidence / confidence;
        radiance += reflect_light(seen, incident).value_times_cosine * share * (weight / incident.conditional_probability);
        // If history's shadows counted too, they would darken it again in every frame.
        if update_reservoir(&weights, here * weight * select(1.0, f32(visibility > 0.0), group == 0u), sample_scene_random(queries)) {
            merged = with_sample(fresh, held);
            merged.visibility = visibility;
            merged_target = here;
        }
    }
    merged.weight = select(0.0, weights.weight_sum / merged_target, merged_target > 0.0);
    merged.confidence = min(confidence, f32(RESTIR_HISTORY_LIMIT));
    store_this_frame(launch, queries, merged);
    return seen.radiance + seen.throughput * radiance;
}
