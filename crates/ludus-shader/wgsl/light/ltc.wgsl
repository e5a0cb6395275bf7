//! Linearly transformed cosines
//!
//! A fit of the GGX lobe that can be integrated and sampled over a polygon, after Heitz, Dupuy, Hill and Neubelt 2016,
//! "Real-Time Polygonal-Light Shading with Linearly Transformed Cosines". It can be zero where the lobe is not.
#define_import_path ludus::ltc
#import ludus::frame::frame_from_normal
#import ludus::polygon::{POLYGON_CAPACITY, Polygon}
#import ludus::projected::{ProjectedPolygon, project_polygon, sample_projected_polygon}
#import ludus::storage::{header, word}
#import ludus::warp::PI

const SIDE: u32 = 64u;

/// A lobe in a `make_view_frame`.
struct SpecularLtc {
    cosine_from_local: mat3x3f,
    // Its albedo with no Fresnel term, and the part of that which Schlick's fifth power weighs.
    albedo_terms: vec2f,
}

/// The frame around a normal that has the view above its +X axis. `direction * frame` is local.
fn make_view_frame(normal: vec3f, view: vec3f) -> mat3x3f {
    let across = cross(normal, view);
    if dot(across, across) < 1e-8 {
        return frame_from_normal(normal);
    }
    let tangent = normalize(cross(across, normal));
    return mat3x3(tangent, cross(normal, tangent), normal);
}

// The table has rows by view and columns by roughness. An entry holds the four corners of the matrix, and the two terms
// of the albedo. `cargo xtask ltc` fits them.
fn entry(place: u32) -> mat3x2f {
    let first = header.ltc_table + 6u * place;
    let corners = bitcast<vec4f>(vec4(word(first), word(first + 1u), word(first + 2u), word(first + 3u)));
    return mat3x2(corners.xy, corners.zw, bitcast<vec2f>(vec2(word(first + 4u), word(first + 5u))));
}

/// `roughness` is the square root of the GGX width, as in a `MaterialSample`.
fn lookup_specular_ltc(roughness: f32, cos_view: f32) -> SpecularLtc {
    let at = saturate(vec2(roughness, sqrt(max(1.0 - cos_view, 0.0)))) * f32(SIDE - 1u);
    let cell = min(vec2u(at), vec2(SIDE - 2u));
    let first = cell.y * SIDE + cell.x;
    let far = at - vec2f(cell);
    let near = 1.0 - far;
    let fit = (entry(first) * near.x + entry(first + 1u) * far.x) * near.y + (entry(first + SIDE) * near.x + entry(first + SIDE + 1u) * far.x) * far.y;
    return SpecularLtc(mat3x3(fit[0].x, 0.0, fit[1].x, 0.0, 1.0, 0.0, fit[0].y, 0.0, fit[1].y), fit[2]);
}

/// The light that the lobe reflects, for a reflectance head on.
fn compute_specular_ltc_albedo(ltc: SpecularLtc, normal_reflectance: vec3f) -> vec3f {
    return normal_reflectance * (ltc.albedo_terms.x - ltc.albedo_terms.y) + ltc.albedo_terms.y;
}

/// Over all directions, this integrates to one.
fn evaluate_ltc_density(ltc: SpecularLtc, direction: vec3f) -> f32 {
    let original = ltc.cosine_from_local * direction;
    let squared = dot(original, original);
    return max(original.z, 0.0) * determinant(ltc.cosine_from_local) / (PI * squared * squared);
}

/// The polygon where the lobe is a cosine. Its integral over `PI` is the share of the lobe that it covers.
fn project_ltc_polygon(ltc: SpecularLtc, polygon: Polygon) -> ProjectedPolygon {
    var moved = polygon;
    for (var place = 0u; place < POLYGON_CAPACITY; place++) {
        moved.corners[place] = ltc.cosine_from_local * moved.corners[place];
    }
    return project_polygon(moved);
}

/// The unit direction that a direction of the cosine's space stands for.
fn transform_ltc_direction(ltc: SpecularLtc, original: vec3f) -> vec3f {
    let rows = transpose(ltc.cosine_from_local);
    return normalize(mat3x3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1])) * original);
}

/// A direction towards such a polygon, whose density is the lobe's over that share. It may lie below the horizon.
//
// Peters 2021, "BRDF Importance Sampling for Polygonal Lights", section 4.1.
fn sample_ltc_polygon(ltc: SpecularLtc, projected: ProjectedPolygon, u: vec2f) -> vec3f {
    return transform_ltc_direction(ltc, sample_projected_polygon(projected, u));
}
