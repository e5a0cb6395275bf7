// The surface at a hit, and rays that leave it without hitting it again. Twin of `surface.rs`.
#define_import_path ludus::surface
#import ludus::features::{HAS_SHARED_MESHES, HAS_SMOOTH_NORMALS}
#import ludus::frame::max_element
#import ludus::ray::{FAR, Hit, Ray}
#import ludus::records::NONE
#import ludus::storage::word
#import ludus::tables::load_placement
#import ludus::triangle::{FLIPPED, MATERIAL_MASK, SMOOTH, load_triangle}
#import ludus::vertices::{MeshPoint, corner_weights, corner_words, interpolate_three, three_words}

const UNIT_ROUNDOFF: f32 = 5.9604645e-8;
const LIFTED_COSINE: f32 = 0.1;
const SHARP_COSINE: f32 = 0.71;

struct SurfacePoint {
    position: vec3f,
    geometric_normal: vec3f,
    shading_normal: vec3f,
    clearance: f32,
    // To the front and to the back. Nearly every group has a lane that needs one, so they are found once, while the corners are at hand.
    bulges: vec2f,
    material: u32,
    triangle: u32,
    at: MeshPoint,
}

// The clearance follows van Antwerpen 2023, "Solving Self-Intersection Artifacts in DirectX Raytracing".
fn surface_at(hit: Hit) -> SurfacePoint {
    let triangle = load_triangle(hit.triangle);
    let edge_b = triangle.corners[1] - triangle.corners[0];
    let edge_c = triangle.corners[2] - triangle.corners[0];
    var position = triangle.corners[0] + (hit.barycentric.x * edge_b + hit.barycentric.y * edge_c);
    let extent = max_element(max(max(abs(edge_b), abs(edge_c)), abs(triangle.corners[2] - triangle.corners[1])));
    let crossed = cross(edge_b / extent, edge_c / extent);
    let width = length(crossed);
    var normal = select(vec3(0.0, 0.0, 1.0), crossed / width, width > 0.0);
    var clearance = 3.0 * dot(abs(position), abs(normal)) + 6.0 * extent / clamp(width, 1.0 / 1024.0, 1.0);
    var instance = triangle.instance;
    var material = triangle.tag & MATERIAL_MASK;

    if HAS_SHARED_MESHES && hit.instance != NONE {
        let placement = load_placement(hit.instance);
        instance = hit.instance;
        material = word(placement.first_slot + material);
        let world_position = vec4(position, 1.0) * placement.world_from_object;
        let world_normal = (placement.object_from_world * normal).xyz;
        clearance += dot(transform_error(placement.object_from_world, world_position), abs(normal));
        clearance += dot(transform_error(placement.world_from_object, position), abs(world_normal));
        clearance /= length(world_normal);
        position = world_position;
        normal = normalize(world_normal);
    }

    normal = select(normal, -normal, (triangle.tag & FLIPPED) != 0u);
    clearance *= UNIT_ROUNDOFF;
    let at = MeshPoint(instance, triangle.primitive, hit.barycentric);
    var surface = SurfacePoint(position, normal, normal, clearance, vec2(0.0), material, hit.triangle, at);
    if HAS_SMOOTH_NORMALS && (triangle.tag & SMOOTH) != 0u {
        interpolate_normal(&surface);
        surface.bulges = bulges(surface);
    }
    return surface;
}

fn transform_error(rows: mat3x4f, point: vec3f) -> vec3f {
    return 6.0 * (vec4(abs(point), 1.0) * mat3x4f(abs(rows[0]), abs(rows[1]), abs(rows[2])));
}

fn interpolate_normal(surface: ptr<function, SurfacePoint>) {
    let placement = load_placement((*surface).at.instance);
    let normal = interpolate_three((*surface).at, placement.first_normal);
    if dot(normal, normal) > 1e-12 {
        (*surface).shading_normal = normalize((placement.object_from_world * normal).xyz);
        if dot((*surface).shading_normal, (*surface).geometric_normal) < 0.0 {
            (*surface).geometric_normal *= -1.0;
        }
    }
}

fn offset_position(surface: SurfacePoint, direction: vec3f, amount: f32) -> vec3f {
    let side = select(amount, -amount, dot(direction, surface.geometric_normal) < 0.0);
    return surface.position + side * surface.geometric_normal;
}

fn world_edges(surface: SurfacePoint) -> mat2x3f {
    let triangle = load_triangle(surface.triangle);
    let edges = mat2x3(triangle.corners[1] - triangle.corners[0], triangle.corners[2] - triangle.corners[0]);
    if HAS_SHARED_MESHES && triangle.instance == NONE {
        let rows = load_placement(surface.at.instance).world_from_object;
        return mat2x3(vec4(edges[0], 0.0) * rows, vec4(edges[1], 0.0) * rows);
    }
    return edges;
}

fn corner_bulges(surface: SurfacePoint, first_word: u32, offset: vec3f) -> vec2f {
    let turned = (load_placement(surface.at.instance).object_from_world * bitcast<vec3f>(three_words(first_word))).xyz;
    let normal = turned * inverseSqrt(max(dot(turned, turned), 1e-36));
    return saturate(16.0 * (dot(normal, surface.geometric_normal) - SHARP_COSINE)) * max(vec2(1.0, -1.0) * dot(offset, normal), vec2(0.0));
}

// Hanika 2021, "Hacking the Shadow Terminator", with the offset taken along the geometric normal.
fn bulges(surface: SurfacePoint) -> vec2f {
    let edges = world_edges(surface);
    let point = edges * surface.at.barycentric;
    let words = corner_words(surface.at, load_placement(surface.at.instance).first_normal, 3u);
    return mat3x2(
        corner_bulges(surface, words.x, -point),
        corner_bulges(surface, words.y, edges[0] - point),
        corner_bulges(surface, words.z, edges[1] - point),
    ) * corner_weights(surface.at);
}

fn is_curved(surface: SurfacePoint) -> bool {
    return HAS_SMOOTH_NORMALS && any(surface.shading_normal != surface.geometric_normal);
}

// How far a ray starts from the surface, beyond the clearance.
fn lift(surface: SurfacePoint, side: f32, direction: vec3f) -> f32 {
    if !HAS_SMOOTH_NORMALS {
        return 0.0;
    }
    let lowness = 1.0 - side * dot(direction, surface.geometric_normal) / LIFTED_COSINE;
    return saturate(lowness) * select(surface.bulges.y, surface.bulges.x, side > 0.0);
}

fn spawn_ray(surface: SurfacePoint, direction: vec3f) -> Ray {
    let side = select(1.0, -1.0, dot(direction, surface.shading_normal) < 0.0);
    let height = surface.clearance + lift(surface, side, direction);
    return Ray(surface.position + side * height * surface.geometric_normal, direction, FAR);
}

// A ray from `spawn_ray`, ended at a point.
fn ended_at(ray: Ray, endpoint: vec3f) -> Ray {
    return Ray(ray.origin, endpoint - ray.origin, 1.0 - 16.0 * UNIT_ROUNDOFF);
}

fn spawn_ray_through(surface: SurfacePoint, direction: vec3f) -> Ray {
    return Ray(offset_position(surface, direction, surface.clearance), direction, FAR);
}
