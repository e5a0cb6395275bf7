// Reuse from a whole cell, at the cost of a few of its pixels.
//
// Hedstrom, Kettunen, Lin, Wyman and Li 2026, "Stochastic Pairwise MIS for Unbiased Large-Kernel Reuse in Real-Time",
// eq. 16, 18 and 19, and section 4.3.
#import "reservoir.wgsl"

fn get_cell_index(launch: RayLaunch, slot: u32) -> u32 {
    let pixel = get_reuse_cell_pixel(launch, slot);
    return pixel.y * launch.extent_pixel.x + pixel.x;
}

fn require_weight(queries: Queries, weight: CheckedWeight) -> f32 {
    if !weight.is_valid {
        fail_scene_query(queries, LUDUS_SCENE_FAILURE_INVALID_WEIGHT);
    }
    return weight.value;
}

// The MIS weight of the pixel's own sample, from neighbours that are drawn evenly.
fn estimate_canonical_mis(launch: RayLaunch, queries: Queries, cell: ptr<function, ReuseCell>, own: Reservoir, scale: f32, confidence_sum: f32) -> f32 {
    var mis = require_weight(queries, try_compute_pairwise_canonical_base(confidence_sum, own.confidence));
    let own_target = compute_target(own, own);
    for (var draw = 0u; draw < RESTIR_PAIRWISE_CANONICAL_SAMPLES; draw++) {
        let drawn = sample_reuse_cell_evenly(cell, sample_scene_random(queries));
        let other = reservoir[get_cell_index(launch, drawn.slot)];
        if other.confidence > 0.0 {
            let proxy = compute_target(other, own) * compute_shift(queries, own, other);
            let term = require_weight(queries, try_compute_pairwise_canonical_term(scale * other.confidence, confidence_sum, own.confidence, proxy, own_target));
            mis += require_weight(queries, try_compute_stochastic_mis_weight(term, drawn.pmf, RESTIR_PAIRWISE_CANONICAL_SAMPLES));
        }
    }
    return mis;
}

fn reuse_cell(launch: RayLaunch, queries: Queries, own: Reservoir) -> Reservoir {
    let extent = get_reuse_cell_extent(launch);
    var cell = ReuseCell(array<f32, REUSE_CELL_CAPACITY>(), extent.x * extent.y, get_reuse_canonical_slot(launch));
    if cell.count == 1u || own.confidence == 0.0 {
        return own;
    }
    var mass_sum = 0.0;
    for (var slot = 0u; slot < cell.count; slot++) {
        cell.prefixes[slot] = cells[get_cell_index(launch, slot)].running_sums.x;
        mass_sum += compute_reuse_cell_mass(&cell, slot);
    }
    // A few draws cannot speak for a whole cell.
    let scale = min(f32(RESTIR_PAIRWISE_SAMPLES) / f32(cell.count - 1u), 1.0);
    let confidence_sum = scale * (cells[get_cell_index(launch, cell.count - 1u)].running_sums.y - own.confidence);

    var weights: WeightedReservoir;
    var chosen = own;
    var chosen_target = compute_target(own, own);
    _ = update_reservoir(&weights, estimate_canonical_mis(launch, queries, &cell, own, scale, confidence_sum) * chosen_target * own.weight, 0.0);
    for (var draw = 0u; draw < RESTIR_PAIRWISE_SAMPLES; draw++) {
        let drawn = sample_reuse_cell_neighbor(&cell, mass_sum, vec3(sample_scene_random_pair(queries), sample_scene_random(queries)));
        let other = reservoir[get_cell_index(launch, drawn.slot)];
        let jacobian = compute_shift(queries, other, own);
        let here = compute_target(own, other);
        let proxy = require_weight(queries, try_compute_pairwise_shifted_target(compute_target(other, other), jacobian));
        let exact = require_weight(queries, try_compute_pairwise_neighbor_mis(scale * other.confidence, confidence_sum, own.confidence, proxy, here));
        let mis = require_weight(queries, try_compute_stochastic_mis_weight(exact, drawn.pmf, RESTIR_PAIRWISE_SAMPLES));
        let weight = require_weight(queries, try_compute_pairwise_resampling_weight(mis, here, other.weight, jacobian));
        if update_reservoir(&weights, weight, sample_scene_random(queries)) {
            chosen = other;
            chosen_target = here;
        }
    }
    var merged = with_sample(own, chosen);
    merged.weight = select(0.0, weights.weight_sum / chosen_target, chosen_target > 0.0);
    return merged;
}
