use super::Pen;
use crate::scene::transform::wide;
use crate::{InstanceId, Result, Texture, Transform};
use glam::{BVec3, DVec2, DVec3, Vec2};

/// The straight pieces in each of a sphere's circles.
const CIRCLE_STEPS: u8 = 48;

/// The shapes that a view paints over its picture, in the order that they were added.
///
/// Colours are linear RGB with straight alpha, and no exposure or tone curve changes them. Points on the screen are in
/// the [viewport](super::Viewport)'s logical units, and a rectangle is `[x, y, width, height]`. A shape that is not
/// finite, or is over the budget, is left out whole, and the frame's report counts it.
#[derive(Debug)]
pub struct Overlay<'a>(pub(super) &'a mut ludus_raster::Overlay);

fn corners([x, y, width, height]: [f32; 4]) -> [Vec2; 2] {
    [Vec2::new(x, y), Vec2::new(x + width, y + height)]
}

impl Overlay<'_> {
    /// Removes every shape, the scissor and the outline.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// A line between two points of the world.
    pub fn line(&mut self, start: [f32; 3], end: [f32; 3], pen: Pen) {
        self.0.lines([[start, end].map(wide)].into_iter(), pen);
    }

    /// The edges of a box between two corners, placed in the world by a transform.
    pub fn cuboid(&mut self, min: [f32; 3], max: [f32; 3], world_from_box: Transform, pen: Pen) {
        let corner =
            |bits: u8| DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), wide(max), wide(min));
        let edges = (0..8).flat_map(|bits| {
            [1, 2, 4].into_iter().filter(move |axis| bits & axis == 0).map(move |axis| [bits, bits | axis])
        });
        self.0.lines(edges.map(|ends| ends.map(|bits| world_from_box.0.transform_point3(corner(bits)))), pen);
    }

    /// A transform's X, Y and Z axes, in red, green and blue, with the pen's alpha.
    pub fn axes(&mut self, world_from_axes: Transform, length: f32, pen: Pen) {
        for (axis, rgb) in DVec3::AXES.into_iter().zip([[0.9, 0.05, 0.05], [0.1, 0.7, 0.05], [0.05, 0.2, 1.0]]) {
            let ends = [DVec3::ZERO, axis * f64::from(length)].map(|end| world_from_axes.0.transform_point3(end));
            self.0.lines([ends].into_iter(), pen.with_rgb(rgb));
        }
    }

    /// A sphere's three circles about the world's axes.
    pub fn sphere(&mut self, center: [f32; 3], radius: f32, pen: Pen) {
        let point = |axis: usize, step: u8| {
            let around = f64::from(radius)
                * DVec2::from_angle(std::f64::consts::TAU * f64::from(step) / f64::from(CIRCLE_STEPS));
            wide(center) + around.x * DVec3::AXES[axis] + around.y * DVec3::AXES[(axis + 1) % 3]
        };
        let steps = (0..3).flat_map(|axis| (0..CIRCLE_STEPS).map(move |step| (axis, step)));
        self.0.lines(steps.map(|(axis, step)| [point(axis, step), point(axis, step + 1)]), pen);
    }

    /// A line between two points of the screen.
    pub fn screen_line(&mut self, start: [f32; 2], end: [f32; 2], pen: Pen) {
        self.0.screen_line([start.into(), end.into()], pen);
    }

    /// A filled rectangle.
    pub fn rectangle(&mut self, rectangle: [f32; 4], color: [f32; 4]) {
        // Only a texture can be refused.
        _ = self.0.quad(corners(rectangle), color.into(), None);
    }

    /// A texture, times a colour. It is uploaded once, and stays for as long as each list uses it.
    pub fn sprite(&mut self, rectangle: [f32; 4], texture: &Texture, tint: [f32; 4]) -> Result<()> {
        self.0.quad(corners(rectangle), tint.into(), Some(&texture.0))
    }

    /// Shaped text, whose top left corner is at a point of the screen. Lines are 1.25 times `size` apart.
    pub fn text(&mut self, corner: [f32; 2], text: &str, size: f32, color: [f32; 4]) {
        self.0.text(None, corner.into(), text, size, color.into());
    }

    /// As [`Self::text`], with its corner at a point of the world. Nothing hides it.
    pub fn label(&mut self, corner: [f32; 3], text: &str, size: f32, color: [f32; 4]) {
        self.0.text(Some(wide(corner)), Vec2::ZERO, text, size, color.into());
    }

    /// Keeps later shapes within a rectangle. `None` frees them again.
    pub fn scissor(&mut self, rectangle: Option<[f32; 4]>) {
        self.0.scissor(rectangle.map(corners));
    }

    /// Strokes the silhouette of some instances, through whatever hides them, and under every other shape. It replaces
    /// an earlier outline, and is at most 12 pixels wide.
    pub fn outline(&mut self, instances: &[InstanceId], pen: Pen) {
        self.0.select(instances, pen);
    }
}
