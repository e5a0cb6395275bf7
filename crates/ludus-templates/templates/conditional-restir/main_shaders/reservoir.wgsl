// A reservoir of one path suffix. The manifest declares its record.
//
// A suffix of `length` zero is a light sample: `identity` is the light, and `bits` pick its point. A longer one starts at
// a point of the triangle `identity`, whose barycentrics are `bits`, and leaves it along `outgoing`. Its `coefficient`
// is the light that comes back from there, after exactly `length` scatterings but without the first one's BSDF, which
// depends on the prefix. No suffix depends on the prefix that drew it, so any pixel can take it as it is.
//
// Kettunen, Lin, Ramamoorthi, Bashford-Rogers and Wyman 2023, "Conditional Resampled Importance Sampling and ReSTIR",
// sections 4 to 7. The paper draws suffixes from their prefixes' BSDFs, and moves them by a hybrid shift.
#import "receiver.wgsl"

alias Reservoir = SuffixReservoir;

const INITIAL_SCOPE = 1u;
const TEMPORAL_SCOPE = 2u;
const SPATIAL_SCOPE = 3u;
const SHADE_SCOPE = 4u;

// So that a black suffix can be chosen where all are.
const LEAST_INTRINSIC = 1e-8;

// The suffix's own brightness, raised by up to a factor of two where the record's prefix connects well to it. That
// bounds the noise of taking it to another prefix.
fn compute_target(record: Reservoir, held: Reservoir) -> f32 {
    let intrinsic = luminance(held.coefficient) + LEAST_INTRINSIC;
    var connection = 0.0;
    if record.has_prefix != 0u {
        let receiver = unpack_receiver(record.position, record.surface);
        if held.length == 0u {
            let incident = sample_incident_light_from_bits(held.identity, record.position, held.bits);
            let reflected = luminance(incident.incident_coefficient) * approximate_reflection(receiver, incident.direction_world);
            connection = select(0.0, reflected / incident.conditional_probability, incident.has_sample);
        } else {
            let offset = held.point - record.position;
            let squared = max(dot(offset, offset), 1e-12);
            let direction = offset * inverseSqrt(squared);
            connection = intrinsic * approximate_reflection(receiver, direction) * abs(dot(direction, unpack_direction(held.point_normal))) / squared;
        }
    }
    return intrinsic * (1.0 + connection / (intrinsic + connection));
}

struct Suffixes {
    weights: WeightedReservoir,
    confidence: f32,
    chosen: Reservoir,
}

// All suffixes share one domain, so their shares of the confidence serve as MIS weights.
fn add_suffix(queries: Queries, suffixes: ptr<function, Suffixes>, own: Reservoir, other: Reservoir) {
    (*suffixes).confidence += other.confidence;
    if update_reservoir(&(*suffixes).weights, compute_target(own, other) * other.weight * other.confidence, sample_scene_random(queries)) {
        (*suffixes).chosen = other;
    }
}

// The chosen suffix, with the pixel's own prefix.
fn finish_suffixes(suffixes: Suffixes, own: Reservoir) -> Reservoir {
    var merged = suffixes.chosen;
    merged.weight = suffixes.weights.weight_sum / (suffixes.confidence * compute_target(own, merged));
    merged.confidence = min(suffixes.confidence, f32(CRIS_HISTORY_LIMIT));
    merged.position = own.position;
    merged.surface = own.surface;
    merged.has_prefix = own.has_prefix;
    merged.stamp = own.stamp;
    return merged;
}
