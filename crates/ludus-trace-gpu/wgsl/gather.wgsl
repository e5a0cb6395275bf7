// Adds samples that were traced apart to their pixels, in order. One invocation takes one layer of one place.
#import ludus::film::{FilmPixel, add_sample, matte_of, weighted_sum}
#import ludus::frame::{element_sum, is_finite}
#import ludus::places::{REGION_PLACES, pixel_in}

struct Gathering {
    // The rows that this page of the film holds.
    rows: vec2u,
    width: u32,
    // Where the batch starts among the regions, and its places.
    first_region: u32,
    place_count: u32,
    // Each place has two to this power of entries among the samples.
    spread: u32,
    layers: u32,
    zero: u32,
}

@group(0) @binding(0) var<uniform> work: Gathering;
@group(0) @binding(1) var<storage, read> samples: array<FilmPixel>;
@group(0) @binding(2) var<storage, read_write> film: array<FilmPixel>;
// The render kernel's status, with its regions.
@group(0) @binding(3) var<storage, read> regions: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let place = id.x / work.layers;
    let at = pixel_in(regions[work.first_region + min(place, work.place_count - 1u) / REGION_PLACES], place);
    if place >= work.place_count || at.x >= work.width || at.y < work.rows.x || at.y >= work.rows.y {
        return;
    }
    let first = (place << work.spread) * work.layers + id.x % work.layers;
    let index = ((at.y - work.rows.x) * work.width + at.x) * work.layers + id.x % work.layers;
    var pixel = film[index];
    for (var number = 0u; number < 1u << work.spread; number++) {
        let sample = samples[first + number * work.layers];
        let sums = add_sample(pixel, sample.emission, sample.direct, sample.indirect, matte_of(sample), work.zero);
        if sample.count == 0u {
            break;
        } else if sample.overflows == 0u && is_finite(element_sum(weighted_sum(sums, vec3(1.0))) + sums.unshadowed + sums.caught) {
            pixel = sums;
        } else {
            pixel.count++;
            pixel.overflows++;
        }
    }
    film[index] = pixel;
}
