//! The header of a PLY file, which lists the elements that follow and their properties.

use crate::source::text::{Lines, shown, split_word, trimmed, words};
use ludus_core::{Error, Location, Result};
use std::path::Path;

pub const CUT_SHORT: &str = "the file may be cut short; copy it or export the mesh again";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Binary { is_big_endian: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Type {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match &name.to_ascii_lowercase()[..] {
            b"char" | b"int8" => Self::I8,
            b"uchar" | b"uint8" => Self::U8,
            b"short" | b"int16" => Self::I16,
            b"ushort" | b"uint16" => Self::U16,
            b"int" | b"int32" => Self::I32,
            b"uint" | b"uint32" => Self::U32,
            b"int64" => Self::I64,
            b"uint64" => Self::U64,
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            _ => return None,
        })
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

pub struct Property {
    /// In lower case.
    pub name: Vec<u8>,
    pub r#type: Type,
    /// For a list, the type of its length.
    pub length: Option<Type>,
}

pub struct Element {
    /// In lower case.
    pub name: Vec<u8>,
    pub count: u64,
    pub properties: Vec<Property>,
}

pub struct Header<'a> {
    pub format: Format,
    pub elements: Vec<Element>,
    /// From `TextureFile` comments, as MeshLab writes them.
    pub textures: Vec<&'a [u8]>,
    /// All that follows the header.
    pub body: Lines<'a>,
}

impl Header<'_> {
    /// How many records the elements of this name have together.
    pub fn count(&self, name: &[u8]) -> u64 {
        self.elements.iter().filter(|it| it.name == name).fold(0, |sum, it| sum.saturating_add(it.count))
    }
}

pub fn read<'a>(path: &Path, bytes: &'a [u8]) -> Result<Header<'a>> {
    let mut lines = Lines::new(bytes);
    if !lines.find(|line| !trimmed(line).is_empty()).is_some_and(|line| trimmed(line).eq_ignore_ascii_case(b"ply")) {
        let error =
            Error::malformed("the file does not begin with \"ply\"", "it is no PLY mesh; export the mesh again");
        return Err(error.at(Location::file(path)));
    }
    let ends_in_cr = bytes[..bytes.len() - lines.rest.len()].ends_with(b"\r");
    let (mut format, mut elements, mut textures) = (None, Vec::<Element>::new(), Vec::new());
    loop {
        let before = lines.rest;
        let (line, number, is_last) = (lines.next().unwrap_or_default(), lines.number, lines.rest.is_empty());
        let error = |message: &str, help: &str| {
            Error::malformed(message, help).at(Location::new(path.display(), Some(number), None))
        };
        let (keyword, rest) = split_word(line);
        let arguments = Vec::from_iter(words(rest).take(4));
        let r#type = |name: &[u8]| {
            let unknown =
                || error(&format!("\"{}\" is no PLY type", shown(name)), "use one such as uchar, int or float");
            Type::named(name).ok_or_else(unknown)
        };
        match (&keyword.to_ascii_lowercase()[..], &arguments[..]) {
            (b"end_header", _) => {
                let format = format.ok_or_else(|| error("the header has no format", "add \"format ascii 1.0\""))?;
                // The first byte of binary data may look like the rest of a line's ending.
                if ends_in_cr && format != Format::Text {
                    lines.rest = before.get(line.len() + 1..).unwrap_or_default();
                }
                return Ok(Header { format, elements, textures, body: lines });
            }
            _ if is_last => return Err(error("the file ends in its header", CUT_SHORT)),
            (b"format", [name, ..]) => {
                format = Some(match &name.to_ascii_lowercase()[..] {
                    b"ascii" => Format::Text,
                    b"binary_little_endian" => Format::Binary { is_big_endian: false },
                    b"binary_big_endian" => Format::Binary { is_big_endian: true },
                    _ => {
                        let help = "use ascii, binary_little_endian or binary_big_endian";
                        return Err(error(&format!("\"{}\" is no PLY format", shown(name)), help));
                    }
                });
            }
            (b"element", [name, count, ..]) => {
                let count = shown(count).parse().map_err(|_| {
                    error(&format!("\"{}\" is not a count", shown(count)), "write a line such as \"element vertex 8\"")
                })?;
                elements.push(Element { name: name.to_ascii_lowercase(), count, properties: Vec::new() });
            }
            (b"property", [first, second, others @ ..]) => {
                let (name, r#type, length) = match others {
                    [item, name] if first.eq_ignore_ascii_case(b"list") => (name, r#type(item)?, Some(r#type(second)?)),
                    _ => (second, r#type(first)?, None),
                };
                let element =
                    elements.last_mut().ok_or_else(|| error("a property has no element", "put one before it"))?;
                element.properties.push(Property { name: name.to_ascii_lowercase(), r#type, length });
            }
            (b"format" | b"element" | b"property", _) => {
                return Err(error("this line of the header lacks a word", "complete it, or export the mesh again"));
            }
            (b"comment", [first, _, ..]) if first.eq_ignore_ascii_case(b"TextureFile") => {
                textures.push(trimmed(split_word(rest).1));
            }
            ([b'0'..=b'9' | b'-', ..], _) if !elements.is_empty() => {
                return Err(error("the header has no end", "put \"end_header\" before the first vertex"));
            }
            (word, _)
                if ["format\u{a0}", "element\u{a0}", "property\u{a0}"]
                    .iter()
                    .any(|it| word.starts_with(it.as_bytes())) =>
            {
                return Err(error("this line of the header has no-break spaces", "replace them with plain spaces"));
            }
            // Some programs write a comment without its keyword, or with a line break in it.
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_property_copied_from_a_web_page_is_no_comment() {
        let text = "ply\nformat ascii 1.0\nelement vertex 1\nproperty\u{a0}float\u{a0}x\nend_header\n0\n";
        let error = super::read("a.ply".as_ref(), text.as_bytes()).err().unwrap();
        assert!(error.to_string().contains("a.ply:4: this line of the header has no-break spaces"), "{error}");
    }
}
