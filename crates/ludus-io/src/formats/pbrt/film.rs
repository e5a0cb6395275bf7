//! `Film` and `Camera`, which together set the picture's size, its part and its brightness.

use super::Importer;
use super::params::{Entity, Type};
use super::sensor::{self, Sensor};
use crate::Preferences;
use glam::{DAffine3, DVec3, Mat3, Vec2};
use ludus_core::Result;
use ludus_scene::{Camera, Fit, Integral, Lens, Projection};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
const DEFAULT_FOV_DEGREES: f64 = 90.0;

/// pbrt's camera looks along +Z, and ours along -Z.
fn pbrt_from_camera() -> DAffine3 {
    DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0))
}

impl Importer<'_> {
    /// Adds the camera, and returns what the film asks for.
    pub fn read_film_and_camera(&mut self) -> Result<Preferences> {
        let [film, camera] = ["Film", "Camera"].map(|directive| self.description.options.get(directive));
        let seconds = camera.map_or(Ok(1.0), |entity| self.open_shutter(entity))?;
        let mut preferences = Preferences { size: Some(DEFAULT_SIZE), ..Preferences::default() };
        let mut sensor_from_scene = Mat3::IDENTITY;
        if let Some(film) = film {
            (preferences, sensor_from_scene) = (self.film(film)?, self.sensor(film)?);
            film.report_unread(&mut self.report);
        }
        preferences.is_exposed |= seconds != 1.0;
        let sensor_from_scene = sensor_from_scene * seconds as f32;
        // A scene without a camera is framed, unless its film needs pbrt's default camera to carry the sensor.
        let (view, entity) = match (camera, film) {
            (Some(entity), _) => (self.camera(entity)?, entity),
            (None, Some(film)) if sensor_from_scene != Mat3::IDENTITY => {
                let projection = Projection::Perspective { fov_radians: DEFAULT_FOV_DEGREES.to_radians() as f32 };
                (Camera { projection, fit: Fit::ShorterSide, ..Camera::new(pbrt_from_camera()) }, film)
            }
            _ => return Ok(preferences),
        };
        entity.report_unread(&mut self.report);
        let view = Camera { name: "camera".into(), sensor_from_scene, ..view };
        self.scene.add_camera(view).map_err(entity.place.blame())?;
        Ok(preferences)
    }

    /// Returns how long it is open.
    fn open_shutter(&mut self, camera: &Entity) -> Result<f64> {
        let [open, close] = [camera.float("shutteropen", 0.0)?, camera.float("shutterclose", 1.0)?];
        if close <= open {
            let message = format!("the shutter opens at {open} and closes at {close}, so it lets no light in");
            return Err(camera.place.error(message, "make \"shutterclose\" later than \"shutteropen\""));
        }
        self.shutter =
            if self.description.switches.disables_jitter { [open.midpoint(close); 2] } else { [open, close] };
        Ok(close - open)
    }

    fn film(&mut self, film: &Entity) -> Result<Preferences> {
        // The command line chooses the output. Only the "realistic" camera has a use for the diagonal.
        film.pass_over(&["filename", "savefp16", "coordinatesystem", "nbuckets", "diagonal"]);
        let size = [film.count("xresolution", DEFAULT_SIZE[0])?, film.count("yresolution", DEFAULT_SIZE[1])?];
        if size.contains(&0) {
            return Err(film.place.error("the film has no pixels", "give resolutions of 1 or more"));
        }
        if !Integral::admits_size(size) {
            self.report.note(&film.place, "the film is too large to render; --size chooses another size");
        }
        if film.kind != "rgb" {
            self.report.note(&film.place, format!("the \"{}\" film is replaced by an RGB one", film.kind));
        }
        if let Some(param) = film.find("maxcomponentvalue", &[Type::Float, Type::Integer]) {
            self.report.loss(&param.place, "\"maxcomponentvalue\" is not supported: bright samples keep their light");
        }
        let is_exposed = film.optional_float("iso")?.is_some();
        Ok(Preferences { size: Some(size), crop: crop(film, size)?, is_exposed, ..Preferences::default() })
    }

    /// What the film makes of the light of one second.
    fn sensor(&mut self, film: &Entity) -> Result<Mat3> {
        let (iso, kelvin) = (film.float("iso", 100.0)?, film.float("whitebalance", 0.0)?);
        if iso <= 0.0 {
            return Err(film.place.error(format!("the ISO is {iso}"), "use one above zero; 100 changes nothing"));
        } else if kelvin != 0.0 && kelvin < sensor::LEAST_KELVIN {
            let help = format!("give a colour temperature of {} K or more, or 0 for none", sensor::LEAST_KELVIN);
            return Err(film.place.error(format!("the white balance is {kelvin} K"), help));
        }
        let (name, kelvin) = (film.string("sensor", sensor::OBSERVER)?, (kelvin != 0.0).then_some(kelvin));
        let sensor = Sensor::named(name).map_err(film.place.blame())?;
        if name != sensor::OBSERVER {
            self.report
                .note(&film.place, format!("the curves of the sensor \"{name}\" are converted to an RGB matrix"));
        }
        Ok(sensor.balanced(kelvin, film.color_space) * (iso / 100.0) as f32)
    }

    fn camera(&mut self, entity: &Entity) -> Result<Camera> {
        let projection = if entity.kind == "orthographic" {
            Projection::Orthographic { half_extent: 1.0 }
        } else {
            if entity.kind != "perspective" {
                entity.pass_over(&["mapping", "lensfile", "aperture", "aperturediameter", "focusdistance"]);
                self.report
                    .loss(&entity.place, format!("the \"{}\" camera is replaced by a perspective one", entity.kind));
            }
            Projection::Perspective { fov_radians: entity.float("fov", DEFAULT_FOV_DEGREES)?.to_radians() as f32 }
        };
        let fit = if let Some(window) = entity.find("screenwindow", &[Type::Float]) {
            let [left, right, bottom, top] = window.exactly()?.map(|edge| edge as f32);
            Fit::Window { min: Vec2::new(left, bottom), max: Vec2::new(right, top) }
        } else if let Some(aspect) = entity.optional_float("frameaspectratio")? {
            let max = Vec2::new(aspect as f32, 1.0) / (aspect as f32).min(1.0);
            Fit::Window { min: -max, max }
        } else {
            Fit::ShorterSide
        };
        let radius = entity.float("lensradius", 0.0)? as f32;
        let lens = Lens {
            radius: if self.description.switches.disables_jitter { 0.0 } else { radius },
            focus_distance: entity.float("focaldistance", 1e6)? as f32,
        };
        if !self.description.camera_medium.is_empty() && self.renders_media() {
            self.report.loss(&entity.place, "the medium around the camera is dropped");
        }
        let world_from_camera = self.pose(&entity.motion, &entity.place).inverse() * pbrt_from_camera();
        Ok(Camera { projection, fit, lens, ..Camera::new(world_from_camera) })
    }
}

/// The part of the film that is rendered. As in pbrt, a crop window overrides pixel bounds.
fn crop(film: &Entity, size: [u32; 2]) -> Result<Option<[f32; 4]>> {
    let bounds = film.find("pixelbounds", &[Type::Integer]);
    let Some(param) = film.find("cropwindow", &[Type::Float]).or(bounds) else { return Ok(None) };
    let [x0, x1, y0, y1] = param.exactly()?;
    let (edges, sides) = ([x0.min(x1), y0.min(y1), x0.max(x1), y0.max(y1)], [size[0], size[1], size[0], size[1]]);
    let crop: [f32; 4] = std::array::from_fn(|edge| match param.kind {
        Type::Integer => share_at(edges[edge], sides[edge].into()),
        _ => edges[edge].clamp(0.0, 1.0) as f32,
    });
    let pixel = |edge: usize| (crop[edge] * sides[edge] as f32).ceil();
    if pixel(0) >= pixel(2) || pixel(1) >= pixel(3) {
        let help = "give the least and the greatest x, and then the least and the greatest y, inside the film";
        return Err(param.place.error(format!("\"{}\" holds no pixel", param.name), help));
    }
    Ok((crop != [0.0, 0.0, 1.0, 1.0]).then_some(crop))
}

/// The share of a side at which a pixel begins. It is rounded down, since an edge is rounded up to a pixel again.
fn share_at(pixel: f64, side: f64) -> f32 {
    let pixel = pixel.clamp(0.0, side);
    let share = (pixel / side) as f32;
    if f64::from(share) * side > pixel { share.next_down() } else { share }
}
