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

// Where an attribute of `size` words lies for each of the triangle's corners.
fn corner_words(at: MeshPoint, first: u32, size: u32) -> vec3u {
    return first + size * three_words(load_placement(at.instance).first_index + 3u * at.primitive);
}

// One number from each corner.
fn gather(words: vec3u) -> vec3f {
    return bitcast<vec3f>(vec3(word(words.x), word(words.y), word(words.z)));
}

fn corner_weights(at: MeshPoint) -> vec3f {
    return vec3(1.0 - at.barycentric.x - at.barycentric.y, at.barycentric);
}

fn interpolate_three(at: MeshPoint, first: u32) -> vec3f {
    let words = corner_words(at, first, 3u);
    return corner_weights(at) * mat3x3f(gather(words), gather(words + 1u), gather(words + 2u));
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
