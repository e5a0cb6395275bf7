//! Images of what went into a render: shares of its light, and what its camera sees.

use crate::{Component, Image, Render, Result};
use glam::Vec3;
use ludus_io::images::{Layers, Partial, View, save_layers_by_rows};
use ludus_scene::{Integral, RgbImage};
use ludus_trace_cpu::appearance::{Appearance, appearance_of};
use ludus_trace_cpu::first_hit::{CenterHit, center_hits};
use ludus_trace_cpu::sight::Sight;
use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;
use std::path::Path;

/// What the camera sees is traced for this many pixels at a time, so that only the images grow with their size.
const PIECE_PIXELS: usize = 1 << 16;

/// An image that shows what went into a render.
///
/// The albedo and the normals are means over a pixel's first 16 samples, or over all if the render takes fewer. The rest
/// of what the camera sees is taken at the pixel's centre. Where it sees nothing, they are zero.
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
        let (maker, count) = (Maker::new(self, aovs)?, self.integral.pixel_count() as usize);
        let traced = maker.images.iter().filter(|it| it.is_none()).count();
        self.check_memory("making the AOVs", (traced * size_of::<Vec3>()) as u64)?;
        let mut planes = Vec::from_iter(maker.images.iter().map(|it| it.is_none().then(|| Vec::with_capacity(count))));
        for first in (0..count).step_by(PIECE_PIXELS).filter(|_| traced > 0) {
            for (plane, piece) in planes.iter_mut().zip(maker.pixels(first..count.min(first + PIECE_PIXELS))) {
                plane.iter_mut().for_each(|plane| plane.extend_from_slice(&piece));
            }
        }
        let (partial, &Integral { width, height, .. }) = (maker.partial(), &self.integral);
        let image = |((aov, ready), plane): ((&Aov, Option<Image>), Option<Vec<Vec3>>)| {
            let mut image = ready.unwrap_or_else(|| {
                let pixels = plane.unwrap_or_default();
                let view = view_of(*aov, &pixels);
                Image::new(RgbImage { width, height, pixels }, None, view)
            });
            image.partial = partial;
            image
        };
        Ok(aovs.iter().zip(maker.images).zip(planes).map(image).collect())
    }

    /// Writes what [`Image::save_layers`] would of [`Self::aovs`], without holding whole images of those that are not
    /// light. `first` takes the place of the first AOV.
    #[doc(hidden)]
    pub fn save_aovs(&self, path: &Path, names: &[&str], aovs: &[Aov], first: Option<Image>) -> Result<()> {
        let mut maker = Maker::new(self, aovs)?;
        maker.images.iter_mut().zip(first).for_each(|(own, first)| *own = Some(first));
        let size = [self.integral.width, self.integral.height];
        if maker.images.iter().flatten().any(|it| [it.width(), it.height()] != size) {
            // A graph's picture may have a size of its own, and whole images are checked for that.
            return Image::save_layers(path, &Vec::from_iter(names.iter().copied().zip(&self.aovs(aovs)?)));
        }
        let pixels = |range| maker.pixels(range);
        save_layers_by_rows(path, &Layers { names, size, partial: maker.partial(), pixels: &pixels })
    }
}

/// Gives any part of some AOVs.
struct Maker<'a> {
    aovs: &'a [Aov],
    /// For each AOV, its image if it is in memory, as light is. The others are traced.
    images: Vec<Option<Image>>,
    /// There is none if nothing is traced, since a raster render would have to build its BVH first.
    sight: Option<Sight<'a>>,
    samples: u32,
}

impl<'a> Maker<'a> {
    fn new(render: &'a Render, aovs: &'a [Aov]) -> Result<Self> {
        let is_traced = aovs.iter().any(|aov| !matches!(aov, Aov::Light(_)));
        let scene = is_traced.then(|| render.backend.rays()).transpose()?;
        let sight = scene.map(|it| Sight::new(it, &render.integral));
        let light = |aov: &Aov| if let Aov::Light(share) = *aov { render.component(share).map(Some) } else { Ok(None) };
        let images = aovs.iter().map(light).collect::<Result<_>>()?;
        Ok(Self { aovs, images, sight, samples: render.provenance.target })
    }

    fn partial(&self) -> Option<Partial> {
        self.images.iter().flatten().find_map(|image| image.partial)
    }

    /// These pixels of each AOV.
    fn pixels(&self, range: Range<usize>) -> Vec<Cow<'_, [Vec3]>> {
        let sight = || self.sight.as_ref().expect("an AOV that is not light is traced");
        let means = LazyCell::new(|| appearance_of(sight(), range.clone(), self.samples, false));
        let centers = LazyCell::new(|| center_hits(sight(), range.clone()));
        let mean = |pick: fn(&Appearance) -> Vec3| means.iter().map(pick).collect();
        let center = |pick: fn(CenterHit) -> Vec3, missed| centers.iter().map(|hit| hit.map_or(missed, pick)).collect();
        let mut all = Vec::new();
        for (aov, image) in self.aovs.iter().zip(&self.images) {
            all.push(match (aov, image) {
                // A graph's picture may be smaller than the render.
                (_, Some(image)) => image.raster.pixels.get(range.clone()).unwrap_or_default().into(),
                (Aov::Light(_), None) => unreachable!("light is read when the maker is made"),
                (Aov::Albedo, _) => mean(|seen| seen.albedo),
                (Aov::ShadingNormal, _) => mean(|seen| seen.shading_normal),
                (Aov::GeometricNormal, _) => mean(|seen| seen.geometric_normal),
                (Aov::Depth, _) => center(|hit| Vec3::splat(hit.depth), Vec3::ZERO),
                (Aov::Position, _) => center(|hit| hit.position, Vec3::ZERO),
                (Aov::Uv, _) => center(|hit| hit.uv.extend(0.0), Vec3::ZERO),
                (Aov::Ids, _) => center(|hit| Vec3::from(hit.ids.map(|id| id as f32)), Vec3::NEG_ONE),
            });
        }
        all
    }
}

/// How a screen shows an AOV that has these pixels.
fn view_of(aov: Aov, pixels: &[Vec3]) -> View {
    let extreme = |extreme: fn(Vec3, Vec3) -> Vec3| pixels.iter().copied().fold(Vec3::ZERO, extreme);
    match aov {
        Aov::Light(_) => View::Radiance,
        Aov::Albedo => View::Color,
        Aov::ShadingNormal | Aov::GeometricNormal => View::Range([Vec3::NEG_ONE, Vec3::ONE]),
        Aov::Depth | Aov::Position => View::Range([extreme(Vec3::min), extreme(Vec3::max)]),
        Aov::Uv => View::Range([Vec3::ZERO, Vec3::ONE]),
        Aov::Ids => View::Ids,
    }
}
