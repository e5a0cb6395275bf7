//! Where a picture lies in its target. Drawing, clipping and pointers all use the one rounded rectangle.

use crate::settings::refuse;
use glam::{DVec2, UVec2, Vec2};
use ludus_core::Result;

/// Below this, every pixel's edge is exact in `f32`.
const MAX_EDGE: f64 = (1 << 24) as f64;

/// How a virtual screen meets a viewport of another shape. It is always centred.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scaling {
    /// All of it shows, with black bars.
    Fit,
    /// It covers the viewport, and is cropped.
    Fill,
    /// It covers the viewport, and is distorted.
    Stretch,
    /// As `Fit`, but with an integer scale. If even a scale of one is too large, it acts as `Fit`, and
    /// [`Viewport::scale`] is below one.
    IntegerFit,
}

/// A rectangle of a target, and the logical screen that it shows.
///
/// Coordinates count from the top left, and pixel centres lie at halves. Physical pixels are the target's own. Overlays
/// and pointers use logical units: those of the virtual screen, or without one, the window's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    corner: UVec2,
    size: UVec2,
    dpi_scale: f32,
    screen: Option<(Vec2, Scaling)>,
    render_scale: f32,
}

/// The resolved geometry of a viewport that is not empty. Rectangles are least and greatest corners, in physical
/// pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mapping {
    pub region: [Vec2; 2],
    /// The whole logical screen, which may overhang the region.
    pub content: [Vec2; 2],
    /// The intersection of the region and the logical screen.
    pub visible: [Vec2; 2],
    pub logical_size: Vec2,
    /// The size at which the visible part is shaded.
    pub render_size: UVec2,
}

impl Viewport {
    /// The rectangle of this size at a target's top left, in physical pixels. With no area, nothing is drawn.
    pub fn new(width: u32, height: u32) -> Self {
        Self { corner: UVec2::ZERO, size: UVec2::new(width, height), dpi_scale: 1.0, screen: None, render_scale: 1.0 }
    }

    /// With its top left corner at this pixel.
    pub fn at(self, x: u32, y: u32) -> Self {
        Self { corner: UVec2::new(x, y), ..self }
    }

    /// One cell of a grid of `[columns, rows]`. Neighbours share their edges exactly. A cell outside the grid is empty.
    pub fn cell(self, cell: [u32; 2], grid: [u32; 2]) -> Self {
        let grid = UVec2::from(grid);
        let edge = |at: UVec2| {
            (self.size.as_u64vec2() * at.min(grid).as_u64vec2() / grid.max(UVec2::ONE).as_u64vec2()).as_uvec2()
        };
        let (start, end) = (edge(cell.into()), edge(UVec2::from(cell).saturating_add(UVec2::ONE)));
        Self { corner: self.corner.saturating_add(start), size: end - start, ..self }
    }

    /// With this many physical pixels for each of the window's units.
    pub fn with_dpi_scale(self, dpi_scale: f32) -> Self {
        Self { dpi_scale, ..self }
    }

    /// Showing a logical screen of a fixed size, whose shape the camera takes.
    pub fn with_virtual_screen(self, size: [f32; 2], scaling: Scaling) -> Self {
        Self { screen: Some((size.into(), scaling)), ..self }
    }

    /// Shading this many pixels for each physical one, along each axis: above 0, and at most 2. Overlays keep the full
    /// resolution. An enlargement by a whole number keeps hard pixels, and any other blends them.
    pub fn with_render_scale(self, render_scale: f32) -> Self {
        Self { render_scale, ..self }
    }

    /// Physical pixels for each logical unit, along X and Y. `None` if the viewport is empty or invalid.
    pub fn scale(&self) -> Option<[f32; 2]> {
        Some(self.mapping().ok()??.scale().into())
    }

    /// The size of the logical screen. `None` if the viewport is empty or invalid.
    pub fn logical_size(&self) -> Option<[f32; 2]> {
        Some(self.mapping().ok()??.logical_size.into())
    }

    /// The logical point under a pointer, which is given in the window's units. `None` over a bar, or outside.
    pub fn pointer(&self, window_point: [f32; 2]) -> Option<[f32; 2]> {
        let (mapping, physical) = (self.mapping().ok()??, Vec2::from(window_point) * self.dpi_scale);
        let is_inside = physical.cmpge(mapping.visible[0]).all() && physical.cmplt(mapping.visible[1]).all();
        is_inside.then(|| mapping.logical(physical).into())
    }

    /// As [`Self::pointer`], but a pointer outside the picture gives the nearest point in it, as a drag needs.
    pub fn pointer_clamped(&self, window_point: [f32; 2]) -> Option<[f32; 2]> {
        let (mapping, physical) = (self.mapping().ok()??, Vec2::from(window_point) * self.dpi_scale);
        physical.is_finite().then(|| mapping.logical(physical.clamp(mapping.visible[0], mapping.visible[1])).into())
    }

    /// The physical pixel at which a logical point is drawn.
    pub fn physical(&self, logical_point: [f32; 2]) -> Option<[f32; 2]> {
        Some(self.mapping().ok()??.physical(logical_point.into()).into())
    }

    /// `None` if there is nothing to draw.
    #[doc(hidden)]
    pub fn mapping(&self) -> Result<Option<Mapping>> {
        let (corner, size) = (self.corner.as_dvec2(), self.size.as_dvec2());
        let is_usable = |value: f32| (1e-3..MAX_EDGE as f32).contains(&value);
        let invalid = || {
            let screen = self.screen.map_or(String::new(), |(size, _)| format!(", a virtual screen of {size}"));
            let message = format!(
                "the viewport of {} at {} has a DPI scale of {}{screen}, and a render scale of {}",
                self.size, self.corner, self.dpi_scale, self.render_scale
            );
            refuse(message, "use sizes and scales above zero, and a render scale up to 2")
        };
        if !(is_usable(self.dpi_scale) && is_usable(self.render_scale) && self.render_scale <= 2.0)
            || self.screen.is_some_and(|(size, _)| !size.to_array().into_iter().all(is_usable))
        {
            return invalid();
        }
        if size.min_element() == 0.0 {
            return Ok(None);
        }
        let (logical_size, scaling) = self.screen.unwrap_or((size.as_vec2() / self.dpi_scale, Scaling::Stretch));
        let ratio = size / logical_size.as_dvec2();
        let scale = match scaling {
            Scaling::Stretch => ratio,
            Scaling::Fill => DVec2::splat(ratio.max_element()),
            Scaling::IntegerFit if ratio.min_element() >= 1.0 => DVec2::splat(ratio.min_element().floor()),
            Scaling::Fit | Scaling::IntegerFit => DVec2::splat(ratio.min_element()),
        };
        let content_size = (logical_size.as_dvec2() * scale).round().max(DVec2::ONE);
        if (corner + size.max(content_size)).max_element() > MAX_EDGE {
            return invalid();
        }
        let start = corner + (0.5 * (size - content_size)).floor();
        let [region, content] =
            [[corner, corner + size], [start, start + content_size]].map(|it| it.map(|at| at.as_vec2()));
        let visible = [region[0].max(content[0]), region[1].min(content[1])];
        let render_size = ((visible[1] - visible[0]) * self.render_scale).round().max(Vec2::ONE).as_uvec2();
        Ok(Some(Mapping { region, content, visible, logical_size, render_size }))
    }
}

impl Mapping {
    pub fn scale(&self) -> Vec2 {
        (self.content[1] - self.content[0]) / self.logical_size
    }

    pub fn physical(&self, logical: Vec2) -> Vec2 {
        self.content[0] + logical * self.scale()
    }

    fn logical(&self, physical: Vec2) -> Vec2 {
        (physical - self.content[0]) / self.scale()
    }

    /// The same mapping, for a target that covers exactly the region.
    pub fn at_origin(&self) -> Self {
        let [region, content, visible] =
            [self.region, self.content, self.visible].map(|it| it.map(|at| at - self.region[0]));
        Self { region, content, visible, ..*self }
    }

    /// The part of a camera's window that is visible. Its Y axis points up.
    pub fn window(&self, camera: &ludus_scene::Camera) -> [Vec2; 2] {
        let [min, max] = camera.window_for(self.logical_size);
        let [start, end] = self.visible.map(|at| (at - self.content[0]) / (self.content[1] - self.content[0]));
        [min + (max - min) * Vec2::new(start.x, 1.0 - end.y), max - (max - min) * Vec2::new(1.0 - end.x, start.y)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn each_scaling_has_its_rectangle() {
        let content = |scaling| {
            let viewport = Viewport::new(1000, 500).at(10, 20).with_virtual_screen([320.0, 200.0], scaling);
            viewport.mapping().unwrap().unwrap().content.map(|corner| corner.to_array())
        };
        assert_eq!(content(Scaling::Fit), [[110.0, 20.0], [910.0, 520.0]]);
        assert_eq!(content(Scaling::Fill), [[10.0, -43.0], [1010.0, 582.0]]);
        assert_eq!(content(Scaling::Stretch), [[10.0, 20.0], [1010.0, 520.0]]);
        assert_eq!(content(Scaling::IntegerFit), [[190.0, 70.0], [830.0, 470.0]]);
        assert_eq!(
            Viewport::new(160, 100).with_virtual_screen([320.0, 200.0], Scaling::IntegerFit).scale(),
            Some([0.5; 2])
        );
        let barred = Viewport::new(1000, 500).with_dpi_scale(2.0).with_virtual_screen([320.0, 200.0], Scaling::Fit);
        assert_eq!((barred.pointer([250.0, 125.0]), barred.pointer([49.0, 0.0])), (Some([160.0, 100.0]), None));
        assert_eq!(barred.pointer_clamped([0.0, 125.0]), Some([0.0, 100.0]));
        assert!(Viewport::new(0, 9).mapping().unwrap().is_none() && barred.with_dpi_scale(f32::NAN).mapping().is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn pointers_invert_drawing_and_cells_leave_no_crack(
            size in [7..3000u32, 7..3000u32], screen in [50.0..2000f32, 50.0..2000f32], share in [0.0..0.99f32, 0.0..0.99f32],
            scaling in prop::sample::select(&[Scaling::Fit, Scaling::Fill, Scaling::Stretch, Scaling::IntegerFit][..]),
            dpi in 0.5..3f32, columns in 1..7u32,
        ) {
            let viewport = Viewport::new(size[0], size[1]).at(3, 5).with_dpi_scale(dpi).with_virtual_screen(screen, scaling);
            let [min, max] = viewport.mapping().unwrap().unwrap().visible;
            let physical = min + (max - min) * (0.005 + Vec2::from(share));
            let drawn = viewport.physical(viewport.pointer((physical / dpi).into()).unwrap()).unwrap();
            prop_assert!(physical.abs_diff_eq(drawn.into(), 0.05));
            let cells = (0..columns).map(|column| viewport.cell([column, 0], [columns, 1]));
            let end = cells.into_iter().try_fold(3, |edge, cell| (cell.corner.x == edge).then_some(edge + cell.size.x));
            prop_assert_eq!(end, Some(3 + size[0]));
        }
    }
}
