// Where the last frame saw what this pixel sees.
#import "history.wgsl"
#import "receiver.wgsl"

// 25 degrees.
const HISTORY_NORMAL_COSINE = 0.906;
// As a share of the distance to the camera.
const HISTORY_PLANE_DISTANCE = 0.02;

// The offset to the last frame's pixel. It is the point's motion and not its place, so that a still camera keeps each
// pixel's own history whatever its jitter, and behind glass and mirrors too.
fn compute_motion(position_world: vec3f) -> vec2f {
    let now = project_to_pixel(get_camera(), position_world);
    let before = project_to_pixel(get_previous_camera(), position_world);
    return select(vec2(0.0), before.xy - now.xy, min(now.z, before.z) > 0.0);
}

// False where the last frame saw something in front of the point, or behind it.
fn is_same_surface(now: Receiver, before: Receiver) -> bool {
    let height = abs(dot(before.position - now.position, now.normal));
    return dot(now.normal, before.normal) >= HISTORY_NORMAL_COSINE && height <= HISTORY_PLANE_DISTANCE * distance(now.position, get_camera().position_world);
}
