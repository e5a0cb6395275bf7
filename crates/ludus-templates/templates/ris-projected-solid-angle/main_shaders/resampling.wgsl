// Choosing one of all emitting triangles by its unshadowed light.
//
// Shah, KT and Narayanan 2023, "Combining Resampled Importance and Projected Solid Angle Samplings for Many Area Light
// Rendering". The choice has no density that can be computed, so a stand-in weighs it against a scattered ray. That is
// made of further candidates, independent of the first, so the two weights sum to one and there is no bias.

// No setting moves a dimension. Each candidate has two: for its triangle, and for the reservoir.
const NORMALIZATION_DIMENSION = 16u;
const CANDIDATE_DIMENSION = 32u;

struct ResampledTriangle {
    triangle: EmissiveTriangle,
    // It stands for one over the chance of the choice, and is zero if no candidate had any light.
    contribution_weight: f32,
}

// Zeros for a triangle that faces away.
fn facing_corners(receiver: PolygonLightReceiver, triangle: EmissiveTriangle) -> mat3x3f {
    return get_local_corners(receiver, triangle.positions_world) * f32(is_facing_emitter(triangle, receiver.position));
}

// In proportion to the luminance that a triangle would give with no shadow.
fn evaluate_target(receiver: PolygonLightReceiver, triangle: EmissiveTriangle) -> f32 {
    let corners = facing_corners(receiver, triangle);
    var integrals = vec2(0.0);
    if RIS_TARGET == 0u {
        let light = prepare_polygon_light(receiver, corners);
        integrals = vec2(light.cosine.integral, light.glossy.integral);
    } else {
        let cosine = approximate_projected_solid_angle(corners);
        integrals = vec2(cosine, f32(cosine > 0.0) * approximate_projected_solid_angle(receiver.ltc.cosine_from_local * corners));
    }
    return triangle.relative_radiance * dot(receiver.albedos * integrals, vec3(0.2126, 0.7152, 0.0722));
}

// Talbot, Cline and Egbert 2005, "Importance Resampling for Global Illumination".
fn resample_triangle(launch: RayLaunch, receiver: PolygonLightReceiver) -> ResampledTriangle {
    var reservoir: WeightedReservoir;
    var chosen: EmissiveTriangle;
    var chosen_target = 0.0;
    for (var place = 0u; place < RIS_CANDIDATE_COUNT; place++) {
        let candidate = sample_emissive_triangle(sample_scene_random_bits_at(launch, CANDIDATE_DIMENSION + 2u * place));
        let light = evaluate_target(receiver, candidate);
        if update_reservoir(&reservoir, light / candidate.selection_pmf, sample_scene_random_at(launch, CANDIDATE_DIMENSION + 2u * place + 1u)) {
            chosen = candidate;
            chosen_target = light;
        }
    }
    return ResampledTriangle(chosen, compute_reservoir_contribution_weight(reservoir, chosen_target));
}

// The sum of all triangles' targets.
fn estimate_target_total(launch: RayLaunch, receiver: PolygonLightReceiver) -> f32 {
    var sum = 0.0;
    for (var place = 0u; place < RIS_NORMALIZATION_CANDIDATE_COUNT; place++) {
        let candidate = sample_emissive_triangle(sample_scene_random_bits_at(launch, NORMALIZATION_DIMENSION + place));
        sum += evaluate_target(receiver, candidate) / candidate.selection_pmf;
    }
    return sum / f32(RIS_NORMALIZATION_CANDIDATE_COUNT);
}

// Stands in for the chance of choosing a triangle: its share of the total, and at most its chance of being a candidate.
fn compute_stand_in_pmf(own_target: f32, total: f32, selection_pmf: f32) -> f32 {
    let expected = f32(RIS_CANDIDATE_COUNT) * selection_pmf;
    // The power loses its digits where the chance is small.
    let cap = select(1.0 - pow(max(1.0 - selection_pmf, 1e-30), f32(RIS_CANDIDATE_COUNT)), expected, expected < 1e-3);
    return select(select(cap, own_target / total, own_target < cap * total), 0.0, own_target <= 0.0);
}
