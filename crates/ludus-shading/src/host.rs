//! What the compiled shaders ask of Rust: texels, users' BSDFs, and on one lane rays and a log.

use crate::{BsdfSample, Hit, NONE, Ray, RayFilter, SurfacePoint, Vertex};
use glam::{UVec2, Vec2, Vec3, Vec4};
use ludus_lanes::prefetch;
use ludus_scene::{BsdfTwin, Texels, Texture};
use std::sync::Arc;

#[derive(Clone, Copy, Default)]
pub struct Host<'a> {
    /// By a map's `texture`.
    pub textures: &'a [Arc<Texture>],
    /// By the `number` in a material's record. A BSDF that has no Rust twin is black.
    pub bsdfs: &'a [Option<BsdfTwin>],
    /// Without this, every ray misses.
    pub tracing: Option<&'a dyn Tracing>,
    pub listener: Option<&'a dyn Fn(Step)>,
}

/// The services of a path that is traced alone.
pub trait Tracing {
    fn traverse(&self, ray: Ray, filter: RayFilter, stop_at_any: bool) -> Option<Hit>;
    /// The share of a light's power that arrives with diffraction, or NaN if that cannot be computed.
    fn optical_share(&self, ray: Ray, filter: RayFilter) -> f32;
}

/// Something that happened to a path. `path_log.wgsl` has a function for each.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    Missed,
    Hit { surface: &'a SurfacePoint, distance: f32, throughput: Vec3 },
    FoundLight { radiance: Vec3, pdfs: Vec2, mis_weight: f32, added: Vec3 },
    Shaded(&'a Vertex),
    ChoseSource(u32),
    ChoseTriangle(u32),
    Connected { place: u32, pmf: f32, direction: Vec3, bsdf_cosine: Vec3, pdfs: Vec2, mis_weight: f32 },
    TracedShadowRay { place: u32, share: Vec3, radiance: Vec3 },
    FoundCaustic { source: u32, direction: Vec3, trials: u32, added: Vec3 },
    Scattered { direction: Vec3, sample: BsdfSample },
    Roulette { chance: f32, survives: bool },
}

macro_rules! logged {
    ($($name:ident($($argument:ident: $kind:ty),*) => $step:expr;)*) => {$(
        #[inline(always)]
        pub(crate) fn $name(&self, $($argument: $kind),*) {
            if let Some(listener) = self.listener {
                listener($step);
            }
        }
    )*};
}

impl Host<'_> {
    #[inline(always)]
    pub(crate) fn texel_of(&self, texture: u32, place: u32) -> Vec4 {
        self.textures.get(texture as usize).map_or(Vec4::ZERO, |texture| texture.texel_at(place as usize))
    }

    #[inline(always)]
    pub(crate) fn prefetch_texels_of(&self, texture: u32, places: UVec2) {
        if let Some(texels) = self.textures.get(texture as usize).map(|it| it.texels()) {
            let (bytes, size) = (texels.bytes(), if matches!(texels, Texels::Float(_)) { 16 } else { 4 });
            let starts = places.to_array().map(|place| bytes.get((place as usize).wrapping_mul(size)));
            starts.into_iter().flatten().for_each(prefetch);
        }
    }

    fn twin(&self, number: u32) -> Option<BsdfTwin> {
        *self.bsdfs.get(number as usize)?
    }

    pub(crate) fn evaluate_own(&self, number: u32, inputs: [Vec4; 4], view: Vec3, light: Vec3) -> Vec4 {
        let (inputs, view, light) = (bytemuck::cast_slice(&inputs), view.into(), light.into());
        let answer =
            |it: BsdfTwin| Vec3::from((it.evaluate)(inputs, view, light)).extend((it.density)(inputs, view, light));
        self.twin(number).map_or(Vec4::ZERO, answer)
    }

    pub(crate) fn sample_own(&self, number: u32, inputs: [Vec4; 4], view: Vec3, u: Vec3) -> Vec3 {
        self.twin(number)
            .map_or(Vec3::ZERO, |it| (it.sample)(bytemuck::cast_slice(&inputs), view.into(), u.into()).into())
    }

    pub(crate) fn traverse(&self, ray: Ray, filter: RayFilter, stop_at_any: bool) -> Hit {
        let miss = Hit { t: ray.t_max, triangle: NONE, instance: NONE, barycentric: Vec2::ZERO };
        self.tracing.and_then(|it| it.traverse(ray, filter, stop_at_any)).unwrap_or(miss)
    }

    pub(crate) fn optical_share(&self, ray: Ray, filter: RayFilter) -> f32 {
        self.tracing.map_or(1.0, |it| it.optical_share(ray, filter))
    }

    logged! {
        log_miss() => Step::Missed;
        log_hit(surface: SurfacePoint, distance: f32, throughput: Vec3) =>
            Step::Hit { surface: &surface, distance, throughput };
        log_found_light(radiance: Vec3, pdfs: Vec2, mis_weight: f32, added: Vec3) =>
            Step::FoundLight { radiance, pdfs, mis_weight, added };
        log_vertex(vertex: Vertex) => Step::Shaded(&vertex);
        log_source(source: u32) => Step::ChoseSource(source);
        log_resampled(triangle: u32) => Step::ChoseTriangle(triangle);
        log_connection(place: u32, pmf: f32, direction: Vec3, bsdf_cosine: Vec3, pdfs: Vec2, mis_weight: f32) =>
            Step::Connected { place, pmf, direction, bsdf_cosine, pdfs, mis_weight };
        log_shadow_ray(place: u32, share: Vec3, radiance: Vec3) => Step::TracedShadowRay { place, share, radiance };
        log_caustic(source: u32, direction: Vec3, trials: u32, added: Vec3) =>
            Step::FoundCaustic { source, direction, trials, added };
        log_scattering(direction: Vec3, sample: BsdfSample) => Step::Scattered { direction, sample };
        log_roulette(chance: f32, survives: bool) => Step::Roulette { chance, survives };
    }
}
