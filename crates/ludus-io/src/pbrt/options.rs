//! The directives before `WorldBegin`: the camera, the film, and how to sample it.

use super::Importer;
use super::params::{Entity, Type};
use crate::Preferences;
use glam::{DAffine3, DVec3, Vec2};
use ludus_scene::{Camera, Filter, Fit, Integral, Lens, Projection, Result};

impl Importer<'_> {
    /// Adds the camera, and returns the rest. What the file leaves out takes pbrt's default.
    pub fn read_options(&mut self) -> Result<Preferences> {
        let options = &self.description.options;
        let count = |directive: &str, name: &str, default: u32| {
            options.get(directive).map_or(Ok(default), |entity| entity.count(name, default))
        };
        let size = [count("Film", "xresolution", 1280)?, count("Film", "yresolution", 720)?];
        let (samples, mut depth) = (count("Sampler", "pixelsamples", 16)?, count("Integrator", "maxdepth", 5)?);
        let mut preferences = Preferences {
            size: Some(size),
            samples: Some(samples),
            seed: Some(count("Sampler", "seed", 0)?.into()),
            filter: Some(options.get("PixelFilter").map_or(Ok(Filter::GAUSSIAN), |entity| self.filter(entity))?),
            ..Preferences::default()
        };
        if let Some(film) = options.get("Film") {
            // The command line names the output.
            film.string("filename", "")?;
            if size.contains(&0) {
                return Err(film.place.error("the film has no pixels", "give resolutions of 1 or more"));
            }
            if !Integral::admits_size(size) {
                self.report.note(&film.place, "the film is too large to render; --size chooses another size");
            }
            if film.kind != "rgb" {
                self.report.note(&film.place, format!("the \"{}\" film is replaced by an RGB one", film.kind));
            }
        }
        if let Some(sampler) = options.get("Sampler") {
            if sampler.kind == "stratified" {
                preferences.samples = Some(sampler.count("xsamples", 4)?.saturating_mul(sampler.count("ysamples", 4)?));
            }
            if preferences.samples == Some(0) {
                return Err(sampler.place.error("the sampler takes no samples", "ask for 1 or more"));
            }
            if !sampler.kind.ends_with("sobol") {
                self.report
                    .note(&sampler.place, format!("the \"{}\" sampler is replaced by Ludus's own", sampler.kind));
            }
        }
        if let Some(Entity { kind, place, .. }) = options.get("Integrator") {
            if kind != "path" {
                self.report.note(place, format!("the \"{kind}\" integrator is replaced by the path tracer"));
            }
            if depth > Integral::MAX_DEPTH {
                depth = Integral::MAX_DEPTH;
                self.report.note(place, format!("the depth is lowered to {depth}, the most that Ludus traces"));
            }
        }
        if let Some(entity) = options.get("Camera") {
            let camera = self.camera(entity)?;
            self.scene.add_camera(camera).map_err(entity.place.blame())?;
        }
        options.values().for_each(|entity| entity.report_unread(&mut self.report));
        Ok(Preferences { depth: Some(depth), ..preferences })
    }

    fn filter(&mut self, entity: &Entity) -> Result<Filter> {
        let radius = |default| -> Result<[f32; 2]> {
            Ok([entity.float("xradius", default)? as f32, entity.float("yradius", default)? as f32])
        };
        let filter = match entity.kind.as_str() {
            "box" => Filter::Box { radius: radius(0.5)? },
            "triangle" => Filter::Tent { radius: radius(2.0)? },
            "gaussian" => {
                let [x, y] = radius(1.5)?;
                if x != y {
                    self.report.note(&entity.place, "the Gaussian filter is made round, with the larger radius");
                }
                Filter::Gaussian {
                    radius: if x.min(y) < 0.0 { x.min(y) } else { x.max(y) },
                    sigma: entity.float("sigma", 0.5)? as f32,
                }
            }
            other => {
                self.report.note(&entity.place, format!("the \"{other}\" filter is replaced by a Gaussian"));
                Filter::GAUSSIAN
            }
        };
        if !filter.is_valid() {
            return Err(entity
                .place
                .error("the filter's size is out of range", "use radii from 0 to 1024, and a positive sigma"));
        }
        Ok(filter)
    }

    fn camera(&mut self, entity: &Entity) -> Result<Camera> {
        let projection = if entity.kind == "orthographic" {
            Projection::Orthographic { half_extent: 1.0 }
        } else {
            if entity.kind != "perspective" {
                self.report
                    .loss(&entity.place, format!("the \"{}\" camera is replaced by a perspective one", entity.kind));
            }
            Projection::Perspective { fov_radians: entity.float("fov", 90.0)?.to_radians() as f32 }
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
        let lens = Lens {
            radius: entity.float("lensradius", 0.0)? as f32,
            focus_distance: entity.float("focaldistance", 1e6)? as f32,
        };
        // pbrt's camera looks along +Z, and ours along -Z.
        let world_from_camera = entity.transform.inverse() * DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0));
        Ok(Camera { name: "camera".into(), projection, fit, lens, ..Camera::new(world_from_camera) })
    }
}
