// Directions about an axis, with the long tails of Student's distribution of four degrees of freedom.
//
// The `sharpness` is one over the haversine of the angle at which the density is an eighth of its peak.
#define_import_path ludus::student
#import ludus::frame::frame_from_normal
#import ludus::warp::{PI, unit_circle}

fn sample_student(axis: vec3f, sharpness: f32, u: vec2f) -> vec3f {
    let part = u.y * sharpness * (sharpness + 2.0) / ((sharpness + 1.0) * (sharpness + 1.0));
    let root = sqrt(max(1.0 - part, 1e-14));
    let haversine = min(part / (sharpness * root * (1.0 + root)), 1.0);
    return frame_from_normal(axis) * vec3(2.0 * sqrt(haversine * (1.0 - haversine)) * unit_circle(u.x), 1.0 - 2.0 * haversine);
}

// This measures the chord, because the cosine of a small angle has too few digits left.
fn student_pdf(axis: vec3f, sharpness: f32, direction: vec3f) -> f32 {
    let chord = direction - axis;
    let spread = 1.0 + 0.25 * sharpness * dot(chord, chord);
    return (sharpness + 1.0) * (sharpness + 1.0) / (2.0 * PI * spread * spread * spread * (sharpness + 2.0));
}
