// What every traversal takes and returns. Twins of the types in `traversal.rs` and `candidate.rs`.
#define_import_path ludus::ray

const FAR: f32 = 1e30;

struct Ray {
    origin: vec3f,
    direction: vec3f,
    t_max: f32,
}

struct RayFilter {
    seed: u32,
    // Only a kernel with `HAS_MASKS` reads it.
    mask: u32,
    is_from_camera: bool,
}

struct Hit {
    t: f32,
    // `NONE` for a miss.
    triangle: u32,
    instance: u32,
    barycentric: vec2f,
}
