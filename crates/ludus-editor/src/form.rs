//! Controls for any record of a graph or a manifest, from its JSON Schema. A new field needs no code here.

use crate::widgets;
use eframe::egui::Ui;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use std::sync::LazyLock;

const UNSET: &str = "(default)";

static DEFINITIONS: LazyLock<Map<String, Value>> = LazyLock::new(|| {
    let schemas = ludus_graph::document::json::schemas()
        .map(|(_, text)| serde_json::from_str::<Value>(&text).unwrap_or_default());
    schemas
        .iter()
        .filter_map(|schema| schema["$defs"].as_object())
        .flatten()
        .map(|(name, it)| (name.clone(), it.clone()))
        .collect()
});

/// One form that a value can take.
#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Absent,
    Name(&'static str),
    Flag,
    Number {
        is_whole: bool,
    },
    Numbers(usize),
    Text,
    /// Anything, written as on a command line.
    Loose,
    /// Loose values with commas between.
    List,
    Record(&'static Value),
}

fn items(value: &'static Value) -> Vec<&'static Value> {
    value.as_array().map_or(Vec::from_iter((!value.is_null()).then_some(value)), Vec::from_iter)
}

fn shapes(schema: &'static Value) -> Vec<Shape> {
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        return shapes(&DEFINITIONS[name]);
    }
    let names =
        [&schema["enum"], &schema["const"]].into_iter().flat_map(items).filter_map(Value::as_str).map(Shape::Name);
    let known =
        Vec::from_iter(names.chain([&schema["anyOf"], &schema["oneOf"]].into_iter().flat_map(items).flat_map(shapes)));
    let of_type = |name: &Value| match (name.as_str().unwrap_or_default(), schema["maxItems"].as_u64()) {
        ("null", _) => Shape::Absent,
        ("boolean", _) => Shape::Flag,
        (name @ ("integer" | "number"), _) => Shape::Number { is_whole: name == "integer" },
        ("array", Some(count)) => Shape::Numbers(count as usize),
        ("array", None) => Shape::List,
        ("object", _) => Shape::Record(schema),
        _ => Shape::Text,
    };
    let all = if known.is_empty() { items(&schema["type"]).into_iter().map(of_type).collect() } else { known };
    if all.is_empty() { vec![Shape::Loose] } else { all }
}

impl Shape {
    fn fits(&self, value: &Value) -> bool {
        match self {
            Self::Absent => value.is_null(),
            Self::Name(name) => value == name,
            Self::Flag => value.is_boolean(),
            Self::Number { .. } => value.is_number(),
            Self::Numbers(_) | Self::List => value.is_array(),
            Self::Text => value.is_string(),
            Self::Loose => true,
            Self::Record(_) => value.is_object(),
        }
    }

    fn title(&self) -> &'static str {
        match self {
            Self::Absent => UNSET,
            Self::Name(name) => name,
            Self::Number { .. } | Self::Numbers(_) => "Fixed",
            Self::Text => "Named",
            _ => "Given",
        }
    }

    /// What a value starts as when it takes this form.
    fn first(&self, key: &str) -> Value {
        match self {
            Self::Absent => Value::Null,
            Self::Name(name) => json!(name),
            Self::Flag => json!(true),
            Self::Number { .. } => json!(if key.starts_with("bytes") || key.ends_with("queries") { 16 } else { 1 }),
            Self::Numbers(_) if key == "extent" => json!([640, 480]),
            Self::Numbers(count) => json!(vec![1; *count]),
            Self::Text | Self::Loose => json!(""),
            Self::List => json!([]),
            Self::Record(schema) => {
                let needed = items(&schema["required"]).into_iter().filter_map(Value::as_str);
                Value::Object(
                    needed.map(|key| (key.into(), shapes(&schema["properties"][key])[0].first(key))).collect(),
                )
            }
        }
    }
}

pub fn written(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), String::from)
}

fn label(key: &str) -> String {
    let words = key.replace('_', " ");
    words[..1].to_uppercase() + &words[1..]
}

fn control(ui: &mut Ui, name: &str, shape: &Shape, value: &mut Value) {
    let width = ui.available_width();
    let mut text =
        |shown: &str, read: fn(&str) -> Value| widgets::text_field(ui, name, shown, width).map(|typed| read(&typed));
    let new = match shape {
        Shape::Text => text(&written(value), |typed| typed.into()),
        Shape::Loose => text(&written(value), ludus_graph::document::json::loosely),
        Shape::List => {
            let shown = Vec::from_iter(value.as_array().into_iter().flatten().map(written)).join(", ");
            text(&shown, |typed| {
                typed
                    .split(',')
                    .map(str::trim)
                    .filter(|it| !it.is_empty())
                    .map(ludus_graph::document::json::loosely)
                    .collect()
            })
        }
        Shape::Flag => {
            let mut is_on = *value == true;
            widgets::named(ui.checkbox(&mut is_on, ""), name).changed().then_some(is_on.into())
        }
        Shape::Number { is_whole: false } => {
            let mut number = [value.as_f64().unwrap_or_default()];
            widgets::numbers(ui, name, &mut number, 0.01, 0.0..=1e6).then(|| json!(number[0]))
        }
        Shape::Number { .. } | Shape::Numbers(_) => {
            let mut numbers = Vec::from_iter(
                value.as_array().map_or(std::slice::from_ref(&*value), Vec::as_slice).iter().filter_map(Value::as_f64),
            );
            let whole = |number: &f64| json!(*number as u32);
            widgets::numbers(ui, name, &mut numbers, 1.0, 0.0..=u32::MAX.into())
                .then(|| if value.is_array() { numbers.iter().map(whole).collect() } else { whole(&numbers[0]) })
        }
        Shape::Absent | Shape::Name(_) | Shape::Record(_) => None,
    };
    *value = new.unwrap_or(value.take());
}

fn field(ui: &mut Ui, key: &str, schema: &'static Value, value: &mut Value) {
    let (mut all, name) = (shapes(schema), label(key));
    all.sort_by_key(|shape| *shape != Shape::Absent);
    let shape = all.iter().find(|shape| shape.fits(value)).unwrap_or(&all[0]).clone();
    let help = schema["description"].as_str().unwrap_or_default();
    widgets::row(ui, &name, help, |ui| match &all[..] {
        [Shape::Absent, Shape::Flag] => {
            let choices =
                [(Value::Null, UNSET), (true.into(), "Yes"), (false.into(), "No")].map(|(it, text)| (it, text.into()));
            *value = widgets::choice(ui, &name, ui.available_width(), value, choices).unwrap_or(value.take());
        }
        [Shape::Absent, Shape::Text] => {
            let typed = widgets::text_field(ui, &name, value.as_str().unwrap_or_default(), ui.available_width());
            *value = typed.map_or(value.take(), |text| if text.is_empty() { Value::Null } else { text.into() });
        }
        [Shape::Absent, given] if !matches!(given, Shape::Name(_)) => {
            let mut is_given = !value.is_null();
            match widgets::named(ui.checkbox(&mut is_given, ""), &format!("Give {name}")).changed() {
                true => *value = all[usize::from(is_given)].first(key),
                false => control(ui, &name, &shape, value),
            }
        }
        [only] if !matches!(only, Shape::Name(_)) => control(ui, &name, &shape, value),
        _ => {
            let width = ui.available_width()
                * if matches!(shape, Shape::Absent | Shape::Name(_) | Shape::Record(_)) { 1.0 } else { 0.38 };
            match widgets::choice(ui, &name, width, &shape, all.iter().map(|it| (it.clone(), it.title().into()))) {
                Some(new) => *value = new.first(key),
                None => control(ui, &format!("{name} value"), &shape, value),
            }
        }
    });
    if let Shape::Record(inner) = shape.clone()
        && value.is_object()
    {
        ui.indent(key, |ui| fields(ui, inner, value, &|_| true));
    }
}

fn fields(ui: &mut Ui, schema: &'static Value, record: &mut Value, is_shown: &dyn Fn(&str) -> bool) {
    for (key, inner) in schema["properties"].as_object().into_iter().flatten().filter(|(key, _)| is_shown(key)) {
        let mut value = record[key].clone();
        widgets::field(ui, key, |ui| field(ui, key, inner, &mut value));
        match record.as_object_mut() {
            Some(record) if value.is_null() => drop(record.remove(key)),
            _ => record[key] = value,
        }
    }
}

/// Shows those fields of a record that `is_shown` picks, and gives it back if any was changed.
///
/// `name` is that of its type in the schema, or a kind of node.
pub fn record<T: Serialize + DeserializeOwned + PartialEq>(
    ui: &mut Ui,
    name: &str,
    record: &T,
    is_shown: impl Fn(&str) -> bool,
) -> Option<ludus_core::Result<T>> {
    let of_kind =
        || items(&DEFINITIONS["Node"]["oneOf"]).into_iter().find(|it| it["properties"]["kind"]["const"] == name);
    let (schema, old) = (DEFINITIONS.get(name).or_else(of_kind)?, ludus_graph::document::json::to_value(record));
    let mut new = old.clone();
    fields(ui, schema, &mut new, &|key| key != "kind" && is_shown(key));
    let refusal = |error: serde_json::Error| ludus_core::Error::malformed(error.to_string(), "correct the field");
    (new != old).then(|| serde_json::from_value(new).map_err(refusal))
}
