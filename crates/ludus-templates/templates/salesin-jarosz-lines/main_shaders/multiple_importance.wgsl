// The weight of a sample that was drawn with the density `used`, against two other strategies. A density of zero drops one.
//
// Veach and Guibas 1995, "Optimally Combining Sampling Techniques for Monte Carlo Rendering", eq. 10 and 14.
fn compute_mis_weight(used: f32, second: f32, third: f32) -> f32 {
    if used <= 0.0 {
        return 0.0;
    }
    var shares = vec3(used, second, third) / max(used, max(second, third));
    if POINT_LINE_MIS_HEURISTIC == 1u {
        shares = select(vec3(0.0), pow(shares, vec3(POINT_LINE_MIS_POWER_EXPONENT)), shares > vec3(0.0));
    }
    return shares.x / (shares.x + shares.y + shares.z);
}
