// For a scene without any BSDF of a user's. `own_bsdfs.rs` writes this module for a GPU whose scene has some, and on
// the CPU these functions are calls into Rust.
#define_import_path ludus::own_bsdfs

// The BSDF and its density.
fn evaluate_own(number: u32, inputs: mat4x4f, view: vec3f, light: vec3f) -> vec4f {
    return vec4(0.0);
}

fn sample_own(number: u32, inputs: mat4x4f, view: vec3f, u: vec3f) -> vec3f {
    return vec3(0.0);
}
