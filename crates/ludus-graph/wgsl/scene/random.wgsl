//! Random numbers
//!
//! A number is addressed by its pixel, sample and dimension, or is the next of the automatic stream that `queries` holds.
#define_import_path scene::random
#import ludus::random::{multiply_high, philox, unit_floats}
#import scene::launch::{LUDUS_SCENE_FAILURE_INVALID_ARGUMENT, LUDUS_SCENE_FAILURE_RANDOM_EXHAUSTED, RayLaunch, RayQueryContext}
#import scene::launch::{fail_scene_query, work}

/// The last dimension of a sample's random numbers.
const RANDOM_MAX_DIMENSION: u32 = 0xfffffu;

/// Four random words for any counter, under the render's seed: Philox 4x32-10. Scene functions leave the last word of
/// the counter zero, so any other gives a stream of your own.
fn sample_scene_random_block(counter: vec4u) -> vec4u {
    return philox(counter, work.launch.seed);
}

/// The 32 random bits of one dimension of a pixel's sample. They are the same in every pass.
fn sample_scene_random_bits_at(launch: RayLaunch, dimension: u32) -> u32 {
    return sample_scene_random_block(vec4(launch.pixel_index, launch.sample_index, dimension / 4u, 0u))[dimension % 4u];
}

/// The same, from 0 to below 1.
fn sample_scene_random_at(launch: RayLaunch, dimension: u32) -> f32 {
    return unit_floats(vec2(sample_scene_random_bits_at(launch, dimension))).x;
}

/// Two dimensions in a row.
fn sample_scene_random_pair_at(launch: RayLaunch, dimension: u32) -> vec2f {
    return vec2(sample_scene_random_at(launch, dimension), sample_scene_random_at(launch, dimension + 1u));
}

/// The next dimension's bits, from the automatic stream. That starts at dimension zero in every pass, so keep it apart
/// from the dimensions that you address.
fn sample_scene_random_bits(queries: ptr<function, RayQueryContext>) -> u32 {
    let dimension = (*queries).next_dimension;
    if dimension > RANDOM_MAX_DIMENSION {
        fail_scene_query(queries, LUDUS_SCENE_FAILURE_RANDOM_EXHAUSTED);
        return 0u;
    }
    if dimension % 4u == 0u {
        (*queries).ludus_block = sample_scene_random_block(vec4((*queries).ludus_address, dimension / 4u, 0u));
    }
    let block = (*queries).ludus_block;
    (*queries).ludus_block = block.yzwx;
    (*queries).next_dimension = dimension + 1u;
    return block.x;
}

/// The next number of the automatic stream, from 0 to below 1.
fn sample_scene_random(queries: ptr<function, RayQueryContext>) -> f32 {
    return unit_floats(vec2(sample_scene_random_bits(queries))).x;
}

/// The next two.
fn sample_scene_random_pair(queries: ptr<function, RayQueryContext>) -> vec2f {
    let first = sample_scene_random(queries);
    return vec2(first, sample_scene_random(queries));
}

/// A whole number from `least` to below `end`, each equally likely. It takes one dimension.
//
// Lemire 2019, "Fast Random Integer Generation in an Interval". Further tries come from counters of their own.
fn sample_scene_random_integer(queries: ptr<function, RayQueryContext>, least: u32, end: u32) -> u32 {
    if least >= end {
        fail_scene_query(queries, LUDUS_SCENE_FAILURE_INVALID_ARGUMENT);
        return 0u;
    }
    let count = end - least;
    var bits = sample_scene_random_bits(queries);
    for (var attempt = 0u; attempt < 64u; attempt++) {
        if bits * count >= (0u - count) % count {
            return least + multiply_high(bits, count);
        }
        bits = sample_scene_random_block(vec4((*queries).ludus_address, 0x80000000u + (*queries).next_dimension * 64u + attempt, 0u)).x;
    }
    fail_scene_query(queries, LUDUS_SCENE_FAILURE_RANDOM_EXHAUSTED);
    return 0u;
}
