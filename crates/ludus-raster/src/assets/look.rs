//! Approximates each of the tracers' materials with raster's single BRDF.

use crate::records::Look;
use glam::{Vec2, Vec3};
use ludus_math::color::luminance;
use ludus_scene::{
    Bump, Coat, EmissionKind, Material, MaterialId, Metal, Origin, Paint, Principled, Roughness, Scalar, Scene,
    Surface, TextureMap,
};
use ludus_shading::{fresnel_conductor, fresnel_dielectric};

/// A material's surface, coat and bump.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recipe {
    color: Paint,
    metallic: Scalar,
    roughness: Scalar,
    transmission: Scalar,
    bump: Option<Bump>,
    /// The fields that have no map.
    fixed: Look,
    /// What the recipe leaves out.
    pub approximation: Option<&'static str>,
}

fn head_on(eta: f32) -> f32 {
    ((eta - 1.0) / (eta + 1.0)).powi(2)
}

fn mean_of(scene: &Scene, map: Option<TextureMap>) -> glam::Vec4 {
    let Some(map) = map else { return glam::Vec4::ONE };
    // Points of the R2 sequence, which no pattern in the texture lines up with.
    let point = |k: u16| (f32::from(k) * Vec2::new(0.754_877_7, 0.569_840_3) + 0.5).fract();
    (0..256).map(|k| map.sample(&scene.textures[map.texture], point(k)) / 256.0).sum()
}

/// What raster leaves out of a material, as a phrase that follows the word "raster" in a note.
pub fn approximation(scene: &Scene, id: MaterialId) -> Option<&'static str> {
    let mut recipes = Vec::new();
    for material in scene.materials.values().take(id.0 as usize + 1) {
        recipes.push(Recipe::new(scene, material, &recipes));
    }
    recipes.pop()?.approximation
}

impl Recipe {
    /// `earlier` holds the recipes of the materials before this one, which a mix draws on.
    pub fn new(scene: &Scene, material: &Material, earlier: &[Recipe]) -> Self {
        if let Origin::Defined { stand_in: Some(stand_in), approximation, .. } = &material.origin {
            let recipe = Self::new(scene, stand_in, earlier);
            return Self { approximation: approximation.or(recipe.approximation), ..recipe };
        }
        let fixed = Look { coat: [1.0, 0.0], roughness_power: 1.0, tint_power: 1.0, ..Look::default() };
        let plain = Self { roughness: 1.0.into(), bump: material.bump, fixed, ..Self::default() };
        let matte = |color: Paint| Self { color, ..plain };
        let glass = |reflectance| Self { transmission: 1.0.into(), ..matte(Vec3::ONE.into()) }.layered(reflectance);
        let under = material.coat.map_or(1.0, |coat| coat.eta);
        let color_of = |metal: Metal| match metal {
            Metal::Index { eta, k } => fresnel_conductor(1.0, eta / under, k / under).into(),
            Metal::Reflectance(paint) => paint,
        };
        let recipe = match material.surface {
            Surface::Diffuse { reflectance } => matte(reflectance),
            Surface::DiffuseTransmission { reflectance, .. } => {
                matte(reflectance).noting("lets no light through matte sheets")
            }
            Surface::Conductor { metal, roughness } => Self { metallic: 1.0.into(), ..matte(color_of(metal)) }
                .noting("gives metals Schlick's Fresnel term, and mirrors show only lights and the environment")
                .rough(roughness),
            Surface::DiffuseConductorMix { reflectance, metal, roughness, weight } => {
                let metal = color_of(metal);
                let metal = (metal.factor * mean_of(scene, metal.map).truncate()).min(Vec3::ONE).into();
                Self { metallic: weight, fixed: Look { metal, has_metal: 1, ..fixed }, ..matte(reflectance) }
                    .rough(roughness)
            }
            Surface::Dielectric { eta, roughness } => glass(head_on(eta)).rough(roughness),
            // Both faces of the pane reflect.
            Surface::ThinDielectric { eta } => {
                Self { roughness: 0.0.into(), ..glass(2.0 / (1.0 + 1.0 / head_on(eta))) }
            }
            Surface::MetallicRoughness { base_color, metallic, roughness, eta, transmission, is_solid } => {
                let fixed = Look { tint_power: if is_solid && !material.culls_back { 0.5 } else { 1.0 }, ..fixed };
                let plain = Self { metallic, roughness, transmission, fixed, ..matte(base_color) };
                material
                    .principled
                    .as_ref()
                    .map_or(plain.layered(head_on(eta)), |it| plain.with_principled(scene, it, head_on(eta)))
            }
            Surface::CosinePower { base_color: color, .. } | Surface::Custom { color, .. } => matte(color),
            Surface::Mix { materials, weight } => {
                let share = (weight.factor * mean_of(scene, weight.map)[usize::from(weight.channel)]).clamp(0.0, 1.0);
                let [first, second] = materials.map(|part| earlier[part.0 as usize]);
                let mut heavier = if share > 0.5 { second } else { first };
                if first.color.map == second.color.map {
                    heavier.color.factor = first.color.factor.lerp(second.color.factor, share);
                }
                return heavier.noting("draws a mix as its heavier part");
            }
        };
        match material.coat {
            Some(_) if recipe.metallic.factor > 0.0 => {
                recipe.noting("draws a coated metal without the coat's own gloss")
            }
            Some(coat) => recipe.coated(coat),
            None if recipe.transmission.factor > 0.0 => {
                recipe.noting("draws glass as a tint, with no refraction, blur or absorption")
            }
            None => recipe,
        }
    }

    fn noting(self, approximation: &'static str) -> Self {
        Self { approximation: Some(approximation), ..self }
    }

    fn layered(self, dielectric_reflectance: f32) -> Self {
        Self { fixed: Look { dielectric_reflectance, dielectric_grazing: 1.0, is_layered: 1, ..self.fixed }, ..self }
    }

    fn with_principled(self, scene: &Scene, principled: &Principled, head_on: f32) -> Self {
        let tint = principled.specular_color.factor * mean_of(scene, principled.specular_color.map).truncate();
        let strength = principled.specular.factor
            * mean_of(scene, principled.specular.map)[usize::from(principled.specular.channel)];
        let layered = self.layered((head_on * luminance(tint)).min(1.0) * strength);
        Self { fixed: Look { dielectric_grazing: strength, ..layered.fixed }, ..layered }
            .noting("draws no clear coat, sheen or anisotropy, and a specular tint as its mean grey")
    }

    fn rough(self, Roughness { widths: [along, across], is_squared }: Roughness) -> Self {
        let wider = if along.factor < across.factor { across } else { along };
        let factor = (along.factor * across.factor).sqrt().max(0.1 * wider.factor);
        let fixed = Look { roughness_power: if is_squared { 0.25 } else { 0.5 }, ..self.fixed };
        let round = Self { roughness: Scalar { factor, ..wider }, fixed, ..self };
        if along == across { round } else { round.noting("draws anisotropic gloss as round") }
    }

    /// The light that bounces between the base and a smooth coat sums to a geometric series.
    ///
    /// Saunderson 1942, "Calculation of the Color of Pigmented Plastics".
    fn coated(self, coat: Coat) -> Self {
        let eta = coat.eta.max(1.0);
        let cosines = (0..64u8).map(|k| (f32::from(k) + 0.5) / 64.0);
        let reflected_outside: f32 = cosines.map(|cosine| cosine * fresnel_dielectric(cosine, eta) / 32.0).sum();
        // Refracted light crosses the coat twice, at a steep angle. Light that the coat reflects back inside crosses it
        // at a shallow angle.
        let leaving = (1.0 - reflected_outside) / (eta * eta);
        let series = [(-2.3 * coat.thickness).exp() * leaving, (1.0 - leaving) * (-5.0 * coat.thickness).exp()];
        let coated = Self { fixed: Look { coat: series, ..self.fixed }, ..self }.layered(head_on(eta));
        coated.noting("draws coats with a closed form, in place of a random walk").rough(coat.roughness)
    }

    /// The record, and its maps with their channels in the order of `material.wgsl`.
    pub fn finish(&self, material: &Material) -> (Look, [(Option<TextureMap>, u8); crate::device::layouts::MAP_COUNT]) {
        let (emission, alpha) = (material.emission, material.opacity.map_or(1.0.into(), |opacity| opacity.alpha));
        let (normal_scale, height_scale) = match self.bump {
            Some(Bump::Normals { scale, .. }) => (scale, 0.0),
            Some(Bump::Heights { scale, .. }) => (0.0, scale),
            None => (0.0, 0.0),
        };
        let look = Look {
            color: self.color.factor.into(),
            alpha: alpha.factor,
            emission: emission.radiance.factor.into(),
            cutoff: material.opacity.map_or(0.0, |opacity| opacity.cutoff.unwrap_or(-1.0)),
            metallic: self.metallic.factor,
            transmission: self.transmission.factor,
            roughness: self.roughness.factor,
            normal_scale,
            height_scale,
            emits_behind: emission.two_sided.into(),
            is_unlit: (emission.kind == EmissionKind::Unlit).into(),
            may_be_pane: material.may_be_pane().into(),
            ..self.fixed
        };
        let of = |scalar: Scalar| (scalar.map, scalar.channel);
        let (color, glow, bump) = (self.color.map, emission.radiance.map, self.bump.as_ref().map(Bump::map));
        (
            look,
            [(color, 0), of(self.metallic), of(self.roughness), (glow, 0), of(alpha), of(self.transmission), (bump, 0)],
        )
    }
}
