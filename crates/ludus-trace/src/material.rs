//! From a material and a surface point to a BSDF and an emission. Twin of `material.wgsl`.

use crate::RayScene;
use crate::bsdf::Bsdf;
use crate::cosine_power::CosinePower;
use crate::custom::Custom;
use crate::dielectric::{Interface, is_smooth};
use crate::finish::Finished;
use crate::layered::Layered;
use crate::microfacet::SMOOTH_ALPHA;
use crate::multiple_scattering::paint_albedo;
use crate::opaque::{Conductor, Opaque};
use crate::shading::{Shading, has_choice};
use crate::surface::SurfacePoint;
use crate::texture::{paint_at, scalar_at};
use crate::vertices::{MeshPoint, color_at, uv_at};
use glam::{Vec2, Vec3, Vec3A};
use ludus_scene::program::{Input, run_program};
use ludus_scene::{Coat, EmissionKind, Finish, Material, Metal, Paint, Roughness, Scene, Surface};

/// The least perceptual roughness of the glTF model's opaque part, which has no smooth lobe. Its square is about
/// twice [`SMOOTH_ALPHA`].
pub const MIN_ROUGHNESS: f32 = 0.045;

/// The material that shades this hit, with every mix decided, and what is left of the number that decided them.
/// `u` is called only if the material has a choice to make.
#[inline(always)]
pub fn choose_part<'a>(scene: &'a RayScene, surface: &SurfacePoint, u: impl FnOnce() -> f32) -> (&'a Shading, f32) {
    let mut material = &scene.materials[surface.material];
    let mut u = if has_choice(material) { u() } else { 0.0 };
    while let Surface::Mix { materials, weight } = &material.surface {
        let mut weight = scalar_at(&scene.scene, weight, &surface.at);
        run_at(&scene.scene, material, &surface.at, |_, value| weight = value.x);
        let weight = weight.clamp(0.0, 1.0);
        let (part, share) = if u < weight { (1, u / weight) } else { (0, (u - weight) / (1.0 - weight)) };
        (material, u) = (&scene.materials[materials[part]], share.min(1.0 - f32::EPSILON));
    }
    (material, u)
}

fn run_at(scene: &Scene, material: &Material, at: &MeshPoint, store: impl FnMut(Input, Vec3)) {
    let sample = |map: &ludus_scene::TextureMap, point| map.sample(&scene.textures[map.texture], point);
    run_program(&material.program, |is_second| uv_at(scene, at, is_second), sample, store)
}

/// The BSDF for a path that arrives at the front of the surface, or at its back. `material` and `u` are from
/// [`choose_part`].
#[inline]
pub fn bsdf_at(rays: &RayScene, material: &Material, at: &MeshPoint, at_front: bool, u: f32) -> Bsdf {
    let finish = material.finish.as_deref();
    if material.program.is_empty() {
        return bsdf_of(rays, (&material.surface, &material.coat, finish), at, at_front, u);
    }
    let (mut surface, mut coat) = (material.surface.clone(), material.coat);
    run_at(&rays.scene, material, at, |input, value| input.set(&mut surface, &mut coat, value.into(), 0));
    bsdf_of(rays, (&surface, &coat, finish), at, at_front, u)
}

type Layers<'a> = (&'a Surface, &'a Option<Coat>, Option<&'a Finish>);

#[inline]
fn bsdf_of(rays: &RayScene, (surface, coat, finish): Layers, at: &MeshPoint, at_front: bool, u: f32) -> Bsdf {
    let scene = &rays.scene;
    let color_of = |paint: &Paint| {
        let color = paint_at(scene, paint, at);
        if rays.has_vertex_colors { color * Vec3A::from_vec4(color_at(scene, at)) } else { color }.min(Vec3A::ONE)
    };
    let boundary = |eta: f32, alpha| Interface { eta: if at_front { eta } else { 1.0 / eta }, alpha };
    let base = match surface {
        Surface::Diffuse { reflectance } => Opaque::Diffuse { albedo: color_of(reflectance) },
        Surface::Conductor { metal, roughness } => Opaque::Conductor(conductor_at(scene, metal, roughness, at)),
        Surface::DiffuseConductorMix { reflectance, metal, roughness, weight } => {
            let conductor = conductor_at(scene, metal, roughness, at);
            Opaque::DiffuseConductorMix {
                albedo: color_of(reflectance),
                conductor: Conductor { alpha: conductor.alpha.max(Vec2::splat(SMOOTH_ALPHA)), ..conductor },
                weight: scalar_at(scene, weight, at).min(1.0),
            }
        }
        Surface::DiffuseTransmission { reflectance, transmittance } => {
            let transmittance = paint_at(scene, transmittance, at).min(Vec3A::ONE);
            return Bsdf::DiffuseTransmission { albedo: color_of(reflectance), transmittance };
        }
        Surface::Dielectric { eta, roughness } => {
            return Bsdf::Dielectric { interface: boundary(*eta, alpha_at(scene, roughness, at)), tint: Vec3A::ONE };
        }
        Surface::ThinDielectric { eta } => return Bsdf::ThinDielectric { eta: *eta },
        Surface::MetallicRoughness { base_color, metallic, roughness, eta, transmission, is_solid } => {
            let [metallic, roughness, transmission] =
                [metallic, roughness, transmission].map(|scalar| scalar_at(scene, scalar, at).min(1.0));
            let (color, glass) = (color_of(base_color), (1.0 - metallic) * transmission);
            if u < glass {
                let alpha = Vec2::splat(roughness * roughness);
                // A solid is crossed twice, and tints once in all.
                let (interface, tint) = (boundary(*eta, alpha), color.sqrt());
                return match is_solid {
                    true if is_smooth(interface) => Bsdf::Dielectric { interface, tint },
                    true => Bsdf::RoughSolid { interface, tint },
                    false => Bsdf::Sheet { interface: Interface { eta: *eta, alpha }, tint: color },
                };
            }
            let metallic = (metallic / (1.0 - glass)).min(1.0);
            let (head_on, alpha) = (((eta - 1.0) / (eta + 1.0)).powi(2), roughness.max(MIN_ROUGHNESS).powi(2));
            if let Some(finish) = finish {
                return Bsdf::Finished(finished_at(scene, finish, at, color.into(), [metallic, head_on, alpha]));
            }
            Opaque::MetallicRoughness {
                albedo: paint_albedo(color, metallic, head_on),
                normal_reflectance: Vec3A::splat(head_on).lerp(color, metallic),
                alpha: Vec2::splat(alpha),
            }
        }
        Surface::CosinePower { base_color, roughness, weights, powers, .. } => {
            let exponents = ((1.0 - scalar_at(scene, roughness, at).min(1.0)) * *powers).into();
            return Bsdf::CosinePower(CosinePower {
                color: color_of(base_color),
                weights: (*weights).into(),
                exponents,
            });
        }
        Surface::Custom { bsdf, inputs, color } => {
            let (inputs, color) = (*inputs, color_of(color).into());
            return Bsdf::Custom(Custom { inputs, color, transmits: bsdf.transmits, twin: bsdf.twin });
        }
        Surface::Mix { .. } => unreachable!("`choose_part` never returns a mix"),
    };
    let Some(coat) = coat else { return Bsdf::Opaque(base) };
    let base = match base {
        // The metal's index is relative to the coat that it lies under.
        Opaque::Conductor(bare) => {
            Opaque::Conductor(Conductor { eta: bare.eta / coat.eta, k: bare.k / coat.eta, ..bare })
        }
        other => other,
    };
    let interface = Interface { eta: coat.eta, alpha: alpha_at(scene, &coat.roughness, at) };
    Bsdf::Layered(Layered { coat: interface, thickness: coat.thickness, base })
}

/// The coat's normal is left at that of the shading frame.
fn finished_at(
    scene: &Scene,
    finish: &Finish,
    at: &MeshPoint,
    color: Vec3,
    [metallic, head_on, alpha]: [f32; 3],
) -> Finished {
    let [specular, anisotropy, sheen_roughness, clearcoat, clearcoat_roughness] =
        [&finish.specular, &finish.anisotropy, &finish.sheen_roughness, &finish.clearcoat, &finish.clearcoat_roughness]
            .map(|scalar| scalar_at(scene, scalar, at).min(1.0));
    let tinted = (head_on * paint_at(scene, &finish.specular_color, at).to_vec3()).min(Vec3::ONE) * specular;
    Finished {
        albedo: paint_albedo(color.into(), metallic, tinted.max_element()).into(),
        normal_reflectance: tinted.lerp(color, metallic),
        untinted_reflectance: Vec3::splat(tinted.max_element()).lerp(color, metallic),
        grazing_reflectance: specular + (1.0 - specular) * metallic,
        alpha: Vec2::new(alpha + (1.0 - alpha) * anisotropy * anisotropy, alpha),
        sheen_color: paint_at(scene, &finish.sheen_color, at).min(Vec3A::ONE).into(),
        sheen_roughness,
        clearcoat,
        clearcoat_alpha: clearcoat_roughness.max(MIN_ROUGHNESS).powi(2),
        clearcoat_normal: Vec3::Z,
    }
}

/// Neither width is zero, so that a surface may be smooth along one axis alone.
#[inline(always)]
fn alpha_at(scene: &Scene, roughness: &Roughness, at: &MeshPoint) -> Vec2 {
    let widths = Vec2::new(scalar_at(scene, &roughness.widths[0], at), scalar_at(scene, &roughness.widths[1], at));
    if roughness.is_squared { widths.sqrt() } else { widths }.max(Vec2::splat(1e-4))
}

#[inline(always)]
fn conductor_at(scene: &Scene, metal: &Metal, roughness: &Roughness, at: &MeshPoint) -> Conductor {
    let (eta, k) = match metal {
        Metal::Index { eta, k } => (eta.to_vec3a(), k.to_vec3a()),
        Metal::Reflectance(reflectance) => (Vec3A::ONE, extinction_for(paint_at(scene, reflectance, at))),
    };
    Conductor { eta, k, alpha: alpha_at(scene, roughness, at) }
}

/// The `k` at which a conductor with an `eta` of one has this reflectance head on.
fn extinction_for(reflectance: Vec3A) -> Vec3A {
    let reflectance = reflectance.min(Vec3A::splat(0.9999));
    2.0 * (reflectance / (1.0 - reflectance)).sqrt()
}

/// The radiance that leaves the surface along `direction`.
#[inline(always)]
pub fn emission_at(scene: &RayScene, surface: &SurfacePoint, direction: Vec3A) -> Vec3A {
    let material = &scene.materials[surface.material];
    if !(material.glows && (material.emission.two_sided || direction.dot(surface.geometric_normal) > 0.0)) {
        return Vec3A::ZERO;
    }
    let radiance = paint_at(&scene.scene, &material.emission.radiance, &surface.at);
    if material.emission.kind == EmissionKind::Unlit {
        radiance * Vec3A::from_vec4(color_at(&scene.scene, &surface.at))
    } else {
        radiance
    }
}

/// The absorption along a ray that leaves the surface along `direction`, for a path that came through `current`.
#[inline(always)]
pub fn medium_towards(scene: &RayScene, surface: &SurfacePoint, direction: Vec3A, current: Vec3A) -> Vec3A {
    match &scene.materials[surface.material].media {
        Some(media) if direction.dot(surface.shading_normal) > 0.0 => media.in_front.into(),
        Some(media) => media.behind.into(),
        None => current,
    }
}

/// The share of light that crosses a distance, by Beer's law.
#[inline(always)]
pub fn transmittance(absorption: Vec3A, distance: f32) -> Vec3A {
    if absorption == Vec3A::ZERO { Vec3A::ONE } else { (-absorption.min(Vec3A::splat(1e8)) * distance).exp() }
}
