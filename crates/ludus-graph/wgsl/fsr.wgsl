// Edge-adaptive upscaling, and then contrast-limited sharpening.
//
// Lottes and Garcia 2021, "FidelityFX Super Resolution 1.0". Reciprocals and roots are exact here, and there is no
// film grain. Both passes want values from 0 to 1 that look evenly spaced, so linear light is squeezed into that range
// before the first, and let out again after the second.

fn squeezed(light: vec3f) -> vec3f {
    let positive = max(light, vec3(0.0));
    return select(sqrt(positive / (1.0 + max(positive.x, max(positive.y, positive.z)))), saturate(light), IS_PERCEPTUAL);
}

fn released(color: vec3f) -> vec3f {
    let squared = color * color;
    return select(squared / max(1.0 - max(squared.x, max(squared.y, squared.z)), 1.0 / 65504.0), color, IS_PERCEPTUAL);
}

fn texel(at: vec2i) -> vec4f {
    return textureLoad(source, clamp(at, vec2(0), vec2i(textureDimensions(source)) - 1), 0);
}

fn luma(at: vec2i) -> f32 {
    return dot(squeezed(texel(at).xyz), vec3(0.5, 1.0, 0.5));
}

// The gradient at a texel, and how much it is an edge, which keeps rising, and not a thin line, which turns back.
fn edge_at(at: vec2i) -> vec3f {
    let before = vec2(luma(at - vec2(1, 0)), luma(at - vec2(0, 1)));
    let after = vec2(luma(at + vec2(1, 0)), luma(at + vec2(0, 1)));
    let middle = luma(at);
    let steadiness = saturate(abs(after - before) / max(max(abs(after - middle), abs(middle - before)), vec2(1e-8)));
    return vec3(after - before, 0.5 * dot(steadiness, steadiness));
}

// A polynomial that is close to a Lanczos window of two lobes. A greater `lobe` makes the negative one shallower.
fn kernel(squared_distance: f32, lobe: f32) -> f32 {
    let squared = min(squared_distance, 1.0 / lobe);
    let base = 0.4 * squared - 1.0;
    let window = lobe * squared - 1.0;
    return (1.5625 * base * base - 0.5625) * window * window;
}

fn enlarge(pixel: Pixel) -> vec4f {
    let point = pixel.uv * vec2f(textureDimensions(source)) - 0.5;
    let corner = vec2i(floor(point));
    let share = fract(point);
    let above = mix(edge_at(corner), edge_at(corner + vec2(1, 0)), share.x);
    let edge = mix(above, mix(edge_at(corner + vec2(0, 1)), edge_at(corner + 1), share.x), share.y);
    let across = select(edge.xy / max(length(edge.xy), 1e-8), vec2(1.0, 0.0), dot(edge.xy, edge.xy) < 1.0 / 32768.0);
    let strength = edge.z * edge.z;
    // The kernel narrows across the edge, the more so on a diagonal, and doubles its length along it.
    let scale = mix(vec2(1.0), vec2(1.0 / max(abs(across.x), abs(across.y)), 0.5), strength);
    let lobe = mix(0.5, 0.21, strength);
    var total = vec4(0.0);
    var least = vec3(1.0);
    var most = vec3(0.0);
    for (var number = 0; number < 16; number++) {
        let tap = vec2(number % 4, number / 4) - 1;
        let is_inner = (tap >= vec2(0)) & (tap <= vec2(1));
        if any(is_inner) {
            let color = squeezed(texel(corner + tap).xyz);
            let offset = vec2f(tap) - share;
            let turned = vec2(dot(offset, across), dot(offset, vec2(-across.y, across.x))) * scale;
            total += vec4(color, 1.0) * kernel(dot(turned, turned), lobe);
            least = select(least, min(least, color), all(is_inner));
            most = select(most, max(most, color), all(is_inner));
        }
    }
    // Staying within the nearest four texels leaves no ringing.
    return vec4(clamp(total.xyz / total.w, least, most), texel(vec2i(round(point))).w);
}

// The strongest negative weight on the four neighbours that clips no channel, lessened by a fifth of a stop.
fn sharpen(pixel: Pixel) -> vec4f {
    let at = vec2i(pixel.index);
    let own = texel(at);
    let around = mat4x3(texel(at - vec2(1, 0)).xyz, texel(at + vec2(1, 0)).xyz, texel(at - vec2(0, 1)).xyz, texel(at + vec2(0, 1)).xyz);
    let least = min(min(around[0], around[1]), min(around[2], around[3]));
    let most = max(max(around[0], around[1]), max(around[2], around[3]));
    let room = min(min(least, own.xyz) / max(4.0 * most, vec3(1e-8)), (1.0 - max(most, own.xyz)) / max(4.0 - 4.0 * least, vec3(1e-8)));
    let weight = -clamp(min(room.x, min(room.y, room.z)), 0.0, 0.1875) * exp2(-0.2);
    let sharp = (around * vec4(weight) + own.xyz) / (4.0 * weight + 1.0);
    // Near one, a small overshoot would be let out as a great deal of light.
    return vec4(released(select(min(sharp, max(most, own.xyz)), sharp, IS_PERCEPTUAL)), own.w);
}
