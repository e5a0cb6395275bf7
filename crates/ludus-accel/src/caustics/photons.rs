//! Follows one photon from a small light, through its bends, to the first rough surface.

use super::casters::Caster;
use crate::RayScene;
use crate::traversal::candidate::RayFilter;
use crate::traversal::{FAR, Ray, Tracer};
use glam::{Quat, Vec2, Vec3};
use ludus_math::random::Stream;
use ludus_math::warp::sample_uniform_sphere;
use ludus_shading::{self as shading, LIGHT_SPOT, Light, MAX_BENDS, MAX_PANES, RAY_GLOSSY, SurfacePoint};
use std::f32::consts::PI;

#[derive(Clone, Copy, Debug)]
pub struct Photon {
    pub landing: Vec3,
    /// The area there that its light would fall on with nothing in its way.
    pub strength: f32,
    pub last_bend: Vec3,
    /// How far from that a search should look at most.
    pub greatest_reach: f32,
    /// See `caustic_seeds.wgsl`.
    pub family: u32,
}

pub struct Landed {
    pub photon: Photon,
    /// The solid angle in which it left its light.
    pub flux: f32,
    /// That of its path.
    pub length: f32,
}

pub struct Shooter<'a> {
    pub rays: &'a RayScene,
    pub source: u32,
    pub light: Light,
    /// That of the scene.
    pub size: f32,
}

impl Shooter<'_> {
    /// Where its light towards a point starts, whether that is the light's own place and not just far away, and how bright it is.
    fn start_towards(&self, point: Vec3, stream: &mut Stream) -> (Vec3, bool, Vec3) {
        let incident = shading::sample_incident(&self.rays.bindings(), self.source, point, stream.bits().into());
        let start = if incident.has_endpoint { incident.endpoint } else { point + self.size * incident.direction };
        (start, incident.has_endpoint, incident.weight)
    }

    /// The solid angle in which a caster lies, roughly. For a sun it is in proportion to its area.
    pub fn solid_angle_of(&self, caster: &Caster, stream: &mut Stream) -> f32 {
        let squared = self.start_towards(caster.center, stream).0.distance_squared(caster.center);
        (caster.area / squared.max(0.25 * caster.radius * caster.radius)).min(4.0 * PI)
    }

    pub fn shoot_at(&self, caster: &Caster, tracer: &mut Tracer, stream: &mut Stream) -> Option<Landed> {
        let (point, area) = caster.sample(stream);
        let (origin, is_near, _) = Some(self.start_towards(point, stream)).filter(|it| it.2 != Vec3::ZERO)?;
        let (direction, distance) = (point - origin).normalize_and_length();
        // Any other first bend is the aim of other photons.
        let is_aim = |it: &SurfacePoint| {
            it.at.instance == caster.instance.0 && it.position.distance(point) < 0.01 * caster.radius + 1e-4 * distance
        };
        let flux = area.dot(direction).abs() / (distance * distance);
        let mut landed = self.follow(Ray { origin, direction, t_max: FAR }, flux, is_aim, tracer, stream)?;
        if !is_near {
            landed.photon.strength = landed.flux * distance * distance;
        }
        Some(landed)
    }

    /// Shoots in any direction in which a point or spot light may shine.
    pub fn shoot_blindly(&self, tracer: &mut Tracer, stream: &mut Stream) -> Option<Landed> {
        let Light { kind, position: origin, direction: axis, cos_outer, .. } = self.light;
        let (axis, share) = if kind == LIGHT_SPOT { (axis, 0.5 - 0.5 * cos_outer) } else { (Vec3::Z, 1.0) };
        let direction =
            Quat::from_rotation_arc(Vec3::Z, axis) * sample_uniform_sphere(stream.pair() * Vec2::new(share, 1.0));
        self.follow(Ray { origin, direction, t_max: FAR }, 4.0 * PI * share, |_| true, tracer, stream)
    }

    fn follow(
        &self,
        mut ray: Ray,
        mut flux: f32,
        may_bend_first: impl Fn(&SurfacePoint) -> bool,
        tracer: &mut Tracer,
        stream: &mut Stream,
    ) -> Option<Landed> {
        let (bindings, origin) = (self.rays.bindings(), ray.origin);
        let (mut bends, mut last_bend, mut length) = (1, origin, 0.0);
        for _ in 0..MAX_BENDS + MAX_PANES {
            let hit = tracer
                .trace_closest(&ray, RayFilter { seed: stream.bits()[0], kind: RAY_GLOSSY, ..RayFilter::default() })?;
            let here =
                shading::vertex_at(&bindings, shading::surface_at(&bindings, hit), -ray.direction, stream.float());
            length += hit.t;
            if shading::is_pane(&bindings, here.bsdf) {
                ray = shading::spawn_ray_through(here.surface, ray.direction);
                continue;
            } else if !shading::can_bend(&bindings, here.bsdf) {
                let (landing, family) = (here.surface.position, self.source << (MAX_BENDS + 1) | bends);
                let photon = Photon {
                    landing,
                    strength: flux * landing.distance_squared(origin),
                    last_bend,
                    greatest_reach: FAR,
                    family,
                };
                return (bends > 1 && photon.strength.is_finite() && !shading::is_specular(&bindings, here.bsdf))
                    .then_some(Landed { photon, flux, length });
            } else if (bends == 1 && !may_bend_first(&here.surface)) || bends >> MAX_BENDS != 0 {
                return None;
            }
            let [reflected, refracted] = [false, true].map(|refracts| shading::bend_at(&bindings, here, refracts));
            let reflectance = reflected.weight.max_element();
            let refracts = refracted.weight != Vec3::ZERO && stream.float() >= reflectance;
            let bend = if refracts { refracted } else { reflected };
            flux *= if refracted.weight == Vec3::ZERO { reflectance } else { 1.0 };
            (bends, last_bend) = (bends << 1 | u32::from(refracts), here.surface.position);
            ray = Some(shading::spawn_ray(&bindings, here.surface, bend.direction))
                .filter(|_| bend.weight != Vec3::ZERO)?;
        }
        None
    }
}
