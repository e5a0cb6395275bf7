use crate::image::IMAGE_BYTES;
use crate::{Component, Image, Render, Result};
use glam::Vec3;
use ludus_io::images::View;
use ludus_scene::RgbImage;
use ludus_trace_cpu::first_hit::{Appearance, CenterHit, appearance, center_hits};
use std::cell::LazyCell;

/// An image that shows what went into a render.
///
/// The albedo and the normals are means over a pixel's first 16 samples. The rest of what the camera sees is taken at
/// the pixel's centre. Where it sees nothing, they are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aov {
    /// All of the light, or a share of it.
    Light(Component),
    /// The surface's colour. For a metal, its reflectance head on.
    Albedo,
    /// The normal that shades, after normal and bump maps, in world space and on the camera's side.
    ShadingNormal,
    /// The triangle's own normal, in world space and on the camera's side.
    GeometricNormal,
    /// The distance along the camera's axis, in every channel.
    Depth,
    /// The point in world space.
    Position,
    /// The first texture coordinates, in red and green.
    Uv,
    /// The numbers of the instance, of the triangle in its mesh, and of the material. Each is -1 where there is none.
    Ids,
}

impl Render {
    /// One image for each AOV. Those that hold no light are ready before the first sample, and take a few rays a pixel
    /// on the CPU, so ask for them together. If the light among them is partial, all are marked so.
    pub fn aovs(&self, aovs: &[Aov]) -> Result<Vec<Image>> {
        let (scene, integral) = (self.backend.rays()?, &self.integral);
        self.check_memory("making the AOVs", first_hit_bytes(aovs) + IMAGE_BYTES * aovs.len() as u64)?;
        let means = LazyCell::new(|| appearance(scene, integral, self.provenance.target, false));
        let centers = LazyCell::new(|| center_hits(scene, integral));
        let image =
            |pixels, view| Image::new(RgbImage { width: integral.width, height: integral.height, pixels }, None, view);
        let mean = |pick: fn(&Appearance) -> Vec3, view| image(means.iter().map(pick).collect(), view);
        let center = |pick: fn(CenterHit) -> Vec3, missed, view| {
            image(centers.iter().map(|hit| hit.map_or(missed, pick)).collect(), view)
        };
        let stretched = |pick: fn(CenterHit) -> Vec3| {
            let extreme =
                |extreme: fn(Vec3, Vec3) -> Vec3| centers.iter().flatten().copied().map(pick).fold(Vec3::ZERO, extreme);
            center(pick, Vec3::ZERO, View::Range([extreme(Vec3::min), extreme(Vec3::max)]))
        };
        let signed = View::Range([Vec3::NEG_ONE, Vec3::ONE]);
        let make = |aov: &Aov| {
            Ok(match *aov {
                Aov::Light(component) => self.component(component)?,
                Aov::Albedo => mean(|seen| seen.albedo, View::Color),
                Aov::ShadingNormal => mean(|seen| seen.shading_normal, signed),
                Aov::GeometricNormal => mean(|seen| seen.geometric_normal, signed),
                Aov::Depth => stretched(|hit| Vec3::splat(hit.depth)),
                Aov::Position => stretched(|hit| hit.position),
                Aov::Uv => center(|hit| hit.uv.extend(0.0), Vec3::ZERO, View::Range([Vec3::ZERO, Vec3::ONE])),
                Aov::Ids => center(|hit| Vec3::from(hit.ids.map(|id| id as f32)), Vec3::NEG_ONE, View::Ids),
            })
        };
        let mut images = aovs.iter().map(make).collect::<Result<Vec<Image>>>()?;
        let partial = images.iter().find_map(|image| image.partial);
        images.iter_mut().for_each(|image| image.partial = partial);
        Ok(images)
    }
}

/// The memory for one pixel's record of what the camera sees, from which these AOVs are picked.
pub fn first_hit_bytes(aovs: &[Aov]) -> u64 {
    let is_mean = |aov: &Aov| matches!(aov, Aov::Albedo | Aov::ShadingNormal | Aov::GeometricNormal);
    let is_central = |aov: &Aov| !is_mean(aov) && !matches!(aov, Aov::Light(_));
    let means = if aovs.iter().any(is_mean) { size_of::<Appearance>() } else { 0 };
    (means + if aovs.iter().any(is_central) { size_of::<Option<CenterHit>>() } else { 0 }) as u64
}
