// Stored triangles and their watertight intersection. The CPU tracer intersects them with `bvh/triangle.rs` in
// `ludus-accel` instead.
#define_import_path ludus::triangle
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
    primitive: u32,
    tag: u32,
}

// A triangle is stored as three rows, the corners' X, Y and Z, so that a ray permutes the axes by choosing which row to
// load. The fourth lanes hold the instance, the primitive and the tag.
fn load_triangle(index: u32) -> Triangle {
    let x = triangle_row(3u * index);
    let y = triangle_row(3u * index + 1u);
    let z = triangle_row(3u * index + 2u);
    let rows = mat3x3f(bitcast<vec3f>(x.xyz), bitcast<vec3f>(y.xyz), bitcast<vec3f>(z.xyz));
    return Triangle(transpose(rows), x.w, y.w, z.w);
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

// The weights of the second and third corners, then the ray parameter, which is zero for a miss. The last is one if the
// ray sees the corners run clockwise.
//
// Woop, Benthin and Wald 2013, "Watertight Ray/Triangle Intersection". We compare each edge's two products instead of
// testing the sign of their difference. A compiler cannot fuse a comparison, so both triangles at an edge round alike,
// and no fallback to double precision is needed.
fn intersect_triangle(index: u32, ray: ShearedRay) -> vec4f {
    let rows = 3u * index + ray.axes;
    let z = bitcast<vec3f>(triangle_row(rows.z).xyz) - ray.origin.z;
    let x = fma(vec3(-ray.shear.x), z, bitcast<vec3f>(triangle_row(rows.x).xyz) - ray.origin.x);
    let y = fma(vec3(-ray.shear.y), z, bitcast<vec3f>(triangle_row(rows.y).xyz) - ray.origin.y);
    let left = x.yzx * y.zxy;
    let right = y.yzx * x.zxy;
    let weights = abs(left - right);
    let total = weights.x + weights.y + weights.z;
    if (any(left < right) & any(left > right)) | (total == 0.0) {
        return vec4(0.0);
    }
    return vec4(vec3(weights.yz, dot(weights, z) * ray.shear.z) / total, f32(any(left > right) == (ray.shear.z > 0.0)));
}
