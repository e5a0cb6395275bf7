//! What a caller may choose about an import.

use crate::source::unpacked_extension;
use ludus_core::{Error, ErrorCode, Location, Result};
use std::path::Path;

/// Which of the states that a glTF file holds is read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Poses the animations at this time. Without it, the scene is at rest.
    pub seconds: Option<f64>,
    /// The one animation to pose, by its name or its number.
    pub animation: Option<String>,
    /// The name of a material variant.
    pub variant: Option<String>,
}

impl LoadOptions {
    pub(crate) fn check(&self, path: &Path) -> Result<()> {
        let (message, help) = if self.seconds.is_some_and(|it| !it.is_finite()) {
            ("the time is not finite", "give a number of seconds")
        } else if *self != Self::default() && !["gltf", "glb"].contains(&unpacked_extension(path).as_str()) {
            (
                "only a glTF file has animations and variants",
                "leave out the time, the animation and the variant; a World takes them from `ludus import`",
            )
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorCode::InvalidSettings, message, help).at(Location::file(path)))
    }
}
