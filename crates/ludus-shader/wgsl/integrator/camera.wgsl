// Rays from the camera.
#define_import_path ludus::camera
#import ludus::ray::{FAR, Ray}
#import ludus::records::{CameraRays, FILTER_BOX, FILTER_GAUSSIAN, FILTER_TENT}
#import ludus::warp::{sample_uniform_disk, unit_circle}

// Draws an offset from the pixel's centre, in proportion to the filter.
//
// Ernst, Stamminger and Greiner 2006, "Filter Importance Sampling".
fn sample_filter(camera: CameraRays, u: vec2f) -> vec2f {
    let centered = 2.0 * u - 1.0;
    if camera.filter_kind == FILTER_BOX {
        return camera.filter_radius * centered;
    }
    if camera.filter_kind == FILTER_TENT {
        return camera.filter_radius * sign(centered) * (1.0 - sqrt(1.0 - abs(centered)));
    }
    if camera.filter_kind == FILTER_GAUSSIAN {
        let cutoff = camera.filter_radius.x / camera.filter_sigma;
        let inside = 1.0 - exp(-0.5 * cutoff * cutoff);
        return camera.filter_sigma * sqrt(max(-2.0 * log(1.0 - u.x * inside), 0.0)) * unit_circle(u.y);
    }
    return vec2(0.0);
}

// The ray through a pixel, starting on the lens. `depth_interval` gives the part of it that the camera sees.
fn make_lens_ray(camera: CameraRays, pixel: vec2u, u_pixel: vec2f, u_lens: vec2f) -> Ray {
    let point = camera.corner + (vec2f(pixel) + 0.5 + sample_filter(camera, u_pixel)) * camera.pixel_step;
    var start = select(vec2(0.0), point, camera.orthographic != 0u);
    var slope = point - start;
    if camera.lens_radius > 0.0 {
        let on_lens = camera.lens_radius * sample_uniform_disk(u_lens);
        start += on_lens;
        slope -= on_lens / camera.focus_distance;
    }
    let origin = camera.origin + (start.x * camera.right + start.y * camera.up);
    return Ray(origin, normalize(slope.x * camera.right + slope.y * camera.up + camera.forward), FAR);
}

// The distances of the near and the far plane, along a unit direction.
fn depth_interval(camera: CameraRays, direction: vec3f) -> vec2f {
    let along = camera.depth_range * (dot(camera.forward, camera.forward) / dot(direction, camera.forward));
    return vec2(along.x, select(FAR, along.y, camera.depth_range.y < FAR));
}

// The ray through a pixel, from the near plane to the far one. `u_lens` matters only if the lens has a radius.
fn make_camera_ray(camera: CameraRays, pixel: vec2u, u_pixel: vec2f, u_lens: vec2f) -> Ray {
    let ray = make_lens_ray(camera, pixel, u_pixel, u_lens);
    let interval = depth_interval(camera, ray.direction);
    return Ray(ray.origin + interval.x * ray.direction, ray.direction, interval.y - interval.x);
}
