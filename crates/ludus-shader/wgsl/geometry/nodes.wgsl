// The nodes of the four-wide BVH. Each vector has a lane for each child.
//
// A plain node is seven rows: the least X, the greatest X, the least Y and so on, and then the links. A compressed one
// is a row for each axis, and then the links. `bvh/compressed.rs` in `ludus-accel` describes those rows.
#define_import_path ludus::nodes
#import ludus::features::HAS_COMPRESSED_NODES
#import ludus::storage::node_row

// A ray, as the slab test takes it.
struct BoxRay {
    inverse: vec3f,
    scaled_origin: vec3f,
    // For each axis, the row of a plain node that holds the planes through which the ray enters.
    entry_planes: vec3u,
}

fn box_ray(origin: vec3f, direction: vec3f) -> BoxRay {
    let backwards = direction < vec3(0.0);
    let size = 1.0 / max(abs(direction), vec3(1e-18));
    let inverse = select(size, -size, backwards);
    return BoxRay(inverse, origin * inverse, vec3(0u, 2u, 4u) + vec3u(backwards));
}

fn links_of(node: u32) -> vec4u {
    return node_row(select(7u * node + 6u, 4u * node + 3u, HAS_COMPRESSED_NODES));
}

fn cells_in(bytes: u32) -> vec4f {
    return vec4f(vec4(bytes, bytes >> 8u, bytes >> 16u, bytes >> 24u) & vec4(0xffu));
}

// The ray parameters at which a ray crosses the nearer and the farther plane of each box, along one axis.
fn crossings(node: u32, ray: BoxRay, axis: u32) -> mat2x4f {
    let inverse = ray.inverse[axis];
    if !HAS_COMPRESSED_NODES {
        let near = bitcast<vec4f>(node_row(7u * node + ray.entry_planes[axis]));
        let far = bitcast<vec4f>(node_row(7u * node + (ray.entry_planes[axis] ^ 1u)));
        return mat2x4(fma(near, vec4(inverse), vec4(-ray.scaled_origin[axis])), fma(far, vec4(inverse), vec4(-ray.scaled_origin[axis])));
    }
    let row = node_row(4u * node + axis);
    let start = vec4(fma(bitcast<f32>(row.x), inverse, -ray.scaled_origin[axis]));
    let step = vec4(bitcast<f32>(row.y) * inverse);
    let bytes = select(row.zw, row.wz, inverse < 0.0);
    return mat2x4(fma(cells_in(bytes.x), step, start), fma(cells_in(bytes.y), step, start));
}

// The least and the greatest plane of each box, along one axis.
fn planes_of(node: u32, axis: u32) -> mat2x4f {
    return crossings(node, box_ray(vec3(0.0), vec3(1.0)), axis);
}
