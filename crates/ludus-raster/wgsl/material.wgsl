// From a material and a fragment to a surface.
#define_import_path raster::material
#import ludus::fresnel::fresnel_schlick
#import ludus::look::{Coordinates, color_at, emission_at, in_image, look, maps, sample_image, scalar_at}
#import ludus::look::{metallic_texture, metallic_sampler, roughness_texture, roughness_sampler}
#import ludus::look::{bump_texture, bump_sampler, transmission_texture, transmission_sampler}
#import ludus::microfacet::SMOOTH_ALPHA
#import ludus::multiple_scattering::paint_albedo
#import ludus::raster::SurfaceSample
#import raster::brdf::Surface
#import raster::eye::{in_world, pixel_width_at, towards_eye}

// As in the tracers.
const MIN_ROUGHNESS: f32 = 0.045;
const SHARP_COSINE: f32 = 0.71;

struct Fragment {
    position: vec3f,
    // The position's change from one pixel to the next, times the share of a pixel that textures are filtered over.
    steps: mat2x3f,
    // Zero where the mesh has none, as is the tangent's handedness.
    normal: vec3f,
    tangent: vec4f,
    // The mean of each corner's position along its own normal.
    corner_heights: f32,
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

// Tilts the front's normal, as `bump.wgsl` does for rays.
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
        let texel = 2.0 * sample_image(map, bump_texture, bump_sampler, at).xyz - 1.0;
        let lean = texel.x * across + texel.y * sign(tangent.w) * cross(normal, across);
        tilted = look.normal_scale * lean + max(texel.z, 1e-3) * normal;
    } else {
        // A difference over one texel of the level that is read.
        let span = max(1.0 / vec2f(textureDimensions(bump_texture)), abs(at[1]) + abs(at[2]));
        var slope = vec2(0.0);
        for (var corner = 0u; corner < 4u; corner++) {
            let way = select(vec2(1.0, 0.0), vec2(0.0, 1.0), corner >= 2u) * select(1.0, -1.0, (corner & 1u) == 1u);
            slope += way / span * sample_image(map, bump_texture, bump_sampler, mat3x2(at[0] + 0.5 * way * span, at[1], at[2])).x;
        }
        let gradient = slope.x * cross(along_y, normal) + slope.y * cross(normal, along_x);
        tilted -= look.height_scale * gradient / dot(normal, cross(along_x, along_y));
    }
    return select(normal, normalize(tilted), dot(tilted, tilted) < 1e36);
}

// As `bulge` in `surface.wgsl`, but over all three corners at once. It is a whole number of pixels, which the G-buffer can
// hold.
fn bulge_at(fragment: Fragment, side: f32, geometric_normal: vec3f) -> f32 {
    let curved = saturate(16.0 * (side * dot(fragment.normal, geometric_normal) - SHARP_COSINE));
    let height = curved * side * (fragment.corner_heights - dot(fragment.position, fragment.normal));
    return clamp(ceil(height / pixel_width_at(fragment.position) - 0.01), 0.0, 255.0);
}

// Whether this point is a pane that lets most of some colour through. It then casts no shadow.
fn is_clear_pane(fragment: Fragment) -> bool {
    if look.may_be_pane == 0u {
        return false;
    }
    let glass = look.transmission * scalar_at(maps[5], transmission_texture, transmission_sampler, fragment.uvs);
    let metallic = look.metallic * scalar_at(maps[1], metallic_texture, metallic_sampler, fragment.uvs);
    let roughness = look.roughness * scalar_at(maps[2], roughness_texture, roughness_sampler, fragment.uvs);
    let passed = glass * (1.0 - metallic) * color_at(fragment.uvs, fragment.color.xyz);
    return roughness * roughness < SMOOTH_ALPHA && any(passed >= vec3(0.5));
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
        surface.bulge = bulge_at(fragment, side, surface.geometric_normal);
    }

    let roughness = look.roughness * scalar_at(maps[2], roughness_texture, roughness_sampler, uvs);
    let chosen = hook::surface::ludus_entry(SurfaceSample(
        in_world(fragment.position),
        uvs.at.xy,
        side * tilt(normal, fragment),
        color_at(uvs, fragment.color.xyz),
        look.metallic * scalar_at(maps[1], metallic_texture, metallic_sampler, uvs),
        pow(max(roughness, 1e-9), look.roughness_power),
        emission_at(uvs, fragment.color.xyz) * f32(side > 0.0 || look.emits_behind != 0u),
    ));
    let color = saturate(chosen.base_color);
    let metallic = saturate(chosen.metallic);
    let glass = min(look.transmission * scalar_at(maps[5], transmission_texture, transmission_sampler, uvs), 1.0);
    surface.normal = normalize(chosen.normal);
    let paint = select(color * (1.0 - metallic), paint_albedo(color, metallic, look.dielectric_reflectance), look.is_layered != 0u);
    surface.albedo = paint * look.coat.x / (1.0 - color * look.coat.y) * (1.0 - glass);
    surface.reflectance = mix(vec3(look.dielectric_reflectance), select(color, look.metal, look.has_metal != 0u), metallic);
    surface.is_layered = look.is_layered != 0u;
    surface.grazing = mix(look.dielectric_grazing, 1.0, metallic);
    surface.roughness = clamp(chosen.roughness, MIN_ROUGHNESS, 1.0);

    let entering = 1.0 - fresnel_schlick(abs(dot(view, surface.normal)), vec3(look.dielectric_reflectance));
    let tint = pow(max(color, vec3(1e-9)), vec3(look.tint_power)) * entering * ((1.0 - metallic) * glass);
    return Appearance(surface, chosen.emission, tint, color, metallic);
}
