//! The light that one source sends to a point, and the density of finding it. Twin of `light.wgsl`.
//!
//! Nothing here chooses a source or tests visibility.

use crate::RayScene;
use crate::catalog::{MeshLight, Source};
use crate::environment::{Sky, evaluate_environment, sample_environment};
use crate::geometry::NO_INSTANCE;
use crate::material::emission_at;
use crate::surface::{SurfacePoint, offset_position, surface_at};
use crate::texture::coverage_at;
use crate::traversal::Hit;
use glam::{Vec2, Vec3A};
use ludus_math::UNIT_ROUNDOFF;
use ludus_math::random::unit_float;
use ludus_math::warp::sample_uniform_triangle;
use ludus_scene::{ConeFalloff, EmissionKind, Emitter, Light};

#[derive(Clone, Copy, Debug)]
pub struct IncidentLight {
    /// A unit vector from the receiver.
    pub direction: Vec3A,
    /// The radiance over its density, or an analytic light's irradiance on a facing surface.
    pub weight: Vec3A,
    /// Given the source. Zero for an analytic or hidden light, which no scattered ray can find.
    pub pdf_solid_angle: f32,
    /// Where the shadow ray ends, unless the source is infinitely far away.
    pub endpoint: Option<Vec3A>,
}

/// Samples one source from `receiver`. `None` means that the sample carries no light.
#[inline(always)]
pub fn sample_incident(scene: &RayScene, source: &Source, receiver: Vec3A, bits: [u32; 2]) -> Option<IncidentLight> {
    match source {
        Source::Analytic(id) => incident_from_analytic(&scene.scene.lights[*id], receiver),
        Source::Mesh(light) => sample_mesh_light(scene, light, receiver, bits),
        Source::Environment => {
            let Sky { direction, radiance, pdf_solid_angle } =
                sample_environment(&scene.scene.environment, scene.catalog.texels.as_ref(), bits);
            Some(IncidentLight {
                direction: direction.into(),
                weight: (radiance / pdf_solid_angle).into(),
                pdf_solid_angle,
                endpoint: None,
            })
        }
    }
}

/// A point that is uniform over the light's area.
#[inline(always)]
fn sample_mesh_light(scene: &RayScene, light: &MeshLight, receiver: Vec3A, bits: [u32; 2]) -> Option<IncidentLight> {
    let choice = light.by_area.choose(bits[0]);
    let barycentric = sample_uniform_triangle(Vec2::new(choice.remainder, unit_float(bits[1])));
    let triangle = light.triangles[choice.index as usize];
    let surface = surface_at(scene, &Hit { t: 0.0, triangle, instance: NO_INSTANCE, barycentric });
    incident_from_surface(scene, &surface, receiver, Some(light.area))
}

/// From a point that was drawn evenly over an `area`. Without one, the density is taken as one.
#[inline(always)]
pub fn incident_from_surface(
    scene: &RayScene,
    surface: &SurfacePoint,
    receiver: Vec3A,
    area: Option<f32>,
) -> Option<IncidentLight> {
    let offset = surface.position - receiver;
    let distance = offset.length();
    let direction = offset / distance;
    let cos_light = direction.dot(surface.geometric_normal).abs();
    let radiance = emission_at(scene, surface, -direction);
    if distance == 0.0 || cos_light == 0.0 || radiance == Vec3A::ZERO {
        return None;
    }
    let pdf_solid_angle = area.map_or(1.0, |area| distance * distance / (cos_light * area));
    // Seen from the receiver, the light's corners round in proportion to their distance.
    let clearance = surface.clearance + 8.0 * UNIT_ROUNDOFF * distance;
    let material = &scene.materials[surface.material];
    let is_hidden = material.emission.kind == EmissionKind::Hidden;
    let coverage = if is_hidden { 1.0 } else { coverage_at(&scene.scene, material, &surface.at) };
    Some(IncidentLight {
        direction,
        weight: radiance * (coverage / pdf_solid_angle),
        pdf_solid_angle: if is_hidden { 0.0 } else { pdf_solid_angle },
        endpoint: Some(offset_position(surface, -direction, clearance)),
    })
}

/// The density over solid angle, as seen from `receiver`, of a point that is drawn with `pdf_area`.
#[inline(always)]
pub fn mesh_light_pdf(pdf_area: f32, receiver: Vec3A, surface: &SurfacePoint, direction: Vec3A) -> f32 {
    let cos_light = direction.dot(surface.geometric_normal).abs().max(1e-20);
    pdf_area * receiver.distance_squared(surface.position) / cos_light
}

/// The environment along a direction. Its density includes the chance of choosing the environment.
#[inline(always)]
pub fn sky_along(scene: &RayScene, direction: Vec3A) -> Sky {
    let sky = evaluate_environment(&scene.scene.environment, scene.catalog.texels.as_ref(), direction.into());
    Sky { pdf_solid_angle: scene.catalog.environment_pmf * sky.pdf_solid_angle, ..sky }
}

fn incident_from_analytic(light: &Light, receiver: Vec3A) -> Option<IncidentLight> {
    let delta = |direction, weight, endpoint| Some(IncidentLight { direction, weight, pdf_solid_angle: 0.0, endpoint });
    let (position, range) = match light.emitter {
        Emitter::Directional { direction } => return delta((-direction).into(), light.strength.into(), None),
        Emitter::Point { position, range } | Emitter::Spot { position, range, .. } => {
            (position.as_vec3().to_vec3a(), range)
        }
    };
    let direction = (position - receiver).try_normalize()?;
    let mut attenuation = distance_attenuation(position.distance_squared(receiver), range);
    if let Emitter::Spot { direction: axis, cos_inner, cos_outer, falloff, .. } = light.emitter {
        let x = ((-direction.dot(axis.into()) - cos_outer) / (cos_inner - cos_outer).max(1e-7)).clamp(0.0, 1.0);
        attenuation *= if falloff == ConeFalloff::Smoothstep { x * x * (3.0 - 2.0 * x) } else { x * x };
    }
    delta(direction, (light.strength * attenuation).into(), Some(position))
}

/// The inverse square law. A light with a range also fades to nothing there, and stops growing within a centimeter.
///
/// Karis 2013, "Real Shading in Unreal Engine 4", eq. 9.
fn distance_attenuation(distance_squared: f32, range: Option<f32>) -> f32 {
    let Some(range) = range else { return 1.0 / distance_squared };
    let window = (1.0 - (distance_squared / (range * range)).powi(2)).max(0.0);
    window * window / distance_squared.max(1e-4)
}
