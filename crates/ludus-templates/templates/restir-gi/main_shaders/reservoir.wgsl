// A reservoir of one sample point, with the light that it reflects. The manifest declares its record. `weight` stands
// for one over the sample's density, for each steradian at the receiver. A record with no `confidence` has no receiver.
//
// Ouyang, Liu, Kettunen, Pharr and Pantaleoni 2021, "ReSTIR GI: Path Resampling for Real-Time Path Tracing". As there, a
// point is taken to send the same light to every receiver, which is a bias where it is glossy.
#import "reconnection.wgsl"

alias Reservoir = RestirPathReservoir;

const INITIAL_SCOPE = 1u;
const TEMPORAL_SCOPE = 2u;
const SPATIAL_SCOPE = 3u;
const SHADE_SCOPE = 4u;

fn get_receiver(record: Reservoir) -> Receiver {
    return unpack_receiver(record.position, record.surface);
}

fn with_sample(record: Reservoir, held: Reservoir) -> Reservoir {
    var changed = record;
    changed.point = held.point;
    changed.point_normal = held.point_normal;
    changed.radiance = held.radiance;
    return changed;
}

// Eq. 10, or eq. 9, for the receiver of one record and the sample of another.
fn compute_target(record: Reservoir, held: Reservoir) -> f32 {
    if !is_facing(record, held) {
        return 0.0;
    }
    let reflection = approximate_reflection(get_receiver(record), normalize(held.point - record.position));
    return luminance(held.radiance) * select(1.0, reflection, IS_RESTIR_GI_SCATTERED_TARGET);
}
