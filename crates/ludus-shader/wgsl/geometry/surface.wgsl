// The surface at a hit, and rays that leave it without hitting it again.
#define_import_path ludus::surface
#import ludus::features::{HAS_SHARED_MESHES, HAS_SMOOTH_NORMALS}
#import ludus::frame::max_element
#import ludus::ray::{FAR, Hit, Ray}
#import ludus::records::NONE
#import ludus::storage::word
#import ludus::tables::load_placement
#import ludus::triangle::{FLIPPED, MATERIAL_MASK, SMOOTH, load_triangle}
#import ludus::vertices::{MeshPoint, corner_normals, corner_weights}

const UNIT_ROUNDOFF: f32 = 5.9604645e-8;
// A ray's origin is lifted once the ray's cosine with its triangle's normal is below this.
const LIFTED_COSINE: f32 = 0.1;
// Below this cosine with the triangle's normal, a vertex normal only rounds off a sharp edge, and stands for no curved
// surface.
const SHARP_COSINE: f32 = 0.71;

struct SurfacePoint {
    position: vec3f,
    // Points to the front, which is the shading normal's side.
    geometric_normal: vec3f,
    shading_normal: vec3f,
    // How far along the geometric normal a point is surely off the triangle, as the intersection test sees it.
    clearance: f32,
    // The result of `bulges`. Nearly every group of lanes has one that needs it, so it is computed once, while the
    // corners are at hand.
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
    // The edges are scaled to a unit extent, so that the cross product's square can neither overflow nor vanish.
    let scale = 1.0 / extent;
    let crossed = cross(edge_b * scale, edge_c * scale);
    let width = length(crossed);
    var normal = select(vec3(0.0, 0.0, 1.0), normalize(crossed), width > 0.0);
    // This counts unit roundoffs. The position rounds twice here, and once more when it is moved. The second term grows
    // for slivers, whose edge functions lose accuracy in proportion to their length over their width.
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
        let normals = corner_normals(at);
        interpolate_normal(&surface, normals);
        surface.bulges = bulges(surface, normals, in_world(mat2x3(edge_b, edge_c), hit.instance));
    }
    return surface;
}

// A bound on the rounding error of a transformed point, in unit roundoffs: one for the matrix, one for a product, three
// for the sums, and one for moving the point afterwards.
fn transform_error(rows: mat3x4f, point: vec3f) -> vec3f {
    return 6.0 * (vec4(abs(point), 1.0) * mat3x4f(abs(rows[0]), abs(rows[1]), abs(rows[2])));
}

fn interpolate_normal(surface: ptr<function, SurfacePoint>, normals: mat3x3f) {
    let placement = load_placement((*surface).at.instance);
    let normal = normals * corner_weights((*surface).at);
    if dot(normal, normal) > 1e-12 {
        (*surface).shading_normal = normalize((placement.object_from_world * normal).xyz);
        if dot((*surface).shading_normal, (*surface).geometric_normal) < 0.0 {
            (*surface).geometric_normal *= -1.0;
        }
    }
}

// The surface's position, moved by `amount` to the side that `direction` points to.
fn offset_position(surface: SurfacePoint, direction: vec3f, amount: f32) -> vec3f {
    let side = select(amount, -amount, dot(direction, surface.geometric_normal) < 0.0);
    return surface.position + side * surface.geometric_normal;
}

// Takes a stored triangle's edges to world space. `shared_instance` is as in a hit.
fn in_world(edges: mat2x3f, shared_instance: u32) -> mat2x3f {
    if HAS_SHARED_MESHES && shared_instance != NONE {
        let rows = load_placement(shared_instance).world_from_object;
        return mat2x3(vec4(edges[0], 0.0) * rows, vec4(edges[1], 0.0) * rows);
    }
    return edges;
}

// The triangle's two edges from its first corner, in world space.
fn world_edges(surface: SurfacePoint) -> mat2x3f {
    let triangle = load_triangle(surface.triangle);
    let edges = mat2x3(triangle.corners[1] - triangle.corners[0], triangle.corners[2] - triangle.corners[0]);
    return in_world(edges, select(NONE, surface.at.instance, triangle.instance == NONE));
}

fn corner_bulges(surface: SurfacePoint, own_normal: vec3f, offset: vec3f) -> vec2f {
    let turned = (load_placement(surface.at.instance).object_from_world * own_normal).xyz;
    let normal = turned * inverseSqrt(max(dot(turned, turned), 1e-36));
    return saturate(16.0 * (dot(normal, surface.geometric_normal) - SHARP_COSINE)) * max(vec2(1.0, -1.0) * dot(offset, normal), vec2(0.0));
}

// How far the curved surface that the vertex normals stand for bulges out of the triangle, to the front and to the
// back. A grazing ray that starts up there clears the neighbouring triangles, so the shadow terminator has no steps.
//
// Hanika 2021, "Hacking the Shadow Terminator", with the offset taken along the geometric normal.
fn bulges(surface: SurfacePoint, normals: mat3x3f, edges: mat2x3f) -> vec2f {
    let point = edges * surface.at.barycentric;
    return mat3x2(
        corner_bulges(surface, normals[0], -point),
        corner_bulges(surface, normals[1], edges[0] - point),
        corner_bulges(surface, normals[2], edges[1] - point),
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

// The interpolated normal says on which side the ray starts, so no light leaks where that normal and the triangle
// disagree: the ray then clears the triangle, or meets it again.
fn spawn_ray(surface: SurfacePoint, direction: vec3f) -> Ray {
    let side = select(1.0, -1.0, dot(direction, surface.shading_normal) < 0.0);
    let height = surface.clearance + lift(surface, side, direction);
    return Ray(surface.position + side * height * surface.geometric_normal, direction, FAR);
}

// A ray from `spawn_ray`, ended at a point. It stops short by its own rounding error.
fn ended_at(ray: Ray, endpoint: vec3f) -> Ray {
    return Ray(ray.origin, endpoint - ray.origin, 1.0 - 16.0 * UNIT_ROUNDOFF);
}

// Continues a ray along the same line, from the far side of a surface that it has met.
fn spawn_ray_through(surface: SurfacePoint, direction: vec3f) -> Ray {
    return Ray(offset_position(surface, direction, surface.clearance), direction, FAR);
}
