// Which records may be used. Each has the `history_stamp` of the frame that wrote it, so zeros, a record of another
// scene or size, and one from before a skipped frame all fail the same test.

fn is_of_last_frame(launch: RayLaunch, stamp: u32) -> bool {
    return stamp + 1u == launch.history_stamp;
}

// Fails the pixel unless an earlier pass of this frame wrote the record.
fn require_this_frame(launch: RayLaunch, queries: Queries, stamp: u32) -> bool {
    if stamp != launch.history_stamp {
        fail_scene_query(queries, LUDUS_SCENE_FAILURE_STORED_RECORD);
    }
    return stamp == launch.history_stamp;
}

fn count_pixels(launch: RayLaunch) -> u32 {
    return launch.extent_pixel.x * launch.extent_pixel.y;
}

// The index of the pixel that lies an offset from this one's centre, or `SCENE_INVALID_INDEX` outside the picture.
fn find_pixel(launch: RayLaunch, offset: vec2f) -> u32 {
    let place = vec2f(launch.position_pixel) + 0.5 + offset;
    let is_inside = all(place >= vec2(0.0)) && all(place < vec2f(launch.extent_pixel));
    return select(SCENE_INVALID_INDEX, u32(place.y) * launch.extent_pixel.x + u32(place.x), is_inside);
}
