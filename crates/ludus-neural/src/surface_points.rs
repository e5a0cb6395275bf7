//! Seeded points on a scene's surfaces, with their materials.

use crate::description::Description;
use glam::{Vec2, Vec3};
use ludus_accel::RayScene;
use ludus_accel::bvh::geometry::NO_INSTANCE;
use ludus_core::{Error, ErrorCode, Result};
use ludus_math::distribution::Distribution;
use ludus_math::random::{Stream, unit_float};
use ludus_math::warp::sample_uniform_triangle;
use ludus_shading::{
    Hit, SURFACE_DIFFUSE, SurfacePoint, bsdf_at, coverage_at, emission_at, load_material, material_point,
    shading_frame, surface_at,
};

/// In world space. The normal is the front's, after any normal map.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub surface: SurfacePoint,
    pub normal: Vec3,
    pub albedo: Vec3,
    pub emission: Vec3,
}

impl Sample {
    pub fn new(scene: &RayScene, hit: &Hit) -> Self {
        let scene = &scene.bindings();
        let surface = surface_at(scene, *hit);
        let point = material_point(scene, surface.material, surface.at, 0.0);
        let bsdf = bsdf_at(scene, point, Vec3::Z);
        Self {
            surface,
            normal: shading_frame(scene, surface, point.material).z_axis,
            albedo: if bsdf.lobes.kind == SURFACE_DIFFUSE && !bsdf.is_coated { bsdf.lobes.color } else { Vec3::ZERO },
            emission: emission_at(scene, surface, surface.geometric_normal),
        }
    }
}

/// Some of a scene's triangles, each as a stored one with its instance, to draw from by area.
#[derive(Debug)]
pub struct Triangles {
    places: Vec<[u32; 2]>,
    by_area: Option<Distribution>,
    /// With their holes.
    pub area: f64,
}

/// What [`Triangles::all`] takes for each of a scene's.
const TRIANGLE_BYTES: u64 = 32;

impl Triangles {
    pub fn new(scene: &RayScene, places: Vec<[u32; 2]>) -> Self {
        let area = |&[triangle, instance]: &[u32; 2]| {
            let placement = scene.geometry.placements.get(instance as usize);
            let corners = scene.geometry.triangle(triangle).corners.map(glam::Vec3::from);
            let [a, b, c] =
                corners.map(|it| placement.map_or(it, |own| own.world_from_object.transform_point3(it)).as_dvec3());
            0.5 * (b - a).cross(c - a).length()
        };
        let areas = Vec::from_iter(places.iter().map(area));
        Self { places, by_area: Distribution::new(&areas), area: areas.iter().sum() }
    }

    /// In the authored order, and each once, whatever the BVH has made of them.
    pub fn all(scene: &RayScene, budget: u64) -> Result<Self> {
        let (geometry, needed) = (&scene.geometry, scene.scene.triangle_count().saturating_mul(TRIANGLE_BYTES));
        if needed > budget {
            let message = format!("sampling the scene's surfaces takes {needed} bytes, and the budget is {budget}");
            return Err(Error::new(
                ErrorCode::Capacity,
                message,
                "raise surface_bytes in model.json, or use fewer triangles",
            ));
        }
        let mut places = Vec::from_iter(geometry.placed_triangles());
        let identity = |&[triangle, instance]: &[u32; 2]| {
            let stored = geometry.triangle(triangle);
            (if instance == NO_INSTANCE { stored.instance } else { instance }, stored.primitive)
        };
        places.sort_unstable_by_key(identity);
        places.dedup_by_key(|it| identity(it));
        Ok(Self::new(scene, places))
    }
}

#[derive(Debug)]
pub struct SurfaceSampler<'a> {
    scene: &'a RayScene,
    numbers: Stream,
    attempts_left: u64,
}

impl<'a> SurfaceSampler<'a> {
    pub fn new(scene: &'a RayScene, description: &Description) -> Self {
        Self { scene, numbers: Stream::new(description.seed), attempts_left: description.sampling_attempts }
    }

    /// Evenly by area, as a shifted lattice, so that each surface gets its due. A point in a hole is drawn again.
    pub fn sample(&mut self, triangles: &Triangles, count: usize) -> Result<Vec<Sample>> {
        let (shift, by_area) = (self.numbers.bits(), triangles.by_area.as_ref());
        let draw = |place: usize| {
            let stratified = (((place as u64) << 32 | u64::from(shift[0])) / count as u64) as u32;
            let mut bits = [stratified, (place as u32).wrapping_mul(0x9e37_79b9).wrapping_add(shift[1])];
            while let Some(choice) = by_area.filter(|_| self.attempts_left > 0).map(|it| it.choose(bits[0])) {
                self.attempts_left -= 1;
                let [triangle, instance] = triangles.places[choice.index as usize];
                let barycentric = sample_uniform_triangle(Vec2::new(choice.remainder, unit_float(bits[1])));
                let sample = Sample::new(self.scene, &Hit { t: 0.0, triangle, instance, barycentric });
                let (scene, SurfacePoint { material, at, .. }) = (&self.scene.bindings(), sample.surface);
                if self.numbers.float() < coverage_at(scene, load_material(scene, material), at) {
                    return Ok(sample);
                }
                bits = self.numbers.bits();
            }
            let message =
                format!("only {place} of {count} points were found outside the holes of the scene's surfaces");
            Err(Error::new(
                ErrorCode::Capacity,
                message,
                "check the materials' alpha, or raise sampling_attempts in model.json",
            ))
        };
        (0..count).map(draw).collect()
    }
}
