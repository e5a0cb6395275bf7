//! Where a material came from, as far as that matters to a renderer or to its repair.

use crate::Material;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    /// The material came from a scene file or a program.
    #[default]
    Plain,
    /// The material came from a definition. The kernels of a scene that has one can run any definition, so that a new
    /// one needs no new shader.
    Defined {
        /// What raster draws, where it cannot draw the material itself.
        stand_in: Option<Box<Material>>,
        /// How the stand-in differs from the material.
        approximation: Option<&'static str>,
        /// Whether the material exists only as a part of a mix.
        is_part: bool,
    },
    /// The material could not be imported, and is drawn in purple.
    Unresolved(Box<Unresolved>),
}

/// What is known of a material that could not be imported.
#[derive(Clone, Debug, PartialEq)]
pub struct Unresolved {
    /// Why the import failed, in the words of the reported loss.
    pub reason: String,
    /// Its source's own names and values, as text.
    pub source: Vec<(String, String)>,
    /// As much of the material as could be read.
    pub recovered: Material,
}

impl Unresolved {
    pub const MAX_VALUES: usize = 64;
    pub const MAX_CHARACTERS: usize = 256;
}

impl Origin {
    pub fn is_defined(&self) -> bool {
        matches!(self, Self::Defined { .. })
    }

    pub fn is_part(&self) -> bool {
        matches!(self, Self::Defined { is_part: true, .. })
    }

    pub fn unresolved(&self) -> Option<&Unresolved> {
        if let Self::Unresolved(unresolved) = self { Some(unresolved) } else { None }
    }

    /// The stand-in or the recovered material, if there is one.
    pub(crate) fn held_mut(&mut self) -> Option<&mut Material> {
        match self {
            Self::Plain => None,
            Self::Defined { stand_in, .. } => stand_in.as_deref_mut(),
            Self::Unresolved(unresolved) => Some(&mut unresolved.recovered),
        }
    }
}
