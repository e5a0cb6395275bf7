//! Reuse
//!
//! For taking one pixel's sample to another. The MIS weights are those of Hedstrom, Kettunen, Lin, Wyman and Li 2026,
//! "Stochastic Pairwise MIS for Unbiased Large-Kernel Reuse in Real-Time". The canonical sample is the pixel's own, and
//! `confidence_sum` is over all of its neighbours, drawn or not.
#define_import_path scene::reuse
#import ludus::frame::is_finite
#import scene::launch::RayLaunch

/// A cell is a square of pixels, unless the picture's edge cuts it.
const REUSE_CELL_SIDE: u32 = 8u;
const REUSE_CELL_CAPACITY: u32 = 64u;

// The share of the draws that are even, so that a mass which rounding has lost can still be drawn.
const EVEN_SHARE: f32 = 0.05;

/// It is not valid, and zero, if an argument was negative or not finite, or if the result would be.
struct CheckedWeight {
    is_valid: bool,
    value: f32,
}

/// The running sums of a cell's masses, row by row, which you fill from your own buffer.
struct ReuseCell {
    prefixes: array<f32, REUSE_CELL_CAPACITY>,
    count: u32,
    canonical_slot: u32,
}

/// A slot other than the canonical one, and the chance of drawing it.
struct ReuseNeighbor {
    slot: u32,
    pmf: f32,
}

/// The factor on a contribution weight for each steradian, when a sample point that `source` found is joined to
/// `destination`. It is zero if either lies on the point, or in its plane.
//
// Ouyang, Liu, Kettunen, Pharr and Pantaleoni 2021, "ReSTIR GI: Path Resampling for Real-Time Path Tracing", eq. 11.
fn compute_reconnection_jacobian(source_world: vec3f, destination_world: vec3f, point_world: vec3f, normal_world: vec3f) -> f32 {
    let old = source_world - point_world;
    let joined = destination_world - point_world;
    let heights = abs(vec2(dot(old, normal_world), dot(joined, normal_world)));
    let ratio = dot(old, old) / dot(joined, joined);
    let jacobian = heights.y / heights.x * ratio * sqrt(ratio);
    return select(0.0, jacobian, all(heights > vec2(0.0)) && is_finite(jacobian));
}

fn checked(value: f32, arguments: vec4f) -> CheckedWeight {
    let is_valid = all(arguments >= vec4(0.0)) && is_finite(dot(arguments, vec4(0.25))) && value >= 0.0 && is_finite(value);
    return CheckedWeight(is_valid, select(0.0, value, is_valid));
}

fn share_of(part: f32, whole: f32) -> f32 {
    return select(0.0, part / whole, whole != 0.0);
}

/// A neighbour's target, in the measure of the pixel that its sample is shifted to.
fn try_compute_pairwise_shifted_target(source_target: f32, forward_jacobian: f32) -> CheckedWeight {
    return checked(share_of(source_target, abs(forward_jacobian)), vec4(source_target, abs(forward_jacobian), 0.0, 0.0));
}

/// The MIS weight of a neighbour's sample. `proxy` is its shifted target.
fn try_compute_pairwise_neighbor_mis(confidence: f32, confidence_sum: f32, canonical_confidence: f32, proxy: f32, destination_target: f32) -> CheckedWeight {
    let share = share_of(confidence_sum * proxy, confidence_sum * proxy + canonical_confidence * destination_target);
    let weight = share * share_of(confidence, confidence_sum + canonical_confidence);
    return checked(weight, vec4(min(confidence, canonical_confidence), confidence_sum, proxy, destination_target));
}

/// What one neighbour adds to the canonical sample's MIS weight. `proxy` is that neighbour's shifted target for it.
fn try_compute_pairwise_canonical_term(confidence: f32, confidence_sum: f32, canonical_confidence: f32, proxy: f32, destination_target: f32) -> CheckedWeight {
    let own = canonical_confidence * destination_target;
    let weight = share_of(own, confidence_sum * proxy + own) * share_of(confidence, confidence_sum + canonical_confidence);
    return checked(weight, vec4(min(confidence, canonical_confidence), confidence_sum, proxy, destination_target));
}

/// The rest of the canonical sample's MIS weight, which no neighbour can take.
fn try_compute_pairwise_canonical_base(confidence_sum: f32, canonical_confidence: f32) -> CheckedWeight {
    return checked(share_of(canonical_confidence, confidence_sum + canonical_confidence), vec4(confidence_sum, canonical_confidence, 0.0, 0.0));
}

/// A weight or a term, for a neighbour that is one of some draws with replacement. The chance must be above zero.
fn try_compute_stochastic_mis_weight(mis: f32, selection_pmf: f32, draw_count: u32) -> CheckedWeight {
    let expected_draws = f32(draw_count) * selection_pmf;
    return checked(share_of(mis, expected_draws), vec4(mis, select(-1.0, 0.0, expected_draws > 0.0), 1.0 - selection_pmf, 0.0));
}

/// What to give `update_reservoir`. The chosen sample's contribution weight is then their sum over its target.
fn try_compute_pairwise_resampling_weight(mis: f32, destination_target: f32, contribution_weight: f32, forward_jacobian: f32) -> CheckedWeight {
    let factors = vec4(mis, destination_target, contribution_weight, abs(forward_jacobian));
    return checked(factors.x * factors.y * factors.z * factors.w, factors);
}

/// The sides of the cell that a launch lies in.
fn get_reuse_cell_extent(launch: RayLaunch) -> vec2u {
    return min(vec2(REUSE_CELL_SIDE), launch.extent_pixel - launch.position_pixel / REUSE_CELL_SIDE * REUSE_CELL_SIDE);
}

/// The pixel of one of that cell's slots.
fn get_reuse_cell_pixel(launch: RayLaunch, slot: u32) -> vec2u {
    let width = get_reuse_cell_extent(launch).x;
    return launch.position_pixel / REUSE_CELL_SIDE * REUSE_CELL_SIDE + vec2(slot % width, slot / width);
}

/// The launch's own slot.
fn get_reuse_canonical_slot(launch: RayLaunch) -> u32 {
    let within = launch.position_pixel % REUSE_CELL_SIDE;
    return within.y * get_reuse_cell_extent(launch).x + within.x;
}

/// One slot's mass, as the running sums have kept it. The canonical slot has none.
fn compute_reuse_cell_mass(cell: ptr<function, ReuseCell>, slot: u32) -> f32 {
    let before = select((*cell).prefixes[max(slot, 1u) - 1u], 0.0, slot == 0u);
    return select(max((*cell).prefixes[slot] - before, 0.0), 0.0, slot == (*cell).canonical_slot);
}

/// Any neighbour alike. The cell needs two pixels or more.
fn sample_reuse_cell_evenly(cell: ptr<function, ReuseCell>, u: f32) -> ReuseNeighbor {
    let others = (*cell).count - 1u;
    let place = min(u32(u * f32(others)), others - 1u);
    return ReuseNeighbor(place + u32(place >= (*cell).canonical_slot), 1.0 / f32(others));
}

/// By mass, but evenly in one draw of twenty. `mass_sum` is the sum of `compute_reuse_cell_mass`, in the slots' order.
fn sample_reuse_cell_neighbor(cell: ptr<function, ReuseCell>, mass_sum: f32, u: vec3f) -> ReuseNeighbor {
    var drawn = sample_reuse_cell_evenly(cell, u.z);
    if mass_sum <= 0.0 {
        return drawn;
    }
    var passed = 0.0;
    for (var slot = 0u; u.x >= EVEN_SHARE && slot < (*cell).count && passed <= u.y * mass_sum; slot++) {
        let mass = compute_reuse_cell_mass(cell, slot);
        drawn.slot = select(drawn.slot, slot, mass > 0.0);
        passed += mass;
    }
    return ReuseNeighbor(drawn.slot, EVEN_SHARE * drawn.pmf + (1.0 - EVEN_SHARE) * compute_reuse_cell_mass(cell, drawn.slot) / mass_sum);
}
