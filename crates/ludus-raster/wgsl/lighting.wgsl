// All the light that a surface reflects to the eye. Every lit path calls `reflected_light`.
#define_import_path raster::lighting
#import ludus::raster::LitSurface
#import raster::bindings::{cluster_lists, floats, light_table, stage, view, words}
#import raster::brdf::{Surface, Viewed, evaluate_brdf, viewed_from}
#import raster::cluster_grid::{CLUSTERS, LIGHT_ROWS, list_texel}
#import raster::emitters::emitter_light
#import raster::eye::{eye, in_world, relative, towards_eye}
#import raster::ltc::gloss_of
#import raster::shadow::{as_lit_from, cascaded_visibility, hard_visibility}
#import raster::sky::sky_light

const LIGHT_SPOT: u32 = 1u;
const LIGHT_DIRECTIONAL: u32 = 2u;

// The attenuation is that of `incident_from_analytic` in `light.wgsl`. W is one if any light arrives.
fn analytic_light(index: u32, surface: Surface, viewed: Viewed) -> vec4f {
    let row = index * LIGHT_ROWS;
    let sphere = floats(light_table, row);
    let offset = relative(sphere.xyz) - surface.position;
    let squared = dot(offset, offset);
    if sphere.w > 0.0 && squared >= sphere.w * sphere.w {
        return vec4(0.0);
    }
    let strength_and_kind = words(light_table, row + 1u);
    let axis_and_caster = words(light_table, row + 2u);
    let is_directional = strength_and_kind.w == LIGHT_DIRECTIONAL;
    let axis = bitcast<vec3f>(axis_and_caster.xyz);
    let direction = select(offset * inverseSqrt(squared), -axis, is_directional);
    var attenuation = select(1.0 / squared, 1.0, is_directional);
    if sphere.w > 0.0 {
        let ratio = squared / (sphere.w * sphere.w);
        attenuation = (1.0 - ratio * ratio) * (1.0 - ratio * ratio) / max(squared, 1e-4);
    }
    if strength_and_kind.w == LIGHT_SPOT {
        let cone = floats(light_table, row + 3u);
        let x = saturate((-dot(direction, axis) - cone.y) / max(cone.x - cone.y, 1e-7));
        attenuation *= x * x * mix(1.0, 3.0 - 2.0 * x, cone.z);
    }
    let light = direction * viewed.frame;
    let receiver = as_lit_from(surface, direction);
    if !(min(attenuation, min(light.z, dot(direction, receiver.geometric_normal))) > 0.0) {
        return vec4(0.0);
    }
    var visibility: f32;
    if is_directional {
        visibility = cascaded_visibility(axis_and_caster.w, receiver);
    } else {
        visibility = hard_visibility(axis_and_caster.w, receiver);
    }
    let reflected = evaluate_brdf(surface, viewed.view, light) * bitcast<vec3f>(strength_and_kind.xyz);
    return vec4(reflected * (attenuation * visibility), ceil(saturate(visibility)));
}

// The radiance, and the number of lights that it comes from.
fn reflected_light(surface: Surface, pixel: vec2f) -> vec4f {
    let viewed = viewed_from(surface, towards_eye(surface.position));
    var cluster = vec3(0u);
    var header = 0u;
    if view.uses_clusters != 0u {
        let slice = log2(max(dot(surface.position, eye.forward), 1e-20)) * view.slicing.x + view.slicing.y;
        cluster = vec3u(clamp(vec3(pixel / eye.size * vec2f(CLUSTERS.xy), slice), vec3(0.0), vec3f(CLUSTERS - 1u)));
        header = textureLoad(cluster_lists, list_texel(cluster, 0u), 0).x;
    }
    let listed = header & 0xffu;
    let unlisted = header >> 8u;
    var total = vec4(0.0);
    for (var place = 0u; place < listed + stage.light_count - unlisted; place++) {
        var index = unlisted + place - listed;
        if place < listed {
            index = textureLoad(cluster_lists, list_texel(cluster, place + 1u), 0).x;
        }
        total += analytic_light(index, surface, viewed);
    }
    // Jimenez 2014, "Next Generation Post Processing in Call of Duty: Advanced Warfare", interleaved gradient noise.
    let noise = fract(52.9829189 * fract(dot(floor(pixel), vec2(0.06711056, 0.00583715))) + eye.noise);
    let gloss = gloss_of(surface, viewed.view.z);
    return total + emitter_light(surface, viewed, gloss, noise) + vec4(sky_light(surface, viewed, gloss), 0.0);
}

// Exposed.
fn lit_color(surface: Surface, emission: vec3f, reflected: vec3f) -> vec3f {
    let towards = towards_eye(surface.position);
    let lit = LitSurface(in_world(surface.position), surface.normal, towards, surface.albedo, surface.roughness, emission, reflected);
    return hook::lighting::ludus_entry(lit) * eye.exposure;
}
