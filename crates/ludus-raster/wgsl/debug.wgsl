// The debug views. Their colours are meant for the screen as they are, so they are decoded here and encoded on output.
#define_import_path raster::debug
#import ludus::color::linear_from_srgb
#import raster::bindings::view
#import raster::eye::{eye, towards_eye}
#import raster::material::Appearance

// From purple through teal to yellow, ever lighter.
fn ramp(share: f32) -> vec3f {
    let low = mix(vec3(0.27, 0.0, 0.33), vec3(0.13, 0.57, 0.55), saturate(2.0 * share));
    return mix(low, vec3(0.99, 0.91, 0.14), saturate(2.0 * share - 1.0));
}

// The numbers are those of `DebugView`.
fn debug_color(seen: Appearance, uv: vec2f, light_count: f32) -> vec3f {
    let surface = seen.surface;
    var shown: vec3f;
    switch view.debug_view {
        case 1u: {
            return seen.color;
        }
        case 2u: {
            shown = 0.5 * surface.normal + 0.5;
        }
        case 3u: {
            let away = select(length(surface.position), dot(surface.position, eye.forward), eye.is_orthographic != 0u);
            shown = vec3((view.depth_range.y - away) / (view.depth_range.y - view.depth_range.x));
        }
        case 4u: {
            shown = vec3(select(1.0, surface.roughness, surface.grazing > 0.0));
        }
        case 5u: {
            shown = vec3(seen.metallic);
        }
        case 6u: {
            shown = vec3(fract(uv), 0.0);
        }
        default: {
            shown = ramp(light_count / 16.0);
        }
    }
    return linear_from_srgb(saturate(shown));
}

// Dimmer where the surface is seen edge on.
fn wire_color(position: vec3f, normal: vec3f) -> vec3f {
    let facing = select(1.0, abs(dot(normalize(normal), towards_eye(position))), dot(normal, normal) > 1e-12);
    return linear_from_srgb(vec3(0.55, 0.85, 1.0) * mix(0.4, 1.0, facing));
}
