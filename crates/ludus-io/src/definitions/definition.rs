//! The files of definitions and of instances, and their parameters.

use super::expression::check_name;
use super::node::{Node, suggestion};
use crate::Source;
use crate::images::Encoding;
use crate::source::{File, Folder, JsonText, Reading, read_named};
use ludus_core::{Error, ErrorCode, Location, Result};
use ludus_scene::{Texture, TextureFilter, Wrap};
use serde::Deserialize;
use serde_json::Value;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const DEFINITION_FORMAT: &str = "ludus-material";
const INSTANCE_FORMAT: &str = "ludus-material-instance";
const VERSION: u32 = 1;
/// Of instances of instances.
const MAX_CHAIN: usize = 16;

/// As a texture's value, the colour map of the asset's material that an entry of a World replaces.
pub const IMPORTED_COLOR: &str = "imported:color";

macro_rules! built_in {
    ($($name:literal),*) => {
        &[$((concat!("builtin:", $name), include_str!(concat!("../../materials/", $name, ".material.json")))),*]
    };
}

/// Ludus's own definitions, by name.
pub const BUILT_IN: &[(&str, &str)] = built_in![
    "metallic-roughness",
    "diffuse",
    "diffuse-transmission",
    "conductor",
    "dielectric",
    "thin-dielectric",
    "coated-diffuse",
    "coated-conductor"
];

/// What materials have read.
#[derive(Debug, Default)]
pub struct Files {
    /// The definitions, instances and shaders, whether they could be read or not.
    pub texts: BTreeSet<PathBuf>,
    /// With whether each is sRGB.
    images: HashMap<(PathBuf, bool), Arc<Texture>>,
}

impl Files {
    pub(crate) fn open(&mut self, folder: Folder, name: &str) -> Result<File> {
        self.texts.insert(folder.locate(name));
        folder.open(name).inspect(|file| _ = self.texts.insert(file.path.clone()))
    }

    pub(crate) fn image(&mut self, folder: Folder, name: &str, is_srgb: bool) -> Result<Arc<Texture>> {
        let encoding = if is_srgb { Encoding::Srgb } else { Encoding::Linear };
        Ok(match self.images.entry((folder.locate(name), is_srgb)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(room) => room.insert(folder.read_texture(name, encoding)?.into()).clone(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ParameterType {
    Number,
    Pair,
    Color,
    Texture,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    #[serde(skip)]
    pub name: String,
    pub r#type: ParameterType,
    /// The default, until an instance gives another.
    #[serde(rename = "default", default)]
    pub value: Value,
    /// The file that gave the value.
    #[serde(skip)]
    pub(super) file: PathBuf,
    /// Where it names an image.
    #[serde(skip, default = "nowhere")]
    pub(super) place: Location,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    #[serde(default)]
    pub unit: String,
    pub label: Option<String>,
    /// Whether a texture holds data, and not sRGB colours.
    #[serde(default)]
    pub(super) linear: bool,
    #[serde(default)]
    pub(super) wrap: Wrap,
    #[serde(default)]
    pub(super) filter: TextureFilter,
}

fn nowhere() -> Location {
    Location::new("", None, None)
}

impl Parameter {
    /// Those of a value, if it has as many as this type takes.
    pub fn numbers(&self, value: &Value) -> Option<Vec<f64>> {
        match (self.r#type, value) {
            (ParameterType::Number, Value::Number(number)) => Some(vec![number.as_f64()?]),
            (ParameterType::Color, Value::Number(number)) => Some(vec![number.as_f64()?; 3]),
            (ParameterType::Pair, _) => <[f64; 2]>::deserialize(value).ok().map(Vec::from),
            (ParameterType::Color, _) => <[f64; 3]>::deserialize(value).ok().map(Vec::from),
            _ => None,
        }
    }

    pub fn range(&self) -> std::ops::RangeInclusive<f64> {
        let least = if self.r#type == ParameterType::Color { 0.0 } else { -1e9 };
        self.minimum.unwrap_or(least)..=self.maximum.unwrap_or(1e9)
    }

    pub fn takes(&self, value: &Value) -> bool {
        let node = Node { file: Path::new(""), text: &JsonText::default(), pointer: String::new(), value };
        self.clone().set(value, &node).is_ok()
    }

    fn set(&mut self, value: &Value, node: &Node) -> Result<()> {
        let (name, range, numbers) = (&self.name, self.range(), self.numbers(value));
        let wanted = match self.r#type {
            ParameterType::Texture if value.is_string() || value.is_null() => None,
            _ if numbers.is_some() => None,
            ParameterType::Number => Some("a number"),
            ParameterType::Pair => Some("a list of two numbers"),
            ParameterType::Color => Some("a list of three numbers"),
            ParameterType::Texture => Some("the path of an image, or null for white"),
        };
        if let Some(wanted) = wanted {
            let fault = if value.is_null() { "has no value".into() } else { format!("cannot be {value}") };
            return Err(node.error(format!("the parameter \"{name}\" {fault}"), format!("give {wanted}")));
        } else if numbers.iter().flatten().any(|it| !range.contains(it)) {
            let help = format!("give from {} to {} {}", range.start(), range.end(), self.unit);
            return Err(node.error(format!("the parameter \"{name}\" is out of range at {value}"), help.trim_end()));
        }
        (self.value, self.file) = (value.clone(), node.file.into());
        if value.is_string() {
            self.place = node.location();
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub file: PathBuf,
    text: JsonText,
    root: Value,
    pub parameters: Vec<Parameter>,
}

impl Definition {
    /// From its own file, from an instance's with that one's values, or from `builtin:NAME`.
    pub fn read(source: &dyn Source, path: &Path, files: &mut Files) -> Result<Self> {
        let reading = Reading::new(source, path);
        Self::read_in(reading.folder().of_users_choices(), source, path, files)
    }

    pub(super) fn read_in(folder: Folder, source: &dyn Source, path: &Path, files: &mut Files) -> Result<Self> {
        if let Some(name) = path.to_str().filter(|name| name.starts_with("builtin:")) {
            return Self::named(folder, name, files, 0);
        }
        files.texts.insert(path.into());
        Self::parse(folder, path, &read_named(source, path)?, files, 0)
    }

    /// The one that a file in `folder` names, at the end of a chain of this many instances.
    pub(crate) fn named(folder: Folder, name: &str, files: &mut Files, chain: usize) -> Result<Self> {
        if !name.starts_with("builtin:") {
            let file = files.open(folder, name)?;
            return Self::parse(folder, &file.path, &file.bytes, files, chain);
        }
        let (_, text) = BUILT_IN.iter().find(|it| it.0 == name).ok_or_else(|| {
            Error::malformed(format!("no definition is named {name}"), suggestion(name, BUILT_IN.iter().map(|it| it.0)))
        })?;
        Self::parse(folder, name.as_ref(), text.as_bytes(), files, chain)
    }

    fn parse(folder: Folder, path: &Path, bytes: &[u8], files: &mut Files, chain: usize) -> Result<Self> {
        let text = JsonText::from(encoding_rs::UTF_8.decode(bytes).0.into_owned());
        let root: Value = serde_json::from_str(&text).map_err(|error| {
            let place =
                Location::new(path.display(), Some(error.line().max(1) as u32), Some(error.column().max(1) as u32));
            Error::malformed(format!("cannot read the material: {error}"), "correct the JSON").at(place)
        })?;
        let node = Node { file: path, text: &text, pointer: String::new(), value: &root };
        let (format, version) = (node.required("format")?, node.required("version")?);
        if format.value != DEFINITION_FORMAT && format.value != INSTANCE_FORMAT {
            return Err(format
                .error("the file is no material", format!("give \"{DEFINITION_FORMAT}\" or \"{INSTANCE_FORMAT}\"")));
        } else if version.read::<u32>()? != VERSION {
            let message = format!("the material has version {}, and this Ludus reads version {VERSION}", version.value);
            return Err(Error::new(ErrorCode::Unsupported, message, "update Ludus").at(version.location()));
        } else if format.value == INSTANCE_FORMAT {
            node.only(&["format", "version", "definition", "values"])?;
            let named = node.required("definition")?;
            if chain == MAX_CHAIN {
                let message = format!("the instances form a cycle, or a chain of more than {MAX_CHAIN}");
                return Err(named.error(message, "name a definition here"));
            }
            let inner = Self::named(folder.beside(path), &named.read::<String>()?, files, chain + 1);
            return inner.map_err(|error| error.at(named.location()))?.with_values(node.get("values"));
        }
        let parameter = |(name, node): (&str, Node)| {
            check_name(name, &node)?;
            let mut parameter = Parameter { name: name.into(), ..node.read()? };
            parameter.set(&parameter.value.clone(), &node.get("default").unwrap_or(node)).map(|()| parameter)
        };
        let parameters = node.members_of("parameters")?.into_iter().map(parameter).collect::<Result<_>>()?;
        Ok(Self { file: path.into(), text, root, parameters })
    }

    pub(crate) fn with_values(mut self, values: Option<Node>) -> Result<Self> {
        for (name, node) in values.map_or(Ok(Vec::new()), |it| it.members())? {
            let Some(parameter) = self.parameters.iter_mut().find(|it| it.name == name) else {
                let help = suggestion(name, self.parameters.iter().map(|it| it.name.as_str()));
                return Err(node.error(format!("{} has no parameter \"{name}\"", self.file.display()), help));
            };
            parameter.set(node.value, &node)?;
        }
        Ok(self)
    }

    pub(super) fn node(&self) -> Node<'_> {
        Node { file: &self.file, text: &self.text, pointer: String::new(), value: &self.root }
    }

    /// Its composition as lines of text, each with its depth.
    pub fn outline(&self) -> Vec<(usize, String)> {
        fn add(lines: &mut Vec<(usize, String)>, depth: usize, (name, value): (&String, &Value)) {
            let shown =
                if value.is_object() { value["op"].as_str().unwrap_or_default().into() } else { value.to_string() };
            lines.push((depth, format!("{name}: {}", shown.trim_matches('"'))));
            value.as_object().into_iter().flatten().filter(|it| it.0 != "op").for_each(|it| add(lines, depth + 1, it));
        }
        let (mut lines, members) = (Vec::new(), self.root.as_object().into_iter().flatten());
        members
            .filter(|it| !["format", "version", "parameters"].contains(&it.0.as_str()))
            .for_each(|it| add(&mut lines, 0, it));
        lines
    }
}
