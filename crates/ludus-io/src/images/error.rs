//! The error that every decoder gives for a damaged image.

use ludus_core::Error;

pub(super) fn unreadable(reason: impl std::fmt::Display) -> Error {
    Error::malformed(
        format!("cannot decode the image: {reason}"),
        "save it again as PNG, JPEG, WebP, TGA, BMP, TIFF, EXR, HDR or PFM",
    )
}
