// The environment, which nothing shadows.
#define_import_path raster::sky
#import ludus::sphere_map::point_of
#import raster::bindings::{sky_levels, sky_sampler, stage}
#import raster::brdf::{Surface, Viewed, ambient_albedo}
#import raster::ltc::Gloss

// A level's width times the GGX width that it was blurred with. Twin of `TEXELS_FOR_ALPHA` in `sky.rs`.
const TEXELS_FOR_ALPHA: f32 = 16.0;

fn sky_radiance(direction: vec3f, alpha: f32) -> vec3f {
    let level = log2(max(f32(textureDimensions(sky_levels).x) * alpha / TEXELS_FOR_ALPHA, 1.0));
    let point = point_of(false, vec4(direction, 0.0) * stage.map_from_world);
    return stage.sky_radiance * textureSampleLevel(sky_levels, sky_sampler, point, level).xyz;
}

// Ramamoorthi and Hanrahan 2001, "An Efficient Representation for Irradiance Environment Maps".
fn sky_on_white(normal: vec3f) -> vec3f {
    let n = vec4(normal, 0.0) * stage.map_from_world;
    let sum = stage.harmonics[0] + stage.harmonics[1] * n.x + stage.harmonics[2] * n.y + stage.harmonics[3] * n.z
        + stage.harmonics[4] * (n.x * n.y) + stage.harmonics[5] * (n.y * n.z) + stage.harmonics[6] * (n.z * n.x)
        + stage.harmonics[7] * (3.0 * n.z * n.z - 1.0) + stage.harmonics[8] * (n.x * n.x - n.y * n.y);
    return max(sum.xyz, vec3(0.0));
}

// Karis 2013, "Real Shading in Unreal Engine 4", the split sum. A rough lobe leans towards the normal, after Lagarde
// and de Rousiers 2014, "Moving Frostbite to Physically Based Rendering", section 4.9.3.
fn sky_light(surface: Surface, viewed: Viewed, gloss: Gloss) -> vec3f {
    if all(stage.sky_radiance == vec3(0.0)) {
        return vec3(0.0);
    }
    let alpha = surface.roughness * surface.roughness;
    let mirror = viewed.frame * vec3(-viewed.view.xy, viewed.view.z);
    let dominant = normalize(mix(surface.normal, mirror, (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)));
    let diffuse = ambient_albedo(surface, viewed.view.z) * sky_on_white(surface.normal) * f32(!surface.is_baked);
    return diffuse + gloss.albedo * sky_radiance(dominant, alpha) * select(1.0, surface.openness, surface.is_baked);
}
