// The sums of a pixel's samples. The CPU tracer keeps them with `film.rs` in `ludus-trace-cpu` instead.
//
// Samples are added one at a time and in order, so the sums do not depend on how the work was divided.
#define_import_path ludus::film

struct CompensatedSum {
    total: vec3f,
    excess: vec3f,
}

// The emission's sum is two fields instead of a `CompensatedSum`, so that the counts can use their padding.
struct FilmPixel {
    emission: vec3f,
    count: u32,
    emission_excess: vec3f,
    // How many of the samples overflowed, and count as black. They keep their numbers, so that sample ranges and
    // checkpoints stay exact.
    overflows: u32,
    direct: CompensatedSum,
    indirect: CompensatedSum,
}

// Hides a value from the optimiser. `zero` must come from a uniform. Shader compilers treat floats as real numbers, and
// would find the excess to be zero.
fn opaque(value: vec3f, zero: u32) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(value) ^ vec3(zero));
}

// Kahan 1965, "Further Remarks on Reducing Truncation Errors".
fn compensated_add(sum: CompensatedSum, term: vec3f, zero: u32) -> CompensatedSum {
    let corrected = opaque(term - sum.excess, zero);
    let total = opaque(sum.total + corrected, zero);
    return CompensatedSum(total, opaque(total - sum.total, zero) - corrected);
}

fn add_sample(pixel: FilmPixel, emission: vec3f, direct: vec3f, indirect: vec3f, zero: u32) -> FilmPixel {
    let emitted = compensated_add(CompensatedSum(pixel.emission, pixel.emission_excess), emission, zero);
    return FilmPixel(
        emitted.total,
        pixel.count + 1u,
        emitted.excess,
        pixel.overflows,
        compensated_add(pixel.direct, direct, zero),
        compensated_add(pixel.indirect, indirect, zero),
    );
}

// `weights` says how much of the emission, direct and indirect sums to take.
fn weighted_sum(pixel: FilmPixel, weights: vec3f) -> vec3f {
    return pixel.emission * weights.x + pixel.direct.total * weights.y + pixel.indirect.total * weights.z;
}
