// Algorithm 4 divides by the confidence of the sources that could have found the chosen sample. `merge.wgsl` spends the
// same shadow rays on MIS weights, which also keep a large Jacobian from making a bright spot that lasts.
#import "merge.wgsl"

fn compute_shift(queries: Queries, source: Reservoir, destination: Reservoir) -> f32 {
    return reconnect(queries, source, destination, IS_RESTIR_GI_UNBIASED);
}
