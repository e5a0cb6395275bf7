/// What a denoiser favours. It sets how many samples the albedo and the normals get, and chooses among Intel's networks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DenoiseQuality {
    /// Speed and little memory, for previews.
    Fast,
    /// A balance of the two.
    #[default]
    Balanced,
    /// The final image.
    High,
}

impl DenoiseQuality {
    /// The guides get these however few the colour has. Otherwise they would share its noise behind glass, and the denoiser
    /// would keep that noise as detail.
    #[doc(hidden)]
    pub fn guide_samples(self) -> u32 {
        [4, 16, 64][self as usize]
    }
}
