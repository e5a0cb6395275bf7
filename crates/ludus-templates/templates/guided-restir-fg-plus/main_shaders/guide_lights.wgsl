#import "history.wgsl"
#import "pool.wgsl"

// Of the photons, those that follow the lights' own brightness, so that a light with no votes can still earn some.
const UNGUIDED_SHARE = 0.2;

// The sun and the environment have no place to emit from.
fn is_finite_light(light: u32) -> bool {
    let kind = get_light_info(light).kind;
    return kind != SCENE_LIGHT_DIRECTIONAL && kind != SCENE_LIGHT_ENVIRONMENT;
}

fn get_brightness(light: u32) -> f32 {
    return f32(is_finite_light(light)) * evaluate_light_selection_pmf_with(LIGHT_SELECTION_POLICY_REFERENCE, light);
}

// Divides the frame's photons among the lights: one for each, and the rest by their shares. Algorithm 1, with a running
// sum in one invocation where the paper has a quadtree.
fn guide_lights(launch: RayLaunch, queries: Queries) -> vec3f {
    if launch.pixel_index > 0u || !require_pool(queries) {
        return vec3(0.0);
    }
    let light_count = get_scene_info().light_count;
    var finite_count = 0u;
    var sums = vec2(0.0);
    for (var light = 0u; light < light_count; light++) {
        finite_count += u32(is_finite_light(light));
        sums += vec2(get_brightness(light), load_float(get_light_record(light) + LIGHT_VOTES));
    }
    if finite_count > count_pixels(launch) {
        fail_scene_query(queries, PHOTON_CAPACITY_FAILURE);
        return vec3(0.0);
    }
    let spare = clamp(FG_PHOTON_COUNT, finite_count, min(count_pixels(launch), PATH_CAPACITY)) - finite_count;
    var reserved = 0u;
    var passed = 0.0;
    var end = 0u;
    for (var light = 0u; light < light_count; light++) {
        let record = get_light_record(light);
        let unguided = get_brightness(light) / max(sums.x, 1e-30);
        var share = select(unguided, load_float(record + LIGHT_SHARE), has_guide(launch));
        share = select(share, mix(share, load_float(record + LIGHT_VOTES) / sums.y, FG_GUIDING_RATE), sums.y > 0.0);
        store_float(record + LIGHT_SHARE, share);
        if is_finite_light(light) {
            reserved++;
            passed += mix(share, unguided, UNGUIDED_SHARE);
            end = reserved + min(u32(passed * f32(spare) + 0.5), spare);
        }
        store_word(record + LIGHT_END, end);
    }
    store_word(PHOTON_COUNT, end);
    store_word(GUIDE_STAMP, launch.history_stamp);
    return vec3(0.0);
}
