//! Where the picture lies in its panel, and how points of the screen map to the scene.

use crate::session::Session;
use eframe::egui::{self, Pos2, Rect, Ui, vec2};
use glam::{DVec2, DVec3, Vec2};
use ludus_graph::lower::plan::Size;
use ludus_project::picking::Sight;

/// The picture's place on the screen, and its camera.
pub struct Pane {
    pub rect: Rect,
    pub sight: Sight,
}

impl Pane {
    /// A graph of a fixed resolution keeps its shape. Any other fills the panel, pixel for pixel.
    pub fn new(ui: &Ui, session: &Session, panel: Rect) -> Self {
        use egui::emath::GuiRounding;
        let plan = session.screen.built().map(|built| &built.package.plan);
        let size = match plan.and_then(|plan| Some(plan.resources[plan.find_root(None)?.resource].size)) {
            Some(Size::Fixed([width, height])) => {
                vec2(width as f32, height as f32) * (panel.size() / vec2(width as f32, height as f32)).min_elem()
            }
            _ => panel.size(),
        };
        let rect = Rect::from_center_size(panel.center(), size).round_to_pixels(ui.pixels_per_point());
        let pixels = (rect.size() * ui.pixels_per_point()).round().max(vec2(1.0, 1.0));
        Self { rect, sight: Sight { camera: session.orbit.camera.clone(), size: Vec2::new(pixels.x, pixels.y) } }
    }

    pub fn within(&self, point: Pos2) -> DVec2 {
        Vec2::from(<[f32; 2]>::from((point - self.rect.min) / self.rect.size())).as_dvec2()
    }

    pub fn project(&self, world: DVec3) -> Option<Pos2> {
        self.sight.project(world).map(|it| self.rect.lerp_inside(vec2(it.x as f32, it.y as f32)))
    }
}
