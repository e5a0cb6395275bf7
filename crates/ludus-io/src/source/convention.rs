//! How a scene's format wants the images that it names to be read.

/// Whose rules an EXR file is read by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// The image is the display window. Colours are converted from its chromaticities, and its white becomes ours.
    /// What is read as `Encoding::Linear` is data, and is not converted.
    Standard,
    /// The image is the data window. Colours are converted, and the white is not adapted.
    Pbrt,
    /// The image is the data window. Colours are converted, and white stays white, as a reflectance's does.
    PbrtReflectance,
    /// The image is the data window, and its numbers stay as they are.
    PbrtData,
}
