// From a material and a fragment to a surface.
#define_import_path raster::material
#import ludus::fresnel::fresnel_schlick
#import raster::brdf::Surface
#import raster::eye::{eye, towards_eye}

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
@group(1) @binding(14) var relief_texture: texture_2d<f32>;
@group(1) @binding(15) var relief_sampler: sampler;

// As in the tracers.
const MIN_ROUGHNESS: f32 = 0.045;

// Both sets of texture coordinates, and their change from one pixel to the next.
struct Coordinates {
    at: vec4f,
    along_x: vec4f,
    along_y: vec4f,
}

struct Fragment {
    position: vec3f,
    // The position's change from one pixel to the next.
    steps: mat2x3f,
    // Zero where the mesh has none, as is the tangent's handedness.
    normal: vec3f,
    tangent: vec4f,
    color: vec4f,
    uvs: Coordinates,
    runs_counter_clockwise: bool,
}

struct Appearance {
    surface: Surface,
    emission: vec3f,
    // The share of what lies behind that comes through glass.
    tint: vec3f,
    color: vec3f,
    metallic: f32,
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
    var texel = textureSampleGrad(image, blend, at[0], at[1] * exp2(eye.mip_bias), at[2] * exp2(eye.mip_bias));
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

// A blended surface casts a shadow where at least half of it is there.
fn is_hole(uvs: Coordinates, vertex_alpha: f32) -> bool {
    return alpha_at(uvs, vertex_alpha) < select(look.cutoff, 0.5, look.cutoff < 0.0);
}

// Tilts the front's normal, as `relief.wgsl` does for rays.
//
// Mikkelsen 2010, "Bump Mapping Unparametrized Surfaces on the GPU", eq. 4.
fn tilt(normal: vec3f, fragment: Fragment) -> vec3f {
    let map = maps[6];
    let at = in_image(map, fragment.uvs);
    let area = at[1].x * at[2].y - at[1].y * at[2].x;
    if map.uv_set == 0u || area == 0.0 {
        return normal;
    }
    let along_x = fragment.steps * vec2(at[2].y, -at[1].y) / area;
    let along_y = fragment.steps * vec2(-at[2].x, at[1].x) / area;
    var tilted = normal;
    if look.height_scale == 0.0 {
        var tangent = vec4(along_x, -dot(cross(normal, along_x), along_y));
        tangent = select(tangent, fragment.tangent, fragment.tangent.w != 0.0);
        let across = normalize(tangent.xyz - dot(tangent.xyz, normal) * normal);
        let texel = 2.0 * sample_image(map, relief_texture, relief_sampler, at).xyz - 1.0;
        let lean = texel.x * across + texel.y * sign(tangent.w) * cross(normal, across);
        tilted = look.normal_scale * lean + max(texel.z, 1e-3) * normal;
    } else {
        // A difference over one texel of the level that is read.
        let span = max(1.0 / vec2f(textureDimensions(relief_texture)), (abs(at[1]) + abs(at[2])) * exp2(eye.mip_bias));
        var slope = vec2(0.0);
        for (var corner = 0u; corner < 4u; corner++) {
            let way = select(vec2(1.0, 0.0), vec2(0.0, 1.0), corner >= 2u) * select(1.0, -1.0, (corner & 1u) == 1u);
            slope += way / span * sample_image(map, relief_texture, relief_sampler, mat3x2(at[0] + 0.5 * way * span, at[1], at[2])).x;
        }
        let gradient = slope.x * cross(along_y, normal) + slope.y * cross(normal, along_x);
        tilted -= look.height_scale * gradient / dot(normal, cross(along_x, along_y));
    }
    return select(normal, normalize(tilted), dot(tilted, tilted) < 1e36);
}

fn appearance_at(fragment: Fragment) -> Appearance {
    let uvs = fragment.uvs;
    let view = towards_eye(fragment.position);
    let face = normalize(cross(normalize(fragment.steps[0]), normalize(fragment.steps[1])));
    var surface = Surface();
    surface.position = fragment.position;
    surface.geometric_normal = select(view, face * sign(dot(face, view)), abs(dot(face, view)) > 0.0);
    // The front is the side that the vertex normals point to, and without them the counter-clockwise one.
    var side = select(-1.0, 1.0, fragment.runs_counter_clockwise);
    var normal = side * surface.geometric_normal;
    if dot(fragment.normal, fragment.normal) > 1e-12 {
        normal = normalize(fragment.normal);
        side = select(-1.0, 1.0, dot(normal, surface.geometric_normal) >= 0.0);
    }
    surface.normal = side * tilt(normal, fragment);

    let color = min(look.color * paint_at(maps[0], color_texture, color_sampler, uvs).xyz * fragment.color.xyz, vec3(1.0));
    let metallic = min(look.metallic * scalar_at(maps[1], metallic_texture, metallic_sampler, uvs), 1.0);
    let glass = min(look.transmission * scalar_at(maps[5], transmission_texture, transmission_sampler, uvs), 1.0);
    let roughness = look.roughness * scalar_at(maps[2], roughness_texture, roughness_sampler, uvs);
    surface.albedo = color * look.coat.x / (1.0 - color * look.coat.y) * ((1.0 - metallic) * (1.0 - glass));
    surface.reflectance = mix(vec3(look.dielectric_reflectance), select(color, look.metal, look.has_metal != 0u), metallic);
    surface.is_layered = look.is_layered != 0u;
    surface.grazing = select(metallic, 1.0, surface.is_layered);
    surface.roughness = clamp(pow(max(roughness, 1e-9), look.roughness_power), MIN_ROUGHNESS, 1.0);

    var emission = look.emission * paint_at(maps[3], emission_texture, emission_sampler, uvs).xyz;
    emission *= select(vec3(1.0), fragment.color.xyz, look.is_unlit != 0u) * f32(side > 0.0 || look.emits_behind != 0u);
    let entering = 1.0 - fresnel_schlick(abs(dot(view, surface.normal)), vec3(look.dielectric_reflectance));
    let tint = pow(max(color, vec3(1e-9)), vec3(look.tint_power)) * entering * ((1.0 - metallic) * glass);
    return Appearance(surface, emission, tint, color, metallic);
}
