//! Polygons
//!
//! Convex polygons in the frame of a receiver, which lies at the origin and has the normal +Z. Either winding will do.
#define_import_path ludus::polygon
#import ludus::frame::max_element
#import ludus::warp::PI

/// A quadrilateral, and the corner that clipping may add.
const POLYGON_CAPACITY: u32 = 5u;

/// One with no corners is empty.
struct Polygon {
    corners: array<vec3f, POLYGON_CAPACITY>,
    count: u32,
}

/// From corners as the columns.
fn make_triangle_polygon(corners: mat3x3f) -> Polygon {
    return Polygon(array(corners[0], corners[1], corners[2], vec3(0.0), vec3(0.0)), 3u);
}

/// The same, for four corners in one plane.
fn make_quad_polygon(corners: mat4x3f) -> Polygon {
    return Polygon(array(corners[0], corners[1], corners[2], corners[3], vec3(0.0)), 4u);
}

fn push(polygon: ptr<function, Polygon>, corner: vec3f) {
    if (*polygon).count < POLYGON_CAPACITY {
        (*polygon).corners[(*polygon).count] = corner;
        (*polygon).count++;
    }
}

/// The part of a triangle or a quadrilateral that lies above the horizon.
//
// Sutherland and Hodgman 1974, "Reentrant Polygon Clipping".
fn clip_polygon(polygon: Polygon) -> Polygon {
    var corners = polygon.corners;
    var clipped: Polygon;
    for (var place = 0u; place < min(polygon.count, POLYGON_CAPACITY); place++) {
        let start = corners[place];
        let end = corners[select(place + 1u, 0u, place + 1u == polygon.count)];
        if start.z > 0.0 {
            push(&clipped, start);
        }
        if (start.z > 0.0) != (end.z > 0.0) {
            push(&clipped, vec3((start.xy * end.z - end.xy * start.z) / (end.z - start.z), 0.0));
        }
    }
    return clipped;
}

// The normal of the plane through the origin and an edge. Crossing with the difference keeps the precision where the
// edge is short.
fn edge_cross(start: vec3f, end: vec3f) -> vec3f {
    return cross(start, end - start);
}

// One edge's term of the vector irradiance, by the rational fit of Hill and Heitz. `scale` is one over the product of
// the corners' lengths.
fn approximate_edge(start: vec3f, end: vec3f, scale: f32) -> vec3f {
    let cosine = dot(start, end) * scale;
    let x = abs(cosine);
    let acute = (0.8543985 + (0.4965155 + 0.0145206 * x) * x) / (3.417594 + (4.1616724 + x) * x);
    return edge_cross(start, end) * (scale * select(0.5 * inverseSqrt(max(1.0 - x * x, 1e-7)) - acute, acute, cosine > 0.0));
}

/// About the projected solid angle of a triangle, with no clipping. It is above zero wherever the true one is.
//
// Hill and Heitz 2016, "Real-Time Area Lighting: a Journey from Research to Production": their fit of an edge's
// integral, and their sphere of the same vector irradiance. We add a floor for a sphere that sinks below the horizon.
fn approximate_projected_solid_angle(corners: mat3x3f) -> f32 {
    let a = corners[0];
    let b = corners[1];
    let c = corners[2];
    let scales = inverseSqrt(max(vec3(dot(a, a), dot(b, b), dot(c, c)), vec3(1e-30)));
    let vector = approximate_edge(a, b, scales.x * scales.y) + approximate_edge(b, c, scales.y * scales.z) + approximate_edge(c, a, scales.z * scales.x);
    let height = select(-vector.z, vector.z, dot(a, cross(b - a, c - a)) >= 0.0);
    let highest = max_element(vec3(a.z, b.z, c.z) * scales);
    let size = length(vector);
    return select(0.0, PI * max((size * size + height) / (size + 1.0), 0.05 * size * highest), highest > 0.0);
}
