// What a network is given for a pixel, and what is made of its answer. Both devices run this, and `python/unet.py`
// trains with the same formulas. The exposure and the curve are those that Open Image Denoise's networks expect.

// A perceptually uniform curve: a line near black, then a power, and then a logarithm. Each has a factor and an offset.
//
// Mantiuk et al. 2008, "Extending Quality Metrics to Full Luminance Range Images", in Open Image Denoise's fit.
const SLOPE: f32 = 1412.83765;
const POWER: vec3f = vec3(1.64593172, 0.431384981, -0.00294139609);
const LOGARITHM: vec3f = vec3(0.192653254, 0.00626026094, 0.998620152);
const LIGHT_KNEES: vec2f = vec2(1.5794576e-6, 0.0322087631);
const LEVEL_KNEES: vec2f = vec2(0.00223151711, 0.370974749);
// The curve's value for 65,504, the largest half float, which becomes a level of one.
const TOP_LEVEL: f32 = 3.13511904;

// A black pixel stays black unless the network gives it more than this, which is 10 stops below a middle grey. Otherwise a faint
// haze would fill what is empty, and an automatic exposure would take it for the picture.
const BLACK_LEVEL: f32 = 0.01;

// The picture is metered in bins of at most this many pixels a side, and their geometric mean becomes a middle grey.
const BIN_SIDE: u32 = 16u;
const MIDDLE_GREY: f32 = 0.18;

// A bin's term in the sum that `exposure_for` takes: its stops, and one. A black bin does not count.
fn metered(mean: vec3f) -> vec2f {
    let luminance = dot(mean, vec3(0.212671, 0.71516, 0.072169));
    return select(vec2(0.0), vec2(log2(luminance), 1.0), luminance > 1e-8);
}

fn exposure_for(sum: vec2f) -> f32 {
    return select(1.0, MIDDLE_GREY / exp2(sum.x / sum.y), sum.y > 0.0);
}

fn level_of(radiance: vec3f, exposure: f32) -> vec3f {
    let light = clamp(radiance * exposure, vec3(0.0), vec3(1e30));
    let is_dim = light <= vec3(LIGHT_KNEES.y);
    let logarithm = log(select(light + LOGARITHM.y, max(light, vec3(LIGHT_KNEES.x)), is_dim));
    let curved = select(LOGARITHM.x * logarithm + LOGARITHM.z, POWER.x * exp(POWER.y * logarithm) + POWER.z, is_dim);
    return select(curved, SLOPE * light, light <= vec3(LIGHT_KNEES.x)) / TOP_LEVEL;
}

fn radiance_of(level: vec3f, exposure: f32) -> vec3f {
    let curved = clamp(level, vec3(0.0), vec3(4.0)) * TOP_LEVEL;
    let dim = pow((curved - POWER.z) / POWER.x, vec3(1.0 / POWER.y));
    let light = select(exp((curved - LOGARITHM.z) / LOGARITHM.x) - LOGARITHM.y, dim, curved <= vec3(LEVEL_KNEES.y));
    return select(light, curved / SLOPE, curved <= vec3(LEVEL_KNEES.x)) / exposure;
}

// A network's twelve inputs: the level, the albedo, the normal, and the albedo's logarithm. Intel's take the first nine.
// `guide` is a `Guide`, whose numbers have 16 bits each.
fn inputs_of(level: vec3f, guide: vec3u) -> mat3x4f {
    let even = vec3f(bitcast<vec3i>(guide << vec3(16u)) >> vec3(16u)) / 32767.0;
    let odd = vec3f(bitcast<vec3i>(guide) >> vec3(16u)) / 32767.0;
    let albedo = saturate(vec3(even.x, odd.x, even.y));
    let normal = 0.5 * vec3(odd.y, even.z, odd.z) + 0.5;
    return mat3x4(vec4(level, albedo.r), vec4(albedo.gb, normal.xy), vec4(normal.z, 0.25 * log(albedo + 0.02) + 1.0));
}

// The level that a network with 16 outputs means. They are a guess at the level, a correction, and the logarithms of ten
// weights: for that guess, and for the noisy levels of the 3 x 3 pixels around, each row of which is one matrix. So a
// pixel that is already clean can pass through unchanged.
//
// The weights are those of Bako et al. 2017, "Kernel-Predicting Convolutional Networks for Denoising Monte Carlo Renderings".
fn blended(outputs: mat4x4f, above: mat3x3f, beside: mat3x3f, below: mat3x3f) -> vec3f {
    let logits = mat3x3(vec3(outputs[1].w, outputs[2].xy), vec3(outputs[2].zw, outputs[3].x), outputs[3].yzw);
    let columns = max(max(logits[0], logits[1]), logits[2]);
    let most = max(max(columns.x, columns.y), max(columns.z, outputs[1].z));
    let weights = mat3x3(exp(logits[0] - most), exp(logits[1] - most), exp(logits[2] - most));
    let trust = exp(outputs[1].z - most);
    let sum = trust * outputs[0].xyz + above * weights[0] + beside * weights[1] + below * weights[2];
    let level = sum / (trust + dot(weights[0] + weights[1] + weights[2], vec3(1.0))) + vec3(outputs[0].w, outputs[1].xy);
    return select(level, min(level, 2.0 * (level - BLACK_LEVEL)), beside[1] == vec3(0.0));
}
