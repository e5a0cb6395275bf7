//! Line queries
//!
//! The parts of a segment that a surface sees, after Billen and Dutré 2016, "Line Sampling for Direct Illumination",
//! section 4. Each counts against `line_queries`, draws no numbers, and runs in compute whatever the pass's traversal.
#define_import_path scene::lines
#import ludus::line::{Wedge, find_shadows, hidden, hidden_count, is_partial}
#import scene::geometry::{SurfaceHit, get_surface_hit, spawn_surface_ray}
#import scene::launch::{LUDUS_SCENE_FAILURE_INVALID_ARGUMENT, LUDUS_SCENE_FAILURE_SURFACE_BUDGET, Ray, RayQueryContext}
#import scene::launch::{SCENE_INVALID_INDEX, SCENE_QUERY_FAILURE, fail_scene_query, is_finite_vector}
#import scene::switches::SCANS_LINES

/// The most intervals in a result; the widest gap, as a share of the segment, that counts as hidden; and the shortest
/// segment, in meters.
const SCENE_LINE_INTERVAL_CAPACITY: u32 = 32u;
const SCENE_LINE_INTERVAL_MERGE_TOLERANCE: f32 = 1e-6;
const SCENE_UNIT_TOLERANCE: f32 = 1e-4;

/// Its parameter runs from 0 at the start to 1 at the end.
struct LineSegment {
    start_world: vec3f,
    end_world: vec3f,
    // The triangle that it lies on, or `SCENE_INVALID_INDEX`.
    triangle_index: u32,
}

/// After a failure, nothing is visible.
struct LineVisibility {
    // `SCENE_QUERY_MISS` if nothing hides any of it.
    status: u32,
    // The start and the end of each visible interval. They are sorted, and apart.
    intervals: array<vec2f, SCENE_LINE_INTERVAL_CAPACITY>,
    interval_count: u32,
    visible_length_world: f32,
    // Whether something was left out: a triangle that may have holes or be a pane, or more shadows than the intervals
    // hold. All that is visible still lies within them, but a point that you draw needs a shadow ray.
    has_masked_occluders: bool,
}

/// Empties one that you keep.
fn clear_line_visibility(visibility: ptr<function, LineVisibility>) {
    *visibility = LineVisibility();
}

fn wedge_of(receiver: SurfaceHit, carrier: SurfaceHit, segment: LineSegment) -> Wedge {
    let outwards = 0.5 * (segment.start_world + segment.end_world) - receiver.position_world;
    // The segment's own plane must stay beyond it by the rounding of the query.
    let clearance = 2.0 * carrier.position_error + 2e-6 * (length(outwards) + distance(segment.start_world, segment.end_world));
    let lift = carrier.geometric_normal_world * select(clearance, -clearance, dot(outwards, carrier.geometric_normal_world) > 0.0);
    let excluded = vec4(receiver.instance_index, receiver.primitive, select(SCENE_INVALID_INDEX, carrier.instance_index, carrier.is_valid), carrier.primitive);
    return Wedge(spawn_surface_ray(receiver, outwards, 0.0).origin_world, segment.start_world + lift, segment.end_world + lift, excluded);
}

fn visible_intervals(length_world: f32) -> LineVisibility {
    var visibility: LineVisibility;
    var start = 0.0;
    for (var place = 0u; place <= hidden_count; place++) {
        let shadow = select(vec2(1.0), hidden[place], place < hidden_count);
        if shadow.x - start > SCENE_LINE_INTERVAL_MERGE_TOLERANCE {
            visibility.intervals[visibility.interval_count] = vec2(start, shadow.x);
            visibility.interval_count++;
            visibility.visible_length_world += (shadow.x - start) * length_world;
        }
        start = shadow.y;
    }
    visibility.status = u32(hidden_count > 0u);
    visibility.has_masked_occluders = is_partial && visibility.interval_count > 0u;
    return visibility;
}

/// The receiver's triangle and the segment's hide nothing. It fails for a segment that is too short, or whose line
/// passes through the receiver.
fn find_visible_line_intervals(queries: ptr<function, RayQueryContext>, receiver: SurfaceHit, segment: LineSegment) -> LineVisibility {
    let carrier = get_surface_hit(segment.triangle_index, vec2(1.0 / 3.0));
    let outwards = segment.start_world - receiver.position_world;
    let along = segment.end_world - segment.start_world;
    let is_placed = receiver.is_valid && (carrier.is_valid || segment.triangle_index == SCENE_INVALID_INDEX) && is_finite_vector(outwards + along);
    if !is_placed || length(along) < SCENE_UNIT_TOLERANCE || length(cross(outwards, along)) <= 1e-6 * length(outwards) * length(along) {
        fail_scene_query(queries, LUDUS_SCENE_FAILURE_INVALID_ARGUMENT);
    } else if (*queries).line_queries >= (*queries).maximum_line_queries {
        fail_scene_query(queries, LUDUS_SCENE_FAILURE_SURFACE_BUDGET);
    }
    (*queries).line_queries++;
    var visibility: LineVisibility;
    visibility.status = SCENE_QUERY_FAILURE;
    if !(*queries).has_failed {
        find_shadows(wedge_of(receiver, carrier, segment), !SCANS_LINES);
        visibility = visible_intervals(length(along));
    }
    let middle = outwards + 0.5 * along;
    scene::status::note(scene::status::EVENT_LINE, Ray(receiver.position_world, 0.0, normalize(middle), length(middle)), visibility.status, 0.0, vec3(0u));
    return visibility;
}
