// A reservoir of one final gather: the point that a ray from the receiver found, and one photon that stands for all
// those near it. The manifest declares its record. `flux` is the photon's, for each square meter and over the chance of
// choosing it, and `brightness` is the luminance that the point sent to the receiver that found it.
#import "reconnection.wgsl"

alias Reservoir = GatherReservoir;

fn with_sample(record: Reservoir, held: Reservoir) -> Reservoir {
    var changed = held;
    changed.position = record.position;
    changed.surface = record.surface;
    changed.stamp = record.stamp;
    return changed;
}

// For the receiver of one record and the sample of another.
fn compute_target(record: Reservoir, held: Reservoir) -> f32 {
    if held.weight == 0.0 {
        return 0.0;
    }
    return held.brightness * approximate_reflection(unpack_receiver(record.position, record.surface), normalize(held.point - record.position));
}
