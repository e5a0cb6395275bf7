#import "chain.wgsl"

const START_SCOPE = 1u;
const STEP_SCOPE = 2u;

// One Metropolis-Hastings step, which all three estimators share. Algorithm 5.2 gives the Rao-Blackwellised weight.
fn advance_metropolis(launch: RayLaunch, queries: Queries) -> vec3f {
    var chain = load_chain(launch, queries, START_SCOPE);
    let decisions = draw_decisions(launch, STEP_SCOPE);
    let current = chain.state;
    let proposed = propose(launch, queries, STEP_SCOPE, current.sample, decisions.x < MH_LARGE_STEP_PROBABILITY);
    let acceptance = compute_metropolis_acceptance(compute_target(current), compute_target(proposed));

    chain.standard = add_state(chain, chain.standard, current, 1.0);
    chain.recycling = add_state(chain, add_state(chain, chain.recycling, current, 1.0 - acceptance), proposed, acceptance);
    chain.holding = update_holding_weight(chain.holding, acceptance);
    if decisions.y < acceptance {
        chain.rao_blackwell = add_state(chain, chain.rao_blackwell, current, chain.holding.weight);
        chain.state = proposed;
        chain.holding = make_holding_weight();
    }
    return store_chain(launch, queries, chain);
}
