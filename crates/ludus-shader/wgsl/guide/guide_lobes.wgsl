// Directions towards where a cell's light comes from.
//
// A lobe is an ellipsoid in space, such as a sunlit patch or the gap of a door, so each point of a cell sees it from its own
// place: Rath, Yazici and Slusallek 2023, "Focal Path Guiding for Light Transport Simulation". A matrix turns the ellipsoid
// into a unit ball. There the directions spread evenly about the centre, with the long tails of Student's distribution, and
// their density is carried back as in Heitz et al. 2016, "Real-Time Polygonal-Light Shading with Linearly Transformed Cosines".
#define_import_path ludus::guide_lobes
#import ludus::guide_cells::{bytes_of, lower_halves, upper_halves}
#import ludus::guide_storage::guide_row
#import ludus::student::{sample_student, student_pdf}

// A lobe as a point sees it, in the space of its unit ball.
struct SeenLobe {
    // The matrix is upper triangular. These are its diagonal, and its entries xy, xz and yz.
    diagonal: vec3f,
    shear: vec3f,
    axis: vec3f,
    sharpness: f32,
    chance: f32,
}

fn into_ball(lobe: SeenLobe, vector: vec3f) -> vec3f {
    return lobe.diagonal * vector + vec3(dot(lobe.shear.xy, vector.yz), lobe.shear.z * vector.z, 0.0);
}

fn out_of_ball(lobe: SeenLobe, vector: vec3f) -> vec3f {
    let z = vector.z / lobe.diagonal.z;
    let y = (vector.y - lobe.shear.z * z) / lobe.diagonal.y;
    return vec3((vector.x - dot(lobe.shear.xy, vec2(y, z))) / lobe.diagonal.x, y, z);
}

fn lobe_seen_from(details: u32, index: u32, position: vec3f) -> SeenLobe {
    let center = bitcast<vec4f>(guide_row(details + 1u + 2u * index));
    let halves = guide_row(details + 2u + 2u * index).xyz;
    var lobe = SeenLobe(upper_halves(halves), lower_halves(halves), vec3(0.0), 0.0, center.w);
    let offset = into_ball(lobe, center.xyz - position) + vec3(0.0, 0.0, 1e-10);
    let distance_squared = dot(offset, offset);
    lobe.axis = offset * inverseSqrt(distance_squared);
    lobe.sharpness = min(distance_squared + 0.0625, 1e7);
    return lobe;
}

// The chance that a cell's lobes draw the direction in place of the BSDF.
fn guide_chance(details: u32) -> f32 {
    return f32(guide_row(details).x >> 24u) / 256.0;
}

// `u.x` must be below `guide_chance`.
fn sample_guide(details: u32, position: vec3f, u: vec2f) -> vec3f {
    let ends = bytes_of(guide_row(details).x) / 256.0;
    let index = dot(vec3u(ends.xyz <= vec3(u.x)), vec3(1u));
    let lobe = lobe_seen_from(details, index, position);
    let direction = sample_student(lobe.axis, lobe.sharpness, vec2(1.0 - (ends[index] - u.x) / lobe.chance, u.y));
    return normalize(out_of_ball(lobe, direction * lobe.diagonal.z));
}

// The density over solid angle, times `guide_chance`.
fn guide_density(details: u32, position: vec3f, direction: vec3f) -> f32 {
    var sum = 0.0;
    let count = guide_row(details).y;
    for (var index = 0u; index < count; index++) {
        let lobe = lobe_seen_from(details, index, position);
        let turned = into_ball(lobe, direction);
        let shrinking = inverseSqrt(dot(turned, turned));
        let scales = lobe.diagonal * shrinking;
        sum += lobe.chance * (scales.x * scales.y * scales.z) * student_pdf(lobe.axis, lobe.sharpness, turned * shrinking);
    }
    return sum;
}
