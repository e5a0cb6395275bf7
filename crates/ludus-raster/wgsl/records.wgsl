// The uniforms that lighting reads. Twins of those in `records.rs`.
#define_import_path raster::records

// Tables are textures with this many rows of 16 bytes in a line, because WebGL 2 has no storage buffers.
const TABLE_WIDTH: u32 = 2048u;
const NONE: u32 = 0xffffffffu;

struct ViewLight {
    // The cluster slice at a distance is the first times its logarithm, plus the second.
    slicing: vec2f,
    // The distances that the depth view shows as white and black.
    depth_range: vec2f,
    uses_clusters: u32,
    uses_grid: u32,
    has_shadows: u32,
    debug_view: u32,
}

struct StageLight {
    // The environment's irradiance over pi, as the coefficients of a quadratic in the normal.
    harmonics: array<vec4f, 9>,
    map_from_world: mat3x4f,
    sky_radiance: vec3f,
    light_count: u32,
    grid_origin: vec3f,
    grid_cell: f32,
    grid_size: vec3u,
    group_count: u32,
}
