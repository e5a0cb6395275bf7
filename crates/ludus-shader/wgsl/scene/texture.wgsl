// A material's inputs at a point of a mesh. `paint.rs` in `ludus-scene` defines the same lookups for the scene model.
//
// Texels are blended here, because samplers do that at a precision which differs from one GPU to the next.
#define_import_path ludus::texture
#import ludus::features::HAS_RANGED_MAPS
#import ludus::records::{Map, Material, NONE, Paint, Scalar, WRAP_CLAMP, WRAP_MIRROR, WRAP_REPEAT}
#import ludus::tables::{load_map, load_opacity_record}
#import ludus::texels::{expect_texels, load_texel}
#import ludus::vertices::{MeshPoint, color_at, uv_at}

// The texels that a whole number of a column or row, and the next, stand for. Each is `NONE` where the texture is black.
fn wrap_texels(number: f32, size: u32, wrap: u32) -> vec2u {
    if wrap == WRAP_REPEAT || wrap == WRAP_MIRROR {
        // A remainder of floats, because neither GPUs nor SIMD lanes divide integers. The half keeps the quotient's
        // rounding away from whole numbers.
        let period = select(size, 2u * size, wrap == WRAP_MIRROR);
        let first = min(u32(number - f32(period) * floor((number + 0.5) / f32(period))), period - 1u);
        let phases = vec2(first, select(first + 1u, 0u, first + 1u == period));
        return min(phases, 2u * size - 1u - phases);
    }
    let numbers = vec2(number, number + 1.0);
    let clamped = clamp(numbers, vec2(0.0), vec2(f32(size - 1u)));
    return select(vec2(NONE), vec2u(clamped), vec2(wrap == WRAP_CLAMP) | (clamped == numbers));
}

fn texel(map: Map, x: u32, y: u32) -> vec4f {
    if x == NONE || y == NONE {
        return vec4(0.0);
    }
    return load_texel(map, y * map.size.x + x);
}

fn sample_map(map: Map, image: vec2f) -> vec4f {
    let point = clamp(image * vec2f(map.size), vec2(-1e9), vec2(1e9));
    let centered = select(point - 0.5, floor(point), map.nearest != 0u);
    let corner = floor(centered);
    let blend = centered - corner;
    let x = wrap_texels(corner.x, map.size.x, map.wrap.x);
    let y = wrap_texels(corner.y, map.size.y, map.wrap.y);
    expect_texels(map, y * map.size.x + x[0]);
    let upper = mix(texel(map, x[0], y[0]), texel(map, x[1], y[0]), blend.x);
    let lower = mix(texel(map, x[0], y[1]), texel(map, x[1], y[1]), blend.x);
    let value = mix(upper, lower, blend.y);
    return select(value, vec4(map.black + (map.white - map.black) * value.rgb, value.a), HAS_RANGED_MAPS);
}

// Where a point of a mesh lies in a map's image.
fn image_point(map: Map, at: MeshPoint) -> vec2f {
    let uv = uv_at(at, map.second_uvs != 0u);
    return map.origin + uv.x * map.u_axis + uv.y * map.v_axis;
}

fn map_at(map: Map, at: MeshPoint) -> vec4f {
    return sample_map(map, image_point(map, at));
}

// A map's colour at a point, and in `a` the channel that a scalar input reads. Neither is negative.
fn look_up(map: u32, at: MeshPoint) -> vec4f {
    let record = load_map(map);
    let value = max(map_at(record, at), vec4(0.0));
    return vec4(value.rgb, value[record.channel]);
}

fn paint_at(paint: Paint, at: MeshPoint) -> vec3f {
    if paint.map == NONE {
        return paint.factor;
    }
    return paint.factor * look_up(paint.map, at).rgb;
}

fn scalar_at(scalar: Scalar, at: MeshPoint) -> f32 {
    if scalar.map == NONE {
        return scalar.factor;
    }
    return scalar.factor * look_up(scalar.map, at).a;
}

// The chance that a ray meets the surface here, and does not pass through a hole.
fn coverage_at(material: Material, at: MeshPoint) -> f32 {
    if material.opacity == NONE {
        return 1.0;
    }
    let opacity = load_opacity_record(material.opacity);
    let alpha = scalar_at(opacity.alpha, at) * color_at(at).a;
    return select(f32(alpha >= opacity.cutoff), min(alpha, 1.0), opacity.cutoff < 0.0);
}
