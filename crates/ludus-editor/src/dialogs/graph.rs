//! The dialogs that edit a graph: details, interfaces, frames and the resolution.

use crate::modal::{self, confirm_or_cancel, first_field, scrolled};
use crate::session::{Session, brief};
use crate::widgets::{self, row, section};
use crate::{fields, theme};
use eframe::egui::{self, Color32, Ui};
use ludus_graph::document::{Extent, ExtentName, Frame, Kind, PortType, RenderSize};
use ludus_project::free_name;
use ludus_project::graph::Site;
use ludus_project::graph::interface::{self, Row};

/// Opens the fields of the selected node, and outlines `field` if one is given.
pub fn details(session: &mut Session, field: Option<String>) {
    widgets::spotlight(&session.context, field);
    modal::open_fields(session, "Node Details", |ui, session| match session.place.nodes.first().cloned() {
        Some(id) => fields::graph::node(ui, session, &id),
        None => widgets::hint(ui, "The node is gone."),
    });
}

pub fn settings(session: &mut Session) {
    modal::open_fields(session, "Graph Settings", fields::graph::settings);
}

fn port_rows(ui: &mut Ui, rows: &mut Vec<Row>, sources: Option<&[(String, PortType)]>) {
    use PortType::*;
    let (side, types) = match sources {
        Some(_) => ("Output", &[ColorTexture, DepthTexture, Buffer, RenderSize][..]),
        None => (
            "Input",
            &[Scene, View, ColorTexture, DepthTexture, Buffer, RenderSize, SceneGeometry, SceneMaterials, SceneLights]
                [..],
        ),
    };
    let mut number = 0;
    rows.retain_mut(|row| {
        number += 1;
        let line = |ui: &mut Ui| {
            let is_removed = widgets::remove_button(ui, &format!("Remove {side} {number}"));
            widgets::named(
                ui.add(egui::TextEdit::singleline(&mut row.id).desired_width(130.0)),
                &format!("{side} {number} name"),
            );
            let all = types.iter().map(|it| (*it, it.to_string()));
            row.r#type =
                widgets::choice(ui, &format!("{side} {number} type"), 130.0, &row.r#type, all).unwrap_or(row.r#type);
            if let Some(sources) = sources {
                let fitting =
                    sources.iter().filter(|(_, it)| *it == row.r#type).map(|(end, _)| (end.clone(), end.clone()));
                let all = [(String::new(), "Unconnected".into())].into_iter().chain(fitting);
                row.source = widgets::choice(ui, &format!("Output {number} source"), 170.0, &row.source, all)
                    .unwrap_or(row.source.clone());
                ui.checkbox(&mut row.is_required, "Required").on_hover_text("Every caller must use it");
            }
            !is_removed
        };
        ui.push_id((side, number), |ui| ui.horizontal(line).inner).inner
    });
    if ui.button(format!("Add {side}")).clicked() {
        rows.push(Row::new(&free_name("color", |id| rows.iter().any(|it| it.id == id)), ColorTexture));
    }
}

pub fn interface(session: &mut Session) {
    let (graphs, site) = (session.graphs().clone(), session.site());
    let Some(configuration) = graphs.configuration(&site) else { return };
    let typed = |end: String| Some((end.clone(), graphs.port(configuration, &end, false).ok()?.r#type));
    let sources = Vec::from_iter(graphs.ends(configuration, false).into_iter().filter_map(typed));
    let (mut rows, mut trial) = (interface::of(configuration), None);
    modal::open(session, &format!("Inputs and Outputs of {site}"), 620.0, move |ui, session| {
        scrolled(ui, |ui| {
            section(ui, "Inputs", true, |ui| port_rows(ui, &mut rows[0], None));
            section(ui, "Outputs", true, |ui| port_rows(ui, &mut rows[1], Some(&sources)));
            trial.take_if(|(tried, _)| *tried != rows);
            match &trial.get_or_insert_with(|| (rows.clone(), graphs.clone().set_interface(&site, &rows))).1 {
                Ok(repairs) => repairs.iter().take(128).for_each(|line| widgets::notice(ui, theme::WARNING, line)),
                Err(error) => widgets::notice(ui, theme::ERROR, brief(error)),
            }
        });
        let is_sound = trial.as_ref().is_some_and(|(_, result)| result.is_ok());
        confirm_or_cancel(ui, "Apply", false, || {
            is_sound && session.edit_graph("Edit Interface", |graphs, site| graphs.set_interface(site, &rows)).is_some()
        })
    });
}

pub fn frame(session: &mut Session, mut frame: Frame) {
    modal::open(session, "Comment Frame", 400.0, move |ui, session| {
        let is_entered = row(ui, "Title", "", |ui| first_field(ui, "Frame title", &mut frame.title));
        row(ui, "Notes", "", |ui| {
            widgets::named(
                ui.add(egui::TextEdit::multiline(&mut frame.notes).desired_width(f32::INFINITY)),
                "Frame notes",
            )
        });
        row(ui, "Colour", "", |ui| {
            let [red, green, blue, _] = Color32::from_hex(&frame.colour).unwrap_or(theme::MUTED).to_array();
            let mut rgb = [red, green, blue];
            if ui.color_edit_button_srgb(&mut rgb).changed() {
                frame.colour = format!("#{:02x}{:02x}{:02x}", rgb[0], rgb[1], rgb[2]);
            }
            widgets::named(ui.add(egui::TextEdit::singleline(&mut frame.colour).desired_width(80.0)), "Frame colour");
        });
        confirm_or_cancel(ui, "OK", is_entered, || {
            session.edit_graph("Edit Frame", |graphs, site| graphs.set_frame(site, frame.clone())).is_some()
        })
    });
}

/// Edits the size nodes of the configuration that the viewport shows. A change is built at once.
pub fn resolution(session: &mut Session) {
    modal::open_fields(session, "Resolution", |ui, session| {
        let graphs = session.graphs().clone();
        let site = Site { file: graphs.root().into(), configuration: session.draft_order().configuration };
        let nodes = graphs.configuration(&site).into_iter().flat_map(|it| &it.nodes);
        let is_size = |kind: &Kind| {
            matches!(
                kind,
                Kind::OutputSize(_)
                    | Kind::RenderSize(RenderSize { extent: Extent::Named(ExtentName::OutputSize), .. })
            )
        };
        let sizes = Vec::from_iter(nodes.filter(|node| is_size(&node.kind)));
        widgets::hint(
            ui,
            if sizes.is_empty() {
                "This graph has no Output Size node. Add one on the canvas, and size its targets by it."
            } else {
                "These are nodes of the graph, and are saved with it."
            },
        );
        for node in sizes {
            let mut new = node.kind.clone();
            section(ui, &node.id, true, |ui| match &mut new {
                Kind::OutputSize(size) => {
                    let fixed = if let Extent::Fixed(own) = size.extent { own } else { [1280, 720] };
                    let all = [
                        (Extent::Named(ExtentName::Viewport), "Viewport pixels".into()),
                        (Extent::Fixed(fixed), "Fixed resolution".into()),
                    ];
                    size.extent = row(ui, "Output", "", |ui| {
                        widgets::choice(ui, "Output size", ui.available_width(), &size.extent, all)
                    })
                    .unwrap_or(size.extent.clone());
                    if let Extent::Fixed(pixels) = &mut size.extent {
                        pair(ui, "Pixels", pixels);
                    }
                }
                Kind::RenderSize(RenderSize { scale: Some(scale), .. }) => {
                    let mut all = vec![[1, 4], [1, 2], [2, 3], [3, 4], [1, 1], [2, 1]];
                    all.extend((!all.contains(scale)).then_some(*scale));
                    let all =
                        all.into_iter().map(|it| (it, format!("{:.0}%", 100.0 * f64::from(it[0]) / f64::from(it[1]))));
                    *scale = row(ui, "Render scale", "", |ui| {
                        widgets::choice(ui, "Render scale", ui.available_width(), scale, all)
                    })
                    .unwrap_or(*scale);
                    pair(ui, "As a fraction", scale);
                }
                _ => {}
            });
            let joins = ui.input(|input| input.pointer.any_down());
            if new != node.kind
                && session
                    .edit("Change Resolution", joins, |draft| draft.graphs.set_node(&site, &node.id, new))
                    .is_some()
            {
                session.build_draft();
            }
        }
    });
}

fn pair(ui: &mut Ui, name: &str, values: &mut [u32; 2]) {
    let mut numbers = values.map(f64::from);
    row(ui, name, "", |ui| widgets::numbers(ui, name, &mut numbers, 1.0, 1.0..=ludus_graph::check::MAX_SIDE.into()));
    *values = numbers.map(|it| it as u32);
}
