//! A camera that sees spectra, and spectra for RGB values. The oracle of `spectrum.wgsl`.

use glam::{DMat3, DVec3, Vec3};
use ludus_math::color::rgb_from_xyz;
use ludus_math::random::Stream;

/// The wavelengths that the camera sees, in nanometres.
pub const SHORTEST: f64 = 380.0;
pub const LONGEST: f64 = 780.0;

/// Three bands that divide the range, for red, green and blue.
const BANDS: [[f64; 2]; 3] = [[580.0, LONGEST], [490.0, 580.0], [SHORTEST, 490.0]];
/// Within each, wavelengths that no other channel sees.
const PURE_BANDS: [[f64; 2]; 3] = [[610.0, 680.0], [520.0, 550.0], [460.0, 467.0]];

/// The CIE 1931 observer as linear sRGB, without the negative lobes.
///
/// Wyman, Sloan and Shirley 2013, "Simple Analytic Approximations to the CIE XYZ Color Matching Functions", eq. 4.
fn matching_functions(nanometers: f64) -> DVec3 {
    let lobe = |peak: f64, below: f64, above: f64| {
        (-0.5 * ((nanometers - peak) * if nanometers < peak { below } else { above }).powi(2)).exp()
    };
    let x =
        0.362 * lobe(442.0, 0.0624, 0.0374) + 1.056 * lobe(599.8, 0.0264, 0.0323) - 0.065 * lobe(501.1, 0.049, 0.0382);
    let y = 0.821 * lobe(568.8, 0.0213, 0.0247) + 0.286 * lobe(530.9, 0.0613, 0.0322);
    let z = 1.217 * lobe(437.0, 0.0845, 0.0278) + 0.681 * lobe(459.0, 0.0385, 0.0725);
    let [of_x, of_y, of_z] = Vec3::AXES.map(|axis| rgb_from_xyz(axis).as_dvec3());
    (x * of_x + y * of_y + z * of_z).max(DVec3::ZERO)
}

/// By the midpoint rule, on steps that meet every band's edges.
pub fn integrate([first, last]: [f64; 2], function: impl Fn(f64) -> DVec3) -> DVec3 {
    const STEP: f64 = 1.0 / 32.0;
    (0..((last - first) / STEP) as u32).map(|place| function(first + (f64::from(place) + 0.5) * STEP) * STEP).sum()
}

/// It finds by integration the numbers that the shader holds as constants.
#[derive(Clone, Copy, Debug)]
pub struct SpectralCamera {
    totals: DVec3,
    heights_from_rgb: DMat3,
    /// The height in each pure band that the camera reads as one.
    pure_heights: DVec3,
}

impl Default for SpectralCamera {
    fn default() -> Self {
        let totals = integrate([SHORTEST, LONGEST], matching_functions);
        let seen = |band| integrate(band, matching_functions) / totals;
        let [red, green, blue] = BANDS.map(seen);
        let pure_heights = PURE_BANDS.map(seen).into_iter().sum::<DVec3>().recip();
        Self { totals, heights_from_rgb: DMat3::from_cols(red, green, blue).inverse(), pure_heights }
    }
}

impl SpectralCamera {
    /// For each nanometre. Each channel integrates to one.
    pub fn response(&self, nanometers: f64) -> DVec3 {
        if (SHORTEST..=LONGEST).contains(&nanometers) {
            matching_functions(nanometers) / self.totals
        } else {
            DVec3::ZERO
        }
    }

    /// A spectrum that is nowhere negative, and that the camera reads as `rgb`.
    ///
    /// It is constant in each of the three bands. A colour too pure for that is blended, as little as will do, with
    /// its grey part plus light in the pure bands.
    pub fn uplift(&self, rgb: DVec3, nanometers: f64) -> f64 {
        let within =
            |bands: [[f64; 2]; 3]| DVec3::from(bands.map(|[first, end]| f64::from((first..end).contains(&nanometers))));
        let (heights, grey) = (self.heights_from_rgb * rgb, rgb.min_element());
        let lack = (-heights.min_element()).max(0.0);
        let blend = if lack > 0.0 { lack / (grey + lack) } else { 0.0 };
        let pure = grey + ((rgb - grey) * self.pure_heights).dot(within(PURE_BANDS));
        ((1.0 - blend) * heights.dot(within(BANDS)) + blend * pure).max(0.0)
    }
}

#[test]
fn the_camera_reads_every_colour_back_and_white_is_flat() {
    let (camera, mut numbers) = (SpectralCamera::default(), Stream::new(1));
    let drawn = (0..20).map(|_| numbers.pair().extend(numbers.float()).as_dvec3().powf(3.0));
    for rgb in drawn.chain(DVec3::AXES).chain([DVec3::ZERO, DVec3::new(1.0, 1.0, 0.0)]) {
        let read = integrate([SHORTEST, LONGEST], |it| camera.response(it) * camera.uplift(rgb, it));
        assert!(read.abs_diff_eq(rgb, 1e-9), "{rgb} {read}");
    }
    assert!((380..780).all(|it| (camera.uplift(DVec3::ONE, it.into()) - 1.0).abs() < 1e-9));
}

#[test]
fn the_spectrum_runs_from_blue_through_green_to_red() {
    let camera = SpectralCamera::default();
    assert_eq!([450.0, 535.0, 620.0].map(|it| camera.response(it).max_position()), [2, 1, 0]);
}
