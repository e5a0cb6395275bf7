//! The texture viewer: any target of the graph that is drawing, as its frame leaves it.

use crate::picture::{Picture, Shown, paint_texture};
use crate::plan_text::{describe, short};
use crate::session::{Session, brief};
use crate::theme;
use crate::widgets::{self, Lens, caption};
use eframe::egui::{self, Align2, Rect, Sense, Ui, vec2};
use ludus_graph::document::Format;
use ludus_project::texels::{Channel, Mapping, Values};
use std::ops::RangeInclusive;
use std::sync::Arc;

const ZOOMS: RangeInclusive<f32> = 0.01..=128.0;

pub struct Textures {
    name: Option<String>,
    /// The mapping that the user chose. `None` stands for the texture's usual one.
    mapping: Option<Mapping>,
    pub picture: Picture,
    lens: Option<Lens>,
    pinned: Option<[u32; 2]>,
}

impl Textures {
    pub fn new(context: &egui::Context) -> Self {
        Self { name: None, mapping: None, picture: Picture::new(context), lens: None, pinned: None }
    }

    pub fn choose(&mut self, name: String) {
        (self.name, self.mapping) = (Some(name), None);
    }

    fn controls(&mut self, ui: &mut Ui, values: &Values) -> Mapping {
        let before = self.mapping.unwrap_or(Picture::usual_mapping(values));
        let mut mapping = before;
        if values.channels > 1 {
            let all = Channel::ALL.map(|it| (it, if it == Channel::Color { "RGB".into() } else { format!("{it:?}") }));
            mapping.channel = widgets::choice(ui, "Channel", 90.0, &mapping.channel, all).unwrap_or(mapping.channel);
        }
        let (mut is_measured, mut range) = (
            mapping.range.is_none(),
            mapping.range.or(self.picture.shown.as_ref().map(|it| it.range)).unwrap_or([0.0, 1.0]).map(f64::from),
        );
        widgets::toggle(
            ui,
            "Auto range",
            &mut is_measured,
            "From the least finite value to the greatest, less a depth's background",
        );
        is_measured &= !ui
            .allocate_ui(vec2(130.0, 20.0), |ui| widgets::numbers(ui, "Range", &mut range, 0.002, -1e30..=1e30))
            .inner;
        mapping.range = (!is_measured).then(|| range.map(|it| it as f32));
        ui.weak("Stops");
        widgets::named(
            ui.add(egui::DragValue::new(&mut mapping.exposure_stops).speed(0.05).range(-30.0..=30.0)),
            "Stops",
        );
        self.mapping = (mapping != before).then_some(mapping).or(self.mapping);
        mapping
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(built) = session.screen.built().cloned() else {
            return widgets::hint(ui, "No graph of this project has drawn yet.");
        };
        let plan = &built.package.plan;
        let names =
            Vec::from_iter(plan.resources.iter().filter(|it| it.format != Format::Bytes).map(|it| it.id.clone()));
        let Some(name) = self.name.clone().or(names.first().cloned()) else {
            return widgets::hint(ui, "The graph has no textures.");
        };
        let (index, read) = (plan.resources.iter().position(|it| it.id == name), session.screen.read(&name).cloned());
        let mapping = ui.horizontal_wrapped(|ui| {
            let all = names.iter().map(|it| (it.clone(), short(it).to_owned()));
            widgets::choice(ui, "Texture", 160.0, &name, all).into_iter().for_each(|name| self.choose(name));
            read.as_ref().and_then(|it| it.as_ref().ok()).map(|values| self.controls(ui, values))
        });
        let Some(index) = index else {
            return widgets::hint(ui, format!("{name} is not part of the graph that is drawing."));
        };
        ui.add(egui::Label::new(egui::RichText::new(describe(plan, index)).weak()).truncate());
        let last_write = plan.operations.iter().flat_map(|it| &it.writes).rfind(|write| write.resource == index);
        if !last_write.map_or(plan.resources[index].persistent, |write| write.initialized) {
            return widgets::notice(
                ui,
                theme::WARNING,
                "It has no contents at the frame's end: nothing writes it, or its last pass discards it.",
            );
        }
        match read.zip(Some(mapping.inner.unwrap_or_default())) {
            Some((Ok(values), mapping)) => self.canvas(ui, &values, mapping),
            Some((Err(error), _)) => widgets::notice(ui, theme::WARNING, brief(&error)),
            None => widgets::hint(ui, "Reading it…"),
        }
    }

    fn canvas(&mut self, ui: &mut Ui, values: &Arc<Values>, mapping: Mapping) {
        let (panel, response) =
            ui.allocate_exact_size(ui.available_size().max(vec2(8.0, 8.0)), Sense::click_and_drag());
        let (response, painter) = (widgets::named(response, "Texture picture"), ui.painter_at(panel));
        painter.rect_filled(panel, 0, theme::WELL);
        let Some(Shown { texture, values, .. }) = self.picture.of(values, mapping) else { return };
        let whole = Rect::from_min_size(egui::Pos2::ZERO, texture.size_vec2());
        let before = self.lens.unwrap_or(Lens::fitting(whole, panel, ZOOMS));
        let mut lens = Lens { centre: before.centre - response.drag_delta() / before.zoom, ..before };
        lens.follow_wheel(&response, ZOOMS);
        self.lens = (lens != before).then_some(lens).or(self.lens).filter(|_| !response.double_clicked());
        let on_screen = lens.on_screen(panel);
        paint_texture(&painter, texture.id(), on_screen * whole);
        let hovered = response
            .hover_pos()
            .map(|it| on_screen.inverse() * it)
            .filter(|it| whole.contains(*it))
            .map(|it| [it.x as u32, it.y as u32]);
        if response.clicked() {
            self.pinned = hovered.filter(|it| Some(*it) != self.pinned);
        }
        if let Some([x, y]) = self.pinned {
            let texel = on_screen * Rect::from_min_size(egui::pos2(x as f32, y as f32), vec2(1.0, 1.0));
            painter.rect_stroke(texel.expand(2.0), 0, (1.5, theme::SELECTED), egui::StrokeKind::Outside);
        }
        let line = |texel @ [x, y]: [u32; 2]| {
            Some(format!(
                "Texel {x}, {y}: {}",
                Vec::from_iter(values.probe(texel)?.iter().map(f32::to_string)).join("  ")
            ))
        };
        let lines = Vec::from_iter(
            [self.pinned, hovered.filter(|it| Some(*it) != self.pinned)].into_iter().flatten().filter_map(line),
        );
        let text = if lines.is_empty() { format!("{} x {}", values.size[0], values.size[1]) } else { lines.join("\n") };
        caption(ui, panel, Align2::LEFT_BOTTOM, theme::TEXT, text);
    }
}
