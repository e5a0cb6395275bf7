//! A BSDF that a user wrote.

/// The most floats that a BSDF's inputs may take in all.
pub const MAX_CUSTOM_INPUTS: usize = 16;

type Triple = [f32; 3];

/// The three functions of a WGSL BSDF, written again in Rust for the CPU.
///
/// Each takes the numbers of the BSDF's inputs, in the order in which its definition lists them. Directions are unit
/// vectors that point away from the surface, in a frame whose Z is the normal.
#[derive(Clone, Copy, Debug)]
pub struct BsdfTwin {
    /// The BSDF, without a cosine, for a view and a light.
    pub evaluate: fn(&[f32], Triple, Triple) -> Triple,
    /// Samples a direction, given a view and three random numbers. It returns zeros if sampling fails.
    pub sample: fn(&[f32], Triple, Triple) -> Triple,
    /// The density over solid angle with which `sample` draws a light, for a view.
    pub density: fn(&[f32], Triple, Triple) -> f32,
}

impl PartialEq for BsdfTwin {
    fn eq(&self, other: &Self) -> bool {
        let addresses = |it: &Self| [it.evaluate as usize, it.sample as usize, it.density as usize];
        addresses(self) == addresses(other)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct CustomBsdf {
    pub name: String,
    /// The file name that errors give for the source.
    pub file: String,
    pub source: String,
    /// The members of its struct `Inputs`, each with its number of floats.
    pub inputs: Vec<(String, u8)>,
    pub transmits: bool,
    pub twin: Option<BsdfTwin>,
}
