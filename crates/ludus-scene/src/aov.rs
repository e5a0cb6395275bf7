//! The images that a render can give besides its colour, and their names.

use crate::Component;
use ludus_core::{Error, ErrorCode, Result};

/// An image that shows what went into a render.
///
/// The albedo and the normals are means over a pixel's first 16 samples, and a Cryptomatte over its first 64, or over all if
/// the render takes fewer. The rest of what the camera sees is taken at the pixel's centre. Where it sees nothing, they are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aov {
    /// All of the light, or a share of it.
    Light(Component),
    /// The surface's colour. For a metal, its reflectance head on.
    Albedo,
    /// The normal that shades, after normal and bump maps, in world space and on the camera's side.
    ShadingNormal,
    /// The triangle's own normal, in world space and on the camera's side.
    GeometricNormal,
    /// The distance along the camera's axis, in every channel.
    Depth,
    /// The point in world space.
    Position,
    /// The first texture coordinates, in red and green.
    Uv,
    /// The numbers of the instance, of the triangle in its mesh, and of the material. Each is -1 where there is none.
    Ids,
    /// One where there is a surface, in every channel.
    Mask,
    /// The colour's alpha, in every channel.
    Alpha,
    /// In a sequence: how many pixels to the right and down a point moves until the next frame, in red and green.
    Motion,
    /// The same, to where the point was in the frame before.
    MotionBack,
    /// A Cryptomatte of the objects, by their names. Only an EXR file holds more of it than a preview.
    ObjectMatte,
    /// A Cryptomatte of the materials.
    MaterialMatte,
    /// All the light groups, as the layers of an EXR file. [`Component::Group`] is one of them as an image.
    LightGroups,
    /// How many samples the pixel has taken, in every channel.
    Samples,
}

impl Aov {
    /// The colour itself.
    pub const COLOR: Self = Self::Light(Component::Total);

    /// In the order in which they are written.
    const NAMES: [(&str, Self); 22] = [
        ("color", Self::COLOR),
        ("emission", Self::Light(Component::Emission)),
        ("direct", Self::Light(Component::Direct)),
        ("indirect", Self::Light(Component::Indirect)),
        ("albedo", Self::Albedo),
        ("normal", Self::ShadingNormal),
        ("geometric-normal", Self::GeometricNormal),
        ("depth", Self::Depth),
        ("position", Self::Position),
        ("uv", Self::Uv),
        ("ids", Self::Ids),
        ("mask", Self::Mask),
        ("alpha", Self::Alpha),
        ("samples", Self::Samples),
        ("diffuse", Self::Light(Component::Diffuse)),
        ("glossy", Self::Light(Component::Glossy)),
        ("transmission", Self::Light(Component::Transmission)),
        ("light-groups", Self::LightGroups),
        ("motion", Self::Motion),
        ("motion-back", Self::MotionBack),
        ("cryptomatte-object", Self::ObjectMatte),
        ("cryptomatte-material", Self::MaterialMatte),
    ];
    const ALIASES: [(&str, Self); 4] =
        [("colour", Self::COLOR), ("beauty", Self::COLOR), ("shading-normal", Self::ShadingNormal), ("id", Self::Ids)];

    /// Every name that [`Self::named`] takes, but for other spellings.
    #[doc(hidden)]
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::NAMES.map(|it| it.0).into_iter().chain(["cryptomatte", "all"])
    }

    /// As the command line names it.
    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|it| it.1 == self).map_or("light-group", |it| it.0)
    }

    /// The AOVs that a name of the command line stands for. `cryptomatte` is both of those, and `all` is those up to the ids.
    pub fn named(name: &str) -> Result<Vec<Self>> {
        let all = Self::NAMES.map(|it| it.1).into_iter();
        match (name, Self::NAMES.iter().chain(&Self::ALIASES).find(|it| it.0 == name)) {
            (_, Some(&(_, aov))) => Ok(vec![aov]),
            ("cryptomatte", _) => Ok(vec![Self::ObjectMatte, Self::MaterialMatte]),
            ("all", _) => Ok(all.take_while(|&it| it != Self::Mask).collect()),
            _ => {
                let help = format!("use one of {}", Vec::from_iter(Self::names()).join(", "));
                Err(Error::new(ErrorCode::InvalidSettings, format!("there is no AOV \"{name}\""), help))
            }
        }
    }

    /// The colour, and then each of these once.
    #[doc(hidden)]
    pub fn with_color(aovs: &[Self]) -> Vec<Self> {
        Self::NAMES.map(|it| it.1).into_iter().filter(|it| *it == Self::COLOR || aovs.contains(it)).collect()
    }

    /// Whether it is radiance, which is tone-mapped for a screen.
    pub fn is_light(self) -> bool {
        matches!(self, Self::Light(_))
    }

    #[doc(hidden)]
    pub fn is_cryptomatte(self) -> bool {
        matches!(self, Self::ObjectMatte | Self::MaterialMatte)
    }

    /// Whether it is made of the render's samples, and not of rays of its own.
    #[doc(hidden)]
    pub fn needs_samples(self) -> bool {
        self.is_light() || matches!(self, Self::Alpha | Self::LightGroups | Self::Samples)
    }
}
