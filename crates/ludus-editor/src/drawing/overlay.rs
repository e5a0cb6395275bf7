//! The outlines and lines that are drawn over the picture.

use eframe::egui::{Color32, Rgba};
use glam::{DVec2, DVec3};
use ludus_project::picking::Sight;
use ludus_raster::Pen;
use ludus_scene::InstanceId;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks {
    pub outlined: Vec<InstanceId>,
    pub lines: Vec<([DVec3; 2], Pen)>,
}

pub fn pen(color: Color32, alpha: f32, width: f32) -> Pen {
    let [red, green, blue, _] = Rgba::from(color).to_array();
    Pen::new([red, green, blue, alpha], width)
}

/// The edges of a part of a picture, out to a distance.
pub fn frustum(sight: &Sight, [min, max]: [DVec2; 2], distance: f64) -> impl Iterator<Item = [DVec3; 2]> + use<> {
    let rays = [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)].map(|corner| sight.ray(corner));
    (0..4).flat_map(move |side| {
        [[rays[side].origin, rays[side].at(distance)], [rays[side].at(distance), rays[(side + 1) % 4].at(distance)]]
    })
}
