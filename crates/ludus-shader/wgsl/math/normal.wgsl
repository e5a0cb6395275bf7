// The standard normal distribution.
#define_import_path ludus::normal

// The inverse of the cumulative distribution. `chance` is kept 2^-24 from zero and one, so the result lies within 5.3
// of zero.
//
// Giles 2011, "Approximating the erfinv Function".
fn standard_normal_quantile(chance: f32) -> f32 {
    let u = clamp(chance, 5.9604645e-8, 0.99999994);
    let w = -log(4.0 * u * (1.0 - u));
    var factor: f32;
    if w < 5.0 {
        let x = w - 2.5;
        let high = (((2.8102264e-8 * x + 3.4327394e-7) * x - 3.5233877e-6) * x - 4.3915065e-6) * x + 2.1858087e-4;
        factor = (((high * x - 1.253725e-3) * x - 4.1776816e-3) * x + 0.24664073) * x + 1.5014094;
    } else {
        let x = sqrt(w) - 3.0;
        let high = (((-2.0021426e-4 * x + 1.0095056e-4) * x + 1.3493432e-3) * x - 3.6734284e-3) * x + 5.7395077e-3;
        factor = (((high * x - 7.622461e-3) * x + 9.4388705e-3) * x + 1.001674) * x + 2.8329768;
    }
    return 1.41421356 * (2.0 * u - 1.0) * factor;
}
