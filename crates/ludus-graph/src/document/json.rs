//! Reading documents strictly, with the place of each mistake, and writing them in one canonical way.

use crate::document::place::{Faults, Place};
use ludus_core::{ErrorCode, Result};
use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// A record that fits this many columns stays on one line.
const LINE_WIDTH: usize = 118;

/// Reads any JSON, and refuses an object that has a key twice.
struct DistinctKeys;

impl<'de> Deserialize<'de> for DistinctKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($type:ty)?)),*) => {$(fn $method<E>(self $(, _: $type)?) -> Result<Self, E> { Ok(self) })*};
}

impl<'de> de::Visitor<'de> for DistinctKeys {
    type Value = Self;

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("JSON")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut seen = std::collections::HashSet::<String>::new();
        while let Some(key) = entries.next_key()? {
            if let Some(key) = seen.replace(key) {
                return Err(de::Error::custom(format_args!("the field \"{key}\" is given twice")));
            }
            entries.next_value::<Self>()?;
        }
        Ok(self)
    }
}

pub(crate) fn parse(name: &str, text: &str) -> Result<Value> {
    serde_json::from_str::<DistinctKeys>(text).and_then(|_| serde_json::from_str(text)).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let column = line.char_indices().take_while(|&(at, _)| at < error.column()).count().max(1);
        let place =
            Place::named(name).with(|it| (it.line, it.column) = (Some(error.line() as u32), Some(column as u32)));
        let (message, suffix) = (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
        let code = if message.starts_with("recursion limit") {
            ErrorCode::RenderGraphCapacity
        } else {
            ErrorCode::RenderGraphSchema
        };
        place.fault(code, message.trim_end_matches(&suffix), "correct the JSON here").into()
    })
}

/// Refuses a version that is not from 1 to `latest`.
pub(crate) fn version(place: &Place, document: &Value, latest: u32) -> Result<u32> {
    let Some(version) = document.get("version") else {
        return Err(place
            .fault(ErrorCode::RenderGraphSchema, "the document has no version", format!("add \"version\": {latest}"))
            .into());
    };
    version.as_u64().filter(|version| (1..=latest.into()).contains(version)).map(|version| version as u32).ok_or_else(
        || {
            let fault = place.at("version").fault(
                ErrorCode::RenderGraphVersion,
                "this version is unknown",
                "update Ludus, or correct the number",
            );
            fault.values(format_args!("1 to {latest}"), version).into()
        },
    )
}

/// Reads the record at `place`. A mistake is put at its own field.
pub(crate) fn typed<T: DeserializeOwned>(place: &Place, value: &Value, faults: &mut Faults) -> Option<T> {
    let error = match serde_path_to_error::deserialize(value) {
        Ok(record) => return Some(record),
        Err(error) => error,
    };
    let message = error.inner().to_string();
    let mut field = error.path().to_string().replace('[', ".").replace(']', "").trim_matches('.').to_owned();
    // Serde loses the path inside a node. The field at fault is the one whose removal changes the error.
    if let Some(fields) = value.as_object().filter(|_| field.is_empty() && !message.starts_with("missing field")) {
        let is_culprit = |key: &&String| {
            let rest = Value::Object(
                fields
                    .iter()
                    .filter(|(other, _)| other != key)
                    .map(|(key, value)| (key.clone(), value.clone()))
                    .collect(),
            );
            T::deserialize(&rest).err().is_none_or(|other| other.to_string() != message)
        };
        let of_all = if value["id"].is_string() { "kind" } else { "id" };
        field = fields
            .keys()
            .take(64)
            .filter(|key| *key != "kind" && *key != "id")
            .find(is_culprit)
            .map_or(of_all.into(), String::clone);
    }
    let place = if field.is_empty() { place.clone() } else { place.field(&field) };
    faults.require(false, || {
        let subject = if field.is_empty() { String::new() } else { format!("{field}: ") };
        let repair = "correct the field; `ludus render-graph schemas` lets an editor complete them";
        match message.split_once(", expected ") {
            Some((actual, expected)) => place
                .fault(ErrorCode::RenderGraphSchema, subject + actual, repair)
                .values(expected, actual.rsplit(": ").next().unwrap_or(actual).trim_start_matches("unknown variant ")),
            None => place.fault(ErrorCode::RenderGraphSchema, subject + &message, repair),
        }
    });
    None
}

/// The one way that a document is written: fields in their own order, and short records on one line.
pub fn canonical(document: &impl Serialize) -> String {
    fn write(value: &Value, indent: usize, used: usize) -> String {
        let (entries, [open, close]): (Vec<(String, &Value)>, _) = match value {
            Value::Array(items) => (items.iter().map(|item| (String::new(), item)).collect(), ['[', ']']),
            Value::Object(fields) => {
                (fields.iter().map(|(key, it)| (format!("{}: ", Value::from(key.as_str())), it)).collect(), ['{', '}'])
            }
            plain => return plain.to_string(),
        };
        let entries = Vec::from_iter(
            entries.iter().map(|(key, it)| key.clone() + &write(it, indent + 2, indent + 2 + key.len())),
        );
        let line = format!("{open}{}{close}", entries.join(", "));
        if entries.is_empty() || (!line.contains('\n') && used + line.len() <= LINE_WIDTH) {
            return line;
        }
        let margin = " ".repeat(indent);
        format!("{open}\n{margin}  {}\n{margin}{close}", entries.join(&format!(",\n{margin}  ")))
    }
    write(&to_value(document), 0, LINE_WIDTH) + "\n"
}

pub fn to_value(record: &impl Serialize) -> Value {
    serde_json::to_value(record).expect("plain data serialises")
}

/// A value as a command line gives it: JSON, or else a string without its quotes.
pub fn loosely(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

/// SHA-256, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The JSON Schemas of a graph and of a manifest, with the names of their files.
pub fn schemas() -> [(&'static str, String); 2] {
    [
        ("lurender.schema.json", canonical(&schemars::schema_for!(crate::document::Asset))),
        ("lushader.schema.json", canonical(&schemars::schema_for!(crate::document::manifest::Manifest))),
    ]
}
