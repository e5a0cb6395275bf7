// Choosing one of many emitting triangles by its unshadowed light.
//
// Shah, KT and Narayanan 2023, "Combining Resampled Importance and Projected Solid Angle Samplings for Many Area Light
// Rendering". The choice has no density that can be computed, so MIS weighs it against a scattered ray by a stand-in.
// The stand-in is made of further candidates, independent of the first, so the two weights sum to one and there is no
// bias.
#define_import_path ludus::resampling
#import ludus::color::luminance
#import ludus::distribution::choose
#import ludus::emission::emission_of
#import ludus::features::{CANDIDATE_COUNT, HAS_EXACT_TARGET, NORMALIZATION_COUNT}
#import ludus::light::{IncidentLight, incident_from_surface}
#import ludus::path_log::log_resampled
#import ludus::path_vertex::Vertex
#import ludus::polygon::approximate_projected_solid_angle
#import ludus::polygon_light::{PolygonLight, PolygonLightReceiver, get_barycentric_towards, compute_clamped_optimal_weight, get_local_corners}
#import ludus::polygon_light::{prepare_polygon_light, sample_polygon_light, evaluate_polygon_light_densities}
#import ludus::polygon_light::{Reflection, make_receiver, reflection_of}
#import ludus::random::{PixelSampler, mix_bits, sample_bits, unit_floats}
#import ludus::ray::Hit
#import ludus::records::NONE
#import ludus::reservoir::{WeightedReservoir, compute_reservoir_contribution_weight, update_reservoir}
#import ludus::storage::{header, word}
#import ludus::surface::surface_at
#import ludus::tables::load_light
#import ludus::triangle::{MATERIAL_MASK, load_triangle}

// Random addresses within an event's further pairs. They follow the pairs of the two techniques and of the luminaires.
const FIRST_NORMALIZATION_PAIR: u32 = 8u;
const FIRST_CANDIDATE_PAIR: u32 = 16u;
const MIS_VISIBILITY: f32 = 0.5;

// What a path keeps of a vertex that resamples, so that it can make the same `Resampler` again. The view is in world space.
struct ResampledVertex {
    position: vec3f,
    clearance: f32,
    normal: vec3f,
    roughness: f32,
    view: vec3f,
    // The address of the vertex's random numbers, or zero if it does not resample.
    first_pair: u32,
    albedo: vec3f,
    normal_reflectance: vec3f,
}

// What one vertex needs in order to resample the emitters.
struct Resampler {
    receiver: PolygonLightReceiver,
    numbers: PixelSampler,
    sample_number: u32,
    first_pair: u32,
}

struct Candidate {
    triangle: u32,
    pmf: f32,
}

// A triangle's corners in the receiver's frame, and its radiance up to a constant. That is zero if it faces away.
struct Facing {
    corners: mat3x3f,
    radiance: f32,
}

struct Resampled {
    triangle: u32,
    light: PolygonLight,
    contribution_weight: f32,
    stand_in: f32,
}

fn resampled_vertex(here: Vertex, first_pair: u32) -> ResampledVertex {
    let it = reflection_of(here.bsdf);
    let address = select(0u, first_pair, it.is_opaque);
    return ResampledVertex(here.surface.position, here.surface.clearance, here.frame[2], it.roughness, here.frame * here.view, address, it.albedo, it.normal_reflectance);
}

fn resamples(here: ResampledVertex) -> bool {
    return here.first_pair != 0u;
}

fn make_resampler(here: ResampledVertex, numbers: PixelSampler, sample_number: u32) -> Resampler {
    let reflection = Reflection(true, here.albedo, here.normal_reflectance, here.roughness);
    return Resampler(make_receiver(here.position, here.clearance, here.normal, here.view, reflection), numbers, sample_number, here.first_pair);
}

fn bits_of(resampler: Resampler, pair: u32) -> vec2u {
    return sample_bits(resampler.numbers, resampler.sample_number, resampler.first_pair + pair);
}

// Draws a triangle by its power.
fn draw(bits: u32) -> Candidate {
    let emitter = choose(header.by_power, bits);
    let light = load_light(header.first_emitter + emitter.index);
    let within = choose(light.by_area, mix_bits(bits));
    return Candidate(word(light.first_triangle + within.index), emitter.pmf * within.pmf);
}

fn facing(receiver: PolygonLightReceiver, triangle: u32) -> Facing {
    let middle = surface_at(Hit(0.0, triangle, NONE, vec2(1.0 / 3.0)));
    let emission = emission_of(middle.material);
    let is_two_sided = emission.is_two_sided != 0u;
    if !is_two_sided && dot(middle.geometric_normal, receiver.position - middle.position) <= 0.0 {
        return Facing();
    }
    return Facing(get_local_corners(receiver, load_triangle(triangle).corners), emission.pmf_over_area * select(1.0, 0.5, is_two_sided));
}

// The target function of resampling: the luminance that the receiver would reflect from a triangle, with no shadows and
// up to a constant.
fn target_of(receiver: PolygonLightReceiver, triangle: u32) -> f32 {
    let seen = facing(receiver, triangle);
    var integrals = vec2(0.0);
    if HAS_EXACT_TARGET {
        let light = prepare_polygon_light(receiver, seen.corners);
        integrals = vec2(light.cosine.integral, light.glossy.integral);
    } else {
        let cosine = approximate_projected_solid_angle(seen.corners);
        integrals = vec2(cosine, select(0.0, approximate_projected_solid_angle(receiver.ltc.cosine_from_local * seen.corners), cosine > 0.0));
    }
    return seen.radiance * luminance(receiver.albedos * integrals);
}

fn capped_share(own: f32, total: f32, pmf: f32) -> f32 {
    let expected = f32(CANDIDATE_COUNT) * pmf;
    // The cap is the chance that any candidate is this triangle. `pow` loses its digits where that chance is small.
    let cap = select(1.0 - pow(max(1.0 - pmf, 1e-30), f32(CANDIDATE_COUNT)), expected, expected < 1e-3);
    return select(select(cap, own / total, own < cap * total), 0.0, own <= 0.0);
}

// Stands in for the chance of choosing a triangle: its share of the light, but at most its chance of being a candidate.
//
// The triangle's own target comes last in the loop, so that a kernel holds that code once.
fn stand_in_pmf(resampler: Resampler, triangle: u32) -> f32 {
    var total = 0.0;
    var own = 0.0;
    for (var place = 0u; place <= NORMALIZATION_COUNT; place++) {
        var candidate = Candidate(triangle, 1.0);
        if place < NORMALIZATION_COUNT {
            candidate = draw(bits_of(resampler, FIRST_NORMALIZATION_PAIR + place).x);
        }
        total += own;
        own = target_of(resampler.receiver, candidate.triangle) / candidate.pmf;
    }
    let stored = load_triangle(triangle);
    let area = 0.5 * length(cross(stored.corners[1] - stored.corners[0], stored.corners[2] - stored.corners[0]));
    let pmf = emission_of(stored.tag & MATERIAL_MASK).pmf_over_area * area / header.emitter_share;
    return capped_share(own, total / f32(NORMALIZATION_COUNT), pmf);
}

fn resample(resampler: Resampler) -> Resampled {
    var reservoir: WeightedReservoir;
    var chosen = Candidate(NONE, 0.0);
    var chosen_target = 0.0;
    for (var place = 0u; place < CANDIDATE_COUNT; place++) {
        let bits = bits_of(resampler, FIRST_CANDIDATE_PAIR + place);
        let candidate = draw(bits.x);
        let light = target_of(resampler.receiver, candidate.triangle);
        if update_reservoir(&reservoir, light / candidate.pmf, unit_floats(bits).y) {
            chosen = candidate;
            chosen_target = light;
        }
    }
    if chosen.triangle == NONE {
        return Resampled();
    }
    log_resampled(chosen.triangle);
    let light = prepare_polygon_light(resampler.receiver, facing(resampler.receiver, chosen.triangle).corners);
    let weight = compute_reservoir_contribution_weight(reservoir, chosen_target);
    return Resampled(chosen.triangle, light, weight, stand_in_pmf(resampler, chosen.triangle));
}

// The chosen triangle's light by one of the two techniques, given that an emitter is to be sampled.
fn incident_by(resampler: Resampler, chosen: Resampled, technique: u32) -> IncidentLight {
    let receiver = resampler.receiver;
    let direction = sample_polygon_light(receiver, chosen.light, technique, unit_floats(bits_of(resampler, technique)));
    if direction.z == 0.0 {
        return IncidentLight();
    }
    let surface = surface_at(Hit(0.0, chosen.triangle, NONE, get_barycentric_towards(chosen.light.corners, direction)));
    let found = incident_from_surface(surface, receiver.position, 0.0);
    let densities = evaluate_polygon_light_densities(receiver, chosen.light, direction);
    let weight = compute_clamped_optimal_weight(receiver, chosen.light, densities, technique, MIS_VISIBILITY) / densities[technique];
    let pdf_solid_angle = found.pdf_solid_angle * chosen.stand_in * (densities.x + densities.y);
    return IncidentLight(receiver.frame * direction, found.weight * weight * chosen.contribution_weight, pdf_solid_angle, found.endpoint, true);
}

// Chooses a triangle, and samples its light by the cosine and by the glossy lobe.
fn resample_incident(here: ResampledVertex, numbers: PixelSampler, sample_number: u32) -> array<IncidentLight, 2> {
    let resampler = make_resampler(here, numbers, sample_number);
    let chosen = resample(resampler);
    var incidents: array<IncidentLight, 2>;
    for (var technique = 0u; technique < 2u; technique++) {
        incidents[technique] = incident_by(resampler, chosen, technique);
    }
    return incidents;
}

// The stand-in for the density of a direction that meets an emitter's triangle.
fn resampled_pdf_solid_angle(here: ResampledVertex, numbers: PixelSampler, sample_number: u32, triangle: u32, direction: vec3f) -> f32 {
    let resampler = make_resampler(here, numbers, sample_number);
    let light = prepare_polygon_light(resampler.receiver, facing(resampler.receiver, triangle).corners);
    let densities = evaluate_polygon_light_densities(resampler.receiver, light, direction * resampler.receiver.frame);
    return header.emitter_share * stand_in_pmf(resampler, triangle) * (densities.x + densities.y);
}
