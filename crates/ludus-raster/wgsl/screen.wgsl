// The passes that cover the whole picture: the sky, and the lighting of the G-buffer.
#import raster::eye::{MAX_HALF, eye, position_ahead, position_at, scene_color, towards_eye}
#import raster::gbuffer::{Packed, unpack_surface}
#import raster::lighting::{lit_color, reflected_light}
#import raster::sky::sky_radiance

@group(1) @binding(0) var glows: texture_2d<f32>;
@group(1) @binding(1) var albedos: texture_2d<f32>;
@group(1) @binding(2) var reflectances: texture_2d<f32>;
@group(1) @binding(3) var normals: texture_2d<u32>;
@group(1) @binding(4) var depths: texture_2d<f32>;

// One triangle on the far plane.
@vertex
fn cover(@builtin(vertex_index) number: u32) -> @builtin(position) vec4f {
    return vec4(f32(number & 1u) * 4.0 - 1.0, f32(number >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn sky_color(pixel: vec2f) -> vec4f {
    let radiance = sky_radiance(-towards_eye(position_ahead(pixel, 1.0)), 0.0);
    return scene_color(radiance * eye.exposure, eye.forward * MAX_HALF);
}

@fragment
fn background(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return sky_color(pixel.xy);
}

@fragment
fn resolve(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = vec2u(pixel.xy);
    let depth = textureLoad(depths, at, 0).x;
    if depth == 0.0 {
        return sky_color(pixel.xy);
    }
    let stored = Packed(textureLoad(glows, at, 0), textureLoad(albedos, at, 0), textureLoad(reflectances, at, 0), textureLoad(normals, at, 0));
    let surface = unpack_surface(stored, position_at(pixel.xy, depth));
    let reflected = reflected_light(surface, pixel.xy).xyz;
    return scene_color(lit_color(surface, stored.glow.xyz / eye.exposure, reflected), surface.position);
}
