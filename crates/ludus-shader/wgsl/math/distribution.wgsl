// Discrete distributions, with exact integer probabilities that sum to 2^31.
//
// Each is a cumulative distribution with a guide table, which narrows a search to a few entries: Chen and Asau 1974,
// "On Generating Random Variates from an Empirical Distribution". An alias table would be as fast, but it scatters
// neighbouring numbers and so undoes the sampler's stratification.
#define_import_path ludus::distribution
#import ludus::storage::word

struct Choice {
    index: u32,
    pmf: f32,
    // Where the number fell within the entry's share. It is uniform in [0, 1), and free for another use.
    remainder: f32,
}

// Draws the entry that owns the 32-bit fraction `bits`. `table` holds where the cumulative sums and the guide begin in
// the scene's words, and the guide's shift.
//
// Entry `i` owns the numbers from sum `i` up to sum `i + 1`. The guide lists the owner of each multiple of
// `1 << shift`, and then the last entry.
fn choose(table: vec3u, bits: u32) -> Choice {
    let number = bits >> 1u;
    let step = table.y + (number >> table.z);
    var first = word(step);
    var last = word(step + 1u);
    while first < last {
        let middle = (first + last + 1u) / 2u;
        if word(table.x + middle) <= number {
            first = middle;
        } else {
            last = middle - 1u;
        }
    }
    let start = word(table.x + first);
    let share = f32(word(table.x + first + 1u) - start);
    return Choice(first, share / 2147483648.0, min((f32(number - start) + 0.5) / share, 0.99999988));
}

fn pmf_of(table: vec3u, index: u32) -> f32 {
    return f32(word(table.x + index + 1u) - word(table.x + index)) / 2147483648.0;
}
