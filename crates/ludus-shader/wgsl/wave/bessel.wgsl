// Bessel functions. The CPU uses `bessel.rs` in `ludus-math`, which takes another method in double precision, and is
// the test oracle of this file.
#define_import_path ludus::bessel

/// The Bessel function of the first kind, within 1e-5. An order or an argument beyond 128, either way, counts as 128.
//
// Miller's backward recurrence: Abramowitz and Stegun 1964, "Handbook of Mathematical Functions", section 9.12.
fn bessel_j(order: i32, x: f32) -> f32 {
    let size = min(abs(x), 128.0);
    let wanted = min(abs(order), 128);
    if size < 1e-7 {
        return f32(wanted == 0);
    }
    // The values at the order in hand and the next, that at the wanted one, and the sum of the even ones.
    var state = vec4(1.0, 0.0, 0.0, 0.0);
    for (var current = max(wanted, i32(size + 3.0 * sqrt(size))) + 8; current > 0; current--) {
        state.w += select(0.0, 2.0 * state.x, current % 2 == 0);
        state = vec4(2.0 * f32(current) / size * state.x - state.y, state.x, state.zw);
        state.z = select(state.z, state.x, current - 1 == wanted);
        state *= select(1.0, 1e-10, abs(state.x) > 1e10);
    }
    return select(1.0, -1.0, wanted % 2 == 1 && (order < 0) != (x < 0.0)) * state.z / (state.x + state.w);
}
