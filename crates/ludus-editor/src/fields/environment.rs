//! The fields of the environment, and of the World's settings.

use super::values::{color, image, number};
use crate::project::importing;
use crate::session::Session;
use crate::widgets::{self, row, section};
use eframe::egui::Ui;
use ludus_io::formats::world::document;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let world = session.draft().world.clone();
    let (mut new, mut settings) = (world.environment.clone(), world.settings.clone());
    let has_map = new.image.is_some() || new.map_of.is_some() || new.sky.is_some();
    color(ui, if has_map { "Factor" } else { "Radiance" }, &mut new.radiance, [f64::from(u8::from(has_map)); 3]);
    number(ui, "Strength", &mut new.strength, 1.0, 0.0..=1e9);
    if let Some(asset) = new.map_of.clone() {
        row(ui, "Map", "", |ui| {
            (new.map_of.take_if(|_| widgets::remove_button(ui, "Remove the map")), ui.label(format!("Of {asset}")))
        });
    }
    image(ui, "Image", session, &mut new.image, |session, path| importing::set_environment_image(session, &path));
    sky(ui, &mut new);
    let mut rotation = Some(new.rotation);
    if has_map {
        number(ui, "Rotation", &mut rotation, 0.0, -360.0..=360.0);
    }
    new.rotation = rotation.unwrap_or_default();
    section(ui, "Rendering", true, |ui| rendering(ui, &mut settings));
    if (&new, &settings) != (&world.environment, &world.settings) {
        session.edit_world("Edit Environment", |world| {
            (world.environment, world.settings) = (new, settings);
            Ok(())
        });
    }
}

fn sky(ui: &mut Ui, environment: &mut document::Environment) {
    let mut has_sky = environment.sky.is_some();
    if row(ui, "Sun and sky", "", |ui| widgets::named(ui.checkbox(&mut has_sky, ""), "Sun and sky").changed()) {
        let sky = has_sky.then(|| document::Sky { elevation: 40.0, azimuth: 135.0, ..Default::default() });
        *environment = document::Environment { sky, ..Default::default() };
    }
    if let Some(sky) = &mut environment.sky {
        let (mut elevation, mut azimuth) = (Some(sky.elevation), Some(sky.azimuth));
        number(ui, "Elevation", &mut elevation, 0.0, -10.0..=90.0);
        number(ui, "Azimuth", &mut azimuth, 0.0, -360.0..=360.0);
        number(ui, "Haze", &mut sky.haze, ludus_scene::Sky::new(0.0, 0.0).haze.into(), 0.0..=20.0);
        (sky.elevation, sky.azimuth) = (elevation.unwrap_or_default(), azimuth.unwrap_or_default());
    }
}

fn rendering(ui: &mut Ui, settings: &mut document::Settings) {
    let mut depth = [f64::from(settings.depth.unwrap_or(8))];
    let has_changed = row(ui, "Depth", "The most scattering events on a path", |ui| {
        widgets::numbers(ui, "Depth", &mut depth, 1.0, 0.0..=1024.0)
    });
    settings.depth = has_changed.then_some(depth[0] as u32).or(settings.depth);
    number(ui, "Exposure", &mut settings.exposure, 0.0, -100.0..=100.0);
    // A table that the World names stays among the choices.
    let names = ludus::ToneMap::NAMES.map(|it| it.0.to_owned());
    let table = settings.tone_map.clone().filter(|it| !names.contains(it));
    let named = names.into_iter().chain(table).map(|name| (Some(name.clone()), name));
    let all = [(None, "The graph's own".into())].into_iter().chain(named);
    let chosen =
        row(ui, "Tone map", "", |ui| widgets::choice(ui, "Tone map", ui.available_width(), &settings.tone_map, all));
    settings.tone_map = chosen.unwrap_or(settings.tone_map.take());
    let mut kelvin = [settings.white_balance.unwrap_or(6504.0)];
    let has_changed = row(ui, "White balance", "The temperature in kelvin of the light that shows as white", |ui| {
        widgets::numbers(ui, "White balance", &mut kelvin, 20.0, 1000.0..=40000.0)
    });
    settings.white_balance = has_changed.then_some(kelvin[0]).or(settings.white_balance);
}
