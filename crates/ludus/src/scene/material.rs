use crate::{MaterialId, Paint};
use glam::Vec3;
use ludus_scene::{Bump, Coat, Media, Metal, Opacity, Scalar, Surface};

/// How a surface scatters light, and what it emits. A material is checked when it is added to a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Material(pub(crate) ludus_scene::Material);

impl Material {
    /// A matte surface.
    pub fn diffuse(reflectance: impl Into<Paint>) -> Self {
        Self(Surface::Diffuse { reflectance: reflectance.into().0 }.into())
    }

    /// A metal with the index of refraction `eta + i k`. `alpha` is its GGX width, and zero makes a mirror.
    pub fn conductor(eta: [f32; 3], k: [f32; 3], alpha: f32) -> Self {
        Self(
            Surface::Conductor { metal: Metal::Index { eta: eta.into(), k: k.into() }, roughness: [alpha; 2].into() }
                .into(),
        )
    }

    /// Solid, smooth glass. The mesh should be closed, and face outwards.
    pub fn dielectric(eta: f32) -> Self {
        Self(Surface::Dielectric { eta, roughness: Default::default() }.into())
    }

    /// A matte sheet that also lets light through, such as paper or a leaf.
    pub fn diffuse_transmission(reflectance: impl Into<Paint>, transmittance: impl Into<Paint>) -> Self {
        let (reflectance, transmittance) = (reflectance.into().0, transmittance.into().0);
        Self(Surface::DiffuseTransmission { reflectance, transmittance }.into())
    }

    /// A colour that looks the same in any light. It is not sampled as a light.
    pub fn unlit(color: impl Into<Paint>) -> Self {
        Self(ludus_scene::Material::unlit(color.into().0))
    }

    /// Scatters as one of two materials that the scene already has: the second, with the chance in `weight`'s red.
    pub fn mix(first: MaterialId, second: MaterialId, weight: impl Into<Paint>) -> Self {
        Self(Surface::Mix { materials: [first, second], weight: weight.into().0.into() }.into())
    }

    /// A sheet of glass, such as a window pane, modelled by one surface.
    pub fn thin_dielectric(eta: f32) -> Self {
        Self(Surface::ThinDielectric { eta }.into())
    }

    /// The glTF model. `metallic` and `roughness` run from 0 to 1.
    pub fn metallic_roughness(base_color: impl Into<Paint>, metallic: f32, roughness: f32) -> Self {
        Self(Surface::metallic_roughness(base_color.into().0, metallic.into(), roughness.into()).into())
    }

    /// Gives a conductor or solid glass these GGX widths, along the tangent and across it. Other surfaces stay as they are.
    pub fn with_ggx_widths(mut self, along: f32, across: f32) -> Self {
        if let Surface::Conductor { roughness, .. } | Surface::Dielectric { roughness, .. } = &mut self.0.surface {
            *roughness = [along, across].into();
        }
        self
    }

    /// Puts a clear coat, with an index and a GGX width, over a diffuse surface or a conductor.
    pub fn with_coat(mut self, eta: f32, alpha: f32) -> Self {
        self.0.coat = Some(Coat { eta, roughness: [alpha; 2].into(), thickness: Coat::DEFAULT_THICKNESS });
        self
    }

    /// Fills the solid behind the surface with a medium that keeps `exp(-absorption * distance)` of the light.
    pub fn with_absorption(mut self, absorption: [f32; 3]) -> Self {
        self.0.media = Some(Media { behind: absorption.into(), in_front: Vec3::ZERO });
        self
    }

    /// Tilts the shading normal by a texture of tangent-space normals, whose green points up the image.
    pub fn with_normal_map(mut self, normals: impl Into<Paint>, scale: f32) -> Self {
        self.0.bump = normals.into().0.map.map(|map| Bump::Normals { map, scale });
        self
    }

    /// Tilts the shading normal as if a texture's red raised the surface, by `height` in world units where it is one.
    pub fn with_bump_map(mut self, heights: impl Into<Paint>, height: f32) -> Self {
        self.0.bump = heights.into().0.map.map(|map| Bump::Heights { map, scale: height });
        self
    }

    /// Cuts holes by `alpha`'s red factor, times the alpha of its texture and of the vertex colours. With a cutoff, the
    /// surface is whole where that reaches the cutoff, and absent elsewhere. Without, it is the chance of a hit.
    pub fn with_alpha(mut self, alpha: impl Into<Paint>, cutoff: Option<f32>) -> Self {
        self.0.opacity = Some(Opacity { alpha: Scalar { channel: 3, ..alpha.into().0.into() }, cutoff });
        self
    }

    /// Lets a camera see through the side from which corners run clockwise. Light still meets both sides.
    pub fn with_back_culled(mut self) -> Self {
        self.0.culls_back = true;
        self
    }

    /// Emits this radiance from the front.
    pub fn with_emission(mut self, radiance: impl Into<Paint>) -> Self {
        self.0.emission.radiance = radiance.into().0;
        self
    }

    /// Emits from the back as well as the front.
    pub fn with_two_sided_emission(mut self, radiance: impl Into<Paint>) -> Self {
        self.0.emission.two_sided = true;
        self.with_emission(radiance)
    }
}
