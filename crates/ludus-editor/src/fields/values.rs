//! Rows for the optional numbers, colours and images of a World. A value that is not set shows its default, and stays
//! unset until the user changes it.

use crate::modal::files;
use crate::session::Session;
use crate::widgets::{self, row};
use eframe::egui::{self, Ui};
use ludus_io::formats::world::document::Triple;
use std::ops::RangeInclusive;

const ANY: RangeInclusive<f64> = -1e9..=1e9;

pub fn triple(ui: &mut Ui, name: &str, value: &mut Option<Triple>, default: Triple, step: f64) {
    let mut shown = value.unwrap_or(default);
    *value = row(ui, name, "", |ui| widgets::numbers(ui, name, &mut shown, step, ANY)).then_some(shown).or(*value);
}

pub fn number(ui: &mut Ui, name: &str, value: &mut Option<f64>, default: f64, range: RangeInclusive<f64>) {
    let (mut shown, step) =
        ([value.unwrap_or(default)], if *range.end() > 100.0 && *range.end() < 1e3 { 0.2 } else { 0.004 });
    *value = row(ui, name, "", |ui| widgets::numbers(ui, name, &mut shown, step, range)).then_some(shown[0]).or(*value);
}

/// A swatch, and the linear numbers, which may pass one.
pub fn color(ui: &mut Ui, name: &str, value: &mut Option<Triple>, default: Triple) {
    let mut shown = value.unwrap_or(default);
    let has_changed = row(ui, name, "Linear RGB", |ui| {
        let brightness = shown.into_iter().fold(1.0, f64::max);
        let before = shown.map(|it| (it / brightness) as f32);
        let mut hue = before;
        ui.spacing_mut().interact_size.x = 22.0;
        let is_picked =
            widgets::named(egui::color_picker::color_edit_button_rgb(ui, &mut hue), name).changed() && hue != before;
        if is_picked {
            shown = hue.map(|it| (f64::from(it) * brightness * 1e4).round() / 1e4);
        }
        widgets::numbers(ui, name, &mut shown, 0.004, 0.0..=1e9) | is_picked
    });
    *value = has_changed.then_some(shown).or(*value);
}

pub fn image(
    ui: &mut Ui,
    label: &str,
    session: &mut Session,
    path: &mut Option<String>,
    set: impl FnOnce(&mut Session, std::path::PathBuf) + 'static,
) {
    row(ui, label, "", |ui| {
        path.take_if(|_| widgets::remove_button(ui, "Remove the image"));
        let name = path.as_ref().and_then(|it| it.rsplit(['/', '\\']).next()).unwrap_or("Choose…");
        if widgets::named(ui.add(egui::Button::new(name).truncate()), "Choose an image").clicked() {
            files::choose(session, files::IMAGE, set);
        }
    });
}
