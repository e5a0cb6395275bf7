// A Gaussian beam's scalar field, through flat masks. The CPU uses `diffraction.rs` in `ludus-math`, which works in
// double precision and is the test oracle of this file.
//
// A beam of length `L` and wavenumber `k` starts at its waist, with the variance `L / k`. Depths here are shares of
// `L`, and lengths across the beam are in units of `sqrt(L / k)`, so that neither appears again. A complex number is a
// `vec2f`.
//
// Goodman 2005, "Introduction to Fourier Optics", third edition, section 4.2.
#define_import_path ludus::diffraction

const TURN: f32 = 6.2831853;
const CELL: f32 = 0.53033009;
// The radius of a cylinder around all the samples of `mask`.
const ENVELOPE_RADIUS: f32 = 6.1875;

// The field, on a lattice of 16 by 16 cells that are `CELL` wide. Cell 8 of row 8 lies on the axis.
var<private> cells: array<vec2f, 256>;
var<private> field_depth: f32;
// Four samples for each cell, in rows of bits. A set bit is opaque.
var<private> mask: array<u32, 32>;

fn product(a: vec2f, b: vec2f) -> vec2f {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// WGSL bounds the error of `sin` and `cos` only within half a turn of zero.
fn phasor(turns: f32) -> vec2f {
    let angle = TURN * (turns - round(turns));
    return vec2(cos(angle), sin(angle));
}

// Sets the field to that of a free beam at `depth`.
fn start_field(depth: f32) {
    let inverse = vec2(1.0, -depth) / (1.0 + depth * depth);
    for (var cell = 0u; cell < 256u; cell++) {
        let position = CELL * (vec2f(vec2(cell % 16u, cell / 16u)) - 8.0);
        let exponent = -0.5 * dot(position, position) * inverse;
        cells[cell] = exp(exponent.x) * product(inverse, phasor(exponent.y / TURN));
    }
    field_depth = depth;
}

fn apply_mask() {
    for (var cell = 0u; cell < 256u; cell++) {
        let rows = vec2(mask[cell / 16u * 2u], mask[cell / 16u * 2u + 1u]);
        let opaque = countOneBits((rows >> vec2(cell % 16u * 2u)) & vec2(3u));
        cells[cell] *= 1.0 - 0.25 * f32(opaque.x + opaque.y);
    }
}

// One stage of an FFT of every row or column, in which partners lie `span` apart. Going forwards it decimates in
// frequency, and going back in time, so that the spectrum can stay in the order of reversed bits.
//
// Gentleman and Sande 1966, "Fast Fourier Transforms: For Fun and Profit".
fn butterflies(span: u32, stride: u32, is_forward: bool) {
    for (var pair = 0u; pair < 8u; pair++) {
        let twiddle = phasor(select(0.5, -0.5, is_forward) * f32(pair % span) / f32(span));
        for (var line = 0u; line < 16u; line++) {
            let place = line * (16u / stride) + (pair / span * 2u * span + pair % span) * stride;
            let one = cells[place];
            var other = cells[place + span * stride];
            other = select(product(other, twiddle), other, is_forward);
            cells[place] = one + other;
            cells[place + span * stride] = select(one - other, product(one - other, twiddle), is_forward);
        }
    }
}

fn transform(is_forward: bool) {
    for (var stage = 0u; stage < 8u; stage++) {
        butterflies(select(1u << (stage % 4u), 8u >> (stage % 4u), is_forward), select(1u, 16u, stage >= 4u), is_forward);
    }
}

// Moves the field to `depth` by the paraxial angular spectrum method, on a window that repeats.
fn propagate(depth: f32) {
    transform(true);
    for (var cell = 0u; cell < 256u; cell++) {
        // An arithmetic shift makes the upper half of the modes negative.
        let modes = vec2f(bitcast<vec2i>(reverseBits(vec2(cell % 16u, cell / 16u))) >> vec2(28u)) / (16.0 * CELL);
        cells[cell] = product(cells[cell], phasor(-0.5 * TURN * (depth - field_depth) * dot(modes, modes))) / 256.0;
    }
    transform(false);
    field_depth = depth;
}

// The field on the axis at the beam's end, over the free one.
fn arrive() -> vec2f {
    propagate(1.0);
    return product(cells[8u * 16u + 8u], vec2(1.0));
}
