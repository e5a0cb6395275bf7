// A mesh's vertex attributes, interpolated over a triangle. Most hits need none, so each is read on demand.
#define_import_path ludus::vertices
#import ludus::records::NONE
#import ludus::storage::word
#import ludus::tables::load_placement

// A point on an authored triangle.
struct MeshPoint {
    instance: u32,
    primitive: u32,
    // The weights of the second and third corners.
    barycentric: vec2f,
}

fn three_words(first: u32) -> vec3u {
    return vec3(word(first), word(first + 1u), word(first + 2u));
}

// The indices of the triangle's vertices. Where a mesh has few enough vertices, two indices share a word.
fn corner_indices(at: MeshPoint) -> vec3u {
    let placement = load_placement(at.instance);
    let first = 3u * at.primitive;
    if placement.has_long_indices != 0u {
        return three_words(placement.first_index + first);
    }
    let low = word(placement.first_index + first / 2u);
    let high = word(placement.first_index + first / 2u + 1u);
    return select(vec3(low, low >> 16u, high), vec3(low >> 16u, high, high >> 16u), first % 2u == 1u) & vec3(0xffffu);
}

// Where an attribute of `size` words lies for each of the triangle's corners.
fn corner_words(at: MeshPoint, first: u32, size: u32) -> vec3u {
    return first + size * corner_indices(at);
}

// One number from each corner.
fn gather(words: vec3u) -> vec3f {
    return bitcast<vec3f>(vec3(word(words.x), word(words.y), word(words.z)));
}

fn corner_weights(at: MeshPoint) -> vec3f {
    return vec3(1.0 - at.barycentric.x - at.barycentric.y, at.barycentric);
}

// A unit vector as two signed 16-bit coordinates on the unfolded octahedron. The one code that is left over stands for zero.
//
// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".
fn unpack_normal(code: u32) -> vec3f {
    let flat = vec2f(bitcast<vec2i>(vec2(code << 16u, code)) >> vec2(16u));
    let height = 32767.0 - abs(flat.x) - abs(flat.y);
    let fold = vec2(max(-height, 0.0));
    let normal = vec3(flat + select(-fold, fold, flat < vec2(0.0)), height);
    return normal * select(inverseSqrt(dot(normal, normal)), 0.0, code == 0x80008000u);
}

// A column for each corner, in the mesh's own space.
fn corner_normals(at: MeshPoint) -> mat3x3f {
    let words = corner_words(at, load_placement(at.instance).first_normal, 1u);
    return mat3x3(unpack_normal(word(words.x)), unpack_normal(word(words.y)), unpack_normal(word(words.z)));
}

fn interpolate_four(at: MeshPoint, first: u32, absent: vec4f) -> vec4f {
    if first == NONE {
        return absent;
    }
    let words = corner_words(at, first, 4u);
    return corner_weights(at) * mat4x3f(gather(words), gather(words + 1u), gather(words + 2u), gather(words + 3u));
}

// A column for each coordinate, and a row for each corner.
fn corner_uvs(at: MeshPoint, second: bool) -> mat2x3f {
    let placement = load_placement(at.instance);
    let first = select(placement.first_uv, placement.first_second_uv, second);
    if first == NONE {
        return mat2x3f();
    }
    let words = corner_words(at, first, 2u);
    return mat2x3f(gather(words), gather(words + 1u));
}

fn uv_at(at: MeshPoint, second: bool) -> vec2f {
    return corner_weights(at) * corner_uvs(at, second);
}

fn color_at(at: MeshPoint) -> vec4f {
    return interpolate_four(at, load_placement(at.instance).first_color, vec4(1.0));
}
