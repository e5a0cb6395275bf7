//! The camera
#define_import_path scene::camera
#import ludus::random::{mix_bits, unit_floats}
#import scene::launch::{Ray, RayLaunch, launch_seed, work}
#import scene::random::sample_scene_random_block

/// A camera, without jitter.
struct SceneCamera {
    clip_from_world: mat4x4f,
    position_world: vec3f,
}

/// This frame's camera.
fn get_camera() -> SceneCamera {
    return SceneCamera(work.launch.clip_from_world, work.launch.position);
}

/// The last frame's camera. In the first frame, it is this frame's.
fn get_previous_camera() -> SceneCamera {
    return SceneCamera(work.launch.previous_clip_from_world, work.launch.previous_position);
}

/// Where a camera shows a point, in pixels from the top left. Z is not above zero for a point behind it.
fn project_to_pixel(camera: SceneCamera, position_world: vec3f) -> vec3f {
    let clip = camera.clip_from_world * vec4(position_world, 1.0);
    return vec3((clip.xy / clip.w * vec2(0.5, -0.5) + 0.5) * vec2f(work.launch.size), clip.w);
}

// Through a point that lies this far from a pixel's centre, with no lens.
fn pinhole_ray(pixel: vec2u, offset: vec2f) -> Ray {
    var camera = work.camera;
    camera.corner += offset * camera.pixel_step;
    camera.filter_radius = vec2(0.0);
    camera.filter_kind = ludus::records::FILTER_BOX;
    camera.lens_radius = 0.0;
    return between_planes(ludus::camera::make_lens_ray(camera, pixel, vec2(0.5), vec2(0.0)));
}

fn between_planes(ray: ludus::ray::Ray) -> Ray {
    let interval = ludus::camera::depth_interval(work.camera, ray.direction);
    return Ray(ray.origin, interval.x, ray.direction, interval.y);
}

// On the lens, or on the film of an orthographic camera.
fn starts_at_camera(ray: Ray) -> bool {
    let offset = ray.origin_world - work.camera.origin;
    let rounding = 1e-6 * (length(work.camera.origin) + length(offset));
    let is_within = work.camera.orthographic != 0u || length(offset) <= 1.001 * work.camera.lens_radius * length(work.camera.right) + rounding;
    return is_within && abs(dot(offset, normalize(work.camera.forward))) <= rounding;
}

/// A ray through the pixel, from the camera's near plane to its far one. Two numbers from 0 to 1 are warped by the
/// render's filter. A camera with a lens draws its point on that itself, the same in every pass.
fn make_camera_ray(launch: RayLaunch, u: vec2f) -> Ray {
    let on_lens = unit_floats(vec2(mix_bits(launch_seed ^ 0x51ed270bu), mix_bits(launch_seed ^ 0x2545f491u)));
    return between_planes(ludus::camera::make_lens_ray(work.camera, launch.position_pixel, u, on_lens));
}

fn start_launch(pixel: vec2u) -> RayLaunch {
    let index = pixel.y * work.launch.size.x + pixel.x;
    launch_seed = sample_scene_random_block(vec4(index, work.launch.sample_index, 0xffffffffu, 0u)).x;
    let ray = pinhole_ray(pixel, vec2(0.0));
    return RayLaunch(pixel, work.launch.size, index, work.launch.sample_index, work.launch.age, work.launch.history_stamp, work.launch.depth, work.launch.seconds, ray);
}
