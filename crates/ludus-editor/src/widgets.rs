//! Small controls that many panels share. Each has a name, for screen readers and for tests.

use crate::theme;
use eframe::egui::text::LayoutJob;
use eframe::egui::{
    self, Align, Align2, Color32, DragValue, FontId, Id, Key, KeyboardShortcut, Layout, Modifiers, Pos2, Rect,
    Response, RichText, Sense, TextFormat, Ui, vec2,
};
use ludus_project::source::lexer::tokens;

pub fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// Names a part of something that is painted by hand.
pub fn landmark(ui: &Ui, rect: Rect, name: &str) {
    if ui.clip_rect().intersects(rect) {
        let info = || egui::WidgetInfo::labeled(egui::WidgetType::Other, true, name);
        ui.interact(rect, ui.id().with(name), Sense::hover()).widget_info(info);
    }
}

pub fn hint(ui: &mut Ui, text: impl Into<String>) {
    ui.add(egui::Label::new(RichText::new(text).color(theme::MUTED)).wrap());
}

pub fn notice(ui: &mut Ui, color: Color32, text: impl Into<String>) {
    ui.add(egui::Label::new(RichText::new(text).color(color)).wrap().selectable(true));
}

/// A label, and its controls in the width that is left.
pub fn row<T>(ui: &mut Ui, label: &str, help: &str, controls: impl FnOnce(&mut Ui) -> T) -> T {
    let width = (0.34 * ui.available_width()).clamp(60.0, 150.0);
    // A label that would take more than two lines of its column gets a line of its own.
    let is_long = 3.5 * label.len() as f32 > width;
    if is_long {
        hint(ui, label);
    }
    let shown = if is_long { "" } else { label };
    let line = |ui: &mut Ui| {
        ui.allocate_ui_with_layout(
            vec2(width, ui.spacing().interact_size.y),
            Layout::left_to_right(Align::Center),
            |ui| {
                ui.set_min_width(width);
                let response = ui.add(egui::Label::new(RichText::new(shown).color(theme::MUTED)).wrap());
                if !help.is_empty() {
                    response.on_hover_text(help);
                }
            },
        );
        controls(ui)
    };
    ui.push_id(label, |ui| ui.horizontal(line).inner).inner
}

pub fn section(ui: &mut Ui, title: &str, is_open: bool, body: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(RichText::new(title).color(Color32::WHITE))
        .default_open(is_open)
        .show_unindented(ui, body);
}

/// A row of a list, as wide as the panel.
pub fn item(ui: &mut Ui, is_selected: bool, text: impl Into<egui::WidgetText>) -> Response {
    ui.add(
        egui::Button::selectable(is_selected, (text.into(), egui::Atom::grow()))
            .truncate()
            .min_size(vec2(ui.available_width(), 0.0)),
    )
}

/// Gives the new text once Enter or a move of the focus has finished it. Escape drops it.
pub fn text_field(ui: &mut Ui, name: &str, text: &str, width: f32) -> Option<String> {
    let id = ui.id().with(name);
    let mut typed = ui
        .data(|data| data.get_temp::<(String, String)>(id))
        .filter(|(from, _)| from == text)
        .map_or(text.into(), |(_, typed)| typed);
    let response = named(ui.add(egui::TextEdit::singleline(&mut typed).id(id).desired_width(width - 8.0)), name);
    let has_focus = response.has_focus();
    ui.data_mut(|data| {
        if has_focus {
            data.insert_temp(id, (text.to_owned(), typed.clone()));
        } else {
            data.remove::<(String, String)>(id)
        }
    });
    (response.lost_focus() && typed != text && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(typed)
}

/// Shows a drop-down list, and gives the user's choice if it differs from `current`.
pub fn choice<T: Clone + PartialEq>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    current: &T,
    all: impl IntoIterator<Item = (T, String)>,
) -> Option<T> {
    let (all, mut chosen) = (Vec::from_iter(all), None);
    let shown = all.iter().find(|(it, _)| it == current).map_or("", |(_, text)| text);
    ui.allocate_ui(vec2(width, ui.spacing().interact_size.y), |ui| {
        let list =
            egui::ComboBox::from_id_salt(name).width(width).height(420.0).truncate().selected_text(shown).show_ui(
                ui,
                |ui| {
                    for (value, text) in &all {
                        if ui.selectable_label(value == current, text).clicked() {
                            chosen = Some(value.clone());
                        }
                    }
                },
            );
        named(list.response, name).on_hover_text(name);
    });
    chosen.filter(|it| it != current)
}

/// As [`choice`], among names. The current name is listed even if `all` lacks it.
pub fn choice_of_name(
    ui: &mut Ui,
    name: &str,
    width: f32,
    current: &str,
    all: impl IntoIterator<Item = String>,
) -> Option<String> {
    let mut all = Vec::from_iter(all);
    all.extend((!all.iter().any(|it| it == current)).then(|| current.to_owned()));
    choice(ui, name, width, &current.to_owned(), all.into_iter().map(|it| (it.clone(), it)))
}

/// Shares the row's width among some numbers. With a `step` of one or more, they are whole. Returns whether any changed.
pub fn numbers(ui: &mut Ui, name: &str, values: &mut [f64], step: f64, range: std::ops::RangeInclusive<f64>) -> bool {
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.spacing_mut().button_padding.x = 2.0;
    let (count, mut has_changed) = (values.len() as f32, false);
    let size = vec2(((ui.available_width() - 3.0 * count) / count).min(110.0), ui.spacing().interact_size.y);
    let text = |value: f64, _| match value.abs() {
        size if step >= 1.0 || size == 0.0 => format!("{value:.0}"),
        size if !(1e-3..1e6).contains(&size) => format!("{value:.1e}"),
        size => format!("{value:.*}", 3usize.saturating_sub(size.log10().max(0.0) as usize))
            .parse::<f64>()
            .unwrap_or(value)
            .to_string(),
    };
    for (value, axis) in values.iter_mut().zip(["X", "Y", "Z", "W"]) {
        let (old, speed) = (*value, if step >= 1.0 { 0.2 } else { step.max(0.003 * value.abs()) });
        let field = DragValue::new(value)
            .speed(speed)
            .range(range.clone())
            .clamp_existing_to_range(false)
            .update_while_editing(false)
            .custom_formatter(text);
        named(ui.add_sized(size, field), &if count > 1.0 { format!("{name} {axis}") } else { name.into() });
        // Leaving a field gives back the rounded number that it showed.
        let is_as_shown = text(old, 0..=0).parse() == Ok(*value);
        *value = if *value == old || is_as_shown || !value.is_finite() {
            old
        } else if step >= 1.0 {
            value.round()
        } else {
            *value
        };
        has_changed |= *value != old;
    }
    has_changed
}

pub fn count(ui: &mut Ui, name: &str, value: &mut u32, range: std::ops::RangeInclusive<u32>) {
    ui.weak(name);
    named(ui.add(DragValue::new(value).range(range)), name);
}

pub fn toggle(ui: &mut Ui, name: &str, is_on: &mut bool, help: &str) {
    if ui.add(egui::Button::new(name).selected(*is_on)).on_hover_text(help).clicked() {
        *is_on = !*is_on;
    }
}

pub fn remove_button(ui: &mut Ui, name: &str) -> bool {
    named(ui.small_button("×"), name).on_hover_text(name).clicked()
}

/// A line of a menu, with any shortcut that also does it.
pub struct Command<A>(pub &'static str, pub Option<KeyboardShortcut>, pub A);

pub const fn keys(modifiers: Modifiers, key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(modifiers, key))
}

pub const PLAIN: Modifiers = Modifiers::NONE;
pub const SHIFT: Modifiers = Modifiers::SHIFT;
pub const ALT: Modifiers = Modifiers::ALT;
pub const CONTROL: Modifiers = Modifiers::COMMAND;
pub const CONTROL_SHIFT: Modifiers = CONTROL.plus(SHIFT);

impl<A: Copy> Command<A> {
    pub fn button(&self, ui: &mut Ui, is_enabled: bool) -> Option<A> {
        let shortcut = self.1.map_or(String::new(), |keys| ui.ctx().format_shortcut(&keys));
        named(ui.add_enabled(is_enabled, egui::Button::new(self.0).shortcut_text(shortcut)), self.0)
            .clicked()
            .then_some(self.2)
    }

    pub fn menu(all: &[Self], ui: &mut Ui) -> Option<A> {
        all.iter().fold(None, |chosen, command| command.button(ui, true).or(chosen))
    }

    pub fn is_pressed_by(&self, event: &egui::Event) -> bool {
        let egui::Event::Key { key, modifiers, pressed: true, .. } = event else { return false };
        self.1.is_some_and(|keys| keys.logical_key == *key && modifiers.matches_exact(keys.modifiers))
    }

    /// Takes the key press from the frame's input.
    pub fn pressed<'a>(all: impl IntoIterator<Item = &'a Self>, ui: &Ui) -> Option<A>
    where
        A: 'a,
    {
        ui.input_mut(|input| {
            let (index, action) = all
                .into_iter()
                .find_map(|it| Some((input.events.iter().position(|event| it.is_pressed_by(event))?, it.2)))?;
            input.events.remove(index);
            Some(action)
        })
    }
}

/// A view of something flat, which the wheel zooms about the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    pub centre: egui::Pos2,
    pub zoom: f32,
}

impl Lens {
    pub fn fitting(content: Rect, panel: Rect, zooms: std::ops::RangeInclusive<f32>) -> Self {
        Self {
            centre: content.center(),
            zoom: (panel.size() / content.size()).min_elem().clamp(*zooms.start(), *zooms.end()),
        }
    }

    pub fn on_screen(self, panel: Rect) -> egui::emath::TSTransform {
        egui::emath::TSTransform::new(panel.center().to_vec2() - self.zoom * self.centre.to_vec2(), self.zoom)
    }

    /// A wheel and a pinch zoom, and two fingers pan.
    pub fn follow_wheel(&mut self, response: &Response, zooms: std::ops::RangeInclusive<f32>) {
        let Some(pointer) = response.hover_pos() else { return };
        let (mut factor, mut pan) = (1.0, egui::Vec2::ZERO);
        response.ctx.input(|input| {
            for event in &input.events {
                match *event {
                    egui::Event::Zoom(by) => factor *= by,
                    egui::Event::MouseWheel { unit: egui::MouseWheelUnit::Point, delta, modifiers, .. }
                        if modifiers.command =>
                    {
                        factor *= (0.005 * delta.y).exp()
                    }
                    egui::Event::MouseWheel { unit: egui::MouseWheelUnit::Point, delta, .. } => pan += delta,
                    egui::Event::MouseWheel { delta, .. } => factor *= 1.15f32.powf(delta.y),
                    _ => {}
                }
            }
        });
        let (offset, zoom) =
            (pointer - response.rect.center(), (self.zoom * factor).clamp(*zooms.start(), *zooms.end()));
        *self = Self { centre: self.centre + offset / self.zoom - (offset + pan) / zoom, zoom };
    }
}

/// Asks the field of a node with this dotted path to show itself.
pub fn spotlight(context: &egui::Context, field: Option<String>) {
    context.data_mut(|data| data.insert_temp(Id::new("spotlight"), field.map(|field| (field, true))));
}

/// Draws `body`, and outlines it if it is the field that a problem named.
pub fn field<T>(ui: &mut Ui, key: &str, body: impl FnOnce(&mut Ui) -> T) -> T {
    let egui::InnerResponse { inner, response } = ui.scope(body);
    let lit = ui.data_mut(|data| {
        let (path, is_new) = data.get_temp_mut_or_default::<Option<(String, bool)>>(Id::new("spotlight")).as_mut()?;
        let is_list = |path: &str| path.split('.').nth(1).is_some_and(|step| step.parse::<u32>().is_ok());
        (if is_list(path) || !path.contains('.') { path.split('.').next() } else { path.rsplit('.').next() }
            == Some(key))
        .then(|| std::mem::take(is_new))
    });
    if let Some(is_new) = lit {
        ui.painter().rect_stroke(response.rect, 3, (1.5, theme::ERROR), egui::StrokeKind::Inside);
        landmark(ui, response.rect, &format!("Faulty field {key}"));
        if is_new {
            response.scroll_to_me(Some(Align::Center));
        }
    }
    inner
}

/// Text on a dark plate, at a corner of a picture.
pub fn caption(ui: &Ui, rect: Rect, corner: Align2, color: Color32, text: String) {
    let galley = ui.painter().layout(text.clone(), FontId::monospace(11.5), color, rect.width() - 24.0);
    let plate = corner.align_size_within_rect(galley.size() + vec2(12.0, 8.0), rect.shrink(6.0));
    ui.painter_at(rect).rect_filled(plate, 4, Color32::from_black_alpha(190));
    ui.painter_at(rect).galley(plate.min + vec2(6.0, 4.0), galley, color);
    landmark(ui, plate, &text);
}

pub fn distance_to_line(line: &[Pos2], point: Pos2) -> f32 {
    let to_piece = |a: Pos2, b: Pos2| {
        point.distance(a.lerp(b, ((point - a).dot(b - a) / (b - a).length_sq().max(1e-6)).clamp(0.0, 1.0)))
    };
    line.iter().zip(line.iter().skip(1).chain(line.last())).map(|(a, b)| to_piece(*a, *b)).fold(f32::INFINITY, f32::min)
}

pub fn filter_id(name: &str) -> egui::Id {
    egui::Id::new(("filter", name))
}

/// A search field that fills its row. Gives its text in lower case.
pub fn filter(ui: &mut Ui, name: &str) -> String {
    let id = filter_id(name);
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_default();
    named(ui.add(egui::TextEdit::singleline(&mut text).hint_text("Filter").desired_width(f32::INFINITY)), name);
    ui.data_mut(|data| data.insert_temp(id, text.clone()));
    text.to_lowercase()
}

pub fn list() -> egui::ScrollArea {
    egui::ScrollArea::vertical().auto_shrink(false)
}

/// Lays out WGSL with syntax highlighting.
pub fn highlighted(text: &str, size: f32) -> LayoutJob {
    let (mut job, mut done) = (LayoutJob::default(), 0);
    for (end, color) in
        tokens(text).map(|it| (it.range().end, theme::of_token(it.class))).chain([(text.len(), theme::TEXT)])
    {
        job.append(
            &text[std::mem::replace(&mut done, end)..end],
            0.0,
            TextFormat::simple(FontId::monospace(size), color),
        );
    }
    job
}
