//! A BSDF's lobes, drawn for one view at a time.

use super::subject::Subject;
use crate::{Image, Result};
use glam::{Vec2, Vec3};
use ludus_io::images::View;
use ludus_scene::RgbImage;
use ludus_trace_cpu::probe::Probe;
use std::f32::consts::{PI, TAU};

/// The side of one panel, in pixels.
const SIDE: usize = 224;
/// How many cells of a disc's histogram lie across a panel.
const CELLS: usize = SIDE / 4;
const ANGLES: usize = 2048;
/// The radius of the unit circle, as a share of half a panel.
const RADIUS: f32 = 0.94;
const BACKGROUND: Vec3 = Vec3::splat(0.012);
const LOBE: Vec3 = Vec3::new(0.9, 0.4, 0.08);
const DENSITY: Vec3 = Vec3::new(0.15, 0.45, 0.95);

/// The middle of a cell of a panel, where the unit circle fits the panel. Y is up.
fn point_of(index: usize, side: usize) -> Vec2 {
    let place = (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32;
    Vec2::new(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y) / RADIUS
}

/// The value times the cosine, filled, and the density in outline. A radius is the root of a share of the peak.
fn section(subject: Subject, view: Vec3) -> Result<Vec<Vec3>> {
    let towards_view = view.truncate().normalize();
    let angles = (0..ANGLES).map(|it| Vec2::from_angle(TAU * (it as f32 + 0.5) / ANGLES as f32 - PI));
    let ring = subject.answered(angles.map(|it| subject.question(view, (-it.x * towards_view).extend(it.y), false)))?;
    let both = |it: &Probe| Vec2::new(it.value.max_element(), it.pdf_solid_angle);
    let peaks = ring.iter().map(both).fold(Vec2::splat(1e-20), Vec2::max);
    let (line, eye) = (2.0 / SIDE as f32, Vec2::new(-view.truncate().length(), view.z));
    let pixel = |index| {
        let point = point_of(index, SIDE);
        let radii = |step: usize| {
            let place = ((point.to_angle() + PI) / TAU * ANGLES as f32) as usize + ANGLES + step - 3;
            (both(&ring[place % ANGLES]) / peaks).map(f32::sqrt)
        };
        let (near, far) = (radii(0).y.min(radii(6).y), radii(0).y.max(radii(6).y));
        if point.y.abs() < 0.6 * line
            || (point.perp_dot(eye).abs() < 0.6 * line && (0.0..1.0).contains(&point.dot(eye)))
        {
            Vec3::splat(0.4)
        } else if (near - line..far + line).contains(&point.length()) {
            DENSITY
        } else if point.length() < radii(3).x {
            LOBE
        } else {
            BACKGROUND
        }
    };
    Ok((0..SIDE * SIDE).map(pixel).collect())
}

/// The density, and the samples' histogram at the same scale. Both sides of the surface are summed, on Lambert's
/// equal-area disc.
fn discs(subject: Subject, view: Vec3, samples: &[Probe]) -> Result<[Vec<Vec3>; 2]> {
    let lights = (0..CELLS * CELLS).map(|index| point_of(index, CELLS).clamp_length_max(0.9999)).flat_map(|point| {
        let height = 1.0 - point.length_squared();
        [height, -height].map(|z| subject.question(view, (point * (1.0 + height).sqrt()).extend(z), false))
    });
    let densities =
        Vec::from_iter(subject.answered(lights)?.chunks(2).map(|it| it[0].pdf_solid_angle + it[1].pdf_solid_angle));
    let (mut counts, cell_solid_angle) = (vec![0.0; CELLS * CELLS], 2.0 * (2.0 / (RADIUS * CELLS as f32)).powi(2));
    for light in samples.iter().filter(|it| it.value != Vec3::ZERO).map(|it| it.light) {
        let point = RADIUS * light.truncate() / (1.0 + light.z.abs()).sqrt();
        let cell = (Vec2::new(1.0 + point.x, 1.0 - point.y) * (CELLS / 2) as f32).as_usizevec2();
        counts[cell.y * CELLS + cell.x] += 1.0 / (cell_solid_angle * samples.len() as f32);
    }
    let peak = densities.iter().chain(&counts).fold(1e-20, |peak: f32, &it| peak.max(it));
    let shown = |cells: &[f32], index: usize| match point_of(index, SIDE).length() {
        1.0.. => BACKGROUND,
        _ => DENSITY * (0.03 + (cells[index / SIDE / 4 * CELLS + index % SIDE / 4] / peak).powf(0.75)),
    };
    Ok([densities, counts].map(|cells| (0..SIDE * SIDE).map(|index| shown(&cells, index)).collect()))
}

/// Three panels, from the top.
pub(super) fn column(subject: Subject, view: Vec3, samples: &[Probe]) -> Result<Vec<Vec3>> {
    Ok([section(subject, view)?, discs(subject, view, samples)?.concat()].concat())
}

pub(super) fn side_by_side(columns: &[Vec<Vec3>]) -> Image {
    let rows = (0..3 * SIDE).flat_map(|row| columns.iter().flat_map(move |column| &column[row * SIDE..][..SIDE]));
    let (width, height) = ((columns.len() * SIDE) as u32, 3 * SIDE as u32);
    Image::new(RgbImage { width, height, pixels: rows.copied().collect() }, None, View::Color)
}
