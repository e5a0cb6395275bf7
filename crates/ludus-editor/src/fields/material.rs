//! A material's values, as the inspector and the Material document both show them.

use super::values::{color, image, number};
use crate::modal::files;
use crate::session::Session;
use crate::widgets::{self, row};
use eframe::egui::Ui;
use ludus_io::FileSystem;
use ludus_io::definitions::{BUILT_IN, Definition, Parameter, ParameterType};
use ludus_io::formats::world::document;
use ludus_project::materials;
use ludus_project::world::{self, Section};
use serde_json::{Value, json};

const FROM_FILE: &str = "From a File…";

pub fn show(ui: &mut Ui, session: &mut Session, id: &str) {
    let world = session.draft().world.clone();
    let entry = world.materials.iter().find(|it| it.id == id);
    if let Some(target) = entry.and_then(|it| it.map_to.as_ref()) {
        row(ui, "Mapped to", "", |ui| ui.link(target).clicked()).then(|| session.open_material(target));
    } else {
        let name = entry.and_then(|it| it.definition.as_deref());
        choose_definition(ui, session, id, name);
        let definition = session.scene.loaded.as_ref().and_then(|it| it.definitions.get(id).cloned());
        match entry.filter(|_| name.is_some()) {
            Some(entry) => {
                definition.iter().flat_map(|it| &it.parameters).for_each(|it| parameter(ui, session, entry, it))
            }
            None => plain(ui, session, id),
        }
    }
    if entry.is_some()
        && world::is_of_asset(&world, id)
        && row(ui, "", "", |ui| ui.button("Revert to the Asset").clicked())
    {
        session.edit_world("Revert Material", |world| world::delete(world, &[Section::Material.entry(id)]));
    }
}

/// Makes a material an instance of the definition that a path or a built-in name leads to.
pub fn instantiate(session: &mut Session, step: &str, id: &str, name: &str) {
    let Some(loaded) = session.scene.loaded.clone() else { return };
    let Some((_, now)) = materials::find(loaded.scene(), id) else { return };
    session.edit_world(step, |world| {
        let definition = Definition::read(&FileSystem, name.as_ref(), &mut Default::default())?;
        materials::instantiate(world, id, now, (name, &definition));
        Ok(())
    });
}

fn choose_definition(ui: &mut Ui, session: &mut Session, id: &str, name: Option<&str>) {
    let shown = name.and_then(|it| it.rsplit(['/', '\\']).next()).unwrap_or("None");
    let all = BUILT_IN.iter().map(|it| it.0.into()).chain([FROM_FILE.into()]);
    let chosen = row(ui, "Definition", "", |ui| {
        widgets::choice_of_name(ui, "Definition of the material", ui.available_width(), shown, all)
    });
    let own = id.to_owned();
    match chosen.as_deref() {
        Some(FROM_FILE) => files::choose(session, files::DEFINITION, move |session, path| {
            instantiate(session, "Choose Definition", &own, &path.to_string_lossy())
        }),
        Some(name) => instantiate(session, "Choose Definition", id, name),
        None => {}
    }
}

/// A value that equals the definition's own is not kept.
fn set_value(session: &mut Session, id: &str, parameter: &Parameter, value: Value) {
    let is_default = materials::is_default(parameter, &value);
    session.edit_world("Edit Material", |world| {
        world::set_material(world, id, |it| match is_default {
            true => drop(it.values.shift_remove(&parameter.name)),
            false => drop(it.values.insert(parameter.name.clone(), value)),
        });
        Ok(())
    });
}

fn parameter(ui: &mut Ui, session: &mut Session, entry: &document::Material, parameter: &Parameter) {
    let words = parameter.name.replace('_', " ");
    let label = parameter.label.clone().unwrap_or_else(|| words[..1].to_uppercase() + &words[1..]);
    let label = if parameter.unit.is_empty() { label } else { format!("{label} ({})", parameter.unit) };
    let (value, range) = (entry.values.get(&parameter.name).unwrap_or(&parameter.value), parameter.range());
    let changed = ui.push_id(&parameter.name, |ui| match (parameter.r#type, parameter.numbers(value).as_deref()) {
        (ParameterType::Texture, _) => {
            let (mut path, id, own) = (value.as_str().map(String::from), entry.id.clone(), parameter.clone());
            image(ui, &label, session, &mut path, move |session, path| {
                set_value(session, &id, &own, path.to_string_lossy().into())
            });
            (path.is_none() && value.is_string()).then_some(Value::Null)
        }
        (_, Some(&[red, green, blue])) => {
            let mut new = None;
            color(ui, &label, &mut new, [red, green, blue]);
            new.map(|it| json!(it.map(|channel| channel.clamp(*range.start(), *range.end()))))
        }
        (_, Some(&[u, v])) => {
            let mut pair = [u, v];
            row(ui, &label, "", |ui| widgets::numbers(ui, &label, &mut pair, 0.01, range)).then(|| json!(pair))
        }
        (_, numbers) => {
            let mut new = None;
            number(ui, &label, &mut new, numbers?[0], range);
            new.map(Value::from)
        }
    });
    changed.inner.into_iter().for_each(|value| set_value(session, &entry.id, parameter, value));
}

/// Shows the fields of a material that has no definition.
fn plain(ui: &mut Ui, session: &mut Session, id: &str) {
    let world = session.draft().world.clone();
    let (entry, is_own) = (world.materials.iter().find(|it| it.id == id), !world::is_of_asset(&world, id));
    let old = entry.cloned().unwrap_or(document::Material { id: id.into(), ..Default::default() });
    let of_scene = || Some(materials::find(session.scene.loaded.as_ref()?.scene(), id)?.1.clone());
    let Some(values) = (if is_own { Some(ludus_io::formats::world::values::material(&old, None)) } else { of_scene() })
    else {
        return;
    };
    let (shown, mut new) = (ludus_io::formats::world::values::of(&values), old.clone());
    shown.color.into_iter().for_each(|default| {
        color(ui, "Colour", &mut new.color, if old.color_image.is_some() { [1.0; 3] } else { default })
    });
    let numbers = [
        ("Metallic", &mut new.metallic, shown.metallic, 0.0..=1.0),
        ("Roughness", &mut new.roughness, shown.roughness, 0.0..=1.0),
        ("Transmission", &mut new.transmission, shown.transmission, 0.0..=1.0),
        ("Index", &mut new.ior, shown.ior, 0.01..=100.0),
    ];
    for (name, value, default, range) in numbers {
        default.into_iter().for_each(|default| number(ui, name, value, default, range.clone()));
    }
    if new.thin || new.transmission.or(shown.transmission) > Some(0.0) {
        row(ui, "Thin", "A pane, which every light passes", |ui| {
            widgets::named(ui.checkbox(&mut new.thin, ""), "Thin")
        });
    }
    color(ui, "Emission", &mut new.emission, shown.emission.unwrap_or_default());
    if is_own {
        row(ui, "Matte", "Purely diffuse", |ui| widgets::named(ui.checkbox(&mut new.matte, ""), "Matte"));
        let id = id.to_owned();
        image(ui, "Image", session, &mut new.color_image, move |session, path| {
            session.edit_world("Edit Material", |world| {
                world::set_material(world, &id, |it| it.color_image = Some(path.to_string_lossy().into()));
                Ok(())
            });
        });
    }
    if new != old {
        session.edit_world("Edit Material", |world| {
            world::set_material(world, id, |it| *it = new);
            Ok(())
        });
    }
}
