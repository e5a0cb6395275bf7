use crate::{Error, ErrorCode, InstanceId, MaterialId, Renderer, Result, Scene, Traversal};
use glam::{DVec3, Vec3};
use ludus_accel::RayScene;
use ludus_accel::traversal::candidate::RayFilter;
use ludus_accel::traversal::{self, FAR, Tracer, check_on_cpu};
use ludus_math::random::mix_bits;
use ludus_scene::MAX_COORDINATE;
use ludus_shading::{surface_at, uv_at};
use rayon::prelude::*;

/// The points `origin + t direction`, for `t` between `t_min` and `t_max`. The direction may have any length.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where `t` is zero.
    pub origin: [f32; 3],
    /// The step for each unit of `t`.
    pub direction: [f32; 3],
    /// Hits up to here are passed by.
    pub t_min: f32,
    /// Hits from here on are passed by.
    pub t_max: f32,
    /// The ray sees an instance if this shares a bit with its [mask](crate::SceneBuilder::set_mask).
    pub mask: u8,
}

impl Ray {
    /// A ray without an end, which has every bit of its mask.
    pub fn new(origin: [f32; 3], direction: [f32; 3]) -> Self {
        Self { origin, direction, t_min: 0.0, t_max: f32::INFINITY, mask: u8::MAX }
    }

    /// With another `t_min` and `t_max`.
    pub fn with_range(self, t_min: f32, t_max: f32) -> Self {
        Self { t_min, t_max, ..self }
    }

    /// With another mask.
    pub fn with_mask(self, mask: u8) -> Self {
        Self { mask, ..self }
    }

    /// From its start, with a unit direction.
    fn prepared(&self, index: usize, scene_origin: DVec3) -> Result<(traversal::Ray, RayFilter)> {
        let step = Vec3::from(self.direction);
        let origin = (Vec3::from(self.origin).as_dvec3() - scene_origin).as_vec3() + self.t_min * step;
        let is_near = origin.abs().cmple(Vec3::splat(MAX_COORDINATE as f32)).all();
        let Some(direction) = step.try_normalize().filter(|_| is_near && self.t_max >= self.t_min) else {
            let help = "give a finite start, a direction that is not zero, and a t_max no less than t_min";
            return Err(Error::new(ErrorCode::InvalidSettings, format!("cannot trace ray {index}: {self:?}"), help));
        };
        let ray = traversal::Ray { origin, direction, t_max: ((self.t_max - self.t_min) * step.length()).min(FAR) };
        Ok((ray, RayFilter { seed: mix_bits(index as u32), mask: Some(self.mask), ..RayFilter::default() }))
    }
}

/// Where a ray met a surface. Vectors are in world space, and both normals point to the surface's front.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The ray's parameter.
    pub t: f32,
    /// The instance.
    pub instance: InstanceId,
    /// The triangle, in its mesh's own order.
    pub primitive: u32,
    /// The triangle's material in this instance.
    pub material: MaterialId,
    /// The weights of the triangle's second and third corners.
    pub barycentric: [f32; 2],
    /// The point.
    pub position: [f32; 3],
    /// The triangle's own normal.
    pub geometric_normal: [f32; 3],
    /// The interpolated vertex normal.
    pub shading_normal: [f32; 3],
    /// The first texture coordinates.
    pub uv: [f32; 2],
}

/// A scene that is ready for batches of rays. They pass through a material's holes as a render's rays do; where a
/// surface is partly there, a ray's place in its batch decides.
#[derive(Debug)]
pub struct RayQueries {
    scene: RayScene,
    traversal: Traversal,
    #[cfg(feature = "ray")]
    on_gpu: Option<ludus_trace_gpu::GpuQueries>,
}

impl Renderer {
    /// Prepares a scene for ray queries on this device.
    pub fn ray_queries(&self, scene: &Scene, traversal: Traversal) -> Result<RayQueries> {
        let scene = RayScene::without_caustics(&scene.0)?;
        #[cfg(feature = "ray")]
        if let Some(gpu) = &self.gpu {
            let on_gpu =
                ludus_trace_gpu::GpuQueries::new(gpu, ludus_trace_gpu::GpuScene::new(gpu, &scene, traversal)?)?;
            return Ok(RayQueries { scene, traversal, on_gpu: Some(on_gpu) });
        }
        check_on_cpu(traversal)?;
        Ok(RayQueries {
            scene,
            traversal,
            #[cfg(feature = "ray")]
            on_gpu: None,
        })
    }
}

impl RayQueries {
    /// Blocks for each ray's nearest hit.
    pub fn closest_hits(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>> {
        let scene = &self.scene;
        let describe = |(ray, hit): (&Ray, Option<traversal::Hit>)| {
            let (hit, surface) = hit.map(|hit| (hit, surface_at(&scene.bindings(), hit)))?;
            let at = scene.authored(surface.at);
            Some(Hit {
                t: ray.t_min + hit.t / Vec3::from(ray.direction).length(),
                instance: at.instance,
                primitive: at.primitive,
                material: MaterialId(surface.material),
                barycentric: at.barycentric.into(),
                position: scene.in_world(surface.position).into(),
                geometric_normal: surface.geometric_normal.into(),
                shading_normal: surface.shading_normal.into(),
                uv: uv_at(&scene.bindings(), surface.at, false).into(),
            })
        };
        let prepared = prepare(rays, self.scene.origin)?;
        #[cfg(feature = "ray")]
        if let Some(gpu) = &self.on_gpu {
            return Ok(rays.par_iter().zip(gpu.trace(&prepared, false)?).map(describe).collect());
        }
        Ok(rays.par_iter().zip(self.on_cpu(&prepared, Tracer::trace_closest)).map(describe).collect())
    }

    /// Blocks for whether anything lies on each ray. This is faster than finding what does.
    pub fn any_hits(&self, rays: &[Ray]) -> Result<Vec<bool>> {
        let prepared = prepare(rays, self.scene.origin)?;
        #[cfg(feature = "ray")]
        if let Some(gpu) = &self.on_gpu {
            return Ok(gpu.trace(&prepared, true)?.iter().map(Option::is_some).collect());
        }
        Ok(self.on_cpu(&prepared, Tracer::trace_any))
    }

    fn on_cpu<'a, T: Send>(
        &'a self,
        rays: &[(traversal::Ray, RayFilter)],
        trace: fn(&mut Tracer<'a>, &traversal::Ray, RayFilter) -> T,
    ) -> Vec<T> {
        let (scene, traversal) = (&self.scene, self.traversal);
        rays.par_iter()
            .map_init(|| Tracer::new(scene, traversal), |tracer, (ray, filter)| trace(tracer, ray, *filter))
            .collect()
    }
}

fn prepare(rays: &[Ray], scene_origin: DVec3) -> Result<Vec<(traversal::Ray, RayFilter)>> {
    rays.iter().enumerate().map(|(index, ray)| ray.prepared(index, scene_origin)).collect()
}
