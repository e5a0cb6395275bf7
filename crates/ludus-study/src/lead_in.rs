//! The frames that a graph draws before those that are measured, and the camera's way through them.

use glam::{DAffine3, DVec3};
use ludus::{Result, Scene, Settings};
use ludus_scene::Camera;
use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
pub struct LeadIn {
    pub frames: u32,
    /// How far the camera has come around the scene by the first measured frame.
    pub orbit_degrees: Option<f32>,
    /// Eyes and targets that it passes, evenly spaced in time, on its way to the study's own view.
    pub via: Vec<[f64; 6]>,
}

impl LeadIn {
    pub fn moves(&self) -> bool {
        self.orbit_degrees.is_some() || !self.via.is_empty()
    }

    /// Gives the frames to the settings' graph. The path tracer keeps no history, and needs none.
    pub(crate) fn apply(&self, settings: &mut Settings, scene: &Scene) -> Result<()> {
        let last = ludus::internal::integral(settings, scene)?.camera;
        let Some(graph) = &mut settings.graph else { return Ok(()) };
        if !self.moves() {
            graph.warm_up = self.frames;
            return Ok(());
        }
        for frame in 0..self.frames {
            let progress = f64::from(frame) / f64::from(self.frames);
            let camera = match self.orbit_degrees {
                Some(degrees) => orbited(&last, scene, (progress - 1.0) * f64::from(degrees).to_radians()),
                None => self.along(&last, progress)?,
            };
            graph.approach.push(ludus::internal::camera(camera));
        }
        Ok(())
    }

    fn along(&self, last: &Camera, progress: f64) -> Result<Camera> {
        let place = progress * self.via.len() as f64;
        let [from, to] = [0, 1].map(|step| match self.via.get(place as usize + step) {
            Some(point) => last
                .aimed(DVec3::from_slice(point), DVec3::from_slice(&point[3..]), last.upright_axis())
                .map_err(|error| error.about("a point of --via")),
            None => Ok(last.clone()),
        });
        let [(scale, turn, eye), (_, next_turn, next_eye)] =
            [from?, to?].map(|it| it.world_from_camera.to_scale_rotation_translation());
        let (turn, eye) = (turn.slerp(next_turn, place.fract()), eye.lerp(next_eye, place.fract()));
        Ok(Camera { world_from_camera: DAffine3::from_scale_rotation_translation(scale, turn, eye), ..last.clone() })
    }
}

/// Around the upright axis, through the point of the line of sight that is nearest to the scene's centre.
fn orbited(camera: &Camera, scene: &Scene, radians: f64) -> Camera {
    let (eye, ahead) = (camera.world_from_camera.translation, -camera.world_from_camera.z_axis.normalize());
    let center = ludus::internal::contents(scene).bounds().map_or(eye, |it| it.min.midpoint(it.max));
    let pivot = DAffine3::from_translation(eye + ahead * ahead.dot(center - eye).max(0.0));
    let turn = pivot * DAffine3::from_axis_angle(camera.upright_axis(), radians) * pivot.inverse();
    Camera { world_from_camera: turn * camera.world_from_camera, ..camera.clone() }
}
