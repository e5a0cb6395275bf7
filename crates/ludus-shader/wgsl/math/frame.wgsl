// Orthonormal frames. A frame's columns are the tangent, the bitangent and the normal, so `frame * local` is in world
// space, and `world * frame` is local.
#define_import_path ludus::frame

// Any right-handed frame around a unit normal.
//
// Duff et al. 2017, "Building an Orthonormal Basis, Revisited". The paper switches hemispheres at `z = 0`, where every
// wall lies, so rounding would pick the frame and two processors would disagree. We switch at -0.3.
fn frame_from_normal(normal: vec3f) -> mat3x3f {
    let side = select(-1.0, 1.0, normal.z > -0.3);
    let a = -1.0 / (side + normal.z);
    let b = normal.x * normal.y * a;
    return mat3x3f(
        vec3(1.0 + side * normal.x * normal.x * a, side * b, -side * normal.x),
        vec3(b, side + normal.y * normal.y * a, -normal.y),
        normal,
    );
}

fn max_element(vector: vec3f) -> f32 {
    return max(vector.x, max(vector.y, vector.z));
}

fn element_sum(vector: vec3f) -> f32 {
    return vector.x + vector.y + vector.z;
}

// This tests the bits, because a compiler may assume that every float is finite.
fn is_finite(value: f32) -> bool {
    return (bitcast<u32>(value) & 0x7f800000u) != 0x7f800000u;
}

// The least cosine between a clipped shading normal and the view, before the normal is normalised again. It is above
// zero because a BSDF is zero on the horizon itself.
const SHADING_NORMAL_MINIMUM_OUTGOING_COSINE: f32 = 0.01;

// Leans a shading normal towards the view until the view lies above its horizon.
//
// Peters 2021, "BRDF Importance Sampling for Polygonal Lights", section 6.1.
fn clip_shading_normal(normal: vec3f, view: vec3f) -> vec3f {
    let missing = SHADING_NORMAL_MINIMUM_OUTGOING_COSINE - dot(normal, view);
    return select(normal, normalize(normal + missing * view), missing > 0.0);
}

// The frame around the clipped normal whose tangent is nearest to the old one.
fn clip_frame(frame: mat3x3f, view: vec3f) -> mat3x3f {
    let normal = clip_shading_normal(frame[2], view);
    let across = cross(normal, frame[0]);
    if dot(frame[2], view) >= SHADING_NORMAL_MINIMUM_OUTGOING_COSINE {
        return frame;
    } else if dot(across, across) < 1e-6 {
        return frame_from_normal(normal);
    }
    return mat3x3(cross(normalize(across), normal), normalize(across), normal);
}
