//! Wave optics
//!
//! Spectra, Bessel functions, polarisation and cones, for the [wave-optics templates](wave-optics.md).
// The CPU uses `spectrum.rs` in `ludus-math`, which is the test oracle of this file. It finds by integration the
// numbers that are constants here.
#define_import_path ludus::spectrum

/// The wavelengths that the spectral camera sees.
const SPECTRUM_SHORTEST_NANOMETERS: f32 = 380.0;
const SPECTRUM_LONGEST_NANOMETERS: f32 = 780.0;

fn lobes(nanometers: f32, peaks: vec3f, below: vec3f, above: vec3f) -> vec3f {
    let offsets = (nanometers - peaks) * select(above, below, vec3(nanometers) < peaks);
    return exp(-0.5 * offsets * offsets);
}

/// The linear sRGB of one wavelength, for each nanometre: the CIE 1931 observer without its negative lobes. Each
/// channel integrates to one.
//
// Wyman, Sloan and Shirley 2013, "Simple Analytic Approximations to the CIE XYZ Color Matching Functions", eq. 4.
fn evaluate_camera_response(nanometers: f32) -> vec3f {
    let x = dot(vec3(0.362, 1.056, -0.065), lobes(nanometers, vec3(442.0, 599.8, 501.1), vec3(0.0624, 0.0264, 0.049), vec3(0.0374, 0.0323, 0.0382)));
    let y = dot(vec3(0.821, 0.286, 0.0), lobes(nanometers, vec3(568.8, 530.9, 0.0), vec3(0.0213, 0.0613, 0.0), vec3(0.0247, 0.0322, 0.0)));
    let z = dot(vec3(1.217, 0.681, 0.0), lobes(nanometers, vec3(437.0, 459.0, 0.0), vec3(0.0845, 0.0385, 0.0), vec3(0.0278, 0.0725, 0.0)));
    let rgb = mat3x3(3.24097, -0.96924, 0.05563, -1.53738, 1.87597, -0.20398, -0.49861, 0.04156, 1.05697) * vec3(x, y, z);
    let is_seen = nanometers >= SPECTRUM_SHORTEST_NANOMETERS && nanometers <= SPECTRUM_LONGEST_NANOMETERS;
    return max(rgb, vec3(0.0)) * f32(is_seen) / vec3(176.06187, 115.44841, 109.27398);
}

fn within(nanometers: f32, firsts: vec3f, ends: vec3f) -> vec3f {
    return vec3f(vec3(nanometers) >= firsts) * vec3f(vec3(nanometers) < ends);
}

/// A spectrum of steps, nowhere negative, that this camera reads as `rgb`. Grey is flat. The product of two is not read
/// as the product of their colours, so multiply colours first.
//
// The spectrum is constant in each of three broad bands. A colour that is too pure for that is blended, as little as
// will do, with its grey part plus light in three narrow bands, each of which only one channel sees.
fn uplift_rgb(rgb: vec3f, nanometers: f32) -> f32 {
    let heights = rgb * mat3x3(1.2272763, -0.1746241, -0.0526522, -0.1163475, 1.1535652, -0.0372177, 0.0053359, -0.0529049, 1.047569);
    let grey = min(rgb.x, min(rgb.y, rgb.z));
    let lack = max(-min(heights.x, min(heights.y, heights.z)), 0.0);
    let broad = dot(heights, within(nanometers, vec3(580.0, 490.0, 0.0), vec3(1e30, 580.0, 490.0)));
    let pure = grey + dot((rgb - grey) * vec3(2.2671451, 2.6338142, 9.4249804), within(nanometers, vec3(610.0, 520.0, 460.0), vec3(680.0, 550.0, 467.0)));
    return max(mix(broad, pure, lack / max(grey + lack, 1e-30)), 0.0);
}
