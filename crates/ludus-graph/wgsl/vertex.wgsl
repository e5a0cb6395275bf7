// A mesh's vertex, as the raster renderer stores it.
struct LudusVertex {
    @builtin(vertex_index) number: u32,
    @builtin(instance_index) draw: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) x_row: vec4f,
    @location(6) y_row: vec4f,
    @location(7) z_row: vec4f,
    @location(8) placement: vec2u,
}

struct Instance {
    clip_from_mesh: mat4x4f,
    world_from_mesh: mat4x4f,
    // Normalise what it gives.
    normal_from_mesh: mat3x3f,
    // Its id in the scene.
    index: u32,
}

// Only a vertex program sees it filled in.
var<private> instance: Instance;

fn ludus_instance(raw: LudusVertex) -> Instance {
    let relative = transpose(mat4x4(raw.x_row, raw.y_row, raw.z_row, vec4(0.0, 0.0, 0.0, 1.0)));
    let world = mat4x4(relative[0], relative[1], relative[2], relative[3] + vec4(frame.camera.position, 0.0));
    let size = length(abs(raw.x_row.xyz) + abs(raw.y_row.xyz) + abs(raw.z_row.xyz));
    let axes = mat3x3(relative[0].xyz / size, relative[1].xyz / size, relative[2].xyz / size);
    let cofactors = mat3x3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let normals = cofactors * (1.0 / dot(axes[0], cofactors[0]));
    return Instance(frame.camera.clip_from_relative * relative, world, normals, raw.placement.y);
}
