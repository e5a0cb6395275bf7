use crate::scene::transform::wide;
use ludus_scene::{ConeFalloff, Emitter};

/// A light that has no surface. For one that has, see [`Material::with_emission`](crate::Material::with_emission).
#[derive(Clone, Debug, PartialEq)]
pub struct Light(pub(crate) ludus_scene::Light);

impl Light {
    fn new(emitter: Emitter, strength: [f32; 3]) -> Self {
        Self(ludus_scene::Light { name: String::new(), emitter, strength: strength.into() })
    }

    /// Shines equally in all directions. One meter away, a facing surface gets an irradiance of `intensity`.
    pub fn point(position: [f32; 3], intensity: [f32; 3]) -> Self {
        Self::new(Emitter::Point { position: wide(position), range: None }, intensity)
    }

    /// A point light that shines along `direction`, and fades between two angles from it.
    pub fn spot(position: [f32; 3], direction: [f32; 3], fade_degrees: [f32; 2], intensity: [f32; 3]) -> Self {
        let [cos_inner, cos_outer] = fade_degrees.map(|degrees| degrees.to_radians().cos());
        let (position, direction, falloff) = (wide(position), direction.into(), ConeFalloff::Squared);
        Self::new(Emitter::Spot { position, range: None, direction, cos_inner, cos_outer, falloff }, intensity)
    }

    /// Fades a point or spot light to nothing at this distance, which lets raster skip it beyond.
    pub fn with_range(mut self, distance: f32) -> Self {
        if let Emitter::Point { range, .. } | Emitter::Spot { range, .. } = &mut self.0.emitter {
            *range = Some(distance);
        }
        self
    }

    /// Shines along `direction` from infinitely far away, and gives a facing surface this irradiance.
    pub fn directional(direction: [f32; 3], irradiance: [f32; 3]) -> Self {
        Self::new(Emitter::Directional { direction: direction.into() }, irradiance)
    }
}
