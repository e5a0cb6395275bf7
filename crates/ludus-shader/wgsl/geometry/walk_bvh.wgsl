// Walking the four-wide BVH with a ray, one step at a time. The CPU uses the hand-written `traversal` module of `ludus-accel` instead.
//
// A walk visits each link of a finite tree at most once, which bounds its loops.
#define_import_path ludus::walk
#import ludus::candidate::{accepts, is_hidden_back}
#import ludus::features::{HAS_COMPRESSED_NODES, HAS_SHARED_MESHES, STACK_SIZE}
#import ludus::links::{DONE, INSTANCE, LEAF, LEAVE_INSTANCE, after_quad, first_triangle_of}
#import ludus::nodes::{BoxRay, box_ray, crossings, links_of}
#import ludus::ray::{Hit, Ray, RayFilter}
#import ludus::records::NONE
#import ludus::storage::header
#import ludus::tables::load_placement
#import ludus::triangle::{ShearedRay, authored_barycentric, intersect_quad, shear_ray}

const EXIT_MARGIN: f32 = 1.0000007;
const MISSED: u32 = 0x80000000u;

// A ray in the space of the BVH that it is walking, arranged for box and triangle tests.
struct LocalRay {
    for_boxes: BoxRay,
    sheared: ShearedRay,
}

var<private> stack: array<u32, STACK_SIZE>;

fn local_ray(origin: vec3f, direction: vec3f) -> LocalRay {
    return LocalRay(box_ray(origin, direction), shear_ray(origin, direction));
}

// For each of a node's boxes, a key that sorts by the distance at which the ray enters it. It is `MISSED` or more if the
// ray does not.
//
// Floats that are not negative compare as their bits do, and some GPUs take the least of three integers at once. The exit
// is moved out by its rounding error, after Ize 2013, "Robust BVH Ray Traversal".
fn intersect_boxes(node: u32, ray: BoxRay, t_max: f32) -> vec4u {
    let x = crossings(node, ray, 0u);
    let y = crossings(node, ray, 1u);
    let z = crossings(node, ray, 2u);
    let entry = max(max(max(bitcast<vec4i>(x[0]), bitcast<vec4i>(y[0])), bitcast<vec4i>(z[0])), vec4(0));
    let exit = min(min(min(bitcast<vec4i>(x[1]), bitcast<vec4i>(y[1])), bitcast<vec4i>(z[1])), vec4(bitcast<i32>(t_max)));
    let depth = fma(bitcast<vec4f>(exit), vec4(EXIT_MARGIN), -bitcast<vec4f>(entry));
    return bitcast<vec4u>(entry) | (bitcast<vec4u>(depth) & vec4(MISSED));
}

struct Child {
    key: u32,
    link: u32,
}

fn nearer(a: Child, b: Child) -> Child {
    return Child(min(a.key, b.key), select(a.link, b.link, b.key < a.key));
}

fn farther(a: Child, b: Child) -> Child {
    return Child(max(a.key, b.key), select(b.link, a.link, b.key < a.key));
}

// A ray on its way through the BVH. Only one walk at a time may be unfinished, because all share the stack.
struct Walk {
    // The best so far. Its barycentric coordinates are those of a `Crossing`.
    hit: Hit,
    local: LocalRay,
    instance: u32,
    link: u32,
    top: u32,
}

fn start_walk(ray: Ray) -> Walk {
    stack[0] = DONE;
    return Walk(Hit(ray.t_max, NONE, NONE, vec2(0.0)), local_ray(ray.origin, ray.direction), NONE, header.root, 1u);
}

fn stop_walk(walk: ptr<function, Walk>) {
    (*walk).link = DONE;
}

fn has_ended(walk: Walk) -> bool {
    return walk.link == DONE;
}

fn found_by(walk: Walk) -> Hit {
    let hit = walk.hit;
    return Hit(hit.t, hit.triangle, hit.instance, authored_barycentric(select(hit.triangle, 0u, hit.triangle == NONE), hit.barycentric));
}

fn push(walk: ptr<function, Walk>, child: Child) {
    if child.key < MISSED {
        stack[(*walk).top] = child.link;
        (*walk).top++;
    }
}

fn pop(walk: ptr<function, Walk>) {
    (*walk).top--;
    (*walk).link = stack[(*walk).top];
}

// Goes on to the nearest child. The others are only roughly sorted, which costs fewer steps than it saves instructions.
fn visit_node(walk: ptr<function, Walk>) {
    var keys = intersect_boxes((*walk).link, (*walk).local.for_boxes, (*walk).hit.t);
    let links = links_of((*walk).link);
    // An unused child's box is inside out, but a compressed one only by its grid's size. From afar, that is lost to rounding.
    keys = select(keys, vec4(MISSED), vec4(HAS_COMPRESSED_NODES) & (links == vec4(DONE)));
    let children = array(Child(keys.x, links.x), Child(keys.y, links.y), Child(keys.z, links.z), Child(keys.w, links.w));
    let first = nearer(children[0], children[1]);
    let second = nearer(children[2], children[3]);
    push(walk, farther(children[2], children[3]));
    push(walk, farther(children[0], children[1]));
    push(walk, farther(first, second));
    let nearest = nearer(first, second);
    (*walk).link = nearest.link;
    if nearest.key >= MISSED {
        pop(walk);
    }
}

fn visit_quad(walk: ptr<function, Walk>, ray_filter: RayFilter, stop_at_any: bool) {
    let found = intersect_quad(first_triangle_of((*walk).link), (*walk).local.sheared);
    (*walk).link = select(after_quad((*walk).link), (*walk).link + 1u, found.has_more);
    if (*walk).link == DONE {
        pop(walk);
    }
    if (found.t > 0.0) & (found.t < (*walk).hit.t) {
        let candidate = Hit(found.t, found.triangle, (*walk).instance, authored_barycentric(found.triangle, found.weights));
        if !is_hidden_back(candidate, found.is_clockwise, ray_filter) && accepts(candidate, ray_filter) {
            (*walk).hit = Hit(found.t, found.triangle, (*walk).instance, found.weights);
            (*walk).link = select((*walk).link, DONE, stop_at_any);
        }
    }
}

// Takes at most one node and one quad. An inner loop over nodes makes lanes wait for each other, and measured slower.
fn step_walk(walk: ptr<function, Walk>, ray: Ray, ray_filter: RayFilter, stop_at_any: bool) {
    if (*walk).link < LEAF {
        visit_node(walk);
    }
    let link = (*walk).link;
    if link - LEAF < INSTANCE - LEAF {
        visit_quad(walk, ray_filter, stop_at_any);
    } else if HAS_SHARED_MESHES && link >= INSTANCE && link != DONE {
        var local = ray;
        if link == LEAVE_INSTANCE {
            (*walk).instance = NONE;
            pop(walk);
        } else {
            let placement = load_placement(link - INSTANCE);
            local = Ray(vec4(ray.origin, 1.0) * placement.object_from_world, vec4(ray.direction, 0.0) * placement.object_from_world, ray.t_max);
            push(walk, Child(0u, LEAVE_INSTANCE));
            (*walk).instance = link - INSTANCE;
            (*walk).link = placement.root;
        }
        (*walk).local = local_ray(local.origin, local.direction);
    }
}
