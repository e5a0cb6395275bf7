#import "history.wgsl"
#import "pool.wgsl"

// Moves each light's shares of directions towards the last frame's votes, and counts those up. Section 3.
fn guide_directions(launch: RayLaunch, queries: Queries) -> vec3f {
    if !require_pool(queries) {
        return vec3(0.0);
    }
    for (var light = launch.pixel_index; light < get_scene_info().light_count; light += count_pixels(launch)) {
        let record = get_light_record(light);
        var votes = 0.0;
        for (var cell = 0u; has_guide(launch) && cell < CELL_COUNT; cell++) {
            votes += f32(load_word(record + LIGHT_CELL_VOTES + cell));
        }
        for (var cell = 0u; cell < CELL_COUNT; cell++) {
            let share = select(1.0 / f32(CELL_COUNT), load_float(record + LIGHT_CELL_SHARES + cell), has_guide(launch));
            let voted = f32(atomicExchange(&pool[record + LIGHT_CELL_VOTES + cell], 0u));
            store_float(record + LIGHT_CELL_SHARES + cell, select(share, mix(share, voted / votes, FG_GUIDING_RATE), votes > 0.0));
        }
        store_float(record + LIGHT_VOTES, votes);
    }
    return vec3(0.0);
}
