// Stokes vectors and Mueller matrices. The CPU uses `polarization.rs` in `ludus-math`, which derives each matrix from
// its Jones matrix in double precision, and is the test oracle of this file.
#define_import_path ludus::polarization

// `(a - b) / (a + b)`, for complex numbers.
fn reflected_amplitude(a: vec2f, b: vec2f) -> vec2f {
    return vec2(dot(a, a) - dot(b, b), 2.0 * (a.y * b.x - a.x * b.y)) / max(dot(a + b, a + b), 1e-30);
}

/// The Mueller matrix of reflection by a smooth medium whose relative index is `eta + i k`. A Stokes vector belongs to
/// a right-handed frame whose z is the way that its light goes, and its second part is the radiance along x less that
/// along y. Here both frames have x in the plane of incidence, and they share y.
//
// Born and Wolf 1999, "Principles of Optics", seventh edition, sections 1.5.2 and 14.2.
fn fresnel_mueller(cos_incident: f32, eta: f32, k: f32) -> mat4x4f {
    let cosine = clamp(cos_incident, 1e-6, 1.0);
    let permittivity = vec2(eta * eta - k * k, 2.0 * eta * k);
    let squared = vec2(permittivity.x - 1.0 + cosine * cosine, permittivity.y);
    let greater = sqrt(0.5 * (length(squared) + abs(squared.x)));
    let root = vec2(greater, 0.5 * squared.y / max(greater, 1e-30));
    let refracted = select(root.yx, root, squared.x >= 0.0);
    let p = reflected_amplitude(cosine * permittivity, refracted);
    let s = reflected_amplitude(vec2(cosine, 0.0), refracted);
    let linear = 0.5 * vec2(dot(p, p) + dot(s, s), dot(p, p) - dot(s, s));
    let crossed = vec2(dot(p, s), p.x * s.y - p.y * s.x);
    return mat4x4(vec4(linear, 0.0, 0.0), vec4(linear.yx, 0.0, 0.0), vec4(0.0, 0.0, crossed), vec4(0.0, 0.0, -crossed.y, crossed.x));
}

fn doubled(axis: vec2f) -> vec2f {
    return vec2(axis.x * axis.x - axis.y * axis.y, 2.0 * axis.x * axis.y);
}

/// Takes a Stokes vector to the frame whose x is the unit vector `axis` of its own.
fn rotation_mueller(axis: vec2f) -> mat4x4f {
    let turn = doubled(axis);
    return mat4x4(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, turn.x, -turn.y, 0.0), vec4(0.0, turn.y, turn.x, 0.0), vec4(0.0, 0.0, 0.0, 1.0));
}

/// An ideal linear polariser, which passes the field along the unit vector `axis`.
fn polarizer_mueller(axis: vec2f) -> mat4x4f {
    let passed = vec4(1.0, doubled(axis), 0.0);
    return 0.5 * mat4x4(passed, passed.y * passed, passed.z * passed, vec4(0.0));
}
