//! Public options: finite choices that a pipeline or a configuration offers to whoever uses it.

use crate::document::json::to_value;
use crate::document::place::{Faults, Place, listed};
use crate::document::{Configuration, OptionType, Pipeline, PublicOption, Traversal};
use ludus_core::ErrorCode::{RenderGraphConfiguration, RenderGraphDuplicateIdentity, RenderGraphSchema};
use serde_json::Value;
use std::collections::BTreeMap;

pub type Overrides = BTreeMap<String, Value>;

const MAX_ENTRIES: usize = 16;
const MAX_COMBINATIONS: usize = 64;

impl PublicOption {
    fn allows(&self, value: &Value) -> bool {
        self.values.iter().any(|allowed| {
            allowed == value || (self.r#type == OptionType::Float32 && allowed.as_f64() == value.as_f64())
        })
    }

    fn chosen<'a>(&'a self, overrides: &'a Overrides) -> &'a Value {
        overrides.get(&self.id).unwrap_or(&self.default)
    }
}

pub fn check_declarations(options: &[PublicOption], owner: &Place, faults: &mut Faults) {
    let place = owner.field("options");
    faults.take(place.limit("options", options.len(), MAX_ENTRIES));
    let combinations = options.iter().fold(1usize, |count, option| count.saturating_mul(option.values.len()));
    faults.take(place.limit("combinations of options", combinations, MAX_COMBINATIONS));
    faults.identities(&place, options.iter().map(|option| &option.id));
    for (index, option) in options.iter().enumerate().take(MAX_ENTRIES) {
        let place = place.at(index);
        if faults.take(place.limit("values", option.values.len(), MAX_ENTRIES)).is_none() {
            continue;
        }
        let fits = |(index, value): (usize, &Value)| {
            !option.values[..index].contains(value)
                && match option.r#type {
                    OptionType::Enum => value.is_string(),
                    OptionType::Bool => value.is_boolean(),
                    OptionType::UInt32 => value.as_u64().is_some_and(|number| number <= 1_000_000),
                    OptionType::Float32 => value.as_f64().is_some_and(|number| number.abs() <= 1e6),
                }
        };
        faults.require(
            option.values.iter().enumerate().all(fits)
                && option.allows(&option.default)
                && (1..=128).contains(&option.label.chars().count()),
            || {
                let repair =
                    "give it a label, distinct values of its type up to a million, and one of those as its default";
                place.fault(RenderGraphSchema, format_args!("the option \"{}\" is not well formed", option.id), repair)
            },
        );
        faults.require(options[..index].iter().all(|other| other.target != option.target), || {
            place.at("target").fault(
                RenderGraphDuplicateIdentity,
                format_args!("two options set {}", option.target),
                "remove one",
            )
        });
    }
}

pub fn check_overrides(options: &[PublicOption], overrides: &Overrides, owner: &Place, faults: &mut Faults) {
    for (id, value) in overrides {
        let fault = |message: &str| {
            owner.field(&format!("overrides.{id}")).fault(
                RenderGraphConfiguration,
                message,
                "choose from those expected, or remove the override",
            )
        };
        match options.iter().find(|option| option.id == *id) {
            Some(option) => faults.require(option.allows(value), || {
                fault("the option has no such value").values(listed(&option.values), value)
            }),
            None => faults.require(false, || {
                fault("there is no such option").values(listed(options.iter().map(|option| &option.id)), id)
            }),
        };
    }
}

/// `None` if the target is no scalar field, or cannot hold the value.
fn with_choice(pipeline: &Pipeline, target: &str, value: &Value) -> Option<Pipeline> {
    let mut record = to_value(pipeline);
    match Vec::from_iter(target.split('.'))[..] {
        [part @ ("state" | "invocation"), field] => record[part][field] = value.clone(),
        ["shaders", id, "program"] => {
            record["shaders"][pipeline.shaders.iter().position(|shader| shader.id == id)?]["program"] = value.clone()
        }
        _ => return None,
    }
    serde_json::from_value(record).ok()
}

pub fn check_pipeline(pipeline: &Pipeline, place: &Place, faults: &mut Faults) {
    for (index, option) in pipeline.options.iter().enumerate().take(MAX_ENTRIES) {
        faults.require(
            option.values.iter().take(MAX_ENTRIES).all(|value| with_choice(pipeline, &option.target, value).is_some()),
            || {
                let repair =
                    "target state.FIELD, invocation.FIELD or shaders.ID.program, with values that the field can hold";
                place.field(&format!("options.{index}.target")).fault(
                    RenderGraphSchema,
                    format_args!("the option cannot set {}", option.target),
                    repair,
                )
            },
        );
    }
    check_overrides(&pipeline.options, &pipeline.overrides, place, faults);
}

/// `options_of` gives what a node of the configuration offers.
pub fn check_forwarding<'a>(
    configuration: &Configuration,
    options_of: impl Fn(usize) -> &'a [PublicOption],
    place: &Place,
    faults: &mut Faults,
) {
    for (index, option) in configuration.options.iter().enumerate() {
        let inner = option
            .target
            .split_once('.')
            .and_then(|(node, id)| options_of(configuration.position(node)?).iter().find(|inner| inner.id == id));
        faults.require(
            inner.is_some_and(|inner| {
                inner.r#type == option.r#type && option.values.iter().all(|value| inner.allows(value))
            }),
            || {
                let repair = "target NODE.OPTION, where that option has the same type and all of these values";
                place.field(&format!("options.{index}.target")).fault(
                    RenderGraphConfiguration,
                    format_args!("the option cannot pass on to {}", option.target),
                    repair,
                )
            },
        );
    }
}

/// A node's own overrides, under those that its configuration passes on to it.
pub fn forwarded(configuration: &Configuration, chosen: &Overrides, node: &str, own: &Overrides) -> Overrides {
    let passed = configuration.options.iter().filter_map(|option| {
        let (_, id) = option.target.split_once('.').filter(|(target, _)| *target == node)?;
        Some((id.to_owned(), option.chosen(chosen).clone()))
    });
    own.clone().into_iter().chain(passed).collect()
}

/// The pipeline with every choice made, and no option left.
pub fn resolved(pipeline: &Pipeline, overrides: &Overrides) -> Pipeline {
    let bare = Pipeline { options: Vec::new(), overrides: Overrides::new(), ..pipeline.clone() };
    // A choice between Ludus's own traversals must not take the place of an authored one.
    let is_custom = pipeline.invocation.traversal == Some(Traversal::Custom);
    pipeline
        .options
        .iter()
        .filter(|option| !(is_custom && option.target == "invocation.traversal") || option.allows(&"Custom".into()))
        .fold(bare, |so_far, option| with_choice(&so_far, &option.target, option.chosen(overrides)).unwrap_or(so_far))
}
