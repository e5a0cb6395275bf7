//! Denoising a picture that has alpha. Its objects keep their alpha, and its caught shadows are filtered.

use crate::Result;
use glam::Vec3;
use ludus_scene::{Guide, Matte, RgbImage};
use ludus_trace_cpu::regions::around;

/// A pixel with less takes the colour of the objects around it.
const LEAST_COVERAGE: f32 = 0.01;

/// How many pixels the objects grow by while they are filtered, so that the black around them does not darken their edges.
const MARGIN: usize = 3;

pub fn filtered(
    noisy: &RgbImage,
    mattes: &[Matte],
    guides: &[Guide],
    filter: impl Fn(&RgbImage, &[Guide]) -> Result<RgbImage>,
) -> Result<(RgbImage, Vec<Matte>)> {
    let size = [noisy.width, noisy.height];
    // The filter would smooth a silhouette's colour, which would then no longer match its alpha. So those pixels are filtered as if the
    // object filled them. Beside the background, the length of a guide's normal is how much of the pixel the object covers.
    let own = Vec::from_iter(mattes.iter().map(|it| (1.0 - it.background - it.catchers).max(0.0)));
    let is_silhouette = |index: usize| {
        let is_open = |it: usize| own[it] < 1.0 && guides[it].normal().length() < 0.5;
        (0.01..0.98).contains(&guides[index].normal().length()) && around(size, index).any(is_open)
    };
    let (silhouette, mut filled, mut whole_guides) =
        (Vec::from_iter((0..own.len()).filter(|&it| is_silhouette(it))), noisy.clone(), guides.to_vec());
    for &index in &silhouette {
        let sources = around(size, index).filter(|&it| it == index || own[index] < LEAST_COVERAGE);
        let (light, covered): (Vec3, f32) =
            (sources.clone().map(|it| noisy.pixels[it]).sum(), sources.map(|it| own[it]).sum());
        let (albedo, normal) = (guides[index].albedo(), guides[index].normal());
        (filled.pixels[index], whole_guides[index]) =
            (light / covered.max(LEAST_COVERAGE), Guide::new(albedo / normal.length(), normal.normalize()));
    }
    for _ in 0..MARGIN {
        grow(&mut filled, &mut whole_guides);
    }
    let mut clean = filter(&filled, &whole_guides)?;
    silhouette.iter().for_each(|&index| clean.pixels[index] *= own[index]);
    // What was empty stays so.
    let pixels = clean.pixels.iter_mut().zip(&noisy.pixels).zip(guides);
    pixels.filter(|((_, raw), guide)| is_empty(**raw, **guide)).for_each(|((it, _), _)| *it = Vec3::ZERO);
    let mut mattes = mattes.to_vec();
    if mattes.iter().any(|matte| matte.catchers > 0.0) {
        filter_shadows(&mut mattes, size, filter)?;
    }
    Ok((clean, mattes))
}

/// Gives each empty pixel the colour and the guide of an object's pixel that touches it.
fn grow(picture: &mut RgbImage, guides: &mut [Guide]) {
    let is_object = Vec::from_iter(guides.iter().map(|it| it.normal() != Vec3::ZERO));
    for index in 0..guides.len() {
        if !is_object[index]
            && is_empty(picture.pixels[index], guides[index])
            && let Some(source) = around([picture.width, picture.height], index).find(|&it| is_object[it])
        {
            (picture.pixels[index], guides[index]) = (picture.pixels[source], guides[source]);
        }
    }
}

fn is_empty(light: Vec3, guide: Guide) -> bool {
    light == Vec3::ZERO && guide.albedo() == Vec3::ZERO
}

/// Filters the light that the catchers keep, as a grey picture whose albedo is their coverage.
fn filter_shadows(
    mattes: &mut [Matte],
    [width, height]: [u32; 2],
    filter: impl Fn(&RgbImage, &[Guide]) -> Result<RgbImage>,
) -> Result<()> {
    let grey = |of: fn(&Matte) -> f32| RgbImage {
        width,
        height,
        pixels: mattes.iter().map(|it| Vec3::splat(of(it))).collect(),
    };
    let plain = grey(|it| (it.background + it.catchers).min(1.0));
    let guides = Vec::from_iter(plain.pixels.iter().map(|&it| Guide::new(it, Vec3::Z)));
    let kept = filter(&grey(|it| it.background + it.catchers * it.kept_light().min(2.0)), &guides)?;
    // The filter does not give white back exactly, and would leave a veil over the whole floor.
    let plain = filter(&plain, &guides)?;
    for (matte, (kept, plain)) in mattes.iter_mut().zip(kept.pixels.iter().zip(&plain.pixels)) {
        (matte.unshadowed, matte.caught) = (plain.element_sum(), kept.element_sum());
    }
    Ok(())
}
