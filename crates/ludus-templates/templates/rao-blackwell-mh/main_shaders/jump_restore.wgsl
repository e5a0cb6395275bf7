#import "chain.wgsl"

const START_SCOPE = 3u;
const STEP_SCOPE = 4u;

// One event of the Jump Restore process of algorithms 6.1 and 6.2. Two clocks compete: one of rate one, for a small
// step, and one whose rate is the scale over the target, for a new start anywhere. A state's weight is the time until
// the first rings, for both kinds of event, as section 6.2 has it.
fn advance_jump_restore(launch: RayLaunch, queries: Queries) -> vec3f {
    var chain = load_chain(launch, queries, START_SCOPE);
    let decisions = draw_decisions(launch, STEP_SCOPE);
    let current = chain.state;
    let killing_rate = JR_RESTORATION_SCALE / compute_target(current);
    let mean_time = 1.0 / (1.0 + killing_rate);
    let time = -log(1.0 - decisions.z) * mean_time;
    let is_restored = decisions.x < killing_rate * mean_time;
    let proposed = propose(launch, queries, STEP_SCOPE, current.sample, is_restored);
    let acceptance = select(compute_metropolis_acceptance(compute_target(current), compute_target(proposed)), 0.0, is_restored);

    chain.standard = add_state(chain, chain.standard, current, time);
    chain.recycling = add_state(chain, add_state(chain, chain.recycling, current, time * (1.0 - acceptance)), proposed, time * acceptance);
    if !is_restored {
        chain.holding = update_holding_weight(chain.holding, acceptance);
    }
    if is_restored || decisions.y < acceptance {
        chain.rao_blackwell = add_state(chain, chain.rao_blackwell, current, chain.holding.weight * mean_time);
        chain.state = proposed;
        chain.holding = make_holding_weight();
    }
    return store_chain(launch, queries, chain);
}
