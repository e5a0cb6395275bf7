// The weight of a sample that was drawn with the density `used`, against a strategy that has the density `other` there.
// The two strategies' weights sum to one, and `wins_ties` is for just one of them.
//
// Veach and Guibas 1995, "Optimally Combining Sampling Techniques for Monte Carlo Rendering", eq. 10 and 13 to 15.
fn compute_mis_weight(used: f32, other: f32, wins_ties: bool) -> f32 {
    if used <= 0.0 || other <= 0.0 {
        return f32(used > 0.0);
    }
    var shares = vec2(used, other) / max(used, other);
    if MIS_HEURISTIC == 1u {
        shares = pow(max(shares, vec2(1e-30)), vec2(MIS_POWER_EXPONENT));
    } else if MIS_HEURISTIC == 2u {
        shares *= step(vec2(MIS_CUTOFF_THRESHOLD), shares);
    } else if MIS_HEURISTIC == 3u {
        return f32(used > other || (used == other && wins_ties));
    }
    return shares.x / (shares.x + shares.y);
}
