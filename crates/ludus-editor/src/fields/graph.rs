//! The fields of a node and of a whole graph. Properties and the canvas's own dialogs both show these.

use super::options;
use crate::form;
use crate::session::{Request, Session};
use crate::widgets::{self, row, section};
use eframe::egui::Ui;
use ludus_core::Result;
use ludus_graph::document::manifest::{Purpose, SettingType};
use ludus_graph::document::{Kind, Pipeline, PortType, PublicOption, Subgraph};
use ludus_project::graph::{Graphs, Site, shaders};
use serde_json::Value;
use std::collections::BTreeMap;

pub fn kind_name(kind: &Kind) -> String {
    form::written(&ludus_graph::document::json::to_value(kind)["kind"])
}

pub fn rename(session: &mut Session, id: &str, new: &str) -> bool {
    let is_renamed = session.edit_graph("Rename Node", |graphs, site| graphs.rename_node(site, id, new)).is_some();
    if is_renamed {
        session.select_nodes([new.to_owned()]);
    }
    is_renamed
}

pub fn node(ui: &mut Ui, session: &mut Session, id: &str) {
    let (site, graphs) = (session.site(), session.graphs().clone());
    let Some(old) = graphs.node(&site, id) else { return };
    let (name, mut kind, mut outcome) = (kind_name(old), old.clone(), Ok(()));
    ui.push_id(id, |ui| {
        if let Some(new) = widgets::field(ui, "id", |ui| {
            row(ui, "Name", "", |ui| widgets::text_field(ui, "Node name", id, ui.available_width()))
        }) {
            rename(session, id, &new);
        }
        row(ui, "Kind", "", |ui| ui.label(&name));
        let mut is_enabled = old.is_enabled();
        if Graphs::can_disable(old)
            && row(ui, "Enabled", "A disabled node passes its input on", |ui| {
                widgets::named(ui.checkbox(&mut is_enabled, ""), "Enabled").changed()
            })
        {
            session.edit_graph("Disable Node", |graphs, site| graphs.set_enabled(site, id, is_enabled));
        }
        outcome = match &mut kind {
            Kind::Subgraph(call) => {
                subgraph(ui, &graphs, &site, call);
                choices(ui, graphs.options_of(old), &mut call.overrides);
                Ok(())
            }
            kind if kind.pipeline().is_some() => pipeline(ui, session, id, kind),
            kind => take(form::record(ui, &name, old, |key| key != "enabled"), kind),
        };
        if matches!(old, Kind::Raster(_)) {
            section(ui, "Shaders", true, |ui| {
                graphs.programs_of(old).iter().for_each(|it| source_link(ui, session, &it.source))
            });
        }
        position(ui, session, id);
    });
    if session.report(outcome).is_some() && kind != *old {
        session.edit_graph("Edit Node", |graphs, site| graphs.set_node(site, id, kind));
    }
}

fn take<T>(edited: Option<Result<T>>, record: &mut T) -> Result<()> {
    edited.map_or(Ok(()), |result| result.map(|new| *record = new))
}

fn position(ui: &mut Ui, session: &mut Session, id: &str) {
    let cards =
        session.graphs().configuration(&session.site()).map(|it| session.graphs().cards(it)).unwrap_or_default();
    let Some(corner) = cards.iter().find(|card| card.id == id).map(|card| card.area.min) else { return };
    let mut numbers = corner.as_dvec2().to_array();
    if row(ui, "Position", "On the canvas", |ui| widgets::numbers(ui, "Node position", &mut numbers, 1.0, -1e6..=1e6)) {
        session.edit_graph("Move Nodes", |graphs, site| {
            graphs.move_nodes(site, &[id.to_owned()].into(), glam::DVec2::from(numbers).as_ivec2() - corner)
        });
    }
}

fn subgraph(ui: &mut Ui, graphs: &Graphs, site: &Site, call: &mut Subgraph) {
    let files = Vec::from_iter(graphs.assets().keys().filter(|file| **file != site.file).cloned());
    let inner =
        graphs.assets().get(&Site::of(call).file).into_iter().flat_map(|it| &it.configurations).map(|it| it.id.clone());
    for (key, label, value, all) in [
        ("asset", "Asset", &mut call.asset, files),
        ("configuration", "Configuration", &mut call.configuration, inner.collect()),
    ] {
        let chosen = widgets::field(ui, key, |ui| {
            row(ui, label, "", |ui| {
                widgets::choice_of_name(ui, &format!("Subgraph {key}"), ui.available_width(), value, all)
            })
        });
        *value = chosen.unwrap_or(value.clone());
    }
}

/// Shows the value that this node chooses for each public option.
fn choices(ui: &mut Ui, options: &[PublicOption], overrides: &mut BTreeMap<String, Value>) {
    for option in options {
        let values = option.values.iter().map(|it| (Some(it.clone()), form::written(it)));
        let all = [(None, format!("{} (default)", form::written(&option.default)))].into_iter().chain(values);
        match row(ui, &option.label, &option.target, |ui| {
            widgets::choice(ui, &option.label, ui.available_width(), &overrides.get(&option.id).cloned(), all)
        }) {
            Some(Some(value)) => drop(overrides.insert(option.id.clone(), value)),
            Some(None) => drop(overrides.remove(&option.id)),
            None => {}
        }
    }
}

fn source_link(ui: &mut Ui, session: &mut Session, source: &str) {
    if widgets::item(ui, false, eframe::egui::RichText::new(format!("Open {source}")).color(crate::theme::ACCENT))
        .clicked()
    {
        session.requests.push(Request::Source {
            file: ludus_graph::package::files::inside(source).unwrap_or_default(),
            range: None,
        });
    }
}

/// A record of a list, under its name and a button that removes it. Returns whether that was pressed.
fn entry(ui: &mut Ui, what: &str, (index, id): (usize, &str), body: impl FnOnce(&mut Ui)) -> bool {
    let frame = eframe::egui::Frame::NONE.stroke((1.0, crate::theme::LINE)).corner_radius(4).inner_margin(4);
    let inside = |ui: &mut Ui| {
        let is_removed =
            ui.horizontal(|ui| (widgets::remove_button(ui, &format!("Remove {what} {id}")), ui.label(id)).0).inner;
        body(ui);
        is_removed
    };
    ui.push_id((what, index), |ui| frame.show(ui, inside).inner).inner
}

fn ports(ui: &mut Ui, kind: &mut Kind, old: &Pipeline) -> Result<()> {
    let mut outcome = Ok(());
    widgets::field(ui, "inputs", |ui| {
        section(ui, "Read Inputs", true, |ui| {
            for (index, input) in
                old.inputs.iter().enumerate().filter(|(_, it)| old.outputs.iter().all(|output| output.target != it.id))
            {
                let (is_shown, mut edited) = (|key: &str| key != "element" || input.r#type == PortType::Buffer, None);
                let is_removed = entry(ui, "input", (index, &input.id), |ui| {
                    edited = form::record(ui, "PipelineInput", input, is_shown)
                });
                let inputs = &mut kind.pipeline_mut().expect("it is a pipeline").inputs;
                if is_removed {
                    inputs.remove(index);
                } else if edited.is_some() {
                    outcome = take(edited, &mut inputs[index]);
                }
            }
            if ui.button("Add Input").clicked() {
                shaders::add_input(kind);
            }
        })
    });
    let Some(new) = kind.pipeline_mut() else { return outcome };
    widgets::field(ui, "outputs", |ui| {
        section(ui, "Writable Resources", true, |ui| {
            for (index, output) in old.outputs.iter().enumerate() {
                let mut edited = None;
                let is_removed = entry(ui, "resource", (index, &output.id), |ui| {
                    edited = form::record(ui, "PipelineOutput", output, |key| key != "target");
                    if let Some(input) =
                        new.inputs.iter_mut().find(|it| it.id == output.target && it.r#type == PortType::Buffer)
                    {
                        _ = take(form::record(ui, "PipelineInput", input, |key| key == "element"), input);
                    }
                });
                if is_removed || edited.is_some() {
                    outcome = edited.transpose().map(|edited| shaders::set_output(new, index, edited));
                }
            }
            if ui.button("Add Resource").clicked() {
                shaders::add_output(new);
            }
        })
    });
    outcome
}

/// Names the fields of the pipeline state and of the invocation that this kind of node uses.
fn usual_fields(kind: &Kind, pipeline: &Pipeline) -> &'static str {
    match kind {
        Kind::GraphicsPipeline(_) => "cull front depth_compare depth_write blend mode material scene view",
        Kind::FullscreenPipeline(_) => "blend",
        _ if pipeline.inputs.iter().any(|it| it.r#type == PortType::Scene) => {
            "group_size dimensions traversal traversal_source when whole_image visibility_queries_per_light"
        }
        _ => "group_size dimensions",
    }
}

fn pipeline(ui: &mut Ui, session: &mut Session, id: &str, kind: &mut Kind) -> Result<()> {
    let (before, graphs) = (kind.clone(), session.graphs().clone());
    let Some(old) = before.pipeline() else { return Ok(()) };
    let (mut outcomes, mut adds_shader) = (vec![ports(ui, kind, old)], false);
    let Some(new) = kind.pipeline_mut() else { return Ok(()) };
    widgets::field(ui, "shaders", |ui| {
        section(ui, "Shaders", true, |ui| {
            for (index, shader) in old.shaders.iter().enumerate() {
                let is_removed = entry(ui, "shader", (index, &shader.id), |ui| {
                    outcomes.push(take(form::record(ui, "Shader", shader, |key| key != "id"), &mut new.shaders[index]));
                    graphs
                        .programs_of(&before)
                        .iter()
                        .filter(|it| it.id == shader.program)
                        .take(1)
                        .for_each(|it| source_link(ui, session, &it.source));
                });
                if is_removed {
                    new.shaders.remove(index);
                    break;
                }
            }
            let is_complete =
                shaders::stages(&before).iter().all(|stage| old.shaders.iter().any(|it| it.stage == *stage));
            adds_shader = !is_complete
                && ui
                    .button("Add Shader")
                    .on_hover_text("Creates its source and its program. Add the ports first")
                    .clicked();
        })
    });
    // A field that the kind has no use for shows while it is set, so that it can be cleared.
    let given =
        [ludus_graph::document::json::to_value(&old.state), ludus_graph::document::json::to_value(&old.invocation)];
    let is_shown = |key: &str| {
        usual_fields(&before, old).split(' ').any(|it| it == key) || given.iter().any(|it| it.get(key).is_some())
    };
    section(ui, "Pipeline State", true, |ui| {
        outcomes.push(take(form::record(ui, "State", &old.state, is_shown), &mut new.state))
    });
    if !matches!(before, Kind::FullscreenPipeline(_)) || old.invocation != Default::default() {
        section(ui, "Invocation", true, |ui| {
            outcomes.push(take(form::record(ui, "Invocation", &old.invocation, is_shown), &mut new.invocation))
        });
    }
    widgets::field(ui, "options", |ui| {
        section(ui, "Public Options", true, |ui| {
            choices(ui, &old.options, &mut new.overrides);
            if ui.button("Edit Options…").clicked() {
                options::open(session, Some(id.into()));
            }
        })
    });
    outcomes.extend(adds_shader.then(|| graphs.add_shader(id, kind)));
    outcomes.into_iter().collect()
}

/// The manifest's settings, the defaults of its uniforms, and its budgets.
pub fn settings(ui: &mut Ui, session: &mut Session) {
    let Some(old) = session.graphs().manifest().cloned() else {
        return widgets::hint(ui, "The manifest is missing, or cannot be read.");
    };
    let (mut new, mut outcomes) = (old.clone(), Vec::new());
    for setting in &mut new.settings {
        let [least, most] = [&setting.minimum, &setting.maximum]
            .map(|it| it.as_ref().and_then(serde_json::Number::as_f64).unwrap_or(0.0));
        let (mut number, mut is_on) = ([setting.value.as_f64().unwrap_or(0.0)], setting.value == true);
        let changed = ui.push_id(&setting.id, |ui| {
            row(ui, &setting.label, &setting.id, |ui| match setting.r#type {
                SettingType::Bool => {
                    widgets::named(ui.checkbox(&mut is_on, ""), &setting.id).changed().then_some(is_on.into())
                }
                SettingType::UInt32 => widgets::numbers(ui, &setting.id, &mut number, 1.0, least..=most)
                    .then_some((number[0] as u32).into()),
                SettingType::Float32 => {
                    widgets::numbers(ui, &setting.id, &mut number, 0.002, least..=most).then_some(number[0].into())
                }
            })
        });
        setting.value = changed.inner.unwrap_or(setting.value.take());
    }
    for schema in new.schemas.iter_mut().filter(|it| it.role == ludus_graph::document::manifest::SchemaRole::Uniform) {
        for field in &mut schema.fields {
            let (name, mut numbers) = (
                format!("{}.{}", schema.id, field.id),
                Vec::from_iter(field.default.iter().flatten().filter_map(|it| it.as_f64())),
            );
            numbers.resize(field.r#type.count(), 0.0);
            if row(ui, &name, "A uniform's default", |ui| widgets::numbers(ui, &name, &mut numbers, 0.01, -1e30..=1e30))
            {
                field.default = numbers.into_iter().map(serde_json::Number::from_f64).collect();
            }
        }
    }
    if old.programs.iter().any(|it| it.purpose() == Purpose::Ray) {
        let interface = shaders::ray_interface(&mut old.clone()).clone();
        let edited = form::record(ui, "SceneInterface", &interface, |key| key.ends_with("queries"));
        outcomes.extend(edited.map(|result| result.map(|it| *shaders::ray_interface(&mut new) = it)));
    }
    section(ui, "Budgets", false, |ui| {
        outcomes.push(take(
            form::record(ui, "Budgets", &old.budgets, |key| matches!(key, "configurations" | "programs")),
            &mut new.budgets,
        ))
    });
    if session.report(outcomes.into_iter().collect::<Result<()>>()).is_some() && new != old {
        session.edit_graph("Edit Graph Settings", |graphs, _| {
            graphs.change_manifest(|manifest| {
                *manifest = new;
                Ok(())
            })
        });
    }
}
