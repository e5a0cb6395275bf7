// Chords of an emitting triangle, and points on their visible parts.
//
// Billen and Dutré 2016, "Line Sampling for Direct Illumination", in the form of Salesin and Jarosz 2019, "Combining Point
// and Line Samples for Direct Illumination", section 4. The chord through an even point already has a density in
// proportion to its length, so a line sample's density is that of the point, over the chord's visible share.

// Along the first edge, and across it.
const LINE_U = 0u;
const LINE_V = 1u;
// In place of a random number, this asks for the density at the chord's own point.
const KEEP_POINT = -1.0;

struct LineSample {
    barycentric: vec2f,
    visible_share: f32,
    // The density over that of an even point, or zero where the line has no such sample.
    gain: f32,
    // Whether the query has left it open if the point is visible.
    needs_ray: bool,
}

// The barycentrics of its two ends.
fn chord_through(point: EmitterPoint, direction: u32) -> mat2x2f {
    let corners = point.triangle.positions_world;
    let edge = corners[1] - corners[0];
    let heading = select(vec2(1.0, 0.0), vec2(-dot(edge, corners[2] - corners[0]) / dot(edge, edge), 1.0), direction == LINE_V);
    let weights = max(vec3(point.barycentric, 1.0 - point.barycentric.x - point.barycentric.y), vec3(0.0));
    let rates = vec3(heading, -heading.x - heading.y);
    let behind = select(vec3(1e30), weights / rates, rates > vec3(0.0));
    let ahead = select(vec3(1e30), weights / -rates, rates < vec3(0.0));
    return mat2x2(point.barycentric - heading * min(behind.x, min(behind.y, behind.z)), point.barycentric + heading * min(ahead.x, min(ahead.y, ahead.z)));
}

fn position_of(triangle: EmissiveTriangle, barycentric: vec2f) -> vec3f {
    let corners = triangle.positions_world;
    return corners[0] + mat2x3(corners[1] - corners[0], corners[2] - corners[0]) * barycentric;
}

// Draws a point evenly over the visible parts of the chord through another. It spends one line query.
fn sample_line(queries: Queries, receiver: SurfaceHit, point: EmitterPoint, direction: u32, u: f32) -> LineSample {
    let chord = chord_through(point, direction);
    let segment = LineSegment(position_of(point.triangle, chord[0]), position_of(point.triangle, chord[1]), point.triangle.triangle_index);
    let along = segment.end_world - segment.start_world;
    let outwards = segment.start_world - receiver.position_world;
    // A chord that is a point, as the receiver sees it, is sampled as one.
    if length(along) < 2.0 * SCENE_UNIT_TOLERANCE || length(cross(outwards, along)) <= 1e-4 * length(outwards) * length(along) {
        return LineSample(point.barycentric, 1.0, 1.0, true);
    }
    var visibility = find_visible_line_intervals(queries, receiver, segment);
    let share = visibility.visible_length_world / length(along);
    let own = dot(point.barycentric - chord[0], chord[1] - chord[0]) / dot(chord[1] - chord[0], chord[1] - chord[0]);
    var parameter = saturate(own);
    var remaining = u * share;
    var is_visible = false;
    for (var place = 0u; place < visibility.interval_count; place++) {
        let interval = visibility.intervals[place];
        if remaining >= 0.0 && u != KEEP_POINT {
            parameter = min(interval.x + remaining, interval.y);
        }
        is_visible |= parameter >= interval.x && parameter <= interval.y;
        remaining -= interval.y - interval.x;
    }
    return LineSample(mix(chord[0], chord[1], parameter), share, select(0.0, 1.0 / share, is_visible), visibility.has_masked_occluders);
}

// From a dimension and the next. It has no triangle if the source is of another kind.
fn draw_emitter_point(launch: RayLaunch, light_index: u32, dimension: u32) -> EmitterPoint {
    let bits = vec2(sample_scene_random_bits_at(launch, dimension), sample_scene_random_bits_at(launch, dimension + 1u));
    return sample_emitter_point(get_light_info(light_index).emitter_index, bits);
}
