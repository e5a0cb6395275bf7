use super::IMAGE_BYTES;
use crate::{Error, ErrorCode, Image, Result};
use glam::{DVec3, DVec4, Vec3, Vec4};
use ludus_core::memory;
use ludus_io::images::{Partial, View};
use ludus_scene::{Guide, Provenance, RgbImage};
use std::collections::BTreeMap;
use std::ops::Range;

/// The mean of renders of one integral, each of other samples or of another seed. It sums in double precision.
#[derive(Clone, Debug, Default)]
pub struct Merge {
    /// The size and the record of the first.
    first: Option<([u32; 2], Provenance)>,
    sums: Vec<DVec3>,
    counts: Vec<u32>,
    /// Whether any part is.
    is_adaptive: bool,
    /// These are empty unless the renders have alpha.
    matte_sums: Vec<DVec4>,
    /// The albedos and the normals of the parts that have guides, and the number of those parts.
    guide_sums: Vec<[Vec3; 2]>,
    guided_parts: u32,
    /// Whether any part says so. Files of versions 1 and 2 do not.
    has_history: bool,
    /// By seed, in order.
    ranges: BTreeMap<u64, Vec<Range<u32>>>,
    /// By seed, where the parts would have ended if none had been stopped.
    planned_ends: BTreeMap<u64, u32>,
}

fn refuse<T>(message: impl Into<String>, help: &str) -> Result<T> {
    Err(Error::new(ErrorCode::InvalidSettings, message, help))
}

/// What keeps two renders from having one mean.
fn difference((size, record): (&[u32; 2], &Provenance), (own_size, own): (&[u32; 2], &Provenance)) -> Option<String> {
    let sizes = format!("size ({}x{}, not {}x{})", size[0], size[1], own_size[0], own_size[1]);
    let depths = format!("depth ({}, not {})", record.depth, own.depth);
    let are_traced = [record, own].iter().all(|it| Provenance::traced_edition(it.profile).is_some());
    let differences = [
        (size != own_size, sizes.as_str()),
        (record.profile != own.profile && are_traced, "scene, or version of Ludus,"),
        (record.profile != own.profile, "renderer"),
        (record.scene_digest != own.scene_digest, "scene"),
        (record.clip_from_world != own.clip_from_world, "camera"),
        (record.depth != own.depth, &depths),
        (record.filter != own.filter, "filter"),
        (record.sampler != own.sampler, "sampler"),
        (record.light_sampling != own.light_sampling, "light sampling"),
        (
            record.integral_digest != own.integral_digest,
            "camera, background, graph, setting of its graph or share of the light",
        ),
    ];
    differences.into_iter().find_map(|(differs, name)| differs.then(|| name.into()))
}

impl Merge {
    /// With no render yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a render, or a `.luhdr` file's image. One that is refused changes nothing.
    pub fn add(&mut self, image: &Image) -> Result<()> {
        let size = [image.width(), image.height()];
        let Some((counts, record)) = image.samples.as_ref().filter(|it| it.1.integral_digest != 0) else {
            return refuse(
                "the image does not say which samples it holds",
                "render it to a .luhdr file with this Ludus",
            );
        };
        if let Some(name) = self.first.as_ref().and_then(|(own, first)| difference((&size, record), (own, first))) {
            return refuse(
                format!("it has another {name} than the first render"),
                "render every part with the same scene, flags and version of Ludus",
            );
        }
        let held: u64 = record.ranges.iter().map(|it| it.len() as u64).sum();
        if counts
            .iter()
            .any(|&count| if record.is_adaptive { u64::from(count) > held } else { u64::from(count) != held })
        {
            let message = "it is a merge of several seeds, or its pixels have unequal numbers of samples";
            return refuse(message, "merge its own parts with the rest, or finish it");
        }
        let mut ranges = [self.ranges.get(&record.seed).map_or(&[][..], Vec::as_slice), &record.ranges].concat();
        ranges.sort_by_key(|it| it.start);
        if let Some([a, b]) = ranges.array_windows().find(|[a, b]| b.start < a.end) {
            let message =
                format!("the samples {}..{} of seed {} would count twice", b.start, a.end.min(b.end), record.seed);
            return refuse(message, "give each part its own --samples, or its own --seed");
        } else if (self.has_history || record.has_history) && self.ranges.contains_key(&record.seed) {
            let message = format!(
                "its graph has history, so each frame needs the one before it, and ranges of seed {} do not add up to one render",
                record.seed
            );
            return refuse(
                message,
                "give each part its own --seed in place of --samples; with Dask, use split=\"seeds\"",
            );
        } else if u64::from(self.samples()) + held > u64::from(u32::MAX) {
            return refuse("the merge would have more than 2^32 samples in a pixel", "merge fewer");
        }
        let mattes = image.mattes.as_ref().map_or(&[][..], |it| &it[..]);
        let bytes = counts.len() * size_of::<(DVec3, u32)>() + mattes.len() * size_of::<DVec4>();
        memory::check("the merge", if self.first.is_none() { bytes as u64 } else { 0 })?;
        let guides = image.guides.as_ref().map_or(&[][..], |it| &it[..]);
        memory::check(
            "the merge",
            (guides.len().saturating_sub(self.guide_sums.len()) * size_of::<[Vec3; 2]>()) as u64,
        )?;
        self.guide_sums.resize(guides.len().max(self.guide_sums.len()), Default::default());
        self.guide_sums
            .iter_mut()
            .zip(guides)
            .for_each(|(sum, it)| *sum = [sum[0] + it.albedo(), sum[1] + it.normal()]);
        self.guided_parts += u32::from(!guides.is_empty());
        (self.has_history, self.is_adaptive) =
            (self.has_history | record.has_history, self.is_adaptive | record.is_adaptive);
        ranges.dedup_by(|next, last| (last.end == next.start).then(|| last.end = next.end).is_some());
        self.ranges.insert(record.seed, ranges);
        let planned = self.planned_ends.entry(record.seed).or_default();
        *planned = record.planned_end().max(*planned);
        self.first.get_or_insert_with(|| (size, record.clone()));
        self.sums.resize(counts.len(), DVec3::ZERO);
        self.counts.resize(counts.len(), 0);
        self.counts.iter_mut().zip(counts.iter()).for_each(|(sum, count)| *sum += count);
        let weights = || counts.iter().copied().map(f64::from);
        self.sums
            .iter_mut()
            .zip(&image.raster.pixels)
            .zip(weights())
            .for_each(|((sum, mean), weight)| *sum += mean.as_dvec3() * weight);
        self.matte_sums.resize(mattes.len(), DVec4::ZERO);
        let mattes = mattes.iter().map(|&matte| Vec4::from(bytemuck::cast::<_, [f32; 4]>(matte)).as_dvec4());
        self.matte_sums.iter_mut().zip(mattes).zip(weights()).for_each(|((sum, mean), weight)| *sum += mean * weight);
        Ok(())
    }

    /// Those of each pixel so far. A pixel of an adaptive render may have fewer.
    pub fn samples(&self) -> u32 {
        self.ranges.values().flatten().map(|it| it.end - it.start).sum()
    }

    /// Each seed's samples that no part holds, from number zero up to the last that a part was to have. The mean is
    /// still right without them.
    pub fn gaps(&self) -> Vec<(u64, Range<u32>)> {
        let of_seed = |(&seed, ranges): (&u64, &Vec<Range<u32>>)| {
            let ends = [0].into_iter().chain(ranges.iter().map(|it| it.end));
            let starts = ranges.iter().map(|it| it.start).chain([self.planned_ends[&seed]]);
            Vec::from_iter(ends.zip(starts).map(|(end, start)| (seed, end..start)).filter(|it| !it.1.is_empty()))
        };
        self.ranges.iter().flat_map(of_seed).collect()
    }

    /// The mean so far. It is [partial](Image::is_partial) if there are gaps.
    pub fn image(&self) -> Result<Image> {
        let Some(([width, height], first)) = self.first.clone() else {
            return refuse("there is nothing to merge", "add a render");
        };
        memory::check("the merged image", IMAGE_BYTES * self.sums.len() as u64)?;
        // A record has room for one seed.
        let ranges = self.ranges.get(&first.seed).filter(|_| self.ranges.len() == 1).cloned().unwrap_or_default();
        let (target, scales) = (self.counts.iter().copied().max().unwrap_or(0), || {
            self.counts.iter().map(|&it| 1.0 / f64::from(it.max(1)))
        });
        let pixels = Vec::from_iter(self.sums.iter().zip(scales()).map(|(sum, scale)| (sum * scale).as_vec3()));
        let Self { has_history, is_adaptive, .. } = *self;
        let samples = (self.counts.clone(), Provenance { target, ranges, has_history, is_adaptive, ..first });
        let planned = self.gaps().iter().fold(target, |sum, (_, gap)| sum.saturating_add(gap.end - gap.start));
        let mut image = Image::new(RgbImage { width, height, pixels }, Some(samples), View::Radiance);
        let mattes = Vec::from_iter(
            self.matte_sums.iter().zip(scales()).map(|(sum, scale)| bytemuck::cast((sum * scale).as_vec4())),
        );
        image.mattes = (!mattes.is_empty()).then(|| mattes.into());
        let guide =
            |sums: &[Vec3; 2]| Guide::new(sums[0] / self.guided_parts as f32, sums[1] / self.guided_parts as f32);
        image.guides = (self.guided_parts > 0).then(|| Vec::from_iter(self.guide_sums.iter().map(guide)).into());
        (image.partial, image.metadata.samples) = (Partial::new(target, planned), Some(target));
        Ok(image)
    }
}
