// One Markov chain for each pixel, and the sums of its three estimators. The manifest declares both records.
//
// Holl, Singh and Seidel 2026, "Rao-Blackwellized Markov chain Monte Carlo Light Transport".
#import "history.wgsl"
#import "path.wgsl"

struct State {
    sample: PrimarySample,
    radiance: vec3f,
}

struct Chain {
    state: State,
    holding: HoldingWeight,
    steps: u32,
    standard: WeightedSum,
    recycling: WeightedSum,
    rao_blackwell: WeightedSum,
}

// The floor lets the chain reach black paths, whose share of the cube the estimate needs.
fn compute_target(state: State) -> f32 {
    return MH_TARGET_FLOOR + dot(state.radiance, vec3(0.2126, 0.7152, 0.0722));
}

// Four numbers of a scope. The first four blocks are a primary sample's, and the fifth is for a step's decisions.
fn draw_block(launch: RayLaunch, scope: u32, block: u32) -> vec4f {
    return vec4f(sample_scene_random_block(vec4(launch.pixel_index, launch.sample_index, block, scope)) >> vec4(8u)) / 16777216.0;
}

fn draw_decisions(launch: RayLaunch, scope: u32) -> vec4f {
    return draw_block(launch, scope, 4u);
}

// A new state anywhere in the cube, or else within the small step's radius of `start`. Both are symmetric.
fn propose(launch: RayLaunch, queries: Queries, scope: u32, start: PrimarySample, is_anywhere: bool) -> State {
    var sample = start;
    for (var column = 0u; column < 4u; column++) {
        let u = draw_block(launch, scope, column);
        for (var row = 0u; row < 3u; row++) {
            sample[column][row] = select(mutate_primary_sample(sample[column][row], MH_SMALL_STEP_RADIUS, u[row]), u[row], is_anywhere);
        }
    }
    return State(sample, evaluate_path(launch, queries, sample));
}

// Nothing is added during the burn-in.
fn add_state(chain: Chain, sums: WeightedSum, state: State, weight: f32) -> WeightedSum {
    return add_weighted_state(sums, state.radiance, compute_target(state), weight * f32(chain.steps >= MH_BURN_IN));
}

// The chain as the last frame left it. A new one starts anywhere, after any change of the camera, the scene or the size.
fn load_chain(launch: RayLaunch, queries: Queries, start_scope: u32) -> Chain {
    let kept = chains[launch.pixel_index];
    if launch.age == 0u || !is_of_last_frame(launch, kept.stamp) {
        let start = propose(launch, queries, start_scope, PrimarySample(), true);
        return Chain(start, make_holding_weight(), 0u, WeightedSum(), WeightedSum(), WeightedSum());
    }
    let sums = film[launch.pixel_index];
    let state = State(PrimarySample(vec3(kept.jitter, 0.0), kept.first_event, kept.second_event, kept.third_event), kept.radiance);
    return Chain(
        state,
        HoldingWeight(kept.rejection_product, kept.holding_weight),
        kept.steps,
        WeightedSum(sums.standard, sums.standard_excess),
        WeightedSum(sums.recycling, sums.recycling_excess),
        WeightedSum(sums.rao_blackwell, sums.rao_blackwell_excess),
    );
}

// Ends a step, and returns the Rao-Blackwellised estimate. The state that the chain is in has no weight in that yet.
fn store_chain(launch: RayLaunch, queries: Queries, chain: Chain) -> vec3f {
    if require_storage(queries, min(arrayLength(&chains), arrayLength(&film)), count_pixels(launch)) && !(*queries).has_failed {
        var holding = chain.holding;
        if chain.steps < MH_BURN_IN {
            holding = make_holding_weight();
        }
        let sample = chain.state.sample;
        chains[launch.pixel_index] = MetropolisChain(
            sample[1], holding.rejection_product, sample[2], holding.weight, sample[3], chain.steps + 1u, chain.state.radiance, launch.history_stamp, sample[0].xy,
        );
        film[launch.pixel_index] = MetropolisFilm(
            chain.standard.sum, chain.standard.excess, chain.recycling.sum, chain.recycling.excess, chain.rao_blackwell.sum, chain.rao_blackwell.excess,
        );
    }
    return resolve_graph_radiance(queries, resolve_weighted_sum(chain.rao_blackwell));
}
