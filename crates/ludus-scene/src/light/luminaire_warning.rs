//! Explaining why a scene's luminaires would light little of it.

use crate::{Bounds, Luminaire, Scene};

/// A panel that is smaller than this share of the scene's diagonal lights only a patch of it.
const LEAST_SIDE: f64 = 0.05;

impl Luminaire {
    fn misplacement(&self, scene: &Scene, all: Bounds) -> Option<&'static str> {
        let (center, normal) = (self.world_from_panel.translation, self.frame().z_axis.as_dvec3());
        let is_ahead = |it: Bounds| ((it.min - center) * normal).max((it.max - center) * normal).element_sum() > 0.0;
        if !scene.instances.values().filter_map(|it| scene.bounds_of(it)).any(is_ahead) {
            Some("faces away from all geometry")
        } else if center != center.clamp(all.min, all.max) {
            Some("lies outside the scene's bounds")
        } else {
            (2.0 * f64::from(self.half_extent) < LEAST_SIDE * all.min.distance(all.max))
                .then_some("is too small to light much")
        }
    }
}

impl Scene {
    /// Why a renderer that is lit by luminaires alone would show little of the scene, if so.
    pub fn luminaire_warning(&self) -> Option<String> {
        let bounds = self.bounds()?;
        let problems = Option::<Vec<_>>::from_iter(self.luminaires.iter().map(|it| it.misplacement(self, bounds)))?;
        let problem =
            self.luminaires.first().zip(problems.first()).map_or("there is no luminaire".into(), |(it, problem)| {
                format!(
                    "the luminaire \"{}\", {:.2} m wide at {:.2}, {problem}",
                    it.name,
                    2.0 * it.half_extent,
                    it.center()
                )
            });
        let ([x, y, z], others) = ((bounds.max - bounds.min).to_array(), self.light_count());
        Some(format!("{problem}. The scene is {x:.1} x {y:.1} x {z:.1} m, and its other lights ({others}) are ignored"))
    }
}
