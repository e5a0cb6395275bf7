//! Two directions towards one triangle: one by the cosine, and one by the glossy lobe. Twin of `polygon_light.wgsl`.
//!
//! Peters 2021, "BRDF Importance Sampling for Polygonal Lights", section 4. A direction that rounding has put outside
//! the triangle is given its nearest edge's light, where the paper drops it.

use crate::bsdf::Bsdf;
use crate::fresnel::fresnel_conductor;
use crate::multiple_scattering::gloss_layer;
use crate::opaque::{Conductor, Opaque};
use glam::{Vec2, Vec3, Vec3A};
use ludus_math::frame::Frame;
use ludus_math::ltc::{SpecularLtc, compute_specular_ltc_albedo, evaluate_ltc_density, lookup_specular_ltc};
use ludus_math::ltc::{make_view_frame, project_ltc_polygon, sample_ltc_polygon};
use ludus_math::polygon::Polygon;
use ludus_math::projected::{ProjectedPolygon, project_polygon, sample_projected_polygon};
use std::f32::consts::PI;

/// The techniques.
pub const COSINE: usize = 0;
pub const GLOSSY: usize = 1;
/// The cosine's technique must keep some weight, since the fitted lobe is zero in places where the true one is not.
const LEAST_ALBEDO: f32 = 0.01;
/// Below this share of the cosine's integral, the lobe's has few digits left, and too little light for a sample.
const SLIVER: f32 = 1e-3;

/// A BSDF as the two techniques see it.
#[derive(Clone, Copy, Debug)]
pub struct Reflection {
    pub albedo: Vec3,
    pub normal_reflectance: Vec3,
    pub roughness: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct PolygonLightReceiver {
    pub position: Vec3,
    /// How far from its surface the position may lie.
    pub clearance: f32,
    pub frame: Frame,
    pub ltc: SpecularLtc,
    pub albedos: [Vec3; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct PolygonLight {
    /// In the receiver's frame.
    pub corners: [Vec3; 3],
    pub projections: [ProjectedPolygon; 2],
}

/// `None` for a surface that lets light through, or has other lobes than those that the techniques cover.
pub fn reflection_of(bsdf: &Bsdf) -> Option<Reflection> {
    let head_on = |it: &Conductor| fresnel_conductor(1.0, it.eta, it.k);
    let (opaque, coat) = match bsdf {
        Bsdf::Opaque(opaque) => (opaque, None),
        Bsdf::Layered(layered) => (&layered.base, Some(layered.coat)),
        _ => return None,
    };
    let (albedo, normal_reflectance, alpha) = match (*opaque, coat) {
        (Opaque::Diffuse { albedo }, Some(coat)) => (albedo, Vec3A::splat(0.04), coat.alpha),
        (Opaque::Diffuse { albedo }, None) => (albedo, Vec3A::ZERO, Vec2::ONE),
        (Opaque::Conductor(conductor), _) => (Vec3A::ZERO, head_on(&conductor), conductor.alpha),
        (Opaque::DiffuseConductorMix { albedo, conductor, weight }, _) => {
            (albedo * (1.0 - weight), head_on(&conductor) * weight, conductor.alpha)
        }
        (Opaque::MetallicRoughness { albedo, normal_reflectance, alpha }, _) => {
            let layer = gloss_layer(normal_reflectance, 1.0, alpha.x);
            (albedo * (1.0 - normal_reflectance) + layer.recovered * layer.mean_terms.x, normal_reflectance, alpha)
        }
    };
    Some(Reflection {
        albedo: albedo.into(),
        normal_reflectance: normal_reflectance.into(),
        roughness: alpha.element_product().sqrt().sqrt(),
    })
}

pub fn make_receiver(
    position: Vec3,
    clearance: f32,
    normal: Vec3,
    view: Vec3,
    reflection: Reflection,
) -> PolygonLightReceiver {
    let ltc = lookup_specular_ltc(reflection.roughness, normal.dot(view));
    let albedos = [
        reflection.albedo.max(Vec3::splat(LEAST_ALBEDO)),
        compute_specular_ltc_albedo(&ltc, reflection.normal_reflectance),
    ];
    PolygonLightReceiver { position, clearance, frame: make_view_frame(normal, view), ltc, albedos }
}

/// `None` if the receiver lies in the triangle's plane.
pub fn get_local_corners(receiver: &PolygonLightReceiver, corners: [Vec3; 3]) -> Option<[Vec3; 3]> {
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    ((corners[0] - receiver.position).dot(normal).abs() > 2.0 * receiver.clearance * normal.length())
        .then(|| corners.map(|corner| receiver.frame.to_local(corner - receiver.position)))
}

/// `None` if none of it lies above the horizon.
pub fn prepare_polygon_light(receiver: &PolygonLightReceiver, corners: [Vec3; 3]) -> Option<PolygonLight> {
    let polygon = Polygon::from_iter(corners);
    let cosine = Some(project_polygon(&polygon)).filter(|it| it.integral > 1e-20)?;
    let glossy = Some(project_ltc_polygon(&receiver.ltc, &polygon)).filter(|it| it.integral > SLIVER * cosine.integral);
    Some(PolygonLight { corners, projections: [cosine, glossy.unwrap_or_default()] })
}

/// A direction in the receiver's frame, unless the technique has none.
pub fn sample_polygon_light(
    receiver: &PolygonLightReceiver,
    light: &PolygonLight,
    technique: usize,
    u: Vec2,
) -> Option<Vec3> {
    let projection = Some(&light.projections[technique]).filter(|it| it.integral > 0.0)?;
    let direction = if technique == COSINE {
        sample_projected_polygon(projection, u)
    } else {
        sample_ltc_polygon(&receiver.ltc, projection, u)
    };
    (direction.z > 0.0 && evaluate_polygon_light_densities(receiver, light, direction)[technique] > 0.0)
        .then_some(direction)
}

pub fn evaluate_polygon_light_densities(
    receiver: &PolygonLightReceiver,
    light: &PolygonLight,
    direction: Vec3,
) -> Vec2 {
    let [cosine, glossy] = light.projections.map(|it| it.integral);
    Vec2::new(
        direction.z.max(0.0) / cosine,
        if glossy > 0.0 { PI * evaluate_ltc_density(&receiver.ltc, direction) / glossy } else { 0.0 },
    )
}

/// Clamped optimal MIS, section 4.3. A `visibility` of one weighs each technique by the unshadowed light of its lobe,
/// and one of zero gives the balance heuristic.
pub fn compute_clamped_optimal_weight(
    receiver: &PolygonLightReceiver,
    light: &PolygonLight,
    densities: Vec2,
    technique: usize,
    visibility: f32,
) -> Vec3 {
    let lobes = [COSINE, GLOSSY].map(|it| receiver.albedos[it] * (light.projections[it].integral * densities[it]));
    visibility * lobes[technique] / (lobes[COSINE] + lobes[GLOSSY])
        + (1.0 - visibility) * densities[technique] / densities.element_sum()
}

/// Where a direction meets the triangle.
pub fn get_barycentric_towards([first, second, third]: [Vec3; 3], direction: Vec3) -> Vec2 {
    let (across, along) = (direction.cross(third - first), direction.cross(second - first));
    let volume = (second - first).dot(across);
    let weights =
        if volume.abs() > 1e-30 { Vec2::new(-first.dot(across), first.dot(along)) / volume } else { Vec2::splat(0.25) };
    let inside = weights.clamp(Vec2::ZERO, Vec2::ONE);
    inside / inside.element_sum().max(1.0)
}
