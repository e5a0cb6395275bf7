//! A JSON value that knows its place.

use crate::source::JsonText;
use ludus_core::{Error, Location, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::Path;

#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub file: &'a Path,
    /// Of the whole file.
    pub text: &'a JsonText,
    pub pointer: String,
    pub value: &'a Value,
}

/// With the nearest of some names, if one is near, and otherwise all of them.
pub fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known = Vec::from_iter(known);
    match known.iter().min_by_key(|it| strsim::damerau_levenshtein(wrong, it)) {
        Some(near) if 3 * strsim::damerau_levenshtein(wrong, near) <= near.len() => format!("did you mean \"{near}\"?"),
        Some(_) => format!("use one of {}", known.join(", ")),
        None => "remove it".into(),
    }
}

impl<'a> Node<'a> {
    pub fn location(&self) -> Location {
        self.text.locate(self.file, &self.pointer)
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Error {
        Error::malformed(message, help).at(self.location())
    }

    /// The last step of its pointer.
    pub fn name(&self) -> &str {
        self.pointer.rsplit('/').next().unwrap_or_default()
    }

    pub fn get(&self, name: &str) -> Option<Self> {
        let pointer = if self.pointer.is_empty() { name.into() } else { format!("{}/{name}", self.pointer) };
        Some(Self { pointer, value: self.value.get(name)?, ..*self })
    }

    pub fn required(&self, name: &str) -> Result<Self> {
        self.members()?;
        self.get(name).ok_or_else(|| {
            self.error(format!("\"{name}\" is missing here"), "add it; the manual's page on materials has the format")
        })
    }

    pub fn members(&self) -> Result<Vec<(&'a str, Self)>> {
        let members = self
            .value
            .as_object()
            .ok_or_else(|| self.error("this must be an object", "write its members in braces"))?;
        Ok(members.keys().filter_map(|name| Some((name.as_str(), self.get(name)?))).collect())
    }

    /// Those of one of its own members, which may be absent.
    pub fn members_of(&self, name: &str) -> Result<Vec<(&'a str, Self)>> {
        self.get(name).map_or(Ok(Vec::new()), |it| it.members())
    }

    /// Refuses any other member.
    pub fn only(&self, known: &[&str]) -> Result<()> {
        let unknown = self.members()?.into_iter().find(|(name, _)| !known.contains(name));
        unknown.map_or(Ok(()), |(name, node)| {
            Err(node.error(format!("\"{name}\" has no meaning here"), suggestion(name, known.iter().copied())))
        })
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(self.value).map_err(|error| {
            self.error(
                format!("cannot read \"{}\": {error}", self.name()),
                "correct it; the manual's page on materials has the format",
            )
        })
    }

    /// A member's value, or the type's default.
    pub fn read_member<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        self.get(name).map_or(Ok(T::default()), |it| it.read())
    }
}
