//! Surfaces
//!
//! A triangle's index counts through the instances in the order of their ids, and through each mesh as it was authored.
//! A getter that is given a bad index returns a record whose `is_valid` is false.
#define_import_path scene::geometry
#import ludus::features::HAS_SHARED_MESHES
#import ludus::ray::Hit
#import ludus::records::NONE
#import ludus::storage::word
#import ludus::surface::{SurfacePoint, is_curved, lift, surface_at}
#import ludus::tables::load_placement
#import ludus::triangle::load_triangle
#import scene::launch::{Ray, SCENE_DATA_LIGHTS, has_scene_data, work}

/// A point of a triangle. Both normals are those of its front, whichever side the ray came from.
struct SurfaceHit {
    is_valid: bool,
    position_world: vec3f,
    // How far from the true surface the position may lie.
    position_error: f32,
    geometric_normal_world: vec3f,
    // Interpolated, before any normal map.
    shading_normal_world: vec3f,
    tangent_world: vec3f,
    // Whether that is the mesh's own. Otherwise it follows the texture coordinates.
    has_tangents: bool,
    uv: vec2f,
    // The weights of the second and the third corner.
    barycentric: vec2f,
    triangle_index: u32,
    instance_index: u32,
    primitive: u32,
    material_index: u32,
    material_slot: u32,
    // `SCENE_INVALID_INDEX` unless it is part of an emitter.
    emitter_index: u32,
    // Zeros and true, for a point that no ray found.
    incoming_ray: Ray,
    distance_world: f32,
    is_front_face: bool,
    ludus_point: SurfacePoint,
}

/// What the simple closest-hit signature receives. `color` is the base colour.
struct RayHit {
    incoming_ray: Ray,
    position_world: vec3f,
    distance_world: f32,
    normal_world: vec3f,
    primitive: u32,
    barycentric: vec2f,
    color: vec4f,
}

/// A status, and with `SCENE_QUERY_SURFACE` its hit.
struct SurfaceQuery {
    status: u32,
    hit: SurfaceHit,
}

/// One that has no area is not valid.
struct SceneTriangle {
    is_valid: bool,
    // Its corners are the columns.
    positions_world: mat3x3f,
    area_world: f32,
    instance_index: u32,
    primitive: u32,
}

/// A node of a binary BVH over all triangles, in world space. The root is node zero, and the first child of a
/// node is the next one.
struct GeometryHierarchyNode {
    is_valid: bool,
    minimum_world: vec3f,
    maximum_world: vec3f,
    is_leaf: bool,
    second_child: u32,
    // The triangles below it, as places for `get_geometry_hierarchy_triangle`.
    first_triangle: u32,
    triangle_count: u32,
}

// Its first triangle; and where its tables begin: of stored triangles, of slots, and of lights by slot.
fn instance_word(instance: u32, place: u32) -> u32 {
    return word(work.tables.instances + 4u * instance + place);
}

fn three_floats(first: u32) -> vec3f {
    return bitcast<vec3f>(vec3(word(first), word(first + 1u), word(first + 2u)));
}

// The stored triangle of an instance's own, as a traversal would name it.
fn stored_in(instance: u32, primitive: u32) -> Hit {
    if instance >= work.tables.instance_count || primitive >= instance_word(instance + 1u, 0u) - instance_word(instance, 0u) {
        return Hit(0.0, NONE, NONE, vec2(0.0));
    }
    let triangle = word(instance_word(instance, 1u) + primitive);
    let is_shared = HAS_SHARED_MESHES && triangle != NONE && load_triangle(triangle).instance == NONE;
    return Hit(0.0, triangle, select(NONE, instance, is_shared), vec2(0.0));
}

fn instance_of(triangle_index: u32) -> u32 {
    var first = 0u;
    var end = work.tables.instance_count;
    while first + 1u < end {
        let middle = (first + end) / 2u;
        if instance_word(middle, 0u) <= triangle_index {
            first = middle;
        } else {
            end = middle;
        }
    }
    return first;
}

fn stored(triangle_index: u32) -> Hit {
    let instance = instance_of(triangle_index);
    return stored_in(instance, triangle_index - instance_word(instance, 0u));
}

fn index_of(hit: Hit) -> u32 {
    let triangle = load_triangle(hit.triangle);
    return instance_word(select(triangle.instance, hit.instance, hit.instance != NONE), 0u) + triangle.primitive;
}

fn describe(hit: Hit) -> SurfaceHit {
    let point = surface_at(hit);
    let slots = instance_word(point.at.instance, 2u);
    let lights = instance_word(point.at.instance, 3u);
    var surface: SurfaceHit;
    surface.is_valid = true;
    surface.position_world = point.position;
    surface.position_error = point.clearance;
    surface.geometric_normal_world = point.geometric_normal;
    surface.shading_normal_world = point.shading_normal;
    surface.tangent_world = ludus::normal_map::tangent_frame(point, ludus::normal_map::image_axes(point, NONE))[0];
    surface.has_tangents = ludus::vertices::interpolate_four(point.at, load_placement(point.at.instance).first_tangent, vec4(0.0)).w != 0.0;
    surface.uv = ludus::vertices::uv_at(point.at, false);
    surface.barycentric = hit.barycentric;
    surface.triangle_index = instance_word(point.at.instance, 0u) + point.at.primitive;
    surface.instance_index = point.at.instance;
    surface.primitive = point.at.primitive;
    surface.material_index = point.material;
    surface.emitter_index = NONE;
    if slots != NONE {
        surface.material_slot = word(slots + point.at.primitive);
    }
    if lights != NONE && has_scene_data(SCENE_DATA_LIGHTS) {
        surface.emitter_index = word(lights + surface.material_slot);
    }
    surface.is_front_face = true;
    surface.ludus_point = point;
    return surface;
}

/// The same point, as a ray has found it.
fn with_incoming_ray(surface: SurfaceHit, ray: Ray, distance_world: f32) -> SurfaceHit {
    var found = surface;
    found.incoming_ray = ray;
    found.distance_world = distance_world;
    found.is_front_face = dot(ray.direction_world, surface.geometric_normal_world) <= 0.0;
    return found;
}

fn point_of(place: Hit, barycentric: vec2f) -> SurfaceHit {
    if place.triangle == NONE || !(min(barycentric.x, barycentric.y) >= -1e-4 && barycentric.x + barycentric.y <= 1.0001) {
        return SurfaceHit();
    }
    return describe(Hit(0.0, place.triangle, place.instance, barycentric));
}

/// A point of a triangle, without tracing.
fn get_surface_hit(triangle_index: u32, barycentric: vec2f) -> SurfaceHit {
    return point_of(stored(triangle_index), barycentric);
}

fn triangle_of(place: Hit) -> SceneTriangle {
    if place.triangle == NONE {
        return SceneTriangle();
    }
    let triangle = load_triangle(place.triangle);
    var corners = triangle.corners;
    var instance = triangle.instance;
    if HAS_SHARED_MESHES && place.instance != NONE {
        let rows = load_placement(place.instance).world_from_object;
        corners = mat3x3(vec4(corners[0], 1.0) * rows, vec4(corners[1], 1.0) * rows, vec4(corners[2], 1.0) * rows);
        instance = place.instance;
    }
    let area = 0.5 * length(cross(corners[1] - corners[0], corners[2] - corners[0]));
    return SceneTriangle(true, corners, area, instance, triangle.primitive);
}

/// A triangle in world space.
fn get_triangle(triangle_index: u32) -> SceneTriangle {
    return triangle_of(stored(triangle_index));
}

/// Where the point was in the last frame, by its instance's transform.
fn get_previous_position(surface: SurfaceHit) -> vec3f {
    if work.launch.has_moved == 0u || !surface.is_valid {
        return surface.position_world;
    }
    let first = work.tables.previous_transforms + 12u * surface.instance_index;
    let transform = mat4x3(three_floats(first), three_floats(first + 3u), three_floats(first + 6u), three_floats(first + 9u));
    return transform * vec4(vec4(surface.position_world, 1.0) * load_placement(surface.instance_index).object_from_world, 1.0);
}

/// A ray that leaves a surface, on either side. One that goes on in the incoming ray's direction starts behind it. For any
/// other, the shading normal chooses the side, and a low ray starts on the curved surface that the normals stand for.
fn spawn_surface_ray(surface: SurfaceHit, direction_world: vec3f, max_distance_world: f32) -> Ray {
    let point = surface.ludus_point;
    var height = select(surface.position_error, -surface.position_error, dot(direction_world, surface.geometric_normal_world) < 0.0);
    var normal = surface.geometric_normal_world;
    if is_curved(point) && any(direction_world != surface.incoming_ray.direction_world) {
        let side = select(1.0, -1.0, dot(direction_world, point.shading_normal) < 0.0);
        height = surface.position_error + lift(point, side, direction_world / max(length(direction_world), 1e-30));
        normal = side * point.geometric_normal;
    }
    return Ray(surface.position_world + height * normal, 0.0, direction_world, max_distance_world);
}

/// The BVH is built only for a graph that names one of its functions.
fn get_geometry_hierarchy_node_count() -> u32 {
    return work.tables.node_count;
}

/// One node.
fn get_geometry_hierarchy_node(index: u32) -> GeometryHierarchyNode {
    if index >= work.tables.node_count {
        return GeometryHierarchyNode();
    }
    let first = work.tables.nodes + 9u * index;
    let second = word(first + 6u);
    return GeometryHierarchyNode(true, three_floats(first), three_floats(first + 3u), second == NONE, second, word(first + 7u), word(first + 8u));
}

/// The index of the triangle at a place in the leaves' order. Each that has an area is in one leaf.
fn get_geometry_hierarchy_triangle(place: u32) -> u32 {
    if place >= get_geometry_hierarchy_node(0u).triangle_count {
        return NONE;
    }
    return word(work.tables.leaves + place);
}
