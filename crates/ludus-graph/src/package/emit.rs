//! A package as Rust source: its bytes, and a struct for each uniform. The source depends on no crate.

use crate::codegen::interface::{Interface, Member};
use crate::document::place::{Faults, Place, listed};
use crate::package::{Package, runtime_file};
use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use ludus_core::ErrorCode::RenderGraphDuplicateIdentity;
use ludus_core::Result;
use std::fmt::Write;

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen if impl in let loop \
    macro match mod move mut override priv pub ref return self static struct super trait true try type typeof unsafe unsized use virtual where while yield";

fn field_name(id: &str) -> String {
    let name = id.to_snake_case();
    if KEYWORDS.split(' ').any(|keyword| keyword == name) { name + "_" } else { name }
}

fn type_name(id: &str) -> String {
    let name = id.to_upper_camel_case();
    if ["Uniforms", "Self", "Default"].contains(&name.as_str()) { name + "Block" } else { name }
}

fn constant_name(schema: &str, member: &Member) -> String {
    format!("UNIFORM_VALUE_{}_{}", schema.to_shouty_snake_case(), member.id.to_shouty_snake_case())
}

pub fn uniforms(Interface { identity, blocks, defaults }: &Interface) -> String {
    let mut text = format!(
        "pub const INTERFACE_IDENTITY: &str = \"{identity}\";\npub const UNIFORM_VALUE_COUNT: usize = {};\n",
        defaults.len()
    );
    let (mut fields, mut values) = (String::new(), Vec::new());
    for block in blocks {
        let (name, own, mut members, mut initial) =
            (type_name(&block.schema), field_name(&block.schema), String::new(), Vec::new());
        for member in &block.members {
            let (id, count) = (field_name(&member.id), member.r#type.count());
            let numbers = &defaults[member.index..][..count];
            _ = writeln!(text, "pub const {}: usize = {};", constant_name(&block.schema, member), member.index);
            _ = writeln!(
                members,
                "    pub {id}: {},",
                if count == 1 { "f32".into() } else { format!("[f32; {count}]") }
            );
            initial.push(if count == 1 { format!("{id}: {:?}", numbers[0]) } else { format!("{id}: {numbers:?}") });
            values.extend((0..count).map(|place| {
                if count == 1 { format!("self.{own}.{id}") } else { format!("self.{own}.{id}[{place}]") }
            }));
        }
        _ = write!(text, "\n#[derive(Clone, Copy, Debug, PartialEq)]\npub struct {name} {{\n{members}}}\n\n");
        _ = write!(
            text,
            "impl Default for {name} {{\n    fn default() -> Self {{\n        Self {{ {} }}\n    }}\n}}\n\n",
            listed(initial)
        );
        _ = writeln!(fields, "    pub {own}: {name},");
    }
    _ = write!(text, "#[derive(Clone, Copy, Debug, Default, PartialEq)]\npub struct Uniforms {{\n{fields}}}\n\n");
    text + &format!(
        "impl Uniforms {{\n    pub fn values(&self) -> [f32; UNIFORM_VALUE_COUNT] {{\n        [{}]\n    }}\n}}\n",
        values.join(", ")
    )
}

/// A module that is named after `name`.
pub fn module(package: &Package, name: &str) -> Result<String> {
    let (mut faults, mut seen) = (Faults::default(), std::collections::HashSet::new());
    faults.identity(name, Place::default);
    let constants = package.interface.blocks.iter().flat_map(|block| {
        block.members.iter().map(|it| constant_name(&block.schema, it)).chain([type_name(&block.schema)])
    });
    for spelling in constants {
        faults.require(seen.insert(spelling.clone()), || {
            Place::named(&package.manifest_name).fault(
                RenderGraphDuplicateIdentity,
                format_args!("Rust would spell two uniforms {spelling}"),
                "rename one",
            )
        });
    }
    faults.finish()?;
    // Rust skips the blanks that begin a continued line, so none is written as itself there.
    let line = |bytes: &[u8]| {
        format!("    {}\\\n", bytes.escape_ascii()).replacen("     ", "    \\x20", usize::from(bytes[0] == b' '))
    };
    let bytes = String::from_iter(runtime_file::encode(package).chunks(96).map(line));
    let body = format!(
        "/// For `ludus::Graph::from_bytes`.\npub const PACKAGE: &[u8] = b\"\\\n{bytes}\";\n\n{}",
        uniforms(&package.interface)
    );
    let indented =
        String::from_iter(body.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("    {line}\n") }));
    Ok(format!(
        "// Written by Ludus from a render graph. Edit that, and not this.\n#[allow(dead_code, clippy::all)]\npub mod {} {{\n{indented}}}\n",
        field_name(name)
    ))
}
