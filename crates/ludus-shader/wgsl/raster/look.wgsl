// A material as raster binds it, and its textures.
#define_import_path ludus::look

// A texture laid on a surface. Each axis maps the coordinates and a one.
struct Map {
    x_axis: vec3f,
    // Zero without a texture, or else the number of the set of coordinates, from one.
    uv_set: u32,
    y_axis: vec3f,
    channel: u32,
    black: vec3f,
    is_bordered: u32,
    span: vec3f,
}

struct Look {
    color: vec3f,
    alpha: f32,
    emission: vec3f,
    // Negative where alpha blends.
    cutoff: f32,
    metal: vec3f,
    // Whether `metal` is the conductor's reflectance, in place of the colour.
    has_metal: u32,
    // Under a coat, the albedo is the colour times the first, over one less the colour times the second.
    coat: vec2f,
    metallic: f32,
    transmission: f32,
    roughness: f32,
    // Turns the number above into perceptual roughness.
    roughness_power: f32,
    dielectric_reflectance: f32,
    is_layered: u32,
    // Turns the colour into the tint of one face of glass.
    tint_power: f32,
    normal_scale: f32,
    height_scale: f32,
    emits_behind: u32,
    is_unlit: u32,
    // The reflectance of the part that is not metal, at a grazing angle.
    dielectric_grazing: f32,
    may_be_pane: u32,
}

@group(1) @binding(0) var<uniform> look: Look;
@group(1) @binding(1) var<uniform> maps: array<Map, 7>;
@group(1) @binding(2) var color_texture: texture_2d<f32>;
@group(1) @binding(3) var color_sampler: sampler;
@group(1) @binding(4) var metallic_texture: texture_2d<f32>;
@group(1) @binding(5) var metallic_sampler: sampler;
@group(1) @binding(6) var roughness_texture: texture_2d<f32>;
@group(1) @binding(7) var roughness_sampler: sampler;
@group(1) @binding(8) var emission_texture: texture_2d<f32>;
@group(1) @binding(9) var emission_sampler: sampler;
@group(1) @binding(10) var alpha_texture: texture_2d<f32>;
@group(1) @binding(11) var alpha_sampler: sampler;
@group(1) @binding(12) var transmission_texture: texture_2d<f32>;
@group(1) @binding(13) var transmission_sampler: sampler;
@group(1) @binding(14) var bump_texture: texture_2d<f32>;
@group(1) @binding(15) var bump_sampler: sampler;

// Both sets of texture coordinates, and their change from one pixel to the next.
struct Coordinates {
    at: vec4f,
    along_x: vec4f,
    along_y: vec4f,
}

// A point of a map's image, and its two steps.
fn in_image(map: Map, uvs: Coordinates) -> mat3x2f {
    var chosen = mat3x2(uvs.at.xy, uvs.along_x.xy, uvs.along_y.xy);
    if map.uv_set == 2u {
        chosen = mat3x2(uvs.at.zw, uvs.along_x.zw, uvs.along_y.zw);
    }
    let moved = transpose(mat2x2(map.x_axis.xy, map.y_axis.xy)) * chosen;
    return mat3x2(moved[0] + vec2(map.x_axis.z, map.y_axis.z), moved[1], moved[2]);
}

fn sample_image(map: Map, image: texture_2d<f32>, blend: sampler, at: mat3x2f) -> vec4f {
    var texel = textureSampleGrad(image, blend, at[0], at[1], at[2]);
    if map.is_bordered != 0u && any(at[0] != saturate(at[0])) {
        texel = vec4(0.0);
    }
    return vec4(map.black + map.span * texel.xyz, texel.w);
}

fn paint_at(map: Map, image: texture_2d<f32>, blend: sampler, uvs: Coordinates) -> vec4f {
    if map.uv_set == 0u {
        return vec4(1.0);
    }
    return max(sample_image(map, image, blend, in_image(map, uvs)), vec4(0.0));
}

fn scalar_at(map: Map, image: texture_2d<f32>, blend: sampler, uvs: Coordinates) -> f32 {
    return dot(paint_at(map, image, blend, uvs), vec4f(vec4(map.channel) == vec4(0u, 1u, 2u, 3u)));
}

fn alpha_at(uvs: Coordinates, vertex_alpha: f32) -> f32 {
    return look.alpha * vertex_alpha * scalar_at(maps[4], alpha_texture, alpha_sampler, uvs);
}

// A blended surface counts as there where at least half of it is.
fn is_hole(alpha: f32) -> bool {
    return alpha < select(look.cutoff, 0.5, look.cutoff < 0.0);
}

fn color_at(uvs: Coordinates, vertex_color: vec3f) -> vec3f {
    return min(look.color * paint_at(maps[0], color_texture, color_sampler, uvs).xyz * vertex_color, vec3(1.0));
}

fn emission_at(uvs: Coordinates, vertex_color: vec3f) -> vec3f {
    let emission = look.emission * paint_at(maps[3], emission_texture, emission_sampler, uvs).xyz;
    return emission * select(vec3(1.0), vertex_color, look.is_unlit != 0u);
}
