//! Importing an asset again without losing edits.
//!
//! A World remembers a short digest of each field as the asset last gave it. A field that still has that digest follows
//! the asset. Any other was edited, and stays. An entry that is remembered but absent was deleted, and stays deleted.

use super::document::{FORMAT, VERSION, World};
use crate::Note;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, HashMap};

const LISTS: [&str; 5] = ["cameras", "lights", "luminaires", "objects", "meshes"];
const SINGLES: [&str; 2] = ["settings", "environment"];
/// The fields whose members are merged one by one.
const BY_SLOT: [&str; 2] = ["slots", "overrides"];

/// An entry's fields. A slot is named like `overrides.2`.
type Fields = BTreeMap<String, Value>;

/// `fresh` holds what the asset gives now.
pub fn merge(world: &World, asset: &str, fresh: &World) -> (World, Vec<Note>) {
    let remembered = world.imported.get(asset).cloned().unwrap_or_default();
    let (mut merged, fresh, mut digests, mut notes) = (json!(world), json!(fresh), BTreeMap::new(), Vec::new());
    for name in SINGLES {
        let base = remembered.get(name).map_or("", String::as_str);
        merged[name] = merge_entry(&merged[name], base, &fresh[name]);
        digests.insert(name.to_owned(), digests_of(&fresh[name]));
    }
    for name in LISTS {
        let key = |entry: &Value| format!("{name}/{}", entry["id"].as_str().unwrap_or_default());
        let offered = fresh[name].as_array().map_or(&[][..], Vec::as_slice);
        let mut unclaimed: HashMap<String, &Value> = offered.iter().map(|entry| (key(entry), entry)).collect();
        let mut entries = Vec::new();
        for entry in merged[name].as_array().into_iter().flatten() {
            match (remembered.get(&key(entry)), unclaimed.remove(&key(entry))) {
                (base, Some(fresh)) => entries.push(merge_entry(entry, base.map_or("", String::as_str), fresh)),
                (Some(base), None) if *base == digests_of(entry) => {}
                (Some(base), None) => {
                    notes.push(Note::new(format!(
                        "{} is no longer in the asset, and is kept because it was edited",
                        key(entry)
                    )));
                    digests.insert(key(entry), base.clone());
                    entries.push(entry.clone());
                }
                (None, None) => entries.push(entry.clone()),
            }
        }
        let is_new = |entry: &&Value| unclaimed.contains_key(&key(entry)) && !remembered.contains_key(&key(entry));
        entries.extend(offered.iter().filter(is_new).cloned());
        digests.extend(offered.iter().map(|entry| (key(entry), digests_of(entry))));
        merged[name] = entries.into();
    }
    let mut merged: World = serde_json::from_value(merged).expect("every field comes from one of two valid Worlds");
    digests.retain(|_, digests| !digests.is_empty());
    merged.imported.insert(asset.into(), digests);
    (World { format: FORMAT.into(), version: VERSION, ..merged }, notes)
}

fn merge_entry(current: &Value, base: &str, fresh: &Value) -> Value {
    let base: HashMap<&str, &str> = base.split(' ').filter_map(|pair| pair.split_once('=')).collect();
    let (current, fresh) = (fields(current), fields(fresh));
    let mut merged = Value::Object(Map::new());
    for name in current.keys().chain(fresh.keys()) {
        let is_edited = current.get(name).map(digest).as_deref() != base.get(name.as_str()).copied();
        if let Some(value) = if is_edited { current.get(name) } else { fresh.get(name) } {
            *name.split('.').fold(&mut merged, |parent, step| &mut parent[step]) = value.clone();
        }
    }
    merged
}

fn fields(entry: &Value) -> Fields {
    let mut fields = Fields::new();
    for (name, value) in entry.as_object().into_iter().flatten() {
        match value.as_object().filter(|_| BY_SLOT.contains(&name.as_str())) {
            Some(slots) => fields.extend(slots.iter().map(|(slot, value)| (format!("{name}.{slot}"), value.clone()))),
            None => drop(fields.insert(name.clone(), value.clone())),
        }
    }
    fields
}

fn digest(value: &Value) -> String {
    format!("{:08x}", xxhash_rust::xxh3::xxh3_64(value.to_string().as_bytes()) as u32)
}

fn digests_of(entry: &Value) -> String {
    let pairs = fields(entry).into_iter().filter(|(name, _)| name != "id");
    pairs.map(|(name, value)| format!("{name}={}", digest(&value))).collect::<Vec<_>>().join(" ")
}
