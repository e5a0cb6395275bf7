//! What an estimator may need of a material.

use crate::scene::Contents;
use crate::{Material, MaterialId, Surface};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guarantee {
    /// No light passes through.
    Reflection,
    /// A sample is a function of three numbers, with an exact density.
    FixedDimension,
    /// The same numbers give the same sample again.
    Replayable,
    /// The fields of a `MaterialSample` describe the material completely.
    BuiltInModel,
}

impl Guarantee {
    pub const ALL: [Self; 4] = [Self::Reflection, Self::FixedDimension, Self::Replayable, Self::BuiltInModel];

    /// Why a material, or a part of it, does not give this guarantee.
    pub fn lack(self, scene: &Contents, id: MaterialId) -> Option<&'static str> {
        scene.with_parts(id).find_map(|part| self.own_lack(&scene.materials[part]))
    }

    fn own_lack(self, material: &Material) -> Option<&'static str> {
        use Surface::*;
        match (self, &material.surface) {
            (Self::Reflection, _) if material.transmits() => Some("lets light through"),
            (Self::FixedDimension | Self::Replayable, CosinePower { is_fixed_dimension: false, .. }) => {
                Some("is a BRDF program that does not declare \"fixed_dimension\": true")
            }
            (Self::FixedDimension, _) if material.coat.is_some() => Some("takes a random walk through its layer"),
            (Self::FixedDimension, Mix { .. }) => Some("chooses one of its parts at random"),
            (Self::FixedDimension, MetallicRoughness { .. }) if material.transmits() => {
                Some("chooses at random whether it is glass")
            }
            (Self::BuiltInModel, CosinePower { .. }) => Some("is a BRDF program"),
            (Self::BuiltInModel, Custom { .. }) => Some("has a BSDF of its own"),
            (Self::BuiltInModel, _) if material.principled.is_some() => {
                Some("has a clear coat, a sheen, anisotropy or a specular tint")
            }
            // A new kind of surface must say here what it guarantees.
            (_, Diffuse { .. } | DiffuseTransmission { .. } | Conductor { .. } | DiffuseConductorMix { .. })
            | (_, Dielectric { .. } | ThinDielectric { .. } | MetallicRoughness { .. } | Mix { .. })
            | (_, CosinePower { .. } | Custom { .. }) => None,
        }
    }
}
