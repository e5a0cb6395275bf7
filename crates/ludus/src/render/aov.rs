//! Images of what went into a render: shares of its light, and what its camera sees.

use super::cryptomatte::cryptomatte;
use super::motion::motion_towards;
use super::seer::Seer;
use super::sources::Sources;
use crate::image::Kind;
use crate::{Aov, Component, Error, ErrorCode, Image, Render, Result};
use glam::Vec3;
use ludus_io::images::{Content, Layer, Metadata, View};
use ludus_scene::{Matte, RgbImage};
use ludus_trace_cpu::appearance::Appearance;
use ludus_trace_cpu::first_hit::CenterHit;
use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

/// What the camera sees is traced for this many pixels at a time, so that only the images grow with their size.
const PIECE_PIXELS: usize = 1 << 18;

impl Render {
    /// One image for each AOV. Those that hold no light are ready before the first sample, and take a few rays a pixel,
    /// so ask for them together. If the light among them is partial, all are marked so.
    pub fn aovs(&self, aovs: &[Aov]) -> Result<Vec<Image>> {
        Maker::new(&self.sources(aovs, false)?, aovs)?.images()
    }
}

/// Gives any part of some AOVs.
pub struct Maker<'a> {
    sources: &'a Sources,
    aovs: &'a [Aov],
    /// For each AOV, its image if it is in memory, as light is. The others are traced.
    pub ready: Vec<Option<Image>>,
    sight: Option<Seer<'a>>,
}

impl<'a> Maker<'a> {
    pub fn new(sources: &'a Sources, aovs: &'a [Aov]) -> Result<Self> {
        let sight = sources.has_rays().then(|| Seer::new(sources, sources.centers_aovs));
        let ready = |&aov: &Aov| match (aov, &sight) {
            (Aov::Light(share), _) => Ok(Some(sources.light(share).clone())),
            (Aov::LightGroups, _) => {
                let (message, help) =
                    ("the light groups are several images", "ask for each Component::Group, or save them");
                Err(Error::new(ErrorCode::InvalidSettings, message, help))
            }
            (Aov::Alpha, _) => Ok(Some(alpha_of(sources.light(Component::Total)))),
            (Aov::Samples, _) => Ok(Some(samples_of(sources.light(Component::Total)))),
            (Aov::ObjectMatte | Aov::MaterialMatte, Some(sight)) => cryptomatte(sources, sight, aov).map(Some),
            (Aov::Motion | Aov::MotionBack, _) => sources.neighbor(aov).map(|_| None),
            _ => Ok(None),
        };
        Ok(Self { sources, aovs, ready: aovs.iter().map(ready).collect::<Result<_>>()?, sight })
    }

    pub fn metadata(&self) -> Metadata {
        let camera = Some(self.sources.integral.camera.calibration(self.sources.size()));
        self.sources.first_light().map_or(Metadata { camera, ..Metadata::default() }, |it| it.metadata.clone())
    }

    /// How an EXR file holds each AOV under these names.
    pub fn layers<'b>(&'b self, names: &[&'b str]) -> Vec<Layer<'b>> {
        let layer =
            |((&name, &aov), image): ((&&'b str, &Aov), &'b Option<Image>)| match image.as_ref().map(Image::picture) {
                Some(picture) => Layer { name, content: picture.content, mattes: picture.mattes },
                None => Layer { name, content: content_of(aov), mattes: None },
            };
        names.iter().zip(self.aovs).zip(&self.ready).map(layer).collect()
    }

    pub fn images(self) -> Result<Vec<Image>> {
        let (count, [width, height]) = (self.sources.integral.pixel_count() as usize, self.sources.size());
        let traced = self.ready.iter().filter(|it| it.is_none()).count();
        ludus_core::memory::check("making the AOVs", (count * traced * size_of::<Vec3>()) as u64)?;
        let mut planes = Vec::from_iter(self.ready.iter().map(|it| it.is_none().then(|| Vec::with_capacity(count))));
        for first in (0..count).step_by(PIECE_PIXELS).filter(|_| traced > 0) {
            for (plane, piece) in planes.iter_mut().zip(self.pixels(first..count.min(first + PIECE_PIXELS))) {
                plane.iter_mut().for_each(|plane| plane.extend_from_slice(&piece));
            }
        }
        let (partial, metadata) = (self.sources.first_light().and_then(|it| it.partial), self.metadata());
        let image = |((&aov, ready), plane): ((&Aov, Option<Image>), Option<Vec<Vec3>>)| {
            let mut image = ready.unwrap_or_else(|| {
                let pixels = plane.unwrap_or_default();
                let view = view_of(aov, &pixels, self.sources);
                let mut image = Image::new(RgbImage { width, height, pixels }, None, view);
                image.kind = Kind::Plain(content_of(aov));
                image
            });
            (image.partial, image.metadata) = (partial, metadata.clone());
            image
        };
        Ok(self.aovs.iter().zip(self.ready).zip(planes).map(image).collect())
    }

    /// These pixels of each AOV.
    pub fn pixels(&self, range: Range<usize>) -> Vec<Cow<'_, [Vec3]>> {
        let sight = || self.sight.as_ref().expect("an AOV that is not light is traced");
        let means = LazyCell::new(|| sight().appearance(range.clone(), self.sources.samples));
        let centers = LazyCell::new(|| sight().center_hits(range.clone()));
        let mean = |pick: fn(&Appearance) -> Vec3| means.iter().map(pick).collect();
        let center =
            |pick: &dyn Fn(CenterHit) -> Vec3, missed| centers.iter().map(|hit| hit.map_or(missed, pick)).collect();
        let mut all = Vec::new();
        for (&aov, image) in self.aovs.iter().zip(&self.ready) {
            all.push(match (aov, image, self.sources.neighbors.get(usize::from(aov == Aov::MotionBack))) {
                // A graph's picture may be smaller than the render.
                (_, Some(image), _) => image.raster.pixels.get(range.clone()).unwrap_or_default().into(),
                (Aov::Albedo, ..) => mean(|seen| seen.albedo),
                (Aov::ShadingNormal, ..) => mean(|seen| seen.shading_normal),
                (Aov::GeometricNormal, ..) => mean(|seen| seen.geometric_normal),
                (Aov::Depth, ..) => center(&|hit| Vec3::splat(hit.depth), Vec3::ZERO),
                (Aov::Position, ..) => center(&|hit| hit.position, Vec3::ZERO),
                (Aov::Uv, ..) => center(&|hit| hit.uv.extend(0.0), Vec3::ZERO),
                (Aov::Ids, ..) => center(
                    &|CenterHit { at, material, .. }| {
                        Vec3::from([at.instance.0, at.primitive, material].map(|id| id as f32))
                    },
                    Vec3::NEG_ONE,
                ),
                (Aov::Mask, ..) => center(&|_| Vec3::ONE, Vec3::ZERO),
                (Aov::Motion | Aov::MotionBack, _, Some(Some(other))) => {
                    let motion = motion_towards(self.sources, other);
                    center(&|hit| motion(hit.at).extend(0.0), Vec3::ZERO)
                }
                _ => unreachable!("the other AOVs are ready once the maker is made"),
            });
        }
        all
    }
}

fn alpha_of(color: &Image) -> Image {
    let (width, height, alpha) = (color.width(), color.height(), |matte: &Matte| Vec3::splat(matte.alpha()));
    let opaque = || vec![Vec3::ONE; color.pixels().len()];
    let pixels = color.mattes.as_ref().map_or_else(opaque, |mattes| mattes.iter().map(alpha).collect());
    Image::new(RgbImage { width, height, pixels }, None, View::Range([Vec3::ZERO, Vec3::ONE]))
}

fn samples_of(color: &Image) -> Image {
    let (width, height, counts) = (color.width(), color.height(), color.sample_counts().unwrap_or_default());
    let (pixels, most) =
        (counts.iter().map(|&it| Vec3::splat(it as f32)).collect(), counts.iter().copied().max().unwrap_or(1));
    let mut image =
        Image::new(RgbImage { width, height, pixels }, None, View::Range([Vec3::ZERO, Vec3::splat(most as f32)]));
    image.kind = Kind::Plain(Content::Exact);
    image
}

fn content_of(aov: Aov) -> Content<'static> {
    match aov {
        Aov::Depth => Content::Depth,
        Aov::Position | Aov::Uv | Aov::Ids | Aov::Motion | Aov::MotionBack => Content::Exact,
        _ => Content::Color,
    }
}

/// How a screen shows a traced AOV that has these pixels.
fn view_of(aov: Aov, pixels: &[Vec3], sources: &Sources) -> View {
    let extreme = |extreme: fn(Vec3, Vec3) -> Vec3| pixels.iter().copied().fold(Vec3::ZERO, extreme);
    match (aov, sources.ranges) {
        (Aov::Albedo, _) => View::Color,
        (Aov::ShadingNormal | Aov::GeometricNormal, _) => View::Range([Vec3::NEG_ONE, Vec3::ONE]),
        (Aov::Depth, Some((farthest, _))) => View::Range([Vec3::ZERO, Vec3::splat(farthest)]),
        (Aov::Position, Some((_, bounds))) => View::Range([bounds.min.as_vec3(), bounds.max.as_vec3()]),
        (Aov::Depth | Aov::Position, None) => View::Range([extreme(Vec3::min), extreme(Vec3::max)]),
        (Aov::Motion | Aov::MotionBack, _) => {
            let reach = Vec3::splat(sources.integral.width.max(sources.integral.height) as f32 / 16.0);
            View::Range([-reach, reach])
        }
        (Aov::Ids, _) => View::Ids,
        _ => View::Range([Vec3::ZERO, Vec3::ONE]),
    }
}
