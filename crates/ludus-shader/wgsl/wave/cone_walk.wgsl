// The triangles that a cone meets. The CPU uses `traversal/cone_walk.rs` in `ludus-accel` instead.
//
// One walk runs at a time, and its state is private. It finds the triangles in no particular order.
#define_import_path ludus::cone_walk
#import ludus::cone::{CONE_MISS, Cone, local_corners, nearest_depth}
#import ludus::features::{HAS_SHARED_MESHES, STACK_SIZE}
#import ludus::frame::max_element
#import ludus::links::{DONE, INSTANCE, LEAF, after_triangle, first_triangle_of}
#import ludus::nodes::{links_of, planes_of}
#import ludus::records::NONE
#import ludus::storage::header
#import ludus::tables::load_placement
#import ludus::triangle::{is_present, load_triangle}

const MAX_TRIANGLES: u32 = 256u;

struct Touch {
    // The least depth at which the triangle lies in the cone.
    depth: f32,
    // These are in the cone's space.
    corners: mat3x3f,
    triangle: u32,
    instance: u32,
    // The instance and the primitive. A triangle that the BVH has split is touched more than once, with the same
    // identity.
    identity: vec2u,
}

var<private> walked: Cone;
// Links, each with its instance.
var<private> waiting: array<vec2u, STACK_SIZE + 4u>;
var<private> waiting_count: u32;
// What `next_touch` found.
var<private> touch: Touch;
// The identities that `remember_touch` was given, each once.
var<private> members: array<vec2u, MAX_TRIANGLES>;
var<private> member_count: u32;

fn start_walk(cone: Cone) {
    walked = cone;
    waiting[0] = vec2(header.root, NONE);
    waiting_count = u32(header.root != NONE);
}

// For each of a node's four boxes, whether the axis meets it once it is grown by the cone's widest section beside it.
fn may_touch(node: u32, instance: u32) -> vec4<bool> {
    var origin = walked.origin_world;
    var axes = walked.frame;
    var depths = axes[2];
    if HAS_SHARED_MESHES && instance != NONE {
        let placement = load_placement(instance);
        let rows = placement.object_from_world;
        origin = vec4(origin, 1.0) * rows;
        depths = (placement.world_from_object * depths).xyz;
        axes = mat3x3(vec4(axes[0], 0.0) * rows, vec4(axes[1], 0.0) * rows, vec4(axes[2], 0.0) * rows);
    }
    var center: mat3x4f;
    var extent: mat3x4f;
    var size = vec4(max_element(abs(origin)));
    for (var axis = 0u; axis < 3u; axis++) {
        let least = planes_of(node, axis)[0];
        let greatest = planes_of(node, axis)[1];
        center[axis] = 0.5 * (least + greatest) - origin[axis];
        extent[axis] = 0.5 * (greatest - least);
        size = max(size, max(abs(least), abs(greatest)));
    }
    var entry = vec4(walked.near);
    var exit = vec4(walked.far);
    let radius = walked.radius + walked.slope * clamp(center * depths + extent * abs(depths), entry, exit);
    for (var axis = 0u; axis < 3u; axis++) {
        let grown = extent[axis] + radius * length(vec2(axes[0][axis], walked.aspect * axes[1][axis])) + 4e-6 * size;
        let inverse = 1.0 / max(abs(axes[2][axis]), 1e-18);
        let middle = select(center[axis], -center[axis], axes[2][axis] < 0.0);
        entry = max(entry, (middle - grown) * inverse);
        exit = min(exit, (middle + grown) * inverse);
    }
    return entry <= exit;
}

fn is_touched(index: u32, instance: u32) -> bool {
    let triangle = load_triangle(index);
    var corners = triangle.corners;
    if HAS_SHARED_MESHES && instance != NONE {
        let rows = load_placement(instance).world_from_object;
        corners = mat3x3(vec4(corners[0], 1.0) * rows, vec4(corners[1], 1.0) * rows, vec4(corners[2], 1.0) * rows);
    }
    let local = local_corners(walked, corners);
    let depth = nearest_depth(walked, local);
    if depth < CONE_MISS {
        touch = Touch(depth, local, index, instance, vec2(select(instance, triangle.instance, instance == NONE), triangle.primitive));
    }
    return depth < CONE_MISS;
}

// Puts the next triangle in `touch`, and returns whether there was one. A walk visits each link of the BVH at most
// once, which bounds every loop over this function.
fn next_touch() -> bool {
    while waiting_count > 0u {
        waiting_count--;
        let link = waiting[waiting_count].x;
        let instance = waiting[waiting_count].y;
        if link < LEAF {
            let links = links_of(link);
            let is_near = may_touch(link, instance);
            for (var lane = 0u; lane < 4u; lane++) {
                if is_near[lane] && links[lane] != NONE {
                    waiting[waiting_count] = vec2(links[lane], instance);
                    waiting_count++;
                }
            }
        } else if link < INSTANCE {
            waiting[waiting_count].x = after_triangle(link);
            waiting_count += u32(after_triangle(link) != DONE);
            if is_present(first_triangle_of(link)) && is_touched(first_triangle_of(link), instance) {
                return true;
            }
        } else if HAS_SHARED_MESHES {
            waiting[waiting_count] = vec2(load_placement(link - INSTANCE).root, link - INSTANCE);
            waiting_count++;
        }
    }
    return false;
}

// Puts the nearest triangle in `touch`, and returns whether there is one.
fn find_nearest(cone: Cone) -> bool {
    var is_found = false;
    start_walk(cone);
    while next_touch() {
        walked.far = touch.depth;
        is_found = true;
    }
    return is_found;
}

// Adds the triangle in `touch` to `members`. Returns false if it is new and there is no room.
fn remember_touch() -> bool {
    for (var place = 0u; place < member_count; place++) {
        if all(members[place] == touch.identity) {
            return true;
        }
    }
    if member_count == MAX_TRIANGLES {
        return false;
    }
    members[member_count] = touch.identity;
    member_count++;
    return true;
}
