// The parts of a segment that a point sees. The CPU uses `traversal/line.rs` in `ludus-accel` instead.
//
// Billen and Dutré 2016, "Line Sampling for Direct Illumination", section 4. The point and the segment span a triangle,
// the wedge, and whatever crosses the wedge hides an interval of the segment. A position has three coordinates there:
// its reach, which is zero at the point and one on the segment; its parameter along the segment times its reach; and
// its height over the wedge's plane.
#define_import_path ludus::line
#import ludus::features::{HAS_PANES, HAS_SHARED_MESHES, STACK_SIZE}
#import ludus::frame::max_element
#import ludus::links::{DONE, INSTANCE, LEAF, LEAVE_INSTANCE, after_triangle, first_triangle_of}
#import ludus::nodes::{links_of, planes_of}
#import ludus::records::NONE
#import ludus::storage::{header, word}
#import ludus::tables::{load_material, load_placement}
#import ludus::triangle::{CUT_OUT, MATERIAL_MASK, is_present, load_triangle}

const INTERVAL_CAPACITY: u32 = 32u;
// Narrower gaps count as hidden, so that no light leaks between neighbouring triangles.
const MERGE_TOLERANCE: f32 = 1e-6;
// These repeat the constants of `traversal_bvh.wgsl`, because a pass with another traversal lacks that module.

struct Wedge {
    apex: vec3f,
    start: vec3f,
    end: vec3f,
    // Two triangles that hide nothing, each as an instance and a primitive.
    excluded: vec4u,
}

// The wedge in the space of some boxes. `rows` multiplies from the right.
struct LocalWedge {
    apex: vec3f,
    least: vec3f,
    greatest: vec3f,
    rows: mat3x3f,
}

// The result of `find_shadows`: the hidden intervals, sorted and disjoint. The array is private instead of an argument,
// so that no compiler copies it.
var<private> hidden: array<vec2f, INTERVAL_CAPACITY>;
var<private> hidden_count: u32;
// Whether something was left out: a triangle that may have holes or be a pane, or one more interval than fits.
var<private> is_partial: bool;
var<private> pending: array<u32, STACK_SIZE + 4u>;

fn is_dark() -> bool {
    return hidden_count > 0u && hidden[0].x <= MERGE_TOLERANCE && hidden[0].y >= 1.0 - MERGE_TOLERANCE;
}

fn hide(interval: vec2f) {
    var merged = interval;
    var first = 0u;
    var end = 0u;
    for (; end < hidden_count && hidden[end].x <= interval.y + MERGE_TOLERANCE; end++) {
        if hidden[end].y + MERGE_TOLERANCE < interval.x {
            first++;
        } else {
            merged = vec2(min(merged.x, hidden[end].x), max(merged.y, hidden[end].y));
        }
    }
    if first == end && hidden_count + 1u == INTERVAL_CAPACITY {
        is_partial = true;
        return;
    }
    for (var moved = 0u; first + 1u != end && end + moved < hidden_count; moved++) {
        let place = select(end + moved, hidden_count - 1u - moved, first == end);
        hidden[place + first + 1u - end] = hidden[place];
    }
    hidden[first] = merged;
    hidden_count += first + 1u - end;
}

// The matrix from an offset from the apex to the three coordinates. It multiplies from the right.
fn coordinates_of(wedge: Wedge) -> mat3x3f {
    let outwards = wedge.start - wedge.apex;
    let along = wedge.end - wedge.start;
    let across = cross(outwards, along);
    let normal = normalize(across);
    return mat3x3(cross(along, normal) / length(across), cross(normal, outwards) / length(across), normal);
}

// Where an edge crosses the wedge's plane. This starts from the upper corner, so that two triangles find the same point
// on the edge that they share.
fn crossing(one: vec3f, other: vec3f) -> vec2f {
    let upper = select(other, one, one.z > 0.0);
    let lower = select(one, other, one.z > 0.0);
    return upper.xy + (lower.xy - upper.xy) * (upper.z / (upper.z - lower.z));
}

// Clips a segment to a half-plane. Both ends are zero once nothing is left.
fn bounded(ends: vec4f, bound: vec3f) -> vec4f {
    let first = dot(bound, vec3(ends.xy, 1.0));
    let second = dot(bound, vec3(ends.zw, 1.0));
    let cut = ends.xy + (ends.zw - ends.xy) * (first / (first - second));
    return select(vec4(select(ends.xy, cut, first < 0.0), select(ends.zw, cut, second < 0.0)), vec4(0.0), first < 0.0 && second < 0.0);
}

// The interval of parameters that a triangle hides, from its corners' coordinates.
fn hidden_by(a: vec3f, b: vec3f, c: vec3f) -> vec2f {
    let is_above = vec3(a.z, b.z, c.z) > vec3(0.0);
    if all(is_above) || !any(is_above) {
        return vec2(0.0);
    }
    let lone = select(select(b, c, is_above.x == is_above.y), a, is_above.y == is_above.z);
    var ends = vec4(crossing(lone, select(a, b, is_above.y == is_above.z)), crossing(lone, select(c, b, is_above.x == is_above.y)));
    ends = bounded(bounded(bounded(ends, vec3(-1.0, 0.0, 1.0)), vec3(0.0, 1.0, 0.0)), vec3(1.0, -1.0, 0.0));
    let parameters = saturate(ends.yw / max(ends.xz, vec2(1e-30)));
    return vec2(min(parameters.x, parameters.y), max(parameters.x, parameters.y));
}

fn may_be_pane(tag: u32, instance: u32) -> bool {
    if !HAS_PANES {
        return false;
    }
    var material = tag & MATERIAL_MASK;
    if HAS_SHARED_MESHES && instance != NONE {
        material = word(load_placement(instance).first_slot + material);
    }
    return load_material(material).may_hold_pane != 0u;
}

fn test_triangle(wedge: Wedge, rows: mat3x3f, index: u32, instance: u32) {
    let triangle = load_triangle(index);
    var corners = triangle.corners;
    var identity = vec2(triangle.instance, triangle.primitive);
    if HAS_SHARED_MESHES && instance != NONE {
        let placed = load_placement(instance).world_from_object;
        corners = mat3x3(vec4(corners[0], 1.0) * placed, vec4(corners[1], 1.0) * placed, vec4(corners[2], 1.0) * placed);
        identity.x = instance;
    }
    let interval = hidden_by((corners[0] - wedge.apex) * rows, (corners[1] - wedge.apex) * rows, (corners[2] - wedge.apex) * rows);
    if interval.x < interval.y && is_present(index) && any(identity != wedge.excluded.xy) && any(identity != wedge.excluded.zw) {
        if (triangle.tag & CUT_OUT) != 0u || may_be_pane(triangle.tag, instance) {
            is_partial = true;
        } else {
            hide(interval);
        }
    }
}

fn local_wedge(wedge: Wedge, rows: mat3x3f, instance: u32) -> LocalWedge {
    var corners = mat3x3(wedge.apex, wedge.start, wedge.end);
    var local_rows = rows;
    if HAS_SHARED_MESHES && instance != NONE {
        let placement = load_placement(instance);
        let inverse = placement.object_from_world;
        corners = mat3x3(vec4(wedge.apex, 1.0) * inverse, vec4(wedge.start, 1.0) * inverse, vec4(wedge.end, 1.0) * inverse);
        local_rows = mat3x3(placement.world_from_object[0].xyz, placement.world_from_object[1].xyz, placement.world_from_object[2].xyz) * rows;
    }
    let least = min(corners[0], min(corners[1], corners[2]));
    return LocalWedge(corners[0], least - corners[0], max(corners[0], max(corners[1], corners[2])) - corners[0], local_rows);
}

// Whether each of a node's four boxes may meet the wedge: it meets the wedge's own box, and is not wholly past one of
// the wedge's five planes.
fn may_cross(node: u32, local: LocalWedge) -> vec4<bool> {
    var center: mat3x4f;
    var extent: mat3x4f;
    var size = vec4(0.0);
    for (var axis = 0u; axis < 3u; axis++) {
        let least = planes_of(node, axis)[0];
        let greatest = planes_of(node, axis)[1];
        center[axis] = 0.5 * (least + greatest) - local.apex[axis];
        extent[axis] = 0.5 * (greatest - least);
        size = max(size, abs(center[axis]) + 2.0 * abs(extent[axis]));
    }
    let margin = 4e-6 * (size + max_element(abs(local.apex)));
    extent += mat3x4(margin, margin, margin);
    var room = extent * abs(local.rows[2]) - abs(center * local.rows[2]);
    room = min(room, center * local.rows[1] + extent * abs(local.rows[1]));
    room = min(room, center * (local.rows[0] - local.rows[1]) + extent * abs(local.rows[0] - local.rows[1]));
    room = min(room, 1.0 - center * local.rows[0] + extent * abs(local.rows[0]));
    for (var axis = 0u; axis < 3u; axis++) {
        room = min(room, extent[axis] + min(local.greatest[axis] - center[axis], center[axis] - local.least[axis]));
    }
    return room >= vec4(0.0);
}

// This visits each link of the BVH at most once, which bounds its loops.
fn walk(wedge: Wedge, rows: mat3x3f) {
    var local = local_wedge(wedge, rows, NONE);
    var instance = NONE;
    var top = u32(header.root != NONE);
    pending[0] = header.root;
    while top > 0u && !is_dark() {
        top--;
        let link = pending[top];
        if link < LEAF {
            let links = links_of(link);
            let crosses = may_cross(link, local);
            for (var lane = 0u; lane < 4u; lane++) {
                if crosses[lane] && links[lane] != NONE {
                    pending[top] = links[lane];
                    top++;
                }
            }
        } else if link < INSTANCE {
            for (var rest = link; rest != DONE; rest = after_triangle(rest)) {
                test_triangle(wedge, rows, first_triangle_of(rest), instance);
            }
        } else if HAS_SHARED_MESHES {
            instance = select(link - INSTANCE, NONE, link == LEAVE_INSTANCE);
            local = local_wedge(wedge, rows, instance);
            if instance != NONE {
                pending[top] = LEAVE_INSTANCE;
                pending[top + 1u] = load_placement(instance).root;
                top += 2u;
            }
        }
    }
}

fn scan(wedge: Wedge, rows: mat3x3f) {
    for (var group = 0u; group <= select(0u, header.placement_count, HAS_SHARED_MESHES); group++) {
        var range = vec2(0u, header.flattened_count);
        if group > 0u {
            range = load_placement(group - 1u).triangles;
        }
        for (var index = range.x; index < range.y && !is_dark(); index++) {
            test_triangle(wedge, rows, index, group - 1u);
        }
    }
}

// Finds the hidden intervals by walking the BVH, or else by testing every triangle.
fn find_shadows(wedge: Wedge, walks: bool) {
    hidden_count = 0u;
    is_partial = false;
    if walks {
        walk(wedge, coordinates_of(wedge));
    } else {
        scan(wedge, coordinates_of(wedge));
    }
    // The search stops once the segment is dark, so what it leaves at the ends would depend on the order of the triangles.
    if is_dark() {
        hidden[0] = vec2(0.0, 1.0);
    }
}
