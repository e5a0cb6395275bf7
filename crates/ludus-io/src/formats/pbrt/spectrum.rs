//! Spectra as RGB.

use super::Importer;
use super::lexer::{Lexer, Name, Token};
use super::params::{Param, Type};
use crate::source::File;
use crate::source::text::text_bytes;
use glam::{DVec3, Mat3, Vec3};
use ludus_core::{Error, Result};
use ludus_math::color::rgb_from_xyz;

/// The types of parameter that can hold a colour. pbrt refuses a float here, but its meaning is plain.
pub const COLOR: [Type; 4] = [Type::Rgb, Type::Spectrum, Type::Blackbody, Type::Float];

/// The same, and a texture.
pub const VALUE: [Type; 5] = [Type::Rgb, Type::Spectrum, Type::Blackbody, Type::Float, Type::Texture];

/// The eye sees under 1% of daylight outside these wavelengths, in nanometres.
const VISIBLE: [f64; 2] = [400.0, 700.0];

/// What a spectrum describes, which decides how it is normalised.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A reflectance or an absorption: a flat spectrum becomes grey of the same value.
    Material,
    /// The same for an index of refraction, which keeps its last value past the ends of its samples.
    Index,
    /// As in pbrt, a light's spectrum is scaled to a luminance of one.
    Illuminant,
}

/// Measured indices of refraction, as RGB for metals and at 588 nm for glasses.
const INDICES: [(&str, [f32; 3]); 21] = [
    ("metal-Ag-eta", [0.155, 0.117, 0.138]),
    ("metal-Ag-k", [4.828, 3.122, 2.147]),
    ("metal-Al-eta", [1.657, 0.880, 0.521]),
    ("metal-Al-k", [9.224, 6.270, 4.837]),
    ("metal-Au-eta", [0.143, 0.375, 1.442]),
    ("metal-Au-k", [3.983, 2.386, 1.603]),
    ("metal-Cu-eta", [0.200, 0.924, 1.102]),
    ("metal-Cu-k", [3.913, 2.453, 2.142]),
    ("metal-CuZn-eta", [0.444, 0.527, 1.094]),
    ("metal-CuZn-k", [3.695, 2.765, 1.829]),
    ("metal-MgO-eta", [1.735, 1.741, 1.751]),
    ("metal-MgO-k", [0.0; 3]),
    ("metal-TiO2-eta", [2.60, 2.65, 2.81]),
    ("metal-TiO2-k", [0.0; 3]),
    ("glass-BK7", [1.5168; 3]),
    ("glass-BAF10", [1.6700; 3]),
    ("glass-FK51A", [1.4866; 3]),
    ("glass-LASF9", [1.8503; 3]),
    ("glass-F5", [1.6727; 3]),
    ("glass-F10", [1.7283; 3]),
    ("glass-F11", [1.7847; 3]),
];

/// The CIE 1931 chromaticities of the standard illuminants.
const ILLUMINANTS: [(&str, [f32; 2]); 16] = [
    ("stdillum-A", [0.44757, 0.40745]),
    ("stdillum-D50", [0.34567, 0.35850]),
    ("stdillum-D65", [0.31270, 0.32900]),
    ("illum-acesD60", [0.32168, 0.33767]),
    ("stdillum-F1", [0.31310, 0.33727]),
    ("stdillum-F2", [0.37208, 0.37529]),
    ("stdillum-F3", [0.40910, 0.39430]),
    ("stdillum-F4", [0.44018, 0.40329]),
    ("stdillum-F5", [0.31379, 0.34531]),
    ("stdillum-F6", [0.37790, 0.38835]),
    ("stdillum-F7", [0.31292, 0.32933]),
    ("stdillum-F8", [0.34588, 0.35875]),
    ("stdillum-F9", [0.37417, 0.37281]),
    ("stdillum-F10", [0.34609, 0.35986]),
    ("stdillum-F11", [0.38052, 0.37713]),
    ("stdillum-F12", [0.43695, 0.40441]),
];

pub fn named(name: &str) -> Option<Vec3> {
    let index = INDICES.iter().find(|entry| entry.0 == name).map(|entry| Vec3::from(entry.1));
    let illuminant = ILLUMINANTS.iter().find(|entry| entry.0 == name);
    index.or(illuminant.map(|&(_, [x, y])| rgb_from_xyz(Vec3::new(x, y, 1.0 - x - y) / y)))
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ColorSpace {
    #[default]
    Srgb,
    Rec2020,
    DciP3,
    Aces,
}

impl ColorSpace {
    pub fn named(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "srgb" => Ok(Self::Srgb),
            "rec2020" => Ok(Self::Rec2020),
            "dci-p3" => Ok(Self::DciP3),
            "aces2065-1" => Ok(Self::Aces),
            _ => {
                let help = "use srgb, rec2020, dci-p3 or aces2065-1";
                Err(Error::malformed(format!("\"{name}\" is not a colour space"), help))
            }
        }
    }

    /// The colour of its standard light. Only that of ACES is not D65.
    pub fn white(self) -> Vec3 {
        if self == Self::Aces { self.to_srgb(Vec3::ONE, Role::Illuminant) } else { Vec3::ONE }
    }

    /// A light has the tint of its space's white, and a white surface reflects every light as it is.
    fn to_srgb(self, rgb: Vec3, role: Role) -> Vec3 {
        let rows = match self {
            Self::Srgb => return rgb,
            Self::Rec2020 => [1.6605, -0.5876, -0.0728, -0.1246, 1.1329, -0.0083, -0.0182, -0.1006, 1.1187],
            Self::DciP3 => [1.2249, -0.2249, 0.0, -0.0421, 1.0421, 0.0, -0.0196, -0.0786, 1.0983],
            Self::Aces if role == Role::Illuminant => {
                [2.5579, -1.1193, -0.3917, -0.278, 1.3661, -0.0935, -0.0172, -0.1486, 1.0813]
            }
            Self::Aces => [2.5217, -1.1341, -0.3876, -0.2765, 1.3727, -0.0962, -0.0154, -0.1530, 1.1684],
        };
        Mat3::from_cols_array(&rows).transpose() * rgb
    }
}

impl Importer<'_> {
    /// The value of a parameter of one of the [`COLOR`] types.
    pub fn color(&mut self, param: &Param, role: Role) -> Result<Vec3> {
        let rgb = match param.kind {
            Type::Rgb if param.color_space == ColorSpace::Srgb => return param.rgb(),
            Type::Rgb => {
                let rgb = param.color_space.to_srgb(param.rgb()?, role);
                if rgb.min_element() < -0.01 * rgb.max_element() {
                    self.report.loss(&param.place, "a colour that is more saturated than sRGB can hold is clipped");
                }
                return Ok(rgb.max(Vec3::ZERO));
            }
            Type::Float => return Ok(Vec3::splat(param.exactly::<1>()?[0] as f32)),
            Type::Blackbody => {
                let kelvin = param.exactly::<1>()?[0].max(100.0);
                let peak = planck(2.897_772e6 / kelvin, kelvin);
                rgb_from_spectrum(|nanometers| planck(nanometers, kelvin) / peak, role)
            }
            _ if param.strings.is_empty() => rgb_from_samples(param.groups()?, role),
            _ => match named(param.string()?.keyword()) {
                Some(rgb) => rgb,
                None => {
                    let samples = self.spectrum_file(param.string()?).map_err(|error| match error.location() {
                        Some(_) => error,
                        None => param.place.blame()(error.about("no built-in spectrum has this name")),
                    });
                    rgb_from_samples(&samples?, role)
                }
            },
        };
        self.report.note(&param.place, "a spectrum is converted to RGB");
        Ok(rgb.max(Vec3::ZERO))
    }

    /// A text file of wavelengths and values.
    fn spectrum_file(&self, name: &Name) -> Result<Vec<[f64; 2]>> {
        let File { path, bytes, .. } = self.folder.open(name)?;
        let text = text_bytes(&bytes);
        let mut lexer = Lexer::new(&path.display().to_string(), &text)?;
        let mut samples = Vec::new();
        while lexer.token != Token::End {
            samples.push(lexer.numbers()?);
        }
        Ok(samples)
    }
}

/// The colour of a blackbody's light, with a luminance of one.
pub fn blackbody(kelvin: f64) -> Vec3 {
    rgb_from_spectrum(|nanometers| planck(nanometers, kelvin), Role::Illuminant)
}

/// Planck's law, up to a constant.
fn planck(nanometers: f64, kelvin: f64) -> f64 {
    1.0 / (nanometers.powi(5) * (1.438_777e7 / (nanometers * kelvin)).exp_m1())
}

/// Joins the samples with lines. Past its ends a spectrum is zero, as in pbrt. A material that is given over all
/// that is [`VISIBLE`] keeps its last value instead, so that a flat one is exactly grey.
fn rgb_from_samples(samples: &[[f64; 2]], role: Role) -> Vec3 {
    let mut samples = samples.to_vec();
    samples.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let value = |nanometers: f64| {
        let after = samples.partition_point(|sample| sample[0] < nanometers);
        match (after.checked_sub(1).map(|before| samples[before]), samples.get(after).copied()) {
            (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * (nanometers - x0) / (x1 - x0),
            (Some([_, end]), None) | (None, Some([_, end])) if role == Role::Index => end,
            (Some([last, end]), None) if role == Role::Material && last >= VISIBLE[1] => end,
            (None, Some([first, end])) if role == Role::Material && first <= VISIBLE[0] => end,
            _ => 0.0,
        }
    };
    rgb_from_spectrum(value, role)
}

fn rgb_from_spectrum(spectrum: impl Fn(f64) -> f64, role: Role) -> Vec3 {
    let xyz = |weight: &dyn Fn(f64) -> f64| {
        (360..=830).map(f64::from).map(|nm| color_matching(nm) * weight(nm)).sum::<DVec3>()
    };
    if role == Role::Illuminant {
        let xyz = xyz(&spectrum);
        return if xyz.y > 0.0 { rgb_from_xyz((xyz / xyz.y).as_vec3()) } else { Vec3::ZERO };
    }
    // Lit by a blackbody as blue as daylight, and balanced so that this light is white.
    let daylight = |nanometers| planck(nanometers, 6504.0) / planck(560.0, 6504.0);
    rgb_from_xyz(xyz(&|nm| spectrum(nm) * daylight(nm)).as_vec3()) / rgb_from_xyz(xyz(&daylight).as_vec3())
}

/// The CIE 1931 observer.
///
/// Wyman, Sloan and Shirley 2013, "Simple Analytic Approximations to the CIE XYZ Color Matching Functions", eq. 4.
fn color_matching(nanometers: f64) -> DVec3 {
    let lobe = |height: f64, center: f64, below: f64, above: f64| {
        let distance = (nanometers - center) * if nanometers < center { below } else { above };
        height * (-0.5 * distance * distance).exp()
    };
    DVec3::new(
        lobe(0.362, 442.0, 0.0624, 0.0374) + lobe(1.056, 599.8, 0.0264, 0.0323) - lobe(0.065, 501.1, 0.0490, 0.0382),
        lobe(0.821, 568.8, 0.0213, 0.0247) + lobe(0.286, 530.9, 0.0613, 0.0322),
        lobe(1.217, 437.0, 0.0845, 0.0278) + lobe(0.681, 459.0, 0.0385, 0.0725),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_spectra_have_their_colours() {
        assert!(named("stdillum-D65").unwrap().abs_diff_eq(Vec3::ONE, 1e-3));
        // Illuminant A is a blackbody at 2856 K, and the fitted observer is good to about one percent.
        let tungsten = blackbody(2856.0);
        assert!((tungsten / named("stdillum-A").unwrap()).abs_diff_eq(Vec3::ONE, 0.015), "{tungsten}");
        assert!(rgb_from_samples(&[[400.0, 0.3], [700.0, 0.3]], Role::Material).abs_diff_eq(Vec3::splat(0.3), 1e-5));
        let red = rgb_from_samples(&[[590.0, 0.0], [600.0, 1.0], [700.0, 1.0]], Role::Material);
        assert!(red.x > 0.7 && red.y < 0.05);
    }
}
