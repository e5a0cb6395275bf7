// Random numbers addressed by (pixel, sample, dimension).
//
// A number depends only on its address, so any sample can be drawn alone, on any thread or device, whatever the total
// sample count.
#define_import_path ludus::random
#import ludus::features::USE_SOBOL

struct PixelSampler {
    key: vec2u,
    pixel: u32,
    scramble: u32,
}

fn pixel_sampler(key: vec2u, pixel: u32) -> PixelSampler {
    return PixelSampler(key, pixel, philox(vec4(pixel, 0u, 0u, 1u), key).x);
}

// Dimensions `2 pair` and `2 pair + 1` of a sample, as 32-bit fractions.
//
// Owen-scrambled Sobol points converge faster, but one pixel's samples are then not independent. Philox's are.
fn sample_bits(numbers: PixelSampler, sample: u32, pair: u32) -> vec2u {
    if USE_SOBOL {
        return owen_sobol(sample, mix_bits(numbers.scramble + pair * 0x9e3779b9u));
    }
    let block = philox(vec4(numbers.pixel, sample, pair / 2u, 0u), numbers.key);
    return select(block.xy, block.zw, (pair & 1u) == 1u);
}

// The top 24 bits as a number in [0, 1). More bits could round up to one.
fn unit_floats(bits: vec2u) -> vec2f {
    return vec2f(bits >> vec2(8u)) * (1.0 / 16777216.0);
}

// A seed for choices that gain nothing from stratification. Each `purpose` of each sample has its own.
fn hashed_seed(numbers: PixelSampler, sample: u32, purpose: u32) -> u32 {
    return mix_bits(mix_bits(numbers.scramble ^ (sample * 0x85ebca6bu)) + purpose);
}

// Cheap numbers in sequence from one seed, for a random walk that needs an unknown count of them.
fn next_float(state: ptr<function, u32>) -> f32 {
    *state += 0x9e3779b9u;
    return unit_floats(vec2(mix_bits(*state))).x;
}

fn next_pair(state: ptr<function, u32>) -> vec2f {
    let first = next_float(state);
    return vec2(first, next_float(state));
}

// The high word of a product, from its 16-bit halves.
fn multiply_high(a: u32, b: u32) -> u32 {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let carry = ((a & 0xffffu) * (b >> 16u) + (middle & 0xffffu)) >> 16u;
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + carry;
}

// Philox4x32-10. Salmon et al. 2011, "Parallel Random Numbers: As Easy as 1, 2, 3", section 4.3.
fn philox(counter: vec4u, key: vec2u) -> vec4u {
    var state = counter;
    for (var step = 0u; step < 10u; step++) {
        let round_key = key + step * vec2(0x9e3779b9u, 0xbb67ae85u);
        state = vec4(
            multiply_high(state.z, 0xcd9e8d57u) ^ state.y ^ round_key.x,
            state.z * 0xcd9e8d57u,
            multiply_high(state.x, 0xd2511f53u) ^ state.w ^ round_key.y,
            state.x * 0xd2511f53u,
        );
    }
    return state;
}

// A point of a shuffled, Owen-scrambled, two-dimensional Sobol sequence. Each pair of dimensions has its own seed.
//
// Burley 2020, "Practical Hash-based Owen Scrambling", section 4.
fn owen_sobol(sample: u32, seed: u32) -> vec2u {
    let index = reverseBits(scramble_upwards(reverseBits(sample), seed));
    // With its digits reversed, the first dimension is the index. The second is the index times Pascal's matrix modulo
    // two, which factors into these five steps.
    var second = index;
    second ^= (second >> 1u) & 0x55555555u;
    second ^= (second >> 2u) & 0x33333333u;
    second ^= (second >> 4u) & 0x0f0f0f0fu;
    second ^= (second >> 8u) & 0x00ff00ffu;
    second ^= second >> 16u;
    return reverseBits(vec2(
        scramble_upwards(index, mix_bits(seed ^ 0x68bc21ebu)),
        scramble_upwards(second, mix_bits(seed ^ 0x02e5be93u)),
    ));
}

// A permutation in which each bit depends only on the bits below it.
//
// The constants are from Vegdahl 2021, "Building a Better LK Hash".
fn scramble_upwards(bits: u32, seed: u32) -> u32 {
    var x = bits ^ (bits * 0x3d20adeau);
    x = (x + seed) * ((seed >> 16u) | 1u);
    x ^= x * 0x05526c56u;
    return x ^ (x * 0x53a22864u);
}

// A bijective hash. The constants are `lowbias32` from Wellons 2018, "Prospecting for Hash Functions".
fn mix_bits(bits: u32) -> u32 {
    var x = (bits ^ (bits >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}
