// Roulette and splitting by efficiency: a vertex gets rays in proportion to the noise that they would remove from its pixel,
// over the root of their cost.
//
// Rath et al. 2022, "EARS: Efficiency-Aware Russian Roulette and Splitting", with a chance of their own for the shadow ray and
// the scattered ray, as in Meyer et al. 2024, "MARS: Multi-sample Allocation through Russian roulette and Splitting".
#define_import_path ludus::effort
#import ludus::bsdf::{albedo_of, transmits}
#import ludus::features::{GUIDES, HAS_ALPHA, HAS_PANES, LEARNS}
#import ludus::guide_cells::{cell_at, importance_of}
#import ludus::guide_records::{Fork, LEAST_CHANCE, MAX_FIRST_BRANCHES, NOTE_PLACE, NOTE_SURFACE}
#import ludus::guide_storage::{keep_fork, note}
#import ludus::path_state::{IS_CAUGHT, IS_CLEAR, Path}
#import ludus::path_vertex::Vertex
#import ludus::random::{PixelSampler, mix_bits}
#import ludus::ray::Hit
#import ludus::tables::load_material

// What a guide advises at a vertex. It is all zero where there is no advice.
struct Advice {
    // The row of the cell's details.
    details: u32,
    // The chance of a scattered ray.
    survival: f32,
    // The chance of a shadow ray, for each unit of its light.
    connection_gain: f32,
    // How many searches for a caustic the vertex is worth. A search brings its light with no further rays, so this is more than its branches.
    search_worth: f32,
}

fn mean_of(color: vec3f) -> f32 {
    return dot(color, vec3(1.0 / 3.0));
}

// Looks up the vertex at which the path has just counted an event, and splits the path there if that pays. Paths that
// measure alpha are left alone, since it would become noisy.
fn take_advice(path: ptr<function, Path>, here: Vertex, hit: Hit) -> Advice {
    // Even a black surface may have a highlight.
    var weight = mean_of((*path).throughput * (albedo_of(here.bsdf) + 0.05));
    var advice = Advice();
    let measures_alpha = HAS_ALPHA && ((*path).traits & (IS_CAUGHT | select(0u, IS_CLEAR, transmits(here.bsdf)))) != 0u;
    if GUIDES && !measures_alpha {
        if (*path).importance == 0.0 {
            (*path).importance = importance_of((*path).numbers.pixel, weight);
        }
        let cell = cell_at(here.surface.position, here.smooth_normal, here.surface.material, (*path).events == 1u);
        let most = select((*path).allowance, MAX_FIRST_BRANCHES, (*path).events == 1u);
        let branches = u32(min(weight * (*path).importance * cell.gains.x, f32(most)));
        // A ray that crosses a pane needs more of its past than a fork keeps.
        if branches > 1u && !(*path).is_branch && !(HAS_PANES && load_material(here.surface.material).may_hold_pane != 0u) {
            split(path, hit, branches);
            weight /= f32(branches);
        }
        let survival = clamp(weight * (*path).importance * cell.gains.y, LEAST_CHANCE, 1.0);
        advice = Advice(cell.details, survival, (*path).importance * cell.gains.z, 4.0 * weight * (*path).importance * cell.gains.x);
    }
    if LEARNS && !measures_alpha {
        note((*path).slot, NOTE_PLACE, vec4(here.surface.position, weight));
        note((*path).slot, NOTE_SURFACE, vec4(here.smooth_normal, f32(here.surface.material)));
    }
    return advice;
}

// The path goes on as the first branch.
fn split(path: ptr<function, Path>, hit: Hit, branches: u32) {
    (*path).throughput /= f32(branches);
    (*path).allowance = u32((f32((*path).allowance) + 0.5) / f32(branches));
    (*path).has_forked = true;
    var fork = fork_of(*path);
    fork.further_branches = branches - 1u;
    keep_fork((*path).slot, fork, hit, (*path).numbers.scramble);
}

// The path has counted the event, but has not scattered yet.
fn fork_of(path: Path) -> Fork {
    return Fork(
        path.ray.direction, path.events - 1u, path.throughput, path.importance, path.absorption, path.traits, path.diffuse_share,
        path.allowance, 0u, path.eta_squared, path.chain,
    );
}

// The random numbers of a fork's further branches, from one on. A pixel's samples stay stratified within each branch.
fn branch_numbers(numbers: PixelSampler, events: u32, branch: u32) -> PixelSampler {
    let scramble = mix_bits(numbers.scramble ^ mix_bits((events << 8u) + branch));
    return PixelSampler(numbers.key, scramble | 0x80000000u, scramble);
}

// Takes a path back to a fork. It is then shaded with the fork's hit again, at a distance of zero.
fn return_to(path: ptr<function, Path>, fork: Fork) {
    (*path).ray.direction = fork.direction;
    (*path).events = fork.events;
    (*path).throughput = fork.throughput;
    (*path).importance = fork.importance;
    (*path).absorption = fork.absorption;
    (*path).traits = fork.traits;
    (*path).diffuse_share = fork.diffuse_share;
    (*path).allowance = fork.allowance;
    (*path).eta_squared = fork.eta_squared;
    (*path).chain = fork.chain;
    (*path).is_branch = true;
}
