// Elliptical cones against triangles. The CPU uses `cone.rs` in `ludus-math`, which works in double precision and is
// the test oracle of this file.
//
// After Emre, Kanak and Steinberg 2025, "High-Performance Elliptical Cone Tracing".
#define_import_path ludus::cone

/// At the depth `z`, from `near` to `far`, its section has the semi-axes `radius + slope * z`, and `aspect` times that.
/// No number is negative, and the aspect is above zero; a query with another cone fails its pixel.
struct Cone {
    origin_world: vec3f,
    // Orthonormal: the two axes of a section, and the direction.
    frame: mat3x3f,
    radius: f32,
    slope: f32,
    aspect: f32,
    near: f32,
    far: f32,
}

/// Beyond every depth.
const CONE_MISS: f32 = 3e38;

// A triangle's corners in the space where the cone is round, and runs along z.
fn local_corners(cone: Cone, corners: mat3x3f) -> mat3x3f {
    let axes = mat3x3(cone.frame[0], cone.frame[1] / cone.aspect, cone.frame[2]);
    return mat3x3((corners[0] - cone.origin_world) * axes, (corners[1] - cone.origin_world) * axes, (corners[2] - cone.origin_world) * axes);
}

// The least depth at which a segment lies inside the cone, or `CONE_MISS`.
fn enter(cone: Cone, one: vec3f, other: vec3f) -> f32 {
    let first = select(other, one, one.z <= other.z);
    let last = select(one, other, one.z <= other.z);
    if last.z < cone.near || first.z > cone.far {
        return CONE_MISS;
    }
    let rate = (last.xy - first.xy) / max(last.z - first.z, 1e-30);
    let start = select(first, vec3(first.xy + rate * (cone.near - first.z), cone.near), first.z < cone.near);
    let step = select(last, vec3(first.xy + rate * (cone.far - first.z), cone.far), last.z > cone.far) - start;
    let radius = cone.radius + cone.slope * start.z;
    let growth = cone.slope * step.z;
    let excess = dot(start.xy, start.xy) - radius * radius;
    if excess <= 0.0 {
        return start.z;
    }
    let sweep = radius * step.xy - growth * start.xy;
    let area = start.x * step.y - start.y * step.x;
    // This form follows from Lagrange's identity. With it, a thin cone does not vanish in the difference of two long
    // lengths.
    let discriminant = dot(sweep, sweep) - area * area;
    let approach = radius * growth - dot(start.xy, step.xy) + sqrt(max(discriminant, 0.0));
    return select(CONE_MISS, start.z + step.z * excess / approach, discriminant >= 0.0 && excess <= approach);
}

// The least depth at which a triangle from `local_corners` lies inside the cone, or `CONE_MISS`.
//
// The triangle's plane cuts a chord from each section of the cone. The triangle meets that chord with an edge, or else
// holds its middle, and all those middles lie in the plane of the axis and the normal. So it is enough to test the
// three edges, and the triangle's cut with that plane.
fn nearest_depth(cone: Cone, local: mat3x3f) -> f32 {
    let normal = cross(local[1] - local[0], local[2] - local[0]);
    let size = max(abs(normal.x), abs(normal.y));
    let outwards = select(vec2(1.0, 0.0), normalize(normal.xy / size), size > 1e-30);
    var sides = vec3(-outwards.y, outwards.x, 0.0) * local;
    var corners = local;
    var cut: mat2x3f;
    var nearest = CONE_MISS;
    for (var edge = 0u; edge < 3u; edge++) {
        nearest = min(nearest, enter(cone, corners[0], corners[1]));
        if (sides.x > 0.0) != (sides.y > 0.0) {
            let crossing = corners[0] + (corners[1] - corners[0]) * (sides.x / (sides.x - sides.y));
            // The cut is turned to have no y at all, so that even a cone with no width meets it.
            cut = mat2x3(vec3(dot(outwards, crossing.xy), 0.0, crossing.z), cut[0]);
        }
        corners = mat3x3(corners[1], corners[2], corners[0]);
        sides = sides.yzx;
    }
    let is_cut = any(sides > vec3(0.0)) && any(sides <= vec3(0.0));
    return min(nearest, select(CONE_MISS, enter(cone, cut[0], cut[1]), is_cut));
}

/// The least depth at which a triangle, whose corners are the columns, lies inside a cone; or `CONE_MISS`.
fn intersect_cone_triangle(cone: Cone, corners_world: mat3x3f) -> f32 {
    return nearest_depth(cone, local_corners(cone, corners_world));
}
