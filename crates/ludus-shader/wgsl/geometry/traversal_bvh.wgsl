// Walking the four-wide BVH with a ray. The CPU uses the hand-written `traversal` module of `ludus-accel` instead.
//
// A node is seven rows, with a lane for each child: the least X, the greatest X, the least Y and so on, and then the
// links. A link is a node's index, a leaf, an instance, or one of two markers. A walk visits each link of a finite tree
// at most once, which bounds its loops.
#define_import_path ludus::traversal
#import ludus::candidate::{accepts, is_hidden_back}
#import ludus::features::{HAS_SHARED_MESHES, STACK_SIZE}
#import ludus::ray::{Hit, Ray, RayFilter}
#import ludus::records::NONE
#import ludus::storage::{header, node_row}
#import ludus::tables::load_placement
#import ludus::triangle::{ShearedRay, intersect_triangle, shear_ray}

// In a leaf's link, bits 28 and 29 hold the triangle count less one, and the bits below them the first triangle.
const LEAF: u32 = 0x80000000u;
const INSTANCE: u32 = 0xc0000000u;
const INDEX_MASK: u32 = 0x0fffffffu;
// On the stack, this marks the return from an instance to world space.
const LEAVE_INSTANCE: u32 = 0xfffffffeu;
// The bottom of the stack, and the link of an unused child.
const DONE: u32 = 0xffffffffu;
const EXIT_MARGIN: f32 = 1.0000007;

// A ray in the space of the BVH that it is walking, arranged for box and triangle tests.
struct LocalRay {
    inverse: vec3f,
    scaled_origin: vec3f,
    // For each axis, the row of a node that holds the planes through which the ray enters.
    entry_planes: vec3u,
    sheared: ShearedRay,
}

var<private> stack: array<u32, STACK_SIZE>;

fn local_ray(origin: vec3f, direction: vec3f) -> LocalRay {
    let backwards = direction < vec3(0.0);
    let size = 1.0 / max(abs(direction), vec3(1e-18));
    let inverse = select(size, -size, backwards);
    return LocalRay(inverse, origin * inverse, vec3(0u, 2u, 4u) + vec3u(backwards), shear_ray(origin, direction));
}

fn crossing(row: u32, inverse: f32, scaled_origin: f32) -> vec4f {
    return fma(bitcast<vec4f>(node_row(row)), vec4(inverse), vec4(-scaled_origin));
}

// For each of a node's boxes, a key that sorts by the distance at which the ray enters it, or `NONE` if it does not.
//
// The exit is moved out by its rounding error, after Ize 2013, "Robust BVH Ray Traversal".
fn intersect_boxes(node: u32, ray: LocalRay, t_max: f32) -> vec4u {
    let near = 7u * node + ray.entry_planes;
    let far = 7u * node + (ray.entry_planes ^ vec3(1u));
    let entry = max(
        max(crossing(near.x, ray.inverse.x, ray.scaled_origin.x), crossing(near.y, ray.inverse.y, ray.scaled_origin.y)),
        max(crossing(near.z, ray.inverse.z, ray.scaled_origin.z), vec4(0.0)),
    );
    let exit = min(
        min(crossing(far.x, ray.inverse.x, ray.scaled_origin.x), crossing(far.y, ray.inverse.y, ray.scaled_origin.y)),
        min(crossing(far.z, ray.inverse.z, ray.scaled_origin.z), vec4(t_max)),
    );
    // Floats that are not negative sort as their bits do. The lowest two bits name the child.
    let keys = (bitcast<vec4u>(entry) & vec4(0x7ffffffcu)) | vec4(0u, 1u, 2u, 3u);
    return select(vec4(NONE), keys, entry <= exit * EXIT_MARGIN);
}

fn sorted(keys: vec4u) -> vec4u {
    let low = min(keys.xz, keys.yw);
    let high = max(keys.xz, keys.yw);
    let a = max(low.x, low.y);
    let b = min(high.x, high.y);
    return vec4(min(low.x, low.y), min(a, b), max(a, b), max(high.x, high.y));
}

fn child(links: vec4u, key: u32) -> u32 {
    let pair = select(links.xy, links.zw, (key & 2u) != 0u);
    return select(pair.x, pair.y, (key & 1u) != 0u);
}

// Each turn of the loop takes one node and one triangle. An inner loop over nodes makes lanes wait for each other,
// and measured slower.
fn traverse(ray: Ray, ray_filter: RayFilter, stop_at_any: bool) -> Hit {
    var hit = Hit(ray.t_max, NONE, NONE, vec2(0.0));
    var local = local_ray(ray.origin, ray.direction);
    var instance = NONE;
    var link = header.root;
    var top = 1u;
    stack[0] = DONE;
    while link != DONE {
        if link < LEAF {
            let links = node_row(7u * link + 6u);
            var keys = intersect_boxes(link, local, hit.t);
            if !stop_at_any {
                keys = sorted(keys);
            }
            if keys.w != NONE {
                stack[top] = child(links, keys.w);
                top++;
            }
            if keys.z != NONE {
                stack[top] = child(links, keys.z);
                top++;
            }
            if keys.y != NONE {
                stack[top] = child(links, keys.y);
                top++;
            }
            link = child(links, keys.x);
            if keys.x == NONE {
                top--;
                link = stack[top];
            }
        }
        if link >= LEAF && link < INSTANCE {
            let triangle = link & INDEX_MASK;
            let found = intersect_triangle(triangle, local.sheared);
            // The rest of a leaf is a leaf of one triangle fewer.
            if (link & 0x30000000u) != 0u {
                link -= 0x0fffffffu;
            } else {
                top--;
                link = stack[top];
            }
            if (found.z > 0.0) & (found.z < hit.t) {
                let candidate = Hit(found.z, triangle, instance, found.xy);
                if !is_hidden_back(candidate, found.w != 0.0, ray_filter) && accepts(candidate, ray_filter) {
                    hit = candidate;
                    link = select(link, DONE, stop_at_any);
                }
            }
        } else if HAS_SHARED_MESHES && link == LEAVE_INSTANCE {
            local = local_ray(ray.origin, ray.direction);
            instance = NONE;
            top--;
            link = stack[top];
        } else if HAS_SHARED_MESHES && link >= INSTANCE && link != DONE {
            instance = link - INSTANCE;
            let placement = load_placement(instance);
            let rows = placement.object_from_world;
            local = local_ray(vec4(ray.origin, 1.0) * rows, vec4(ray.direction, 0.0) * rows);
            stack[top] = LEAVE_INSTANCE;
            top++;
            link = placement.root;
        }
    }
    return hit;
}

fn trace_closest(ray: Ray, ray_filter: RayFilter) -> Hit {
    return traverse(ray, ray_filter, false);
}

fn trace_any(ray: Ray, ray_filter: RayFilter) -> bool {
    return traverse(ray, ray_filter, true).triangle != NONE;
}
