//! Launches and failures
//!
//! A ray pass calls its function once for each pixel. Hand `queries` on to whatever traces or draws numbers: it counts
//! the budgets, holds the random stream, and remembers a failure. `Queries` is short for its pointer's type.
#define_import_path scene::launch
#import ludus::frame::{element_sum, is_finite}
#import ludus::random::{mix_bits, unit_floats}
#import ludus::records::CameraRays

// Twin of `Launch` in `ray_pass.rs`.
struct Launch {
    clip_from_world: mat4x4f,
    previous_clip_from_world: mat4x4f,
    position: vec3f,
    has_moved: u32,
    previous_position: vec3f,
    seconds: f32,
    size: vec2u,
    seed: vec2u,
    // Of the raster passes.
    jitter: vec2f,
    watched: vec2u,
    sample_index: u32,
    age: u32,
    first_row: u32,
    pass_index: u32,
    // The samples that the film holds, and what to do with this one.
    collected: u32,
    film_mode: u32,
    surface_queries: u32,
    visibility_queries: u32,
    depth: u32,
    scene_data: u32,
    revision: u32,
    two: u32,
    line_queries: u32,
    history_stamp: u32,
    gain: f32,
}

// Twin of `SceneTables` in `graph_scene.rs`, which explains the tables.
struct SceneTables {
    instances: u32,
    instance_count: u32,
    triangle_count: u32,
    material_count: u32,
    light_count: u32,
    first_emitter: u32,
    emitter_count: u32,
    emitters: u32,
    environment_light: u32,
    previous_transforms: u32,
    nodes: u32,
    node_count: u32,
    leaves: u32,
    has_general_bsdfs: u32,
}

struct Work {
    camera: CameraRays,
    launch: Launch,
    tables: SceneTables,
}

@group(1) @binding(8) var<uniform> work: Work;

// Differs for each pixel and sample, and is the same in every pass.
var<private> launch_seed: u32;

/// Stands for an index that is absent.
const SCENE_INVALID_INDEX: u32 = 0xffffffffu;
/// The reach of a ray that has no end.
const SCENE_FAR_DISTANCE: f32 = 1e30;

/// What a query found: nothing, a surface or an occluder, or a failure that `queries` has latched.
const SCENE_QUERY_MISS: u32 = 0u;
const SCENE_QUERY_SURFACE: u32 = 1u;
const SCENE_QUERY_FAILURE: u32 = 2u;

/// Reasons for `fail_scene_query`. Your own run from the last of these to 63, and a greater one counts as 63.
const LUDUS_SCENE_FAILURE_UNSPECIFIED: u32 = 1u;
const LUDUS_SCENE_FAILURE_VISIBILITY_BUDGET: u32 = 2u;
const LUDUS_SCENE_FAILURE_SURFACE_BUDGET: u32 = 3u;
const LUDUS_SCENE_FAILURE_INVALID_RAY: u32 = 4u;
const LUDUS_SCENE_FAILURE_TRAVERSAL: u32 = 5u;
const LUDUS_SCENE_FAILURE_RANDOM_EXHAUSTED: u32 = 6u;
const LUDUS_SCENE_FAILURE_INVALID_ARGUMENT: u32 = 7u;
const LUDUS_SCENE_FAILURE_LIGHT_SAMPLE: u32 = 8u;
const LUDUS_SCENE_FAILURE_INVALID_RADIANCE: u32 = 9u;
const LUDUS_SCENE_FAILURE_STORAGE_CAPACITY: u32 = 10u;
const LUDUS_SCENE_FAILURE_STORED_RECORD: u32 = 11u;
const LUDUS_SCENE_FAILURE_SCENE_DATA: u32 = 12u;
const LUDUS_SCENE_FAILURE_INVALID_WEIGHT: u32 = 13u;
const LUDUS_SCENE_FAILURE_MATERIAL_PROFILE: u32 = 14u;
const LUDUS_SCENE_FAILURE_NO_CALLBACKS: u32 = 15u;
const LUDUS_SCENE_FAILURE_LOOP_LIMIT: u32 = 16u;
const LUDUS_SCENE_FAILURE_WAVELENGTH: u32 = 17u;
const LUDUS_SCENE_FAILURE_CONE_TRIANGLES: u32 = 18u;
const LUDUS_SCENE_FAILURE_OPTICAL_REGIONS: u32 = 19u;
const LUDUS_SCENE_FAILURE_AUTHORED_FIRST: u32 = 32u;

/// The members of a scene, for `has_scene_data`.
const SCENE_DATA_GEOMETRY: u32 = 1u;
const SCENE_DATA_MATERIALS: u32 = 2u;
const SCENE_DATA_LIGHTS: u32 = 4u;

/// The direction has length one, and distances are in meters.
struct Ray {
    origin_world: vec3f,
    min_distance_world: f32,
    direction_world: vec3f,
    max_distance_world: f32,
}

/// One invocation.
struct RayLaunch {
    position_pixel: vec2u,
    extent_pixel: vec2u,
    // Row by row, for a buffer with an entry for each pixel.
    pixel_index: u32,
    sample_index: u32,
    // Frames since the camera, the scene or the size last changed.
    age: u32,
    // Keep it in a record. It is one more than the last frame's, unless the scene, the size or an input has changed; a
    // camera may move. It is at least two, so zeros are never the last frame's record.
    history_stamp: u32,
    // The scattering events that the host asks for, as `--depth` does.
    maximum_depth: u32,
    seconds: f32,
    // Through the pixel's centre, and the lens's.
    camera_ray: Ray,
}

/// What an invocation has spent.
struct RayQueryContext {
    has_failed: bool,
    failure_reason: u32,
    surface_queries: u32,
    visibility_queries: u32,
    line_queries: u32,
    maximum_surface_queries: u32,
    maximum_visibility_queries: u32,
    maximum_line_queries: u32,
    // Of the automatic stream.
    next_dimension: u32,
    ludus_address: vec2u,
    ludus_block: vec4u,
    ludus_is_resolved: bool,
}

/// `revision` counts the scenes that this graph has seen.
struct SceneInfo {
    revision: u32,
    interface_version: u32,
    instance_count: u32,
    triangle_count: u32,
    material_count: u32,
    light_count: u32,
    emitter_count: u32,
}

/// Whether the pass has that member of its scene wired in.
fn has_scene_data(member: u32) -> bool {
    return (work.launch.scene_data & member) == member;
}

/// Counts that bound every index. Without the member `lights`, there are no lights and no emitters.
fn get_scene_info() -> SceneInfo {
    let lights = vec2(work.tables.light_count, work.tables.emitter_count) * u32(has_scene_data(SCENE_DATA_LIGHTS));
    let tables = vec3(work.tables.instance_count, work.tables.triangle_count, work.tables.material_count);
    return SceneInfo(work.launch.revision, 1u, tables.x, tables.y, tables.z, lights.x, lights.y);
}

/// The pass's place among the graph's ray passes, from zero.
fn get_graph_pass_index() -> u32 {
    return work.launch.pass_index;
}

/// Fails the pixel, which turns magenta. Only the first reason is kept.
fn fail_scene_query(queries: ptr<function, RayQueryContext>, reason: u32) {
    if !(*queries).has_failed {
        (*queries).has_failed = true;
        (*queries).failure_reason = reason;
    }
}

/// Fails the pixel unless a buffer of `capacity`, from `arrayLength`, has `needed` entries. Returns whether it has.
fn require_storage(queries: ptr<function, RayQueryContext>, capacity: u32, needed: u32) -> bool {
    if capacity < needed {
        fail_scene_query(queries, LUDUS_SCENE_FAILURE_STORAGE_CAPACITY);
    }
    return capacity >= needed;
}

/// Return this in place of a sample, for an estimate that already holds every frame so far. It is shown and captured
/// as it is, and never averaged.
fn resolve_graph_radiance(queries: ptr<function, RayQueryContext>, radiance: vec3f) -> vec3f {
    (*queries).ludus_is_resolved = true;
    return radiance;
}

/// Whether no component is infinite or undefined. It reads the bits, which no compiler can reason away.
fn is_finite_vector(vector: vec3f) -> bool {
    return is_finite(vector.x) && is_finite(vector.y) && is_finite(vector.z);
}

fn is_valid_ray(ray: Ray) -> bool {
    let is_unit = abs(dot(ray.direction_world, ray.direction_world) - 1.0) < 2e-3;
    let is_ordered = ray.min_distance_world >= 0.0 && ray.max_distance_world >= ray.min_distance_world;
    return is_finite(element_sum(ray.origin_world + ray.direction_world) + ray.max_distance_world) && is_unit && is_ordered;
}

fn start_queries(launch: RayLaunch) -> RayQueryContext {
    let address = vec2(launch.pixel_index, launch.sample_index);
    let budgets = vec3(work.launch.surface_queries, work.launch.visibility_queries, work.launch.line_queries);
    return RayQueryContext(false, 0u, 0u, 0u, 0u, budgets.x, budgets.y, budgets.z, 0u, address, vec4(0u), false);
}

// The time of all the rays of a pixel's sample. It travels in their `RayFilter`, because users' shaders make `Ray`s.
fn launch_time() -> f32 {
    return unit_floats(vec2(mix_bits(~launch_seed))).x;
}
