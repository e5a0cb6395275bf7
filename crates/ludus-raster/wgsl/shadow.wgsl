// How much of a light a surface sees. `shadow/faces.rs` lays out a caster's rows.
//
// Each texel is compared with the depth that the receiver's own plane has along that texel's ray, so a flat receiver
// never shadows itself, however wide the filter. Isidoro 2006, "Shadow Mapping: GPU-based Tips and Techniques".
#define_import_path raster::shadow
#import ludus::warp::unit_circle
#import ludus::frame::frame_from_normal
#import raster::bindings::{caster_table, floats, shadow_atlas, texel_sampler, view}
#import raster::brdf::Surface
#import raster::eye::pixel_width_at
#import raster::records::NONE

const CASTER_ROWS: u32 = 12u;
const CASCADES: u32 = 4u;
const SOFT_TAPS: u32 = 12u;
const SEARCH_TAPS: u32 = 7u;

// A surface in a caster's space, whose Z axis is the way that the light points.
struct Receiver {
    position: vec3f,
    normal: vec3f,
    // The row of the caster's first face.
    faces: u32,
    // For a cube, the distance of the near planes. For cascades, the length that depths span.
    depth_scale: f32,
    // The tangent of half of a face's field of view.
    spread: f32,
    light_radius: f32,
}

// Twin of `LIFTED_COSINE` in `surface.wgsl`.
const LIFTED_COSINE: f32 = 0.1;

// Under a low light, a point of a coarse, smooth mesh is shadowed as the curved surface above it is, as in the tracers.
//
// Hanika 2021, "Hacking the Shadow Terminator".
fn as_lit_from(surface: Surface, direction: vec3f) -> Surface {
    let cosine = dot(direction, surface.geometric_normal);
    var lifted = surface;
    if surface.bulge > 0.0 && cosine < LIFTED_COSINE {
        lifted.position += surface.geometric_normal * (saturate(1.0 - cosine / LIFTED_COSINE) * surface.bulge * pixel_width_at(surface.position));
        // The plane that depths are compared with must face the light.
        lifted.geometric_normal = normalize(surface.geometric_normal + max(0.01 - cosine, 0.0) * direction);
    }
    return lifted;
}

// In a cube, the receiver is lifted by `texels`, so that a curved surface does not shadow itself.
fn receiver_of(caster: u32, surface: Surface, texels: f32) -> Receiver {
    let row = caster * CASTER_ROWS;
    let rows = mat3x4(floats(caster_table, row), floats(caster_table, row + 1u), floats(caster_table, row + 2u));
    let shape = floats(caster_table, row + 3u);
    // A position that comes from the depth buffer is off its plane by a small part of a pixel.
    let lifted = surface.position + surface.geometric_normal * (0.05 * pixel_width_at(surface.position));
    var receiver = Receiver(vec4(lifted, 1.0) * rows, vec4(surface.geometric_normal, 0.0) * rows, row + 4u, shape.x, shape.y, shape.z);
    receiver.position += receiver.normal * (texels * shape.w * length(receiver.position));
    return receiver;
}

// The face that a direction falls on, and that face's axes. Twin of `face_axes` in `shadow/faces.rs`.
struct Face {
    // The corner and the side, in texels. A face that has not been drawn has no side.
    square: vec3f,
    axes: mat3x3f,
}

fn face_towards(receiver: Receiver, direction: vec3f) -> Face {
    let size = abs(direction);
    var major = vec3(0.0, 0.0, 1.0);
    if size.x > max(size.y, size.z) {
        major = vec3(1.0, 0.0, 0.0);
    } else if size.y > size.z {
        major = vec3(0.0, 1.0, 0.0);
    }
    let is_negative = dot(direction, major) < 0.0;
    let number = u32(2.0 * major.x + 4.0 * major.y) + u32(is_negative);
    let axes = mat3x3(major.zxy, major.yzx, select(major, -major, is_negative));
    return Face(floats(caster_table, receiver.faces + number).xyz, axes);
}

fn texel_position(square: vec3f, centered: vec2f) -> vec2f {
    return (centered * vec2(0.5, -0.5) + 0.5) * square.z;
}

fn centered_at(square: vec3f, texel: vec2f) -> vec2f {
    return ((texel + 0.5) / square.z - 0.5) * vec2(2.0, -2.0);
}

// In WebGL 2, a depth texture reads as zero unless it has a sampler that does not filter.
fn stored_depth(square: vec3f, texel: vec2f) -> f32 {
    return textureSampleLevel(shadow_atlas, texel_sampler, (square.xy + texel + 0.5) / vec2f(textureDimensions(shadow_atlas)), 0.0).x;
}

// How far along a texel's ray the occluder lies, as a share of the way to the receiver. Below one, it shadows.
fn occluder_share(receiver: Receiver, face: Face, unclamped: vec2f) -> f32 {
    let texel = clamp(unclamped, vec2(0.0), vec2(face.square.z - 1.0));
    let ray = face.axes * vec3(centered_at(face.square, texel) * receiver.spread, 1.0);
    // Reciprocals of distances along the face's axis. A ray that nearly misses the plane is not followed for ever.
    let of_receiver = 1.0 / dot(receiver.position, face.axes[2]);
    let of_plane = dot(receiver.normal, ray) / min(dot(receiver.normal, receiver.position), -1e-30);
    let of_occluder = stored_depth(face.square, texel) / receiver.depth_scale;
    return clamp(of_plane, of_receiver, 4.0 * of_receiver) / max(of_occluder, 1e-30);
}

fn on_face(receiver: Receiver, face: Face, direction: vec3f) -> vec2f {
    let local = direction * face.axes;
    return texel_position(face.square, local.xy / (local.z * receiver.spread));
}

// The bilinear weight of one of the four texels around a point, and that texel.
fn neighbour(point: vec2f, number: u32) -> vec3f {
    let texel = floor(point - 0.5) + vec2(f32(number & 1u), f32(number >> 1u));
    let closeness = 1.0 - abs(point - 0.5 - texel);
    return vec3(texel, closeness.x * closeness.y);
}

// Reeves, Salesin and Cook 1987, "Rendering Antialiased Shadows with Depth Maps".
fn hard_visibility(caster: u32, surface: Surface) -> f32 {
    if view.has_shadows == 0u || caster == NONE {
        return 1.0;
    }
    let receiver = receiver_of(caster, surface, 1.5);
    let face = face_towards(receiver, receiver.position);
    if face.square.z == 0.0 {
        return 1.0;
    }
    let point = on_face(receiver, face, receiver.position);
    var visibility = 0.0;
    for (var number = 0u; number < 4u; number++) {
        let tap = neighbour(point, number);
        visibility += tap.z * f32(occluder_share(receiver, face, tap.xy) >= 1.0);
    }
    return visibility;
}

fn cascaded_visibility(caster: u32, surface: Surface) -> f32 {
    if view.has_shadows == 0u || caster == NONE {
        return 1.0;
    }
    let receiver = receiver_of(caster, surface, 0.0);
    for (var cascade = 0u; cascade < CASCADES; cascade++) {
        let square = floats(caster_table, receiver.faces + 2u * cascade).xyz;
        // The centre, and half the width.
        let area = floats(caster_table, receiver.faces + 2u * cascade + 1u).xyz;
        let lifted = receiver.position + receiver.normal * (2.0 * area.z / square.z);
        let centered = (lifted.xy - area.xy) / area.z;
        if square.z == 0.0 || max(abs(centered.x), abs(centered.y)) > 1.0 - 2.0 / square.z {
            continue;
        }
        var visibility = 0.0;
        for (var number = 0u; number < 4u; number++) {
            let tap = neighbour(texel_position(square, centered), number);
            let aside = (centered_at(square, tap.xy) - centered) * area.z;
            let of_plane = lifted.z + min(dot(aside, receiver.normal.xy) / max(-receiver.normal.z, 0.01), 0.0);
            // The margin is the rounding of a stored depth.
            visibility += tap.z * f32(1.0 + 1e-6 - stored_depth(square, tap.xy) >= of_plane / receiver.depth_scale);
        }
        return visibility;
    }
    return 1.0;
}

// One tap of a spiral about the receiver, whose radius is an angle as the light sees it.
fn spiral_share(receiver: Receiver, axes: mat3x3f, radius: f32, number: u32, count: u32, noise: f32) -> f32 {
    let aside = radius * sqrt(f32(number) / f32(count - 1u)) * unit_circle(fract(noise + 0.381966 * f32(number)));
    let direction = axes * vec3(aside, 1.0);
    let face = face_towards(receiver, direction);
    if face.square.z == 0.0 {
        return 1.0;
    }
    return occluder_share(receiver, face, floor(on_face(receiver, face, direction)));
}

// The penumbra is an estimate from one point of the light.
//
// Fernando 2005, "Percentage-Closer Soft Shadows".
fn soft_visibility(caster: u32, surface: Surface, noise: f32) -> f32 {
    if view.has_shadows == 0u {
        return 1.0;
    }
    let receiver = receiver_of(caster, surface, 0.5);
    // The light's centre is below the horizon, where its depths say nothing about the part above.
    if dot(receiver.normal, receiver.position) >= 0.0 {
        return 1.0;
    }
    let axes = frame_from_normal(normalize(receiver.position));
    let apparent_radius = receiver.light_radius / length(receiver.position);
    let search_radius = min(1.5 * apparent_radius, 0.3);
    var found = vec2(0.0);
    for (var number = 0u; number < SEARCH_TAPS; number++) {
        let share = spiral_share(receiver, axes, search_radius, number, SEARCH_TAPS, noise);
        found += select(vec2(0.0), vec2(share, 1.0), share < 1.0);
    }
    if found.y == 0.0 {
        return 1.0;
    }
    let radius = min(apparent_radius * (found.y / found.x - 1.0), search_radius);
    var lit = 0.0;
    for (var number = 0u; number < SOFT_TAPS; number++) {
        lit += f32(spiral_share(receiver, axes, radius, number, SOFT_TAPS, noise) >= 1.0);
    }
    return lit / f32(SOFT_TAPS);
}
