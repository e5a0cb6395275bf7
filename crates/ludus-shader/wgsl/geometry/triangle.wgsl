// Stored triangles and their watertight intersection. `bvh/quad.rs` in `ludus-accel` describes how they are stored, in
// pairs. The CPU tracer intersects them with `traversal/sheared_ray.rs` instead.
#define_import_path ludus::triangle
#import ludus::records::NONE
#import ludus::storage::triangle_row

// These are the bits of a triangle's tag. With the first, the front is the side from which the corners run clockwise.
const FLIPPED: u32 = 0x80000000u;
// The vertex normals differ from the triangle's own, so shading must interpolate them.
const SMOOTH: u32 = 0x40000000u;
// The material may have holes, so a traversal must ask `accepts` whether it hit.
const CUT_OUT: u32 = 0x20000000u;
// The triangle was flattened by a transform that mirrors.
const MIRRORED: u32 = 0x10000000u;
const MATERIAL_MASK: u32 = 0x0fffffffu;

// A triangle of a shared mesh has no instance of its own, and its tag holds a material slot where the others hold a
// material.
struct Triangle {
    corners: mat3x3f,
    instance: u32,
    // `NONE` for the second triangle of a quad that has only one. No ray hits that.
    primitive: u32,
    tag: u32,
}

// A quad is four rows: its corners' X, Y and Z, so that a ray permutes the axes by choosing which row to load, and then
// the instance, a word for each triangle, and the tag. That word holds the primitive, and in its top two bits the turn.
fn primitive_and_turn(index: u32) -> u32 {
    let row = triangle_row(4u * (index / 2u) + 3u);
    return select(row.y, row.z, index % 2u == 1u);
}

// Takes one value for each of a triangle's corners from the quad's order to the authored one.
fn in_authored_order(values: vec3f, word: u32) -> vec3f {
    return select(select(values, values.zxy, word >= 0x40000000u), values.yzx, word >= 0x80000000u);
}

fn coordinates(index: u32, axis: u32) -> vec3f {
    let row = bitcast<vec4f>(triangle_row(4u * (index / 2u) + axis));
    return in_authored_order(select(row.xyz, row.xzw, index % 2u == 1u), primitive_and_turn(index));
}

fn load_triangle(index: u32) -> Triangle {
    let row = triangle_row(4u * (index / 2u) + 3u);
    let corners = transpose(mat3x3f(coordinates(index, 0u), coordinates(index, 1u), coordinates(index, 2u)));
    return Triangle(corners, row.x, primitive_and_turn(index) & 0x3fffffffu, row.w);
}

fn is_present(index: u32) -> bool {
    return primitive_and_turn(index) != NONE;
}

// The weights of a triangle's second and third authored corners, given those of a `Crossing`.
fn authored_barycentric(index: u32, crossed: vec2f) -> vec2f {
    return in_authored_order(vec3(max(1.0 - crossed.x - crossed.y, 0.0), crossed), primitive_and_turn(index)).yz;
}

// A ray as the permutation and the shear that turn it into the Z axis.
struct ShearedRay {
    axes: vec3u,
    origin: vec3f,
    shear: vec3f,
}

fn shear_ray(origin: vec3f, direction: vec3f) -> ShearedRay {
    let size = abs(direction);
    var ray = ShearedRay(vec3(0u, 1u, 2u), origin, direction);
    if size.x > max(size.y, size.z) {
        ray = ShearedRay(vec3(1u, 2u, 0u), origin.yzx, direction.yzx);
    } else if size.y > size.z {
        ray = ShearedRay(vec3(2u, 0u, 1u), origin.zxy, direction.zxy);
    }
    ray.shear = vec3(ray.shear.xy, 1.0) / ray.shear.z;
    return ray;
}

// Where a ray's line passes through a quad.
struct Crossing {
    // The ray parameter, which is zero for a miss.
    t: f32,
    triangle: u32,
    // The weights of the triangle's second and third corners, in the quad's order.
    weights: vec2f,
    // Whether the ray sees the corners run clockwise.
    is_clockwise: bool,
    // Whether the line passes through the quad's second triangle as well as through this, its first.
    has_more: bool,
}

// The first of a quad's triangles that a ray's line passes through, from the stored triangle `first` on.
//
// Woop, Benthin and Wald 2013, "Watertight Ray/Triangle Intersection". We compare each edge's two products instead of
// testing the sign of their difference. A compiler cannot fuse a comparison, so both triangles at an edge round alike,
// and no fallback to double precision is needed.
fn intersect_quad(first: u32, ray: ShearedRay) -> Crossing {
    let rows = 4u * (first / 2u) + ray.axes;
    let z = bitcast<vec4f>(triangle_row(rows.z)) - ray.origin.z;
    let x = fma(vec4(-ray.shear.x), z, bitcast<vec4f>(triangle_row(rows.x)) - ray.origin.x);
    let y = fma(vec4(-ray.shear.y), z, bitcast<vec4f>(triangle_row(rows.y)) - ray.origin.y);
    // The four sides, from each corner to the next, and the diagonal from corner 2 to corner 0.
    let left = x * y.yzwx;
    let right = y * x.yzwx;
    let diagonal = vec2(x.z * y.x, y.z * x.x);
    let is_over = any(left.xy > right.xy) | (diagonal.x > diagonal.y);
    let is_second_over = any(left.zw > right.zw) | (diagonal.x < diagonal.y);
    let is_in_first = (is_over != (any(left.xy < right.xy) | (diagonal.x < diagonal.y))) & (first % 2u == 0u);
    let is_in_second = is_second_over != (any(left.zw < right.zw) | (diagonal.x > diagonal.y));
    if !(is_in_first | is_in_second) {
        return Crossing();
    }
    let sides = left - right;
    let across = diagonal.x - diagonal.y;
    let weights = abs(select(vec3(sides.zw, across), vec3(sides.y, across, sides.x), is_in_first));
    let found = vec3(weights.yz, dot(weights, select(z.xzw, z.xyz, is_in_first)) * ray.shear.z) / (weights.x + weights.y + weights.z);
    let is_clockwise = select(is_second_over, is_over, is_in_first) == (ray.shear.z > 0.0);
    return Crossing(found.z, first | u32(!is_in_first), found.xy, is_clockwise, is_in_first & is_in_second);
}
