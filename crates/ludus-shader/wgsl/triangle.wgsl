// Stored triangles and their watertight intersection. Twin of `triangle.rs`.
#define_import_path ludus::triangle
#import ludus::storage::triangle_row

const FLIPPED: u32 = 0x80000000u;
const SMOOTH: u32 = 0x40000000u;
const CUT_OUT: u32 = 0x20000000u;
const MIRRORED: u32 = 0x10000000u;
const MATERIAL_MASK: u32 = 0x0fffffffu;

struct Triangle {
    corners: mat3x3f,
    instance: u32,
    primitive: u32,
    tag: u32,
}

fn load_triangle(index: u32) -> Triangle {
    let x = triangle_row(3u * index);
    let y = triangle_row(3u * index + 1u);
    let z = triangle_row(3u * index + 2u);
    let rows = mat3x3f(bitcast<vec3f>(x.xyz), bitcast<vec3f>(y.xyz), bitcast<vec3f>(z.xyz));
    return Triangle(transpose(rows), x.w, y.w, z.w);
}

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

// The weights of the second and third corners, then the ray parameter, which is zero for a miss. The last is one if
// the ray sees the corners run clockwise.
//
// Woop, Benthin and Wald 2013, "Watertight Ray/Triangle Intersection", comparing products so that none is fused.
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
