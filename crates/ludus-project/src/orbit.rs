//! The viewport's own camera, and how it is steered. A mirrored camera, as pbrt's are, stays mirrored.

use crate::picking::{Sight, pick};
use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2};
use ludus_scene::{Bounds, Camera, Fit, Lens, Projection, Scene};

#[derive(Clone, Debug, PartialEq)]
pub struct Orbit {
    pub camera: Camera,
    /// From the eye to the point that it turns about.
    pub distance: f64,
    pub up: DVec3,
}

impl Default for Orbit {
    fn default() -> Self {
        Self::of_scene(&Scene::default())
    }
}

impl Orbit {
    /// Through the scene's first camera, or else from outside it all.
    pub fn of_scene(scene: &Scene) -> Self {
        let bounds = scene.bounds().unwrap_or(Bounds { min: -DVec3::ONE, max: DVec3::ONE });
        let framed = || Camera::framing(bounds).unwrap_or(Camera::new(DAffine3::IDENTITY));
        Self::through(&scene.cameras.values().next().cloned().unwrap_or_else(framed), scene)
    }

    /// It turns about what the camera looks at. It has no lens and no near or far plane, and takes the viewport's shape.
    pub fn through(camera: &Camera, scene: &Scene) -> Self {
        let ray = Sight { camera: camera.clone(), size: Vec2::ONE }.ray(DVec2::splat(0.5));
        let middle = scene.bounds().map(|bounds| bounds.min.midpoint(bounds.max).distance(ray.origin));
        let distance = pick(scene, ray).map(|(_, distance)| distance).or(middle).filter(|&it| it > 0.0).unwrap_or(5.0);
        let fit = if matches!(camera.fit, Fit::Window { .. }) { Fit::ShorterSide } else { camera.fit };
        let (lens, up) = (Lens { radius: 0.0, focus_distance: 1.0 }, camera.upright_axis());
        Self {
            camera: Camera { lens, fit, aspect: None, depth_range: Camera::EVERY_DEPTH, ..camera.clone() },
            distance,
            up,
        }
    }

    /// Right, up and back, as the picture shows them.
    fn axes(&self) -> DMat3 {
        let axes = self.camera.world_from_camera.matrix3;
        DMat3::from_cols(axes.x_axis.normalize(), axes.y_axis.normalize(), axes.z_axis.normalize())
    }

    pub fn pivot(&self) -> DVec3 {
        self.camera.world_from_camera.translation - self.distance * self.axes().z_axis
    }

    /// Turns the eye where it stands: to the right and downwards, in radians. It stops short of the poles.
    pub fn look(&mut self, radians: DVec2) {
        let (axes, limit) = (self.axes(), 0.499 * std::f64::consts::PI);
        let pitch = axes.z_axis.dot(self.up).clamp(-1.0, 1.0).asin();
        let (handedness, tilt) = (axes.determinant().signum(), (pitch + radians.y).clamp(-limit, limit) - pitch);
        let turn = DMat3::from_axis_angle(self.up, -handedness * radians.x)
            * DMat3::from_axis_angle(axes.x_axis, -handedness * tilt);
        self.camera.world_from_camera.matrix3 = turn * self.camera.world_from_camera.matrix3;
    }

    pub fn orbit(&mut self, radians: DVec2) {
        let pivot = self.pivot();
        self.look(radians);
        self.camera.world_from_camera.translation += pivot - self.pivot();
    }

    /// To the right, up and back, in units of the world.
    pub fn fly(&mut self, step: DVec3) {
        self.camera.world_from_camera.translation += self.axes() * step;
    }

    /// Multiplies the distance to the pivot.
    pub fn zoom(&mut self, factor: f64) {
        let distance = (self.distance * factor).clamp(1e-14, 1e10);
        if let Projection::Orthographic { half_extent } = &mut self.camera.projection {
            *half_extent *= (distance / self.distance) as f32;
        }
        self.fly(DVec3::Z * (distance - self.distance));
        self.distance = distance;
    }

    /// Fits a box in the picture, from the same direction.
    pub fn frame(&mut self, bounds: Bounds) {
        let radius =
            Some(0.55 * bounds.min.distance(bounds.max)).filter(|radius| *radius > 0.0).unwrap_or(0.1 * self.distance);
        self.distance = match &mut self.camera.projection {
            Projection::Perspective { fov_radians } => radius / f64::from(0.5 * *fov_radians).sin(),
            Projection::Orthographic { half_extent } => {
                *half_extent = radius as f32;
                3.0 * radius
            }
        };
        self.camera.world_from_camera.translation += bounds.min.midpoint(bounds.max) - self.pivot();
    }
}
